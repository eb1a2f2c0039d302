//! A map read as Helm reads one into a Go struct: keys match in any case, and any scalar serves as text.

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::yaml::{self, Node, Value};

/// A YAML map, read as Go reads one into a struct.
#[derive(Clone, Copy)]
pub struct Fields<'a>(&'a Node);

impl<'a> Fields<'a> {
    /// The fields of a map. Null has none.
    pub fn of(node: &'a Node) -> Result<Self> {
        match node.value {
            Value::Null | Value::Map(_) => Ok(Self(node)),
            _ => Err(mismatch(node, "a map")),
        }
    }

    /// Of several spellings of a key, the last in bytewise order wins.
    pub fn get(self, key: &str) -> &'a Node {
        let spellings = self.0.entries().filter(|(written, node)| written.eq_ignore_ascii_case(key) && !node.is_null());
        spellings.max_by_key(|(written, _)| *written).map_or(self.0.get(key), |(_, node)| node)
    }

    pub fn text(self, key: &str) -> Result<String> {
        text(self.get(key))
    }

    pub fn flag(self, key: &str) -> Result<bool> {
        let node = self.get(key);
        match node.value {
            Value::Null => Ok(false),
            Value::Bool(flag) => Ok(flag),
            _ => Err(mismatch(node, "true or false")),
        }
    }

    pub fn list<T>(self, key: &str, read: impl Fn(&Node) -> Result<T>) -> Result<Vec<T>> {
        let node = self.get(key);
        match node.value {
            Value::Null | Value::List(_) => node.items().iter().map(read).collect(),
            _ => Err(mismatch(node, "a list")),
        }
    }

    /// A map of texts, if there is one.
    pub fn texts(self, key: &str) -> Result<Option<Vec<(String, String)>>> {
        let node = Self::of(self.get(key))?.0;
        if node.is_null() {
            return Ok(None);
        }
        node.entries().map(|(key, node)| Ok((key.to_owned(), text(node)?))).collect::<Result<_>>().map(Some)
    }
}

/// A scalar as text. A number loses its spelling, so `1.10` gives `1.1`.
pub fn text(node: &Node) -> Result<String> {
    if node.is_collection() {
        return Err(mismatch(node, "text"));
    }
    Ok(yaml::key_text(node.value.clone()).unwrap_or_default())
}

fn mismatch(node: &Node, wanted: &str) -> Error {
    Diagnostic::error(format!("expected {wanted}, not {}", node.sort())).at(node.span()).into()
}
