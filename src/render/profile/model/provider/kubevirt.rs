//! KubeVirt, as Cozystack uses it. Its settings stand directly in the group.

use poolctl_base::text;
use poolctl_base::yaml::{self, Node, go};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{instance_types, names, quantity};
use serde::Serialize;

use super::{GpuKeys, Machine, Provider, Request, Size};
use crate::render::profile::model::input::group::{Gpu, Resources};
use crate::render::profile::model::input::scalars::Quantity;
use crate::render::profile::model::input::{filled, items};
use crate::render::profile::model::labels::Labels;
use crate::render::profile::model::reader::{At, Reader, Shape};
use crate::render::profile::model::{kubelet, resources};

pub const PROVIDER: Provider = Provider {
    name: "kubevirt",
    kind: "KubevirtMachineTemplate",
    version: |_| "v1alpha1",
    shape: || Shape::Any,
    gpus: Some(GpuKeys {
        path: "gpus",
        entry: |name| Node::from_entries([("name", name.into())]),
        name: |gpu| gpu.get("name").text().to_owned(),
        is_gpu: |_| true,
    }),
    read,
};

#[derive(Serialize)]
struct Settings<'a> {
    application: &'a str,
    volume: &'a str,
    instance_type: Option<&'a str>,
    cores: Option<&'a str>,
    memory: Option<&'a str>,
    gpus: &'a [&'a str],
    disk_size: &'a str,
    storage_class: Option<&'a str>,
    /// The system disk comes from one of these two.
    disk_url: Option<&'a str>,
    container_disk: Option<&'a str>,
    serial_console: bool,
    /// These two are YAML.
    spread: Option<&'a str>,
    pod_resources: String,
}

fn read(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<Machine> {
    let Request { group, common, place, .. } = *request;
    let gpus = gpu_names(request, reader);
    let disk = disk_size(request, reader);
    check_storage_class(request, reader);
    if reader.any_failed(place, &["instanceType", "resources.cpu", "resources.memory"]) {
        return None;
    }
    let mut own = group.resources.as_deref().cloned().unwrap_or_default();
    own.cpu.take_if(|cpu| cpu.blank);
    own.memory.take_if(|memory| memory.blank);
    let instance_type = match &group.instance_type {
        _ if own.cpu.is_some() && own.memory.is_some() => None,
        given => given.as_ref().filter(|name| !name.is_empty()),
    };
    check_pod_cpu(request, instance_type.is_some(), reader);
    let node = match (instance_type, own.cpu.as_ref().or(own.memory.as_ref())) {
        (Some(_), Some(lone)) => {
            let error = lone.place.error("resources.cpu and resources.memory replace the instance type only together");
            return reader.report(error.help("set both, or neither"));
        }
        (Some(name), None) => look_up(name, request.state, reader)?,
        (None, _) => own.clone(),
    };
    if let Some(cpu) = &own.cpu
        && !is_whole(cpu)
    {
        let error = cpu.place.error(format!("a VM's cores are a whole number without a unit, not {}", cpu.text));
        return reader.report(error.help(format!("write {}", cpu.number.ceil())));
    }
    let given = group.kubelet.as_deref().cloned().unwrap_or_default();
    let reservations = kubelet::reserve(&given, node.cpu.as_ref(), node.memory.as_ref(), place, reader);
    let disk = disk?;
    let settings = Settings {
        application: request.cluster.strip_prefix("kubernetes-").unwrap_or(request.cluster),
        volume: &reader.profile.vm.volume,
        instance_type: instance_type.map(|name| name.as_str()),
        cores: own.cpu.as_ref().map(|cpu| cpu.text.as_str()),
        memory: own.memory.as_ref().map(|memory| memory.text.as_str()),
        gpus: &gpus,
        disk_size: &disk.text,
        storage_class: filled(&group.storage_class),
        disk_url: common.talos.as_ref().map(|talos| talos.disk_url.as_str()),
        container_disk: common.container_disk.as_deref(),
        serial_console: group.log_serial_console.as_ref().is_some_and(|on| on.value),
        spread: common.spread.as_deref(),
        pod_resources: pod_resources(request),
    };
    let mut node_labels = Labels::new();
    if !gpus.is_empty() {
        // Cozystack's GPU add-ons select nodes by this label.
        node_labels.insert("gpu".to_owned(), "on".to_owned());
    }
    Some(Machine {
        summary: settings.instance_type.unwrap_or_default().to_owned(),
        size: Size {
            cpus: node.cpu.map(|cpu| cpu.number),
            memory: node.memory.map(|memory| memory.number),
            disk: Some(disk.number),
            gpus: gpus.len() as u32,
            gpu_type: gpu_type(&gpus),
        },
        reservations: Some(reservations?),
        node_labels,
        ..Machine::new(&settings)
    })
}

/// Cores are printed without quotes, where KubeVirt wants an integer.
fn is_whole(cpu: &Quantity) -> bool {
    let cores = yaml::resolve(&cpu.text).and_then(|cores| Node::from(cores).as_i64());
    cores.is_some_and(|cores| u32::try_from(cores).is_ok())
}

/// The size of an instance type: the cluster's own, or else the stock one.
fn look_up(name: &At<String>, state: &State, reader: &mut Reader<'_>) -> Option<Resources> {
    let placed = |text: &str| Some(At { value: Quantity::parse(text)?, place: name.place.clone() });
    let is_printable = names::is_subdomain(name) && yaml::resolve(name).is_none();
    if is_printable && let Some(spec) = state.instance_type(name) {
        let (cpu, memory) = (go::print(spec.at("cpu.guest")), go::print(spec.at("memory.guest")));
        return Some(Resources { cpu: placed(&cpu), memory: placed(&memory) });
    }
    if let Some((cpus, memory)) = instance_types::find(name) {
        return Some(Resources { cpu: placed(&cpus.to_string()), memory: placed(memory) });
    }
    let stock = instance_types::names();
    let known = stock.iter().map(String::as_str).chain(state.instance_type_names());
    let guess = text::did_you_mean(name, known).map(|guess| guess + " ").unwrap_or_default();
    let error = name.place.error(format!("unknown instance type \"{}\"", text::brief(name)));
    let help = format!("{guess}For a type of your own, pass --state or --live.");
    reader.report(error.maybe_help(text::lookalike(name)).help(help))
}

fn gpu_names<'a>(request: &Request<'a>, reader: &mut Reader<'_>) -> Vec<&'a str> {
    let name = |gpu: &'a At<Gpu>| {
        let name = reader.require(&gpu.name, &gpu.place, "name")?;
        if name.0.is_empty() {
            let error = name.place.error("a GPU's name is empty");
            return reader.report(error.help("write its resource name on the host"));
        }
        Some(name.0.as_str())
    };
    items(&request.group.gpus).iter().filter_map(name).collect()
}

