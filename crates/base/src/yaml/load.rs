//! Events to nodes: anchors, merge keys, duplicate keys and the limits on all three.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::events::{Event, Events, FastEvents, SyntaxError};
use super::{Map, Node, Origin, Value, go, json, scalar};
use crate::diagnostic::{Diagnostic, Error, Result, Warnings};
use crate::source::{Mark, Source, SourceKind, Span, char_floor};
use crate::{limits, text};

/// One document of a stream. The ranges of a stream's documents cover all of its text.
#[derive(Debug)]
pub struct Document {
    pub node: Node,
    pub range: Range<usize>,
}

/// Reads every document of `source`.
pub fn load(source: &Arc<Source>, warnings: &mut Warnings) -> Result<Vec<Document>> {
    // Helm ends the last line before it parses, which shows in a final block scalar.
    let text = match source.text.ends_with(['\n', '\r']) {
        true => Cow::Borrowed(source.text.as_str()),
        false => Cow::Owned(format!("{}\n", source.text)),
    };
    let mut loader = Loader::new(source, &text, warnings);
    loader.count_ahead(&text)?;
    match loader.documents() {
        // JSON allows a few things that YAML does not, such as surrogate pairs.
        Err(error) if loader.broken.is_some() => json::documents(source).filter(|found| found.len() == 1).ok_or(error),
        loaded => loaded,
    }
}

/// Reads YAML that is held in a string, such as a value or a rendered object.
pub fn load_text(name: &str, text: &str) -> Result<Node> {
    load_one(&Source::new(name, text, SourceKind::Objects))
}

/// Reads a source that holds at most one document.
pub fn load_one(source: &Arc<Source>) -> Result<Node> {
    let mut nodes = load(source, &mut Vec::new())?.into_iter().map(|document| document.node);
    let first = nodes.find(|node| !node.is_null()).unwrap_or_default();
    match nodes.find(|node| !node.is_null()) {
        Some(second) => Err(Diagnostic::error("expected one YAML document").at(second.span()).into()),
        None => Ok(first),
    }
}

/// The string that a scalar becomes when it is a key.
pub fn key_text(value: Value) -> Option<String> {
    match value {
        Value::Str(text) => Some(text),
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Int(number) => Some(number.to_string()),
        Value::Float(number) => Some(go::float(number as f32)),
        _ => None,
    }
}

/// The state of reading one source into nodes.
pub(super) struct Loader<'a> {
    source: &'a Arc<Source>,
    events: FastEvents<'a>,
    anchors: HashMap<String, (Node, Bulk)>,
    nodes: usize,
    copied: usize,
    /// Why the text is not YAML, in Go's words. YAML that is refused is not broken.
    pub(super) broken: Option<String>,
    warnings: &'a mut Warnings,
}

/// What a copy of a node costs, and how deep it is.
#[derive(Clone, Copy)]
struct Bulk {
    weight: usize,
    height: usize,
}

impl Bulk {
    fn of(node: &Node) -> Self {
        let own = Self { weight: 1 + node.text().len() / 64, height: 0 };
        let children = node.items().iter().map(|item| ("", item)).chain(node.entries());
        children.fold(own, |total, (key, child)| {
            let child = Self::of(child);
            Self { weight: total.weight + child.weight + key.len() / 64, height: total.height.max(child.height + 1) }
        })
    }
}

impl<'a> Loader<'a> {
    pub(super) fn new(source: &'a Arc<Source>, text: &'a str, warnings: &'a mut Warnings) -> Self {
        Self {
            source,
            events: FastEvents::new(text),
            anchors: HashMap::new(),
            nodes: 0,
            copied: 0,
            broken: None,
            warnings,
        }
    }

    pub(super) fn first_document(&mut self) -> Result<Node> {
        if self.next()?.is_none() {
            return Ok(Node::default());
        }
        let (event, mark) = self.inner()?;
        let node = self.node(event, mark, 0)?;
        // Finding the document's end can still fail.
        if let FastEvents::Libyaml(events) = &mut self.events {
            events.step().map_err(|error| self.break_off(&error))?;
        }
        Ok(node)
    }

    /// Refuses a manifest with too many nodes before they fill the memory, as they would by the time that they are counted.
    fn count_ahead(&mut self, text: &str) -> Result<()> {
        // Each of these marks starts at most a key, its value and their map.
        let marks = || text.bytes().filter(|byte| b",:-[{?".contains(byte)).count();
        if 3 * text.len() < limits::MANIFEST_NODES || 3 * marks() < limits::MANIFEST_NODES {
            return Ok(());
        }
        let mut depth = 0;
        for (event, mark) in Events::new(text).map_while(std::result::Result::ok) {
            match event {
                Event::DocumentStart => {}
                Event::End => depth -= 1,
                _ => {
                    self.count(mark, depth)?;
                    depth += usize::from(matches!(event, Event::Start { .. }));
                }
            }
        }
        self.nodes = 0;
        Ok(())
    }

