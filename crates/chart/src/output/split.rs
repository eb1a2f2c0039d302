//! Cutting a template's output into documents. Helm does this by text alone, so even a `---` in a string cuts.

use std::ops::Range;

/// Where the documents of `text` are. Each loses the space before it, and all but the last the space after it.
pub fn documents(text: &str) -> Vec<Range<usize>> {
    let is_blank = |c: char| c.is_ascii_whitespace();
    let after_marker = |marker: usize| text.len() - text[marker + "---".len()..].trim_start_matches(is_blank).len();
    let mut found = Vec::new();
    let mut keep = |piece: Range<usize>| {
        let length = text[piece.clone()].trim_start().len();
        if length > 0 {
            found.push(piece.end - length..piece.end);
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

#[cfg(test)]
mod tests {
    fn pieces(text: &str) -> Vec<&str> {
        super::documents(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn only_the_last_document_keeps_its_trailing_space() {
        assert_eq!(pieces("\n--- \na: 1 \n\n---\n  b: 2\n\n"), ["a: 1", "b: 2\n\n"]);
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
