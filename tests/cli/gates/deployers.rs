//! What Flux and Argo CD do beside applying objects, and what a plan has covered. Resources are given as files, so that
//! neither git nor kustomize is needed.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

use crate::support::{Dir, copy_tree};

pub const POOL: &str = "apiVersion: cluster.x-k8s.io/v1beta1
kind: MachineDeployment
metadata: {name: NAME, namespace: clusters}
spec: {clusterName: NAME, replicas: 2, template: {spec: {clusterName: NAME, version: v1.33.4}}}
";

pub fn helm_release(name: &str, chart: &str) -> Value {
    json!({"apiVersion": "helm.toolkit.fluxcd.io/v2", "kind": "HelmRelease", "metadata": {"name": name, "namespace": "clusters"},
        "spec": {"chart": {"spec": {"chart": chart, "sourceRef": {"kind": "GitRepository", "name": "fleet"}}}}})
}

fn remote_release(name: &str, chart: &str) -> Value {
    with(helm_release(name, chart), "/spec/chart/spec/sourceRef/kind", json!("HelmRepository"))
}

pub fn application(name: &str, path: &str) -> Value {
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
        "metadata": {"name": name, "namespace": "argocd", "finalizers": ["resources-finalizer.argocd.argoproj.io"]},
        "spec": {"destination": {"name": "in-cluster", "namespace": "clusters"}, "syncPolicy": {"automated": {"prune": true}},
            "source": {"repoURL": "https://git.example.org/fleet", "path": path}}})
}

pub fn with(mut resource: Value, pointer: &str, value: Value) -> Value {
    *pointer.split('/').skip(1).fold(&mut resource, |node, key| &mut node[key]) = value;
    resource
}

/// A folder with the example chart, a pool in `web/`, and another in `shop/`.
pub fn repository() -> Dir {
    let dir = Dir::new();
    for name in ["web", "shop"] {
        dir.write(&format!("{name}/pool.yaml"), POOL.replace("NAME", name));
    }
    dir.write("empty/notes.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}");
    dir
}

/// The exit status of the gate, and the report.
pub fn plan(dir: &Dir, old: &[Value], new: &[Value], flags: &str) -> (bool, Value) {
    let bystander = application("bystander", "shop");
    for (file, side) in [("old.yaml", old), ("new.yaml", new)] {
        dir.write(
            file,
            side.iter().chain([&bystander]).map(|resource| format!("---\n{resource}\n")).collect::<String>(),
        );
    }
    let line = format!(
        "poolctl plan -f new.yaml --from-values old.yaml --deny roll,delete -o json {flags} > report.json && echo passed"
    );
    let done = dir.sh(&line);
    (
        done.out.contains("passed"),
        serde_json::from_str(&dir.read("report.json")).unwrap_or_else(|_| panic!("{}", done.err)),
    )
}

pub fn action(report: &Value, name: &str) -> String {
    let row = report["pools"].as_array().unwrap().iter().find(|row| row["name"].as_str().unwrap().starts_with(name));
    row.map_or("no row", |row| row["action"].as_str().unwrap()).to_owned()
}

#[test]
fn a_helm_release_is_uninstalled_by_what_changes_its_identity() {
    let (dir, release) = (repository(), helm_release("lab", "examples/chart"));
    let named = with(release.clone(), "/spec/releaseName", json!("lab"));
    for (new, wanted) in [
        (with(release.clone(), "/spec/storageNamespace", json!("flux-system")), "delete"),
        (with(release.clone(), "/spec/storageNamespace", json!("clusters")), "none"),
        (with(release.clone(), "/spec/interval", json!("1h")), "none"),
        (with(named.clone(), "/metadata/name", json!("other")), "delete"),
        (with(release.clone(), "/spec/kubeConfig/secretRef/name", json!("west")), "unknown"),
        (named, "none"),
    ] {
        let (passes, report) = plan(&dir, std::slice::from_ref(&release), std::slice::from_ref(&new), "");
        assert_eq!((action(&report, "lab-").as_str(), passes), (wanted, wanted == "none"), "{new}");
    }
}

