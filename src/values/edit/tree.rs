//! A document's syntax: where each key and value stands, before anchors and merges are applied.

use poolctl_base::yaml::events::{Event, Events};
use poolctl_base::yaml::{self, Value};

/// One value of a document, and where it stands in the text.
#[derive(Debug)]
pub struct Tree {
    pub start: usize,
    /// The end of its last token; comments and empty lines after that are not its own.
    pub end: usize,
    pub shape: Shape,
}

/// How a value is written.
#[derive(Debug)]
pub enum Shape {
    Scalar { quote: Option<char> },
    Alias,
    List { flow: bool, items: Vec<Tree> },
    Map { flow: bool, entries: Vec<Entry> },
}

/// One key of a map, with its value.
#[derive(Debug)]
pub struct Entry {
    pub key: String,
    pub start: usize,
    pub key_end: usize,
    pub value: Tree,
}

impl Tree {
    /// The entry for `key`, if this is a map that has it in its own text.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        let Shape::Map { entries, .. } = &self.shape else { return None };
        entries.iter().rfind(|entry| entry.key == key)
    }

    pub fn at(&self, path: &[&str]) -> Option<&Tree> {
        path.iter().try_fold(self, |tree, key| Some(&tree.entry(key)?.value))
    }

    pub fn is_flow(&self) -> bool {
        matches!(self.shape, Shape::List { flow: true, .. } | Shape::Map { flow: true, .. })
    }
}

/// The syntax of document number `index`. The text must have passed the loader, which bounds its depth.
pub fn parse(text: &str, index: usize) -> Option<Tree> {
    let mut events = Events::new(text).map_while(Result::ok).map(|(event, mark)| (event, mark.range()));
    events.by_ref().filter(|(event, _)| matches!(event, Event::DocumentStart)).nth(index)?;
    node(text, events.next()?, &mut events).map(|(tree, _)| tree)
}

type Placed = (Event, std::ops::Range<usize>);

/// The next node, and the key that it would be.
fn node(text: &str, (event, range): Placed, events: &mut impl Iterator<Item = Placed>) -> Option<(Tree, String)> {
    let written = text.get(range.clone())?;
    let (start, mut end) = (range.start, range.start + written.trim_end_matches([' ', '\t', '\r', '\n']).len());
    let mut key = String::new();
    let shape = match event {
        Event::Scalar { text, plain, .. } => {
            let value = if plain { yaml::resolve(&text) } else { None };
            key = yaml::key_text(value.unwrap_or(Value::Str(text))).unwrap_or_default();
            Shape::Scalar { quote: written.chars().next().filter(|c| matches!(c, '"' | '\'')) }
        }
        Event::Start { map, flow, .. } => {
            let mut children = Vec::new();
            loop {
                match events.next()? {
                    (Event::End, close) if flow && !close.is_empty() => break end = close.end,
                    (Event::End, _) => break end = children.last().map_or(end, |(child, _): &(Tree, _)| child.end),
                    next => children.push(node(text, next, events)?),
                }
            }
            let mut children = children.into_iter();
            let entry = || {
                let ((key_tree, key), (value, _)) = children.next().zip(children.next())?;
                Some(Entry { key, start: key_tree.start, key_end: key_tree.end, value })
            };
            if map {
                Shape::Map { flow, entries: std::iter::from_fn(entry).collect() }
            } else {
                Shape::List { flow, items: children.map(|(item, _)| item).collect() }
            }
        }
        _ => Shape::Alias,
    };
    Some((Tree { start, end, shape }, key))
}
