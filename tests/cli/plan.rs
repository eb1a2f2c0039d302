//! `plan`. Each field's own verdict is tested in the library.

use serde_json::{Value, json};

use crate::support::Dir;
use crate::{CLUSTER, assert_snapshot};

const FROM: &str = "--from-values examples/cluster.yaml";

#[test]
fn names_the_cause_with_its_file_and_line_in_every_format() {
    let dir = Dir::new();
    dir.write(
        "new.yaml",
        dir.read("examples/cluster.yaml").replace("100Gi", "200Gi").replace("maxReplicas: 10", "maxReplicas: 20"),
    );
    for (snapshot, format) in [("plan-text", "text"), ("plan-json", "json"), ("plan-markdown", "markdown")] {
        let out = dir.run(&format!("plan -f new.yaml {FROM} -o {format}")).ok().out;
        assert_snapshot(snapshot, &out);
    }
    dir.run(&format!("plan -f new.yaml {FROM} --deny delete,blocked")).ok();
    dir.run(&format!("plan -f new.yaml {FROM} --deny roll")).exits(1).warns(&["kubernetes-demo-gpu: roll"]);
}

#[test]
fn from_a_manifest_the_cause_is_inferred_from_the_field() {
    let dir = Dir::new();
    dir.run(&format!("template {CLUSTER} > old.yaml")).ok();
    for key in [
        "nodeGroups.db.diskSize=1Gi",
        "talos.schematicID=abc",
        "nodeGroups.db.instanceType=u1.xlarge",
        "storageClass=fast",
    ] {
        let pool = dir.run(&format!("plan {CLUSTER} --from old.yaml --set {key} -o json")).pool("db");
        assert_eq!((&pool["action"], &pool["causes"]), (&json!("roll"), &json!([key.split('=').next()])));
    }
}

#[test]
fn a_roll_from_spelling_or_order_alone_is_pointed_out() {
    let dir = Dir::new();
    dir.edit("examples/cluster.yaml", "[ingress-nginx]", "[a, b]");
    for (change, cause, only) in
        [("diskSize=40960Mi", "diskSize", true), ("roles={b,a}", "roles", true), ("diskSize=40G", "diskSize", false)]
    {
        let pool = dir.run(&format!("plan {CLUSTER} {FROM} --set 'nodeGroups.md0.{change}' -o json")).pool("md0");
        assert_eq!(
            (&pool["action"], &pool["spellingOnly"], &pool["causes"]),
            (&json!("roll"), &json!(only), &json!([format!("nodeGroups.md0.{cause}")]))
        );
    }
}

#[test]
fn deny_sees_the_lesser_actions_too() {
    let done = Dir::new().run(&format!("plan {CLUSTER} {FROM} --set version=v1.35 --deny blocked -o json")).exits(1);
    assert_eq!((&done.pool("db")["action"], &done.pool("db")["also"]), (&json!("roll"), &json!(["blocked"])));
}

/// The plan for the pool of another chart after `edits` to its manifest.
fn foreign(old: &str, edits: &[(&str, &str)]) -> Value {
    let dir = Dir::new();
    dir.write("new.yaml", dir.read("testdata/foreign.yaml"));
    edits.iter().for_each(|(old, new)| dir.write("new.yaml", dir.read("new.yaml").replace(old, new)));
    dir.run(&format!("plan {old} --to new.yaml -o json")).ok().pool("workers")
}

#[test]
fn the_verdict_comes_from_any_charts_objects() {
    for (edit, action) in [
        (("t3.large", "t3.xlarge"), "blocked"),
        (("aws-1", "aws-2"), "roll"),
        (("v1.33.4", "v1.34.0"), "roll"),
        (("v1.33.4", "1.33.4"), "none"),
        (("zone-a", "zone-b"), "roll"),
        (("max-pods: \"50\"", "max-pods: \"60\""), "stale"),
        (("tier: web", "tier: api"), "update"),
        (("nodeDrainTimeout: 5m", "nodeDrainTimeout: 9m"), "update"),
        (("replicas: 4", "replicas: 5"), "update"),
        (("maxUnhealthy: 40%", "maxUnhealthy: 1"), "update"),
        (("clusterName: shop", "clusterName: other"), "blocked"),
        (("infrastructure.cluster.x-k8s.io/v1beta2, kind", "infrastructure.cluster.x-k8s.io/v1beta3, kind"), "none"),
    ] {
        assert_eq!(foreign("--from testdata/foreign.yaml", &[edit])["action"], action, "{edit:?}");
    }
}

