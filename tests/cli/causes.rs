//! Causes are found by rendering again with some values put back. Each field's own is tested in the library.

use serde_json::{Value, json};

use crate::CLUSTER;
use crate::support::Dir;

/// The keys that a row blames for `action`.
fn blamed(pool: &Value, action: &str) -> Vec<String> {
    let values = pool["values"].as_array().unwrap().iter().filter(|value| value["action"] == action);
    values.map(|value| value["key"].as_str().unwrap().to_owned()).collect()
}

fn plan_with(flags: &str) -> crate::support::Done {
    Dir::new().run(&format!("plan {CLUSTER} --from-values examples/cluster.yaml {flags} -o json")).ok()
}

#[test]
fn two_values_that_only_matter_together_are_both_causes() {
    let done =
        plan_with("--set nodeGroups.md0.resources.cpu=3,nodeGroups.md0.resources.memory=9Gi,host=other.example.org");
    assert_eq!(blamed(&done.pool("md0"), "roll"), ["nodeGroups.md0.resources.cpu", "nodeGroups.md0.resources.memory"]);
}

#[test]
fn a_value_that_cannot_be_put_back_alone_keeps_its_own_action() {
    let done =
        plan_with("--set nodeGroups.md0.minReplicas=12,nodeGroups.md0.maxReplicas=20,nodeGroups.md0.diskSize=1Ti");
    assert_eq!(blamed(&done.pool("md0"), "roll"), ["nodeGroups.md0.diskSize"]);
    assert_eq!(blamed(&done.pool("md0"), "update"), ["nodeGroups.md0.maxReplicas", "nodeGroups.md0.minReplicas"]);
}

#[test]
fn a_value_that_another_overrules_is_no_cause() {
    let done = plan_with("--set storageClass=slow,nodeGroups.md0.storageClass=fast");
    assert_eq!(blamed(&done.pool("md0"), "roll"), ["nodeGroups.md0.storageClass"]);
    assert_eq!(blamed(&done.pool("db"), "roll"), ["storageClass"]);
}

#[test]
fn either_of_two_values_that_would_be_enough_is_a_cause() {
    let dir = Dir::new();
    dir.run("profiles --export-templates own").ok();
    dir.edit("examples/cluster.yaml", "poolctl:\n", "poolctl:\n  extensions: true\n");
    let either = "{% if pool.bootstrap.labels.a is defined or pool.bootstrap.labels.b is defined %}Manual{% else %}Always{% endif %}";
    dir.edit("own/kubevirt/machine.yaml", "runStrategy: Always", &format!("runStrategy: {either}\n"));
    let flags = "--templates own --set nodeGroups.md0.labels.a=x,nodeGroups.md0.labels.b=x";
    let pool = dir.run(&format!("plan {CLUSTER} --from-values examples/cluster.yaml {flags} -o json")).pool("md0");
    assert_eq!(blamed(&pool, "roll"), ["nodeGroups.md0.labels.a", "nodeGroups.md0.labels.b"]);
}

/// The plan from one values file with `groups` to another, where `group` gives a group's text on each side.
fn plan_of_many(groups: usize, group: impl Fn(usize, &str) -> String) -> Value {
    let dir = Dir::new();
    for side in ["old", "new"] {
        let mut text =
            "poolctl: {release: kubernetes-demo, namespace: tenant-demo, extensions: true}\nnodeGroups:\n".to_owned();
        text.extend((0..groups).map(|number| format!("  g{number}: {}\n", group(number, side))));
        dir.write(&format!("{side}.yaml"), text);
    }
    dir.run("plan -f new.yaml --from-values old.yaml -o json").ok().json()["pools"].take()
}

#[test]
fn more_pools_than_there_are_renders_each_get_their_own_cause() {
    let pools = plan_of_many(110, |number, side| match (side, number % 2) {
        ("old", _) => "{}".to_owned(),
        (_, 0) => "{diskSize: 30Gi, maxReplicas: 12}".to_owned(),
        _ => "{storageClass: fast, minReplicas: 2}".to_owned(),
    });
    for pool in pools.as_array().unwrap() {
        let number: usize = pool["name"].as_str().unwrap().rsplit('g').next().unwrap().parse().unwrap();
        let key = if number.is_multiple_of(2) { "diskSize" } else { "storageClass" };
        assert_eq!(pool["causes"], json!([format!("nodeGroups.g{number}.{key}")]));
    }
}

#[test]
fn a_great_many_keys_are_named_by_their_parent_and_the_verdict_stands() {
    let pools = plan_of_many(1, |_, side| {
        let labels: Vec<String> = (0..300).map(|number| format!("l{number}: {side}")).collect();
        format!("{{diskSize: {}Gi, labels: {{{}}}}}", if side == "old" { 20 } else { 30 }, labels.join(", "))
    });
    assert_eq!(blamed(&pools[0], "roll"), ["nodeGroups.g0.diskSize"]);
    // The labels race the roll, so it takes both to be blocked.
    assert_eq!(blamed(&pools[0], "blocked"), ["nodeGroups.g0.diskSize", "nodeGroups.g0.labels"]);
}

#[test]
fn without_the_old_values_a_cause_says_that_it_is_inferred() {
    let dir = Dir::new();
    dir.run(&format!("template {CLUSTER} > old.yaml")).ok();
    let plan = |change: &str| dir.run(&format!("plan {CLUSTER} --from old.yaml --set {change}")).ok();
    plan("nodeGroups.gpu.diskSize=1Ti").says(&["nodeGroups.gpu.diskSize: 100Gi → 1Ti, inferred"]);
    // Neither of these shows in its field as it is written.
    for (change, key) in [("version=v1.33", "version"), ("nodeGroups.db.roles={edge}", "nodeGroups.db.roles")] {
        let pool = plan(&format!("{change} -o json")).pool("db");
        assert_eq!((&pool["causes"], &pool["values"][0]["inferred"]), (&json!([key]), &json!(true)), "{change}");
    }
}

#[test]
fn a_pool_of_its_own_comes_with_its_release() {
    let dir = Dir::new();
    dir.write("state.yaml", "{kind: List, items: []}");
    dir.run("plan -f examples/pool.yaml --state state.yaml").ok().says(&["the pool's release is new"]);
}

#[test]
fn a_chart_gets_advice_on_pruning_that_a_chart_can_take() {
    let dir = Dir::new();
    dir.sh("cp -r examples/chart next").ok();
    dir.edit("next/templates/pools.yaml", "trunc 6", "trunc 8");
    let plan = dir
        .run("plan lab ./next --from-chart examples/chart --provider cluster-api=v1.7.0")
        .ok()
        .says(&["helm.sh/resource-policy: keep"]);
    assert!(!plan.out.contains("keepTemplates"), "{}", plan.out);
}
