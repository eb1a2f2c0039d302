//! Values to YAML and back, by way of `poolctl_base::yaml`.

use bstr::ByteSlice;
use data_encoding::BASE64;
use poolctl_base::yaml::{self, Node, Unreadable};

use super::{json_fields, mismatch, own_text, unsupported};
use crate::gotemplate::string::runes;
use crate::gotemplate::{Fault, Numbers, Outcome, Value, budget};

/// Helm writes JSON and reads it as YAML, where a key in quotes may be no longer than this.
const LONGEST_KEY: usize = 1022;

pub fn write(value: &Value) -> Outcome {
    Ok(yaml::to_yaml(&NodeMaker { is_pretty: false, bytes: 0 }.of(value, 0)?).into())
}

/// With the final line end.
pub fn to_yaml_document(value: &Value) -> Outcome {
    Ok([write(value)?.as_bytes(), b"\n"].concat().into())
}

pub fn write_pretty(value: &Value) -> Outcome {
    Ok(yaml::to_pretty_yaml(&NodeMaker { is_pretty: true, bytes: 0 }.of(value, 0)?).into())
}

/// Turns values into nodes. `toYaml` sees them through JSON, and `toYamlPretty` as they are.
struct NodeMaker {
    is_pretty: bool,
    /// The most that the nodes and their text may take. Values are shared, and nodes are not.
    bytes: usize,
}

impl NodeMaker {
    fn of(&mut self, value: &Value, depth: usize) -> Result<Node, Fault> {
        budget::visit(depth)?;
        self.grow(size_of::<Node>() + 2 * depth)?;
        Ok(match value {
            Value::Nil | Value::Missing => Node::default(),
            Value::List(list) if list.is_nil() && !self.is_pretty => Node::default(),
            Value::Map(map) if map.is_nil() && !self.is_pretty => Node::default(),
            Value::Bool(flag) => (*flag).into(),
            Value::Float(number) if number.is_finite() || self.is_pretty => (*number).into(),
            Value::Str(text) => self.text(text, depth)?.into(),
            Value::Bytes(_) if self.is_pretty => self.of(&super::super::lists::list(value)?.into(), depth)?,
            Value::Bytes(bytes) => self.text(BASE64.encode(bytes).as_bytes(), depth)?.into(),
            Value::List(list) => {
                list.items().iter().map(|item| self.of(item, depth + 1)).collect::<Result<Vec<_>, _>>()?.into()
            }
            Value::Map(map) => self.map(map.entries().iter().map(|(key, item)| (&**key, item)), depth)?,
            Value::Struct(_) | Value::Named(..) | Value::Complex(..) if self.is_pretty => {
                return Err(Fault::inexact(format!("a value of type {}", value.type_name())));
            }
            Value::Struct(found) => match own_text(value) {
                Some(text) => self.of(&text?, depth)?,
                None => self.map(json_fields(found).map(|field| (field.json_name.as_bytes(), &field.value)), depth)?,
            },
            _ => {
                let number = value.as_integer().ok_or_else(|| unsupported(value))?;
                i64::try_from(number).map_err(|_| Fault::inexact("a number above 2^63"))?.into()
            }
        })
    }

    fn map<'a>(&mut self, entries: impl Iterator<Item = (&'a [u8], &'a Value)>, depth: usize) -> Result<Node, Fault> {
        let mut map = yaml::Map::with_capacity(entries.size_hint().0);
        for (key, item) in entries {
            // An escape in JSON takes up to six characters.
            if key.len() > LONGEST_KEY / 6 && !self.is_pretty {
                let quoted = super::json_writer::write(&key.into(), super::JsonStyle::Compact)?;
                if runes(quoted.as_bytes()).count() > LONGEST_KEY + 2 {
                    return Err("a key is too long".into());
                }
            }
            // JSON leaves this line end as it is, and a key must be on one line.
            if !self.is_pretty && !key.is_ascii() && key.contains_str("\u{85}") {
                return Err("a key has a line end".into());
            }
            map.insert(self.text(key, depth)?, self.of(item, depth + 1)?);
        }
        Ok(map.into())
    }

    fn text(&mut self, bytes: &[u8], depth: usize) -> Result<String, Fault> {
        // Any space or line end may start an indented line.
        self.grow(bytes.len() + memchr::memchr2_iter(b' ', b'\n', bytes).count() * 2 * depth.saturating_sub(4))?;
        let text = match str::from_utf8(bytes) {
            Ok(text) => text.to_owned(),
            Err(_) if self.is_pretty => return Err(Fault::inexact("text that is not UTF-8")),
            Err(_) => runes(bytes).collect(),
        };
        // JSON leaves these as they are, and YAML allows them only as escapes.
        let is_unreadable = |c: char| matches!(c, '\x7f'..='\u{84}' | '\u{86}'..='\u{9f}' | '\u{fffe}' | '\u{ffff}');
        if !self.is_pretty && bytes.iter().any(|&byte| byte >= 0x7f) && text.contains(is_unreadable) {
            return Err("control characters are not allowed".into());
        }
        Ok(text)
    }

    fn grow(&mut self, bytes: usize) -> Result<(), Fault> {
        self.bytes += bytes;
        budget::spend(bytes / 8)?;
        budget::text(self.bytes)
    }
}

/// Reads a map or a list, whichever `empty` is.
pub fn read_as(text: &[u8], empty: Value) -> Outcome {
    budget::spend(60 + text.len() / 2)?;
    let text = str::from_utf8(text).map_err(|_| Fault::inexact("YAML that is not UTF-8"))?;
    let found = match yaml::load_first(text) {
        Ok(node) if node.is_null() => return Ok(empty),
        Ok(node) => Value::from_node(&node, Numbers::Float),
        Err(Unreadable::InGo(message)) => return Err(format!("error converting YAML to JSON: yaml: {message}").into()),
        Err(Unreadable::Other(problem)) => return Err(Fault::inexact(format!("this YAML: {problem}"))),
    };
    match mismatch(&found, &empty) {
        Some(message) => Err(format!("error unmarshaling JSON: while decoding JSON: {message}").into()),
        None => Ok(found),
    }
}
