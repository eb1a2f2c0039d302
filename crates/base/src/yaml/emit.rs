//! Nodes to YAML text.

use std::borrow::Cow;
use std::cmp::Ordering;

use super::scalar_style::{self, ScalarStyle, is_break};
use super::{Map, Node, Value, go};
use crate::text;

/// Helm's `toYaml`, byte for byte: sorted keys, folded lines and no final line end.
pub fn to_yaml(node: &Node) -> String {
    Emitter::run(node, Dialect::Helm)
}

/// Helm's `toYamlPretty`, which comes from a later library: it indents lists and folds no lines.
pub fn to_pretty_yaml(node: &Node) -> String {
    Emitter::run(node, Dialect::Pretty)
}

/// A file that reads back as exactly `node`, with keys in their own order and no folding.
pub fn to_file(node: &Node) -> String {
    Emitter::run(node, Dialect::File)
}

/// `node` on one line, in a form that is safe anywhere a value or key may stand.
pub fn inline(node: &Node) -> String {
    let string = |text: &str| {
        let safe = is_plain(text) && !text.contains([',', '[', ']', '{', '}', '?']);
        if safe && !text.starts_with(':') { text.to_owned() } else { go::quote(text) }
    };
    match &node.value {
        Value::Str(text) => string(text),
        Value::List(items) => format!("[{}]", text::join(items.iter().map(inline), ", ")),
        Value::Map(map) => {
            let pairs = map.iter().map(|(key, node)| format!("{}: {}", string(key), inline(node)));
            format!("{{{}}}", text::join(pairs, ", "))
        }
        _ => to_yaml(node),
    }
}

/// Whether `text` without quotes reads back as the same string.
pub fn is_plain(text: &str) -> bool {
    text != "<<" && scalar_style::choose(text) == ScalarStyle::Plain
}

/// Helm folds at the first single space past this column.
const WIDTH: usize = 80;
/// A longer key is written in the `? key` form.
const SIMPLE_KEY_BYTES: usize = 128;

/// Which of Go's YAML libraries is imitated, or whether the text is for people.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Dialect {
    Helm,
    Pretty,
    File,
}

/// The YAML text being written.
struct Emitter {
    out: String,
    column: usize,
    dialect: Dialect,
}

impl Emitter {
    fn run(node: &Node, dialect: Dialect) -> String {
        let mut emitter = Self { out: String::new(), column: 0, dialect };
        emitter.node(node, 0);
        emitter.start_line(0);
        if dialect != Dialect::File && emitter.out.ends_with('\n') {
            emitter.out.pop();
        }
        emitter.out
    }

    /// Writes `node` from the current column; its further lines start at `indent`.
    fn node(&mut self, node: &Node, indent: usize) {
        match &node.value {
            Value::Null => self.write("null"),
            Value::Bool(_) | Value::Int(_) => self.write(&go::print(node)),
            Value::Float(number) if self.dialect == Dialect::Pretty => self.write(&float_text(*number)),
            Value::Float(number) => self.write(&number_text(*number)),
            Value::Str(text) => self.string(text, indent.max(2), true),
            Value::List(items) if items.is_empty() => self.write("[]"),
            Value::Map(map) if map.is_empty() => self.write("{}"),
            Value::Map(map) => self.map(map, indent),
            Value::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.start_line(indent);
                    }
                    self.write("- ");
                    self.node(item, indent + 2);
                }
            }
        }
    }

    fn map(&mut self, map: &Map, indent: usize) {
        let mut entries: Vec<_> = map.iter().collect();
        if self.dialect != Dialect::File {
            entries.sort_by_key(|(key, _)| *key);
            entries = merge_sort(entries, &|a, b| natural_order(a.0, b.0, self.dialect));
        }
        for (index, (key, value)) in entries.into_iter().enumerate() {
            if index > 0 {
                self.start_line(indent);
            }
            if key.len() > SIMPLE_KEY_BYTES || key.contains(is_break) {
                self.write("? ");
                self.string(key, indent + 2, true);
                self.start_line(indent);
                self.write(": ");
                self.node(value, indent + 2);
                continue;
            }
            self.string(key, indent + 2, false);
            self.write(":");
            let is_flush = value.as_list().is_some() && self.dialect != Dialect::Pretty;
            let inner = if is_flush { indent } else { indent + 2 };
            if value.is_collection() && !value.is_empty() {
                self.start_line(inner);
            } else {
                self.write(" ");
            }
            self.node(value, inner);
        }
    }

    fn string(&mut self, text: &str, indent: usize, may_fold: bool) {
        let fold = may_fold && self.dialect == Dialect::Helm;
        let text = if self.dialect == Dialect::Helm { fold_next_lines(text) } else { text.into() };
        let mut style = scalar_style::choose(&text);
        // The later library allows tabs in a block.
        if self.dialect == Dialect::Pretty && text.contains('\t') && text.contains('\n') {
            style = scalar_style::choose(&text.replace('\t', "x"));
        }
        // These would not read back the same, or not once an editor has tidied the file's end.
        let fragile = || {
            text == "<<"
                || text.contains(['\u{2028}', '\u{2029}'])
                || text.ends_with("\n\n")
                || text.starts_with([' ', '\n'])
        };
        if self.dialect == Dialect::File && fragile() {
            style = ScalarStyle::Double;
        }
        match style {
            ScalarStyle::Literal => self.literal(&text, indent),
            ScalarStyle::Plain if !text.contains(' ') => self.write(&text),
            _ => self.flowing(&text, style, indent, fold),
        }
    }

    fn flowing(&mut self, text: &str, style: ScalarStyle, indent: usize, fold: bool) {
        let quote = match style {
            ScalarStyle::Single => "'",
            ScalarStyle::Double => "\"",
            _ => "",
        };
        let escape_all = text.starts_with('\u{feff}');
        let chars: Vec<char> = text.chars().collect();
        self.write(quote);
        for (index, &c) in chars.iter().enumerate() {
            let previous = index.checked_sub(1).map(|before| chars[before]);
            let next = chars.get(index + 1).copied();
            let escaped = (style == ScalarStyle::Double).then(|| scalar_style::escape(c, escape_all));
            let may_fold = fold
                && self.column > WIDTH
                && previous.is_some_and(|previous| previous != ' ')
                && next.is_some_and(|next| next != ' ' || style == ScalarStyle::Double);
            if let Some(escaped) = escaped.flatten() {
                self.write(&escaped);
            } else if c == ' ' && may_fold {
                self.start_line(indent);
                self.write(if next == Some(' ') { "\\" } else { "" });
            } else if c == '\'' && style == ScalarStyle::Single {
                self.write("''");
            } else {
                // A top-level key starts its line, and is no continuation.
                self.put(c, if index == 0 { 0 } else { indent });
            }
        }
        self.write(quote);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.write(if text.starts_with(|c| c == ' ' || is_break(c)) { "|2" } else { "|" });
        self.write(match text.strip_suffix(is_break) {
            None => "-",
            Some(rest) if rest.is_empty() || rest.ends_with(is_break) => "+",
            Some(_) => "",
        });
        self.start_line(0);
        text.chars().for_each(|c| self.put(c, indent));
    }

    /// Writes one character of a scalar, indenting each line that is not empty.
    fn put(&mut self, c: char, indent: usize) {
        if self.column == 0 && !is_break(c) {
            self.start_line(indent);
        }
        self.out.push(c);
        self.column = if is_break(c) { 0 } else { self.column + 1 };
    }

    fn write(&mut self, text: &str) {
        self.out.push_str(text);
        self.column += text.chars().count();
    }

    fn start_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.out.push('\n');
        }
        self.out.extend(std::iter::repeat_n(' ', indent));
        self.column = indent;
    }
}

