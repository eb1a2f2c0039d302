//! The kinds in which GitOps tools keep releases, and the kinds that those refer to.

use poolctl_planner::groups::{self, Standing};
use poolctl_planner::k8s::{GroupKind, SECRET};

pub const KUBERNETES: GroupKind<'_> = GroupKind::new("apps.cozystack.io", "Kubernetes");
pub const KUBERNETES_NODES: GroupKind<'_> = GroupKind::new("apps.cozystack.io", "KubernetesNodes");
pub use poolctl_planner::deployer::{
    APP, APPLICATION, APPLICATION_SET, CLUSTER_DEPLOYMENT, HELM_RELEASE, KUSTOMIZATION, RESOURCE_SET,
};

pub const CONFIG_MAP: GroupKind<'_> = GroupKind::new("", "ConfigMap");
pub const SEALED_SECRET: GroupKind<'_> = GroupKind::new("bitnami.com", "SealedSecret");
pub const EXTERNAL_SECRET: GroupKind<'_> = GroupKind::new("external-secrets.io", "ExternalSecret");
pub const CLUSTER_TEMPLATE: GroupKind<'_> = GroupKind::new(CLUSTER_DEPLOYMENT.group, "ClusterTemplate");
pub const CREDENTIAL: GroupKind<'_> = GroupKind::new(CLUSTER_DEPLOYMENT.group, "Credential");
pub const CATALOG: GroupKind<'_> = GroupKind::new(APP.group, "Catalog");

/// The group of GitRepository, HelmRepository and Flux's other sources.
pub const FLUX_SOURCES: &str = "source.toolkit.fluxcd.io";

/// The kinds whose objects say what to deploy.
pub const DEPLOYERS: [GroupKind<'_>; 9] = [
    KUBERNETES,
    KUBERNETES_NODES,
    HELM_RELEASE,
    KUSTOMIZATION,
    APPLICATION,
    APPLICATION_SET,
    RESOURCE_SET,
    CLUSTER_DEPLOYMENT,
    APP,
];

pub fn deploys(kind: GroupKind<'_>) -> bool {
    DEPLOYERS.contains(&kind)
}

/// Whether objects of `kind` are there for those to refer to.
pub fn supports(kind: GroupKind<'_>) -> bool {
    kind.group == FLUX_SOURCES
        || [CONFIG_MAP, SECRET, SEALED_SECRET, EXTERNAL_SECRET, CLUSTER_TEMPLATE, CREDENTIAL, CATALOG].contains(&kind)
}

/// Whether a variable that is left in an object of `kind` can bear on machines.
pub fn matters(kind: GroupKind<'_>) -> bool {
    groups::standing(kind) != Standing::Harmless
}
