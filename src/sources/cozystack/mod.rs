//! What Cozystack's charts put around a pool, in terms that the planner knows.

mod advice;
mod extensions;
pub mod job;
mod pools;

use std::collections::HashMap;

pub use advice::advise;
pub use extensions::block_ignored_extensions;
use poolctl_planner::k8s::{MONITOR, Objects};
use poolctl_planner::{Companions, Maker};
pub use pools::{PoolId, PoolObjects, pools};

/// The monitor and the reconcile Job of each pool, by the pool's namespace and name.
pub fn companions(objects: &Objects, usual_namespace: &str) -> HashMap<PoolId, Companions> {
    let mut found: HashMap<PoolId, Companions> = HashMap::new();
    for object in objects.iter() {
        let namespace = || object.namespace_or(usual_namespace).to_owned();
        if object.is(MONITOR) {
            found.entry((namespace(), object.name.clone())).or_default().monitor = Some(object.clone());
        } else if let Some(pool) = job::pool_of(object) {
            found.entry((namespace(), pool)).or_default().maker =
                Some(Maker { object: object.clone(), inspect: job::inspect });
        }
    }
    found
}
