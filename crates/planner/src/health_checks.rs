//! Which MachineHealthCheck watches an owner's machines.

use std::collections::HashMap;

use poolctl_base::yaml::Node;

use crate::k8s::{HEALTH_CHECK, Object, Objects, keys};
use crate::{MachineOwner, Sort};

/// The MachineHealthChecks of one side.
pub struct HealthChecks<'a> {
    objects: &'a Objects,
    /// Each one, under its namespace and the most telling label and value that it selects by.
    by_label: HashMap<[&'a str; 3], Vec<&'a Object>>,
}

impl<'a> HealthChecks<'a> {
    pub fn new(objects: &'a Objects, usual_namespace: &'a str) -> Self {
        let mut checks: HashMap<_, Vec<&Object>> = HashMap::new();
        for check in objects.iter().filter(|object| object.is(HEALTH_CHECK) && !object.is_hook()) {
            let telling = selector(check).entries().min_by_key(|(key, _)| *key == keys::CLUSTER_NAME);
            let (key, value) = telling.map_or(("", ""), |(key, value)| (key, value.text()));
            checks.entry([check.namespace_or(usual_namespace), key, value]).or_default().push(check);
        }
        Self { objects, by_label: checks }
    }

    pub fn of(&self, owner: &Object, namespace: &str) -> Option<&'a Object> {
        let selecting = || self.selecting(&machine_labels(owner), namespace).into_iter().next();
        self.objects.find(HEALTH_CHECK, namespace, &owner.name).or_else(selecting)
    }

    /// Every check that selects the Machines with these `labels`.
    pub fn selecting(&self, labels: &Node, namespace: &str) -> Vec<&'a Object> {
        let mut found = Vec::new();
        for (key, value) in labels.entries().map(|(key, value)| (key, value.text())).chain([("", "")]) {
            for check in self.by_label.get(&[namespace, key, value]).into_iter().flatten() {
                let is_same_cluster = check.at("spec.clusterName") == labels.get(keys::CLUSTER_NAME);
                if is_same_cluster && selects(check.at("spec.selector"), labels) {
                    found.push(*check);
                }
            }
        }
        found
    }
}

fn selector(check: &Object) -> &Node {
    check.at("spec.selector.matchLabels")
}

/// The labels and annotations of an owner's Machines, with the labels that Cluster API adds.
pub fn machine_metadata(owner: &MachineOwner<'_>) -> Node {
    let (path, name_label) = match owner.sort {
        Sort::Deployment => ("spec.template.metadata", Some(keys::DEPLOYMENT_NAME)),
        Sort::Set => ("spec.template.metadata", Some(keys::SET_NAME)),
        Sort::Pool => ("spec.template.metadata", Some(keys::POOL_NAME)),
        Sort::ControlPlane => ("spec.machineTemplate.metadata", Some(keys::CONTROL_PLANE_NAME)),
        Sort::Machine => ("metadata", None),
    };
    let own = |key| (key, owner.object.at(path).get(key).clone());
    let mut metadata = Node::from_entries([own("labels"), own("annotations")]);
    let labels = metadata.entry("labels");
    labels.set(keys::CLUSTER_NAME, owner.cluster);
    if let Some(key) = name_label {
        labels.set(key, owner.object.name.as_str());
    }
    if owner.sort == Sort::ControlPlane {
        labels.set(keys::CONTROL_PLANE, "");
    }
    metadata
}

/// The labels of a MachineDeployment's Machines, with the two that Cluster API adds.
pub fn machine_labels(owner: &Object) -> Node {
    let mut labels = Node::from_entries([(keys::DEPLOYMENT_NAME, owner.name.as_str().into())]);
    labels.set(keys::CLUSTER_NAME, owner.at("spec.clusterName").clone());
    for (key, value) in owner.at("spec.template.metadata.labels").entries() {
        labels.set(key, value.clone());
    }
    labels
}

/// Whether a label selector matches `labels`.
pub fn selects(selector: &Node, labels: &Node) -> bool {
    let holds = |expression: &Node| {
        let value = labels.get(expression.get("key").text());
        let is_listed = expression.get("values").items().contains(value);
        match expression.get("operator").text() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => !value.is_null(),
            "DoesNotExist" => value.is_null(),
            _ => false,
        }
    };
    selector.get("matchLabels").entries().all(|(key, value)| labels.get(key) == value)
        && selector.get("matchExpressions").items().iter().all(holds)
}
