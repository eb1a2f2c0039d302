//! Flux's HelmRelease, as helm-controller reads it.

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{GroupKind, names};

use super::charts::ChartReference;
use super::document::Document;
use super::kinds::FLUX_SOURCES;
use super::resource::{self, PendingRelease, prefixed};
use super::values_from::{self, Merged};
use super::{Context, Outcome, flux_fields, support};
use crate::values::{Resource, Unresolved};

/// How many digits of its hash end a release's name that is too long.
const HASH_DIGITS: usize = 12;

pub(super) fn names(document: &Document) -> Resource {
    let (name, spec) = (document.node.at("metadata.name"), document.spec());
    let target = spec.get("targetNamespace");
    let mut release = match spec.get("releaseName") {
        given if !given.text().is_empty() => given.clone(),
        _ if !target.text().is_empty() => prefixed(target.text(), name),
        _ => name.clone(),
    };
    let whole = release.text();
    if whole.len() > names::RELEASE_LENGTH
        && let Some(start) = whole.get(..names::RELEASE_LENGTH - HASH_DIGITS - 1)
    {
        release.value = Node::from(format!("{start}-{}", &text::sha256(whole.as_bytes())[..HASH_DIGITS])).value;
    }
    let namespace = if target.text().is_empty() { document.node.at("metadata.namespace") } else { target };
    Resource::new(release, namespace.clone())
}

pub(super) fn read(document: &Document, context: &Context<'_>, warnings: &mut Warnings) -> Result<Option<Outcome>> {
    let spec = document.spec();
    let mut pending = PendingRelease {
        resource: names(document),
        chart: chart(document, context)?,
        beneath: Vec::new(),
        own: resource::own_layer(document)?,
    };
    pending.resource.unresolved = document.variables.settle(&mut pending.own.values);
    match values_from::merge(document, spec.get("valuesFrom"), pending.own.values.clone(), context.support) {
        Ok(Merged { beneath, inline, unresolved }) => {
            let is_covered = |one: &Unresolved| context.has_platform && one.is_presumed;
            pending.resource.unresolved.extend(unresolved.into_iter().filter(|one| !is_covered(one)));
            pending.beneath.push(beneath);
            pending.own.values = inline;
        }
        // Another application's faults are not ours to report.
        Err(error) => return pending.finish(context)?.map_or(Ok(None), |_| Err(error)),
    }
    pending.resource.post_renderers = post_renderers(spec);
    for renderer in &mut pending.resource.post_renderers {
        pending.resource.unresolved.extend(document.variables.settle(renderer));
    }
    if !spec.get("kubeConfig").is_null() {
        let cluster = Unresolved::new(
            "the cluster that spec.kubeConfig names".to_owned(),
            support::fingerprint(spec.get("kubeConfig")),
        );
        pending.resource.unresolved.push(cluster.presumed().quiet().help("plan each cluster with --live"));
    }
    let outcome = pending.finish(context)?;
    if outcome.is_some() {
        resource::warn_misplaced(document, "spec.values", warnings);
    }
    Ok(outcome)
}

/// Each as the fields of a kustomization.
fn post_renderers(spec: &Node) -> Vec<Node> {
    let own = spec.get("postRenderers").items().iter().map(|renderer| flux_fields::patches(renderer.get("kustomize")));
    let mut renderers: Vec<Node> = own.filter(|renderer| !renderer.is_empty()).collect();
    if let Some(patch) = flux_fields::common_metadata(spec) {
        renderers.push(Node::from_entries([("patches", vec![patch].into())]));
    }
    renderers
}

fn chart(document: &Document, context: &Context<'_>) -> Result<ChartReference> {
    let source = |holder: &Document, reference: &Node| {
        let namespace = reference.get("namespace").as_str().unwrap_or(holder.namespace());
        context.support.find(
            GroupKind::new(FLUX_SOURCES, reference.get("kind").text()),
            namespace,
            reference.get("name").text(),
        )
    };
    let reference = document.spec().get("chartRef");
    let (holder, spec) = match source(document, reference) {
        Some(found) if found.kind().kind == "HelmChart" => (found, found.spec()),
        Some(found) if found.kind().kind == "OCIRepository" => return Ok(oci_chart(found)),
        _ if reference.is_null() => (document, document.spec().at("chart.spec")),
        _ => {
            let node = reference.get("name").clone();
            return Ok(ChartReference {
                name: node.text().to_owned(),
                source: reference.clone(),
                node,
                ..ChartReference::default()
            });
        }
    };
    let reference = spec.get("sourceRef");
    let found = source(holder, reference);
    let name = spec.get("chart").text();
    let mut chart = ChartReference {
        name: name.to_owned(),
        source: vec![reference.clone(), flux_fields::revision_of(found)].into(),
        values_files: values_files(spec),
        may_lack_values_files: spec.get("ignoreMissingValuesFiles").as_bool() == Some(true),
        node: spec.get(if spec.has("version") { "version" } else { "chart" }).clone(),
        ..ChartReference::default()
    };
    // From any other source, the chart is a path and its version is ignored.
    if matches!(reference.get("kind").text(), "HelmRepository" | "") {
        chart.version = support::text_of(spec.get("version"));
        chart.repository = found.and_then(|found| found.spec().get("url").as_str()).map(str::to_owned);
    } else if !name.is_empty() {
        let url = found.map_or("", |found| found.spec().get("url").text());
        chart.folder = context.reader.local_chart(name, url)?;
        // There the paths count from the source's top, and not from the chart's.
        let within = |file: &String| {
            file.trim_start_matches("./").strip_prefix(name.trim_start_matches("./")).map(str::to_owned)
        };
        let depth = name.split('/').filter(|step| !matches!(*step, "" | ".")).count();
        for file in &mut chart.values_files {
            *file = match within(file).as_deref().and_then(|rest| rest.strip_prefix('/')) {
                Some(rest) => rest.to_owned(),
                None => "../".repeat(depth) + file,
            };
        }
    }
    Ok(chart)
}

fn values_files(spec: &Node) -> Vec<String> {
    // The older field for one file comes first.
    let files = [spec.get("valuesFile")].into_iter().chain(spec.get("valuesFiles").items());
    files.filter_map(Node::as_str).map(str::to_owned).collect()
}

fn oci_chart(source: &Document) -> ChartReference {
    let (url, revision) = (source.spec().get("url"), source.spec().get("ref"));
    let (repository, name) = url.text().trim_end_matches('/').rsplit_once('/').unwrap_or_default();
    // A digest wins over a range, and a range over a tag.
    let version = ["digest", "semver", "tag"].into_iter().map(|key| revision.get(key)).find(|node| !node.is_null());
    ChartReference {
        name: name.to_owned(),
        version: version.map(support::text_of).unwrap_or_default(),
        repository: Some(repository.to_owned()),
        source: flux_fields::revision_of(Some(source)),
        node: version.unwrap_or(url).clone(),
        ..ChartReference::default()
    }
}
