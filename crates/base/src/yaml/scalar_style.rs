//! Which of YAML's four ways to write a string Helm picks, and the escapes of the last resort.

use super::scalar;

/// How a string is quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarStyle {
    Plain,
    Single,
    Double,
    Literal,
}

pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Helm's emitter escapes tabs, and everything past the basic plane.
fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}') && c != '\u{feff}'
}

pub fn choose(text: &str) -> ScalarStyle {
    let pairs = || text.chars().zip(text.chars().skip(1));
    let has_breaks = text.contains(is_break);
    let space_before_break = has_breaks && pairs().any(|(a, b)| a == ' ' && is_break(b));
    if !text.chars().all(is_printable) || space_before_break || scalar::needs_quotes(text) {
        ScalarStyle::Double
    } else if text.contains('\n') {
        if text.ends_with(' ') { ScalarStyle::Double } else { ScalarStyle::Literal }
    } else if has_breaks {
        let space_after_break = pairs().any(|(a, b)| is_break(a) && b == ' ');
        if space_after_break { ScalarStyle::Double } else { ScalarStyle::Single }
    } else if looks_like_syntax(text) {
        ScalarStyle::Single
    } else {
        ScalarStyle::Plain
    }
}

fn looks_like_syntax(text: &str) -> bool {
    text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "...", "- ", "? "].iter().any(|start| text.starts_with(start))
        || matches!(text, "-" | "?")
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #")
}

/// How `c` is written between double quotes, if not as itself.
pub fn escape(c: char, always: bool) -> Option<String> {
    if !always && is_printable(c) && !is_break(c) && c != '"' && c != '\\' {
        return None;
    }
    let letter = match c {
        '\0' => '0',
        '\x07'..='\r' => b"abtnvfr"[c as usize - 7] as char,
        '\x1b' => 'e',
        '"' | '\\' => c,
        '\u{85}' => 'N',
        '\u{a0}' => '_',
        '\u{2028}' => 'L',
        '\u{2029}' => 'P',
        ..='\u{ff}' => return Some(format!("\\x{:02X}", c as u32)),
        ..='\u{ffff}' => return Some(format!("\\u{:04X}", c as u32)),
        _ => return Some(format!("\\U{:08X}", c as u32)),
    };
    Some(format!("\\{letter}"))
}
