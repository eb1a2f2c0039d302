//! The values that stay with the cluster.

use poolctl_base::diagnostic::{Diagnostic, Warnings};
use poolctl_base::yaml::Node;

use crate::render::profile::model::{Pool, PoolValues, ProfileRelease};

/// An empty group that keeps the chart's default one away.
const PLACEHOLDER: &str = "placeholder";

/// The cluster's values without the groups that leave.
pub fn remaining(release: &ProfileRelease, leaving: &[&Pool], warnings: &mut Warnings) -> Node {
    let target = &release.target;
    let mut values = target.given.values.clone();
    values.set("poolctl", release.settings_for(release.name()));
    let leaves = |name: &str| leaving.binary_search_by_key(&name, |pool| &pool.name).is_ok();
    if leaves(values.get("defaultNodeGroup").text()) {
        values.remove("defaultNodeGroup");
    }
    let groups = values.entry("nodeGroups");
    groups.make_map().retain(|name, _| !leaves(name));
    for (name, _) in target.profile.defaults.cluster.get("nodeGroups").entries().filter(|(name, _)| leaves(name)) {
        groups.set(name, Node::default());
    }
    if leaving.len() == release.pools.len() && !target.profile.defaults.fallback_groups.is_empty() {
        let name = (0..)
            .map(|number| if number == 0 { PLACEHOLDER.to_owned() } else { format!("{PLACEHOLDER}{number}") })
            .find(|name| !leaves(name))
            .unwrap_or_default();
        let mut empty = target.profile.defaults.group.clone();
        empty.set("maxReplicas", 0);
        *groups = Node::from_entries([(name.as_str(), empty)]);
        warnings.push(
            Diagnostic::warning("the last group leaves, and with no groups the chart would bring md0 back")
                .help(format!(
                    "the cluster's values keep a group `{name}` of 0 to 0 nodes to prevent that; do not remove it"
                ))
                .help("or leave one real group with the cluster: name the others with --pool"),
        );
    }
    // Numbers go into a file now, so an integer from --set must keep the text it had.
    for pool in release.pools.iter().filter(|pool| !leaves(&pool.name)) {
        let spelled = PoolValues::of(release, pool).values;
        for path in ["diskSize", "resources.cpu", "resources.memory", "podCpuLimit", "podCpuRequest"] {
            if groups.get(&pool.name).at(path).as_f64().is_some() && spelled.at(path).as_str().is_some() {
                *groups.entry(&pool.name).entry_at(path) = spelled.at(path).clone();
            }
        }
    }
    values
}
