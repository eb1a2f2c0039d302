//! The machines that health checks would replace, once a change brings the two together.

use poolctl_base::yaml::{FieldPath, Node};

use super::judge::Judge;
use super::{Comparison, Findings, Note, Rows, holds};
use crate::health_checks::{HealthChecks, machine_metadata};
use crate::k8s::conditions;
use crate::k8s::{HEALTH_CHECK, Object, keys};
use crate::{Action, OwnerId, Snapshot, meaning};

/// Conditions of a Node or a Machine that are true while it is healthy.
const GOOD: [&str; 14] = [
    "Ready",
    "NodeReady",
    "NodeHealthy",
    "InfrastructureReady",
    "BootstrapReady",
    "BootstrapConfigReady",
    "UpToDate",
    "APIServerPodHealthy",
    "ControllerManagerPodHealthy",
    "SchedulerPodHealthy",
    "EtcdPodHealthy",
    "EtcdMemberHealthy",
    "NodeKubeadmLabelsAndTaintsSet",
    "EtcdIsVoter",
];
/// Those that are false then: the kubelet's, node-problem-detector's and Cluster API's.
const BAD: [&str; 17] = [
    "MemoryPressure",
    "DiskPressure",
    "PIDPressure",
    "NetworkUnavailable",
    "OutOfDisk",
    "KernelDeadlock",
    "ReadonlyFilesystem",
    "CorruptDockerOverlay2",
    "FrequentKubeletRestart",
    "FrequentDockerRestart",
    "FrequentContainerdRestart",
    "FrequentUnregisterNetDevice",
    "KubeletUnhealthy",
    "ContainerRuntimeUnhealthy",
    "Deleting",
    "Paused",
    "Updating",
];

/// An owner's machines as health checks see them on one side.
pub struct Watched {
    /// The annotations of its Machines.
    pub annotations: Node,
    /// The spec of each check that selects them, in v1beta1's layout.
    pub checks: Vec<Node>,
}

/// A condition that a check looks for.
struct Symptom<'a> {
    kind: &'a str,
    status: &'a str,
    timeout: &'a Node,
    /// How many unhealthy machines the check puts up with before it stops; null where it never does.
    cap: [&'a Node; 2],
}

impl Symptom<'_> {
    /// Whether healthy machines have it; none for a condition that is not known.
    fn is_normal(&self) -> Option<bool> {
        match self.status {
            "True" | "False" if GOOD.contains(&self.kind) => Some(self.status == "True"),
            "True" | "False" if BAD.contains(&self.kind) => Some(self.status == "False"),
            "True" | "False" => None,
            _ => Some(false),
        }
    }

    /// Whether `earlier` did to the machines all that this one does.
    fn is_covered_by(&self, earlier: &Self) -> bool {
        let is_as_strict = self.is_normal() != Some(true) || self.timeout == earlier.timeout;
        (self.kind, self.status, self.cap) == (earlier.kind, earlier.status, earlier.cap) && is_as_strict
    }

    /// A Machine repeats only the `Ready` of its Node.
    fn is_shown_by(&self, machine: &Object) -> bool {
        let name = if self.kind == "Ready" { "NodeReady" } else { self.kind };
        !machine.at("status.nodeRef").is_null()
            && conditions::named(machine, name).any(|condition| condition.status() == self.status)
    }
}

fn symptoms(check: &Node) -> impl Iterator<Item = Symptom<'_>> {
    let wanted =
        ["unhealthyConditions", "unhealthyMachineConditions"].into_iter().flat_map(|key| check.get(key).items());
    wanted.map(|condition| Symptom {
        kind: condition.get("type").text(),
        status: condition.get("status").text(),
        timeout: condition.get("timeout"),
        cap: [check.get("maxUnhealthy"), check.get("unhealthyRange")],
    })
}

/// The condition, as `Type=Status`, for which a MachineHealthCheck replaces even healthy machines.
pub fn fails_healthy_machines(check: &Object) -> Option<String> {
    let meaning = meaning::of(check);
    let normal = symptoms(meaning.get("spec")).find(|symptom| symptom.is_normal() == Some(true))?;
    Some(format!("{}={}", normal.kind, normal.status))
}

impl Watched {
    fn is_spared(&self) -> bool {
        self.annotations.has(keys::SKIP_REMEDIATION)
    }

    fn symptoms(&self) -> Vec<Symptom<'_>> {
        if self.is_spared() { Vec::new() } else { self.checks.iter().flat_map(symptoms).collect() }
    }

    fn is_marked(&self) -> bool {
        self.annotations.has(keys::REMEDIATE) && !self.is_spared()
    }
}

