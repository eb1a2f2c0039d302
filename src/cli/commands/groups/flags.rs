//! The flags that describe a change to a group.

use poolctl_base::diagnostic::{Diagnostic, Result};

use crate::ops::edit::{Label, MOST_GPUS, Scale, Settings, Taint, TaintMatch};

/// The flags for a group's number of nodes.
#[derive(clap::Args)]
#[command(next_help_heading = "Group")]
pub struct SizeArgs {
    /// The fewest nodes that the autoscaler keeps
    #[arg(long, value_name = "N")]
    min: Option<u32>,
    /// The most nodes that the autoscaler makes
    #[arg(long, value_name = "N")]
    max: Option<u32>,
    /// A fixed number of nodes, in place of autoscaling
    #[arg(long, value_name = "N", conflicts_with_all = ["min", "max"])]
    replicas: Option<u32>,
}

/// The flags that give a group something.
#[derive(clap::Args)]
#[command(next_help_heading = "Group")]
pub struct SettingsArgs {
    #[command(flatten)]
    size: SizeArgs,
    /// The instance type; under the capi profiles, an entry of machineConfigs
    #[arg(long, value_name = "NAME", visible_alias = "machine-config")]
    instance_type: Option<String>,
    /// The disk's size, under Cozystack
    #[arg(long, value_name = "SIZE")]
    disk_size: Option<String>,
    /// The group's GPUs, in place of those it has: a device's resource name; on vSphere a vGPU profile or VENDOR:DEVICE
    #[arg(long, value_name = "NAME[=COUNT]")]
    gpu: Vec<String>,
    /// Whether new labels and taints replace the nodes
    #[arg(long, value_name = "HOW", value_parser = ["replace", "in-place"])]
    node_updates: Option<String>,
    /// Set a label; KEY- removes one, as in kubectl
    #[arg(long, value_name = "KEY=VALUE")]
    label: Vec<String>,
    /// Set a taint; a final - removes one, as in kubectl
    #[arg(long, value_name = "KEY[=VALUE]:EFFECT")]
    taint: Vec<String>,
    /// Add a role
    #[arg(long, value_name = "NAME")]
    role: Vec<String>,
    /// Make it the default group
    #[arg(long)]
    default: bool,
}

/// The flags that take something from a group.
#[derive(clap::Args)]
#[command(next_help_heading = "Group")]
pub struct RemovalArgs {
    /// Remove a label
    #[arg(long, value_name = "KEY")]
    remove_label: Vec<String>,
    /// Remove a taint: with any effect, or with one
    #[arg(long, value_name = "KEY[:EFFECT]")]
    remove_taint: Vec<String>,
    /// Remove every GPU
    #[arg(long, conflicts_with = "gpu")]
    remove_gpus: bool,
    /// Remove a role
    #[arg(long, value_name = "NAME")]
    remove_role: Vec<String>,
}

impl SizeArgs {
    pub fn resolve(&self) -> Option<Scale> {
        match (self.replicas, self.min, self.max) {
            (Some(count), _, _) => Some(Scale::Fixed(count)),
            (None, None, None) => None,
            (None, min, max) => Some(Scale::Bounds { min, max }),
        }
    }
}

impl SettingsArgs {
    pub fn resolve(&self) -> Result<Settings> {
        let mut settings = Settings {
            scale: self.size.resolve(),
            machine: self.instance_type.clone(),
            disk_size: self.disk_size.clone(),
            node_updates: self.node_updates.clone(),
            is_default: self.default.then_some(true),
            add_roles: self.role.clone(),
            ..Settings::default()
        };
        for argument in &self.gpu {
            settings.gpus.get_or_insert_default().extend(gpus(argument)?);
        }
        for argument in &self.label {
            settings.labels.push(label(argument)?);
        }
        for argument in &self.taint {
            match argument.strip_suffix('-') {
                Some(removed) => settings.remove_taints.push(taint_match(removed)),
                None => settings.add_taints.push(taint(argument)?),
            }
        }
        Ok(settings)
    }
}

impl RemovalArgs {
    /// `settings` with these removals.
    pub fn add_to(&self, mut settings: Settings) -> Settings {
        if self.remove_gpus {
            settings.gpus = Some(Vec::new());
        }
        settings.labels.extend(self.remove_label.iter().map(|key| Label { key: key.clone(), value: None }));
        settings.remove_taints.extend(self.remove_taint.iter().map(|argument| taint_match(argument)));
        settings.remove_roles.extend(self.remove_role.iter().cloned());
        settings
    }
}

/// Reads `KEY=VALUE` or `KEY-`.
fn label(argument: &str) -> Result<Label> {
    if let Some((key, value)) = argument.split_once('=') {
        return Ok(Label { key: key.to_owned(), value: Some(value.to_owned()) });
    }
    if let Some(key) = argument.strip_suffix('-') {
        return Ok(Label { key: key.to_owned(), value: None });
    }
    let error = Diagnostic::error(format!("--label {argument} has no value"));
    Err(error.help("write KEY=VALUE, or KEY= for an empty one").into())
}

/// Reads `KEY[=VALUE]:EFFECT`.
fn taint(argument: &str) -> Result<Taint> {
    let Some((pair, effect)) = argument.rsplit_once(':') else {
        let error = Diagnostic::error(format!("--taint {argument} has no effect"));
        return Err(error.help("end it in :NoSchedule, :PreferNoSchedule or :NoExecute").into());
    };
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    Ok(Taint { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() })
}

/// Reads `KEY[=VALUE][:EFFECT]`. As in kubectl, the value plays no part.
fn taint_match(argument: &str) -> TaintMatch {
    let (pair, effect) = match argument.rsplit_once(':') {
        Some((pair, effect)) => (pair, Some(effect.to_owned())),
        None => (argument, None),
    };
    let key = pair.split_once('=').map_or(pair, |(key, _)| key);
    TaintMatch { key: key.to_owned(), effect }
}

/// One entry for each device of `NAME` or `NAME=COUNT`.
fn gpus(argument: &str) -> Result<Vec<String>> {
    let (name, count) = argument.split_once('=').unwrap_or((argument, "1"));
    match count.parse() {
        Ok(count @ 1..=MOST_GPUS) if !name.is_empty() => Ok(vec![name.to_owned(); count]),
        _ => {
            let error = Diagnostic::error(format!("--gpu {argument} is not a name and a count"));
            Err(error.help(format!("write NAME, or NAME=COUNT with a count from 1 to {MOST_GPUS}")).into())
        }
    }
}
