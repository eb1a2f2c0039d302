//! Bytes to text and back, in the encodings that editors and shells save.

use crate::diagnostic::{Diagnostic, Result};

/// How a file was saved, so that an edit can save it the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
}

const UTF8_MARK: &[u8] = b"\xEF\xBB\xBF";

/// Decodes the contents of the file `name`, dropping a byte order mark.
pub fn decode(name: &str, mut bytes: Vec<u8>) -> Result<(String, Encoding)> {
    let (text, encoding) = match bytes.as_slice() {
        [0xFF, 0xFE, rest @ ..] => (utf16(name, rest, u16::from_le_bytes)?, Encoding::Utf16Little),
        [0xFE, 0xFF, rest @ ..] => (utf16(name, rest, u16::from_be_bytes)?, Encoding::Utf16Big),
        all if all.starts_with(UTF8_MARK) => {
            bytes.drain(..UTF8_MARK.len());
            (utf8(name, bytes)?, Encoding::Utf8WithMark)
        }
        _ => (utf8(name, bytes)?, Encoding::Utf8),
    };
    match text.find('\0') {
        Some(at) => Err(refusal(
            name,
            &text.as_bytes()[..at],
            "has NUL bytes: it is binary, UTF-32, or UTF-16 without a byte order mark",
        )),
        None => Ok((text, encoding)),
    }
}

/// The inverse of [`decode`].
pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
    match encoding {
        Encoding::Utf8 => text.into(),
        Encoding::Utf8WithMark => [UTF8_MARK, text.as_bytes()].concat(),
        Encoding::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
    }
}

/// Decodes UTF-8 and keeps every character, a byte order mark too.
pub fn utf8(name: &str, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        refusal(name, before, "is not UTF-8: its encoding may be Latin-1 or Windows-1252")
    })
}

fn utf16(name: &str, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
    match String::from_utf16(&units) {
        Ok(text) if odd.is_empty() => Ok(text),
        _ => Err(refusal(name, &[], "starts as UTF-16 but is not valid UTF-16")),
    }
}

fn refusal(name: &str, before: &[u8], problem: &str) -> crate::diagnostic::Error {
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    Diagnostic::error(format!("{name}:{line}: the file {problem}")).help("save it as UTF-8").into()
}
