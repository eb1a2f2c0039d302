//! The values that an experiment can vary, one by one.

use poolctl_base::yaml::{FieldPath, Node, Segment};

use super::lab::Direction;

/// One value, and what to try in its place. `None` is a key that is left out, which is not the same as null.
#[derive(Clone, Debug)]
pub struct Key {
    pub path: FieldPath,
    pub old: Option<Node>,
    pub new: Option<Node>,
}

/// The keys whose values differ, in the order of their paths. Each path of `whole` counts as one key.
pub fn changed(old: &Node, new: &Node, whole: &[FieldPath]) -> Vec<Key> {
    let mut found = Vec::new();
    compare(Some(old), Some(new), FieldPath::default(), &whole.iter().collect(), &mut found);
    found
}

type Paths<'a> = std::collections::HashSet<&'a FieldPath>;

fn compare(old: Option<&Node>, new: Option<&Node>, path: FieldPath, whole: &Paths<'_>, found: &mut Vec<Key>) {
    if old == new {
        return;
    }
    let mut steps: Vec<Segment> =
        old.iter().chain(&new).flat_map(|node| node.children()).map(|(step, _)| step).collect();
    if steps.is_empty() || whole.contains(&path) || !opens(old, new) {
        found.push(Key { path, old: old.cloned(), new: new.cloned() });
        return;
    }
    steps.sort();
    steps.dedup();
    for step in steps {
        compare(child(old, &step), child(new, &step), path.with(step), whole, found);
    }
}

/// Whether two values are taken apart. A list is one value, unless it is a list of the same named things.
fn opens(old: Option<&Node>, new: Option<&Node>) -> bool {
    if let (Some(old), Some(new)) = (old.and_then(Node::as_list), new.and_then(Node::as_list)) {
        return old.len() == new.len()
            && old.iter().zip(new).all(|(a, b)| a.has("name") && a.get("name") == b.get("name"));
    }
    [old, new].into_iter().flatten().all(|node| node.as_map().is_some())
}

fn child<'a>(node: Option<&'a Node>, step: &Segment) -> Option<&'a Node> {
    match step {
        Segment::Key(key) => node?.as_map()?.get(key),
        Segment::Index(index) => node?.items().get(*index),
    }
}

/// Every single value of a tree, in the order of their paths.
pub fn leaves(values: &Node) -> Vec<(FieldPath, &Node)> {
    let mut found = Vec::new();
    let mut waiting = vec![(FieldPath::default(), values)];
    while let Some((path, node)) = waiting.pop() {
        // A list of pools has more to each item than its name.
        let is_named_list = node.items().first().is_some_and(|item| item.has("name") && item.entries().count() > 1);
        if node.as_map().is_some() || is_named_list {
            waiting.extend(node.children().map(|(step, child)| (path.with(step), child)));
        } else if !node.is_null() {
            found.push((path, node));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

/// `start` with `keys` as they are on the side that `direction` leads to, which is `goal`.
pub fn copied(start: &Node, goal: &Node, keys: &[&Key], direction: Direction) -> Node {
    let mut values = start.clone();
    for key in keys {
        let value = if direction == Direction::Back { &key.old } else { &key.new };
        match value {
            Some(value) => {
                if let Some(place) = key.path.entry(&mut values) {
                    *place = value.clone();
                }
            }
            None => leave_out(&mut values, &key.path, goal),
        }
    }
    values
}

/// Removes a key, and each map above it that is then empty and that `goal` doesn't have.
fn leave_out(values: &mut Node, path: &FieldPath, goal: &Node) {
    path.take(values);
    let mut parent = path.parent();
    while parent.get(values).is_empty() && parent.get(goal).is_null() && parent.take(values).is_some() {
        parent = parent.parent();
    }
}

/// The longest path that all of `keys` start with.
pub fn common_parent(keys: &[&Key]) -> FieldPath {
    let (Some(first), Some(last)) = (keys.first(), keys.last()) else { return FieldPath::default() };
    let (first, last) = (first.path.segments(), last.path.segments());
    let shared = first.iter().zip(last).take_while(|(a, b)| a == b).count();
    first[..shared].into()
}

/// `keys` in runs that share their next step below the common parent.
pub fn branches<'s, 'k>(keys: &'s [&'k Key]) -> Vec<&'s [&'k Key]> {
    let depth = common_parent(keys).segments().len();
    keys.chunk_by(|a, b| a.path.segments().get(depth) == b.path.segments().get(depth)).collect()
}

/// Two or more keys in two parts. Siblings stay together for as long as they can, as they often need each other.
pub fn halves<'k>(keys: &[&'k Key]) -> [Vec<&'k Key>; 2] {
    let branches = branches(keys);
    let (first, second) = branches.split_at(branches.len() / 2);
    [first.concat(), second.concat()]
}
