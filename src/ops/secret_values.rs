//! The values that came out of Secrets, which no report shows in whichever field they ended up.

use std::collections::HashSet;

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{Node, go};

/// A shorter text is hidden only where it is the whole value, as it is part of too many others.
const SHORTEST_PART: usize = 4;

#[derive(Default)]
pub struct SecretValues(HashSet<String>);

impl SecretValues {
    pub fn of(values: &Node) -> Self {
        let mut secrets = Self::default();
        secrets.add(values);
        secrets
    }

    /// Adds those in some values, or in an object.
    pub fn add(&mut self, node: &Node) {
        if node.is_collection() {
            node.items().iter().chain(node.entries().map(|(_, child)| child)).for_each(|child| self.add(child));
        } else if !node.is_null() && node.origin.as_ref().is_some_and(|origin| origin.source.kind == SourceKind::Secret)
        {
            self.0.insert(go::print(node));
        }
    }

    pub fn hide_in(&self, tree: &mut Node) {
        if self.0.is_empty() {
            return;
        }
        tree.walk_mut(&mut |node| {
            if !node.is_collection() && !node.is_null() && self.shows_in(&go::print(node)) {
                *node = HIDDEN.into();
            }
        });
    }

    pub fn hide_text(&self, text: &mut String) {
        if !text.is_empty() && self.shows_in(text) {
            HIDDEN.clone_into(text);
        }
    }

    fn shows_in(&self, text: &str) -> bool {
        self.0.contains(text) || self.0.iter().any(|secret| secret.len() >= SHORTEST_PART && text.contains(secret))
    }
}
