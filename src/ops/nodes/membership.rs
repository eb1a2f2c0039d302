//! Which group a running Node belongs to.

use std::collections::HashMap;

use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{MACHINE, Object, keys};

use crate::render::profile::model::{Pool, ProfileRelease};

/// Cluster API names a child after its parent and a dash, cut to this length, and random characters.
const STEM_LENGTH: usize = 58;
const RANDOM_LENGTH: usize = 5;

/// Tells which group a Node belongs to.
pub struct Membership<'a> {
    release: &'a ProfileRelease,
    pools: HashMap<&'a str, &'a Pool>,
    /// By node name: from Machines in the state, and from the groups' `nodes`.
    by_machine: HashMap<&'a str, &'a str>,
    listed: HashMap<&'a str, &'a Pool>,
}

impl<'a> Membership<'a> {
    pub fn new(release: &'a ProfileRelease, state: &'a State) -> Self {
        let is_ours = |machine: &&Object| {
            machine.is(MACHINE)
                && machine.namespace_or(release.namespace()) == release.namespace()
                && machine.at("spec.clusterName").text() == release.cluster
        };
        let node_and_pool =
            |machine: &'a Object| machine.at("status.nodeRef.name").as_str().zip(machine.deployment_name());
        Self {
            release,
            pools: release.pools.iter().map(|pool| (pool.object.as_str(), pool)).collect(),
            by_machine: state.objects.iter().filter(is_ours).filter_map(node_and_pool).collect(),
            listed: release
                .pools
                .iter()
                .flat_map(|pool| pool.nodes.keys().map(move |name| (name.as_str(), pool)))
                .collect(),
        }
    }

    pub fn pool_of(&self, node: &Object) -> Option<&'a Pool> {
        let differs = |key, ours: &str| node.annotation(key).is_some_and(|theirs| theirs != ours);
        if differs(keys::CLUSTER_NAME, &self.release.cluster)
            || differs("cluster.x-k8s.io/cluster-namespace", self.release.namespace())
        {
            return None;
        }
        if let Some(object) = self.by_machine.get(node.name.as_str()).copied().or(node.label(keys::DEPLOYMENT_NAME)) {
            return self.pools.get(object).copied();
        }
        match machine_set_of(node) {
            Some(set) => self.pool_of_set(set),
            None => self.listed.get(node.name.as_str()).copied(),
        }
    }

    /// Exactly one part comes off the name, so `gpu` cannot claim the nodes of `gpu-large`.
    fn pool_of_set(&self, set: &str) -> Option<&'a Pool> {
        if set.len() < STEM_LENGTH + RANDOM_LENGTH {
            return self.pools.get(parent(set)?).copied();
        }
        // The stem may have been cut, and then it can fit several pools.
        let fits = |pool: &&Pool| format!("{}-", pool.object).get(..STEM_LENGTH) == set.get(..STEM_LENGTH);
        let fitting: Vec<&Pool> = self.pools.values().copied().filter(fits).collect();
        if let [only] = fitting[..] { Some(only) } else { None }
    }
}

/// The MachineSet of a Node's machine, by the annotations that Cluster API gives the Node.
fn machine_set_of(node: &Object) -> Option<&str> {
    let owner = node.annotation("cluster.x-k8s.io/owner-name");
    match node.annotation("cluster.x-k8s.io/owner-kind") {
        Some("MachineSet") => owner,
        Some(_) => None,
        None if owner.is_some() => owner,
        None => {
            // A Machine is named after its MachineSet, unless that name was cut.
            let machine = node.annotation("cluster.x-k8s.io/machine")?;
            if machine.len() < STEM_LENGTH + RANDOM_LENGTH { parent(machine) } else { None }
        }
    }
}

fn parent(name: &str) -> Option<&str> {
    name.rsplit_once('-').map(|(parent, _)| parent)
}
