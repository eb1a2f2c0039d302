//! Machine owners and Clusters that the old side has and the new one lacks.

use std::collections::HashMap;

use super::scaling::Scaling;
use super::{Comparison, Findings, Note, Rows};
pub use crate::deployer::Fate;
use crate::k8s::{CLUSTER, CLUSTER_API, DEFINITION, MACHINE, NAMESPACE, Object};
use crate::{Action, MachineOwner, Origin, OwnerId, Pruner, Sort, owner_ids};

impl Comparison<'_> {
    /// Whether an object of the old side that the new side lacks would be pruned, marks aside.
    /// `cluster` is the name of the Cluster that it belongs to, and `sort` that of a machine owner.
    pub fn drops(&self, object: &Object, cluster: &str, sort: Option<Sort>) -> bool {
        let namespace = object.namespace_or(&self.old.namespace);
        if sort != Some(Sort::Deployment) && self.new.has_only_pools_of(namespace, cluster) {
            return false;
        }
        match &self.old.origin {
            Origin::Manifest => true,
            Origin::Live(reach) => reach.is_tracked(object) || reach.drops(object, namespace, cluster, sort),
        }
    }

    /// As [`Comparison::drops`], for an object that `user` refers to. A live one must be of the same release.
    pub fn drops_with(&self, object: &Object, user: &Object) -> bool {
        !object.is_from_server()
            || self.succession.tracker(object).is_some()
            || (object.owner().is_some() && object.owner() == user.owner())
    }

    pub fn fate(&self, object: &Object) -> Fate {
        if let Some(fate) = self.succession.fate(object) {
            return fate;
        }
        // Nothing declares its deployer, so its labels must show the tool.
        let live = self.state.objects.counterpart(object, &self.old.namespace);
        let copies = || [object].into_iter().chain(live);
        let deploys = |tool: &Pruner| copies().any(|copy| tool.tracks(copy));
        // `helm uninstall` heeds only the mark in the manifest that it stored, and an upgrade the live one too.
        let release = self.old.release_of(object);
        let is_uninstalled = !self.old.is_live()
            && release.is_some_and(|release| !self.new.releases.iter().any(|other| other.helm_name() == Some(release)));
        let spares =
            |tool: Pruner| tool.spares(object) || (!is_uninstalled && live.is_some_and(|live| tool.spares(live)));
        let Some(marked) = Pruner::ALL.into_iter().find(|tool| spares(*tool)) else { return Fate::Deleted(None) };
        let tools: Vec<Pruner> = Pruner::ALL.into_iter().filter(deploys).collect();
        match tools.iter().find(|tool| !spares(**tool)) {
            Some(tool) => Fate::Deleted(Some(Note::WrongMark { pruner: *tool })),
            None if tools.is_empty() && marked != Pruner::Helm => Fate::Unsure(Note::UnsureWhoPrunes(marked)),
            None => Fate::Kept(Note::Kept(tools.first().copied().unwrap_or(marked))),
        }
    }

    /// Whether a live object would outlast its release's giving it up.
    pub fn is_protected(&self, live: &Object) -> bool {
        matches!(self.fate(live), Fate::Kept(_))
    }

    /// Whether the new side no longer has an object of the old. Helm prunes one that becomes a hook.
    fn lacks(&self, old: &Object) -> bool {
        self.new.objects.counterpart(old, &self.old.namespace).is_none_or(Object::is_hook)
    }

    fn drops_container(&self, container: &Object) -> bool {
        let Origin::Live(reach) = &self.old.origin else { return true };
        if reach.is_tracked(container) {
            return true;
        }
        // A live Namespace goes with the release in it, unless the new side is only that release's pools.
        let home = if container.is(NAMESPACE) { &container.name } else { &self.old.namespace };
        reach.drops(container, home, "", None) && !self.new.pools_only.iter().any(|(namespace, _)| namespace == home)
    }

    /// Deleting a Namespace or a CustomResourceDefinition deletes the objects in it, whatever marks they have.
    pub fn add_lost_containers(&self, rows: &mut Rows) {
        let is_container = |object: &&Object| object.is(NAMESPACE) || object.is(DEFINITION);
        for container in self.old.objects.iter().filter(is_container) {
            if container.is_hook() || !self.drops_container(container) || !self.lacks(container) {
                continue;
            }
            let action = self.removal(container, Note::DeletesCluster).action();
            if action == Action::None {
                continue;
            }
            let is_of_cluster_api = container.at("spec.group").text().ends_with(CLUSTER_API);
            let defined = container.at("spec.names.kind").text();
            for id in owner_ids(&self.old.objects, &self.old.namespace) {
                let is_inside = if container.is(NAMESPACE) {
                    id.namespace == container.name
                } else {
                    is_of_cluster_api && [id.kind.as_str(), CLUSTER.kind, MACHINE.kind].contains(&defined)
                };
                if is_inside {
                    rows.entry(id).or_default().add(action, Note::ContainerLeaves(container.key_in("")));
                }
            }
        }
    }

    pub fn add_losses(&self, rows: &mut Rows) {
        let mut deleted_clusters: HashMap<(&str, &str), Action> = HashMap::new();
        for cluster in self.old.objects.iter().filter(|object| object.is(CLUSTER) && !object.is_hook()) {
            let namespace = cluster.namespace_or(&self.old.namespace);
            if !self.lacks(cluster) || !self.drops(cluster, &cluster.name, None) {
                continue;
            }
            let found = self.removal(cluster, Note::DeletesCluster);
            if found.action() != Action::None {
                deleted_clusters.insert((namespace, &cluster.name), found.action());
                self.add_lost_topology(cluster, found.action(), rows);
            }
            rows.insert(OwnerId::of(cluster, namespace), found);
        }
        for (id, owner) in self.old_owners {
            if !self.new_owners.contains_key(id) && self.drops(owner.object, owner.cluster, Some(owner.sort)) {
                rows.insert(id.clone(), self.lost_owner(owner));
            }
            // Deleting a Cluster deletes its machines, whichever release holds their owner and whatever marks that has.
            if let Some(action) = deleted_clusters.get(&(owner.namespace, owner.cluster)) {
                let found = rows.entry(id.clone()).or_default();
                if found.action() == Action::None {
                    found.notes.clear();
                }
                found.add(*action, Note::ClusterLeaves);
            }
            if let Some(found) = rows.get_mut(id).filter(|found| found.has(Action::Delete)) {
                found.machines =
                    super::Machines { removed: Scaling::of(owner).now(self.live_count(owner)), ..Default::default() };
            }
        }
    }

    fn lost_owner(&self, owner: &MachineOwner<'_>) -> Findings {
        let mut found = self.removal(owner.object, Note::Deletes { machines: self.live_count(owner) });
        if let Origin::Live(reach) = &self.old.origin
            && found.has(Action::Delete)
            && reach.is_only_by_fleet(owner)
        {
            found.note(Note::LeftTheFleet);
        }
        found
    }

    pub fn removal(&self, object: &Object, deleted: Note) -> Findings {
        let mut found = Findings::default();
        match self.fate(object) {
            Fate::Deleted(wrong_mark) => {
                found.add(Action::Delete, deleted);
                found.notes.extend(self.succession.uninstall_of(object).map(Note::Deployer));
                found.notes.extend(wrong_mark);
            }
            Fate::Kept(why) => found.note(why),
            Fate::Unsure(why) => found.add(Action::Unknown, why),
        }
        found
    }
}
