//! Merging and copying maps. A merge shares what it takes over, so charts copy first.

use std::rc::Rc;

use super::compare::deep_equal;
use super::{Function, dicts, pure, semver};
use crate::gotemplate::{Element, Fault, List, Map, Outcome, Param, Value, budget};

pub const FUNCTIONS: &[Function] =
    &[
        pure("merge", &[Param::Map], |args| merge_all(args, Winner::Target)).then_any_number_of(Param::Map),
        pure("mergeOverwrite", &[Param::Map], |args| merge_all(args, Winner::Source)).then_any_number_of(Param::Map),
        pure("deepCopy", &[Param::Any], |args| {
            if args[0].is_nil() { Err("cannot copy nil".into()) } else { copy(&args[0], 0) }
        }),
    ];

/// Which side keeps a key that both have. An empty value in the target never does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Winner {
    Target,
    Source,
}

fn merge_all(args: &[Value], winner: Winner) -> Outcome {
    let mut target = dicts::map(&args[0])?.clone();
    for source in &args[1..] {
        let source = dicts::map(source)?;
        if target.is_nil() && !source.is_nil() {
            target = Map::new();
        }
        merge(&target, source, winner, 0)?;
    }
    Ok(target.into())
}

fn merge(target: &Map, source: &Map, winner: Winner, depth: usize) -> Result<(), Fault> {
    budget::visit(depth)?;
    if target.is(source) || target.is_nil() {
        return Ok(());
    }
    // The target may be inside the source, and so change it.
    let entries = source.entries().to_vec();
    for (key, new) in entries {
        dicts::spend_on_change(target)?;
        let old = target.get(&key).unwrap_or_default();
        let replaces = match (&old, &new) {
            (_, Value::Nil) => winner == Winner::Source,
            (Value::Map(old), Value::Map(new)) => {
                merge(old, new, winner, depth + 1)?;
                old.len() == 0
            }
            (Value::Struct(a), Value::Struct(b))
                if !Rc::ptr_eq(a, b) && a.of.is_pointer() && !deep_equal(&old, &new, 0)? =>
            {
                return Err(Fault::inexact(format!("a merge into a {}", a.of.name)));
            }
            _ => winner == Winner::Source || !old.is_true(),
        };
        if !replaces {
            continue;
        }
        match (target.of.element, source.of.element) {
            (Element::Any, _) | (Element::String, Element::String) => target.insert(key, new),
            _ => return Err(Fault::inexact(format!("a merge into a {}", target.of.name))),
        }
    }
    Ok(())
}

/// What no template can change is shared: strings, structs, and the chart's files.
fn copy(value: &Value, depth: usize) -> Outcome {
    match value {
        Value::Map(map) if !map.is_nil() && map.of.element != Element::Bytes => {
            budget::visit(depth)?;
            budget::spend(map.len() / 4)?;
            let mut entries = map.entries().to_vec();
            entries.iter_mut().try_for_each(|(_, value)| replace_with_copy(value, depth + 1))?;
            Ok(Map::sorted(map.of, entries).into())
        }
        Value::List(list) if list.len() > 0 => {
            budget::visit(depth)?;
            budget::spend(list.len() / 4)?;
            let mut items = list.items().to_vec();
            items.iter_mut().try_for_each(|item| replace_with_copy(item, depth + 1))?;
            Ok(List::of(list.of, items).into())
        }
        // Only exported fields are copied, and a version has none.
        Value::Struct(found) if semver::is_version(found.of) => Ok(semver::to_value(Default::default(), found.of)),
        _ => Ok(value.clone()),
    }
}

fn replace_with_copy(value: &mut Value, depth: usize) -> Result<(), Fault> {
    if matches!(value, Value::Map(_) | Value::List(_) | Value::Struct(_)) {
        *value = copy(value, depth)?;
    }
    Ok(())
}
