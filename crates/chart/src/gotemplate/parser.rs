//! Parses the blocks of a template: `if`, `with`, `range`, `define` and the like.

use std::sync::Arc;

use super::lexer::{Kind, Lexer, Token};
use super::pipeline::Declared;
use super::tree::{Arm, Command, ParseError, Parsed, Place, Statement, Statements, Template, Term, Text};
use super::{ParsedFile, Str, budget};
use crate::functions::Function;

/// The state of parsing one file.
pub struct Parser<'a> {
    text: &'a Arc<Text>,
    lexer: Lexer<'a>,
    /// The current action, and how much of it has been read.
    tokens: Vec<Token>,
    next: usize,
    pub scope: Declared<'a>,
    pub pending: Pending,
    pub newer_calls: Vec<(&'static Function, Place)>,
    depth: usize,
    defined: foldhash::HashMap<Str, Arc<Template>>,
}

/// The parts of all that is still open. Each list in the tree is cut from one of these when it is whole, and so is
/// allocated once and at its size.
#[derive(Default)]
pub struct Pending {
    nodes: Vec<Statement>,
    pub commands: Vec<Command>,
    pub terms: Vec<Term>,
}

/// Takes the items from `start` on.
pub fn cut<T>(pending: &mut Vec<T>, start: usize) -> Box<[T]> {
    pending.split_off(start).into()
}

/// What ended a run of nodes.
#[derive(Clone, Copy)]
enum Ending {
    File,
    End(Place),
    /// The rest of the action is still to be read.
    Else(Place),
}

pub fn parse(text: &Arc<Text>) -> Parsed<ParsedFile> {
    let mut parser = Parser {
        text,
        lexer: Lexer::new(&text.source.text),
        tokens: Vec::new(),
        next: 0,
        scope: Declared::new(),
        pending: Pending::default(),
        newer_calls: Vec::new(),
        depth: 0,
        defined: Default::default(),
    };
    match parser.nodes()? {
        (body, Ending::File) => {
            Ok(ParsedFile { body: parser.template(body), defined: parser.defined, newer_calls: parser.newer_calls })
        }
        (_, Ending::End(place) | Ending::Else(place)) => Err(ParseError::new(place, "there is no open block here")),
    }
}

impl<'a> Parser<'a> {
    pub fn peek(&self) -> Token {
        self.peek_at(0)
    }

    /// The token that is `ahead` after the next, or the action's end.
    pub fn peek_at(&self, ahead: usize) -> Token {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn take(&mut self) -> Token {
        let token = self.peek();
        self.next += 1;
        token
    }

    /// The token that was taken last.
    pub fn last(&self) -> Token {
        self.tokens[self.next - 1]
    }

    pub fn spelling(&self, token: Token) -> &'a str {
        &self.text.source.text[token.place.range()]
    }

    pub fn unexpected(&self, token: Token) -> Box<ParseError> {
        let what = match token.kind {
            Kind::End => "end of the action",
            Kind::String | Kind::RawString => "string",
            _ => self.spelling(token),
        };
        ParseError::new(token.place, format!("unexpected {}", poolctl_base::text::brief(what)))
    }

