//! What an object means to Cluster API: its fields without spelling, order, and what servers add.

mod applied;
mod layout;
mod managers;
mod spelling;

use applied::Applied;
pub use layout::reordered_flags;
pub use managers::{Managers, without_item_keys};
use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node, Segment, Value};
pub use spelling::is_respelled;

use super::facts::{self, KindFacts};
use crate::k8s::{self, KUBEADM_CONTROL_PLANE, Object, Reference, keys};

/// An empty map can be a choice, as in KubeVirt's `bridge: {}`. These mean nothing wherever they stand.
const PLAIN_MAPS: [&str; 14] = [
    "spec",
    "virtualMachineBootstrapCheck",
    "diskOffering",
    "metadata",
    "labels",
    "annotations",
    "resources",
    "limits",
    "requests",
    "nodeSelector",
    "status",
    "details",
    "customVMXKeys",
    "devices",
];

/// Labels and annotations that tools keep their own books in.
const BOOKKEEPING: [&str; 12] = [
    keys::FLUX_KUSTOMIZATION,
    keys::ARGO_TRACKING,
    keys::ARGO_INSTANCE,
    "cluster.x-k8s.io/cloned-from-",
    "clusterctl.cluster.x-k8s.io",
    keys::FLUX_PREFIX,
    "meta.helm.sh/",
    keys::POST_RENDER_PREFIX,
    "kubectl.kubernetes.io/",
    "machinedeployment.clusters.x-k8s.io/",
    "cluster.x-k8s.io/conversion-data",
    keys::MANAGED_BY,
];

/// The labels, annotations and spec of `object`, in v1beta1's layout and without defaults.
pub fn of(object: &Object) -> Node {
    let mut meaning = Node::from_entries([("spec", object.at("spec").clone())]);
    let facts = facts::of(object.group_kind());
    if let Some(facts) = facts {
        let body = meaning.entry_at(facts::body_path(&object.kind));
        if let Some(layout) = facts.versions.get(object.version()) {
            layout::relocate(body, layout);
        }
        if object.version() != "v1beta1" {
            layout::flags_as_maps(body);
        }
        drop_defaults(body, facts);
        for path in &facts.ignored {
            FieldPath::of(path).take(&mut meaning);
        }
    }
    for section in ["labels", "annotations"] {
        let own = object.at("metadata").get(section).entries();
        let own = own.filter(|(key, _)| !BOOKKEEPING.iter().any(|start| key.starts_with(start)));
        meaning.entry("metadata").set(section, Node::from_entries(own.map(|(key, value)| (key, value.clone()))));
    }
    // A kind that is not known may keep its settings beside `spec`.
    for (key, node) in
        object.data().entries().filter(|(key, _)| !["apiVersion", "kind", "metadata", "spec", "status"].contains(key))
    {
        meaning.set(key, node.clone());
    }
    if object.is_of_cluster_api() {
        drop_implied_labels(object, &mut meaning);
        shorten_references(meaning.entry("spec"));
    }
    drop_voids(&mut meaning, &mut FieldPath::default(), &|path, empty| is_choice(object, facts, path, empty));
    meaning
}

fn drop_defaults(body: &mut Node, facts: &KindFacts) {
    for (pattern, default) in facts.defaults.entries() {
        let is_default = |(path, value): &(FieldPath, &Node)| *value == default || is_respelled(path, value, default);
        let defaulted: Vec<FieldPath> =
            body.select(pattern).into_iter().filter(is_default).map(|(path, _)| path).collect();
        for path in defaulted {
            path.take(body);
        }
    }
}

/// Drops the labels that Cluster API's webhooks derive from the rest.
fn drop_implied_labels(object: &Object, meaning: &mut Node) {
    let name = Node::from(object.name.as_str());
    let implied =
        [(keys::CLUSTER_NAME, object.at("spec.clusterName")), (keys::DEPLOYMENT_NAME, &name), (keys::SET_NAME, &name)];
    for path in ["metadata.labels", "spec.selector.matchLabels", "spec.template.metadata.labels"] {
        for (key, value) in implied {
            if !value.is_null() && meaning.at(path).get(key) == value {
                meaning.entry_at(path).remove(key);
            }
        }
    }
}

