//! What a vSphere VM has attached: PCI devices, data disks and network interfaces.

use std::collections::HashSet;

use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::quantity::GI;
use serde::Serialize;

use super::{PciDevice, Settings};
use crate::render::profile::model::disks::{DataDisk, Filesystem};
use crate::render::profile::model::input::{filled, items, scalars};
use crate::render::profile::model::provider::Size;
use crate::render::profile::model::reader::{At, Reader};

const NVIDIA: u32 = 0x10de;
const AMD: u32 = 0x1002;
const MOST_DISKS: usize = 29;

#[derive(Serialize)]
pub struct Interface<'a> {
    network: &'a str,
    /// With none, the interface uses DHCP.
    pools: Vec<PoolReference<'a>>,
}

#[derive(Serialize)]
struct PoolReference<'a> {
    group: &'a str,
    kind: &'a str,
    name: &'a str,
}

/// Checks the PCI devices, and counts those that are GPUs into `size`.
pub fn count_gpus(settings: &Settings, size: &mut Size, reader: &mut Reader<'_>) {
    let mut types = Vec::new();
    for device in items(&settings.pci_devices) {
        check_device(device, reader);
        types.extend(gpu_type(filled(&device.profile), device.vendor.as_ref().map(|vendor| vendor.number)));
    }
    size.gpus = types.len() as u32;
    types.dedup();
    // The autoscaler can be told of one type only.
    if let [only] = types[..] {
        size.gpu_type = Some(only.to_owned());
    }
}

/// The resource name under which a node offers a device, if that is a GPU.
fn gpu_type(profile: Option<&str>, vendor: Option<u32>) -> Option<&'static str> {
    match (profile, vendor) {
        (Some(_), _) | (None, Some(NVIDIA)) => Some("nvidia.com/gpu"),
        (None, Some(AMD)) => Some("amd.com/gpu"),
        (None, _) => None,
    }
}

pub fn is_gpu(device: &Node) -> bool {
    let vendor = device.get("vendorId").as_i64().and_then(|vendor| u32::try_from(vendor).ok());
    gpu_type(device.get("vGPUProfile").as_str(), vendor).is_some()
}

/// The entry of `pciDevices` for `10de:1eb8`, as lspci prints a device, or else for a vGPU profile.
pub fn gpu_entry(name: &str) -> Node {
    let id = |hex: &str| u16::from_str_radix(hex.trim_start_matches("0x"), 16).ok().map(i64::from);
    match name.split_once(':').map(|(vendor, device)| (id(vendor), id(device))) {
        Some((Some(vendor), Some(device))) => {
            Node::from_entries([("vendorId", vendor.into()), ("deviceId", device.into())])
        }
        _ => Node::from_entries([("vGPUProfile", name.into())]),
    }
}

pub fn gpu_name(device: &Node) -> String {
    match (device.get("vendorId").as_i64(), device.get("deviceId").as_i64()) {
        (Some(vendor), Some(device)) => format!("{vendor:04x}:{device:04x}"),
        _ => device.get("vGPUProfile").text().to_owned(),
    }
}

fn check_device(device: &At<PciDevice>, reader: &mut Reader<'_>) {
    if let Some(profile) = device.profile.as_ref().filter(|profile| profile.contains([':', '/', ' '])) {
        let rule = "write one such as grid_t4-4c; a whole device has two ids in hexadecimal, as in 10de:1eb8";
        scalars::refuse::<()>(reader, &profile.place, profile, "a vGPU profile", rule);
    }
    let is_whole = match filled(&device.profile) {
        Some(_) => device.vendor.is_none() && device.device.is_none(),
        None => device.vendor.is_some() && device.device.is_some(),
    };
    if !is_whole && !reader.any_failed(&device.place, &["vendorId", "deviceId", "vGPUProfile"]) {
        let error = device.place.error("a device is either a vendorId with a deviceId, or a vGPUProfile");
        reader.note(error.help("write both ids, or the profile alone"));
    }
}

pub fn data_disks(settings: &Settings, reader: &mut Reader<'_>) -> Vec<DataDisk> {
    let (mut disks, mut names) = (Vec::new(), HashSet::new());
    for (index, disk) in items(&settings.data_disks).iter().enumerate() {
        if index == MOST_DISKS {
            let error = disk.place.error(format!("there are more than the limit of {MOST_DISKS} data disks"));
            reader.note(error.help("remove some"));
        }
        let name = reader.require(&disk.name, &disk.place, "name");
        let size = reader.require(&disk.size, &disk.place, "sizeGiB");
        let (Some(name), Some(size)) = (name, size) else { continue };
        if !names.insert(&name.value) {
            reader.note(name.place.error(format!("two disks are named \"{}\"", text::brief(name))).help("rename one"));
        }
        if size.number == 0 {
            reader.note(size.place.error("the disk has no size").help("write its size in GiB"));
        }
        let mut filesystem = None;
        if let Some(path) = &disk.mount_path
            && let Some(device) = reader.require(&disk.device, &disk.place, "device")
        {
            let value = Filesystem::new(device, filled(&disk.filesystem), name, path);
            filesystem = Some(At { value, place: disk.place.clone() });
        }
        let (device, bytes) = (filled(&disk.device).map(str::to_owned), Some(f64::from(size.number) * GI));
        disks.push(DataDisk { device, bytes, filesystem });
    }
    disks
}

/// One interface for each network, with the address pools that serve it.
pub fn interfaces<'a>(settings: &'a Settings, reader: &mut Reader<'_>) -> Vec<Interface<'a>> {
    let networks = items(&settings.networks);
    let mut interfaces: Vec<_> = networks.iter().map(|network| Interface { network, pools: Vec::new() }).collect();
    for pool in items(&settings.address_pools) {
        let Some(name) = reader.require(&pool.name, &pool.place, "name") else { continue };
        let reference = PoolReference {
            group: filled(&pool.group).unwrap_or("ipam.cluster.x-k8s.io"),
            kind: filled(&pool.kind).unwrap_or("InClusterIPPool"),
            name,
        };
        let wanted = filled(&pool.network);
        if let Some(interface) = interfaces.iter_mut().find(|found| wanted.is_none_or(|wanted| found.network == wanted))
        {
            interface.pools.push(reference);
        } else if let Some(network) = &pool.network {
            scalars::refuse::<()>(
                reader,
                &network.place,
                network,
                "a network of the machine",
                "name one of `networks`",
            );
        }
    }
    let has_dhcp = interfaces.iter().any(|interface| interface.pools.is_empty());
    if let Some(first) = items(&settings.address_pools).first()
        && !has_dhcp
        && items(&settings.nameservers).is_empty()
    {
        let warning = first.place.warning("without DHCP the nodes get no DNS server");
        reader.note(warning.help("set machine.nameservers"));
    }
    interfaces
}
