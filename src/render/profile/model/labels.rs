//! Node labels and taints, and which way each label must travel to reach a node.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use poolctl_planner::k8s::names;
use serde::Serialize;

use super::input::group::{self, Effect};
use super::input::scalars::{self, LabelValue};
use super::input::{List, Table, entries, filled, items};
use super::reader::{At, Reader};

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: Effect,
}

impl Taint {
    /// Whether it keeps ordinary pods off a node.
    pub fn repels(&self) -> bool {
        self.effect != Effect::PreferNoSchedule
    }
}

/// `key=value:Effect`, as kubectl and the autoscaler write it.
impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let equals = if self.value.is_empty() { "" } else { "=" };
        write!(f, "{}{equals}{}:{}", self.key, self.value, self.effect.as_ref())
    }
}

/// The labels and taints of a group, or of one node.
#[derive(Clone, Debug, Default)]
pub struct NodeSettings {
    pub labels: Labels,
    pub taints: Vec<Taint>,
}

/// kubeadm's schema allows no more.
const MOST_TAINTS: usize = 100;

impl NodeSettings {
    pub(super) fn read(
        labels: &Option<At<Table<LabelValue>>>,
        taints: &Option<At<List<group::Taint>>>,
        reader: &mut Reader<'_>,
    ) -> Self {
        let mut settings = Self::default();
        for (key, value) in entries(labels) {
            if !names::is_label_key(key) {
                scalars::refuse::<()>(reader, &value.place, key, "a valid label key", names::LABEL_KEY_RULE);
            }
            settings.labels.insert(key.clone(), value.0.clone());
        }
        let mut seen = HashSet::new();
        for (index, taint) in items(taints).iter().enumerate() {
            let key = reader.require(&taint.key, &taint.place, "key");
            let effect = reader.require(&taint.effect, &taint.place, "effect");
            let (Some(key), Some(effect)) = (key, effect) else { continue };
            if !seen.insert((&key.0, effect.value)) {
                let error = key.place.error(format!("the taint {}:{} is listed twice", key.0, effect.as_ref()));
                reader.note(error.help("a node holds one taint for each key and effect"));
            }
            if index == MOST_TAINTS {
                let error = taint.place.error(format!("there are more than the limit of {MOST_TAINTS} taints"));
                reader.note(error.help("remove some"));
            }
            let value = filled(&taint.value.value).unwrap_or_default().to_owned();
            settings.taints.push(Taint { key: key.0.clone(), value, effect: effect.value });
        }
        settings
    }

    /// These settings with a node's own on top.
    pub fn overlaid(&self, own: &Self) -> Self {
        let mut merged = self.clone();
        merged.labels.extend(own.labels.clone());
        let is_overruled =
            |taint: &Taint| own.taints.iter().any(|other| other.key == taint.key && other.effect == taint.effect);
        merged.taints.retain(|taint| !is_overruled(taint));
        merged.taints.extend(own.taints.iter().cloned());
        merged
    }

    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.taints.is_empty()
    }
}

/// `k=v,k2=v2`, as the kubelet and the autoscaler take labels.
pub fn flag(labels: &Labels) -> String {
    poolctl_base::text::join(labels.iter().map(|(key, value)| format!("{key}={value}")), ",")
}

pub fn of_role(role: &str) -> String {
    format!("node-role.kubernetes.io/{role}")
}

/// A group's labels, by the way that each takes to the node.
#[derive(Default)]
pub struct Routes {
    /// Cluster API copies these from the Machine. Those of the group's roles are not among them.
    pub machine: Labels,
    /// The kubelet registers with these.
    pub kubelet: Labels,
}

/// Finds each label's way. One that neither way can carry is refused.
pub fn route(given: &Option<At<Table<LabelValue>>>, roles: &[String], reader: &mut Reader<'_>) -> Routes {
    let mut routes = Routes::default();
    for (key, value) in entries(given) {
        let role = key.strip_prefix("node-role.kubernetes.io/").filter(|role| roles.iter().any(|own| own == role));
        if let Some(role) = role {
            if !value.0.is_empty() {
                let error = value.place.error(format!("the role {role} sets this label too"));
                reader.note(error.help("keep one of the two"));
            }
        } else if is_synced(key) {
            routes.machine.insert(key.clone(), value.0.clone());
        } else if kubelet_may_set(key) {
            routes.kubelet.insert(key.clone(), value.0.clone());
        } else {
            let error = value.place.error(format!("the label {key} would stop the kubelet from starting"));
            reader.note(error.help(
                "kubernetes.io and k8s.io are reserved: use your own domain, node.kubernetes.io or node-restriction.kubernetes.io",
            ));
        }
    }
    routes
}

fn is_under(key: &str, domain: &str) -> bool {
    let before = key.split_once('/').and_then(|(prefix, _)| prefix.strip_suffix(domain));
    before.is_some_and(|before| before.is_empty() || before.ends_with('.'))
}

fn is_synced(key: &str) -> bool {
    key.starts_with("node-role.kubernetes.io/")
        || is_under(key, "node-restriction.kubernetes.io")
        || is_under(key, "node.cluster.x-k8s.io")
}

fn kubelet_may_set(key: &str) -> bool {
    let well_known = matches!(
        key.split_once('/'),
        Some(
            ("kubernetes.io", "hostname" | "arch" | "os")
                | ("beta.kubernetes.io", "arch" | "os" | "instance-type")
                | ("topology.kubernetes.io" | "failure-domain.beta.kubernetes.io", "zone" | "region")
        )
    );
    well_known
        || is_under(key, "kubelet.kubernetes.io")
        || is_under(key, "node.kubernetes.io")
        || !(is_under(key, "kubernetes.io") || is_under(key, "k8s.io"))
}
