//! Cutting, joining, quoting and wrapping strings. Positions and lengths count bytes.

use bstr::ByteSlice;

use super::convert::{to_string, to_strings};
use super::{Function, pure};
use crate::gotemplate::Param::{Any, Int, String};
use crate::gotemplate::string::{first_rune, runes};
use crate::gotemplate::types::STRING_MAP;
use crate::gotemplate::{Fault, List, Map, Outcome, Value, budget, format};

pub const FUNCTIONS: &[Function] = &[
    pure("contains", &[String, String], |args| Ok(args[1].as_bytes().contains_str(args[0].as_bytes()).into())),
    pure("hasPrefix", &[String, String], |args| Ok(args[1].as_bytes().starts_with(args[0].as_bytes()).into())),
    pure("hasSuffix", &[String, String], |args| Ok(args[1].as_bytes().ends_with(args[0].as_bytes()).into())),
    pure("trim", &[String], |args| Ok(args[0].as_bytes().trim_with(char::is_whitespace).into())),
    pure("trimAll", &[String, String], trim_all),
    pure("trimPrefix", &[String, String], |args| {
        Ok(or_whole(args[1].as_bytes().strip_prefix(args[0].as_bytes()), &args[1]))
    }),
    pure("trimSuffix", &[String, String], |args| {
        Ok(or_whole(args[1].as_bytes().strip_suffix(args[0].as_bytes()), &args[1]))
    }),
    pure("trunc", &[Int, String], truncate),
    pure("substr", &[Int, Int, String], substring),
    pure("abbrev", &[Int, String], |args| Ok(abbreviate(args[1].as_bytes(), 0, args[0].int()).into())),
    pure("abbrevboth", &[Int, Int, String], |args| {
        Ok(abbreviate(args[2].as_bytes(), args[0].int(), args[1].int()).into())
    }),
    pure("repeat", &[Int, String], |args| Ok(repeat(args[1].as_bytes(), args[0].int())?.into())),
    pure("replace", &[String, String, String], replace),
    pure("indent", &[Int, String], |args| indent(b"", args)),
    pure("nindent", &[Int, String], |args| indent(b"\n", args)),
    pure("wrap", &[Int, String], |args| wrap(args[1].as_bytes(), args[0].int(), b"\n", LongWords::Keep)),
    pure("wrapWith", &[Int, String, String], |args| {
        wrap(args[2].as_bytes(), args[0].int(), args[1].as_bytes(), LongWords::Cut)
    }),
    pure("plural", &[String, String, Int], |args| Ok(args[usize::from(args[2].int() != 1)].clone())),
    pure("cat", &[], |args| spaced(args, format::plain)).then_any_number_of(Any),
    pure("quote", &[], |args| spaced(args, double_quoted)).then_any_number_of(Any),
    pure("squote", &[], |args| spaced(args, single_quoted)).then_any_number_of(Any),
    pure("join", &[String, Any], join),
    pure("splitList", &[String, String], |args| {
        Ok(List::strings(split(args[1].as_bytes(), args[0].as_bytes(), -1)?).into())
    }),
    pure("split", &[String, String], |args| Ok(numbered(split(args[1].as_bytes(), args[0].as_bytes(), -1)?))),
    pure("splitn", &[String, Int, String], |args| {
        Ok(numbered(split(args[2].as_bytes(), args[0].as_bytes(), args[1].int())?))
    }),
];

fn or_whole(part: Option<&[u8]>, whole: &Value) -> Value {
    part.map_or_else(|| whole.clone(), Value::from)
}

fn trim_all(args: &[Value]) -> Outcome {
    let mut unwanted: Vec<char> = runes(args[0].as_bytes()).collect();
    unwanted.sort_unstable();
    Ok(args[1].as_bytes().trim_with(|c| unwanted.binary_search(&c).is_ok()).into())
}

/// A negative count keeps the end.
fn truncate(args: &[Value]) -> Outcome {
    let (count, text) = (args[0].int(), args[1].as_bytes());
    let kept = text.len().min(count.unsigned_abs() as usize);
    Ok(if count < 0 { &text[text.len() - kept..] } else { &text[..kept] }.into())
}

fn substring(args: &[Value]) -> Outcome {
    let text = args[2].as_bytes();
    let part = match (usize::try_from(args[0].int()), usize::try_from(args[1].int())) {
        (Ok(start), Ok(end)) => text.get(start..end.min(text.len())),
        (Ok(start), Err(_)) => text.get(start..),
        (Err(_), Ok(end)) => text.get(..end),
        (Err(_), Err(_)) => None,
    };
    part.map(Value::from).ok_or_else(|| "the bounds are out of range".into())
}

/// At most `width` bytes, with dots for what is left out. It shows the byte at `offset` if it can.
fn abbreviate(text: &[u8], offset: i64, width: i64) -> Vec<u8> {
    const DOTS: &[u8] = b"...";
    let least_width = if offset > 0 { 7 } else { 4 };
    if width < least_width || text.len() as i64 <= width {
        return text.to_vec();
    }
    let shown = width as usize - DOTS.len();
    match (offset.max(0) as usize).min(text.len() - shown) {
        ..=4 => [&text[..shown], DOTS].concat(),
        start => [DOTS, &abbreviate(&text[start..], 0, shown as i64)].concat(),
    }
}

