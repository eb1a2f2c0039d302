//! HelmReleases, Applications and variables, as Flux and Argo CD read them.

use serde_json::{Value, json};

use crate::support::Dir;

const GATE: &str = "plan -f new.yaml --from-values old.yaml --deny roll,delete -o json";

/// A HelmRelease of Cozystack's chart with one group, and with `more` in its spec.
fn release(more: Value) -> Value {
    let mut spec = json!({
        "chart": {"spec": {"chart": "kubernetes", "version": "1.6.2"}},
        "values": {"nodeGroups": {"web": {"instanceType": "u1.medium", "diskSize": "20Gi", "minReplicas": 1, "maxReplicas": 3}}},
    });
    spec.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "kubernetes-shop", json!({"spec": spec}))
}

fn object(api_version: &str, kind: &str, name: &str, mut body: Value) -> Value {
    body["apiVersion"] = api_version.into();
    body["kind"] = kind.into();
    body["metadata"] = json!({"name": name, "namespace": "tenant-a"});
    body
}

fn config_map(name: &str, data: Value) -> Value {
    object("v1", "ConfigMap", name, json!({"data": data}))
}

fn stream(objects: &[Value]) -> String {
    objects.iter().map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())).collect()
}

fn values(objects: &[Value]) -> Value {
    let dir = Dir::new();
    dir.write("all.yaml", stream(objects));
    dir.run("values -f all.yaml -o json").ok().json()
}

/// A folder with `objects` as the old side, and as the new side with one piece of text replaced.
fn sides(objects: &[Value], old: &str, new: &str) -> Dir {
    let dir = Dir::new();
    dir.write("old.yaml", stream(objects));
    dir.write("new.yaml", stream(objects));
    dir.edit("new.yaml", old, new);
    dir
}

#[test]
fn values_from_are_merged_in_order_and_beneath_the_inline_values() {
    let sources = json!([
        {"kind": "ConfigMap", "name": "first"},
        {"kind": "Secret", "name": "second", "valuesKey": "other"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "absent", "optional": true},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "number", "targetPath": "typed.list[0]"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "quoted", "targetPath": "quoted"},
        {"kind": "ConfigMap", "name": "first", "valuesKey": "commas", "targetPath": "literal", "literal": true},
    ]);
    let first = json!({"values.yaml": "a: 1\nb: 1\nnodeGroups: {web: {diskSize: 1Gi}}", "number": "7", "quoted": "'7'", "commas": "a,b"});
    let second = object("v1", "Secret", "second", json!({"data": {"other": "YjogMg=="}}));
    let merged = values(&[release(json!({"valuesFrom": sources})), config_map("first", first), second]);
    let picked = ["/a", "/b", "/typed/list/0", "/quoted", "/literal", "/nodeGroups/web/diskSize"]
        .map(|path| merged.pointer(path).unwrap().clone());
    assert_eq!(Value::from(picked.to_vec()), json!([1, 2, 7, "7", "a,b", "20Gi"]));
}

#[test]
fn a_target_path_wins_over_inline_values_and_is_unknown_where_flux_contradicts_itself() {
    let target =
        json!({"kind": "ConfigMap", "name": "sizes", "valuesKey": "disk", "targetPath": "nodeGroups.web.diskSize"});
    let sizes = config_map("sizes", json!({"disk": "50Gi", "values.yaml": "nodeGroups: {web: {roles: []}}"}));
    let alone = [release(json!({"valuesFrom": [target]})), sizes.clone()];
    assert_eq!(sides(&alone, "50Gi", "60Gi").run(GATE).exits(1).pool("web")["action"], "roll");
    let after_another = [release(json!({"valuesFrom": [{"kind": "ConfigMap", "name": "sizes"}, target]})), sizes];
    assert_eq!(values(&after_another)["nodeGroups"]["web"]["diskSize"], "20Gi");
    assert_eq!(sides(&after_another, "50Gi", "60Gi").run(GATE).exits(1).pool("web")["action"], "unknown");
}

