//! Rewrites a pattern from Go's syntax into that of the `regex` crate, and rejects what Go rejects.
//!
//! In Go `\d`, `\w`, `\s` and `\b` know only ASCII, a stray `{` is itself, and a class has no `&&` or inner
//! class. The crate differs in each, so every literal is written out by its number.

use std::fmt::Write;

use crate::gotemplate::Fault;

/// The largest count in `{n,m}`, and the largest product of counts inside each other.
const MOST_REPEATS: usize = 1_000;

const ASCII_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

/// A regular expression of Go's, in the syntax of the `regex` crate.
pub struct Translated {
    pub text: String,
    pub names: Vec<String>,
    pub size: usize,
}

/// What a stretch of a pattern amounts to, once its counts are multiplied out.
#[derive(Clone, Copy, Default)]
struct Extent {
    size: usize,
    repeats: usize,
}

/// A group that is still open.
#[derive(Default)]
struct Group {
    /// The flags outside it, which apply again after it.
    outer_flags: String,
    start: usize,
    /// Its items, less the last.
    bulk: Extent,
}

/// The state of translating one regular expression.
#[derive(Default)]
struct Translator<'a> {
    rest: &'a str,
    out: String,
    names: Vec<String>,
    /// Those of `imsU` that are set. They are written on each item, and not left to the crate's rules of scope.
    flags: String,
    group: Group,
    outer_groups: Vec<Group>,
    /// Where the item that a repetition would apply to starts in `out`.
    last: Option<(usize, Extent)>,
}

fn invalid(problem: &str) -> Fault {
    format!("the regular expression has {problem}").into()
}

pub fn translate(pattern: &str) -> Result<Translated, Fault> {
    let mut translator = Translator { rest: pattern, ..Translator::default() };
    while !translator.rest.is_empty() {
        translator.step()?;
    }
    if !translator.outer_groups.is_empty() {
        return Err(invalid("a ( without its )"));
    }
    translator.settle();
    Ok(Translated { text: translator.out, names: translator.names, size: translator.group.bulk.size })
}

fn literal(code: u32) -> String {
    format!("\\x{{{code:x}}}")
}

