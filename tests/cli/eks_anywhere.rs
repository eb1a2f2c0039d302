//! EKS Anywhere's cluster file as an input.

use serde_json::json;

use crate::support::{Dir, Done};

const FILE: &str = "examples/eks-anywhere.yaml";

fn plan(dir: &Dir, old: &str, new: &str, flags: &str) -> Done {
    dir.write("new.yaml", dir.read(FILE));
    dir.edit("new.yaml", old, new);
    dir.run(&format!("plan -f new.yaml --from-values {FILE} {flags}"))
}

/// Every row's name and actions, for those that have any.
fn verdicts(done: &Done) -> String {
    let report = done.json();
    let mut found = Vec::new();
    for row in report["pools"].as_array().unwrap().iter().filter(|row| row["action"] != "none") {
        let serious = row["also"].as_array().unwrap().iter().filter(|action| *action != "update");
        let actions: Vec<&str> =
            [&row["action"]].into_iter().chain(serious).map(|action| action.as_str().unwrap()).collect();
        found.push(format!("{}={}", row["name"].as_str().unwrap(), actions.join("+")));
    }
    found.join(" ")
}

#[test]
fn each_edit_reaches_the_machines_that_it_bears_on() {
    let dir = Dir::new();
    let everywhere = |action: &str| format!("shop={action} shop-search={action} shop-web={action}");
    let web_uses = "count: 4\n      machineGroupRef: {kind: VSphereMachineConfig, name: ";
    let (standard, roomy, absent) =
        (format!("{web_uses}standard"), format!("{web_uses}roomy"), format!("{web_uses}absent"));
    for (old, new, wanted) in [
        ("32768", "65536", "shop-search=roll"),
        ("numCPUs: 4", "numCPUs: 8", "shop=roll shop-web=roll"),
        ("numCPUs: 4", "numCPUs: 4\n  memoryMiB: 8192\n  osFamily: bottlerocket", ""),
        ("tier: search", "tier: index", "shop-search=roll"),
        ("      taints: [{key: dedicated, value: search, effect: NoSchedule}]\n", "", "shop-search=roll"),
        ("count: 4", "count: 9", "shop-web=update"),
        ("count: 4", "count: 2", "shop-web=shrink"),
        ("maxCount: 6", "maxCount: 5", "shop-search=update"),
        ("autoscalingConfiguration: {minCount: 2, maxCount: 6}", "count: 3", "shop-search=shrink"),
        ("- name: web", "- name: front", "shop-front=create shop-web=delete"),
        ("AAAA ops", "AAAA renamed", "shop=update shop-web=update"),
        ("AAAA ops", "BBBB ops", "shop=roll shop-web=roll"),
        (&standard, &roomy, "shop-web=roll+unknown"),
        (&standard, &absent, "shop-web=unknown"),
        ("  folder: search\n", "", "shop-search=unknown"),
        ("folder: search", "folder: search\n  osFamily: ubuntu", "shop-search=blocked"),
        ("folder: search", "folder: search\n  newField: 1", "shop-search=unknown"),
        ("count: 3", "count: 3\n    certSans: [api.example.com]", "shop=roll"),
        ("count: 4", "count: 4\n      kubernetesVersion: \"1.32\"", ""),
        ("count: 4", "count: 4\n      kubernetesVersion: \"1.33\"", "shop-web=roll+blocked"),
        ("\"1.32\"", "\"1.33\"", &everywhere("roll")),
        ("\"1.32\"", "\"1.34\"", &everywhere("roll+blocked")),
        ("\"1.32\"", "\"1.32\"\n  eksaVersion: v0.26.1", &everywhere("unknown")),
        ("network: nodes", "network: other", &everywhere("blocked")),
    ] {
        assert_eq!(verdicts(&plan(&dir, old, new, "-o json").ok()), wanted, "{old} -> {new}");
    }
}

