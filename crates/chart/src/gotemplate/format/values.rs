//! Prints any value under any verb, and walks lists, maps and structs.

use super::super::string::push_rune;
use super::super::{Fault, Struct, Value, budget};
use super::{Directive, Formatted, numbers, strings};

/// Prints an argument of `printf`.
pub fn argument(out: &mut Vec<u8>, value: &Value, directive: Directive) -> Formatted {
    match (directive.verb, value) {
        ('T', Value::Nil) => directive.pad(out, b"<nil>"),
        ('T', _) => strings::plain(out, value.shown_type().as_bytes(), directive),
        ('p', _) if matches!(value.kind_name(), "map" | "slice" | "ptr") => return Err(address()),
        ('p' | 'w', _) => bad_verb(out, value, directive, 0)?,
        _ => print(out, value, directive, 0)?,
    }
    budget::text(out.len())
}

fn address() -> Fault {
    Fault::inexact("a pointer, which Go prints as an address in memory")
}

pub fn print(out: &mut Vec<u8>, value: &Value, directive: Directive, depth: usize) -> Formatted {
    budget::visit(depth)?;
    budget::text(out.len())?;
    if directive.uses_methods
        && let Some(method) = value.method(b"String")
        && !method.name.starts_with('*')
    {
        if directive.go_syntax && value.type_name() == "time.Time" {
            return Err(Fault::inexact("a time under %#v"));
        }
        if !directive.go_syntax && strings::print(out, (method.call)(value, &[])?.as_bytes(), directive) {
            return Ok(());
        }
    }
    let fits = match value {
        // Inside a list or a map, nil is printed whatever the verb, and is not padded.
        Value::Nil | Value::Missing if depth > 0 => {
            out.extend_from_slice(if directive.go_syntax { b"interface {}(nil)" } else { b"<nil>" });
            true
        }
        Value::Nil | Value::Missing => word(out, "<nil>", "v", directive),
        Value::Bool(flag) => word(out, if *flag { "true" } else { "false" }, "vt", directive),
        Value::Int(number) | Value::Int64(number) | Value::Named(number, _) => {
            numbers::integer(out, (*number).into(), true, directive)
        }
        Value::Byte(number) => numbers::integer(out, (*number).into(), false, directive),
        Value::Uint64(number) => numbers::integer(out, (*number).into(), false, directive),
        Value::Float(number) => numbers::float(out, *number, directive),
        Value::Complex(real, imaginary) => numbers::complex(out, *real, *imaginary, directive),
        Value::Str(text) => strings::print(out, text, directive),
        Value::Bytes(bytes) if directive.verb != 'v' && strings::print(out, bytes, directive) => true,
        Value::Bytes(bytes) => {
            let name = if depth == 0 { "[]byte" } else { "[]uint8" };
            return sequence(out, name, bytes.iter().copied().map(Value::Byte), directive, depth);
        }
        Value::List(list) if directive.go_syntax && list.is_nil() => typed_nil(out, list.of.name),
        Value::Map(map) if directive.go_syntax && map.is_nil() => typed_nil(out, map.of.name),
        Value::List(list) => return sequence(out, list.of.name, list.items().iter().cloned(), directive, depth),
        Value::Map(map) => {
            let brackets = Delimiters::of(map.of.name, "map[", directive);
            return brackets.around(out, map.entries().iter(), |out, (key, value)| {
                print(out, &Value::Str(key.clone()), directive, depth + 1)?;
                out.push(b':');
                print(out, value, directive, depth + 1)
            });
        }
        Value::Struct(found) => {
            if found.of.is_pointer() {
                if depth > 0 {
                    return Err(address());
                }
                out.push(b'&');
            }
            return structure(out, found, directive, depth);
        }
    };
    if fits { Ok(()) } else { bad_verb(out, value, directive, depth) }
}

fn word(out: &mut Vec<u8>, word: &str, verbs: &str, directive: Directive) -> bool {
    let fits = verbs.contains(directive.verb);
    if fits {
        directive.pad(out, word.as_bytes());
    }
    fits
}

fn typed_nil(out: &mut Vec<u8>, name: &str) -> bool {
    out.extend_from_slice(name.as_bytes());
    out.extend_from_slice(b"(nil)");
    true
}

fn sequence(
    out: &mut Vec<u8>,
    name: &str,
    items: impl Iterator<Item = Value>,
    directive: Directive,
    depth: usize,
) -> Formatted {
    Delimiters::of(name, "[", directive).around(out, items, |out, item| print(out, &item, directive, depth + 1))
}

pub fn structure(out: &mut Vec<u8>, found: &Struct, directive: Directive, depth: usize) -> Formatted {
    if found.of.name == "time.Time" {
        return Err(address());
    }
    if found.of.name.contains("chart.Metadata") {
        return Err(Fault::inexact("Helm 3's .Chart as text"));
    }
    let brackets = Delimiters::of(found.of.name.trim_start_matches('*'), "{", directive);
    brackets.around(out, found.fields().iter(), |out, field| {
        if directive.names_fields || directive.go_syntax {
            out.extend_from_slice(field.name.as_bytes());
            out.push(b':');
        }
        print(out, &field.value, directive, depth + 1)
    })
}

/// What stands around and between the parts of a value.
struct Delimiters<'a> {
    name: &'a str,
    opening: &'static str,
    separator: &'static str,
}

impl<'a> Delimiters<'a> {
    fn of(name: &'a str, opening: &'static str, directive: Directive) -> Self {
        if directive.go_syntax {
            Self { name, opening: "{", separator: ", " }
        } else {
            Self { name: "", opening, separator: " " }
        }
    }

    fn around<T>(
        &self,
        out: &mut Vec<u8>,
        parts: impl Iterator<Item = T>,
        print: impl Fn(&mut Vec<u8>, T) -> Formatted,
    ) -> Formatted {
        out.extend_from_slice(self.name.as_bytes());
        out.extend_from_slice(self.opening.as_bytes());
        for (index, part) in parts.enumerate() {
            if index > 0 {
                out.extend_from_slice(self.separator.as_bytes());
            }
            print(out, part)?;
        }
        out.push(if self.opening == "{" { b'}' } else { b']' });
        Ok(())
    }
}

/// `%!d(string=text)`.
fn bad_verb(out: &mut Vec<u8>, value: &Value, directive: Directive, depth: usize) -> Formatted {
    out.extend_from_slice(b"%!");
    push_rune(out, directive.verb);
    out.push(b'(');
    with_type(out, value, Directive { verb: 'v', uses_methods: false, ..directive }, depth)?;
    out.push(b')');
    Ok(())
}

/// `string=text`.
pub fn with_type(out: &mut Vec<u8>, value: &Value, directive: Directive, depth: usize) -> Formatted {
    out.extend_from_slice(value.shown_type().as_bytes());
    if value.is_nil() {
        return Ok(());
    }
    out.push(b'=');
    print(out, value, directive, depth)
}
