//! The smallest change to a document's text that gives one key its wanted value.

use std::ops::Range;

use poolctl_base::text;
use poolctl_base::yaml::{self, Node, go};

use super::tree::{self, Entry, Shape, Tree};

/// `text` with the key at `path` as it is in `wanted`, the data that document `index` should have. A new key follows
/// `neighbour`, or else comes last.
pub fn apply(text: &str, index: usize, path: &[&str], wanted: &Node, neighbour: Option<&str>) -> Option<String> {
    let layout = Layout::new(text);
    let root = tree::parse(text, index);
    let (range, new) = match &root {
        Some(root) if matches!(root.shape, Shape::Map { .. }) => layout.in_map(root, path, wanted, neighbour)?,
        Some(root) if root.start < root.end => (root.start..root.end, layout.block(wanted, 0)),
        _ if text.is_empty() || text.ends_with(['\n', '\r']) => {
            (text.len()..text.len(), layout.block(wanted, 0) + "\n")
        }
        _ => (text.len()..text.len(), format!("\n{}", layout.block(wanted, 0))),
    };
    Some([text.get(..range.start)?, &new.replace('\n', layout.newline), text.get(range.end..)?].concat())
}

/// A range of the text, and what to put there.
pub type Splice = (Range<usize>, String);

/// A file's text and how it is laid out, which new text follows.
pub struct Layout<'a> {
    pub text: &'a str,
    pub newline: &'static str,
    /// Spaces for each level.
    pub step: usize,
    pub json: bool,
}

impl<'a> Layout<'a> {
    pub fn new(text: &'a str) -> Self {
        let newline = match text.find(['\r', '\n']).map(|at| &text[at..]) {
            Some(rest) if rest.starts_with("\r\n") => "\r\n",
            Some(rest) if rest.starts_with('\r') => "\r",
            _ => "\n",
        };
        let keys =
            text.split(['\r', '\n']).filter(|line| !line.trim_start().starts_with(['#', '-']) && line.contains(':'));
        let step = keys.map(|line| line.len() - line.trim_start_matches(' ').len()).find(|indent| *indent > 0);
        let json = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok();
        Self { text, newline, step: step.unwrap_or(2).clamp(2, 8), json }
    }

    /// `wanted` is the data that `map` should have.
    fn in_map(&self, map: &Tree, path: &[&str], wanted: &Node, neighbour: Option<&str>) -> Option<Splice> {
        let Shape::Map { flow, entries } = &map.shape else { return None };
        let (key, rest) = path.split_first()?;
        let position = entries.iter().rposition(|entry| entry.key == *key);
        let value = wanted.get(key);
        // A key from `<<` has no text of its own here: it can only be overridden.
        let Some(position) = position else {
            let neighbour = entries.iter().find(|entry| rest.is_empty() && Some(entry.key.as_str()) == neighbour);
            let member = format!("{}: {}", self.inline(&(*key).into()), self.inline(value));
            return Some(match neighbour {
                Some(before) if *flow => (before.value.end..before.value.end, format!(", {member}")),
                None if *flow => self.append_flow(map, &member),
                _ => self.insert_block(neighbour.or(entries.last())?, key, value),
            });
        };
        let entry = &entries[position];
        match &entry.value.shape {
            _ if !wanted.has(key) && *flow => Some(self.remove_flow(map, position)),
            _ if !wanted.has(key) => self.remove_block(entry, position == 0),
            Shape::Map { .. } if !rest.is_empty() => self.in_map(&entry.value, rest, value, neighbour),
            _ => self.replace(entry, *flow, value),
        }
    }

