//! Which MachineSets and Machines belong to which machine owner.

use std::collections::{HashMap, HashSet};

use crate::k8s::conditions;
use crate::k8s::{
    CLUSTER, DEPLOYMENT, GroupKind, MACHINE, MACHINE_POOL, MACHINE_SET, Object, Objects, Reference, keys,
};
use crate::plan::count;
use crate::version::Version;
use crate::{MachineOwner, Sort};

/// Stands for any kind of control plane, as a label names one without its kind.
const CONTROL_PLANE: &str = "ControlPlane";

/// The owner that a MachineSet or a Machine names.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Parent<'a> {
    namespace: &'a str,
    kind: &'a str,
    name: &'a str,
}

/// The MachineSets and Machines of one owner.
#[derive(Clone, Default)]
pub struct Family<'a> {
    pub sets: Vec<&'a Object>,
    pub machines: Vec<&'a Object>,
}

/// The MachineSets and Machines of every owner.
pub struct Families<'a> {
    pub objects: &'a Objects,
    by_parent: HashMap<Parent<'a>, Family<'a>>,
    /// The kinds of which there is an object.
    kinds: HashSet<GroupKind<'a>>,
}

impl<'a> Families<'a> {
    pub fn new(objects: &'a Objects, usual_namespace: &'a str) -> Self {
        let mut by_parent: HashMap<Parent<'a>, Family<'a>> = HashMap::new();
        for object in objects.iter().filter(|object| object.is(MACHINE) || object.is(MACHINE_SET)) {
            let namespace = object.namespace_or(usual_namespace);
            // An object that several files hold counts once.
            let is_latest = objects.counterpart(object, namespace).is_some_and(|latest| std::ptr::eq(latest, object));
            let (Some(parent), true) = (parent_of(object, objects, namespace), is_latest) else { continue };
            let family = by_parent.entry(parent).or_default();
            if object.is(MACHINE) { family.machines.push(object) } else { family.sets.push(object) }
        }
        Self { objects, by_parent, kinds: objects.iter().map(Object::group_kind).collect() }
    }

    /// The family of the machine owner `owner`.
    pub fn of(&self, owner: &'a Object, namespace: &'a str) -> Family<'a> {
        if owner.is(MACHINE) {
            return Family { sets: Vec::new(), machines: vec![owner] };
        }
        let kind = if owner.kind.ends_with(CONTROL_PLANE) { CONTROL_PLANE } else { &owner.kind };
        self.by_parent.get(&Parent { namespace, kind, name: &owner.name }).cloned().unwrap_or_default()
    }

    pub fn has_any(&self, kind: GroupKind<'_>) -> bool {
        self.kinds.iter().any(|known| *known == kind)
    }
}

/// The machine owner of a Machine or a MachineSet.
fn parent_of<'a>(object: &'a Object, objects: &'a Objects, namespace: &'a str) -> Option<Parent<'a>> {
    let parent = |kind, name| Some(Parent { namespace, kind, name });
    let set = set_name(object);
    let through_set = || objects.find(MACHINE_SET, namespace, set?)?.deployment_name();
    if let Some(name) = object.deployment_name().or_else(through_set) {
        return parent(DEPLOYMENT.kind, name);
    }
    if let Some(name) = set {
        return parent(MACHINE_SET.kind, name);
    }
    // A label holds a hash in place of a name that is too long, so the references come first.
    for reference in object.at("metadata.ownerReferences").items() {
        let (kind, name) = (reference.get("kind").text(), reference.get("name").text());
        if kind != CLUSTER.kind {
            return parent(if kind.ends_with(CONTROL_PLANE) { CONTROL_PLANE } else { kind }, name);
        }
    }
    match object.label(keys::POOL_NAME) {
        Some(name) => parent(MACHINE_POOL.kind, name),
        None => parent(CONTROL_PLANE, object.label(keys::CONTROL_PLANE_NAME)?),
    }
}

fn set_name(machine: &Object) -> Option<&str> {
    machine.owners(MACHINE_SET).next().or(machine.label(keys::SET_NAME))
}

impl<'a> Family<'a> {
    /// The MachineSets that have machines; for an owner that makes no sets, its Machines.
    pub fn in_use(&self) -> Vec<&'a Object> {
        if self.sets.is_empty() {
            return self.machines.clone();
        }
        self.sets.iter().copied().filter(|set| size_of_set(set) > 0).collect()
    }

    /// Whether `machine` is to be replaced. The counts and conditions that say so are written some time after
    /// the owner's generation is noted, so the specs are compared as well.
    pub fn is_outdated(&self, machine: &Object, owner: &MachineOwner<'_>) -> bool {
        if matches!(owner.sort, Sort::Set | Sort::Machine) {
            return false;
        }
        let set = self.sets.iter().find(|set| Some(set.name.as_str()) == set_name(machine));
        set.is_some_and(|set| is_old_set(set, owner.object))
            || is_of_other_version(machine.at("spec.version").text(), owner)
            || conditions::find(machine, &["UpToDate"], |condition| condition.is_false()).is_some()
    }
}

/// Whether a node's version is not the one that `owner` asks for. A cloud's kubelets have a suffix of its own.
pub fn is_of_other_version(version: &str, owner: &MachineOwner<'_>) -> bool {
    match (owner.sort, Version::parse(version), Version::parse(owner.version())) {
        (Sort::Pool, Some(own), Some(wanted)) => own != wanted,
        _ => versions_differ(version, owner.version()),
    }
}

/// How many machines a MachineSet has or wants.
pub fn size_of_set(set: &Object) -> u32 {
    count(set.at("spec.replicas")).max(count(set.at("status.replicas"))).unwrap_or(0)
}

/// Whether a MachineSet makes other machines than its MachineDeployment asks for.
pub fn is_old_set(set: &Object, deployment: &Object) -> bool {
    let [own, wanted] = [set, deployment].map(|object| object.at("spec.template.spec"));
    !Reference::both(set).eq(Reference::both(deployment))
        || versions_differ(own.get("version").text(), wanted.get("version").text())
        || ["failureDomain", "bootstrap.dataSecretName"]
            .iter()
            .any(|path| own.at(path).text() != wanted.at(path).text())
}

/// Cluster API adds a missing `v`, and some providers add or drop what follows a `+`.
pub fn versions_differ(one: &str, other: &str) -> bool {
    let (one, other) = (one.trim_start_matches('v'), other.trim_start_matches('v'));
    let extends = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('+'));
    !(one.is_empty() || other.is_empty() || one == other || extends(one, other) || extends(other, one))
}
