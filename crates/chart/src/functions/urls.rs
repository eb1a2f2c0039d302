//! Takes URLs apart and puts them together, by the rules of Go's `net/url`.

use bstr::ByteSlice;

use super::{Function, dicts, pure};
use crate::gotemplate::types::ANY_MAP;
use crate::gotemplate::{Fault, Map, Outcome, Param, Value, budget};

pub const FUNCTIONS: &[Function] = &[pure("urlParse", &[Param::String], parse), pure("urlJoin", &[Param::Map], join)];

// Besides letters, digits and `-_.~`, each part of a URL may hold these as they are.
const IN_PATH: &[u8] = b"$&+,/:;=@";
const IN_USER: &[u8] = b"$&+,;=";
const IN_HOST: &[u8] = b"!$&'()*+,;=:[]<>\"";
const IN_FRAGMENT: &[u8] = b"$&+,/:;=?@!()*";

fn is_plain(byte: u8, also: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) || also.contains(&byte)
}

fn escape(text: &[u8], also: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for &byte in text {
        if is_plain(byte, also) { out.push(byte) } else { out.extend(format!("%{byte:02X}").bytes()) }
    }
    out
}

pub fn escape_query(text: &[u8]) -> Vec<u8> {
    escape(text, b" ").replace(" ", "+")
}

fn invalid(what: &str) -> Fault {
    format!("the URL has an invalid {what}").into()
}

fn unescape(text: &[u8]) -> Result<Vec<u8>, Fault> {
    let mut parts = text.split_str("%");
    let mut out = parts.next().unwrap_or_default().to_vec();
    for part in parts {
        let digit = |at: usize| char::from(*part.get(at)?).to_digit(16);
        let (high, low) = digit(0).zip(digit(1)).ok_or_else(|| invalid("escape"))?;
        out.push((high * 16 + low) as u8);
        out.extend_from_slice(&part[2..]);
    }
    Ok(out)
}

/// What comes before the first `separator`, and what comes after it.
fn cut<'a>(text: &'a [u8], separator: &str) -> (&'a [u8], &'a [u8]) {
    text.split_once_str(separator).unwrap_or((text, b""))
}

fn parse(args: &[Value]) -> Outcome {
    budget::spend(args[0].as_bytes().len())?;
    let (rest, fragment) = cut(args[0].as_bytes(), "#");
    if rest.iter().any(u8::is_ascii_control) {
        return Err(invalid("character"));
    }
    let (scheme, rest) = split_scheme(rest);
    let (mut path, query) = cut(rest, "?");
    let (mut opaque, mut user, mut host): (&[u8], _, _) = (b"", Vec::new(), Vec::new());
    if !path.starts_with(b"/") && !scheme.is_empty() {
        opaque = std::mem::take(&mut path);
    } else if cut(path, "/").0.contains(&b':') {
        return Err(invalid("scheme"));
    } else if path.starts_with(b"//") && (!scheme.is_empty() || !path.starts_with(b"///")) {
        let mut authority = cut(&path[2..], "/").0;
        path = &path[2 + authority.len()..];
        if let Some((before, after)) = authority.rsplit_once_str("@") {
            (user, authority) = (user_info(before)?, after);
        }
        host = parse_host(authority, &scheme)?;
    }
    let name = split_port(&host).0;
    let name = name.strip_prefix(b"[").and_then(|inner| inner.strip_suffix(b"]")).unwrap_or(name);
    let parts: [(&str, &[u8]); 8] = [
        ("fragment", &unescape(fragment)?),
        ("host", &host),
        ("hostname", name),
        ("opaque", opaque),
        ("path", &unescape(path)?),
        ("query", query),
        ("scheme", &scheme),
        ("userinfo", &user),
    ];
    Ok(Map::of(&ANY_MAP, parts.map(|(key, part)| (key.into(), part.into()))).into())
}