#[test]
fn what_is_removed_deletes_only_what_its_deployer_would() {
    let (dir, release, web) = (repository(), helm_release("lab", "examples/chart"), application("web", "web"));
    let without_pruning = |resource: Value| with(resource, "/spec/syncPolicy/automated/prune", json!(false));
    for (old, new, row, wanted) in [
        (vec![release.clone()], vec![], "lab-", "delete"),
        (vec![with(release, "/spec/suspend", json!(true))], vec![], "lab-", "none"),
        (vec![web.clone()], vec![], "web", "delete"),
        (vec![with(web.clone(), "/metadata/finalizers", json!([]))], vec![], "web", "none"),
        (vec![web.clone()], vec![application("web", "empty")], "web", "delete"),
        (vec![without_pruning(web.clone())], vec![without_pruning(application("web", "empty"))], "web", "none"),
        (vec![web.clone()], vec![application("renamed", "web")], "web", "delete"),
        (vec![web.clone()], vec![application("web", "empty"), application("other", "web")], "web", "unknown"),
        (vec![web.clone()], vec![web.clone(), application("second", "web")], "web", "unknown"),
        (vec![without_pruning(web.clone())], vec![web], "web", "unknown"),
    ] {
        assert_eq!(action(&plan(&dir, &old, &new, "").1, row), wanted, "{old:?} to {new:?}");
    }
}

#[test]
fn a_field_that_argo_cd_ignores_is_not_applied_until_it_stops_ignoring_it() {
    let dir = repository();
    dir.write("small/pool.yaml", POOL.replace("NAME", "web").replace("replicas: 2", "replicas: 1"));
    let ignoring = |path| {
        let rule = json!([{"group": "cluster.x-k8s.io", "kind": "Machine*", "jsonPointers": ["/spec/replicas"]}]);
        let respecting =
            with(application("web", path), "/spec/syncPolicy/syncOptions", json!(["RespectIgnoreDifferences=true"]));
        with(respecting, "/spec/ignoreDifferences", rule)
    };
    assert_eq!(action(&plan(&dir, &[ignoring("web")], &[ignoring("small")], "").1, "web"), "none");
    assert_eq!(action(&plan(&dir, &[ignoring("web")], &[application("web", "web")], "").1, "web"), "unknown");
}

#[test]
fn a_chart_that_is_not_at_hand_stops_the_gate_only_when_it_changes_and_is_not_listed() {
    let (dir, old) = (repository(), remote_release("cache", "redis"));
    let new = with(old.clone(), "/spec/values/size", json!(2));
    let into_workload =
        |release: &Value| with(release.clone(), "/spec/kubeConfig/secretRef/name", json!("shop-kubeconfig"));
    for (old, new, flags, wanted) in [
        (old.clone(), old.clone(), "", None),
        (old.clone(), new.clone(), "", Some("unread")),
        (old.clone(), with(old.clone(), "/spec/storageNamespace", json!("other")), "", Some("unread")),
        (old.clone(), new.clone(), "--unrelated chart=red*", Some("unrelated")),
        (old.clone(), new.clone(), "--unrelated chart=other", Some("unread")),
        (into_workload(&old), into_workload(&new), "", Some("unrelated")),
    ] {
        let (passes, report) = plan(&dir, &[old], std::slice::from_ref(&new), flags);
        assert_eq!(
            (report["coverage"][0]["state"].as_str(), passes),
            (wanted, wanted != Some("unread")),
            "{new} {flags}"
        );
    }
}

