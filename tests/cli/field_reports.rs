//! Failures that people doing this job have reported upstream, one test each.

use serde_json::{Value, json};

use crate::support::{Dir, bodies, find, name, of_kind};
use crate::{CLUSTER, EXTENDED};

fn plan(change: &str) -> crate::support::Done {
    Dir::new().run(&format!("plan {CLUSTER} --from-values examples/cluster.yaml --set {change} -o json")).ok()
}

#[test]
fn a_new_disk_size_gets_a_new_template_name_and_is_a_roll() {
    let pool = plan("nodeGroups.db.diskSize=300Gi").pool("db");
    assert_eq!(pool["action"], "roll");
    assert_eq!(pool["changes"][0]["field"], "spec.template.spec.infrastructureRef.name");
}

#[test]
fn the_same_values_under_two_profiles_roll_because_of_the_profile() {
    let pool = Dir::new().run(&format!("plan {CLUSTER} --from-profile cozystack-1.5.4 -o json")).pool("db");
    assert_eq!((&pool["action"], &pool["causes"]), (&json!("roll"), &json!(["profile"])));
}

#[test]
fn removing_the_last_group_warns_that_md0_returns() {
    let dir = Dir::new();
    dir.write("v.yaml", "nodeGroups:\n  only: {}\n");
    dir.run("groups list -f v.yaml --set nodeGroups.only=null").ok().warns(&["md0 returns"]);
    dir.run("groups remove only -f v.yaml").ok().warns(&["md0 returns"]).says(&["create"]);
}

#[test]
fn an_autoscaled_pool_has_no_replicas() {
    let objects = Dir::new().run(&format!("template {CLUSTER}")).objects();
    assert_eq!(
        of_kind(&objects, "MachineDeployment").iter().filter(|pool| pool["spec"].get("replicas").is_none()).count(),
        3
    );
}

/// `gpu` and `gpu-large` in the middle of a roll, each with an old template that `owner` annotates.
fn rolling(owner: fn(&str) -> Value) -> Dir {
    let dir = Dir::new();
    let items = ["gpu", "gpu-large"].map(|pool| {
        let template = format!("kubernetes-demo-{pool}-000000");
        let metadata = json!({"name": template, "annotations": owner(pool), "ownerReferences": [{"kind": "Cluster", "name": "kubernetes-demo"}]});
        let reference = json!({"kind": "KubevirtMachineTemplate", "name": template});
        json!([
            {"apiVersion": "infrastructure.cluster.x-k8s.io/v1alpha1", "kind": "KubevirtMachineTemplate", "metadata": metadata, "spec": {"template": {}}},
            {"apiVersion": "cluster.x-k8s.io/v1beta1", "kind": "MachineSet", "spec": {"clusterName": "kubernetes-demo", "template": {"spec": {"infrastructureRef": reference}}},
             "metadata": {"name": pool, "labels": {"cluster.x-k8s.io/deployment-name": format!("kubernetes-demo-{pool}")}}},
        ])
    });
    dir.write("state.json", json!(items).to_string());
    dir
}

#[test]
fn a_pool_keeps_its_own_old_template_and_not_a_longer_named_pools() {
    let owners: [fn(&str) -> Value; 2] =
        [|pool| json!({"meta.helm.sh/release-name": format!("kubernetes-nodes-demo-{pool}")}), |_| json!({})];
    for owner in owners {
        let objects = rolling(owner).run("template -f examples/pool.yaml --state state.json").objects();
        assert_eq!(name(find(&objects, "KubevirtMachineTemplate", "000000")), "kubernetes-demo-gpu-000000");
    }
}

#[test]
fn an_old_template_is_kept_from_pruning_by_state_or_by_its_mark() {
    let dir = rolling(|_| json!({"meta.helm.sh/release-name": "kubernetes-demo"}));
    assert_eq!(
        of_kind(&dir.run(&format!("template {CLUSTER} --state state.json")).objects(), "KubevirtMachineTemplate").len(),
        5
    );
    let command = format!("plan {CLUSTER} --from-values examples/cluster.yaml --set nodeGroups.db.diskSize=1Gi");
    let command = format!("{command} --provider cluster-api=v1.7.0");
    dir.run(&command).says(&["pruning the old template"]);
    dir.edit("examples/cluster.yaml", "poolctl:\n", "poolctl:\n  keepTemplates: true\n");
    assert!(!dir.run(&command).ok().out.contains("pruning"));
}

#[test]
fn a_pool_file_that_forgot_a_field_fails_parity() {
    let dir = Dir::new();
    dir.run(&format!("parity {CLUSTER} --set storageClass=fast --pool-values gpu=examples/pool.yaml"))
        .exits(1)
        .says(&["storageClass: fast → replicated"]);
}

#[test]
fn a_pool_release_name_that_overflows_is_refused_before_anything_is_written() {
    let dir = Dir::new();
    dir.run(&format!("split kubernetes-{} {CLUSTER} --output-dir out", "c".repeat(33))).refuses(&[
        "54 characters",
        "53",
        "nodeGroups.gpu",
    ]);
    assert!(!dir.path("out").exists());
}

#[test]
fn a_new_kubelet_reservation_under_talos_is_blocked() {
    assert_eq!(plan("nodeGroups.db.kubelet.kubeReservedMemory=1Gi").pool("db")["action"], "blocked");
}

