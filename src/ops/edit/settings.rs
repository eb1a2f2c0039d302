//! What a user wants of a group, and the keys of the values that say it.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::Node;

use super::changes::{Changes, Taint, TaintMatch};
use super::{gpus, groups};
use crate::render::profile::catalog::KeySet;
use crate::render::profile::model::ProfileRelease;
use crate::values::edit::is_commented;

/// What a user wants of a group. Whatever is left out stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub scale: Option<Scale>,
    /// The instance type; under the capi profiles, an entry of `machineConfigs`.
    pub machine: Option<String>,
    pub disk_size: Option<String>,
    /// In place of the group's GPUs, one entry a device. An empty list removes them.
    pub gpus: Option<Vec<String>>,
    /// `replace` or `in-place`.
    pub node_updates: Option<String>,
    /// Whether `defaultNodeGroup` names it.
    pub is_default: Option<bool>,
    /// Any other keys within the group, such as `resources.cpu`. Null removes one.
    pub fields: Vec<(String, Node)>,
    pub labels: Vec<Label>,
    pub add_taints: Vec<Taint>,
    pub remove_taints: Vec<TaintMatch>,
    pub add_roles: Vec<String>,
    pub remove_roles: Vec<String>,
}

/// How many nodes a group has.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scale {
    Fixed(u32),
    /// The autoscaler's bounds.
    Bounds {
        min: Option<u32>,
        max: Option<u32>,
    },
}

/// A node label to set or to remove.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub key: String,
    /// Without a value, the label is removed.
    pub value: Option<String>,
}

impl Settings {
    /// The changes that give these settings to the group `name`.
    pub(super) fn changes(&self, release: &ProfileRelease, name: &str) -> Result<Changes> {
        self.check(release)?;
        let mut fields = Node::map();
        match self.scale {
            Some(Scale::Fixed(count)) => set_fixed(&mut fields, count, release, name),
            Some(Scale::Bounds { min, max }) => set_bounds(&mut fields, min, max, fixed_count(release, name)),
            None => {}
        }
        let texts =
            [(machine_key(release), &self.machine), ("diskSize", &self.disk_size), ("nodeUpdates", &self.node_updates)];
        for (key, text) in texts {
            match text.as_deref() {
                // An instance type has a default, so there it takes an empty one to say "none".
                Some("") if key == "machineConfig" => fields.set(key, Node::default()),
                Some(text) => fields.set(key, text),
                None => {}
            }
        }
        let mut fields: Vec<_> = fields.entries().map(|(key, value)| (key.to_owned(), value.clone())).collect();
        fields.extend(self.fields.iter().cloned());
        if let Some(gpus) = &self.gpus {
            fields.push(gpus::field(&release.target, name, gpus)?);
        }
        Ok(Changes {
            fields,
            labels: self.labels.clone(),
            add_taints: self.add_taints.clone(),
            remove_taints: self.remove_taints.clone(),
            add_roles: self.add_roles.clone(),
            remove_roles: self.remove_roles.clone(),
        })
    }

    /// Refuses what the release's profile has no key for, or would ignore.
    fn check(&self, release: &ProfileRelease) -> Result<()> {
        let profile = release.target.profile;
        if self.disk_size.is_some() && !profile.has_keys(KeySet::Cozystack) {
            let error = Diagnostic::error(format!("profile {} has no --disk-size", profile.name));
            return Err(error.help("the disk is set under `machine`, or in machineConfigs").into());
        }
        let sets_label = self.labels.iter().any(|label| label.value.is_some());
        let needs_extensions =
            sets_label || !self.add_taints.is_empty() || self.node_updates.is_some() || self.is_default == Some(true);
        if needs_extensions && !release.target.has_extensions() {
            let message =
                format!("the chart of {} would ignore labels, taints, nodeUpdates and defaultNodeGroup", profile.name);
            return Err(Diagnostic::error(message).help("set poolctl.extensions: true in the values first").into());
        }
        Ok(())
    }
}

pub(super) fn machine_key(release: &ProfileRelease) -> &'static str {
    if release.target.profile.has_keys(KeySet::Cozystack) { "instanceType" } else { "machineConfig" }
}

fn set_fixed(fields: &mut Node, count: u32, release: &ProfileRelease, name: &str) {
    let (count, group) = (Node::from(i64::from(count)), groups::values_of(&release.target, name));
    // Cozystack's schema requires the bounds, and without extensions they are all there is. Elsewhere the count takes
    // the line of the first, and both stay if the second has a comment to lose.
    let keeps_bounds = release.target.profile.follows_chart() || is_commented(group.get("maxReplicas"));
    let has_bounds = ["minReplicas", "maxReplicas"].iter().any(|bound| group.get(bound).origin.is_some());
    let has_only_count = !group.get("replicas").is_null() && !has_bounds;
    if !has_only_count || !release.target.has_extensions() {
        let bound = if keeps_bounds { count.clone() } else { Node::default() };
        fields.set("minReplicas", bound.clone());
        fields.set("maxReplicas", bound);
    }
    if release.target.has_extensions() {
        fields.set("replicas", count);
    }
}

fn set_bounds(fields: &mut Node, min: Option<u32>, max: Option<u32>, fixed: Option<u32>) {
    // A fixed group that becomes autoscaled keeps its count as the bound that isn't given, as far
    // as the other bound allows.
    let (min, max) = match (fixed, min, max) {
        (Some(count), Some(min), None) => (Some(min), Some(count.max(min))),
        (Some(count), None, Some(max)) => (Some(count.min(max)), Some(max)),
        _ => (min, max),
    };
    if let Some(min) = min {
        fields.set("minReplicas", i64::from(min));
    }
    if let Some(max) = max {
        fields.set("maxReplicas", i64::from(max));
    }
    fields.set("replicas", Node::default());
}

/// How many nodes the group has, if it exists and is not autoscaled.
fn fixed_count(release: &ProfileRelease, name: &str) -> Option<u32> {
    let scaling = &release.pool(name).ok()?.scaling;
    if scaling.autoscaled { None } else { Some(scaling.min.number) }
}
