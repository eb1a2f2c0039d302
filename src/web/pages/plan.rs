//! A plan, as the review and a cluster's page both show it.

use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_planner::Action;

use crate::ops::plan::Plan;
use crate::report::plan::View;

/// Without state, only the most machines that there can be are known.
pub fn view(plan: &Plan, has_state: bool) -> Value {
    let has = |action: Action| plan.rows.iter().any(|row| row.found.actions.contains(&action));
    let machines = plan.totals.machines;
    let (verdict, words) = match (machines.replaced > 0, machines.removed > 0) {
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
    let (verdict, words) = match verdict {
        _ if !has(Action::Blocked) => (verdict, words.to_owned()),
        "bad" => ("blocked", format!("{words} The cluster will refuse a part of this, or will not act on it.")),
        _ => ("blocked", "The cluster will refuse this, or will not act on it.".to_owned()),
    };
    let outline = View { changed_only: true, ..View::of(plan) }.outline(has_state);
    context! { verdict, words, outline => Serde(outline) }
}
