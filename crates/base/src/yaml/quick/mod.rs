//! A fast reader for the YAML that charts and people mostly write.
//!
//! libyaml takes half of the time of a large chart. This gives the same events for maps, lists and scalars, and gives
//! up on all else: anchors, tags, brackets over several lines, and every error. libyaml then reads the whole text.
//! Each function returns `None` to give up.

mod scalars;
#[cfg(test)]
mod tests;

use super::events::Event;
use crate::limits;
use crate::source::Mark;

/// All events are held at once, so a longer text is left to libyaml.
const LONGEST: usize = 2 << 20;
/// YAML allows a key 1,024 characters.
const LONGEST_KEY: usize = 1_000;

/// The events of `text`. One that ends a map or a list has no place.
pub fn events(text: &str) -> Option<Vec<(Event, Mark)>> {
    if text.len() > LONGEST || !has_only_ordinary_characters(text) {
        return None;
    }
    let mut reader = Reader { text, at: 0, line: 1, line_start: 0, depth: 0, events: Vec::new() };
    reader.skip_to_token()?;
    while reader.peek(0) != END {
        reader.document()?;
    }
    Some(reader.events)
}

/// Whether `text` is read here. It panics if libyaml reads anything else from it.
#[cfg(any(test, fuzzing))]
pub fn agrees_with_libyaml(text: &str) -> bool {
    let Some(ours) = events(text) else { return false };
    let theirs = super::events::Events::new(text).map(|event| {
        match event.unwrap_or_else(|error| panic!("{text:?}: {error:?}")) {
            (Event::End, _) => (Event::End, Mark::default()),
            event => event,
        }
    });
    assert_eq!(ours, theirs.collect::<Vec<_>>(), "{text:?}");
    true
}

fn has_only_ordinary_characters(text: &str) -> bool {
    // Without an early exit, this loop is vectorised.
    let is_control = |byte: u8| (byte < b' ' && byte != b'\n' && byte != b'\t') | (byte == 0x7f);
    let is_special =
        |c: char| matches!(c, '\u{80}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}');
    let mut suspects = memchr::memchr3_iter(0xc2, 0xe2, 0xef, text.as_bytes());
    !text.bytes().fold(false, |found, byte| found | is_control(byte))
        && !suspects.any(|at| text[at..].starts_with(is_special))
}

/// What `peek` gives past the end of the text.
const END: u8 = 0;

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | END)
}

struct Reader<'a> {
    text: &'a str,
    at: usize,
    line: u32,
    line_start: usize,
    depth: usize,
    events: Vec<(Event, Mark)>,
}

impl<'a> Reader<'a> {
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(END)
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn column(&self) -> usize {
        self.at - self.line_start
    }

    /// An empty mark at this place.
    fn here(&self) -> Mark {
        Mark { start: self.at as u32, end: self.at as u32, line: self.line }
    }

    /// A mark of the next `length` bytes.
    fn ahead(&self, length: usize) -> Mark {
        Mark { end: (self.at + length) as u32, ..self.here() }
    }

    fn skip_spaces(&mut self) {
        self.at += self.rest().iter().take_while(|&&byte| byte == b' ').count();
    }

    fn skip_to_line_end(&mut self) {
        self.at += memchr::memchr(b'\n', self.rest()).unwrap_or(self.rest().len());
    }

    /// Passes a line end, if one is next.
    fn next_line(&mut self) -> bool {
        let is_line_end = self.peek(0) == b'\n';
        if is_line_end {
            self.at += 1;
            self.line += 1;
            self.line_start = self.at;
        }
        is_line_end
    }

    /// Passes spaces and a comment, and says whether the line ends there.
    fn is_line_done(&mut self) -> bool {
        self.skip_spaces();
        if self.peek(0) == b'#' && (self.column() == 0 || self.text.as_bytes()[self.at - 1] == b' ') {
            self.skip_to_line_end();
        }
        matches!(self.peek(0), b'\n' | END)
    }

    fn skip_to_token(&mut self) -> Option<()> {
        while self.is_line_done() && self.next_line() {}
        (self.peek(0) != b'\t').then_some(())
    }

    fn is_at_marker(&self) -> bool {
        self.column() == 0
            && matches!(self.rest(), [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..])
            && is_blank(self.peek(3))
    }

    /// The column of the next token; nothing, which sorts lowest, if the document ends.
    fn indent(&self) -> Option<usize> {
        if self.peek(0) == END || self.is_at_marker() { None } else { Some(self.column()) }
    }

