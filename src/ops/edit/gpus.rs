//! A group's GPUs, in the keys that its provider has for them.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::Node;

use crate::render::profile::Chart;
use crate::render::profile::model::{Release, provider};

/// Puts into `fields` the key of the group `name` that gives it exactly `gpus`.
pub fn set(fields: &mut Node, gpus: &[String], release: &Release, name: &str) -> Result<()> {
    let target = &release.target;
    let Some(keys) = &provider::of(target.profile).gpus else {
        let error = Diagnostic::error(format!("profile {} has no key for GPUs", target.profile.name));
        return Err(error.help("choose a machine that has them, and set capacity.gpuCount for the autoscaler").into());
    };
    let group = if target.chart == Chart::Cluster { target.values.get("nodeGroups").get(name) } else { &target.values };
    let shared = target.values.get("machineConfigs").get(group.get("machineConfig").text());
    let inherited = shared.at(keys.path.trim_start_matches("machine."));
    let own = group.at(keys.path);

    // The same list can hold other devices, such as network cards, and those stay.
    let current = if own.is_null() { inherited } else { own };
    let mut devices: Vec<Node> = current.items().iter().filter(|device| !(keys.is_gpu)(device)).cloned().collect();
    devices.extend(gpus.iter().map(|gpu| (keys.entry)(gpu)));

    // The change replaces the group's whole top-level key, so it starts from what that holds.
    let top = keys.path.split('.').next().unwrap_or_default();
    fields.set(top, group.get(top).clone());
    let is_needless = devices.is_empty() && inherited.is_empty();
    *fields.entry_at(keys.path) = if is_needless { Node::default() } else { devices.into() };
    Ok(())
}
