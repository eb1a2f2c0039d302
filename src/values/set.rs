//! The five `--set` flags.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::source::{Mark, Source, SourceKind, Span};
use poolctl_base::yaml::{Node, Value, json};
use poolctl_base::{limits, secrecy, text};

/// Which `--set` flag it is. They are in the order that Helm applies them, whatever the command line's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SetKind {
    Json,
    Typed,
    String,
    File,
    Literal,
}

/// Gives the text of a file that `--set-file` names.
pub type ReadFile<'a> = dyn Fn(&str) -> Result<String> + 'a;

/// One `--set` flag, of any kind, with its argument.
#[derive(Clone, Debug)]
pub struct SetFlag {
    pub kind: SetKind,
    source: Arc<Source>,
}

impl SetFlag {
    pub fn new(kind: SetKind, argument: &str) -> Self {
        let name = match kind {
            SetKind::Json => "--set-json",
            SetKind::Typed => "--set",
            SetKind::String => "--set-string",
            SetKind::File => "--set-file",
            SetKind::Literal => "--set-literal",
        };
        Self { kind, source: Source::new(name, argument, SourceKind::Flag) }
    }

    /// Makes the flag's assignments. `padding` counts the list items skipped so far.
    pub fn apply(&self, values: &mut Node, read_file: &ReadFile<'_>, padding: &mut usize) -> Result<()> {
        let mut parser = Parser { flag: self, read_file, start: 0, at: 0 };
        if self.kind == SetKind::Json && parser.rest().trim_start().starts_with('{') {
            let mut object = parser.json()?;
            if !parser.rest().is_empty() {
                return Err(parser.error("there is more text after the JSON object"));
            }
            json::place(&mut object, &self.source, parser.mark());
            super::overlay(values, object);
        }
        while !parser.rest().is_empty() {
            parser.start = parser.at;
            let path = parser.path()?;
            let mut value = parser.value()?;
            json::place(&mut value, &self.source, parser.mark());
            assign(values, &path, value, padding).map_err(|problem| parser.error(&problem))?;
        }
        Ok(())
    }
}

/// One step of a key such as `a.b[0]`.
enum Step {
    Key(String),
    Index(usize),
}