#[test]
fn a_kind_that_nobody_knows_stops_the_gate_in_a_manifest() {
    let dir = repository();
    let manifest = |size: &str| {
        format!(
            "{}---\n{{apiVersion: example.org/v1, kind: Workers, metadata: {{name: burst}}, spec: {{size: {size}}}}}",
            POOL.replace("NAME", "web")
        )
    };
    dir.write("old.yaml", manifest("small"));
    dir.write("new.yaml", manifest("large"));
    dir.run("plan --from old.yaml --to old.yaml --deny roll").ok();
    dir.run("plan --from old.yaml --to new.yaml --deny 'roll, delete'")
        .exits(1)
        .says(&["Workers/burst", "--unrelated group=example.org"]);
    dir.run("post-render web --from old.yaml --deny roll < new.yaml").exits(1);
    dir.run("plan --from old.yaml --to new.yaml --deny roll --unrelated group=example.org -v")
        .ok()
        .says(&["unrelated Workers/burst"]);
}

#[test]
fn what_a_render_cannot_see_is_tried_the_other_way() {
    for (condition, settled_by) in [
        (".Capabilities.APIVersions.Has \"cluster.x-k8s.io/v1beta1\"", "--api-versions"),
        ("lookup \"v1\" \"Secret\" \"a\" \"b\"", "--live"),
    ] {
        let dir = repository();
        dir.write("hiding/Chart.yaml", "{apiVersion: v2, name: hiding, version: 1.0.0}");
        let pool = POOL.replace("NAME", "lab").replace("v1.33.4", "\"{{ .Values.version }}\" ");
        dir.write("hiding/templates/pool.yaml", format!("{{{{- if {condition} }}}}\n{pool}{{{{- end }}}}"));
        let at = |version: &str| with(helm_release("lab", "hiding"), "/spec/values/version", json!(version));
        assert!(plan(&dir, &[at("v1.33.4")], &[at("v1.33.4")], "").0);
        let (passes, report) = plan(&dir, &[at("v1.33.4")], &[at("v1.33.5")], "");
        assert!(!passes && report["pools"].to_string().contains(settled_by), "{report}");
    }
}

#[test]
fn a_release_that_a_chart_renders_is_planned_and_its_cause_is_where_it_was_written() {
    let dir = repository();
    dir.write("apps/Chart.yaml", "{apiVersion: v2, name: apps, version: 1.0.0}");
    dir.write("inner/Chart.yaml", "{apiVersion: v2, name: inner, version: 1.0.0}");
    dir.write(
        "inner/templates/pool.yaml",
        POOL.replace("NAME", "lab").replace("v1.33.4", "\"{{ .Values.version }}\" "),
    );
    let inner = with(helm_release("lab", "inner"), "/spec/values/version", json!("{{ .Values.kubernetes }}"));
    dir.write("apps/templates/lab.yaml", inner.to_string());
    let at =
        |version: &str| with(application("apps", "apps"), "/spec/source/helm/valuesObject/kubernetes", json!(version));
    let (_, report) = plan(&dir, &[at("v1.33.4")], &[at("v1.33.5")], "");
    assert_eq!(
        (&report["pools"][0]["action"], &report["pools"][0]["values"][0]["file"]),
        (&json!("roll"), &json!("new.yaml")),
        "{report}"
    );
    assert_eq!(action(&plan(&dir, &[at("v1.33.4")], &[], "").1, "lab"), "delete");
}

