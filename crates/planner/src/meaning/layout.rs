//! Puts the fields of any API version where the facts expect them, so that versions can be compared.

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node, Segment};

use crate::facts::Layout;
use crate::k8s::Object;

/// The fields that hold the flags of a Kubernetes component.
const FLAGS: [&str; 2] = ["extraArgs", "kubeletExtraArgs"];

/// Makes the moves of `layout` in an object's body.
pub fn relocate(body: &mut Node, layout: &Layout) {
    for (from, to) in layout.moves.entries() {
        let to = to.text();
        let found: Vec<FieldPath> = body.select(from).into_iter().map(|(path, _)| path).collect();
        for path in found {
            let Some(mut value) = path.take(body) else { continue };
            if from.ends_with("Seconds")
                && !to.ends_with("Seconds")
                && let Some(seconds) = value.as_i64()
            {
                value = format!("{seconds}s").into();
            }
            if let Some(place) = destination(&path, from, to).entry(body) {
                merge(place, value);
            }
        }
    }
}

/// The pattern `to`, with the steps that the stars of `from` stood for in `path`.
fn destination(path: &FieldPath, from: &str, to: &str) -> FieldPath {
    let mut starred = from.split('.').zip(path.segments()).filter(|(step, _)| *step == "*").map(|(_, found)| found);
    let mut destination = FieldPath::default();
    for step in to.split('.') {
        let found = if step == "*" { starred.next().cloned() } else { None };
        destination.push(found.unwrap_or_else(|| Segment::Key(step.to_owned())));
    }
    destination
}

fn merge(place: &mut Node, value: Node) {
    if place.as_map().is_none() || value.as_map().is_none() {
        *place = value;
        return;
    }
    for (key, child) in value.entries() {
        merge(place.entry(key), child.clone());
    }
}

/// v1beta2 writes flags as a list of names and values, where v1beta1 has a map.
pub fn flags_as_maps(body: &mut Node) {
    body.walk_mut(&mut |node| {
        for key in FLAGS {
            let Some(flags) = node.get_mut(key) else { continue };
            if flags.items().is_empty() || !flags.items().iter().all(|flag| flag.has("name")) {
                continue;
            }
            let mut map = Node::map();
            for flag in flags.items() {
                let place = map.entry(flag.get("name").text());
                let value = if flag.get("value").is_null() { "".into() } else { flag.get("value").clone() };
                // A flag may be given twice, and both count.
                *place = if place.is_null() { value } else { vec![place.clone(), value].into() };
            }
            *flags = map;
        }
    });
}

/// The lists of flags that have the same names in another order, which Cluster API counts as a difference.
pub fn reordered_flags(old: &Object, new: &Object) -> Vec<FieldChange> {
    let mut found = Vec::new();
    // A server that answers in v1beta1 doesn't show the order that it has stored.
    if !(old.is_from_server() && old.version() == "v1beta1") {
        find_reordered(old.at("spec"), new.at("spec"), &FieldPath::of("spec"), &mut found);
    }
    found
}

fn find_reordered(old: &Node, new: &Node, path: &FieldPath, found: &mut Vec<FieldChange>) {
    for (key, child) in new.entries().filter(|(_, child)| child.is_collection()) {
        let path = path.with(Segment::Key(key.to_owned()));
        if !FLAGS.contains(&key) {
            find_reordered(old.get(key), child, &path, found);
            continue;
        }
        let (before, after) = (flag_names(old.get(key)), flag_names(child));
        if before != after && sorted(before.clone()) == sorted(after.clone()) {
            let list = |names: Vec<&str>| names.into_iter().map(Node::from).collect::<Vec<_>>().into();
            found.push(FieldChange { path, old: list(before), new: list(after) });
        }
    }
}

/// The names of flags in the order that v1beta2 stores them. A conversion sorts the keys of a map.
fn flag_names(flags: &Node) -> Vec<&str> {
    match flags.as_list() {
        Some(list) => list.iter().map(|flag| flag.get("name").text()).collect(),
        None => sorted(flags.entries().map(|(name, _)| name).collect()),
    }
}

fn sorted(mut names: Vec<&str>) -> Vec<&str> {
    names.sort_unstable();
    names
}
