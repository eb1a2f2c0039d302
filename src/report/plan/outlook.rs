//! A row's risks, its estimate and its approval, in words.

use std::time::Duration;

use poolctl_base::text;
use poolctl_planner::k8s::ObjectKey;
use poolctl_planner::outlook::{Estimate, Outlook, Risk};
use serde::Serialize;

use crate::ops::approvals::Review;
use crate::report::problems;
use crate::report::status::age;

/// Without `--verbose`, the most risks or differences that a row shows.
const MOST_LINES: usize = 6;

/// A risk as the JSON has it.
#[derive(Serialize)]
pub struct RiskWords {
    pub reason: &'static str,
    pub message: String,
}

/// An estimate as the JSON has it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EstimateWords {
    pub seconds: u64,
    pub rounds: u32,
    pub startup_seconds: u64,
    pub machines_measured: usize,
    pub message: String,
}

fn named(key: &ObjectKey) -> String {
    format!("{}/{}", text::brief(&key.namespace), text::brief(&key.name))
}

pub fn risk(risk: &Risk) -> RiskWords {
    let (reason, message) = match risk {
        Risk::AlreadyRolling { up_to_date: Some(done), of } => {
            ("alreadyRolling", format!("it is already rolling: {done} of {of} machines are up to date"))
        }
        Risk::AlreadyRolling { up_to_date: None, .. } => ("alreadyRolling", "it is already rolling".to_owned()),
        Risk::Stuck(problem) => ("stuck", format!("it is stuck: {}", problems::words(problem, None).message)),
        Risk::ShortOfMachines { ready, desired } => {
            ("shortOfMachines", format!("it is short of machines: {ready} of {desired} are ready"))
        }
        Risk::Budget(budget) => {
            ("disruptionBudget", format!("the PodDisruptionBudget {} can never allow a drain", named(budget)))
        }
        Risk::SeveralBudgets(pod) => (
            "disruptionBudget",
            format!("the Pod {} has several PodDisruptionBudgets, so it can't be evicted", named(pod)),
        ),
        Risk::LocalVolume { volume, claim, node } => {
            let [volume, claim, node] = [&volume.name, claim, node].map(|name| text::brief(name));
            ("localVolume", format!("the data of {claim}, in the PersistentVolume {volume}, goes with the node {node}"))
        }
        Risk::BarePod { pod, node } => (
            "barePod",
            format!("no controller would bring back the Pod {}, on the node {}", named(pod), text::brief(node)),
        ),
        Risk::NodesNotFound => (
            "notChecked",
            "its pods were not checked: the state needs its Machines, and --workload-kubeconfig their cluster"
                .to_owned(),
        ),
    };
    RiskWords { reason, message }
}

pub fn estimate(estimate: &Estimate) -> EstimateWords {
    let pause = if estimate.min_ready.is_zero() {
        String::new()
    } else {
        format!(" and {} of minReadySeconds", age(estimate.min_ready))
    };
    let message = format!(
        "takes about {}, plus drains: {} of {}, each {} to come up (the median of {} here){pause}",
        age(estimate.total()),
        text::count(estimate.rounds as usize, "round"),
        text::count(estimate.at_once as usize, "machine"),
        age(estimate.startup),
        estimate.measured,
    );
    EstimateWords {
        seconds: estimate.total().as_secs(),
        rounds: estimate.rounds,
        startup_seconds: estimate.startup.as_secs(),
        machines_measured: estimate.measured,
        message,
    }
}

pub fn short_drain(timeout: Duration) -> String {
    format!(
        "the drain times out after {}, and pods that are still there go with the machine, whatever their budgets",
        age(timeout)
    )
}

fn at_most(mut lines: Vec<String>, verbose: bool) -> Vec<String> {
    if lines.len() > MOST_LINES && !verbose {
        let more = lines.split_off(MOST_LINES).len();
        lines.push(format!("and {more} more; --verbose shows all"));
    }
    lines
}

pub fn lines(outlook: &Outlook, verbose: bool) -> Vec<String> {
    let mut lines = Vec::from_iter(outlook.estimate.map(|found| estimate(&found).message));
    lines
        .extend(at_most(outlook.risks.iter().map(|found| format!("risk: {}", risk(found).message)).collect(), verbose));
    lines.extend(outlook.short_drain.map(|timeout| format!("note: {}", short_drain(timeout))));
    lines
}

pub fn review_lines(review: &Review, verbose: bool) -> Vec<String> {
    let one_line = |text: &str| text.replace('\n', " ");
    match review {
        Review::Missing => Vec::new(),
        Review::Approved { reason, file: Some(file) } => {
            vec![format!("approved: {}  ({})", one_line(reason), one_line(file))]
        }
        Review::Approved { reason, file: None } => vec![format!("approved {reason}")],
        Review::Spent { file } => {
            vec![format!("the approval {} is spent: the old revision has it already", one_line(file))]
        }
        Review::Misfit { file, differences } => {
            let mut lines = vec![format!("the approval {} no longer fits:", one_line(file))];
            lines.extend(at_most(
                differences.iter().map(|difference| format!("  {}", one_line(difference))).collect(),
                verbose,
            ));
            lines
        }
    }
}
