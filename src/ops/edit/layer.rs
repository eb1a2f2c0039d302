//! Writing one document of the values so that, laid over the others, it gives the values that are wanted.
//!
//! The document says no more than it must, so that an edit and its undoing leave it as it was.

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;

use super::exact::{self, is_nothing};
use super::groups::GROUPS;
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::Target;
use crate::values;
use crate::values::edit::{Editor, is_commented};

/// Follows a key that was empty before an edit filled it. It says what stood there, so that it can be put back.
const WAS: &str = ": # poolctl: was ";
const ABSENT: &str = "absent";

/// The writer of the document that an edit goes to.
struct LayerWriter<'a> {
    editor: &'a mut Editor,
    target: &'a Target,
    /// The values of the documents that this one is laid over.
    beneath: &'a Node,
    /// What the values would be if this document said nothing: those, and the profile's.
    inherited: Node,
}

/// Makes the document of `editor` give `target` the values `wanted`.
pub fn write(editor: &mut Editor, target: &Target, beneath: &Node, wanted: &Node) -> Result<()> {
    let mut inherited = beneath.clone();
    if target.chart == BuiltInChart::Cluster {
        values::fill_defaults(&mut inherited, &target.profile.defaults.cluster);
    }
    let mut before = target.values.clone();
    if exact::differences(target, &before, wanted).is_empty() {
        return Ok(());
    }
    // The chart's default group vanishes with the first one that is named, so it is written out.
    if target.has_fallback_groups {
        before.remove(GROUPS);
    }
    LayerWriter { editor, target, beneath, inherited }.write(&[], &before, wanted)
}

fn at<'a>(values: &'a Node, path: &[&str]) -> &'a Node {
    path.iter().fold(values, |node, key| node.get(key))
}

