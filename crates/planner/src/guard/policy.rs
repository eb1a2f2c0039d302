//! The ValidatingAdmissionPolicies and their bindings: `policies.yaml`, with what each kind's [`Scope`]s add to it.

use std::sync::LazyLock;

use poolctl_base::yaml::Node;

use super::event::{Event, cel_waits_for_deletion};
use super::scope::Scope;
use super::watch::{self, API_VERSIONS, KINDS};
use crate::k8s::{CLUSTER_API, DEPLOYMENT, GroupKind};

/// What the guard does about a write without a permit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Enforcement {
    Refuse,
    Warn,
}

static OUTLINES: LazyLock<Node> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("policies.yaml")).expect("a test reads it"));

/// One of the parts that `policies.yaml` has.
pub fn outline(name: &str) -> Node {
    OUTLINES.get(name).clone()
}

/// Each policy, and then its binding. With no `namespaces` they hold in all.
pub fn policies(namespaces: &[String], enforcement: Enforcement) -> Vec<Node> {
    let mut objects = Vec::new();
    let mut add = |name: &str, spec: Node, parameters: Node| {
        let name = format!("poolctl-guard-{name}");
        let mut policy = outline("policy");
        policy.entry("metadata").set("name", name.as_str());
        policy.set("spec", spec);
        objects.extend([policy, binding(&name, parameters, namespaces, enforcement)]);
    };
    for api_version in API_VERSIONS {
        for kind in KINDS {
            add(&format!("{}-{api_version}", kind.kind.to_lowercase()), of_kind(kind, api_version), Node::default());
        }
        let mut of_namespace = with_permits(outline("namespace"));
        of_namespace.entry("paramKind").set("apiVersion", format!("{CLUSTER_API}/{api_version}"));
        add(&format!("namespace-{api_version}"), of_namespace, outline("everyCluster"));
    }
    add("class-template", of_update(outline("classTemplate"), &watch::of_template(), "true"), Node::default());
    add("deletion", with_permits(outline("deletion")), Node::default());
    add("definition", outline("definition"), Node::default());
    objects
}

fn binding(name: &str, parameters: Node, namespaces: &[String], enforcement: Enforcement) -> Node {
    let mut binding = outline("binding");
    binding.entry("metadata").set("name", name);
    let spec = binding.entry("spec");
    spec.set("policyName", name);
    spec.set("validationActions", vec![if enforcement == Enforcement::Warn { "Warn" } else { "Deny" }.into()]);
    if !parameters.is_null() {
        spec.set("paramRef", parameters);
    }
    if !namespaces.is_empty() {
        let mut by_name = outline("byName");
        by_name.set("values", strings(namespaces.iter().map(String::as_str)));
        spec.entry_at("matchResources.namespaceSelector").set("matchExpressions", vec![by_name]);
    }
    binding
}

fn strings<'a>(texts: impl IntoIterator<Item = &'a str>) -> Vec<Node> {
    texts.into_iter().map(Node::from).collect()
}

fn of_kind(kind: GroupKind<'_>, api_version: &str) -> Node {
    let singular = kind.kind.to_lowercase();
    let resource = format!("{singular}{}", if singular.ends_with('s') { "es" } else { "s" });
    let rule =
        [("apiGroups", kind.group), ("apiVersions", api_version), ("resources", &resource), ("operations", "UPDATE")];
    let rule = Node::from_entries(rule.map(|(key, only)| (key, strings([only]).into())));
    let mut spec = Node::map();
    // Each API version has its own policy, which must not be given the other's writes as well.
    spec.entry("matchConstraints").set("matchPolicy", "Exact");
    spec.entry("matchConstraints").set("resourceRules", vec![rule]);
    let rolls_by_itself = if kind == DEPLOYMENT {
        format!("!({})", cel_waits_for_deletion("dyn(object).spec"))
    } else {
        "true".to_owned()
    };
    of_update(spec, &watch::scopes(kind, api_version), &rolls_by_itself)
}

/// `spec`, with the variables that say what an update changes and all that follows from those.
fn of_update(mut spec: Node, scopes: &[Scope], rolls_by_itself: &str) -> Node {
    let mut variables = vec![variable("rollsByItself", rolls_by_itself)];
    let (mut events, mut private_events, mut public, mut private) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (index, scope) in scopes.iter().enumerate() {
        variables.push(variable(&format!("parts{index}"), &scope.parts.cel()));
        let parts = format!("variables.parts{index}");
        for event in &scope.events {
            events.push(format!("{parts}.filter(p, {})\n  .map(p, dyn(p.name + '{}'))", event.cel(), event.words()));
        }
        private_events.extend(scope.events.iter().filter(|event| event.is_private()).map(Event::words));
        for field in &scope.fields {
            if field.is_private { &mut private } else { &mut public }.push(field.cel(&parts));
        }
    }
    let private_events = private_events.iter().map(|words| format!("['{words}']")).collect();
    for (name, lists) in
        [("events", events), ("privateEvents", private_events), ("publicFields", public), ("privateFields", private)]
    {
        variables.push(variable(name, &if lists.is_empty() { "dyn([])".to_owned() } else { lists.join("\n+ ") }));
    }
    let update = outline("update");
    extend(&mut spec, "matchConditions", update.get("matchConditions").items());
    extend(&mut spec, "variables", &variables);
    extend(&mut spec, "variables", update.get("variables").items());
    with_permits(spec)
}

fn variable(name: &str, expression: &str) -> Node {
    Node::from_entries([("name", name.into()), ("expression", expression.into())])
}

/// `spec`, with the search for a permit and the refusal.
fn with_permits(mut spec: Node) -> Node {
    for (key, items) in OUTLINES.get("permits").entries() {
        extend(&mut spec, key, items.items());
    }
    spec
}

fn extend(spec: &mut Node, list: &str, more: &[Node]) {
    spec.set(list, [spec.get(list).items(), more].concat());
}
