//! What a change to a topology, or to its class, does to one of its machine owners.

use poolctl_base::yaml::diff::{self, Change};
use poolctl_base::yaml::{FieldPath, Node};

use super::blueprint::{self, PatchedTemplate};
use super::class::Class;
use super::entry::{Topology, TopologyEntry};
use crate::facts::Size;
use crate::k8s::{Object, Reference, keys, sealed};
use crate::plan::rules::{self, Ruling};
use crate::plan::scaling::{self, Rescaling};
use crate::plan::surge::{Strategy, Surge};
use crate::plan::{Comparison, Findings, Note, judge::is_paused, skew};
use crate::{Action, Sort, meaning};

/// The fields of an entry, or of its class, that reach running machines in place or not at all.
const IN_PLACE: [&str; 12] = [
    "replicas",
    "metadata",
    "template.metadata",
    "strategy",
    "minReadySeconds",
    "readinessGates",
    "taints",
    "machineHealthCheck",
    "namingStrategy",
    "nodeDrainTimeout",
    "nodeDeletionTimeout",
    "nodeVolumeDetachTimeout",
];

/// The old side and the new.
type Both<T> = [T; 2];

/// The comparison of one entry of a topology, with what has been found so far.
struct TopologyJudge<'a> {
    topologies: Both<&'a Topology<'a>>,
    /// None for what is the Cluster's as a whole.
    entries: Both<Option<&'a TopologyEntry>>,
    found: &'a mut Findings,
}

pub fn judge(comparison: &Comparison<'_>, topologies: Both<&Topology<'_>>, entries: Both<&TopologyEntry>) -> Findings {
    let (after, entry) = (topologies[1], entries[1]);
    let live = after.live(entry, comparison.state);
    let mut found = Findings::default();
    let mut judge = TopologyJudge { topologies, entries: entries.map(Some), found: &mut found };
    judge.version(entries, live);
    judge.settings(entries);
    let machine = judge.templates(entries);
    let counts = Rescaling { old: entries[0].scaling(), new: entry.scaling(), live: live.and_then(scaling::replicas) };
    counts.check(&mut found);
    found.size = machine.map(|template| Size::of(&template, comparison.state)).unwrap_or_default();
    if found.has(Action::Roll) {
        Surge::add(&counts, &Strategy::read(entry.sort, with_class(after, entry).get("strategy")), &mut found);
    }
    if found.action() != Action::None && is_paused(after.cluster) {
        found.note(Note::Paused);
    }
    found
}

/// Judges the class's infrastructure, and a control plane that owns no machines.
pub fn judge_cluster(before: &Topology<'_>, after: &Topology<'_>, found: &mut Findings) {
    let (Some(old), Some(new)) = (&before.class, &after.class) else { return };
    let mut judge = TopologyJudge { topologies: [before, after], entries: [None, None], found };
    judge.template([old, new], [old.spec.at("infrastructure.ref"), new.spec.at("infrastructure.ref")], Use::Instance);
    if !new.has_control_plane_machines() {
        judge.template([old, new], [old.spec.at("controlPlane.ref"), new.spec.at("controlPlane.ref")], Use::Instance);
    }
    if old.object.data() != new.object.data() {
        for (change, note) in rules::changed_unknown_fields(old.object, new.object) {
            found.rule(Ruling::with(Action::Unknown, note), new.object.key_in(&new.namespace), change);
        }
    }
}

/// An entry's settings, with those that it leaves to its class.
fn with_class(topology: &Topology<'_>, entry: &TopologyEntry) -> Node {
    let mut settings = Node::map();
    let of_class = topology.class.as_ref().and_then(|class| class.part(entry));
    for (key, value) in of_class.into_iter().flat_map(Node::entries).chain(entry.spec.entries()) {
        match key {
            "template" => settings.set(key, Node::from_entries([("metadata", value.get("metadata").clone())])),
            // These are judged by the templates that they lead to.
            "name" | "class" | "variables" | "ref" | "machineInfrastructure" => {}
            _ => settings.set(key, value.clone()),
        }
    }
    settings
}

