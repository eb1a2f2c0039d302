//! The plan step: the planner's verdict for each machine owner.

use poolctl_base::change::Change;
use poolctl_planner::k8s::state::State;
use poolctl_planner::plan::{self, Planner};

use super::{Plan, PlanRow, Side, lookups};
use crate::sources::cozystack;

/// The plan without its causes. It is enough for a gate, and must not be shown: it still has its secrets.
pub fn verdicts(sides: &Change<Side<'_>>, state: &State) -> Plan {
    let Change { old, new } = sides;
    let mut verdicts = Planner::new(&old.snapshot, state).plan(&new.snapshot);
    if old.may_be_partial {
        plan::distrust_new_owners(&old.snapshot, &new.snapshot, old.is_blank, &mut verdicts);
    }
    for recipe in &new.recipes {
        if let Some(release) = recipe.profile {
            cozystack::block_ignored_extensions(release, &mut verdicts);
        }
        if let Some(chart) = recipe.chart {
            lookups::doubt(&mut verdicts, old.chart_like(recipe), chart);
        }
    }
    let profiles = old.recipes.iter().chain(&new.recipes).filter_map(|recipe| recipe.profile);
    let of_cozystack = profiles.filter(|release| release.target.profile.follows_chart());
    cozystack::advise(&of_cozystack.map(|release| release.namespace()).collect(), &mut verdicts);
    let rows = verdicts.into_iter().map(|(id, found)| PlanRow::new(id, found)).collect();
    Plan { coverage: new.covered.clone(), is_broken: new.is_broken, ..Plan::of(rows, state) }
}
