//! The releases of a fleet that a change leaves alone. They are most of it, and need no comparing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::parallel;
use poolctl_base::yaml::{Node, Value};
use poolctl_planner::k8s::DEPLOYMENT;
use poolctl_planner::k8s::state::State;
use poolctl_planner::{OwnerId, ReleaseId};

use super::{Checkout, RenderedBy, Rendering, Request};
use crate::ops::render;
use crate::render::profile::{Chart, Claim, Engine};
use crate::sources::inventory::{Declared, Described};

/// Whether the same values give the same objects on both sides.
pub fn is_rendered_alike(request: &Request, checkouts: &Change<Checkout>) -> bool {
    Arc::ptr_eq(&checkouts.old.engine, &checkouts.new.engine)
        && request.from_profile.is_none()
        && request.from_chart.is_none()
}

/// Marks each release that has the same input on both sides.
pub fn mark(old: &mut [Rendering], new: &mut [Rendering]) {
    let with_values = old.iter_mut().filter(|one| one.declared.described().is_some());
    let mut by_id: HashMap<ReleaseId, &mut Rendering> =
        with_values.map(|one| (one.declared.release.id.clone(), one)).collect();
    for after in new {
        if let Some(before) = by_id.get_mut(&after.declared.release.id)
            && is_same(&before.declared, &after.declared)
        {
            (before.is_unchanged, after.is_unchanged) = (true, true);
        }
    }
}

fn is_same(old: &Declared, new: &Declared) -> bool {
    let (Some(before), Some(after)) = (old.described(), new.described()) else { return false };
    let is_same_resource = match (&before.given.resource, &after.given.resource) {
        (Some(a), Some(b)) => a.chart == b.chart && a.post_renderers == b.post_renderers,
        (a, b) => a.is_none() && b.is_none(),
    };
    is_same_resource
        && !has_own_chart(before)
        && !has_own_chart(after)
        && before.overrides.profile == after.overrides.profile
        && before.chart.as_ref().map(|chart| &chart.written) == after.chart.as_ref().map(|chart| &chart.written)
        && old.unresolved.iter().all(|one| one.is_matched_by(&new.unresolved))
        && new.unresolved.iter().all(|one| one.is_matched_by(&old.unresolved))
        && is_identical(&before.given.values, &after.given.values)
}

/// A chart's files may have changed where its path has not.
fn has_own_chart(described: &Described) -> bool {
    let is_path =
        |name: &Node| !name.is_null() && Chart::named(name.text()).is_none_or(|chart| chart.name() != name.text());
    described.chart.as_ref().is_some_and(|chart| is_path(&chart.written))
        || is_path(described.given.values.at("poolctl.chart"))
        || described.given.resource.as_ref().is_some_and(|resource| resource.files.is_some())
}

/// Equal, and with the same kind of number throughout, as the two kinds print differently.
fn is_identical(a: &Node, b: &Node) -> bool {
    match (&a.value, &b.value) {
        (Value::Map(a), Value::Map(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, child)| b.get(key).is_some_and(|other| is_identical(child, other)))
        }
        (Value::List(a), Value::List(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_identical(a, b)),
        (left, right) => std::mem::discriminant(left) == std::mem::discriminant(right) && a == b,
    }
}

/// Takes the unchanged releases of profiles out of `new` whose Cluster nothing else touches. `old` has only changed ones.
pub fn set_aside(old: &[Rendering], new: &mut Vec<Rendering>) -> Vec<Rendering> {
    let (mut clusters, mut namespaces) = (HashSet::new(), HashSet::new());
    for rendering in old.iter().chain(new.iter()).filter(|rendering| !rendering.is_unchanged) {
        if let RenderedBy::Profile(release) = &rendering.by {
            clusters.insert((release.namespace().to_owned(), release.cluster.clone()));
        }
        let objects = rendering.declared.objects().iter().filter(|object| object.is_of_cluster_api());
        namespaces.extend(objects.map(|object| object.namespace.clone()));
    }
    let is_alone = |rendering: &mut Rendering| {
        let Some(release) = rendering.profile().filter(|_| rendering.is_unchanged) else { return false };
        let is_near_objects = namespaces.contains(release.namespace()) || namespaces.contains("");
        !is_near_objects && !clusters.contains(&(release.namespace().to_owned(), release.cluster.clone()))
    };
    new.extract_if(.., is_alone).collect()
}

/// Renders the releases that were set aside, only to see that they do render, and gives their pools and what they claim.
/// One that does not render goes back to `others`.
pub fn check_aside(aside: Vec<Rendering>, engine: &Engine, others: &mut Vec<Rendering>) -> (Vec<OwnerId>, Vec<Claim>) {
    let state = State::default();
    let check = |rendering: Rendering| {
        let summary = rendering.profile().and_then(|release| {
            let claim = Claim::new(release, &render::release(engine, release, &state, false).ok()?);
            let (namespace, kind) = (release.namespace(), DEPLOYMENT.kind);
            let id =
                |name: &String| OwnerId { namespace: namespace.to_owned(), name: name.clone(), kind: kind.to_owned() };
            Some((release.pools.iter().map(|pool| id(&pool.object)).collect::<Vec<_>>(), claim))
        });
        summary.ok_or_else(|| Box::new(rendering))
    };
    let (mut pools, mut claims) = (Vec::new(), Vec::new());
    for checked in parallel::map(aside, check) {
        match checked {
            Ok((own, claim)) => {
                pools.extend(own);
                claims.push(claim);
            }
            Err(rendering) => others.push(*rendering),
        }
    }
    (pools, claims)
}
