//! Changing the items of a block list, so that each comment stays with its own.

use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

use super::Editor;
use super::splice::{Layout, Splice};
use super::tree::Tree;

/// One item of a list, as the file has it.
struct WrittenItem {
    data: Node,
    /// Its lines, with the comments above it.
    text: String,
    /// Where in them its dash stands.
    dash: usize,
}

/// Whether `new` is `old` with a field changed, and not another item.
fn is_changed_from(old: &Node, new: &Node) -> bool {
    let keys = || old.entries().chain(new.entries().filter(|(key, _)| !old.has(key))).map(|(key, _)| key);
    let differing = keys().filter(|key| old.get(key) != new.get(key)).count();
    let has_same_key = old.has("key") && old.get("key") == new.get("key");
    has_same_key || (differing == 1 && keys().count() > 1)
}

impl Layout<'_> {
    /// Keeps the text, and so the comments, of each item that stays or is only changed.
    pub fn in_list(&self, items: &[Tree], wanted: &[Node]) -> Option<Splice> {
        let dash_of = |item: &Tree| self.text[..item.start].rfind('-');
        let first = dash_of(items.first()?)?;
        let (indent, list_start) = (self.column(first), self.start_with_comments(first));
        let (mut old, mut start, mut end) = (Vec::new(), list_start, list_start);
        for item in items {
            end = self.end_with_comments(item.end, indent);
            let text = self.text.get(start..end)?.replace(self.newline, "\n");
            let dash = self.text.get(start..dash_of(item)?)?.replace(self.newline, "\n").len();
            let data = yaml::load_text("", &text).unwrap_or_default().items().first().cloned().unwrap_or_default();
            old.push(Some(WrittenItem { data, text, dash }));
            start = end + self.newline.len();
        }
        let mut texts = Vec::new();
        for (index, item) in wanted.iter().enumerate() {
            let kept = old.iter_mut().find_map(|one| one.take_if(|one| one.data == *item));
            let is_its = |one: &mut WrittenItem| !wanted.contains(&one.data) && is_changed_from(&one.data, item);
            let text = match kept {
                Some(kept) => Some(kept.text),
                None => old.get_mut(index).and_then(|one| one.take_if(is_its)?.changed_to(item)),
            };
            texts.push(text.unwrap_or_else(|| self.block(&vec![item.clone()].into(), indent)));
        }
        Some((list_start..end, text::join(texts, "\n")))
    }
}

impl WrittenItem {
    /// Without its dash, an item is a document that can be edited like any other.
    fn changed_to(&self, wanted: &Node) -> Option<String> {
        let mut text = self.text.clone();
        text.replace_range(self.dash..=self.dash, " ");
        let mut editor = Editor::new("", &text, 0, &[]).ok()?;
        editor.reconcile(&[], wanted).ok()?;
        let text = editor.text();
        let text = [text.get(..self.dash)?, "-", text.get(self.dash..)?.strip_prefix(' ')?].concat();
        (yaml::load_text("", &text).ok()?.items() == std::slice::from_ref(wanted)).then_some(text)
    }
}
