//! Errors and warnings: what is wrong, where, and the way out.

use std::fmt;

use crate::secrecy::HIDDEN;
use crate::source::{SourceKind, Span};
use crate::text;

/// Whether a finding stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// One finding.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub message: String,
    /// The values key that it is about, such as `nodeGroups.md0.diskSize`.
    pub key: Option<String>,
    pub span: Option<Span>,
    pub help: Vec<String>,
}

impl Diagnostic {
    pub fn error(message: impl Into<String>) -> Self {
        let message = message.into();
        Self { severity: Severity::Error, message, key: None, span: None, help: Vec::new() }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        // A message is about the value that it points at, and may well quote it.
        if let Some(span) = &self.span
            && span.source.kind == SourceKind::Secret
            && !span.text().is_empty()
        {
            self.message = self.message.replace(span.text(), HIDDEN).replace(&text::brief(span.text()), HIDDEN);
        }
        self
    }

    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn maybe_help(mut self, help: Option<impl Into<String>>) -> Self {
        self.help.extend(help.map(Into::into));
        self
    }
}

/// Every error of a step, so that one run reports them all.
#[derive(Clone, Debug)]
pub struct Error(pub Vec<Diagnostic>);

/// A value, or the errors that prevented it.
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn followed_by(mut self, diagnostic: Diagnostic) -> Self {
        self.0.push(diagnostic);
        self
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages: Vec<&str> = self.0.iter().map(|found| found.message.as_str()).collect();
        f.write_str(&messages.join("; "))
    }
}

impl std::error::Error for Error {}

impl From<Diagnostic> for anyhow::Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Error::from(diagnostic).into()
    }
}

/// Collects the warnings of a run.
pub type Warnings = Vec<Diagnostic>;

/// Every value, or every error; unlike `collect`, it does not stop at the first.
pub fn all<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.extend(error.0),
        }
    }
    none(errors).map(|()| values)
}

/// Fails when there are any `errors`.
pub fn none(errors: Vec<Diagnostic>) -> Result<()> {
    if errors.is_empty() { Ok(()) } else { Err(Error(errors)) }
}
