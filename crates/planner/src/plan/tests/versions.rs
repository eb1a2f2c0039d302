//! Rules that differ by the version of Cluster API or of a provider.

use super::{Manifest, Note, check, plan, row};

#[test]
fn without_a_version_the_worst_one_counts() {
    let config = "KubeadmControlPlane spec>kubeadmConfigSpec";
    for (edit, early, late, unknown) in [
        (format!("{config}>useExperimentalRetryJoin true"), "farm-masters=roll", "", "farm-masters=roll"),
        (format!("{config}>clusterConfiguration>clusterName a"), "farm-masters=blocked", "", "farm-masters=blocked"),
        (
            format!("{config}>joinConfiguration>discovery>timeout 9m"),
            "farm-masters=stale",
            "farm-masters=roll",
            "farm-masters=roll",
        ),
        (
            "MachineDeployment spec>template>spec>infrastructureRef>uid a".to_owned(),
            "farm-workers=roll",
            "",
            "farm-workers=roll",
        ),
    ] {
        let old = Manifest::small();
        check(&old.under("cluster-api", "v1.10.2"), &[(&edit, early)]);
        check(&old.under("cluster-api", "v1.13.4"), &[(&edit, late)]);
        check(&old, &[(&edit, unknown)]);
        let rows = plan(&old, &old.with(&edit));
        assert!(rows.values().any(|found| found.notes.contains(&Note::DependsOnVersion("cluster-api"))), "{edit}");
    }
}

#[test]
fn a_providers_template_is_immutable_only_from_some_version_on() {
    let old = Manifest::small().with(
        "AWSMachineTemplate:large spec>template>spec {numCores: 2}
         AWSMachineTemplate:large kind ProxmoxMachineTemplate
         MachineDeployment spec>template>spec>infrastructureRef>kind ProxmoxMachineTemplate",
    );
    let edit = "ProxmoxMachineTemplate spec>template>spec>numCores 4";
    check(&old.under("proxmox", "v0.7.5"), &[(edit, "farm-workers=stale")]);
    check(&old.under("proxmox", "v0.8.0"), &[(edit, "farm-workers=blocked")]);
    let unchecked = old.under("proxmox", "v3.0.0");
    let notes = row(plan(&unchecked, &unchecked.with(edit)), "workers").notes;
    assert!(notes.iter().any(|note| matches!(note, Note::UncheckedVersion { .. })));
}

#[test]
fn a_version_is_read_from_whatever_installs_it() {
    let edit = "KubeadmControlPlane spec>kubeadmConfigSpec>useExperimentalRetryJoin true";
    for evidence in [
        "{apiVersion: operator.cluster.x-k8s.io/v1alpha2, kind: CoreProvider, metadata: {name: core}, spec: {version: v1.12.1}}",
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: capi, labels: {cluster.x-k8s.io/provider: cluster-api}}, \
         spec: {template: {spec: {containers: [{name: manager, image: 'registry:5000/capi:v1.11.0'}]}}}}",
        "{apiVersion: cluster.x-k8s.io/v1beta2, kind: MachineDrainRule, metadata: {name: a}}",
    ] {
        check(&Manifest::small().and(evidence), &[(edit, "")]);
    }
}

#[test]
fn a_pruned_template_stalls_a_roll_only_in_old_releases() {
    let edit = "MachineDeployment spec>template>spec>infrastructureRef>name small\nAWSMachineTemplate:large";
    for (old, is_said) in [(Manifest::small(), false), (Manifest::small().under("cluster-api", "v1.7.0"), true)] {
        assert_eq!(
            row(plan(&old, &old.with(edit)), "workers").notes.contains(&Note::OldTemplateLeavesManifest),
            is_said
        );
    }
}
