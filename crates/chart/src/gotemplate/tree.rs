//! A parsed template. Functions and variables are already resolved, so running one looks up no names.

use std::sync::{Arc, OnceLock};

use poolctl_base::source::{Mark, Source, Span};

use super::Str;
use super::literal::Number;
use crate::functions::Function;

/// A range of bytes in a template's text.
#[derive(Clone, Copy, Debug, Default)]
pub struct Place {
    pub start: u32,
    pub end: u32,
}

impl Place {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    /// From the start of this place to the end of `last`.
    pub fn to(self, last: Place) -> Self {
        Self { start: self.start, end: last.end }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// The text that templates were parsed from.
pub struct Text {
    pub source: Arc<Source>,
    /// It is an argument of `tpl`. That may be a secret, so messages never quote it.
    pub is_value: bool,
    line_ends: OnceLock<Vec<u32>>,
}

impl Text {
    pub fn new(source: Arc<Source>, is_value: bool) -> Self {
        Self { source, is_value, line_ends: OnceLock::new() }
    }

    pub fn span(&self, place: Place) -> Span {
        let find = || memchr::memchr_iter(b'\n', self.source.text.as_bytes()).map(|at| at as u32).collect();
        let line = 1 + self.line_ends.get_or_init(find).partition_point(|&end| end < place.start) as u32;
        Span { source: self.source.clone(), mark: Mark { start: place.start, end: place.end, line } }
    }
}

/// The body of a file, of a `define` or of a `block`.
pub struct Template {
    pub text: Arc<Text>,
    pub body: Statements,
    /// How many variables it declares, `$` included.
    pub slots: usize,
    /// How deeply its blocks and parentheses nest.
    pub nesting: usize,
}

impl Template {
    /// Whether it holds only white space and comments. Such a template replaces no other.
    pub fn is_blank(&self) -> bool {
        let text = &self.text.source.text;
        self.body
            .iter()
            .all(|node| matches!(node, Statement::Text(place) if text[place.range()].trim_start().is_empty()))
    }
}

pub type Statements = Box<[Statement]>;

/// A run of plain text, an action or a block.
pub enum Statement {
    Text(Place),
    Action(Pipeline),
    /// `if` or `with`, and each `else if` or `else with` after it.
    Choice {
        sets_dot: bool,
        arms: Box<[Arm]>,
        otherwise: Statements,
    },
    Range(Box<Arm>, Statements),
    Template {
        name: Str,
        argument: Option<Box<Pipeline>>,
        place: Place,
    },
    Break,
    Continue,
}

/// One condition of an `if` or a `with`, and what runs if it holds.
pub struct Arm {
    pub head: Pipeline,
    pub body: Statements,
}

/// Commands joined by `|`, and the variables that take the result.
pub struct Pipeline {
    pub place: Place,
    /// The variables that take its value. Only `range` has two.
    pub targets: Box<[Slot]>,
    pub commands: Box<[Command]>,
}

/// A variable's index in its template. Go's parser lets some names through that are undefined when they run.
pub type Slot = Option<u32>;

/// One stage of a pipeline: a term and its arguments.
pub struct Command {
    pub head: Term,
    pub arguments: Box<[Term]>,
}

/// An operand, with its place.
pub struct Term {
    pub place: Place,
    pub kind: TermKind,
}

/// What an operand is.
pub enum TermKind {
    Dot,
    Nil,
    Bool(bool),
    Number(Number),
    String(Str),
    Variable(Slot),
    Function(&'static Function),
    Pipeline(Box<Pipeline>),
    /// Keys, fields or methods. The place is that of their names, from after the first dot.
    Fields(Receiver, Place),
}

/// The value whose fields a term reads.
pub enum Receiver {
    Dot,
    Variable(Slot),
    Term(Box<Term>),
}

/// What is wrong with a template's text.
pub struct ParseError {
    pub place: Place,
    pub message: String,
    pub help: Option<String>,
}

impl ParseError {
    pub fn new(place: Place, message: impl Into<String>) -> Box<Self> {
        Box::new(Self { place, message: message.into(), help: None })
    }
}

pub type Parsed<T> = Result<T, Box<ParseError>>;
