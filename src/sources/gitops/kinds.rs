//! The kinds in which GitOps tools keep releases, and the kinds that those refer to.

use poolctl_planner::k8s::{GroupKind, SECRET};

pub const KUBERNETES: GroupKind<'_> = GroupKind::new("apps.cozystack.io", "Kubernetes");
pub const KUBERNETES_NODES: GroupKind<'_> = GroupKind::new("apps.cozystack.io", "KubernetesNodes");
pub const HELM_RELEASE: GroupKind<'_> = GroupKind::new("helm.toolkit.fluxcd.io", "HelmRelease");
pub const KUSTOMIZATION: GroupKind<'_> = GroupKind::new("kustomize.toolkit.fluxcd.io", "Kustomization");
pub const APPLICATION: GroupKind<'_> = GroupKind::new("argoproj.io", "Application");
pub const APPLICATION_SET: GroupKind<'_> = GroupKind::new("argoproj.io", "ApplicationSet");
pub const RESOURCE_SET: GroupKind<'_> = GroupKind::new("fluxcd.controlplane.io", "ResourceSet");

pub const CONFIG_MAP: GroupKind<'_> = GroupKind::new("", "ConfigMap");
pub const SEALED_SECRET: GroupKind<'_> = GroupKind::new("bitnami.com", "SealedSecret");
pub const EXTERNAL_SECRET: GroupKind<'_> = GroupKind::new("external-secrets.io", "ExternalSecret");

/// The group of GitRepository, HelmRepository and Flux's other sources.
pub const FLUX_SOURCES: &str = "source.toolkit.fluxcd.io";

/// Whether objects of `kind` say what to deploy.
pub fn deploys(kind: GroupKind<'_>) -> bool {
    [KUBERNETES, KUBERNETES_NODES, HELM_RELEASE, KUSTOMIZATION, APPLICATION, APPLICATION_SET, RESOURCE_SET]
        .contains(&kind)
}

/// Whether objects of `kind` are there for those to refer to.
pub fn supports(kind: GroupKind<'_>) -> bool {
    kind.group == FLUX_SOURCES || [CONFIG_MAP, SECRET, SEALED_SECRET, EXTERNAL_SECRET].contains(&kind)
}

pub fn is_cluster_api(group: &str) -> bool {
    group.ends_with("cluster.x-k8s.io")
}
