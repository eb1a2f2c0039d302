//! Checks Cluster API's own kinds against the types and bounds in `schema.yaml`.

use std::collections::HashMap;
use std::sync::LazyLock;

use poolctl_base::yaml::{FieldPath, Node, Segment};
use serde::Deserialize;

use super::Violation;
use super::formats::Format;
use crate::facts;
use crate::k8s::Object;
use crate::providers::{CORE, Providers};
use crate::version::VersionRange;

/// What is asked of some fields. `schema.yaml` explains the keys.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Constraint {
    fields: Vec<String>,
    api: Option<String>,
    versions: VersionRange,
    is: Option<FieldType>,
    min: Option<i64>,
    max: Option<i64>,
    one_of: Vec<String>,
    /// The form of its strings, and that of its keys.
    format: Option<Format>,
    keys: Option<Format>,
    requires: Vec<String>,
    excludes: Vec<String>,
    unique: Vec<String>,
    may_be_empty: bool,
    is_too_new: bool,
}

/// What a field holds.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum FieldType {
    Anything,
    Boolean,
    Integer,
    IntegerOrString,
    String,
    Strings,
    StringMap,
    Map,
    Maps,
}

static CONSTRAINTS: LazyLock<Vec<Constraint>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("schema.yaml")).expect("a test reads the schema"));

/// Each constraint with one of its fields, under that field's last key.
static BY_KEY: LazyLock<HashMap<&str, Vec<(&str, &Constraint)>>> = LazyLock::new(|| {
    let mut index: HashMap<_, Vec<_>> = HashMap::new();
    for constraint in CONSTRAINTS.iter() {
        for field in &constraint.fields {
            index.entry(field.rsplit('.').next().unwrap_or(field)).or_default().push((field.as_str(), constraint));
        }
    }
    index
});

/// The check of one object, with what it has found so far.
struct SchemaCheck<'a> {
    api: &'a str,
    providers: &'a Providers,
    found: Vec<Violation>,
}

/// What the schema has against `object`, but for fields that it lacks.
pub fn check(object: &Object, providers: &Providers) -> Vec<Violation> {
    let facts = facts::of(object.group_kind()).filter(|facts| facts.provider == CORE);
    let Some(layout) = facts.and_then(|facts| facts.versions.get(object.version())) else { return Vec::new() };
    let mut check = SchemaCheck { api: object.version(), providers, found: Vec::new() };
    for key in ["labels", "annotations"] {
        let path = format!("metadata.{key}");
        check.field(object.at(&path), &Node::default(), &FieldPath::of(&path), &path);
    }
    let body = facts::body_path(&object.kind);
    // A template may leave everything to its defaults.
    if !object.at(body).is_empty() {
        check.field(object.at(body), &layout.fields, &FieldPath::of(body), &object.kind);
    }
    check.found
}

impl FieldType {
    /// What is wrong with `value`, as a predicate.
    fn fault(self, value: &Node) -> Option<&'static str> {
        let is_string = |node: &Node| node.as_str().is_some() || node.is_null();
        let is_integer = value.as_f64().is_some_and(|number| number.fract() == 0.0);
        let (fits, rule) = match self {
            Self::Anything => return None,
            Self::Boolean => (value.as_bool().is_some(), "must be true or false"),
            Self::Integer => (is_integer, "must be a whole number"),
            Self::IntegerOrString => (is_integer || is_string(value), "must be a whole number or a percentage"),
            Self::String => (is_string(value), "must be a string"),
            Self::Strings => {
                (value.as_list().is_some_and(|list| list.iter().all(is_string)), "must be a list of strings")
            }
            Self::StringMap => {
                (value.as_map().is_some_and(|map| map.values().all(is_string)), "must be a map of strings")
            }
            Self::Map => (value.as_map().is_some(), "must be a map"),
            Self::Maps => (
                value.as_list().is_some_and(|list| list.iter().all(|item| item.as_map().is_some())),
                "must be a list of maps",
            ),
        };
        (!fits).then_some(rule)
    }
}

