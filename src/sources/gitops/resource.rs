//! What all resources that hold a release have in common, and Cozystack's own.

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::{Node, Value};

use super::charts::{ChartReference, Choice};
use super::document::{self, Document};
use super::kinds::{
    APPLICATION, APPLICATION_SET, HELM_RELEASE, KUBERNETES, KUBERNETES_NODES, KUSTOMIZATION, RESOURCE_SET,
};
use super::support::Held;
use super::values_from::PLATFORM_SECRET;
use super::{Context, Outcome, application, helm_release, support};
use crate::render::profile::Chart;
use crate::sources::embedded;
use crate::values::{self, Layer, LayerPlace, Resource, Unresolved};
use poolctl_planner::deployer::{Application, Deployer, HelmRelease, Kustomization};
use poolctl_planner::{Form, Release, ReleaseId};
use std::sync::Arc;

/// The releases of one resource. One that only leads to other documents has none.
pub(super) fn read(document: &Document, context: &Context<'_>, warnings: &mut Warnings) -> Result<Vec<Outcome>> {
    if document.name().is_empty() {
        let error = Diagnostic::error("the resource needs a name, as a string").key("metadata.name");
        return Err(error.at(document.node.get("kind").span()).into());
    }
    match document.kind() {
        KUBERNETES | KUBERNETES_NODES => Ok(vec![cozystack(document, context, warnings)?]),
        HELM_RELEASE => Ok(Vec::from_iter(helm_release::read(document, context, warnings)?)),
        APPLICATION => application::read(document, context),
        _ => Ok(Vec::new()),
    }
}

/// The values that a document itself has: all of a plain one, and a resource's own without what it refers to.
pub fn own_layer(document: &Document) -> Result<Layer> {
    let keys: &[&str] = match document.kind() {
        _ if !document.is_object() => &[],
        HELM_RELEASE => &["spec", "values"],
        APPLICATION => &["spec", "source", "helm", "valuesObject"],
        _ => &["spec"],
    };
    let values = keys.iter().fold(&document.node, |node, key| node.get(key));
    // An Application's other forms win over this one, or would lose to it once it is written.
    let is_elsewhere = document.kind() == APPLICATION && (values.is_null() || document.spec().has("sources"));
    let number = if is_elsewhere { None } else { document.number };
    Ok(Layer {
        values: document::as_values(values, &keys.join("."))?,
        resource: if document.is_object() { Some(names(document)) } else { None },
        place: number.map(|document| LayerPlace { document, keys }),
    })
}

/// The name and namespace of a resource's release.
fn names(document: &Document) -> Resource {
    let (name, namespace) = (document.node.at("metadata.name"), document.node.at("metadata.namespace"));
    let of_chart = |chart: Chart| Resource {
        chart: Some(chart.name()),
        is_application: true,
        ..Resource::new(prefixed(chart.name(), name), namespace.clone())
    };
    match document.kind() {
        KUBERNETES => of_chart(Chart::Cluster),
        KUBERNETES_NODES => of_chart(Chart::Pool),
        HELM_RELEASE => helm_release::names(document),
        APPLICATION => application::names(document, document.spec().get("source")),
        _ => Resource::new(name.clone(), namespace.clone()),
    }
}

/// The release `id` of a document, with what applies it. Cozystack makes a HelmRelease of each of its own resources.
pub(super) fn release_of(document: &Document, id: ReleaseId, form: Form) -> Release {
    let resource = document.object();
    let deployer: Arc<dyn Deployer> = match document.kind() {
        KUSTOMIZATION | RESOURCE_SET => Arc::new(Kustomization(Some(resource))),
        APPLICATION | APPLICATION_SET => Arc::new(Application(resource)),
        _ => Arc::new(HelmRelease(resource)),
    };
    Release::new(id, form, deployer)
}

pub(super) fn id(document: &Document) -> ReleaseId {
    id_of(&names(document))
}

fn id_of(resource: &Resource) -> ReleaseId {
    ReleaseId { namespace: resource.namespace.text().to_owned(), name: resource.release.text().to_owned() }
}

pub(super) fn prefixed(prefix: &str, name: &Node) -> Node {
    Node { value: Value::Str(format!("{prefix}-{}", name.text())), origin: name.origin.clone() }
}

