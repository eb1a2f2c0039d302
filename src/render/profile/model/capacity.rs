//! What the autoscaler reads from a MachineDeployment: its bounds, and what a new node would offer.

use poolctl_base::text;
use poolctl_planner::k8s::{keys, quantity};
use serde::Serialize;

use super::input::filled;
use super::labels::{self, Labels, Taint};
use super::provider::{Machine, Request, Size};
use super::reader::Reader;
use super::scaling::Scaling;

/// Keys and values, in the order in which they are printed.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Annotations(Vec<(&'static str, String)>);

impl Annotations {
    /// The annotations that Cozystack's charts have: the bounds, and a node's CPU and memory.
    pub(super) fn new(request: &Request<'_>, scaling: &Scaling, machine: &Machine, reader: &mut Reader<'_>) -> Self {
        let (cpu, memory) = match &machine.reservations {
            Some(reserved) => (reserved.free_cpu.clone(), reserved.free_memory.clone()),
            None => (machine.size.cpus.map(|cpus| cpus.to_string()), machine.size.memory.map(quantity::bytes_text)),
        };
        let starts_from_zero = scaling.min.number == 0 && scaling.max.number > 0;
        if starts_from_zero && (cpu.is_none() || memory.is_none()) && !reader.profile.follows_chart() {
            let warning =
                request.place.warning("the autoscaler cannot start this group from zero: its nodes' size is unknown");
            reader.note(warning.help("set capacity.cpu and capacity.memory, or a minReplicas of 1"));
        }
        let mut annotations = Self::default();
        annotations.add(keys::MIN_SIZE, &scaling.min.text);
        annotations.add(keys::MAX_SIZE, &scaling.max.text);
        annotations.add(keys::CAPACITY_MEMORY, &memory.unwrap_or_default());
        annotations.add(keys::CAPACITY_CPU, &cpu.unwrap_or_default());
        annotations.add(keys::PROVISION_TIME, filled(&request.group.max_node_provision_time).unwrap_or_default());
        annotations
    }

    /// Adds the rest of what decides whether a pod fits a node that doesn't exist yet.
    pub fn describe_node(&mut self, size: &Size, labels: &Labels, taints: &[Taint]) {
        if let Some(disk) = size.disk {
            self.add(keys::CAPACITY_DISK, &quantity::bytes_text(disk));
        }
        if let Some(gpu_type) = &size.gpu_type
            && size.gpus > 0
        {
            self.add(keys::CAPACITY_GPU_COUNT, &size.gpus.to_string());
            self.add(keys::CAPACITY_GPU_TYPE, gpu_type);
        }
        self.add(keys::CAPACITY_LABELS, &labels::flag(labels));
        self.add(keys::CAPACITY_TAINTS, &text::join(taints.iter().map(ToString::to_string), ","));
    }

    fn add(&mut self, key: &'static str, value: &str) {
        if !value.is_empty() {
            self.0.push((key, value.to_owned()));
        }
    }
}
