//! Functions on maps. `set` and `unset` change the map that they are given.

use super::convert::to_string;
use super::{Dice, Function, drawing, lists, pure};
use crate::gotemplate::Param::{self, Any, String};
use crate::gotemplate::types::ANY_MAP;
use crate::gotemplate::{Fault, List, Map, Outcome, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    pure("dict", &[], dict).then_any_number_of(Any),
    pure("get", &[Param::Map, String], |args| Ok(map(&args[0])?.get(args[1].as_bytes()).unwrap_or_else(|| "".into()))),
    pure("hasKey", &[Param::Map, String], |args| Ok(map(&args[0])?.has(args[1].as_bytes()).into())),
    pure("set", &[Param::Map, String, Any], set),
    pure("unset", &[Param::Map, String], unset),
    pure("pluck", &[String], pluck).then_any_number_of(Param::Map),
    pure("pick", &[Param::Map], pick).then_any_number_of(String),
    pure("omit", &[Param::Map], omit).then_any_number_of(String),
    pure("dig", &[Any, Any, Any], dig).then_any_number_of(Any),
    drawing("keys", &[], keys).then_any_number_of(Param::Map),
    drawing("values", &[Param::Map], values),
];

/// The value as a `map[string]interface {}`. A named type of map, such as that of `.Values`, is not one.
pub fn map(value: &Value) -> Result<&Map, Fault> {
    match value {
        Value::Map(map) if map.of.is(&ANY_MAP) => Ok(map),
        _ => Err(format!("expected {}; got {}", ANY_MAP.name, value.type_name()).into()),
    }
}

/// Counts a change to `map`, which may move all of its entries.
pub fn spend_on_change(map: &Map) -> Result<(), Fault> {
    budget::spend(1 + map.len() / 64)
}

fn dict(args: &[Value]) -> Outcome {
    let mut entries = Vec::with_capacity(args.len().div_ceil(2));
    for pair in args.chunks(2) {
        entries.push((to_string(&pair[0])?, pair.get(1).cloned().unwrap_or_else(|| "".into())));
    }
    Ok(Map::of(&ANY_MAP, entries).into())
}

fn set(args: &[Value]) -> Outcome {
    let map = map(&args[0])?;
    if map.is_nil() {
        return Err("the map is nil".into());
    }
    spend_on_change(map)?;
    map.insert(to_string(&args[1])?, args[2].clone());
    Ok(args[0].clone())
}

fn unset(args: &[Value]) -> Outcome {
    let map = map(&args[0])?;
    spend_on_change(map)?;
    map.remove(args[1].as_bytes());
    Ok(args[0].clone())
}

fn pluck(args: &[Value]) -> Outcome {
    lists::made(args[1..].iter().filter_map(|from| from.as_map()?.get(args[0].as_bytes())).collect())
}

fn pick(args: &[Value]) -> Outcome {
    let from = map(&args[0])?;
    let entries = args[1..].iter().filter_map(|key| Some((key.as_bytes().into(), from.get(key.as_bytes())?)));
    Ok(Map::of(&ANY_MAP, entries).into())
}

fn omit(args: &[Value]) -> Outcome {
    let entries = map(&args[0])?.entries();
    budget::spend(entries.len() * args.len() / 4)?;
    let kept = entries.iter().filter(|(key, _)| !args[1..].iter().any(|unwanted| unwanted.as_bytes() == &**key));
    Ok(Map::sorted(&ANY_MAP, kept.cloned().collect()).into())
}

/// The arguments are keys, a default and the map.
fn dig(args: &[Value]) -> Outcome {
    let (keys, last) = args.split_at(args.len() - 2);
    if let Some(key) = keys.iter().find(|key| !matches!(key, Value::Str(_))) {
        return Err(format!("a key must be a string; got {}", key.type_name()).into());
    }
    let mut found = last[1].clone();
    for key in keys {
        match map(&found)?.get(key.as_bytes()) {
            Some(inner) => found = inner,
            None => return Ok(last[0].clone()),
        }
    }
    Ok(found)
}

fn keys(dice: &mut Dice, args: &[Value]) -> Outcome {
    let mut keys = Vec::new();
    for arg in args {
        let start = keys.len();
        keys.extend(map(arg)?.entries().iter().map(|(key, _)| key.clone()));
        dice.map_order(&mut keys[start..]);
        budget::items(keys.len())?;
    }
    budget::spend(keys.len() / 4)?;
    Ok(List::strings(keys).into())
}

fn values(dice: &mut Dice, args: &[Value]) -> Outcome {
    let mut values: Vec<Value> = map(&args[0])?.entries().iter().map(|(_, value)| value.clone()).collect();
    dice.map_order(&mut values);
    lists::made(values)
}