/// Inside the VM, a vendor's device plugin offers all its models under one name.
fn gpu_type(devices: &[&str]) -> Option<String> {
    let vendor = |device: &&str| device.split_once('/').map(|(vendor, _)| format!("{vendor}/gpu"));
    let first = vendor(devices.first()?)?;
    devices.iter().all(|device| vendor(device).as_ref() == Some(&first)).then_some(first)
}

fn disk_size(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<Quantity> {
    let usual = reader.profile.defaults.group.get("diskSize").text();
    let Some(given) = &request.group.disk_size else { return Quantity::parse(usual) };
    if given.blank {
        reader.note(
            given.place.warning(format!("the chart takes 0 to mean {usual}")).help("write the size that you want"),
        );
        return Quantity::parse(usual);
    }
    if given.number == 0.0 {
        return reader.report(given.place.error("the disk has no size").help(format!("write one such as {usual}")));
    }
    if given.number < quantity::MI {
        let warning = given.place.warning(format!("{} is a disk of {} bytes", given.text, given.number));
        reader.note(warning.help(format!("give it a unit, as in {usual}")));
    }
    Some(given.value.clone())
}

fn check_storage_class(request: &Request<'_>, reader: &mut Reader<'_>) {
    let Some(class) = request.group.storage_class.as_ref() else { return };
    if !class.is_empty() && !names::is_subdomain(class) {
        let message = format!("no storage class can be called \"{}\"", text::brief(class));
        reader.note(match text::lookalike(class) {
            Some(help) => class.place.error(message).help(help),
            None => class.place.warning(message).help(names::NAME_RULE),
        });
    }
}

fn check_pod_cpu(request: &Request<'_>, has_instance_type: bool, reader: &mut Reader<'_>) {
    let (limit, wanted) = (request.group.pod_cpu_limit.as_ref(), request.group.pod_cpu_request.as_ref());
    let Some(At { place, .. }) = limit.or(wanted) else { return };
    let error = match (limit.map(|limit| limit.number), wanted.map(|wanted| wanted.number)) {
        _ if has_instance_type => place
            .error("KubeVirt refuses podCpuLimit or podCpuRequest on a VM that has an instance type")
            .help("size the group with resources.cpu and resources.memory"),
        (Some(0.0), None) => place
            .error("with podCpuLimit 0 alone, KubeVirt would request more CPU than the limit")
            .help("for no limit, set podCpuRequest to 0 as well"),
        (Some(limit), Some(0.0)) if limit > 0.0 => place
            .error("KubeVirt turns a podCpuRequest of 0 into the whole podCpuLimit")
            .help("request a small amount, or leave the request out"),
        (Some(limit), Some(wanted)) if wanted > limit => {
            place.error("podCpuRequest is above podCpuLimit").help("lower the first or raise the second")
        }
        _ => return,
    };
    reader.note(error);
}

/// The resources of the VM's pod, as YAML.
fn pod_resources(request: &Request<'_>) -> String {
    let mut requirements = resources::requirements([], request.common.ratios);
    if let Some(limit) = &request.group.pod_cpu_limit {
        requirements.entry("limits").set("cpu", limit.text.as_str());
    }
    if let Some(wanted) = &request.group.pod_cpu_request {
        requirements.entry("requests").set("cpu", wanted.text.as_str());
    }
    yaml::to_yaml(&requirements)
}
