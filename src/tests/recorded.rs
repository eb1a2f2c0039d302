//! Against results recorded from Helm and Cozystack, in the reference material.

use poolctl_base::yaml::{self, go};
use poolctl_planner::k8s::instance_types;

use super::node;

fn recorded(name: &str) -> String {
    let folder = std::env::var("POOLCTL_REFERENCE").expect("POOLCTL_REFERENCE is not set: .ci/run sets it");
    std::fs::read_to_string(format!("{folder}/conformance/{name}")).unwrap()
}

#[test]
fn the_emitter_agrees_with_helm() {
    let cases = recorded("scalars.jsonl");
    assert!(cases.lines().count() > 200);
    for line in cases.lines() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        let value = node(&format!("v: {}\n", case["yaml"].as_str().unwrap())).floats().get("v").clone();
        // Helm's `quote` skips a null, where ours is only ever given text.
        let quoted = if value.is_null() { String::new() } else { go::quote(&go::print(&value)) };
        assert_eq!(
            [go::print(&value), quoted, yaml::to_yaml(&value)],
            ["print", "quote", "toYaml"].map(|key| case[key].as_str().unwrap()),
            "{line}"
        );
    }
}

#[test]
fn the_stock_instance_types_are_cozystacks() {
    let mut ours: Vec<String> = instance_types::names()
        .iter()
        .map(|name| {
            let (cpus, memory) = instance_types::find(name).unwrap();
            format!("{name}\t{cpus}\t{memory}")
        })
        .collect();
    ours.sort();
    assert_eq!(ours, recorded("instance-types.tsv").lines().skip(1).collect::<Vec<_>>());
}
