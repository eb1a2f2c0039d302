//! A group or a node as a form has it: whole, and not as a list of changes.

use std::collections::BTreeMap;

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{Node, go};

use super::fields::GroupField;
use super::{Label, Scale, Settings, Taint, TaintMatch, gpus, groups, settings};
use crate::render::profile::model::{Pool, ProfileRelease};

/// A whole group, or one node's labels and taints, as a form shows it. Text that is not set is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Description {
    pub scale: Option<Scale>,
    pub machine: String,
    pub is_default: bool,
    /// The text of each [`GroupField`], by its key.
    pub fields: BTreeMap<String, String>,
    /// One entry a device.
    pub gpus: Vec<String>,
    pub roles: Vec<String>,
    pub labels: Vec<Label>,
    pub taints: Vec<Taint>,
}

/// A value as a form shows it, unless it came from a Secret.
fn shown(node: &Node) -> String {
    match node.span() {
        _ if node.is_null() => String::new(),
        Some(span) if span.source.kind == SourceKind::Secret => HIDDEN.to_owned(),
        _ => node.as_i64().map_or_else(|| go::print(node), |number| number.to_string()),
    }
}

impl Description {
    pub fn of_group(release: &ProfileRelease, pool: &Pool) -> Self {
        let (min, max) = (pool.scaling.min.number, pool.scaling.max.number);
        let scale =
            if pool.scaling.autoscaled { Scale::Bounds { min: Some(min), max: Some(max) } } else { Scale::Fixed(min) };
        Self {
            scale: Some(scale),
            is_default: release.default_group.as_ref() == Some(&pool.name),
            gpus: gpus::names(&release.target, &pool.name),
            ..Self::of_values(release, groups::values_of(&release.target, &pool.name))
        }
    }

    /// What a group that is added starts with.
    pub fn of_new_group(release: &ProfileRelease) -> Self {
        let mut values = release.target.profile.defaults.group.clone();
        values.set("machineConfig", groups::usual_machine(release).unwrap_or_default());
        let max = values.get("maxReplicas").as_i64().and_then(|max| max.try_into().ok());
        Self { scale: Some(Scale::Bounds { min: Some(0), max }), ..Self::of_values(release, &values) }
    }

    pub fn of_node(release: &ProfileRelease, pool: &Pool, node: &str) -> Self {
        let values = groups::values_of(&release.target, &pool.name).get("nodes").get(node);
        let Self { labels, taints, .. } = Self::of_values(release, values);
        Self { labels, taints, ..Self::default() }
    }

    fn of_values(release: &ProfileRelease, values: &Node) -> Self {
        let field = |field: GroupField| (field.key.clone(), shown(values.at(&field.key)));
        let label = |(key, value): (&str, &Node)| Label { key: key.to_owned(), value: Some(shown(value)) };
        let taint = |taint: &Node| {
            let [key, value, effect] = ["key", "value", "effect"].map(|part| shown(taint.get(part)));
            Taint { key, value, effect }
        };
        Self {
            machine: shown(values.get(settings::machine_key(release))),
            fields: GroupField::all_of(&release.target).into_iter().map(field).collect(),
            roles: values.get("roles").items().iter().map(shown).collect(),
            labels: values.get("labels").entries().filter(|(_, value)| !value.is_null()).map(label).collect(),
            taints: values.get("taints").items().iter().map(taint).collect(),
            ..Self::default()
        }
    }

    /// The settings that turn `was`, which is of `release`, into this.
    pub fn changes_from(&self, was: &Self, release: &ProfileRelease) -> Settings {
        let mut fields = Vec::new();
        for field in GroupField::all_of(&release.target) {
            if let Some(text) = self.fields.get(&field.key).filter(|text| Some(*text) != was.fields.get(&field.key)) {
                fields.push((field.key.clone(), field.value_of(text, &release.target)));
            }
        }
        let mut labels = added(&self.labels, &was.labels);
        for gone in was.labels.iter().filter(|old| self.labels.iter().all(|new| new.key != old.key)) {
            labels.push(Label { key: gone.key.clone(), value: None });
        }
        let stays = |old: &&Taint| self.taints.iter().any(|new| new.key == old.key && new.effect == old.effect);
        let removal = |old: &Taint| TaintMatch { key: old.key.clone(), effect: Some(old.effect.clone()) };
        Settings {
            scale: self.scale_from(was),
            machine: changed(&self.machine, &was.machine),
            is_default: changed(&self.is_default, &was.is_default),
            gpus: changed(&self.gpus, &was.gpus),
            fields,
            labels,
            add_taints: added(&self.taints, &was.taints),
            remove_taints: was.taints.iter().filter(|old| !stays(old)).map(removal).collect(),
            add_roles: added(&self.roles, &was.roles),
            remove_roles: added(&was.roles, &self.roles),
            ..Settings::default()
        }
    }

    fn scale_from(&self, was: &Self) -> Option<Scale> {
        let scale = match (self.scale?, was.scale) {
            // Equal bounds are one way to write a fixed size, and a group that has them keeps to it.
            (Scale::Fixed(count), Some(Scale::Bounds { min, max })) if min == max => {
                Scale::Bounds { min: Some(count), max: Some(count) }
            }
            (scale, _) => scale,
        };
        changed(&Some(scale), &was.scale)?
    }
}

fn changed<T: Clone + PartialEq>(new: &T, old: &T) -> Option<T> {
    (new != old).then(|| new.clone())
}

fn added<T: Clone + PartialEq>(new: &[T], old: &[T]) -> Vec<T> {
    new.iter().filter(|item| !old.contains(item)).cloned().collect()
}
