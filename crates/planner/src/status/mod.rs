//! How each machine owner of a running cluster stands, and why it is stuck. It looks at objects alone.
//!
//! An owner has settled only where its status is as new as its spec and every count agrees.

mod counts;
mod machine;
mod problem;
mod replacement;
mod troubles;
mod unapplied;

use poolctl_base::duration;
use std::time::{Duration, SystemTime};

pub use counts::Counts;
pub use machine::{MachineStatus, Stage};
pub use problem::{Problem, Trouble, Weight};
use serde::Serialize;
pub use unapplied::Unapplied;

use super::plan::Scaling;
use super::{MachineOwner, OwnerId, running_owners};
use crate::family::{Families, Family};
use crate::health_checks::{HealthChecks, machine_metadata};
use crate::k8s::{CLUSTER, Object, Objects, keys};

/// How long a machine may take to come or to go. The autoscaler and Cluster API both allow this much.
pub const PATIENCE: Duration = Duration::from_secs(15 * 60);

/// How an owner stands as a whole, from the least to the most worrying.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Ready,
    Scaling,
    Rolling,
    Stuck,
    Paused,
    Failed,
}

/// What is known of the moment at which the objects were read.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub time: SystemTime,
    /// What takes longer than this is stuck.
    pub patience: Duration,
    /// Every template that exists is among the objects. A file may leave out whole kinds.
    pub has_all_templates: bool,
}

/// How one machine owner stands, with its machines and their problems.
#[derive(Clone, Debug)]
pub struct PoolStatus {
    pub id: OwnerId,
    pub cluster: String,
    /// The Helm release that installed it, or else its Cluster.
    pub release: Option<String>,
    /// The Kubernetes version that its spec asks for.
    pub version: String,
    pub counts: Counts,
    pub phase: Phase,
    /// The weightiest first.
    pub problems: Vec<Problem>,
    pub machines: Vec<MachineStatus>,
}

/// One machine owner, with all that its status is read from.
struct RunningOwner<'a> {
    owner: &'a MachineOwner<'a>,
    cluster: Option<&'a Object>,
    family: &'a Family<'a>,
    /// The MachineHealthChecks that select its Machines.
    checks: Vec<&'a Object>,
    moment: Moment,
}

impl Phase {
    pub fn word(self) -> &'static str {
        match self {
            Self::Ready => "ready",
            Self::Scaling => "scaling",
            Self::Rolling => "rolling",
            Self::Stuck => "stuck",
            Self::Paused => "paused",
            Self::Failed => "failed",
        }
    }
}

impl Moment {
    /// How long ago a timestamp was, if it is one.
    fn since(self, timestamp: &str) -> Option<Duration> {
        let then = humantime::parse_rfc3339_weak(timestamp).ok()?;
        Some(self.time.duration_since(then).unwrap_or_default())
    }

    fn is_overdue(self, age: Option<Duration>) -> bool {
        age.is_some_and(|age| age > self.patience)
    }
}

/// Every machine owner among `objects`, those that a topology made too.
pub fn of(objects: &Objects, usual_namespace: &str, moment: Moment) -> Vec<PoolStatus> {
    let families = Families::new(objects, usual_namespace);
    let all_checks = HealthChecks::new(objects, usual_namespace);
    let mut pools = Vec::new();
    for (id, owner) in running_owners(objects, usual_namespace) {
        let cluster = objects.find(CLUSTER, owner.namespace, owner.cluster);
        let family = families.of(owner.object, owner.namespace);
        let checks = all_checks.selecting(machine_metadata(&owner).get("labels"), owner.namespace);
        pools.push(RunningOwner { owner: &owner, cluster, family: &family, checks, moment }.status(id, &families));
    }
    pools
}

impl RunningOwner<'_> {
    fn status(&self, id: OwnerId, families: &Families<'_>) -> PoolStatus {
        let machines = self.machines();
        let counts = Counts::read(self, &machines);
        let activity = counts.activity(self, &machines);
        let mut problems = troubles::find(self, &counts, activity, families);
        problems.extend(replacement::find(self, &machines));
        problems.extend(machines.iter().filter_map(|machine| machine.problem.clone()));
        problems.sort_by_key(|problem| std::cmp::Reverse(problem.weight));
        let mut phase = activity;
        if let Some(worst) = problems.first() {
            phase = worst.weight.phase(activity);
        }
        let release = self.owner.object.owner().or_else(|| self.cluster?.owner());
        PoolStatus {
            id,
            cluster: self.owner.cluster.to_owned(),
            release: release.map(str::to_owned),
            version: self.owner.version().to_owned(),
            counts,
            phase,
            problems,
            machines,
        }
    }

    fn machines(&self) -> Vec<MachineStatus> {
        // A pool whose machines are slow to come tells the autoscaler so.
        let stated = self.owner.object.annotation(keys::PROVISION_TIME).and_then(duration::seconds);
        let stated = stated.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default();
        let to_provision = stated.max(self.moment.patience);
        let read = |machine: &&Object| {
            MachineStatus::read(machine, self.family.is_outdated(machine, self.owner), self.moment, to_provision)
        };
        let mut machines: Vec<MachineStatus> = self.family.machines.iter().map(read).collect();
        machines.sort_by(|a, b| a.name.cmp(&b.name));
        machines
    }
}

impl PoolStatus {
    /// The status of an owner that the values have, and the cluster does not.
    pub fn absent(id: OwnerId, wanted: &MachineOwner<'_>) -> Self {
        let desired = Scaling::of(wanted).initial();
        Self {
            cluster: wanted.cluster.to_owned(),
            release: None,
            version: wanted.version().to_owned(),
            counts: Counts { desired, current: 0, ready: 0, up_to_date: Some(0) },
            phase: Phase::Scaling,
            problems: vec![Problem::new(Trouble::Absent, Weight::Pending, wanted.object)],
            machines: Vec::new(),
            id,
        }
    }

    /// Notes where `live` is not yet what the values render, as its status then says nothing about them.
    pub fn compare(&mut self, live: &Object, wanted: &MachineOwner<'_>, unapplied: &Unapplied<'_>) {
        self.note_unapplied(live, unapplied.of_owner(&self.id, live, wanted));
    }

    /// As [`PoolStatus::compare`], for its Cluster.
    pub fn compare_topology(&mut self, live: &Object, wanted: &Object, unapplied: &Unapplied<'_>) {
        self.note_unapplied(live, unapplied.of_topology(wanted));
    }

    fn note_unapplied(&mut self, live: &Object, difference: Option<String>) {
        if let Some(difference) = difference {
            self.problems.push(Problem::new(Trouble::NotApplied, Weight::Pending, live).saying(&difference));
            self.problems.sort_by_key(|problem| std::cmp::Reverse(problem.weight));
        }
    }

    pub fn is_of_workers(&self) -> bool {
        !self.id.kind.ends_with("ControlPlane")
    }

    pub fn has_settled(&self) -> bool {
        self.phase == Phase::Ready && self.problems.iter().all(|problem| problem.weight == Weight::Notice)
    }

    /// Whether waiting is of no use. A failed machine is no reason to give up on a change that replaces it.
    pub fn has_failed_for_good(&self) -> bool {
        let has = |trouble: Trouble| self.problems.iter().any(|problem| problem.trouble == trouble);
        if has(Trouble::StatusBehind) || has(Trouble::NotApplied) {
            return false;
        }
        let is_lost = |machine: &MachineStatus| machine.stage == Stage::Failed && machine.is_up_to_date;
        has(Trouble::OwnerFailed) || self.machines.iter().any(is_lost)
    }
}
