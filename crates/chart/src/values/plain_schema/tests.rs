//! The short cut against the full validator.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::PlainSchema;

fn one_of(choices: Value) -> impl Strategy<Value = Value> + Clone {
    prop::sample::select(choices.as_array().unwrap().clone())
}

fn map_of(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((prop::sample::select(&["a", "b", "c"]), values), 0..4).prop_map(Value::from_iter)
}

fn values() -> impl Strategy<Value = Value> {
    let scalars =
        one_of(json!([null, true, 0, 2, 2.0, 2.5, -1, 6, "", "a", "a1", "a1\n", "a٣", "éé", "a b", "a\u{a0}b"]));
    scalars.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from), map_of(inner)]
    })
}

/// A schema with the keywords of up to three others.
fn joined(parts: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    let keywords = |part: Value| part.as_object().unwrap().clone();
    prop::collection::vec(parts, 1..4).prop_map(move |parts| parts.into_iter().flat_map(keywords).collect())
}

fn schemas() -> impl Strategy<Value = Value> {
    let simple = one_of(json!([
        {"type": "number"}, {"type": "integer"}, {"type": ["string", "null"]}, {"type": ["array", "object", "boolean"]},
        {"minimum": 2}, {"maximum": 2.25}, {"minLength": 1}, {"maxLength": 2}, {"minItems": 1}, {"maxItems": 2},
        {"minProperties": 1}, {"maxProperties": 1}, {"required": ["a"]}, {"additionalProperties": false},
        {"enum": ["a", 2, null, true]}, {"const": 2}, {"x-note": {"type": "null"}},
        {"pattern": "^[a-z]\\d$"}, {"pattern": "^\\w+$"}, {"pattern": "^[^ ]*$"}, {"pattern": "^..$"}
    ]));
    joined(simple.clone()).prop_recursive(3, 16, 3, move |inner| {
        let of_one = prop::sample::select(&["not", "items", "additionalProperties"]);
        let of_many = prop::sample::select(&["allOf", "anyOf", "oneOf"]);
        joined(prop_oneof![
            simple.clone(),
            (of_one, inner.clone()).prop_map(|(keyword, schema)| json!({keyword: schema})),
            (of_many, prop::collection::vec(inner.clone(), 1..4)).prop_map(|(keyword, all)| json!({keyword: all})),
            map_of(inner).prop_map(|named| json!({"properties": named})),
        ])
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn it_agrees_with_the_full_validator(schema in schemas(), values in prop::collection::vec(values(), 40)) {
        let plain = PlainSchema::compile(&schema).unwrap();
        let (mut compiler, mut full) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.add_resource("file:///s.json", schema.clone()).unwrap();
        let root = compiler.compile("file:///s.json", &mut full).unwrap();
        for value in &values {
            prop_assert_eq!(plain.accepts(value), full.validate(value, root).is_ok(), "{} under {}", value, schema);
        }
    }
}

#[test]
fn it_declines_what_it_does_not_know() {
    for schema in [
        json!({"properties": {"a": {"$ref": "#"}}}),
        json!({"$schema": "http://json-schema.org/draft-04/schema#"}),
        json!({"uniqueItems": true}),
        json!({"type": "text"}),
        json!({"required": true}),
        json!({"items": [{}]}),
        json!({"pattern": "(?=a)"}),
        json!({"pattern": "^\\S*$"}),
    ] {
        assert!(PlainSchema::compile(&schema).is_none(), "{schema}");
    }
}
