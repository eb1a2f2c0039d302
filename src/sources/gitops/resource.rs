//! What all resources that hold a release have in common, and Cozystack's own.

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::{Node, Value};

use super::charts::{ChartReference, Choice};
use super::document::{self, Document};
use super::kinds::{APP, APPLICATION, CLUSTER_DEPLOYMENT, HELM_RELEASE, KUBERNETES, KUBERNETES_NODES};
use super::support::Held;
use super::values_from::PLATFORM_SECRET;
use super::{Context, Outcome, application, helm_release, operators, support};
use crate::render::profile::BuiltInChart;
use crate::sources::embedded;
use crate::sources::inventory::{Content, Declared};
use crate::values::{self, Layer, LayerPlace, Resource, Unresolved};
use poolctl_planner::{Form, Release, ReleaseId, deployer};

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
        CLUSTER_DEPLOYMENT => Ok(Vec::from_iter(operators::cluster_deployment(document, context)?)),
        APP => Ok(Vec::from_iter(operators::app(document, context)?)),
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
    let of_chart = |chart: BuiltInChart| Resource {
        chart: Some(chart.name()),
        is_application: true,
        ..Resource::new(prefixed(chart.name(), name), namespace.clone())
    };
    match document.kind() {
        KUBERNETES => of_chart(BuiltInChart::Cluster),
        KUBERNETES_NODES => of_chart(BuiltInChart::Pool),
        HELM_RELEASE => helm_release::names(document),
        APPLICATION => application::names(document, document.spec().get("source")),
        _ => Resource::new(name.clone(), namespace.clone()),
    }
}

/// The release `id` of a document, with what applies it.
pub(super) fn release_of(document: &Document, id: ReleaseId, form: Form) -> Release {
    Release::new(id, form, deployer::of(document.object()))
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
    let chart = resource.chart.unwrap_or_default();
    Ok(release(resource, layers, own, chart))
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
fn release(resource: Resource, beneath: Vec<Node>, own: Layer, chart: &str) -> Outcome {
    let bare = Resource::new(resource.release.clone(), resource.namespace.clone());
    let mut layers: Vec<Layer> =
        beneath.into_iter().map(|values| Layer { values, resource: Some(bare.clone()), place: None }).collect();
    layers.push(Layer { resource: Some(resource), ..own });
    Outcome::Release(layers, chart.to_owned())
}

/// A release of a named chart, as far as it has been read.
pub(super) struct PendingRelease {
    pub resource: Resource,
    pub chart: ChartReference,
    pub beneath: Vec<Node>,
    pub own: Layer,
}

impl PendingRelease {
    pub fn values(&self) -> Node {
        let mut all = Node::map();
        for layer in self.beneath.iter().chain([&self.own.values]) {
            values::overlay(&mut all, layer.clone());
        }
        all
    }

    /// A text that changes with its values, and with what is done to its objects afterwards.
    fn fingerprint(&self, values: &Node) -> String {
        let Resource { post_renderers, view, in_helm_3, .. } = &self.resource;
        text::fingerprint(&(
            support::fingerprint(values),
            in_helm_3.as_ref().map(support::fingerprint),
            support::fingerprint(&post_renderers.clone().into()),
            format!("{view:?}"),
        ))
    }

    /// Finds what renders it; nothing, if it is an add-on and those are not wanted.
    pub fn finish(mut self, document: &Document, context: &Context<'_>) -> Result<Option<Outcome>> {
        let (values, sources) = (self.values(), &context.reader.chart_sources);
        self.resource.unresolved.extend(unresolved_settings(document));
        let unread = self.chart.unresolved();
        // Where the chart is not the one that is deployed, there is no telling which values it reads.
        let own = self.fingerprint(&values);
        let with_values =
            |unread: Unresolved| Unresolved { fingerprint: unread.fingerprint.clone() + &own, ..unread }.quiet();
        let choice = match sources.choose(&self.chart, self.resource.release.text(), &values, &context.reader.disk) {
            Ok(choice) => choice,
            Err(error) => return Ok(Some(self.unrendered(document, with_values(unread), Some(error)))),
        };
        let doubt = match choice {
            Choice::Files { files, is_exact } => {
                let is_in_repository = self.chart.folder.as_ref() == Some(&files.path);
                self.resource.files = Some(files);
                // Its values files are read, so only where it comes from is in doubt.
                self.chart.values_files.clear();
                match (is_exact, is_in_repository) {
                    (true, _) => None,
                    (false, true) if self.chart.is_pinned_elsewhere => {
                        Some(with_values(self.chart.unresolved_source()))
                    }
                    (false, true) => Some(self.chart.unresolved_source().presumed()),
                    (false, false) => Some(self.chart.unresolved().presumed()),
                }
            }
            Choice::Profile(chart) => {
                self.resource.chart = chart.map(BuiltInChart::name);
                Some(if sources.profile_is_like(&self.chart, &values) { unread.presumed() } else { unread })
            }
            Choice::Missing if sources.is_overridden && context.is_alone => Some(unread.presumed()),
            Choice::Missing => {
                // A plan says so when it matters. Any other command leaves the release out, which the user should know.
                let is_quiet = sources.is_for_plan || sources.unrelated.has_chart(self.chart.short_name());
                return Ok(Some(self.unrendered(document, Unresolved { is_quiet, ..with_values(unread) }, None)));
            }
            Choice::AddOn => return Ok(None),
        };
        self.resource.unresolved.extend(doubt.map(Unresolved::quiet));
        Ok(Some(release(self.resource, self.beneath, self.own, self.chart.short_name())))
    }

    /// The same for a release whose values have a fault. That of a chart which is not at hand is no more than unread.
    pub fn fail(mut self, error: Error, document: &Document, context: &Context<'_>) -> Result<Option<Outcome>> {
        let fault = Unresolved::new(format!("its values ({error})"), support::fingerprint(document.spec()));
        self.resource.unresolved.push(fault.about("fault").help("mend that"));
        match self.finish(document, context)? {
            Some(Outcome::Release(..)) => Err(error),
            other => Ok(other),
        }
    }

    /// It as a release without a chart, which `error` may have kept from being fetched.
    fn unrendered(self, document: &Document, chart: Unresolved, error: Option<Error>) -> Outcome {
        let release = release_of(document, id_of(&self.resource), Form::Values);
        let mut declared =
            Declared::new(release, document.folders.clone(), error.map_or(Content::Unread, Content::Failed));
        declared.inputs = Some(format!("{}{}", chart.what, chart.fingerprint));
        declared.chart_name = self.chart.short_name().to_owned();
        declared.unresolved =
            [chart].into_iter().chain(self.resource.unresolved.into_iter().map(Unresolved::quiet)).collect();
        Outcome::Other(declared.into())
    }
}

/// The variables that are left in a resource outside its values, where they may choose its chart or its cluster.
pub(super) fn unresolved_settings(document: &Document) -> Vec<Unresolved> {
    let mut spec = document.spec().clone();
    for key in ["values", "postRenderers", "source", "sources", "config", "patches", "postBuild", "interval", "timeout"]
    {
        spec.remove(key);
    }
    document
        .variables
        .settle(&mut spec)
        .into_iter()
        .map(|one| Unresolved { path: None, placeholder: None, ..one }.quiet())
        .collect()
}