/// Whatever is done to one resource, it is accounted for; and no pool leaves the plan, or its cluster, without a word.
#[test]
fn no_change_to_a_resource_goes_unaccounted() {
    let dir = repository();
    let resources = [
        helm_release("lab", "examples/chart"),
        remote_release("cache", "redis"),
        application("web", "web"),
        application("other", "examples/chart"),
    ];
    let pointers = [
        "/metadata/name",
        "/metadata/namespace",
        "/spec/releaseName",
        "/spec/targetNamespace",
        "/spec/storageNamespace",
        "/spec/chart/spec/chart",
        "/spec/chart/spec/version",
        "/spec/source/path",
        "/spec/source/targetRevision",
        "/spec/source/repoURL",
        "/spec/destination/name",
        "/spec/destination/namespace",
        "/spec/kubeConfig/secretRef/name",
        "/spec/project",
    ];
    let names = |report: &Value| -> Vec<Value> {
        report["pools"].as_array().unwrap().iter().map(|row| json!([row["namespace"], row["name"]])).collect()
    };
    let pools = names(&plan(&dir, &resources, &resources, "").1);
    let config = Config { cases: 40, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let check = |(at, pointer): (usize, Option<&str>)| {
        let mut new = resources.to_vec();
        match pointer {
            Some(pointer) => new[at] = with(new[at].clone(), pointer, json!("changed")),
            None => drop(new.remove(at)),
        }
        let (passes, report) = plan(&dir, &resources, &new, "");
        let name = &resources[at]["metadata"]["name"];
        prop_assert!(report["coverage"].as_array().unwrap().iter().any(|one| one["name"] == *name), "{report}");
        prop_assert!(pools.iter().all(|pool| names(&report).contains(pool)), "{report}");
        prop_assert!(!passes || pointer.is_some_and(|pointer| pointer != "/metadata/name"), "{report}");
        Ok(())
    };
    runner
        .run(&(0..resources.len(), proptest::option::weighted(0.9, proptest::sample::select(pointers.to_vec()))), check)
        .unwrap();
}

#[test]
fn a_change_that_only_helm_3_sees_in_a_values_file_of_an_application_stops_the_gate() {
    let dir = repository();
    for (side, version) in [("old", "v1.33.4"), ("new", "v1.33.5")] {
        dir.write(
            &format!("{side}/own.yaml"),
            format!("kubernetesVersion: {version}\n---\nkubernetesVersion: v1.33.0\n"),
        );
    }
    let reading = |file| [with(application("lab", "examples/chart"), "/spec/source/helm/valueFiles", json!([file]))];
    assert!(plan(&dir, &reading("/old/own.yaml"), &reading("/old/own.yaml"), "").0);
    for (flags, wanted) in [("", "unknown"), ("--helm-version 3.19", "roll"), ("--helm-version 4.2", "none")] {
        assert_eq!(action(&plan(&dir, &reading("/old/own.yaml"), &reading("/new/own.yaml"), flags).1, "lab-"), wanted);
    }
}

/// A chart whose version of Kubernetes is the first document's under Helm 3, and the last one's under Helm 4.
fn with_two_documents(dir: &Dir, folder: &str, version: &str) -> Value {
    copy_tree(&dir.path("examples/chart"), &dir.path(folder));
    dir.edit(&format!("{folder}/values.yaml"), "v1.33.4", version);
    let values = dir.read(&format!("{folder}/values.yaml"));
    dir.write(&format!("{folder}/values.yaml"), values + "---\nkubernetesVersion: v1.33.0\n");
    helm_release("lab", folder)
}

#[test]
fn the_image_of_helm_controller_says_which_helm_renders_a_helm_release() {
    let dir = repository();
    let (old, new) = (with_two_documents(&dir, "old", "v1.33.4"), with_two_documents(&dir, "new", "v1.33.5"));
    for (tag, flags, wanted) in [
        ("v1.4.5", "", "roll"),
        ("v1.6.3@sha256:00", "", "none"),
        ("v1.6.3", "--helm-version 3.19", "roll"),
        ("v1.2.0", "", "unknown"),
    ] {
        let controller = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "helm-controller"},
            "spec": {"template": {"spec": {"containers": [{"image": format!("registry.example.org:5000/helm-controller:{tag}")}]}}}});
        let report = plan(&dir, &[controller.clone(), old.clone()], &[controller, new.clone()], flags).1;
        assert_eq!(action(&report, "lab-web"), wanted, "{tag} {flags}");
    }
}

#[test]
fn a_chart_that_poolctl_cannot_render_as_helm_3_does_stops_the_gate_until_the_version_is_known() {
    let dir = repository();
    dir.write("examples/chart/templates/NOTES.txt", "{{ .Chart }}");
    let side = |count| [with(helm_release("lab", "examples/chart"), "/spec/values/pools/web/replicas", json!(count))];
    assert_eq!(action(&plan(&dir, &side(2), &side(3), "").1, "lab-web"), "unknown");
    assert!(plan(&dir, &side(2), &side(3), "--helm-version 4.2").0);
}
