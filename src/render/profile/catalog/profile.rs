//! What a profile's file says. Code asks for the property that it needs, never for the profile's name.

use std::collections::BTreeMap;

use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{GroupKind, KUBEADM_TEMPLATE, TALOS_TEMPLATE};
use serde::{Deserialize, Serialize};

/// Cozystack names a pool's release after its chart. Every profile reads such a name, as each once wrote it.
pub const POOL_CHART_PREFIX: &str = "kubernetes-nodes-";

/// A built-in renderer of clusters and pools, such as `cozystack-1.6.2`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Profile {
    #[serde(skip)]
    pub name: &'static str,
    pub summary: String,
    /// Names a module in `model::provider` and a folder of templates.
    pub provider: String,
    /// The values keys that it has, beyond those that every profile has.
    pub keys: Vec<KeySet>,
    /// The Helm chart whose bytes it must give, if there is one.
    pub chart: Option<StockChart>,
    /// Each pool has a WorkloadMonitor.
    #[serde(default)]
    pub monitors: bool,
    pub bootstrap: Bootstrap,
    pub pools: Pools,
    #[serde(default)]
    pub vm: Vm,
    #[serde(default)]
    pub control_plane: ControlPlane,
    /// By minor version, such as `v1.35`. Empty when any full version may be given.
    #[serde(default)]
    pub kubernetes: BTreeMap<String, Kubernetes>,
    /// The Kubernetes minors that each Talos minor supports.
    #[serde(default)]
    pub talos_supports: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    pub kubectl_image: String,
    #[serde(default)]
    pub signer_image: String,
    pub defaults: Defaults,
}

/// Values keys that come and go together. Each field's declaration names its set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeySet {
    /// A hosted control plane, the platform's settings, and VMs sized in the group itself.
    Cozystack,
    /// Talos workers, and the API server's settings that came with them.
    Talos,
    /// The image of the workers' system disk.
    ContainerDisk,
    /// A provider's settings under `machine`, kubeadm's, and those of an existing Cluster.
    Capi,
    /// When a machine counts as unhealthy.
    HealthCheck,
}

/// The Cozystack chart that a profile follows.
/// A profile that follows a chart prints numbers and repeated roles as the chart does, and has
/// fields that the chart lacks only with `poolctl.extensions`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct StockChart {
    #[serde(default)]
    pub app_version: String,
    /// What stands before a pool's `cluster` value in the name of its Cluster.
    pub cluster_prefix: String,
    /// There is a chart, and a resource, for one pool.
    #[serde(default)]
    pub has_pool_chart: bool,
    /// The chart passes its groups through YAML, so an integer from `--set` prints as a float.
    #[serde(default)]
    pub rereads_groups: bool,
    /// On the way to this release, the platform writes into each `Kubernetes` resource the groups that
    /// an earlier chart merged in.
    #[serde(default)]
    pub pins_merged_groups: bool,
    /// The keys below the top level that may be null: those that have a default, and are not required.
    pub nullable: Vec<String>,
}

/// How machines become nodes.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Bootstrap {
    pub kind: BootstrapKind,
    /// The template that prints the configuration.
    pub template: String,
    /// For a group that sets no `nodeUpdates`.
    pub updates: Updates,
    /// The bootstrap template is marked so that Helm never deletes it.
    #[serde(default)]
    pub always_kept: bool,
    /// Nodes get a file for each key of the cluster's Secret of registry settings.
    #[serde(default)]
    pub registry_secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum BootstrapKind {
    /// A Job creates the template, as it needs values that only the running cluster has.
    Talos,
    Kubeadm,
}

/// What a change to the bootstrap configuration does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Updates {
    /// The template keeps its name and cannot change: the Talos chart's own way.
    Refused,
    /// The template keeps its name and changes, so only new machines get it.
    InPlace,
    /// The template is named by its content, so the pool rolls.
    Replace,
}

/// What a pool has where its values, defaults included, say nothing.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Pools {
    /// The fixed count of a group without bounds. With none, such a group is autoscaled.
    pub replicas: Option<u32>,
    /// `spec.replicas` of an autoscaled pool, where the chart sets one.
    pub initial_replicas: Option<u32>,
    /// With none, a roll may add as many machines as the pool can have.
    pub max_surge: Option<u32>,
    pub max_unavailable: u32,
    pub max_unhealthy: String,
    pub node_startup_timeout: String,
    pub ready_unknown_timeout: String,
    /// A group without a storage class has the cluster's.
    #[serde(default)]
    pub inherit_storage_class: bool,
}

/// What all of a release's KubeVirt VMs have. Every field enters the hash.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all(deserialize = "camelCase"), deny_unknown_fields)]
pub struct Vm {
    pub bootstrap_check: String,
    /// The chart leaves a line of spaces among the data volume's annotations.
    pub spaces_in_annotations: bool,
    /// The data volume that `diskSize` sizes, and the disk that it backs.
    pub volume: String,
    pub volume_disk: String,
    /// The text of the domain's disks.
    pub disks: String,
}

/// What a hosted control plane has for its workers' sake.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ControlPlane {
    /// More ports of its Service, by name.
    pub service_ports: BTreeMap<String, u16>,
    /// Its certificate has the Service's DNS names.
    pub names_service: bool,
    /// Each mounts the Secret of that name, after the release's.
    pub secret_volumes: Vec<String>,
}

/// A Kubernetes release that a profile supports, with its images.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Kubernetes {
    pub version: String,
    pub konnectivity: Option<String>,
    pub container_disk: Option<String>,
}

/// The values that stand in for what the user leaves out.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Defaults {
    /// For both charts.
    pub shared: Node,
    pub cluster: Node,
    pub pool: Node,
    /// For each node group, and for a pool.
    pub group: Node,
    /// The groups of a cluster whose values name none.
    pub fallback_groups: Node,
}

impl BootstrapKind {
    pub fn template_kind(self) -> GroupKind<'static> {
        match self {
            Self::Talos => TALOS_TEMPLATE,
            Self::Kubeadm => KUBEADM_TEMPLATE,
        }
    }
}

impl Profile {
    pub fn has_keys(&self, set: KeySet) -> bool {
        self.keys.contains(&set)
    }

    pub fn follows_chart(&self) -> bool {
        self.chart.is_some()
    }

    pub fn has_pool_chart(&self) -> bool {
        self.chart.as_ref().is_some_and(|chart| chart.has_pool_chart)
    }

    pub fn cluster_prefix(&self) -> &str {
        self.chart.as_ref().map_or("", |chart| &chart.cluster_prefix)
    }

    /// What stands before the cluster's and the pool's names in the name of a pool's release.
    pub fn pool_release_prefix(&self) -> &'static str {
        if self.follows_chart() { POOL_CHART_PREFIX } else { "" }
    }

    /// Whether values must name their groups, as the profile has none of its own.
    pub fn needs_groups(&self) -> bool {
        self.defaults.fallback_groups.is_empty() && !self.defaults.cluster.has("nodeGroups")
    }
}
