//! With only the new values to go by: finds the keys that feed a changed field, by varying them.

use std::collections::BTreeMap;

use poolctl_base::yaml::{self, FieldPath, Node, Value, go};
use poolctl_planner::plan::Finding;

use super::keys::{self, Key};
use super::lab::{ChangeId, Direction, Effect, Lab};
use super::search::Search;

/// A field that more keys than this feed is left unexplained, as any one of them would be a guess.
const MOST_SUSPECTS: usize = 2;
/// Each key is looked for in this many of its pool's changed fields.
const MOST_FIELDS_READ: usize = 50;

#[derive(Default)]
pub struct Suspect {
    /// What the key seems to have been; null where that doesn't show.
    pub old: Node,
    pub effect: Effect,
}

pub fn suspects(lab: &mut Lab<'_>) -> BTreeMap<FieldPath, Suspect> {
    let leaves = keys::leaves(lab.values);
    let mut open = worth_explaining(lab);
    let mut found: BTreeMap<FieldPath, Suspect> = BTreeMap::new();

    // A value that shows in a changed field is best tried as what stood there before.
    let shown: Vec<Key> = leaves.iter().filter_map(|(path, value)| as_it_showed(lab, &open, path, value)).collect();
    for (key, effect) in feeding(lab, &shown, &open) {
        found.insert(key.path.clone(), Suspect { old: key.old.clone().unwrap_or_default(), effect });
    }

    // Any other is left out, if the user wrote it, or else nudged.
    let left_out = |(path, value): &(FieldPath, &Node)| value.origin.is_some().then(|| trying(path, value, None));
    let nudged = |(path, value): &(FieldPath, &Node)| Some(trying(path, value, Some(nudge(value)?)));
    let rounds: [Vec<Key>; 2] =
        [leaves.iter().filter_map(left_out).collect(), leaves.iter().filter_map(nudged).collect()];
    for keys in rounds {
        for suspect in found.values() {
            open.retain(|id| !suspect.effect.contains(id));
        }
        let mut by_change: BTreeMap<ChangeId, Vec<&Key>> = BTreeMap::new();
        for (key, effect) in feeding(lab, &keys, &open) {
            for id in
                effect.into_iter().filter(|id| !stayed(key, lab.change(*id)) && !is_incidental(key, lab.change(*id)))
            {
                by_change.entry(id).or_default().push(key);
            }
        }
        for (id, keys) in by_change {
            open.remove(&id);
            if keys.len() <= MOST_SUSPECTS {
                for key in keys {
                    found.entry(key.path.clone()).or_default().effect.insert(id);
                }
            }
        }
    }
    found
}

/// Every value of a template feeds its hashed name, so a new name points to none of them.
fn worth_explaining(lab: &Lab<'_>) -> Effect {
    lab.every_change().into_iter().filter(|id| !lab.change(*id).is_name).collect()
}

/// Those of `keys` that move some of `wanted` when they are varied.
fn feeding<'k>(lab: &mut Lab<'_>, keys: &'k [Key], wanted: &Effect) -> Vec<(&'k Key, Effect)> {
    let search = Search::new(Direction::Back, lab.values, lab.values, wanted.clone());
    let mut blame = search.run(lab, &keys.iter().collect::<Vec<_>>()).blame;
    // A common parent, which is all that a spent budget leaves, is no key and is dropped here.
    keys.iter().filter_map(|key| Some((key, blame.remove(&key.path)?))).collect()
}

fn trying(path: &FieldPath, value: &Node, other: Option<Node>) -> Key {
    Key { path: path.clone(), old: other, new: Some(value.clone()) }
}

/// The key with the value that a changed field suggests it had.
fn as_it_showed(lab: &Lab<'_>, open: &Effect, path: &FieldPath, value: &Node) -> Option<Key> {
    let text = go::print(value);
    if value.is_collection() || text.is_empty() {
        return None;
    }
    let own = lab.subjects.iter().position(|subject| subject.home.as_ref().is_some_and(|home| path.starts_with(home)));
    let nearby = open.iter().filter(|id| own.is_none_or(|subject| subject == id.subject)).take(MOST_FIELDS_READ);
    let old_text = nearby.map(|id| lab.change(*id)).find_map(|change| in_its_place(&text, change))?;
    let old = match value.value {
        Value::Str(_) => Node::from(old_text),
        _ => yaml::resolve(&old_text)?.into(),
    };
    Some(trying(path, value, Some(old)))
}

/// What the old field has where the new one has `text`, if the two are otherwise alike.
fn in_its_place(text: &str, change: &Finding) -> Option<String> {
    if change.from.is_null() || change.from.is_collection() {
        return None;
    }
    let (old, new) = (go::print(&change.from), go::print(&change.to));
    let is_word = |c: char| c.is_ascii_alphanumeric();
    new.match_indices(text).find_map(|(at, _)| {
        let (before, after) = (&new[..at], &new[at + text.len()..]);
        if before.ends_with(is_word) || after.starts_with(is_word) {
            return None;
        }
        old.strip_prefix(before)?.strip_suffix(after).map(str::to_owned)
    })
}

/// Whether the key's value shows in the old field too, and so is not what changed.
fn stayed(key: &Key, change: &Finding) -> bool {
    let text = key.new.as_ref().map_or("", Node::text);
    !text.is_empty() && go::print(&change.from).contains(text) && go::print(&change.to).contains(text)
}

/// Whether the key is one word in a field that holds whole scripts. Had it alone changed them, the first
/// round would have found it; so they differ otherwise, as when another renderer wrote the old ones.
fn is_incidental(key: &Key, change: &Finding) -> bool {
    fn has_lines(node: &Node) -> bool {
        node.text().trim_end().contains('\n') || node.children().any(|(_, child)| has_lines(child))
    }
    has_lines(&change.to) && key.new.as_ref().is_some_and(|value| !value.is_collection() && !has_lines(value))
}

/// A value close to `value`, and so likely to be valid too.
fn nudge(value: &Node) -> Option<Node> {
    Some(match &value.value {
        Value::Bool(flag) => (!flag).into(),
        Value::Int(number) => number.saturating_add(1).into(),
        Value::Float(number) => (number + 1.0).into(),
        Value::Str(text) => match text.rfind(|c: char| c.is_ascii_digit()) {
            Some(at) => {
                let digit = text.as_bytes()[at];
                let other = char::from(if digit < b'2' { digit + 1 } else { digit - 1 });
                format!("{}{other}{}", &text[..at], &text[at + 1..]).into()
            }
            None => format!("{text}x").into(),
        },
        _ => return None,
    })
}
