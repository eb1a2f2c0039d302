//! Edits to the stream that Helm hands a post-renderer. What is not edited keeps its bytes.

use std::collections::{HashMap, HashSet};

use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_planner::k8s::{CLUSTER, DEPLOYMENT, JOB, Object, ObjectKey, Objects, Reference, keys};

use crate::render::profile::model::{Overrides, ProfileRelease};
use crate::sources::cozystack;

/// Helm doesn't tell a post-renderer its release, but the stream shows it.
pub fn guess_release(stream: &[Object], overrides: &mut Overrides) {
    fn only<'a>(mut names: impl Iterator<Item = &'a str>) -> Option<String> {
        let first = names.next()?;
        names.all(|name| name == first).then(|| first.to_owned())
    }
    let pools = stream.iter().filter(|object| object.is(DEPLOYMENT)).map(|pool| pool.name.as_str());
    overrides.likely_cluster = only(stream.iter().filter_map(cluster_of));
    overrides.likely_pool = only(pools);
    let placed = stream.iter().filter(|object| cluster_of(object).is_some() && !object.namespace.is_empty());
    let namespaces = placed.map(|object| object.namespace.as_str());
    overrides.likely_namespace = only(namespaces).or(overrides.likely_namespace.take());
}

/// Puts `rendered`, the objects of `release` that have to do with its pools, in place of the
/// stream's own. A pool that the values don't have stays as it is.
pub fn replace_pools(
    stream: Vec<Object>,
    release: &ProfileRelease,
    rendered: Vec<Object>,
    warnings: &mut Warnings,
) -> Result<Vec<Object>> {
    check_cluster(&stream, release, warnings)?;
    let namespace = release.namespace();
    let stream = Objects::new(stream);
    let ours: HashSet<&str> = release.pools.iter().map(|pool| pool.object.as_str()).collect();
    let (mut replaced, mut needed, mut errors) = (HashSet::new(), HashSet::new(), Vec::new());
    for ((their_namespace, name), pool) in cozystack::pools(&stream, namespace) {
        let is_ours = ours.contains(name.as_str());
        if is_ours && their_namespace != namespace {
            let error = Diagnostic::error(format!(
                "the chart has {name} in namespace {}, and the values in {namespace}",
                text::brief(&their_namespace)
            ));
            errors.push(error.help("pass the release's namespace with -n"));
        }
        let side = if is_ours { &mut replaced } else { &mut needed };
        side.extend(pool.all().map(|object| object.key_in(namespace)));
    }
    diagnostic::none(errors)?;
    // A template may serve a control plane too.
    let others = stream.iter().filter_map(Reference::of_control_plane);
    needed.extend(
        others.filter_map(|reference| reference.find(&stream, namespace)).map(|object| object.key_in(namespace)),
    );
    replaced.retain(|identity| !needed.contains(identity));

    let rendered = Objects::new(rendered);
    let pool_objects: HashSet<ObjectKey> = cozystack::pools(&rendered, namespace)
        .values()
        .flat_map(|pool| pool.all())
        .map(|object| object.key_in(namespace))
        .collect();
    let order: Vec<ObjectKey> = rendered.iter().map(|object| object.key_in(namespace)).collect();
    let mut waiting: HashMap<ObjectKey, Object> = order.iter().cloned().zip(rendered.into_list()).collect();
    let mut result = Vec::new();
    for object in stream.into_list() {
        let identity = object.key_in(namespace);
        match waiting.remove(&identity) {
            Some(own) if pool_objects.contains(&identity) => result.push(own),
            None if replaced.contains(&identity) => {}
            // The chart's RBAC and old templates serve as well as ours.
            _ => result.push(object),
        }
    }
    result.extend(order.iter().filter_map(|identity| waiting.remove(identity)));
    Ok(result)
}

/// Another cluster's values would add all their pools to this release.
fn check_cluster(stream: &[Object], release: &ProfileRelease, warnings: &mut Warnings) -> Result<()> {
    let named: Vec<&str> = stream.iter().filter_map(cluster_of).collect();
    if named.is_empty() || named.contains(&release.cluster.as_str()) {
        return Ok(());
    }
    let message = format!(
        "the values are for the cluster {}, and the chart's output for {}",
        release.cluster,
        text::brief(named[0])
    );
    let help = "check the values, and the release's name";
    if stream.iter().any(|object| object.is(CLUSTER)) {
        return Err(Diagnostic::error(message).help(help).into());
    }
    warnings.push(Diagnostic::warning(message).help(help));
    Ok(())
}

/// The Cluster that an object is, or that it is a pool of.
fn cluster_of(object: &Object) -> Option<&str> {
    if object.is(CLUSTER) {
        Some(&object.name)
    } else {
        object.is(DEPLOYMENT).then(|| object.at("spec.clusterName").text())
    }
}

/// Marks every pool's objects so that `helm uninstall` leaves them, which it does only when the
/// mark is in the stored manifest.
pub fn keep_pools(stream: Vec<Object>, namespace: &str) -> Vec<Object> {
    let stream = Objects::new(stream);
    let pools = cozystack::pools(&stream, namespace);
    let current: HashSet<ObjectKey> =
        pools.values().flat_map(|pool| pool.all()).map(|object| object.key_in(namespace)).collect();
    let template_kinds: HashSet<String> =
        pools.values().flat_map(|pool| Reference::both(pool.deployment)).map(|found| found.kind.to_owned()).collect();
    let mark = |object: Object| {
        let wanted = current.contains(&object.key_in(namespace)) || template_kinds.contains(&object.kind);
        if !wanted || object.is(JOB) || object.is_kept() {
            return object;
        }
        let mut data = object.data().clone();
        data.entry_at("metadata.annotations").set(keys::RESOURCE_POLICY, "keep");
        object.rewritten(data)
    };
    stream.into_list().into_iter().map(mark).collect()
}
