//! The names that Cluster API, the autoscaler and Helm give to labels and annotations.

pub const CLUSTER_NAME: &str = "cluster.x-k8s.io/cluster-name";
pub const DEPLOYMENT_NAME: &str = "cluster.x-k8s.io/deployment-name";
pub const CONTROL_PLANE: &str = "cluster.x-k8s.io/control-plane";
pub const CONTROL_PLANE_NAME: &str = "cluster.x-k8s.io/control-plane-name";
pub const POOL_NAME: &str = "cluster.x-k8s.io/pool-name";
pub const SET_NAME: &str = "cluster.x-k8s.io/set-name";
pub const TOPOLOGY_OWNED: &str = "topology.cluster.x-k8s.io/owned";
pub const TOPOLOGY_DEPLOYMENT: &str = "topology.cluster.x-k8s.io/deployment-name";
pub const TOPOLOGY_POOL: &str = "topology.cluster.x-k8s.io/pool-name";
pub const DEFER_UPGRADE: &str = "topology.cluster.x-k8s.io/defer-upgrade";
pub const HOLD_UPGRADES: &str = "topology.cluster.x-k8s.io/hold-upgrade-sequence";
pub const SKIP_VERSION_CHECK: &str = "unsafe.topology.cluster.x-k8s.io/disable-update-version-check";
pub const SKIP_CLASS_CHECK: &str = "unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check";
pub const SKIP_REMEDIATION: &str = "cluster.x-k8s.io/skip-remediation";
pub const SKIP_PREFLIGHT: &str = "machineset.cluster.x-k8s.io/skip-preflight-checks";
pub const PAUSED: &str = "cluster.x-k8s.io/paused";
pub const REMEDIATE: &str = "cluster.x-k8s.io/remediate-machine";
pub const REPLICAS_MANAGED_BY: &str = "cluster.x-k8s.io/replicas-managed-by";
/// A Machine has one of these if another owner made it.
pub const MACHINE_PARENTS: [&str; 3] = [SET_NAME, CONTROL_PLANE_NAME, POOL_NAME];

pub const MIN_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size";
pub const MAX_SIZE: &str = "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size";
pub const PROVISION_TIME: &str = "cluster.x-k8s.io/autoscaling-options-maxnodeprovisiontime";
pub const CAPACITY_CPU: &str = "capacity.cluster-autoscaler.kubernetes.io/cpu";
pub const CAPACITY_MEMORY: &str = "capacity.cluster-autoscaler.kubernetes.io/memory";
pub const CAPACITY_DISK: &str = "capacity.cluster-autoscaler.kubernetes.io/ephemeral-disk";
pub const CAPACITY_GPU_COUNT: &str = "capacity.cluster-autoscaler.kubernetes.io/gpu-count";
pub const CAPACITY_GPU_TYPE: &str = "capacity.cluster-autoscaler.kubernetes.io/gpu-type";
pub const CAPACITY_LABELS: &str = "capacity.cluster-autoscaler.kubernetes.io/labels";
pub const CAPACITY_TAINTS: &str = "capacity.cluster-autoscaler.kubernetes.io/taints";

pub const RELEASE_NAME: &str = "meta.helm.sh/release-name";
pub const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";
pub const MANAGED_BY: &str = "app.kubernetes.io/managed-by";
pub const RESOURCE_POLICY: &str = "helm.sh/resource-policy";
pub const HOOK: &str = "helm.sh/hook";
/// Helm 4 and Flux add keys under these as they write a manifest out anew.
pub const POST_RENDER_PREFIX: &str = "postrenderer.helm.sh/";
pub const FLUX_PREFIX: &str = "helm.toolkit.fluxcd.io/";
pub const FLUX_KUSTOMIZATION: &str = "kustomize.toolkit.fluxcd.io/name";
pub const FLUX_HELM_RELEASE: &str = "helm.toolkit.fluxcd.io/name";
pub const FLUX_PRUNE: &str = "kustomize.toolkit.fluxcd.io/prune";
/// Most charts put the name of their release here.
pub const INSTANCE: &str = "app.kubernetes.io/instance";
pub const ARGO_TRACKING: &str = "argocd.argoproj.io/tracking-id";
pub const ARGO_INSTANCE: &str = "argocd.argoproj.io/instance";
pub const ARGO_HOOK: &str = "argocd.argoproj.io/hook";
pub const ARGO_SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// On the pod of every reconcile Job, ours and the chart's.
pub const RECONCILE: &str = "cozystack.io/talos-reconcile";
