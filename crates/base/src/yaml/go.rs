//! How a Go template prints and quotes a value. This text reaches the hash.

use std::fmt::{Display, LowerExp, Write};

use super::{Node, Value};
use crate::text;

/// The shortest digits that read back the same, with an exponent from a million up.
pub fn float<F: Display + LowerExp>(number: F) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) if !(-4..6).contains(&power) => format!("{digits}e{power:+03}"),
        _ => number.to_string(),
    }
}

/// `{{ value }}`.
pub fn print(node: &Node) -> String {
    let inner = |node: &Node| if node.is_null() { "<nil>".to_owned() } else { print(node) };
    match &node.value {
        Value::Null => String::new(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => float(*number),
        Value::Str(text) => text.clone(),
        Value::List(items) => format!("[{}]", text::join(items.iter().map(inner), " ")),
        Value::Map(map) => {
            let mut entries: Vec<_> = map.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let pairs = entries.iter().map(|(key, node)| format!("{key}:{}", inner(node)));
            format!("map[{}]", text::join(pairs, " "))
        }
    }
}

/// `{{ text | quote }}`. The result is also a YAML string with the same contents.
pub fn quote(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'"' && byte != b'\\') {
        return ["\"", text, "\""].concat();
    }
    let mut quoted = String::with_capacity(text.len() + 2);
    quoted.push('"');
    for c in text.chars() {
        // Writing to a string cannot fail.
        let _ = match c {
            '"' | '\\' => write!(quoted, "\\{c}"),
            '\x07'..='\r' => write!(quoted, "\\{}", b"abtnvfr"[c as usize - 7] as char),
            '\0'..='\x1f' | '\x7f' => write!(quoted, "\\x{:02x}", c as u32),
            _ if is_printable(c) => quoted.write_char(c),
            ..='\u{ffff}' => write!(quoted, "\\u{:04x}", c as u32),
            _ => write!(quoted, "\\U{:08x}", c as u32),
        };
    }
    quoted.push('"');
    quoted
}

/// Go and Rust leave out the same Unicode categories, and Rust shows its table only by escaping.
pub fn is_printable(c: char) -> bool {
    // Not in first place, where Rust also escapes combining marks.
    c.is_ascii() || format!("a{c}").escape_debug().count() == 2
}
