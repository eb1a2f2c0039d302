//! What a release depends on and poolctl could not read.

use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::key::ObjectKey;
use poolctl_base::source::Span;
use poolctl_base::yaml::{FieldPath, Node};

/// An input that could not be read. A plan can still tell whether it is the same on both sides.
#[derive(Clone, Debug)]
pub struct Unresolved {
    /// As a sentence names it: `the variable DISK in nodeGroups.gpu.diskSize`.
    pub what: String,
    /// Changes with all that can be seen of it. It is never shown.
    pub fingerprint: String,
    /// What would resolve it.
    pub help: String,
    pub span: Option<Span>,
    /// The text that stands in the values in its place.
    pub placeholder: Option<String>,
    /// The one key of the values that it can bear on, if there is such a key.
    pub path: Option<FieldPath>,
    /// The object that it stands in, if that is applied as it is.
    pub object: Option<ObjectKey>,
    /// Two with the same topic are versions of one input.
    pub topic: String,
    /// A side that says nothing on its topic can be taken to have the same.
    pub is_presumed: bool,
    /// It may set any of the release's values.
    pub hides_values: bool,
    /// It is no cause for a warning while it stays the same.
    pub is_quiet: bool,
}

impl Unresolved {
    pub fn new(what: String, fingerprint: String) -> Self {
        let topic = what.clone();
        Self {
            what,
            fingerprint,
            help: String::new(),
            span: None,
            placeholder: None,
            path: None,
            object: None,
            topic,
            is_presumed: false,
            hides_values: false,
            is_quiet: false,
        }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    pub fn at(self, node: &Node) -> Self {
        Self { span: node.span(), ..self }
    }

    pub fn in_place_of(self, node: &Node, path: &FieldPath) -> Self {
        Self { placeholder: Some(node.text().to_owned()), path: Some(path.clone()), ..self.at(node) }
    }

    pub fn about(self, topic: &str) -> Self {
        Self { topic: topic.to_owned(), ..self }
    }

    pub fn presumed(self) -> Self {
        Self { is_presumed: true, ..self }
    }

    pub fn of_values(self) -> Self {
        Self { hides_values: true, ..self }
    }

    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    pub fn warning(&self) -> Diagnostic {
        Diagnostic::warning(format!("cannot resolve {}", self.what)).at(self.span.clone()).help(&self.help)
    }

    /// Whether `others`, which another side could not resolve, show that it is the same there.
    pub fn is_matched_by(&self, others: &[Self]) -> bool {
        let mut versions = others.iter().filter(|other| other.topic == self.topic).peekable();
        if versions.peek().is_none() {
            return self.is_presumed;
        }
        versions.any(|other| other.what == self.what && other.fingerprint == self.fingerprint)
    }
}