#[test]
fn what_a_server_adds_in_another_api_version_is_no_change() {
    let live = "--state testdata/foreign-live.yaml";
    assert_eq!(foreign(live, &[])["changes"], json!([]));
    assert_eq!(foreign(live, &[("t3.large", "t3.xlarge")])["action"], "blocked");
    assert_eq!(foreign(live, &[("nodeDrainTimeout: 5m", "")])["action"], "update");
    assert!(foreign(live, &[("replicas: 4", "replicas: 1")])["notes"].to_string().contains("removes 3 machines of 4"));
}

#[test]
fn the_surge_follows_the_strategy() {
    let surge = |strategy: &str| {
        foreign(
            "--from testdata/foreign.yaml",
            &[("aws-1", "aws-2"), ("replicas: 4", &format!("replicas: 4\n  strategy: {strategy}"))],
        )["surge"]["vms"]
            .take()
    };
    assert_eq!(
        ["{}", "{rollingUpdate: {maxSurge: 30%}}", "{rollingUpdate: {maxSurge: 9}}", "{type: OnDelete}"].map(surge),
        [1, 2, 4, 0].map(Value::from)
    );
}

#[test]
fn live_replicas_size_the_surge_and_a_fixed_count_is_called_out() {
    let dir = Dir::new();
    let live = |example: &str| {
        let manifest = dir
            .run(&format!("template -f examples/{example}.yaml"))
            .ok()
            .out
            .replace("  replicas: 2\n  strategy", "  strategy");
        dir.write(
            "live.yaml",
            manifest
                .replace("  strategy:", "  replicas: 3\n  strategy:")
                .replace("MachineDeployment\nmetadata:\n", "MachineDeployment\nmetadata:\n  uid: a\n"),
        );
    };
    live("cluster");
    let done = dir.run(&format!(
        "plan {CLUSTER} --state live.yaml --set nodeGroups.gpu.diskSize=1Gi,nodeGroups.md0.maxReplicas=2 -o json"
    ));
    assert_eq!(
        (&done.pool("gpu")["surge"]["vms"], &done.pool("gpu")["surge"]["basis"], &done.pool("db")["action"]),
        (&json!(3), &json!("live"), &json!("none"))
    );
    assert!(done.pool("md0")["notes"].to_string().contains("1 machine may be removed"));
    live("kubeadm");
    dir.run("plan -f examples/kubeadm.yaml --state live.yaml")
        .ok()
        .says(&["resets the autoscaler's count: this removes 1 machine of 3"]);
}

#[test]
fn keep_names_never_hides_a_real_change() {
    let dir = Dir::new();
    let live = dir.run(&format!("template {CLUSTER}")).ok().out;
    for (edit, change, action) in [
        (("", ""), "diskSize=102400Mi", "none"),
        (("", ""), "gpus=null", "roll"),
        (("bridge: {}", "masquerade: {}"), "diskSize=102400Mi", "roll"),
    ] {
        dir.write("live.yaml", live.replace(edit.0, edit.1));
        let pool = dir
            .run(&format!("plan {CLUSTER} --state live.yaml --keep-names --set nodeGroups.gpu.{change} -o json"))
            .pool("gpu");
        assert_eq!(pool["action"], action, "{change}");
    }
}

#[test]
fn what_cloudstacks_webhook_fills_in_is_no_change() {
    let dir = Dir::new();
    let filled = "      sshKey: ''\n      diskOffering: {customSizeInGB: 0, device: '', filesystem: '', label: '', mountPath: ''}\n      offering:";
    dir.write("live.yaml", dir.run("template -f examples/cloudstack.yaml").ok().out.replace("      offering:", filled));
    dir.run("plan -f examples/cloudstack.yaml --state live.yaml --deny blocked,stale,update").ok();
}

#[test]
fn needs_an_old_side_and_a_pool() {
    let dir = Dir::new();
    dir.run(&format!("plan {CLUSTER}")).refuses(&["--from-values"]);
    dir.run("plan --from kubeconfig --to kubeconfig").refuses(&["nothing to plan"]);
}

#[test]
fn shrinking_is_noted_without_state_too() {
    let done =
        Dir::new().run(&format!("plan {CLUSTER} {FROM} --set nodeGroups.db.minReplicas=0,nodeGroups.db.maxReplicas=1"));
    done.ok().says(&["from at least 3 to at most 1"]);
}

#[test]
fn a_profile_flag_that_hides_the_old_profile_is_pointed_out() {
    let command = "plan -f examples/kubeadm.yaml --from-values examples/kubeadm.yaml --profile cozystack-1.6.2";
    Dir::new().run(command).ok().warns(&["--from-profile"]);
}