#[test]
fn a_roll_shows_its_peak() {
    let surge = plan("nodeGroups.gpu.diskSize=200Gi").pool("gpu")["surge"].take();
    assert_eq!(
        surge,
        json!({"vms": 5, "cpus": 40, "memory": "160Gi", "disk": "1000Gi", "gpus": 5, "replicas": 5, "basis": "maximum"})
    );
}

#[test]
fn every_command_sees_the_implicit_md0() {
    let dir = Dir::new();
    let input = "kubernetes-a -n tenant-a -f examples/fleet/platform.yaml";
    find(&dir.run(&format!("template {input}")).objects(), "Job", "md0");
    for command in
        ["parity", "groups list", "values --all", "plan --from-profile cozystack-1.6.2", "split --output-dir out"]
    {
        dir.run(&format!("{command} {input}")).ok().says(&["md0"]);
    }
}

#[test]
fn roles_go_on_the_machine_and_never_to_the_kubelet() {
    let objects = Dir::new()
        .run(r"template -f examples/vsphere.yaml --set 'nodeGroups.general.labels.node-role\.kubernetes\.io/edge='")
        .objects();
    assert!(!find(&objects, "KubeadmConfigTemplate", "general").to_string().contains("node-role"));
    let labels = &find(&objects, "MachineDeployment", "general")["spec"]["template"]["metadata"]["labels"];
    assert_eq!(
        (&labels["node-role.kubernetes.io/worker"], &labels["node-role.kubernetes.io/edge"]),
        (&json!(""), &json!(""))
    );
}

#[test]
fn a_name_of_63_characters_passes_and_one_of_64_is_refused() {
    let dir = Dir::new();
    let render = |length: usize| {
        dir.run(&format!("template {CLUSTER} --set nodeGroups.{}.minReplicas=0", "p".repeat(length - 16)))
    };
    assert_eq!(name(find(&render(63).objects(), "MachineDeployment", "ppp")).len(), 63);
    render(64).refuses(&["64 characters", "63"]);
}

const TAINT: &str = "--set 'nodeGroups.gpu.taints[0].key=gpu,nodeGroups.gpu.taints[0].effect=NoSchedule'";

#[test]
fn an_empty_pool_advertises_disk_labels_taints_and_gpus_under_its_old_template() {
    let dir = Dir::new();
    let objects = dir.run(&format!("template {EXTENDED} {TAINT} --set nodeGroups.gpu.labels.a=b")).objects();
    let pool = find(&objects, "MachineDeployment", "gpu");
    for (key, value) in [
        ("ephemeral-disk", "100Gi"),
        ("labels", "a=b,gpu=on"),
        ("taints", "gpu:NoSchedule"),
        ("gpu-type", "nvidia.com/gpu"),
        ("gpu-count", "1"),
    ] {
        assert_eq!(pool["metadata"]["annotations"][format!("capacity.cluster-autoscaler.kubernetes.io/{key}")], value);
    }
    assert_eq!(
        pool["spec"],
        find(&dir.run(&format!("template {CLUSTER}")).objects(), "MachineDeployment", "gpu")["spec"]
    );
}

#[test]
fn talos_taints_go_through_register_with_taints() {
    assert!(
        !Dir::new()
            .run(&format!("template {EXTENDED} {TAINT}"))
            .ok()
            .says(&["registerWithTaints:"])
            .out
            .contains("nodeTaints")
    );
}

#[test]
fn one_groups_taint_changes_no_other_groups_bytes() {
    let dir = Dir::new();
    for input in [EXTENDED, "-f examples/cloudstack.yaml"] {
        let [before, after] = ["", TAINT].map(|more| bodies(&dir.run(&format!("template {input} {more}")).ok().out));
        let changed: Vec<_> = after
            .iter()
            .filter(|body| !before.contains(body))
            .chain(before.iter().filter(|body| !after.contains(body)))
            .collect();
        assert!(
            !changed.is_empty() && changed.iter().all(|body| body.lines().nth(3).unwrap().contains("-gpu")),
            "{changed:?}"
        );
    }
}

#[test]
fn a_million_prints_as_helm_prints_it_with_a_warning() {
    let dir = Dir::new();
    dir.edit("examples/pool.yaml", "100Gi", "1000000");
    dir.run("template -f examples/pool.yaml")
        .ok()
        .says(&["storage: \"1e+06\""])
        .warns(&["quote the number", "examples/pool.yaml:13"]);
}

#[test]
fn helm_4s_hooks_and_flow_style_documents_pass_through() {
    let dir = Dir::new();
    let stream = "{\"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}}\n---\nkind: Job\nmetadata: {name: b, annotations: {helm.sh/hook: pre-install}}\n";
    dir.write("in.yaml", stream);
    assert!(dir.run(&format!("post-render {CLUSTER} < in.yaml")).ok().out.starts_with(stream));
}

#[test]
fn the_order_of_keys_does_not_reach_the_output() {
    let dir = Dir::new();
    dir.run(&format!("values {CLUSTER} > sorted.yaml")).ok();
    assert_eq!(dir.run("template -f sorted.yaml").ok().out, dir.run(&format!("template {CLUSTER}")).ok().out);
}
