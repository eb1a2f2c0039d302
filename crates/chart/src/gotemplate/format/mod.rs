//! Go's `fmt`: how values are printed, by default and by `printf`.

mod directives;
mod numbers;
mod strings;
mod values;

pub use directives::printf;
pub use numbers::shortest;
pub use strings::quote;

use super::{Fault, Value, budget};

type Formatted = Result<(), Fault>;

/// One directive of a format, such as `%-8.3f`.
#[derive(Clone, Copy, Default)]
struct Directive {
    verb: char,
    width: Option<usize>,
    precision: Option<usize>,
    plus: bool,
    minus: bool,
    sharp: bool,
    space: bool,
    zero: bool,
    /// `%+v`
    names_fields: bool,
    /// `%#v`
    go_syntax: bool,
    /// A value with a `String` method is printed by it. Not so in the report of a wrong verb.
    uses_methods: bool,
}

impl Directive {
    fn of(verb: char) -> Self {
        Self { verb, uses_methods: true, ..Self::default() }
    }

    /// Writes `text`, filled to the width.
    fn pad(&self, out: &mut Vec<u8>, text: &[u8]) {
        let Some(width) = self.width else { return out.extend_from_slice(text) };
        let missing = width.saturating_sub(super::string::runes(text).count());
        if self.minus {
            out.extend_from_slice(text);
            out.extend(std::iter::repeat_n(b' ', missing));
        } else {
            out.extend(std::iter::repeat_n(if self.zero { b'0' } else { b' ' }, missing));
            out.extend_from_slice(text);
        }
    }

    fn pad_with_spaces(&self, out: &mut Vec<u8>, text: &[u8]) {
        Self { zero: false, ..*self }.pad(out, text);
    }
}

/// `%v`.
pub fn plain(out: &mut Vec<u8>, value: &Value) -> Formatted {
    if let Value::Str(text) = value {
        out.extend_from_slice(text);
        return budget::text(out.len());
    }
    values::print(out, value, Directive::of('v'), 0)
}

/// `{{ value }}`. Unlike `%v`, it follows a pointer, and finds a `String` method that takes one.
pub fn action(value: &Value) -> Result<Vec<u8>, Fault> {
    let mut out = Vec::new();
    match (value.method(b"String"), value) {
        (Some(method), _) => plain(&mut out, &(method.call)(value, &[])?)?,
        (None, Value::Struct(found)) => values::structure(&mut out, found, Directive::of('v'), 0)?,
        (None, _) => plain(&mut out, value)?,
    }
    Ok(out)
}

/// `print`: a space stands between two values if neither is a string.
pub fn print(values: &[Value]) -> Result<Vec<u8>, Fault> {
    let mut out = Vec::new();
    let is_string = |index: usize| matches!(values[index], Value::Str(_));
    for (index, value) in values.iter().enumerate() {
        if index > 0 && !is_string(index) && !is_string(index - 1) {
            out.push(b' ');
        }
        plain(&mut out, value)?;
    }
    Ok(out)
}
