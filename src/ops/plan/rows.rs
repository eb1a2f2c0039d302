//! A plan, and its rows.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use poolctl_planner::k8s::state::State;
use poolctl_planner::outlook::Outlook;
use poolctl_planner::plan::Findings;
use poolctl_planner::{Action, OwnerId};

use super::{Cause, Covered, Renders, Totals, Unshown};
use crate::ops::approvals::Review;

/// What a change does to each machine owner, with totals. Once it is explained, its secrets are hidden.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub rows: Vec<PlanRow>,
    pub totals: Totals,
    /// Each resource that changes or leaves.
    pub coverage: Vec<Covered>,
    /// A release of the new side could not be read or rendered. Its rows say why.
    pub is_broken: bool,
    /// How many folders were not built, as the change cannot reach them.
    pub unbuilt: usize,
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
    /// Its risks, and how long its roll takes.
    pub outlook: Outlook,
    pub review: Review,
    pub(super) unshown: Unshown,
}

impl Plan {
    pub fn of(rows: Vec<PlanRow>, state: &State) -> Self {
        Self { totals: Totals::of(&rows, state), rows, ..Self::default() }
    }

    /// Adds what the render step has settled by itself.
    pub fn complete(&mut self, renders: &Renders) {
        self.rows.extend(renders.untouched.iter().cloned().map(|id| PlanRow::new(id, Findings::default())));
        self.rows.sort_by(|a, b| a.id.cmp(&b.id));
        self.rows.iter_mut().for_each(|row| row.context.clone_from(&renders.context));
        let destination =
            Some(text::join(renders.destination.iter().map(ToString::to_string), "/")).filter(|way| !way.is_empty());
        self.rows.iter_mut().for_each(|row| row.destination.clone_from(&destination));
    }

    /// What `--pool` calls a row: its name, after its namespace and its management cluster where that alone is not enough.
    pub fn name_of(&self, row: &PlanRow) -> String {
        let [short, longer, whole] = row.names();
        let is_clear =
            |name: &String| self.rows.iter().all(|other| other.is_beside(row) || !other.names().contains(name));
        // A folder that was not built may have a namesake.
        [short, longer].into_iter().skip(usize::from(self.unbuilt > 0)).find(is_clear).unwrap_or(whole)
    }

    /// The rows that `--pool` names; all of them if it names none.
    pub fn rows_named(&self, names: &[String]) -> Result<Vec<&PlanRow>> {
        for name in names {
            let named: Vec<&PlanRow> = self.rows.iter().filter(|row| row.names().contains(name)).collect();
            let error = match named.first() {
                None => Diagnostic::error(format!("the plan has no row \"{}\"", text::brief(name)))
                    .maybe_help(text::did_you_mean(name, self.rows.iter().map(|row| row.id.name.as_str()))),
                Some(first) if named.iter().all(|row| row.is_beside(first)) => continue,
                Some(first) => Diagnostic::error(format!("the plan has several rows \"{}\"", text::brief(name)))
                    .help(format!("say which, as in {}", text::brief(&self.name_of(first)))),
            };
            return Err(error.into());
        }
        let is_named = |row: &&PlanRow| names.is_empty() || row.names().iter().any(|name| names.contains(name));
        Ok(self.rows.iter().filter(is_named).collect())
    }

    /// One plan for several management clusters.
    pub fn join(plans: Vec<Self>) -> Self {
        let is_broken = plans.iter().any(|plan| plan.is_broken);
        let quotas = plans.iter().flat_map(|plan| plan.totals.quotas.clone()).collect();
        let coverage = plans.iter().flat_map(|plan| plan.coverage.clone()).collect();
        let rows: Vec<PlanRow> = plans.into_iter().flat_map(|plan| plan.rows).collect();
        let totals = Totals { quotas, ..Totals::of(&rows, &State::default()) };
        Self { totals, rows, coverage, is_broken, unbuilt: 0 }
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
            has_namespaces: has_contexts
                || plan.unbuilt > 0
                || rows.iter().any(|row| row.id.namespace != rows[0].id.namespace),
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
        Self {
            id,
            context: None,
            destination: None,
            found,
            causes: Vec::new(),
            outlook: Outlook::default(),
            review: Review::Missing,
            unshown: Unshown::default(),
        }
    }

    /// Its management cluster, where a context or a destination says which that is.
    pub fn management_cluster(&self) -> Option<String> {
        Some(text::join(self.context.iter().chain(&self.destination), "/")).filter(|way| !way.is_empty())
    }

    fn names(&self) -> [String; 3] {
        let in_namespace = format!("{}/{}", self.id.namespace, self.id.name);
        let whole =
            self.management_cluster().map_or(in_namespace.clone(), |cluster| format!("{cluster}/{in_namespace}"));
        [self.id.name.clone(), in_namespace, whole]
    }

    /// Whether both rows are in one namespace of one management cluster.
    fn is_beside(&self, other: &Self) -> bool {
        self.id.namespace == other.id.namespace && self.management_cluster() == other.management_cluster()
    }

    pub fn action(&self) -> Action {
        self.found.action()
    }
}
