//! What the webhook of a ClusterClass refuses of its patches.

use poolctl_base::yaml::{FieldPath, Node};

use super::Violation;

/// `spec` is in v1beta1's layout.
pub fn check_patches(spec: &Node) -> Vec<Violation> {
    let mut found = Vec::new();
    let mut refuse =
        |path: &FieldPath, predicate| found.push(Violation::new(&FieldPath::of("spec").join(path), predicate));
    for (path, selector) in spec.select("patches.*.definitions.*.selector") {
        if !selects_templates(selector, spec) {
            refuse(&path, "matches no template of the class");
        }
    }
    for (path, operation) in spec.select("patches.*.definitions.*.jsonPatches.*") {
        if !operation.get("path").text().starts_with("/spec/") {
            refuse(&path, "may change only what is under /spec/");
        }
        if operation.at("valueFrom.variable").as_str().is_some_and(|name| !is_defined(name, spec)) {
            refuse(&path, "reads a variable that the class does not define");
        }
    }
    found
}

fn is_defined(variable: &str, spec: &Node) -> bool {
    let name = variable.split(['.', '[']).next().unwrap_or_default();
    name == "builtin" || spec.get("variables").items().iter().any(|defined| defined.get("name").text() == name)
}

/// Whether everything that `selector` names has a template of its kind.
fn selects_templates(selector: &Node, spec: &Node) -> bool {
    let has_kind = |part: &Node, references: &[&str]| {
        references.iter().any(|reference| part.at(reference).get("kind") == selector.get("kind"))
    };
    let resources = selector.get("matchResources");
    let is_asked = |key| resources.get(key).as_bool() == Some(true);
    if is_asked("infrastructureCluster") && !has_kind(spec, &["infrastructure.ref"]) {
        return false;
    }
    if is_asked("controlPlane") && !has_kind(spec.get("controlPlane"), &["ref", "machineInfrastructure.ref"]) {
        return false;
    }
    for (key, list) in [("machineDeploymentClass", "machineDeployments"), ("machinePoolClass", "machinePools")] {
        for name in resources.get(key).get("names").items() {
            let Ok(pattern) = glob::Pattern::new(name.text()) else { return false };
            let is_selected = |class: &Node| {
                pattern.matches(class.get("class").text())
                    && has_kind(class.get("template"), &["bootstrap.ref", "infrastructure.ref"])
            };
            if !spec.get("workers").get(list).items().iter().any(is_selected) {
                return false;
            }
        }
    }
    true
}
