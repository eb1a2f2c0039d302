//! Go's types, as far as a template can tell them apart: by name, by element and by method.

use super::{Map, Outcome, Str, Value};

/// A list, map, struct or named integer type.
pub struct Type {
    /// As `%T` prints it. A leading `*` makes a struct a pointer.
    pub name: &'static str,
    pub element: Element,
    pub methods: &'static [Method],
}

/// The type of a list's items or a map's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Any,
    String,
    Bytes,
    Other,
}

/// A Go method that templates can call.
pub struct Method {
    /// A leading `*` marks a pointer receiver: templates find such a method on a field, and `printf` does not.
    pub name: &'static str,
    pub params: &'static [Param],
    /// Takes the receiver, and arguments that fit `params`.
    pub call: fn(&Value, &[Value]) -> Outcome,
}

/// The type of a parameter, which decides what a caller may pass and what a constant becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Param {
    Any,
    Bool,
    Int,
    Uint32,
    Float,
    String,
    /// `map[string]interface {}`
    Map,
    /// `[]interface {}`
    List,
    /// A struct or a named integer, by the name of its type.
    Named(&'static str),
}

impl Param {
    pub fn name(self) -> &'static str {
        match self {
            Param::Any => "interface {}",
            Param::Bool => "bool",
            Param::Int => "int",
            Param::Uint32 => "uint32",
            Param::Float => "float64",
            Param::String => "string",
            Param::Map => ANY_MAP.name,
            Param::List => ANY_LIST.name,
            Param::Named(name) => name,
        }
    }
}

impl Type {
    /// A type without methods.
    pub const fn plain(name: &'static str, element: Element) -> Self {
        Self { name, element, methods: &[] }
    }

    pub fn is(&self, other: &Type) -> bool {
        std::ptr::eq(self, other)
    }

    pub fn is_pointer(&self) -> bool {
        self.name.starts_with('*')
    }

    pub fn method(&self, name: &[u8]) -> Option<&'static Method> {
        self.methods.iter().find(|method| method.name.strip_prefix('*').unwrap_or(method.name).as_bytes() == name)
    }

    /// What a map of this type gives for a key that it lacks.
    pub fn zero_element(&self) -> Value {
        match self.element {
            Element::String => Value::Str(Str::default()),
            Element::Bytes => Value::Bytes(Str::default()),
            Element::Any | Element::Other => Value::Nil,
        }
    }
}

pub static ANY_MAP: Type = Type::plain("map[string]interface {}", Element::Any);
pub static STRING_MAP: Type = Type::plain("map[string]string", Element::String);
pub static ANY_LIST: Type = Type::plain("[]interface {}", Element::Any);
pub static STRING_LIST: Type = Type::plain("[]string", Element::String);
pub static INT_LIST: Type = Type::plain("[]int", Element::Other);

/// The type of `.`, `.Values` and `.Template`. Its methods hide keys of the same name.
pub static VALUES: Type = Type {
    name: "common.Values",
    element: Element::Any,
    methods: &[
        Method { name: "AsMap", params: &[], call: as_map },
        Method { name: "PathValue", params: &[Param::String], call: path_value },
        Method { name: "Table", params: &[Param::String], call: |values, args| table(values, args[0].as_bytes()) },
        Method { name: "YAML", params: &[], call: |values, _| crate::functions::to_yaml_document(values) },
    ],
};

fn as_map(values: &Value, _: &[Value]) -> Outcome {
    Ok(match values.as_map() {
        Some(map) if map.len() > 0 => map.retyped(&ANY_MAP).into(),
        _ => Map::new().into(),
    })
}

fn table(values: &Value, path: &[u8]) -> Outcome {
    let mut found = values.clone();
    for key in path.split(|&byte| byte == b'.') {
        found = match found.as_map().and_then(|map| map.get(key)) {
            Some(Value::Map(map)) if map.of.element == Element::Any => map.retyped(&VALUES).into(),
            _ => return Err(format!("\"{}\" is not a table", key.escape_ascii()).into()),
        };
    }
    Ok(found)
}

fn path_value(values: &Value, args: &[Value]) -> Outcome {
    let path = args[0].as_bytes();
    let (parent, key) = match path.iter().rposition(|&byte| byte == b'.') {
        Some(dot) => (table(values, &path[..dot])?, &path[dot + 1..]),
        None => (values.clone(), path),
    };
    match parent.as_map().and_then(|map| map.get(key)) {
        Some(found) if !path.is_empty() && found.type_name() != ANY_MAP.name => Ok(found),
        _ => Err(format!("\"{}\" is not a value", key.escape_ascii()).into()),
    }
}
