//! What a change to a topology, or to its class, does to one of its machine owners.

use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node};

use super::entry::{Topology, TopologyEntry};
use super::templates::Use;
use crate::facts::Size;
use crate::family::{Family, is_old_set, size_of_set, versions_differ};
use crate::k8s::{Object, keys};
use crate::plan::rules::Ruling;
use crate::plan::scaling::{self, Rescaling};
use crate::plan::surge::{Strategy, Surge};
use crate::plan::{Comparison, Findings, Note, holds, remediation, running, skew};
use crate::{Action, meaning};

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
pub type Both<T> = [T; 2];

/// The comparison of one entry of a topology, with what has been found so far.
pub struct TopologyJudge<'a> {
    pub comparison: &'a Comparison<'a>,
    pub topologies: Both<&'a Topology<'a>>,
    /// None for what is the Cluster's as a whole.
    pub entries: Both<Option<&'a TopologyEntry>>,
    pub found: &'a mut Findings,
}

pub fn judge(comparison: &Comparison<'_>, topologies: Both<&Topology<'_>>, entries: Both<&TopologyEntry>) -> Findings {
    let (after, entry) = (topologies[1], entries[1]);
    let live = after.live(entry, comparison.state);
    let mut found = Findings::default();
    let mut judge = TopologyJudge { comparison, topologies, entries: entries.map(Some), found: &mut found };
    judge.version(entries, live);
    let family = live.map(|live| comparison.families.of(live, after.namespace)).unwrap_or_default();
    judge.settings(entries, &family);
    judge.health_checks(entries, &family);
    judge.holds(entries, live, &family);
    let machine = judge.templates(entries);
    let counts = Rescaling { old: entries[0].scaling(), new: entry.scaling(), live: live.and_then(scaling::replicas) };
    counts.check(&mut found);
    found.size = machine.map(|template| Size::of(&template, comparison.state)).unwrap_or_default();
    if found.has(Action::Roll) {
        Surge::add(&counts, &Strategy::read(entry.sort, with_class(after, entry).get("strategy")), &mut found);
    }
    if found.action() != Action::None && holds::is_paused(after.cluster) {
        found.note(Note::Paused);
    }
    found
}

