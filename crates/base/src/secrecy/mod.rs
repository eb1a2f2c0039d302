//! What looks like a secret, where nothing more is known about a key or its value.

mod looks;
mod messages;
mod names;

use std::ops::Range;

pub use messages::mask;
pub use names::{is_pointing_key, is_secret_key};

/// What a report shows in place of a secret.
pub const HIDDEN: &str = "(hidden)";

/// How many lines above a value its parent keys are looked for.
const LINES_TO_A_PARENT: usize = 2000;

/// Whether a text seems to have a secret in it, whatever key it stands under.
pub fn has_secret(text: &str) -> bool {
    secret_start(text).is_some()
}

/// Where the first secret starts in text such as `password: x`, `--token x`, `a=b,API_KEY=x` or a URL with a login.
pub fn secret_start(text: &str) -> Option<usize> {
    let assigned = names::assignments(text).next().map(|found| found.value);
    looks::find(text).into_iter().map(|range| range.start).chain(assigned).min()
}

/// As [`secret_start`], for one `line` of a YAML `file`, where a key on an earlier line may make it a secret.
pub fn secret_start_in_file(file: &str, line: Range<usize>) -> Option<usize> {
    let (above, text) = (&file[..line.start], &file[line.clone()]);
    let start = match secret_parent(above, indent(text)) {
        // A chart's template says where a secret comes from, and not what it is.
        _ if text.contains("{{") => secret_start(text),
        Some(value) if value.starts_with(['|', '>']) => Some(indent(text)),
        Some(_) => match text.split_once(": ") {
            Some((key, _)) if is_pointing_key(key) => secret_start(text),
            Some((key, _)) => Some(key.len() + 2),
            None if text.ends_with(':') => None,
            None => Some(indent(text)),
        },
        None => secret_start(text),
    };
    start.map(|start| line.start + start)
}

/// What follows the nearest secret key that a line with `own_indent` stands beneath.
fn secret_parent(above: &str, mut own_indent: usize) -> Option<&str> {
    for line in above.lines().rev().take(LINES_TO_A_PARENT) {
        if line.trim().is_empty() || indent(line) >= own_indent {
            continue;
        }
        own_indent = indent(line);
        if let Some((key, value)) = line[own_indent..].split_once(':')
            && is_secret_key(key.trim_matches(['"', '\'']))
        {
            return Some(value.trim_start());
        }
    }
    None
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t', '-']).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_beneath_a_secret_key_is_shown_up_to_its_value() {
        for (file, shown) in [
            ("auth:\n  user: x", "  user: "),
            ("auth:\n  secretName: x", "  secretName: x"),
            ("files:\n- content: |\n    a\n\n    b: c", "    "),
            ("tokens:\n- x", "- "),
            ("password: a\nsize:\n  disk: x", "  disk: x"),
            ("a: 1\nurl: https://me:x@host", "url: https://"),
        ] {
            let line = file.rfind('\n').unwrap() + 1..file.len();
            assert_eq!(&file[line.start..secret_start_in_file(file, line).unwrap_or(file.len())], shown);
        }
    }
}
