//! Clusters that are made from a ClusterClass.

use super::{Manifest, between, check};

const ALL_ROLL: &str = "lab-back=roll lab-control-plane=roll lab-front=roll";
const FRONT: &str = "Cluster spec>topology>workers>machineDeployments>0";

#[test]
fn the_topologys_own_fields_need_no_class() {
    let cases = [
        ("Cluster spec>topology>version v1.33.1".to_owned(), ALL_ROLL),
        (
            "Cluster spec>topology>version v1.34.1".to_owned(),
            "lab-back=roll+blocked lab-control-plane=roll+blocked lab-front=roll+blocked",
        ),
        (format!("{FRONT}>replicas 1"), "lab-front=shrink"),
        (format!("{FRONT}>replicas 9"), "lab-front=update"),
        (format!("{FRONT}>failureDomain b"), "lab-front=roll"),
        (format!("{FRONT}>metadata>labels>a b"), "lab-front=update"),
        (format!("{FRONT}>name side"), "lab-front=delete lab-side=create"),
        (format!("{FRONT}>colour red"), "lab=unknown lab-front=unknown"),
        ("Cluster spec>topology>rolloutAfter '2020-01-01T00:00:00Z'".to_owned(), ""),
    ];
    let cases: Vec<(&str, &str)> = cases.iter().map(|(edit, wanted)| (edit.as_str(), *wanted)).collect();
    check(&Manifest::topology(), &cases);
    check(&Manifest(Manifest::topology().0[..1].to_vec()), &cases);
}

#[test]
fn without_the_class_a_variable_is_unknown_wherever_it_is_not_overridden() {
    check(
        &Manifest(Manifest::topology().0[..1].to_vec()),
        &[
            ("Cluster spec>topology>variables>0>value node-2", "lab-control-plane=unknown lab-front=unknown"),
            (&format!("{FRONT}>class large"), "lab-front=unknown"),
        ],
    );
}

#[test]
fn with_the_class_a_variable_rolls_what_its_patches_reach() {
    check(
        &Manifest::topology(),
        &[
            ("Cluster spec>topology>variables>0>value node-2", "lab-front=roll"),
            ("Cluster spec>topology>workers>machineDeployments>1>variables", "lab-back=roll"),
            ("Cluster spec>topology>variables>1>value true", "lab-control-plane=roll"),
            ("Cluster spec>topology>variables>2>value bye", "lab-back=roll lab-front=roll"),
            ("Cluster spec>topology>variables>3>value b", ""),
            ("Cluster spec>topology>variables>3 {name: socket, value: /run/a.sock}", ""),
        ],
    );
}

#[test]
fn an_edit_of_the_class_reaches_its_clusters() {
    check(
        &Manifest::topology(),
        &[
            ("KubeadmConfigTemplate spec>template>spec>verbosity 3", "lab-back=roll lab-front=roll"),
            ("DockerMachineTemplate spec>template>spec>preLoadImages [a]", &ALL_ROLL.replace("roll", "roll+blocked")),
            (
                "KubeadmControlPlaneTemplate spec>template>spec>kubeadmConfigSpec>ntp>enabled true",
                "lab-control-plane=roll+blocked",
            ),
            (
                "ClusterClass spec>variables>0>schema>openAPIV3Schema>default /run/b.sock",
                "lab-back=unknown lab-front=unknown",
            ),
            ("ClusterClass spec>workers>machineDeployments>0>nodeDrainTimeout 1m", "lab-back=update lab-front=update"),
            (
                "ClusterClass spec>patches>1 {name: outside, external: {generateExtension: a}}",
                "lab-back=unknown lab-control-plane=unknown lab-front=unknown",
            ),
            (
                "ClusterClass spec>workers>machineDeployments>0>template>bootstrap>ref>name same\nKubeadmConfigTemplate metadata>name same",
                "",
            ),
        ],
    );
}

#[test]
fn a_class_without_its_clusters_is_unknown() {
    let alone = Manifest::topology().with("Cluster");
    check(&alone, &[("ClusterClass spec>patches>0", "basic=unknown"), ("ClusterClass metadata>labels>a b", "")]);
}

