//! The fast reader's scalars: plain, in quotes, and in blocks.

use super::{END, Reader, is_blank};
use crate::source::Mark;

impl<'a> Reader<'a> {
    /// A scalar in quotes, or a plain one up to the end of its line.
    pub(super) fn short_scalar(&mut self, is_in_brackets: bool) -> Option<()> {
        if matches!(self.peek(0), b'"' | b'\'') {
            return self.quoted();
        }
        let (text, mark) = self.plain_start(is_in_brackets)?;
        self.scalar(text, true, mark);
        Some(())
    }

    fn plain_start(&mut self, is_in_brackets: bool) -> Option<(String, Mark)> {
        let is_syntax = matches!(
            self.peek(0),
            b'?' | b':'
                | b','
                | b'['
                | b']'
                | b'{'
                | b'}'
                | b'#'
                | b'&'
                | b'*'
                | b'!'
                | b'|'
                | b'>'
                | b'%'
                | b'@'
                | b'`'
        );
        if is_syntax || is_blank(self.peek(0)) || self.is_at_entry() {
            return None;
        }
        let start = self.here();
        let text = self.plain_line(is_in_brackets)?;
        Some((text.to_owned(), Mark { end: self.at as u32, ..start }))
    }

    /// Reads up to a comment, a key's colon or the end of the line, and leaves the spaces before them.
    fn plain_line(&mut self, is_in_brackets: bool) -> Option<&'a str> {
        let rest = self.rest();
        let mut length = 0;
        while let Some(&byte) = rest.get(length) {
            match byte {
                b'\n' => break,
                b'\t' => return None,
                b':' if is_blank(self.peek(length + 1)) => break,
                b'#' if length > 0 && rest[length - 1] == b' ' => break,
                b',' | b'[' | b']' | b'{' | b'}' if is_in_brackets => break,
                b':' | b'?' if is_in_brackets => return None,
                _ => length += 1,
            }
        }
        let text = self.text[self.at..self.at + length].trim_end_matches(' ');
        self.at += text.len();
        Some(text)
    }

    /// A plain scalar, with each further line that is indented more than `parent`. Reads on to the next token.
    pub(super) fn long_plain(&mut self, parent: usize) -> Option<()> {
        let (mut text, mut mark) = self.plain_start(false)?;
        loop {
            let line_ends = self.skip_empty_lines();
            if line_ends == 0 || self.indent() <= Some(parent) || self.peek(0) == b'#' {
                self.scalar(text, true, mark);
                return (line_ends > 0 || self.is_line_done()).then(|| self.skip_to_token())?;
            }
            fold(&mut text, line_ends);
            text.push_str(self.plain_line(false)?);
            mark.end = self.at as u32;
        }
    }

    /// Passes spaces and line ends, and counts the line ends.
    fn skip_empty_lines(&mut self) -> usize {
        let first = self.line;
        self.skip_spaces();
        while self.next_line() {
            self.skip_spaces();
        }
        (self.line - first) as usize
    }

    pub(super) fn quoted(&mut self) -> Option<()> {
        let (start, quote) = (self.here(), self.peek(0));
        self.at += 1;
        let mut text = String::new();
        loop {
            let escape = if quote == b'"' { b'\\' } else { quote };
            let length = memchr::memchr3(quote, escape, b'\n', self.rest())?;
            let part = &self.text[self.at..self.at + length];
            self.at += length;
            if self.peek(0) == b'\n' {
                text.push_str(part.trim_end_matches([' ', '\t']));
                fold(&mut text, self.skip_empty_lines());
                if self.peek(0) == b'\t' || self.is_at_marker() {
                    return None;
                }
                continue;
            }
            text.push_str(part);
            text.push(match (self.peek(0), self.peek(1)) {
                (b'\'', b'\'') => '\'',
                (b'\\', b'n') => '\n',
                (b'\\', b't') => '\t',
                (b'\\', byte @ (b'"' | b'\\' | b' ')) => byte.into(),
                (b'\\', _) => return None,
                _ => break,
            });
            self.at += 2;
        }
        self.at += 1;
        self.scalar(text, false, Mark { end: self.at as u32, ..start });
        Some(())
    }

    /// `|` or `>`, perhaps with `+` or `-`, and the lines under it.
    pub(super) fn block_scalar(&mut self, parent: usize) -> Option<()> {
        let (mut mark, folds, ending) = (self.here(), self.peek(0) == b'>', self.peek(1));
        self.at += if matches!(ending, b'+' | b'-') { 2 } else { 1 };
        if !self.is_line_done() || !self.next_line() {
            return None;
        }
        // The first line sets the indentation. Empty lines before it have rules of their own.
        let indent = self.rest().iter().take_while(|&&byte| byte == b' ').count();
        if indent <= parent || is_blank(self.peek(indent)) {
            return None;
        }
        let (mut text, mut line_ends, mut was_flush) = (String::new(), 0, false);
        loop {
            mark.end = self.at as u32;
            self.at += self.rest().iter().take(indent).take_while(|&&byte| byte == b' ').count();
            if self.next_line() {
                line_ends += 1;
                continue;
            }
            if self.column() < indent || self.peek(0) == END {
                break;
            }
            let is_flush = !is_blank(self.peek(0));
            if folds && was_flush && is_flush {
                fold(&mut text, line_ends);
            } else {
                text.extend(std::iter::repeat_n('\n', line_ends));
            }
            let start = self.at;
            self.skip_to_line_end();
            text.push_str(&self.text[start..self.at]);
            (line_ends, was_flush) = (usize::from(self.next_line()), is_flush);
        }
        let kept = match ending {
            b'+' => line_ends,
            b'-' => 0,
            _ => line_ends.min(1),
        };
        text.extend(std::iter::repeat_n('\n', kept));
        self.scalar(text, false, mark);
        Some(())
    }
}

/// One line end becomes a space, and of several the first is dropped.
fn fold(text: &mut String, line_ends: usize) {
    if line_ends == 1 { text.push(' ') } else { text.extend(std::iter::repeat_n('\n', line_ends - 1)) }
}
