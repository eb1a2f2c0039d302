//! A secret as a state file holds it: enough to tell that it changed, and not what it is.

use std::collections::HashMap;

use poolctl_base::encoding::hex;
use poolctl_base::yaml::{Node, go};
use sha2::{Digest, Sha256};

const PREFIX: &str = "poolctl-digest:";

/// The stand-in for one scalar. Sealing it again changes nothing.
pub fn seal(value: &Node) -> Node {
    if is_sealed(value) {
        return value.clone();
    }
    let digest = Sha256::new().chain_update(PREFIX).chain_update(go::print(value)).finalize();
    format!("{PREFIX}{}", hex(&digest[..8])).into()
}

pub fn is_sealed(value: &Node) -> bool {
    value.text().starts_with(PREFIX)
}

/// Whether one of two values is the other one sealed.
pub fn is_same(old: &Node, new: &Node) -> bool {
    (is_sealed(old) || is_sealed(new)) && !old.is_null() && !new.is_null() && seal(old) == seal(new)
}

/// `tree`, with each sealed value put back that stands in the clear somewhere in `known`.
pub fn recover<'a>(tree: &Node, known: impl IntoIterator<Item = &'a Node>) -> Node {
    let mut by_digest = HashMap::new();
    let mut unvisited = Vec::from_iter(known);
    while let Some(node) = unvisited.pop() {
        if node.is_collection() {
            unvisited.extend(node.children().map(|(_, child)| child));
        } else {
            by_digest.insert(seal(node).text().to_owned(), node);
        }
    }
    let mut recovered = tree.clone();
    recovered.walk_mut(&mut |node| {
        if let Some(&clear) = by_digest.get(node.text()) {
            *node = clear.clone();
        }
    });
    recovered
}

/// Whether anything in a tree is sealed, so that it must not be applied.
pub fn has_sealed(tree: &Node) -> bool {
    is_sealed(tree) || tree.items().iter().any(has_sealed) || tree.entries().any(|(_, child)| has_sealed(child))
}