#[test]
fn a_held_upgrade_waits_and_its_release_is_not_taken_for_nothing() {
    let hold = |annotation: &str| format!("{FRONT}>metadata>annotations>topology.cluster.x-k8s.io/{annotation}");
    let upgrade = "Cluster spec>topology>version v1.33.1";
    let deferred = Manifest::topology().with(&(hold("defer-upgrade") + " ''"));
    check(
        &deferred,
        &[
            (upgrade, "lab-back=roll lab-control-plane=roll lab-front=blocked"),
            (&hold("defer-upgrade"), "lab-front=unknown"),
        ],
    );
    let held = Manifest::topology().with(&(hold("hold-upgrade-sequence") + " ''"));
    check(&held, &[(upgrade, "lab-back=blocked lab-control-plane=roll lab-front=blocked")]);
}

#[test]
fn a_skipped_minor_is_refused_unless_the_cluster_or_its_class_allows_it() {
    let skip = [("Cluster spec>topology>version v1.34.1", ALL_ROLL)];
    let waiver = "Cluster metadata>annotations>unsafe.topology.cluster.x-k8s.io/disable-update-version-check ''";
    check(&Manifest::topology().with(waiver), &skip);
    check(&Manifest::topology().with("ClusterClass spec>kubernetesVersions [v1.32.6, v1.33.0, v1.34.1]"), &skip);
}

#[test]
fn settings_that_free_held_machines_or_mark_them_are_not_updates() {
    let remediate = format!("{FRONT}>metadata>annotations>cluster.x-k8s.io/remediate-machine");
    check(&Manifest::topology(), &[(&format!("{remediate} ''"), "lab-front=unknown")]);
    check(&Manifest::topology().with(&format!("{remediate} ''")), &[(&remediate, "lab-front=update")]);
    let strategy = |name: &str| format!("{FRONT}>strategy>type {name}");
    check(&Manifest::topology(), &[(&strategy("OnDelete"), "lab-front=update")]);
    check(&Manifest::topology().with(&strategy("OnDelete")), &[(&strategy("RollingUpdate"), "lab-front=unknown")]);
}

#[test]
fn a_class_or_a_topology_on_one_side_alone_is_unknown() {
    let whole = Manifest::topology().with("ClusterClass spec>variables>0>schema>openAPIV3Schema>default");
    let all_unknown = "lab-back=unknown lab-control-plane=unknown lab-front=unknown";
    assert_eq!(between(&Manifest(whole.0[..1].to_vec()), &whole), all_unknown);
    let plain = Manifest::cluster();
    let with_topology = plain.with("Cluster spec>topology {class: basic, version: v1.32.6}");
    assert!(between(&plain, &with_topology).starts_with("farm=blocked"));
    check(&plain, &[("Cluster spec>infrastructureRef", "farm=blocked")]);
}

#[test]
fn a_hosted_control_plane_has_no_row_and_is_judged_with_its_cluster() {
    let hosted = Manifest::topology().with(
        "ClusterClass spec>controlPlane>machineInfrastructure
         ClusterClass spec>controlPlane>ref>kind KamajiControlPlaneTemplate
         KubeadmControlPlaneTemplate spec>template>spec {dataStoreName: a}
         KubeadmControlPlaneTemplate kind KamajiControlPlaneTemplate",
    );
    check(
        &hosted,
        &[
            ("Cluster spec>topology>version v1.33.1", "lab-back=roll lab-front=roll"),
            ("KamajiControlPlaneTemplate spec>template>spec>dataStoreName b", "lab=unknown"),
        ],
    );
}

#[test]
fn taking_a_setting_away_counts_like_changing_it() {
    let placed = Manifest::topology().with(&format!("{FRONT}>failureDomain a"));
    check(&placed, &[(&format!("{FRONT}>failureDomain"), "lab-front=roll")]);
}

#[test]
fn a_worker_class_that_neither_side_has_is_no_change() {
    check(&Manifest::topology().with(&format!("{FRONT}>class absent")), &[(&format!("{FRONT}>replicas 3"), "")]);
}
