//! The Helm sources of an Argo CD Application.

use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

use super::charts::ChartReference;
use super::document::{self, Document};
use super::resource::{self, PendingRelease};
use super::{Context, Outcome, support, values_from};
use crate::sources::{disk, embedded};
use crate::values::{self, Layer, Resource, SetFlag, SetKind, Unresolved};

/// With `sources`, `source` is ignored.
pub(super) fn sources(application: &Document) -> &[Node] {
    match application.spec().get("sources").items() {
        [] => std::slice::from_ref(application.spec().get("source")),
        several => several,
    }
}

/// Whether a source is rendered by Helm.
pub(super) fn is_helm(source: &Node, reader: &super::Reader<'_>) -> Result<bool> {
    if source.has("chart") || source.has("helm") {
        return Ok(true);
    }
    let is_told = ["kustomize", "directory", "plugin"].iter().any(|key| source.has(key));
    Ok(!is_told
        && source.has("path")
        && reader.local_chart(source.get("path").text(), source.get("repoURL").text())?.is_some())
}

pub(super) fn names(application: &Document, source: &Node) -> Resource {
    let or = |own: &Node, usual: &Node| if own.text().is_empty() { usual.clone() } else { own.clone() };
    Resource::new(
        or(source.at("helm.releaseName"), application.node.at("metadata.name")),
        or(source.at("helm.namespace"), application.spec().at("destination.namespace")),
    )
}

pub(super) fn read(application: &Document, context: &Context<'_>) -> Result<Vec<Outcome>> {
    let mut outcomes = Vec::new();
    for source in sources(application) {
        if is_helm(source, context.reader)? {
            outcomes.extend(Source { application, node: source, context }.read()?);
        }
    }
    Ok(outcomes)
}

struct Source<'a> {
    application: &'a Document,
    node: &'a Node,
    context: &'a Context<'a>,
}

