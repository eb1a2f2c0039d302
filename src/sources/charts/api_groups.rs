//! Which API groups the text of a template names, and so what it could render under other values.

use std::sync::LazyLock;

use poolctl_planner::groups::{self, Standing};
use poolctl_planner::k8s::GroupKind;
use regex_lite::Regex;

use crate::sources::gitops::kinds;

/// An API version that has a group, as in `cluster.x-k8s.io/v1beta1`.
static API_VERSION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([a-z0-9-]+(?:\.[a-z0-9-]+)+)/(?:v[0-9]|\{\{|%s)").expect("it is valid"));

fn groups_in(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| line.contains('/') && !line.contains("://"));
    lines.flat_map(|line| API_VERSION.captures_iter(line)).filter_map(|found| Some(found.get(1)?.as_str()))
}

/// Whether `text` names a group that the planner judges, or that of a deployer.
pub fn names_machines(text: &str) -> bool {
    groups_in(text).any(|group| groups::is_planned(group) || kinds::DEPLOYERS.iter().any(|kind| kind.group == group))
}

/// Whether `text` has an object of a group that the planner judges.
pub fn renders_machines(text: &str) -> bool {
    text.lines().filter(|line| line.starts_with("apiVersion:")).flat_map(groups_in).any(groups::is_planned)
}

/// As [`names_machines`], or it renders an object of a group that is not known to be harmless.
pub fn may_make_machines(text: &str) -> bool {
    let mut stated = text.lines().filter(|line| line.starts_with("apiVersion:")).flat_map(groups_in);
    names_machines(text) || stated.any(|group| groups::standing(GroupKind::new(group, "")) != Standing::Harmless)
}
