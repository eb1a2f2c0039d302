//! The fields in which two trees differ.

use super::{FieldPath, Node, Segment};

/// One field that differs. A side that lacks it is null.
#[derive(Clone, Debug)]
pub struct FieldChange {
    pub path: FieldPath,
    pub old: Node,
    pub new: Node,
}

/// Says whether two different values of the field at a path mean the same.
pub type Same<'a> = &'a dyn Fn(&FieldPath, &Node, &Node) -> bool;

/// Every differing field. A map that one side lacks is listed field by field; a list is one field
/// unless it keeps its length.
pub fn changes(old: &Node, new: &Node, same: Same<'_>) -> Vec<FieldChange> {
    let mut found = Vec::new();
    walk(old, new, &mut FieldPath::default(), same, &mut found);
    found
}

/// Every field that differs in any way.
pub fn exact(old: &Node, new: &Node) -> Vec<FieldChange> {
    changes(old, new, &|_, _, _| false)
}

/// Whether two values are compared key by key. An empty map that appears is a change in itself.
fn are_maps(old: &Node, new: &Node) -> bool {
    match (old.as_map(), new.as_map()) {
        (Some(_), Some(_)) => true,
        (Some(map), None) => new.is_null() && !map.is_empty(),
        (None, Some(map)) => old.is_null() && !map.is_empty(),
        (None, None) => false,
    }
}

fn walk(old: &Node, new: &Node, path: &mut FieldPath, same: Same<'_>, found: &mut Vec<FieldChange>) {
    if old == new {
        return;
    }
    if are_maps(old, new) {
        let mut keys: Vec<&str> = old.entries().chain(new.entries()).map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            path.push(Segment::Key(key.to_owned()));
            walk(old.get(key), new.get(key), path, same, found);
            path.pop();
        }
    } else if let (Some(olds), Some(news)) = (old.as_list(), new.as_list())
        && olds.len() == news.len()
    {
        for (index, (old, new)) in olds.iter().zip(news).enumerate() {
            path.push(Segment::Index(index));
            walk(old, new, path, same, found);
            path.pop();
        }
    } else if !same(path, old, new) {
        found.push(FieldChange { path: path.clone(), old: old.clone(), new: new.clone() });
    }
}

/// A unified diff of two texts. A line of spaces is given an end mark, as it could not be seen.
pub fn unified(old: &str, new: &str, old_name: &str, new_name: &str) -> String {
    let diff = similar::TextDiff::from_lines(old, new).unified_diff().header(old_name, new_name).to_string();
    let mark = |line: &str| {
        let hidden = line.starts_with(['+', '-']) && line.ends_with([' ', '\t']);
        format!("{line}{}\n", if hidden { "$" } else { "" })
    };
    diff.split_terminator('\n').map(mark).collect()
}
