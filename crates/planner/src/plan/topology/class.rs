//! A ClusterClass, with the templates that it names.

use poolctl_base::yaml::{Node, Value};

use super::entry::{self, TopologyEntry};
use crate::k8s::{Object, ObjectKey, Objects, Reference};
use crate::{Sort, meaning};

/// A ClusterClass, and where to find its templates.
pub struct Class<'a> {
    pub object: &'a Object,
    pub namespace: String,
    /// Its spec, in v1beta1's layout.
    pub spec: Node,
    /// Where its templates are looked for, in order.
    places: Vec<&'a Objects>,
}

/// Where a class names its templates.
const REFERENCES: [&str; 4] =
    ["infrastructure.ref", "controlPlane.ref", "controlPlane.machineInfrastructure.ref", "workers.*.*.template.*.ref"];

impl<'a> Class<'a> {
    pub fn new(object: &'a Object, namespace: &str, places: &[&'a Objects]) -> Self {
        Self {
            object,
            namespace: namespace.to_owned(),
            spec: meaning::of(object).get("spec").clone(),
            places: places.to_vec(),
        }
    }

    /// Its own key, and those of its templates.
    pub fn keys(&self) -> Vec<ObjectKey> {
        let references = REFERENCES.iter().flat_map(|pattern| self.spec.select(pattern));
        let templates = references.filter_map(|(_, node)| Some(Reference::read(node)?.key(&self.namespace)));
        templates.chain([self.object.key_in(&self.namespace)]).collect()
    }

    pub fn template(&self, reference: Reference<'_>) -> Option<&'a Object> {
        self.places.iter().find_map(|objects| reference.find(objects, &self.namespace))
    }

    pub fn has_control_plane_machines(&self) -> bool {
        !self.spec.at("controlPlane.machineInfrastructure").is_empty()
    }

    pub fn control_plane_kind(&self) -> &str {
        self.spec.at("controlPlane.ref.kind").text().trim_end_matches("Template")
    }

    /// The part of the class that an entry is made from; none if the entry names a worker class that is not there.
    pub fn part(&self, entry: &TopologyEntry) -> Option<&Node> {
        if entry.sort == Sort::ControlPlane {
            return Some(self.spec.get("controlPlane"));
        }
        let classes = self.spec.get("workers").get(entry::list_key(entry.sort)).items();
        classes.iter().find(|class| class.get("class") == entry.spec.get("class"))
    }

    /// Fills in the defaults of the class's variables, as Cluster API's webhook does.
    pub fn default_variables(&self, variables: &mut Node) {
        for variable in self.object.at("spec.variables").items() {
            let (name, schema) = (variable.get("name").text(), variable.at("schema.openAPIV3Schema"));
            if variables.has(name) || schema.has("default") {
                fill(variables.entry(name), schema);
            }
        }
    }
}

fn fill(value: &mut Node, schema: &Node) {
    if value.is_null() {
        *value = schema.get("default").clone();
    }
    if let Value::List(items) = &mut value.value {
        items.iter_mut().for_each(|item| fill(item, schema.get("items")));
    }
    let Some(map) = value.as_map_mut() else { return };
    if schema.get("additionalProperties").as_map().is_some() {
        map.values_mut().for_each(|child| fill(child, schema.get("additionalProperties")));
    }
    for (key, property) in schema.get("properties").entries() {
        if value.has(key) || property.has("default") {
            fill(value.entry(key), property);
        }
    }
}
