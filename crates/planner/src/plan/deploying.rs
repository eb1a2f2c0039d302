//! What deployers do beside applying objects: uninstalling, recreating, and holding changes back.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Comparison, Findings, Note, Rows, Scaling};
use crate::deployer::{Copies, Extent, Recreation};
use crate::k8s::{CLUSTER, CLUSTER_API, DEFINITION, MACHINE, NAMESPACE, Object, ObjectKey, Reference};
use crate::succession::{self, Succession, Upheaval};
use crate::{Action, OwnerId, Release, facts, owner_ids};

/// Something that a deployer does to an object, and so to the machines that depend on it.
struct Blow<'a> {
    object: &'a Object,
    action: Action,
    why: Note,
}

/// Whether deleting `object` deletes machines. A template is only read, and can be made again.
fn carries_machines(object: &Object) -> bool {
    let is_cluster_file = object.group == crate::eks_anywhere::GROUP && object.kind == CLUSTER.kind;
    is_cluster_file
        || object.is(crate::rancher::CLUSTER)
        || object.is(NAMESPACE)
        || object.is(DEFINITION)
        || (facts::bears_on_machines(object) && !object.kind.ends_with("Template"))
}

fn release_id(object: &Object) -> Option<*const Release> {
    object.release.as_ref().map(Arc::as_ptr)
}

