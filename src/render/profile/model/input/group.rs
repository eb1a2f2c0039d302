//! The keys of a node group. A pool's values have the same keys at the top level.

use poolctl_base::yaml::Node;
use serde::Serialize;

use super::scalars::{
    Count, Duration, LabelKey, LabelValue, Quantity, Role, Setting, Share, Timeout, Token, Word, choice,
};
use super::{ALL, CAPI, COZYSTACK, HEALTH_CHECK, List, Table, section};
use crate::render::profile::model::reader::{Place, Read, Reader, Shape};

section! {
    pub struct Group passing is_renamed {
        /// The fewest nodes that the autoscaler keeps.
        "minReplicas" min_replicas: Count = ALL,
        /// The most nodes that the autoscaler makes. Under Cozystack it is also the surge of a roll.
        "maxReplicas" max_replicas: Count = ALL,
        /// A fixed number of nodes, in place of autoscaling.
        "replicas" replicas: Count = ALL.extension(),
        /// A VirtualMachineClusterInstancetype that sizes the VM. Empty for none.
        "instanceType" instance_type: String = COZYSTACK,
        /// The size of each node's disk.
        "diskSize" disk_size: Quantity = COZYSTACK,
        /// The storage class of that disk. Under Talos an empty one means the cluster's.
        "storageClass" storage_class: String = COZYSTACK,
        /// Each becomes the label `node-role.kubernetes.io/ROLE`. Under Cozystack their order enters the hash.
        "roles" roles: List<Role> = ALL,
        /// The VM's size. With both set, the instance type is not used.
        "resources" resources: Resources = COZYSTACK,
        /// GPUs to pass to each VM, one entry a device.
        "gpus" gpus: List<Gpu> = COZYSTACK,
        /// What the kubelet holds back from pods.
        "kubelet" kubelet: Kubelet = COZYSTACK,
        /// Remediation stops above this count or percentage of unhealthy nodes.
        "maxUnhealthy" max_unhealthy: Share = HEALTH_CHECK,
        /// How long a machine may take to become a node before it is replaced.
        "nodeStartupTimeout" node_startup_timeout: Duration = HEALTH_CHECK,
        /// How long a node may be `Ready=Unknown` before it is replaced: 30s under Cozystack, else 5m.
        "readyUnknownTimeout" ready_unknown_timeout: Timeout = ALL.extension(),
        /// How long a node may be `Ready=False` before it is replaced: 5m unless set.
        "readyFalseTimeout" ready_false_timeout: Timeout = ALL.extension(),
        /// How long the autoscaler waits for a new node of this group.
        "maxNodeProvisionTime" max_node_provision_time: Timeout = ALL.extension(),
        /// Stream the VM's serial console to a container beside it.
        "logSerialConsole" log_serial_console: bool = COZYSTACK.extension(),
        /// The CPU limit of the VM's pod. It needs `resources` in place of an instance type.
        "podCpuLimit" pod_cpu_limit: Quantity = COZYSTACK.extension(),
        /// The CPU request of the VM's pod. It needs `resources` in place of an instance type.
        "podCpuRequest" pod_cpu_request: Quantity = COZYSTACK.extension(),
        /// Labels for every node of the group.
        "labels" labels: Table<LabelValue> = ALL.extension(),
        /// Taints for every node of the group.
        "taints" taints: List<Taint> = ALL.extension(),
        /// Whether a change to the bootstrap configuration replaces the nodes or reaches only new ones.
        "nodeUpdates" node_updates: NodeUpdates = ALL.extension(),
        /// Labels and taints for single nodes, by node name. `poolctl nodes sync` sets them.
        "nodes" nodes: Table<OneNode> = ALL.extension(),
        /// The entry of `machineConfigs` that the group's machines start from.
        "machineConfig" machine_config: String = CAPI,
        /// The provider's settings, laid over those of `machineConfig`.
        "machine" machine: Machine = CAPI,
        /// A data disk that holds the kubelet's and containerd's data, apart from the system disk.
        "kubeletDisk" kubelet_disk: KubeletDisk = CAPI,
        /// The failure domain of the group's machines.
        "failureDomain" failure_domain: String = CAPI,
        /// Extra machines during a roll, as a count or a percentage.
        "maxSurge" max_surge: Share = CAPI,
        /// Machines that may be missing during a roll, as a count or a percentage.
        "maxUnavailable" max_unavailable: Share = CAPI,
        /// What a node offers, for scaling from zero where `machine` doesn't say.
        "capacity" capacity: Capacity = CAPI,
    }
}

