//! The two kinds of file name pattern in Helm: Go's own, and the richer one of `.Files.Glob`.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

/// Braces inside braces, beyond which a pattern counts as malformed.
const DEEPEST_CHOICE: usize = 50;

/// A glob, for the paths of a chart's files.
pub struct Pattern {
    parts: Vec<PatternPart>,
    /// In `.Files.Glob`, the texts around a lone `**` may overlap: `a/**/b` matches `a/b`.
    ends_may_overlap: bool,
}

/// One element of a glob.
enum PatternPart {
    Text(String),
    /// `?`
    One,
    /// `*`
    WithinFolder,
    /// `**`
    Anything,
    Class {
        ranges: Vec<RangeInclusive<char>>,
        negated: bool,
    },
    /// `{a,b}`
    Choice(Vec<Vec<PatternPart>>),
}

type Characters<'a> = Peekable<Chars<'a>>;

impl Pattern {
    /// A pattern of `.helmignore` or `--show-only`, unless it is malformed.
    pub fn shell(text: &str) -> Option<Self> {
        let mut reader = text.chars().peekable();
        let mut parts = Vec::new();
        while let Some(next) = reader.next() {
            match next {
                '*' => parts.push(PatternPart::WithinFolder),
                '?' => parts.push(PatternPart::One),
                '[' => parts.push(shell_class(&mut reader)?),
                '\\' => push_text(&mut parts, reader.next()?),
                other => push_text(&mut parts, other),
            }
        }
        Some(Self { parts, ends_may_overlap: false })
    }

    /// A pattern of `.Files.Glob`, unless it is malformed.
    pub fn glob(text: &str) -> Option<Self> {
        let parts = glob_parts(&mut text.chars().peekable(), 0)?;
        let ends_may_overlap = matches!(parts[..], [PatternPart::Text(_), PatternPart::Anything, PatternPart::Text(_)]);
        Some(Self { parts, ends_may_overlap })
    }

    pub fn matches(&self, name: &str) -> bool {
        if matches!(self.parts.first(), Some(PatternPart::Text(start)) if !name.starts_with(start))
            || matches!(self.parts.last(), Some(PatternPart::Text(end)) if !name.ends_with(end))
        {
            return false;
        }
        self.ends_may_overlap || advance(&self.parts, name, vec![0]).contains(&name.len())
    }
}

/// Every offset in `name` that `parts` can reach from `offsets`. Following all at once avoids backtracking.
fn advance(parts: &[PatternPart], name: &str, mut offsets: Vec<usize>) -> Vec<usize> {
    for part in parts {
        offsets = match part {
            PatternPart::Choice(choices) => {
                choices.iter().flat_map(|choice| advance(choice, name, offsets.clone())).collect()
            }
            _ => offsets.iter().flat_map(|&at| part.lengths(&name[at..]).map(move |length| at + length)).collect(),
        };
        offsets.retain(|&at| name.is_char_boundary(at));
        offsets.sort_unstable();
        offsets.dedup();
        if offsets.is_empty() {
            break;
        }
    }
    offsets
}

impl PatternPart {
    /// How many bytes this part can take from the start of `rest`.
    fn lengths(&self, rest: &str) -> std::ops::Range<usize> {
        let exactly = |length: usize| length..length + 1;
        match (self, rest.chars().next()) {
            (PatternPart::Text(text), _) if rest.starts_with(text) => exactly(text.len()),
            (PatternPart::WithinFolder, _) => 0..rest.find('/').unwrap_or(rest.len()) + 1,
            (PatternPart::Anything, _) => 0..rest.len() + 1,
            (PatternPart::One, Some(next)) if next != '/' => exactly(next.len_utf8()),
            (PatternPart::Class { ranges, negated }, Some(next))
                if ranges.iter().any(|range| range.contains(&next)) != *negated =>
            {
                exactly(next.len_utf8())
            }
            _ => 0..0,
        }
    }
}

fn push_text(parts: &mut Vec<PatternPart>, next: char) {
    match parts.last_mut() {
        Some(PatternPart::Text(text)) => text.push(next),
        _ => parts.push(PatternPart::Text(next.to_string())),
    }
}

