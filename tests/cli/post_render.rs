//! `post-render`, without Helm.

use crate::CLUSTER;
use crate::support::{Dir, bodies, find, name, objects, of_kind};

const FOREIGN: &str = "---\n# Source: a.yaml\nkind:   ConfigMap   \nmetadata: {name: a}\r\ndata: {k: \"yes\"}\n---\n# only a comment\n--- {kind: Job, metadata: {name: h, annotations: {helm.sh/hook: test}}}\n";

#[test]
fn replaces_pools_and_jobs_adds_missing_ones_and_passes_the_rest_through() {
    let dir = Dir::new();
    let old = dir.run(&format!("template {CLUSTER} --set nodeGroups.gpu=null,nodeGroups.db.diskSize=1Gi,nodeGroups.other.maxReplicas=1,images.kubectl=old")).ok().out;
    dir.write("in.yaml", format!("{FOREIGN}{old}"));
    let out = dir.run(&format!("post-render {CLUSTER} < in.yaml")).ok().out;
    assert!(out.starts_with(FOREIGN));
    let mut wanted = bodies(&dir.run(&format!("template {CLUSTER}")).ok().out);
    wanted.extend(bodies(&old).into_iter().filter(|body| body.contains("demo-other")));
    let mut found = bodies(&out[FOREIGN.len()..]);
    let _ = (found.sort(), wanted.sort());
    assert_eq!(found, wanted);
}

#[test]
fn with_no_values_every_byte_passes() {
    let dir = Dir::new();
    dir.write("in.yaml", format!("# first\n{FOREIGN}---\nkind: Last"));
    assert_eq!(dir.run("post-render < in.yaml").ok().out, dir.read("in.yaml"));
}

#[test]
fn json_objects_without_separators_are_no_stream_of_helms() {
    Dir::new().sh(r#"echo '{"kind": "A"}{"kind": "B"}' | poolctl post-render"#).refuses(&["invalid YAML"]);
}

#[test]
fn input_without_objects_is_refused_unless_allowed() {
    let dir = Dir::new();
    for input in ["", "---\n# Source: a.yaml\n"] {
        dir.write("in.yaml", input);
        dir.run(&format!("post-render {CLUSTER} < in.yaml")).refuses(&["--allow-empty"]);
        let allowed = dir.run(&format!("post-render {CLUSTER} --allow-empty < in.yaml")).objects();
        assert_eq!(of_kind(&allowed, "MachineDeployment").len(), 3);
    }
}

#[test]
fn the_release_and_namespace_come_from_the_stream_when_nothing_names_them() {
    let dir = Dir::new();
    dir.run(&format!("template kubernetes-x -n tenant-x {CLUSTER} > in.yaml")).ok();
    assert_eq!(dir.run(&format!("post-render {CLUSTER} --set poolctl=null < in.yaml")).ok().out, dir.read("in.yaml"));
    dir.run(&format!("post-render kubernetes-x {CLUSTER} < in.yaml")).refuses(&["namespace tenant-x"]);
}

#[test]
fn deny_stops_any_charts_roll_and_keep_names_prevents_a_needless_one() {
    let dir = Dir::new();
    dir.run(&format!("template {CLUSTER} > old.yaml")).ok();
    dir.run(&format!("template {CLUSTER} --set nodeGroups.gpu.resources.memory=32768Mi > new.yaml")).ok();
    assert_eq!(
        dir.run("post-render --state old.yaml --deny roll,delete < new.yaml")
            .exits(1)
            .warns(&["denied", "only spelling"])
            .out,
        ""
    );
    let kept = dir.run("post-render --state old.yaml --deny roll,delete --keep-names < new.yaml").objects();
    let old = objects(&dir.read("old.yaml"));
    for kind in ["KubevirtMachineTemplate", "MachineDeployment"] {
        assert_eq!(find(&kept, kind, "gpu"), find(&old, kind, "gpu"));
    }
    dir.run(&format!("template {CLUSTER} --set nodeGroups.gpu=null > new.yaml")).ok();
    dir.run("post-render --state old.yaml --deny delete < new.yaml").exits(1).warns(&["kubernetes-demo-gpu: delete"]);
    dir.run("post-render --deny roll < new.yaml").refuses(&["--live"]);
}

#[test]
fn keep_pools_marks_the_pools_objects_alone() {
    let out = Dir::new().sh("poolctl template -f examples/pool.yaml | poolctl post-render --keep-pools").objects();
    let marked: Vec<_> =
        out.iter().filter(|object| object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep").collect();
    assert!(marked.len() == 4 && marked.iter().all(|object| name(object).starts_with("kubernetes-demo-gpu")));
}

#[test]
fn errors_reach_the_log_when_helm_hides_them() {
    let dir = Dir::new();
    dir.sh("POOLCTL_LOG=log HELM_PLUGIN_DIR=. poolctl post-render --no-such-flag").exits(2);
    assert!(["log", "last-run.log"].iter().all(|log| dir.read(log).contains("--no-such-flag")));
}

/// A folder whose kubectl finds no objects. Its contexts `test` and `twin` are of one server, and `test` is current.
fn empty_cluster() -> Dir {
    let dir = Dir::new();
    let kubectl = r#"case "$* $KUBECONFIG" in
        config*prod*) echo https://prod.invalid ;;
        config*) echo https://test.invalid ;;
        *) echo '{"apiVersion": "v1", "kind": "List", "items": []}' ;;
    esac"#;
    dir.program("kubectl", kubectl);
    dir.run("template lab examples/chart -n n > new.yaml").ok();
    dir
}

