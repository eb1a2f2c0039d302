//! The values that a release is to have after an edit. No file plays a part yet.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::Node;

use super::{Edit, Settings, exact};
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::{ProfileRelease, Target};
use crate::values;

pub const GROUPS: &str = "nodeGroups";
pub const DEFAULT_GROUP: &str = "defaultNodeGroup";

/// The values of the group `name`, with its defaults.
pub fn values_of<'a>(target: &'a Target, name: &str) -> &'a Node {
    if target.chart == BuiltInChart::Cluster { target.values.get(GROUPS).get(name) } else { &target.values }
}

/// A new group has the default group's machine configuration, or the only one there is.
pub fn usual_machine(release: &ProfileRelease) -> Option<&str> {
    let values = &release.target.values;
    let default = values.get(GROUPS).get(release.default_group.as_deref().unwrap_or_default());
    let configs: Vec<&str> = values.get("machineConfigs").entries().map(|(name, _)| name).collect();
    match (default.get("machineConfig").as_str(), configs.as_slice()) {
        (Some(name), _) | (None, &[name]) => Some(name),
        (None, _) => None,
    }
}

/// The merged values of `release` once `edit` is made to its group `name`. A key that goes is null.
pub fn wanted(release: &ProfileRelease, name: &str, edit: &Edit) -> Result<Node> {
    let target = &release.target;
    let mut all = target.values.clone();
    if target.has_fallback_groups {
        let groups = target.profile.defaults.fallback_groups.entries();
        all.set(GROUPS, Node::from_entries(groups.map(|(name, group)| (name, spelled_out(target, group)))));
    }
    let group = if target.chart == BuiltInChart::Cluster { all.entry(GROUPS).entry(name) } else { &mut all };
    *group = match edit {
        Edit::Add(settings) => added(release, name, settings)?,
        Edit::Set(settings) => {
            release.pool(name)?;
            let changes = settings.changes(release, name)?;
            if changes.is_empty() && settings.is_default.is_none() {
                let error = Diagnostic::error("there is nothing to change");
                return Err(error.help("pass a flag such as --min, --max or --replicas").into());
            }
            changes.applied_to(group)?
        }
        Edit::SetNode { node, settings } => {
            release.pool(name)?;
            let own = settings.changes(release, name)?.applied_to(group.get("nodes").get(node))?;
            let mut group = group.clone();
            group.entry("nodes").set(node, if exact::pruned("", &own).is_null() { Node::default() } else { own });
            group
        }
        Edit::Remove => check_removable(release, name).map(|()| Node::default())?,
    };
    if let Edit::Add(settings) | Edit::Set(settings) = edit {
        match settings.is_default {
            Some(true) => all.set(DEFAULT_GROUP, name),
            Some(false) if release.default_group.as_deref() == Some(name) => all.set(DEFAULT_GROUP, Node::default()),
            _ => {}
        }
    }
    Ok(all)
}

fn added(release: &ProfileRelease, name: &str, settings: &Settings) -> Result<Node> {
    check_is_new(release, name)?;
    let usual = Node::from_entries(usual_machine(release).map(|name| ("machineConfig", name.into())));
    let group = settings.changes(release, name)?.applied_to(&usual)?;
    Ok(spelled_out(&release.target, &exact::pruned("", &group)))
}

fn check_is_new(release: &ProfileRelease, name: &str) -> Result<()> {
    need_cluster(release)?;
    if release.pool(name).is_err() {
        return Ok(());
    }
    let error = Diagnostic::error(format!("the group {name} exists already"))
        .key(format!("{GROUPS}.{name}"))
        .at(values_of(&release.target, name).span())
        .maybe_help(release.target.has_fallback_groups.then_some("it is the chart's own, while the values name none"));
    Err(error.help("change it with `poolctl groups set`").into())
}

fn check_removable(release: &ProfileRelease, name: &str) -> Result<()> {
    need_cluster(release)?;
    release.pool(name)?;
    let refuse = |message: String, help: &str| Err(Diagnostic::error(message).help(help).into());
    let (target, defaults) = (&release.target, &release.target.profile.defaults);
    if release.default_group.as_deref() == Some(name) {
        let message = format!("{name} is the default group, and cannot be removed");
        return refuse(message, "make another group the default first");
    }
    if defaults.fallback_groups.has(name) && release.pools.len() == 1 {
        let message = format!("{name} is the only group, and the chart would keep it, with its own small defaults");
        return refuse(message, "add another group first, or scale this one to no nodes");
    }
    let is_application = target.given.resource.as_ref().is_some_and(|resource| resource.is_application);
    if is_application && defaults.cluster.get(GROUPS).has(name) {
        let message = format!("under {}, a Kubernetes resource always has the group {name}", target.profile.name);
        let help = "Cozystack's API does not keep the null that would remove it: use it as one of your groups";
        return refuse(message, help);
    }
    Ok(())
}

fn need_cluster(release: &ProfileRelease) -> Result<()> {
    if release.target.chart != BuiltInChart::Cluster {
        let error = Diagnostic::error("these are one pool's values, so no group can be added or removed");
        return Err(error.help("`set` and `scale` work here").into());
    }
    Ok(())
}

/// `group` with the keys that the chart's schema requires, so that Helm takes the file too.
fn spelled_out(target: &Target, group: &Node) -> Node {
    let mut whole = if target.profile.follows_chart() { target.profile.defaults.group.clone() } else { Node::map() };
    if !group.is_null() {
        values::overlay(&mut whole, group.clone());
    }
    whole
}
