//! Objects of Cluster API's groups that no machine owner or Cluster here refers to. What they are for is
//! out of sight, so a change to one is seldom understood.

use std::collections::HashSet;

use poolctl_base::yaml::diff::FieldChange;

use super::losses::Fate;
use super::rules::{Edit, Ruling};
use super::{Comparison, Findings, Note, Rows, cluster, topology};
use crate::facts::{self, Role};
use crate::k8s::{
    CLUSTER, CLUSTER_CLASS, DEPLOYMENT, HEALTH_CHECK, MACHINE, MACHINE_POOL, MACHINE_SET, Object, ObjectKey, Reference,
    keys,
};
use crate::{Action, OwnerId, Owners, Snapshot};

/// The keys of a side's owners and Clusters, and of all that those refer to.
pub fn attached(side: &Snapshot, owners: &Owners<'_>) -> HashSet<ObjectKey> {
    let mut keys = HashSet::new();
    for owner in owners.values() {
        keys.insert(owner.object.key_in(owner.namespace));
        keys.extend(owner.links().map(|link| link.reference.key(owner.namespace)));
    }
    for cluster in side.objects.iter().filter(|object| object.is(CLUSTER)) {
        let namespace = cluster.namespace_or(&side.namespace);
        keys.insert(cluster.key_in(namespace));
        keys.extend(Reference::of_cluster(cluster).map(|part| part.key(namespace)));
        keys.extend(topology::used_objects(cluster, &side.objects, namespace));
    }
    keys
}

/// Whether a change to `object` could matter at all, if nothing here refers to it.
fn could_matter(object: &Object) -> bool {
    let is_judged_elsewhere =
        [DEPLOYMENT, MACHINE_POOL, MACHINE_SET, MACHINE, HEALTH_CHECK].contains(&object.group_kind());
    facts::bears_on_machines(object)
        && !is_judged_elsewhere
        && !object.is_hook()
        && facts::of(object.group_kind()).is_none_or(|facts| facts.role != Role::Harmless)
}

/// Whether it is only ever read by others, so that its coming or going does nothing by itself.
fn is_only_read(object: &Object) -> bool {
    object.kind.ends_with("Template") || object.is(CLUSTER_CLASS)
}

impl Comparison<'_> {
    /// Rows for such objects that the new side has.
    pub fn add_unattached(&self, rows: &mut Rows) {
        let namespace = &self.new.namespace;
        let mut changed = Vec::new();
        for new in self.new.objects.iter().filter(|object| facts::bears_on_machines(object)) {
            let old = self.old.objects.counterpart(new, namespace);
            if old.is_none_or(|old| old.data() != new.data()) && could_matter(new) {
                changed.push((old, new));
            }
        }
        if changed.is_empty() {
            return;
        }
        let attached = attached(self.new, &self.new_owners);
        // Whatever comes with a new Cluster or pool is taken to be a part of it.
        let has_new_owner = rows.values().any(|found| found.has(Action::Create));
        for (old, new) in changed.into_iter().filter(|(_, new)| !attached.contains(&new.key_in(namespace))) {
            let mut found = Findings::default();
            match old {
                Some(old) => self.judge_unattached(old, new, namespace, &mut found),
                None if is_only_read(new)
                    || has_new_owner
                    || self.old.is_live()
                    || facts::of(new.group_kind()).is_some() => {}
                None => found.add(Action::Unknown, Note::NoFacts { kind: new.kind.clone() }),
            }
            if cluster::needs_row(&found) {
                rows.insert(OwnerId::of(new, namespace), found);
            }
        }
    }

    /// Rows for such objects that only the old side has.
    pub fn add_lost_unattached(&self, rows: &mut Rows) {
        let namespace = &self.old.namespace;
        let is_lost = |old: &&Object| {
            could_matter(old) && !is_only_read(old) && self.new.objects.counterpart(old, namespace).is_none()
        };
        let lost: Vec<&Object> = self.old.objects.iter().filter(is_lost).collect();
        if lost.is_empty() {
            return;
        }
        let attached = attached(self.old, self.old_owners);
        for old in lost.into_iter().filter(|old| !attached.contains(&old.key_in(namespace))) {
            let is_a_controllers = !old.at("metadata.ownerReferences").is_empty() && old.owner().is_none();
            let is_unplanned = self.new.pools_only.iter().any(|(home, _)| home == old.namespace_or(namespace));
            let cluster = old.label(keys::CLUSTER_NAME).unwrap_or_default();
            if is_a_controllers
                || is_unplanned
                || !self.drops(old, cluster, None)
                || matches!(self.fate(old), Fate::Kept(_))
            {
                continue;
            }
            rows.entry(OwnerId::of(old, namespace)).or_default().add(Action::Unknown, Note::Unattached);
        }
    }

    /// An edit that would only be stale for a MachineDeployment rolls a topology, and either may use the object.
    fn judge_unattached(&self, old: &Object, new: &Object, namespace: &str, found: &mut Findings) {
        let in_doubt = |edit: &Edit<'_>, change: &FieldChange| {
            (is_only_read(new) && matches!(self.by_facts(edit, change).action, Action::Stale | Action::Unknown))
                .then(|| Ruling::with(Action::Unknown, Note::Unattached))
        };
        self.judge(old, new, namespace, found, &in_doubt);
    }
}
