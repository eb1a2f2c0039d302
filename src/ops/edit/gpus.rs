//! A group's GPUs, in the keys that its provider has for them.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::Node;

use super::groups;
use crate::render::profile::model::Target;
use crate::render::profile::model::provider::{self, GpuKeys};

/// The most GPUs of one name that a machine can be given.
pub const MOST_GPUS: usize = 64;

/// The devices that the machine config of the group `name` has.
fn inherited<'a>(target: &'a Target, name: &str, keys: &GpuKeys) -> &'a [Node] {
    let config = groups::values_of(target, name).get("machineConfig").text();
    target.values.get("machineConfigs").get(config).at(keys.path.trim_start_matches("machine.")).items()
}

fn devices<'a>(target: &'a Target, name: &str, keys: &GpuKeys) -> &'a [Node] {
    groups::values_of(target, name).at(keys.path).as_list().unwrap_or(inherited(target, name, keys))
}

/// The GPUs of the group `name`, one entry a device.
pub fn names(target: &Target, name: &str) -> Vec<String> {
    let Some(keys) = &provider::of(target.profile).gpus else { return Vec::new() };
    devices(target, name, keys).iter().filter(|device| (keys.is_gpu)(device)).map(keys.name).collect()
}

/// The key, and its value, that give the group `name` exactly `gpus`.
pub fn field(target: &Target, name: &str, gpus: &[String]) -> Result<(String, Node)> {
    let Some(keys) = &provider::of(target.profile).gpus else {
        let error = Diagnostic::error(format!("profile {} has no key for GPUs", target.profile.name));
        return Err(error.help("choose a machine that has them, and set capacity.gpuCount for the autoscaler").into());
    };
    // The same list can hold other devices, such as network cards. Those keep their places, as the GPUs that stay do.
    let (mut list, mut new) = (Vec::new(), gpus.iter().map(|gpu| (keys.entry)(gpu)));
    for device in devices(target, name, keys) {
        let replacement = if (keys.is_gpu)(device) { new.next() } else { Some(device.clone()) };
        list.extend(replacement);
    }
    list.extend(new);
    let is_needless = list == inherited(target, name, keys);
    Ok((keys.path.to_owned(), if is_needless { Node::default() } else { list.into() }))
}
