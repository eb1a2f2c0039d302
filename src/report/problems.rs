//! The cause of each problem of a running pool, and the next step.

use poolctl_base::{secrecy, text};
use poolctl_planner::k8s::{keys, names};
use poolctl_planner::status::{Problem, Trouble, Weight};
use serde::Serialize;

use super::status::age;

/// How much of a controller's message is shown. One about a drain lists pods.
const MOST_CHARACTERS: usize = 600;

/// A problem of a running pool, as `status` words it.
#[derive(Serialize)]
pub struct Words {
    pub reason: Trouble,
    pub severity: Weight,
    /// `Kind/name`.
    pub object: String,
    pub message: String,
    pub next: String,
}

/// `context` is the kubeconfig context that the commands in the next step need.
pub fn words(problem: &Problem, context: Option<&str>) -> Words {
    Words {
        reason: problem.trouble,
        severity: problem.weight,
        object: problem.object.to_string(),
        message: cause(problem),
        next: next_step(problem, context),
    }
}

fn cause(problem: &Problem) -> String {
    let what = format!("{} {}", text::brief(&problem.object.kind), one_line(&problem.object.name));
    let lasted = problem.age.map(|lasted| format!(" for {}", age(lasted))).unwrap_or_default();
    let said = one_line(&secrecy::mask(problem.message.clone()));
    let cause = match problem.trouble {
        Trouble::MachineFailed | Trouble::OwnerFailed => format!("{what} has failed"),
        Trouble::SlowProvisioning => format!("{what} has been without a node{lasted}"),
        Trouble::ProviderError => format!("{what} cannot be provisioned"),
        Trouble::Unhealthy => format!("{what} has been unready{lasted}"),
        Trouble::StuckDrain => format!("{what} has been draining{lasted}"),
        Trouble::StuckVolumes => format!("{what} has been going{lasted}, and waits for its volumes to detach"),
        Trouble::StuckHook => format!("{what} has been going{lasted}, and waits for a deletion hook"),
        Trouble::StuckDeletion => format!("{what} has been going{lasted}"),
        Trouble::MissingTemplate => format!("{what} does not exist, so no machine can be made from it"),
        Trouble::PreflightFailed => format!("a preflight check holds up {what}"),
        Trouble::CannotCreate => format!("{what} cannot make machines"),
        Trouble::AwaitsDeletion => format!("{what} has the OnDelete strategy, so its old machines stay"),
        Trouble::RemediationHeld => format!("{what} is beyond its cap, and replaces no machine"),
        Trouble::EndlessReplacement => format!("{what} will never settle"),
        Trouble::BlockingHook => format!("a lifecycle hook has held {what}{lasted}"),
        Trouble::TopologyFailed => format!("the topology of {what} cannot be applied"),
        Trouble::ClusterPaused | Trouble::Paused => format!("{what} is paused"),
        Trouble::UpgradeHeld => format!("an annotation in the topology of {what} holds back the new version"),
        Trouble::UpgradePending => format!("the new version of {what} has not reached this pool yet"),
        Trouble::StatusBehind => format!("the status of {what} is older than its spec"),
        Trouble::StatusUndated => format!("{what} does not say which spec its status is about"),
        Trouble::Deleting => format!("{what} is being deleted"),
        Trouble::Absent => format!("{what} is in the values, and not in the cluster"),
        Trouble::NotApplied => format!("{what} does not have these values yet"),
        Trouble::AtMaximum => {
            return format!("{what} is at its maximum of {said}, so the autoscaler cannot add a node");
        }
    };
    if said.is_empty() { cause } else { format!("{cause}: {said}") }
}

fn next_step(problem: &Problem, context: Option<&str>) -> String {
    let kubectl = |verb: &str| command(verb, problem, context);
    match problem.trouble {
        Trouble::MachineFailed => format!("mend the cause, then have it replaced: `{}`", kubectl("delete")),
        Trouble::SlowProvisioning | Trouble::ProviderError => {
            format!("see which step is open with `{}`, then read that provider's log", kubectl("describe"))
        }
        Trouble::Unhealthy => format!("look at its node, or have it replaced: `{}`", kubectl("delete")),
        Trouble::StuckDrain => {
            "in the workload cluster, relax the PodDisruptionBudget or remove the pods that stay".to_owned()
        }
        Trouble::StuckVolumes => {
            "in the workload cluster, look at the node's VolumeAttachments and their CSI driver".to_owned()
        }
        Trouble::StuckHook => format!("find the hook's owner in the annotations: `{}`", kubectl("describe")),
        Trouble::StuckDeletion => {
            "read the log of the infrastructure provider, which has yet to remove the VM".to_owned()
        }
        Trouble::MissingTemplate => {
            "apply the template again, and keep old ones until their machines are gone".to_owned()
        }
        Trouble::PreflightFailed => {
            "let the control plane settle, and keep the workers' version within its skew".to_owned()
        }
        Trouble::OwnerFailed | Trouble::CannotCreate | Trouble::TopologyFailed => {
            format!("read its events: `{}`", kubectl("describe"))
        }
        Trouble::RemediationHeld => "mend or delete the unhealthy Machines, or raise the cap".to_owned(),
        Trouble::EndlessReplacement => {
            "check the health check's conditions and time-outs, and why new machines fail them".to_owned()
        }
        Trouble::BlockingHook => {
            format!("ask the hook's owner, whom the annotations or an ExtensionConfig name: `{}`", kubectl("describe"))
        }
        Trouble::AwaitsDeletion => "delete the old Machines one by one, and each is replaced".to_owned(),
        Trouble::ClusterPaused => {
            format!(
                "unless it is being moved, resume it: `{} --type merge -p '{{\"spec\":{{\"paused\":false}}}}'`",
                kubectl("patch")
            )
        }
        Trouble::Paused => format!("clear spec.paused, or remove the annotation {}", keys::PAUSED),
        Trouble::UpgradeHeld => format!("remove {} or {}", keys::DEFER_UPGRADE, keys::HOLD_UPGRADES),
        Trouble::UpgradePending => "wait: the control plane goes first, and then one pool after another".to_owned(),
        Trouble::StatusBehind => "wait; if it lasts, check that Cluster API's controllers are running".to_owned(),
        Trouble::StatusUndated => "after a change, give its controller a moment before you rely on this".to_owned(),
        Trouble::Deleting => "wait for its machines to drain and go".to_owned(),
        Trouble::Absent | Trouble::NotApplied => {
            "apply the values, or wait for your GitOps controller to do so".to_owned()
        }
        Trouble::AtMaximum => "if pods are pending, raise the maximum".to_owned(),
    }
}

/// A command that is safe to paste, whatever a state file calls its objects.
fn command(verb: &str, problem: &Problem, context: Option<&str>) -> String {
    let word = |word: &str| {
        if names::is_subdomain(word) {
            word.to_owned()
        } else {
            format!("'{}'", one_line(word).replace(['\'', '`'], ""))
        }
    };
    let key = &problem.object;
    let mut line =
        format!("kubectl {verb} {} {}", word(&format!("{}.{}", key.kind.to_lowercase(), key.group)), word(&key.name));
    if !key.namespace.is_empty() {
        line += &format!(" -n {}", word(&key.namespace));
    }
    if let Some(context) = context {
        line += &format!(" --context {}", word(context));
    }
    line
}

/// Controllers write lists over several lines, each item after a star.
fn one_line(message: &str) -> String {
    let joined = text::join(message.split_whitespace().filter(|word| *word != "*"), " ");
    let cut: String = joined.chars().take(MOST_CHARACTERS).collect();
    if cut.len() < joined.len() { cut + "…" } else { cut }
}
