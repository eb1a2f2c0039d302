//! Pauses and `OnDelete`, which hold changes back, and what starts when one is released.

use poolctl_base::yaml::{FieldPath, Segment};

use super::judge::Judge;
use super::running::if_all_are_younger;
use super::surge::Strategy;
use super::{Comparison, Findings, Note, Rows, count};
use crate::family::{Family, is_old_set, size_of_set, versions_differ};
use crate::k8s::conditions;
use crate::k8s::{self, CLUSTER, Object, keys};
use crate::{Action, MachineOwner, Snapshot, Sort, meaning, owners};

/// The maps that can have the annotation that pauses: an object's own, and that of its Machines.
const ANNOTATIONS: [&str; 3] =
    ["metadata.annotations", "spec.template.metadata.annotations", "spec.machineTemplate.metadata.annotations"];

/// The fields of `object` that pause it.
fn pauses(object: &Object) -> Vec<FieldPath> {
    let annotated = ANNOTATIONS.iter().filter(|path| object.at(path).has(keys::PAUSED));
    let mut found: Vec<FieldPath> =
        annotated.map(|path| FieldPath::of(path).with(Segment::Key(keys::PAUSED.to_owned()))).collect();
    if object.at("spec.paused").as_bool() == Some(true) {
        found.push(FieldPath::of("spec.paused"));
    }
    found
}

pub fn is_paused(object: &Object) -> bool {
    !pauses(object).is_empty()
}

/// Whether an object is paused once `new` is applied over `old`. What someone else set stays.
pub fn stays_paused(old: &Object, new: &Object) -> bool {
    let stays = |path: &FieldPath| path.get(new.data()).is_null() && meaning::is_known_unapplied(old, path);
    is_paused(new) || pauses(old).iter().any(stays)
}

/// A Cluster's annotation pauses only its own controllers, and its field all that belongs to it.
fn pauses_its_owners(cluster: &Object) -> bool {
    cluster.at("spec.paused").as_bool() == Some(true)
}

fn keeps_owners_paused(old: &Object, new: &Object) -> bool {
    let is_left = new.at("spec.paused").is_null() && meaning::is_known_unapplied(old, &FieldPath::of("spec.paused"));
    pauses_its_owners(new) || (pauses_its_owners(old) && is_left)
}

impl<'a> Judge<'a> {
    fn cluster_on(&self, side: &'a Snapshot) -> Option<&'a Object> {
        let places = [&side.objects, &self.comparison.state.objects];
        places.into_iter().find_map(|objects| objects.find(CLUSTER, self.new.namespace, self.new.cluster))
    }

    fn was_paused(&self) -> bool {
        is_paused(self.old.object) || self.cluster_on(self.comparison.old).is_some_and(pauses_its_owners)
    }

    /// Whether it is paused once the new side is applied.
    pub fn is_paused(&self) -> bool {
        let by_cluster = self
            .cluster_on(self.comparison.new)
            .is_some_and(|new| keeps_owners_paused(self.cluster_on(self.comparison.old).unwrap_or(new), new));
        by_cluster || stays_paused(self.old.object, self.new.object)
    }

    pub fn was_held(&self) -> bool {
        self.was_paused() || Strategy::of(self.old).waits_for_deletion
    }

    pub fn holds(&mut self) {
        let is_resumed = self.was_paused() && !self.is_paused();
        let starts_rolling = Strategy::of(self.old).waits_for_deletion && !Strategy::of(self.new).waits_for_deletion;
        if is_resumed || starts_rolling {
            let live = self.comparison.state.objects.counterpart(self.old.object, self.old.namespace);
            release(live, &self.family(), self.new, &mut self.found);
        }
    }
}

impl Comparison<'_> {
    /// A Cluster that is resumed also lets go of the owners that other releases give it.
    pub fn resume_others(&self, old: &Object, new: &Object, rows: &mut Rows, of_cluster: &mut Findings) {
        if !pauses_its_owners(old) || keeps_owners_paused(old, new) {
            return;
        }
        let namespace = new.namespace_or(&self.new.namespace);
        let is_its_own = |owner: &MachineOwner<'_>| owner.namespace == namespace && owner.cluster == new.name;
        let mut live = owners(&self.state.objects, namespace);
        live.retain(|_, owner| is_its_own(owner));
        if live.is_empty() && !self.new_owners.values().any(is_its_own) && new.at("spec.topology").is_empty() {
            of_cluster.add(Action::Unknown, Note::Resumes);
        }
        for (id, owner) in
            live.iter().filter(|(id, owner)| !self.new_owners.contains_key(id) && !is_paused(owner.object))
        {
            let mut found = Findings::default();
            release(Some(owner.object), &self.families.of(owner.object, namespace), owner, &mut found);
            if found.action() != Action::None {
                rows.insert(id.clone(), found);
            }
        }
    }
}

