//! A plan, as the review and a cluster's page both show it.

use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_planner::Action;

use crate::ops::compare::Plan;
use crate::report::plan::View;

pub fn view(plan: &Plan) -> Value {
    let has = |action: Action| plan.rows.iter().any(|row| row.found.actions.contains(&action));
    let machines = plan.totals.machines;
    let (verdict, words) = match (machines.replaced > 0, machines.removed > 0) {
        _ if has(Action::Blocked) => ("blocked", "The cluster will refuse this, or will not act on it."),
        (true, true) => ("bad", "Machines are replaced and removed."),
        (true, false) => ("bad", "Machines are replaced."),
        (false, true) => ("bad", "Machines are removed."),
        _ if has(Action::Unknown) => ("bad", "Machines may be replaced or removed."),
        _ if [Action::Roll, Action::Shrink, Action::Delete].into_iter().any(has) => {
            ("warn", "No machine runs there now. Any that does by then is replaced or removed.")
        }
        _ if has(Action::Stale) => ("warn", "No machine is replaced or removed, and those that run do not get this."),
        _ => ("good", "No machine is replaced or removed."),
    };
    let outline = View { changed_only: true, ..View::of(plan) }.outline();
    context! { verdict, words, outline => Serde(outline) }
}