#[test]
fn a_value_in_a_config_map_is_located_in_its_file_and_may_come_from_state() {
    let own = release(json!({"valuesFrom": [{"kind": "ConfigMap", "name": "more"}]}));
    let more = config_map("more", json!({"values.yaml": "nodeGroups:\n  web:\n    storageClass: slow\n"}));
    let dir = sides(&[more.clone(), own.clone()], "slow", "fast");
    let line = dir.read("new.yaml").lines().position(|line| line.contains("fast")).unwrap() + 1;
    let cause = &dir.run(GATE).pool("web")["values"][0];
    assert_eq!((&cause["file"], &cause["line"]), (&json!("new.yaml"), &json!(line)));
    dir.edit("new.yaml", "storageClass: fast", "kubelet: {systemReservedCpu: lots}");
    dir.run(GATE).refuses(&[&format!("new.yaml:{line}:"), "systemReservedCpu: lots"]);

    dir.write("own.yaml", stream(&[own]));
    dir.write("state.yaml", stream(&[more]));
    dir.run("values -f own.yaml --state state.yaml --strict").ok().says(&["slow"]);
    dir.run("values -f own.yaml --strict").refuses(&["ConfigMap more"]);
}

#[test]
fn a_secrets_values_reach_no_report_and_no_error() {
    let own = release(json!({"valuesFrom": [{"kind": "Secret", "name": "more"}]}));
    let more = object(
        "v1",
        "Secret",
        "more",
        json!({"stringData": {"values.yaml": "nodeGroups: {web: {storageClass: hunter-one}}"}}),
    );
    let dir = sides(&[own, more], "hunter-one", "hunter-two");
    for format in ["json", "text", "markdown"] {
        let done = dir
            .run(&format!("plan -f new.yaml --from-values old.yaml -v -o {format}"))
            .ok()
            .says(&["roll", "storageClass"]);
        assert!(!format!("{}{}", done.out, done.err).contains("hunter"), "{}", done.out);
    }
    for broken in ["kubelet: {systemReservedCpu: hunter}", "storageClass: [hunter"] {
        dir.write("new.yaml", dir.read("old.yaml").replace("storageClass: hunter-one", broken));
        assert!(!dir.run(GATE).exits(2).err.contains("hunter"));
    }
}

#[test]
fn a_secrets_values_reach_no_list_of_groups() {
    let own = release(json!({"valuesFrom": [{"kind": "Secret", "name": "more"}]}));
    let group =
        "{roles: [hunter-a], labels: {team: hunter-b}, taints: [{key: t, value: hunter-c, effect: PreferNoSchedule}]}";
    let values = format!("{{poolctl: {{extensions: true}}, nodeGroups: {{web: {group}}}}}");
    let dir = Dir::new();
    dir.write(
        "all.yaml",
        stream(&[own, object("v1", "Secret", "more", json!({"stringData": {"values.yaml": values}}))]),
    );
    for format in ["json", "text"] {
        let done = dir.run(&format!("groups list -f all.yaml -o {format}")).ok().says(&["web", "(hidden)"]);
        assert!(!format!("{}{}", done.out, done.err).contains("hunter"), "{}", done.out);
    }
}

#[test]
fn what_cannot_be_resolved_is_unknown_only_where_it_differs() {
    let own = release(json!({"valuesFrom": [{"kind": "Secret", "name": "more"}]}));
    let sops = object("v1", "Secret", "more", json!({"stringData": {"values.yaml": "ENC[AES256_GCM,data:before]"}}));
    let sealed = object(
        "bitnami.com/v1alpha1",
        "SealedSecret",
        "more",
        json!({"spec": {"encryptedData": {"values.yaml": "before"}}}),
    );
    let inline = release(
        json!({"values": {"nodeGroups": {"web": {"maxReplicas": 3, "diskSize": "ENC[AES256_GCM,data:before]"}}}}),
    );
    let variable = release(json!({"values": {"nodeGroups": {"web": {"maxReplicas": 3, "diskSize": "${before}Gi"}}}}));
    let chart = release(json!({"chart": {"spec": {"chart": "kubernetes", "version": "2.0.0-before"}}}));
    for objects in [vec![own.clone(), sops], vec![own, sealed], vec![inline], vec![variable], vec![chart]] {
        assert_eq!(
            sides(&objects, "before", "after").run(GATE).exits(1).pool("web")["action"],
            "unknown",
            "{objects:?}"
        );
        assert_eq!(sides(&objects, "maxReplicas: 3", "maxReplicas: 4").run(GATE).ok().pool("web")["action"], "update");
    }
}

