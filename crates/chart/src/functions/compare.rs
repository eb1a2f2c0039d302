//! Equality and order, with Go's refusal to compare values of different kinds.

use std::cmp::Ordering;
use std::rc::Rc;

use super::{Function, pure};
use crate::gotemplate::Param::Any;
use crate::gotemplate::{Fault, Outcome, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    pure("eq", &[Any, Any], equals_any).then_any_number_of(Any),
    pure("ne", &[Any, Any], |args| Ok((!equal(&args[0], &args[1])?).into())),
    pure("lt", &[Any, Any], |args| Ok(order(args)?.is_lt().into())),
    pure("le", &[Any, Any], |args| Ok(order(args)?.is_le().into())),
    pure("gt", &[Any, Any], |args| Ok(order(args)?.is_gt().into())),
    pure("ge", &[Any, Any], |args| Ok(order(args)?.is_ge().into())),
    pure("deepEqual", &[Any, Any], |args| Ok(deep_equal(&args[0], &args[1], 0)?.into())),
];

fn equals_any(args: &[Value]) -> Outcome {
    for other in &args[1..] {
        if equal(&args[0], other)? {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn incompatible(a: &Value, b: &Value) -> Fault {
    format!("incompatible types for comparison: {} and {}", a.type_name(), b.type_name()).into()
}

fn is_nil(value: &Value) -> bool {
    match value {
        Value::List(list) => list.is_nil(),
        Value::Map(map) => map.is_nil(),
        _ => value.is_nil(),
    }
}

fn equal(a: &Value, b: &Value) -> Result<bool, Fault> {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => Ok(a == b),
        _ if a.as_integer().is_some() && b.as_integer().is_some() => Ok(a.as_integer() == b.as_integer()),
        _ if a.is_nil() || b.is_nil() => Ok(is_nil(a) && is_nil(b)),
        _ if a.kind_name() != b.kind_name() => Err(incompatible(a, b)),
        _ if is_nil(a) || is_nil(b) => Ok(is_nil(a) && is_nil(b)),
        (Value::Struct(a), Value::Struct(b)) if a.of.is_pointer() => Ok(Rc::ptr_eq(a, b)),
        (Value::List(_) | Value::Map(_) | Value::Bytes(_), _) => {
            Err(format!("values of type {} cannot be compared; use deepEqual", a.type_name()).into())
        }
        _ => deep_equal(a, b, 0),
    }
}

fn order(args: &[Value]) -> Result<Ordering, Fault> {
    match (&args[0], &args[1]) {
        (Value::Str(a), Value::Str(b)) => Ok(a.cmp(b)),
        // Go works out `gt` as "not `le`", so it holds for what is not a number.
        (Value::Float(a), Value::Float(b)) => Ok(a.partial_cmp(b).unwrap_or(Ordering::Greater)),
        (a, b) => a.as_integer().zip(b.as_integer()).map(|(a, b)| a.cmp(&b)).ok_or_else(|| incompatible(a, b)),
    }
}

/// Go's `reflect.DeepEqual`: the types must be the same too.
pub fn deep_equal(a: &Value, b: &Value, depth: usize) -> Result<bool, Fault> {
    budget::visit(depth)?;
    let all_equal = |pairs: &mut dyn Iterator<Item = (&Value, &Value)>| {
        for (a, b) in pairs {
            if !deep_equal(a, b, depth + 1)? {
                return Ok(false);
            }
        }
        Ok(true)
    };
    match (a, b) {
        (Value::Str(a), Value::Str(b)) | (Value::Bytes(a), Value::Bytes(b)) => {
            budget::spend(a.len().min(b.len()) / budget::BYTES_PER_STEP)?;
            Ok(a == b)
        }
        _ if a.type_name() != b.type_name() || is_nil(a) != is_nil(b) || a.length() != b.length() => Ok(false),
        (Value::Bool(a), Value::Bool(b)) => Ok(a == b),
        (Value::Float(a), Value::Float(b)) => Ok(a == b),
        (Value::Complex(a, i), Value::Complex(b, j)) => Ok(a == b && i == j),
        (Value::List(a), Value::List(b)) => all_equal(&mut a.items().iter().zip(b.items().iter())),
        (Value::Map(a), Value::Map(b)) if a.is(b) => Ok(true),
        (Value::Map(a), Value::Map(b)) => {
            let (a, b) = (a.entries(), b.entries());
            budget::spend(a.len())?;
            let has_same_keys = a.iter().zip(b.iter()).all(|(a, b)| a.0 == b.0);
            Ok(has_same_keys && all_equal(&mut a.iter().zip(b.iter()).map(|(a, b)| (&a.1, &b.1)))?)
        }
        (Value::Struct(a), Value::Struct(b)) => {
            all_equal(&mut a.fields().iter().zip(b.fields()).map(|(a, b)| (&a.value, &b.value)))
        }
        _ => Ok(a.as_integer() == b.as_integer()),
    }
}
