//! The Secrets and ConfigMaps whose contents reach an owner's machines.

use std::collections::BTreeMap;

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Segment};

use super::Note;
use super::judge::Judge;
use super::losses::Fate;
use super::rules::Ruling;
use crate::k8s::{GroupKind, Object, ObjectKey, SECRET, sealed};
use crate::{Action, MachineOwner, Sort, facts, meaning, secrets};

/// An object that is read, and the one key of it that is; all of them if that is empty.
type ReadEntry = (ObjectKey, String);

/// What `owner` and its templates read, each with what an edit of it does.
fn reads_of(owner: &MachineOwner<'_>) -> BTreeMap<ReadEntry, Action> {
    let mut found = BTreeMap::new();
    if let Some(name) = owner.object.at(owner.sort.machine_spec()).at("bootstrap.dataSecretName").as_str() {
        found.insert((SECRET.key(owner.namespace, name), String::new()), Action::Stale);
    }
    for object in owner.links().filter_map(|link| link.object).chain([owner.object]) {
        found.extend(reads_in(object, owner.namespace));
    }
    found
}

/// The Secrets and ConfigMaps that `object` reads.
pub fn read_by(object: &Object, namespace: &str) -> Vec<ObjectKey> {
    reads_in(object, namespace).into_iter().map(|((key, _), _)| key).collect()
}

fn reads_in(object: &Object, namespace: &str) -> Vec<(ReadEntry, Action)> {
    let Some(facts) = facts::of(object.group_kind()).filter(|facts| !facts.reads.is_empty()) else { return Vec::new() };
    let meaning = meaning::of(object);
    let body = meaning.at(facts::body_path(&object.kind));
    let mut found = Vec::new();
    // An object of Cluster API's groups has facts of its own, and is judged by those.
    for read in facts.reads.iter().filter(|read| read.group.is_empty()) {
        let keys = read.key.as_deref().map(|pattern| body.select(pattern)).unwrap_or_default();
        for (path, name) in body.select(&read.name) {
            let beside = keys.iter().find(|(other, _)| other.parent() == path.parent());
            let key = beside.map_or("", |(_, key)| key.text()).to_owned();
            found.push(((GroupKind::new(&read.group, &read.kind).key(namespace, name.text()), key), read.action));
        }
    }
    found
}

impl Judge<'_> {
    pub fn reads(&mut self) {
        if !self.comparison.has_readable_objects {
            return;
        }
        let before = reads_of(self.old);
        // A read that comes or goes is a change of the template itself, and is judged there.
        for ((target, key), action) in reads_of(self.new).into_iter().filter(|(read, _)| before.contains_key(read)) {
            let old = self.comparison.old.objects.find(target.group_kind(), &target.namespace, &target.name);
            match (old, self.comparison.new.objects.find(target.group_kind(), &target.namespace, &target.name)) {
                (Some(old), Some(new)) => self.compare_entries(old, new, &key, action),
                // State often holds no Secrets, and what is read from one replaces no machine.
                (None, Some(_))
                    if self.comparison.old.is_live() && self.on_read_edit(action).action <= Action::Stale =>
                {
                    self.found.note(Note::NotCompared(target));
                }
                (None, Some(_)) => self.found.add(Action::Unknown, Note::NotOnOldSide(target)),
                (Some(old), None) => {
                    let is_elsewhere = self.comparison.new.has_only_pools_of(self.new.namespace, self.new.cluster);
                    if !is_elsewhere
                        && self.comparison.drops_with(old, self.old.object)
                        && !matches!(self.comparison.fate(old), Fate::Kept(_))
                    {
                        self.found.add(Action::Unknown, Note::UsedObjectLeaves(target));
                    }
                }
                (None, None) => {}
            }
        }
    }

    fn on_read_edit(&self, action: Action) -> Ruling {
        if self.new.sort == Sort::Pool && action == Action::Stale {
            self.by_provider(|facts| facts.on_bootstrap_edit)
        } else {
            action.into()
        }
    }

    fn compare_entries(&mut self, old: &Object, new: &Object, only: &str, action: Action) {
        let mut keys =
            if only.is_empty() { [secrets::entry_keys(old), secrets::entry_keys(new)].concat() } else { vec![only] };
        keys.sort_unstable();
        keys.dedup();
        for key in keys {
            let (before, after) = (secrets::entry(old, key), secrets::entry(new, key));
            if before == after || sealed::is_same(&before, &after) {
                continue;
            }
            // State files of the first format have a Secret's keys, and nothing of its values.
            if self.comparison.old.is_live() && before.as_str() == Some("") {
                self.found.note(Note::NotCompared(new.key_in(self.new.namespace)));
                continue;
            }
            let change =
                FieldChange { path: FieldPath::of("data").with(Segment::Key(key.to_owned())), old: before, new: after };
            self.found.rule(self.on_read_edit(action), new.key_in(self.new.namespace), change);
        }
    }
}
