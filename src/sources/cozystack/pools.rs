//! The objects that make up a pool, and that move with it from one release to another.

use std::collections::{BTreeMap, HashMap};

use poolctl_planner::k8s::{DEPLOYMENT, MONITOR, Object, Objects};

use super::job;

/// A pool's namespace, and the name of its MachineDeployment.
pub type PoolId = (String, String);

/// The objects of one pool, as far as they are there.
#[derive(Clone, Copy, Debug)]
pub struct PoolObjects<'a> {
    pub deployment: &'a Object,
    pub machine_template: Option<&'a Object>,
    pub bootstrap_template: Option<&'a Object>,
    pub health_check: Option<&'a Object>,
    pub monitor: Option<&'a Object>,
    /// The Job that makes the bootstrap template, under Talos.
    pub job: Option<&'a Object>,
}

impl<'a> PoolObjects<'a> {
    pub fn cluster(&self) -> &'a str {
        self.deployment.at("spec.clusterName").text()
    }

    pub fn all(&self) -> impl Iterator<Item = &'a Object> + use<'a> {
        let Self { deployment, machine_template, bootstrap_template, health_check, monitor, job } = *self;
        [machine_template, bootstrap_template, health_check, monitor, job, Some(deployment)].into_iter().flatten()
    }
}

/// Every MachineDeployment with its objects. An object that names no namespace is in `usual_namespace`.
pub fn pools<'a>(objects: &'a Objects, usual_namespace: &'a str) -> BTreeMap<PoolId, PoolObjects<'a>> {
    let mut jobs = HashMap::new();
    for object in objects.iter() {
        if let Some(pool) = job::pool_of(object) {
            jobs.insert((object.namespace_or(usual_namespace).to_owned(), pool), object);
        }
    }
    let mut pools = BTreeMap::new();
    for owner in
        poolctl_planner::owners(objects, usual_namespace).into_values().filter(|owner| owner.object.is(DEPLOYMENT))
    {
        let id = (owner.namespace.to_owned(), owner.object.name.clone());
        let pool = PoolObjects {
            deployment: owner.object,
            machine_template: owner.machine_template(),
            bootstrap_template: owner.bootstrap_template(),
            health_check: owner.health_check,
            monitor: objects.find(MONITOR, owner.namespace, &owner.object.name),
            job: jobs.get(&id).copied(),
        };
        pools.insert(id, pool);
    }
    pools
}
