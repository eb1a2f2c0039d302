//! JSON to values. No crate words its errors as Go does, and `fromJson` returns them as data.

use super::mismatch;
use crate::gotemplate::string::{push_rune, runes};
use crate::gotemplate::types::{ANY_LIST, ANY_MAP};
use crate::gotemplate::{Fault, List, Map, Outcome, Str, Value, budget, format};

pub fn read(text: &[u8]) -> Outcome {
    let mut reader = JsonReader { rest: text };
    let value = reader.value(0)?;
    reader.skip_space();
    if reader.rest.is_empty() { Ok(value) } else { Err(reader.unexpected("after top-level value")) }
}

/// Reads a map or a list, whichever `empty` is.
pub fn read_as(text: &[u8], empty: Value) -> Outcome {
    match (read(text)?, &empty) {
        (Value::Nil, Value::Map(_)) => Ok(Map::nil(&ANY_MAP).into()),
        (Value::Nil, _) => Ok(List::nil(&ANY_LIST).into()),
        (found, _) => mismatch(&found, &empty).map_or(Ok(found), |message| Err(message.into())),
    }
}

/// A JSON text, and how far it has been read.
struct JsonReader<'a> {
    rest: &'a [u8],
}

impl JsonReader<'_> {
    fn skip_space(&mut self) {
        while self.accept(b" \t\r\n") {}
    }

    fn accept(&mut self, any_of: &[u8]) -> bool {
        let found = self.rest.first().is_some_and(|byte| any_of.contains(byte));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn accept_after_space(&mut self, byte: u8) -> bool {
        self.skip_space();
        self.accept(&[byte])
    }

    /// The error for the next byte. Inside a word, number or escape, Go reports the end of the text as a space.
    fn unexpected(&self, context: &str) -> Fault {
        let byte = match self.rest.first() {
            Some(&byte) => byte,
            None if context.starts_with("in ") || context.ends_with("numeric literal") => b' ',
            None => return "unexpected end of JSON input".into(),
        };
        let shown = format::printf(b"%q", &[Value::Byte(byte)]).unwrap_or_default();
        format!("invalid character {} {context}", String::from_utf8_lossy(&shown)).into()
    }

    fn value(&mut self, depth: usize) -> Outcome {
        budget::visit(depth)?;
        self.skip_space();
        match self.rest.first() {
            Some(b'{') => self.object(depth),
            Some(b'[') => self.array(depth),
            Some(b'"') => self.string().map(Value::from),
            Some(b'-' | b'0'..=b'9') => self.number(),
            Some(b't') => self.word("true", true.into()),
            Some(b'f') => self.word("false", false.into()),
            Some(b'n') => self.word("null", Value::Nil),
            _ => Err(self.unexpected("looking for beginning of value")),
        }
    }

    fn word(&mut self, word: &str, value: Value) -> Outcome {
        match word.bytes().find(|&byte| !self.accept(&[byte])) {
            Some(byte) => Err(self.unexpected(&format!("in literal {word} (expecting '{}')", char::from(byte)))),
            None => Ok(value),
        }
    }

    fn object(&mut self, depth: usize) -> Outcome {
        self.accept(b"{");
        let mut entries = Vec::new();
        while !self.accept_after_space(b'}') {
            if !entries.is_empty() && !self.accept(b",") {
                return Err(self.unexpected("after object key:value pair"));
            }
            self.skip_space();
            if !self.rest.starts_with(b"\"") {
                return Err(self.unexpected("looking for beginning of object key string"));
            }
            let key = self.string()?;
            if !self.accept_after_space(b':') {
                return Err(self.unexpected("after object key"));
            }
            entries.push((key, self.value(depth + 1)?));
            budget::items(entries.len())?;
        }
        Ok(Map::of(&ANY_MAP, entries).into())
    }

    fn array(&mut self, depth: usize) -> Outcome {
        self.accept(b"[");
        let mut items = Vec::new();
        while !self.accept_after_space(b']') {
            if !items.is_empty() && !self.accept(b",") {
                return Err(self.unexpected("after array element"));
            }
            items.push(self.value(depth + 1)?);
            budget::items(items.len())?;
        }
        Ok(List::new(items).into())
    }

    fn digits(&mut self, context: &str) -> Result<(), Fault> {
        match self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count() {
            0 => return Err(self.unexpected(context)),
            count => self.rest = &self.rest[count..],
        }
        Ok(())
    }

    fn number(&mut self) -> Outcome {
        let start = self.rest;
        self.accept(b"-");
        if !self.accept(b"0") {
            self.digits("in numeric literal")?;
        }
        if self.accept(b".") {
            self.digits("after decimal point in numeric literal")?;
        }
        if self.accept(b"eE") {
            self.accept(b"+-");
            self.digits("in exponent of numeric literal")?;
        }
        match String::from_utf8_lossy(&start[..start.len() - self.rest.len()]).parse::<f64>() {
            Ok(number) if number.is_finite() => Ok(number.into()),
            _ => Err(Fault::inexact("a number that is too large for a float")),
        }
    }

    fn string(&mut self) -> Result<Str, Fault> {
        self.accept(b"\"");
        let mut out = Vec::new();
        loop {
            let length = self.rest.iter().take_while(|&&byte| byte >= b' ' && byte != b'"' && byte != b'\\').count();
            let plain;
            (plain, self.rest) = self.rest.split_at(length);
            if plain.is_ascii() {
                out.extend_from_slice(plain);
            } else {
                runes(plain).for_each(|c| push_rune(&mut out, c));
            }
            if self.accept(b"\"") {
                return Ok(out.into());
            } else if self.rest.is_empty() {
                return Err(self.unexpected(""));
            } else if !self.accept(b"\\") {
                return Err(self.unexpected("in string literal"));
            }
            push_rune(&mut out, self.escape()?);
        }
    }

    fn escape(&mut self) -> Result<char, Fault> {
        if let Some(index) = b"\"\\/bfnrt".iter().position(|&letter| self.accept(&[letter])) {
            return Ok(b"\"\\/\x08\x0c\n\r\t"[index].into());
        }
        if !self.accept(b"u") {
            return Err(self.unexpected("in string escape code"));
        }
        let first = self.code_unit()?;
        if let Some(rest) = self.rest.strip_prefix(b"\\u")
            && (0xd800..0xdc00).contains(&first)
        {
            let mut ahead = JsonReader { rest };
            if let Some(Ok(c)) = char::decode_utf16([first, ahead.code_unit()?]).next() {
                self.rest = ahead.rest;
                return Ok(c);
            }
        }
        Ok(char::from_u32(first.into()).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    fn code_unit(&mut self) -> Result<u16, Fault> {
        let mut unit = 0;
        for _ in 0..4 {
            let digit = self.rest.first().and_then(|&byte| char::from(byte).to_digit(16));
            unit = unit * 16 + digit.ok_or_else(|| self.unexpected("in \\u hexadecimal character escape"))? as u16;
            self.rest = &self.rest[1..];
        }
        Ok(unit)
    }
}
