//! Where in the values something stands.

use std::ops::Deref;

use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::source::{Span, char_floor};
use poolctl_base::yaml::Node;
use serde::{Serialize, Serializer};

/// A values key, and where it was written if the user wrote it.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub key: String,
    pub span: Option<Span>,
}

impl Place {
    /// The place of `node`, which is this map's value for `key`.
    pub fn child(&self, key: &str, node: &Node) -> Self {
        Self { span: node.span(), ..self.missing(key) }
    }

    /// The place of a key that this map lacks: messages point at the map.
    pub fn missing(&self, key: &str) -> Self {
        // Each child copies its parent's key, so a huge one would cost its square.
        let key = &key[..char_floor(key, 400)];
        let key = if self.key.is_empty() { key.to_owned() } else { [&self.key, ".", key].concat() };
        Self { key, span: self.span.clone() }
    }

    /// The place of `key` itself rather than of its value.
    pub fn of_key(&self, key: &str, node: &Node) -> Self {
        Self { span: node.key_span(), ..self.missing(key) }
    }

    pub fn item(&self, index: usize, node: &Node) -> Self {
        Self { key: format!("{}[{index}]", self.key), span: node.span() }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::error(message))
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        self.locate(Diagnostic::warning(message))
    }

    fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.at(self.span.clone());
        if self.key.is_empty() { diagnostic } else { diagnostic.key(&self.key) }
    }
}

/// A value with its place.
#[derive(Clone, Debug)]
pub struct At<T> {
    pub value: T,
    pub place: Place,
}

impl<T> At<T> {
    /// Whether the user wrote it, as opposed to a default.
    pub fn is_given(&self) -> bool {
        self.place.span.is_some()
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Serialize> Serialize for At<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.value.serialize(serializer)
    }
}