impl Translator<'_> {
    fn accept(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Result<char, Fault> {
        let c = self.rest.chars().next().ok_or_else(|| invalid("an unfinished escape, class or group"))?;
        self.rest = &self.rest[c.len_utf8()..];
        Ok(c)
    }

    /// Adds the last item to its group, so that no repetition can apply to it any more.
    fn settle(&mut self) {
        if let Some((_, bulk)) = self.last.take() {
            self.group.bulk.size += bulk.size;
            self.group.bulk.repeats = self.group.bulk.repeats.max(bulk.repeats);
        }
    }

    fn item(&mut self, text: &str) {
        self.settle();
        // A class from Unicode's tables takes hundreds of states.
        let size = 1 + 200 * text.matches(r"\p").count();
        self.last = Some((self.out.len(), Extent { size, repeats: 1 }));
        if self.flags.is_empty() {
            self.out.push_str(text);
        } else {
            let _ = write!(self.out, "(?{}:{text})", self.flags);
        }
    }

    fn step(&mut self) -> Result<(), Fault> {
        if let Some((least, most)) = self.count() {
            return self.repeat(least, most);
        }
        if let Some(class) = self.class_escape()? {
            self.item(&class);
            return Ok(());
        }
        match self.next()? {
            '(' => self.open()?,
            ')' => self.close()?,
            '|' => {
                self.settle();
                self.out.push('|');
            }
            '[' => self.class().map(|class| self.item(&class))?,
            c @ ('^' | '$' | '.') => self.item(&c.to_string()),
            '\\' if self.accept("A") => self.item(r"\A"),
            '\\' if self.accept("z") => self.item(r"\z"),
            '\\' if self.accept("b") => self.item(r"(?-u:\b)"),
            '\\' if self.accept("B") => self.item(r"(?-u:\B)"),
            '\\' if self.accept("Q") => {
                let quoted;
                (quoted, self.rest) = self.rest.split_once(r"\E").unwrap_or((self.rest, ""));
                quoted.chars().for_each(|c| self.item(&literal(c.into())));
            }
            '\\' => self.escape().map(|code| self.item(&literal(code)))?,
            c => self.item(&literal(c.into())),
        }
        Ok(())
    }

    /// Reads `*`, `+`, `?` or a count in braces, as the least and the most repeats.
    fn count(&mut self) -> Option<(usize, Option<usize>)> {
        for (operator, count) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.accept(operator) {
                return Some(count);
            }
        }
        let inside = self.rest.strip_prefix('{')?;
        let (inside, rest) = inside.split_at(inside.find(|c: char| c != ',' && !c.is_ascii_digit())?);
        let number = |digits: &str| {
            let is_number = !digits.is_empty() && !digits.contains(',') && (digits == "0" || !digits.starts_with('0'));
            is_number.then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let count = match inside.split_once(',') {
            None => (number(inside)?, number(inside)),
            Some((least, "")) => (number(least)?, None),
            Some((least, most)) => (number(least)?, Some(number(most)?)),
        };
        self.rest = rest.strip_prefix('}')?;
        Some(count)
    }

    fn repeat(&mut self, least: usize, most: Option<usize>) -> Result<(), Fault> {
        let (start, bulk) = self.last.ok_or_else(|| invalid("a repetition of nothing"))?;
        let times = most.unwrap_or(least.max(1));
        if times < least || times.saturating_mul(bulk.repeats.max(1)) > MOST_REPEATS {
            return Err(invalid("an invalid repeat count"));
        }
        let is_lazy = self.accept("?") != self.flags.contains('U');
        if self.count().is_some() {
            return Err(invalid("a repetition of a repetition"));
        }
        self.out.insert_str(start, "(?:");
        let most = most.map(|most| most.to_string()).unwrap_or_default();
        let _ = write!(self.out, "{{{least},{most}}}{})", if is_lazy { "?" } else { "" });
        self.last = Some((start, Extent { size: 1 + bulk.size * times, repeats: bulk.repeats.max(1) * times }));
        Ok(())
    }

    fn open(&mut self) -> Result<(), Fault> {
        let outer_flags = self.flags.clone();
        let mut opening = "(";
        if self.accept("?P<") || self.accept("?<") {
            let (name, rest) = self.rest.split_once('>').unwrap_or_default();
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(invalid("an invalid group name, or a look-behind"));
            }
            self.names.push(name.to_owned());
            self.rest = rest;
        } else if self.accept("?") {
            self.read_flags()?;
            if self.next()? == ')' {
                return Ok(());
            }
            opening = "(?:";
        } else {
            self.names.push(String::new());
        }
        self.settle();
        let group = Group { outer_flags, start: self.out.len(), bulk: Extent::default() };
        self.outer_groups.push(std::mem::replace(&mut self.group, group));
        self.out.push_str(opening);
        Ok(())
    }

    /// Reads flags up to their `:` or `)`.
    fn read_flags(&mut self) -> Result<(), Fault> {
        let (flags, rest) = self.rest.split_at(self.rest.find([':', ')']).unwrap_or(self.rest.len()));
        let (set, cleared) = flags.split_once('-').unwrap_or((flags, ""));
        if flags.ends_with('-') || !set.chars().chain(cleared.chars()).all(|flag| "imsU".contains(flag)) {
            return Err(invalid("an unknown flag, or a look-ahead"));
        }
        let is_set = |&flag: &char| (self.flags.contains(flag) || set.contains(flag)) && !cleared.contains(flag);
        self.flags = "imsU".chars().filter(is_set).collect();
        self.rest = rest;
        Ok(())
    }

    fn close(&mut self) -> Result<(), Fault> {
        self.settle();
        let outer = self.outer_groups.pop().ok_or_else(|| invalid("a ) without its ("))?;
        let closed = std::mem::replace(&mut self.group, outer);
        self.out.push(')');
        self.flags = closed.outer_flags;
        self.last = Some((closed.start, closed.bulk));
        Ok(())
    }

    /// Reads a class in brackets, after the first. A `]` that comes first is itself.
    fn class(&mut self) -> Result<String, Fault> {
        let negation = if self.accept("^") { "^" } else { "" };
        let mut items = String::new();
        while items.is_empty() || !self.accept("]") {
            if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
                if !ASCII_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                    return Err(invalid("an unknown class"));
                }
                let _ = write!(items, "[:{name}:]");
                self.rest = rest;
            } else if let Some(class) = self.class_escape()? {
                items.push_str(&class);
            } else {
                let low = self.class_character()?;
                let high = if !self.rest.starts_with("-]") && self.accept("-") { self.class_character()? } else { low };
                if high < low {
                    return Err(invalid("a range that runs backwards"));
                }
                let _ = write!(items, "{}-{}", literal(low), literal(high));
            }
        }
        Ok(format!("[{negation}{items}]"))
    }

    fn class_character(&mut self) -> Result<u32, Fault> {
        if self.accept("\\") { self.escape() } else { self.next().map(u32::from) }
    }

    /// Reads an escape that stands for a class, if one is next.
    fn class_escape(&mut self) -> Result<Option<String>, Fault> {
        let [b'\\', letter, ..] = *self.rest.as_bytes() else { return Ok(None) };
        let mut is_negated = letter.is_ascii_uppercase();
        if !b"dswp".contains(&letter.to_ascii_lowercase()) {
            return Ok(None);
        }
        self.rest = &self.rest[2..];
        let members = match letter.to_ascii_lowercase() {
            b'd' => "0-9".to_owned(),
            b's' => r"\t\n\f\r ".to_owned(),
            b'w' => "0-9A-Za-z_".to_owned(),
            _ if self.accept("{") => {
                is_negated ^= self.accept("^");
                let (name, rest) = self.rest.split_once('}').ok_or_else(|| invalid("an unknown class"))?;
                self.rest = rest;
                unicode_class(name)?
            }
            _ => unicode_class(&self.next()?.to_string())?,
        };
        Ok(Some(format!("[{}{members}]", if is_negated { "^" } else { "" })))
    }

    /// Reads an escape that stands for one character, after its backslash.
    fn escape(&mut self) -> Result<u32, Fault> {
        let octal = self.rest.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
        let (digits, radix) = if octal > 1 || self.rest.starts_with('0') {
            (self.rest.split_at_checked(octal), 8)
        } else if self.accept("x{") {
            (self.rest.split_once('}'), 16)
        } else if self.accept("x") {
            (self.rest.split_at_checked(2), 16)
        } else {
            let c = self.next()?;
            return match ["a", "t", "n", "v", "f", "r"].iter().position(|letter| letter.starts_with(c)) {
                Some(index) => Ok([7, 9, 10, 11, 12, 13][index]),
                None if c.is_ascii() && !c.is_ascii_alphanumeric() => Ok(c.into()),
                None => Err(invalid("an unknown escape")),
            };
        };
        let (digits, rest) = digits.unwrap_or_default();
        self.rest = rest;
        match u32::from_str_radix(digits, radix) {
            Ok(code) if code <= char::MAX.into() && !digits.starts_with('+') => Ok(code),
            _ => Err(invalid("an unknown escape")),
        }
    }
}

/// A general category or a script. The crate rejects a name that it does not know, which is then refused.
fn unicode_class(name: &str) -> Result<String, Fault> {
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_- ".contains(&byte)) {
        return Err(invalid("an unknown class"));
    }
    Ok(format!("\\p{{{name}}}"))
}