/// Only the group, kind and name of a reference to one of Cluster API's objects count.
fn shorten_references(spec: &mut Node) {
    spec.walk_mut(&mut |node| {
        let Some(map) = node.as_map_mut() else { return };
        for (key, child) in map {
            let is_reference = k8s::is_template_reference(key) || matches!(key.as_str(), "controlPlaneRef" | "ref");
            if is_reference && let Some(Reference { group, kind, name }) = Reference::read(child) {
                *child = Node::from_entries([("apiGroup", group.into()), ("kind", kind.into()), ("name", name.into())]);
            } else if key == "remediationTemplate" {
                child.remove("namespace");
            }
        }
    });
}

/// Drops nulls, and lists and maps with nothing in them, except where one of those says something.
fn drop_voids(node: &mut Node, path: &mut FieldPath, is_choice: &dyn Fn(&FieldPath, &Node) -> bool) {
    match &mut node.value {
        Value::List(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                path.push(Segment::Index(index));
                drop_voids(item, path, is_choice);
                path.pop();
            }
        }
        Value::Map(map) => map.retain(|key, child| {
            if !child.is_collection() {
                return !child.is_null();
            }
            path.push(Segment::Key(key.clone()));
            drop_voids(child, path, is_choice);
            let stays = !child.is_empty() || is_choice(path, child);
            path.pop();
            stays
        }),
        _ => {}
    }
}

/// Whether the empty list or map at `path` of `object` means something other than leaving it out.
fn is_choice(object: &Object, facts: Option<&KindFacts>, path: &FieldPath, empty: &Node) -> bool {
    let key = path.last_key().unwrap_or_default();
    if empty.as_list().is_some() {
        let field = path.after(facts::body_path(&object.kind)).map(FieldPath::from);
        return facts
            .zip(field)
            .is_some_and(|(facts, field)| facts.empty_lists.iter().any(|list| field.is_within(list)));
    }
    let Some(facts) = facts else { return object.is_of_cluster_api() && !PLAIN_MAPS.contains(&key) };
    let Some(field) = path.after(facts::body_path(&object.kind)) else { return false };
    !PLAIN_MAPS.contains(&key) && facts.empty_maps.iter().any(|pattern| FieldPath::from(field).is_within(pattern))
}

/// The fields that applying `new` over `old` would change.
pub fn changes(old: &Object, new: &Object) -> Vec<FieldChange> {
    if old.data() == new.data() {
        return Vec::new();
    }
    let mut found = diff::changes(&of(old), &of(new), &is_respelled);
    if new.is(KUBEADM_CONTROL_PLANE) {
        found.extend(reordered_flags(old, new));
    }
    if old.version() != new.version() {
        found.retain(|change| !facts::is_dropped(old, &change.path) && !facts::is_dropped(new, &change.path));
    }
    if old.is_from_server() {
        let applied = Applied::of(old);
        found.retain(|change| !change.new.is_null() || applied.has(&change.path));
    }
    // Left out, the count stays as the autoscaler set it.
    if new.annotation(keys::MIN_SIZE).is_some() && new.annotation(keys::MAX_SIZE).is_some() {
        found.retain(|change| !(change.path.is("spec.replicas") && change.new.is_null()));
    }
    // A server writes out the count that a manifest leaves to the default.
    found.retain(|change| {
        !(change.path.is("spec.replicas")
            && change.new.is_null()
            && old.is_from_server()
            && change.old.as_i64() == Some(1))
    });
    found
}

/// Whether `live` is from a server, and shows that the field at `path` was never applied.
pub fn is_known_unapplied(live: &Object, path: &FieldPath) -> bool {
    live.is_from_server() && Applied::of(live).lacks(path)
}

/// Whether two templates make the same machines. Any field that only one has counts against it.
pub fn same_spec(old: &Object, new: &Object) -> bool {
    old.is(new.group_kind()) && diff::changes(of(old).get("spec"), of(new).get("spec"), &is_respelled).is_empty()
}
