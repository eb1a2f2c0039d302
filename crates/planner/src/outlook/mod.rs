//! Whether a change that takes machines away can finish, and how long a roll takes. It looks at running objects alone.

mod estimate;
mod workload;

use std::collections::HashMap;
use std::time::Duration;

pub use estimate::Estimate;
use poolctl_base::duration;
pub use workload::Workload;

use crate::k8s::{MACHINE, Object, ObjectKey, Objects, keys};
use crate::plan::Findings;
use crate::status::{self, Moment, Phase, PoolStatus, Problem};
use crate::{Action, MachineOwner, OwnerId, Owners, Sort, running_owners};

/// A pod gets 30 seconds to stop unless it asks for more, so a drain that is cut off sooner than this evicts little.
const SHORT_DRAIN: Duration = Duration::from_secs(60);

/// What lies ahead of one row of a plan. It is empty without state, and for a row that loses no machine.
#[derive(Clone, Debug, Default)]
pub struct Outlook {
    pub risks: Vec<Risk>,
    pub estimate: Option<Estimate>,
    /// A drain time-out that ends a drain before its pods have left.
    pub short_drain: Option<Duration>,
}

/// Something that may keep a change from finishing, or lose more than machines.
#[derive(Clone, Debug)]
pub enum Risk {
    AlreadyRolling {
        up_to_date: Option<u32>,
        of: u32,
    },
    Stuck(Problem),
    ShortOfMachines {
        ready: u32,
        desired: u32,
    },
    /// A PodDisruptionBudget that allows no eviction even with every pod healthy.
    Budget(ObjectKey),
    /// A pod under two budgets, which the API server never evicts.
    SeveralBudgets(ObjectKey),
    LocalVolume {
        volume: ObjectKey,
        claim: String,
        node: String,
    },
    /// A pod that no controller would bring back.
    BarePod {
        pod: ObjectKey,
        node: String,
    },
    /// Workload clusters were given, and none has a node of this owner.
    NodesNotFound,
}

/// The running machine owners, by the names of their rows in a plan.
pub struct Running<'a> {
    objects: &'a Objects,
    owners: Owners<'a>,
    by_row: HashMap<OwnerId, PoolStatus>,
}

impl<'a> Running<'a> {
    pub fn new(objects: &'a Objects, moment: Moment) -> Self {
        let owners = running_owners(objects, "");
        let statuses = status::of(objects, "", moment).into_iter();
        let by_row = statuses.map(|status| (row_id(&status.id, &owners[&status.id]), status)).collect();
        Self { objects, owners, by_row }
    }

    /// What lies ahead of a row. `wanted` is its owner on the new side, which a topology's row has not.
    pub fn outlook(&self, id: &OwnerId, found: &Findings, wanted: Option<&Object>, workloads: &[Workload]) -> Outlook {
        let mut outlook = Outlook::default();
        if !takes_machines(found) {
            return outlook;
        }
        let status =
            self.by_row.get(id).or_else(|| self.by_row.get(&OwnerId { namespace: String::new(), ..id.clone() }));
        let Some(status) = status else {
            let has_machines = found.machines.replaced + found.machines.removed > 0;
            outlook.risks.extend((has_machines && !workloads.is_empty()).then_some(Risk::NodesNotFound));
            return outlook;
        };
        let owner = &self.owners[&status.id];
        let names = status.machines.iter().map(|machine| machine.name.as_str());
        let machines: Vec<&Object> =
            names.filter_map(|name| self.objects.find(MACHINE, owner.namespace, name)).collect();
        let wanted = wanted.unwrap_or(owner.object);
        if found.has(Action::Roll) {
            outlook.risks.extend(standing(status, owner.object));
            outlook.estimate = Estimate::of(owner.sort, wanted, found.machines.replaced, &machines);
        }
        if !workloads.is_empty() && status.counts.desired + status.counts.current > 0 {
            let of_owner = workloads.iter().find_map(|workload| workload.risks(&machines));
            outlook.risks.extend(of_owner.unwrap_or_else(|| vec![Risk::NodesNotFound]));
        }
        // Before v1.12 the machines that go keep the time-out that they have.
        let timeout = machines.iter().copied().chain([owner.object, wanted]).filter_map(drain_timeout).min();
        let is_held_up = outlook.risks.iter().any(|risk| matches!(risk, Risk::Budget(_) | Risk::SeveralBudgets(_)));
        outlook.short_drain = timeout.filter(|timeout| is_held_up || *timeout < SHORT_DRAIN);
        outlook
    }
}

/// Whether a row has an outlook, given state.
pub fn takes_machines(found: &Findings) -> bool {
    [Action::Roll, Action::Shrink, Action::Delete].into_iter().any(|action| found.has(action))
}

/// A topology's objects have random names, and their rows are named after the Cluster.
fn row_id(id: &OwnerId, owner: &MachineOwner<'_>) -> OwnerId {
    let object = owner.object;
    let entry = match owner.sort {
        Sort::ControlPlane => Some("control-plane"),
        _ => object.label(keys::TOPOLOGY_DEPLOYMENT).or(object.label(keys::TOPOLOGY_POOL)),
    };
    match entry.filter(|_| object.label(keys::TOPOLOGY_OWNED).is_some()) {
        Some(entry) => OwnerId { name: format!("{}-{entry}", owner.cluster), ..id.clone() },
        None => id.clone(),
    }
}

/// The worst of what an owner is in the middle of. One that no controller has reported on shows nothing.
fn standing(status: &PoolStatus, owner: &Object) -> Option<Risk> {
    let counts = status.counts;
    if owner.at("status").is_empty() {
        return None;
    }
    if let (Phase::Stuck | Phase::Failed, Some(worst)) = (status.phase, status.problems.first()) {
        return Some(Risk::Stuck(worst.clone()));
    }
    let has_old_machines = counts.up_to_date.is_some_and(|up_to_date| up_to_date < counts.current);
    if status.phase == Phase::Rolling && (has_old_machines || counts.ready >= counts.desired) {
        return Some(Risk::AlreadyRolling { up_to_date: counts.up_to_date, of: counts.current });
    }
    (counts.ready < counts.desired).then_some(Risk::ShortOfMachines { ready: counts.ready, desired: counts.desired })
}

/// The drain time-out of a Machine or a machine owner, in either API version. Zero means that there is none.
fn drain_timeout(object: &Object) -> Option<Duration> {
    let specs =
        ["spec", "spec.template.spec", "spec.machineTemplate", "spec.machineTemplate.spec"].map(|path| object.at(path));
    let seconds = specs.iter().find_map(|spec| {
        spec.at("deletion.nodeDrainTimeoutSeconds")
            .as_f64()
            .or_else(|| duration::seconds(spec.get("nodeDrainTimeout").as_str()?))
    });
    Duration::try_from_secs_f64(seconds?).ok().filter(|timeout| !timeout.is_zero())
}

#[cfg(test)]
mod tests;
