//! Input text, and places in it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// What a source is, which decides how much of it a message may show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SourceKind {
    /// A file of settings. Messages quote its lines.
    Values,
    /// A command-line argument. It has no lines to number.
    Flag,
    /// Kubernetes objects. They can hold secrets, so messages never quote them.
    Objects,
    /// One value out of a Secret. No message or report shows it.
    Secret,
}

/// Decoded text with the name that the user knows it by.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    pub kind: SourceKind,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>, kind: SourceKind) -> Arc<Self> {
        Arc::new(Self { name: name.into(), text: text.into(), kind })
    }
}

/// A byte range, and the line (from 1) on which it starts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mark {
    pub start: u32,
    pub end: u32,
    pub line: u32,
}

impl Mark {
    /// Marks `range` of `text`, counting lines to find it.
    pub fn find(text: &str, range: Range<usize>) -> Self {
        let before = &text.as_bytes()[..range.start.min(text.len())];
        let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
        Self { start: range.start as u32, end: range.end as u32, line: line as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// A place in a source.
#[derive(Clone, Debug)]
pub struct Span {
    pub source: Arc<Source>,
    pub mark: Mark,
}

impl Span {
    /// The marked text.
    pub fn text(&self) -> &str {
        self.source.text.get(self.mark.range()).unwrap_or_default()
    }

    /// The line number, unless the source is a flag.
    pub fn line(&self) -> Option<u32> {
        (self.source.kind != SourceKind::Flag).then_some(self.mark.line)
    }

    /// The range of the whole line on which the span starts, without its line end.
    pub fn line_range(&self) -> Range<usize> {
        let text = &self.source.text;
        let at = char_floor(text, self.mark.start as usize);
        let start = text[..at].rfind(['\n', '\r']).map_or(0, |found| found + 1);
        let end = text[at..].find(['\n', '\r']).map_or(text.len(), |found| at + found);
        start..end
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line() {
            Some(line) => write!(f, "{}:{line}", self.source.name),
            None => f.write_str(&self.source.name),
        }
    }
}

/// The nearest character boundary at or before `at`.
pub fn char_floor(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rev().find(|&index| text.is_char_boundary(index)).unwrap_or(0)
}
