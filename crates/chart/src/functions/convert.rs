//! Conversions between types, and questions about types. What cannot be converted becomes zero.

use std::num::IntErrorKind;

use super::{Function, lists, pure};
use crate::gotemplate::Param::{Any, String};
use crate::gotemplate::types::STRING_LIST;
use crate::gotemplate::{Fault, List, Outcome, Str, Value, budget, format, literal};

pub const FUNCTIONS: &[Function] = &[
    pure("int", &[Any], |args| Ok(Value::Int(to_int(&args[0])))),
    pure("int64", &[Any], |args| Ok(Value::Int64(to_int(&args[0])))),
    pure("float64", &[Any], |args| Ok(to_float(&args[0]).into())),
    pure("atoi", &[String], |args| Ok(Value::Int(decimal(args[0].as_bytes())))),
    pure("toDecimal", &[Any], from_octal),
    pure("toString", &[Any], |args| Ok(to_string(&args[0])?.into())),
    pure("toStrings", &[Any], |args| Ok(to_strings(&args[0])?.into())),
    pure("typeOf", &[Any], |args| Ok(args[0].shown_type().into_owned().into())),
    pure("kindOf", &[Any], |args| Ok(args[0].kind_name().into())),
    pure("typeIs", &[String, Any], |args| Ok((args[0].as_bytes() == args[1].shown_type().as_bytes()).into())),
    pure("kindIs", &[String, Any], |args| Ok((args[0].as_bytes() == args[1].kind_name().as_bytes()).into())),
    pure("typeIsLike", &[String, Any], type_is_like),
];

pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Bool(flag) => i64::from(*flag),
        Value::Float(number) => literal::truncate(*number),
        Value::Str(text) => {
            let number = literal::integer(without_zero_fraction(&text.lossy()));
            number.and_then(|number| number.try_into().ok()).unwrap_or(0)
        }
        Value::Named(_, of) if of.name == "time.Duration" => 0,
        _ => value.int(),
    }
}

/// `10.0` counts as an integer, and `10.5` does not.
fn without_zero_fraction(text: &str) -> &str {
    let tail = text.trim_end_matches(['0', '.']).len();
    text[tail..].rfind(".0").map_or(text, |point| &text[..tail + point])
}

pub fn to_float(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::Str(text) => literal::float(&text.lossy()).unwrap_or(0.0),
        Value::Uint64(number) => *number as f64,
        _ => to_int(value) as f64,
    }
}

/// A decimal integer. One that is too large becomes the nearest that fits.
pub fn decimal(text: &[u8]) -> i64 {
    match str::from_utf8(text).unwrap_or_default().parse::<i64>() {
        Ok(number) => number,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => i64::MAX,
        Err(error) if *error.kind() == IntErrorKind::NegOverflow => i64::MIN,
        Err(_) => 0,
    }
}

fn from_octal(args: &[Value]) -> Outcome {
    let text = format::print(args)?;
    Ok(Value::Int64(i64::from_str_radix(str::from_utf8(&text).unwrap_or_default(), 8).unwrap_or(0)))
}

pub fn to_string(value: &Value) -> Result<Str, Fault> {
    match value {
        Value::Str(text) | Value::Bytes(text) => Ok(text.clone()),
        _ => Ok(format::print(std::slice::from_ref(value))?.into()),
    }
}

/// A list of strings is returned itself, and not a copy. Nil items are left out.
pub fn to_strings(value: &Value) -> Result<List, Fault> {
    let list = match value {
        Value::List(list) if list.of.is(&STRING_LIST) => return Ok(list.clone()),
        Value::List(_) | Value::Bytes(_) => lists::list(value)?,
        _ => List::new(vec![value.clone()]),
    };
    let mut strings = Vec::with_capacity(list.len());
    for item in list.items().iter().filter(|item| !item.is_nil()) {
        budget::spend(1)?;
        strings.push(to_string(item)?.into());
    }
    Ok(List::of(&STRING_LIST, strings))
}

fn type_is_like(args: &[Value]) -> Outcome {
    let (wanted, name) = (args[0].as_bytes(), args[1].shown_type());
    Ok((wanted == name.as_bytes() || wanted == name.trim_start_matches('*').as_bytes()).into())
}