/// A reader of one flag's assignments.
struct Parser<'a> {
    flag: &'a SetFlag,
    read_file: &'a ReadFile<'a>,
    /// Where the current assignment began.
    start: usize,
    at: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.flag.source.text[self.at..]
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|c| self.at += c.len_utf8())
    }

    fn eat(&mut self, wanted: char) -> bool {
        self.rest().starts_with(wanted) && self.next().is_some()
    }

    /// The text up to one of `stops`, and the stop, which is consumed.
    fn until(&mut self, stops: &str) -> Result<(String, Option<char>)> {
        let mut word = String::new();
        loop {
            match self.next() {
                Some('\\') if self.flag.kind != SetKind::Literal => {
                    word.push(self.next().ok_or_else(|| self.error("it ends in a lone backslash"))?);
                }
                Some(c) if !stops.contains(c) => word.push(c),
                stop => return Ok((word, stop)),
            }
        }
    }

    /// Reads up to and including the `=`.
    fn path(&mut self) -> Result<Vec<Step>> {
        let stops = if self.flag.kind == SetKind::Literal { "=[." } else { "=[.," };
        let mut path = Vec::new();
        loop {
            let (key, mut stop) = self.until(stops)?;
            if key.is_empty() {
                return Err(self.error("a key is empty"));
            }
            path.push(Step::Key(key));
            while stop == Some('[') && path.len() <= limits::SET_DEPTH + 1 {
                path.push(Step::Index(self.index()?));
                stop = self.next();
            }
            if path.len() > limits::SET_DEPTH + 1 {
                let limit = limits::SET_DEPTH;
                return Err(self.error(&format!("the key is nested past the limit of {limit} levels")));
            }
            match stop {
                Some('=') => return Ok(path),
                Some('.') => {}
                _ => return Err(self.error("the key has no value")),
            }
        }
    }

    fn index(&mut self) -> Result<usize> {
        let (digits, stop) = self.until("]")?;
        match digits.parse::<usize>() {
            Ok(index) if stop.is_some() && index <= limits::SET_INDEX => Ok(index),
            _ => Err(self.error(&format!("an index is a number in [ ], from 0 to the limit of {}", limits::SET_INDEX))),
        }
    }

    /// Reads the value and the comma after it.
    fn value(&mut self) -> Result<Node> {
        match self.flag.kind {
            SetKind::Json => return self.json(),
            SetKind::Literal => return Ok(self.until("")?.0.into()),
            _ if self.rest().is_empty() => return Ok("".into()),
            _ => {}
        }
        if !self.eat('{') {
            let (word, _) = self.until(",")?;
            return self.word(word);
        }
        let mut items = Vec::new();
        loop {
            let (word, stop) = self.until(",}")?;
            let stop = stop.ok_or_else(|| self.error("the list has no closing }"))?;
            items.push(self.word(word)?);
            if stop == '}' {
                self.eat(',');
                return Ok(items.into());
            }
        }
    }

    fn word(&self, word: String) -> Result<Node> {
        let is = |name: &str| word.eq_ignore_ascii_case(name);
        Ok(match self.flag.kind {
            SetKind::File => (self.read_file)(&word)?.into(),
            SetKind::Typed if is("null") => Node::default(),
            SetKind::Typed if is("true") || is("false") => is("true").into(),
            SetKind::Typed if word == "0" || !word.starts_with('0') => {
                word.parse::<i64>().map_or(word.into(), Node::from)
            }
            _ => word.into(),
        })
    }

    fn json(&mut self) -> Result<Node> {
        let skip_spaces = |parser: &mut Self| {
            parser.at += parser.rest().len() - parser.rest().trim_start().len();
        };
        skip_spaces(self);
        if self.rest().is_empty() || self.eat(',') {
            return Ok(Node::default());
        }
        let mut stream = serde_json::Deserializer::from_str(self.rest()).into_iter::<Node>();
        let node = stream.next().transpose();
        let node = node.map_err(|error| self.error(&format!("the value is not JSON: {error}")))?;
        self.at += stream.byte_offset();
        skip_spaces(self);
        self.eat(',');
        Ok(node.unwrap_or_default().floats())
    }

    fn mark(&self) -> Mark {
        let end = self.start + self.flag.source.text[self.start..self.at].trim_end_matches(',').len();
        Mark { start: self.start as u32, end: end as u32, line: 1 }
    }

    fn error(&self, problem: &str) -> Error {
        let Source { name, text, .. } = &*self.flag.source;
        // What follows a comma may be the rest of a password.
        let shown = match secrecy::secret_start(text) {
            Some(secret) => format!("{}{}", &text[self.start.min(secret)..secret], secrecy::HIDDEN),
            None => text[self.start..].to_owned(),
        };
        Diagnostic::error(format!("{name} {}: {problem}", text::brief(&shown)))
            .at(Span { source: self.flag.source.clone(), mark: self.mark() })
            .help("write key=value, a.b[0].c=value or key={x,y}; \\ escapes a dot or a comma")
            .into()
    }
}

fn assign(root: &mut Node, path: &[Step], value: Node, padding: &mut usize) -> std::result::Result<(), String> {
    let mut node = root;
    // Helm builds on a key that is absent or on any list item, and on nothing else.
    let (mut absent, mut in_list) = (false, false);
    for step in path {
        let clash = |node: &Node, wanted| format!("it needs {wanted} where there is {}", node.sort());
        node.origin = node.origin.take().or_else(|| value.origin.clone());
        node = match step {
            Step::Key(key) => {
                if !absent && !in_list && node.as_map().is_none() {
                    return Err(clash(node, "a map"));
                }
                (absent, in_list) = (!node.has(key), false);
                node.entry(key)
            }
            Step::Index(index) => {
                if absent || (in_list && node.is_null()) {
                    node.value = Value::List(Vec::new());
                }
                let problem = clash(node, "a list");
                let Value::List(items) = &mut node.value else { return Err(problem) };
                *padding += index.saturating_sub(items.len());
                if *padding > limits::SET_PADDING {
                    let limit = limits::SET_PADDING;
                    return Err(format!("indexes skip more than the limit of {limit} list items"));
                }
                items.resize_with(items.len().max(index + 1), Node::default);
                (absent, in_list) = (false, true);
                &mut items[*index]
            }
        };
    }
    *node = value;
    Ok(())
}
