//! Nodes to and from serde, and so JSON.

use std::fmt;
use std::sync::Arc;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{Serialize, Serializer};

use super::{Document, Map, Node, Origin, Value};
use crate::limits;
use crate::source::{Mark, Source};

/// Reads `source` as JSON, if it is that. Several objects may follow each other, as kubectl prints them.
pub fn documents(source: &Arc<Source>) -> Option<Vec<Document>> {
    // The YAML reader then says which limit it passes.
    if source.text.len() > limits::MANIFEST_NODES && count_nodes(&source.text) > limits::MANIFEST_NODES {
        return None;
    }
    let mut stream = serde_json::Deserializer::from_str(&source.text).into_iter::<Node>();
    let mut documents: Vec<Document> = Vec::new();
    let mut line = 1;
    while let Some(node) = stream.next() {
        let mut node = node.ok().filter(Node::is_collection)?;
        let range = documents.last().map_or(0, |last| last.range.end)..stream.byte_offset();
        let mark = Mark { start: range.start as u32, end: range.start as u32, line };
        place(&mut node, source, mark);
        line += source.text[range.clone()].matches('\n').count() as u32;
        documents.push(Document { node, range });
    }
    documents.last_mut()?.range.end = source.text.len();
    Some(documents)
}

/// About how many keys and values a JSON text has: each follows a mark that is outside strings.
fn count_nodes(text: &str) -> usize {
    let (mut count, mut is_in_string) = (0, false);
    let mut bytes = text.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => _ = bytes.next(),
            b',' | b':' | b'[' | b'{' if !is_in_string => count += 1,
            _ => {}
        }
    }
    count
}

/// Says that all of `node` was written at `mark`.
pub fn place(node: &mut Node, source: &Arc<Source>, mark: Mark) {
    let origin = Origin { source: source.clone(), value: mark, key: mark };
    node.walk_mut(&mut |node| node.origin = Some(origin.clone()));
}

/// Keys are sorted, and a whole float has no fraction, as in Go's JSON.
impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Int(number) => serializer.serialize_i64(*number),
            Value::Float(number) => match self.as_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.serialize_f64(*number),
            },
            Value::Str(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items),
            Value::Map(map) => {
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                serializer.collect_map(entries)
            }
        }
    }
}

impl<'de> Deserialize<'de> for Node {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(NodeVisitor)
    }
}

/// What serde calls to build a node.
struct NodeVisitor;

impl<'de> Visitor<'de> for NodeVisitor {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::default())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Node, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Node, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Node, E> {
        Ok(i64::try_from(number).map_or((number as f64).into(), Node::from))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Node, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Node, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let items = std::iter::from_fn(|| access.next_element().transpose());
        items.collect::<Result<Vec<Node>, _>>().map(Node::from)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let entries = std::iter::from_fn(|| access.next_entry().transpose());
        entries.collect::<Result<Map, _>>().map(Node::from)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_in_strings_are_no_nodes() {
        assert_eq!(super::count_nodes(r#"{"a,\":": [1, "[\\", 2]}"#), 5);
    }
}
