//! Health checks that would replace machines.

use super::{Manifest, between, check, plan_live, verdicts};

const MARK: &str = "MachineDeployment spec>template>metadata>annotations>cluster.x-k8s.io/remediate-machine ''";

/// The cluster with a check on the machines that have `label`, for one `condition` of their nodes.
fn watched(label: &str, condition: &str) -> Manifest {
    Manifest::small().and(&format!(
        "{{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineHealthCheck, metadata: {{name: check, namespace: team}}, \
         spec: {{clusterName: farm, selector: {{matchLabels: {{{label}}}}}, unhealthyConditions: [{{{condition}, timeout: 5m}}]}}}}"
    ))
}

#[test]
fn a_new_check_rolls_only_if_healthy_machines_fail_it() {
    for (label, condition, wanted) in [
        ("group: workers", "type: Ready, status: 'False'", "farm-workers=update"),
        ("group: workers", "type: Ready, status: 'True'", "farm-workers=roll"),
        ("group: workers", "type: DiskPressure, status: 'True'", "farm-workers=update"),
        ("group: workers", "type: DiskPressure, status: 'False'", "farm-workers=roll"),
        ("group: workers", "type: GpuLost, status: 'True'", "farm-workers=unknown"),
        ("group: workers", "type: GpuLost, status: Unknown", "farm-workers=update"),
        ("cluster.x-k8s.io/control-plane: ''", "type: Ready, status: 'True'", "farm-masters=roll"),
        ("group: elsewhere", "type: Ready, status: 'True'", "check=unknown"),
    ] {
        assert_eq!(between(&Manifest::small(), &watched(label, condition)), wanted, "{label} {condition}");
    }
}

#[test]
fn whatever_brings_machines_under_such_a_check_rolls_them() {
    let deadly = "type: Ready, status: 'True'";
    check(
        &watched("tier: spot", deadly),
        &[("MachineDeployment spec>template>metadata>labels>tier spot", "farm-workers=roll")],
    );
    let own = watched("group: workers", deadly);
    assert_eq!(between(&own.with("MachineHealthCheck spec>maxUnhealthy 0"), &own), "farm-workers=roll");
    assert_eq!(
        between(&own.with("MachineHealthCheck metadata>annotations>cluster.x-k8s.io/paused ''"), &own),
        "farm-workers=roll"
    );
    let spared = own.with("MachineDeployment spec>template>metadata>annotations>cluster.x-k8s.io/skip-remediation ''");
    assert_eq!(between(&spared, &own), "farm-workers=roll");
    assert_eq!(
        between(&Manifest::small(), &own.with("MachineHealthCheck spec>maxUnhealthy 1")),
        "farm-workers=unknown"
    );
}

#[test]
fn a_mark_needs_a_check_to_act_on_it() {
    let checked = watched("group: workers", "type: Ready, status: Unknown");
    check(&checked, &[(MARK, "farm-workers=roll")]);
    let whole = Manifest::cluster();
    let lone = whole.with("Machine metadata>annotations>cluster.x-k8s.io/remediate-machine ''");
    assert_eq!(between(&whole, &lone), "farm-lone=unknown");
    let plain = Manifest::small();
    assert_eq!(between(&plain.with(MARK), &checked.with(MARK)), "farm-workers=roll");
    assert_eq!(between(&plain, &plain.with(MARK)), "farm-workers=unknown");
    assert_eq!(verdicts(&plan_live(&plain.running("large"), &plain.with(MARK))), "farm-workers=update");
}

#[test]
fn a_new_check_is_in_doubt_where_a_machine_already_fails_it() {
    let live =
        Manifest::small().running("large").with("Machine:one status>conditions [{type: NodeReady, status: 'False'}]");
    let new = watched("group: workers", "type: Ready, status: 'False'");
    assert_eq!(verdicts(&plan_live(&live, &new)), "farm-workers=unknown");
}

#[test]
fn a_topology_has_its_own_check_or_else_its_classs() {
    let definition = |status| {
        format!("machineHealthCheck {{unhealthyConditions: [{{type: Ready, status: '{status}', timeout: 1s}}]}}")
    };
    let (front, class) =
        ("Cluster spec>topology>workers>machineDeployments>0", "ClusterClass spec>workers>machineDeployments>0");
    let of_class = format!("{class}>{}", definition("True"));
    check(
        &Manifest::topology(),
        &[(&format!("{front}>{}", definition("True")), "lab-front=roll"), (&of_class, "lab-back=roll lab-front=roll")],
    );
    let disabled = Manifest::topology().with(&format!("{of_class}\n{front}>machineHealthCheck>enable false"));
    check(&disabled, &[(&format!("{front}>machineHealthCheck>enable true"), "lab-front=roll")]);
}
