//! The releases of a fleet that a change leaves alone. They are most of it, and need no comparing.

use std::collections::{HashMap, HashSet};

use poolctl_base::yaml::{Node, Value};
use poolctl_planner::OwnerId;
use poolctl_planner::k8s::DEPLOYMENT;
use poolctl_planner::plan::Findings;

use super::unit::{Body, Unit};
use crate::ops::compare::PoolPlan;
use crate::render::profile::Chart;
use crate::render::profile::model::Release;
use crate::sources::inventory::{Described, Id};

/// Marks each release that has the same input on both sides.
pub fn find_twins(old: &mut [Unit<Described>], new: &mut [Unit<Described>]) {
    let releases = old.iter_mut().filter(|unit| unit.release().is_some());
    let mut by_id: HashMap<Id, &mut Unit<Described>> = releases.map(|unit| (unit.id.clone(), unit)).collect();
    for unit in new {
        if let Some(before) = by_id.get_mut(&unit.id)
            && is_twin(before, unit)
        {
            before.has_twin = true;
            unit.has_twin = true;
        }
    }
}

fn is_twin(old: &Unit<Described>, new: &Unit<Described>) -> bool {
    let (Some(before), Some(after)) = (old.release(), new.release()) else { return false };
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

/// Takes the twins out of `new` whose Cluster nothing else touches. `old` has no twins.
pub fn set_aside(old: &[Unit<Release>], new: &mut Vec<Unit<Release>>) -> Vec<Unit<Release>> {
    let (mut clusters, mut namespaces) = (HashSet::new(), HashSet::new());
    for unit in old.iter().chain(new.iter()).filter(|unit| !unit.has_twin) {
        match &unit.body {
            Body::Release(release) => drop(clusters.insert((unit.id.namespace.clone(), release.cluster.clone()))),
            Body::Object(object) if object.is_of_cluster_api() => drop(namespaces.insert(unit.id.namespace.clone())),
            _ => {}
        }
    }
    let is_alone = |unit: &mut Unit<Release>| {
        let Some(release) = unit.release() else { return false };
        let is_near_objects = namespaces.contains(&unit.id.namespace) || namespaces.contains("");
        unit.has_twin && !is_near_objects && !clusters.contains(&(unit.id.namespace.clone(), release.cluster.clone()))
    };
    new.extract_if(.., is_alone).collect()
}

/// The rows of a release in which nothing changes.
pub fn rows(release: &Release) -> Vec<PoolPlan> {
    let row = |name: &String| PoolPlan {
        id: OwnerId { namespace: release.namespace().to_owned(), name: name.clone(), kind: DEPLOYMENT.kind.to_owned() },
        context: None,
        found: Findings::default(),
        causes: Vec::new(),
    };
    release.pools.iter().map(|pool| row(&pool.object)).collect()
}
