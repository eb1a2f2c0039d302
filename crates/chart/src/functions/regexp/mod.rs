//! Regular expressions. Go and the `regex` crate find the same matches, and spell patterns differently.

mod syntax;

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use regex::{Captures, Regex, RegexBuilder};

use super::{Body, Function, pure};
use crate::gotemplate::Param::{self, Int};
use crate::gotemplate::string::{first_rune, runes};
use crate::gotemplate::types::STRING_LIST;
use crate::gotemplate::{Fault, List, Outcome, Str, Value, budget, unicode};

const TEXT: Param = Param::String;

pub const FUNCTIONS: &[Function] = &[
    Function::new("regexMatch", &[TEXT, TEXT], Body::Pattern(matches_if_valid)),
    Function::new("mustRegexMatch", &[TEXT, TEXT], Body::Pattern(matches)),
    Function::new("regexFind", &[TEXT, TEXT], Body::Pattern(find)),
    Function::new("regexFindAll", &[TEXT, TEXT, Int], Body::Pattern(find_all)),
    Function::new("regexSplit", &[TEXT, TEXT, Int], Body::Pattern(split)),
    Function::new("regexReplaceAll", &[TEXT, TEXT, TEXT], Body::Pattern(replace)),
    Function::new("regexReplaceAllLiteral", &[TEXT, TEXT, TEXT], Body::Pattern(replace_literally)),
    pure("regexQuoteMeta", &[TEXT], quote),
];

/// Bytes in a pattern, and in what it compiles to.
const PATTERN_BYTES: usize = 64 << 10;
const COMPILED_BYTES: usize = 2 << 20;
/// Compiled patterns that a render keeps.
const CACHED: usize = 64;

/// The patterns that a render has compiled.
#[derive(Default)]
pub struct Patterns(foldhash::HashMap<Str, Rc<Expression>>);

/// A compiled regular expression.
struct Expression {
    regex: Regex,
    /// The name of each group after the first; empty if it has none.
    names: Vec<String>,
    /// Roughly how many states it has, which is the worst cost of each byte of a search.
    size: usize,
}

impl Patterns {
    /// Prepares a search for the first argument in the second.
    fn search<'a>(&mut self, args: &'a [Value]) -> Result<Search<'a>, Fault> {
        let (source, bytes) = (Str::from(args[0].as_bytes()), args[1].as_bytes());
        let pattern = match self.0.get(&source) {
            Some(pattern) => pattern.clone(),
            None => {
                let pattern = Rc::new(compile(&source)?);
                if self.0.len() == CACHED {
                    self.0.clear();
                }
                self.0.insert(source, pattern.clone());
                pattern
            }
        };
        budget::spend(5 + bytes.len() * (1 + pattern.size / 64))?;
        let (text, offsets) = match str::from_utf8(bytes) {
            Ok(text) => (Cow::Borrowed(text), Vec::new()),
            Err(_) => (runes(bytes).collect(), original_offsets(bytes)?),
        };
        Ok(Search { pattern, bytes, text, offsets })
    }
}

fn compile(source: &[u8]) -> Result<Expression, Fault> {
    let too_large = || Fault::limit("the regular expression is larger than the limit");
    if source.len() > PATTERN_BYTES {
        return Err(too_large());
    }
    let translated = syntax::translate(str::from_utf8(source).map_err(|_| "the regular expression is not UTF-8")?)?;
    budget::spend(2_000 + 50 * translated.size)?;
    match RegexBuilder::new(&translated.text).size_limit(COMPILED_BYTES).build() {
        Ok(regex) => Ok(Expression { regex, names: translated.names, size: translated.size }),
        Err(regex::Error::CompiledTooBig(_)) => Err(too_large()),
        Err(_) => Err(Fault::inexact("this regular expression")),
    }
}

/// For each offset in the text with U+FFFD for every stray byte, the offset in `bytes`.
fn original_offsets(bytes: &[u8]) -> Result<Vec<usize>, Fault> {
    budget::items(bytes.len())?;
    let (mut offsets, mut at) = (Vec::new(), 0);
    while let Some((c, length)) = first_rune(&bytes[at..]) {
        offsets.extend(std::iter::repeat_n(at, c.len_utf8()));
        at += length;
    }
    offsets.push(at);
    Ok(offsets)
}

/// One search of a text with a regular expression.
struct Search<'a> {
    pattern: Rc<Expression>,
    bytes: &'a [u8],
    text: Cow<'a, str>,
    /// Empty if `text` is `bytes`.
    offsets: Vec<usize>,
}

