//! A YAML value that remembers where it was written.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::source::{Mark, Source, Span};

/// A YAML map. Keys stay in the order written; whatever reaches a hash sorts them first.
pub type Map = IndexMap<String, Node>;

/// What a node holds: a scalar, a list or a map.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(String),
    List(Vec<Node>),
    Map(Box<Map>),
}

/// Where a value and its key stand.
#[derive(Clone, Debug)]
pub struct Origin {
    pub source: Arc<Source>,
    pub value: Mark,
    pub key: Mark,
}

/// A value; it has no origin when poolctl supplied it.
#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub origin: Option<Origin>,
}

pub(super) static NULL: Node = Node { value: Value::Null, origin: None };

impl Node {
    pub fn map() -> Self {
        Map::new().into()
    }

    /// A map of the given entries.
    pub fn from_entries<K: Into<String>>(entries: impl IntoIterator<Item = (K, Node)>) -> Self {
        entries.into_iter().map(|(key, node)| (key.into(), node)).collect::<Map>().into()
    }

    /// The value of `key`; null when there is none, so that lookups chain.
    pub fn get(&self, key: &str) -> &Node {
        self.as_map().and_then(|map| map.get(key)).unwrap_or(&NULL)
    }

    /// The value at a path of keys joined by dots.
    pub fn at(&self, path: &str) -> &Node {
        path.split('.').fold(self, Node::get)
    }

    pub fn has(&self, key: &str) -> bool {
        self.as_map().is_some_and(|map| map.contains_key(key))
    }

    /// The value of `key`, added as null if need be. Anything but a map becomes one.
    pub fn entry(&mut self, key: &str) -> &mut Node {
        self.make_map().entry(key.to_owned()).or_default()
    }

    /// As [`Node::entry`], for a path of keys joined by dots.
    pub fn entry_at(&mut self, path: &str) -> &mut Node {
        path.split('.').fold(self, Node::entry)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        self.as_map_mut()?.get_mut(key)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Node>) {
        *self.entry(key) = value.into();
    }

    pub fn remove(&mut self, key: &str) -> Option<Node> {
        self.as_map_mut()?.shift_remove(key)
    }

    /// Takes out the value at a path of keys joined by dots.
    pub fn remove_at(&mut self, path: &str) -> Option<Node> {
        match path.split_once('.') {
            Some((key, rest)) => self.get_mut(key)?.remove_at(rest),
            None => self.remove(path),
        }
    }

    /// This node's map. Anything but a map becomes an empty one.
    pub fn make_map(&mut self) -> &mut Map {
        if self.as_map().is_none() {
            self.value = Value::Map(Box::default());
        }
        match &mut self.value {
            Value::Map(map) => map,
            _ => unreachable!("made a map above"),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.value, Value::Null)
    }

    /// Null, or a list or map with nothing in it.
    pub fn is_empty(&self) -> bool {
        match &self.value {
            Value::Null => true,
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        }
    }

    pub fn is_collection(&self) -> bool {
        matches!(self.value, Value::List(_) | Value::Map(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.value {
            Value::Str(text) => Some(text),
            _ => None,
        }
    }

    /// The string, or an empty one for anything else.
    pub fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    pub fn as_bool(&self) -> Option<bool> {
        match self.value {
            Value::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self.value {
            Value::Int(number) => Some(number as f64),
            Value::Float(number) => Some(number),
            _ => None,
        }
    }

    /// The number, if it is whole.
    pub fn as_i64(&self) -> Option<i64> {
        match self.value {
            Value::Int(number) => Some(number),
            Value::Float(number) if number.fract() == 0.0 && number.abs() < i64::MAX as f64 => Some(number as i64),
            _ => None,
        }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        match &self.value {
            Value::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match &self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    pub fn as_map_mut(&mut self) -> Option<&mut Map> {
        match &mut self.value {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// A list's items; none for anything else.
    pub fn items(&self) -> &[Node] {
        self.as_list().unwrap_or_default()
    }

    /// A map's entries; none for anything else.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Node)> {
        self.as_map().into_iter().flatten().map(|(key, node)| (key.as_str(), node))
    }

    /// Calls `visit` on every node, children first.
    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Node)) {
        match &mut self.value {
            Value::List(items) => items.iter_mut().for_each(|item| item.walk_mut(visit)),
            Value::Map(map) => map.values_mut().for_each(|item| item.walk_mut(visit)),
            _ => {}
        }
        visit(self);
    }

    /// Turns every integer into a float, as a trip through Go's JSON does.
    pub fn floats(mut self) -> Self {
        self.walk_mut(&mut |node| {
            if let Value::Int(number) = node.value {
                node.value = Value::Float(number as f64);
            }
        });
        self
    }

    /// Puts every map's keys in bytewise order.
    pub fn sorted(mut self) -> Self {
        self.walk_mut(&mut |node| node.as_map_mut().into_iter().for_each(Map::sort_keys));
        self
    }

    /// Where to point at the value. A list or map may fill many lines, so there it is the key.
    pub fn span(&self) -> Option<Span> {
        let origin = self.origin.as_ref()?;
        let by_key = self.is_collection() || origin.value.range().is_empty();
        let mark = if by_key { origin.key } else { origin.value };
        Some(Span { source: origin.source.clone(), mark })
    }

    pub fn key_span(&self) -> Option<Span> {
        self.origin.as_ref().map(|origin| Span { source: origin.source.clone(), mark: origin.key })
    }

    /// What sort of value this is, for a message.
    pub fn sort(&self) -> &'static str {
        match self.value {
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
        }
    }
}

/// Equality of data: origins, key order and the two kinds of number don't count.
impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        // Two sides of a plan share the data of the objects that they have in common.
        if std::ptr::eq(self, other) {
            return true;
        }
        match (&self.value, &other.value) {
            (Value::Null, Value::Null) => true,
            (Value::Bool(a), Value::Bool(b)) => a == b,
            (Value::Int(a), Value::Int(b)) => a == b,
            (Value::Str(a), Value::Str(b)) => a == b,
            (Value::List(a), Value::List(b)) => a == b,
            (Value::Map(a), Value::Map(b)) => a == b,
            _ => self.as_f64().is_some() && self.as_f64() == other.as_f64(),
        }
    }
}

macro_rules! node_from {
    ($($from:ty => $make:expr),* $(,)?) => {$(
        impl From<$from> for Node {
            fn from(from: $from) -> Self {
                Self { value: $make(from), origin: None }
            }
        }
    )*};
}

node_from! {
    Value => std::convert::identity,
    bool => Value::Bool,
    i64 => Value::Int,
    f64 => Value::Float,
    String => Value::Str,
    &str => |text: &str| Value::Str(text.to_owned()),
    Vec<Node> => Value::List,
    Map => |map| Value::Map(Box::new(map)),
}
