//! What the templates of a class, with its patches applied, do to one of a topology's machine owners.

use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node};

use super::class::Class;
use super::entry::TopologyEntry;
use super::patched::{self, PatchedTemplate};
use super::verdict::{Both, TopologyJudge};
use crate::k8s::{Object, Reference, sealed};
use crate::plan::rules::Ruling;
use crate::plan::{Findings, Note};
use crate::{Action, Sort, meaning};

/// How two copies of a template differ to the controller, which compares them as they are written.
fn copy_changes(old: &Object, new: &Object) -> Vec<FieldChange> {
    let mut changes = if old.version() == new.version() {
        diff::changes(&meaning::of(old), &meaning::of(new), &|_, old, new| sealed::is_same(old, new))
    } else {
        meaning::changes(old, new)
    };
    changes.extend(meaning::reordered_flags(old, new));
    changes
}

/// What the controller does with a template.
#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    /// It makes a copy under a new name whenever the content differs, so that the machines roll.
    Copy,
    /// It makes one object from it, and edits that.
    Instance,
}

impl TopologyJudge<'_> {
    /// Judges the templates of an entry, and gives its new machine template.
    pub fn templates(&mut self, [earlier, entry]: Both<&TopologyEntry>) -> Option<Object> {
        let [before, after] = self.topologies;
        if let (Some(old), Some(new)) = (&before.class, &after.class)
            && old.part(earlier).is_some()
            && new.part(entry).is_none()
        {
            let refused = if earlier.spec.get("class") == entry.spec.get("class") { new.object } else { after.cluster };
            self.found.refuse(refused.key_in(after.namespace), Note::NoWorkerClass, |_| false);
            return None;
        }
        let parts = before
            .class
            .as_ref()
            .zip(after.class.as_ref())
            .and_then(|(old, new)| Some(([old, new], [old.part(earlier)?, new.part(entry)?])));
        let Some((classes, parts)) = parts else {
            self.without_class([earlier, entry]);
            return None;
        };
        let at = |path| parts.map(|part| part.at(path));
        if entry.sort == Sort::ControlPlane {
            self.template(classes, at("ref"), Use::Instance);
            return self.template(classes, at("machineInfrastructure.ref"), Use::Copy);
        }
        self.template(classes, at("template.bootstrap.ref"), Use::Copy);
        self.template(classes, at("template.infrastructure.ref"), Use::Copy)
    }

    /// Without the class, whatever its patches could read may roll the machines.
    fn without_class(&mut self, entries: Both<&TopologyEntry>) {
        let inputs = |side: usize| {
            let (topology, entry) = (self.topologies[side], entries[side]);
            Node::from_entries([
                ("class", topology.spec.get("class").clone()),
                ("classNamespace", topology.spec.get("classNamespace").as_str().unwrap_or(topology.namespace).into()),
                ("clusterNetwork", meaning::of(topology.cluster).at("spec.clusterNetwork").clone()),
                ("workerClass", entry.spec.get("class").clone()),
                ("variables", patched::variables(topology, Some(entry))),
            ])
        };
        let note = Note::NoClass { class: self.topologies[1].spec.get("class").text().to_owned() };
        for FieldChange { path, old, new } in
            diff::changes(&inputs(0), &inputs(1), &|_, old, new| sealed::is_same(old, new))
        {
            let parent = if path.is_within("clusterNetwork") { "spec" } else { "spec.topology" };
            self.record(Ruling::with(Action::Unknown, note.clone()), FieldPath::of(parent).join(&path), old, new);
        }
        if self.topologies[0].class.is_some() != self.topologies[1].class.is_some() {
            self.found.add(Action::Unknown, note);
        }
    }

    /// A class's template is as immutable as any other.
    fn check_edit(&mut self, old: &Object, new: &Object, namespace: &str) {
        let mut of_template = Findings::default();
        self.comparison.judge_by_facts(old, new, namespace, &mut of_template);
        for object in of_template.refused {
            let note =
                Note::Refused { object: object.clone(), why: "it is immutable, so give it a new name".to_owned() };
            self.found.refuse(object, note, |_| false);
        }
    }

    /// Compares what is made from one template on the two sides, and gives the new one.
    pub fn template(&mut self, classes: Both<&Class<'_>>, references: Both<&Node>, usage: Use) -> Option<Object> {
        let version = self.topologies[1].version();
        let mut templates = [0, 1].map(|side| classes[side].template(Reference::read(references[side])?));
        if let [Some(old), Some(new)] = templates {
            for (change, note) in self.comparison.changed_unknown_fields(old, new) {
                self.found.rule(Ruling::with(Action::Unknown, note), new.key_in(&classes[1].namespace), change);
            }
            if old.name == new.name && old.kind == new.kind {
                self.check_edit(old, new, &classes[1].namespace);
            }
            // What a server filled into a live template is no difference, and the patches must not make it one.
            if old.is_from_server()
                && old.name == new.name
                && old.kind == new.kind
                && meaning::changes(old, new).is_empty()
            {
                templates[0] = Some(new);
            }
        }
        let [old, new] = [0, 1].map(|side| {
            let (topology, entry) = (self.topologies[side], self.entries[side]);
            PatchedTemplate::of(topology, classes[side], entry, references[side], templates[side], version)
        });
        let (old, new) = match (old, new) {
            (Some(old), Some(new)) => (old, new),
            (None, None) => return None,
            _ => {
                self.found.add(Action::Unknown, Note::Repointed);
                return None;
            }
        };
        let namespace = self.topologies[1].namespace;
        let key = new.template.key_in(namespace);
        if old.is_whole != new.is_whole {
            let note = if new.is_whole { Note::NotOnOldSide(key) } else { Note::UsedObjectLeaves(key) };
            self.found.add(Action::Unknown, note);
            return None;
        }
        if old.template.kind != new.template.kind {
            let change = FieldChange {
                path: FieldPath::of("kind"),
                old: old.template.kind.as_str().into(),
                new: new.template.kind.as_str().into(),
            };
            self.found.rule(Action::Roll, key.clone(), change);
        } else if usage == Use::Instance {
            let has_pools = self.topologies[1].entries.iter().any(|entry| entry.sort == Sort::Pool);
            self.comparison.judge_part(&old.instance(), &new.instance(), namespace, has_pools, self.found);
        } else {
            let is_pool = self.entries[1].is_some_and(|entry| entry.sort == Sort::Pool);
            for change in copy_changes(&old.template, &new.template) {
                let ruling = match (change.path.is_within("spec.template.metadata"), is_pool) {
                    (true, _) => Action::Update.into(),
                    (false, false) => Action::Roll.into(),
                    // A MachinePool's objects are edited in place, and its provider decides.
                    (false, true) => Ruling::unknown(&new.template),
                };
                self.found.rule(ruling, key.clone(), change);
            }
        }
        for change in diff::changes(&old.doubts, &new.doubts, &|_, old, new| sealed::is_same(old, new)) {
            let note =
                if change.path.is("template") { Note::NotOnOldSide(key.clone()) } else { Note::PatchNotEvaluated };
            self.found.rule(Ruling::with(Action::Unknown, note), classes[1].object.key_in(namespace), change);
        }
        for change in &mut self.found.changes {
            old.hide_secrets(&mut change.from);
            new.hide_secrets(&mut change.to);
        }
        Some(new.template)
    }
}
