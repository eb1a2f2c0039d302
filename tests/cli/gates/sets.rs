//! Resources that make releases: ApplicationSets, ResourceSets, and those of k0rdent and Giant Swarm.

use serde_json::{Value, json};

use super::deployers::{POOL, action, application, helm_release, plan, repository, with};
use crate::support::Dir;

/// With a chart `tiny`, whose one pool is named like its release and has the value `version`.
fn with_chart() -> Dir {
    let dir = repository();
    dir.write("tiny/Chart.yaml", "{apiVersion: v2, name: tiny, version: 1.0.0}");
    dir.write("tiny/values.yaml", "version: v1.33.4");
    let pool = POOL.replace("NAME", "\"{{ .Release.Name }}\" ").replace("v1.33.4", "\"{{ .Values.version }}\" ");
    dir.write("tiny/templates/pool.yaml", pool);
    dir
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "clusters"}, "spec": spec})
}

/// A set whose templates name the parameters `name` and `version`.
fn set(generator: Value, is_go: bool) -> Value {
    let tag = |name: &str| format!("{{{{{}{name}}}}}", if is_go { "." } else { "" });
    let mut template = with(application("", "tiny"), "/spec/source/helm/valuesObject/version", json!(tag("version")));
    template["metadata"] = json!({"name": tag("name")});
    let spec = json!({"goTemplate": is_go, "generators": [generator], "template": template});
    object("argoproj.io/v1alpha1", "ApplicationSet", "all", spec)
}

fn list(east: &str) -> Value {
    json!({"list": {"elements": [{"name": "east", "version": east}, {"name": "west", "version": "v1.33.4"}]}})
}

fn east_and_west(dir: &Dir, old: &[Value], new: &[Value]) -> [String; 2] {
    let (_, report) = plan(dir, old, new, "");
    ["east", "west"].map(|name| action(&report, name))
}

#[test]
fn each_generator_rolls_only_the_element_that_changes() {
    let generators: [fn(&str) -> Value; 3] = [
        list,
        |east| json!({"matrix": {"generators": [{"list": {"elements": [{"tier": "a"}]}}, list(east)]}}),
        |east| {
            let later =
                json!({"list": {"elements": [{"name": "east", "version": east}, {"name": "north", "version": east}]}});
            json!({"merge": {"mergeKeys": ["name"], "generators": [list("v1.30.0"), later]}})
        },
    ];
    let dir = with_chart();
    for (generator, is_go) in generators.iter().flat_map(|generator| [(generator, true), (generator, false)]) {
        let [old, new] = ["v1.33.4", "v1.33.5"].map(|version| set(generator(version), is_go));
        assert_eq!(east_and_west(&dir, &[old], std::slice::from_ref(&new)), ["roll", "none"], "{new}");
    }
}

#[test]
fn the_clusters_generator_reads_secrets_and_is_unread_without_them() {
    let secret = |name: &str, version: &str| {
        json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"name": name, "server": format!("https://{name}")},
            "metadata": {"name": name, "namespace": "clusters", "labels": {"argocd.argoproj.io/secret-type": "cluster", "version": version}}})
    };
    let generator = json!({"clusters": {"selector": {"matchExpressions": [{"key": "version", "operator": "Exists"}]}}});
    let set = with(
        set(generator, false),
        "/spec/template/spec/source/helm/valuesObject/version",
        json!("{{metadata.labels.version}}"),
    );
    let side = |east| [set.clone(), secret("east", east), secret("west", "v1.33.4")];
    let dir = with_chart();
    assert_eq!(east_and_west(&dir, &side("v1.33.4"), &side("v1.33.5")), ["roll", "none"]);
    let edited = with(set.clone(), "/spec/template/spec/project", json!("other"));
    let (passes, report) = plan(&dir, &[set], &[edited], "");
    assert!(!passes && report["coverage"][0]["state"] == "unread", "{report}");
}

#[test]
fn an_element_that_leaves_deletes_what_the_sets_policy_lets_it() {
    let dir = with_chart();
    let only_west = json!({"list": {"elements": [{"name": "west", "version": "v1.33.4"}]}});
    for (policy, wanted) in [(json!({}), "delete"), (json!({"preserveResourcesOnDeletion": true}), "none")] {
        let [old, new] = [list("v1.33.4"), only_west.clone()]
            .map(|generator| with(set(generator, true), "/spec/syncPolicy", policy.clone()));
        assert_eq!(east_and_west(&dir, &[old], &[new]), [wanted, "none"], "{policy}");
    }
}

#[test]
fn a_template_patch_reaches_the_elements_that_it_picks() {
    let patch = "{{ if eq .name \"east\" }}spec: {source: {helm: {valuesObject: {version: v1.33.5}}}}{{ end }}";
    let old = set(list("v1.33.4"), true);
    let new = with(old.clone(), "/spec/templatePatch", json!(patch));
    assert_eq!(east_and_west(&with_chart(), &[old], &[new]), ["roll", "none"]);
}

#[test]
fn a_resource_set_makes_a_release_of_each_input() {
    let release =
        with(helm_release("<< inputs.name >>", "tiny"), "/spec/values/version", json!("<< inputs.version >>"));
    let [old, new] = ["v1.33.4", "v1.33.5"].map(|east| {
        let spec = json!({"inputs": list(east)["list"]["elements"], "resources": [release]});
        object("fluxcd.controlplane.io/v1", "ResourceSet", "all", spec)
    });
    assert_eq!(east_and_west(&with_chart(), &[old], &[new]), ["roll", "none"]);
}

