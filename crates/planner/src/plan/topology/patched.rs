//! The templates that a topology's controller would make for one machine owner.

use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{FieldPath, Node, diff};

use super::class::Class;
use super::entry::{Topology, TopologyEntry};
use super::patches::{self, PatchTarget};
use crate::Sort;
use crate::k8s::{Object, Reference, keys};
use crate::secrets::Secrets;

/// One template of a class, with the class's patches applied.
pub struct PatchedTemplate {
    pub template: Object,
    /// The template was found. If not, only what the patches put in it is known.
    pub is_whole: bool,
    /// Whatever else it depends on: patches that could not be applied here, with the variables that they read.
    pub doubts: Node,
    /// The values in it that a secret variable has gone into.
    secrets: Vec<Node>,
}

/// A list of names and values as a map.
pub fn by_name(variables: &Node) -> Node {
    Node::from_entries(
        variables.items().iter().map(|variable| (variable.get("name").text(), variable.get("value").clone())),
    )
}

/// The variables that an entry's patches see, without the built-in ones. With no entry, the Cluster's own.
pub fn variables(topology: &Topology<'_>, entry: Option<&TopologyEntry>) -> Node {
    // The Cluster's own text is read, as an empty list or map in a variable counts.
    let mut variables = by_name(topology.cluster.at("spec.topology.variables"));
    for (name, value) in topology.stored.entries() {
        variables.set(name, value.clone());
    }
    if let Some(entry) = entry {
        for (name, value) in by_name(entry.path.get(topology.cluster.data()).at("variables.overrides")).entries() {
            variables.set(name, value.clone());
        }
    }
    if let Some(class) = &topology.class {
        class.default_variables(&mut variables);
    }
    variables
}

/// The variables that have their old class's default, which the new class changes, and that the new Cluster leaves out.
pub fn outdated_defaults(before: &Topology<'_>, after: &Topology<'_>) -> Node {
    let (mut old_defaults, mut outdated) = (Node::map(), Node::map());
    if let Some(class) = &before.class {
        class.default_variables(&mut old_defaults);
    }
    let (old, new) = (variables(before, None), variables(after, None));
    let given = by_name(after.cluster.at("spec.topology.variables"));
    for (name, value) in old_defaults.entries() {
        if !given.has(name) && old.get(name) == value && new.has(name) && new.get(name) != value {
            outdated.set(name, value.clone());
        }
    }
    outdated
}

/// The built-in variables. A name that the controller draws stays as it is, so a stand-in serves for it.
fn builtin(topology: &Topology<'_>, entry: Option<&TopologyEntry>, version: &str) -> Node {
    let (cluster, class) = (topology.cluster, topology.spec.get("class").text());
    let class_namespace = topology.spec.get("classNamespace").as_str().unwrap_or(topology.namespace);
    let mut builtin = Node::map();
    for (path, text) in [
        ("name", cluster.name.as_str()),
        ("namespace", topology.namespace),
        ("uid", "uid"),
        ("topology.version", version),
        ("topology.class", class),
        ("topology.classNamespace", class_namespace),
        ("topology.classRef.name", class),
        ("topology.classRef.namespace", class_namespace),
    ] {
        *builtin.entry("cluster").entry_at(path) = text.into();
    }
    for (key, from) in
        [("serviceDomain", "serviceDomain"), ("services", "services.cidrBlocks"), ("pods", "pods.cidrBlocks")]
    {
        let value = cluster.at("spec.clusterNetwork").at(from);
        if !value.is_null() {
            builtin.entry_at("cluster.network").set(key, value.clone());
        }
    }
    let metadata = builtin.entry_at("cluster.metadata");
    *metadata = crate::meaning::of(cluster).get("metadata").clone();
    metadata.entry("labels").set(keys::CLUSTER_NAME, cluster.name.as_str());
    metadata.entry("labels").set(keys::TOPOLOGY_OWNED, "");
    // The controller keeps its own books here.
    metadata.entry("annotations").make_map().retain(|key, _| !key.contains(".internal.cluster.x-k8s.io/"));
    if let Some(entry) = entry {
        let (key, own) = builtin_of_entry(topology, entry, version);
        builtin.set(key, own);
    }
    builtin
}

fn builtin_of_entry(topology: &Topology<'_>, entry: &TopologyEntry, version: &str) -> (&'static str, Node) {
    let name = Node::from(entry.id.name.as_str());
    let mut own = Node::from_entries([
        ("version", version.into()),
        ("name", name.clone()),
        ("metadata", topology.metadata_of(entry)),
    ]);
    if entry.spec.has("replicas") {
        own.set("replicas", entry.spec.get("replicas").clone());
    }
    if entry.sort == Sort::ControlPlane {
        *own.entry_at("machineTemplate.infrastructureRef.name") = name;
        return ("controlPlane", own);
    }
    own.set("class", entry.spec.get("class").clone());
    own.set("topologyName", entry.spec.get("name").clone());
    *own.entry_at("bootstrap.configRef.name") = name.clone();
    *own.entry_at("infrastructureRef.name") = name;
    (if entry.sort == Sort::Pool { "machinePool" } else { "machineDeployment" }, own)
}

impl PatchedTemplate {
    /// The template that the reference `node` of `class` names, for an entry or for the Cluster itself.
    /// Both sides are made for one `version`, so that only other changes show. `found` is the template, if it is known.
    pub fn of(
        topology: &Topology<'_>,
        class: &Class<'_>,
        entry: Option<&TopologyEntry>,
        node: &Node,
        found: Option<&Object>,
        version: &str,
    ) -> Option<Self> {
        let reference = Reference::read(node)?;
        let mut doubts = Node::map();
        let mut data = match found {
            Some(template) => template.data().clone(),
            None => {
                doubts.set("template", reference.name);
                let api_version = format!("{}/", reference.group);
                let mut data =
                    Node::from_entries([("apiVersion", api_version.into()), ("kind", reference.kind.into())]);
                *data.entry_at("metadata.name") = reference.name.into();
                data
            }
        };
        let mut variables = variables(topology, entry);
        variables.set("builtin", builtin(topology, entry, version));
        let (patches, target) = (class.object.at("spec.patches"), PatchTarget { reference, entry });
        let mut unlike = data.clone();
        patches::apply(patches, &target, &variables, &mut data, &mut doubts);
        // Whatever comes out otherwise with other secrets is made from one.
        let mut secrets = Vec::new();
        if Secrets::of_values().hide(&FieldPath::default(), &mut variables) {
            patches::apply(patches, &target, &variables, &mut unlike, &mut Node::map());
            for mut change in diff::exact(&data, &unlike) {
                change.old.walk_mut(&mut |node| secrets.extend(node.as_str().map(Node::from)));
            }
        }
        // What a server added to the template's metadata says nothing about the copy that is made of it.
        data.set("metadata", Node::from_entries([("name", reference.name.into())]));
        Some(Self { template: Object::parsed(data, ""), is_whole: found.is_some(), doubts, secrets })
    }

    /// Hides in `value` whatever the patches made from a secret variable.
    pub fn hide_secrets(&self, value: &mut Node) {
        value.walk_mut(&mut |node| {
            if self.secrets.contains(node) {
                *node = HIDDEN.into();
            }
        });
    }

    /// The object that is made from the template of a control plane or of a cluster's infrastructure.
    pub fn instance(&self) -> Object {
        let mut data = self.template.data().clone();
        data.set("kind", self.template.kind.trim_end_matches("Template"));
        data.set("spec", self.template.at("spec.template.spec").clone());
        Object::parsed(data, "")
    }
}
