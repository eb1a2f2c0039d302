//! The `${…}` expressions that Flux replaces after a build. They look like a shell's, and differ
//! in small ways: `$NAME` is plain text, and every kind of default applies to an empty value too.

use poolctl_base::limits;

/// Gives a variable's value, which is empty if it is not set; nothing if that isn't known.
/// The second argument says whether the expression has a default.
pub type Values<'a> = dyn Fn(&str, bool) -> Option<String> + 'a;

/// An expression that Flux would refuse, from its start to the end of its line.
#[derive(Debug)]
pub struct Malformed(pub String);

/// `text` with its expressions replaced. One that needs an unknown variable stays as it is.
pub fn expand(text: &str, values: &Values<'_>) -> Result<String, Malformed> {
    let mut cursor = Cursor { rest: text, values, depth: 0 };
    let mut out = String::with_capacity(text.len());
    while let Some(dollar) = cursor.rest.find('$') {
        out.push_str(&cursor.rest[..dollar]);
        cursor.rest = &cursor.rest[dollar..];
        let start = cursor.rest;
        if cursor.eat("${") {
            let malformed = || Malformed(start.lines().next().unwrap_or_default().to_owned());
            let word = cursor.expression().ok_or_else(malformed)?;
            out.push_str(if word.is_known { &word.text } else { &start[..start.len() - cursor.rest.len()] });
        } else {
            let _ = cursor.eat("$$") || cursor.eat("$");
            out.push('$');
        }
    }
    Ok(out + cursor.rest)
}

/// The names of the variables that `text` seems to use.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split("${").skip(1).map(|rest| leading_name(rest.trim_start_matches('#'))).filter(|name| !name.is_empty())
}

fn leading_name(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

struct Word {
    text: String,
    is_known: bool,
}

/// Each method gives nothing if the text is malformed.
struct Cursor<'a> {
    rest: &'a str,
    values: &'a Values<'a>,
    depth: usize,
}

impl Cursor<'_> {
    fn eat(&mut self, wanted: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(wanted) else { return false };
        self.rest = rest;
        true
    }

    /// Reads what follows `${`, with the closing brace.
    fn expression(&mut self) -> Option<Word> {
        let wants_length = self.eat("#");
        let name = leading_name(self.rest);
        self.depth += 1;
        if name.is_empty() || self.depth > limits::DEPTH {
            return None;
        }
        self.rest = &self.rest[name.len()..];
        let has_default = !wants_length && [":=", ":-", ":?", ":+", "="].iter().any(|operator| self.eat(operator));
        let found = (self.values)(name, has_default);
        let mut word = Word { is_known: found.is_some(), text: found.unwrap_or_default() };
        if wants_length {
            word.text = word.text.len().to_string();
        } else if has_default {
            self.default(&mut word)?;
        } else {
            self.transform(&mut word)?;
        }
        self.depth -= 1;
        if self.eat("}") { Some(word) } else { None }
    }

    fn default(&mut self, word: &mut Word) -> Option<()> {
        let mut default = Word { text: String::new(), is_known: true };
        while !self.rest.starts_with('}') {
            let part = self.argument("}", false, &mut default)?;
            default.text.push_str(&part);
        }
        if word.is_known && word.text.is_empty() {
            *word = default;
        }
        Some(())
    }

    fn transform(&mut self, word: &mut Word) -> Option<()> {
        let operators = ["^^", ",,", "^", ",", "##", "#", "%%", "%", "//", "/#", "/%", "/", ":"];
        let Some(operator) = operators.into_iter().find(|operator| self.eat(operator)) else { return Some(()) };
        let value = word.text.clone();
        let (first, others) = value.split_at(value.chars().next().map_or(0, char::len_utf8));
        word.text = match operator {
            "^^" => value.to_uppercase(),
            ",," => value.to_lowercase(),
            "^" => first.to_uppercase() + others,
            "," => first.to_lowercase() + others,
            "##" | "#" | "%%" | "%" => trim(&value, operator, &self.argument("}", false, word)?),
            ":" => {
                let start = self.argument(":}", false, word)?;
                let length = if self.eat(":") { Some(self.argument("}", false, word)?) } else { None };
                slice(&value, &start, length.as_deref())?
            }
            _ => {
                let old = self.argument("/", true, word)?;
                self.rest = self.rest.strip_prefix('/')?.trim_start_matches('/');
                let new = if self.rest.starts_with('}') { None } else { Some(self.argument("}", true, word)?) };
                replace(&value, operator, &old, new.as_deref())
            }
        };
        Some(())
    }

    /// An inner expression, or some text up to one of `stops`. If it is unknown, so is `whole`.
    fn argument(&mut self, stops: &str, has_escapes: bool, whole: &mut Word) -> Option<String> {
        if self.eat("${") {
            let inner = self.expression()?;
            whole.is_known &= inner.is_known;
            return Some(inner.text);
        }
        let mut text = String::new();
        while let Some(c) = self.rest.chars().next() {
            if has_escapes && let Some(escape) = ["\\/", "\\\\", "$$"].into_iter().find(|escape| self.eat(escape)) {
                text.push_str(&escape[1..]);
            } else if stops.contains(c) || self.rest.starts_with("${") {
                break;
            } else {
                text.push(c);
                self.rest = &self.rest[c.len_utf8()..];
            }
        }
        if text.is_empty() { None } else { Some(text) }
    }
}

/// `#` cuts from the start and `%` from the end; doubled, they cut as much as fits the pattern.
fn trim(value: &str, operator: &str, pattern: &str) -> String {
    let Ok(pattern) = glob::Pattern::new(pattern) else { return value.to_owned() };
    let boundaries = (0..=value.len()).filter(|&at| value.is_char_boundary(at));
    let cuts = boundaries.map(|at| value.split_at(at));
    let cuts = cuts.map(|(start, end)| if operator.starts_with('#') { (start, end) } else { (end, start) });
    let remainders = cuts.filter(|(cut, _)| !cut.is_empty() && pattern.matches(cut)).map(|(_, remainder)| remainder);
    let chosen = if operator.len() == 2 {
        remainders.min_by_key(|rest| rest.len())
    } else {
        remainders.max_by_key(|rest| rest.len())
    };
    chosen.unwrap_or(value).to_owned()
}

fn slice(value: &str, start: &str, length: Option<&str>) -> Option<String> {
    let size = value.len() as i64;
    let (Ok(start), Ok(length)) = (start.parse::<i64>(), length.map_or(Ok(size), str::parse)) else {
        return Some(value.to_owned());
    };
    let start = if start < 0 { (size + start).max(0) } else { start.min(size) };
    let end = start.saturating_add(length).min(size);
    value.get(start as usize..usize::try_from(end).ok()?).map(str::to_owned)
}

fn replace(value: &str, operator: &str, old: &str, new: Option<&str>) -> String {
    let at_an_end = match (operator, new) {
        ("/", _) => return value.replacen(old, new.unwrap_or_default(), 1),
        ("//", _) => return value.replace(old, new.unwrap_or_default()),
        ("/#", Some(new)) => value.strip_prefix(old).map(|rest| format!("{new}{rest}")),
        ("/%", Some(new)) => value.strip_suffix(old).map(|rest| format!("{rest}{new}")),
        _ => None,
    };
    at_an_end.unwrap_or_else(|| value.to_owned())
}
