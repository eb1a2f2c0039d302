//! How long a roll takes.

use std::time::{Duration, SystemTime};

use poolctl_base::yaml::Node;

use crate::Sort;
use crate::k8s::Object;
use crate::k8s::conditions::{self, Condition};
use crate::plan::count;
use crate::status::PATIENCE;

/// The time that a roll spends waiting for new machines. Drains and deletions come on top.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// How often the strategy waits for new machines, and for how many each time.
    pub rounds: u32,
    pub at_once: u32,
    /// The median time that the owner's machines took to come up, and how many of them show it.
    pub startup: Duration,
    pub measured: usize,
    /// How long a new machine must be ready before it counts.
    pub min_ready: Duration,
}

impl Estimate {
    /// None where a person or a cloud sets the pace, or no machine shows how long it took.
    pub(super) fn of(sort: Sort, owner: &Object, replaced: u32, machines: &[&Object]) -> Option<Self> {
        let spec = owner.at("spec");
        let strategy = if spec.has("strategy") { spec.get("strategy") } else { spec.at("rollout.strategy") };
        let at_once = match sort {
            _ if replaced == 0 || strategy.get("type").text() == "OnDelete" => return None,
            Sort::Deployment => at_once(strategy.get("rollingUpdate"), replaced),
            Sort::ControlPlane => 1,
            Sort::Pool | Sort::Set | Sort::Machine => return None,
        };
        let mut startups: Vec<Duration> = machines.iter().copied().filter_map(startup).collect();
        startups.sort();
        let min_ready = count(spec.get("minReadySeconds")).or(count(spec.at("template.spec.minReadySeconds")));
        Some(Self {
            rounds: replaced.div_ceil(at_once),
            at_once,
            startup: *startups.get(startups.len() / 2)?,
            measured: startups.len(),
            min_ready: Duration::from_secs(min_ready.unwrap_or(0).into()),
        })
    }

    pub fn total(&self) -> Duration {
        (self.startup + self.min_ready).saturating_mul(self.rounds)
    }
}

/// How many new machines can be on their way together. A percentage rounds up for the surge, and down for the rest.
fn at_once(limits: &Node, replicas: u32) -> u32 {
    let hundredths = |limit: &Node, default: u32| match limit.text().strip_suffix('%') {
        Some(digits) => u64::from(digits.parse().unwrap_or(0_u32)) * u64::from(replicas),
        None => u64::from(count(limit).unwrap_or(default)) * 100,
    };
    let both = hundredths(limits.get("maxSurge"), 1).div_ceil(100) + hundredths(limits.get("maxUnavailable"), 0) / 100;
    u32::try_from(both).unwrap_or(replicas).clamp(1, replicas)
}

/// The time from a machine's bootstrap data to its healthy node. Before that, a first machine waits for its cluster.
fn startup(machine: &Object) -> Option<Duration> {
    let time = |text: &str| humantime::parse_rfc3339_weak(text).ok();
    let since = |names: &[&'static str]| -> Option<SystemTime> {
        time(conditions::find(machine, names, Condition::is_true)?.changed_at())
    };
    let healthy = since(&["NodeHealthy", "Ready"])?;
    // A condition holds its last change only, which for a node that has been unready since is its recovery.
    if since(&["InfrastructureReady"]).is_some_and(|provisioned| healthy > provisioned + PATIENCE) {
        return None;
    }
    let created = time(machine.at("metadata.creationTimestamp").text())?;
    let bootstrapped =
        since(&["BootstrapConfigReady", "BootstrapReady"]).filter(|time| (created..healthy).contains(time));
    healthy.duration_since(bootstrapped.unwrap_or(created)).ok().filter(|took| !took.is_zero())
}
