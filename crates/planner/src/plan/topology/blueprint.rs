//! The templates that a topology's controller would make for one machine owner.

use poolctl_base::yaml::Node;

use super::class::Class;
use super::entry::{Topology, TopologyEntry};
use super::patches::{self, PatchTarget};
use crate::Sort;
use crate::k8s::{Object, Reference};

/// One template of a class, with the class's patches applied.
pub struct PatchedTemplate {
    pub template: Object,
    /// The template was found. If not, only what the patches put in it is known.
    pub is_whole: bool,
    /// Whatever else it depends on: patches that could not be applied here, with the variables that they read.
    pub doubts: Node,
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

/// The built-in variables that can change. The others are names, which stay as they are.
fn builtin(topology: &Topology<'_>, entry: Option<&TopologyEntry>, version: &str) -> Node {
    let mut builtin = Node::map();
    *builtin.entry_at("cluster.topology.version") = version.into();
    *builtin.entry_at("cluster.topology.class") = topology.spec.get("class").clone();
    *builtin.entry_at("cluster.topology.classRef.name") = topology.spec.get("class").clone();
    let network = topology.cluster.at("spec.clusterNetwork");
    for (key, from) in
        [("serviceDomain", "serviceDomain"), ("services", "services.cidrBlocks"), ("pods", "pods.cidrBlocks")]
    {
        builtin.entry_at("cluster.network").set(key, network.at(from).clone());
    }
    let metadata = crate::meaning::of(topology.cluster).get("metadata").clone();
    *builtin.entry_at("cluster.metadata") = metadata;
    if let Some(entry) = entry {
        let own = builtin.entry(match entry.sort {
            Sort::ControlPlane => "controlPlane",
            Sort::Pool => "machinePool",
            _ => "machineDeployment",
        });
        own.set("version", version);
        for key in ["replicas", "class", "metadata"] {
            own.set(key, entry.spec.get(key).clone());
        }
    }
    builtin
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
        patches::apply(
            class.object.at("spec.patches"),
            &PatchTarget { reference, entry },
            &variables,
            &mut data,
            &mut doubts,
        );
        // What a server added to the template's metadata says nothing about the copy that is made of it.
        data.set("metadata", Node::from_entries([("name", reference.name.into())]));
        Some(Self { template: Object::parsed(data, ""), is_whole: found.is_some(), doubts })
    }

    /// The object that is made from the template of a control plane or of a cluster's infrastructure.
    pub fn instance(&self) -> Object {
        let mut data = self.template.data().clone();
        data.set("kind", self.template.kind.trim_end_matches("Template"));
        data.set("spec", self.template.at("spec.template.spec").clone());
        Object::parsed(data, "")
    }
}
