//! How much more room an owner needs while it rolls.

use poolctl_base::yaml::Node;
use serde::Serialize;

use super::Findings;
use super::scaling::{self, Rescaling};
use crate::facts::Size;
use crate::k8s::state::State;
use crate::k8s::{keys, quantity};
use crate::{MachineOwner, Sort};

/// The peak above the owner's usual size. What is not known is left out; without a roll, all of it.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Surge {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vms: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpus: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gpus: Option<u64>,
    /// The machines that are replaced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replicas: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub basis: Option<Basis>,
}

/// Where a count of machines comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Live,
    Replicas,
    /// The autoscaler's upper bound.
    Maximum,
}

/// How an owner replaces its machines.
pub struct Strategy {
    /// A machine is replaced only when someone deletes it.
    pub waits_for_deletion: bool,
    /// A count or a percentage; null for the default of one, and none where a cloud decides.
    max_surge: Option<Node>,
}

impl Strategy {
    pub fn of(owner: &MachineOwner<'_>) -> Self {
        let places =
            ["spec.strategy", "spec.rolloutStrategy", "spec.rollout.strategy"].map(|path| owner.object.at(path));
        Self::read(owner.sort, places.into_iter().find(|found| !found.is_null()).unwrap_or(places[0]))
    }

    pub fn read(sort: Sort, strategy: &Node) -> Self {
        let max_surge = if sort == Sort::Pool { None } else { Some(strategy.at("rollingUpdate.maxSurge").clone()) };
        Self { waits_for_deletion: strategy.get("type").text() == "OnDelete", max_surge }
    }

    /// How many machines an owner of `replicas` may have on top of those.
    fn extra_machines(&self, replicas: u32) -> Option<u32> {
        if self.waits_for_deletion {
            return Some(0);
        }
        let allowed = self.max_surge.as_ref()?;
        let allowed = match allowed.text().strip_suffix('%').and_then(|digits| digits.parse::<u32>().ok()) {
            Some(percent) => (u64::from(replicas) * u64::from(percent)).div_ceil(100),
            None => scaling::count(allowed).unwrap_or(1).into(),
        };
        // The new MachineSet never grows past the pool's size.
        Some(allowed.min(replicas.into()) as u32)
    }
}

/// One machine's size: from its template, or else from what the owner tells the autoscaler.
pub fn machine_size(owner: &MachineOwner<'_>, state: &State) -> Size {
    let own = owner.machine_template().map(|template| Size::of(template, state)).unwrap_or_default();
    let advertised = |key| owner.object.annotation(key).and_then(quantity::parse);
    let has_gpus = own.gpus.is_some_and(|gpus| gpus > 0.0);
    Size {
        cpus: own.cpus.or(advertised(keys::CAPACITY_CPU)),
        memory: own.memory.or(advertised(keys::CAPACITY_MEMORY)),
        disk: own.disk.or(advertised(keys::CAPACITY_DISK)),
        gpus: if has_gpus { own.gpus } else { advertised(keys::CAPACITY_GPU_COUNT).or(own.gpus) },
        ..own
    }
}

impl Surge {
    /// Works out the surge of a row that rolls, and how many machines it replaces.
    pub(super) fn add(counts: &Rescaling, strategy: &Strategy, found: &mut Findings) {
        let (replicas, basis) = counts.after();
        found.machines.replaced = replicas.min(counts.old.now(counts.live));
        found.surge = Self::of(strategy.extra_machines(replicas), found.size, replicas, basis);
    }

    /// The room that `vms` more machines of `size` take.
    pub fn of(vms: Option<u32>, size: Size, replicas: u32, basis: Basis) -> Self {
        let total = |each: Option<f64>| Some(each? * f64::from(vms?));
        Self {
            vms,
            cpus: total(size.cpus).map(|cpus| cpus.ceil() as u64),
            memory: total(size.memory).map(quantity::bytes_text),
            disk: total(size.disk).map(quantity::bytes_text),
            gpus: total(size.gpus).map(|gpus| gpus as u64),
            replicas: Some(replicas),
            basis: Some(basis),
        }
    }
}
