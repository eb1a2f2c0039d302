//! Flux's variables: replacing them in a document, and finding those that could not be.

use std::collections::BTreeMap;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, FieldPath, Node, Origin, Segment, Value};

use super::envsubst::{self, Malformed};
use crate::sources::embedded;
use crate::values::Unresolved;

/// The label or annotation with which an object opts out.
const SUBSTITUTE: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Clone, Debug, Default)]
pub struct Variables {
    /// Each value is a string, with the place where it was set.
    pub known: BTreeMap<String, Node>,
    /// The variables that are set and can't be read, each with a text that changes when it does.
    pub hidden: BTreeMap<String, String>,
    pub others: Others,
}

/// What is known of the variables that are not listed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Others {
    /// Nobody has said whether Flux substitutes here.
    #[default]
    Unsaid,
    /// Nothing is substituted here.
    Literal,
    /// They may be set somewhere that poolctl can't see.
    Unknown,
    /// They are not set.
    Unset,
}

impl Variables {
    /// Variables that the user gave, who may not have given all.
    pub fn given<'a>(pairs: impl IntoIterator<Item = (&'a String, &'a Node)>) -> Self {
        let mut variables = Self::default();
        for (name, value) in pairs {
            variables.set(name, value);
            variables.others = Others::Unknown;
        }
        variables
    }

    pub fn literal() -> Self {
        Self { others: Others::Literal, ..Self::default() }
    }

    pub fn set(&mut self, name: &str, value: &Node) {
        let text = super::support::text_of(value).replace('\n', "");
        self.hidden.remove(name);
        self.known.insert(name.to_owned(), Node { origin: value.origin.clone(), ..text.into() });
    }

    pub fn set_hidden(&mut self, name: &str, fingerprint: String) {
        self.known.remove(name);
        self.hidden.insert(name.to_owned(), fingerprint);
    }

    fn value(&self, name: &str, has_default: bool) -> Option<String> {
        if let Some(value) = self.known.get(name) {
            return Some(value.text().to_owned());
        }
        let is_empty = !self.hidden.contains_key(name) && (has_default || self.others == Others::Unset);
        if is_empty { Some(String::new()) } else { None }
    }

    /// Whether Flux would substitute in `document`.
    pub fn apply_to(&self, document: &Node) -> bool {
        matches!(self.others, Others::Unknown | Others::Unset) && !Self::opts_out(document)
    }

    pub fn opts_out(document: &Node) -> bool {
        ["labels", "annotations"]
            .iter()
            .any(|section| document.get("metadata").get(section).get(SUBSTITUTE).text() == "disabled")
    }

    /// `document` with its variables replaced. As in Flux, this is done in its text as kustomize
    /// prints it, so a value may turn into a number even if it was written in quotes.
    pub fn substitute(&self, document: &Node) -> Result<Node> {
        let text = yaml::to_file(document);
        if !text.contains('$') {
            return Ok(document.clone());
        }
        let place = document.at("metadata.name").span().or(document.span());
        let expanded = envsubst::expand(&text, &|name, has_default| self.value(name, has_default));
        let expanded = expanded.map_err(|Malformed(expression)| {
            let error = Diagnostic::error(format!("Flux cannot substitute in `{}`", text::brief(&expression)));
            error.at(place.clone()).help("for a plain dollar sign, write $$")
        })?;
        let mut substituted = yaml::load_text("", &expanded).map_err(|_| {
            let error = Diagnostic::error("with its variables replaced, this is not valid YAML");
            error.at(place).help("a variable's value may need quotes of its own")
        })?;
        self.relocate(&mut substituted, document);
        Ok(substituted)
    }

    /// Gives each value of `node` the place that it had `before`, or that of the variable which made it.
    fn relocate(&self, node: &mut Node, before: &Node) {
        if before.is_collection() {
            node.origin = before.origin.clone();
            match &mut node.value {
                Value::Map(map) => map.iter_mut().for_each(|(key, child)| {
                    // A key that was itself substituted is not found, and takes its parent's place.
                    let fallback = Node { origin: before.origin.clone(), ..Node::default() };
                    self.relocate(child, if before.has(key) { before.get(key) } else { &fallback });
                }),
                Value::List(items) => {
                    items.iter_mut().zip(before.items()).for_each(|(item, old)| self.relocate(item, old))
                }
                _ => {}
            }
            return;
        }
        let used: Vec<&Node> = envsubst::names(before.text()).filter_map(|name| self.known.get(name)).collect();
        let origin = match used[..] {
            [only] if only.origin.is_some() && !before.text().contains('\n') => &only.origin,
            _ => &before.origin,
        };
        node.walk_mut(&mut |node| node.origin.clone_from(origin));
        let is_secret = |origin: &Origin| origin.source.kind == SourceKind::Secret;
        if used.iter().any(|value| value.origin.as_ref().is_some_and(is_secret)) {
            embedded::conceal(node);
        }
    }

    /// What in `values` could not be resolved: variables, and values that SOPS has encrypted.
    ///
    /// Where nobody has said whether Flux substitutes, a script must stay as it is. A value of one
    /// word is no script, so there an expression counts as a variable, and takes its default.
    pub fn settle(&self, values: &mut Node) -> Vec<Unresolved> {
        let mut found = Vec::new();
        self.settle_at(values, &mut FieldPath::default(), &mut found);
        found
    }

    fn settle_at(&self, node: &mut Node, path: &mut FieldPath, found: &mut Vec<Unresolved>) {
        match &mut node.value {
            Value::Map(map) => {
                for (key, child) in map.iter_mut() {
                    path.push(Segment::Key(key.clone()));
                    self.settle_at(child, path, found);
                    path.pop();
                }
            }
            Value::List(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    path.push(Segment::Index(index));
                    self.settle_at(item, path, found);
                    path.pop();
                }
            }
            Value::Str(text) if is_encrypted(text) => {
                let unresolved = Unresolved::new(format!("the encrypted value{}", place(path)), text.clone());
                found.push(unresolved.in_place_of(node, path).help("decrypt the file before poolctl reads it"));
            }
            Value::Str(text) if text.contains("${") => found.extend(self.settle_text(node, path)),
            _ => {}
        }
    }

    fn settle_text(&self, node: &mut Node, path: &FieldPath) -> Option<Unresolved> {
        match self.others {
            Others::Literal => return None,
            Others::Unsaid if node.text().contains(char::is_whitespace) => return None,
            Others::Unsaid => {
                let expanded =
                    envsubst::expand(node.text(), &|name, has_default| self.value(name, has_default)).ok()?;
                if node.text().contains("$$") {
                    return None;
                }
                node.value =
                    yaml::resolve(&expanded).map_or(Value::Str(expanded), |value| Node::from(value).floats().value);
            }
            Others::Unknown | Others::Unset => {}
        }
        let names: Vec<&str> = envsubst::names(node.text()).filter(|name| self.value(name, false).is_none()).collect();
        let first = names.first()?;
        let hidden = names.iter().filter_map(|name| self.hidden.get(*name));
        let fingerprint = format!("{}\n{}", node.text(), text::join(hidden, "\n"));
        let unresolved = Unresolved::new(format!("the variable {}{}", text::brief(first), place(path)), fingerprint);
        let unresolved = unresolved.in_place_of(node, path).help(format!("pass --var {}=VALUE", text::brief(first)));
        Some(if self.others == Others::Unsaid { unresolved.quiet() } else { unresolved })
    }
}

fn place(path: &FieldPath) -> String {
    if path.segments().is_empty() { String::new() } else { format!(" in {}", text::brief(&path.to_string())) }
}

/// Whether `text` is what SOPS leaves in place of a value.
pub fn is_encrypted(text: &str) -> bool {
    text.starts_with("ENC[") && text.ends_with(']')
}
