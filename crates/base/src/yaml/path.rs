//! The way from the root of a tree to one of its values.

use std::fmt;

use serde::{Serialize, Serializer};

use super::node::NULL;
use super::{Node, Value};

/// One step down. A key is one step even if it has dots in it, as label keys do.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    Key(String),
    Index(usize),
}

/// A field of an object, or a key of some values.
///
/// Code names a field with a *pattern*: keys joined by dots, where `*` stands for any one key or
/// list item. The empty pattern is the root.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FieldPath(Vec<Segment>);

fn steps(pattern: &str) -> impl Iterator<Item = &str> {
    pattern.split('.').filter(|step| !step.is_empty())
}

impl Segment {
    pub fn as_key(&self) -> Option<&str> {
        match self {
            Self::Key(key) => Some(key),
            Self::Index(_) => None,
        }
    }

    fn fits(&self, step: &str) -> bool {
        step == "*" || self.as_key() == Some(step)
    }
}

impl FieldPath {
    /// The path of keys that have no dots in them, joined by dots.
    pub fn of(keys: &str) -> Self {
        Self(steps(keys).map(|key| Segment::Key(key.to_owned())).collect())
    }

    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    pub fn push(&mut self, segment: Segment) {
        self.0.push(segment);
    }

    /// This path with one more step.
    pub fn with(&self, segment: Segment) -> Self {
        Self(self.0.iter().cloned().chain([segment]).collect())
    }

    /// This path, and then the steps of `rest`.
    pub fn join(&self, rest: &Self) -> Self {
        Self([self.segments(), rest.segments()].concat())
    }

    pub fn pop(&mut self) -> Option<Segment> {
        self.0.pop()
    }

    /// The last step, if it is a key.
    pub fn last_key(&self) -> Option<&str> {
        self.0.last()?.as_key()
    }

    /// The steps that follow `pattern`, if the path starts with it.
    pub fn after(&self, pattern: &str) -> Option<&[Segment]> {
        let mut rest = self.segments();
        for step in steps(pattern) {
            let (first, others) = rest.split_first()?;
            if !first.fits(step) {
                return None;
            }
            rest = others;
        }
        Some(rest)
    }

    /// Whether this is the field that `pattern` names.
    pub fn is(&self, pattern: &str) -> bool {
        self.after(pattern).is_some_and(<[Segment]>::is_empty)
    }

    /// Whether this is the field that `pattern` names, or one beneath it.
    pub fn is_within(&self, pattern: &str) -> bool {
        self.after(pattern).is_some()
    }

    pub fn starts_with(&self, other: &Self) -> bool {
        self.0.starts_with(&other.0)
    }

    /// The path without its last step.
    pub fn parent(&self) -> Self {
        self.0[..self.0.len().saturating_sub(1)].into()
    }

    /// The key of the map that holds this field.
    pub fn parent_key(&self) -> Option<&str> {
        self.0.iter().rev().nth(1)?.as_key()
    }
}

impl FieldPath {
    /// This field's value under `root`; null when there is none.
    pub fn get<'a>(&self, root: &'a Node) -> &'a Node {
        self.0.iter().fold(root, |node, segment| match segment {
            Segment::Key(key) => node.get(key),
            Segment::Index(index) => node.items().get(*index).unwrap_or(&NULL),
        })
    }

    fn get_mut<'a>(&self, root: &'a mut Node) -> Option<&'a mut Node> {
        self.0.iter().try_fold(root, |node, segment| match (segment, &mut node.value) {
            (Segment::Key(key), Value::Map(map)) => map.get_mut(key),
            (Segment::Index(index), Value::List(items)) => items.get_mut(*index),
            _ => None,
        })
    }

    /// The place of this field under `root`. Maps on the way are made, and list items are not.
    pub fn entry<'a>(&self, root: &'a mut Node) -> Option<&'a mut Node> {
        self.0.iter().try_fold(root, |node, segment| match segment {
            Segment::Key(key) => Some(node.entry(key)),
            Segment::Index(index) => match &mut node.value {
                Value::List(items) => items.get_mut(*index),
                _ => None,
            },
        })
    }

    /// Takes this field out of its map, whose other keys may then change their order.
    pub fn take(&self, root: &mut Node) -> Option<Node> {
        let (last, parents) = self.0.split_last()?;
        Self::from(parents).get_mut(root)?.as_map_mut()?.swap_remove(last.as_key()?)
    }
}

impl Node {
    /// Every node of the tree with its path, the root included, in no order.
    pub fn descendants(&self) -> Vec<(FieldPath, &Node)> {
        let (mut found, mut unvisited) = (Vec::new(), vec![(FieldPath::default(), self)]);
        while let Some((path, node)) = unvisited.pop() {
            unvisited.extend(node.children().map(|(step, child)| (path.with(step), child)));
            found.push((path, node));
        }
        found
    }

    /// The items of a list or the values of a map, each with the step that leads to it.
    pub fn children(&self) -> impl Iterator<Item = (Segment, &Node)> {
        let items = self.items().iter().enumerate().map(|(index, item)| (Segment::Index(index), item));
        items.chain(self.entries().map(|(key, child)| (Segment::Key(key.to_owned()), child)))
    }

    /// Every value that `pattern` names, with its path.
    pub fn select(&self, pattern: &str) -> Vec<(FieldPath, &Node)> {
        let mut found = vec![(FieldPath::default(), self)];
        for step in steps(pattern) {
            let mut next = Vec::new();
            for (path, node) in found {
                if step == "*" {
                    next.extend(node.children().map(|(segment, child)| (path.with(segment), child)));
                } else if node.has(step) {
                    next.push((path.with(Segment::Key(step.to_owned())), node.get(step)));
                }
            }
            found = next;
        }
        found
    }
}

impl From<&[Segment]> for FieldPath {
    fn from(segments: &[Segment]) -> Self {
        Self(segments.to_vec())
    }
}

/// `spec.files[0].path`. This is for people: a key with dots cannot be told from several keys.
impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}

impl Serialize for FieldPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
