//! A group or a node as a form has it: whole, and not as a list of changes.

use std::collections::HashSet;

use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::{Node, go};
use poolctl_planner::k8s::instance_types;
use poolctl_planner::k8s::state::State;

use super::{Label, Scale, Settings, Taint, TaintMatch};
use crate::render::profile::Chart;
use crate::render::profile::catalog::KeySet;
use crate::render::profile::model::input::group::{Effect, NodeUpdates};
use crate::render::profile::model::{NodeSettings, Pool, Release};

/// A whole group, or one node's labels and taints, as a form shows it. Text that is not set is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    pub scale: Option<Scale>,
    pub machine: String,
    pub disk_size: String,
    pub node_updates: String,
    pub roles: Vec<String>,
    pub labels: Vec<Label>,
    pub taints: Vec<Taint>,
}

/// What a release's profile lets a group have.
pub struct Choices {
    /// The machines are instance types, and a group has a disk size. Otherwise they are `machineConfigs`.
    pub has_instance_types: bool,
    pub machines: Vec<MachineChoice>,
    /// Labels, taints and `nodeUpdates` are in force.
    pub has_extensions: bool,
    pub effects: &'static [&'static str],
    pub node_updates: &'static [&'static str],
}

/// An instance type or a machine config that a group can have.
pub struct MachineChoice {
    pub name: String,
    /// Both are empty if they are not known.
    pub cpus: String,
    pub memory: String,
}

impl Choices {
    pub fn of(release: &Release, state: &State) -> Self {
        let target = &release.target;
        let has_instance_types = target.profile.has_keys(KeySet::Cozystack);
        let config = |(name, _): (&str, &Node)| MachineChoice {
            name: name.to_owned(),
            cpus: String::new(),
            memory: String::new(),
        };
        Self {
            has_instance_types,
            machines: if has_instance_types {
                instance_types(state)
            } else {
                target.values.get("machineConfigs").entries().map(config).collect()
            },
            has_extensions: target.has_extensions(),
            effects: Effect::WORDS,
            node_updates: NodeUpdates::WORDS,
        }
    }
}

/// The cluster's own instance types if the state has any, or else the stock ones.
fn instance_types(state: &State) -> Vec<MachineChoice> {
    let of_cluster = |name: &str| {
        let spec = state.instance_type(name)?;
        Some(MachineChoice {
            name: name.to_owned(),
            cpus: printed(spec.at("cpu.guest")),
            memory: printed(spec.at("memory.guest")),
        })
    };
    let stock = |name: String| {
        let (cpus, memory) = instance_types::find(&name)?;
        Some(MachineChoice { name, cpus: cpus.to_string(), memory: memory.to_owned() })
    };
    let mut seen = HashSet::new();
    let own: Vec<MachineChoice> =
        state.instance_type_names().filter(|name| seen.insert(*name)).filter_map(of_cluster).collect();
    if own.is_empty() { instance_types::names().into_iter().filter_map(stock).collect() } else { own }
}

fn printed(node: &Node) -> String {
    if node.is_null() { String::new() } else { go::print(node) }
}

impl Description {
    pub fn of_group(release: &Release, pool: &Pool) -> Self {
        let target = &release.target;
        let values = if target.chart == Chart::Cluster {
            target.values.get("nodeGroups").get(&pool.name)
        } else {
            &target.values
        };
        let (min, max) = (pool.scaling.min.number, pool.scaling.max.number);
        let scale =
            if pool.scaling.autoscaled { Scale::Bounds { min: Some(min), max: Some(max) } } else { Scale::Fixed(min) };
        Self {
            scale: Some(scale),
            roles: pool.roles.clone(),
            ..Self::of_node(&pool.settings).with_texts(release, values)
        }
    }

    /// What a group that is added starts with.
    pub fn of_new_group(release: &Release) -> Self {
        let defaults = &release.target.profile.defaults.group;
        let max = defaults.get("maxReplicas").as_i64().and_then(|max| max.try_into().ok());
        let description =
            Self { scale: Some(Scale::Bounds { min: Some(0), max }), ..Self::default() }.with_texts(release, defaults);
        match super::groups::usual_machine(release) {
            Some(name) => Self { machine: name.to_owned(), ..description },
            None => description,
        }
    }

    pub fn of_node(settings: &NodeSettings) -> Self {
        let label = |(key, value): (&String, &String)| Label { key: key.clone(), value: Some(value.clone()) };
        let taints = settings.taints.iter().map(|taint| Taint {
            key: taint.key.clone(),
            value: taint.value.clone(),
            effect: taint.effect.as_ref().to_owned(),
        });
        Self { labels: settings.labels.iter().map(label).collect(), taints: taints.collect(), ..Self::default() }
    }

    fn with_texts(self, release: &Release, values: &Node) -> Self {
        Self {
            machine: printed(values.get(super::settings::machine_key(release))),
            disk_size: printed(values.get("diskSize")),
            node_updates: printed(values.get("nodeUpdates")),
            ..self
        }
    }

    /// The settings that turn `was` into this. They leave alone whatever someone else has changed meanwhile.
    pub fn changes_from(&self, was: &Self) -> Result<Settings> {
        self.check_unique()?;
        let changed = |new: &String, old: &String| if new == old { None } else { Some(new.clone()) };
        let mut labels = added(&self.labels, &was.labels);
        for gone in was.labels.iter().filter(|old| self.labels.iter().all(|new| new.key != old.key)) {
            labels.push(Label { key: gone.key.clone(), value: None });
        }
        let stays = |old: &&Taint| self.taints.iter().any(|new| new.key == old.key && new.effect == old.effect);
        let removal = |old: &Taint| TaintMatch { key: old.key.clone(), effect: Some(old.effect.clone()) };
        Ok(Settings {
            scale: self.scale_from(was),
            machine: changed(&self.machine, &was.machine),
            disk_size: changed(&self.disk_size, &was.disk_size),
            node_updates: changed(&self.node_updates, &was.node_updates),
            labels,
            add_taints: added(&self.taints, &was.taints),
            remove_taints: was.taints.iter().filter(|old| !stays(old)).map(removal).collect(),
            add_roles: added(&self.roles, &was.roles),
            remove_roles: added(&was.roles, &self.roles),
            ..Settings::default()
        })
    }

    fn scale_from(&self, was: &Self) -> Option<Scale> {
        match (self.scale?, was.scale) {
            (new, old) if Some(new) == old => None,
            (Scale::Bounds { min, max }, Some(Scale::Bounds { min: old_min, max: old_max })) => Some(Scale::Bounds {
                min: if min == old_min { None } else { min },
                max: if max == old_max { None } else { max },
            }),
            (new, _) => Some(new),
        }
    }

    /// As a change, the second of two would silently win.
    fn check_unique(&self) -> Result<()> {
        let (mut labels, mut taints, mut errors) = (HashSet::new(), HashSet::new(), Vec::new());
        for label in self.labels.iter().filter(|label| !labels.insert(&label.key)) {
            let error = Diagnostic::error(format!("the label {} is listed twice", text::brief(&label.key)));
            errors.push(error.key(format!("labels.{}", label.key)));
        }
        for taint in self.taints.iter().filter(|taint| !taints.insert((&taint.key, &taint.effect))) {
            let message = format!("the taint {} is listed twice with one effect", text::brief(&taint.key));
            errors.push(Diagnostic::error(message).key("taints"));
        }
        diagnostic::none(errors)
    }
}

fn added<T: Clone + PartialEq>(new: &[T], old: &[T]) -> Vec<T> {
    new.iter().filter(|item| !old.contains(item)).cloned().collect()
}
