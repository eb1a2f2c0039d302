//! Upper and lower case, and the ways to join words.

use super::{Function, pure};
use crate::gotemplate::string::runes;
use crate::gotemplate::unicode::{self, is_lower, is_upper, to_lower, to_title, to_upper};
use crate::gotemplate::{Fault, Outcome, Param, Value, budget};

const TEXT: &[Param] = &[Param::String];

pub const FUNCTIONS: &[Function] = &[
    pure("upper", TEXT, |args| change(args, |_, c| to_upper(c))),
    pure("lower", TEXT, |args| change(args, |_, c| to_lower(c))),
    pure("title", TEXT, |args| change(args, |before, c| if ends_word(before) { to_title(c) } else { c })),
    pure("untitle", TEXT, |args| change(args, |before, c| if before.is_whitespace() { to_lower(c) } else { c })),
    pure("swapcase", TEXT, |args| change(args, swap)),
    pure("camelcase", TEXT, camel_case),
    pure("snakecase", TEXT, |args| connect_words(args, '_')),
    pure("kebabcase", TEXT, |args| connect_words(args, '-')),
    pure("initials", TEXT, initials),
    pure("nospace", TEXT, without_spaces),
];

/// Changes each character, knowing the one before it. The first follows a space.
fn change(args: &[Value], change: impl Fn(char, char) -> char) -> Outcome {
    let mut before = ' ';
    Ok(runes(args[0].as_bytes()).map(|c| change(std::mem::replace(&mut before, c), c)).collect::<String>().into())
}

fn ends_word(c: char) -> bool {
    if c.is_ascii() { !c.is_ascii_alphanumeric() && c != '_' } else { c.is_whitespace() }
}

fn swap(before: char, c: char) -> char {
    match c {
        _ if is_upper(c) || unicode::is_title(c) => to_lower(c),
        _ if !is_lower(c) => c,
        _ if before.is_whitespace() => to_title(c),
        _ => to_upper(c),
    }
}

// The next two take each byte for a character, as Sprig does, and so garble what is not ASCII.

fn initials(args: &[Value]) -> Outcome {
    let words = args[0].as_bytes().split(|&byte| char::from(byte).is_whitespace());
    Ok(words.filter_map(<[u8]>::first).map(|&byte| char::from(byte)).collect::<String>().into())
}

fn without_spaces(args: &[Value]) -> Outcome {
    let characters = || args[0].as_bytes().iter().map(|&byte| char::from(byte));
    if !characters().any(char::is_whitespace) {
        return Ok(args[0].clone());
    }
    Ok(characters().filter(|c| !c.is_whitespace()).collect::<String>().into())
}

fn is_connector(c: char) -> bool {
    c == '-' || c == '_' || c.is_whitespace()
}

/// A word loses the connector before it and starts with a capital. Further capitals at its start are lowered.
fn camel_case(args: &[Value]) -> Outcome {
    let text: String = runes(args[0].as_bytes()).collect();
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    if words.is_empty() {
        out.extend(text.chars().last());
    }
    let (mut starts_word, mut is_in_capitals) = (true, false);
    for (index, c) in words.char_indices() {
        if is_connector(c) {
            out.push(c);
            starts_word = true;
        } else if std::mem::take(&mut starts_word) {
            if index > 0 {
                out.pop();
            }
            out.push(to_upper(c));
            is_in_capitals = is_upper(c);
        } else {
            is_in_capitals &= is_upper(c);
            out.push(if is_in_capitals { to_lower(c) } else { c });
        }
    }
    Ok(out.into())
}

/// The sorts of character, and of the word that each starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Sort {
    Connector,
    Punctuation,
    Capital,
    Letter,
    Number,
    Other,
}

fn sort(c: char) -> Sort {
    match c {
        _ if is_connector(c) => Sort::Connector,
        _ if unicode::is_punctuation(c) => Sort::Punctuation,
        _ if is_upper(c) => Sort::Capital,
        // Han characters.
        '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Sort::Other,
        _ if unicode::is_letter(c) => Sort::Letter,
        _ if unicode::is_number(c) => Sort::Number,
        _ => Sort::Other,
    }
}

/// The length of the word that `text` starts with. `HTTPServer` is `HTTP` and `Server`.
fn word_length(text: &[char]) -> usize {
    let run = |from: usize, wanted: Sort| from + text[from..].iter().take_while(|&&c| sort(c) == wanted).count();
    match sort(text[0]) {
        Sort::Punctuation => text.iter().take_while(|&&c| unicode::is_punctuation(c)).count(),
        Sort::Capital => match run(0, Sort::Capital) {
            1 => run(1, Sort::Letter),
            capitals if text.get(capitals).is_some_and(|&c| sort(c) == Sort::Letter) => capitals - 1,
            capitals => capitals,
        },
        other => run(0, other),
    }
}

/// Lowers each word and puts `connector` between them. A number joins the small letters after it, or else the
/// word before it: `http_2xx`, `bld4_floor`.
fn connect_words(args: &[Value], connector: char) -> Outcome {
    budget::spend(args[0].as_bytes().len())?;
    let text: Vec<char> = runes(args[0].as_bytes()).collect();
    if text.contains(&char::REPLACEMENT_CHARACTER) {
        return Err(Fault::inexact("text that is not UTF-8"));
    }
    let mut out = String::new();
    let (mut rest, mut before, mut follows_number) = (text.as_slice(), Sort::Connector, false);
    while !rest.is_empty() {
        let word;
        (word, rest) = rest.split_at(word_length(rest));
        let this = sort(word[0]);
        let is_apart = match (before, this) {
            (Sort::Connector | Sort::Punctuation, _) | (_, Sort::Connector | Sort::Punctuation) => false,
            (_, Sort::Letter | Sort::Number) if follows_number => false,
            (_, Sort::Number) => rest.first().is_some_and(|&c| sort(c) == Sort::Letter),
            _ => true,
        };
        if is_apart {
            out.push(connector);
        }
        out.extend(word.iter().map(|&c| match this {
            Sort::Connector => connector,
            _ if is_upper(c) => to_lower(c),
            _ => c,
        }));
        follows_number = this == Sort::Number || follows_number && this == Sort::Letter;
        before = this;
    }
    Ok(out.into())
}
