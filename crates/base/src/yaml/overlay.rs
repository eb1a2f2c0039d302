//! Merging two trees as Helm merges two values files.

use super::{Node, Value};

/// Lays `upper` over `base`: maps merge, and anything else replaces.
pub fn overlay(base: &mut Node, upper: Node) {
    match (&mut base.value, upper.value) {
        (Value::Map(base_map), Value::Map(upper_map)) => {
            for (key, node) in *upper_map {
                overlay(base_map.entry(key).or_default(), node);
            }
            base.origin = upper.origin.or(base.origin.take());
        }
        (_, value) => *base = Node { value, origin: upper.origin },
    }
}