/// Judges the class's infrastructure, and a control plane that owns no machines.
pub fn judge_cluster(comparison: &Comparison<'_>, before: &Topology<'_>, after: &Topology<'_>, found: &mut Findings) {
    let (Some(old), Some(new)) = (&before.class, &after.class) else { return };
    let mut judge = TopologyJudge { comparison, topologies: [before, after], entries: [None, None], found };
    judge.template([old, new], [old.spec.at("infrastructure.ref"), new.spec.at("infrastructure.ref")], Use::Instance);
    if !new.has_control_plane_machines() {
        judge.template([old, new], [old.spec.at("controlPlane.ref"), new.spec.at("controlPlane.ref")], Use::Instance);
    }
    if old.object.data() != new.object.data() {
        for (change, note) in comparison.changed_unknown_fields(old.object, new.object) {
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

fn version_of(owner: &Object) -> &str {
    owner.at("spec.template.spec.version").as_str().unwrap_or(owner.at("spec.version").text())
}

impl TopologyJudge<'_> {
    pub fn record(&mut self, ruling: impl Into<Ruling>, path: FieldPath, old: Node, new: Node) {
        let topology = self.topologies[1];
        self.found.rule(ruling, topology.cluster.key_in(topology.namespace), FieldChange { path, old, new });
    }

    fn version(&mut self, [earlier, entry]: Both<&TopologyEntry>, live: Option<&Object>) {
        let [before, after] = self.topologies;
        let path = FieldPath::of("spec.topology.version");
        let differs = |version: &str| version.trim_start_matches('v') != after.version().trim_start_matches('v');
        if differs(before.version()) {
            let ruling =
                if entry.is_held { Ruling::with(Action::Blocked, Note::UpgradeHeld) } else { Action::Roll.into() };
            self.record(ruling, path, before.version().into(), after.version().into());
            let is_midway = live.is_some_and(|live| versions_differ(version_of(live), before.version()));
            let why =
                "its version cannot change again before the last upgrade has reached every machine owner".to_owned();
            let midway = is_midway.then(|| Note::Refused { object: after.cluster.key_in(after.namespace), why });
            let Some(note) = skew::check_step(before.version(), after.version()).or(midway) else { return };
            let has_steps = after
                .class
                .as_ref()
                .is_some_and(|class| class.spec.has("kubernetesVersions") || class.spec.has("upgrade"));
            let is_waived = after.cluster.at("metadata.annotations").has(keys::SKIP_VERSION_CHECK)
                || (has_steps && matches!(note, Note::SkipsMinor { .. }));
            if is_waived {
                self.found.note(note)
            } else {
                self.found.refuse(after.cluster.key_in(after.namespace), note, skew::is_version)
            }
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

    fn settings(&mut self, [earlier, entry]: Both<&TopologyEntry>, family: &Family<'_>) {
        let [before, after] = self.topologies;
        // With a class on one side alone, its settings would all seem to come or go.
        let (old, new) = if before.class.is_some() == after.class.is_some() {
            (with_class(before, earlier), with_class(after, entry))
        } else {
            (Node::map(), Node::map())
        };
        for FieldChange { path, old, new } in diff::changes(&old, &new, &meaning::is_respelled) {
            let ruling =
                if IN_PLACE.iter().any(|field| path.is_within(field)) || (path.is("rollout.after") && new.is_null()) {
                    Action::Update.into()
                } else if path.is("rollout.after") {
                    running::if_all_are_younger(family, &new).unwrap_or(Action::Roll.into())
                } else if path.is("failureDomain") {
                    Action::Roll.into()
                } else {
                    Ruling::unknown(after.cluster)
                };
            self.record(ruling, entry.path.join(&path), old, new);
        }
    }

    fn health_checks(&mut self, entries: Both<&TopologyEntry>, family: &Family<'_>) {
        let [old_metadata, new_metadata] = [0, 1].map(|side| self.topologies[side].metadata_of(entries[side]));
        let [old_own, new_own] = [0, 1].map(|side| self.topologies[side].health_check_of(entries[side]));
        let namespace = self.topologies[1].namespace;
        if let Some([mut old, mut new]) = self.comparison.watched(&old_metadata, &new_metadata, namespace, true) {
            old.checks.extend(old_own);
            new.checks.extend(new_own);
            remediation::judge(&old, &new, &family.machines, self.found);
        }
    }

    fn holds(&mut self, [earlier, entry]: Both<&TopologyEntry>, live: Option<&Object>, family: &Family<'_>) {
        let [before, after] = self.topologies;
        let is_annotated =
            |topology: &Topology<'_>, entry| topology.metadata_of(entry).get("annotations").has(keys::PAUSED);
        let was_paused = holds::is_paused(before.cluster) || is_annotated(before, earlier);
        let is_resumed =
            was_paused && !holds::stays_paused(before.cluster, after.cluster) && !is_annotated(after, entry);
        let is_on_delete = |topology, entry| with_class(topology, entry).at("strategy.type").text() == "OnDelete";
        if !is_resumed && (!is_on_delete(before, earlier) || is_on_delete(after, entry)) {
            return;
        }
        let Some(live) = live else { return self.found.add(Action::Unknown, Note::Resumes) };
        let is_behind = !entry.is_held && versions_differ(version_of(live), after.version());
        if is_behind || family.sets.iter().any(|set| size_of_set(set) > 0 && is_old_set(set, live)) {
            let machines = scaling::replicas(live).unwrap_or(0);
            self.found.add(Action::Roll, Note::WasWaiting { machines });
        } else if is_resumed || family.sets.is_empty() {
            self.found.add(
                Action::Unknown,
                Note::Doubt("edits of the Cluster or its class that waited for the pause start now"),
            );
        }
    }
}
