//! The smallest change to a document's text that gives one key its wanted value.

use std::ops::Range;

use poolctl_base::text;
use poolctl_base::yaml::{self, Node, go};

use super::tree::{self, Entry, Shape, Tree};

/// `text` with the key at `path` as it is in `wanted`, the data that document `index` should have.
pub fn apply(text: &str, index: usize, path: &[&str], wanted: &Node) -> Option<String> {
    let layout = Layout::new(text);
    let root = tree::parse(text, index);
    let (range, new) = match &root {
        Some(root) if matches!(root.shape, Shape::Map { .. }) => layout.in_map(root, path, wanted)?,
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
    fn new(text: &'a str) -> Self {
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
    fn in_map(&self, map: &Tree, path: &[&str], wanted: &Node) -> Option<Splice> {
        let Shape::Map { flow, entries } = &map.shape else { return None };
        let (key, rest) = path.split_first()?;
        let position = entries.iter().rposition(|entry| entry.key == *key);
        let value = wanted.get(key);
        // A key from `<<` has no text of its own here: it can only be overridden.
        let Some(position) = position else {
            return if *flow {
                Some(self.append_flow(map, &format!("{}: {}", self.inline(&(*key).into()), self.inline(value))))
            } else {
                self.append_block(entries, key, value)
            };
        };
        let entry = &entries[position];
        match &entry.value.shape {
            _ if !wanted.has(key) && *flow => Some(self.remove_flow(map, position)),
            _ if !wanted.has(key) => Some((self.whole_lines(entry.start, entry.value.end)?, String::new())),
            Shape::Map { .. } if !rest.is_empty() => self.in_map(&entry.value, rest, value),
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
            && self.text[old.start..old.end].contains('#')
            && let Some(new) = self.edit_flow_list(old, wanted)
        {
            return Some((old.start..old.end, new));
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

    /// Keeps the text, and so the comments, of each item that stays.
    fn in_list(&self, items: &[Tree], wanted: &[Node]) -> Option<Splice> {
        let dash = |item: &Tree| self.text[..item.start].rfind('-');
        let first = dash(items.first()?)?;
        let indent = self.column(first);
        let mut old = Vec::new();
        let mut start = first - indent;
        for item in items {
            let end = self.line_end(item.end);
            let piece = self.text.get(start..end)?.replace(self.newline, "\n");
            old.push((yaml::load_text("", &piece).unwrap_or_default(), piece));
            start = end + self.newline.len();
        }
        let piece = |item: &Node| {
            let kept = old.iter().find(|(data, _)| data.items().first() == Some(item));
            kept.map_or_else(|| self.block(&vec![item.clone()].into(), indent), |(_, piece)| piece.clone())
        };
        Some((first - indent..self.line_end(items.last()?.end), text::join(wanted.iter().map(piece), "\n")))
    }

    fn append_block(&self, entries: &[Entry], key: &str, value: &Node) -> Option<Splice> {
        let end = self.line_end(entries.last()?.value.end);
        let indent = self.column(entries.first()?.start);
        Some((end..end, format!("\n{}", self.block(&Node::from_entries([(key, value.clone())]), indent))))
    }

    /// The lines from `start` to `end` with one line end: the inverse of what `append_block` adds.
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
    fn block(&self, node: &Node, indent: usize) -> String {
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

    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }
}
