//! Edits to a values file that keep its comments and layout.
//!
//! An edit is a splice of text at positions that the parser gave. After each one the file is read
//! again, and the edit is refused unless exactly the wanted value changed.

mod comments;
mod flow;
mod list;
mod splice;
mod tree;

pub use comments::is_commented;
use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, FieldPath, Node, diff};
use splice::Layout;

/// One document of a file, being edited.
#[derive(Clone, Debug)]
pub struct Editor {
    name: String,
    text: String,
    document: usize,
    /// The keys that lead to the values within the document.
    base: &'static [&'static str],
    /// Every document's data, as `text` reads.
    data: Vec<Node>,
}

fn read(name: &str, text: &str) -> Result<Vec<Node>> {
    let documents = yaml::load(&Source::new(name, text, SourceKind::Values), &mut Vec::new())?;
    Ok(documents.into_iter().map(|document| document.node).collect())
}

impl Editor {
    pub fn new(name: &str, text: &str, document: usize, base: &'static [&'static str]) -> Result<Self> {
        Ok(Self { name: name.to_owned(), text: text.to_owned(), document, base, data: read(name, text)? })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The value at `path`, if the document has that key.
    pub fn get(&self, path: &[&str]) -> Option<&Node> {
        self.base.iter().chain(path).try_fold(self.data.get(self.document)?, |node, key| node.as_map()?.get(*key))
    }

    pub fn set(&mut self, path: &[&str], value: Node) -> Result<()> {
        self.change(path, Some(value), None)
    }

    /// As [`Editor::set`]. A new key follows `neighbour`, if its map has that.
    pub fn set_after(&mut self, path: &[&str], value: Node, neighbour: Option<&str>) -> Result<()> {
        self.change(path, Some(value), neighbour)
    }

    /// Gives the key at `path` another name, on the same line.
    pub fn rename(&mut self, path: &[&str], name: &str) -> Result<()> {
        let path = [self.base, path].concat();
        let root = tree::parse(&self.text, self.document);
        let written = path.split_last().and_then(|(key, parents)| root.as_ref()?.at(parents)?.entry(key));
        let Some(written) = written else { return Err(self.refusal(&path, "it has no line of its own")) };
        let (mut text, mut wanted) = (self.text.clone(), self.data.clone());
        text.replace_range(written.start..written.key_end, &Layout::new(&self.text).inline(&name.into()));
        let parent = path[..path.len() - 1].iter().fold(&mut wanted[self.document], |node, key| node.entry(key));
        let value = parent.remove(&written.key).unwrap_or_default();
        parent.set(name, value);
        self.accept(text, wanted, &path)
    }

    pub fn is_json(&self) -> bool {
        Layout::new(&self.text).json
    }

    /// Whether the value at `path` is in `{…}` or `[…]`, and the map that holds it is not. The editor never writes
    /// one so, unless it was so before.
    pub fn opens_brackets(&self, path: &[&str]) -> bool {
        let path = [self.base, path].concat();
        let root = tree::parse(&self.text, self.document);
        let is_flow = |path: &[&str]| root.as_ref().and_then(|root| root.at(path)).is_some_and(tree::Tree::is_flow);
        is_flow(&path) && !path.split_last().is_some_and(|(_, parents)| is_flow(parents))
    }

    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        self.change(path, None, None)
    }

    /// Makes the value at `path` equal to `wanted`, touching only the keys that differ.
    pub fn reconcile(&mut self, path: &[&str], wanted: &Node) -> Result<()> {
        let current = self.get(path).cloned();
        let Some(current) = current.filter(|current| current.as_map().is_some() && wanted.entries().next().is_some())
        else {
            return self.set(path, wanted.clone());
        };
        for (key, node) in wanted.entries().filter(|(key, node)| !current.has(key) || current.get(key) != *node) {
            self.reconcile(&[path, &[key]].concat(), node)?;
        }
        current
            .entries()
            .filter(|(key, _)| !wanted.has(key))
            .try_for_each(|(key, _)| self.remove(&[path, &[key]].concat()))
    }

    fn change(&mut self, path: &[&str], value: Option<Node>, neighbour: Option<&str>) -> Result<()> {
        if self.get(path) == value.as_ref() {
            return Ok(());
        }
        let path = [self.base, path].concat();
        let mut wanted = self.data.clone();
        wanted.resize_with(wanted.len().max(self.document + 1), Node::default);
        let Some((last, parents)) = path.split_last() else {
            return Err(self.refusal(&path, "that is the whole document"));
        };
        let parent = parents.iter().fold(&mut wanted[self.document], |node, key| node.entry(key));
        match value {
            Some(value) => parent.set(last, value),
            None => drop(parent.remove(last)),
        }
        let text = splice::apply(&self.text, self.document, &path, &wanted[self.document], neighbour);
        let text = text.ok_or_else(|| self.refusal(&path, "its layout is beyond the editor"))?;
        self.accept(text, wanted, &path)
    }

    /// Takes `text`, in which the key at `path` was edited, if its documents read as `wanted`.
    fn accept(&mut self, text: String, wanted: Vec<Node>, path: &[&str]) -> Result<()> {
        let mut found = read(&self.name, &text).map_err(|_| self.refusal(path, "an alias elsewhere depends on it"))?;
        // A file that loses its last key has no document.
        found.resize_with(found.len().max(wanted.len()), Node::default);
        // A block map that loses its last key reads as null.
        let emptied = |_: &FieldPath, a: &Node, b: &Node| a.is_empty() && b.is_empty() && a.as_list().is_none();
        let moved = diff::changes(&wanted.into(), &found.clone().into(), &emptied);
        if let Some(change) = moved.first() {
            // The first step of the path is the document's number.
            let other = match change.path.after("*") {
                Some(keys) if !keys.is_empty() => FieldPath::from(keys).to_string(),
                _ => "another document".to_owned(),
            };
            return Err(self.refusal(
                path,
                &format!("that would change {} too, through an anchor", poolctl_base::text::brief(&other)),
            ));
        }
        (self.text, self.data) = (text, found);
        Ok(())
    }

    /// Writes `rest` after the key at `path`, in place of what follows it on its line.
    /// Nothing happens unless the data stays the same, empty maps aside.
    pub fn rewrite_line(&mut self, path: &[&str], rest: &str) {
        let Some(span) = self.get(path).and_then(Node::key_span) else { return };
        let mut text = self.text.clone();
        text.replace_range(span.mark.end as usize..span.line_range().end, rest);
        let same = |data: &Vec<Node>| {
            diff::changes(&self.data.clone().into(), &data.clone().into(), &|_, a, b| a.is_empty() && b.is_empty())
                .is_empty()
        };
        if let Some(data) = read(&self.name, &text).ok().filter(same) {
            (self.text, self.data) = (text, data);
        }
    }

    /// What follows the key at `path` on its line.
    pub fn rest_of_line(&self, path: &[&str]) -> Option<&str> {
        let span = self.get(path)?.key_span()?;
        self.text.get(span.mark.end as usize..span.line_range().end)
    }

    fn refusal(&self, path: &[&str], why: &str) -> poolctl_base::diagnostic::Error {
        let root = self.data.get(self.document);
        let span = root.and_then(|root| {
            path.iter().fold(root, |node, key| if node.has(key) { node.get(key) } else { node }).span()
        });
        let error = Diagnostic::error(format!("cannot make this edit to {}: {why}", self.name));
        error.key(path.join(".")).at(span).help("the file is unchanged; make this edit by hand").into()
    }
}
