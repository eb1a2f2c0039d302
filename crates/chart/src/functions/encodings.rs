//! Hashes, base 64 and base 32, and escapes for HTML, JavaScript and URLs.

use data_encoding::{BASE32, BASE64, HEXLOWER};
use sha2::Digest;

use super::{Function, pure, urls};
use crate::gotemplate::Param::{self, Any};
use crate::gotemplate::string::first_rune;
use crate::gotemplate::{Fault, Outcome, Value, budget, format, unicode};

const TEXT: &[Param] = &[Param::String];

pub const FUNCTIONS: &[Function] = &[
    pure("sha1sum", TEXT, hash::<sha1::Sha1>),
    pure("sha256sum", TEXT, hash::<sha2::Sha256>),
    pure("sha512sum", TEXT, hash::<sha2::Sha512>),
    pure("adler32sum", TEXT, |args| Ok(adler2::adler32_slice(args[0].as_bytes()).to_string().into())),
    pure("b64enc", TEXT, |args| Ok(BASE64.encode(args[0].as_bytes()).into())),
    pure("b32enc", TEXT, |args| Ok(BASE32.encode(args[0].as_bytes()).into())),
    // Sprig returns the error's message as if it were the result.
    pure("b64dec", TEXT, |args| Ok(from_base64(args[0].as_bytes()).map_or_else(Value::from, Value::from))),
    pure("b32dec", TEXT, |args| Ok(from_base32(args[0].as_bytes()).map_or_else(Value::from, Value::from))),
    pure("html", &[], html).then_any_number_of(Any),
    pure("js", &[], javascript).then_any_number_of(Any),
    pure("urlquery", &[], |args| Ok(urls::escape_query(&printed(args)?).into())).then_any_number_of(Any),
];

fn hash<Hash: Digest>(args: &[Value]) -> Outcome {
    Ok(HEXLOWER.encode(&Hash::digest(args[0].as_bytes())).into())
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Joins the low `bits` of each digit into bytes, and drops what is left over.
fn pack(digits: impl Iterator<Item = u8>, bits: u32) -> Vec<u8> {
    let (mut out, mut pending, mut count) = (Vec::new(), 0u32, 0);
    for digit in digits {
        pending = pending << bits | u32::from(digit);
        count += bits;
        if count >= 8 {
            count -= 8;
            out.push((pending >> count) as u8);
        }
    }
    out
}

fn base64_digit(byte: u8) -> Option<u8> {
    match byte {
        b'A'..=b'Z' => Some(byte - b'A'),
        b'a'..=b'z' => Some(byte - b'a' + 26),
        b'0'..=b'9' => Some(byte - b'0' + 52),
        b'+' => Some(62),
        b'/' => Some(63),
        _ => None,
    }
}

/// Line ends are skipped. The offset in an error reaches the output, so it has to be the one that Go names.
pub fn from_base64(text: &[u8]) -> Result<Vec<u8>, String> {
    let illegal = |at: usize| Err(format!("illegal base64 data at input byte {at}"));
    let end = text.iter().position(|byte| base64_digit(*byte).is_none() && !is_line_end(byte)).unwrap_or(text.len());
    let digits = || text[..end].iter().copied().filter_map(base64_digit);
    let mut tail = text.iter().enumerate().skip(end).filter(|(_, byte)| !is_line_end(byte));
    match (digits().count() % 4, tail.next()) {
        (0, None) | (3, Some((_, b'='))) => {}
        (left_over, None) => return illegal(text.len() - left_over),
        (2, Some((_, b'='))) => match tail.next() {
            Some((_, b'=')) => {}
            Some((at, _)) => return illegal(at - 1),
            None => return illegal(text.len()),
        },
        (_, Some((at, _))) => return illegal(at),
    }
    match tail.next() {
        Some((at, _)) => illegal(at),
        None => Ok(pack(digits(), 6)),
    }
}

/// Go removes line ends before it counts, and ignores a few bytes after the padding.
fn from_base32(text: &[u8]) -> Result<Vec<u8>, String> {
    let illegal = |at: usize| Err(format!("illegal base32 data at input byte {at}"));
    let text: Vec<u8> = text.iter().copied().filter(|byte| !is_line_end(byte)).collect();
    let digit = |byte: &u8| Some(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567".iter().position(|known| known == byte)? as u8);
    let end = text.iter().position(|byte| digit(byte).is_none()).unwrap_or(text.len());
    let (left_over, tail) = (end % 8, &text[end..]);
    match tail {
        [] if left_over == 0 => {}
        [] => return illegal(end - left_over),
        [b'=', ..] if left_over >= 2 && tail.len() <= 8 => {
            let Some(padding) = tail.get(..8 - left_over) else { return illegal(text.len()) };
            if let Some(at) = padding.iter().position(|&byte| byte != b'=') {
                return illegal(end + at - 1);
            }
            if left_over % 3 == 0 {
                return illegal(end);
            }
        }
        _ => return illegal(end),
    }
    Ok(pack(text[..end].iter().filter_map(digit), 5))
}

/// The text that Go's escaping functions work on.
fn printed(args: &[Value]) -> Result<Vec<u8>, Fault> {
    let shown = args.iter().map(|arg| if arg.is_nil() { "<no value>".into() } else { arg.clone() });
    let text = format::print(&shown.collect::<Vec<_>>())?;
    budget::spend(text.len())?;
    Ok(text)
}

fn html(args: &[Value]) -> Outcome {
    let mut out = Vec::new();
    for byte in printed(args)? {
        let escaped = match byte {
            b'\0' => "\u{fffd}",
            b'"' => "&#34;",
            b'\'' => "&#39;",
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            _ => {
                out.push(byte);
                continue;
            }
        };
        out.extend_from_slice(escaped.as_bytes());
    }
    Ok(out.into())
}

fn javascript(args: &[Value]) -> Outcome {
    let text = printed(args)?;
    let (mut out, mut rest) = (Vec::new(), text.as_slice());
    while let Some((c, length)) = first_rune(rest) {
        match c {
            '\\' | '\'' | '"' => out.extend([b'\\', rest[0]]),
            _ if "<>&=".contains(c) || c != '\x7f' && !unicode::is_printable(c) => {
                out.extend(format!("\\u{:04X}", u32::from(c)).bytes());
            }
            _ => out.extend_from_slice(&rest[..length]),
        }
        rest = &rest[length..];
    }
    Ok(out.into())
}
