//! Rancher's provisioning Cluster. Rancher makes a MachineDeployment of each of its pools, with a template that is
//! named by a hash of the pool's machine config.

mod verdict;

use std::collections::BTreeMap;

use poolctl_base::yaml::{FieldPath, Node, Segment};
pub(crate) use verdict::plan;

use crate::OwnerId;
use crate::k8s::{DEPLOYMENT, GroupKind, Object, Objects};

pub const CLUSTER: GroupKind<'_> = GroupKind::new("provisioning.cattle.io", "Cluster");
/// The API group of the machine configs, which has a kind for each driver.
pub const CONFIGS: &str = "rke-machine-config.cattle.io";

const POOLS: &str = "spec.rkeConfig.machinePools";

/// One entry of a Cluster's `machinePools`.
pub(crate) struct MachinePool<'a> {
    cluster: &'a Object,
    entry: &'a Node,
    path: FieldPath,
    /// Its machine config, if that is on the same side.
    config: Option<&'a Object>,
}

pub(crate) fn pools<'a>(objects: &'a Objects, usual_namespace: &str) -> BTreeMap<OwnerId, MachinePool<'a>> {
    let mut pools = BTreeMap::new();
    for cluster in objects.iter().filter(|object| object.is(CLUSTER)) {
        let namespace = cluster.namespace_or(usual_namespace);
        for (position, entry) in cluster.at(POOLS).items().iter().enumerate() {
            let reference = entry.get("machineConfigRef");
            let is_named = |object: &&Object| {
                object.group == CONFIGS
                    && object.kind == reference.get("kind").text()
                    && object.name == reference.get("name").text()
                    && object.namespace_or(usual_namespace) == namespace
            };
            let name = format!("{}-{}", cluster.name, entry.get("name").text());
            let id = OwnerId { namespace: namespace.to_owned(), name, kind: DEPLOYMENT.kind.to_owned() };
            let path = FieldPath::of(POOLS).with(Segment::Index(position));
            pools.insert(id, MachinePool { cluster, entry, path, config: objects.iter().find(is_named) });
        }
    }
    pools
}

impl MachinePool<'_> {
    fn quantity(&self) -> Option<u32> {
        self.entry.get("quantity").as_i64().and_then(|quantity| u32::try_from(quantity).ok())
    }
}
