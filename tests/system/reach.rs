//! `--changed-only` builds fewer folders, and comes to the same rows.

use serde_json::{Value, json};

use crate::repository::repository;
use crate::support::Dir;

const PLAN: &str = "plan -k top --from-ref HEAD --deny roll,delete -o json";

const CLASS: &str =
    "{apiVersion: cluster.x-k8s.io/v1beta1, kind: ClusterClass, metadata: {name: standard, namespace: classes},
  spec: {workers: {machineDeployments: [{class: worker, template: {infrastructure: {ref:
    {apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate, name: small}}}}]}}}";
const TEMPLATE: &str = "{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: DockerMachineTemplate,
  metadata: {name: NAME, namespace: classes}, spec: {template: {spec: {customImage: NAME}}}}";
const TOPOLOGY: &str =
    "{apiVersion: cluster.x-k8s.io/v1beta1, kind: Cluster, metadata: {name: managed, namespace: team},
  spec: {topology: {class: standard, classNamespace: classes, version: v1.33.4,
    workers: {machineDeployments: [{class: worker, name: first, replicas: 2}]}}}}";
const CHECK: &str = "{apiVersion: cluster.x-k8s.io/v1beta1, kind: MachineHealthCheck, metadata: {name: strict, namespace: north},
  spec: {clusterName: lab, selector: {matchLabels: {watched: 'yes'}}, unhealthyConditions: [{type: Ready, status: 'True', timeout: 1s}]}}";

fn kustomization(name: &str, path: &str) -> Value {
    json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": {"name": name, "namespace": "flux-system"},
        "spec": {"path": path, "prune": true, "sourceRef": {"kind": "GitRepository", "name": "fleet"}}})
}

fn release(name: &str, chart: &str) -> Value {
    json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": name, "namespace": "shared"},
        "spec": {"chart": {"spec": {"chart": chart, "sourceRef": {"kind": "GitRepository", "name": "fleet"}}},
            "values": {"pools": {"web": {"image": "first"}}}}})
}

fn config_map(name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "shared"}, "data": data})
}

fn add_folder(dir: &Dir, name: &str, file: &str, text: impl ToString) {
    dir.write(&format!("{name}/{file}.yaml"), text.to_string());
    dir.write(&format!("top/{name}.yaml"), kustomization(name, name).to_string());
}

/// Overlays in namespaces of their own, releases in a shared one, and folders that others depend on.
fn fleet() -> Dir {
    let dir = repository();
    dir.write("base/pools.yaml", dir.run("template lab examples/chart").ok().out);
    dir.write("base/kustomization.yaml", "resources: [pools.yaml]");
    for name in ["north", "south", "west"] {
        let patch = "[{op: replace, path: /spec/template/spec/version, value: v1.33.4}, {op: add, path: /spec/template/metadata, value: {labels: {watched: 'no'}}}]";
        let patches = json!([{"target": {"name": "lab-web"}, "patch": format!("# YAML\n{patch}")}]);
        add_folder(
            &dir,
            name,
            "kustomization",
            json!({"namespace": name, "resources": ["../base"], "patches": patches}),
        );
    }
    for name in ["alpha", "beta", "gamma"] {
        add_folder(&dir, name, "release", release(name, "examples/chart"));
    }
    let mut reading = release("omega", "examples/chart");
    (reading["metadata"]["namespace"], reading["spec"]["valuesFrom"]) =
        (json!("far"), json!([{"kind": "ConfigMap", "name": "tuning"}]));
    add_folder(&dir, "omega", "release", reading);
    let mut tuning = config_map("tuning", json!({"values.yaml": "kubernetesVersion: v1.33.4"}));
    tuning["metadata"]["namespace"] = json!("far");
    add_folder(&dir, "settings", "tuning", tuning);
    add_folder(&dir, "notes", "notes", config_map("notes", json!({"text": "first"})));
    add_folder(&dir, "class", "class", CLASS);
    add_folder(&dir, "sizes", "both", ["small", "large"].map(|name| TEMPLATE.replace("NAME", name)).join("\n---\n"));
    add_folder(&dir, "team", "cluster", TOPOLOGY);
    add_folder(&dir, "checks", "check", CHECK);
    add_folder(&dir, "spaces", "west", "{apiVersion: v1, kind: Namespace, metadata: {name: west}}");
    dir.sh("git add -A && git commit -qm fleet").ok();
    dir
}

