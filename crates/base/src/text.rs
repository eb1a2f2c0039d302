//! Small helpers for text.

use std::borrow::Cow;

use sha2::{Digest, Sha256};

use crate::encoding::hex;

/// The candidate most like `word`, if any is close enough to be what was meant.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Nothing known is this long, and the distance costs the product of the lengths.
    if word.len() > 300 {
        return None;
    }
    let fold = |text: &str| text.to_lowercase().replace(['_', '-'], "");
    let word = fold(word);
    candidates
        .into_iter()
        .map(|known| (strsim::normalized_damerau_levenshtein(&word, &fold(known)), known))
        .filter(|(likeness, _)| *likeness >= 0.55)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|(_, known)| known)
}

/// A hint that names the candidate most like `word`.
pub fn did_you_mean<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest(word, known).map(|near| format!("did you mean \"{near}\"?"))
}

/// Names the first character that a word processor or web page put in place of a plain one.
pub fn lookalike(text: &str) -> Option<String> {
    text.chars().find_map(|c| {
        let (name, fix) = match c {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a non-breaking space", "a plain space"),
            '\u{2000}'..='\u{200a}' | '\u{3000}' => ("a wide space", "a plain space"),
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => ("an invisible character", "nothing"),
            '\u{2018}'..='\u{201f}' => ("a curly quote", "a straight quote"),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a typographic dash", "a hyphen"),
            '\u{ff1a}' => ("a full-width colon", "a plain colon"),
            _ => return None,
        };
        Some(format!("there is {name} (U+{:04X}) here: replace it with {fix}", c as u32))
    })
}

/// Escapes what a terminal would act on rather than show. Line feeds stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    let acts =
        |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(acts) {
        return text.into();
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if acts(c) { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    shown.into()
}

/// `text` with a backslash in whatever a CI runner would take for a command: `::` at the start of a line, and `##[`,
/// `##vso[` or `##teamcity[` anywhere.
pub fn inert(text: &str) -> String {
    let mut inert = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let mut words = line.trim_start();
        // Colours are taken off on the way to a log.
        while let Some((_, after)) = words.strip_prefix("\x1b[").and_then(|code| code.split_once('m')) {
            words = after.trim_start();
        }
        inert.extend([&line[..line.len() - words.len()], if words.starts_with("::") { "\\" } else { "" }, words]);
    }
    RUNNER_MARKS.iter().fold(inert, |text, mark| text.replace(mark, &mark.replace('[', "\\[")))
}

/// What GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a line of a job's output.
pub const RUNNER_MARKS: [&str; 3] = ["##[", "##vso[", "##teamcity["];

/// `word` as one word of a shell command that the user may paste.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./:=@,+".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.into();
    }
    format!("'{}'", word.replace('\'', r"'\''")).into()
}

/// `text` on one line of at most 80 characters, safe for a terminal.
pub fn brief(text: &str) -> String {
    let cut: String = text.chars().take(80).collect();
    let more = if cut.len() < text.len() { "…" } else { "" };
    format!("{}{more}", visible(&cut).replace('\n', "\\n"))
}

/// The first six hex digits of the SHA-256 of `text`.
pub fn digest(text: &str) -> String {
    hex(&Sha256::digest(text)[..3])
}

/// The SHA-256 of `bytes`, in hex.
pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// The SHA-256 of `value`'s JSON, in hex.
pub fn fingerprint(value: &impl serde::Serialize) -> String {
    sha256(&serde_json::to_vec(value).expect("its keys are strings"))
}

/// `1 pool`, `2 pools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Joins anything that is text.
pub fn join<T: AsRef<str>>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut joined = String::new();
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            joined.push_str(separator);
        }
        joined.push_str(item.as_ref());
    }
    joined
}
