//! Errors and warnings: what is wrong, where, and the way out.

use std::fmt;

use crate::secrecy::{self, HIDDEN};
use crate::source::{SourceKind, Span, char_floor};
use crate::text;

/// Whether a finding stops the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
}

/// An error or a warning. Its words pass [`secrecy::mask`] as it is made, so it is safe to show wherever they came from.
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
        let message = secrecy::mask(message.into());
        Self { severity: Severity::Error, message, key: None, span: None, help: Vec::new() }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(message) }
    }

    pub fn at(mut self, span: impl Into<Option<Span>>) -> Self {
        self.span = span.into();
        self.without_quotations()
    }

    pub fn key(mut self, key: impl Into<String>) -> Self {
        self.key = Some(key.into());
        self.without_quotations()
    }

    /// A message is about the value that it points at, and may well quote it.
    fn without_quotations(mut self) -> Self {
        let Some(span) = self.span.as_ref().filter(|span| !span.text().is_empty()) else { return self };
        // An alias, an anchor or a tag is named without its sign, and a string without its quotes.
        let value = span.text().trim_start_matches(['*', '&', '!']).trim_matches(['"', '\'']);
        let last_key = self.key.as_deref().and_then(|key| key.rsplit('.').next());
        if span.source.kind == SourceKind::Secret {
            self.message = self.message.replace(span.text(), HIDDEN).replace(&text::brief(span.text()), HIDDEN);
        } else if !value.is_empty()
            && last_key != Some(value)
            && self.message.contains(text::brief(value).as_str())
            && (last_key.is_some_and(secrecy::is_secret_key) || follows_a_secret_key(span))
        {
            // A few letters are part of too many words.
            let quotation = if value.len() < 4 { format!("\"{value}\"") } else { value.to_owned() };
            self.message = self.message.replace(&quotation, HIDDEN).replace(&text::brief(&quotation), HIDDEN);
        }
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(secrecy::mask(help.into()));
        self
    }

    pub fn maybe_help(self, help: Option<impl Into<String>>) -> Self {
        help.into_iter().fold(self, Self::help)
    }
}

/// Whether `span` is the value in a line such as `password: x`.
fn follows_a_secret_key(span: &Span) -> bool {
    const LONGEST_KEY: usize = 100;
    let (text, start) = (&span.source.text, span.mark.start as usize);
    let before = text[char_floor(text, start.saturating_sub(LONGEST_KEY))..start].trim_end();
    let key = before.strip_suffix([':', '=']).and_then(|key| key.rsplit([' ', '\n', '{', ',', '.']).next());
    key.is_some_and(|key| secrecy::is_secret_key(key.trim_matches(['"', '\''])))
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
