//! What a form can offer for a group, from the fields that the profile declares.

use std::collections::HashSet;

use poolctl_base::yaml::{Node, go};
use poolctl_planner::k8s::instance_types;
use poolctl_planner::k8s::state::State;
use serde::Serialize;

use super::settings;
use crate::render::profile::model::input::group::{Effect, Group};
use crate::render::profile::model::reader::{Field, Shape};
use crate::render::profile::model::{ProfileRelease, Target, provider, schema};

/// The keys that [`super::Settings`] has words of its own for.
const SETTLED_APART: [&str; 5] = ["minReplicas", "maxReplicas", "replicas", "instanceType", "machineConfig"];

/// What a release's profile lets a group have.
#[derive(Serialize)]
pub struct Choices {
    /// `instanceType` or `machineConfig`.
    pub machine_key: &'static str,
    pub machines: Vec<MachineChoice>,
    /// The key of the list that holds its GPUs, if it can have any.
    pub gpus_key: Option<&'static str>,
    /// Labels, taints and the default group are in force.
    pub has_extensions: bool,
    pub effects: &'static [&'static str],
    pub fields: Vec<GroupField>,
}

/// An instance type or a machine config that a group can have.
#[derive(Serialize)]
pub struct MachineChoice {
    pub name: String,
    /// Both are empty if they are not known.
    pub cpus: String,
    pub memory: String,
}

/// A key of a group that holds one value.
#[derive(Serialize)]
pub struct GroupField {
    /// Its path within the group, such as `resources.cpu`.
    pub key: String,
    pub about: &'static str,
    /// The map that it stands in, and what that is for. Both are empty for a key of the group itself.
    pub section: &'static str,
    pub section_about: &'static str,
    /// All that it can be, if those are few.
    pub words: &'static [&'static str],
    #[serde(skip)]
    shape: Shape,
}

impl Choices {
    pub fn of(release: &ProfileRelease, state: &State) -> Self {
        let target = &release.target;
        let config = |(name, _): (&str, &Node)| MachineChoice {
            name: name.to_owned(),
            cpus: String::new(),
            memory: String::new(),
        };
        let machine_key = settings::machine_key(release);
        Self {
            machine_key,
            machines: match machine_key {
                "instanceType" => instance_types(state),
                _ => target.values.get("machineConfigs").entries().map(config).collect(),
            },
            gpus_key: provider::of(target.profile).gpus.as_ref().map(|keys| keys.path),
            has_extensions: target.has_extensions(),
            effects: Effect::WORDS,
            fields: GroupField::all_of(target),
        }
    }
}

impl GroupField {
    pub fn all_of(target: &Target) -> Vec<Self> {
        let is_open = |field: &&Field| field.gate.is_open(target.profile, target.extensions);
        let mut all = Vec::new();
        for field in Group::FIELDS.iter().filter(is_open).filter(|field| !SETTLED_APART.contains(&field.key)) {
            match schema::resolved((field.shape)(), target.profile) {
                Shape::Section { fields, .. } => {
                    all.extend(fields.iter().filter(is_open).filter_map(|inner| Self::new(inner, Some(field))));
                }
                _ => all.extend(Self::new(field, None)),
            }
        }
        all
    }

    fn new(field: &Field, section: Option<&Field>) -> Option<Self> {
        let shape = (field.shape)();
        let words = match shape {
            Shape::Bool => &["true", "false"],
            Shape::Choice(words) => words,
            Shape::Count | Shape::Text | Shape::Quantity | Shape::TextOrNumber => &[],
            _ => return None,
        };
        Some(Self {
            key: section.map_or(field.key.to_owned(), |section| format!("{}.{}", section.key, field.key)),
            about: schema::about(field),
            section: section.map_or("", |section| section.key),
            section_about: section.map_or("", schema::about),
            words,
            shape,
        })
    }

    /// The value that `text` stands for here. Text that does not fit stays text, for the profile to refuse.
    pub fn value_of(&self, text: &str, target: &Target) -> Node {
        let takes_number = match self.shape {
            Shape::Count | Shape::Quantity => true,
            Shape::TextOrNumber => !target.profile.follows_chart(),
            _ => false,
        };
        match (text.parse::<i64>(), text.parse::<bool>()) {
            _ if text.is_empty() => Node::default(),
            (Ok(number), _) if takes_number => number.into(),
            (_, Ok(flag)) if matches!(self.shape, Shape::Bool) => flag.into(),
            _ => text.into(),
        }
    }
}

/// The cluster's own instance types if the state has any, or else the stock ones.
fn instance_types(state: &State) -> Vec<MachineChoice> {
    let printed = |node: &Node| if node.is_null() { String::new() } else { go::print(node) };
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
