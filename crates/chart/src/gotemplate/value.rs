//! A Go value, with as much of its type as a template can see.

use std::borrow::Cow;
use std::rc::Rc;

use poolctl_base::yaml::{self, Node};

use super::types::{ANY_MAP, Method, Type};
use super::{List, Map, Str};
use crate::HelmVersion;
use crate::reads::{self, Watch};

/// A value in a template. Cloning is cheap, and a clone of a map is the same map.
#[derive(Clone, Default)]
pub enum Value {
    /// A nil in a list or a map. Asking it for a field is an error.
    #[default]
    Nil,
    /// What a nil becomes at the end of a pipeline. Its fields are missing too.
    Missing,
    Bool(bool),
    Int(i64),
    Int64(i64),
    Byte(u8),
    Uint64(u64),
    /// An integer type with methods, such as `time.Month`.
    Named(i64, &'static Type),
    Float(f64),
    Complex(f64, f64),
    Str(Str),
    Bytes(Str),
    List(List),
    Map(Map),
    Struct(Rc<Struct>),
}

/// A struct, or a pointer to one. Templates cannot change it.
pub struct Struct {
    pub of: &'static Type,
    fields: Vec<Field>,
    watch: Option<Watch>,
}

impl Struct {
    pub fn fields(&self) -> &[Field] {
        self.watch.inspect(|watch| watch(None));
        &self.fields
    }

    pub fn field(&self, name: &[u8]) -> Option<&Field> {
        self.watch.inspect(|watch| watch(Some(name)));
        self.fields.iter().find(|field| field.name.as_bytes() == name)
    }
}

/// One field of a struct.
#[derive(Clone)]
pub struct Field {
    /// A name in lower case is hidden from templates, as in Go.
    pub name: &'static str,
    pub value: Value,
    pub json_name: &'static str,
    pub omit_empty: bool,
}

impl Field {
    pub fn new(name: &'static str, value: impl Into<Value>) -> Self {
        Self { name, value: value.into(), json_name: name, omit_empty: false }
    }

    pub fn json(self, json_name: &'static str) -> Self {
        Self { json_name, ..self }
    }

    pub fn omit_empty(self) -> Self {
        Self { omit_empty: true, ..self }
    }

    pub fn is_exported(&self) -> bool {
        self.name.starts_with(|c: char| c.is_ascii_uppercase())
    }
}

/// The type that whole numbers get when they are read from YAML.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    Float,
    Int64,
}

/// Why a function or method failed. The executor adds the place.
#[derive(Debug)]
pub struct Fault {
    pub message: String,
    /// Helm would have gone on, so not even a function that swallows errors may hide this one.
    pub is_refusal: bool,
}

/// The result of a function or a method.
pub type Outcome = Result<Value, Fault>;

impl Fault {
    /// A limit was reached.
    pub fn limit(message: impl Into<String>) -> Self {
        Self { message: message.into(), is_refusal: true }
    }

    /// The message of an error that Helm would ignore. A refusal cannot be ignored.
    pub fn ignored(self) -> Result<String, Fault> {
        if self.is_refusal { Err(self) } else { Ok(self.message) }
    }

    /// Helm can do `what`, and poolctl cannot promise the same bytes.
    pub fn inexact(what: impl std::fmt::Display) -> Self {
        Self::limit(format!("{} Helm's output for {what}", crate::INEXACT))
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self { message, is_refusal: false }
    }
}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        message.to_owned().into()
    }
}

impl Value {
    pub fn structure(of: &'static Type, fields: Vec<Field>) -> Self {
        Value::Struct(Rc::new(Struct { of, fields, watch: None }))
    }

    /// A struct of which `watch` hears every field that is read.
    pub fn watched(of: &'static Type, fields: Vec<Field>, watch: Watch) -> Self {
        Value::Struct(Rc::new(Struct { of, fields, watch: Some(watch) }))
    }

    pub fn from_node(node: &Node, numbers: Numbers) -> Self {
        match &node.value {
            yaml::Value::Null => Value::Nil,
            yaml::Value::Bool(flag) => Value::Bool(*flag),
            yaml::Value::Int(number) if numbers == Numbers::Int64 => Value::Int64(*number),
            yaml::Value::Int(number) => Value::Float(*number as f64),
            yaml::Value::Float(number) => Value::Float(*number),
            yaml::Value::Str(text) => text.as_str().into(),
            yaml::Value::List(items) => {
                List::new(items.iter().map(|item| Self::from_node(item, numbers)).collect()).into()
            }
            yaml::Value::Map(map) => {
                let entries = map.iter().map(|(key, node)| (key.as_str().into(), Self::from_node(node, numbers)));
                Map::of(&ANY_MAP, entries).into()
            }
        }
    }

