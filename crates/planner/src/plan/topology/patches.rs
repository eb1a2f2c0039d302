//! A ClusterClass's patches. What an extension does, or a template that fails, is set aside, with all that it depends on.

use poolctl_base::yaml::{self, Node, Value};

use super::entry::TopologyEntry;
use crate::Sort;
use crate::k8s::{Reference, api_group};

/// A template, and the machine owner that it is for; none for the Cluster's infrastructure.
pub struct PatchTarget<'a> {
    pub reference: Reference<'a>,
    pub entry: Option<&'a TopologyEntry>,
}

impl PatchTarget<'_> {
    fn is_selected_by(&self, selector: &Node) -> bool {
        if selector.get("kind").text() != self.reference.kind
            || api_group(selector.get("apiVersion").text()) != self.reference.group
        {
            return false;
        }
        let resources = selector.get("matchResources");
        let Some(entry) = self.entry else {
            return ["infrastructureCluster", "controlPlane"]
                .iter()
                .any(|key| resources.get(key).as_bool() == Some(true));
        };
        let key = match entry.sort {
            Sort::ControlPlane => return resources.get("controlPlane").as_bool() == Some(true),
            Sort::Pool => "machinePoolClass",
            _ => "machineDeploymentClass",
        };
        let fits = |name: &Node| {
            glob::Pattern::new(name.text()).is_ok_and(|pattern| pattern.matches(entry.spec.get("class").text()))
        };
        resources.get(key).get("names").items().iter().any(fits)
    }
}

/// Applies `patches` to `template`, and adds to `doubts` those that it cannot apply.
pub fn apply(patches: &Node, target: &PatchTarget<'_>, variables: &Node, template: &mut Node, doubts: &mut Node) {
    for patch in patches.items() {
        let name = patch.get("name").text();
        let condition = patch.get("enabledIf").as_str().filter(|condition| !condition.is_empty());
        let is_enabled = match condition {
            Some(condition) => evaluate(condition, variables).map(|value| value.as_bool() == Some(true)),
            None => Some(true),
        };
        if is_enabled == Some(false) {
            continue;
        }
        let mut doubt = Node::map();
        if !patch.get("external").is_empty() {
            // An extension is a program of its own, and may do anything with any variable but the counts.
            let mut read = variables.clone();
            read.remove("builtin");
            doubt.set(
                "external",
                Node::from_entries([("settings", patch.at("external.settings").clone()), ("variables", read)]),
            );
            let handler = ["generateExtension", "generatePatchesExtension"]
                .iter()
                .find_map(|key| patch.get("external").get(key).as_str());
            doubt.entry("external").set("extension", handler.unwrap_or_default());
        }
        let definitions = patch
            .get("definitions")
            .items()
            .iter()
            .filter(|definition| target.is_selected_by(definition.get("selector")));
        for (number, operation) in definitions.flat_map(|definition| definition.get("jsonPatches").items()).enumerate()
        {
            match (is_enabled, value_of(operation, variables)) {
                (Some(true), Some(value)) => operate(template, operation, value),
                _ => {
                    let inputs = [("is", operation), ("enabledIf", patch.get("enabledIf")), ("reads", variables)];
                    doubt.set(
                        &format!("operation{number}"),
                        Node::from_entries(inputs.map(|(key, node)| (key, node.clone()))),
                    );
                }
            }
        }
        if !doubt.is_empty() {
            doubts.entry("patches").set(name, doubt);
        }
    }
}

/// The value that an operation sets, if that can be worked out.
fn value_of(operation: &Node, variables: &Node) -> Option<Node> {
    if let Some(variable) = operation.at("valueFrom.variable").as_str() {
        return Some(value_at(variable, variables).clone());
    }
    match operation.at("valueFrom.template").as_str() {
        Some(template) => evaluate(template, variables),
        None => Some(operation.get("value").clone()),
    }
}

/// The value that a template prints, unless it fails.
fn evaluate(template: &str, variables: &Node) -> Option<Node> {
    yaml::load_text("", &poolctl_chart::run_plain_template(template, variables).ok()?).ok()
}

/// The value of a variable such as `image.name` or `zones[0]`.
fn value_at<'a>(name: &str, variables: &'a Node) -> &'a Node {
    let mut value = variables;
    for step in name.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        value = step.parse::<usize>().ok().and_then(|index| value.items().get(index)).unwrap_or(value.get(step));
    }
    value
}

/// One operation of a JSON patch. Maps on its way are made, as the template may not be known.
fn operate(template: &mut Node, operation: &Node, value: Node) {
    let steps: Vec<String> = operation
        .get("path")
        .text()
        .split('/')
        .skip(1)
        .map(|step| step.replace("~1", "/").replace("~0", "~"))
        .collect();
    let Some((last, parents)) = steps.split_last() else { return };
    let mut parent = template;
    for step in parents {
        parent = match step.parse::<usize>() {
            Ok(index) if index < parent.items().len() => match &mut parent.value {
                Value::List(items) => &mut items[index],
                _ => return,
            },
            _ => parent.entry(step),
        };
    }
    if last == "-" && parent.is_null() {
        parent.value = Value::List(Vec::new());
    }
    let verb = operation.get("op").text();
    let Value::List(items) = &mut parent.value else {
        if verb == "remove" {
            drop(parent.remove(last))
        } else {
            parent.set(last, value)
        }
        return;
    };
    let index = last.parse().unwrap_or(items.len()).min(items.len());
    if verb != "add" && index < items.len() {
        items.remove(index);
    }
    if verb != "remove" {
        items.insert(index, value);
    }
}
