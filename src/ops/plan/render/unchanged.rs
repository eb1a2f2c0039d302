//! The releases of a fleet that a change leaves alone. They are most of it, and need no comparing.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::parallel;
use poolctl_base::yaml::{self, Node, Value};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{DEFINITION, DEPLOYMENT, NAMESPACE, Object};
use poolctl_planner::{OwnerId, Release, ReleaseId};

use super::{Checkout, RenderedBy, Rendering, Request};
use crate::ops::render;
use crate::render::chart::ChartRelease;
use crate::render::profile::{BuiltInChart, Claim, Engine};
use crate::sources::inventory::{Content, Declared, Described};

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
        && is_deployed_alike(&old.release, &new.release)
        && !has_own_chart(before)
        && !has_own_chart(after)
        && before.overrides.profile == after.overrides.profile
        && before.chart.as_ref().map(|chart| &chart.written) == after.chart.as_ref().map(|chart| &chart.written)
        && before.given.in_helm_3.is_none()
        && after.given.in_helm_3.is_none()
        && lacks_the_same(old, new)
        && is_identical(&before.given.values, &after.given.values)
}

fn lacks_the_same(old: &Declared, new: &Declared) -> bool {
    old.unresolved.iter().all(|one| one.is_matched_by(&new.unresolved))
        && new.unresolved.iter().all(|one| one.is_matched_by(&old.unresolved))
}

/// Whether the resources that lead to a release are the same on both sides.
fn is_deployed_alike(old: &Release, new: &Release) -> bool {
    old.resources().map(Object::data).eq(new.resources().map(Object::data))
}

/// Whether a deployer that has installed `chart` for `old` finds nothing to upgrade in `new`. Helm by itself upgrades always.
pub fn is_same_chart(old: &Declared, chart: &ChartRelease, new: &Rendering) -> bool {
    let (Some(render), Some(before)) = (new.chart(), &chart.given.resource) else { return false };
    let Some(after) = &render.release.given.resource else { return false };
    let sees_commit = after.view.follows_commits && render.output.calls.reads.chart_version;
    !sees_commit
        && (&before.view, &before.post_renderers) == (&after.view, &after.post_renderers)
        && old.release.destination() == new.declared.release.destination()
        && is_identical(&chart.given.values, &render.release.given.values)
        && chart.given.in_helm_3 == render.release.given.in_helm_3
        && lacks_the_same(old, &new.declared)
        && (Arc::ptr_eq(&chart.chart, &render.release.chart) || chart.chart.digest() == render.release.chart.digest())
}

/// Marks the charts of `new` whose render the old side has taken over.
pub fn mark_charts(old: &[Rendering], new: &mut [Rendering]) {
    let identity = |one: &Rendering| {
        Some((
            one.declared.release.id.clone(),
            one.declared.release.destination(),
            Arc::as_ptr(&one.chart()?.release.chart),
        ))
    };
    let same: HashSet<_> = old.iter().filter(|one| one.is_unchanged).filter_map(identity).collect();
    for rendering in new.iter_mut().filter(|one| identity(one).is_some_and(|identity| same.contains(&identity))) {
        rendering.is_unchanged = true;
        // Flux does not render it again, so its random values stay. Argo CD does, at every commit.
        if let (RenderedBy::Chart(chart), false) =
            (&mut rendering.by, rendering.declared.release.deployer.only_templates())
        {
            chart.second = None;
        }
    }
}

/// Under Flux's `preserveValues`, a value that is no longer given stays.
pub fn preserve_values(old: &[Rendering], new: &mut [Rendering]) {
    for Rendering { declared, .. } in new {
        let Content::Values(described) = &mut declared.content else { continue };
        if described.given.resource.as_ref().is_some_and(|resource| resource.view.preserves_values)
            && let Some(before) = old
                .iter()
                .find(|one| one.declared.release.id == declared.release.id)
                .and_then(|one| one.declared.described())
        {
            crate::values::fill_defaults(&mut described.given.values, &before.given.values);
        }
    }
}

/// A chart's files may have changed where its path has not.
fn has_own_chart(described: &Described) -> bool {
    let is_path = |name: &Node| {
        !name.is_null() && BuiltInChart::named(name.text()).is_none_or(|chart| chart.name() != name.text())
    };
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
    // A Namespace or a definition takes every pool in it along, when it leaves or goes to another deployer.
    let containers = |side: &[Rendering]| -> HashSet<_> {
        let of_release = |one: &Rendering| {
            let own = one.declared.objects().iter().filter(|object| object.is(NAMESPACE) || object.is(DEFINITION));
            let resources =
                || one.declared.release.resources().map(|resource| yaml::inline(resource.data())).collect::<Vec<_>>();
            own.map(|object| (object.key_in(""), resources())).collect::<Vec<_>>()
        };
        side.iter().flat_map(of_release).collect()
    };
    for (key, _) in containers(old).difference(&containers(new)) {
        namespaces.insert(if key.group_kind() == NAMESPACE { key.name.clone() } else { String::new() });
    }
    let is_alone = |rendering: &mut Rendering| {
        let Some(release) = rendering.profile().filter(|_| rendering.is_unchanged) else { return false };
        let is_near_objects = namespaces.contains(release.namespace()) || namespaces.contains("");
        let is_local = rendering.declared.release.destination().is_empty();
        is_local && !is_near_objects && !clusters.contains(&(release.namespace().to_owned(), release.cluster.clone()))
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
