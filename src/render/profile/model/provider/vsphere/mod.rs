//! VMware vSphere.

mod devices;

use minijinja::Value;
use minijinja::value::Serde;
use poolctl_planner::k8s::quantity::{GI, MI};

use super::{GpuKeys, Joining, Machine, Provider, Request, Size};
use crate::render::profile::model::input::scalars::{self, Count, choice};
use crate::render::profile::model::input::{ALL, List, Table, items, section};
use crate::render::profile::model::reader::{At, Place, Read, Reader};

pub const PROVIDER: Provider = Provider {
    name: "vsphere",
    kind: "VSphereMachineTemplate",
    version: |_| "v1beta1",
    shape: Settings::shape,
    gpus: Some(GpuKeys {
        path: "machine.pciDevices",
        entry: devices::gpu_entry,
        name: devices::gpu_name,
        is_gpu: devices::is_gpu,
    }),
    read,
};

section! {
    pub struct Settings {
        /// The VM template to clone. Required.
        "template" template: String = ALL,
        /// The networks to attach, each with DHCP unless it has an address pool. At least one.
        "networks" networks: List<String> = ALL,
        /// The vCenter: the cluster's unless set.
        "server" server: String = ALL,
        /// Its certificate's thumbprint.
        "thumbprint" thumbprint: String = ALL,
        /// The datacenter.
        "datacenter" datacenter: String = ALL,
        /// The datastore.
        "datastore" datastore: String = ALL,
        /// The VM folder.
        "folder" folder: String = ALL,
        /// The resource pool.
        "resourcePool" resource_pool: String = ALL,
        /// The storage policy.
        "storagePolicyName" storage_policy: String = ALL,
        /// CPUs: 2 unless set, and no fewer.
        "numCPUs" cpus: Count = ALL,
        /// Memory in MiB: 8192 unless set, and at least 2048.
        "memoryMiB" memory: Count = ALL,
        /// The disk in GiB: the template's unless set.
        "diskGiB" disk: Count = ALL,
        /// `fullClone` unless set, because a linked clone ignores `diskGiB`.
        "cloneMode" clone_mode: CloneMode = ALL,
        /// Tags to attach, as URNs.
        "tagIDs" tags: List<String> = ALL,
        /// The virtual hardware's version, such as `vmx-19`: the template's unless set.
        "hardwareVersion" hardware_version: String = ALL,
        /// Advanced settings of the VM, such as `pciPassthru.use64bitMMIO`.
        "customVMXKeys" vmx_keys: Table<String> = ALL,
        /// Devices to pass through, and vGPUs, one entry a device.
        "pciDevices" pci_devices: List<PciDevice> = ALL,
        /// More disks, 29 at most.
        "dataDisks" data_disks: List<Disk> = ALL,
        /// IP address pools that give nodes their addresses, in place of DHCP.
        "addressesFromPools" address_pools: List<AddressPool> = ALL,
        /// DNS servers, which an address pool does not give.
        "nameservers" nameservers: List<String> = ALL,
    }
}

section! {
    pub struct PciDevice {
        /// The vendor's PCI id, such as `0x10de`. It goes with `deviceId`.
        "vendorId" vendor: Count = ALL,
        /// The device's PCI id.
        "deviceId" device: Count = ALL,
        /// A vGPU profile such as `grid_t4-4c`, in place of the two ids.
        "vGPUProfile" profile: String = ALL,
        /// Take only a device with this hardware label.
        "customLabel" label: String = ALL,
    }
}

section! {
    pub struct Disk {
        /// Its name, and the label of its file system. Required.
        "name" name: String = ALL,
        /// Its size in GiB. Required.
        "sizeGiB" size: Count = ALL,
        /// How it is provisioned: by the storage policy unless set.
        "provisioningMode" provisioning: Provisioning = ALL,
        /// Its device in the node, such as `/dev/sdb`. Required with `mountPath`.
        "device" device: String = ALL,
        /// Format it, and mount it here. Without this it is only attached.
        "mountPath" mount_path: String = ALL,
        /// The file system to make: `ext4` unless set.
        "filesystem" filesystem: String = ALL,
    }
}

section! {
    pub struct AddressPool {
        /// The pool's name. Required.
        "name" name: String = ALL,
        /// Its kind: `InClusterIPPool` unless set.
        "kind" kind: String = ALL,
        /// Its API group: `ipam.cluster.x-k8s.io` unless set.
        "apiGroup" group: String = ALL,
        /// The one of `networks` that it serves: the first unless set.
        "network" network: String = ALL,
    }
}

choice! {
    pub enum Provisioning { Thin = "Thin", Thick = "Thick", EagerlyZeroed = "EagerlyZeroed" }
}

choice! {
    pub enum CloneMode { Full = "fullClone", Linked = "linkedClone" }
}

const JOINING: Joining = Joining {
    node_name: Some("{{ local_hostname }}"),
    kubelet_args: &[("cloud-provider", "external")],
    commands: &[
        "hostnamectl set-hostname '{{ local_hostname }}'",
        "grep -qwF '{{ local_hostname }}' /etc/hosts || echo '127.0.1.1 {{ local_hostname }}' >>/etc/hosts",
    ],
};

fn read(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<Machine> {
    let At { value: mut settings, place } = request.settings::<Settings>(reader)?;
    settings.template.take_if(|name| name.is_empty());
    reader.require(&settings.template, &place, "template");
    if items(&settings.networks).is_empty() {
        reader.require::<()>(&None, &place, "networks");
    }
    let mut at_least = |given: &mut Option<At<Count>>, usual: u32, least: u32| {
        let given = given.get_or_insert_with(|| At { value: usual.into(), place: Place::default() });
        if given.number < least {
            let error = given.place.error(format!("a node needs at least {least} here"));
            reader.note(error.help("raise it; poolctl does not change a value for you"));
        }
        f64::from(given.number)
    };
    let mut size = Size {
        cpus: Some(at_least(&mut settings.cpus, 2, 2)),
        memory: Some(at_least(&mut settings.memory, 8192, 2048) * MI),
        disk: settings.disk.as_ref().map(|disk| f64::from(disk.number) * GI),
        ..Size::default()
    };
    devices::count_gpus(&settings, &mut size, reader);
    if let Some(version) = &settings.hardware_version
        && version.strip_prefix("vmx-").is_none_or(|number| !is_version_number(number))
    {
        scalars::refuse::<()>(reader, &version.place, version, "a hardware version", "write one such as vmx-19");
    }
    let mode = settings.clone_mode.get_or_insert(At { value: CloneMode::Full, place });
    if let (CloneMode::Linked, Some(disk)) = (mode.value, &settings.disk) {
        let warning = disk.place.warning("a linked clone keeps its template's disk size, whatever diskGiB says");
        reader.note(warning.help("use cloneMode: fullClone, or leave diskGiB out"));
    }
    let summary = settings.template.as_ref()?.rsplit('/').next().unwrap_or_default().to_owned();
    let data_disks = devices::data_disks(&settings, reader);
    let interfaces = devices::interfaces(&settings, reader);
    let machine =
        Machine::new(&minijinja::context! { interfaces => Serde(interfaces), ..Value::from(Serde(&settings)) });
    Some(Machine { summary, size, joining: JOINING, data_disks, ..machine })
}

fn is_version_number(text: &str) -> bool {
    text.parse::<u8>().is_ok_and(|number| (1..100).contains(&number) && number.to_string() == text)
}
