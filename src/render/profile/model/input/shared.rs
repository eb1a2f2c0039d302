//! The top-level keys that a cluster and a pool both have, and the few that only a pool has.

use poolctl_base::yaml::Node;

use super::kubeadm::Kubeadm;
use super::scalars::{Quantity, Token, Url, Word, choice};
use super::{ALL, CAPI, CONTAINER_DISK, COZYSTACK, List, TALOS, Table, any_key, section};

section! {
    pub struct Shared {
        /// The Kubernetes version: a minor such as `v1.35` under Cozystack, else in full.
        "version" version: Node = ALL,
        /// The workers' Talos release.
        "talos" talos: Talos = TALOS,
        /// Images in place of the profile's.
        "images" images: Images = COZYSTACK,
        /// The Cluster API version of the rendered objects. Changing it replaces no machine.
        "clusterApiVersion" cluster_api_version: ApiVersion = CAPI,
        /// Additions to every group's kubeadm configuration.
        "kubeadm" kubeadm: Kubeadm = CAPI,
        /// The group that cannot be removed, keeps a node, and takes any pod.
        "defaultNodeGroup" default_node_group: String = ALL.extension(),
        /// Replaces the chart's name in the labels of the reconcile Job and its RBAC.
        "nameOverride" name_override: Word = COZYSTACK,
        /// Settings that the Cozystack platform gives every release.
        "_cluster" platform: Platform = COZYSTACK,
    }
}

section! {
    pub struct PoolOnly {
        /// The cluster that the pool joins; under Cozystack, its release name without `kubernetes-`.
        "cluster" cluster: String = ALL,
    }
}

section! {
    pub struct Own {
        /// poolctl's own settings, which Helm ignores. Arguments win over them.
        "poolctl" poolctl: Settings = ALL,
    }
}

section! {
    pub struct Settings {
        /// The release's name. It enters the hash.
        "release" release: String = ALL,
        /// The release's namespace. It enters the hash.
        "namespace" namespace: String = ALL,
        /// One of `poolctl profiles`.
        "profile" profile: String = ALL,
        /// A chart to render in place of a profile: its folder or `.tgz`, relative to this file.
        "chart" chart: String = ALL,
        /// The chart version to print in labels and monitors: 0.0.0 unless set.
        "chartVersion" chart_version: Word = ALL,
        /// Turns on the fields that the profile's chart doesn't have.
        "extensions" extensions: bool = ALL,
        /// Marks templates so that Helm, Flux and Argo CD don't prune them.
        "keepTemplates" keep_templates: bool = ALL,
    }
}

section! {
    pub struct Talos {
        /// The Talos version.
        "version" version: Token = ALL,
        /// The image factory's schematic.
        "schematicID" schematic_id: Token = ALL,
        /// Where the disk image comes from.
        "imageFactoryURL" image_factory_url: Word = ALL,
        /// Where the installer image comes from.
        "installerRepository" installer_repository: Token = ALL,
        /// Mirrors, by registry host.
        "registryMirrors" registry_mirrors: Table<Mirror> = ALL.extension(),
    }
}

section! {
    pub struct Mirror {
        /// URLs to try, in order, each with `http://` or `https://`.
        "endpoints" endpoints: List<Url> = ALL,
        /// Use each URL's path as it is, without adding `/v2`.
        "overridePath" override_path: bool = ALL,
        /// Never fall back to the registry itself.
        "skipFallback" skip_fallback: bool = ALL,
    }
}

section! {
    pub struct Images {
        /// The reconcile Job's image. It needs kubectl, sh and the usual text tools.
        "kubectl" kubectl: Token = TALOS,
        /// The certificate signer beside the control plane.
        "talosCsrSigner" talos_csr_signer: Token = TALOS,
        /// Read by the rest of the chart.
        "waitForKubeconfig" wait_for_kubeconfig: String = ALL,
        /// The workers' system disk, as another patch release of Cozystack names it.
        "containerDisk" container_disk: Token = CONTAINER_DISK.extension(),
    }
}

section! {
    pub struct Platform passing any_key {
        /// The management cluster's DNS domain: `cozy.local` unless set.
        "cluster-domain" domain: Token = ALL,
        /// A container's CPU limit over its request: 10 unless set.
        "cpu-allocation-ratio" cpu_ratio: Quantity = ALL,
        /// The same for memory: 1 unless set.
        "memory-allocation-ratio" memory_ratio: Quantity = ALL,
        /// The same for ephemeral storage: 40 unless set. It enters the hash.
        "ephemeral-storage-allocation-ratio" storage_ratio: Quantity = ALL,
        /// Where VMs are placed.
        "scheduling" scheduling: Scheduling = ALL,
    }
}

section! {
    pub struct Scheduling passing any_key {
        /// YAML text with a `topologySpreadConstraints` list. It enters the hash.
        "globalAppTopologySpreadConstraints" spread: String = ALL,
    }
}

choice! {
    pub enum ApiVersion { V1beta1 = "v1beta1", V1beta2 = "v1beta2" }
}

/// Whether a top-level key belongs to the rest of the chart, to the platform, or to an anchor.
pub fn belongs_elsewhere(key: &str) -> bool {
    key.starts_with('_')
        || key.starts_with("x-")
        || matches!(key, "addons" | "global" | "cozy-lib" | "fullnameOverride")
}