impl Comparison<'_> {
    /// Adds to the rows, which say what applying the objects does.
    pub fn add_deploying(&self, rows: &mut Rows) {
        if self
            .new
            .releases
            .iter()
            .all(|release| release.deployer.pruner().is_none() && release.deployer.resource().is_none())
        {
            return;
        }
        let mut holders: HashMap<ObjectKey, Vec<&Object>> = HashMap::new();
        for new in self.new.objects.iter().filter(|object| carries_machines(object)) {
            holders.entry(new.key_in(&self.new.namespace)).or_default().push(new);
        }
        let mut blows = self.conflicts();
        for old in self.old.objects.iter().filter(|object| carries_machines(object)) {
            let Some(copies) = holders.get(&old.key_in(&self.old.namespace)) else { continue };
            blows.extend(self.upheaval(old, copies));
            blows.extend(self.released(old, copies[0]));
            blows.extend(self.recreation(old, copies[0], rows));
        }
        blows.extend(self.remediations(rows));
        for Blow { object, action, why } in blows {
            for id in self.dependents(object) {
                let found = rows.entry(id.clone()).or_default();
                found.add(action, why.clone());
                if let Some(owner) = self.old_owners.get(&id).filter(|_| action == Action::Delete) {
                    found.machines.removed = Scaling::of(owner).now(self.live_count(owner));
                    found.machines.replaced = 0;
                }
            }
        }
        self.note_holds(rows);
    }

    /// The rows of the machines that go when `object` is deleted.
    fn dependents(&self, object: &Object) -> Vec<OwnerId> {
        let usual = &self.old.namespace;
        let own = OwnerId::of(object, usual);
        if self.old_owners.contains_key(&own) {
            return vec![own];
        }
        let all = || owner_ids(&self.old.objects, usual).into_iter();
        if object.is(NAMESPACE) {
            return all().filter(|id| id.namespace == object.name).collect();
        }
        if object.is(DEFINITION) {
            let defined = object.at("spec.names.kind").text();
            let is_of_cluster_api = object.at("spec.group").text().ends_with(CLUSTER_API);
            return all()
                .filter(|id| is_of_cluster_api && [&id.kind, CLUSTER.kind, MACHINE.kind].contains(&defined))
                .collect();
        }
        let key = object.key_in(usual);
        let is_its_cluster = |cluster: &&Object| {
            cluster.is(CLUSTER)
                && (cluster.key_in(usual) == key
                    || Reference::of_cluster(cluster).any(|part| part.key(cluster.namespace_or(usual)) == key))
        };
        let Some(cluster) = self.old.objects.iter().find(is_its_cluster) else {
            let is_harmless = object.is(crate::k8s::HEALTH_CHECK)
                || facts::of(object.group_kind()).is_some_and(|facts| facts.role == facts::Role::Harmless);
            return if is_harmless { Vec::new() } else { vec![own] };
        };
        let members =
            self.old_owners.iter().filter(|(id, owner)| id.namespace == own.namespace && owner.cluster == cluster.name);
        let mut ids: Vec<OwnerId> = members.map(|(id, _)| id.clone()).collect();
        ids.extend(super::topology::owner_ids(cluster, &self.old.objects, usual));
        if ids.is_empty() { vec![own] } else { ids }
    }

    /// `copies` are what the deployers of the new side have of `old`.
    fn upheaval<'o>(&self, old: &'o Object, copies: &[&Object]) -> Option<Blow<'o>> {
        // It is safe with any deployer that keeps it.
        let upheavals: Option<Vec<Upheaval>> = copies.iter().map(|new| self.succession.upheaval(old, new)).collect();
        Some(match upheavals?.pop()? {
            Upheaval::Recreated(why) => Blow { object: old, action: Action::Delete, why },
            Upheaval::InDoubt(why) => Blow { object: old, action: Action::Unknown, why },
        })
    }

    /// The old side is not what runs where changes were held back, so there is no telling what they now do.
    fn released<'o>(&self, old: &'o Object, new: &Object) -> Option<Blow<'o>> {
        if old.is(NAMESPACE) || old.is(DEFINITION) {
            return None;
        }
        let hold = Succession::released_holds(old, new).into_iter().next()?;
        let why =
            format!("{} no longer holds it back, so whatever has waited starts now: plan it with --live", hold.by);
        Some(Blow { object: old, action: Action::Unknown, why: Note::Deployer(why) })
    }

    fn recreation<'o>(&self, old: &'o Object, new: &Object, rows: &Rows) -> Option<Blow<'o>> {
        let live = self.state.objects.counterpart(new, &self.new.namespace);
        let key = new.key_in(&self.new.namespace);
        let is_changed = |object: &Object| self.is_changed(object, rows);
        let (setting, occasion) = match new.release.as_ref()?.deployer.recreates(Copies { stored: new, live }) {
            Recreation::WhenRefused(setting) if rows.values().any(|found| is_refused(found, &key)) => {
                (setting, "that the cluster refuses")
            }
            Recreation::WhenChanged(setting) if is_changed(new) => (setting, "that changes"),
            Recreation::Always(setting)
                if self.new.objects.iter().filter(|other| release_id(other) == release_id(new)).any(is_changed) =>
            {
                (setting, "at every sync")
            }
            _ => return None,
        };
        let why = format!("under {setting}, its deployer deletes a {} {occasion}, and makes it again", new.kind);
        Some(Blow { object: old, action: Action::Delete, why: Note::Deployer(why) })
    }

    /// Whether an object of the new side differs from its old self. A live one has more fields than were applied.
    fn is_changed(&self, new: &Object, rows: &Rows) -> bool {
        if self.old.is_live() {
            let key = new.key_in(&self.new.namespace);
            return rows.values().flat_map(|found| &found.changes).any(|change| change.object == key);
        }
        self.old.objects.counterpart(new, &self.new.namespace).is_none_or(|old| old.data() != new.data())
    }

    /// The releases that are uninstalled because their upgrade fails.
    fn remediations(&self, rows: &mut Rows) -> Vec<Blow<'_>> {
        let is_remedied = |object: &&Object| {
            object.release.as_ref().is_some_and(|release| release.deployer.uninstalls_after_failure())
        };
        let objects: Vec<&Object> = self.new.objects.iter().filter(is_remedied).collect();
        let is_turned_down =
            |object: &&&Object| rows.values().any(|found| is_refused(found, &object.key_in(&self.new.namespace)));
        let failed: Vec<_> = objects.iter().filter(is_turned_down).map(|object| release_id(object)).collect();
        let mut blows = Vec::new();
        for object in objects.into_iter().filter(|object| carries_machines(object)) {
            if failed.contains(&release_id(object)) && !object.is_kept() {
                let why =
                    "the cluster refuses the upgrade, and the HelmRelease's remediation then uninstalls the release";
                blows.push(Blow { object, action: Action::Delete, why: Note::Rule(why) });
            } else if let Some(found) =
                rows.get_mut(&OwnerId::of(object, &self.new.namespace)).filter(|found| found.has(Action::Roll))
            {
                found.note(Note::Rule(
                    "if the roll outlasts the HelmRelease's timeout, its remediation uninstalls the release",
                ));
            }
        }
        blows
    }

    /// Objects that several deployers apply, unless all of them did just the same before.
    fn conflicts(&self) -> Vec<Blow<'_>> {
        let by_key = |side: &'_ crate::Snapshot| {
            let mut copies: HashMap<ObjectKey, Vec<usize>> = HashMap::new();
            for (position, object) in
                side.objects.iter().enumerate().filter(|(_, object)| facts::bears_on_machines(object))
            {
                copies.entry(object.key_in(&side.namespace)).or_default().push(position);
            }
            copies
        };
        let (old, new): (Vec<&Object>, Vec<&Object>) =
            (self.old.objects.iter().collect(), self.new.objects.iter().collect());
        let earlier = by_key(self.old);
        let mut blows = Vec::new();
        for (key, copies) in std::collections::BTreeMap::from_iter(by_key(self.new)) {
            let before = earlier.get(&key).map_or(&[][..], Vec::as_slice);
            let deployer = |at: &usize| {
                new[*at]
                    .release
                    .as_ref()
                    .and_then(|release| release.deployer.resource())
                    .map(|resource| resource.key_in(""))
            };
            let is_shared = copies.iter().any(|at| deployer(at) != deployer(&copies[0]));
            let disagreed = before.iter().any(|at| old[*at].data() != old[before[0]].data());
            let is_as_before = before.len() == copies.len()
                && before.iter().zip(&copies).all(|(a, b)| old[*a].data() == new[*b].data());
            if (is_shared || disagreed) && !is_as_before {
                let why = format!("several deployers apply {key}, and each undoes the others: leave it to one");
                blows.push(Blow { object: new[copies[0]], action: Action::Unknown, why: Note::Deployer(why) });
            }
        }
        blows
    }

    fn note_holds(&self, rows: &mut Rows) {
        for (id, owner) in &self.new_owners {
            let Some(found) = rows.get_mut(id).filter(|found| found.action() > Action::Create) else { continue };
            if let Some(hold) =
                succession::holds(owner.object).into_iter().find(|hold| hold.extent == Extent::Everything)
            {
                found.note(Note::Deployer(format!("{} holds it back: this starts when that is taken away", hold.by)));
            }
        }
    }
}

/// Whether the cluster turns down the change to the object `key`.
fn is_refused(found: &Findings, key: &ObjectKey) -> bool {
    found.refused.contains(key)
}
