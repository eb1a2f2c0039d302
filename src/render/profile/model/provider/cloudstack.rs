//! Apache CloudStack.

use poolctl_base::text;
use poolctl_planner::k8s::quantity::{GI, MI};

use super::{Joining, Machine, Provider, Request, Size};
use crate::render::profile::model::disks::{DataDisk, Filesystem};
use crate::render::profile::model::input::scalars::{Count, choice};
use crate::render::profile::model::input::{ALL, List, Table, filled, items, section};
use crate::render::profile::model::reader::{At, Place, Read, Reader};

pub const PROVIDER: Provider = Provider {
    name: "cloudstack",
    kind: "CloudStackMachineTemplate",
    version: |_| "v1beta3",
    shape: Settings::shape,
    gpus: None,
    read,
};

section! {
    pub struct Settings {
        /// The service offering, which sizes the VM. Required.
        "offering" offering: Reference = ALL,
        /// The VM template. Required.
        "template" template: Reference = ALL,
        /// The name of an SSH key pair.
        "sshKey" ssh_key: String = ALL,
        /// Deployment details, such as `cpuNumber` and `memory` for a custom offering.
        "details" details: Table<String> = ALL,
        /// Keep the group's VMs on one host (`pro`) or apart (`anti`).
        "affinity" affinity: Affinity = ALL,
        /// Existing affinity groups, in place of `affinity`.
        "affinityGroupIDs" affinity_groups: List<String> = ALL,
        /// Networks in place of the failure domain's. Each needs its name.
        "networks" networks: List<Reference> = ALL,
        /// A data disk.
        "diskOffering" disk: Disk = ALL,
    }
}

section! {
    pub struct Reference {
        /// Its name.
        "name" name: String = ALL,
        /// Its id; one of the two is enough.
        "id" id: String = ALL,
    }
}

section! {
    pub struct Disk {
        /// The disk offering's name.
        "name" name: String = ALL,
        /// Its id; one of the two is enough.
        "id" id: String = ALL,
        /// The size, for a custom offering.
        "customSizeInGB" size: Count = ALL,
        /// The device, such as `/dev/vdb`. Required.
        "device" device: String = ALL,
        /// The file system. Required.
        "filesystem" filesystem: String = ALL,
        /// Its label. Required.
        "label" label: String = ALL,
        /// Where it is mounted. Required.
        "mountPath" mount_path: String = ALL,
        /// Format the disk and mount it. CloudStack's provider only attaches it.
        "mount" mount: bool = ALL,
    }
}

choice! {
    pub enum Affinity { No = "no", Pro = "pro", Anti = "anti" }
}

const JOINING: Joining = Joining {
    node_name: Some("{{ local_hostname }}"),
    kubelet_args: &[("provider-id", "cloudstack:///'{{ ds.meta_data.instance_id }}'")],
    commands: &["swapoff -a"],
};

fn read(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<Machine> {
    let settings = request.settings::<Settings>(reader)?;
    let offering = reader.require(&settings.offering, &settings.place, "offering");
    let template = reader.require(&settings.template, &settings.place, "template");
    for reference in offering.into_iter().chain(template) {
        identify(&reference.name, &reference.id, &reference.place, reader);
    }
    for network in items(&settings.networks) {
        reader.require(&network.name, &network.place, "name");
    }
    if let Some(disk) = &settings.disk {
        identify(&disk.name, &disk.id, &disk.place, reader);
        let required = [
            (&disk.device, "device"),
            (&disk.filesystem, "filesystem"),
            (&disk.label, "label"),
            (&disk.mount_path, "mountPath"),
        ];
        for (field, key) in required {
            reader.require(field, &disk.place, key);
        }
    }
    if let Some(affinity) = &settings.affinity
        && affinity.value != Affinity::No
        && !items(&settings.affinity_groups).is_empty()
    {
        let error = affinity.place.error("affinity and affinityGroupIDs exclude each other");
        reader.note(error.help("keep one of the two"));
    }
    let data_disks = settings.disk.iter().map(|disk| data_disk(disk, request, reader)).collect();
    let detail = |key: &str| settings.details.as_ref()?.get(key)?.parse().ok();
    Some(Machine {
        summary: filled(&offering?.name).or(filled(&offering?.id)).unwrap_or_default().to_owned(),
        size: by_details(detail),
        joining: JOINING,
        data_disks,
        ..Machine::new(&settings)
    })
}

fn data_disk(disk: &At<Disk>, request: &Request<'_>, reader: &mut Reader<'_>) -> DataDisk {
    let device = filled(&disk.device);
    let kubelet_device = request.group.kubelet_disk.as_ref().and_then(|kubelet| filled(&kubelet.device));
    let mut found = DataDisk {
        device: device.map(str::to_owned),
        bytes: disk.size.as_ref().map(|size| f64::from(size.number) * GI),
        filesystem: None,
    };
    let (Some(device), Some(label), Some(path)) = (&disk.device, &disk.label, &disk.mount_path) else { return found };
    match disk.mount.as_deref() {
        Some(true) => {
            let value = Filesystem::new(device, filled(&disk.filesystem), label, path);
            found.filesystem = Some(At { value, place: disk.place.clone() });
        }
        // Mounting renames the bootstrap template, so it cannot be the default.
        None if kubelet_device != Some(device) => {
            let message =
                format!("this disk is attached, but nothing formats it or mounts it on {}", text::brief(path));
            let help = "set diskOffering.mount: true, which rolls the group; or false, if you mount it yourself";
            reader.note(path.place.warning(message).help(help));
        }
        _ => {}
    }
    found
}

fn identify(name: &Option<At<String>>, id: &Option<At<String>>, place: &Place, reader: &mut Reader<'_>) {
    if filled(name).or(filled(id)).is_none() && !reader.any_failed(place, &["name", "id"]) {
        reader.note(place.error("this needs a name or an id").help("add `name` or `id`"));
    }
}

/// Only a custom offering has its size in the template.
fn by_details(detail: impl Fn(&str) -> Option<f64>) -> Size {
    let amount = |key, unit: f64| detail(key).filter(|amount| (0.0..1e9).contains(amount)).map(|amount| amount * unit);
    Size {
        cpus: amount("cpuNumber", 1.0),
        memory: amount("memory", MI),
        disk: amount("rootdisksize", GI),
        ..Size::default()
    }
}
