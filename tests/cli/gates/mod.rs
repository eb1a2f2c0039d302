//! `plan` and its gates, on whole manifests of other charts.

mod approvals;
mod deployers;
mod flags;
mod live;
mod losses;
mod rancher;
mod secrets;
mod sets;

use serde_json::Value;

use crate::support::{Dir, Done, name, objects};

/// Some objects, to edit and then plan.
#[derive(Clone)]
struct Manifest(Vec<Value>);

impl Manifest {
    fn cluster() -> Self {
        Self(objects(include_str!("../../../testdata/gates/cluster.yaml")))
    }

    fn topology() -> Self {
        Self(objects(include_str!("../../../testdata/gates/topology.yaml")))
    }

    /// Makes edits of the form `KIND[:NAME] PATH YAML`, one a line. The path's steps are joined by `>`.
    /// A path alone removes the field, and a kind alone the object.
    #[track_caller]
    fn with(&self, edits: &str) -> Self {
        let mut edited = self.clone();
        for edit in edits.lines().map(str::trim).filter(|edit| !edit.is_empty()) {
            let mut words = edit.splitn(3, ' ');
            let selector = words.next().unwrap();
            let (kind, wanted) = selector.split_once(':').unwrap_or((selector, ""));
            let position =
                edited.0.iter().position(|object| object["kind"] == kind && ["", name(object)].contains(&wanted));
            let position = position.unwrap_or_else(|| panic!("there is no {selector}"));
            match words.next() {
                Some(path) => set(&mut edited.0[position], path, words.next()),
                None => drop(edited.0.remove(position)),
            }
        }
        edited
    }

    fn and(&self, more: &str) -> Self {
        Self([self.0.clone(), objects(more)].concat())
    }

    /// As a server would return it after Helm installed it as `release`.
    fn installed_as(&self, release: &str) -> Self {
        let mut live = self.clone();
        for object in &mut live.0 {
            object["metadata"]["uid"] = "1".into();
            object["metadata"]["annotations"]["meta.helm.sh/release-name"] = release.into();
        }
        live
    }

    fn text(&self) -> String {
        self.0.iter().map(|object| format!("---\n{}", serde_yaml::to_string(object).unwrap())).collect()
    }
}

fn set(object: &mut Value, path: &str, value: Option<&str>) {
    let steps: Vec<&str> = path.split('>').collect();
    let (last, parents) = steps.split_last().unwrap();
    let mut parent = object;
    for step in parents {
        parent = match step.parse::<usize>() {
            Ok(index) => &mut parent[index],
            Err(_) => &mut parent[step],
        };
    }
    match (value, last.parse::<usize>()) {
        (Some(value), Ok(index)) => parent[index] = serde_yaml::from_str(value).unwrap(),
        (Some(value), Err(_)) => parent[last] = serde_yaml::from_str(value).unwrap(),
        (None, Ok(index)) => drop(parent.as_array_mut().unwrap().remove(index)),
        (None, Err(_)) => drop(parent.as_object_mut().unwrap().remove(*last).unwrap()),
    }
}

/// Runs `command` in a folder that has the two sides as `old.yaml` and `new.yaml`.
fn run(old: &Manifest, new: &Manifest, command: &str) -> Done {
    let dir = Dir::new();
    dir.write("old.yaml", old.text());
    dir.write("new.yaml", new.text());
    dir.run(command)
}

fn plan(old: &Manifest, new: &Manifest, flags: &str) -> Done {
    run(old, new, &format!("plan --from old.yaml --to new.yaml {flags}"))
}

/// Each row in which something changes, as `name=action+also`, with a lesser `update` left out.
fn verdicts(done: &Done) -> String {
    let report = done.json();
    let mut rows = Vec::new();
    for row in report["pools"].as_array().unwrap().iter().filter(|row| row["action"] != "none") {
        let also = row["also"].as_array().unwrap().iter().filter(|action| *action != "update");
        let actions: Vec<&str> =
            [&row["action"]].into_iter().chain(also).map(|action| action.as_str().unwrap()).collect();
        if row["action"] == "unknown" {
            assert_ne!(row["notes"], serde_json::json!([]), "an unknown must say why: {row}");
        }
        rows.push(format!("{}={}", row["name"].as_str().unwrap(), actions.join("+")));
    }
    rows.join(" ")
}

/// Checks the verdicts of each edit of `old`, both against it as a manifest and as a running cluster.
#[track_caller]
fn check(old: &Manifest, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (edits, wanted) in cases {
        let new = old.with(edits);
        let from_state = run(&old.installed_as("own"), &new, "plan own -n team --state old.yaml --to new.yaml -o json");
        for (side, done) in [("manifest", plan(old, &new, "-o json")), ("state", from_state)] {
            let found = verdicts(&done);
            if found != *wanted {
                faults.push(format!("{edits}\n  from the {side}: {found:?}, not {wanted:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