/// The old name of `diskSize`. It has a message of its own.
pub const RENAMED: &str = "ephemeralStorage";

fn is_renamed(key: &str) -> bool {
    key == RENAMED
}

section! {
    pub struct Resources {
        /// Whole cores.
        "cpu" cpu: Quantity = ALL,
        /// Guest memory.
        "memory" memory: Quantity = ALL,
    }
}

section! {
    pub struct Gpu {
        /// The device's resource name on the host, such as `nvidia.com/AD102GL_L40S`.
        "name" name: Word = ALL,
    }
}

section! {
    pub struct Kubelet {
        /// Memory for the system: 5% of the node unless set, from 256Mi to 1Gi.
        "systemReservedMemory" system_reserved_memory: Setting = ALL,
        /// Memory for the kubelet and runtime, with the same default.
        "kubeReservedMemory" kube_reserved_memory: Setting = ALL,
        /// CPU for the system: 5% of the node unless set, from 50m to 500m.
        "systemReservedCpu" system_reserved_cpu: Setting = ALL,
        /// CPU for the kubelet and runtime, with the same default.
        "kubeReservedCpu" kube_reserved_cpu: Setting = ALL,
        /// Pods are evicted at once below this much free memory: 7% unless set.
        "evictionHardMemory" eviction_hard_memory: Setting = ALL,
        /// Pods are evicted after a grace period below this much: 10% unless set.
        "evictionSoftMemory" eviction_soft_memory: Setting = ALL,
    }
}

section! {
    pub struct Taint {
        /// The taint's key.
        "key" key: LabelKey = ALL,
        /// Its value, if it has one.
        "value" value: LabelValue = ALL,
        /// What it does to pods that don't tolerate it.
        "effect" effect: Effect = ALL,
    }
}

section! {
    pub struct OneNode {
        /// Added to the group's labels, and winning over them.
        "labels" labels: Table<LabelValue> = ALL,
        /// Added to the group's taints, and winning where key and effect are the same.
        "taints" taints: List<Taint> = ALL,
    }
}

section! {
    pub struct KubeletDisk {
        /// The disk's device in the node, such as `/dev/sdb`. Required.
        "device" device: String = ALL,
        /// The file system to make on it: `ext4` unless set.
        "filesystem" filesystem: String = ALL,
    }
}

section! {
    pub struct Capacity {
        /// CPUs of one node.
        "cpu" cpu: Quantity = ALL,
        /// Memory of one node.
        "memory" memory: Quantity = ALL,
        /// Ephemeral storage of one node.
        "disk" disk: Quantity = ALL,
        /// GPUs of one node.
        "gpuCount" gpu_count: Count = ALL,
        /// Their resource name: `nvidia.com/gpu` unless set.
        "gpuType" gpu_type: Token = ALL,
    }
}

choice! {
    pub enum Effect { NoSchedule = "NoSchedule", PreferNoSchedule = "PreferNoSchedule", NoExecute = "NoExecute" }
}

choice! {
    pub enum NodeUpdates { Replace = "replace", InPlace = "in-place" }
}

/// A provider's settings. The provider reads them once `machineConfig` is merged in.
#[derive(Clone, Debug, Serialize)]
pub struct Machine(pub Node);

impl Read for Machine {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        node.as_map().or_else(|| reader.mismatch(node, place, "map"))?;
        Some(Self(node.clone()))
    }

    fn shape() -> Shape {
        Shape::Machine
    }
}