impl Search<'_> {
    fn range(&self, found: regex::Match) -> Range<usize> {
        if self.offsets.is_empty() { found.range() } else { self.offsets[found.start()]..self.offsets[found.end()] }
    }

    /// Up to `most` matches, or all if that is negative.
    fn all(&self, most: i64) -> Result<Vec<Range<usize>>, Fault> {
        let most = usize::try_from(most).unwrap_or(usize::MAX).min(budget::ITEMS + 1);
        let mut ranges = Vec::new();
        for found in self.pattern.regex.find_iter(&self.text).take(most) {
            self.spend_on_match()?;
            ranges.push(self.range(found));
        }
        budget::items(ranges.len()).map(|()| ranges)
    }

    /// Each match is a search of its own, which may look at all of the text again.
    fn spend_on_match(&self) -> Result<(), Fault> {
        budget::spend(4 + self.bytes.len() / 1024)
    }

    /// Writes `template` with its `$1`, `${name}` and `$$` filled in. A `$` that starts none of them is itself.
    fn expand(&self, out: &mut Vec<u8>, mut template: &[u8], captures: &Captures) -> Result<(), Fault> {
        while let Some(dollar) = memchr::memchr(b'$', template) {
            out.extend_from_slice(&template[..dollar]);
            template = &template[dollar + 1..];
            if let Some((name, rest)) = reference(template) {
                let is_number = name.len() < 9 && (name == "0" || !name.starts_with('0'));
                let group = match name.parse() {
                    Ok(index) if is_number => captures.get(index),
                    _ => self
                        .pattern
                        .names
                        .iter()
                        .zip(captures.iter().skip(1))
                        .find_map(|(own, group)| if *own == name { group } else { None }),
                };
                out.extend_from_slice(group.map_or(&[], |group| &self.bytes[self.range(group)]));
                template = rest;
            } else {
                out.push(b'$');
                template = template.strip_prefix(b"$").unwrap_or(template);
            }
            budget::spend(1).and_then(|()| budget::text(out.len()))?;
        }
        out.extend_from_slice(template);
        budget::text(out.len())
    }
}

/// The name at the start of `text`, bare or in braces, and what follows it.
fn reference(text: &[u8]) -> Option<(String, &[u8])> {
    let braced = text.strip_prefix(b"{");
    let (mut name, mut rest) = (String::new(), braced.unwrap_or(text));
    while let Some((c, length)) = first_rune(rest)
        && (c == '_' || unicode::is_letter(c) || unicode::is_digit(c))
    {
        name.push(c);
        rest = &rest[length..];
    }
    let rest = if braced.is_some() { rest.strip_prefix(b"}")? } else { rest };
    (!name.is_empty()).then_some((name, rest))
}

fn matches(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    let search = patterns.search(args)?;
    Ok(search.pattern.regex.is_match(&search.text).into())
}

fn matches_if_valid(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    matches(patterns, args).or_else(|fault| fault.ignored().map(|_| false.into()))
}

fn find(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    let search = patterns.search(args)?;
    Ok(search.bytes[search.all(1)?.pop().unwrap_or_default()].into())
}

fn find_all(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    let search = patterns.search(args)?;
    let ranges = search.all(args[2].int())?;
    if ranges.is_empty() {
        return Ok(List::nil(&STRING_LIST).into());
    }
    Ok(List::strings(ranges.into_iter().map(|range| &search.bytes[range])).into())
}

/// An empty match at either end of the text makes no empty part.
fn split(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    let (search, most) = (patterns.search(args)?, args[2].int());
    if most == 0 {
        return Ok(List::nil(&STRING_LIST).into());
    }
    if search.bytes.is_empty() && !args[0].as_bytes().is_empty() {
        return Ok(List::strings([""]).into());
    }
    let (mut parts, mut last) = (Vec::new(), 0..0);
    for found in search.all(most)? {
        if parts.len() as i64 + 1 == most {
            break;
        }
        if found.end > 0 {
            parts.push(&search.bytes[last.end..found.start]);
        }
        last = found;
    }
    if last.start < search.bytes.len() {
        parts.push(&search.bytes[last.end..]);
    }
    Ok(List::strings(parts).into())
}

fn replace(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    if !args[2].as_bytes().contains(&b'$') {
        return replace_literally(patterns, args);
    }
    let search = patterns.search(args)?;
    let (mut out, mut done) = (Vec::new(), 0);
    for captures in search.pattern.regex.captures_iter(&search.text) {
        search.spend_on_match()?;
        let found = search.range(captures.get_match());
        out.extend_from_slice(&search.bytes[done..found.start]);
        search.expand(&mut out, args[2].as_bytes(), &captures)?;
        done = found.end;
    }
    out.extend_from_slice(&search.bytes[done..]);
    Ok(out.into())
}

fn replace_literally(patterns: &mut Patterns, args: &[Value]) -> Outcome {
    let (search, replacement) = (patterns.search(args)?, args[2].as_bytes());
    let matches = search.all(-1)?;
    budget::text(matches.len() * replacement.len())?;
    let starts = [0].into_iter().chain(matches.iter().map(|found| found.end));
    let ends = matches.iter().map(|found| found.start).chain([search.bytes.len()]);
    Ok(bstr::join(replacement, starts.zip(ends).map(|(start, end)| &search.bytes[start..end])).into())
}

fn quote(args: &[Value]) -> Outcome {
    let mut out = Vec::new();
    for byte in args[0].as_bytes() {
        if br"\.+*?()|[]{}^$".contains(byte) {
            out.push(b'\\');
        }
        out.push(*byte);
    }
    Ok(out.into())
}