/// How two copies of a template differ to the controller, which compares them as they are written.
fn copy_changes(old: &Object, new: &Object) -> Vec<Change> {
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
enum Use {
    /// It makes a copy under a new name whenever the content differs, so that the machines roll.
    Copy,
    /// It makes one object from it, and edits that.
    Instance,
}

impl TopologyJudge<'_> {
    fn record(&mut self, ruling: impl Into<Ruling>, path: FieldPath, old: Node, new: Node) {
        let topology = self.topologies[1];
        self.found.rule(ruling, topology.cluster.key_in(topology.namespace), Change { path, old, new });
    }

    fn version(&mut self, [earlier, entry]: Both<&TopologyEntry>, live: Option<&Object>) {
        let [before, after] = self.topologies;
        let path = FieldPath::of("spec.topology.version");
        let differs = |version: &str| version.trim_start_matches('v') != after.version().trim_start_matches('v');
        if differs(before.version()) {
            let ruling =
                if entry.is_held { Ruling::with(Action::Blocked, Note::UpgradeHeld) } else { Action::Roll.into() };
            self.record(ruling, path, before.version().into(), after.version().into());
            let Some(note) = skew::check_step(before.version(), after.version()) else { return };
            let has_steps = after
                .class
                .as_ref()
                .is_some_and(|class| class.spec.has("kubernetesVersions") || class.spec.has("upgrade"));
            let is_waived = after.cluster.at("metadata.annotations").has(keys::SKIP_VERSION_CHECK)
                || (has_steps && matches!(note, Note::SkipsMinor { .. }));
            if is_waived { self.found.note(note) } else { self.found.raise(Action::Blocked, note, skew::is_version) }
        } else if earlier.is_held && !entry.is_held {
            match live.and_then(|live| live.at("spec.template.spec.version").as_str()) {
                Some(running) if differs(running) => {
                    self.record(Action::Roll, path, running.into(), after.version().into())
                }
                Some(_) => {}
                None => self.found.add(Action::Unknown, Note::UpgradeReleased),
            }
        }
    }

    fn settings(&mut self, [earlier, entry]: Both<&TopologyEntry>) {
        let [before, after] = self.topologies;
        // With a class on one side alone, its settings would all seem to come or go.
        let (old, new) = if before.class.is_some() == after.class.is_some() {
            (with_class(before, earlier), with_class(after, entry))
        } else {
            (Node::map(), Node::map())
        };
        for Change { path, old, new } in diff::changes(&old, &new, &meaning::is_respelled) {
            let ruling = if path.last_key() == Some(keys::REMEDIATE) && !new.is_null() {
                Ruling::with(Action::Roll, Note::Remediates)
            } else if path.is("strategy.type") && old.text() == "OnDelete" {
                Ruling::unknown(after.cluster)
            } else if IN_PLACE.iter().any(|field| path.is_within(field)) || (path.is("rollout.after") && new.is_null())
            {
                Action::Update.into()
            } else if path.is("failureDomain") || path.is("rollout.after") {
                Action::Roll.into()
            } else {
                Ruling::unknown(after.cluster)
            };
            self.record(ruling, entry.path.join(&path), old, new);
        }
    }

    /// Judges the templates of an entry, and gives its new machine template.
    fn templates(&mut self, [earlier, entry]: Both<&TopologyEntry>) -> Option<Object> {
        let [before, after] = self.topologies;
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
                ("variables", blueprint::variables(topology, Some(entry))),
            ])
        };
        let note = Note::NoClass { class: self.topologies[1].spec.get("class").text().to_owned() };
        for Change { path, old, new } in diff::changes(&inputs(0), &inputs(1), &|_, old, new| sealed::is_same(old, new))
        {
            let parent = if path.is_within("clusterNetwork") { "spec" } else { "spec.topology" };
            self.record(Ruling::with(Action::Unknown, note.clone()), FieldPath::of(parent).join(&path), old, new);
        }
        match self.topologies.map(|topology| topology.class.as_ref()) {
            [Some(old), Some(new)] if old.part(entries[0]).is_some() && new.part(entries[1]).is_none() => {
                self.found.add(Action::Blocked, Note::NoWorkerClass);
            }
            [Some(_), None] | [None, Some(_)] => self.found.add(Action::Unknown, note),
            _ => {}
        }
    }

    /// Compares what is made from one template on the two sides, and gives the new one.
    fn template(&mut self, classes: Both<&Class<'_>>, references: Both<&Node>, usage: Use) -> Option<Object> {
        let version = self.topologies[1].version();
        let mut templates = [0, 1].map(|side| classes[side].template(Reference::read(references[side])?));
        if let [Some(old), Some(new)] = templates {
            for (change, note) in rules::changed_unknown_fields(old, new) {
                self.found.rule(Ruling::with(Action::Unknown, note), new.key_in(&classes[1].namespace), change);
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
            let change = Change {
                path: FieldPath::of("kind"),
                old: old.template.kind.as_str().into(),
                new: new.template.kind.as_str().into(),
            };
            self.found.rule(Action::Roll, key.clone(), change);
        } else if usage == Use::Instance {
            let has_pools = self.topologies[1].entries.iter().any(|entry| entry.sort == Sort::Pool);
            rules::judge_part(&old.instance(), &new.instance(), namespace, has_pools, self.found);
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
        Some(new.template)
    }
}