impl LayerWriter<'_> {
    fn write(&mut self, path: &[&str], before: &Node, after: &Node) -> Result<()> {
        let key = path.last().copied().unwrap_or_default();
        let is_group = matches!(path, [GROUPS, _]);
        if before == after || (!is_group && exact::pruned(key, before) == exact::pruned(key, after)) {
            return Ok(());
        }
        if after.is_null() || (after.as_map().is_none() && is_nothing(key, after)) {
            return self.unset(path);
        }
        let inherited = at(&self.inherited, path).clone();
        let is_null_here = !path.is_empty() && self.editor.get(path).is_some_and(Node::is_null);
        let is_inherited = !inherited.is_null() && exact::pruned(key, &inherited) == exact::pruned(key, after);
        if is_null_here && is_inherited && self.try_to_remove(path) {
            return Ok(());
        }
        let was = self.what_to_record(path, after);
        if was.is_some() && path == [GROUPS] {
            // Groups get lines of their own, even after a `{}`.
            self.editor.set(path, Node::default())?;
        }
        match after.as_map() {
            // A null hid all that is inherited, and a map in its place hides only what it names.
            Some(_) => self.write_map(path, if is_null_here { &inherited } else { before }, after)?,
            None => self.write_value(path, after)?,
        }
        if let Some(was) = was {
            self.editor.rewrite_line(path, &format!("{WAS}{was}"));
        }
        Ok(())
    }

    fn write_map(&mut self, path: &[&str], before: &Node, after: &Node) -> Result<()> {
        if let Some((old, new)) = self.renamed_key(path, after) {
            self.editor.remove(&[path, &[new]].concat())?;
            self.editor.rename(&[path, &[old]].concat(), new)?;
            self.editor.set(&[path, &[new]].concat(), after.get(new).clone())?;
        }
        // What is set comes first, so that the map is never empty on the way.
        for (key, node) in after.entries().filter(|(_, node)| !node.is_null()) {
            self.write(&[path, &[key]].concat(), before.get(key), node)?;
        }
        for (key, node) in before.entries().filter(|(key, _)| after.get(key).is_null()) {
            self.write(&[path, &[key]].concat(), node, &Node::default())?;
        }
        self.tidy(path)
    }

    fn write_value(&mut self, path: &[&str], value: &Node) -> Result<()> {
        let is_needless = at(self.beneath, path) == value && !self.editor.get(path).is_some_and(is_commented);
        if is_needless && self.try_to_remove(path) {
            return Ok(());
        }
        let neighbour = path.ends_with(&["maxReplicas"]).then_some("minReplicas");
        self.editor.set_after(path, value.clone(), neighbour)
    }

    /// A key of the map at `path` that goes, and a new one that takes its line: a label with another name, or the
    /// other way to size a group.
    fn renamed_key<'n>(&self, path: &[&str], after: &'n Node) -> Option<(&'n str, &'n str)> {
        let own = self.editor.get(path)?;
        let gone = || after.entries().filter(|(key, node)| node.is_null() && !own.get(key).is_null());
        let new = after.entries().filter(|(key, node)| !node.is_null() && own.get(key).is_null());
        let mut pairs = new.flat_map(|(new, value)| gone().map(move |(old, _)| (old, new, value)));
        let (old, new, value) = pairs.find(|(old, new, value)| match path.last() {
            Some(&"labels") => own.get(old) == *value,
            _ => matches!((*old, *new), ("replicas", "minReplicas") | ("minReplicas", "replicas")),
        })?;
        // What is inherited needs no line, unless that has a comment to keep.
        let needs_line = at(self.beneath, path).get(new) != value || is_commented(own.get(old));
        let mut attempt = self.editor.clone();
        let renamed =
            attempt.remove(&[path, &[new]].concat()).and_then(|()| attempt.rename(&[path, &[old]].concat(), new));
        (needs_line && renamed.is_ok()).then_some((old, new))
    }

    /// Removes a key, or writes null where another layer or a `<<` would bring it back.
    fn unset(&mut self, path: &[&str]) -> Result<()> {
        let own = self.editor.get(path);
        if own.is_some_and(|own| own.as_list().is_some()) {
            if let Some(was) = self.recorded(path) {
                return put_back(self.editor, path, &was);
            }
            if self.editor.opens_brackets(path) {
                return self.editor.set(path, Vec::new().into());
            }
        }
        if at(&self.inherited, path).is_null() && self.try_to_remove(path) {
            return Ok(());
        }
        self.editor.set(path, Node::default())
    }

    /// Says whether the key is gone.
    fn try_to_remove(&mut self, path: &[&str]) -> bool {
        let mut attempt = self.editor.clone();
        let is_gone = attempt.remove(path).is_ok() && attempt.get(path).is_none();
        if is_gone {
            *self.editor = attempt;
        }
        is_gone
    }

    /// Puts back what stood at `path` once that says the same, and takes away a map that says nothing. In a file, a
    /// map without keys reads as null, which would hide what is inherited.
    fn tidy(&mut self, path: &[&str]) -> Result<()> {
        if let Some(was) = self.recorded(path) {
            let mut attempt = self.editor.clone();
            if put_back(&mut attempt, path, &was).is_ok() && self.gives_the_same(&attempt, path)? {
                *self.editor = attempt;
                return Ok(());
            }
        }
        if self.editor.get(path).is_some_and(|own| !own.is_empty()) || self.editor.opens_brackets(path) {
            return Ok(());
        }
        let makes_a_group = matches!(path, [GROUPS, _]) && at(&self.inherited, path).is_null();
        if (makes_a_group || !self.try_to_remove(path)) && !path.is_empty() {
            self.editor.set(path, Node::map())?;
        }
        Ok(())
    }

    /// Whether the document of `other` gives the release the values that this one does, with a map at `path`.
    fn gives_the_same(&self, other: &Editor, path: &[&str]) -> Result<bool> {
        let [mut own, others] = [&*self.editor, other].map(|editor| editor.get(&[]).cloned().unwrap_or_default());
        path.iter().fold(&mut own, |node, key| node.entry(key)).make_map();
        let values_with = |mut layer: Node| -> Result<Node> {
            let mut given = self.beneath.clone();
            layer.make_map();
            values::overlay(&mut given, layer);
            Ok(self.target.with(given, self.target.profile.name, &mut Vec::new())?.values)
        };
        Ok(exact::differences(self.target, &values_with(own)?, &values_with(others)?).is_empty())
    }

    /// What stands at `path` now, if the undoing of an edit that writes `after` there could not tell it otherwise.
    fn what_to_record(&self, path: &[&str], after: &Node) -> Option<String> {
        let own = self.editor.get(path);
        let is_lost = match path {
            _ if self.editor.is_json() => false,
            [GROUPS] if own.is_none() => return self.target.has_fallback_groups.then(|| ABSENT.to_owned()),
            [GROUPS] => own.is_some_and(Node::is_empty),
            // To remove these again writes the same null.
            [] | [GROUPS, _] | [.., "nodes", _] => false,
            _ if after.as_map().is_none() && !at(&self.inherited, path).is_null() => false,
            _ => after.is_collection() && own.is_some_and(Node::is_null),
        };
        let rest = self.editor.rest_of_line(path).filter(|_| is_lost)?;
        Some(format!("{}{rest}", path.last()?))
    }

    fn recorded(&self, path: &[&str]) -> Option<String> {
        self.editor.rest_of_line(path)?.strip_prefix(WAS).map(str::to_owned)
    }
}

fn put_back(editor: &mut Editor, path: &[&str], was: &str) -> Result<()> {
    let Some(rest) = path.last().and_then(|key| was.strip_prefix(key)) else { return editor.remove(path) };
    editor.set(path, Node::default())?;
    editor.rewrite_line(path, rest);
    Ok(())
}