#[test]
fn another_chart_that_changes_stops_the_gate_until_it_is_declared_unrelated() {
    let other = |chart: &str, values: Value| {
        let spec = json!({"chart": {"spec": {"chart": chart, "version": "before"}}, "values": values});
        object("helm.toolkit.fluxcd.io/v2", "HelmRelease", "kubernetes-other", json!({"spec": spec}))
    };
    for (chart, values) in [
        ("redis-cluster", json!({"cluster": {}})),
        ("kubernetes-dashboard", json!({})),
        ("cluster-autoscaler", json!({})),
    ] {
        let dir = sides(&[release(json!({})), other(chart, values.clone())], "before", "after");
        assert_eq!(dir.run(GATE).exits(1).pool("other")["action"], "unknown");
        let declared = format!("{GATE} --strict --unrelated chart={chart}");
        assert_eq!(dir.run(&declared).ok().json()["pools"].as_array().unwrap().len(), 1);
        dir.write("alone.yaml", stream(&[other(chart, values)]));
        dir.run("template -f alone.yaml").refuses(&["no release"]);
    }
    for (chart, values) in [("openstack-cluster", json!({})), ("ours", json!({"global": {"nodePools": {}}}))] {
        let dir = sides(&[release(json!({})), other(chart, values)], "before", "after");
        assert_eq!(dir.run(GATE).exits(1).pool("other")["action"], "unknown");
        dir.run("plan -f old.yaml --from-values old.yaml --deny roll").ok();
        assert!(dir.run("template -f old.yaml").err.contains(chart));
    }
}

#[test]
fn a_long_name_is_shortened_as_flux_does() {
    let dir = Dir::new();
    let name = "kubernetes-with-a-name-that-is-much-too-long-for-a-helm-release";
    dir.write("long.yaml", stream(&[release(json!({"releaseName": name}))]));
    assert_eq!(
        dir.run("groups list -f long.yaml -o json").ok().json()["groups"][0]["cluster"],
        "kubernetes-with-a-name-that-is-much-too--dc503e0499e1"
    );
}

#[test]
fn a_script_keeps_its_dollars_unless_variables_are_given() {
    let objects =
        [release(json!({"values": {"nodeGroups": {}, "script": "echo ${HOST:=x} $${PATH}", "count": "${COUNT:=2}"}}))];
    let plain = values(&objects);
    assert_eq!((&plain["script"], &plain["count"]), (&json!("echo ${HOST:=x} $${PATH}"), &json!(2)));
    let dir = sides(&objects, "echo", "echo");
    let given = dir.run("values -f new.yaml --var COUNT=5 -o json").ok().json();
    assert_eq!((&given["script"], &given["count"]), (&json!("echo x ${PATH}"), &json!(5)));
    dir.edit("new.yaml", "metadata:\n", "metadata:\n  labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}\n");
    assert_eq!(dir.run("values -f new.yaml --var COUNT=5 -o json").ok().json()["count"], "${COUNT:=2}");
}

