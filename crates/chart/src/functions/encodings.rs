//! Hashes, base 64 and base 32, and escapes for HTML, JavaScript and URLs.

use data_encoding::{BASE32, BASE32_NOPAD, BASE64, HEXLOWER, Specification};
use poolctl_base::encoding;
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

/// Line ends are skipped. The offset in an error reaches the output, so it has to be the one that Go names.
pub fn from_base64(text: &[u8]) -> Result<Vec<u8>, String> {
    let illegal = |at: usize| Err(format!("illegal base64 data at input byte {at}"));
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let end = text.iter().position(|byte| !is_digit(byte) && !is_line_end(byte)).unwrap_or(text.len());
    let digits = text[..end].iter().filter(|byte| is_digit(byte)).count();
    let mut tail = text.iter().enumerate().skip(end).filter(|(_, byte)| !is_line_end(byte));
    match (digits % 4, tail.next()) {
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
        None => encoding::from_base64(text).map_or_else(|| illegal(end), Ok),
    }
}

/// Go removes line ends before it counts, and ignores a few bytes after the padding.
fn from_base32(text: &[u8]) -> Result<Vec<u8>, String> {
    let illegal = |at: usize| Err(format!("illegal base32 data at input byte {at}"));
    let text: Vec<u8> = text.iter().copied().filter(|byte| !is_line_end(byte)).collect();
    let end = text.iter().position(|byte| !matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).unwrap_or(text.len());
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
    let lenient = Specification { check_trailing_bits: false, ..BASE32_NOPAD.specification() };
    lenient.encoding().expect("it is base 32").decode(&text[..end]).or_else(|_| illegal(end))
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
