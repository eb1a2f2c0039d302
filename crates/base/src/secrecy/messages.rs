//! The net through which a message passes, whether it is poolctl's own, a chart's, a program's or a controller's.

use std::ops::Range;

use super::names::{self, Assignment};
use super::{HIDDEN, looks};

/// The words between which kustomize and Go's YAML libraries quote their input, which may be a Secret. A quotation
/// with no closing words runs to the end.
const QUOTATIONS: [(&str, &str); 11] = [
    ("literal sources [", ", expected key=value"),
    ("]: line [", ""),
    ("with config: `", "`: "),
    ("[patch: ", ""),
    ("node contents:", ""),
    ("out of bounds for value ", ""),
    ("unknown anchor '", "' referenced"),
    ("cannot unmarshal !!", " into "),
    ("cannot decode !!", " as a "),
    ("invalid map key: ", ""),
    ("in object map[", ""),
];

/// `message` with [`HIDDEN`] in place of whatever seems to be a secret.
pub fn mask(message: String) -> String {
    let mut found = looks::find(&message);
    let mut covered = 0;
    for assignment in names::assignments(&message) {
        if assignment.value >= covered
            && let Some(value) = value_of(&assignment, &message)
        {
            covered = value.end;
            found.push(value);
        }
    }
    found.extend(QUOTATIONS.iter().filter_map(|&(opening, closing)| quotation(&message, opening, closing)));
    if found.is_empty() {
        return message;
    }
    found.sort_by_key(|range| range.start);
    let (mut masked, mut copied) = (String::new(), 0);
    for range in found {
        if range.start > copied || masked.is_empty() {
            masked += &message[copied..range.start];
            masked += HIDDEN;
        }
        copied = copied.max(range.end);
    }
    masked + &message[copied..]
}

fn quotation(message: &str, opening: &str, closing: &str) -> Option<Range<usize>> {
    let start = message.find(opening)? + opening.len();
    Some(start..message[start..].rfind(closing).map_or(message.len(), |end| start + end))
}

/// The value that is assigned, unless the name is only a word of a sentence.
fn value_of(assignment: &Assignment<'_>, message: &str) -> Option<Range<usize>> {
    let rest = &message[assignment.value..];
    let until = |ends: &[char]| rest.find(ends).unwrap_or(rest.len());
    let before = message[..assignment.start].trim_end_matches([' ', '"', '\'', '\\']);
    // A message may start with the name of the function that failed, such as `hasKey` or `htpasswd`.
    let is_a_password = !before.is_empty() && assignment.name.to_lowercase().contains("pass");
    let is_a_key = is_a_password || before.ends_with(['\n', '{', '[', ',']);
    let length = match (rest.chars().next()?, assignment.sign) {
        _ if rest.starts_with(HIDDEN) || assignment.name == "--kubeconfig" => return None,
        (quote @ ('"' | '\''), _) => quoted_length(rest, quote),
        ('|' | '>' | '{' | '[' | '\\', _) => rest.len(),
        (_, ':') if !is_a_key && is_prose(&rest[..until(&[' ', '\n'])], rest) => return None,
        (_, ':') => until(&['\n']),
        _ => until(&[' ', '\n']),
    };
    Some(assignment.value..assignment.value + length)
}

/// Whether the text reads like `cannot get a token: connection refused`.
fn is_prose(first_word: &str, rest: &str) -> bool {
    let is_plain = first_word.trim_end_matches(':').chars().all(|c| c.is_ascii_alphabetic());
    is_plain && rest[first_word.len()..].starts_with(' ')
}

fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (at, c) in text.char_indices().skip(1) {
        if c == quote && !is_escaped {
            return at + 1;
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_secret_goes_and_the_rest_stays() {
        for (message, masked) in [
            ("POST https://me:p@ss@host/sdk failed", "POST https://(hidden)@host/sdk failed"),
            (
                "GET https://s3/a?v=1&X-Amz-Signature=f00&b=2: 403",
                "GET https://s3/a?v=1&X-Amz-Signature=(hidden)&b=2: 403",
            ),
            ("https://blob/a?sv=1&sig=f00", "https://blob/a?sv=1&sig=(hidden)"),
            ("join --token abc failed", "join --token (hidden) failed"),
            ("with abcdef.0123456789abcdef, it failed", "with (hidden), it failed"),
            ("sent Bearer abc today", "sent Bearer (hidden) today"),
            (r#"got {"apiKey": "a\"b", "size": 1}"#, r#"got {"apiKey": (hidden), "size": 1}"#),
            ("bad password: two words\nnext", "bad password: (hidden)\nnext"),
            ("bad token: hunter2 here", "bad token: (hidden)"),
            ("a -----BEGIN KEY-----\nabc\n-----END KEY----- b", "a (hidden)-----END KEY----- b"),
            (
                "literal sources [a=b c]: invalid literal source c, expected key=value",
                "literal sources [(hidden), expected key=value",
            ),
        ] {
            assert_eq!(mask(message.to_owned()), masked);
        }
    }

    #[test]
    fn a_sentence_about_a_secret_stays_whole() {
        for message in [
            "getting credentials: exec: executable aws not found",
            "cannot read top/secrets: No such file",
            "Error from server (Forbidden): secrets \"a\" is forbidden: User \"b\" cannot get it",
            "hasKey: wrong type for value",
            "pass --kubeconfig or --context",
            "GET https://host/a@b?version=1",
        ] {
            assert_eq!(mask(message.to_owned()), message);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_can_be_masked(message in r#"(é|\u{2003}|token|--psk|://|[@?&=:/"'\\ \n{]|sig|Bearer |-----BEGIN|\[patch: ){0,30}"#) {
            let masked = mask(message.clone());
            prop_assert!(masked == message || masked.contains(HIDDEN));
        }
    }
}
