//! Which comments are a key's own: those directly above it, beside it, and indented beneath it.

use poolctl_base::yaml::Node;

use super::splice::Layout;

/// The column of a line that holds only a comment.
fn comment_column(line: &str) -> Option<usize> {
    let words = line.trim_start_matches(' ');
    words.starts_with('#').then_some(line.len() - words.len())
}

/// Whether the key of `node` starts a line, and has a comment beside it or directly above it.
pub fn is_commented(node: &Node) -> bool {
    let Some(key) = node.key_span() else { return false };
    let (layout, start) = (Layout::new(&key.source.text), key.mark.start as usize);
    let line = key.line_range();
    let starts_line = layout.text.get(line.start..start).is_some_and(|before| before.trim().is_empty());
    starts_line && (layout.text[start..line.end].contains(" #") || layout.start_with_comments(start) < line.start)
}

impl Layout<'_> {
    /// Where the lines of the key or dash at `start` begin.
    pub fn start_with_comments(&self, start: usize) -> usize {
        let mut from = self.line_start(start);
        while let Some(before) = self.text[..from].strip_suffix(self.newline) {
            let above = self.line_start(before.len());
            if comment_column(&before[above..]) != Some(self.column(start)) {
                break;
            }
            from = above;
        }
        from
    }

    /// Where the lines of a value end, whose last token ends at `end` and whose key is at the column `indent`.
    pub fn end_with_comments(&self, end: usize, indent: usize) -> usize {
        let mut to = self.line_end(end);
        while self.text[to..].starts_with(self.newline) {
            let below = to + self.newline.len();
            if comment_column(&self.text[below..self.line_end(below)]).is_none_or(|column| column <= indent) {
                break;
            }
            to = self.line_end(below);
        }
        to
    }
}