/// Adds what was waiting for a hold to go, by comparing the machines that run with `wanted`.
fn release(live: Option<&Object>, family: &Family<'_>, wanted: &MachineOwner<'_>, found: &mut Findings) {
    let Some(live) = live.filter(|_| !family.sets.is_empty() || !family.machines.is_empty()) else {
        return found.raise(Action::Unknown, Note::Resumes, is_hold);
    };
    let of_sets: u32 = family.sets.iter().map(|set| size_of_set(set)).sum();
    let running = of_sets.max(family.machines.len() as u32);
    if !live.at("metadata.deletionTimestamp").is_null() {
        found.machines.removed = running;
        return found.raise(Action::Delete, Note::Deletes { machines: Some(running) }, is_hold);
    }
    let may_roll = !Strategy::of(wanted).waits_for_deletion && !matches!(wanted.sort, Sort::Set | Sort::Machine);
    match outdated(live, family, wanted) {
        None if may_roll => return found.raise(Action::Unknown, Note::Doubt(UNSEEN), is_hold),
        Some(machines @ 1..) if may_roll => return found.raise(Action::Roll, Note::WasWaiting { machines }, is_hold),
        _ => {}
    }
    let doomed = family.machines.iter().filter(|machine| !machine.at("metadata.deletionTimestamp").is_null()).count();
    let stays = count(wanted.object.at("spec.replicas")).or(count(live.at("spec.replicas"))).unwrap_or(running);
    let machines = running.saturating_sub(stays).max(doomed as u32);
    if machines > 0 {
        found.raise(Action::Shrink, Note::Removes { machines, of: running }, is_hold);
        (found.machines.removed, found.empties) = (machines, stays == 0);
    }
}

const UNSEEN: &str =
    "its spec changed while it was held back, and its controller has not compared the machines with that";

/// How many machines are not as `wanted` asks; none if that cannot be told.
fn outdated(live: &Object, family: &Family<'_>, wanted: &MachineOwner<'_>) -> Option<u32> {
    let after = meaning::of(wanted.object).at("spec.rolloutAfter").clone();
    let is_due = k8s::time(after.text()).is_some() && if_all_are_younger(family, &after).is_none();
    if !family.sets.is_empty() {
        let old_sets = family.sets.iter().filter(|set| is_due || is_old_set(set, wanted.object));
        return Some(old_sets.map(|set| size_of_set(set)).sum());
    }
    let is_outdated = |machine: &&&Object| {
        is_due
            || versions_differ(machine.at("spec.version").text(), wanted.version())
            || conditions::find(machine, &["UpToDate"], |condition| condition.is_false()).is_some()
    };
    let machines = family.machines.iter().filter(is_outdated).count() as u32;
    // Only the controller compares a Machine's whole configuration, and it does not while it is paused.
    let judged = conditions::named(live, "MachinesUpToDate").next().and_then(|condition| condition.generation());
    let is_judged = judged.is_some() && judged == live.at("metadata.generation").as_i64();
    (machines > 0 || is_judged).then_some(machines)
}

fn is_hold(field: &FieldPath) -> bool {
    matches!(field.last_key(), Some("paused" | keys::PAUSED)) || field.is("spec.strategy.type")
}
