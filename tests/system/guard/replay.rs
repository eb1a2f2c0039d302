//! The guard, held against what Cluster API's controllers did with each recorded change.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};

use serde_json::{Value, json};

use super::{REMOVE, install};
use crate::support::server::Server;
use crate::support::{Dir, copy_tree, eventually, name, objects, required};

const KINDS: [&str; 4] = ["Cluster", "ClusterClass", "MachineDeployment", "KubeadmControlPlane"];

/// Machines went, and a policy can't see why. docs/guard.md has each kind.
const UNSEEN: [&str; 1] = ["health-check-matches-healthy-nodes"];

/// They are harmless, and only the class, the MachineSets or Cluster API's release show it. docs/guard.md has each kind.
const NEEDLESSLY_REFUSED: [&str; 9] = [
    "held-pool-returns-to-its-template",
    "topology-class-patch-reworded",
    "topology-class-template-renamed-only",
    "topology-override-equal-to-the-default",
    "topology-pool-moved-to-a-twin-class",
    "topology-variable-above-the-patchs-cap",
    "topology-variable-in-capitals-that-the-patch-lowers",
    "topology-variable-of-a-patch-that-is-off",
    "v1beta1-pool-template-reference-gains-a-version",
];

/// One record as writes, in a namespace of its own.
struct Case {
    record: String,
    release: &'static str,
    namespace: String,
    /// The record's two manifests, which a permit is made from.
    manifests: [Vec<Value>; 2],
    /// What the server has, and what it is then given.
    before: Vec<Value>,
    after: Vec<Value>,
    statuses: Vec<Value>,
    lost_machines: bool,
}

fn is_same(one: &Value, other: &Value) -> bool {
    one["kind"] == other["kind"] && name(one) == name(other)
}

fn moved_to(namespace: &str, objects: &[Value]) -> Vec<Value> {
    let moved = |object: &Value| {
        let mut metadata = json!({"name": name(object), "namespace": namespace});
        for key in ["labels", "annotations"].into_iter().filter(|key| !object["metadata"][key].is_null()) {
            metadata[key] = object["metadata"][key].clone();
        }
        json!({"apiVersion": object["apiVersion"], "kind": object["kind"], "metadata": metadata, "spec": object["spec"]})
    };
    objects.iter().map(moved).collect()
}

/// A record gives two cases: its manifests, and its objects as the real webhooks left them.
fn cases_of(record: &Value, release: &'static str, api_version: &str, number: usize) -> Vec<Case> {
    let manifests = ["old", "new"].map(|side| objects(record[side].as_str().unwrap()));
    let states = ["stateBefore", "stateAfter"].map(|side| record[side].as_array().unwrap().clone());
    let is_in_version = |object: &Value| object["apiVersion"].as_str().unwrap().ends_with(api_version);
    let is_lost = |count: &Value| {
        let [before, kept, after] = ["before", "kept", "after"].map(|key| count[key].as_u64().unwrap());
        kept < before && (kept == 0 || after >= before)
    };
    let mut cases = Vec::new();
    for (form, sides) in [("written", &manifests), ("stored", &states)] {
        if !sides.iter().flatten().chain(&manifests[1]).all(is_in_version)
            || (form == "written" && record["drifted"] == true)
        {
            continue;
        }
        let namespace = format!("{api_version}-{form}-{number}");
        let [before, after] = [0, 1].map(|side| {
            let is_applied = |object: &Value| manifests[side].iter().any(|applied| is_same(applied, object));
            let mut own = sides[side].clone();
            own.retain(|object| KINDS.iter().any(|kind| object["kind"] == *kind) && is_applied(object));
            moved_to(&namespace, &own)
        });
        let mut statuses = Vec::new();
        for pool in before.iter().filter(|object| object["kind"] == "MachineDeployment") {
            if let Some(live) = states[0].iter().find(|live| is_same(live, pool) && is_in_version(live)) {
                let (metadata, mut status) =
                    (json!({"name": name(pool), "namespace": namespace}), live["status"].clone());
                status["observedGeneration"] = 1.into();
                statuses.push(json!({"apiVersion": pool["apiVersion"], "kind": pool["kind"], "metadata": metadata, "status": status}));
            }
        }
        cases.push(Case {
            record: record["name"].as_str().unwrap().to_owned(),
            release,
            manifests: [0, 1].map(|side| moved_to(&namespace, &manifests[side])),
            lost_machines: record["machines"].as_object().unwrap().values().any(is_lost),
            namespace,
            before,
            after,
            statuses,
        });
    }
    cases
}

fn cases(api_version: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    for release in ["v1.10.2", "v1.13.4"] {
        let file =
            std::fs::File::open(required("POOLCTL_REFERENCE").join(format!("observed/{release}.jsonl.gz"))).unwrap();
        for line in BufReader::new(flate2::read::MultiGzDecoder::new(file)).lines() {
            let record: Value = serde_json::from_str(&line.unwrap()).unwrap();
            // What Cluster API's own webhooks refuse never reaches a policy.
            if record["refused"].is_null() {
                cases.extend(cases_of(&record, release, api_version, cases.len()));
            }
        }
    }
    cases
}