#[test]
fn k0rdent_renders_the_chart_of_a_template() {
    let api = "k0rdent.mirantis.com/v1beta1";
    let chart = json!({"helm": {"chartSpec": helm_release("", "tiny")["spec"]["chart"]["spec"]}});
    let side = |east: &str| {
        let cluster = |name, version| {
            object(api, "ClusterDeployment", name, json!({"template": "tiny-1", "config": {"version": version}}))
        };
        [object(api, "ClusterTemplate", "tiny-1", chart.clone()), cluster("east", east), cluster("west", "v1.33.4")]
    };
    let dir = with_chart();
    assert_eq!(east_and_west(&dir, &side("v1.33.4"), &side("v1.33.5")), ["roll", "none"]);
    assert_eq!(east_and_west(&dir, &side("v1.33.4"), &side("v1.33.4")[..2]), ["none", "delete"]);
}

#[test]
fn giant_swarms_config_maps_count_by_their_priority() {
    let map = |name: &str, version: &str| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "namespace": "clusters"}, "data": {"values": format!("version: {version}")}});
    let dir = with_chart();
    for (priority, wanted) in [(100, "none"), (101, "roll")] {
        let spec = json!({"name": "tiny", "version": "1.0.0", "catalog": "cluster", "namespace": "clusters", "kubeConfig": {"inCluster": true},
            "userConfig": {"configMap": {"name": "user"}}, "extraConfigs": [{"name": "extra", "priority": priority}]});
        let app = object("application.giantswarm.io/v1alpha1", "App", "east", spec);
        for (file, extra) in [("old.yaml", "v1.33.4"), ("new.yaml", "v1.33.5")] {
            dir.write(file, format!("{app}\n---\n{}\n---\n{}\n", map("user", "v1.33.0"), map("extra", extra)));
        }
        assert_eq!(
            dir.run("plan east ./tiny -f new.yaml --from-values old.yaml -o json").ok().json()["pools"][0]["action"],
            wanted
        );
    }
}

#[test]
fn applications_that_fail_alike_on_both_sides_share_one_warning() {
    let broken =
        |name: &str| with(application(name, "tiny"), "/spec/source/helm/valueFiles", json!(["secrets://absent.yaml"]));
    let (dir, old) = (with_chart(), ["a", "b", "c"].map(broken));
    let (passes, report) = plan(&dir, &old, &old, "");
    assert!(passes && report["warnings"].as_array().unwrap().len() == 1, "{report}");
    let new = with(broken("a"), "/spec/source/helm/values", json!("version: v1.34.0"));
    let (passes, report) = plan(&dir, &old[..1], &[new], "");
    assert!(!passes && report.to_string().contains("no values file absent.yaml"), "{report}");
}

#[test]
fn a_new_chart_names_the_default_that_changed() {
    let dir = with_chart();
    dir.sh("cp -r tiny next && echo 'version: v1.33.5' > next/values.yaml").ok();
    dir.run("plan east ./next --from-chart ./tiny").ok().says(&["version: v1.33.4 → v1.33.5", "next/values.yaml:1"]);
}

#[test]
fn a_range_of_versions_is_pointed_out_once() {
    let dir = with_chart();
    dir.program("helm", &format!("tar -czf \"$3/tiny.tgz\" -C '{}' tiny", dir.path("").display()));
    let source =
        object("source.toolkit.fluxcd.io/v1", "HelmRepository", "fleet", json!({"url": "https://charts.example.org"}));
    for (version, wanted) in [("1.x", 1), ("1.0.0", 0)] {
        let release = |name| {
            let remote = with(helm_release(name, "tiny"), "/spec/chart/spec/sourceRef/kind", json!("HelmRepository"));
            with(remote, "/spec/chart/spec/version", json!(version))
        };
        let side = [source.clone(), release("east"), release("west")];
        assert_eq!(plan(&dir, &side, &side, "--pull").1["warnings"].to_string().matches("is a range").count(), wanted);
    }
}

#[test]
fn a_parameter_within_a_value_is_its_cause_and_names_can_be_slugs() {
    let dir = with_chart();
    let generator = json!({"list": {"elements": [{"name": "East_.1", "minor": "OLD"}]}});
    let set = with(set(generator, true), "/spec/template/metadata/name", json!("{{ .name | slugify }}"));
    let helm = json!({"parameters": [{"name": "version", "value": "v1.{{ .minor }}.0"}]});
    let text = serde_yaml::to_string(&with(set, "/spec/template/spec/source/helm", helm)).unwrap();
    dir.write("old.yaml", text.replace("OLD", "'33'"));
    dir.write("new.yaml", text.replace("OLD", "'34'"));
    let row = dir.run("plan -f new.yaml --from-values old.yaml -o json").ok().json()["pools"][0].take();
    assert!(row["name"].as_str().unwrap().starts_with("east-1"), "{row}");
    assert_eq!(row["values"][0]["line"], text.lines().position(|line| line.contains("OLD")).unwrap() + 1);
}