#[test]
fn a_cause_has_its_line_and_a_gate_stops_the_roll() {
    let dir = Dir::new();
    let line = dir.read(FILE).lines().position(|line| line.contains("32768")).unwrap() + 1;
    let cause = format!("VSphereMachineConfig/roomy spec.memoryMiB: 32768 → 65536  (new.yaml:{line})");
    plan(&dir, "32768", "65536", "--deny roll").exits(1).says(&[&cause, "up to 6 VMs", "64Gi memory"]);
    dir.run(&format!("plan --from {FILE} --to new.yaml --deny roll")).exits(1).says(&["shop-search"]);
}

#[test]
fn a_cluster_is_judged_whichever_way_it_comes() {
    let dir = Dir::new();
    let new = dir.read(FILE).replace("32768", "65536");
    dir.write("new.yaml", &new);
    dir.run(&format!("post-render --from {FILE} --deny roll < new.yaml")).exits(1).warns(&["shop-search"]);
    for (chart, text) in [("old", dir.read(FILE)), ("new", new)] {
        dir.write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");
        dir.write(&format!("{chart}/templates/cluster.yaml"), text);
    }
    assert_eq!(verdicts(&dir.run("plan shop ./new --from-chart ./old -o json").ok()), "shop-search=roll");
    dir.write("other.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: other}}");
    let gone = dir.run(&format!("plan --from {FILE} --to other.yaml -o json")).ok();
    assert_eq!(verdicts(&gone), "shop=delete shop-search=delete shop-web=delete");
}

#[test]
fn the_control_plane_follows_its_external_etcd() {
    let dir = Dir::new();
    let etcd = "  externalEtcdConfiguration: {count: 3, machineGroupRef: {kind: VSphereMachineConfig, name: roomy}}\n  datacenterRef:";
    assert_eq!(verdicts(&plan(&dir, "  datacenterRef:", etcd, "-o json").ok()), "shop-etcd=blocked+create");
    dir.edit(FILE, "  datacenterRef:", etcd);
    assert_eq!(verdicts(&plan(&dir, "32768", "65536", "-o json").ok()), "shop=roll shop-etcd=roll shop-search=roll");
}

#[test]
fn what_was_not_checked_or_cannot_be_compared_is_unknown() {
    let dir = Dir::new();
    dir.write("empty.yaml", "");
    dir.write("state.yaml", "{apiVersion: v1, kind: List, items: []}");
    for old in ["--from empty.yaml", "--state state.yaml"] {
        dir.run(&format!("plan -f {FILE} {old} --deny roll")).exits(1).says(&["unknown"]);
    }
    dir.run(&format!("plan -f {FILE} --from empty.yaml --deny roll --first-install")).ok().says(&["create"]);
    dir.run(&format!("plan -f {FILE} --from-values {FILE} --set spec.a=1")).refuses(&["edit a copy"]);
    plan(&dir, "count: 4", "count: many", "").refuses(&["new.yaml:15", "not a count"]);
    plan(&dir, "- name: search", "- name: web", "").refuses(&["shop-web is there twice"]);

    dir.write(FILE, dir.read(FILE).replace("VSphere", "Nutanix"));
    assert_eq!(verdicts(&plan(&dir, "32768", "65536", "-o json").ok()), "shop-search=unknown");
}

#[test]
fn groups_are_listed_and_nothing_is_rendered() {
    let dir = Dir::new();
    let listing = dir.run(&format!("groups list -f {FILE} -o json")).ok().json();
    let search = &listing["groups"][0];
    let facts = ["name", "maxReplicas", "cpus", "labels"].map(|key| search[key].clone());
    assert_eq!(facts, [json!("search"), json!(6), json!(2), json!({"tier": "search"})]);
    assert_eq!((&listing["totals"]["max"]["nodes"], &listing["totals"]["max"]["cpus"]), (&json!(10), &json!(28)));
    dir.run(&format!("template -f {FILE}")).refuses(&["no release"]);
}

#[test]
fn a_cluster_of_another_kind_or_without_a_name_is_refused() {
    for (old, new, says) in
        [("kind: Cluster", "kind: cluster", "only a Cluster has"), ("name: shop", "name:", "no name")]
    {
        let dir = Dir::new();
        dir.edit("examples/eks-anywhere.yaml", old, new);
        dir.run("groups list -f examples/eks-anywhere.yaml").refuses(&[says, "eks-anywhere.yaml:3"]);
    }
}
