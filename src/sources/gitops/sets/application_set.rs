//! The Applications that an ApplicationSet makes, as Argo CD's controller makes them.

use std::sync::LazyLock;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::{self, Node, Value, go};
use poolctl_planner::deployer::ApplicationSet;
use regex_lite::{Captures, Regex};

use super::locate;
use crate::sources::gitops::application_source::merge_patch;
use crate::sources::gitops::support::Support;
use crate::sources::gitops::{Document, Reader};

/// Argo CD's own functions, as templates. `slugify` has no arguments here, and cuts nothing short.
const FUNCTIONS: &str = concat!(
    r#"{{define "normalize"}}{{regexReplaceAll "[^a-z0-9.-]" (lower .) "-" | trunc 253 | trimAll "-."}}{{end}}"#,
    r#"{{define "slugify"}}{{$slug := regexReplaceAll "[.-]+" (include "normalize" .) "-"}}"#,
    r#"{{if gt (len $slug) 50}}{{fail "slugify would cut a name short"}}{{end}}{{$slug}}{{end}}"#,
);

/// One ApplicationSet that is being expanded.
pub struct Expansion<'a> {
    pub set: &'a Document,
    pub reader: &'a Reader,
    pub support: &'a Support<'a>,
}

impl Expansion<'_> {
    /// Whether its templates are Go's. Otherwise a tag is one key, and parameters are flat.
    pub fn is_go(&self) -> bool {
        self.set.spec().get("goTemplate").as_bool() == Some(true)
    }

    pub fn applications(&self) -> Result<Vec<Node>> {
        let mut applications: Vec<Node> = Vec::new();
        for generator in self.set.spec().get("generators").items() {
            let mut template = self.set.spec().get("template").clone();
            for (_, settings) in generator.entries().filter(|(_, settings)| settings.has("template")) {
                lay_over(&mut template, settings.get("template"));
            }
            for parameters in self.parameters(generator)? {
                let application = self.application(&template, &parameters)?;
                let name = application.at("metadata.name");
                if name.text().is_empty() || applications.iter().any(|other| other.at("metadata.name") == name) {
                    return Err(Diagnostic::error(format!(
                        "it makes an Application \"{}\" twice, or one without a name",
                        name.text()
                    ))
                    .into());
                }
                applications.push(application);
            }
        }
        Ok(applications)
    }

    fn application(&self, template: &Node, parameters: &Node) -> Result<Node> {
        let (spec, mut application) = (self.set.spec(), self.render(template, parameters)?);
        let preserves = spec.at("syncPolicy.preserveResourcesOnDeletion").as_bool() == Some(true);
        if !preserves && application.at("metadata.finalizers").is_empty() {
            application.entry("metadata").set("finalizers", vec![Node::from(ApplicationSet::FINALIZER)]);
        }
        if let Some(text) = spec.get("templatePatch").as_str() {
            let mut patch = yaml::load_text("templatePatch", &self.text(text, parameters)?)?;
            locate(&mut patch, parameters, spec.get("templatePatch"));
            patch.remove_at("spec.project");
            let finalizers =
                [application.at("metadata.finalizers").items(), patch.at("metadata.finalizers").items()].concat();
            if !patch.is_null() {
                merge_patch(&mut application, patch);
            }
            application.entry("metadata").set("finalizers", finalizers);
        }
        application.set("apiVersion", self.set.node.get("apiVersion").clone());
        application.set("kind", Node { origin: self.set.node.get("kind").origin.clone(), .."Application".into() });
        application.entry("metadata").set("namespace", self.set.node.at("metadata.namespace").clone());
        Ok(application)
    }

    /// Each string and each key of `template` is rendered by itself, and stays a string.
    pub fn render(&self, template: &Node, parameters: &Node) -> Result<Node> {
        let value = match &template.value {
            Value::Str(text) if text.contains("{{") => {
                let mut rendered = Node::from(self.text(text, parameters)?);
                locate(&mut rendered, parameters, template);
                return Ok(rendered);
            }
            Value::List(items) => {
                Node::from(items.iter().map(|item| self.render(item, parameters)).collect::<Result<Vec<_>>>()?)
            }
            Value::Map(_) => {
                let entries = template.entries().filter(|(_, child)| !child.is_null());
                let render = |(key, child)| Ok((self.text(key, parameters)?, self.render(child, parameters)?));
                Node::from_entries(entries.map(render).collect::<Result<Vec<_>>>()?)
            }
            _ => return Ok(template.clone()),
        };
        Ok(Node { origin: template.origin.clone(), ..value })
    }

    pub fn text(&self, text: &str, parameters: &Node) -> Result<String> {
        static TAG: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{(.*?)\}\}").expect("it is valid"));
        static CALL: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(\{\{-?|[|(])\s*(normalize|slugify)\b").expect("it is valid"));
        if !text.contains("{{") {
            return Ok(text.to_owned());
        }
        if !self.is_go() {
            // A tag that names no parameter stays as it is written.
            let value = |tag: &Captures<'_>| parameters.get(tag[1].trim()).as_str().unwrap_or(&tag[0]).to_owned();
            return Ok(TAG.replace_all(text, value).into_owned());
        }
        let template = format!("{FUNCTIONS}{}", CALL.replace_all(text, "$1 include \"$2\""));
        let rendered = poolctl_chart::run_plain_template(&template, parameters)?;
        let is_strict = |option: &Node| matches!(option.text(), "missingkey=error" | "missingkey=zero");
        if rendered.contains("<no value>") && self.set.spec().get("goTemplateOptions").items().iter().any(is_strict) {
            return Err(Diagnostic::error("a template reads a parameter that is not set").into());
        }
        Ok(rendered)
    }
}

/// What a generator's own template sets wins, and the set's fills the gaps.
fn lay_over(template: &mut Node, own: &Node) {
    for (key, value) in own.entries().filter(|(_, value)| !value.is_empty()) {
        if value.as_map().is_some() && key != "valuesObject" {
            lay_over(template.entry(key), value);
        } else {
            template.set(key, value.clone());
        }
    }
}

/// `tree` as one map of strings, with a dot between the steps of each key.
pub fn flat(tree: &Node) -> Node {
    let mut flat = Node::map();
    let mut waiting = vec![(String::new(), tree)];
    while let Some((key, node)) = waiting.pop() {
        let child_key = |step: &str| if key.is_empty() { step.to_owned() } else { format!("{key}.{step}") };
        waiting.extend(node.entries().map(|(step, child)| (child_key(step), child)));
        waiting.extend(node.items().iter().enumerate().map(|(at, item)| (child_key(&at.to_string()), item)));
        if !node.is_collection() {
            flat.set(&key, Node { origin: node.origin.clone(), ..go::print(node).into() });
        }
    }
    flat
}
