//! What a change to Rancher's Clusters and machine configs does to each pool.

use std::sync::LazyLock;

use poolctl_base::yaml::{FieldPath, Node, diff};
use serde::Deserialize;

use super::{CLUSTER, CONFIGS, MachinePool, POOLS, pools};
use crate::k8s::Object;
use crate::plan::{Basis, Finding, Findings, Note, Rows, Surge};
use crate::{Action, OwnerId, Snapshot};

static IN_PLACE: LazyLock<Vec<InPlace>> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("rules.yaml")).expect("a test reads the rules"));

/// Some fields that Rancher changes on the machines that are there.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct InPlace {
    fields: Vec<String>,
    why: Option<String>,
}

/// A row for each pool of either side. `removal` says what its deployer does with a Cluster that leaves.
pub fn plan(old: &Snapshot, new: &Snapshot, removal: impl Fn(&Object) -> Findings) -> Rows {
    let after = pools(&new.objects, &new.namespace);
    if old.is_live() {
        let why = "poolctl does not read Rancher's objects in a cluster: plan against the earlier files";
        return after.into_keys().map(|id| (id, doubt(why))).collect();
    }
    let before = pools(&old.objects, &old.namespace);
    let mut rows = Rows::new();
    for (id, pool) in &after {
        let found = before.get(id).map_or_else(|| creation(pool), |earlier| compare(earlier, pool));
        rows.insert(id.clone(), Findings { has_written_fields: true, ..found });
    }
    for (id, pool) in before.iter().filter(|(id, _)| !after.contains_key(id)) {
        let mut found = Findings::default();
        match new.objects.counterpart(pool.cluster, &old.namespace) {
            Some(_) => found.add(Action::Delete, Note::Deletes { machines: pool.quantity() }),
            None => found = removal(pool.cluster),
        }
        found.machines.removed = pool.quantity().filter(|_| found.has(Action::Delete)).unwrap_or(0);
        rows.insert(id.clone(), found);
    }
    // A Cluster without pools may have nodes that register themselves, and a config may be for another input's pool.
    for object in old.objects.iter().filter(|object| object.is(CLUSTER) || object.group == CONFIGS) {
        let is_it = |other: &Object| other.key_in(&old.namespace) == object.key_in(&old.namespace);
        if before.values().any(|pool| is_it(pool.cluster) || pool.config.is_some_and(is_it)) {
            continue;
        }
        let found = match new.objects.counterpart(object, &old.namespace) {
            None if object.is(CLUSTER) => removal(object),
            Some(later) if settings(object) != settings(later) => doubt("no machine pool here shows what this is for"),
            _ => continue,
        };
        rows.insert(OwnerId::of(object, &old.namespace), found);
    }
    rows
}

fn doubt(why: &'static str) -> Findings {
    let mut found = Findings::default();
    found.add(Action::Unknown, Note::Doubt(why));
    found
}

fn creation(pool: &MachinePool<'_>) -> Findings {
    let mut found = Findings::default();
    found.actions.insert(Action::Create);
    found.machines.added = pool.quantity().unwrap_or(0);
    found
}

/// The fields of an object that Rancher acts on. Those of a machine config stand at its top.
fn settings(object: &Object) -> Node {
    let is_read = |(key, value): &(&str, &Node)| {
        !matches!(*key, "apiVersion" | "metadata" | "status") && !value.is_empty() && value.as_str() != Some("")
    };
    Node::from_entries(object.data().entries().filter(is_read).map(|(key, value)| (key, value.clone())))
}

fn compare(old: &MachinePool<'_>, new: &MachinePool<'_>) -> Findings {
    let mut found = Findings::default();
    for change in diff::exact(old.entry, new.entry) {
        let action = if change.path.is("quantity") {
            scale(old.quantity(), new.quantity(), &mut found)
        } else if change.path.is_within("machineConfigRef") && old.config.and(new.config).is_some() {
            // The name of a config is not hashed.
            Action::Update
        } else {
            by_rule(&FieldPath::of("pool").join(&change.path), &mut found)
        };
        record(&mut found, action, new.cluster, &new.path, change);
    }
    let [before, after] = [old, new].map(|pool| {
        let mut cluster = pool.cluster.data().clone();
        cluster.remove_at(POOLS);
        cluster.remove("spec").unwrap_or_default()
    });
    for change in diff::exact(&before, &after) {
        let action = by_rule(&FieldPath::of("cluster").join(&change.path), &mut found);
        record(&mut found, action, new.cluster, &FieldPath::of("spec"), change);
    }
    match (old.config, new.config) {
        (Some(before), Some(after)) => {
            for change in diff::exact(&settings(before), &settings(after)) {
                record(&mut found, Action::Roll, after, &FieldPath::default(), change);
            }
        }
        (None, None) => {}
        _ => found.add(Action::Unknown, Note::Doubt("only one side has the pool's machine config")),
    }
    if found.has(Action::Roll) {
        found.machines.replaced = old.quantity().min(new.quantity()).unwrap_or(0);
        let allowed = new.entry.at("rollingUpdate.maxSurge");
        let surge = if allowed.is_null() { Some(1) } else { allowed.as_i64().and_then(|count| count.try_into().ok()) };
        found.surge = Surge::of(surge, found.size, found.machines.replaced, Basis::Replicas);
    }
    found
}

fn record(found: &mut Findings, action: Action, object: &Object, within: &FieldPath, change: diff::FieldChange) {
    found.actions.insert(action);
    let (object, field) = (object.key_in(""), within.join(&change.path));
    found.changes.push(Finding { action, object, field, from: change.old, to: change.new, is_name: false });
}

fn by_rule(field: &FieldPath, found: &mut Findings) -> Action {
    let Some(rule) = IN_PLACE.iter().find(|rule| rule.fields.iter().any(|pattern| field.is_within(pattern))) else {
        found.note(Note::Doubt("poolctl has no rule for what Rancher does about this field"));
        return Action::Unknown;
    };
    rule.why.iter().for_each(|why| found.note(Note::Rule(why)));
    Action::Update
}

fn scale(from: Option<u32>, to: Option<u32>, found: &mut Findings) -> Action {
    let Some((from, to)) = from.zip(to) else {
        found.note(Note::Doubt("without a quantity, nothing shows how many machines the pool has"));
        return Action::Unknown;
    };
    (found.machines.added, found.machines.removed) = (to.saturating_sub(from), from.saturating_sub(to));
    if to >= from {
        return Action::Update;
    }
    found.empties = to == 0;
    found.note(Note::Shrinks { from, to });
    Action::Shrink
}
