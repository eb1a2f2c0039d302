//! Values to TOML, laid out as Helm's library does it.

use super::super::lists;
use super::own_text;
use crate::gotemplate::{Fault, Map, Outcome, Str, Value, budget, format};
use crate::{HelmVersion, reads};

type Written = Result<(), Fault>;

pub fn write(value: &Value) -> Outcome {
    let mut writer = TomlWriter { out: Vec::new(), path: Vec::new() };
    match (value, shape(value)?) {
        (Value::Nil, _) => return Err("cannot write nil".into()),
        (Value::Map(map), _) => writer.table(map, 0)?,
        (_, Shape::Inline) if value.method(b"MarshalText").is_none() => writer.inline(value, 0)?,
        (_, Shape::Inline) => return Err(Fault::inexact("a version or a time as a whole document")),
        _ => return Err("toml: top-level values must be Go maps or structs".into()),
    }
    Ok(writer.out.into())
}

/// How TOML lays a value out.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Shape {
    /// It stands after `key =`.
    Inline,
    Table,
    Tables,
}

fn is_nil(value: &Value) -> bool {
    value.is_nil()
        || matches!(value, Value::Map(map) if map.is_nil())
        || matches!(value, Value::List(list) if list.is_nil())
}

fn shape(value: &Value) -> Result<Shape, Fault> {
    match value {
        Value::Map(_) => Ok(Shape::Table),
        Value::List(list) => {
            let items = list.items();
            budget::spend(items.len() / 4)?;
            if items.iter().any(is_nil) {
                return Err("toml: cannot encode array with nil element".into());
            }
            let are_tables = !items.is_empty() && items.iter().all(|item| item.as_map().is_some());
            Ok(if are_tables { Shape::Tables } else { Shape::Inline })
        }
        _ => Ok(Shape::Inline),
    }
}

/// The entries that are not nil, with tables after all others.
fn ordered(map: &Map) -> Result<Vec<(Str, Value, Shape)>, Fault> {
    budget::spend(map.len())?;
    let mut entries = Vec::new();
    for (key, value) in map.entries().iter().filter(|(_, value)| !is_nil(value)) {
        entries.push((key.clone(), value.clone(), shape(value)?));
    }
    entries.sort_by_key(|(_, _, shape)| *shape != Shape::Inline);
    Ok(entries)
}

/// The TOML text being written.
struct TomlWriter {
    out: Vec<u8>,
    /// The keys that lead to the current table.
    path: Vec<Str>,
}

impl TomlWriter {
    fn put(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    fn table(&mut self, map: &Map, depth: usize) -> Written {
        budget::visit(depth)?;
        for (key, value, shape) in ordered(map)? {
            if shape == Shape::Inline {
                self.put(&"  ".repeat(depth));
                self.pair(&key, &value, depth)?;
                self.put("\n");
                continue;
            }
            self.path.push(key);
            let tables = if shape == Shape::Table { vec![value] } else { lists::list(&value)?.items().to_vec() };
            for table in tables.iter().filter_map(Value::as_map) {
                self.header(shape, depth)?;
                self.table(table, depth + 1)?;
            }
            self.path.pop();
        }
        Ok(())
    }

    fn header(&mut self, shape: Shape, depth: usize) -> Written {
        if !self.out.is_empty() && (depth == 0 || shape == Shape::Tables) {
            self.put("\n");
        }
        self.put(&"  ".repeat(depth));
        self.put(if shape == Shape::Table { "[" } else { "[[" });
        for (index, key) in self.path.clone().iter().enumerate() {
            self.put(if index > 0 { "." } else { "" });
            self.key(key)?;
        }
        self.put(if shape == Shape::Table { "]\n" } else { "]]\n" });
        Ok(())
    }

    fn key(&mut self, key: &[u8]) -> Written {
        if key.is_empty() || !key.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(byte)) {
            return self.string(key);
        }
        self.out.extend_from_slice(key);
        budget::text(self.out.len())
    }

    fn pair(&mut self, key: &[u8], value: &Value, depth: usize) -> Written {
        self.key(key)?;
        self.put(" = ");
        self.inline(value, depth + 1)
    }

    fn inline(&mut self, value: &Value, depth: usize) -> Written {
        budget::visit(depth)?;
        match value {
            Value::Str(text) => self.string(text)?,
            Value::Float(number) if number.is_nan() => self.put("nan"),
            Value::Float(number) if number.is_infinite() => self.put(if *number > 0.0 { "inf" } else { "-inf" }),
            Value::Float(number) => {
                let mut text = format::shortest(*number);
                if text.contains('e') && reads::helm() == HelmVersion::V3_19 {
                    text = number.to_string();
                }
                self.put(&text);
                self.put(if text.contains(['.', 'e']) { "" } else { ".0" });
            }
            Value::Bool(_) | Value::Int(_) | Value::Int64(_) | Value::Byte(_) | Value::Uint64(_) => {
                format::plain(&mut self.out, value)?
            }
            Value::List(_) | Value::Bytes(_) => {
                shape(value)?;
                self.put("[");
                for (index, item) in lists::list(value)?.items().iter().enumerate() {
                    self.put(if index > 0 { ", " } else { "" });
                    self.inline(item, depth + 1)?;
                }
                self.put("]");
            }
            Value::Map(map) if map.entries().iter().any(|(_, value)| is_nil(value)) => {
                return Err(Fault::inexact("nil in an inline table"));
            }
            Value::Map(map) => {
                self.put("{");
                for (index, (key, item, _)) in ordered(map)?.iter().enumerate() {
                    self.put(if index > 0 { ", " } else { "" });
                    self.pair(key, item, depth)?;
                }
                self.put("}");
            }
            _ => match own_text(value) {
                Some(text) if value.type_name() != "time.Time" => self.inline(&text?, depth)?,
                Some(text) if !value.field("zone").as_bytes().ends_with(b"-local") => {
                    self.out.extend_from_slice(text?.as_bytes())
                }
                _ => return Err(Fault::inexact(format!("this value of type {}", value.type_name()))),
            },
        }
        Ok(())
    }

    fn string(&mut self, text: &[u8]) -> Written {
        budget::spend(text.len() / 4)?;
        self.out.push(b'"');
        for &byte in text {
            match byte {
                b'"' | b'\\' => self.out.extend([b'\\', byte]),
                8 | 9 | 10 | 12 | 13 => self.out.extend([b'\\', b"btn fr"[usize::from(byte) - 8]]),
                _ if byte.is_ascii_control() => self.put(&format!("\\u{byte:04x}")),
                _ => self.out.push(byte),
            }
            budget::text(self.out.len())?;
        }
        self.out.push(b'"');
        Ok(())
    }
}
