//! Random families of charts, from a fixed seed: defaults, nulls, globals, aliases, conditions, tags and imports.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use serde_json::{Map, Value, json};

use super::{HELMS, agree_under, bare_chart};
use crate::support::Dir;

/// Each chart shows what it sees. It also marks a map under `global`, which shows in every chart that shares it.
const TEMPLATE: &str = "values: {{ toJson .Values }}\ndependencies: {{ toJson .Chart.Dependencies }}\n\
    {{ with .Values.global }}{{ if kindIs `map` . }}{{ if kindIs `map` .a }}{{ if kindIs `map` .a.a }}\
    {{ $_ := set .a.a $.Chart.Name 1 }}{{ end }}{{ end }}{{ end }}{{ end }}\n";

/// The names of the charts at each depth below the root, each with its alias.
const NAMES: [[(&str, &str); 2]; 2] = [[("one", "uno"), ("two", "dos")], [("red", "rojo"), ("blue", "azul")]];

struct Family<'a> {
    runner: &'a mut TestRunner,
    dir: &'a Dir,
    /// Every file written, to show when the case fails.
    listing: String,
}

impl Family<'_> {
    fn below(&mut self, end: usize) -> usize {
        (0..end).new_tree(self.runner).unwrap().current()
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn pick(&mut self, choices: Value) -> Value {
        choices[self.below(choices.as_array().unwrap().len())].clone()
    }

    fn write(&mut self, path: &str, contents: &Value) {
        self.dir.write(path, contents.to_string());
        self.listing += &format!("{path}: {contents}\n");
    }

    /// So few keys that different layers meet.
    fn tree(&mut self, levels: usize) -> Value {
        let mut map = Map::new();
        for key in ["a", "b"] {
            let value = match self.below(8) {
                0 | 1 => continue,
                2..=5 if levels > 0 => self.tree(levels - 1),
                6 => Value::Null,
                _ => self.pick(json!([1, 2, "x", true, false, [null, {"a": null}]])),
            };
            map.insert(key.to_owned(), value);
        }
        map.into()
    }

    fn values(&mut self, depth: usize) -> Value {
        let mut values = self.tree(2);
        for key in ["global", "exports"] {
            if !self.one_in(3) {
                values[key] = self.tree(3);
            }
        }
        if self.one_in(3) {
            values["enabled"] = self.pick(json!([true, false, "text", null]));
        }
        if self.one_in(3) {
            values["tags"] = json!({"left": self.pick(json!([true, false, 1])), "right": self.one_in(2)});
        }
        for (name, alias) in NAMES.get(depth).into_iter().flatten() {
            for key in [name, alias] {
                match self.below(60) {
                    0 => values[key] = Value::Null,
                    1..25 => values[key] = self.values(depth + 1),
                    _ => {}
                }
            }
        }
        values
    }

    fn dependency(&mut self, name: &str, known_as: &str) -> Value {
        let mut entry = json!({"name": name, "version": self.pick(json!(["1.0.0", "^1", "*", "1.x", "~1.0", "2.x"]))});
        if known_as != name {
            entry["alias"] = known_as.into();
        }
        if self.one_in(2) {
            let own = format!("{known_as}.enabled");
            entry["condition"] = self.pick(json!([own, format!("a.a,{own}"), format!("global.b, {own}")]));
        }
        if self.one_in(3) {
            entry["tags"] = self.pick(json!([["left"], ["left", "right"], ["unset"]]));
        }
        if self.one_in(2) {
            let child = self.pick(json!(["a", "a.b", "global", "exports"]));
            let mapped = json!({"child": child, "parent": self.pick(json!([".", "b", "a.a", "global.a"]))});
            entry["import-values"] = self.pick(json!([["a"], [mapped], [mapped, "b"]]));
        }
        entry
    }

    fn chart(&mut self, folder: &str, name: &str, depth: usize) {
        let mut dependencies = Vec::new();
        // Helm takes unlisted subcharts in a random order, so there is at most one that can be unlisted.
        for (index, (child, alias)) in NAMES.get(depth).into_iter().flatten().enumerate() {
            if self.one_in(3) {
                continue;
            }
            self.chart(&format!("{folder}/charts/{child}"), child, depth + 1);
            let names = match self.below(5) {
                0 if index == 0 => vec![],
                1 => vec![alias],
                2 => vec![child, alias],
                _ => vec![child],
            };
            for known_as in names {
                let mut entry = self.dependency(child, known_as);
                if index > 0 || known_as != child {
                    entry["version"] = "1.0.0".into();
                }
                dependencies.push(entry);
            }
        }
        let mut metadata = json!({"apiVersion": "v2", "name": name, "version": "1.0.0"});
        if !dependencies.is_empty() || self.one_in(2) {
            metadata["dependencies"] = dependencies.into();
        }
        self.write(&format!("{folder}/Chart.yaml"), &metadata);
        let values = self.values(depth);
        self.write(&format!("{folder}/values.yaml"), &values);
        self.dir.write(&format!("{folder}/templates/seen.yaml"), TEMPLATE);
    }
}

#[test]
fn every_chart_of_a_family_sees_the_values_that_helm_gives_it() {
    let cases = std::env::var("POOLCTL_FAMILIES").map_or(100, |count| count.parse().unwrap());
    let dir = bare_chart();
    let mut runner = TestRunner::deterministic();
    let mut printed = 0;
    for _ in 0..cases {
        std::fs::remove_dir_all(dir.path("c")).unwrap();
        let mut family = Family { runner: &mut runner, dir: &dir, listing: String::new() };
        family.chart("c", "c", 0);
        let given = family.values(0);
        family.write("given.yaml", &given);
        let arguments = "r ./c -f given.yaml";
        let is_refused = dir.run(&format!("template {arguments} --helm-version 3.19")).err.contains("used twice");
        for &helm in &HELMS[usize::from(is_refused)..] {
            printed += usize::from(agree_under(helm, &dir, arguments, &family.listing));
        }
    }
    assert!(printed > 3 * cases / 2, "only {printed} renders of {cases} families print");
}
