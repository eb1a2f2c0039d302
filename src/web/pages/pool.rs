//! A group and its status, as the cluster's page and the group's both show them.

use poolctl_planner::status::{Counts, MachineStatus, PoolStatus, Stage, Trouble};
use serde::Serialize;

use super::health::{Badge, Mark};
use crate::ops::groups::Group;
use crate::ops::overview::Pool;
use crate::report::problems::{self, Words};

/// A group or another machine owner, as its card shows it.
#[derive(Serialize)]
pub struct PoolView<'a> {
    name: &'a str,
    group: Option<&'a Group>,
    taints: Vec<String>,
    badges: Vec<Badge>,
    status: Option<StatusView<'a>>,
}

/// A machine owner's status, as its card shows it.
#[derive(Serialize)]
struct StatusView<'a> {
    kind: &'a str,
    /// The cluster does not have it.
    is_absent: bool,
    version: &'a str,
    counts: Counts,
    problems: Vec<Words>,
    /// Its machines by how they stand, from left to right in the picture.
    parts: Vec<Segment>,
    is_rolling: bool,
}

/// The machines of one sort in a card's bar.
#[derive(Serialize)]
struct Segment {
    /// A class of the style sheet.
    sort: &'static str,
    count: u32,
    /// How many machines stand to its left.
    start: u32,
}

impl<'a> PoolView<'a> {
    pub fn of(pool: &'a Pool, context: Option<&str>) -> Self {
        let (group, status) = (pool.group.as_ref(), pool.status.as_ref());
        let phase = pool.running().map(|status| Mark::of_phase(status.phase));
        let unapplied = (pool.has(Trouble::Absent) || pool.has(Trouble::NotApplied)).then_some(Mark::Unapplied);
        Self {
            name: pool.name(),
            badges: phase.into_iter().chain(unapplied).map(Badge::from).collect(),
            group,
            taints: group.iter().flat_map(|group| &group.taints).map(ToString::to_string).collect(),
            status: status.map(|status| StatusView::of(status, context)),
        }
    }
}

impl<'a> StatusView<'a> {
    fn of(status: &'a PoolStatus, context: Option<&str>) -> Self {
        let counts = status.counts;
        Self {
            kind: &status.id.kind,
            is_absent: status.problems.iter().any(|problem| problem.trouble == Trouble::Absent),
            version: &status.version,
            counts,
            problems: status.problems.iter().map(|problem| problems::words(problem, context)).collect(),
            parts: parts(status),
            is_rolling: counts.up_to_date.is_some_and(|count| count < counts.current),
        }
    }
}

pub fn sort_of(machine: &MachineStatus) -> &'static str {
    match machine.stage {
        Stage::Ready if machine.is_up_to_date => "ready",
        Stage::Ready => "outdated",
        Stage::Provisioning => "provisioning",
        Stage::Unready => "unready",
        Stage::Deleting => "deleting",
        Stage::Failed => "failed",
    }
}

fn parts(status: &PoolStatus) -> Vec<Segment> {
    let counts = status.counts;
    let up_to_date = counts.up_to_date.unwrap_or(counts.current);
    let count_of = |sort: &str| match sort {
        _ if !status.machines.is_empty() => {
            status.machines.iter().filter(|machine| sort_of(machine) == sort).count() as u32
        }
        // A state without Machines has only the owner's counts.
        "ready" => counts.ready.saturating_sub(counts.current - up_to_date),
        "outdated" => counts.ready.min(counts.current - up_to_date),
        "unready" => counts.current - counts.ready,
        _ => 0,
    };
    let (mut parts, mut start) = (Vec::new(), 0);
    for sort in ["ready", "outdated", "provisioning", "unready", "failed", "deleting"] {
        let count = count_of(sort);
        if count > 0 {
            parts.push(Segment { sort, count, start });
            start += count;
        }
    }
    parts
}
