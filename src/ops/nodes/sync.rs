//! Bringing a group's labels and taints to the Nodes that are running.

use std::collections::BTreeSet;

use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::Object;
use serde::Serialize;

use crate::render::profile::model::{NodeSettings, Pool, Taint};

/// These annotations list what poolctl set on a Node, and so what it may remove.
const OWN_LABELS: &str = "poolctl/labels";
const OWN_TAINTS: &str = "poolctl/taints";

/// One label or taint that a Node gains, loses or has changed.
#[derive(Clone, Debug, Serialize)]
pub struct NodeChange {
    /// `add`, `change` or `remove`.
    pub action: &'static str,
    /// `label` or `taint`.
    pub kind: &'static str,
    /// `key=value`, or `key=value:Effect`.
    pub value: String,
}

impl NodeChange {
    /// Whether it drives off the pods that don't tolerate it.
    pub fn evicts(&self) -> bool {
        self.action != "remove" && self.value.ends_with(":NoExecute")
    }
}

/// A change that is not made, and the controller that would undo it.
#[derive(Clone, Debug, Serialize)]
pub struct Skipped {
    #[serde(flatten)]
    pub edit: NodeChange,
    #[serde(rename = "keptBy")]
    pub kept_by: Keeper,
}

/// A controller that puts a label back to the value that it knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Keeper {
    /// From the `nodeLabels` that the machine booted with.
    Talos,
    /// From the Machine's labels.
    ClusterApi,
}

/// What one Node needs to have its group's labels and taints.
#[derive(Clone, Debug, Serialize)]
pub struct NodePlan {
    pub name: String,
    pub group: String,
    pub changes: Vec<NodeChange>,
    /// Changes that are not made, because they would be undone.
    pub skipped: Vec<Skipped>,
    /// A merge patch that the server refuses if the Node has changed since it was read.
    #[serde(skip)]
    pub patch: Option<Node>,
}

fn taint_id(key: &str, effect: &str) -> String {
    format!("{key}:{effect}")
}

fn taint_node(taint: &Taint) -> Node {
    let fields = [("key", taint.key.as_str()), ("value", &taint.value), ("effect", taint.effect.as_ref())];
    Node::from_entries(
        fields.into_iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| (key, value.into())),
    )
}

/// Each keeper lists its labels in an annotation of the Node.
fn keeper_of(node: &Object, label: &str) -> Option<Keeper> {
    let owned =
        node.annotation("talos.dev/owned-labels").and_then(|list| serde_json::from_str::<Vec<String>>(list).ok());
    if owned.is_some_and(|owned| owned.iter().any(|key| key == label)) {
        return Some(Keeper::Talos);
    }
    listed(node, "cluster.x-k8s.io/labels-from-machine").contains(label).then_some(Keeper::ClusterApi)
}

/// The entries of an annotation that has commas between them.
fn listed<'a>(node: &'a Object, annotation: &str) -> BTreeSet<&'a str> {
    node.annotation(annotation).into_iter().flat_map(|list| list.split(',')).collect()
}

/// What must change on `node` for it to have what `pool` gives it.
pub fn plan(node: &Object, pool: &Pool) -> NodePlan {
    let wanted = pool.settings.overlaid(&pool.nodes.get(&node.name).cloned().unwrap_or_default());
    let mut builder = PatchBuilder { node, changes: Vec::new(), skipped: Vec::new(), patch: Node::map() };
    builder.labels(&wanted);
    builder.taints(&wanted.taints);
    let PatchBuilder { changes, skipped, mut patch, .. } = builder;
    let patch = if patch.is_empty() {
        None
    } else {
        *patch.entry_at("metadata.resourceVersion") = node.at("metadata.resourceVersion").clone();
        Some(patch)
    };
    NodePlan { name: node.name.clone(), group: pool.name.clone(), changes, skipped, patch }
}

/// A Node's plan while it is being made.
struct PatchBuilder<'a> {
    node: &'a Object,
    changes: Vec<NodeChange>,
    skipped: Vec<Skipped>,
    patch: Node,
}

impl PatchBuilder<'_> {
    fn labels(&mut self, wanted: &NodeSettings) {
        let node = self.node;
        let mut own: BTreeSet<&str> = wanted.labels.keys().map(String::as_str).collect();
        for (key, value) in &wanted.labels {
            let action = match node.label(key) {
                Some(live) if live == value => continue,
                Some(_) => "change",
                None => "add",
            };
            self.label(
                NodeChange { action, kind: "label", value: format!("{key}={value}") },
                key,
                value.as_str().into(),
            );
        }
        for key in listed(node, OWN_LABELS).into_iter().filter(|key| !wanted.labels.contains_key(*key)) {
            let Some(value) = node.label(key) else { continue };
            self.label(
                NodeChange { action: "remove", kind: "label", value: format!("{key}={value}") },
                key,
                Node::default(),
            );
            // A label that could not be removed stays on record, so that the next run reports it too.
            if keeper_of(node, key).is_some() {
                own.insert(key);
            }
        }
        self.record(OWN_LABELS, text::join(own, ","));
    }

    /// Sets a label, or removes it with null, unless that would not last.
    fn label(&mut self, edit: NodeChange, key: &str, value: Node) {
        match keeper_of(self.node, key) {
            Some(kept_by) => self.skipped.push(Skipped { edit, kept_by }),
            None => {
                self.changes.push(edit);
                self.patch.entry_at("metadata.labels").set(key, value);
            }
        }
    }

    /// The list is written whole, so other controllers' taints are carried over as they are.
    fn taints(&mut self, wanted: &[Taint]) {
        let live_id = |taint: &Node| taint_id(taint.get("key").text(), taint.get("effect").text());
        let wanted_id = |taint: &Taint| taint_id(&taint.key, taint.effect.as_ref());
        let (own, live) = (listed(self.node, OWN_TAINTS), self.node.at("spec.taints").items());
        let mut note = |action, value| self.changes.push(NodeChange { action, kind: "taint", value });
        let mut merged = Vec::new();
        for taint in live {
            let id = live_id(taint);
            match wanted.iter().find(|wanted| wanted_id(wanted) == id) {
                Some(wanted) if wanted.value != taint.get("value").text() => {
                    note("change", wanted.to_string());
                    merged.push(taint_node(wanted));
                }
                None if own.contains(id.as_str()) => note("remove", id),
                _ => merged.push(taint.clone()),
            }
        }
        for taint in wanted {
            if !live.iter().any(|live| live_id(live) == wanted_id(taint)) {
                note("add", taint.to_string());
                merged.push(taint_node(taint));
            }
        }
        if merged != live {
            *self.patch.entry_at("spec.taints") = merged.into();
        }
        self.record(OWN_TAINTS, text::join(wanted.iter().map(wanted_id), ","));
    }

    fn record(&mut self, annotation: &str, list: String) {
        if self.node.annotation(annotation).unwrap_or_default() != list {
            let value = if list.is_empty() { Node::default() } else { list.into() };
            self.patch.entry_at("metadata.annotations").set(annotation, value);
        }
    }
}
