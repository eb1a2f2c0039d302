//! What Argo CD applies from the folders of a repository.

use serde_json::{Value, json};

use crate::repository::repository;
use crate::support::Dir;

const PLAN: &str = "plan -k apps --from-ref HEAD --deny roll,delete -o json";

/// A committed repository whose folder `apps` has one resource of `kind`, and whose `pools/deep` has a pool's objects.
fn with(kind: &str, spec: Value) -> Dir {
    let dir = repository();
    let resource = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": "dev", "namespace": "argocd"}, "spec": spec});
    dir.write("apps/dev.yaml", serde_yaml::to_string(&resource).unwrap());
    dir.write("pools/deep/all.yaml", dir.run("template -f examples/docker.yaml").ok().out);
    dir.write("pools/kustomization.yaml", "resources: [deep/all.yaml]\n");
    dir.sh("git add -A && git commit -qm argo").ok();
    dir
}

fn application(mut source: Value) -> Dir {
    source["repoURL"] = "https://git.example/fleet".into();
    with("Application", json!({"source": source, "destination": {"namespace": "clusters"}}))
}

fn upgrade(dir: &Dir) {
    dir.sh("sed -i 's/v1.33.4/v1.33.5/' pools/deep/all.yaml").ok();
}

#[test]
fn a_directory_or_a_kustomization_is_planned() {
    for source in [
        json!({"path": "pools"}),
        json!({"path": "pools/deep"}),
        json!({"path": "pools", "directory": {"recurse": true}}),
    ] {
        let dir = application(source.clone());
        assert_eq!(dir.run(PLAN).ok().pool("general")["action"], "none", "{source}");
        upgrade(&dir);
        assert_eq!(dir.run(PLAN).exits(1).pool("general")["action"], "roll", "{source}");
    }
}

#[test]
fn a_patch_in_the_application_reaches_the_pool() {
    let patch = "- {op: replace, path: /spec/template/spec/version, value: v1.33.6}";
    let patches = json!([{"target": {"kind": "MachineDeployment", "name": "dev-builds"}, "patch": patch}]);
    let dir = application(json!({"path": "pools", "kustomize": {"patches": patches}}));
    dir.edit("apps/dev.yaml", "v1.33.6", "v1.33.7");
    let plan = dir.run(PLAN).exits(1);
    assert_eq!(plan.pool("builds")["action"], "roll");
    assert_eq!(plan.pool("general")["action"], "none");
}

#[test]
fn a_folder_that_is_no_longer_read_loses_its_pools() {
    let dir = application(json!({"path": "pools", "directory": {"recurse": true}}));
    // Without a setting of `directory`, Argo CD would turn to the kustomization.
    dir.sh("rm pools/kustomization.yaml").ok();
    dir.edit("apps/dev.yaml", "recurse: true", "recurse: false");
    assert_eq!(dir.run(PLAN).exits(1).pool("general")["action"], "delete");
}

#[test]
fn an_edit_under_an_application_set_is_unknown() {
    let generators = json!([{"git": {"directories": [{"path": "pools/*"}]}}]);
    let dir = with(
        "ApplicationSet",
        json!({"generators": generators, "template": {"spec": {"source": {"path": "{{path}}"}}}}),
    );
    upgrade(&dir);
    let plan = dir.run(PLAN).exits(1).says(&["what the ApplicationSet dev makes"]).json();
    assert_eq!(plan["pools"][0]["action"], "unknown");
}

#[test]
fn a_fault_in_the_values_of_an_unrelated_chart_stops_nothing() {
    let dir = application(json!({"path": "pools"}));
    dir.write("dashboard/Chart.yaml", "{apiVersion: v2, name: dashboard, version: 1.0.0}");
    let source = json!({"repoURL": "https://git.example/fleet", "path": "dashboard", "helm": {"valueFiles": ["/apps/values.yaml"]}});
    let addon = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": "addon"}, "spec": {"source": source}});
    dir.write("apps/addon.yaml", addon.to_string());
    dir.write("apps/values.yaml", "title: [");
    assert_eq!(dir.run(PLAN).exits(1).pool("general")["action"], "none");
    dir.run(&format!("{PLAN} --unrelated chart=dashboard")).ok();
}

#[test]
fn an_object_that_is_read_twice_and_does_not_change_is_not_listed() {
    let dir = application(json!({"path": "pools"}));
    let inner =
        dir.read("apps/dev.yaml").replace("name: dev", "name: inner").replace("path: pools", "path: apps/inner");
    dir.write("apps/inner.yaml", inner);
    // kustomize drops the empty annotations, and Argo CD's own reading keeps them.
    dir.write(
        "apps/inner/one.yaml",
        "apiVersion: example.org/v1\nkind: Thing\nmetadata:\n  annotations:\n  name: a\n  namespace: b\n",
    );
    dir.sh("git add -A && git commit -qm inner").ok();
    assert_eq!(dir.run(PLAN).ok().json()["coverage"], json!([]));
}
