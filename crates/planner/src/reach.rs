//! Which of a running cluster's objects an apply would drop.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{MachineOwner, Named, Release, Snapshot, Sort};
use crate::k8s::state::State;
use crate::k8s::{CLUSTER, Object, Reference, keys};

/// The live objects that go if the new side lacks them.
#[derive(Debug, Default)]
pub struct Reach {
    /// Whatever these Helm releases own.
    releases: HashSet<Named>,
    /// The worker pools of these Clusters that no release owns.
    workers: HashSet<Named>,
    /// The same for everything else of these Clusters, and for the Clusters themselves.
    clusters: HashSet<Named>,
    /// The new side is a whole fleet, so any worker pool that it lacks has left it.
    is_fleet: bool,
    /// Whatever the deployers of these releases have applied.
    deployers: Vec<Arc<Release>>,
    /// By namespace, a live Cluster that may be the manifest's own under an earlier name.
    earlier_names: HashMap<String, String>,
}

fn named(namespace: &str, name: &str) -> Named {
    (namespace.to_owned(), name.to_owned())
}

impl Reach {
    pub fn add_release(&mut self, namespace: &str, name: &str) {
        self.releases.insert(named(namespace, name));
    }

    pub fn add_workers(&mut self, namespace: &str, cluster: &str) {
        self.workers.insert(named(namespace, cluster));
    }

    /// `release` is on the new side with all its objects.
    pub fn add_deployer(&mut self, release: Arc<Release>) {
        self.deployers.push(release);
    }

    /// Whether one of the new side's deployers has applied `live`. What a controller made from that has its labels too.
    pub(super) fn is_tracked(&self, live: &Object) -> bool {
        live.label(keys::TOPOLOGY_OWNED).is_none_or(|_| live.is(CLUSTER))
            && self.deployers.iter().any(|release| release.deployer.tracks(live))
    }

    pub fn add_fleet(&mut self) {
        self.is_fleet = true;
    }

    fn add_cluster(&mut self, namespace: &str, name: &str) {
        self.add_workers(namespace, name);
        self.clusters.insert(named(namespace, name));
    }

    /// A manifest doesn't say what it is the whole of, so this goes by its Clusters and by who owns its
    /// objects. With `is_named`, its release is known and is not looked for.
    pub fn add_manifest(&mut self, new: &Snapshot, state: &State, is_named: bool) {
        if !is_named {
            self.find_release(new, state);
        }
        for cluster in new.objects.iter().filter(|object| object.is(CLUSTER)) {
            let namespace = cluster.namespace_or(&new.namespace);
            self.add_cluster(namespace, &cluster.name);
            if !is_named {
                let live = state.objects.counterpart(cluster, namespace);
                self.add_release(namespace, live.and_then(Object::owner).unwrap_or(&cluster.name));
            }
        }
        // A manifest with a Cluster's control plane or infrastructure is that Cluster's own.
        for live in state.objects.iter().filter(|object| object.is(CLUSTER)) {
            let namespace = live.namespace_or(&new.namespace);
            if Reference::of_cluster(live).any(|part| part.find(&new.objects, namespace).is_some()) {
                self.add_cluster(namespace, &live.name);
            }
        }
        let owners = new.owners();
        for owner in owners.values().filter(|owner| !new.has_only_pools_of(owner.namespace, owner.cluster)) {
            match state.objects.counterpart(owner.object, owner.namespace).and_then(Object::owner) {
                Some(release) if !is_named => self.add_release(owner.namespace, release),
                Some(_) => {}
                // A pool's own release speaks for no other pool of its cluster.
                None if owner.monitor.is_some() && owners.len() == 1 => {}
                None => self.add_workers(owner.namespace, owner.cluster),
            }
        }
    }

    /// Looks for the release of a manifest whose Clusters are all new, as one of them may only have a new name.
    fn find_release(&mut self, new: &Snapshot, state: &State) {
        let clusters = || new.objects.iter().filter(|object| object.is(CLUSTER));
        if clusters().any(|cluster| state.objects.counterpart(cluster, &new.namespace).is_some()) {
            return;
        }
        for cluster in clusters() {
            let namespace = cluster.namespace_or(&new.namespace);
            // Helm lets no release take over the objects of another.
            let live_owner = |object: &Object| state.objects.counterpart(object, namespace)?.owner();
            if let Some(release) = new.objects.iter().find_map(live_owner).or(cluster.label(keys::INSTANCE)) {
                self.add_release(namespace, release);
                continue;
            }
            // A Cluster that is named after its release keeps its name, but any other takes it from a value.
            let may_be_renamed = |live: &&Object| {
                live.is(CLUSTER)
                    && live.namespace_or(namespace) == namespace
                    && live.owner().is_some_and(|release| !live.name.contains(release))
            };
            if let Some(live) = state.objects.iter().find(may_be_renamed) {
                self.earlier_names.insert(namespace.to_owned(), live.name.clone());
            }
        }
    }

    /// A live Cluster that the new side's Cluster in `namespace` may be replacing.
    pub(super) fn earlier_name(&self, namespace: &str) -> Option<&str> {
        self.earlier_names.get(namespace).map(String::as_str)
    }

    /// Whether `live`, which belongs to `cluster`, goes if the new side lacks it. `sort` is that of a machine owner.
    pub(super) fn drops(&self, live: &Object, namespace: &str, cluster: &str, sort: Option<Sort>) -> bool {
        let is_of_fleet = self.is_fleet && (sort.is_some_and(|sort| sort != Sort::ControlPlane) || live.is(CLUSTER));
        is_of_fleet || self.drops_by_name(live, namespace, cluster, sort)
    }

    /// Whether a live owner goes only because no release of the fleet has it any more.
    pub(super) fn is_only_by_fleet(&self, owner: &MachineOwner<'_>) -> bool {
        self.is_fleet && !self.drops_by_name(owner.object, owner.namespace, owner.cluster, Some(owner.sort))
    }

    fn drops_by_name(&self, live: &Object, namespace: &str, cluster: &str, sort: Option<Sort>) -> bool {
        let is_workers = sort.is_some_and(|sort| sort != Sort::ControlPlane);
        if live.label(keys::TOPOLOGY_OWNED).is_some() && !live.is(CLUSTER) {
            return false;
        }
        match live.owner() {
            Some(release) => self.releases.contains(&named(namespace, release)),
            None if is_workers => self.workers.contains(&named(namespace, cluster)),
            None => self.clusters.contains(&named(namespace, cluster)),
        }
    }
}
