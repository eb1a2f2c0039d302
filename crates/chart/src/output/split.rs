//! Cutting a template's output into documents. Helm does this by text alone, so even a `---` in a string cuts.

use std::ops::Range;

use crate::HelmVersion;

/// Where the documents of `text` are. Each loses the space around it, but Helm 4.2 keeps the space after the last.
pub fn documents(text: &str, helm: HelmVersion) -> Vec<Range<usize>> {
    let is_blank = |c: char| c.is_ascii_whitespace();
    let after_marker = |marker: usize| text.len() - text[marker + "---".len()..].trim_start_matches(is_blank).len();
    let mut found = Vec::new();
    let mut keep = |piece: Range<usize>| {
        let kept = text[piece.clone()].trim_start();
        let start = piece.end - kept.len();
        let kept = if helm < HelmVersion::V4_2 { kept.trim_end() } else { kept };
        if !kept.is_empty() {
            found.push(start..start + kept.len());
        }
    };
    let mut start = text.len() - text.trim_start().len();
    if text[start..].starts_with("---") {
        start = after_marker(start);
    }
    // A marker takes the line end after it along, so a second marker straight below stays in the next document.
    while let Some(length) = memchr::memmem::find(&text.as_bytes()[start..], b"\n---") {
        keep(start..start + text[start..start + length].trim_end_matches(is_blank).len());
        start = after_marker(start + length + 1);
    }
    keep(start..text.len());
    found
}

/// Whether the space at the end of `text` could be part of a value, which only a block scalar allows.
pub fn ends_in_kept_space(text: &str) -> bool {
    // YAML takes a space outside ASCII for text, and the older Helms trim it from the end of each document.
    if !text.is_ascii() && text.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        return true;
    }
    let (body, space) = text.split_at(text.trim_end().len());
    // Under `|` and `>`, blank lines at the end are dropped. Spaces are not, and under `|+` and `>+` nothing is.
    let has_spaces = space.contains([' ', '\t']);
    let keeps_space = |line: &str| {
        let is_header = |word: &str| word.starts_with(['|', '>']) && (has_spaces || word.contains('+'));
        line.split_ascii_whitespace().any(is_header)
    };
    (has_spaces || body.contains('+') && !space.is_empty()) && open_lines(body).any(keeps_space)
}

/// The lines before the last that it may belong to: going up, each that is less indented than all below it.
fn open_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut least = usize::MAX;
    text.lines().rev().filter(move |line| {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let is_open = indent < least && !line.trim().is_empty();
        if is_open {
            least = indent;
        }
        is_open
    })
}

#[cfg(test)]
mod tests {
    fn pieces(text: &str) -> Vec<&str> {
        super::documents(text, crate::HelmVersion::V4_2).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn only_the_last_document_keeps_its_trailing_space() {
        assert_eq!(pieces("\n--- \na: 1 \n\n---\n  b: 2\n\n"), ["a: 1", "b: 2\n\n"]);
    }

    #[test]
    fn space_at_the_end_counts_only_in_a_block_scalar() {
        for text in ["a: |\n  x \n", "a:\n- b: |+ # c\n    x\n\n    y\n\n", "a: >\n  x\n    \n"] {
            assert!(super::ends_in_kept_space(text), "{text:?}");
        }
        for text in ["a: |\n  x\n\n", "a: |+\n  x\nb: 1 \n\n", "a: 1\n  \n"] {
            assert!(!super::ends_in_kept_space(text), "{text:?}");
        }
    }

    #[test]
    fn a_doubled_marker_stays_in_the_document() {
        assert_eq!(pieces("a: 1\n---\n---\nb: 2"), ["a: 1", "---\nb: 2"]);
    }

    #[test]
    fn a_marker_needs_nothing_after_it_and_blank_pieces_go() {
        assert_eq!(pieces("a: 1\n---b: 2\n--- \n "), ["a: 1", "b: 2"]);
        assert!(pieces(" \n").is_empty());
    }
}
