//! Infrastructure providers. Each is one module here and one folder of templates; nothing else
//! asks which provider it is dealing with.

mod cloudstack;
mod docker;
mod kubevirt;
mod vsphere;

use poolctl_base::yaml::Node;
use poolctl_planner::k8s::state::State;
use serde::Serialize;

use super::common::Common;
use super::disks::DataDisk;
use super::input::filled;
use super::input::group::{Capacity, Group};
use super::input::shared::ApiVersion;
use super::kubelet::Reservations;
use super::labels::Labels;
use super::reader::{At, Place, Read, Reader, Shape};
use crate::render::profile::catalog::Profile;

const PROVIDERS: [&Provider; 4] = [&kubevirt::PROVIDER, &vsphere::PROVIDER, &docker::PROVIDER, &cloudstack::PROVIDER];

/// An infrastructure provider that profiles can render machines for.
pub struct Provider {
    pub name: &'static str,
    /// The machine template's kind.
    pub kind: &'static str,
    /// Its API version, beside a given version of Cluster API.
    pub version: fn(ApiVersion) -> &'static str,
    /// The keys under a group's `machine`.
    pub shape: fn() -> Shape,
    /// Where a group lists its GPUs, if it can.
    pub gpus: Option<GpuKeys>,
    pub(super) read: fn(&Request<'_>, &mut Reader<'_>) -> Option<Machine>,
}

/// How the values of a group spell its GPUs.
pub struct GpuKeys {
    /// The list of devices, within the group.
    pub path: &'static str,
    /// The list's entry for a GPU that is named on the command line.
    pub entry: fn(&str) -> Node,
    /// The other way: that name, for an entry.
    pub name: fn(&Node) -> String,
    pub is_gpu: fn(&Node) -> bool,
}

pub fn of(profile: &Profile) -> &'static Provider {
    let found = PROVIDERS.into_iter().find(|provider| provider.name == profile.provider);
    found.expect("a test renders every profile")
}

/// Everything that is known about a group while it is read.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub cluster: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
    pub group: &'a Group,
    pub place: &'a Place,
    pub common: &'a Common,
    pub state: &'a State,
}

impl Request<'_> {
    /// The group's `machine`, read as the provider's own settings.
    fn settings<T: Read>(&self, reader: &mut Reader<'_>) -> Option<At<T>> {
        if reader.any_failed(self.place, &["machine", "machineConfig"]) {
            return None;
        }
        match &self.group.machine {
            Some(machine) => reader.read(&machine.0, machine.place.clone()),
            None => reader.read(&Node::map(), self.place.missing("machine")),
        }
    }
}

/// A pool's machines, as its provider sees them. Templates get `settings` alone.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub struct Machine {
    settings: minijinja::Value,
    /// A few words for a table, such as an instance type.
    #[serde(skip)]
    pub summary: String,
    #[serde(skip)]
    pub size: Size,
    #[serde(skip)]
    pub(super) reservations: Option<Reservations>,
    #[serde(skip)]
    pub(super) node_labels: Labels,
    #[serde(skip)]
    pub(super) joining: Joining,
    #[serde(skip)]
    pub(super) data_disks: Vec<DataDisk>,
}

impl Machine {
    fn new(settings: &impl Serialize) -> Self {
        Self { settings: minijinja::value::Serde(settings).into(), ..Self::default() }
    }
}

/// What kubeadm must be told on this provider.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Joining {
    pub node_name: Option<&'static str>,
    pub kubelet_args: &'static [(&'static str, &'static str)],
    pub commands: &'static [&'static str],
}

/// One machine's size, as far as it is known. Memory and disk are in bytes.
#[derive(Clone, Debug, Default)]
pub struct Size {
    pub cpus: Option<f64>,
    pub memory: Option<f64>,
    pub disk: Option<f64>,
    pub gpus: u32,
    /// The resource name under which the node offers its GPUs.
    pub gpu_type: Option<String>,
}

impl Size {
    /// Puts what the user says of a node in place of what the provider knows.
    pub(super) fn overrule(&mut self, capacity: Option<&Capacity>) {
        let Some(capacity) = capacity else { return };
        for (own, given) in
            [(&mut self.cpus, &capacity.cpu), (&mut self.memory, &capacity.memory), (&mut self.disk, &capacity.disk)]
        {
            *own = given.as_ref().map(|given| given.number).or(*own);
        }
        self.gpus = capacity.gpu_count.as_ref().map_or(self.gpus, |count| count.number);
        let known = filled(&capacity.gpu_type).or(self.gpu_type.as_deref());
        self.gpu_type = Some(known.unwrap_or("nvidia.com/gpu").to_owned());
    }
}
