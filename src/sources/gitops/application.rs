//! The Helm sources of an Argo CD Application.

use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

use super::application_source::{self, Tool};
use super::charts::ChartReference;
use super::document::{self, Document};
use super::resource::{self, PendingRelease};
use super::{Context, Outcome, support, values_from};
use crate::sources::{disk, embedded};
use crate::values::{self, ChartView, Layer, Resource, SetFlag, SetKind, Unresolved};

/// The helm-secrets plugin decrypts a values file whose name starts so. Its keys are in the clear.
pub const SECRETS_PLUGIN: &str = "secrets://";

pub(super) fn names(application: &Document, source: &Node) -> Resource {
    let or = |own: &Node, usual: &Node| if own.text().is_empty() { usual.clone() } else { own.clone() };
    Resource::new(
        or(source.at("helm.releaseName"), application.node.at("metadata.name")),
        or(source.at("helm.namespace"), application.spec().at("destination.namespace")),
    )
}

pub(super) fn read(application: &Document, context: &Context<'_>) -> Result<Vec<Outcome>> {
    let (sources, mut outcomes) = (application_source::all(application, context.reader)?, Vec::new());
    for node in &sources {
        if application_source::tool(node, context.reader)? == Tool::Helm {
            outcomes.extend(HelmSource { application, node, sources: &sources, context }.read()?);
        }
    }
    Ok(outcomes)
}

/// One source of an Application that Helm renders.
struct HelmSource<'a> {
    application: &'a Document,
    node: &'a Node,
    /// All the sources, as this one may take values files from another.
    sources: &'a [Node],
    context: &'a Context<'a>,
}

impl HelmSource<'_> {
    fn read(&self) -> Result<Option<Outcome>> {
        let helm = self.node.get("helm");
        let mut own = resource::own_layer(self.application)?;
        if own.place.is_none() || helm.get("valuesObject") != self.application.spec().at("source.helm.valuesObject") {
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
        pending.resource.view = ChartView {
            kube_version: support::text_of(helm.get("kubeVersion")),
            api_versions: helm.get("apiVersions").items().iter().map(support::text_of).collect(),
            skips_schema: helm.get("skipSchemaValidation").as_bool() == Some(true),
            ..ChartView::default()
        };
        match self.add_values(&mut pending) {
            Ok(()) => pending.finish(self.application, self.context),
            Err(error) => pending.fail(error, self.application, self.context),
        }
    }

    fn chart(&self) -> Result<ChartReference> {
        let (url, revision) = (self.node.get("repoURL").text(), self.node.get("targetRevision"));
        let source = application_source::revision_of(self.node);
        let (version, node) = (support::text_of(revision), revision.clone());
        if let Some((registry, name)) =
            url.trim_end_matches('/').rsplit_once('/').filter(|_| url.starts_with("oci://") && !self.node.has("chart"))
        {
            let repository = Some(registry.to_owned());
            return Ok(ChartReference {
                name: name.to_owned(),
                version,
                repository,
                source,
                node,
                ..ChartReference::default()
            });
        }
        let Some(name) = self.node.get("chart").as_str() else {
            let (reader, path) = (self.context.reader, self.node.get("path"));
            let folder = reader.local_chart(path.text(), url)?;
            let is_pinned_elsewhere = folder
                .as_ref()
                .is_some_and(|folder| !reader.is_as_in_source(folder, url, application_source::pin_of(self.node)));
            let (name, node) = (path.text().to_owned(), path.clone());
            return Ok(ChartReference { name, folder, source, is_pinned_elsewhere, node, ..ChartReference::default() });
        };
        // Argo CD writes an OCI registry without its scheme.
        let repository = if url.contains("://") { url.to_owned() } else { format!("oci://{url}") };
        Ok(ChartReference {
            name: name.to_owned(),
            version,
            repository: Some(repository),
            source,
            node,
            ..ChartReference::default()
        })
    }

    fn add_values(&self, pending: &mut PendingRelease) -> Result<()> {
        let own = pending.own.clone();
        if self.add_documents(pending, usize::MAX)? {
            let (resource, chart) = (pending.resource.clone(), self.chart()?);
            let mut in_helm_3 = PendingRelease { resource, chart, beneath: Vec::new(), own };
            self.add_documents(&mut in_helm_3, 1)?;
            pending.resource.in_helm_3 = Some(in_helm_3.values());
        }
        Ok(())
    }

    /// Files come first, then the inline values, then the parameters. It tells whether a file has several documents.
    fn add_documents(&self, pending: &mut PendingRelease, most_documents: usize) -> Result<bool> {
        let (helm, mut has_several) = (self.node.get("helm"), false);
        for name in helm.get("valueFiles").items() {
            let Some(files) = self.files(name, pending)? else { continue };
            if files.is_empty() && helm.get("ignoreMissingValueFiles").as_bool() != Some(true) {
                let path = name.text().trim_start_matches(SECRETS_PLUGIN);
                let error = Diagnostic::error(format!("there is no values file {}", text::brief(path)));
                return Err(error.key("helm.valueFiles").at(name.span()).into());
            }
            for file in files {
                let source = self.context.reader.disk.source(&file, SourceKind::Values)?;
                let documents = yaml::load(&source, &mut Vec::new())?;
                has_several |= documents.len() > 1;
                for mut values in documents.into_iter().take(most_documents) {
                    // SOPS writes this anew whenever it saves the file.
                    values.node.remove("sops");
                    pending.beneath.push(document::as_values(&values.node, "helm.valueFiles")?);
                }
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
        Ok(has_several)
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
        let written = name.text().strip_prefix(SECRETS_PLUGIN).unwrap_or(name.text());
        let referred = self.sources.iter().find_map(|source| {
            let rest = written.strip_prefix(&format!("${}/", source.get("ref").as_str()?))?;
            Some((source, rest))
        });
        let path = self.with_environment(referred.map_or(written, |(_, rest)| rest), pending);
        let mut unread = Unresolved::new(format!("the values file {}", text::brief(&path)), String::new()).at(name);
        let found = match (referred, &pending.chart.folder) {
            (Some((source, _)), _) => {
                unread.fingerprint = support::fingerprint(&application_source::revision_of(source));
                let files = reader.disk.matches(&reader.root(), &path)?;
                // The revision that the file is taken from may change, and this one stay.
                let of_source = Unresolved { what: "the source of its values files".to_owned(), ..unread.clone() };
                pending.resource.unresolved.push(of_source.about("values source").presumed().quiet());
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
            pending
                .resource
                .unresolved
                .push(unread.of_values().help("it is not in this repository: pass a copy with -f"));
        }
        Ok(found)
    }

    /// `text` with the variables of Argo CD's build environment replaced.
    fn with_environment(&self, text: &str, pending: &mut PendingRelease) -> String {
        let expanded = application_source::expand(text, self.application, self.node);
        if text.contains("ARGOCD_APP_REVISION") || text.contains("$KUBE_") || text.contains("${KUBE_") {
            // The commit differs at every sync, and so between the sides.
            let what = format!("Argo CD's variable in `{}`", text::brief(text));
            let fingerprint =
                if text.contains("REVISION") { self.context.reader.disk.name(Path::new("")) } else { String::new() };
            pending.resource.unresolved.push(Unresolved::new(what, fingerprint).help("write its value in its place"));
        }
        expanded
    }
}

/// A value as Argo CD passes it to `--set`: a comma is no separator, except in a list.
fn escaped(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    value.replace("\\,", ",").replace(',', "\\,")
}
