//! Which rows of a plan are not allowed.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_planner::Action;

use super::plan::{self, Plan, PlanRow, Titles};

/// What a plan must not do.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub deny: Vec<Action>,
    /// A row must have no risk, whether it is approved or not.
    pub deny_risk: bool,
    /// The most machines that may be replaced in all, beside those of approved rows.
    pub max_replaced: Option<u32>,
    /// What poolctl can't tell passes, unless `deny` names it.
    pub allow_unknown: bool,
}

/// Why a gate stops a plan.
pub enum Denial {
    Pool { name: String, actions: Vec<Action> },
    Risk { name: String, risks: usize },
    TooManyReplaced { replaced: u32, most: u32 },
}

impl Gate {
    /// Whether it lets every plan through.
    pub fn is_open(&self) -> bool {
        self.deny.is_empty() && !self.deny_risk && self.max_replaced.is_none()
    }

    pub fn denies(&self, action: Action) -> bool {
        // What may replace or remove machines must not pass where doing so is denied.
        let guards_machines = self.max_replaced.is_some()
            || self.deny_risk
            || [Action::Roll, Action::Delete, Action::Shrink].iter().any(|loss| self.deny.contains(loss));
        self.deny.contains(&action) || (action == Action::Unknown && guards_machines && !self.allow_unknown)
    }

    /// The actions of a row that are not allowed, the most disruptive first.
    fn denied(&self, row: &PlanRow) -> Vec<Action> {
        let mut actions: Vec<Action> = row.found.actions.iter().rev().copied().collect();
        if actions.is_empty() {
            actions.push(Action::None);
        }
        let is_as_bad_as_deletion =
            |action: Action| action == Action::Shrink && row.found.empties && self.denies(Action::Delete);
        actions.retain(|action| self.denies(*action) || is_as_bad_as_deletion(*action));
        actions.retain(|action| !(row.review.is_approved() && plan::needs_approval(*action)));
        actions
    }

    /// Whether a row is denied, or counts towards the most that may be replaced, in a way that an approval would settle.
    pub fn could_stop(&self, row: &PlanRow) -> bool {
        self.denied(row).into_iter().any(plan::needs_approval) || (self.max_replaced.is_some() && replaced(row) > 0)
    }

    /// The rows to approve for `plan` to pass, risks aside.
    pub fn awaiting_approval<'a>(&self, plan: &'a Plan) -> Vec<&'a PlanRow> {
        let gate = Self { max_replaced: self.max_replaced.filter(|most| all_replaced(plan) > *most), ..self.clone() };
        let is_denied = |row: &PlanRow| self.denied(row).into_iter().any(plan::needs_approval);
        plan.rows.iter().filter(|row| is_denied(row) || gate.could_stop(row)).collect()
    }

    /// Fails if there is a gate and the plan has no row, as it has then checked nothing.
    pub fn denials(&self, plan: &Plan) -> Result<Vec<Denial>> {
        if plan.rows.is_empty() && !self.is_open() {
            return Err(nothing_to_plan().into());
        }
        let (titles, mut denials) = (Titles::of(plan), Vec::new());
        for row in &plan.rows {
            let actions = self.denied(row);
            if !actions.is_empty() {
                denials.push(Denial::Pool { name: titles.title(row), actions });
            }
            if self.deny_risk && !row.outlook.risks.is_empty() {
                denials.push(Denial::Risk { name: titles.title(row), risks: row.outlook.risks.len() });
            }
        }
        let replaced = all_replaced(plan);
        if let Some(most) = self.max_replaced.filter(|most| replaced > *most) {
            denials.push(Denial::TooManyReplaced { replaced, most });
        }
        Ok(denials)
    }
}

/// The machines that a row replaces without an approval.
fn replaced(row: &PlanRow) -> u32 {
    if row.review.is_approved() { 0 } else { row.found.machines.replaced }
}

fn all_replaced(plan: &Plan) -> u32 {
    plan.rows.iter().map(replaced).fold(0, u32::saturating_add)
}

pub fn nothing_to_plan() -> Diagnostic {
    Diagnostic::error("nothing to plan: neither side has a machine owner")
        .help("a machine owner is a MachineDeployment, a MachinePool, a control plane with machines or a Cluster with a topology")
}
