//! A short cut for the schemas that most charts have.
//!
//! The full validator takes longer to start than a chart takes to render. This one knows only the common keywords,
//! and only ever says yes: another keyword, a malformed schema or a value that fails all go to the full validator.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use regex_lite::Regex;
use serde_json::Value;

/// The drafts in which the keywords below mean the same.
const DRAFTS: [&str; 4] = ["schema", "draft-07/schema", "draft/2019-09/schema", "draft/2020-12/schema"];

/// The other keywords of those drafts, besides the ones that start with `$`. A word that no draft has means nothing.
const OTHER_KEYWORDS: &str = "additionalItems contains contentEncoding contentMediaType contentSchema definitions \
    dependencies dependentRequired dependentSchemas else exclusiveMaximum exclusiveMinimum format id if maxContains \
    minContains multipleOf patternProperties prefixItems propertyNames then unevaluatedItems unevaluatedProperties \
    uniqueItems";

const TYPES: [&str; 7] = ["array", "boolean", "integer", "null", "number", "object", "string"];

/// A schema that has only the common keywords.
pub struct PlainSchema {
    rules: Vec<Rule>,
    patterns: Vec<Regex>,
}

/// What one keyword asks of a value.
enum Rule {
    Never,
    Type(Vec<&'static str>),
    Among(Vec<Value>),
    Number(RangeInclusive<f64>),
    /// The number of characters, items or keys in a value of this type.
    Size(&'static str, RangeInclusive<u64>),
    /// An index into `patterns`.
    Pattern(usize),
    Required(Vec<String>),
    Keys {
        named: HashMap<String, Vec<Rule>>,
        others: Vec<Rule>,
    },
    Items(Vec<Rule>),
    /// How many of these schemas must hold.
    Count(Vec<Vec<Rule>>, RangeInclusive<usize>),
}

impl PlainSchema {
    pub fn compile(schema: &Value) -> Option<Self> {
        if let Some(draft) = schema.get("$schema") {
            let address = draft.as_str()?.trim_end_matches('#');
            let path = address.strip_prefix("https://").or(address.strip_prefix("http://"))?;
            if !DRAFTS.contains(&path.strip_prefix("json-schema.org/")?) {
                return None;
            }
        }
        let mut patterns = Vec::new();
        let rules = compile(schema, true, &mut patterns)?;
        Some(Self { rules, patterns })
    }

    pub fn accepts(&self, value: &Value) -> bool {
        self.all_hold(&self.rules, value)
    }

    fn all_hold(&self, rules: &[Rule], value: &Value) -> bool {
        rules.iter().all(|rule| self.holds(rule, value))
    }

    fn holds(&self, rule: &Rule, value: &Value) -> bool {
        match (rule, value) {
            (Rule::Never, _) => false,
            (Rule::Type(names), _) => names.iter().any(|name| has_type(value, name)),
            (Rule::Among(choices), Value::Number(number)) => {
                choices.iter().any(|choice| choice.as_f64() == number.as_f64())
            }
            (Rule::Among(choices), _) => choices.contains(value),
            (Rule::Number(range), Value::Number(number)) => number.as_f64().is_some_and(|n| range.contains(&n)),
            (Rule::Size("string", range), Value::String(text)) => range.contains(&(text.chars().count() as u64)),
            (Rule::Size("array", range), Value::Array(items)) => range.contains(&(items.len() as u64)),
            (Rule::Size("object", range), Value::Object(map)) => range.contains(&(map.len() as u64)),
            (Rule::Pattern(index), Value::String(text)) => self.patterns[*index].is_match(text),
            (Rule::Required(keys), Value::Object(map)) => keys.iter().all(|key| map.contains_key(key)),
            (Rule::Keys { named, others }, Value::Object(map)) => {
                map.iter().all(|(key, value)| self.all_hold(named.get(key).unwrap_or(others), value))
            }
            (Rule::Items(rules), Value::Array(items)) => items.iter().all(|item| self.all_hold(rules, item)),
            (Rule::Count(schemas, range), _) => {
                range.contains(&schemas.iter().filter(|rules| self.all_hold(rules, value)).count())
            }
            // The remaining rules say nothing about values of another type.
            _ => true,
        }
    }
}

fn has_type(value: &Value, name: &str) -> bool {
    match value {
        Value::Null => name == "null",
        Value::Bool(_) => name == "boolean",
        Value::Number(number) => {
            name == "number" || (name == "integer" && number.as_f64().is_some_and(|number| number.fract() == 0.0))
        }
        Value::String(_) => name == "string",
        Value::Array(_) => name == "array",
        Value::Object(_) => name == "object",
    }
}

fn compile(schema: &Value, is_root: bool, patterns: &mut Vec<Regex>) -> Option<Vec<Rule>> {
    if let Some(allowed) = schema.as_bool() {
        return Some(if allowed { Vec::new() } else { vec![Rule::Never] });
    }
    let mut rules = Vec::new();
    let mut named = HashMap::new();
    let mut others = Vec::new();
    for (keyword, argument) in schema.as_object()? {
        match keyword.as_str() {
            "$schema" if is_root => {}
            "title" | "description" | "$comment" => drop(argument.as_str()?),
            "deprecated" | "readOnly" | "writeOnly" => drop(argument.as_bool()?),
            "examples" => drop(argument.as_array()?),
            "properties" => {
                for (key, schema) in argument.as_object()? {
                    named.insert(key.clone(), compile(schema, false, patterns)?);
                }
            }
            "additionalProperties" => others = compile(argument, false, patterns)?,
            "items" => rules.push(Rule::Items(compile(argument, false, patterns)?)),
            "not" => rules.push(Rule::Count(vec![compile(argument, false, patterns)?], 0..=0)),
            "allOf" | "anyOf" | "oneOf" => {
                let schemas = argument.as_array()?.iter().map(|schema| compile(schema, false, patterns));
                let schemas: Vec<_> = schemas.collect::<Option<_>>()?;
                let range = match (keyword.as_str(), schemas.len()) {
                    (_, 0) => return None,
                    ("allOf", all) => all..=all,
                    ("anyOf", all) => 1..=all,
                    _ => 1..=1,
                };
                rules.push(Rule::Count(schemas, range));
            }
            "pattern" => rules.push(Rule::Pattern(pattern_index(argument.as_str()?, patterns)?)),
            "type" => rules.push(Rule::Type(type_names(argument)?)),
            "required" => {
                let keys = distinct(argument)?.iter().map(|key| key.as_str().map(str::to_owned));
                rules.push(Rule::Required(keys.collect::<Option<_>>()?));
            }
            "enum" => rules.push(choices(distinct(argument)?)?),
            "const" => rules.push(choices(std::slice::from_ref(argument))?),
            "minimum" => rules.push(Rule::Number(argument.as_f64()?..=f64::INFINITY)),
            "maximum" => rules.push(Rule::Number(f64::NEG_INFINITY..=argument.as_f64()?)),
            "minLength" => rules.push(Rule::Size("string", argument.as_u64()?..=u64::MAX)),
            "maxLength" => rules.push(Rule::Size("string", 0..=argument.as_u64()?)),
            "minItems" => rules.push(Rule::Size("array", argument.as_u64()?..=u64::MAX)),
            "maxItems" => rules.push(Rule::Size("array", 0..=argument.as_u64()?)),
            "minProperties" => rules.push(Rule::Size("object", argument.as_u64()?..=u64::MAX)),
            "maxProperties" => rules.push(Rule::Size("object", 0..=argument.as_u64()?)),
            "default" => {}
            other if other.starts_with('$') || OTHER_KEYWORDS.split(' ').any(|known| known == other) => return None,
            _ => {}
        }
    }
    if !named.is_empty() || !others.is_empty() {
        rules.push(Rule::Keys { named, others });
    }
    Some(rules)
}

fn pattern_index(pattern: &str, patterns: &mut Vec<Regex>) -> Option<usize> {
    if let Some(index) = patterns.iter().position(|known| known.as_str() == pattern) {
        return Some(index);
    }
    // The full validator counts spaces and words outside ASCII too.
    if [r"\s", r"\S", r"\b", r"\B"].iter().any(|class| pattern.contains(class)) {
        return None;
    }
    patterns.push(Regex::new(pattern).ok()?);
    Some(patterns.len() - 1)
}

fn type_names(argument: &Value) -> Option<Vec<&'static str>> {
    let names = if argument.is_string() { std::slice::from_ref(argument) } else { distinct(argument)? };
    if names.is_empty() {
        return None;
    }
    names.iter().map(|name| TYPES.into_iter().find(|known| name == known)).collect()
}

/// Numbers are compared as floats, which is exact for small ones. Other scalars are compared as written.
fn choices(values: &[Value]) -> Option<Rule> {
    let is_simple = |value: &Value| match value {
        Value::Number(number) => number.as_f64().is_some_and(|number| number.abs() < 1e15) && !value.is_f64(),
        other => !other.is_array() && !other.is_object(),
    };
    (!values.is_empty() && values.iter().all(is_simple)).then(|| Rule::Among(values.to_vec()))
}

/// The items of a list in which none is repeated. A long list is left to the full validator.
fn distinct(argument: &Value) -> Option<&[Value]> {
    let items = argument.as_array()?;
    let is_first = |(index, item): (usize, &Value)| !items[..index].contains(item);
    (items.len() <= 200 && items.iter().enumerate().all(is_first)).then_some(items)
}

#[cfg(test)]
mod tests;
