//! Two sides in, a plan out: the planner's verdict for each machine owner, and the values behind it.

mod charts;
mod conceal;
mod explain;
mod side;
mod totals;

pub use charts::settle_chance;
use poolctl_base::text;
use poolctl_planner::k8s::TALOS_TEMPLATE;
use poolctl_planner::k8s::state::State;
use poolctl_planner::plan::{self, Findings, Note, Planner, Rows};
use poolctl_planner::{Action, OwnerId};
pub use side::{Recipe, Side};
pub use totals::{Quota, Totals};

use super::causes::Cause;

/// It holds no secret.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub rows: Vec<PoolPlan>,
    pub totals: Totals,
}

/// One row of a plan.
#[derive(Clone, Debug)]
pub struct PoolPlan {
    pub id: OwnerId,
    /// The kubeconfig context of its management cluster, if its release names one.
    pub context: Option<String>,
    pub found: Findings,
    /// Each value once for each action that it has, the most disruptive first.
    pub causes: Vec<Cause>,
}

impl Plan {
    pub fn of(rows: Vec<PoolPlan>, state: &State) -> Self {
        Self { totals: Totals::of(&rows, state), rows }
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
        let has_contexts = rows.iter().any(|row| row.context != rows[0].context);
        Self {
            has_namespaces: has_contexts || rows.iter().any(|row| row.id.namespace != rows[0].id.namespace),
            has_contexts,
        }
    }

    pub fn title(&self, row: &PoolPlan) -> String {
        let mut parts = Vec::new();
        if self.has_contexts {
            parts.extend(row.context.as_deref());
        }
        if self.has_namespaces && !row.id.namespace.is_empty() {
            parts.push(&row.id.namespace);
        }
        parts.push(&row.id.name);
        text::join(parts.into_iter().map(text::brief), "/")
    }
}

impl PoolPlan {
    pub fn action(&self) -> Action {
        self.found.action()
    }
}

/// Plans every machine owner of either side. `state` gives live counts, and objects that neither side has.
pub fn compare(old: &Side<'_>, new: &Side<'_>, state: &State) -> Plan {
    let planner = Planner::new(&old.snapshot, state);
    let mut verdicts = planner.plan(&new.snapshot);
    if old.may_be_partial {
        plan::distrust_new_owners(&old.snapshot, &new.snapshot, old.is_blank, &mut verdicts);
    }
    block_ignored_extensions(new, &mut verdicts);
    let mut rows: Vec<PoolPlan> =
        verdicts.into_iter().map(|(id, found)| PoolPlan { id, context: None, found, causes: Vec::new() }).collect();
    explain::add_causes(&mut rows, &explain::Sides { old, new, state, planner: &planner });
    charts::annotate(&mut rows, old, new);
    rows.iter_mut().for_each(conceal::conceal);
    conceal::hide_values_of_secrets(&mut rows, [old, new]);
    Plan::of(rows, state)
}

/// Only poolctl's extensions get a Talos template changed, so where the stock chart renders the values it stays.
fn block_ignored_extensions(new: &Side<'_>, verdicts: &mut Rows) {
    for recipe in new.recipes.iter().filter(|recipe| recipe.extensions_are_ignored) {
        let own =
            verdicts.iter_mut().filter(|(id, _)| id.namespace == recipe.namespace && recipe.owners.contains(&id.name));
        for (_, found) in own {
            if found
                .changes
                .iter()
                .any(|change| change.object.kind == TALOS_TEMPLATE.kind && change.action != Action::Blocked)
            {
                found.add(Action::Blocked, Note::ExtensionsAreIgnored);
            }
        }
    }
}
