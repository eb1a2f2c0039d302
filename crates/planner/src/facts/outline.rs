//! The names of a kind's fields, so that a field that its schema lacks is noticed.

use poolctl_base::yaml::{FieldPath, Node, Segment};

/// A field that an outline doesn't have.
pub struct UnknownField {
    /// From the object's root, in the object's own API version.
    pub path: FieldPath,
    pub value: Node,
    /// The fields that may stand there.
    pub known: Vec<&'static str>,
}

/// Whether `outline` has a place for the field at `path`.
pub fn has(outline: &Node, path: &[Segment]) -> bool {
    let mut place = outline;
    for key in path.iter().filter_map(Segment::as_key) {
        if place.as_map().is_some() && !place.has(key) {
            return false;
        }
        place = place.get(key);
    }
    true
}

/// Adds the fields of `tree` that `outline` lacks. In an outline a null is anything, and lists don't show.
pub fn unknown_fields(tree: &Node, outline: &'static Node, path: &FieldPath, found: &mut Vec<UnknownField>) {
    if outline.as_map().is_none() {
        return;
    }
    for (step, child) in tree.children() {
        match &step {
            Segment::Index(_) => unknown_fields(child, outline, &path.with(step), found),
            Segment::Key(key) if outline.has(key) => unknown_fields(child, outline.get(key), &path.with(step), found),
            // A server drops a null before it looks at the schema.
            Segment::Key(_) if child.is_null() => {}
            Segment::Key(_) => {
                let known = outline.entries().map(|(key, _)| key).collect();
                found.push(UnknownField { path: path.with(step), value: child.clone(), known });
            }
        }
    }
}