fn split_scheme(text: &[u8]) -> (Vec<u8>, &[u8]) {
    let is_scheme = |name: &[u8]| {
        name.first().is_some_and(u8::is_ascii_alphabetic)
            && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
    };
    match text.split_once_str(":") {
        Some((scheme, rest)) if is_scheme(scheme) => (scheme.to_ascii_lowercase(), rest),
        _ => (Vec::new(), text),
    }
}

/// The host without its port, and the port if there is a valid one.
fn split_port(host: &[u8]) -> (&[u8], Option<&[u8]>) {
    match host.rsplit_once_str(":") {
        Some((name, port)) if port.iter().all(u8::is_ascii_digit) => (name, Some(port)),
        _ => (host, None),
    }
}

fn parse_host(host: &[u8], scheme: &[u8]) -> Result<Vec<u8>, Fault> {
    let (name, port) = split_port(host);
    if let Some(inner) = name.strip_prefix(b"[") {
        let inner = inner.strip_suffix(b"]").ok_or_else(|| invalid("host"))?;
        let address = cut(inner, "%25").0.to_str_lossy();
        address.parse::<std::net::Ipv6Addr>().map_err(|_| invalid("IPv6 address"))?;
        return unescape(host);
    }
    // Other schemes list several hosts, each with a port.
    if name.contains(&b':') && (port.is_none() || matches!(scheme, b"http" | b"https")) {
        return Err(invalid("port"));
    }
    let escapes_ascii = host.split_str("%").skip(1).any(|part| part < b"8".as_slice() && !part.starts_with(b"25"));
    let is_allowed = |&byte: &u8| !byte.is_ascii() || byte == b'%' || byte != b'[' && is_plain(byte, IN_HOST);
    if escapes_ascii || !host.iter().all(is_allowed) {
        return Err(invalid("host"));
    }
    unescape(host)
}

/// A name and password, with their escapes made uniform.
fn user_info(text: &[u8]) -> Result<Vec<u8>, Fault> {
    if !text.iter().all(|&byte| is_plain(byte, b":!$&'()*+,;=%@")) {
        return Err(invalid("user name or password"));
    }
    let parts: Result<Vec<_>, Fault> =
        text.splitn_str(2, ":").map(|part| Ok(escape(&unescape(part)?, IN_USER))).collect();
    Ok(parts?.join(&b':'))
}

fn join(args: &[Value]) -> Outcome {
    let parts = dicts::map(&args[0])?;
    let part = |key: &str| match parts.get(key.as_bytes()) {
        Some(Value::Str(text)) => budget::spend(text.len()).map(|()| text),
        Some(other) => Err(format!("{key} must be a string; got {}", other.type_name()).into()),
        None => Ok(Default::default()),
    };
    let (scheme, host, path, opaque) = (part("scheme")?, part("host")?, part("path")?, part("opaque")?);
    let user = user_info(&part("userinfo")?)?;
    let mut out = Vec::new();
    let mut add = |before: &str, text: &[u8], after: &str| {
        if !text.is_empty() {
            out.extend([before.as_bytes(), text, after.as_bytes()].concat());
        }
    };
    add("", &scheme, ":");
    add("", &opaque, "");
    if opaque.is_empty() {
        let has_authority = !host.is_empty() || !user.is_empty() || !scheme.is_empty() && !path.is_empty();
        add("", if has_authority { b"//" } else { b"" }, "");
        add("", &user, "@");
        add("", &escape(&host, IN_HOST), "");
        let before = if !host.is_empty() && !path.starts_with(b"/") {
            "/"
        } else if !has_authority && cut(&path, "/").0.contains(&b':') {
            // Without this, the start of the path would read as a scheme.
            "./"
        } else {
            ""
        };
        add(before, &if *path == *b"*" { path.to_vec() } else { escape(&path, IN_PATH) }, "");
    }
    add("?", &part("query")?, "");
    add("#", &escape(&part("fragment")?, IN_FRAGMENT), "");
    Ok(out.into())
}
