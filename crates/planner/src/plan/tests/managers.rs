//! Fields that someone else has set, under server-side apply.

use super::{Manifest, plan_live, verdicts};

const ZONE: &str = "MachineDeployment spec>template>spec>failureDomain";
const OF_ZONE: &str = "{'f:template': {'f:spec': {'f:failureDomain': {}}}}";

/// The live cluster, where `deployer` has applied some fields of the workers' spec, and kubectl has patched others.
fn managed(live: &Manifest, deployer: &str, applied: &str, patched: &str) -> Manifest {
    let entry = |manager: &str, operation: &str, fields: &str| {
        format!(
            "{{manager: {manager}, operation: {operation}, apiVersion: cluster.x-k8s.io/v1beta1, fieldsV1: {{'f:spec': {fields}}}}}"
        )
    };
    let entries = [entry(deployer, "Apply", applied), entry("kubectl-patch", "Update", patched)].join(", ");
    live.installed().with(&format!("MachineDeployment metadata>managedFields [{entries}]"))
}

#[test]
fn a_field_that_is_left_out_goes_only_if_the_deployer_owns_it() {
    let (new, count) = (Manifest::small(), "{'f:replicas': {}}");
    let live = new.with(&format!("{ZONE} a"));
    for (deployer, applied, patched, wanted) in [
        ("helm", count, OF_ZONE, ""),
        ("helm", OF_ZONE, count, "farm-workers=roll"),
        ("kustomize-controller", count, OF_ZONE, "farm-workers=roll"),
    ] {
        assert_eq!(
            verdicts(&plan_live(&managed(&live, deployer, applied, patched), &new)),
            wanted,
            "{deployer} {applied}"
        );
    }
}

#[test]
fn a_field_that_another_has_changed_conflicts_unless_the_deployer_forces() {
    let new = Manifest::small();
    let live = new.with("MachineDeployment spec>replicas 3");
    for (deployer, wanted) in [("helm", "farm-workers=shrink+blocked"), ("argocd-controller", "farm-workers=shrink")] {
        assert_eq!(verdicts(&plan_live(&managed(&live, deployer, OF_ZONE, "{'f:replicas': {}}"), &new)), wanted);
    }
}

#[test]
fn a_pause_by_hand_outlasts_an_apply() {
    let new = Manifest::small();
    let live =
        managed(&new.with("MachineDeployment spec>paused true"), "helm", "{'f:replicas': {}}", "{'f:paused': {}}");
    assert_eq!(verdicts(&plan_live(&live, &new)), "");
}
