//! The top-level keys that only a cluster has.

use poolctl_base::yaml::Node;

use super::group::{Group, Machine};
use super::scalars::{Count, Duration, Quantity, Share, Timeout, Token, Word, choice};
use super::{ALL, CAPI, COZYSTACK, HEALTH_CHECK, List, TALOS, Table, any_key, section};
use crate::render::profile::model::reader::{Place, Read, Reader, Shape};

section! {
    pub struct ClusterOnly {
        /// The node groups, by name. `null` removes one.
        "nodeGroups" node_groups: Table<Group> = ALL,
        /// Under Talos, the storage class of groups that name none.
        "storageClass" storage_class: String = COZYSTACK,
        /// The health check of groups that set none of their own.
        "nodeHealthCheck" health: HealthCheck = ALL,
        /// How long the autoscaler waits for a new node, for groups that set none.
        "maxNodeProvisionTime" max_node_provision_time: Timeout = ALL.extension(),
        /// The API server's host name: `RELEASE.` and `_namespace.host` unless set.
        "host" host: Word = COZYSTACK,
        /// The control plane's pods.
        "controlPlane" control_plane: ControlPlane = COZYSTACK,
        /// Single sign-on for the API server.
        "oidc" oidc: Oidc = TALOS,
        /// Settings that the Cozystack platform gives every release in a namespace.
        "_namespace" tenant: Tenant = COZYSTACK,
        /// The existing Cluster's name: the release's name unless set.
        "clusterName" cluster_name: String = CAPI,
        /// Provider settings that groups can share, by name. Each has the keys of a group's `machine`.
        "machineConfigs" machine_configs: Table<Machine> = CAPI,
        /// A cluster-autoscaler for this cluster, run beside Cluster API.
        "autoscaler" autoscaler: Autoscaler = CAPI,
    }
}

section! {
    pub struct HealthCheck {
        /// Remediation stops above this count or percentage of unhealthy nodes.
        "maxUnhealthy" max_unhealthy: Share = HEALTH_CHECK,
        /// How long a machine may take to become a node.
        "nodeStartupTimeout" node_startup_timeout: Duration = HEALTH_CHECK,
        /// How long a node may be `Ready=Unknown`.
        "readyUnknownTimeout" ready_unknown_timeout: Timeout = ALL.extension(),
        /// How long a node may be `Ready=False`.
        "readyFalseTimeout" ready_false_timeout: Timeout = ALL.extension(),
    }
}

section! {
    pub struct ControlPlane {
        /// Control plane pods.
        "replicas" replicas: Count = ALL,
        /// The API server.
        "apiServer" api_server: ApiServer = ALL,
        /// The controller manager.
        "controllerManager" controller_manager: Component = ALL,
        /// The scheduler.
        "scheduler" scheduler: Component = ALL,
        /// The tunnel from the API server to the nodes.
        "konnectivity" konnectivity: Konnectivity = ALL,
    }
}

section! {
    pub struct Component {
        /// A size such as `t1.micro`.
        "resourcesPreset" preset: String = ALL,
        /// Limits in place of the preset's, by resource name.
        "resources" resources: Table<Limit> = ALL,
    }
}

section! {
    pub struct ApiServer {
        /// A size such as `c1.medium`.
        "resourcesPreset" preset: String = ALL,
        /// Limits in place of the preset's, by resource name.
        "resources" resources: Table<Limit> = ALL,
        /// More flags.
        "extraArgs" extra_args: List<String> = TALOS,
        /// More volumes, each from a `configMap` or a `secret`.
        "extraVolumes" extra_volumes: List<Node> = TALOS,
        /// Mounts of those volumes.
        "extraVolumeMounts" extra_mounts: List<Node> = TALOS,
    }
}

section! {
    pub struct Konnectivity {
        /// Its server.
        "server" server: Component = ALL,
    }
}

section! {
    pub struct Oidc {
        /// Where the authentication configuration comes from.
        "mode" mode: OidcMode = ALL,
        /// For `CustomConfig`.
        "customConfig" custom: CustomConfig = ALL,
        /// Read by the rest of the chart.
        "users" users: Node = ALL,
    }
}

section! {
    pub struct CustomConfig {
        /// The configuration's text, which the chart puts in a Secret.
        "config" config: String = ALL,
        /// A Secret of your own in place of that.
        "secretRef" secret: SecretRef = ALL,
    }
}

section! {
    pub struct SecretRef {
        /// The Secret's name.
        "name" name: Word = ALL,
    }
}

section! {
    pub struct Tenant passing any_key {
        /// The Kamaji data store.
        "etcd" etcd: Token = ALL,
        /// The ingress class.
        "ingress" ingress: Token = ALL,
        /// The tenant's domain.
        "host" host: Token = ALL,
    }
}

section! {
    pub struct Autoscaler {
        /// Render it.
        "enabled" enabled: bool = ALL,
        /// Its image: the upstream release for the cluster's minor version unless set.
        "image" image: Token = ALL,
        /// More flags. `--enforce-node-group-min-size` is on unless one of these sets it.
        "extraArgs" extra_args: List<String> = ALL,
    }
}

choice! {
    pub enum OidcMode { None = "None", System = "System", CustomConfig = "CustomConfig" }
}

/// A container's limit. The chart prints those it doesn't compute on as they were typed.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Limit {
    pub quantity: Quantity,
    pub typed: Node,
}

impl Read for Limit {
    fn read(node: &Node, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        if node.is_collection() {
            let error = place.error("resources are one flat map of limits");
            return reader.report(error.help("write cpu and memory directly, without limits or requests"));
        }
        Some(Self { quantity: Quantity::read(node, place, reader)?, typed: node.clone() })
    }

    fn shape() -> Shape {
        Shape::Quantity
    }
}