    fn replace(&self, entry: &Entry, in_flow: bool, value: &Node) -> Option<Splice> {
        let old = &entry.value;
        let colon = entry.key_end + self.text[entry.key_end..].find(':')? + 1;
        let is_blank = old.start >= old.end;
        let fits_on_line = !value.is_collection() || value.is_empty();
        let was_flow = match &old.shape {
            Shape::List { flow, items } => *flow && !items.is_empty(),
            Shape::Map { flow, entries } => *flow && !entries.is_empty(),
            _ => false,
        };
        if let (Shape::List { flow: true, .. }, Some(wanted)) = (&old.shape, value.as_list())
            && let Some(new) = self.edit_flow_list(old, wanted)
        {
            return Some((old.start..old.end, new));
        }
        let was_block = matches!(old.shape, Shape::List { flow: false, .. } | Shape::Map { flow: false, .. });
        if was_block && fits_on_line && !in_flow {
            // The comments among its lines go with them, and one on the key's line stays.
            let rest = &self.text[colon..self.line_end(colon)];
            let comment = rest.find(" #").map_or("", |start| &rest[start..]);
            let end = self.end_with_comments(old.end, self.column(entry.start));
            return Some((colon..end, format!(" {}{comment}", self.inline(value))));
        }
        if in_flow || was_flow || fits_on_line {
            let new = match (&old.shape, value.as_str()) {
                (Shape::Scalar { quote: Some('"') }, Some(text)) if !self.json => go::quote(text),
                (Shape::Scalar { quote: Some('\'') }, Some(text))
                    if text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\'') =>
                {
                    format!("'{text}'")
                }
                _ => self.inline(value),
            };
            let on_key_line = !is_blank && old.start < self.line_end(colon);
            return Some(if on_key_line || was_flow {
                (old.start..old.end, new)
            } else {
                (colon..old.end.max(colon), format!(" {new}"))
            });
        }
        if let (Shape::List { flow: false, items }, Some(wanted)) = (&old.shape, value.as_list()) {
            return self.in_list(items, wanted);
        }
        // The new value goes under the key, and a comment on the key's line stays there.
        let on_key_line = old.end <= self.line_end(colon);
        let end = self.line_end(old.end.max(colon));
        let comment = if on_key_line { &self.text[old.end.max(colon)..end] } else { "" };
        let indent = self.column(entry.start) + self.step;
        Some((colon..end, format!("{comment}\n{}", self.block(value, indent))))
    }

    fn insert_block(&self, before: &Entry, key: &str, value: &Node) -> Splice {
        let indent = self.column(before.start);
        let end = self.end_with_comments(before.value.end, indent);
        (end..end, format!("\n{}", self.block(&Node::from_entries([(key, value.clone())]), indent)))
    }

    /// A key's comments go with it, but those above a document's first key are about the whole file.
    fn remove_block(&self, entry: &Entry, is_first: bool) -> Option<Splice> {
        let indent = self.column(entry.start);
        let start = if is_first && indent == 0 { entry.start } else { self.start_with_comments(entry.start) + indent };
        Some((self.whole_lines(start, self.end_with_comments(entry.value.end, indent))?, String::new()))
    }

    /// The lines from `start` to `end` with one line end: the inverse of what `insert_block` adds.
    pub fn whole_lines(&self, start: usize, end: usize) -> Option<Range<usize>> {
        let (from, to) = (self.line_start(start), self.line_end(end));
        self.text[from..start].trim().is_empty().then(|| match self.text[..from].strip_suffix(self.newline) {
            Some(before) => before.len()..to,
            None => from..(to + self.newline.len()).min(self.text.len()),
        })
    }

    pub fn inline(&self, node: &Node) -> String {
        if !self.json {
            return yaml::inline(node);
        }
        // JSON leaves these raw, and YAML would take some for line ends.
        let escape = |c: char| match c {
            '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' => format!("\\u{:04x}", c as u32),
            _ => c.to_string(),
        };
        serde_json::to_string(node).unwrap_or_default().chars().map(escape).collect()
    }

    /// `node` as block YAML at `indent`, without a final line end.
    pub fn block(&self, node: &Node, indent: usize) -> String {
        let margin = " ".repeat(indent);
        if node.entries().next().is_none() {
            return text::join(
                yaml::to_file(node).lines().map(|line| format!("{margin}{line}").trim_end_matches(' ').to_owned()),
                "\n",
            );
        }
        let entry = |(key, value): (&str, &Node)| {
            let key = self.inline(&key.into());
            if value.is_collection() && !value.is_empty() {
                format!("{margin}{key}:\n{}", self.block(value, indent + self.step))
            } else {
                format!("{margin}{key}: {}", self.inline(value))
            }
        };
        text::join(node.entries().map(entry), "\n")
    }

    pub fn line_start(&self, at: usize) -> usize {
        self.text[..at].rfind(['\n', '\r']).map_or(0, |found| found + 1)
    }

    pub fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\n', '\r']).map_or(self.text.len(), |found| at + found)
    }

    pub fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }
}
