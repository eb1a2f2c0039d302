//! The report of `nodes sync`.

use poolctl_base::text;

use super::{row, table};
use crate::ops::nodes::{Keeper, NodeChange, NodePlan};

pub fn text(plans: &[NodePlan], applied: bool) -> String {
    let all = text::count(plans.len(), "node");
    let changed = plans.iter().filter(|plan| !plan.changes.is_empty()).count();
    let held = plans.iter().filter(|plan| !plan.skipped.is_empty()).count();
    if changed == 0 && held == 0 {
        return format!("{all} in sync\n");
    }
    let mut rows = vec![row(["NODE", "GROUP", "CHANGE"])];
    for plan in plans {
        rows.extend(lines(plan).into_iter().map(|line| row([text::brief(&plan.name), plan.group.clone(), line])));
    }
    let mut report = table(&rows);
    if applied {
        report += &format!("changed {changed} of {all}\n");
    } else if changed > 0 {
        report += &format!("{changed} of {all} to change: pass --apply\n");
    }
    if held > 0 {
        report += &format!("{held} of {all} cannot be brought in sync\n");
    }
    report
}

/// Each change of a Node, and then those that cannot be made.
pub fn lines(plan: &NodePlan) -> Vec<String> {
    let mut lines: Vec<String> = plan.changes.iter().map(describe).collect();
    for skipped in &plan.skipped {
        let why = match skipped.kept_by {
            Keeper::Talos => "Talos would put it back; replace the machine, as nodeUpdates: replace does",
            Keeper::ClusterApi => "Cluster API would put it back; it follows the group's applied labels",
        };
        lines.push(format!("cannot {}: {why}", describe(&skipped.edit)));
    }
    lines
}

fn describe(edit: &NodeChange) -> String {
    let mut words = format!("{} {} {}", edit.action, edit.kind, edit.value.replace('\n', "\\n"));
    if edit.evicts() {
        words.push_str("  (evicts pods that don't tolerate it)");
    }
    words
}

pub fn json(plans: &[NodePlan], applied: bool) -> String {
    super::json(serde_json::json!({"applied": applied, "nodes": plans}))
}
