//! Parses what stands inside an action, and gives each variable its slot.

use poolctl_base::text;

use super::Str;
use super::lexer::{Kind, Token};
use super::literal::{self, Number};
use super::parser::{Parser, cut};
use super::tree::{Command, ParseError, Parsed, Pipeline, Receiver, Slot, Term, TermKind};
use crate::{HelmVersion, functions};

const KEYWORDS: [&str; 10] = ["block", "break", "continue", "define", "else", "end", "if", "range", "template", "with"];

/// What the parser knows of the template that it is in.
///
/// Go checks names when it parses and looks them up when it runs, and the check is the looser of the two. A name
/// that passes the check and would not be found has no slot.
pub struct Declared<'a> {
    /// The names in scope, in the order of their declarations.
    names: Vec<&'a str>,
    /// The declarations of each name, innermost last.
    declarations: foldhash::HashMap<&'a str, Vec<Slot>>,
    pub slots: usize,
    pub nesting: usize,
    pub ranges: usize,
}

impl<'a> Declared<'a> {
    pub fn new() -> Self {
        let mut scope = Self { names: Vec::new(), declarations: Default::default(), slots: 0, nesting: 0, ranges: 0 };
        scope.declare("$");
        scope
    }

    pub fn mark(&self) -> usize {
        self.names.len()
    }

    /// Drops all that was declared since `mark`.
    pub fn forget(&mut self, mark: usize) {
        for name in self.names.drain(mark..) {
            self.declarations.get_mut(name).and_then(Vec::pop);
        }
    }

    /// As `forget`, except that the names still pass the check, as those of an `if` do in its `else`.
    pub fn hide(&mut self, mark: usize) {
        let names = self.names[mark..].to_vec();
        self.forget(mark);
        names.into_iter().for_each(|name| self.mention(name));
    }

    fn find(&self, name: &str) -> Option<Slot> {
        self.declarations.get(name)?.last().copied()
    }

    /// Lets `name` pass the check, without changing what it refers to.
    fn mention(&mut self, name: &'a str) {
        if self.find(name).is_none() {
            self.push(name, None);
        }
    }

    fn declare(&mut self, name: &'a str) -> Slot {
        let slot = Some(self.slots as u32);
        self.slots += 1;
        self.push(name, slot);
        slot
    }

    fn push(&mut self, name: &'a str, slot: Slot) {
        self.names.push(name);
        self.declarations.entry(name).or_default().push(slot);
    }
}

