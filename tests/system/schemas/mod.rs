//! Every field in the schemas of the machine owners and their templates is changed in turn. A change may pass as `none`
//! or `update` only if `harmless.yaml` lists the field.

mod fields;

use std::collections::BTreeSet;

use fields::{Fields, Leaf, Path, Step};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::{Dir, name, objects, required};

/// The kinds in the reference material that neither own a machine nor describe one.
const OTHER_KINDS: [&str; 6] = [
    "CiliumNetworkPolicy",
    "KamajiControlPlane",
    "KubevirtCluster",
    "MachineHealthCheck",
    "VirtualMachineClusterInstancetype",
    "WorkloadMonitor",
];

/// poolctl keeps no list of the fields of KubeVirt's own VirtualMachine, where one rule refuses any edit.
const EMBEDDED: &str = ".virtualMachineTemplate.";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Harmless {
    source: String,
    kinds: Vec<String>,
    /// Runs of steps. A field is listed if its path has one of them.
    fields: Vec<String>,
}

/// One object of a schema's kind, and the objects that it needs around it to reach a machine.
struct Subject {
    title: String,
    object: Value,
    around: Vec<Value>,
    fields: Fields,
}

struct Edit {
    old: Value,
    new: Value,
}

fn subjects(dir: &Dir) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (folder, version) in [("crds", "v1beta1"), ("crds-v1beta2", "v1beta2")] {
        let read = |file: &str| objects(&dir.read(&format!("testdata/owners/{file}.yaml")));
        let all = [read(version), read("providers")].concat();
        for file in std::fs::read_dir(required("POOLCTL_REFERENCE").join(folder)).unwrap() {
            let definition = &objects(&std::fs::read_to_string(file.unwrap().path()).unwrap())[0]["spec"];
            let kind = definition["names"]["kind"].as_str().unwrap();
            if OTHER_KINDS.contains(&kind) {
                continue;
            }
            let schema = &definition["versions"][0];
            let api_version = format!("{}/{}", definition["group"].as_str().unwrap(), schema["name"].as_str().unwrap());
            let candidates = all.iter().filter(|object| object["kind"] == kind && object["apiVersion"] == api_version);
            // The longest Cluster is the one with a topology.
            let object = candidates.max_by_key(|object| object.to_string().len());
            let object = object.unwrap_or_else(|| panic!("testdata/owners has no {kind} of {api_version}"));
            let mut fields = Fields::default();
            fields.collect(&schema["schema"]["openAPIV3Schema"]["properties"]["spec"], &Path::spec());
            let title = format!("{kind} {}", schema["name"].as_str().unwrap());
            subjects.push(Subject { title, object: object.clone(), around: around(object, &all), fields });
        }
    }
    subjects
}

/// The first object that uses `object`, the first that uses that one, and so on; and all that those refer to.
fn around(object: &Value, all: &[Value]) -> Vec<Value> {
    let mut found = vec![object];
    while let Some(user) = all.iter().find(|other| refers(other, found[found.len() - 1])) {
        found.push(user);
    }
    while let Some(used) =
        all.iter().find(|other| !found.contains(other) && found.iter().any(|user| refers(user, other)))
    {
        found.push(used);
    }
    found[1..].iter().map(|&other| other.clone()).collect()
}

