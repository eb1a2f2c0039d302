//! The functions of Go's template package, and those with which Helm and Sprig steer a template.

use super::{Body, Function, pure};
use crate::gotemplate::Param::{Any, Bool, String};
use crate::gotemplate::{Outcome, Value, format};

pub const FUNCTIONS: &[Function] = &[
    Function::new("and", &[Any], Body::StopsAt(false)).then_any_number_of(Any),
    Function::new("or", &[Any], Body::StopsAt(true)).then_any_number_of(Any),
    Function::new("include", &[String, Any], Body::Include),
    Function::new("tpl", &[String, Any], Body::Tpl),
    Function::new("lookup", &[String, String, String, String], Body::Lookup),
    pure("not", &[Any], is_empty),
    pure("empty", &[Any], is_empty),
    pure("call", &[Any], |_| Err("the value is not a function".into())).then_any_number_of(Any),
    pure("len", &[Any], length),
    pure("index", &[Any], index).then_any_number_of(Any),
    pure("print", &[], |args| Ok(format::print(args)?.into())).then_any_number_of(Any),
    pure("println", &[], println).then_any_number_of(Any),
    pure("printf", &[String], |args| Ok(format::printf(args[0].as_bytes(), &args[1..])?.into()))
        .then_any_number_of(Any),
    pure("default", &[Any], default).then_any_number_of(Any),
    pure("coalesce", &[], |args| Ok(args.iter().find(|arg| arg.is_true()).cloned().unwrap_or_default()))
        .then_any_number_of(Any),
    pure("all", &[], |args| Ok(args.iter().all(Value::is_true).into())).then_any_number_of(Any),
    pure("any", &[], |args| Ok(args.iter().any(Value::is_true).into())).then_any_number_of(Any),
    pure("ternary", &[Any, Any, Bool], |args| Ok(args[if args[2].is_true() { 0 } else { 1 }].clone())),
    pure("required", &[String, Any], required),
    pure("fail", &[String], fail),
    pure("hello", &[], |_| Ok("Hello!".into())),
    // Helm resolves no name unless it is given --enable-dns.
    pure("getHostByName", &[String], |_| Ok("".into())),
];

fn is_empty(args: &[Value]) -> Outcome {
    Ok((!args[0].is_true()).into())
}

fn length(args: &[Value]) -> Outcome {
    let length = args[0].length().ok_or_else(|| format!("a value of type {} has no length", args[0].type_name()))?;
    Ok(Value::Int(length as i64))
}

fn index(args: &[Value]) -> Outcome {
    if args[0].is_nil() {
        return Err("cannot index nil".into());
    }
    args[1..].iter().try_fold(args[0].clone(), |within, key| {
        let position = key.as_integer().map(|position| usize::try_from(position).unwrap_or(usize::MAX));
        let item = match (&within, key, position) {
            (Value::Map(map), Value::Str(key), _) => Some(map.get(key).unwrap_or_else(|| map.of.zero_element())),
            (Value::List(list), _, Some(position)) => list.get(position),
            (Value::Str(text) | Value::Bytes(text), _, Some(position)) => text.get(position).copied().map(Value::Byte),
            _ => return Err(format!("cannot index {} with {}", within.type_name(), key.type_name()).into()),
        };
        item.ok_or_else(|| format!("index out of range: {}", key.int()).into())
    })
}

fn println(args: &[Value]) -> Outcome {
    let mut out = Vec::new();
    for arg in args {
        format::plain(&mut out, arg)?;
        out.push(b' ');
    }
    out.pop();
    out.push(b'\n');
    Ok(out.into())
}

fn default(args: &[Value]) -> Outcome {
    Ok(match args.get(1) {
        Some(given) if given.is_true() => given.clone(),
        _ => args[0].clone(),
    })
}

fn required(args: &[Value]) -> Outcome {
    match &args[1] {
        Value::Nil => fail(args),
        Value::Str(text) if text.is_empty() => fail(args),
        given => Ok(given.clone()),
    }
}

fn fail(args: &[Value]) -> Outcome {
    /// A chart's message may quote any value, however long.
    const LONGEST: usize = 16 << 10;
    let message = args[0].as_bytes();
    Err(std::string::String::from_utf8_lossy(&message[..message.len().min(LONGEST)]).into_owned().into())
}
