//! Which MachineHealthCheck watches an owner's machines.

use std::collections::HashMap;

use poolctl_base::yaml::Node;

use crate::k8s::{HEALTH_CHECK, Object, Objects, keys};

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
            if let Some((key, value)) = selector(check).entries().min_by_key(|(key, _)| *key == keys::CLUSTER_NAME) {
                checks.entry([check.namespace_or(usual_namespace), key, value.text()]).or_default().push(check);
            }
        }
        Self { objects, by_label: checks }
    }

    pub fn of(&self, owner: &Object, namespace: &str) -> Option<&'a Object> {
        self.objects.find(HEALTH_CHECK, namespace, &owner.name).or_else(|| self.selecting(owner, namespace))
    }

    fn selecting(&self, owner: &Object, namespace: &str) -> Option<&'a Object> {
        let labels = machine_labels(owner);
        for (key, value) in labels.entries() {
            for check in self.by_label.get(&[namespace, key, value.text()]).into_iter().flatten() {
                let is_same_cluster = check.at("spec.clusterName") == owner.at("spec.clusterName");
                if is_same_cluster && selector(check).entries().all(|(key, value)| labels.get(key) == value) {
                    return Some(check);
                }
            }
        }
        None
    }
}

fn selector(check: &Object) -> &Node {
    check.at("spec.selector.matchLabels")
}

/// The labels of an owner's Machines, with the two that Cluster API adds.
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