const LIVE_GUARD: &str = "poolctl post-render lab -n n --live --deny roll";

#[test]
fn live_is_refused_when_helm_was_pointed_at_another_cluster() {
    let dir = empty_cluster();
    dir.program("wrapper", &format!("{LIVE_GUARD} $OWN < new.yaml; exit $?"));
    dir.program("helm", "wrapper; exit $?");
    dir.program("renamed", "env -u KUBECONFIG wrapper; exit $?");
    for line in [
        "helm upgrade --kube-context=prod",
        "helm upgrade --kubeconfig prod.yaml",
        "helm upgrade --kube-apiserver https://prod.invalid",
        "HELM_KUBEAPISERVER=https://prod.invalid helm upgrade",
        "HELM_KUBEAPISERVER=https://prod.invalid wrapper",
        "OWN=--kube-context=test helm upgrade --kube-context prod",
        "OWN=--kube-context=prod helm upgrade --post-renderer-args --kube-context=prod",
        "KUBECONFIG=prod.yaml renamed upgrade --post-renderer wrapper",
    ] {
        dir.sh(line).refuses(&["--kube-context", "another cluster"]);
    }
    for line in [
        "helm install",
        "HELM_KUBECONTEXT=prod helm install",
        "helm install --kube-context twin",
        "helm install --kube-apiserver=https://test.invalid",
        "OWN=--kube-context=prod helm install --kube-context prod",
    ] {
        dir.sh(line).ok();
    }
}

#[test]
fn without_helm_in_sight_new_pools_pass_only_as_a_first_install() {
    let dir = empty_cluster();
    dir.sh(&format!("{LIVE_GUARD} < new.yaml")).refuses(&["every pool looks new", "--first-install"]);
    dir.sh(&format!("{LIVE_GUARD} --first-install < new.yaml")).ok();
}

/// State in which Helm's release `kubernetes-demo` owns the example cluster.
fn installed() -> Dir {
    let dir = Dir::new();
    let rendered = dir.run(&format!("template {CLUSTER} -s templates/cluster.yaml")).ok().out;
    let mut live = objects(&rendered);
    for object in &mut live {
        object["metadata"]["uid"] = "1".into();
        object["metadata"]["annotations"]["meta.helm.sh/release-name"] = "kubernetes-demo".into();
    }
    dir.write("live.json", serde_json::Value::from(live).to_string());
    dir.write("same.yaml", rendered);
    dir
}

const GUARD: &str = "poolctl post-render --state live.json --deny roll,delete";

#[test]
fn a_guard_that_cannot_find_the_live_pools_does_not_pass() {
    let dir = installed();
    dir.sh(&format!("{GUARD} < same.yaml")).ok();
    let unplaced = format!("grep -v '^  namespace:' same.yaml | sed s/v1.34.9/v1.35.6/ | {GUARD}");
    dir.sh(&unplaced).refuses(&["-n"]);
    dir.sh(&format!("{unplaced} -n tenant-demo")).exits(1);
    let renamed = format!("sed s/kubernetes-demo/kubernetes-new/ same.yaml | {GUARD}");
    dir.sh(&renamed).refuses(&["release's name"]);
    dir.sh(&format!("{renamed} kubernetes-demo")).exits(1);
    dir.sh(&format!("{renamed} kubernetes-new")).ok();
}

#[test]
fn losing_the_cluster_deletes_every_pool() {
    let dir = installed();
    dir.sh("sed 's/^kind: Cluster$/kind: ConfigMap/' same.yaml > lost.yaml").ok();
    dir.sh(&format!("{GUARD} {CLUSTER} < lost.yaml"))
        .exits(1)
        .warns(&["kubernetes-demo-db: delete", "its Cluster leaves"]);
    dir.run("plan --from same.yaml --to lost.yaml").ok().says(&["its Cluster leaves"]);
    dir.sh("sed 's/^kind: KubevirtMachineTemplate$/kind: ConfigMap/' same.yaml | poolctl plan --from same.yaml --to -")
        .says(&["is in use and leaves"]);
}

#[test]
fn another_clusters_values_are_refused() {
    installed()
        .run(&format!("post-render kubernetes-other {CLUSTER} < same.yaml"))
        .refuses(&["kubernetes-other", "kubernetes-demo"]);
}