    /// The value as a list or a map holds it.
    pub fn stored(self) -> Self {
        match self {
            Value::Missing => Value::Nil,
            value => value,
        }
    }

    /// Whether this is nil without a type.
    pub fn is_nil(&self) -> bool {
        matches!(self, Value::Nil | Value::Missing)
    }

    /// The contents of a string or a byte slice; nothing for any other value.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Value::Str(text) | Value::Bytes(text) => text,
            _ => &[],
        }
    }

    pub fn as_map(&self) -> Option<&Map> {
        match self {
            Value::Map(map) => Some(map),
            _ => None,
        }
    }

    /// An integer of any type.
    pub fn as_integer(&self) -> Option<i128> {
        match *self {
            Value::Int(number) | Value::Int64(number) | Value::Named(number, _) => Some(number.into()),
            Value::Byte(number) => Some(number.into()),
            Value::Uint64(number) => Some(number.into()),
            _ => None,
        }
    }

    /// An argument that was checked to be an integer.
    pub fn int(&self) -> i64 {
        self.as_integer().unwrap_or_default() as i64
    }

    /// A struct's field, exported or not; nil if there is none.
    pub fn field(&self, name: &str) -> Value {
        let Value::Struct(found) = self else { return Value::Nil };
        found.field(name.as_bytes()).map(|field| field.value.clone()).unwrap_or_default()
    }

    pub fn method(&self, name: &[u8]) -> Option<&'static Method> {
        match self {
            Value::Named(_, of) => of.method(name),
            Value::List(list) => list.of.method(name),
            Value::Map(map) => map.of.method(name),
            Value::Struct(found) => found.of.method(name),
            _ => None,
        }
    }

    /// The length of a string, list or map.
    pub fn length(&self) -> Option<usize> {
        match self {
            Value::Str(text) | Value::Bytes(text) => Some(text.len()),
            Value::List(list) => Some(list.len()),
            Value::Map(map) => Some(map.len()),
            _ => None,
        }
    }

    /// Whether `if` takes its first branch. Sprig's `empty` is the opposite.
    pub fn is_true(&self) -> bool {
        match self {
            Value::Nil | Value::Missing => false,
            Value::Bool(flag) => *flag,
            Value::Float(number) => *number != 0.0,
            Value::Complex(real, imaginary) => *real != 0.0 || *imaginary != 0.0,
            Value::Struct(_) => true,
            Value::Str(_) | Value::Bytes(_) | Value::List(_) | Value::Map(_) => self.length() != Some(0),
            _ => self.as_integer() != Some(0),
        }
    }

    /// As `%T` prints it. Helm 3 has its own types in another package.
    pub fn shown_type(&self) -> Cow<'static, str> {
        match self.type_name() {
            name if name.contains("common.") && reads::helm() == HelmVersion::V3_19 => {
                name.replace("common.", "chartutil.").into()
            }
            name => name.into(),
        }
    }

    /// The name of its type in Helm 4.
    pub fn type_name(&self) -> &'static str {
        match self {
            Value::Nil | Value::Missing => "<nil>",
            Value::Named(_, of) => of.name,
            Value::Bytes(_) => "[]uint8",
            Value::List(list) => list.of.name,
            Value::Map(map) => map.of.name,
            Value::Struct(found) => found.of.name,
            _ => self.kind_name(),
        }
    }

    /// As `kindOf` prints it.
    pub fn kind_name(&self) -> &'static str {
        match self {
            Value::Nil | Value::Missing => "invalid",
            Value::Bool(_) => "bool",
            Value::Named(_, of) if of.name == "time.Duration" => "int64",
            Value::Int(_) | Value::Named(..) => "int",
            Value::Int64(_) => "int64",
            Value::Byte(_) => "uint8",
            Value::Uint64(_) => "uint64",
            Value::Float(_) => "float64",
            Value::Complex(..) => "complex128",
            Value::Str(_) => "string",
            Value::Bytes(_) | Value::List(_) => "slice",
            Value::Map(_) => "map",
            Value::Struct(found) if found.of.is_pointer() => "ptr",
            Value::Struct(_) => "struct",
        }
    }
}

macro_rules! value_from {
    ($($from:ty => $variant:ident),* $(,)?) => {$(
        impl From<$from> for Value {
            fn from(from: $from) -> Self {
                Value::$variant(from.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool,
    f64 => Float,
    &str => Str,
    &[u8] => Str,
    String => Str,
    Vec<u8> => Str,
    Str => Str,
    List => List,
    Map => Map,
}
