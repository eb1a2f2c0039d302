//! What a user of Cozystack's profiles can do about a verdict. None of it helps with any other input.

use std::collections::HashSet;

use poolctl_planner::k8s::{DEPLOYMENT, TALOS_TEMPLATE};
use poolctl_planner::plan::{Finding, Note, Rows};
use poolctl_planner::{Action, OwnerId};

/// Adds it to the rows of the pools in `namespaces`, which are those that such a profile renders into.
pub fn advise(namespaces: &HashSet<&str>, rows: &mut Rows) {
    let is_pool = |id: &OwnerId| id.kind == DEPLOYMENT.kind && namespaces.contains(id.namespace.as_str());
    for (_, found) in rows.iter_mut().filter(|(id, _)| is_pool(id)) {
        if found.notes.iter().any(|note| matches!(note, Note::Deletes { .. })) {
            found.note(Note::Rule("to move a pool to another release, use `poolctl adopt`"));
        }
        let is_stuck = |change: &Finding| change.object.kind == TALOS_TEMPLATE.kind && change.action == Action::Blocked;
        if found.changes.iter().any(is_stuck) {
            found.note(Note::Rule("nodeUpdates is the way out"));
        }
    }
}
