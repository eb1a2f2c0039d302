//! Health checks that never stop replacing machines, or never start.

use super::{MachineStatus, Problem, RunningOwner, Stage, Trouble, Weight};
use crate::k8s::conditions::{self, Condition};
use crate::plan::fails_healthy_machines;

pub fn find(subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> Option<Problem> {
    held_back(subject, machines).or_else(|| fails_all(subject)).or_else(|| churn(subject, machines))
}

/// A check that finds too many machines unhealthy, or too few for its range, replaces none.
fn held_back(subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> Option<Problem> {
    if machines.iter().all(|machine| machine.stage == Stage::Ready) && !machines.is_empty() {
        return None;
    }
    subject.checks.iter().find_map(|check| {
        let said = conditions::find(check, &["RemediationAllowed"], Condition::is_false)?;
        Some(Problem::new(Trouble::RemediationHeld, Weight::Stuck, check).saying(said.words()))
    })
}

fn fails_all(subject: &RunningOwner<'_>) -> Option<Problem> {
    subject.checks.iter().find_map(|check| {
        let words = format!("it looks for {}, which healthy machines have", fails_healthy_machines(check)?);
        Some(Problem::new(Trouble::EndlessReplacement, Weight::Stuck, check).saying(&words))
    })
}

/// Where machines are replaced before they start, none gets old, and only the owner shows how long that has lasted.
fn churn(subject: &RunningOwner<'_>, machines: &[MachineStatus]) -> Option<Problem> {
    let object = subject.owner.object;
    let unavailable = conditions::find(object, &["Available"], Condition::is_false)?;
    let lasted = subject.moment.since(unavailable.changed_at())?;
    // A machine that came up in that time shows progress, and one that is as old has a problem of its own.
    let is_retry = |machine: &MachineStatus| {
        machine.stage == Stage::Provisioning && machine.age.is_some_and(|age| age + subject.moment.patience < lasted)
    };
    let is_progress =
        |machine: &MachineStatus| machine.stage == Stage::Ready && machine.age.is_some_and(|age| age < lasted);
    let is_churning = !subject.checks.is_empty() && machines.iter().any(is_retry) && !machines.iter().any(is_progress);
    let words = "its machines are replaced before they get a node";
    is_churning
        .then(|| Problem::new(Trouble::EndlessReplacement, Weight::Stuck, object).saying(words).lasting(Some(lasted)))
}
