//! How many machines an owner has, and whether they are coming or going.

use poolctl_base::yaml::Node;
use serde::Serialize;

use super::{MachineStatus, Phase, RunningOwner, Stage};
use crate::Sort;
use crate::family;
use crate::k8s::conditions::{self, Condition};
use crate::k8s::{KUBEADM_CONTROL_PLANE, Object};
use crate::plan::count;

/// How many machines an owner wants and has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub desired: u32,
    pub current: u32,
    pub ready: u32,
    /// Not known for a kind that doesn't report it and has no Machines.
    pub up_to_date: Option<u32>,
}

fn reported(object: &Object, field: &str) -> Option<u32> {
    count(object.at("status").at(field))
}

fn tally(machines: &[MachineStatus], test: impl Fn(&MachineStatus) -> bool) -> u32 {
    machines.iter().filter(|machine| test(machine)).count() as u32
}

impl Counts {
    /// The owner's status lags behind its Machines. Where the two differ, the less hopeful number counts.
    pub(super) fn read(subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> Self {
        let (object, sort) = (subject.owner.object, subject.owner.sort);
        let is_going = !object.at("metadata.deletionTimestamp").is_null();
        let seen_ready = tally(machines, |machine| machine.stage == Stage::Ready);
        if sort == Sort::Machine {
            return Self { desired: u32::from(!is_going), current: 1, ready: seen_ready, up_to_date: Some(1) };
        }
        let current = reported(object, "replicas").unwrap_or(0).max(machines.len() as u32);
        let unready = machines.len() as u32 - seen_ready;
        Self {
            desired: if is_going { 0 } else { count(object.at("spec.replicas")).unwrap_or(current) },
            current,
            ready: reported(object, "readyReplicas").unwrap_or(0).min(current - unready),
            up_to_date: up_to_date(subject, machines, current),
        }
    }

    /// Whether the owner is at rest, changing its size or replacing machines.
    pub(super) fn activity(&self, subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> Phase {
        let object = subject.owner.object;
        let says_it_rolls = conditions::find(object, &["RollingOut"], Condition::is_true).is_some()
            || conditions::find(object, &["MachinesSpecUpToDate"], Condition::is_false).is_some();
        // A control plane reports the lowest version among its machines.
        let is_upgrading = family::versions_differ(object.at("status.version").text(), subject.owner.version());
        // Without Machines, a MachinePool counts all its nodes as up to date, and only this list tells.
        let is_old = |entry: &Node| family::is_of_other_version(entry.get("version").text(), subject.owner);
        let has_old_nodes = object.at("status.versions").items().iter().any(is_old);
        if self.desired > 0
            && (says_it_rolls || is_upgrading || has_old_nodes || self.has_old_machines(subject, machines))
        {
            return Phase::Rolling;
        }
        let available = reported(object, "availableReplicas").unwrap_or(self.ready);
        let is_full =
            [self.current, self.ready, available, self.up_to_date.unwrap_or(self.current)] == [self.desired; 4];
        // A cloud replaces a MachinePool's instances itself, and says only that the pool is not ready.
        let is_cloud_busy = subject.owner.sort == Sort::Pool
            && conditions::find(object, &["InfrastructureReady"], Condition::is_false).is_some();
        if is_full && !is_cloud_busy { Phase::Ready } else { Phase::Scaling }
    }

    fn has_old_machines(&self, subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> bool {
        let is_behind_in_count = self.up_to_date.is_some_and(|count| count < self.current);
        // The Machines of a pool that grows are there before they are counted.
        let is_counted = reported(subject.owner.object, "replicas") == Some(self.current);
        machines.iter().any(|machine| !machine.is_up_to_date) || (is_behind_in_count && is_counted)
    }
}

fn up_to_date(subject: &RunningOwner<'_>, machines: &[MachineStatus], current: u32) -> Option<u32> {
    let (object, sort) = (subject.owner.object, subject.owner.sort);
    if sort == Sort::Set {
        return Some(current);
    }
    let old_sets = subject.family.sets.iter().filter(|set| family::is_old_set(set, object));
    let in_old_sets = old_sets.filter_map(|set| reported(set, "replicas")).fold(0, u32::saturating_add);
    let at_most = current.saturating_sub(in_old_sets.max(tally(machines, |machine| !machine.is_up_to_date)));
    let fields = ["upToDateReplicas", "updatedReplicas", "v1beta2.upToDateReplicas"];
    match fields.into_iter().find_map(|field| reported(object, field)) {
        Some(stated) => Some(stated.min(at_most)),
        // These two always count them, and leave out a zero.
        None if sort == Sort::Deployment || object.is(KUBEADM_CONTROL_PLANE) => Some(0),
        None if machines.is_empty() && current > 0 => None,
        None => Some(at_most),
    }
}
