//! The check that an edit changes the merged values by exactly what was asked.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::{Node, diff};

use super::groups::GROUPS;
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::Target;
use crate::values;

/// Fails unless `new`, which is read from all the layers with the edit among them, has the values `wanted`.
pub fn check(new: &Target, wanted: &Node, file: &str) -> Result<()> {
    let Some(difference) = differences(new, wanted, &new.values).into_iter().next() else { return Ok(()) };
    let key = text::brief(&difference.path.to_string());
    let error = Diagnostic::error(format!("cannot make this edit to {file}: {key} would not be what was asked"));
    let span = difference.path.get(&new.given.values).span();
    Err(error.at(span).help("another source of the values has a say in it: make the edit there").into())
}

/// Where two sets of values for `target` mean different things.
pub fn differences(target: &Target, one: &Node, other: &Node) -> Vec<diff::FieldChange> {
    diff::exact(&comparable(target, one), &comparable(target, other))
}

fn comparable(target: &Target, all: &Node) -> Node {
    let whole = |group: &Node| {
        let mut group = pruned("", group);
        group.make_map();
        values::fill_defaults(&mut group, &target.profile.defaults.group);
        group
    };
    if target.chart != BuiltInChart::Cluster {
        return whole(all);
    }
    let is_any_named = all.get(GROUPS).entries().any(|(_, group)| !group.is_null());
    let groups = if is_any_named { all.get(GROUPS) } else { &target.profile.defaults.fallback_groups };
    let groups = groups.entries().filter(|(_, group)| !group.is_null());
    let mut comparable = pruned("", all);
    comparable.set(GROUPS, Node::from_entries(groups.map(|(name, group)| (name, whole(group)))));
    comparable
}

/// Whether `value` says what the absence of `key` does. Any other empty list can stand in for a machine config's.
pub fn is_nothing(key: &str, value: &Node) -> bool {
    value.is_empty() && (value.as_list().is_none() || matches!(key, "roles" | "taints" | "gpus"))
}

/// The `value` of `key` without the keys that say nothing, or null if it says nothing itself.
pub fn pruned(key: &str, value: &Node) -> Node {
    // A group exists even if it says nothing.
    let kept = match value.as_map() {
        Some(_) if key != GROUPS => {
            let entries = value.entries().map(|(key, node)| (key, pruned(key, node)));
            Node::from_entries(entries.filter(|(_, node)| !node.is_null()))
        }
        _ => value.clone(),
    };
    if is_nothing(key, &kept) { Node::default() } else { kept }
}
