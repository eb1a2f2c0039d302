//! A topology, taken apart into its machine owners.

use poolctl_base::yaml::{FieldPath, Node, Segment};

use super::class::Class;
use crate::k8s::state::State;
use crate::k8s::{CLUSTER_CLASS, DEPLOYMENT, MACHINE_POOL, Object, Objects, Reference, keys};
use crate::plan::scaling::Scaling;
use crate::{OwnerId, Sort, meaning};

/// The kind in the row of a control plane whose class is not known.
const SOME_CONTROL_PLANE: &str = "ControlPlane";

/// One side's view of a topology.
pub struct Topology<'a> {
    pub cluster: &'a Object,
    pub namespace: &'a str,
    /// `spec.topology`, in v1beta1's layout.
    pub spec: Node,
    pub class: Option<Class<'a>>,
    pub entries: Vec<TopologyEntry>,
    /// Variables that the Cluster doesn't give, with the defaults that a webhook stored in it earlier.
    pub stored: Node,
}

/// The control plane, or one item under `workers`.
pub struct TopologyEntry {
    pub id: OwnerId,
    pub sort: Sort,
    /// Where it stands in the Cluster.
    pub path: FieldPath,
    pub spec: Node,
    /// An annotation on it, or on one before it, holds its version back.
    pub is_held: bool,
}

impl TopologyEntry {
    pub fn scaling(&self) -> Scaling {
        Scaling::read(self.spec.get("replicas"), self.spec.at("metadata.annotations"))
    }
}

/// The list under `workers` that has the entries, or the classes, of a sort.
pub fn list_key(sort: Sort) -> &'static str {
    if sort == Sort::Pool { "machinePools" } else { "machineDeployments" }
}

impl<'a> Topology<'a> {
    /// The class and its templates are looked for in `places`, in order.
    pub fn of(cluster: &'a Object, usual_namespace: &'a str, places: &[&'a Objects]) -> Option<Self> {
        if cluster.at("spec.topology").is_empty() {
            return None;
        }
        let namespace = cluster.namespace_or(usual_namespace);
        let spec = meaning::of(cluster).at("spec.topology").clone();
        let home = spec.get("classNamespace").as_str().unwrap_or(namespace);
        let class = places.iter().find_map(|objects| objects.find(CLUSTER_CLASS, home, spec.get("class").text()));
        let class = class.map(|class| Class::new(class, home, places));
        let mut topology = Self { cluster, namespace, spec, class, entries: Vec::new(), stored: Node::default() };
        topology.add_control_plane();
        topology.add_workers(Sort::Deployment, DEPLOYMENT.kind);
        topology.add_workers(Sort::Pool, MACHINE_POOL.kind);
        Some(topology)
    }

    fn id(&self, name: &str, kind: &str) -> OwnerId {
        OwnerId {
            namespace: self.namespace.to_owned(),
            name: format!("{}-{name}", self.cluster.name),
            kind: kind.to_owned(),
        }
    }

    fn add_control_plane(&mut self) {
        let kind = match &self.class {
            Some(class) if !class.has_control_plane_machines() => return,
            Some(class) => class.control_plane_kind(),
            None => SOME_CONTROL_PLANE,
        };
        self.entries.push(TopologyEntry {
            id: self.id("control-plane", kind),
            sort: Sort::ControlPlane,
            path: FieldPath::of("spec.topology.controlPlane"),
            spec: self.spec.get("controlPlane").clone(),
            is_held: false,
        });
    }

    fn add_workers(&mut self, sort: Sort, kind: &str) {
        let list = FieldPath::of("spec.topology.workers").with(Segment::Key(list_key(sort).to_owned()));
        let mut holds_the_rest = false;
        for (index, spec) in self.spec.get("workers").get(list_key(sort)).items().iter().enumerate() {
            let annotations = spec.at("metadata.annotations");
            holds_the_rest |= annotations.has(keys::HOLD_UPGRADES);
            self.entries.push(TopologyEntry {
                id: self.id(spec.get("name").text(), kind),
                sort,
                path: list.with(Segment::Index(index)),
                spec: spec.clone(),
                is_held: holds_the_rest || annotations.has(keys::DEFER_UPGRADE),
            });
        }
    }

    /// This side's entry for the same machine owner as `other`.
    pub fn entry(&self, other: &TopologyEntry) -> Option<&TopologyEntry> {
        self.entries.iter().find(|entry| entry.sort == other.sort && entry.id.name == other.id.name)
    }

    /// The labels and annotations of an entry's owner and Machines: its class's, its own, and the controller's.
    pub fn metadata_of(&self, entry: &TopologyEntry) -> Node {
        let of_class = self.class.as_ref().and_then(|class| class.part(entry));
        let inherited = of_class.into_iter().flat_map(|part| [part.get("metadata"), part.at("template.metadata")]);
        let mut metadata = Node::map();
        for (section, map) in inherited.chain([entry.spec.get("metadata")]).flat_map(Node::entries) {
            map.entries().for_each(|(key, value)| metadata.entry(section).set(key, value.clone()));
        }
        let labels = metadata.entry("labels");
        labels.set(keys::CLUSTER_NAME, self.cluster.name.as_str());
        labels.set(keys::TOPOLOGY_OWNED, "");
        match entry.sort {
            Sort::ControlPlane => labels.set(keys::CONTROL_PLANE, ""),
            Sort::Pool => labels.set(keys::TOPOLOGY_POOL, entry.spec.get("name").clone()),
            _ => labels.set(keys::TOPOLOGY_DEPLOYMENT, entry.spec.get("name").clone()),
        }
        metadata
    }

    /// The spec of the health check that the controller makes for an entry: its own, or else its class's.
    pub fn health_check_of(&self, entry: &TopologyEntry) -> Option<Node> {
        let mut own = entry.spec.get("machineHealthCheck").clone();
        if own.remove("enable").is_some_and(|enable| enable.as_bool() == Some(false)) {
            return None;
        }
        if !own.is_empty() {
            return Some(own);
        }
        let of_class = self.class.as_ref()?.part(entry)?.get("machineHealthCheck");
        (!of_class.is_empty()).then(|| of_class.clone())
    }

    pub fn version(&self) -> &str {
        self.spec.get("version").text()
    }

    /// The object that the controller has made for an entry.
    pub fn live<'s>(&self, entry: &TopologyEntry, state: &'s State) -> Option<&'s Object> {
        if entry.sort == Sort::ControlPlane {
            let cluster = state.objects.counterpart(self.cluster, self.namespace)?;
            return Reference::at(cluster, "spec.controlPlaneRef")?.find(&state.objects, self.namespace);
        }
        let label = if entry.sort == Sort::Pool { keys::TOPOLOGY_POOL } else { keys::TOPOLOGY_DEPLOYMENT };
        state.objects.iter().find(|live| {
            live.kind == entry.id.kind
                && live.namespace_or(self.namespace) == self.namespace
                && live.at("spec.clusterName").text() == self.cluster.name
                && live.label(label) == entry.spec.get("name").as_str()
        })
    }
}
