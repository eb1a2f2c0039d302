//! What a whole plan does to machines, and the room that it needs on the way.

use std::collections::BTreeMap;

use poolctl_base::yaml::go;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{Object, QUOTA, quantity};
use poolctl_planner::plan::Machines;
use serde::Serialize;

use super::PlanRow;

#[derive(Clone, Debug, Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    pub machines: Machines,
    /// The most that is needed on top of what runs now, if all pools surge and grow at once.
    pub peak: Peak,
    /// How that peak stands to each ResourceQuota in the state.
    pub quotas: Vec<Quota>,
}

/// Memory and disk are in bytes.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Peak {
    pub vms: u64,
    pub cpus: u64,
    pub memory_bytes: u64,
    pub disk_bytes: u64,
    pub gpus: u64,
    /// The CPUs and memory of some machines are not known, so more is needed than this says.
    pub partial: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Quota {
    pub name: String,
    pub namespace: String,
    /// As the quota names it, such as `limits.cpu`.
    pub resource: String,
    pub needed: u64,
    pub free: u64,
    pub fits: bool,
}

impl Peak {
    fn add(&mut self, row: &PlanRow) {
        let (found, size) = (&row.found, row.found.size);
        let vms = u64::from(found.surge.vms.unwrap_or(0)) + u64::from(found.machines.added);
        let amount = |each: Option<f64>| (each.unwrap_or(0.0) * vms as f64).ceil() as u64;
        self.vms += vms;
        self.cpus = self.cpus.saturating_add(amount(size.cpus));
        self.memory_bytes = self.memory_bytes.saturating_add(amount(size.memory));
        self.disk_bytes = self.disk_bytes.saturating_add(amount(size.disk));
        self.gpus = self.gpus.saturating_add(amount(size.gpus));
        self.partial |= vms > 0 && (size.cpus.is_none() || size.memory.is_none());
    }
}

impl Totals {
    pub fn of(rows: &[PlanRow], state: &State) -> Self {
        let mut totals = Self::default();
        let mut in_pods: BTreeMap<&str, Peak> = BTreeMap::new();
        for row in rows {
            let (sum, own) = (&mut totals.machines, row.found.machines);
            sum.replaced = sum.replaced.saturating_add(own.replaced);
            sum.removed = sum.removed.saturating_add(own.removed);
            sum.added = sum.added.saturating_add(own.added);
            totals.peak.add(row);
            if row.found.size.counts_against_quota {
                in_pods.entry(&row.id.namespace).or_default().add(row);
            }
        }
        for quota in state.objects.iter().filter(|object| object.is(QUOTA)) {
            if let Some(peak) = in_pods.get(quota.namespace.as_str()).filter(|peak| peak.vms > 0) {
                totals.quotas.extend(against(quota, peak));
            }
        }
        totals
    }
}

/// Each resource of `quota` that the machines of `peak` use.
fn against(quota: &Object, peak: &Peak) -> Vec<Quota> {
    let hard = if quota.at("spec.hard").is_empty() { quota.at("status.hard") } else { quota.at("spec.hard") };
    let mut found = Vec::new();
    for (resource, limit) in hard.entries() {
        let needed = match resource {
            "pods" | "count/pods" => peak.vms,
            "limits.cpu" => peak.cpus,
            // A VM may request a part of its CPUs, so where there is a limit, that is what it is held to.
            "cpu" | "requests.cpu" if !hard.has("limits.cpu") => peak.cpus,
            "memory" | "requests.memory" | "limits.memory" => peak.memory_bytes,
            "requests.storage" => peak.disk_bytes,
            _ if resource.starts_with("requests.") && resource.contains('/') => peak.gpus,
            _ => 0,
        };
        let (Some(limit), true) = (quantity::parse(&go::print(limit)), needed > 0) else { continue };
        let used = quantity::parse(&go::print(quota.at("status.used").get(resource))).unwrap_or(0.0);
        let free = (limit - used).max(0.0) as u64;
        let (name, namespace) = (quota.name.clone(), quota.namespace.clone());
        found.push(Quota { name, namespace, resource: resource.to_owned(), needed, free, fits: needed <= free });
    }
    found
}
