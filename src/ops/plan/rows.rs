//! A plan, and its rows.

use poolctl_base::text;
use poolctl_planner::k8s::state::State;
use poolctl_planner::plan::Findings;
use poolctl_planner::{Action, OwnerId};

use super::{Cause, Covered, Renders, Totals};

/// What a change does to each machine owner, with totals. Once it is explained, its secrets are hidden.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub rows: Vec<PlanRow>,
    pub totals: Totals,
    /// Each resource that changes or leaves.
    pub coverage: Vec<Covered>,
    /// A release of the new side could not be read or rendered. Its rows say why.
    pub is_broken: bool,
}

/// One row of a plan: a machine owner, or something else whose change needs saying.
#[derive(Clone, Debug)]
pub struct PlanRow {
    pub id: OwnerId,
    /// The kubeconfig context of its management cluster, if its release names one.
    pub context: Option<String>,
    /// The cluster that its deployer applies it to, if that runs in another.
    pub destination: Option<String>,
    pub found: Findings,
    /// Each value once for each action that it has, the most disruptive first.
    pub causes: Vec<Cause>,
}

impl Plan {
    pub fn of(rows: Vec<PlanRow>, state: &State) -> Self {
        Self { totals: Totals::of(&rows, state), rows, ..Self::default() }
    }

    /// Adds what the render step has settled by itself.
    pub(super) fn complete(&mut self, renders: &Renders) {
        self.rows.extend(renders.untouched.iter().cloned().map(|id| PlanRow::new(id, Findings::default())));
        self.rows.sort_by(|a, b| a.id.cmp(&b.id));
        self.rows.iter_mut().for_each(|row| row.context.clone_from(&renders.context));
        let destination =
            Some(text::join(renders.destination.iter().map(ToString::to_string), "/")).filter(|way| !way.is_empty());
        self.rows.iter_mut().for_each(|row| row.destination.clone_from(&destination));
    }

    /// One plan for several management clusters.
    pub(super) fn join(plans: Vec<Self>) -> Self {
        let is_broken = plans.iter().any(|plan| plan.is_broken);
        let quotas = plans.iter().flat_map(|plan| plan.totals.quotas.clone()).collect();
        let coverage = plans.iter().flat_map(|plan| plan.coverage.clone()).collect();
        let rows: Vec<PlanRow> = plans.into_iter().flat_map(|plan| plan.rows).collect();
        Self { totals: Totals { quotas, ..Totals::of(&rows, &State::default()) }, rows, coverage, is_broken }
    }
}

/// Names a plan's rows, with their namespaces and contexts where those differ.
pub struct Titles {
    has_namespaces: bool,
    has_contexts: bool,
}

impl Titles {
    pub fn of(plan: &Plan) -> Self {
        let rows = &plan.rows;
        let has_contexts =
            rows.iter().any(|row| (&row.context, &row.destination) != (&rows[0].context, &rows[0].destination));
        Self {
            has_namespaces: has_contexts || rows.iter().any(|row| row.id.namespace != rows[0].id.namespace),
            has_contexts,
        }
    }

    pub fn title(&self, row: &PlanRow) -> String {
        let mut parts = Vec::new();
        if self.has_contexts {
            parts.extend(row.context.as_deref().into_iter().chain(row.destination.as_deref()));
        }
        if self.has_namespaces && !row.id.namespace.is_empty() {
            parts.push(&row.id.namespace);
        }
        parts.push(&row.id.name);
        text::join(parts.into_iter().map(text::brief), "/")
    }
}

impl PlanRow {
    pub fn new(id: OwnerId, found: Findings) -> Self {
        Self { id, context: None, destination: None, found, causes: Vec::new() }
    }

    pub fn action(&self) -> Action {
        self.found.action()
    }
}