    fn is_at_entry(&self) -> bool {
        self.peek(0) == b'-' && is_blank(self.peek(1))
    }

    fn document(&mut self) -> Option<()> {
        let mut mark = self.here();
        if self.is_at_marker() && self.peek(0) == b'-' {
            mark = self.ahead(3);
            self.at += 3;
            self.is_line_done().then(|| self.skip_to_token())??;
        }
        self.events.push((Event::DocumentStart, mark));
        self.indent()?;
        self.block(None)?;
        self.indent().is_none().then_some(())
    }

    fn open(&mut self, map: bool, flow: bool, mark: Mark) -> Option<()> {
        self.depth += 1;
        self.events.push((Event::Start { map, flow, anchor: None }, mark));
        (self.depth < limits::DEPTH).then_some(())
    }

    fn close(&mut self) {
        self.depth -= 1;
        self.events.push((Event::End, Mark::default()));
    }

    fn scalar(&mut self, text: String, plain: bool, mark: Mark) {
        self.events.push((Event::Scalar { text, plain, anchor: None, tag: None }, mark));
    }

    /// A node that starts its line, or follows a dash. It and the next two read on to the token after them.
    fn block(&mut self, parent: Option<usize>) -> Option<()> {
        if self.is_at_entry() {
            return self.list(self.here());
        }
        let before = (self.at, self.line, self.line_start, self.depth, self.events.len());
        let column = self.column();
        if self.open(true, false, self.here()).is_some() && self.key(false).is_some() {
            return self.map(column);
        }
        (self.at, self.line, self.line_start, self.depth, _) = before;
        self.events.truncate(before.4);
        self.value(parent?)
    }

    fn list(&mut self, mark: Mark) -> Option<()> {
        let column = self.column();
        self.open(false, false, mark)?;
        while self.indent() == Some(column) && self.is_at_entry() {
            self.at += 1;
            let after_dash = self.here();
            self.skip_to_token()?;
            if self.indent() > Some(column) {
                self.block(Some(column))?;
            } else {
                self.scalar(String::new(), true, after_dash);
            }
        }
        self.close();
        (self.indent() <= Some(column)).then_some(())
    }

    /// The rest of a map, after its first key.
    fn map(&mut self, column: usize) -> Option<()> {
        loop {
            let after_colon = self.here();
            if self.is_line_done() {
                self.skip_to_token()?;
                match self.indent() {
                    Some(indent) if indent > column => self.block(Some(column))?,
                    Some(indent) if indent == column && self.is_at_entry() => self.list(self.ahead(1))?,
                    _ => self.scalar(String::new(), true, after_colon),
                }
            } else {
                self.value(column)?;
            }
            if self.indent() != Some(column) {
                self.close();
                return (self.indent() < Some(column)).then_some(());
            }
            self.key(false)?;
        }
    }

    /// A scalar on one line, and its colon.
    fn key(&mut self, is_in_brackets: bool) -> Option<()> {
        let start = self.here();
        self.short_scalar(is_in_brackets)?;
        self.skip_spaces();
        let is_short = self.line == start.line && self.at - start.start as usize <= LONGEST_KEY;
        (is_short && self.peek(0) == b':' && is_blank(self.peek(1))).then(|| self.at += 1)
    }

    /// A scalar or something in brackets, inside the map or list at column `parent`.
    fn value(&mut self, parent: usize) -> Option<()> {
        match self.peek(0) {
            b'|' | b'>' => return self.block_scalar(parent).and_then(|()| self.skip_to_token()),
            b'[' | b'{' => self.brackets()?,
            b'"' | b'\'' => self.quoted()?,
            _ => return self.long_plain(parent),
        }
        self.is_line_done().then(|| self.skip_to_token())?
    }

    fn brackets(&mut self) -> Option<()> {
        let is_map = self.peek(0) == b'{';
        let closing = if is_map { b'}' } else { b']' };
        self.open(is_map, true, self.ahead(1))?;
        self.at += 1;
        self.skip_spaces();
        while self.peek(0) != closing {
            if is_map {
                self.key(true)?;
                self.skip_spaces();
            }
            if matches!(self.peek(0), b'[' | b'{') {
                self.brackets()?
            } else {
                self.short_scalar(true)?
            }
            self.skip_spaces();
            if self.peek(0) != closing {
                (self.peek(0) == b',').then(|| self.at += 1)?;
                self.skip_spaces();
            }
        }
        self.at += 1;
        self.close();
        Some(())
    }
}
