//! Adding and removing the members of a `{…}` or `[…]`, so that each comment stays with its own.

use std::ops::Range;

use poolctl_base::yaml::{self, Node};

use super::splice::{Layout, Splice};
use super::tree::{self, Shape, Tree};

/// Where each entry of a map, or each item of a list, stands.
fn members(collection: &Tree) -> Vec<Range<usize>> {
    match &collection.shape {
        Shape::Map { entries, .. } => entries.iter().map(|entry| entry.start..entry.value.end).collect(),
        Shape::List { items, .. } => items.iter().map(|item| item.start..item.end).collect(),
        Shape::Scalar { .. } | Shape::Alias => Vec::new(),
    }
}

/// `text` without the comma that it starts with, if it does.
fn without_comma(text: &str) -> &str {
    text.trim_start_matches([' ', '\t']).strip_prefix(',').unwrap_or(text)
}

impl Layout<'_> {
    pub fn append_flow(&self, collection: &Tree, member: &str) -> Splice {
        let Some(last) = members(collection).pop() else {
            return (collection.end - 1..collection.end - 1, member.to_owned());
        };
        let margin = " ".repeat(self.text[self.line_start(last.start)..last.start].chars().count());
        let line_end = self.line_end(last.end);
        let rest = &self.text[last.end..line_end];
        let comment = without_comma(rest);
        if comment.trim_start().starts_with('#') {
            let comma = if comment == rest { "" } else { "," };
            return (last.end..line_end, format!(",{comment}\n{margin}{member}{comma}"));
        }
        // Members that stand on lines of their own get one more such line.
        let before = &self.text[self.line_start(last.start)..last.start];
        let gap = if before.trim().is_empty() { format!("\n{before}") } else { " ".to_owned() };
        (last.end..last.end, format!(",{gap}{member}"))
    }

    pub fn remove_flow(&self, collection: &Tree, position: usize) -> Splice {
        let members = members(collection);
        let member = members[position].clone();
        let previous_end = position.checked_sub(1).map(|before| members[before].end);
        let next_start = members.get(position + 1).map_or(collection.end - 1, |next| next.start);
        let gap_before = &self.text[previous_end.unwrap_or(collection.start)..member.start];
        let gap_after = &self.text[member.end..next_start];

        if !gap_before.contains('#') && !gap_after.contains('#') {
            let range = previous_end.map_or(member.start..next_start, |end| end..member.end);
            return (range, String::new());
        }
        let after_comma = next_start - without_comma(gap_after).len();
        let has_comma = after_comma > member.end;
        let has_own_lines = self.line_end(member.end) < next_start;
        let mut range = match self.whole_lines(member.start, member.end) {
            Some(lines) if has_own_lines => lines,
            _ => member.start..after_comma,
        };
        // The member before it becomes the last, and so loses its comma.
        let mut kept = String::new();
        if !has_comma && let Some(end) = previous_end {
            kept = without_comma(&self.text[end..range.start]).replace(self.newline, "\n");
            if !kept.contains('\n') && kept.trim().is_empty() {
                kept.clear();
            }
            range.start = end;
        }
        (range, kept)
    }

    /// The text of `list`, brought to `wanted` one item at a time.
    pub fn edit_flow_list(&self, list: &Tree, wanted: &[Node]) -> Option<String> {
        // The margin keeps the columns of its first line.
        let margin = " ".repeat(self.text[self.line_start(list.start)..list.start].chars().count());
        let mut text = margin.clone() + &self.text[list.start..list.end].replace(self.newline, "\n");
        for _ in 0..=members(list).len() + wanted.len() {
            let layout = Layout { text: &text, newline: "\n", ..*self };
            let data = yaml::load_text("", &text).ok()?;
            let (found, list) = (data.items(), tree::parse(&text, 0)?);
            let same = found.iter().zip(wanted).take_while(|(found, wanted)| found == wanted).count();
            let (range, new) = match (found.get(same), wanted.get(same)) {
                (None, None) => return Some(text[margin.len()..].to_owned()),
                (None, Some(item)) => layout.append_flow(&list, &layout.inline(item)),
                (Some(old), Some(item)) if !found[same..].contains(item) && !wanted[same..].contains(old) => {
                    (members(&list).swap_remove(same), layout.inline(item))
                }
                (Some(_), _) => layout.remove_flow(&list, same),
            };
            text.replace_range(range, &new);
        }
        None
    }
}
