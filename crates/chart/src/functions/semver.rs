//! `semver` and `semverCompare`, and a version as a value in a template.

use std::cmp::Ordering;

use poolctl_base::semver::{Constraints, Semver};

use super::{Function, pure};
use crate::gotemplate::{Element, Fault, Field, Method, Outcome, Param, Type, Value, budget};

pub const FUNCTIONS: &[Function] = &[
    pure("semver", &[Param::String], |args| Ok(to_value(version(&args[0])?, &POINTER))),
    pure("semverCompare", &[Param::String, Param::String], compare),
];

fn version(text: &Value) -> Result<Semver, Fault> {
    str::from_utf8(text.as_bytes()).ok().and_then(Semver::parse).ok_or_else(|| "invalid semantic version".into())
}

fn compare(args: &[Value]) -> Outcome {
    budget::spend(10)?;
    let constraints = str::from_utf8(args[0].as_bytes()).ok().and_then(Constraints::parse);
    Ok(constraints.ok_or("invalid version constraint")?.allow(&version(&args[1])?).into())
}

/// What `semver` returns.
static POINTER: Type = Type { name: "*semver.Version", element: Element::Other, methods: &METHODS };
/// What `IncMinor` and the like return. It lacks the methods that take a pointer.
static PLAIN: Type = Type { name: "semver.Version", element: Element::Other, methods: METHODS.split_at(12).0 };

const OTHER: &[Param] = &[Param::Named("*semver.Version")];

const METHODS: [Method; 19] = [
    Method { name: "String", params: &[], call: text },
    Method {
        name: "MarshalText",
        params: &[],
        call: |this, args| Ok(Value::Bytes(text(this, args)?.as_bytes().into())),
    },
    Method { name: "Major", params: &[], call: |this, _| Ok(this.field("major")) },
    Method { name: "Minor", params: &[], call: |this, _| Ok(this.field("minor")) },
    Method { name: "Patch", params: &[], call: |this, _| Ok(this.field("patch")) },
    Method { name: "Prerelease", params: &[], call: |this, _| Ok(this.field("pre")) },
    Method { name: "Metadata", params: &[], call: |this, _| Ok(this.field("metadata")) },
    Method { name: "IncMajor", params: &[], call: |this, _| next(this, 0) },
    Method { name: "IncMinor", params: &[], call: |this, _| next(this, 1) },
    Method { name: "IncPatch", params: &[], call: |this, _| next(this, 2) },
    Method { name: "SetPrerelease", params: &[Param::String], call: |this, args| relabel(this, Some(&args[0]), None) },
    Method { name: "SetMetadata", params: &[Param::String], call: |this, args| relabel(this, None, Some(&args[0])) },
    Method { name: "Original", params: &[], call: |this, _| Ok(this.field("original")) },
    Method { name: "Compare", params: OTHER, call: |this, args| Ok(Value::Int(order(this, args) as i64)) },
    Method { name: "Equal", params: OTHER, call: |this, args| Ok(order(this, args).is_eq().into()) },
    Method { name: "LessThan", params: OTHER, call: |this, args| Ok(order(this, args).is_lt().into()) },
    Method { name: "LessThanEqual", params: OTHER, call: |this, args| Ok(order(this, args).is_le().into()) },
    Method { name: "GreaterThan", params: OTHER, call: |this, args| Ok(order(this, args).is_gt().into()) },
    Method { name: "GreaterThanEqual", params: OTHER, call: |this, args| Ok(order(this, args).is_ge().into()) },
];

pub fn is_version(of: &Type) -> bool {
    of.is(&POINTER) || of.is(&PLAIN)
}

pub fn to_value(version: Semver, of: &'static Type) -> Value {
    let fields = vec![
        Field::new("major", Value::Uint64(version.major)),
        Field::new("minor", Value::Uint64(version.minor)),
        Field::new("patch", Value::Uint64(version.patch)),
        Field::new("pre", version.prerelease),
        Field::new("metadata", version.metadata),
        Field::new("original", version.original),
    ];
    Value::structure(of, fields)
}

fn from_value(value: &Value) -> Semver {
    let [major, minor, patch] = ["major", "minor", "patch"].map(|name| value.field(name).int() as u64);
    let [prerelease, metadata, original] =
        ["pre", "metadata", "original"].map(|name| String::from_utf8_lossy(value.field(name).as_bytes()).into_owned());
    Semver { major, minor, patch, prerelease, metadata, original }
}

fn text(this: &Value, _: &[Value]) -> Outcome {
    Ok(from_value(this).to_string().into())
}

fn order(this: &Value, args: &[Value]) -> Ordering {
    from_value(this).compare(&from_value(&args[0]))
}

fn relabel(this: &Value, prerelease: Option<&Value>, metadata: Option<&Value>) -> Outcome {
    let mut version = from_value(this);
    for (labels, given) in [(&mut version.prerelease, prerelease), (&mut version.metadata, metadata)] {
        if let Some(given) = given {
            *labels = String::from_utf8_lossy(given.as_bytes()).into_owned();
        }
    }
    let prefix = if version.original.starts_with('v') { "v" } else { "" };
    match Semver::parse(&format!("{prefix}{version}")) {
        Some(read) if read.prerelease == version.prerelease => Ok(to_value(read, &PLAIN)),
        _ => Err("invalid labels".into()),
    }
}

/// Raises one of the three numbers. The next patch of a prerelease is its own release.
fn next(this: &Value, raised: usize) -> Outcome {
    let version = from_value(this);
    let mut numbers = version.numbers();
    if raised < 2 || version.prerelease.is_empty() {
        numbers[raised] = numbers[raised].checked_add(1).ok_or("the number overflows")?;
        numbers[raised + 1..].fill(0);
    }
    let [major, minor, patch] = numbers;
    let prefix = if version.original.starts_with('v') { "v" } else { "" };
    let original = format!("{prefix}{major}.{minor}.{patch}");
    Ok(to_value(Semver { major, minor, patch, original, ..Semver::default() }, &PLAIN))
}
