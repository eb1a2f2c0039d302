//! Keeping a template's live name where only its spelling has changed.

use std::collections::{HashMap, HashSet};

use poolctl_base::yaml::Node;

use super::{OwnerId, Sort, facts, meaning, owners};
use crate::k8s::state::State;
use crate::k8s::{DEPLOYMENT, JOB, Object, ObjectKey, Objects, Reference, sealed};

/// Where a pool's live template means the same as its new one, puts the live name and spec in
/// place of the new, so that nothing rolls.
pub fn keep_names(objects: Vec<Object>, state: &State, usual_namespace: &str) -> Vec<Object> {
    let objects = Objects::new(objects);
    let mut edited: HashMap<ObjectKey, Object> = HashMap::new();
    // Two pools can share a new template and have different live ones.
    let mut stand_ins: HashMap<ObjectKey, Vec<Object>> = HashMap::new();
    for (OwnerId { namespace, name, .. }, pool) in owners(&objects, usual_namespace) {
        if pool.sort != Sort::Deployment {
            continue;
        }
        let Some(live_pool) = state.objects.find(DEPLOYMENT, &namespace, &name) else { continue };
        for (path, new) in Reference::PATHS.into_iter().zip([pool.machine_template(), pool.bootstrap_template()]) {
            let live = Reference::at(live_pool, path).and_then(|reference| reference.find(&state.objects, &namespace));
            let Some((live, new)) = live.zip(new).filter(|(live, new)| live.name != new.name && is_comparable(live))
            else {
                continue;
            };

            let taken = objects
                .find(live.group_kind(), &namespace, &live.name)
                .is_some_and(|other| !meaning::same_spec(live, other));
            if taken || !meaning::same_spec(live, new) {
                continue;
            }
            let deployment = edited.entry(pool.object.key_in(usual_namespace)).or_insert_with(|| pool.object.clone());
            *deployment = deployment.with_string(&format!("{path}.name"), &live.name);
            let mut data = new.data().clone();
            *data.entry_at("metadata.name") = live.name.as_str().into();
            // A spec fits only its own API version; in another, the new one says the same.
            if live.api_version() == new.api_version() {
                data.set("spec", live_spec(live, new));
            }
            stand_ins.entry(new.key_in(usual_namespace)).or_default().push(new.rewritten(data));
        }
    }
    let edit = |object: Object| edited.remove(&object.key_in(usual_namespace)).unwrap_or(object);
    substitute(objects.into_list().into_iter().map(edit).collect(), stand_ins, usual_namespace)
}

/// The live spec with its secrets, of which a state file has only digests. The new template means the same, so it has them.
fn live_spec(live: &Object, new: &Object) -> Node {
    let mut spec = sealed::recover(live.at("spec"), [new.at("spec")]);
    // Only a default that the server filled in can be missing, and the server fills it in again.
    spec.walk_mut(&mut |node| {
        node.as_map_mut().into_iter().for_each(|map| map.retain(|_, child| !sealed::is_sealed(child)))
    });
    spec
}

/// State has only a part of a configuration file.
fn is_comparable(live: &Object) -> bool {
    facts::config_file(live.group_kind()).is_none()
}

/// Puts each template's stand-ins in its place. It stays too if anything still refers to it.
fn substitute(
    objects: Vec<Object>,
    mut stand_ins: HashMap<ObjectKey, Vec<Object>>,
    usual_namespace: &str,
) -> Vec<Object> {
    if stand_ins.is_empty() {
        return objects;
    }
    let mut referred = HashSet::new();
    for object in objects.iter().filter(|object| !object.is(JOB)) {
        let references = Reference::both(object).chain(Reference::of_control_plane(object));
        referred.extend(references.map(|found| (found.kind.to_owned(), found.name.to_owned())));
    }
    let mut present: HashSet<ObjectKey> = objects.iter().map(|object| object.key_in(usual_namespace)).collect();
    let mut result = Vec::new();
    for object in objects {
        let Some(others) = stand_ins.remove(&object.key_in(usual_namespace)) else {
            result.push(object);
            continue;
        };
        result.extend(others.into_iter().filter(|other| present.insert(other.key_in(usual_namespace))));
        if referred.contains(&(object.kind.clone(), object.name.clone())) {
            result.push(object);
        }
    }
    result
}
