//! JSON, YAML and TOML, in both directions.
//!
//! Helm's own functions swallow errors: one that writes returns nothing, and one that reads returns the message
//! as data. Those messages reach the output, so they are Go's to the letter, or the call is refused.

mod json_reader;
mod json_writer;
mod toml_reader;
mod toml_writer;
mod yaml;

use json_writer::JsonStyle;
pub use yaml::to_yaml_document;

use super::{Function, pure};
use crate::HelmVersion;
use crate::gotemplate::Param::{self, Any};
use crate::gotemplate::{Fault, Field, List, Map, Outcome, Struct, Value};

const TEXT: &[Param] = &[Param::String];

pub const FUNCTIONS: &[Function] = &[
    pure("toJson", &[Any], |args| or_empty(json_writer::write(&args[0], JsonStyle::Compact))),
    pure("mustToJson", &[Any], |args| json_writer::write(&args[0], JsonStyle::Compact)),
    pure("toPrettyJson", &[Any], |args| or_empty(json_writer::write(&args[0], JsonStyle::Pretty))),
    pure("mustToPrettyJson", &[Any], |args| json_writer::write(&args[0], JsonStyle::Pretty)),
    pure("toRawJson", &[Any], |args| json_writer::write(&args[0], JsonStyle::Raw)),
    pure("fromJson", TEXT, |args| map_or_error(json_reader::read_as(args[0].as_bytes(), Map::new().into()))),
    pure("fromJsonArray", TEXT, |args| list_or_error(json_reader::read_as(args[0].as_bytes(), empty_list()))),
    pure("mustFromJson", TEXT, |args| json_reader::read(args[0].as_bytes())),
    pure("toYaml", &[Any], |args| to_yaml(&args[0])),
    pure("mustToYaml", &[Any], |args| yaml::write(&args[0])).since(HelmVersion::V4_1),
    pure("toYamlPretty", &[Any], |args| or_empty(yaml::write_pretty(&args[0]))),
    pure("fromYaml", TEXT, |args| map_or_error(yaml::read_as(args[0].as_bytes(), Map::new().into()))),
    pure("fromYamlArray", TEXT, |args| list_or_error(yaml::read_as(args[0].as_bytes(), empty_list()))),
    pure("toToml", &[Any], to_toml),
    pure("mustToToml", &[Any], |args| toml_writer::write(&args[0])).since(HelmVersion::V4_2),
    pure("fromToml", TEXT, |args| toml_reader::read(args[0].as_bytes())),
];

/// Helm's `toYaml`.
pub fn to_yaml(value: &Value) -> Outcome {
    or_empty(yaml::write(value))
}

fn to_toml(args: &[Value]) -> Outcome {
    if args[0].is_nil() {
        return Err("cannot write nil".into());
    }
    toml_writer::write(&args[0]).or_else(|fault| fault.ignored().map(Value::from))
}

fn empty_list() -> Value {
    List::new(Vec::new()).into()
}

fn or_empty(outcome: Outcome) -> Outcome {
    outcome.or_else(|fault| fault.ignored().map(|_| "".into()))
}

fn map_or_error(outcome: Outcome) -> Outcome {
    outcome.or_else(|fault| {
        let map = Map::new();
        map.insert("Error", fault.ignored()?);
        Ok(map.into())
    })
}

fn list_or_error(outcome: Outcome) -> Outcome {
    outcome.or_else(|fault| Ok(List::new(vec![fault.ignored()?.into()]).into()))
}

/// Go's message if `found` is not of the type of `wanted`.
fn mismatch(found: &Value, wanted: &Value) -> Option<String> {
    let name = match found {
        _ if found.type_name() == wanted.type_name() => return None,
        Value::Map(_) => "object",
        Value::List(_) => "array",
        Value::Float(_) => "number",
        _ => found.kind_name(),
    };
    Some(format!("json: cannot unmarshal {name} into Go value of type {}", wanted.type_name()))
}

/// The text of a version or a time, which every format writes in place of the fields.
fn own_text(value: &Value) -> Option<Outcome> {
    let method = value.method(b"MarshalText")?;
    Some((method.call)(value, &[]).map(|text| text.as_bytes().into()))
}

fn json_fields(found: &Struct) -> impl Iterator<Item = &Field> {
    let written = found.fields().iter().filter(|field| field.is_exported() && field.json_name != "-");
    written.filter(|field| field.value.is_true() || !field.omit_empty)
}

fn unsupported(value: &Value) -> Fault {
    format!("this value of type {} cannot be written", value.type_name()).into()
}
