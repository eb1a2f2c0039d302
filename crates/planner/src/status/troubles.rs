//! What holds up a machine owner as a whole.

use poolctl_base::yaml::Node;

use super::{Counts, Phase, Problem, RunningOwner, Trouble, Weight};
use crate::Sort;
use crate::family::{self, Families};
use crate::k8s::conditions::{self, Condition};
use crate::k8s::{KUBEADM_CONTROL_PLANE, Object, Reference, keys};
use crate::plan::{Scaling, count};

pub fn find(subject: &RunningOwner<'_>, counts: &Counts, activity: Phase, families: &Families<'_>) -> Vec<Problem> {
    let object = subject.owner.object;
    let needs_machines = counts.up_to_date.unwrap_or(counts.current) < counts.desired;
    let mut problems = Vec::new();
    problems.extend(failure(subject));
    problems.extend(pause(subject));
    problems.extend(lag(subject));
    problems.extend(topology(subject));
    let missing = missing_templates(subject, needs_machines, families);
    // A controller's words about a missing template would say the same again.
    if missing.is_empty() && activity != Phase::Ready {
        problems.extend(refusal(subject));
    }
    problems.extend(missing);
    if activity == Phase::Rolling && waits_for_deletions(subject, counts) {
        problems.push(Problem::new(Trouble::AwaitsDeletion, Weight::Stuck, object));
    }
    if !object.at("metadata.deletionTimestamp").is_null() {
        problems.push(Problem::new(Trouble::Deleting, Weight::Pending, object));
    }
    if let Scaling::Auto { min, max } | Scaling::Pinned { min, max, .. } = Scaling::of(subject.owner)
        && min < max
        && counts.desired >= max
    {
        problems.push(Problem::new(Trouble::AtMaximum, Weight::Notice, object).saying(&max.to_string()));
    }
    problems
}

fn failure(subject: &RunningOwner<'_>) -> Option<Problem> {
    let object = subject.owner.object;
    if subject.owner.sort == Sort::Machine {
        return None;
    }
    // A MachineDeployment only repeats that one of its MachineSets has failed.
    let (failed, words) =
        subject.family.sets.iter().chain([&object]).find_map(|one| Some((one, conditions::failure(one)?)))?;
    Some(Problem::new(Trouble::OwnerFailed, Weight::Failed, failed).saying(words))
}

fn pause(subject: &RunningOwner<'_>) -> Option<Problem> {
    let is_set = |object: &Object| object.at("spec.paused").as_bool() == Some(true);
    if let Some(cluster) = subject.cluster.filter(|cluster| is_set(cluster)) {
        return Some(Problem::new(Trouble::ClusterPaused, Weight::Paused, cluster));
    }
    let object = subject.owner.object;
    let said = conditions::find(object, &["Paused"], Condition::is_true);
    if is_set(object) || object.at("metadata.annotations").has(keys::PAUSED) || said.is_some() {
        return Some(Problem::new(Trouble::Paused, Weight::Paused, object).saying(said.map_or("", Condition::words)));
    }
    None
}

/// A status that is older than the spec that it stands under.
fn lag(subject: &RunningOwner<'_>) -> Option<Problem> {
    let object = subject.owner.object;
    // Some providers' control planes never name a generation, and would never settle.
    let may_be_undated = subject.owner.sort == Sort::ControlPlane && !object.is(KUBEADM_CONTROL_PLANE);
    if may_be_undated && !object.at("status").is_empty() && conditions::observed_generation(object).is_none() {
        return Some(Problem::new(Trouble::StatusUndated, Weight::Notice, object));
    }
    // A change to a topology reaches the owner only once the Cluster has been reconciled.
    let mut written = [object].into_iter().chain(subject.family.sets.iter().copied()).chain(topology_of(subject));
    let behind = written.find(|one| conditions::is_behind(one))?;
    Some(Problem::new(Trouble::StatusBehind, Weight::Pending, behind))
}

/// The Cluster whose topology made the owner.
fn topology_of<'a>(subject: &RunningOwner<'a>) -> Option<&'a Object> {
    subject.owner.object.label(keys::TOPOLOGY_OWNED)?;
    subject.cluster.filter(|cluster| !cluster.at("spec.topology").is_null())
}