impl Parser<'_> {
    /// Parses up to and including `closer`. Up to `most_targets` variables may take the value.
    pub fn pipeline(&mut self, closer: Kind, most_targets: usize) -> Parsed<Pipeline> {
        let mut place = self.peek().place;
        let (mut names, mut assigns) = (Vec::new(), false);
        while self.peek().kind == Kind::Variable
            && matches!(self.peek_at(1).kind, Kind::Declare | Kind::Assign | Kind::Comma)
        {
            let (variable, operator) = (self.take(), self.take());
            names.push(self.spelling(variable));
            self.scope.mention(self.spelling(variable));
            assigns = operator.kind == Kind::Assign;
            if operator.kind != Kind::Comma {
                break;
            }
            if names.len() == most_targets || self.peek().kind != Kind::Variable {
                return Err(self.unexpected(operator));
            }
        }
        let start = self.pending.commands.len();
        while self.peek().kind != closer || self.pending.commands.len() == start {
            let command = self.command(self.pending.commands.len() == start)?;
            place = place.to(command.arguments.last().unwrap_or(&command.head).place);
            self.pending.commands.push(command);
        }
        self.take();
        let commands = cut(&mut self.pending.commands, start);
        let slot = |name| if assigns { self.scope.find(name).flatten() } else { self.scope.declare(name) };
        Ok(Pipeline { place, targets: names.into_iter().map(slot).collect(), commands })
    }

    fn command(&mut self, is_first: bool) -> Parsed<Command> {
        let head = self.operand()?;
        if !is_first && is_constant(&head.kind) {
            return Err(ParseError::new(head.place, "a value cannot be piped into this"));
        }
        let start = self.pending.terms.len();
        loop {
            let token = self.peek();
            match token.kind {
                Kind::End | Kind::Close => break,
                Kind::Pipe => {
                    self.take();
                    break;
                }
                _ if token.follows_space => {
                    let argument = self.operand()?;
                    self.pending.terms.push(argument);
                }
                _ => return Err(self.unexpected(token)),
            }
        }
        Ok(Command { head, arguments: cut(&mut self.pending.terms, start) })
    }

    /// A term and the fields that follow it.
    fn operand(&mut self) -> Parsed<Term> {
        let start = self.peek().place;
        let receiver = if self.peek().kind == Kind::Field {
            Receiver::Dot
        } else {
            let term = self.term()?;
            if !self.is_at_field() {
                return Ok(term);
            }
            match term.kind {
                TermKind::Variable(slot) => Receiver::Variable(slot),
                _ if is_constant(&term.kind) => return Err(self.unexpected(self.peek())),
                _ => Receiver::Term(Box::new(term)),
            }
        };
        let mut names = self.take().place;
        names.start += 1;
        while self.is_at_field() {
            names = names.to(self.take().place);
        }
        Ok(Term { place: start.to(names), kind: TermKind::Fields(receiver, names) })
    }

    fn is_at_field(&self) -> bool {
        self.peek().kind == Kind::Field && !self.peek().follows_space
    }

    fn term(&mut self) -> Parsed<Term> {
        let token = self.take();
        let (mut place, spelling) = (token.place, self.spelling(token));
        let invalid = |what: &str| ParseError::new(token.place, format!("this is not a valid {what}"));
        let kind = match token.kind {
            Kind::Dot => TermKind::Dot,
            Kind::Word => self.word(token)?,
            Kind::String | Kind::RawString => TermKind::String(self.string(token)?),
            Kind::Number => TermKind::Number(Number::parse(spelling).ok_or_else(|| invalid("number"))?),
            Kind::Character => {
                let number = literal::character(&spelling[1..spelling.len() - 1]);
                TermKind::Number(Number::Int(number.ok_or_else(|| invalid("character; strings take double quotes"))?))
            }
            Kind::Variable => match self.scope.find(spelling) {
                Some(slot) => TermKind::Variable(slot),
                None => return Err(ParseError::new(place, format!("undefined variable {}", text::brief(spelling)))),
            },
            Kind::Open => {
                let pipeline = self.nested(place, |parser| parser.pipeline(Kind::Close, 1))?;
                place = place.to(self.last().place);
                TermKind::Pipeline(Box::new(pipeline))
            }
            _ => return Err(self.unexpected(token)),
        };
        Ok(Term { place, kind })
    }

    fn word(&mut self, token: Token) -> Parsed<TermKind> {
        let word = self.spelling(token);
        if let Some(function) = functions::find(word) {
            if function.since > HelmVersion::V3_19 {
                self.newer_calls.push((function, token.place));
            }
            return Ok(TermKind::Function(function));
        }
        match word {
            "nil" => Ok(TermKind::Nil),
            "true" | "false" => Ok(TermKind::Bool(word == "true")),
            _ if KEYWORDS.contains(&word) => Err(self.unexpected(token)),
            _ => {
                let mut error = ParseError::new(token.place, format!("function \"{}\" not defined", text::brief(word)));
                error.help = match word {
                    "env" | "expandenv" => Some("a chart cannot read the environment, in Helm or here".to_owned()),
                    _ => text::did_you_mean(word, functions::names()),
                };
                Err(error)
            }
        }
    }

    pub fn string(&self, token: Token) -> Parsed<Str> {
        let spelling = self.spelling(token);
        let inner = &spelling[1..spelling.len() - 1];
        match token.kind {
            Kind::RawString if inner.contains('\r') => Ok(inner.replace('\r', "").into()),
            Kind::String if inner.contains('\\') => match literal::unescape(inner) {
                Some(bytes) => Ok(bytes.into()),
                None => Err(ParseError::new(token.place, "the string has an invalid escape")),
            },
            _ => Ok(inner.into()),
        }
    }
}

/// Whether the term can take neither an argument nor a field.
fn is_constant(kind: &TermKind) -> bool {
    matches!(kind, TermKind::Dot | TermKind::Nil | TermKind::Bool(_) | TermKind::Number(_) | TermKind::String(_))
}
