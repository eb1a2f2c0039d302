//! The clusters that another operator renders from a chart: k0rdent's ClusterDeployment, and Giant Swarm's App.

use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::GroupKind;

use super::charts::ChartReference;
use super::document::{self, Document};
use super::kinds::{CATALOG, CLUSTER_TEMPLATE, CREDENTIAL};
use super::resource::PendingRelease;
use super::support::{self, Held};
use super::{Context, Outcome, helm_release};
use crate::sources::embedded;
use crate::values::{Layer, Resource, Unresolved};

/// The fields of a ClusterDeployment from which kcm makes values that poolctl can't work out.
const COMPUTED: [&str; 4] = ["clusterAuth", "auditPolicy", "dataSource", "ipamClaim"];

/// Where an App's `config` and `userConfig` stand among its `extraConfigs`, each after those of the same priority.
const CONFIG_PRIORITY: i64 = 50;
const USER_PRIORITY: i64 = 100;
const USUAL_PRIORITY: i64 = 25;

fn own(values: Node) -> Layer {
    Layer { values, resource: None, place: None }
}

/// kcm installs the chart of a ClusterTemplate with `spec.config`, and a few values of its own.
pub(super) fn cluster_deployment(document: &Document, context: &Context<'_>) -> Result<Option<Outcome>> {
    let (spec, metadata) = (document.spec(), document.node.get("metadata"));
    let near = |kind: GroupKind<'_>, key: &str| context.support.find(kind, document.namespace(), spec.get(key).text());
    let mut resource = Resource::new(metadata.get("name").clone(), metadata.get("namespace").clone());
    let mut values = document::as_values(spec.get("config"), "spec.config")?;
    resource.unresolved = document.variables.settle(&mut values);
    if !values.has("clusterLabels") {
        values.set("clusterLabels", document::as_values(metadata.get("labels"), "metadata.labels")?);
    }
    let mut unseen = COMPUTED.map(|key| spec.get(key).clone()).to_vec();
    match near(CREDENTIAL, "credential") {
        Some(credential) => values.set("clusterIdentity", credential.spec().get("identityRef").clone()),
        None => unseen.push(spec.get("credential").clone()),
    }
    let unresolved = Unresolved::new("the values that k0rdent adds".to_owned(), support::fingerprint(&unseen.into()));
    resource
        .unresolved
        .push(unresolved.at(metadata.get("name")).presumed().quiet().help("plan it against the cluster, with --live"));

    let chart = match near(CLUSTER_TEMPLATE, "template") {
        Some(template) => {
            let (mut as_release, helm) = (template.clone(), template.spec().get("helm"));
            *as_release.node.entry("spec") = Node::from_entries([("chartRef", helm.get("chartRef").clone())]);
            *as_release.node.entry_at("spec.chart.spec") = helm.get("chartSpec").clone();
            helm_release::chart(&as_release, context)?
        }
        // The templates that come with kcm are in no repository. One can't be edited, so its name says which chart it is.
        None => ChartReference {
            name: spec.get("template").text().to_owned(),
            node: spec.get("template").clone(),
            ..ChartReference::default()
        },
    };
    PendingRelease { resource, chart, beneath: Vec::new(), own: own(values) }.finish(document, context)
}

/// app-operator merges ConfigMaps by their priority, and then Secrets over all of them.
pub(super) fn app(document: &Document, context: &Context<'_>) -> Result<Option<Outcome>> {
    let spec = document.spec();
    let namespaces = [spec.get("catalogNamespace").text(), "default", "giantswarm"];
    let catalog =
        namespaces.iter().find_map(|namespace| context.support.find(CATALOG, namespace, spec.get("catalog").text()));
    let mut resource = Resource::new(document.node.at("metadata.name").clone(), spec.get("namespace").clone());
    let mut beneath = Vec::new();
    for (key, kind) in [("configMap", "ConfigMap"), ("secret", "Secret")] {
        let is_of_kind = |extra: &&Node| extra.get("kind").as_str().unwrap_or("configMap") == key;
        let priority =
            |extra: &Node| extra.get("priority").as_i64().filter(|priority| *priority != 0).unwrap_or(USUAL_PRIORITY);
        let mut references = Vec::from_iter(catalog.map(|catalog| (0, catalog.spec().get("config").get(key))));
        references
            .extend(spec.get("extraConfigs").items().iter().filter(is_of_kind).map(|extra| (priority(extra), extra)));
        references
            .extend([(CONFIG_PRIORITY, spec.get("config").get(key)), (USER_PRIORITY, spec.get("userConfig").get(key))]);
        references.retain(|(_, reference)| !reference.get("name").text().is_empty());
        references.sort_by_key(|(priority, _)| *priority);
        for (position, (_, reference)) in references.into_iter().enumerate() {
            let (name, namespace) =
                (reference.get("name"), reference.get("namespace").as_str().unwrap_or(document.namespace()));
            let unseen = match context.support.held(kind, namespace, name.text())? {
                Held::Data(data) if data.hidden.is_empty() => {
                    for (key, text) in data.plain.entries() {
                        let mut values = document::as_values(&embedded::first(text)?, key)?;
                        resource.unresolved.extend(data.variables.settle(&mut values));
                        beneath.push(with_whole_numbers(values));
                    }
                    continue;
                }
                Held::Data(data) => support::fingerprint(&data.hidden),
                Held::Unseen(fingerprint) => fingerprint,
                Held::Absent => String::new(),
            };
            let unresolved =
                Unresolved::new(format!("the {kind} {}", text::brief(name.text())), format!("{position} {unseen}"));
            resource
                .unresolved
                .push(unresolved.of_values().at(name).help("pass it with -f, in plain text, or read it with --live"));
        }
    }
    let address = |catalog: &'_ Document| {
        let first = catalog.spec().get("repositories").items().first().unwrap_or(catalog.spec().get("storage"));
        first.get("URL").as_str().map(str::to_owned)
    };
    let chart = ChartReference {
        name: spec.get("name").text().to_owned(),
        version: support::text_of(spec.get("version")).trim_start_matches('v').to_owned(),
        repository: catalog.and_then(address),
        source: spec.get("catalog").clone(),
        node: spec.get("version").clone(),
        ..ChartReference::default()
    };
    PendingRelease { resource, chart, beneath, own: own(Node::map()) }.finish(document, context)
}

/// chart-operator gives Helm integers, which print without an exponent.
fn with_whole_numbers(mut values: Node) -> Node {
    values.walk_mut(&mut |node| {
        if let Some(whole) = node.as_i64() {
            node.value = Node::from(whole).value;
        }
    });
    values
}
