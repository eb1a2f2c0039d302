//! The kinds that the code names.

use super::GroupKind;

pub const CLUSTER_API: &str = "cluster.x-k8s.io";
pub const INFRASTRUCTURE_GROUP: &str = "infrastructure.cluster.x-k8s.io";
pub const CONTROL_PLANE_GROUP: &str = "controlplane.cluster.x-k8s.io";
pub const BOOTSTRAP_GROUP: &str = "bootstrap.cluster.x-k8s.io";

pub const CLUSTER: GroupKind<'_> = GroupKind::new(CLUSTER_API, "Cluster");
pub const DEPLOYMENT: GroupKind<'_> = GroupKind::new(CLUSTER_API, "MachineDeployment");
pub const CLUSTER_CLASS: GroupKind<'_> = GroupKind::new(CLUSTER_API, "ClusterClass");
pub const MACHINE_POOL: GroupKind<'_> = GroupKind::new(CLUSTER_API, "MachinePool");
pub const MACHINE_SET: GroupKind<'_> = GroupKind::new(CLUSTER_API, "MachineSet");
pub const MACHINE: GroupKind<'_> = GroupKind::new(CLUSTER_API, "Machine");
pub const HEALTH_CHECK: GroupKind<'_> = GroupKind::new(CLUSTER_API, "MachineHealthCheck");
pub const KUBEADM_CONTROL_PLANE: GroupKind<'_> = GroupKind::new(CONTROL_PLANE_GROUP, "KubeadmControlPlane");
pub const KUBEADM_TEMPLATE: GroupKind<'_> = GroupKind::new(BOOTSTRAP_GROUP, "KubeadmConfigTemplate");
pub const TALOS_TEMPLATE: GroupKind<'_> = GroupKind::new(BOOTSTRAP_GROUP, "TalosConfigTemplate");

pub const NAMESPACE: GroupKind<'_> = GroupKind::new("", "Namespace");
pub const DEFINITION: GroupKind<'_> = GroupKind::new("apiextensions.k8s.io", "CustomResourceDefinition");
pub const SECRET: GroupKind<'_> = GroupKind::new("", "Secret");
pub const QUOTA: GroupKind<'_> = GroupKind::new("", "ResourceQuota");
pub const JOB: GroupKind<'_> = GroupKind::new("batch", "Job");
pub const MONITOR: GroupKind<'_> = GroupKind::new("cozystack.io", "WorkloadMonitor");
pub const INSTANCE_TYPE: GroupKind<'_> =
    GroupKind::new("instancetype.kubevirt.io", "VirtualMachineClusterInstancetype");

/// Whether a kind that the code names is in no namespace.
pub fn is_cluster_scoped(kind: GroupKind<'_>) -> bool {
    matches!(kind, NAMESPACE | DEFINITION | INSTANCE_TYPE)
}

/// The group of an object or reference that states no API version, as one written by hand may.
pub fn likely_group(kind: &str) -> &'static str {
    let known = [
        CLUSTER,
        CLUSTER_CLASS,
        MACHINE_POOL,
        DEPLOYMENT,
        MACHINE_SET,
        MACHINE,
        HEALTH_CHECK,
        JOB,
        MONITOR,
        INSTANCE_TYPE,
    ];
    match known.iter().find(|known| known.kind == kind) {
        Some(known) => known.group,
        None if kind.ends_with("MachineTemplate") => INFRASTRUCTURE_GROUP,
        None if kind.ends_with("ConfigTemplate") => BOOTSTRAP_GROUP,
        None if kind.ends_with("ControlPlane") => CONTROL_PLANE_GROUP,
        None => "",
    }
}
