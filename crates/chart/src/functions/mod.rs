//! The functions that a chart may call: Go's own, Sprig's and Helm's.
//!
//! Each file has a table of functions with their Go signatures. The executor checks the arguments against those
//! before a call, so a function may take their number and types for granted.

mod arithmetic;
mod builtins;
mod cases;
mod chance;
mod compare;
mod convert;
mod crypto;
mod dicts;
mod encodings;
mod formats;
mod lists;
mod merge;
mod paths;
mod regexp;
mod semver;
mod strings;
mod time;
mod urls;

use std::sync::LazyLock;

pub use chance::Dice;
pub use formats::{to_yaml, to_yaml_document};
pub use regexp::Patterns;

use super::HelmVersion;
use super::gotemplate::{Outcome, Param, Value};

/// A function that templates can call, with its Go signature.
pub struct Function {
    pub name: &'static str,
    pub params: &'static [Param],
    /// The type of any further arguments, if it takes them.
    pub rest: Option<Param>,
    pub body: Body,
    /// The first Helm that has it.
    pub since: HelmVersion,
}

/// What a function does, by what it needs besides its arguments.
#[derive(Clone, Copy)]
pub enum Body {
    Pure(fn(&[Value]) -> Outcome),
    /// It may draw random values or read the clock.
    Chance(fn(&mut Dice, &[Value]) -> Outcome),
    /// As `Chance`, and a real result takes a large part of a second.
    Slow(fn(&mut Dice, &[Value]) -> Outcome),
    /// It compiles a regular expression.
    Pattern(fn(&mut Patterns, &[Value]) -> Outcome),
    /// `and` or `or`: it evaluates its arguments up to the first with this truth.
    StopsAt(bool),
    Include,
    Tpl,
    Lookup,
}

impl Function {
    const fn new(name: &'static str, params: &'static [Param], body: Body) -> Self {
        Self { name, params, rest: None, body, since: HelmVersion::V3_19 }
    }

    const fn since(self, since: HelmVersion) -> Self {
        Self { since, ..self }
    }

    const fn then_any_number_of(self, rest: Param) -> Self {
        Self { rest: Some(rest), ..self }
    }
}

const fn pure(name: &'static str, params: &'static [Param], call: fn(&[Value]) -> Outcome) -> Function {
    Function::new(name, params, Body::Pure(call))
}

const fn drawing(name: &'static str, params: &'static [Param], call: fn(&mut Dice, &[Value]) -> Outcome) -> Function {
    Function::new(name, params, Body::Chance(call))
}

const fn slow(name: &'static str, params: &'static [Param], call: fn(&mut Dice, &[Value]) -> Outcome) -> Function {
    Function::new(name, params, Body::Slow(call))
}

const TABLES: &[&[Function]] = &[
    arithmetic::FUNCTIONS,
    builtins::FUNCTIONS,
    cases::FUNCTIONS,
    chance::FUNCTIONS,
    compare::FUNCTIONS,
    convert::FUNCTIONS,
    crypto::FUNCTIONS,
    dicts::FUNCTIONS,
    encodings::FUNCTIONS,
    formats::FUNCTIONS,
    lists::FUNCTIONS,
    merge::FUNCTIONS,
    paths::FUNCTIONS,
    regexp::FUNCTIONS,
    semver::FUNCTIONS,
    strings::FUNCTIONS,
    time::FUNCTIONS,
    urls::FUNCTIONS,
];

/// Other names of functions. Most `must…` forms are here, as a template fails on a panic just as on an error.
const ALIASES: &[(&str, &str)] = &[
    ("biggest", "max"),
    ("date_in_zone", "dateInZone"),
    ("date_modify", "dateModify"),
    ("must_date_modify", "mustDateModify"),
    ("mustAppend", "append"),
    ("mustChunk", "chunk"),
    ("mustCompact", "compact"),
    ("mustDeepCopy", "deepCopy"),
    ("mustFirst", "first"),
    ("mustHas", "has"),
    ("mustInitial", "initial"),
    ("mustLast", "last"),
    ("mustMerge", "merge"),
    ("mustMergeOverwrite", "mergeOverwrite"),
    ("mustPrepend", "prepend"),
    ("mustPush", "append"),
    ("mustRegexFind", "regexFind"),
    ("mustRegexFindAll", "regexFindAll"),
    ("mustRegexReplaceAll", "regexReplaceAll"),
    ("mustRegexReplaceAllLiteral", "regexReplaceAllLiteral"),
    ("mustRegexSplit", "regexSplit"),
    ("mustRest", "rest"),
    ("mustReverse", "reverse"),
    ("mustSlice", "slice"),
    ("mustToRawJson", "toRawJson"),
    ("mustUniq", "uniq"),
    ("mustWithout", "without"),
    ("osBase", "base"),
    ("osClean", "clean"),
    ("osDir", "dir"),
    ("osExt", "ext"),
    ("osIsAbs", "isAbs"),
    ("push", "append"),
    ("trimall", "trimAll"),
    ("tuple", "list"),
];

static BY_NAME: LazyLock<foldhash::HashMap<&str, &Function>> = LazyLock::new(|| {
    let mut by_name: foldhash::HashMap<_, _> = all().map(|function| (function.name, function)).collect();
    for (alias, name) in ALIASES {
        by_name.insert(alias, by_name[name]);
    }
    by_name
});

fn all() -> impl Iterator<Item = &'static Function> {
    TABLES.iter().copied().flatten()
}

pub fn find(name: &str) -> Option<&'static Function> {
    BY_NAME.get(name).copied()
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    all().map(|function| function.name).chain(ALIASES.iter().map(|(alias, _)| *alias))
}