/// `toYaml` goes through JSON, where a whole float loses its point and is then read as an integer.
fn number_text(number: f64) -> String {
    let whole = number.to_string().parse::<i128>().ok();
    match whole.filter(|whole| (i128::from(i64::MIN)..=i128::from(u64::MAX)).contains(whole)) {
        Some(whole) => whole.to_string(),
        None => go::float(number),
    }
}

fn float_text(number: f64) -> String {
    match number {
        f64::INFINITY => ".inf".to_owned(),
        f64::NEG_INFINITY => "-.inf".to_owned(),
        _ if number.is_nan() => ".nan".to_owned(),
        _ => go::float(number),
    }
}

/// On its trip through JSON, a raw U+0085 is taken for a line end and folded.
fn fold_next_lines(text: &str) -> Cow<'_, str> {
    let Some(at) = text.find('\u{85}') else { return text.into() };
    let mut folded = text[..at].trim_end_matches(' ').to_owned();
    let mut rest = &text[at..];
    while !rest.is_empty() {
        let word = rest.trim_start_matches([' ', '\u{85}']);
        let ends = rest[..rest.len() - word.len()].matches('\u{85}').count();
        folded.push_str(&if ends == 1 { " ".to_owned() } else { "\n".repeat(ends - 1) });
        let (word, after) = word.split_at(word.find('\u{85}').unwrap_or(word.len()));
        folded.push_str(if after.is_empty() { word } else { word.trim_end_matches(' ') });
        rest = after;
    }
    folded.into()
}

/// Symbols, then digits by value, then letters: `a-`, `a2`, `a10`, `ab`.
fn natural_order(a: &str, b: &str, dialect: Dialect) -> Ordering {
    let Some(((at, x), y)) = a.char_indices().zip(b.chars()).find(|((_, x), y)| x != y) else {
        return a.len().cmp(&b.len());
    };
    if x.is_alphabetic() || y.is_alphabetic() {
        // In the later library, letters come first after a digit.
        let letters_first = dialect == Dialect::Pretty && a[..at].ends_with(|c: char| c.is_ascii_digit());
        return (x.is_alphabetic() != letters_first, x).cmp(&(y.is_alphabetic() != letters_first, y));
    }
    // A zero inside a number is not a leading zero.
    let inside = a[..at].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
    let seed = i64::from(inside && (x == '0' || y == '0'));
    let number = |text: &str| {
        text[at..].bytes().take_while(u8::is_ascii_digit).fold((seed, 0), |(value, length), digit| {
            (value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
        })
    };
    (number(a), x).cmp(&(number(b), y))
}

/// Helm's key order is not transitive (`a1b`, `a2`, `a10`), and the standard sort may panic on that.
fn merge_sort<T>(mut items: Vec<T>, order: &impl Fn(&T, &T) -> Ordering) -> Vec<T> {
    if items.is_sorted_by(|a, b| order(a, b).is_le()) {
        return items;
    }
    let mut right = merge_sort(items.split_off(items.len() / 2), order).into_iter().peekable();
    let mut merged = Vec::new();
    for item in merge_sort(items, order) {
        merged.extend(std::iter::from_fn(|| right.next_if(|next| order(next, &item).is_lt())));
        merged.push(item);
    }
    merged.extend(right);
    merged
}
