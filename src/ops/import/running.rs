//! The releases that make machines in a cluster, and what each was made from.

use std::collections::BTreeMap;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::{GroupKind, MONITOR, Object, SECRET};

use crate::sources::files;
use crate::sources::gitops;
use crate::sources::gitops::kinds::{HELM_RELEASE, KUBERNETES, KUBERNETES_NODES};
use crate::sources::helm::Record;
use crate::sources::kubectl;
use crate::sources::live::StateSource;
use poolctl_planner::ReleaseId;

/// A release that runs in the cluster, with what was found of its values and its chart.
#[derive(Default)]
pub struct Running {
    /// Its Cozystack resource, or else its HelmRelease, as one would write it.
    pub resource: Option<Node>,
    pub record: Option<Record>,
    /// The chart's version, as Cozystack's charts leave it on their objects.
    pub chart_version: Option<String>,
}

/// Without a `namespace`, it looks in all.
pub fn find(
    source: &StateSource,
    namespace: Option<&str>,
    warnings: &mut Warnings,
) -> Result<BTreeMap<ReleaseId, Running>> {
    let objects = read(source, namespace, warnings)?;
    let mut found: BTreeMap<ReleaseId, Running> = BTreeMap::new();
    let is_deployed = |object: &&Object| Record::is_held_by(object) && object.label("status") == Some("deployed");
    for secret in objects.iter().filter(is_deployed) {
        match Record::read(secret) {
            Ok(record) if makes_machines(&record) => {
                let id = ReleaseId { namespace: record.namespace().to_owned(), name: record.name().to_owned() };
                found.entry(id).or_default().record = Some(record);
            }
            Ok(_) => {}
            Err(error) => warnings.push(
                Diagnostic::warning(error.to_string()).help("`poolctl state` leaves Helm's records out: use --live"),
            ),
        }
    }
    // Cozystack makes a HelmRelease of each of its resources, so those come last, and win.
    for kind in [HELM_RELEASE, KUBERNETES, KUBERNETES_NODES] {
        for object in objects.iter().filter(|object| object.is(kind)) {
            let resource = as_written(object);
            let text = Source::new(object.title(), yaml::to_file(&resource), SourceKind::Objects);
            let Some(names) = gitops::own_layers(&text)?.pop().and_then(|layer| layer.resource) else { continue };
            let (namespace, name) = names.identity();
            let id = ReleaseId { namespace, name };
            if found.contains_key(&id) || files::given(&text).is_ok() {
                found.entry(id).or_default().resource = Some(resource);
            }
        }
    }
    for monitor in objects.iter().filter(|object| object.is(MONITOR)) {
        let release = monitor.owner().map(str::to_owned).or_else(|| {
            super::owner_by_name(&monitor.namespace, &monitor.name, found.keys()).map(|id| id.name.clone())
        });
        if let Some(running) =
            found.get_mut(&ReleaseId { namespace: monitor.namespace.clone(), name: release.unwrap_or_default() })
        {
            running.chart_version =
                monitor.at("spec.version").as_str().map(str::to_owned).or(running.chart_version.take());
        }
    }
    found.retain(|id, _| namespace.is_none_or(|namespace| id.namespace == namespace));
    Ok(found)
}

fn read(source: &StateSource, namespace: Option<&str>, warnings: &mut Warnings) -> Result<Vec<Object>> {
    let mut objects: Vec<Object> = source.saved()?.iter().cloned().collect();
    if !source.live {
        return Ok(objects);
    }
    let list = |kind: GroupKind<'_>, selector| {
        source.kubectl.list(
            namespace.unwrap_or(kubectl::EVERYWHERE),
            &[kubectl::resource(kind.kind, kind.group)?],
            selector,
        )
    };
    let kinds = [KUBERNETES, KUBERNETES_NODES, HELM_RELEASE, MONITOR].map(|kind| (kind, None));
    for (kind, selector) in kinds.into_iter().chain([(SECRET, Some("owner=helm,status=deployed"))]) {
        match list(kind, selector) {
            Ok(found) => objects.extend(found),
            // A cluster need have neither Cozystack nor Flux.
            Err(error) if kubectl::is_not_served(&error) => {}
            Err(error) if kubectl::is_forbidden(&error) => {
                let warning = Diagnostic::warning(format!(
                    "you may not list objects of kind {}, so releases may be missing",
                    kind.kind
                ));
                warnings.push(warning.help(error.to_string()));
            }
            Err(error) => return Err(error),
        }
    }
    Ok(objects)
}

fn makes_machines(record: &Record) -> bool {
    // A manifest that is no valid YAML to us may still be one of machines, so this goes by its lines.
    let is_owner = |document: &str| {
        let value = |key| {
            document
                .lines()
                .find_map(|line| line.strip_prefix(key))
                .unwrap_or_default()
                .trim()
                .trim_matches(['"', '\''])
        };
        let kind = value("kind:");
        poolctl_planner::groups::is_planned(poolctl_planner::k8s::api_group(value("apiVersion:")))
            && (matches!(kind, "Cluster" | "MachineDeployment" | "MachinePool") || kind.ends_with("ControlPlane"))
    };
    record.manifest().split("\n---").any(is_owner)
}

/// A live resource without what the server and other tools have added.
fn as_written(object: &Object) -> Node {
    let metadata = Node::from_entries([
        ("name", object.name.as_str().into()),
        ("namespace", object.namespace_or("default").into()),
    ]);
    Node::from_entries([
        ("apiVersion", object.api_version().into()),
        ("kind", object.kind.as_str().into()),
        ("metadata", metadata),
        ("spec", object.at("spec").clone()),
    ])
}
