//! Bringing groups' labels and taints to the Nodes that are running: first which Nodes those are,
//! and then the changes.

mod membership;
mod sync;

use std::collections::HashSet;

use membership::Membership;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_planner::k8s::{MACHINE, Object};
pub use sync::{Keeper, NodeChange, NodePlan};

use super::input::{self, Input};
use crate::render::profile::model::{Pool, ProfileRelease, Scope};
use crate::sources::kubectl::Kubectl;
use crate::sources::needs::Needs;

/// How often a Node that others keep writing is read and tried again.
const ATTEMPTS: usize = 8;

/// What `nodes sync` is asked for.
pub struct Request {
    /// Its kubectl must reach the workload cluster, where the Nodes are.
    pub input: Input,
    /// The groups whose Nodes are wanted; all of them if it is empty.
    pub pools: Vec<String>,
}

/// The running Nodes of the groups that were asked for.
pub struct Nodes {
    kubectl: Kubectl,
    members: Vec<GroupNode>,
}

/// A running Node and its group.
struct GroupNode {
    node: Object,
    pool: Pool,
}

pub fn find(request: &Request, warnings: &mut Warnings) -> Result<Nodes> {
    find_through(&request.input.state.kubectl, request, warnings)
}

/// As [`find`], where the request's own kubectl reaches the management cluster.
pub fn find_through(workload: &Kubectl, request: &Request, warnings: &mut Warnings) -> Result<Nodes> {
    let input = &request.input;
    let target = input::only(input.targets(warnings)?)?;
    // With labels ignored, a sync would take away every one that was set before.
    if !target.has_extensions() {
        let error = Diagnostic::error("labels and taints are off for these values");
        return Err(error.help("set poolctl.extensions: true").into());
    }
    let state = input.state.read(|| Needs::of([&target]).with(MACHINE))?;
    let release = ProfileRelease::read(target, &state, Scope::Pools, warnings)?;
    diagnostic::all(request.pools.iter().map(|name| release.pool(name)))?;

    let membership = Membership::new(&release, &state);
    let live = workload.list("", &["nodes".to_owned()], None)?;
    let seen = text::count(live.len(), "node");
    let mut members = Vec::new();
    for node in live {
        if let Some(pool) = membership.pool_of(&node) {
            members.push(GroupNode { node, pool: pool.clone() });
        }
    }
    if members.is_empty() {
        let warning = Diagnostic::warning(format!("none of the {seen} here belongs to a group of {}", release.cluster));
        warnings.push(warning.help("point kubectl at the workload cluster, with --context or --kubeconfig"));
    }
    warn_of_absent_nodes(&release, &members, warnings);
    members.retain(|member| request.pools.is_empty() || request.pools.contains(&member.pool.name));
    Ok(Nodes { kubectl: workload.clone(), members })
}

/// The values may have settings for a Node by its name, and that Node may be gone.
fn warn_of_absent_nodes(release: &ProfileRelease, members: &[GroupNode], warnings: &mut Warnings) {
    let found: HashSet<(&String, &String)> =
        members.iter().map(|member| (&member.pool.name, &member.node.name)).collect();
    for pool in &release.pools {
        for name in pool.nodes.keys().filter(|name| !found.contains(&(&pool.name, name))) {
            let warning = Diagnostic::warning(format!("the group {} has no node {name}", pool.name));
            warnings.push(warning.help("a node's own settings go with it when its machine is replaced"));
        }
    }
}

impl Nodes {
    /// What each Node needs.
    pub fn plan(&self) -> Vec<NodePlan> {
        self.members.iter().map(|member| sync::plan(&member.node, &member.pool)).collect()
    }

    /// Patches each Node, and gives what was changed. A Node that has gone is left out.
    pub fn apply(self) -> Result<Vec<NodePlan>> {
        let mut plans = Vec::new();
        for member in self.members {
            let name = member.node.name.clone();
            match patch(&self.kubectl, member) {
                Ok(plan) => plans.extend(plan),
                Err(error) => return Err(error.followed_by(stopped_at(&name, &plans))),
            }
        }
        Ok(plans)
    }
}

/// What a user must know after a failure at the Node `name`. `done` are the Nodes before it.
fn stopped_at(name: &str, done: &[NodePlan]) -> Diagnostic {
    let changed: Vec<&str> = done.iter().filter(|plan| plan.patch.is_some()).map(|plan| plan.name.as_str()).collect();
    let before = if changed.is_empty() {
        "no node had been changed".to_owned()
    } else {
        format!("{} had been changed: {}", text::count(changed.len(), "node"), text::join(changed, ", "))
    };
    Diagnostic::error(format!("stopped at the node {name}; {before}")).help("run it again to do the rest")
}

/// It changes with anything that a report shows of `plans`.
pub fn fingerprint(plans: &[NodePlan]) -> String {
    text::fingerprint(&plans)
}

fn patch(kubectl: &Kubectl, GroupNode { mut node, pool }: GroupNode) -> Result<Option<NodePlan>> {
    let mut attempt = 1;
    loop {
        let plan = sync::plan(&node, &pool);
        let Some(patch) = &plan.patch else { return Ok(Some(plan)) };
        let Err(error) = kubectl.patch(&node, patch) else { return Ok(Some(plan)) };
        // A conflict shows as a new version, in whatever words kubectl reports it.
        let Some(fresh) = kubectl.get("", "node", std::slice::from_ref(&node.name))?.pop() else { return Ok(None) };
        if attempt == ATTEMPTS || fresh.at("metadata.resourceVersion") == node.at("metadata.resourceVersion") {
            return Err(error);
        }
        node = fresh;
        attempt += 1;
    }
}
