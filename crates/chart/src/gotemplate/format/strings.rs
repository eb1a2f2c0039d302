//! Strings under `%s`, `%q` and `%x`.

use std::io::Write;

use super::super::string::first_rune;
use super::super::unicode;
use super::Directive;

/// Prints `text`, if the verb is one for strings.
pub fn print(out: &mut Vec<u8>, text: &[u8], directive: Directive) -> bool {
    match directive.verb {
        'v' if directive.go_syntax => quoted(out, text, directive),
        'v' | 's' => plain(out, text, directive),
        'q' => quoted(out, text, directive),
        'x' | 'X' => hexadecimal(out, text, directive),
        _ => return false,
    }
    true
}

pub fn plain(out: &mut Vec<u8>, text: &[u8], directive: Directive) {
    directive.pad(out, cut(text, directive));
}

/// As many characters as the precision allows.
fn cut(text: &[u8], directive: Directive) -> &[u8] {
    let Some(precision) = directive.precision else { return text };
    let mut end = 0;
    for _ in 0..precision {
        let Some((_, length)) = first_rune(&text[end..]) else { break };
        end += length;
    }
    &text[..end]
}

fn quoted(out: &mut Vec<u8>, text: &[u8], directive: Directive) {
    let text = cut(text, directive);
    let needs_escape = |c: char| c == '`' || c == '\u{feff}' || c.is_ascii_control() && c != '\t';
    if directive.sharp && str::from_utf8(text).is_ok_and(|text| !text.contains(needs_escape)) {
        return directive.pad(out, &[b"`", text, b"`"].concat());
    }
    let mut quoted = Vec::with_capacity(text.len() + 2);
    quote_with(&mut quoted, text, b'"', directive.plus);
    directive.pad(out, &quoted);
}

/// `%q`.
pub fn quote(out: &mut Vec<u8>, text: &[u8]) {
    quote_with(out, text, b'"', false);
}

pub fn quote_with(out: &mut Vec<u8>, mut text: &[u8], quote: u8, only_ascii: bool) {
    out.reserve(text.len() + 2);
    out.push(quote);
    loop {
        let plain =
            text.iter().take_while(|&&byte| matches!(byte, b' '..=b'~') && byte != quote && byte != b'\\').count();
        out.extend_from_slice(&text[..plain]);
        text = &text[plain..];
        let Some((c, length)) = first_rune(text) else { break };
        // Writing to a vector cannot fail.
        let _ = match c {
            '\x07'..='\r' => write!(out, "\\{}", char::from(b"abtnvfr"[c as usize - 7])),
            ' '..='~' => write!(out, "\\{c}"),
            _ if length == 1 => write!(out, "\\x{:02x}", text[0]),
            _ if !only_ascii && unicode::is_printable(c) => write!(out, "{c}"),
            ..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(c)),
            _ => write!(out, "\\U{:08x}", u32::from(c)),
        };
        text = &text[length..];
    }
    out.push(quote);
}

fn hexadecimal(out: &mut Vec<u8>, text: &[u8], directive: Directive) {
    let mut digits = Vec::new();
    for (index, byte) in text.iter().take(directive.precision.unwrap_or(usize::MAX)).enumerate() {
        if directive.space && index > 0 {
            digits.push(b' ');
        }
        if directive.sharp && (directive.space || index == 0) {
            digits.extend_from_slice(b"0x");
        }
        digits.extend([byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]));
    }
    if directive.verb == 'X' {
        digits.make_ascii_uppercase();
    }
    directive.pad(out, &digits);
}
