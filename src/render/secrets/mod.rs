//! Secrets that are known by where they came from, in whichever field or error they end up.
//!
//! A chart may pass a secret through any function. So it is rendered again with a stand-in for each secret, and
//! whatever comes out otherwise is hidden. If the chart takes no stand-in, only what is made of public words is shown.

mod derived;
mod errors;
mod public;
mod stand_ins;
mod trials;

use std::collections::{HashMap, HashSet};

pub use errors::render;
use poolctl_base::encoding::to_base64;
use poolctl_base::secrecy::HIDDEN;
use poolctl_base::source::{SourceKind, Span};
use poolctl_base::yaml::{FieldPath, Node, Segment, Value, go};
use poolctl_planner::k8s::{Object, SECRET};
use poolctl_planner::secrets;

/// A shorter text is hidden only where it is the whole value, as it is part of too many others.
const SHORTEST_PART: usize = 4;
/// A Secret object also holds user names and formats, which are no reason to hide a field.
const SHORTEST_ENTRY: usize = 8;

/// The values that came out of Secrets, and those that a chart made of any secret.
#[derive(Clone, Default)]
pub struct SecretValues {
    /// These are hidden within any other text too.
    given: HashSet<String>,
    derived: HashMap<String, Derived>,
}

/// A value in a chart's render that depends on a secret.
#[derive(Clone)]
struct Derived {
    /// The keys that it stands under. A short text, such as a length, is no secret under any other.
    keys: HashSet<String>,
    shown: String,
}

impl SecretValues {
    pub fn of(values: &Node) -> Self {
        let mut secrets = Self::default();
        secrets.add(values);
        secrets
    }

    pub fn join(&mut self, other: Self) {
        self.given.extend(other.given);
        for (text, Derived { keys, shown }) in other.derived {
            keys.iter().for_each(|key| self.add_derived(key, &text, shown.clone()));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.given.is_empty() && self.derived.is_empty()
    }

    /// Adds those that were put into some values, or into an object.
    pub fn add(&mut self, node: &Node) {
        if node.is_collection() {
            node.items().iter().chain(node.entries().map(|(_, child)| child)).for_each(|child| self.add(child));
        } else if !node.is_null() && node.origin.as_ref().is_some_and(|origin| origin.source.kind == SourceKind::Secret)
        {
            self.given.insert(go::print(node));
        }
    }

    /// Adds the entries of `object` if it is a Secret. That is all that can be done for a manifest without its chart.
    pub fn add_entries(&mut self, object: &Object) {
        if !object.is(SECRET) {
            return;
        }
        for key in secrets::entry_keys(object) {
            let entry = go::print(&secrets::entry(object, key));
            if entry.trim().len() >= SHORTEST_ENTRY {
                self.given.extend([to_base64(&entry), entry.trim().to_owned()]);
            }
        }
    }

    fn add_derived(&mut self, key: &str, text: &str, shown: String) {
        if !text.is_empty() {
            let derived = self.derived.entry(text.to_owned()).or_insert(Derived { keys: HashSet::new(), shown });
            derived.keys.insert(key.to_owned());
        }
    }

    /// What to show in place of `value`, a scalar under `key`, if it is a secret.
    pub fn stand_in(&self, key: &str, value: &Node) -> Option<&str> {
        if value.is_null() || self.is_empty() {
            return None;
        }
        let text = go::print(value);
        let is_common = text.len() < SHORTEST_PART || value.as_bool().is_some();
        match self.derived.get(&text) {
            _ if self.given.contains(&text) || self.given.iter().any(|secret| is_part(secret, &text)) => Some(HIDDEN),
            Some(derived) if !is_common || derived.keys.contains(key) => Some(&derived.shown),
            _ => None,
        }
    }

    /// The paths of the secrets in `tree`.
    pub fn find(&self, tree: &Node) -> Vec<FieldPath> {
        let is_secret = |(path, node): &(FieldPath, &Node)| {
            let key = path.segments().iter().rev().find_map(Segment::as_key).unwrap_or_default();
            !node.is_collection() && self.stand_in(key, node).is_some()
        };
        self.suspects(tree).into_iter().filter(is_secret).map(|(path, _)| path).collect()
    }

    /// Where `tree` has keys that a chart made of a secret.
    pub fn find_keys(&self, tree: &Node) -> Vec<Span> {
        let is_secret =
            |(path, _): &(FieldPath, &Node)| path.last_key().is_some_and(|key| self.hide_key(&mut key.to_owned()));
        self.suspects(tree).into_iter().filter(is_secret).filter_map(|(_, node)| node.key_span()).collect()
    }

    /// Every node of `tree`, unless there are no secrets to look for.
    fn suspects<'a>(&self, tree: &'a Node) -> Vec<(FieldPath, &'a Node)> {
        if self.is_empty() { Vec::new() } else { tree.descendants() }
    }

    /// Hides the secrets in `tree`, which stands under `key`. Says if there was one.
    pub fn hide_in(&self, key: &str, tree: &mut Node) -> bool {
        let mut has_hidden = false;
        match &mut tree.value {
            Value::List(items) => items.iter_mut().for_each(|item| has_hidden |= self.hide_in(key, item)),
            Value::Map(map) => {
                for (mut key, mut child) in std::mem::take(&mut **map) {
                    has_hidden |= self.hide_in(&key, &mut child) | self.hide_key(&mut key);
                    map.insert(key, child);
                }
            }
            _ => {
                let Some(shown) = self.stand_in(key, tree) else { return false };
                (*tree, has_hidden) = (shown.into(), true);
            }
        }
        has_hidden
    }

    pub fn hide_text(&self, text: &mut String) {
        if let Some(shown) = self.stand_in("", &text.as_str().into()).filter(|_| !text.is_empty()) {
            shown.clone_into(text);
        }
    }

    /// Hides the key of a map if a chart made it of a secret, and says if so.
    pub fn hide_key(&self, key: &mut String) -> bool {
        self.hide_derived(derived::KEYS, key)
    }

    /// Whether a line of a manifest is a comment that a chart made of a secret.
    pub fn is_comment(&self, line: &str) -> bool {
        line.trim_start().starts_with('#') && self.derived.contains_key(line.trim())
    }

    /// Hides `text` if a chart made it of a secret for a field called `key`, and says if so.
    pub fn hide_derived(&self, key: &str, text: &mut String) -> bool {
        let derived = self.derived.get(text).filter(|derived| derived.keys.contains(key));
        derived.inspect(|derived| derived.shown.clone_into(text)).is_some()
    }

    /// Whether `debugged`, the `Debug` form of something, has a value in it that a chart made of a secret.
    pub fn shows_in(&self, debugged: &str) -> bool {
        self.derived.keys().any(|secret| is_part(format!("{secret:?}").trim_matches('"'), debugged))
    }
}

fn is_part(secret: &str, text: &str) -> bool {
    secret.len() >= SHORTEST_PART && text.contains(secret)
}