    /// Runs `parse` one level deeper.
    pub fn nested<T>(&mut self, place: Place, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == budget::NESTING {
            let limit = budget::NESTING;
            return Err(ParseError::new(place, format!("nesting is deeper than the limit of {limit} levels")));
        }
        self.depth += 1;
        self.scope.nesting = self.scope.nesting.max(self.depth);
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn template(&self, body: Statements) -> Arc<Template> {
        Arc::new(Template { text: self.text.clone(), body, slots: self.scope.slots, nesting: self.scope.nesting })
    }

    fn end_of_action(&mut self) -> Parsed<()> {
        let token = self.take();
        if token.kind == Kind::End { Ok(()) } else { Err(self.unexpected(token)) }
    }

    fn nodes(&mut self) -> Parsed<(Statements, Ending)> {
        let start = self.pending.nodes.len();
        let ending = loop {
            let text = self.lexer.text();
            if text.start < text.end {
                self.pending.nodes.push(Statement::Text(text));
            }
            if self.lexer.is_done() {
                break Ending::File;
            }
            self.lexer.action(&mut self.tokens)?;
            let Some(&first) = self.tokens.first() else { continue };
            self.next = 1;
            match self.spelling(first) {
                "end" => break self.end_of_action().map(|()| Ending::End(first.place))?,
                "else" => break Ending::Else(first.place),
                "define" if self.depth == 0 => {
                    let name = self.template_name()?;
                    self.end_of_action()?;
                    self.definition(name, first.place)?;
                }
                _ => {
                    let node = self.action(first)?;
                    self.pending.nodes.push(node);
                }
            }
        };
        Ok((cut(&mut self.pending.nodes, start), ending))
    }

    fn action(&mut self, first: Token) -> Parsed<Statement> {
        match self.spelling(first) {
            "if" | "with" => self.nested(first.place, |parser| parser.choice(first)),
            "range" => self.nested(first.place, |parser| parser.range(first.place)),
            "break" | "continue" if self.scope.ranges == 0 => {
                Err(ParseError::new(first.place, format!("{} is outside a range", self.spelling(first))))
            }
            "break" => self.end_of_action().map(|()| Statement::Break),
            "continue" => self.end_of_action().map(|()| Statement::Continue),
            keyword @ ("template" | "block") => {
                let place = first.place.to(self.peek().place);
                let name = self.template_name()?;
                let mut argument = None;
                if keyword == "block" || self.peek().kind != Kind::End {
                    argument = Some(Box::new(self.pipeline(Kind::End, 1)?));
                }
                if keyword == "block" {
                    self.definition(name.clone(), first.place)?;
                }
                Ok(Statement::Template { name, argument, place })
            }
            _ => {
                self.next = 0;
                self.pipeline(Kind::End, 1).map(Statement::Action)
            }
        }
    }

    fn choice(&mut self, keyword: Token) -> Parsed<Statement> {
        let outer = self.scope.mark();
        let mut arms = Vec::with_capacity(1);
        let otherwise = loop {
            let head = self.pipeline(Kind::End, 1)?;
            let (body, ending) = self.branch()?;
            arms.push(Arm { head, body });
            if matches!(ending, Ending::Else(_)) && self.spelling(self.peek()) == self.spelling(keyword) {
                self.take();
            } else {
                break self.otherwise(ending, keyword.place)?;
            }
        };
        self.scope.forget(outer);
        Ok(Statement::Choice { sets_dot: self.spelling(keyword) == "with", arms: arms.into(), otherwise })
    }

    fn range(&mut self, opening: Place) -> Parsed<Statement> {
        let outer = self.scope.mark();
        let head = self.pipeline(Kind::End, 2)?;
        self.scope.ranges += 1;
        let (body, ending) = self.branch()?;
        self.scope.ranges -= 1;
        let otherwise = self.otherwise(ending, opening)?;
        self.scope.forget(outer);
        Ok(Statement::Range(Box::new(Arm { head, body }), otherwise))
    }

    fn branch(&mut self) -> Parsed<(Statements, Ending)> {
        let before = self.scope.mark();
        let parsed = self.nodes()?;
        self.scope.hide(before);
        Ok(parsed)
    }

    /// The nodes after a plain `else`, if `ending` is one.
    fn otherwise(&mut self, ending: Ending, opening: Place) -> Parsed<Statements> {
        let (mut nodes, mut ending) = (Statements::default(), ending);
        if let Ending::Else(_) = ending {
            self.end_of_action()?;
            (nodes, ending) = self.nodes()?;
        }
        closed(ending, opening).map(|()| nodes)
    }

    fn template_name(&mut self) -> Parsed<Str> {
        let token = self.take();
        match token.kind {
            Kind::String | Kind::RawString => self.string(token),
            _ => Err(ParseError::new(token.place, "expected a template's name in quotes")),
        }
    }

    fn definition(&mut self, name: Str, opening: Place) -> Parsed<()> {
        let outer = std::mem::replace(&mut self.scope, Declared::new());
        let (body, ending) = self.nested(opening, Self::nodes)?;
        closed(ending, opening)?;
        let template = self.template(body);
        self.scope = outer;
        if self.defined.get(&name).is_none_or(|earlier| earlier.is_blank()) {
            self.defined.insert(name, template);
        } else if !template.is_blank() {
            return Err(ParseError::new(opening, format!("the template {name:?} is defined twice in this file")));
        }
        Ok(())
    }
}

fn closed(ending: Ending, opening: Place) -> Parsed<()> {
    match ending {
        Ending::End(_) => Ok(()),
        Ending::Else(place) => Err(ParseError::new(place, "expected end, and found else")),
        Ending::File => Err(ParseError::new(opening, "the block is not closed with {{ end }}")),
    }
}