fn write_list<'a>(dir: &Dir, file: &str, items: impl IntoIterator<Item = &'a Value>) {
    dir.write(file, json!({"apiVersion": "v1", "kind": "List", "items": Vec::from_iter(items)}).to_string());
}

/// Tries the writes of each case, and gives the namespaces in which one was refused.
fn refusals(dir: &Dir, cases: &[&Case]) -> BTreeSet<String> {
    let (mut edited, mut dropped) = (Vec::new(), Vec::new());
    for case in cases {
        edited.extend(case.after.iter().filter(|object| !case.before.contains(object)));
        let is_kept = |object: &Value| object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep";
        dropped
            .extend(case.before.iter().filter(|old| !is_kept(old) && !case.after.iter().any(|new| is_same(old, new))));
    }
    write_list(dir, "edited.json", edited);
    write_list(dir, "dropped.json", dropped.iter().copied());
    let mut errors = dir.sh("kubectl apply --server-side --validate=false --dry-run=server -f edited.json").err;
    if !dropped.is_empty() {
        errors += &dir.sh("kubectl delete --dry-run=server -f dropped.json").err;
    }
    let namespace = |line: &str| {
        let (_, command) =
            line.split_once("poolctl guard permit -n ").unwrap_or_else(|| panic!("not a refusal: {line}"));
        command.split(' ').next().unwrap().to_owned()
    };
    // One record of a later release has a value that these schemas turn down themselves.
    errors.lines().filter(|line| !line.contains("in body should")).map(namespace).collect()
}

/// The arguments that plan a case.
fn sides(dir: &Dir, case: &Case) -> String {
    write_list(dir, "old.json", &case.manifests[0]);
    write_list(dir, "new.json", &case.manifests[1]);
    format!("lab -n {} --from old.json --to new.json", case.namespace)
}

fn replay(dir: &Dir, api_version: &str, schemas: &str, fewest: usize) {
    copy_tree(&required("POOLCTL_REFERENCE").join(schemas), &dir.path(schemas));
    let files =
        format!("{schemas}/cluster*.yaml {schemas}/machinedeployments.*.yaml {schemas}/kubeadmcontrolplanes.*.yaml");
    dir.sh(&format!("for file in {files}; do kubectl create -f $file || exit; done")).ok();
    assert!(eventually(|| dir.sh("kubectl wait --for=condition=Established crd --all").status == Some(0)));
    let cases = cases(api_version);
    assert!(cases.len() >= fewest, "{}", cases.len());
    let namespace =
        |case: &Case| json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": case.namespace}});
    write_list(dir, "namespaces.json", &cases.iter().map(namespace).collect::<Vec<_>>());
    write_list(dir, "before.json", cases.iter().flat_map(|case| &case.before));
    write_list(dir, "statuses.json", cases.iter().flat_map(|case| &case.statuses));
    dir.sh("kubectl create -f namespaces.json && kubectl apply --server-side --validate=false -f before.json").ok();
    dir.sh("kubectl apply --server-side --validate=false --subresource=status -f statuses.json").ok();
    install(dir, "");

    let refused = refusals(dir, &Vec::from_iter(&cases));
    let (refused, admitted): (Vec<&Case>, Vec<&Case>) =
        cases.iter().partition(|case| refused.contains(&case.namespace));
    for case in admitted {
        assert_eq!(
            case.lost_machines,
            UNSEEN.contains(&case.record.as_str()),
            "{} on {} is admitted",
            case.record,
            case.release
        );
    }
    let mut permits = String::new();
    for case in &refused {
        let sides = sides(dir, case);
        if !case.lost_machines && !NEEDLESSLY_REFUSED.contains(&case.record.as_str()) {
            let plan = dir.run(&format!("plan {sides} -o json")).ok().json();
            let is_harmless = |row: &Value| row["action"] == "none" || row["action"] == "update";
            assert!(
                !plan["pools"].as_array().unwrap().iter().all(is_harmless),
                "{} on {} is refused",
                case.record,
                case.release
            );
        }
        permits += &dir.run(&format!("guard permit {sides}")).ok().out;
    }
    dir.write("permits.yaml", permits);
    dir.sh("kubectl create -f permits.yaml").ok();
    // The authorizer learns of a Role a moment later, so only what is still refused is tried again.
    let mut waiting = refused;
    let is_through = eventually(|| {
        let still = refusals(dir, &waiting);
        waiting.retain(|case| still.contains(&case.namespace));
        waiting.is_empty()
    });
    assert!(is_through, "refused with a permit: {:?}", waiting.iter().map(|case| &case.record).collect::<Vec<_>>());
}

#[test]
fn each_recorded_loss_is_refused_until_it_is_permitted() {
    let dir = Dir::new();
    let _server = Server::start(&dir, &[]);
    replay(&dir, "v1beta1", "crds", 50);
    // Without Cluster API's conversions, a server can have only one of its API versions at a time.
    dir.sh(REMOVE).ok();
    assert!(eventually(|| dir.sh("kubectl delete crd --all").status == Some(0)));
    replay(&dir, "v1beta2", "crds-v1beta2", 200);
}