/// Adds what the checks of `new` do that those of `old` did not. `machines` are those that run, as far as is known.
pub fn judge(old: &Watched, new: &Watched, machines: &[&Object], found: &mut Findings) {
    let is_newly_marked = new.is_marked() && !old.is_marked();
    if new.is_marked() && !new.checks.is_empty() && (is_newly_marked || old.checks.is_empty()) {
        found.raise(Action::Roll, Note::Remediates, is_behind);
    } else if is_newly_marked && machines.is_empty() {
        // Only a state that has the Machines is sure to have every check.
        found.raise(
            Action::Unknown,
            Note::Doubt("a health check of another release would replace the machines for this annotation"),
            is_behind,
        );
    }
    let earlier = old.symptoms();
    for symptom in new.symptoms().iter().filter(|symptom| !earlier.iter().any(|other| symptom.is_covered_by(other))) {
        let condition = format!("{}={}", symptom.kind, symptom.status);
        let is_capped = symptom.cap.iter().any(|cap| !cap.is_null() && cap.text() != "100%");
        let sick = machines.iter().filter(|machine| symptom.is_shown_by(machine)).count() as u32;
        let (action, note) = match symptom.is_normal() {
            Some(true) if is_capped => (Action::Unknown, Note::FailsHealthy { condition, is_capped }),
            Some(true) => (Action::Roll, Note::FailsHealthy { condition, is_capped }),
            _ if sick > 0 => (Action::Unknown, Note::AlreadyUnhealthy { machines: sick }),
            Some(false) => continue,
            None => (Action::Unknown, Note::MayFailHealthy { condition }),
        };
        found.raise(action, note, is_behind);
    }
}

fn is_behind(field: &FieldPath) -> bool {
    let names = [
        "unhealthyConditions",
        "unhealthyMachineConditions",
        "maxUnhealthy",
        "unhealthyRange",
        "selector",
        keys::REMEDIATE,
    ];
    field.segments().iter().any(|step| step.as_key().is_some_and(|key| names.contains(&key)))
}

fn specs(checks: &[&Object]) -> Vec<Node> {
    let acting = checks.iter().filter(|check| !holds::is_paused(check));
    acting.map(|check| meaning::of(check).remove("spec").unwrap_or_default()).collect()
}

impl<'a> Comparison<'a> {
    /// The checks that select Machines with these `labels`: those of `side`, and the live ones that no manifest has.
    fn checks_on(&self, side: &Snapshot, own: &HealthChecks<'a>, labels: &Node, namespace: &str) -> Vec<&'a Object> {
        let mut checks = own.selecting(labels, namespace);
        let is_elsewhere = |live: &&Object| {
            side.objects.counterpart(live, namespace).is_none()
                && (self.old.is_live() || self.old.objects.counterpart(live, namespace).is_none())
        };
        checks.extend(self.live_checks.selecting(labels, namespace).into_iter().filter(is_elsewhere));
        checks
    }

    /// How Machines with the metadata `old` and then `new` are watched; none if nothing about that changes.
    pub fn watched(&self, old: &Node, new: &Node, namespace: &str, must_compare: bool) -> Option<[Watched; 2]> {
        let before = self.checks_on(self.old, self.old_checks, old.get("labels"), namespace);
        let after = self.checks_on(self.new, &self.new_checks, new.get("labels"), namespace);
        let has_same_checks = before.iter().map(|check| check.data()).eq(after.iter().map(|check| check.data()));
        if has_same_checks && old.get("annotations") == new.get("annotations") && !must_compare {
            return None;
        }
        let watched = |metadata: &Node, checks| Watched {
            annotations: metadata.get("annotations").clone(),
            checks: specs(checks),
        };
        Some([watched(old, &before), watched(new, &after)])
    }

    /// A check that fails healthy machines needs a row even where the owners of those are in another release.
    pub fn add_lone_health_checks(&self, rows: &mut Rows) {
        for new in self.new.objects.iter().filter(|object| object.is(HEALTH_CHECK) && !object.is_hook()) {
            let namespace = new.namespace_or(&self.new.namespace);
            let old = self.old.objects.counterpart(new, namespace);
            if old.is_some_and(|old| old.data() == new.data() || meaning::changes(old, new).is_empty()) {
                continue;
            }
            let Some(condition) = fails_healthy_machines(new).filter(|_| !holds::is_paused(new)) else { continue };
            let is_said = |note: &Note| matches!(note, Note::FailsHealthy { .. });
            if !rows.values().any(|found| found.notes.iter().any(is_said)) {
                let note = Note::FailsHealthy { condition, is_capped: false };
                rows.entry(OwnerId::of(new, namespace)).or_default().add(Action::Unknown, note);
            }
        }
    }
}

impl Judge<'_> {
    pub fn health_checks(&mut self) {
        let (before, after) = (machine_metadata(self.old), machine_metadata(self.new));
        if let Some([old, new]) = self.comparison.watched(&before, &after, self.new.namespace, false) {
            judge(&old, &new, &self.family().machines, &mut self.found);
        }
    }
}
