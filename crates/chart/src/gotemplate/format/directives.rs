//! Reads a format, and hands each directive its argument. Mistakes are printed, as in Go, and are not errors.

use super::super::string::{first_rune, push_rune};
use super::super::{Fault, Value};
use super::{Directive, values};

/// Go takes no width or precision above this from an argument, and stops reading digits past it.
const LARGEST_NUMBER: usize = 1_000_000;

pub fn printf(format: &[u8], arguments: &[Value]) -> Result<Vec<u8>, Fault> {
    let out = Vec::with_capacity(format.len() + 32);
    let mut reader = FormatReader { rest: format, arguments, next: 0, is_reordered: false, has_bad_index: false, out };
    while let Some(at) = memchr::memchr(b'%', reader.rest) {
        reader.out.extend_from_slice(&reader.rest[..at]);
        reader.rest = &reader.rest[at + 1..];
        match reader.directive() {
            Some(directive) => reader.apply(directive)?,
            None => reader.out.extend_from_slice(b"%!(NOVERB)"),
        }
    }
    let FormatReader { mut out, rest, next, is_reordered, .. } = reader;
    out.extend_from_slice(rest);
    if !is_reordered && next < arguments.len() {
        for (index, extra) in arguments[next..].iter().enumerate() {
            out.extend_from_slice(if index == 0 { b"%!(EXTRA " } else { b", " });
            values::with_type(&mut out, extra, Directive::of('v'), 0)?;
        }
        out.push(b')');
    }
    Ok(out)
}

/// A `printf` format, and how far it has been read.
struct FormatReader<'a> {
    rest: &'a [u8],
    arguments: &'a [Value],
    next: usize,
    /// Some directive named its argument, so unused ones are no mistake.
    is_reordered: bool,
    has_bad_index: bool,
    out: Vec<u8>,
}

impl FormatReader<'_> {
    fn accept(&mut self, byte: u8) -> bool {
        let found = self.rest.first() == Some(&byte);
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    /// Reads what follows a `%`; nothing if the format ends first.
    fn directive(&mut self) -> Option<Directive> {
        let mut directive = Directive::of('v');
        self.has_bad_index = false;
        loop {
            match self.rest.first() {
                Some(b'#') => directive.sharp = true,
                Some(b'0') => directive.zero = true,
                Some(b'+') => directive.plus = true,
                Some(b'-') => directive.minus = true,
                Some(b' ') => directive.space = true,
                _ => break,
            }
            self.rest = &self.rest[1..];
        }
        let mut follows_index = self.index();
        if self.accept(b'*') {
            follows_index = false;
            let width = self.number_argument();
            directive.width = width.map(|width| width.unsigned_abs() as usize);
            match width {
                None => self.out.extend_from_slice(b"%!(BADWIDTH)"),
                Some(..0) => (directive.minus, directive.zero) = (true, false),
                Some(_) => {}
            }
        } else {
            directive.width = self.number();
            self.has_bad_index |= follows_index && directive.width.is_some();
        }
        if self.rest.len() > 1 && self.accept(b'.') {
            self.has_bad_index |= follows_index;
            follows_index = self.index();
            if self.accept(b'*') {
                follows_index = false;
                directive.precision = self.number_argument().and_then(|precision| precision.try_into().ok());
                if directive.precision.is_none() {
                    self.out.extend_from_slice(b"%!(BADPREC)");
                }
            } else {
                directive.precision = Some(self.number().unwrap_or(0));
            }
        }
        if !follows_index {
            self.index();
        }
        let (verb, length) = first_rune(self.rest)?;
        self.rest = &self.rest[length..];
        directive.verb = verb;
        if verb == 'v' || verb == 'w' {
            directive.go_syntax = std::mem::take(&mut directive.sharp);
            directive.names_fields = std::mem::take(&mut directive.plus);
        }
        Some(directive)
    }

    /// Reads digits. A number that is far too large takes the rest of the format with it.
    fn number(&mut self) -> Option<usize> {
        let length = self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let number = decimal(&self.rest[..length]);
        self.rest = if length > 0 && number.is_none() { &[] } else { &self.rest[length..] };
        number
    }

    fn number_argument(&mut self) -> Option<i128> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        argument.as_integer().filter(|number| number.unsigned_abs() <= LARGEST_NUMBER as u128)
    }

    /// Reads `[n]`, and says whether there was such a thing.
    fn index(&mut self) -> bool {
        if !self.accept(b'[') {
            return false;
        }
        self.is_reordered = true;
        let mut number = None;
        if self.rest.len() >= 2
            && let Some(end) = memchr::memchr(b']', self.rest)
        {
            number = decimal(&self.rest[..end]);
            self.rest = &self.rest[end + 1..];
        }
        match number {
            Some(number) if (1..=self.arguments.len()).contains(&number) => self.next = number - 1,
            _ => self.has_bad_index = true,
        }
        number.is_some()
    }

    fn apply(&mut self, directive: Directive) -> Result<(), Fault> {
        if directive.verb == '%' {
            self.out.push(b'%');
        } else if !self.has_bad_index && self.next < self.arguments.len() {
            self.next += 1;
            values::argument(&mut self.out, &self.arguments[self.next - 1], directive)?;
        } else {
            self.out.extend_from_slice(b"%!");
            push_rune(&mut self.out, directive.verb);
            self.out.extend_from_slice(if self.has_bad_index { b"(BADINDEX)" } else { b"(MISSING)" });
        }
        Ok(())
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0, |number, digit| {
        (digit.is_ascii_digit() && number <= LARGEST_NUMBER).then(|| number * 10 + usize::from(digit - b'0'))
    })
}