impl SchemaCheck<'_> {
    fn constraints(&self, name: &str) -> Vec<&'static Constraint> {
        let mut found = Vec::new();
        for (field, constraint) in BY_KEY.get(name.rsplit('.').next().unwrap_or(name)).into_iter().flatten() {
            let is_meant = name.strip_suffix(field).is_some_and(|start| start.is_empty() || start.ends_with('.'));
            if is_meant
                && constraint.api.as_ref().is_none_or(|api| api == self.api)
                && self.providers.is_within(CORE, constraint.versions) == Some(true)
            {
                found.push(*constraint);
            }
        }
        found
    }

    fn refuse(&mut self, path: &FieldPath, predicate: &str) {
        self.found.push(Violation::new(path, predicate));
    }

    /// `name` is the field's path as `schema.yaml` writes it, and `outline` has its own fields.
    fn field(&mut self, value: &Node, outline: &Node, path: &FieldPath, name: &str) {
        // A variable of Flux that could not be filled in may stand for anything.
        if value.is_null() || value.text().contains("${") {
            return;
        }
        let constraints = self.constraints(name);
        let usual = if outline.as_map().is_some() { FieldType::Map } else { FieldType::String };
        let wanted = constraints.iter().find_map(|constraint| constraint.is).unwrap_or(usual);
        if let Some(rule) = wanted.fault(value) {
            return self.refuse(path, rule);
        }
        if wanted == FieldType::Anything {
            return;
        }
        let is_empty = value.is_empty() || value.as_str() == Some("");
        let may_be_empty =
            wanted == FieldType::StringMap || constraints.iter().any(|constraint| constraint.may_be_empty);
        if is_empty && self.api == "v1beta2" && !may_be_empty {
            return self.refuse(path, "may not be empty in v1beta2: leave it out");
        }
        for constraint in &constraints {
            self.bounds(constraint, value, path);
        }
        match wanted {
            FieldType::Map => self.record(value, outline, path, name, &constraints),
            FieldType::Maps => {
                for (step, item) in value.children() {
                    self.record(item, outline, &path.with(step), name, &constraints);
                }
            }
            _ => {}
        }
    }

    fn bounds(&mut self, constraint: &Constraint, value: &Node, path: &FieldPath) {
        if constraint.is_too_new {
            self.refuse(path, "needs a later Cluster API");
        }
        let number = value.as_f64();
        if let Some(min) = constraint.min.filter(|min| number.is_some_and(|number| number < *min as f64)) {
            self.refuse(path, &format!("must be at least {min}"));
        }
        if let Some(max) = constraint.max.filter(|max| number.is_some_and(|number| number > *max as f64)) {
            self.refuse(path, &format!("must be at most {max}"));
        }
        if !constraint.one_of.is_empty() && !constraint.one_of.iter().any(|word| word == value.text()) {
            self.refuse(path, &format!("must be one of {}", constraint.one_of.join(", ")));
        }
        if let Some(rule) = constraint.format.zip(value.as_str()).and_then(|(format, text)| format.fault(text)) {
            self.refuse(path, rule);
        }
        for (step, child) in value.children().filter(|(_, child)| !child.text().contains("${")) {
            // Only an annotation's key may have capitals in its prefix, and that is let pass for a label too.
            let of_key = constraint.keys.zip(step.as_key()).and_then(|(format, key)| format.fault(&key.to_lowercase()));
            let of_text = constraint.format.zip(child.as_str()).and_then(|(format, text)| format.fault(text));
            if let Some(rule) = of_key.or(of_text) {
                self.refuse(&path.with(step), rule);
            }
        }
        if !constraint.unique.is_empty() {
            let identity = |item: &Node| constraint.unique.iter().map(|key| item.get(key).text().to_owned()).collect();
            let identities: std::collections::HashSet<Vec<String>> = value.items().iter().map(identity).collect();
            if identities.len() < value.items().len() {
                self.refuse(path, &format!("has two items with the same {}", constraint.unique.join(" and ")));
            }
        }
    }

    /// Checks a map that has the fields of `outline`.
    fn record(&mut self, map: &Node, outline: &Node, path: &FieldPath, name: &str, constraints: &[&Constraint]) {
        let at = |key: &str| path.with(Segment::Key(key.to_owned()));
        for constraint in constraints {
            for key in constraint.requires.iter().filter(|key| map.get(key).is_null()) {
                self.refuse(&at(key), "is required");
            }
            let is_set = |key: &&String| !map.get(key).is_empty() && map.get(key).as_str() != Some("");
            if constraint.excludes.iter().filter(is_set).count() > 1 {
                self.refuse(path, &format!("may have only one of {}", constraint.excludes.join(" and ")));
            }
        }
        for (key, child) in map.entries().filter(|(key, _)| outline.has(key)) {
            self.field(child, outline.get(key), &at(key), &format!("{name}.{key}"));
        }
    }
}
