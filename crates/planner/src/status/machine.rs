//! How one Machine stands.

use std::time::Duration;

use serde::Serialize;

use super::{Moment, Problem, Trouble, Weight};
use crate::k8s::Object;
use crate::k8s::conditions::{self, Condition};

/// The steps by which a machine becomes a node, by their names in both API versions.
const STEPS: [&str; 3] = ["BootstrapReady", "BootstrapConfigReady", "InfrastructureReady"];
const NODE: [&str; 2] = ["NodeHealthy", "NodeReady"];

/// How far a machine has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Provisioning,
    Ready,
    /// It has a node, which is not ready.
    Unready,
    Deleting,
    Failed,
}

/// How one machine stands.
#[derive(Clone, Debug)]
pub struct MachineStatus {
    pub name: String,
    pub node: Option<String>,
    pub version: String,
    pub stage: Stage,
    pub is_up_to_date: bool,
    pub age: Option<Duration>,
    pub problem: Option<Problem>,
}

impl MachineStatus {
    pub(super) fn read(machine: &Object, is_outdated: bool, moment: Moment, to_provision: Duration) -> Self {
        let node = machine.at("status.nodeRef.name").as_str();
        let age = moment.since(machine.at("metadata.creationTimestamp").text());
        let (stage, problem) = if is_deleting(machine) {
            (Stage::Deleting, slow_deletion(machine, moment))
        } else if let Some(words) = failure(machine) {
            (Stage::Failed, Some(Problem::new(Trouble::MachineFailed, Weight::Failed, machine).saying(words)))
        } else if node.is_none() {
            (Stage::Provisioning, slow_provisioning(machine, age, Moment { patience: to_provision, ..moment }))
        } else if let Some(condition) = ailment(machine) {
            (Stage::Unready, Some(unhealthy(machine, condition, moment)))
        } else {
            (Stage::Ready, None)
        };
        Self {
            name: machine.name.clone(),
            node: node.map(str::to_owned),
            version: machine.at("spec.version").text().to_owned(),
            stage,
            is_up_to_date: !is_outdated,
            age,
            problem,
        }
    }
}

fn is_deleting(machine: &Object) -> bool {
    !machine.at("metadata.deletionTimestamp").is_null() || machine.at("status.phase").text() == "Deleting"
}

/// v1beta2 has no failed phase. There a machine is lost once a part of it is gone.
fn failure(machine: &Object) -> Option<&str> {
    let is_lost = |condition: Condition<'_>| {
        !condition.is_true() && ["Deleted", "NodeDeleted", "NodeNotFound"].contains(&condition.reason())
    };
    let lost = conditions::find(machine, &["InfrastructureReady", "NodeHealthy", "NodeReady"], is_lost)
        .or_else(|| conditions::find(machine, &["Updating"], |condition| condition.reason() == "InPlaceUpdateFailed"));
    match (conditions::failure(machine), lost) {
        (Some("") | None, Some(condition)) => Some(condition.words()),
        (stated, _) => stated,
    }
}

fn slow_provisioning(machine: &Object, age: Option<Duration>, moment: Moment) -> Option<Problem> {
    if let Some(error) = conditions::find(machine, &STEPS, Condition::is_error) {
        return Some(Problem::new(Trouble::ProviderError, Weight::Stuck, machine).saying(error.words()));
    }
    if !moment.is_overdue(age) {
        return None;
    }
    let is_open = |condition: Condition<'_>| !condition.is_true();
    let step = [&STEPS[..], &NODE, &["Ready"]].into_iter().find_map(|names| conditions::find(machine, names, is_open));
    let problem = Problem::new(Trouble::SlowProvisioning, Weight::Stuck, machine);
    Some(problem.saying(step.map_or("", Condition::words)).lasting(age))
}

/// The condition that says best why a machine with a node is not ready.
fn ailment(machine: &Object) -> Option<Condition<'_>> {
    let failed_check = conditions::find(machine, &["HealthCheckSucceeded"], Condition::is_false);
    let of_node = || conditions::find(machine, &NODE, |condition| !condition.is_true());
    let overall = || conditions::named(machine, "Ready").next().filter(|condition| !condition.is_true());
    of_node().or(failed_check).or_else(overall)
}

fn unhealthy(machine: &Object, condition: Condition<'_>, moment: Moment) -> Problem {
    let age = moment.since(condition.changed_at());
    // Every new node is unready for a while.
    let weight = if moment.is_overdue(age) { Weight::Stuck } else { Weight::Notice };
    Problem::new(Trouble::Unhealthy, weight, machine).saying(condition.words()).lasting(age)
}

fn slow_deletion(machine: &Object, moment: Moment) -> Option<Problem> {
    let step = deletion_step(machine);
    let began = machine.at("metadata.deletionTimestamp").as_str().or(step.map(|(_, condition)| condition.changed_at()));
    let age = moment.since(began?);
    if !moment.is_overdue(age) {
        return None;
    }
    let (trouble, words) =
        step.map_or((Trouble::StuckDeletion, ""), |(trouble, condition)| (trouble, condition.words()));
    Some(Problem::new(trouble, Weight::Stuck, machine).saying(words).lasting(age))
}

/// What a deletion waits for. v1beta2 has one condition whose reason says so, and v1beta1 one for each step.
fn deletion_step(machine: &Object) -> Option<(Trouble, Condition<'_>)> {
    if let Some(condition) = conditions::find(machine, &["Deleting"], Condition::is_true) {
        let trouble = match condition.reason() {
            "DrainingNode" => Trouble::StuckDrain,
            "WaitingForVolumeDetach" => Trouble::StuckVolumes,
            "WaitingForPreDrainHook" | "WaitingForPreTerminateHook" => Trouble::StuckHook,
            _ => Trouble::StuckDeletion,
        };
        return Some((trouble, condition));
    }
    // A step that timed out stays false, so the latest step is the one that is waited for.
    let steps = [
        ("PreTerminateDeleteHookSucceeded", Trouble::StuckHook),
        ("VolumeDetachSucceeded", Trouble::StuckVolumes),
        ("DrainingSucceeded", Trouble::StuckDrain),
        ("PreDrainDeleteHookSucceeded", Trouble::StuckHook),
        ("InfrastructureReady", Trouble::StuckDeletion),
    ];
    steps
        .into_iter()
        .find_map(|(name, trouble)| Some((trouble, conditions::find(machine, &[name], Condition::is_false)?)))
}