impl Source<'_> {
    fn read(&self) -> Result<Option<Outcome>> {
        let helm = self.node.get("helm");
        let mut own = resource::own_layer(self.application)?;
        if self.application.spec().has("sources") || !helm.has("valuesObject") {
            let text_or_object = if helm.get("valuesObject").is_null() {
                embedded::first(helm.get("values"))?
            } else {
                helm.get("valuesObject").clone()
            };
            own = Layer { values: document::as_values(&text_or_object, "helm.values")?, resource: None, place: None };
        }
        let mut pending = PendingRelease {
            resource: names(self.application, self.node),
            chart: self.chart()?,
            beneath: Vec::new(),
            own,
        };
        match self.add_values(&mut pending) {
            Ok(()) => pending.finish(self.context),
            // Another application's faults are not ours to report.
            Err(error) => pending.finish(self.context)?.map_or(Ok(None), |_| Err(error)),
        }
    }

    fn chart(&self) -> Result<ChartReference> {
        let (url, revision) = (self.node.get("repoURL").text(), self.node.get("targetRevision"));
        let destination = self.application.spec().get("destination");
        let helm = self.node.get("helm");
        let source = [url.into(), revision.clone(), destination.get("server").clone(), destination.get("name").clone()];
        let source = [&source[..], &[helm.get("kubeVersion").clone(), helm.get("apiVersions").clone()]].concat().into();
        let Some(name) = self.node.get("chart").as_str() else {
            let path = self.node.get("path");
            let folder = self.context.reader.local_chart(path.text(), url)?;
            return Ok(ChartReference {
                name: path.text().to_owned(),
                folder,
                source,
                node: path.clone(),
                ..ChartReference::default()
            });
        };
        // Argo CD writes an OCI registry without its scheme.
        let repository = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
        let version = support::text_of(revision);
        Ok(ChartReference {
            name: name.to_owned(),
            version,
            repository: Some(repository),
            source,
            node: revision.clone(),
            ..ChartReference::default()
        })
    }

    /// Files come first, then the inline values, then the parameters.
    fn add_values(&self, pending: &mut PendingRelease) -> Result<()> {
        let helm = self.node.get("helm");
        for name in helm.get("valueFiles").items() {
            let Some(files) = self.files(name, pending)? else { continue };
            if files.is_empty() && helm.get("ignoreMissingValueFiles").as_bool() != Some(true) {
                let error = Diagnostic::error(format!("there is no values file {}", text::brief(name.text())));
                return Err(error.key("helm.valueFiles").at(name.span()).into());
            }
            for file in files {
                let values = yaml::load_one(&self.context.reader.disk.source(&file, SourceKind::Values)?)?;
                pending.beneath.push(document::as_values(&values, "helm.valueFiles")?);
            }
        }
        let mut parameters = Vec::new();
        for parameter in helm.get("parameters").items() {
            let kind =
                if parameter.get("forceString").as_bool() == Some(true) { SetKind::String } else { SetKind::Typed };
            let value = parameter.get("value");
            parameters.push((kind, parameter, escaped(&self.with_environment(&support::text_of(value), pending))));
        }
        for parameter in helm.get("fileParameters").items() {
            if let Some(file) = self.files(parameter.get("path"), pending)?.and_then(|mut files| files.pop()) {
                parameters.push((SetKind::File, parameter, escaped(&file.to_string_lossy())));
            }
        }
        if !parameters.is_empty() {
            parameters.sort_by_key(|(kind, _, _)| *kind);
            self.set(&parameters, pending)?;
        }
        for values in pending.beneath.iter_mut().chain([&mut pending.own.values]) {
            pending.resource.unresolved.extend(self.application.variables.settle(values));
        }
        Ok(())
    }

    /// A parameter may change an item of a list that a file gave, so it needs all the values in one layer.
    fn set(&self, parameters: &[(SetKind, &Node, String)], pending: &mut PendingRelease) -> Result<()> {
        let mut all = Node::map();
        for layer in pending.beneath.drain(..).chain([std::mem::take(&mut pending.own.values)]) {
            values::overlay(&mut all, layer);
        }
        let read_file =
            |name: &str| Ok(self.context.reader.disk.source(Path::new(name), SourceKind::Values)?.text.clone());
        for (kind, parameter, value) in parameters {
            SetFlag::new(*kind, &format!("{}={value}", parameter.get("name").text()))
                .apply(&mut all, &read_file, &mut 0)?;
            values_from::adopt_origin(&mut all, parameter.get(if *kind == SetKind::File { "path" } else { "value" }));
        }
        pending.own = Layer { values: all, resource: None, place: None };
        Ok(())
    }

    /// The files that `name` stands for; nothing, if they are not in this repository.
    fn files(&self, name: &Node, pending: &mut PendingRelease) -> Result<Option<Vec<PathBuf>>> {
        let reader = self.context.reader;
        let path = self.with_environment(name.text(), pending);
        let referred = sources(self.application).iter().find_map(|source| {
            let rest = path.strip_prefix(&format!("${}/", source.get("ref").as_str()?))?;
            Some((source, rest))
        });
        let mut unread = Unresolved::new(format!("the values file {}", text::brief(&path)), String::new()).at(name);
        let found = match (referred, &pending.chart.folder) {
            (Some((source, rest)), _) => {
                unread.fingerprint = support::fingerprint(source);
                let files = reader.disk.matches(&reader.root(), rest)?;
                // The revision that the file is taken from may change, and this one stay.
                pending.resource.unresolved.push(unread.clone().about("values source").presumed().quiet());
                let is_here =
                    !files.is_empty() || reader.is_this_repository(source.get("repoURL").text()) == Some(true);
                if is_here { Some(files) } else { None }
            }
            _ if path.contains("://") => None,
            (None, Some(_)) if path.starts_with('/') => Some(reader.disk.matches(&reader.root(), &path[1..])?),
            (None, Some(folder)) => Some(reader.disk.matches(&disk::normal(folder), &path)?),
            // The chart's own defaults are always beneath the rest.
            (None, None) if path == "values.yaml" => return Ok(None),
            (None, None) => None,
        };
        if found.is_none() {
            pending.resource.unresolved.push(unread.help("it is not in this repository: pass a copy with -f"));
        }
        Ok(found)
    }

    /// `text` with the variables of Argo CD's build environment that the Application itself settles.
    fn with_environment(&self, text: &str, pending: &mut PendingRelease) -> String {
        let known = [
            ("ARGOCD_APP_NAME", self.application.name()),
            ("ARGOCD_APP_NAMESPACE", self.application.spec().at("destination.namespace").text()),
            ("ARGOCD_APP_SOURCE_PATH", self.node.get("path").text()),
            ("ARGOCD_APP_SOURCE_TARGET_REVISION", self.node.get("targetRevision").text()),
        ];
        let mut text = text.to_owned();
        // Backwards, as the first name starts the second.
        for (name, value) in known.into_iter().rev() {
            text = text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value);
        }
        if text.contains("ARGOCD_") && text.contains('$') {
            // The others, such as the commit, differ at every sync.
            let what = format!("Argo CD's variable in `{}`", text::brief(&text));
            let fingerprint = self.context.reader.disk.name(Path::new(""));
            pending.resource.unresolved.push(Unresolved::new(what, fingerprint).help("write its value in its place"));
        }
        text
    }
}

/// A value as Argo CD passes it to `--set`: a comma is no separator, except in a list.
fn escaped(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    value.replace("\\,", ",").replace(',', "\\,")
}
