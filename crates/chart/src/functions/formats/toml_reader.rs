//! TOML to values.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use toml_datetime::{Datetime, Offset};

use super::super::time::{Civil, Zone};
use crate::gotemplate::types::{ANY_LIST, ANY_MAP};
use crate::gotemplate::{Element, Fault, List, Map, Outcome, Type, Value, budget, literal};

/// What `[[name]]` makes.
static TABLE_LIST: Type = Type::plain("[]map[string]interface {}", Element::Other);

/// The parser's tree takes many times the size of its text, and the render's count does not see it.
const LONGEST: usize = 4 << 20;

fn invalid() -> Fault {
    Fault::inexact("invalid TOML, where it returns its parser's message as data")
}

pub fn read(text: &[u8]) -> Outcome {
    if text.len() > LONGEST {
        return Err(Fault::limit(format!("the text is longer than the limit of {} MiB", LONGEST >> 20)));
    }
    budget::spend(20 + text.len())?;
    let text = str::from_utf8(text).map_err(|_| invalid())?;
    table(text, DeTable::parse(text).map_err(|_| invalid())?.get_ref(), 0)
}

fn table(text: &str, table: &DeTable, depth: usize) -> Outcome {
    let entries = table.iter().map(|(key, item)| Ok((key.get_ref().as_bytes().into(), value(text, item, depth + 1)?)));
    Ok(Map::of(&ANY_MAP, entries.collect::<Result<Vec<_>, Fault>>()?).into())
}

fn value(text: &str, item: &Spanned<DeValue>, depth: usize) -> Outcome {
    budget::visit(depth)?;
    match item.get_ref() {
        DeValue::String(text) => Ok(text.as_bytes().into()),
        DeValue::Boolean(flag) => Ok((*flag).into()),
        DeValue::Integer(number) => {
            i64::from_str_radix(number.as_str(), number.radix()).map(Value::Int64).map_err(|_| invalid())
        }
        DeValue::Float(number) => literal::float(number.as_str()).map(Value::Float).ok_or_else(invalid),
        DeValue::Datetime(written) => time(written),
        DeValue::Table(inner) => table(text, inner, depth),
        DeValue::Array(items) => {
            let has_header = |item: &Spanned<DeValue>| item.get_ref().is_table() && !text[item.span()].starts_with('{');
            let of = if items.iter().any(has_header) { &TABLE_LIST } else { &ANY_LIST };
            Ok(List::of(of, items.iter().map(|item| value(text, item, depth + 1)).collect::<Result<_, _>>()?).into())
        }
    }
}

fn time(written: &Datetime) -> Outcome {
    let mut civil = Civil { month: 1, day: 1, ..Civil::default() };
    if let Some(date) = written.date {
        civil = Civil { year: date.year.into(), month: date.month.into(), day: date.day.into(), ..civil };
    }
    if let Some(time) = written.time {
        let (second, nanosecond) = (time.second.unwrap_or(0).into(), time.nanosecond.unwrap_or(0).into());
        civil = Civil { hour: time.hour.into(), minute: time.minute.into(), second, nanosecond, ..civil };
    }
    let local = |name: &str| Zone { name: name.to_owned(), offset: 0 };
    let zone = match written.offset {
        Some(Offset::Z | Offset::Custom { minutes: 0 }) => Zone::utc(),
        Some(Offset::Custom { minutes }) => Zone { name: String::new(), offset: i64::from(minutes) * 60 },
        None if written.time.is_none() => local("date-local"),
        None if written.date.is_none() => local("time-local"),
        None => local("datetime-local"),
    };
    civil.at(zone).into_value()
}
