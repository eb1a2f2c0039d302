//! Bytes to text and back, in the encodings that editors and shells save, in base 64 and in hex.

use std::borrow::Cow;

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};

use crate::diagnostic::{Diagnostic, Result};

/// How a file was saved, so that an edit can save it the same way: what its byte order mark says, if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Encoding(Option<&'static encoding_rs::Encoding>);

/// Decodes the contents of the file `name`, dropping a byte order mark.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<(String, Encoding)> {
    let encoding = Encoding(encoding_rs::Encoding::for_bom(&bytes).map(|(marked, _)| marked));
    let text = match encoding.0 {
        None => utf8(name, bytes)?,
        Some(marked) => match marked.decode_with_bom_removal(&bytes) {
            (text, false) => text.into_owned(),
            (text, true) => {
                let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
                return Err(refusal(name, before.as_bytes(), &format!("starts as {0} but is not {0}", marked.name())));
            }
        },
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

/// As [`decode`], for bytes that may be anything.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// The inverse of [`decode`].
pub fn encode(text: &str, encoding: Encoding) -> Vec<u8> {
    let Some(marked) = encoding.0 else { return text.into() };
    let text = format!("\u{feff}{text}");
    if marked == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if marked == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into()
    }
}

/// Decodes base 64 as Go does, which skips line ends.
pub fn from_base64(text: impl AsRef<[u8]>) -> Option<Vec<u8>> {
    data_encoding::BASE64_MIME_PERMISSIVE.decode(text.as_ref()).ok()
}

pub fn to_base64(bytes: impl AsRef<[u8]>) -> String {
    data_encoding::BASE64.encode(bytes.as_ref())
}

/// Two small hex digits for each byte.
pub fn hex(bytes: &[u8]) -> String {
    data_encoding::HEXLOWER.encode(bytes)
}

/// Decodes UTF-8 and keeps every character, a byte order mark too.
pub fn utf8(name: &str, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        refusal(name, before, "is not UTF-8: its encoding may be Latin-1 or Windows-1252")
    })
}

fn refusal(name: &str, before: &[u8], problem: &str) -> crate::diagnostic::Error {
    let line = 1 + before.iter().filter(|&&byte| byte == b'\n').count();
    Diagnostic::error(format!("{name}:{line}: the file {problem}")).help("save it as UTF-8").into()
}
