//! Which running machine owners are a release's, and whether they have its values yet.

use std::collections::{BTreeMap, HashMap};

use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{CLUSTER, Object, Objects};
use poolctl_planner::status::{PoolStatus, Unapplied};
use poolctl_planner::{OwnerId, Snapshot};

use super::Sighting;
use crate::ops::plan::{Rendering, Renders};

/// The machine owners of a management cluster, in the order of their names.
#[derive(Default)]
pub struct Pools {
    list: Vec<PoolStatus>,
    by_namespace: HashMap<String, Vec<usize>>,
}

/// What one release renders.
pub struct Scope {
    release: String,
    wanted: Snapshot,
}

impl Pools {
    pub fn new(list: Vec<PoolStatus>) -> Self {
        let mut by_namespace: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, pool) in list.iter().enumerate() {
            by_namespace.entry(pool.id.namespace.clone()).or_default().push(index);
        }
        Self { list, by_namespace }
    }

    pub fn get(&self, id: &OwnerId) -> Option<&PoolStatus> {
        self.list.binary_search_by(|pool| pool.id.cmp(id)).ok().map(|index| &self.list[index])
    }

    pub fn in_namespace(&self, namespace: &str) -> impl Iterator<Item = &PoolStatus> + use<'_> {
        self.by_namespace.get(namespace).into_iter().flatten().map(|index| &self.list[*index])
    }

    pub fn into_list(self) -> Vec<PoolStatus> {
        self.list
    }
}

impl Scope {
    /// A template that means the same as its live one counts as applied, whatever its name.
    fn new(release: &str, namespace: &str, rendered: Vec<Object>, state: &State) -> Self {
        let objects = Objects::new(poolctl_planner::keep_names(rendered, state, namespace));
        let wanted = Snapshot { objects, namespace: namespace.to_owned(), ..Snapshot::default() };
        Self { release: release.to_owned(), wanted }
    }

    pub fn of(rendering: &Rendering, renders: &Renders) -> Self {
        let (release, objects) = (&rendering.declared.release, rendering.declared.objects().to_vec());
        match release.helm_name() {
            Some(name) => Self::new(name, &release.id.namespace, objects, &renders.state),
            None => Self::new("", &renders.namespace, objects, &renders.state),
        }
    }

    /// Each owner that it renders, and those that it installed earlier or that its Clusters have besides.
    pub fn pools(&self, sighting: &Sighting) -> Vec<PoolStatus> {
        let unapplied = Unapplied::of(&self.wanted, &sighting.state);
        let mut pools: BTreeMap<OwnerId, PoolStatus> = BTreeMap::new();
        let mut add = |pool: PoolStatus| pools.insert(pool.id.clone(), pool);
        let running = sighting.pools.in_namespace(&self.wanted.namespace);
        for pool in running.filter(|pool| pool.release.as_ref() == Some(&self.release)) {
            add(pool.clone());
        }
        for cluster in self.wanted.objects.iter().filter(|object| object.is(CLUSTER)) {
            let namespace = cluster.namespace_or(&self.wanted.namespace);
            for pool in sighting.pools.in_namespace(namespace).filter(|pool| pool.cluster == cluster.name) {
                let mut pool = pool.clone();
                if let Some(live) = sighting.state.objects.counterpart(cluster, namespace) {
                    pool.compare_topology(live, cluster, &unapplied);
                }
                add(pool);
            }
        }
        for (id, wanted) in poolctl_planner::owners(&self.wanted.objects, &self.wanted.namespace) {
            let live = sighting.state.objects.counterpart(wanted.object, &self.wanted.namespace);
            match sighting.pools.get(&id).zip(live) {
                Some((pool, live)) => {
                    let mut pool = pool.clone();
                    pool.compare(live, &wanted, &unapplied);
                    add(pool)
                }
                None => add(PoolStatus::absent(id, &wanted)),
            };
        }
        pools.into_values().collect()
    }
}
