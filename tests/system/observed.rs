//! poolctl against the records of what Cluster API's controllers did.

use std::fs::File;
use std::io::{BufRead, BufReader};

use flate2::read::MultiGzDecoder;
use serde_json::{Value, json};

use crate::support::{Dir, required};

fn records() -> Vec<Value> {
    let mut records = Vec::new();
    for entry in std::fs::read_dir(required("POOLCTL_REFERENCE").join("observed")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "gz") {
            let lines = BufReader::new(MultiGzDecoder::new(File::open(path).unwrap())).lines();
            records.extend(lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()));
        }
    }
    assert!(!records.is_empty());
    records
}

fn write_state(dir: &Dir, items: &Value) {
    dir.write("state.json", json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
}

#[test]
fn with_no_version_given_no_record_that_lost_machines_passes() {
    let dir = Dir::new();
    let has_lost = |count: &Value| count["kept"].as_u64() < count["before"].as_u64();
    for record in records().iter().filter(|record| record["machines"].as_object().unwrap().values().any(has_lost)) {
        dir.write("old.yaml", record["old"].as_str().unwrap());
        dir.write("new.yaml", record["new"].as_str().unwrap());
        write_state(&dir, &record["stateBefore"]);
        let gate = format!("plan lab -n {} --to new.yaml --deny roll,delete,shrink", record["name"]);
        dir.run(&format!("{gate} --state state.json")).exits(1);
        if record["drifted"] == false {
            dir.run(&format!("{gate} --from old.yaml")).exits(1);
        }
    }
}

#[test]
fn status_calls_no_record_settled_that_had_not() {
    let dir = Dir::new();
    for record in records().iter().filter(|record| record["settled"] == false) {
        write_state(&dir, &record["stateAfter"]);
        dir.run(&format!("status -n {} --state state.json --wait", record["name"])).exits(1);
    }
}

#[test]
fn waiting_ends_once_the_manifest_runs_and_not_before_a_roll() {
    let dir = Dir::new();
    dir.write("chart/Chart.yaml", "{apiVersion: v2, name: lab, version: 1.0.0}");
    dir.write("chart/templates/all.yaml", r#"{{ .Files.Get "manifest" }}"#);
    let was_replaced = |count: &Value| count["kept"] == 0 && count["before"] != 0 && count["after"] == count["before"];
    for record in records().iter().filter(|record| record["settled"] == true && record["refused"].is_null()) {
        // A template that only has a new name counts as applied, and a hold is not a field of the machines.
        let name = record["name"].as_str().unwrap();
        let is_of_fields = !name.contains("template") && !name.starts_with("held");
        if !is_of_fields || !record["machines"].as_object().unwrap().values().any(was_replaced) {
            continue;
        }
        dir.write("chart/manifest", record["new"].as_str().unwrap());
        dir.write(
            "poolctl.yaml",
            format!("{{version: 1, releases: [{{release: lab, namespace: {}, chart: ./chart}}]}}", record["name"]),
        );
        for (state, status) in [("stateBefore", 1), ("stateAfter", 0)] {
            write_state(&dir, &record[state]);
            dir.run(&format!("status -n {} -c poolctl.yaml --state state.json --wait", record["name"])).exits(status);
        }
    }
}
