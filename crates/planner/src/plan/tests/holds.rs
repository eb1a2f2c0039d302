//! What starts when a hold is released, and what else the running machines decide.

use super::{Manifest, between, plan_live, verdicts};

const TEMPLATE: &str = "MachineDeployment spec>template>spec>infrastructureRef>name";
const HOLDS: [&str; 3] = [
    "MachineDeployment spec>paused true",
    "MachineDeployment metadata>annotations>cluster.x-k8s.io/paused ''",
    "MachineDeployment spec>strategy>type OnDelete",
];

fn from_state(live: &Manifest, new: &Manifest) -> String {
    verdicts(&plan_live(live, new))
}

#[test]
fn a_released_hold_starts_what_was_waiting() {
    let free = Manifest::small();
    for hold in HOLDS {
        let held = free.with(hold);
        assert_eq!(between(&held, &free), "farm-workers=unknown", "{hold}");
        assert_eq!(from_state(&held.running("large"), &free), "farm-workers=update", "{hold}");
        assert_eq!(from_state(&held.running("small"), &free), "farm-workers=roll", "{hold}");
        assert_eq!(from_state(&held.running("small"), &held), "", "{hold}");
    }
}

#[test]
fn a_lower_count_waits_for_a_pause_too() {
    let fewer = Manifest::small().with("MachineDeployment spec>replicas 1");
    assert_eq!(from_state(&fewer.with(HOLDS[1]).running("large"), &fewer), "farm-workers=shrink");
}

#[test]
fn a_held_pool_may_go_back_to_what_its_machines_have() {
    let held = Manifest::small().with(HOLDS[2]);
    assert_eq!(
        from_state(&held.running("small"), &Manifest::small().with(&format!("{TEMPLATE} small"))),
        "farm-workers=update"
    );
}

#[test]
fn a_resumed_cluster_lets_go_of_all_its_owners() {
    let (free, paused) = (Manifest::small(), Manifest::small().with("Cluster spec>paused true"));
    assert_eq!(between(&paused, &free), "farm-masters=unknown farm-workers=unknown");
    let judged = |generation| {
        let condition = format!("[{{type: MachinesUpToDate, status: 'True', observedGeneration: {generation}}}]");
        paused.running("large").with(&format!(
            "KubeadmControlPlane metadata>generation 2\nKubeadmControlPlane status>conditions {condition}"
        ))
    };
    assert_eq!(from_state(&judged(2), &free), "");
    assert_eq!(from_state(&judged(1), &free), "farm-masters=unknown");
    let of_other_release = "MachineDeployment metadata>annotations>meta.helm.sh/release-name other";
    let live = judged(2).with(&format!("{of_other_release}\n{TEMPLATE} small"));
    assert_eq!(from_state(&live, &free.with("MachineDeployment")), "farm-workers=roll");
    let topology = Manifest::topology();
    assert_eq!(
        between(&topology.with("Cluster spec>paused true"), &topology),
        "lab-back=unknown lab-control-plane=unknown lab-front=unknown"
    );
}

#[test]
fn only_machines_older_than_rollout_after_are_replaced() {
    let old = Manifest::small();
    for (kind, name) in [("MachineDeployment", "workers"), ("KubeadmControlPlane", "masters")] {
        for (time, action) in [
            ("2029-05-01T00:00:00Z", "update"),
            ("2029-06-01T01:00:00+02:00", "update"),
            ("2029-07-01T00:00:00Z", "roll"),
        ] {
            let new = old.with(&format!("{kind} spec>rolloutAfter '{time}'"));
            assert_eq!(from_state(&old.running("large"), &new), format!("farm-{name}={action}"), "{time}");
        }
    }
}

#[test]
fn certificates_are_renewed_by_their_expiry() {
    let live =
        Manifest::small().running("large").with("Machine:master status>certificatesExpiryDate '2030-01-20T00:00:00Z'");
    for (days, wanted) in [(10, "farm-masters=update"), (30, "farm-masters=roll")] {
        let new =
            Manifest::small().with(&format!("KubeadmControlPlane spec>rolloutBefore>certificatesExpiryDays {days}"));
        assert_eq!(from_state(&live, &new), wanted);
    }
}

#[test]
fn the_founder_of_a_cluster_has_no_join_configuration() {
    let config = "{apiVersion: bootstrap.cluster.x-k8s.io/v1beta1, kind: KubeadmConfig, name: master}";
    let with_config = |spec: &str| {
        let object = config.replace(
            "name: master",
            &format!("metadata: {{name: master, namespace: team, ownerReferences: [{{kind: Machine}}]}}, spec: {spec}"),
        );
        Manifest::small()
            .running("large")
            .with(&format!("Machine:master spec>bootstrap>configRef {config}"))
            .and(&object)
    };
    for (spec, step, action) in [
        ("{}", "join", "stale"),
        ("{}", "init", "roll"),
        ("{joinConfiguration: {}}", "join", "roll"),
        ("{joinConfiguration: {}}", "init", "stale"),
    ] {
        let new = Manifest::small()
            .with(&format!("KubeadmControlPlane spec>kubeadmConfigSpec>{step}Configuration>skipPhases [a]"));
        assert_eq!(from_state(&with_config(spec), &new), format!("farm-masters={action}"), "{spec} {step}");
    }
}

#[test]
fn without_state_a_lone_machine_may_be_the_founder() {
    let old = Manifest::small().with("KubeadmControlPlane spec>replicas 1");
    let new = old.with("KubeadmControlPlane spec>kubeadmConfigSpec>joinConfiguration>skipPhases [a]");
    assert_eq!(between(&old, &new), "farm-masters=unknown");
}