fn cozystack(document: &Document, context: &Context<'_>, warnings: &mut Warnings) -> Result<Outcome> {
    warn_misplaced(document, "spec", warnings);
    let mut own = own_layer(document)?;
    let mut resource = names(document);
    resource.unresolved = document.variables.settle(&mut own.values);
    resource.files = resource.chart.and_then(|chart| context.reader.chart_sources.for_any_version(chart));
    let mut layers = Vec::new();
    // The platform gives this Secret to the HelmRelease that it makes of the resource.
    if !context.has_platform
        && let Held::Data(data) = context.support.held("Secret", document.namespace(), PLATFORM_SECRET)?
    {
        layers.push(document::as_values(&embedded::first(data.plain.get("values.yaml"))?, PLATFORM_SECRET)?);
    }
    Ok(release(resource, layers, own))
}

/// Values under the wrong key would leave the release with its defaults. `home` is the right one.
pub(super) fn warn_misplaced(document: &Document, home: &str, warnings: &mut Warnings) {
    let is_usual = |key: &str| ["apiVersion", "kind", "metadata", "spec", "status", "sops"].contains(&key);
    let mut strays: Vec<(&str, &Node)> = document.node.entries().filter(|(key, _)| !is_usual(key)).collect();
    if home != "spec" {
        let is_near_miss = |key: &str| {
            key == "nodeGroups" || (key != "values" && text::nearest(key, ["values", "valuesFrom"]) == Some("values"))
        };
        strays.extend(document.spec().entries().filter(|(key, _)| is_near_miss(key)));
    }
    for (key, node) in strays {
        let warning = Diagnostic::warning(format!("unknown key \"{}\" is ignored", text::brief(key)));
        warnings.push(warning.at(node.key_span()).help(format!("values go under {home}")));
    }
}

/// A release of `own` values, laid over those `beneath`.
fn release(resource: Resource, beneath: Vec<Node>, own: Layer) -> Outcome {
    let bare = Resource::new(resource.release.clone(), resource.namespace.clone());
    let mut layers: Vec<Layer> =
        beneath.into_iter().map(|values| Layer { values, resource: Some(bare.clone()), place: None }).collect();
    layers.push(Layer { resource: Some(resource), ..own });
    Outcome::Release(layers)
}

/// A release of a named chart, as far as it has been read.
pub(super) struct PendingRelease {
    pub resource: Resource,
    pub chart: ChartReference,
    pub beneath: Vec<Node>,
    pub own: Layer,
}

impl PendingRelease {
    fn values(&self) -> Node {
        let mut all = Node::map();
        for layer in self.beneath.iter().chain([&self.own.values]) {
            values::overlay(&mut all, layer.clone());
        }
        all
    }

    /// Finds what renders it; nothing, if it has nothing to do with machines.
    pub fn finish(mut self, context: &Context<'_>) -> Result<Option<Outcome>> {
        let (values, chart_sources) = (self.values(), context.reader.chart_sources);
        let choice = chart_sources.choose(&self.chart, self.resource.release.text(), &values, context.reader.disk)?;
        let unread = self.chart.unresolved();
        // Where the chart is a guess, there is no telling which values it reads.
        let guessed = |unread: Unresolved| {
            let fingerprint = [unread.fingerprint.as_str(), &support::fingerprint(&values)].join("\n");
            Unresolved { fingerprint, ..unread }
        };
        match choice {
            Choice::Files { files, is_exact } => {
                self.resource.files = Some(files);
                if !is_exact {
                    // Its values files are read, so only where it comes from is in doubt.
                    self.chart.values_files.clear();
                    self.resource.unresolved.push(self.chart.unresolved().presumed().quiet());
                }
            }
            Choice::Profile(chart) => {
                self.resource.chart = chart.map(Chart::name);
                let is_meant = self.chart.is_built_in() || values.has("poolctl") || chart_sources.is_overridden;
                self.resource.unresolved.push(if !is_meant {
                    guessed(unread).quiet()
                } else if chart_sources.profile_is_like(&self.chart, &values) {
                    unread.presumed().quiet()
                } else {
                    unread.quiet()
                });
            }
            Choice::Missing | Choice::Unrelated if chart_sources.is_overridden && context.is_alone => {
                self.resource.unresolved.push(unread.presumed().quiet());
            }
            Choice::Missing => {
                let patches = support::fingerprint(&self.resource.post_renderers.clone().into());
                let mut unresolved =
                    vec![guessed(Unresolved { fingerprint: unread.fingerprint.clone() + &patches, ..unread })];
                unresolved.extend(self.resource.unresolved.iter().cloned().map(Unresolved::quiet));
                return Ok(Some(Outcome::Unread { id: id_of(&self.resource), unresolved }));
            }
            Choice::Unrelated => return Ok(None),
        }
        Ok(Some(release(self.resource, self.beneath, self.own)))
    }
}
