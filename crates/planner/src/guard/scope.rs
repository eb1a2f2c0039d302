//! The parts of an object that a policy compares, each with its old self.

use poolctl_base::yaml::Node;

use super::event::Event;
use super::field::Field;
use super::{optional, quoted};

/// Some parts of a spec, and what is watched in each of them.
pub struct Scope {
    pub parts: Parts,
    pub fields: Vec<Field>,
    pub events: Vec<Event>,
}

/// Which parts of a spec are meant. Paths start at the spec.
pub enum Parts {
    Spec,
    At(&'static str),
    /// The items that a list has on both sides, told apart by the field `key`.
    Kept {
        list: &'static str,
        key: &'static str,
    },
    /// The named items that leave a list.
    Removed(&'static str),
    /// The variables that a topology keeps, and those that its writer adds.
    Variables,
}

/// One part on both sides. A side that lacks it has null.
pub struct Part<'a> {
    pub name: String,
    pub old: &'a Node,
    pub new: &'a Node,
}

pub const VARIABLES: &str = "topology.variables";

/// A class's new defaults are added by a webhook to whichever write comes next, or by the controller, which is the
/// field manager that also writes the status. The machines have them already.
const IS_THE_WRITERS: &str = r#"!has(object.metadata.managedFields) || object.metadata.managedFields.exists(m,
  m.?fieldsV1[?'f:spec'][?'f:topology'][?'f:variables'].optMap(owned,
    size(owned) == 0 || 'k:{"name":"' + n.name + '"}' in dyn(owned)).orValue(false)
  && !object.metadata.managedFields.exists(s, s.?subresource.orValue('') == 'status' && s.manager == m.manager))"#;

impl Parts {
    /// The CEL for a list of maps with `name`, `old` and `new`.
    pub fn cel(&self) -> String {
        let part =
            |name: &str, old: &str, new: &str| format!("{{'name': dyn({name}), 'old': dyn({old}), 'new': dyn({new})}}");
        let both = |path: &str, otherwise: &str| {
            ["oldObject", "object"].map(|side| format!("dyn({side}).spec{}.orValue({otherwise})", optional(path)))
        };
        match *self {
            Self::Spec => format!("[{}]", part("'spec'", "oldObject.spec", "object.spec")),
            Self::At(path) => {
                let [old, new] = both(path, "{}");
                format!("[{}]", part(&quoted(&format!("spec.{path}")), &old, &new))
            }
            Self::Kept { list, key } => {
                let [old, new] = both(list, "[]");
                let earlier = format!("{old}.filter(o, o.{key} == n.{key})");
                let part = part(&format!("'spec.{list}[' + n.{key} + ']'"), &format!("{earlier}[0]"), "n");
                format!("{new}.filter(n, size({earlier}) > 0)\n.map(n, {part})")
            }
            Self::Removed(list) => {
                let [old, new] = both(list, "[]");
                let part = part(&format!("'spec.{list}[' + o.name + ']'"), "o", "{}");
                format!("{old}.filter(o, !{new}.exists(n, n.name == o.name))\n.map(o, {part})")
            }
            Self::Variables => {
                let [old, new] = both(VARIABLES, "[]");
                let earlier = format!("{old}.filter(o, o.name == n.name)");
                let part =
                    part(&format!("'spec.{VARIABLES}[' + n.name + ']'"), &format!("{earlier}[?0].orValue({{}})"), "n");
                format!("{new}.filter(n, size({earlier}) > 0\n  || {IS_THE_WRITERS})\n.map(n, {part})")
            }
        }
    }

    /// The same parts of two specs.
    pub fn find<'a>(&self, old: &'a Node, new: &'a Node) -> Vec<Part<'a>> {
        let nothing = old.get("");
        let namesake =
            |item: &Node, list: &'a Node, key: &str| list.items().iter().find(|other| other.get(key) == item.get(key));
        let name = |list: &str, item: &Node, key: &str| format!("spec.{list}[{}]", item.get(key).text());
        let mut parts = Vec::new();
        match *self {
            Self::Spec => parts.push(Part { name: "spec".to_owned(), old, new }),
            Self::At(path) => parts.push(Part { name: format!("spec.{path}"), old: old.at(path), new: new.at(path) }),
            Self::Kept { list, key } => {
                for item in new.at(list).items() {
                    if let Some(earlier) = namesake(item, old.at(list), key) {
                        parts.push(Part { name: name(list, item, key), old: earlier, new: item });
                    }
                }
            }
            Self::Removed(list) => {
                for item in old.at(list).items() {
                    if namesake(item, new.at(list), "name").is_none() {
                        parts.push(Part { name: name(list, item, "name"), old: item, new: nothing });
                    }
                }
            }
            Self::Variables => {
                for item in new.at(VARIABLES).items() {
                    let earlier = namesake(item, old.at(VARIABLES), "name").unwrap_or(nothing);
                    parts.push(Part { name: name(VARIABLES, item, "name"), old: earlier, new: item });
                }
            }
        }
        parts
    }
}
