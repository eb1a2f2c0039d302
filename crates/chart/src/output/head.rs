//! What Helm reads from each rendered document: that it is YAML, its kind, and whether it is a hook.

use std::collections::HashMap;

use poolctl_base::diagnostic::Result;
use poolctl_base::key::{ObjectKey, api_group};
use poolctl_base::limits;
use poolctl_base::yaml::events::{Event, FastEvents, SyntaxError};
use poolctl_base::yaml::{self, Brackets, Map, Node, Value};

use crate::fields::Fields;

/// What Helm reads of a document to sort it: its identity, and whether it is a hook.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub key: ObjectKey,
    /// The annotation `helm.sh/hook`.
    pub hook: Option<String>,
}

/// Why Helm would refuse a document, and at which byte of it.
#[derive(Debug)]
pub struct Flaw {
    pub problem: String,
    pub at: usize,
}

impl From<SyntaxError> for Flaw {
    fn from(error: SyntaxError) -> Self {
        Self { problem: error.problem, at: error.at }
    }
}

/// Levels of maps that hold a part of the head: the document, `metadata` and `annotations`.
const HEAD_LEVELS: usize = 3;

pub fn read(text: &str) -> std::result::Result<Head, Flaw> {
    let mut reader = HeadReader {
        events: FastEvents::new(text),
        brackets: Brackets::default(),
        anchors: HashMap::new(),
        copied: 0,
        at: 0,
    };
    if reader.events.next().transpose()?.is_none() {
        return Ok(Head::default());
    }
    let first = reader.next()?;
    let outline = reader.node(first, 0, HEAD_LEVELS)?;
    // Helm stops at the end of the first document, and never sees that what follows is no second one.
    if let Some(Err(error)) = reader.events.next()
        && !error.problem.contains("<document start>")
    {
        return Err(error.into());
    }
    head(&outline).map_err(|error| Flaw { problem: format!("in apiVersion, kind or metadata: {error}"), at: 0 })
}

pub fn head(document: &Node) -> Result<Head> {
    let fields = Fields::of(document)?;
    let metadata = Fields::of(fields.get("metadata"))?;
    let key = ObjectKey {
        group: api_group(&fields.text("apiVersion")?).to_owned(),
        kind: fields.text("kind")?,
        namespace: metadata.get("namespace").text().to_owned(),
        name: metadata.text("name")?,
    };
    let annotations = metadata.texts("annotations")?.unwrap_or_default();
    let hook = annotations.into_iter().find(|(key, _)| key == "helm.sh/hook");
    Ok(Head { key, hook: hook.map(|(_, events)| events) })
}

/// The state of reading one document's head.
struct HeadReader<'a> {
    events: FastEvents<'a>,
    brackets: Brackets,
    anchors: HashMap<String, Node>,
    /// Values that aliases have copied so far.
    copied: usize,
    at: usize,
}

type Read<T> = std::result::Result<T, Flaw>;

impl HeadReader<'_> {
    fn next(&mut self) -> Read<Event> {
        let (event, mark) = self.events.next().transpose()?.ok_or_else(|| self.flaw("the document is cut short"))?;
        self.at = mark.start as usize;
        if self.brackets.has_question_mark(&event) {
            return Err(self.flaw("a ? inside brackets needs quotes"));
        }
        Ok(event)
    }

    fn flaw(&self, problem: impl Into<String>) -> Flaw {
        Flaw { problem: problem.into(), at: self.at }
    }

    /// Checks a whole node, and returns its top `levels`. Below those, lists and maps are empty.
    fn node(&mut self, event: Event, depth: usize, levels: usize) -> Read<Node> {
        if depth > limits::DEPTH {
            return Err(self.flaw(format!("nesting is deeper than the limit of {} levels", limits::DEPTH)));
        }
        let (node, anchor) = match event {
            Event::Alias(name) => return self.alias(&name),
            Event::Scalar { text, plain, anchor, tag } => (self.scalar(text, plain, tag)?, anchor),
            Event::Start { map, anchor, .. } => {
                // An alias may bring an anchored node into the head.
                let levels = if anchor.is_some() { HEAD_LEVELS } else { levels };
                (if map { self.map(depth, levels)? } else { self.list(depth, levels)? }, anchor)
            }
            Event::End | Event::DocumentStart => (Node::default(), None),
        };
        if let Some(name) = anchor {
            self.anchors.insert(name, node.clone());
        }
        Ok(node)
    }

    fn alias(&mut self, name: &str) -> Read<Node> {
        let mut node = self.anchors.get(name).ok_or_else(|| self.flaw("an alias names an unknown anchor"))?.clone();
        node.walk_mut(&mut |node| self.copied += 1 + node.text().len() / 64);
        if self.copied > limits::ALIAS_NODES {
            return Err(self.flaw(format!("aliases expand to more than the limit of {} values", limits::ALIAS_NODES)));
        }
        Ok(node)
    }

    fn scalar(&self, text: String, plain: bool, tag: Option<String>) -> Read<Node> {
        let value = match tag {
            Some(tag) => yaml::resolve_tagged(&tag, text).map_err(|problem| self.flaw(problem))?,
            None if plain => yaml::resolve(&text).unwrap_or(Value::Str(text)),
            None => Value::Str(text),
        };
        match value {
            Value::Float(number) if !number.is_finite() => Err(self.flaw("infinity and not-a-number are not allowed")),
            value => Ok(value.into()),
        }
    }

    fn list(&mut self, depth: usize, levels: usize) -> Read<Node> {
        let mut items = Vec::new();
        loop {
            let item = match self.next()? {
                Event::End => return Ok(items.into()),
                event => self.node(event, depth + 1, levels)?,
            };
            if levels > 0 {
                items.push(item);
            }
        }
    }

    fn map(&mut self, depth: usize, levels: usize) -> Read<Node> {
        let mut map = Map::new();
        loop {
            let event = self.next()?;
            let is_merge = matches!(&event, Event::Scalar { text, plain: true, .. } if text == "<<");
            let key = match event {
                Event::End => return Ok(map.into()),
                event => self.node(event, depth + 1, 0)?,
            };
            let sort = key.sort();
            let key = yaml::key_text(key.value).ok_or_else(|| self.flaw(format!("a key cannot be {sort}")))?;
            let event = self.next()?;
            if is_merge {
                let merged = self.node(event, depth + 1, levels.max(1))?;
                self.merge(&mut map, &merged)?;
                continue;
            }
            let value = self.node(event, depth + 1, levels.saturating_sub(1))?;
            if levels > 0 {
                map.insert(key, value);
            }
        }
    }

    fn merge(&self, map: &mut Map, merged: &Node) -> Read<()> {
        for part in merged.as_list().unwrap_or(std::slice::from_ref(merged)).iter().rev() {
            map.extend(part.as_map().ok_or_else(|| self.flaw("<< takes a map or a list of maps"))?.clone());
        }
        Ok(())
    }
}