fn topology(subject: &RunningOwner<'_>) -> Option<Problem> {
    let cluster = topology_of(subject)?;
    let open = conditions::find(cluster, &["TopologyReconciled"], Condition::is_false);
    let words = open.map_or("", Condition::words);
    if open.is_some_and(|condition| condition.reason().ends_with("ReconcileFailed")) {
        return Some(Problem::new(Trouble::TopologyFailed, Weight::Stuck, cluster).saying(words));
    }
    let blocking =
        open.filter(|condition| condition.reason().contains("HookBlocking") || words.contains("hooks are blocking"));
    let age = blocking.and_then(|condition| subject.moment.since(condition.changed_at()));
    if subject.moment.is_overdue(age) {
        return Some(Problem::new(Trouble::BlockingHook, Weight::Stuck, cluster).saying(words).lasting(age));
    }
    if !family::versions_differ(cluster.at("spec.topology.version").text(), subject.owner.version()) {
        return None;
    }
    if is_held(cluster, subject.owner.object) {
        return Some(Problem::new(Trouble::UpgradeHeld, Weight::Paused, cluster));
    }
    Some(Problem::new(Trouble::UpgradePending, Weight::Pending, cluster).saying(words))
}

/// Whether an annotation on the owner's entry of the topology, or on an earlier one, holds back its version.
fn is_held(cluster: &Object, owner: &Object) -> bool {
    let has = |entry: &Node, key: &str| entry.at("metadata.annotations").has(key);
    for (list, label) in [("machineDeployments", keys::TOPOLOGY_DEPLOYMENT), ("machinePools", keys::TOPOLOGY_POOL)] {
        let entries = cluster.at("spec.topology.workers").get(list).items();
        if let Some(own) = entries.iter().position(|entry| entry.get("name").as_str() == owner.label(label)) {
            return has(&entries[own], keys::DEFER_UPGRADE)
                || entries[..=own].iter().any(|entry| has(entry, keys::HOLD_UPGRADES));
        }
    }
    false
}

fn missing_templates(subject: &RunningOwner<'_>, needs_machines: bool, families: &Families<'_>) -> Vec<Problem> {
    let owner = subject.owner;
    let mut problems: Vec<Problem> = Vec::new();
    let mut check = |reference: Reference<'_>, is_needed: bool| {
        let can_tell = subject.moment.has_all_templates || families.has_any(reference.group_kind());
        let key = reference.key(owner.namespace);
        let is_new = problems.iter().all(|problem| problem.object != key);
        if can_tell && is_new && reference.find(families.objects, owner.namespace).is_none() {
            let weight = if is_needed { Weight::Stuck } else { Weight::Notice };
            problems.push(Problem::about(Trouble::MissingTemplate, weight, key));
        }
    };
    for link in owner.links() {
        check(link.reference, needs_machines);
    }
    for set in &subject.family.sets {
        let (wanted, current) = (count(set.at("spec.replicas")), count(set.at("status.replicas")).unwrap_or(0));
        if current > 0 {
            // Older releases of Cluster API don't scale down a MachineSet whose template is gone.
            Reference::both(set).for_each(|reference| check(reference, wanted.is_some_and(|wanted| wanted != current)));
        }
    }
    problems
}

/// Why a controller makes no machine, in its own words.
fn refusal(subject: &RunningOwner<'_>) -> Option<Problem> {
    let current_sets = subject.family.sets.iter().filter(|set| !family::is_old_set(set, subject.owner.object));
    for object in current_sets.chain([&subject.owner.object]) {
        let is_blocked = |condition: Condition<'_>| condition.is_true() && condition.words().contains("is blocked");
        let said = conditions::find(object, &["MachinesCreated"], Condition::is_false)
            .or_else(|| conditions::find(object, &["ScalingUp", "ScalingDown"], is_blocked));
        let Some(said) = said else { continue };
        let words = said.words();
        let age = subject.moment.since(said.changed_at());
        let is_missing = words.contains(" not exist");
        // A control plane is blocked between any two of its steps, until the last machine has become healthy.
        let may_pass = subject.owner.sort == Sort::ControlPlane && said.is_true() && !is_missing;
        let is_preflight = may_pass || said.reason() == "PreflightCheckFailed" || words.contains("preflight check");
        let trouble = if is_preflight { Trouble::PreflightFailed } else { Trouble::CannotCreate };
        let weight = if may_pass && !subject.moment.is_overdue(age) { Weight::Pending } else { Weight::Stuck };
        return Some(Problem::new(trouble, weight, object).saying(words));
    }
    None
}

fn waits_for_deletions(subject: &RunningOwner<'_>, counts: &Counts) -> bool {
    let strategies = ["spec.strategy.type", "spec.rollout.strategy.type", "spec.rolloutStrategy.type"];
    let is_on_delete = strategies.iter().any(|path| subject.owner.object.at(path).text() == "OnDelete");
    is_on_delete && counts.ready == counts.desired && counts.current == counts.desired
}
