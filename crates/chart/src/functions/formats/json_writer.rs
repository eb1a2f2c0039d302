//! Values to JSON, as Go's `encoding/json` writes it.

use std::io::Write;

use data_encoding::BASE64;

use super::{json_fields, own_text, unsupported};
use crate::gotemplate::string::first_rune;
use crate::gotemplate::{Fault, Outcome, Value, budget};

/// Which of the JSON functions is writing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JsonStyle {
    Compact,
    /// Indented by two spaces.
    Pretty,
    /// Compact, and `<`, `>` and `&` are not escaped.
    Raw,
}

pub fn write(value: &Value, style: JsonStyle) -> Outcome {
    let mut writer = JsonWriter { out: Vec::new(), style };
    writer.value(value, 0)?;
    Ok(writer.out.into())
}

/// The JSON text being written.
struct JsonWriter {
    out: Vec<u8>,
    style: JsonStyle,
}

impl JsonWriter {
    fn value(&mut self, value: &Value, depth: usize) -> Result<(), Fault> {
        budget::visit(depth)?;
        budget::text(self.out.len())?;
        match value {
            Value::Nil | Value::Missing => self.put("null"),
            Value::List(list) if list.is_nil() => self.put("null"),
            Value::Map(map) if map.is_nil() => self.put("null"),
            Value::Bool(flag) => self.put(flag),
            Value::Float(number) if *number == 0.0 || (1e-6..1e21).contains(&number.abs()) => self.put(number),
            Value::Float(number) if number.is_finite() && number.abs() < 1.0 => self.put(format_args!("{number:e}")),
            Value::Float(number) if number.is_finite() => self.put(format!("{number:e}").replace('e', "e+")),
            Value::Str(text) => self.string(text)?,
            Value::Bytes(bytes) => self.string(BASE64.encode(bytes).as_bytes())?,
            Value::List(list) => self.collection(*b"[]", list.items().iter().map(|item| (None, item)), depth)?,
            Value::Map(map) => {
                self.collection(*b"{}", map.entries().iter().map(|(key, item)| (Some(&**key), item)), depth)?
            }
            Value::Struct(found) => match own_text(value) {
                Some(text) => self.value(&text?, depth)?,
                None => {
                    let fields = json_fields(found).map(|field| (Some(field.json_name.as_bytes()), &field.value));
                    self.collection(*b"{}", fields, depth)?;
                }
            },
            _ => self.put(value.as_integer().ok_or_else(|| unsupported(value))?),
        }
        Ok(())
    }

    fn put(&mut self, text: impl std::fmt::Display) {
        // Writing to a vector cannot fail.
        let _ = write!(self.out, "{text}");
    }

    fn collection<'a>(
        &mut self,
        [opening, closing]: [u8; 2],
        items: impl Iterator<Item = (Option<&'a [u8]>, &'a Value)>,
        depth: usize,
    ) -> Result<(), Fault> {
        self.out.push(opening);
        let mut is_empty = true;
        for (key, item) in items {
            if !std::mem::take(&mut is_empty) {
                self.out.push(b',');
            }
            self.start_line(depth + 1);
            if let Some(key) = key {
                self.string(key)?;
                self.out.extend_from_slice(if self.style == JsonStyle::Pretty { b": " } else { b":" });
            }
            self.value(item, depth + 1)?;
        }
        if !is_empty {
            self.start_line(depth);
        }
        self.out.push(closing);
        Ok(())
    }

    fn start_line(&mut self, depth: usize) {
        if self.style == JsonStyle::Pretty {
            self.out.push(b'\n');
            self.out.extend(std::iter::repeat_n(b' ', 2 * depth));
        }
    }

    fn string(&mut self, mut text: &[u8]) -> Result<(), Fault> {
        let escapes_html = self.style != JsonStyle::Raw;
        let is_plain = |byte: &&u8| match byte {
            b'<' | b'>' | b'&' => !escapes_html,
            b'"' | b'\\' => false,
            _ => (b' '..=0x7f).contains(*byte),
        };
        self.out.push(b'"');
        loop {
            let (plain, rest) = text.split_at(text.iter().take_while(is_plain).count());
            self.out.extend_from_slice(plain);
            let Some((c, length)) = first_rune(rest) else { break };
            match c {
                '"' | '\\' => self.out.extend([b'\\', rest[0]]),
                '\x08'..='\r' if c != '\x0b' => self.out.extend([b'\\', b"btn fr"[c as usize - 8]]),
                _ if length == 1 || c == '\u{2028}' || c == '\u{2029}' => {
                    self.put(format_args!("\\u{:04x}", u32::from(c)))
                }
                _ => self.out.extend_from_slice(&rest[..length]),
            }
            budget::text(self.out.len())?;
            text = &rest[length..];
        }
        self.out.push(b'"');
        Ok(())
    }
}