/// Holds the narrow plan of `edit` to the whole one, and gives its rows and the folders that kustomize was run on.
fn compare(dir: &Dir, edit: &str) -> (Vec<String>, usize) {
    dir.sh(&format!("git checkout -q . && git clean -qfd && {edit}")).ok();
    let whole = dir.run(PLAN);
    let real = dir.sh("command -v kustomize").ok().out;
    dir.program("kustomize", &format!("echo >> \"$HOME/builds\"; exec {} \"$@\"", real.trim()));
    let narrow = dir.run(&format!("{PLAN} --changed-only"));
    let builds = dir.read("home/builds").lines().count();
    dir.sh("rm home/builds bin/kustomize").ok();

    let mut rows = whole.json()["pools"].as_array().unwrap().clone();
    rows.retain(|row| row["action"] != "none");
    assert_eq!(narrow.json()["pools"], json!(rows), "{edit}");
    assert_eq!((narrow.status, &narrow.json()["coverage"]), (whole.status, &whole.json()["coverage"]), "{edit}");
    let title = |row: &Value| ["namespace", "name", "action"].map(|key| row[key].as_str().unwrap()).join(" ");
    (rows.iter().map(title).collect(), builds)
}

#[test]
fn a_change_within_one_folder_leaves_most_others_unbuilt() {
    let dir = fleet();
    for (edit, row) in [
        ("sed -i s/v1.33.4/v1.33.5/ south/kustomization.yaml", Some("south lab-web roll")),
        ("sed -i s/first/second/ beta/release.yaml", Some("shared beta-web roll")),
        ("sed -i s/first/second/ notes/notes.yaml && touch README.md && mkdir .poolctl && touch .poolctl/any", None),
    ] {
        let (rows, builds) = compare(&dir, edit);
        assert_eq!(rows, Vec::from_iter(row), "{edit}");
        assert!(builds <= 6, "{edit}: {builds} builds");
    }
    dir.run("plan -k top --from-ref HEAD --changed-only").ok().says(&["beyond the change's reach: "]);
}

#[test]
fn a_change_that_reaches_another_folder_has_that_folders_rows() {
    let dir = fleet();
    for (edit, row) in [
        ("sed -i s/v1.33.4/v1.33.5/ settings/tuning.yaml", "far omega-web roll"),
        ("sed -i s/first/second/ omega/release.yaml", "far omega-web roll"),
        ("sed -i s/small/large/ class/class.yaml", "team managed-first roll"),
        ("sed -i 's/customImage: small/customImage: tiny/' sizes/both.yaml", "team managed-first roll"),
        ("sed -i s/west/east/ spaces/west.yaml", "west lab-web delete"),
        ("sed -i \"s/'no'/'yes'/\" north/kustomization.yaml", "north lab-web"),
        ("sed -i 's/\"south\"/\"west\"/' south/kustomization.yaml", "west lab-web"),
        ("sed -i s/gamma/beta/ gamma/release.yaml", "shared gamma-web delete"),
        ("sed -i s/v1.33.4/v1.33.5/ examples/chart/values.yaml", "shared gamma-jobs roll"),
        ("sed -i s/v1.33.4/v1.33.5/ base/pools.yaml", "west lab-jobs"),
        ("sed -i 's/\"name\":\"south\"/\"name\":\"other\"/' top/south.yaml", "south lab-web delete"),
        ("rm top/gamma.yaml", "shared gamma-web delete"),
    ] {
        let (rows, _) = compare(&dir, edit);
        assert!(rows.iter().any(|found| found.starts_with(row)), "{edit}: {rows:?}");
    }
}

#[test]
fn a_folder_that_a_chart_applies_a_second_time_is_planned_twice() {
    let dir = fleet();
    let mut again = kustomization("again", "south");
    again["spec"]["targetNamespace"] = json!("elsewhere");
    dir.write("leading/Chart.yaml", "{apiVersion: v2, name: leading, version: 1.0.0}");
    dir.write("leading/templates/again.yaml", serde_yaml::to_string(&again).unwrap());
    add_folder(&dir, "zeta", "release", release("zeta", "leading"));
    dir.sh("git add -A && git commit -qm again").ok();
    let (rows, _) = compare(&dir, "sed -i s/v1.33.4/v1.33.5/ south/kustomization.yaml");
    assert_eq!(rows, ["elsewhere lab-web roll", "south lab-web roll"]);
}
