//! Laying what was typed over what the files have now, which someone else may have changed meanwhile.

use super::{Form, Row, SIZE};

impl Form {
    /// `now`, with the changes that this form makes to `was`.
    pub fn on_top_of(&self, was: &Self, now: &Self) -> Self {
        let is_typed = |name: &str| self.texts.contains_key(name) && self.text(name) != was.text(name);
        let mut merged = now.clone();
        for (name, text) in &mut merged.texts {
            // A number means something only under the way of sizing that it was typed for.
            if is_typed(name) || (name == "sizing" && SIZE.into_iter().any(is_typed)) {
                self.text(name).clone_into(text);
            }
        }
        if is_typed("roles") && was.text("roles") != now.text("roles") {
            merged.set("roles", &merge(&self.roles(), &was.roles(), &now.roles(), String::eq).join(", "));
        }
        for (name, rows) in &mut merged.lists {
            let is_same = |one: &Row, other: &Row| one.key == other.key && one.effect == other.effect;
            *rows = merge(self.rows(name), was.rows(name), rows, is_same);
        }
        merged
    }
}

/// `typed`, without the items that others have taken from `was`, and with those that they have added.
fn merge<T: Clone + PartialEq>(typed: &[T], was: &[T], now: &[T], is_same: impl Fn(&T, &T) -> bool) -> Vec<T> {
    let mut merged: Vec<T> = typed.iter().filter(|item| now.contains(item) || !was.contains(item)).cloned().collect();
    for theirs in now.iter().filter(|item| !was.contains(item)) {
        if !merged.iter().any(|item| is_same(item, theirs)) {
            merged.push(theirs.clone());
        }
    }
    merged
}