#[test]
fn an_application_layers_files_values_and_parameters() {
    let helm = json!({
        "releaseName": "kubernetes-shop",
        "valueFiles": ["$here/envs/$ARGOCD_APP_NAME.yaml"],
        "values": "ignored: true",
        "valuesObject": {"nodeGroups": {"web": {"diskSize": "20Gi", "maxReplicas": 2}}},
        "parameters": [{"name": "nodeGroups.web.maxReplicas", "value": "3"}, {"name": "note", "value": "a,b"}, {"name": "text", "value": "1", "forceString": true}],
    });
    let sources = json!([{"repoURL": "registry.example.org/charts", "chart": "kubernetes", "targetRevision": "1.6.2", "helm": helm}, {"repoURL": "https://example.org/clusters", "ref": "here"}]);
    let spec = json!({"spec": {"destination": {"namespace": "tenant-b"}, "sources": sources}});
    let dir = sides(&[object("argoproj.io/v1alpha1", "Application", "shop", spec)], "value: '3'", "value: '4'");
    dir.write("envs/shop.yaml", "nodeGroups: {web: {diskSize: 1Gi, instanceType: u1.large}}");
    let web = json!({"diskSize": "20Gi", "instanceType": "u1.large", "maxReplicas": 3});
    assert_eq!(
        dir.run("values -f old.yaml -o json").ok().json(),
        json!({"nodeGroups": {"web": web}, "note": "a,b", "text": "1"})
    );
    let row = dir.run(GATE).ok().pool("web");
    assert_eq!(
        (&row["namespace"], &row["action"], &row["values"][0]["file"]),
        (&json!("tenant-b"), &json!("update"), &json!("new.yaml"))
    );
}

#[test]
fn namesakes_are_told_apart_by_their_namespace_in_every_command() {
    let mut other = release(json!({}));
    other["metadata"]["namespace"] = "tenant-b".into();
    let dir = sides(&[release(json!({})), other], "20Gi", "30Gi");
    dir.write("poolctl.yaml", "version: 1\nreleases: [{each: new.yaml}]");
    dir.run("plan -f new.yaml --from-values old.yaml --deny roll").exits(1).warns(&["tenant-a/kubernetes-shop-web"]);
    dir.run("plan kubernetes-shop -n tenant-b -f new.yaml --from-values old.yaml --deny roll").ok();
    dir.run("groups list -f new.yaml").ok().says(&["tenant-a/kubernetes-shop/web", "tenant-b/kubernetes-shop/web"]);
    dir.run("parity").ok().says(&["tenant-b/kubernetes-shop-web"]);
    for input in ["-f new.yaml", "-c poolctl.yaml"] {
        dir.run(&format!("values kubernetes-shop -n tenant-a {input}")).ok().says(&["30Gi"]);
        dir.run(&format!("parity kubernetes-shop -n tenant-b {input}")).ok().says(&["1 pool"]);
        dir.run(&format!("template kubernetes-shop -n tenant-b {input} --pool web")).ok().says(&["20Gi"]);
        dir.run(&format!("groups list kubernetes-shop -n tenant-c {input}"))
            .refuses(&["tenant-c", "tenant-b/kubernetes-shop"]);
    }
    dir.run("groups scale web --max 9 -f new.yaml").refuses(&["several releases", "-n"]);
    dir.run("groups scale web --max 9 -f new.yaml --release kubernetes-shop -n tenant-b").ok();
    assert!(dir.read("new.yaml").split("---").last().unwrap().contains("maxReplicas: 9"));
}

#[test]
fn markdown_fits_a_comment_with_the_worst_news_first() {
    let dir = Dir::new();
    let groups =
        |max: u32| -> String { (0..700).map(|index| format!("  group{index:03}: {{maxReplicas: {max}}}\n")).collect() };
    let values = |max: u32, disk: &str| {
        format!(
            "poolctl: {{release: kubernetes-a, namespace: a}}\nnodeGroups:\n{}  last: {{diskSize: {disk}}}\n",
            groups(max)
        )
    };
    dir.write("old.yaml", values(1, "1Gi"));
    dir.write("new.yaml", values(2, "2Gi"));
    let comment = dir
        .run("plan -f new.yaml --from-values old.yaml -o markdown")
        .ok()
        .says(&["701 of 701", "do not fit", " update. "])
        .out;
    assert!(comment.len() < 61_000 && comment.lines().nth(4).unwrap().starts_with("| kubernetes-a-last | **roll**"));
}
