//! Which rows of a plan are not allowed.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_planner::Action;

use super::plan::{Plan, PlanRow, Titles};

/// What a plan must not do.
#[derive(Clone, Debug, Default)]
pub struct Gate {
    pub deny: Vec<Action>,
    /// The most machines that may be replaced in all.
    pub max_replaced: Option<u32>,
    /// What poolctl can't tell passes, unless `deny` names it.
    pub allow_unknown: bool,
}

/// Why a gate stops a plan.
pub enum Denial {
    Pool { name: String, actions: Vec<Action> },
    TooManyReplaced { replaced: u32, most: u32 },
}

impl Gate {
    /// Whether it lets every plan through.
    pub fn is_open(&self) -> bool {
        self.deny.is_empty() && self.max_replaced.is_none()
    }

    pub fn denies(&self, action: Action) -> bool {
        // What may replace or remove machines must not pass where doing so is denied.
        let guards_machines = self.max_replaced.is_some()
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
        actions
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
        }
        let replaced = plan.totals.machines.replaced;
        if let Some(most) = self.max_replaced.filter(|most| replaced > *most) {
            denials.push(Denial::TooManyReplaced { replaced, most });
        }
        Ok(denials)
    }
}

pub fn nothing_to_plan() -> Diagnostic {
    Diagnostic::error("nothing to plan: neither side has a machine owner")
        .help("a machine owner is a MachineDeployment, a MachinePool, a control plane with machines or a Cluster with a topology")
}
