//! Functions on lists. Whatever the type of their argument, nearly all return a `[]interface {}`.

use super::compare::deep_equal;
use super::convert::{to_int, to_string, to_strings};
use super::{Function, pure};
use crate::gotemplate::Param::{Any, Int};
use crate::gotemplate::types::ANY_LIST;
use crate::gotemplate::{Element, Fault, List, Outcome, Type, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    pure("list", &[], |args| made(args.to_vec())).then_any_number_of(Any),
    pure("append", &[Any, Any], |args| made([&list(&args[0])?.items(), &args[1..]].concat())),
    pure("prepend", &[Any, Any], |args| made([&args[1..], &list(&args[0])?.items()].concat())),
    pure("concat", &[], concat).then_any_number_of(Any),
    pure("first", &[Any], |args| Ok(list(&args[0])?.get(0).unwrap_or_default())),
    pure("last", &[Any], |args| Ok(list(&args[0])?.items().last().cloned().unwrap_or_default())),
    pure("rest", &[Any], |args| remainder(list(&args[0])?.items().split_first())),
    pure("initial", &[Any], |args| remainder(list(&args[0])?.items().split_last())),
    pure("reverse", &[Any], |args| made(list(&args[0])?.items().iter().rev().cloned().collect())),
    pure("compact", &[Any], |args| keep(&args[0], |item, _| Ok(item.is_true()))),
    pure("uniq", &[Any], unique),
    pure("without", &[Any], |args| keep(&args[0], |item, _| Ok(!has(&args[1..], item)?))).then_any_number_of(Any),
    pure("has", &[Any, Any], |args| Ok((!args[1].is_nil() && has(&list(&args[1])?.items(), &args[0])?).into())),
    pure("slice", &[Any], slice).then_any_number_of(Any),
    pure("chunk", &[Int, Any], chunk),
    pure("sortAlpha", &[Any], sort),
];

static LIST_LIST: Type = Type::plain("[][]interface {}", Element::Other);

/// The argument as a list, if it is any kind of slice.
pub fn list(value: &Value) -> Result<List, Fault> {
    match value {
        Value::List(list) => Ok(list.clone()),
        Value::Bytes(bytes) => {
            budget::items(bytes.len())?;
            budget::spend(bytes.len())?;
            Ok(List::new(bytes.iter().copied().map(Value::Byte).collect()))
        }
        _ => Err(format!("expected a list; got {}", value.type_name()).into()),
    }
}

pub fn made(items: Vec<Value>) -> Outcome {
    budget::items(items.len())?;
    budget::spend(items.len() / 4)?;
    Ok(List::new(items).into())
}

fn concat(args: &[Value]) -> Outcome {
    let mut items = Vec::new();
    for arg in args {
        items.extend_from_slice(&list(arg)?.items());
        budget::items(items.len())?;
    }
    if items.is_empty() { Ok(List::nil(&ANY_LIST).into()) } else { made(items) }
}

fn remainder(split: Option<(&Value, &[Value])>) -> Outcome {
    match split {
        Some((_, others)) => made(others.to_vec()),
        None => Ok(List::nil(&ANY_LIST).into()),
    }
}

/// The items that `wanted` accepts. It is also shown those that were kept so far.
fn keep(from: &Value, mut wanted: impl FnMut(&Value, &[Value]) -> Result<bool, Fault>) -> Outcome {
    let mut kept = Vec::new();
    for item in list(from)?.items().iter() {
        budget::spend(1)?;
        if wanted(item, &kept)? {
            kept.push(item.clone());
        }
    }
    made(kept)
}

fn unique(args: &[Value]) -> Outcome {
    #[expect(clippy::mutable_key_type, reason = "a file that is read late has one value all the same")]
    let mut strings = foldhash::HashSet::default();
    keep(&args[0], |item, kept| match item {
        Value::Str(text) => budget::spend(text.len() / budget::BYTES_PER_STEP).map(|()| strings.insert(text.clone())),
        _ => Ok(!has(kept, item)?),
    })
}

fn has(items: &[Value], wanted: &Value) -> Result<bool, Fault> {
    for item in items {
        if deep_equal(item, wanted, 0)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Sprig's, which hides Go's: it takes no string, keeps the list's type, and gives nil for an empty list.
fn slice(args: &[Value]) -> Outcome {
    let list = list(&args[0])?;
    let items = list.items();
    if items.is_empty() {
        return Ok(Value::Nil);
    }
    let bound = |index: usize, otherwise| args.get(index).map_or(otherwise, |bound| to_int(bound) as usize);
    let range = bound(1, 0)..bound(2, items.len());
    items.get(range.clone()).ok_or("the bounds are out of range")?;
    Ok(match &args[0] {
        Value::Bytes(bytes) => {
            budget::spend(range.len() / 4)?;
            Value::Bytes(bytes[range].into())
        }
        _ => list.part(range).into(),
    })
}

fn chunk(args: &[Value]) -> Outcome {
    let (size, list) = (args[0].int(), list(&args[1])?);
    let items = list.items();
    let chunks = match (size, items.len()) {
        // Sprig's arithmetic lets a few negative sizes through.
        (1.., _) | (..=-2, 1) => items.chunks(size.unsigned_abs() as usize).map(|chunk| made(chunk.to_vec())).collect(),
        (..=-1, length @ 2..) if length as u64 - 1 <= size.unsigned_abs() => Ok(Vec::new()),
        _ => Err("the size must be positive".into()),
    };
    budget::spend(items.len())?;
    Ok(List::of(&LIST_LIST, chunks?).into())
}

/// A list of strings is sorted in place, as in Sprig.
fn sort(args: &[Value]) -> Outcome {
    if args[0].is_nil() {
        return Ok(List::strings([to_string(&args[0])?]).into());
    }
    let strings = to_strings(&args[0])?;
    let size: usize = strings.items().iter().map(|item| 1 + item.as_bytes().len() / budget::BYTES_PER_STEP).sum();
    budget::spend(size * (1 + strings.len().max(1).ilog2() as usize / 2))?;
    strings.sort();
    Ok(strings.into())
}
