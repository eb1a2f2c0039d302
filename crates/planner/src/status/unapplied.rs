//! Whether a running object has what the values give, as far as that makes, replaces or removes machines.

use poolctl_base::yaml::Node;

use super::family::versions_differ;
use crate::k8s::{Object, Reference};
use crate::plan::{Scaling, count};
use crate::{MachineOwner, Sort};

fn differs(what: &str, has: &str, wants: &str) -> Option<String> {
    Some(format!("{what} is {has}, and the values give {wants}"))
}

/// The first thing that `live` has otherwise than `wanted`.
pub fn of_owner(live: &Object, wanted: &MachineOwner<'_>) -> Option<String> {
    let spec = live.at(wanted.sort.machine_spec());
    if versions_differ(spec.get("version").text(), wanted.version()) {
        return differs("its version", spec.get("version").text(), wanted.version());
    }
    let infrastructure = Reference::of_control_plane(live).or_else(|| Reference::read(spec.get("infrastructureRef")));
    let bootstrap = Reference::read(spec.at("bootstrap.configRef"));
    for (has, wants) in [(infrastructure, wanted.infrastructure), (bootstrap, wanted.bootstrap)] {
        if let (Some(has), Some(wants)) = (has, wants)
            && has.name != wants.reference.name
        {
            return differs(&format!("its {}", has.kind), has.name, wants.reference.name);
        }
    }
    // A cloud may set the count of a MachinePool.
    if wanted.sort == Sort::Pool {
        return None;
    }
    let (has, wants) = (size(live)?, size(wanted.object)?);
    if has == wants { None } else { differs("its size", &has, &wants) }
}

/// The count of an autoscaled pool is the autoscaler's, so there only the bounds are compared.
fn size(owner: &Object) -> Option<String> {
    match Scaling::read(owner.at("spec.replicas"), owner.at("metadata.annotations")) {
        Scaling::Fixed(replicas) => Some(replicas.to_string()),
        Scaling::Auto { min, max } | Scaling::Pinned { min, max, .. } => Some(format!("{min}-{max}")),
        Scaling::Unset | Scaling::Unmanaged => None,
    }
}

/// The first thing that the topology of the Cluster `live` has otherwise than that of `wanted`.
pub fn of_topology(live: &Object, wanted: &Object) -> Option<String> {
    let [has, wants] = [live, wanted].map(|cluster| cluster.at("spec.topology"));
    if versions_differ(has.get("version").text(), wants.get("version").text()) {
        return differs("its version", has.get("version").text(), wants.get("version").text());
    }
    for list in ["workers.machineDeployments", "workers.machinePools"] {
        for entry in wants.at(list).items() {
            let name = entry.get("name").text();
            let Some(running) = named(has.at(list), name) else { return Some(format!("it lacks the pool {name}")) };
            if count(entry.get("replicas")).is_some_and(|replicas| Some(replicas) != count(running.get("replicas"))) {
                return Some(format!("its pool {name} has another size"));
            }
        }
    }
    for variable in wants.get("variables").items() {
        let name = variable.get("name").text();
        // The value is never shown, as it may be a password.
        if !named(has.get("variables"), name).is_some_and(|running| holds(running.get("value"), variable.get("value")))
        {
            return Some(format!("its variable {name} has another value"));
        }
    }
    None
}

fn named<'a>(list: &'a Node, name: &str) -> Option<&'a Node> {
    list.items().iter().find(|item| item.get("name").text() == name)
}

/// Whether `live` is `wanted` with defaults filled in.
fn holds(live: &Node, wanted: &Node) -> bool {
    if wanted.as_map().is_some() {
        return wanted.entries().all(|(key, value)| holds(live.get(key), value));
    }
    match (live.as_list(), wanted.as_list()) {
        (Some(live), Some(wanted)) => {
            live.len() == wanted.len() && live.iter().zip(wanted).all(|(one, other)| holds(one, other))
        }
        _ => wanted.is_null() || live == wanted || live.as_f64().is_some_and(|number| Some(number) == wanted.as_f64()),
    }
}
