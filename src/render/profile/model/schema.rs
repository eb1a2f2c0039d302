//! The declared fields, as a JSON Schema for editors.

use poolctl_base::yaml::Node;
use serde_json::{Value, json};

use super::input::top_level;
use super::reader::{Field, Shape};
use super::{provider, target};
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog::Profile;
use crate::values;

/// The schema of `chart`'s values under `profile`. With no chart, `cluster` tells them apart.
pub fn json_schema(profile: &Profile, chart: Option<BuiltInChart>) -> Value {
    let mut schema = match chart {
        Some(chart) => of_chart(chart, profile),
        None => of_either_chart(profile),
    };
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!(format!("poolctl values for {}", profile.name));
    schema
}

fn of_chart(chart: BuiltInChart, profile: &Profile) -> Value {
    let fields: Vec<&Field> = top_level(chart).into_iter().flatten().collect();
    let mut schema = section(&fields, false, &defaults(chart, profile), profile);
    schema["patternProperties"] = json!({"^(_|x-|(addons|global|cozy-lib|fullnameOverride)$)": {}});
    if !profile.kubernetes.is_empty() {
        schema["properties"]["version"]["enum"] = json!(profile.kubernetes.keys().collect::<Vec<_>>());
    }
    schema
}

fn of_either_chart(profile: &Profile) -> Value {
    let (cluster, pool) = (of_chart(BuiltInChart::Cluster, profile), of_chart(BuiltInChart::Pool, profile));
    // Editors complete from `properties`, so every key is listed there too.
    let mut both = json!({"type": ["object", "null"], "properties": pool["properties"]});
    for (key, property) in cluster["properties"].as_object().into_iter().flatten() {
        both["properties"][key] = property.clone();
    }
    both["if"] = json!({"required": ["cluster"]});
    both["then"] = only_keys_of(&pool);
    both["else"] = only_keys_of(&cluster);
    both
}

/// A schema that allows the keys of `schema`, with any value, and no others.
fn only_keys_of(schema: &Value) -> Value {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let any: serde_json::Map<_, _> = properties.map(|(key, _)| (key.clone(), json!({}))).collect();
    json!({"properties": any, "patternProperties": schema["patternProperties"], "additionalProperties": false})
}

/// The chart's defaults, with a group's under the key `NAME`.
pub fn defaults(chart: BuiltInChart, profile: &Profile) -> Node {
    let mut all = Node::map();
    for tree in target::chart_defaults(chart, profile) {
        values::fill_defaults(&mut all, tree);
    }
    all.entry("nodeGroups").set("NAME", profile.defaults.group.clone());
    all
}

pub fn resolved(shape: Shape, profile: &Profile) -> Shape {
    if matches!(shape, Shape::Machine) { (provider::of(profile).shape)() } else { shape }
}

pub fn about(field: &Field) -> &'static str {
    field.about.trim()
}

fn section(fields: &[&Field], open: bool, defaults: &Node, profile: &Profile) -> Value {
    let mut properties = serde_json::Map::new();
    for field in fields.iter().filter(|field| field.gate.is_open(profile, true)) {
        let default = defaults.get(field.key);
        let mut property = schema((field.shape)(), default, profile);
        let needs = if field.gate.is_open(profile, false) { "" } else { " Needs poolctl.extensions." };
        property["description"] = json!(format!("{}{needs}", about(field)));
        if !default.is_null() && !default.is_collection() {
            property["default"] = json!(default);
        }
        properties.insert(field.key.to_owned(), property);
    }
    json!({"type": ["object", "null"], "properties": properties, "additionalProperties": open})
}

/// Null is allowed throughout, as it unsets a key.
fn schema(shape: Shape, defaults: &Node, profile: &Profile) -> Value {
    match resolved(shape, profile) {
        Shape::Any | Shape::Machine => json!({}),
        Shape::Bool => json!({"type": ["boolean", "null"]}),
        Shape::Count => json!({"type": ["integer", "null"], "minimum": 0}),
        Shape::Text => json!({"type": ["string", "null"]}),
        Shape::TextOrNumber => json!({"type": ["string", "number", "null"]}),
        Shape::Quantity => json!({
            "type": ["string", "number", "null"],
            "pattern": r"^\+?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?\d+)?$",
        }),
        Shape::Choice(words) => json!({"enum": words.iter().map(Some).chain([None]).collect::<Vec<_>>()}),
        Shape::List(item) => json!({"type": ["array", "null"], "items": schema(item(), defaults, profile)}),
        Shape::Map(item) => {
            json!({"type": ["object", "null"], "additionalProperties": schema(item(), defaults.get("NAME"), profile)})
        }
        Shape::Section { fields, open } => section(&fields.iter().collect::<Vec<_>>(), open, defaults, profile),
    }
}
