//! What schemas and webhooks turn down.

use super::{Action, Manifest, Note, between, check, plan, plan_live, row, verdicts};

const CONFIG: &str = "KubeadmControlPlane spec>kubeadmConfigSpec";

/// Whether the cluster refuses some object for `edits`.
fn is_refused(old: &Manifest, edits: &str) -> bool {
    plan(old, &old.with(edits)).values().any(|found| found.has(Action::Blocked) && !found.refused.is_empty())
}

#[test]
fn a_value_must_fit_its_field() {
    let long = "a".repeat(64);
    for (field, good, bad) in [
        ("MachineDeployment spec>replicas", "3", "'3'"),
        ("MachineDeployment spec>replicas", "0", "-1"),
        (&format!("{CONFIG}>format"), "cloud-config", "ignition"),
        ("MachineDeployment spec>paused", "true", "'true'"),
        ("MachineDeployment spec>template>spec>version", "1.32.5", "v1.32"),
        ("MachineDeployment spec>template>spec>nodeDrainTimeout", "5m", "soon"),
        ("MachineDeployment spec>template>metadata>labels>team", "a", &long),
        ("MachineDeployment metadata>annotations>note", "'1'", "1"),
        ("MachineDeployment spec>rolloutAfter", "'2030-01-01T00:00:00+01:00'", "tomorrow"),
        ("MachineDeployment spec>strategy>type", "OnDelete", "Recreate"),
        ("MachineDeployment spec>strategy>rollingUpdate>maxSurge", "50%", "half"),
        ("MachineDeployment spec>machineNamingStrategy>template", "'a-{{ .random }}'", "a"),
        ("MachineDeployment spec>template>spec>readinessGates", "[{conditionType: A}]", "[{polarity: Positive}]"),
        ("MachineDeployment spec>template>spec>bootstrap", "{dataSecretName: a}", "{}"),
        ("Cluster spec>clusterNetwork>pods>cidrBlocks", "[10.0.0.0/8]", "[10.0.0.0]"),
        ("KubeadmControlPlane spec>rolloutBefore>certificatesExpiryDays", "7", "6"),
        ("KubeadmControlPlane spec>rolloutStrategy>rollingUpdate>maxSurge", "0", "2"),
        (&format!("{CONFIG}>clusterConfiguration>dns>imageTag"), "v1.12.0", "latest"),
        (&format!("{CONFIG}>clusterConfiguration>scheduler>extraArgs"), "{v: '2'}", "[{name: v, value: '2'}]"),
        (
            &format!("{CONFIG}>clusterConfiguration>etcd"),
            "{local: {dataDir: /a}}",
            "{external: {endpoints: [a], caFile: a, certFile: a, keyFile: a}}",
        ),
        ("KubeadmConfigTemplate spec>template>spec>files>1>path", "/other", "/etc/motd"),
        ("KubeadmConfigTemplate spec>template>spec>files>1>content", "''", "beside-contentFrom"),
    ] {
        assert!(!is_refused(&Manifest::small(), &format!("{field} {good}")), "{field} {good}");
        assert!(is_refused(&Manifest::small(), &format!("{field} {bad}")), "{field} {bad}");
    }
}

#[test]
fn v1beta2_takes_nothing_empty() {
    let old = Manifest::small().with("KubeadmConfigTemplate apiVersion bootstrap.cluster.x-k8s.io/v1beta2");
    for (field, wanted) in
        [("preKubeadmCommands []", true), ("ntp {}", true), ("users>0>shell ''", true), ("ntp>servers []", false)]
    {
        let edit = format!("KubeadmConfigTemplate spec>template>spec>{field}");
        assert_eq!(is_refused(&old, &edit), wanted, "{field}");
        assert!(!is_refused(&Manifest::small(), &edit), "{field}");
    }
}

#[test]
fn a_fault_that_the_old_side_has_too_is_not_held_against_the_new() {
    let old = Manifest::small().with("MachineDeployment spec>strategy>type Recreate");
    check(&old, &[("MachineDeployment spec>replicas 3", "farm-workers=update")]);
}

#[test]
fn a_misspelt_field_is_refused_or_dropped() {
    let (old, misspelt) = (Manifest::small(), "MachineDeployment spec>template>spec>failureDomian a");
    check(
        &old,
        &[
            (misspelt, "farm-workers=blocked"),
            ("MachineDeployment spec>template>spec>minReadySeconds 1", "farm-workers=blocked"),
        ],
    );
    let under_helm_3 =
        old.installed().with("MachineDeployment metadata>managedFields [{manager: helm, operation: Update}]");
    assert_eq!(verdicts(&plan_live(&under_helm_3, &old.with(misspelt))), "farm-workers=update");
    let novel = "MachineDeployment spec>colour red";
    for (version, wanted) in [("v1.14.0", "farm-workers=blocked"), ("v1.15.0", "farm-workers=unknown")] {
        check(&old.under("cluster-api", version), &[(novel, wanted)]);
    }
}

#[test]
fn what_is_held_back_is_not_refused() {
    let old = Manifest::small();
    let found = row(plan(&old, &old.with("MachineDeployment spec>template>spec>version v1.33.0")), "workers");
    assert!(found.has(Action::Blocked) && found.refused.is_empty());
}

#[test]
fn a_refusal_does_not_stop_the_rest_of_a_manifest() {
    let old = Manifest::small();
    let new = old.with("KubeadmControlPlane spec>replicas 4\nMachineDeployment spec>template>spec>failureDomain b");
    assert_eq!(between(&old, &new), "farm-masters=blocked farm-workers=roll");
    assert!(matches!(row(plan(&old, &new), "workers").notes[..], [Note::BesideRefusal { is_applied: true, .. }]));
}

#[test]
fn a_topology_must_fit_its_class() {
    let front = "Cluster spec>topology>workers>machineDeployments>0";
    let patch = "ClusterClass spec>patches>0>definitions>0";
    for edit in [
        "Cluster spec>topology>variables>1>value maybe",
        "Cluster spec>topology>variables>3>name undefined",
        "Cluster spec>topology",
        &format!("{front}>variables>overrides [{{name: audit, value: 1}}]"),
        &format!("{front}>class absent"),
        &format!("{front}>metadata>annotations>cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size '1'"),
        &format!("{front}>machineHealthCheck>enable true"),
        &format!("{patch}>jsonPatches>0>valueFrom>variable undefined"),
        &format!("{patch}>selector>matchResources>machineDeploymentClass>names [absent]"),
    ] {
        assert!(is_refused(&Manifest::topology(), edit), "{edit}");
    }
}