fn refers(user: &Value, used: &Value) -> bool {
    if used["kind"] == "ClusterClass" {
        return user["spec"]["topology"].is_object();
    }
    user["spec"].to_string().contains(&format!(r#""kind":{},"name":"{}""#, used["kind"], name(used)))
}

/// The actions of each edit. Each has a namespace of its own, so that one run plans them all.
fn actions(dir: &Dir, subject: &Subject, edits: &[Edit]) -> Vec<BTreeSet<String>> {
    let (mut old, mut new) = (String::new(), String::new());
    for (index, edit) in edits.iter().enumerate() {
        for (stream, own) in [(&mut old, &edit.old), (&mut new, &edit.new)] {
            for object in subject.around.iter().chain([own]) {
                let mut object = object.clone();
                object["metadata"]["namespace"] = json!(format!("n{index}"));
                stream.push_str(&format!("---\n{object}\n"));
            }
        }
    }
    dir.write("old.yaml", old);
    dir.write("new.yaml", new);
    let report = dir.run("plan --from old.yaml --to new.yaml -o json").ok().json();
    let mut actions = vec![BTreeSet::new(); edits.len()];
    for row in report["pools"].as_array().unwrap() {
        let index: usize = row["namespace"].as_str().unwrap()[1..].parse().unwrap();
        for action in row["also"].as_array().unwrap().iter().chain([&row["action"]]) {
            actions[index].insert(action.as_str().unwrap().to_owned());
        }
    }
    assert!(actions.iter().all(|found| !found.is_empty()), "{}: an edit has no row", subject.title);
    actions
}

fn passes(actions: &BTreeSet<String>) -> bool {
    actions.iter().all(|action| action == "none" || action == "update")
}

/// The fields of `subject` that can be edited, or added with either value, unnoticed.
fn passing_fields(dir: &Dir, subject: &Subject) -> Vec<String> {
    let object = &subject.object;
    let edit = |leaf: &Leaf| {
        // Where the object has a value, that is the one in use, and so the one to edit.
        let value = leaf.path.get(object);
        let old =
            if value.is_null() || *value == leaf.second { leaf.path.set(object, &leaf.first) } else { object.clone() };
        Edit { old, new: leaf.path.set(object, &leaf.second) }
    };
    let edits: Vec<Edit> = subject.fields.leaves.iter().map(edit).collect();
    let (mut passing, mut noticed) = (Vec::new(), Vec::new());
    for (leaf, found) in subject.fields.leaves.iter().zip(actions(dir, subject, &edits)) {
        if passes(&found) {
            passing.push(leaf.path.dotted());
        } else if !leaf.path.dotted().contains(EMBEDDED) {
            noticed.push(leaf);
        }
    }

    // One of the two values may be the default, and adding that is no change.
    let add = |leaf: &Leaf| {
        [&leaf.first, &leaf.second].map(|value| Edit { old: object.clone(), new: leaf.path.set(object, value) })
    };
    let additions: Vec<Edit> = noticed.iter().flat_map(|leaf| add(leaf)).collect();
    for (leaf, found) in noticed.iter().zip(actions(dir, subject, &additions).chunks(2)) {
        if found.iter().all(passes) {
            passing.push(leaf.path.dotted());
        }
    }
    passing
}

#[test]
fn only_fields_known_to_be_harmless_pass() {
    let dir = Dir::new();
    let list: Vec<Harmless> = serde_yaml::from_str(include_str!("harmless.yaml")).unwrap();
    let mut unused = BTreeSet::new();
    for entry in &list {
        unused.extend(entry.fields.iter().map(|field| (&entry.source, field)));
    }
    let mut unlisted = Vec::new();
    for subject in subjects(&dir) {
        for path in passing_fields(&dir, &subject) {
            let mut is_listed = false;
            for entry in list.iter().filter(|entry| entry.kinds.iter().any(|kind| subject.object["kind"] == **kind)) {
                for field in
                    entry.fields.iter().filter(|field| format!(".spec.{path}.").contains(&format!(".{field}.")))
                {
                    unused.remove(&(&entry.source, field));
                    is_listed = true;
                }
            }
            if !is_listed {
                unlisted.push(format!("{}: {path}", subject.title));
            }
        }
    }
    assert!(unlisted.is_empty(), "these pass, and are not known to be harmless:\n{}", unlisted.join("\n"));
    assert!(unused.is_empty(), "these are listed as harmless, and never pass: {unused:#?}");
}

#[test]
fn a_field_that_no_schema_has_is_unknown() {
    let dir = Dir::new();
    let mut missed = Vec::new();
    for subject in subjects(&dir) {
        let strays: Vec<Path> =
            subject.fields.records.iter().map(|path| path.then(Step::Key("stray".to_owned()))).collect();
        let add = |path: &Path| Edit { old: subject.object.clone(), new: path.set(&subject.object, &json!("here")) };
        let edits: Vec<Edit> = strays.iter().map(add).collect();
        for (path, found) in strays.iter().zip(actions(&dir, &subject, &edits)) {
            let path = path.dotted();
            // Around a kubeadm template's body and in its flags, no release could take another field.
            let may_be_refused = path.contains(EMBEDDED) || subject.title.starts_with("Kubeadm");
            let is_noticed = found.contains("unknown") || (may_be_refused && found.contains("blocked"));
            if !is_noticed {
                missed.push(format!("{}: {path} is {found:?}", subject.title));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}
