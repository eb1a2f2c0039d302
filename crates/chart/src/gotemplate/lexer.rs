//! Splits a template into text and actions, and an action into tokens.

use super::tree::{ParseError, Parsed, Place};
use super::unicode;

/// What sort of token it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, a function, `true`, `false` or `nil`.
    Word,
    Field,
    Variable,
    Dot,
    Number,
    Character,
    String,
    RawString,
    Declare,
    Assign,
    Comma,
    Pipe,
    Open,
    Close,
    /// The closing braces.
    End,
}

/// One word or symbol of a template, or a run of its plain text.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub place: Place,
    pub follows_space: bool,
}

/// A template's text, and how far it has been cut into tokens.
pub struct Lexer<'a> {
    text: &'a str,
    at: usize,
    opening: memchr::memmem::Finder<'static>,
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n')
}

fn is_in_name(byte: u8) -> bool {
    // Most of the bytes in an action pass through here, and a table is the quickest test.
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, opening: memchr::memmem::Finder::new("{{") }
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    pub fn is_done(&self) -> bool {
        self.at == self.text.len()
    }

    /// The text up to the next action, less the white space that the action trims.
    pub fn text(&mut self) -> Place {
        let start = self.at;
        self.at += self.opening.find(self.rest()).unwrap_or(self.rest().len());
        let mut end = self.at;
        if self.opens_with_trim() {
            end -= self.text.as_bytes()[start..end].iter().rev().take_while(|&&byte| is_space(byte)).count();
        }
        Place::new(start, end)
    }

    fn opens_with_trim(&self) -> bool {
        matches!(self.rest(), [b'{', b'{', b'-', space, ..] if is_space(*space))
    }

    /// Reads the action that starts here into `tokens`. A comment has none, and any other ends with `End`.
    pub fn action(&mut self, tokens: &mut Vec<Token>) -> Parsed<()> {
        tokens.clear();
        let opening = Place::new(self.at, self.at + 2);
        self.at += if self.opens_with_trim() { 4 } else { 2 };
        if self.rest().starts_with(b"/*") {
            return self.comment(opening);
        }
        let mut follows_space = false;
        loop {
            let start = self.at;
            if self.close() {
                tokens.push(Token { kind: Kind::End, place: Place::new(start, start + 2), follows_space });
                return Ok(());
            }
            match self.rest().first() {
                None => return Err(ParseError::new(opening, "the action is not closed with }}")),
                Some(&byte) if is_space(byte) => {
                    self.at += 1;
                    follows_space = true;
                }
                Some(&byte) => {
                    let kind = self.token(byte)?;
                    tokens.push(Token { kind, place: Place::new(start, self.at), follows_space });
                    follows_space = false;
                }
            }
        }
    }

    fn comment(&mut self, opening: Place) -> Parsed<()> {
        let Some(length) = memchr::memmem::find(&self.rest()[2..], b"*/") else {
            return Err(ParseError::new(opening, "the comment is not closed"));
        };
        self.at += length + 4;
        if !self.close() {
            return Err(self.error(self.at - 2, "a comment must end with */}} or */ -}}"));
        }
        Ok(())
    }

    /// Passes the closing braces, if they are next, and the white space that they trim.
    fn close(&mut self) -> bool {
        match self.rest() {
            [b'}', b'}', ..] => self.at += 2,
            [space, b'-', b'}', b'}', ..] if is_space(*space) => {
                self.at += 4;
                self.skip(is_space);
            }
            _ => return false,
        }
        true
    }

    fn token(&mut self, first: u8) -> Parsed<Kind> {
        let start = self.at;
        self.at += 1;
        Ok(match first {
            b'|' => Kind::Pipe,
            b'(' => Kind::Open,
            b')' => Kind::Close,
            b',' => Kind::Comma,
            b'=' => Kind::Assign,
            b':' if self.accept(b"=") => Kind::Declare,
            b'"' => self.quoted(first).map(|()| Kind::String)?,
            b'\'' => self.quoted(first).map(|()| Kind::Character)?,
            b'`' => {
                let length = memchr::memchr(b'`', self.rest());
                self.at += 1 + length.ok_or_else(|| self.error(start, "the raw string is not closed"))?;
                Kind::RawString
            }
            b'$' => self.name().map(|()| Kind::Variable)?,
            b'.' if !self.rest().first().is_some_and(u8::is_ascii_digit) => {
                self.name()?;
                if self.at == start + 1 { Kind::Dot } else { Kind::Field }
            }
            b'.' | b'+' | b'-' | b'0'..=b'9' => {
                self.at = start;
                self.number();
                // The imaginary part of a complex number.
                if matches!(self.rest(), [b'+' | b'-', ..]) {
                    self.number();
                }
                Kind::Number
            }
            _ => {
                self.at = start;
                self.name()?;
                if self.at == start {
                    return Err(self.bad_character());
                }
                Kind::Word
            }
        })
    }

    fn quoted(&mut self, quote: u8) -> Parsed<()> {
        let start = self.at - 1;
        loop {
            match self.rest() {
                [] | [b'\n', ..] | [b'\\'] | [b'\\', b'\n', ..] => {
                    return Err(ParseError::new(Place::new(start, start + 1), "the quote is not closed on its line"));
                }
                [b'\\', ..] => self.at += 2,
                [byte, ..] => {
                    self.at += 1;
                    if *byte == quote {
                        return Ok(());
                    }
                }
            }
        }
    }

    /// Passes letters, digits and underscores, which only certain characters may follow.
    fn name(&mut self) -> Parsed<()> {
        loop {
            self.skip(is_in_name);
            match self.rest() {
                [] | [b'.' | b',' | b'|' | b':' | b'(' | b')', ..] | [b'}', b'}', ..] => return Ok(()),
                [byte, ..] if is_space(*byte) => return Ok(()),
                _ => {}
            }
            match self.text[self.at..].chars().next() {
                Some(c) if unicode::is_letter(c) || unicode::is_digit(c) => self.at += c.len_utf8(),
                _ => return Err(self.bad_character()),
            }
        }
    }

    /// Passes all that may be part of a number. The parser finds out whether it is one.
    fn number(&mut self) {
        self.accept(b"+-");
        let is_hex = matches!(self.rest(), [b'0', b'x' | b'X', ..]);
        if self.accept(b"0") {
            self.accept(b"xXoObB");
        }
        let is_digit = |byte: u8| byte.is_ascii_digit() || byte == b'_' || is_hex && byte.is_ascii_hexdigit();
        self.skip(is_digit);
        if self.accept(b".") {
            self.skip(is_digit);
        }
        if self.accept(if is_hex { b"pP" } else { b"eE" }) {
            self.accept(b"+-");
        }
        self.skip(is_in_name);
    }

    fn accept(&mut self, any_of: &[u8]) -> bool {
        let found = self.rest().first().is_some_and(|byte| any_of.contains(byte));
        self.at += usize::from(found);
        found
    }

    fn skip(&mut self, wanted: impl Fn(u8) -> bool) {
        self.at += self.rest().iter().take_while(|&&byte| wanted(byte)).count();
    }

    fn bad_character(&self) -> Box<ParseError> {
        let c = self.text[self.at..].chars().next().unwrap_or_default();
        let mut error = ParseError::new(Place::new(self.at, self.at + c.len_utf8()), format!("unexpected {c:?}"));
        error.help = match c {
            '-' => Some("for a key with a hyphen, write index .Values \"the-key\"".to_owned()),
            _ => poolctl_base::text::lookalike(&c.to_string()),
        };
        error
    }

    fn error(&self, start: usize, message: &str) -> Box<ParseError> {
        ParseError::new(Place::new(start, self.at), message)
    }
}