    fn documents(&mut self) -> Result<Vec<Document>> {
        let length = self.source.text.len();
        let mut documents: Vec<Document> = Vec::new();
        while let Some((_, mark)) = self.next()? {
            let mut start = 0;
            if let Some(previous) = documents.last_mut() {
                start = (mark.start as usize).min(length);
                previous.range.end = start;
            }
            self.anchors.clear();
            let (event, mark) = self.inner()?;
            documents.push(Document { node: self.node(event, mark, 0)?, range: start..length });
        }
        Ok(documents)
    }

    fn next(&mut self) -> Result<Option<(Event, Mark)>> {
        self.events.next().transpose().map_err(|error| self.break_off(&error))
    }

    fn break_off(&mut self, error: &SyntaxError) -> Error {
        let line = error.line_in_go.map(|line| format!("line {line}: ")).unwrap_or_default();
        self.broken = Some(line + &error.problem);
        syntax_error(self.source, error)
    }

    /// The next event inside a document, where libyaml always has one or an error.
    fn inner(&mut self) -> Result<(Event, Mark)> {
        self.next()?.ok_or_else(|| self.error(Mark::default(), "the document is cut short").into())
    }

    fn node(&mut self, event: Event, mut mark: Mark, depth: usize) -> Result<Node> {
        self.count(mark, depth)?;
        let (value, anchor) = match event {
            Event::Alias(name) => return self.alias(&name, mark, depth),
            Event::Scalar { text, plain, anchor, tag } => (self.scalar(text, plain, tag, mark)?, anchor),
            Event::Start { map, anchor, .. } => {
                mark.end = mark.start;
                (if map { self.map(depth + 1)? } else { self.list(depth + 1)? }, anchor)
            }
            Event::End | Event::DocumentStart => (Value::Null, None),
        };
        let origin = Origin { source: self.source.clone(), value: mark, key: mark };
        let node = Node { value, origin: Some(origin) };
        if let Some(name) = anchor {
            let bulk = Bulk::of(&node);
            self.charge(bulk, mark)?;
            self.anchors.insert(name, (node.clone(), bulk));
        }
        Ok(node)
    }

    fn scalar(&self, text: String, plain: bool, tag: Option<String>, mark: Mark) -> Result<Value> {
        let value = match tag {
            Some(tag) => scalar::resolve_tagged(&tag, text).map_err(|why| self.error(mark, why))?,
            None if plain => scalar::resolve(&text).unwrap_or(Value::Str(text)),
            None => Value::Str(text),
        };
        match value {
            Value::Float(number) if !number.is_finite() => Err(self
                .error(mark, "infinity and not-a-number are not allowed")
                .help("put the value in quotes if it is text")
                .into()),
            value => Ok(value),
        }
    }

