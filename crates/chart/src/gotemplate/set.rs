//! Parsed files, and the set of named templates that several of them make.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::Source;

use super::tree::{ParseError, Parsed, Place, Template, Text};
use super::{Str, parser};
use crate::functions::Function;
use crate::reads;

/// One parsed file, with the templates that it defines.
pub struct ParsedFile {
    pub(super) body: Arc<Template>,
    pub(super) defined: foldhash::HashMap<Str, Arc<Template>>,
    /// Its calls of functions that an older Helm lacks.
    pub(super) newer_calls: Vec<(&'static Function, Place)>,
}

impl ParsedFile {
    pub fn parse(source: Arc<Source>) -> Result<Self> {
        let text = Arc::new(Text::new(source, false));
        parser::parse(&text).map_err(|error| explain(&text, *error).into())
    }

    /// Fails if the Helm of this render could not parse it.
    pub fn check_for_helm(&self) -> Result<()> {
        self.check_functions().map_err(|error| explain(&self.body.text, *error).into())
    }

    pub(super) fn check_functions(&self) -> Parsed<()> {
        let helm = reads::helm_unnoted();
        match self.newer_calls.iter().find(|(function, _)| function.since > helm) {
            Some((function, place)) => {
                Err(ParseError::new(*place, format!("function \"{}\" not defined in Helm {helm}", function.name)))
            }
            None => Ok(()),
        }
    }
}

fn explain(text: &Text, error: ParseError) -> Diagnostic {
    Diagnostic::error(error.message).at(text.span(error.place)).maybe_help(error.help)
}

/// Every template that a render can call.
pub struct Templates {
    by_name: foldhash::HashMap<Str, Arc<Template>>,
}

impl Templates {
    /// Gathers named files. Of two templates with one name the later wins, unless it is blank.
    pub fn new(files: impl IntoIterator<Item = (String, Arc<ParsedFile>)>) -> Self {
        let mut templates = Self { by_name: Default::default() };
        for (name, file) in files {
            templates.add(name.into(), &file.body);
            file.defined.iter().for_each(|(name, template)| templates.add(name.clone(), template));
        }
        templates
    }

    fn add(&mut self, name: Str, template: &Arc<Template>) {
        match self.by_name.entry(name) {
            Entry::Occupied(_) if template.is_blank() => {}
            entry => drop(entry.insert_entry(template.clone())),
        }
    }

    pub(super) fn get(&self, name: &Str) -> Option<&Arc<Template>> {
        self.by_name.get(name)
    }

    pub(super) fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.by_name.keys().filter_map(|name| str::from_utf8(name).ok()).collect();
        names.sort_unstable();
        names
    }
}