/// Reads what follows `[`: any number of characters and ranges, with `^` to negate.
fn shell_class(reader: &mut Characters<'_>) -> Option<PatternPart> {
    let member = |reader: &mut Characters<'_>| match reader.next()? {
        '-' | ']' => None,
        '\\' => reader.next(),
        other => Some(other),
    };
    let negated = reader.next_if_eq(&'^').is_some();
    let mut ranges = Vec::new();
    while ranges.is_empty() || reader.next_if_eq(&']').is_none() {
        let low = member(reader)?;
        let high = if reader.next_if_eq(&'-').is_some() { member(reader)? } else { low };
        ranges.push(low..=high);
    }
    Some(PatternPart::Class { ranges, negated })
}

/// Reads to the end of the pattern or, inside braces, of one choice.
fn glob_parts(reader: &mut Characters<'_>, depth: usize) -> Option<Vec<PatternPart>> {
    let mut parts = Vec::new();
    while let Some(next) = reader.next_if(|next| depth == 0 || !matches!(next, ',' | '}')) {
        match next {
            '*' if reader.next_if_eq(&'*').is_some() => parts.push(PatternPart::Anything),
            '*' => parts.push(PatternPart::WithinFolder),
            '?' => parts.push(PatternPart::One),
            '[' => parts.push(glob_class(reader)?),
            '{' if depth == DEEPEST_CHOICE => return None,
            '{' => {
                let mut choices = vec![glob_parts(reader, depth + 1)?];
                while reader.next() == Some(',') {
                    choices.push(glob_parts(reader, depth + 1)?);
                }
                parts.push(PatternPart::Choice(choices));
            }
            '\\' => {
                if let Some(escaped) = reader.next() {
                    push_text(&mut parts, escaped);
                }
            }
            other => push_text(&mut parts, other),
        }
    }
    Some(parts)
}

/// Reads what follows `[`: either one range or a list of characters, with `!` to negate.
fn glob_class(reader: &mut Characters<'_>) -> Option<PatternPart> {
    let negated = reader.next_if_eq(&'!').is_some();
    let mut ahead = reader.clone();
    if let (Some(low), Some('-')) = (ahead.next(), ahead.next()) {
        let high = ahead.next()?;
        if high < low || ahead.next() != Some(']') {
            return None;
        }
        *reader = ahead;
        return Some(PatternPart::Class { ranges: vec![low..=high], negated });
    }
    let mut ranges = Vec::new();
    loop {
        let member = match reader.next()? {
            ']' if ranges.is_empty() => return None,
            ']' => return Some(PatternPart::Class { ranges, negated }),
            '\\' => reader.next()?,
            other => other,
        };
        ranges.push(member..=member);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shell_patterns_stay_within_a_folder() {
        let matches = |pattern, name| Pattern::shell(pattern).unwrap().matches(name);
        assert!(matches("*.tx?", "é.txt"));
        assert!(matches("[^a-cx]\\*", "d*"));
        assert!(!matches("*.txt", "files/a.txt"));
        assert!(!matches("{a,b}", "a"));
        for malformed in ["[", "[]", "[a-]", "a\\"] {
            assert!(Pattern::shell(malformed).is_none(), "{malformed}");
        }
    }

    #[test]
    fn globs_have_choices_and_cross_folders() {
        let matches = |pattern, name| Pattern::glob(pattern).unwrap().matches(name);
        assert!(matches("**.{txt,y{a,}ml}", "files/deep/a.yml"));
        assert!(matches("files/**/a.txt", "files/a.txt"));
        assert!(!matches("files/**/*.txt", "files/a.txt"));
        assert!(matches("[!a-c]", "d"));
        assert!(Pattern::glob("[a-cx-z]").is_none());
    }

    #[test]
    fn many_stars_do_not_backtrack() {
        let pattern = Pattern::glob(&format!("{}b*", "*a".repeat(40))).unwrap();
        assert!(!pattern.matches(&"a".repeat(100)));
    }
}