    fn alias(&mut self, name: &str, mark: Mark, depth: usize) -> Result<Node> {
        let Some(&(_, bulk)) = self.anchors.get(name) else {
            self.broken = Some(format!("unknown anchor '{name}' referenced"));
            return Err(self
                .error(mark, format!("unknown anchor \"{}\"", text::brief(name)))
                .help("define it earlier in the same document, or quote text that starts with *")
                .into());
        };
        self.count(mark, depth + bulk.height)?;
        self.charge(bulk, mark)?;
        Ok(self.anchors[name].0.clone())
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.inner()? {
                (Event::End, _) => return Ok(Value::List(items)),
                (event, mark) => items.push(self.node(event, mark, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let mut map = Map::new();
        let mut merged = HashSet::new();
        loop {
            let (event, key_mark) = self.inner()?;
            let merges = match &event {
                Event::End => break,
                Event::Scalar { text, plain, tag, .. } => {
                    text == "<<" && tag.as_ref().map_or(*plain, |tag| tag.ends_with(":merge"))
                }
                _ => false,
            };
            let key = self.key(event, key_mark, depth)?;
            let (event, mark) = self.inner()?;
            let mut value = self.node(event, mark, depth)?;
            if merges {
                self.merge(&mut map, &mut merged, value, key_mark)?;
                continue;
            }
            if let Some(origin) = &mut value.origin {
                origin.key = key_mark;
            }
            let inherited = !merged.is_empty() && merged.remove(&key);
            if !inherited && map.contains_key(&key) {
                self.warn(key_mark, &key, "is written twice; only the last one counts");
            }
            map.insert(key, value);
        }
        map.shrink_to_fit();
        Ok(Value::Map(Box::new(map)))
    }

    fn key(&mut self, event: Event, mark: Mark, depth: usize) -> Result<String> {
        let plain = matches!(event, Event::Scalar { plain: true, .. });
        let node = self.node(event, mark, depth)?;
        let sort = node.sort();
        let key = key_text(node.value).ok_or_else(|| {
            self.error(mark, format!("a key cannot be {sort}"))
                .help("put it in quotes if it is text; {{ … }} is not expanded here")
        })?;
        // Such a key was meant to be indented, and would silently land in the wrong map.
        if plain && key.starts_with(|c: char| c.is_whitespace() || c == '\u{feff}') {
            let error = self.error(mark, "the key starts with a character that is not indentation");
            return Err(error.maybe_help(text::lookalike(&key)).into());
        }
        Ok(key)
    }

    /// `<<` overwrites the keys before it, and in a list of maps the first wins.
    fn merge(&mut self, map: &mut Map, merged: &mut HashSet<String>, value: Node, mark: Mark) -> Result<()> {
        let parts = match value.value {
            Value::List(items) => items,
            _ => vec![value],
        };
        for part in parts.into_iter().rev() {
            let Value::Map(entries) = part.value else {
                return Err(self.error(mark, "<< takes a map or a list of maps").into());
            };
            for (key, node) in *entries {
                if merged.insert(key.clone()) && map.get(&key).is_some_and(|own| *own != node) {
                    self.warn(mark, &key, "is overwritten by this <<; move << above it");
                }
                map.insert(key, node);
            }
        }
        Ok(())
    }

    fn count(&mut self, mark: Mark, depth: usize) -> Result<()> {
        self.nodes += 1;
        let most = match self.source.kind {
            SourceKind::Objects => limits::MANIFEST_NODES,
            _ => limits::VALUES_NODES,
        };
        let problem = if depth > limits::DEPTH {
            format!("nesting is deeper than the limit of {} levels", limits::DEPTH)
        } else if self.nodes > most {
            format!("the file has more than the limit of {most} keys and values")
        } else {
            return Ok(());
        };
        Err(self.error(mark, problem).into())
    }

    fn charge(&mut self, bulk: Bulk, mark: Mark) -> Result<()> {
        self.copied += bulk.weight;
        if self.copied > limits::ALIAS_NODES {
            let limit = limits::ALIAS_NODES;
            let problem = format!("aliases expand to more than the limit of {limit} values");
            return Err(self.error(mark, problem).into());
        }
        Ok(())
    }

    fn warn(&mut self, mark: Mark, key: &str, problem: &str) {
        let message = format!("duplicate key: \"{}\" {problem}", text::brief(key));
        self.warnings.push(Diagnostic::warning(message).at(self.span(mark)));
    }

    fn error(&self, mark: Mark, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message).at(self.span(mark))
    }

    fn span(&self, mark: Mark) -> Span {
        Span { source: self.source.clone(), mark }
    }
}

/// libyaml's message, with the likely cause from the lines around it.
fn syntax_error(source: &Arc<Source>, error: &SyntaxError) -> Error {
    let span_at = |at: usize| {
        let at = char_floor(&source.text, at.min(source.text.trim_end().len()));
        Span { source: source.clone(), mark: Mark::find(&source.text, at..at) }
    };
    let span = span_at(error.at);
    let line = |span: &Span| &source.text[span.line_range()];
    let here = line(&span);
    let before = line(&span_at(span.line_range().start.saturating_sub(2)));
    let context = error.context_at.map(span_at);
    let lookalike = [here, before, context.as_ref().map_or("", line)].into_iter().find_map(text::lookalike);
    let help = if here[..here.len() - here.trim_start().len()].contains('\t') {
        "the line is indented with a tab: YAML needs spaces".to_owned()
    } else if [here, before].iter().any(|line| ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence)))
    {
        "the file has a Markdown code fence: keep only the lines between the fences".to_owned()
    } else if let Some(lookalike) = lookalike {
        lookalike
    } else if [here, before].iter().any(|line| line.starts_with("<<<<<<<") || *line == "=======") {
        "the file has an unresolved merge conflict".to_owned()
    } else if let Some(context) = context.filter(|context| context.mark.line != span.mark.line) {
        format!("check the indentation, quotes and brackets from line {} on", context.mark.line)
    } else {
        "check the indentation, and quote text that has \": \" or starts with a symbol".to_owned()
    };
    Diagnostic::error(format!("invalid YAML: {}", error.problem)).at(span).help(help).into()
}
