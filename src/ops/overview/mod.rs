//! Every cluster of some files, with what they want and what runs: what the page shows.

mod cluster;
pub mod entry;
mod pool;
mod setup;
mod wanted;

use std::collections::HashSet;

pub use cluster::Cluster;
pub use entry::Entry;
pub use pool::Pool;
use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_planner::OwnerId;
use poolctl_planner::status::{PATIENCE, PoolStatus};
pub use setup::{Setup, Workload};
pub use wanted::Wanted;

use super::input::Input;
use super::status::Sighting;
use crate::sources::live::StateSource;
use crate::sources::needs::Needs;

/// Every cluster that the page shows.
#[derive(Default)]
pub struct Overview {
    /// In the order of their names.
    pub clusters: Vec<Cluster>,
}

/// A management cluster as it was last read.
pub struct Seen {
    pub sighting: Sighting,
    /// It gives a render those objects, and asks no one.
    source: StateSource,
}

/// The machine owners that some cluster of an overview has already, each with its context.
type Counted = HashSet<(Option<String>, OwnerId)>;

impl Seen {
    pub fn read(input: &Input, needs: Needs, earlier: Option<&Self>) -> Result<Self> {
        let sighting = Sighting::read(input, || needs, PATIENCE)?;
        let source = input.state.remembering(&sighting.state, earlier.map(|earlier| &earlier.source));
        Ok(Self { source, sighting })
    }
}

impl Overview {
    pub fn new<'a>(entries: impl Iterator<Item = &'a Entry>) -> Self {
        let mut clusters: Vec<Cluster> = entries.flat_map(|entry| entry.clusters.iter().cloned()).collect();
        let is_release = |cluster: &Cluster| cluster.wanted.as_ref().is_none_or(|wanted| wanted.is_helm_release());
        clusters.sort_by(|a, b| (&a.name, &a.id, !is_release(a)).cmp(&(&b.name, &b.id, !is_release(b))));
        let mut ids = HashSet::new();
        for cluster in &mut clusters {
            while !ids.insert(cluster.id.clone()) {
                cluster.id.push('~');
                // A Cluster and the release of its workers may well have one name.
                if is_release(cluster) {
                    let error = Diagnostic::error("another entry describes this release too");
                    cluster.error = Some(error.help("remove one of them").into());
                }
            }
        }
        // An owner is counted once: where it is rendered, or else by the release that installed it, or by its Cluster.
        let mut counted = Counted::new();
        clusters.iter_mut().for_each(|cluster| add_groups(cluster, &mut counted));
        for is_its in [is_of_its_release, is_of_its_cluster] {
            clusters.iter_mut().for_each(|cluster| add_other_owners(cluster, is_its, &mut counted));
        }
        Self { clusters }
    }

    pub fn find(&self, id: &str) -> Option<&Cluster> {
        self.clusters.iter().find(|cluster| cluster.id == id)
    }
}

/// The statuses that may be those of `cluster`. The ones that were compared with its files come first.
fn candidates(cluster: &Cluster) -> impl Iterator<Item = &PoolStatus> {
    let near = cluster.seen.iter().flat_map(|seen| seen.sighting.pools.in_namespace(&cluster.namespace));
    cluster.wanted.iter().flat_map(|wanted| &wanted.statuses).chain(near)
}

fn add_groups(cluster: &mut Cluster, counted: &mut Counted) {
    let mut pools = Vec::new();
    for group in cluster.groups() {
        let is_its = |status: &&PoolStatus| {
            status.is_of_workers() && status.id.name == group.object && status.id.namespace == group.namespace
        };
        let status = candidates(cluster).find(is_its);
        let status = status.filter(|status| counted.insert((cluster.context.clone(), status.id.clone())));
        pools.push(Pool { group: Some(group.clone()), status: status.cloned() });
    }
    cluster.pools = pools;
}

fn add_other_owners(cluster: &mut Cluster, is_its: fn(&Cluster, &PoolStatus) -> bool, counted: &mut Counted) {
    let own = candidates(cluster).filter(|status| is_its(cluster, status));
    let new = own.filter(|status| counted.insert((cluster.context.clone(), status.id.clone())));
    let pools: Vec<Pool> = new.map(|status| Pool { group: None, status: Some(status.clone()) }).collect();
    cluster.pools.extend(pools);
}

fn is_of_its_release(cluster: &Cluster, status: &PoolStatus) -> bool {
    let mut objects =
        cluster.wanted.iter().filter(|wanted| wanted.is_helm_release()).flat_map(|wanted| wanted.objects());
    status.release.as_ref() == Some(&cluster.name)
        || objects.any(|object| object.name == status.id.name && object.kind == status.id.kind)
}

fn is_of_its_cluster(cluster: &Cluster, status: &PoolStatus) -> bool {
    match cluster.release() {
        Some(release) => release.only_pool().is_none() && release.cluster == status.cluster,
        None => {
            let mut compared = cluster.wanted.iter().flat_map(|wanted| &wanted.statuses);
            status.cluster == cluster.name || compared.any(|one| one.id == status.id)
        }
    }
}
