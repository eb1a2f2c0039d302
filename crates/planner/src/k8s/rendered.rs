//! An object as a renderer printed it.

use std::borrow::Cow;

use poolctl_base::diagnostic::{self, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml;
use rayon::prelude::*;

use super::{Object, ObjectKey, Objects, is_cluster_scoped};

/// An object's text, with its key. Printing needs no more than this; whatever reads fields parses it first.
#[derive(Clone, Debug)]
pub struct Rendered {
    pub key: ObjectKey,
    /// One YAML document, without a separator.
    pub text: String,
    /// The chart's file that it comes from or stands for, as in `kubernetes/templates/cluster.yaml`.
    pub file: Cow<'static, str>,
}

impl Rendered {
    pub fn parse(&self) -> Result<Object> {
        let source = Source::new(format!("the rendered {}", self.key), self.text.as_str(), SourceKind::Objects);
        let data = yaml::load_one(&source)?;
        let mut object = Object::parsed(data, &self.text);
        object.file = Some(self.file.clone());
        // A chart's object that names no namespace goes to its release's.
        if object.namespace.is_empty() && !is_cluster_scoped(object.group_kind()) {
            object.namespace.clone_from(&self.key.namespace);
        }
        Ok(object)
    }

    /// What stands before its text in Helm's layout, and what after it.
    fn frame(&self) -> (String, &'static str) {
        (
            ["---\n# Source: ", &self.file, "\n"].concat(),
            if self.text.is_empty() || self.text.ends_with('\n') { "" } else { "\n" },
        )
    }

    /// What [`print`] gives for it, without a copy of its text.
    pub fn into_pieces(self) -> [String; 3] {
        let (before, after) = self.frame();
        [before, self.text, after.to_owned()]
    }
}

impl From<Object> for Rendered {
    fn from(object: Object) -> Self {
        Self { key: object.key_in(""), text: object.text.to_string(), file: object.file.unwrap_or_default() }
    }
}

/// Fewer objects than this are parsed before threads could start.
const PARALLEL_FROM: usize = 100;

/// Parses every object of a render.
pub fn parse_all(rendered: &[Rendered]) -> Result<Vec<Object>> {
    parse_beside(rendered, &[])
}

/// As [`parse_all`], but an object whose text is among the `known` shares their data. Most of two
/// renders is the same, and parsing costs more than rendering.
pub fn parse_beside(rendered: &[Rendered], known: &[&Objects]) -> Result<Vec<Object>> {
    let parse = |one: &Rendered| {
        let mut namesakes = known.iter().filter_map(|objects| objects.get(&one.key));
        match namesakes.find(|object| *object.text == *one.text) {
            Some(same) => {
                let mut object = same.clone();
                object.file = Some(one.file.clone());
                Ok(object)
            }
            None => one.parse(),
        }
    };
    if rendered.len() < PARALLEL_FROM {
        return rendered.iter().map(parse).collect();
    }
    diagnostic::all(rendered.par_iter().map(parse).collect::<Vec<_>>())
}

/// A render as one stream, in Helm's layout.
pub fn print<'a>(rendered: impl IntoIterator<Item = &'a Rendered, IntoIter: Clone>) -> String {
    let rendered = rendered.into_iter();
    let mut out = String::with_capacity(rendered.clone().map(|object| object.text.len() + 80).sum());
    for object in rendered {
        let (before, after) = object.frame();
        out.extend([&before, &object.text, after]);
    }
    out
}
