//! Flux's HelmRelease, as helm-controller reads it.

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::names;

use super::charts::ChartReference;
use super::document::Document;
use super::resource::{self, PendingRelease, prefixed};
use super::values_from::{self, Merged};
use super::{Context, Outcome, flux_fields, support};
use crate::sources::ignore::Ignored;
use crate::values::{ChartView, Resource, Unresolved};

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
        Err(error) => return pending.fail(error, document, context),
    }
    pending.resource.post_renderers = post_renderers(spec);
    for renderer in &mut pending.resource.post_renderers {
        pending.resource.unresolved.extend(document.variables.settle(renderer));
    }
    pending.resource.view = view(document, &pending.chart, context);
    let outcome = pending.finish(document, context)?;
    if matches!(outcome, Some(Outcome::Release(..))) {
        resource::warn_misplaced(document, "spec.values", warnings);
    }
    Ok(outcome)
}

/// source-controller ends a chart's version in what tells its builds apart.
fn view(document: &Document, chart: &ChartReference, context: &Context<'_>) -> ChartView {
    let referred = context.support.source(document.spec().get("chartRef"), document.namespace());
    let spec = referred.map_or(document.spec().at("chart.spec"), Document::spec);
    ChartView {
        follows_commits: chart.folder.is_some() && spec.get("reconcileStrategy").text() == "Revision",
        has_version_suffix: !chart.values_files.is_empty()
            || referred.is_some_and(|source| source.kind().kind == "OCIRepository"),
        preserves_values: document.spec().at("upgrade.preserveValues").as_bool() == Some(true),
        ..ChartView::default()
    }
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

pub(super) fn chart(document: &Document, context: &Context<'_>) -> Result<ChartReference> {
    let source = |holder: &Document, reference: &Node| context.support.source(reference, holder.namespace());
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
        source: if found.is_some() { flux_fields::revision_of(found) } else { reference.clone() },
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
        let reader = context.reader;
        chart.folder = reader.local_chart(name, url)?;
        if let Some(folder) = &chart.folder {
            let ignored =
                Ignored::by_flux(&reader.disk, &reader.root(), found.map_or(&Node::default(), Document::spec));
            let left_out = ignored.among(&reader.disk.walk(folder)?)?.into_iter().filter(|file| !file.ends_with(".md"));
            let left_out: Vec<Node> = left_out.map(Node::from).collect();
            chart.is_pinned_elsewhere =
                !left_out.is_empty() || !reader.is_as_in_source(folder, url, flux_fields::pin_of(found));
            chart.source = vec![chart.source, left_out.into()].into();
        }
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
