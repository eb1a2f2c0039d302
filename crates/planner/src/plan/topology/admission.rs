//! What the Cluster's webhook refuses of a topology once it has looked at the class.

use poolctl_base::text;
use poolctl_base::yaml::Node;
use serde_json::Value;

use super::class::Class;
use super::entry::Topology;
use super::patched::{by_name, variables};
use crate::Sort;
use crate::k8s::{keys, sealed};
use crate::plan::{Findings, Note};

/// Refuses the Cluster for what is wrong with `after`, and was not with `before`.
pub fn check(before: Option<&Topology<'_>>, after: &Topology<'_>, found: &mut Findings) {
    let class_data = |topology: &Topology<'_>| topology.class.as_ref().map(|class| class.object.data().clone());
    if before.is_some_and(|before| before.spec == after.spec && class_data(before) == class_data(after)) {
        return;
    }
    let earlier = before.map(faults).unwrap_or_default();
    for why in faults(after).into_iter().filter(|fault| !earlier.contains(fault)) {
        let object = after.cluster.key_in(after.namespace);
        found.refuse(object.clone(), Note::Refused { object, why }, |_| false);
    }
}

fn faults(topology: &Topology<'_>) -> Vec<String> {
    let mut found = Vec::new();
    for entry in &topology.entries {
        let metadata = topology.metadata_of(entry);
        let is_autoscaled = [keys::MIN_SIZE, keys::MAX_SIZE].iter().any(|key| metadata.get("annotations").has(key));
        if entry.sort == Sort::Deployment && is_autoscaled && entry.spec.has("replicas") {
            found.push(format!("{} cannot have replicas beside the autoscaler's bounds", text::brief(&entry.id.name)));
        }
        let Some(class) = &topology.class else { continue };
        if class.part(entry).is_none() {
            found.push(format!("its class has no worker class for {}", text::brief(&entry.id.name)));
        }
        if entry.spec.at("machineHealthCheck.enable").as_bool() == Some(true)
            && topology.health_check_of(entry).is_none()
        {
            found.push(format!("{} enables a health check that nothing defines", text::brief(&entry.id.name)));
        }
    }
    if let Some(class) = &topology.class {
        found.extend(faults_of_variables(topology, class));
    }
    found
}

fn faults_of_variables(topology: &Topology<'_>, class: &Class<'_>) -> Vec<String> {
    let definitions = class.object.at("spec.variables").items();
    let own = variables(topology, None);
    let mut found = Vec::new();
    for definition in definitions.iter().filter(|definition| definition.get("required").as_bool() == Some(true)) {
        if !own.has(definition.get("name").text()) {
            found.push(format!("its class requires the variable {}", text::brief(definition.get("name").text())));
        }
    }
    // An extension can define more variables.
    let is_open = !class.spec.select("patches.*.external.discoverVariablesExtension").is_empty();
    let overrides = topology.entries.iter().map(|entry| {
        let mut overrides = by_name(entry.path.get(topology.cluster.data()).at("variables.overrides"));
        class.default_variables(&mut overrides);
        overrides
    });
    for given in [own].into_iter().chain(overrides) {
        for (name, value) in given.entries() {
            match definitions.iter().find(|definition| definition.get("name").text() == name) {
                None if is_open => {}
                None => found.push(format!("its class does not define the variable {}", text::brief(name))),
                Some(definition) if fits(value, definition.at("schema.openAPIV3Schema")) != Some(false) => {}
                Some(_) => {
                    found.push(format!("the variable {} does not fit its schema in the class", text::brief(name)))
                }
            }
        }
    }
    found
}

/// Whether `value` fits an OpenAPI schema, apart from its CEL rules; none if that cannot be told.
fn fits(value: &Node, schema: &Node) -> Option<bool> {
    const ADDRESS: &str = "file:///variable.json";
    let json = serde_json::to_value(value).ok()?;
    if sealed::has_sealed(value) || sealed::has_sealed(schema) || json.to_string().contains("${") {
        return None;
    }
    let mut schema = serde_json::to_value(schema).ok()?;
    close(&mut schema);
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    // OpenAPI's dialect is nearest to this one.
    compiler.set_default_draft(boon::Draft::V4);
    compiler.add_resource(ADDRESS, schema).ok()?;
    let root = compiler.compile(ADDRESS, &mut schemas).ok()?;
    Some(schemas.validate(&json, root).is_ok())
}

/// Cluster API refuses a field that a schema doesn't name, where JSON Schema would let it pass.
fn close(schema: &mut Value) {
    let Some(rules) = schema.as_object_mut() else { return };
    rules.remove("format");
    if rules.contains_key("properties") && !rules.contains_key("x-kubernetes-preserve-unknown-fields") {
        rules.entry("additionalProperties").or_insert(false.into());
    }
    for (key, child) in rules {
        match (key.as_str(), child) {
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(close),
            ("items" | "additionalProperties", child) => close(child),
            _ => {}
        }
    }
}