fn repeat(text: &[u8], count: i64) -> Result<Vec<u8>, Fault> {
    let count = usize::try_from(count).map_err(|_| "the count is negative")?;
    budget::text(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn replace(args: &[Value]) -> Outcome {
    let (old, new, text) = (args[0].as_bytes(), args[1].as_bytes(), args[2].as_bytes());
    let mut out = Vec::with_capacity(text.len());
    let mut done = 0;
    let mut replace_at = |at: usize| {
        out.extend_from_slice(&text[done..at]);
        out.extend_from_slice(new);
        done = at + old.len();
        budget::spend(1).and_then(|()| budget::text(out.len()))
    };
    if old.is_empty() {
        boundaries(text).try_for_each(&mut replace_at)?;
    } else {
        text.find_iter(old).try_for_each(&mut replace_at)?;
    }
    out.extend_from_slice(&text[done..]);
    Ok(out.into())
}

/// The start of each character, and the end of the text.
fn boundaries(text: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(0), |&at| Some(at + first_rune(&text[at..])?.1))
}

fn indent(first: &[u8], args: &[Value]) -> Outcome {
    let (padding, text) = (repeat(b" ", args[0].int())?, args[1].as_bytes());
    let lines = 1 + memchr::memchr_iter(b'\n', text).count();
    let length = first.len() + text.len() + lines * padding.len();
    budget::text(length)?;
    let mut out = Vec::with_capacity(length);
    out.extend_from_slice(first);
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', text).map(|at| at + 1).chain([text.len()]) {
        out.extend_from_slice(&padding);
        out.extend_from_slice(&text[start..end]);
        start = end;
    }
    Ok(out.into())
}

/// What wrapping does with a word that is longer than a line.
#[derive(Clone, Copy, PartialEq, Eq)]
enum LongWords {
    Keep,
    Cut,
}

/// Breaks at spaces. Line ends in the text count as any other byte.
fn wrap(mut text: &[u8], width: i64, line_end: &[u8], long_words: LongWords) -> Outcome {
    let width = width.max(1) as usize;
    let line_end = if line_end.is_empty() { b"\n" } else { line_end };
    let mut out = Vec::new();
    while text.len() > width {
        if text[0] == b' ' {
            text = &text[1..];
            continue;
        }
        let (line, rest) = match text[..=width].rfind_byte(b' ') {
            Some(space) => (&text[..space], &text[space + 1..]),
            None if long_words == LongWords::Cut => text.split_at(width),
            None => match text.split_once_str(" ") {
                Some(parts) => parts,
                None => break,
            },
        };
        out.extend_from_slice(line);
        out.extend_from_slice(line_end);
        budget::text(out.len())?;
        text = rest;
    }
    out.extend_from_slice(text);
    Ok(out.into())
}

/// Writes each argument that is not nil, with spaces between them.
fn spaced(args: &[Value], write: fn(&mut Vec<u8>, &Value) -> Result<(), Fault>) -> Outcome {
    let mut out = Vec::new();
    for (index, arg) in args.iter().filter(|arg| !arg.is_nil()).enumerate() {
        if index > 0 {
            out.push(b' ');
        }
        write(&mut out, arg)?;
    }
    Ok(out.into())
}

fn double_quoted(out: &mut Vec<u8>, value: &Value) -> Result<(), Fault> {
    format::quote(out, &to_string(value)?);
    budget::text(out.len())
}

fn single_quoted(out: &mut Vec<u8>, value: &Value) -> Result<(), Fault> {
    out.push(b'\'');
    format::plain(out, value)?;
    out.push(b'\'');
    Ok(())
}

fn join(args: &[Value]) -> Outcome {
    let (separator, list) = (args[0].as_bytes(), to_strings(&args[1])?);
    let items = list.items();
    budget::spend(items.len())?;
    let length: usize = items.iter().map(|item| item.as_bytes().len() + separator.len()).sum();
    budget::text(length.saturating_sub(separator.len()))?;
    Ok(bstr::join(separator, items.iter().map(Value::as_bytes)).into())
}

/// At most `most` parts, or all if that is negative. An empty separator splits between characters.
fn split<'a>(text: &'a [u8], separator: &[u8], most: i64) -> Result<Vec<&'a [u8]>, Fault> {
    let most = usize::try_from(most).unwrap_or(usize::MAX).min(budget::ITEMS + 1);
    let parts: Vec<&[u8]> = if separator.is_empty() {
        let starts: Vec<usize> = boundaries(text).take_while(|&at| at < text.len()).take(most).collect();
        let ends = starts.iter().copied().skip(1).chain([text.len()]);
        starts.iter().zip(ends).map(|(&start, end)| &text[start..end]).collect()
    } else {
        text.splitn_str(most, separator).collect()
    };
    budget::items(parts.len())?;
    budget::spend(parts.len())?;
    Ok(parts)
}

/// A map from `_0`, `_1` and so on to the parts.
fn numbered(parts: Vec<&[u8]>) -> Value {
    let entries = parts.into_iter().enumerate().map(|(index, part)| (format!("_{index}").into(), part.into()));
    Map::of(&STRING_MAP, entries).into()
}
