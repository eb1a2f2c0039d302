//! The permits for a change: what lets it past the guard.

use std::collections::{BTreeMap, BTreeSet};

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::{FieldPath, Node};
use poolctl_planner::Action;
use poolctl_planner::guard::{self, Permit, Write};
use poolctl_planner::k8s::Object;
use poolctl_planner::secrets::Secrets;

use super::plan::{self, Old, Plan, PlanRow, Request};

/// A permit for each namespace in which the guard would refuse a write. With `pools`, only those rows' writes count.
pub fn permits(request: &Request, pools: &[String], warnings: &mut Warnings) -> Result<Vec<Permit>> {
    request.check()?;
    let is_live = matches!(request.from, Old::State) && request.input.state.live;
    let (mut plans, mut writes) = (Vec::new(), Vec::new());
    for discovered in plan::discover(request, warnings)? {
        for renders in plan::render(request, discovered, warnings)?.by_destination() {
            let sides = plan::snapshot(request, &renders, warnings)?;
            let mut plan = plan::verdicts(&sides, &renders.state);
            plan.complete(&renders);
            let from_secrets = plan::all_secrets(&sides);
            let has_secret = |object: &Object, path: &FieldPath, value: &Node| {
                let mut shown = value.clone();
                Secrets::of(object.group_kind()).hide(path, &mut shown);
                from_secrets.hide_in(path.last_key().unwrap_or_default(), &mut shown);
                shown != *value
            };
            let rows = plan.rows.iter().map(|row| (&row.id, &row.found));
            let own = guard::writes(&sides.old.snapshot, &sides.new.snapshot, rows, is_live, &has_secret);
            let cluster = plan.rows.first().and_then(PlanRow::management_cluster);
            writes.extend(own.into_iter().map(|write| (cluster.clone(), write)));
            plans.push(plan);
        }
    }
    let plan = Plan::join(plans);
    let chosen = plan.rows_named(pools)?;
    if !pools.is_empty() {
        writes.retain(|(cluster, write)| {
            chosen.iter().any(|row| row.management_cluster() == *cluster && write.bears_on(&row.id))
        });
    }
    for row in chosen.iter().filter(|row| row.found.has(Action::Unknown)) {
        let warning =
            Diagnostic::warning(format!("{} is unknown, so the permit may lack its writes", text::brief(&row.id.name)));
        warnings.push(warning.help("the guard's refusal has the command that permits a write"));
    }
    if writes.iter().any(|(cluster, _)| *cluster != writes[0].0) {
        let error = Diagnostic::error("the change needs permits in several management clusters");
        return Err(error.help("print those of one at a time, with --pool or --context").into());
    }
    let mut by_namespace: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (_, Write { namespace, words, .. }) in writes {
        by_namespace.entry(namespace).or_default().insert(words);
    }
    Ok(by_namespace.into_iter().map(|(namespace, writes)| Permit { namespace, writes }).collect())
}
