//! A secret as a state file holds it: enough to tell that it changed, and not what it is.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::{Mutex, PoisonError};

use poolctl_base::text;
use poolctl_base::yaml::{FieldPath, Node, Segment, go};

const PREFIX: &str = "poolctl-digest:";

/// The costs of one digest: scrypt's N, as a power of two. Each step doubles the time and the memory.
const COSTS: RangeInclusive<u8> = 10..=14;
/// What all digests of a file may cost together, since a plan may have to check each.
const COST_OF_ALL: u8 = 17;

/// How the secrets of one state file become digests: `poolctl-digest:scrypt:COST:SALT:DIGEST`.
pub struct Seal {
    cost: u8,
    salt: String,
}

impl Seal {
    /// For a file with this many different `secrets`. `salt` must be random, and have no colon.
    pub fn new(salt: String, secrets: usize) -> Self {
        let share = COST_OF_ALL.saturating_sub(secrets.next_power_of_two().ilog2() as u8);
        Self { cost: share.clamp(*COSTS.start(), *COSTS.end()), salt }
    }

    /// The one that made `digest`. A cost that poolctl never writes could take any time, and is not taken.
    fn of(digest: &str) -> Option<Self> {
        let mut parts = digest.strip_prefix(PREFIX)?.strip_prefix("scrypt:")?.split(':');
        let cost = parts.next()?.parse().ok().filter(|cost| COSTS.contains(cost))?;
        Some(Self { cost, salt: parts.next()?.to_owned() })
    }

    /// The stand-in for one scalar. Sealing it again changes nothing.
    pub fn close(&self, value: &Node) -> Node {
        // A plan compares the same pair for each pool that has it, and again for each cause that it tries.
        static MADE: Mutex<BTreeMap<(String, String), String>> = Mutex::new(BTreeMap::new());
        if is_sealed(value) {
            return value.clone();
        }
        let made = || MADE.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (format!("{PREFIX}scrypt:{}:{}", self.cost, self.salt), go::print(value));
        if let Some(digest) = made().get(&key) {
            return digest.as_str().into();
        }
        let mut bytes = [0; 8];
        let cost = scrypt::Params::new(self.cost, 8, 1).expect("each of the costs is valid");
        scrypt::scrypt(key.1.as_bytes(), self.salt.as_bytes(), &cost, &mut bytes).expect("the length is valid");
        let digest = format!("{}:{:016x}", key.0, u64::from_be_bytes(bytes));
        made().insert(key, digest.clone());
        digest.into()
    }
}

pub fn is_sealed(value: &Node) -> bool {
    value.text().starts_with(PREFIX)
}

/// Whether one of two values is the other one sealed. Digests from two files never match.
pub fn is_same(old: &Node, new: &Node) -> bool {
    match (is_sealed(old), is_sealed(new)) {
        (true, true) => old == new,
        (true, false) => is_digest_of(old.text(), new),
        (false, true) => is_digest_of(new.text(), old),
        (false, false) => false,
    }
}

fn is_digest_of(digest: &str, clear: &Node) -> bool {
    if clear.is_null() {
        return false;
    }
    match Seal::of(digest) {
        Some(seal) => seal.close(clear).text() == digest,
        // State files used to have a plain SHA-256.
        None => digest[PREFIX.len()..] == text::sha256(format!("{PREFIX}{}", go::print(clear)).as_bytes())[..16],
    }
}

/// `tree`, with each sealed value put back that stands in the clear in `known`, in a field of the same name.
pub fn recover<'a>(tree: &Node, known: impl IntoIterator<Item = &'a Node>) -> Node {
    let known: Vec<_> =
        known.into_iter().flat_map(Node::descendants).filter(|(_, node)| !node.is_collection()).collect();
    let mut recovered = tree.clone();
    for (path, digest) in tree.descendants().into_iter().filter(|(_, value)| is_sealed(value)) {
        // A digest is too slow to try every value, and the one at the same place is the likeliest.
        let mut namesakes: Vec<_> = known.iter().filter(|(other, _)| field_name(other) == field_name(&path)).collect();
        namesakes.sort_by_key(|(other, _)| *other != path);
        if let Some((_, clear)) = namesakes.into_iter().find(|(_, clear)| is_same(digest, clear))
            && let Some(place) = path.entry(&mut recovered)
        {
            *place = (*clear).clone();
        }
    }
    recovered
}

fn field_name(path: &FieldPath) -> Option<&str> {
    path.segments().iter().rev().find_map(Segment::as_key)
}

/// Whether anything in a tree is sealed, so that it must not be applied.
pub fn has_sealed(tree: &Node) -> bool {
    is_sealed(tree) || tree.items().iter().any(has_sealed) || tree.entries().any(|(_, child)| has_sealed(child))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_is_particular_to_its_file_and_matches_only_its_secret() {
        let [pin, other] = ["123456", "123457"].map(Node::from);
        let [first, second] = ["a", "b"].map(|salt| Seal::new(salt.to_owned(), 1000).close(&pin));
        assert_ne!(first.text().rsplit(':').next(), second.text().rsplit(':').next());
        assert!(is_same(&first, &pin) && is_same(&pin, &second));
        assert!(!is_same(&first, &other) && !is_same(&first, &second) && !is_same(&first, &Node::default()));
    }

    #[test]
    fn an_unsalted_digest_still_matches() {
        let digest = Node::from("poolctl-digest:145f9c826ed22682");
        assert!(is_same(&digest, &"123456".into()) && !is_same(&digest, &"123457".into()));
    }

    #[test]
    fn a_file_cannot_ask_for_endless_work() {
        assert!(!is_same(&"poolctl-digest:scrypt:40:a:00".into(), &"123456".into()));
    }
}
