//! Other values to render in place of a secret.

use poolctl_base::encoding::{from_base64, to_base64};
use poolctl_base::yaml::{Node, Value};

/// How much a stand-in is like its secret. The less alike, the more of the secret's traces show as differences, and
/// the likelier a chart is to refuse it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Likeness {
    /// Letters alone, more of them, and another at every place.
    Unlike,
    /// Other letters and digits between the same signs, and more of them.
    Longer,
    /// As `Longer`, with the same length.
    SameShape,
    /// As `SameShape`, but base64 still decodes to text, and keys and a template's actions stay.
    SameSyntax,
}

impl Likeness {
    pub const LEAST_FIRST: [Self; 4] = [Self::Unlike, Self::Longer, Self::SameShape, Self::SameSyntax];

    /// A value of the same type as `secret`.
    pub fn stand_in(self, secret: &Node) -> Node {
        let value = match &secret.value {
            Value::Str(text) => Value::Str(self.text(text)),
            Value::Int(number) => Value::Int(self.number(*number)),
            Value::Float(number) if number.fract() == 0.0 => Value::Float(self.number(*number as i64) as f64),
            Value::Float(number) => Value::Float(number * 1.37),
            other => other.clone(),
        };
        Node { value, origin: secret.origin.clone() }
    }

    /// For an entry of a Secret's `data`.
    pub fn encoded_stand_in(self, secret: &Node) -> Node {
        match from_base64(secret.text()) {
            Some(bytes) => to_base64(self.text(&String::from_utf8_lossy(&bytes))).into(),
            None => self.stand_in(secret),
        }
    }

    fn number(self, number: i64) -> i64 {
        let likeness = if self == Self::Unlike { Self::Longer } else { self };
        likeness.text(&number.to_string()).parse().unwrap_or(number / 7)
    }

    fn text(self, secret: &str) -> String {
        // The end is repeated, so that the two also differ at every place when counted from there.
        let end = secret.char_indices().rev().take(2).last().map_or("", |(at, _)| &secret[at..]);
        match self {
            Self::Unlike => secret.chars().chain(end.chars()).map(other_letter).collect(),
            Self::Longer => secret.chars().chain(end.chars()).map(other_of_its_sort).collect(),
            Self::SameShape => secret.chars().map(other_of_its_sort).collect(),
            Self::SameSyntax => match from_base64(secret).map(String::from_utf8) {
                Some(Ok(decoded)) => to_base64(with_same_syntax(&decoded)),
                _ => with_same_syntax(secret),
            },
        }
    }
}

fn other_letter(c: char) -> char {
    // These are no hexadecimal digits either.
    if c.is_ascii_alphabetic() { other_of_its_sort(c) } else { char::from(b'g' + (c as u32 % 19) as u8) }
}

fn other_of_its_sort(c: char) -> char {
    let turned = |first: u8, count: u8, by: u8| char::from(first + (c as u8 - first + by) % count);
    match c {
        'a'..='z' => turned(b'a', 26, 11),
        'A'..='Z' => turned(b'A', 26, 11),
        // No digit becomes a zero, which a number may not start with.
        '0' => '7',
        '1'..='9' => turned(b'1', 9, 4),
        _ if c.is_ascii() => c,
        _ => other_letter(c),
    }
}

fn with_same_syntax(secret: &str) -> String {
    let mut stand_in = String::new();
    let mut is_in_action = false;
    let mut rest = secret;
    for piece in secret.split_inclusive(|c: char| !c.is_alphanumeric()) {
        let after_word = rest.trim_start_matches(char::is_alphanumeric);
        let is_key = [": ", ":\n", "\":", "://"].iter().any(|sign| after_word.starts_with(sign));
        match is_in_action || is_key {
            true => stand_in.push_str(piece),
            false => stand_in.extend(piece.chars().map(other_of_its_sort)),
        }
        is_in_action = after_word.starts_with("{{") || (is_in_action && !after_word.starts_with("}}"));
        rest = &rest[piece.len()..];
    }
    stand_in
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_least_alike_differs_at_every_place_and_in_length() {
        let secret = "aZ09-!é ";
        let stand_in = Likeness::Unlike.text(secret);
        assert!(stand_in.chars().count() > secret.chars().count());
        assert!(secret.chars().zip(stand_in.chars()).all(|(own, other)| !own.eq_ignore_ascii_case(&other)));
    }

    #[test]
    fn the_most_alike_can_still_be_parsed() {
        let text = |secret| Likeness::SameSyntax.text(secret);
        assert_eq!(text(r#"{"user": "abc"} {{ .Values.a }} abc"#), r#"{"user": "lmn"} {{ .Values.a }} lmn"#);
        assert_eq!(text("YWJj"), to_base64("lmn"));
    }
}
