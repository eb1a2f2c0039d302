//! What the guard watches in each kind. For a machine owner, that is each field that the planner's facts say rolls it.

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node};

use super::event::Event;
use super::field::Field;
use super::scope::{Parts, Scope, VARIABLES};
use crate::Action;
use crate::facts::{self, KindFacts};
use crate::k8s::{self, CLUSTER, CLUSTER_CLASS, DEPLOYMENT, GroupKind, KUBEADM_CONTROL_PLANE};
use crate::version::VersionRange;

/// The API versions that have policies.
pub const API_VERSIONS: [&str; 2] = ["v1beta1", "v1beta2"];
/// The kinds that have a policy for each of those.
pub const KINDS: [GroupKind<'static>; 4] = [DEPLOYMENT, KUBEADM_CONTROL_PLANE, CLUSTER, CLUSTER_CLASS];

/// The facts' outlines don't tell a list from a map. A list is watched as a whole.
const LISTS: [&str; 13] = [
    "bootstrapTokens",
    "env",
    "extraArgs",
    "extraEnvs",
    "extraVolumes",
    "files",
    "filesystems",
    "kubeletExtraArgs",
    "matchExpressions",
    "partitions",
    "readinessGates",
    "taints",
    "users",
];

/// All that a control plane hands to kubeadm, where secrets may be.
const KUBEADM: &str = "kubeadmConfigSpec";

/// What is watched in one of [`KINDS`] at one of [`API_VERSIONS`].
pub fn scopes(kind: GroupKind<'_>, api_version: &str) -> Vec<Scope> {
    match kind {
        CLUSTER => of_topology(api_version),
        CLUSTER_CLASS => of_class(api_version),
        _ => vec![of_owner(kind, api_version)],
    }
}

/// What is watched in a template of a class, whatever its kind.
pub fn of_template() -> Vec<Scope> {
    vec![Scope { parts: Parts::Spec, fields: Vec::new(), events: vec![Event::TemplateEdited] }]
}

fn of_owner(kind: GroupKind<'_>, api_version: &str) -> Scope {
    let facts = facts::of(kind).expect("the guard's kinds have facts");
    let events = match kind {
        DEPLOYMENT => {
            vec![Event::ScaledToZero, Event::NewSelector, Event::Resumed, Event::Remediated("template.metadata")]
        }
        _ => vec![Event::Remediated("machineTemplate.metadata")],
    };
    let mut scope = Scope { parts: Parts::Spec, fields: Vec::new(), events };
    let layout = &facts.versions[api_version];
    // A selector is judged as a whole, by an event.
    for (key, outline) in layout.fields.entries().filter(|(key, _)| *key != "selector") {
        add_rolling_fields(key, outline, facts, &layout.moves, &mut scope);
    }
    scope
}

/// Adds the fields at and under `path` whose edit rolls the owner.
fn add_rolling_fields(path: &str, outline: &'static Node, facts: &KindFacts, moves: &Node, scope: &mut Scope) {
    let first_path = in_first_layout(path, moves);
    let place = FieldPath::of(&first_path);
    let (earlier, later) = (Node::from(1), Node::from(2));
    let is_private = place.is_within(KUBEADM);
    if outline.as_map().is_some() && !place.last_key().is_some_and(|key| LISTS.contains(&key)) {
        for (key, child) in outline.entries() {
            add_rolling_fields(&format!("{path}.{key}"), child, facts, moves, scope);
        }
        if is_private && rolls(facts, &place, &earlier, &later) {
            let known = outline.entries().map(|(key, _)| key).collect();
            scope.events.push(Event::UnknownField { path: path.to_owned(), known });
        }
        return;
    }
    if !rolls(facts, &place, &earlier, &later) {
        return;
    }
    let is_harmless_to_remove = !rolls(facts, &place, &earlier, &Node::default());
    let mut field = Field { is_private, is_harmless_to_remove, ..Field::public(path, &first_path) };
    if let Some(default) = facts.defaults.get(&first_path).as_str().filter(|default| !default.is_empty()) {
        default.clone_into(&mut field.default);
    } else if place.last_key() == Some("taints") {
        // kubeadm taints a control plane's nodes unless it is given an empty list.
        "(default)".clone_into(&mut field.default);
    }
    scope.fields.push(field);
}

fn in_first_layout(path: &str, moves: &Node) -> String {
    let mut path = path.to_owned();
    for (from, to) in moves.entries() {
        if FieldPath::of(&path).is_within(from) {
            path = path.replacen(from, to.text(), 1);
        }
    }
    path
}

/// Whether the planner says `roll` for an edit of the field at `path`.
fn rolls(facts: &KindFacts, path: &FieldPath, old: &Node, new: &Node) -> bool {
    if path.parent_key().is_some_and(k8s::is_template_reference) {
        // Before v1.11 a MachineDeployment compares the rest of a reference as well.
        let is_compared = path.is_within("template") && !matches!(path.last_key(), Some("apiVersion" | "namespace"));
        return is_compared || matches!(path.last_key(), Some("apiGroup" | "kind" | "name"));
    }
    let change = FieldChange { path: path.clone(), old: old.clone(), new: new.clone() };
    // The guard doesn't know the version, so every rule counts up to the first that holds for all.
    for rule in facts.rules.iter().filter(|rule| rule.fits(path, &change, &Node::default(), &Node::default())) {
        if rule.action == Action::Roll || rule.versions == VersionRange::default() {
            return rule.action == Action::Roll;
        }
    }
    false
}

/// A public field, by its paths in each of [`API_VERSIONS`].
fn moved(paths: [&str; 2], api_version: &str) -> Field {
    Field::public(paths[usize::from(api_version != API_VERSIONS[0])], paths[0])
}

fn public(path: &str) -> Field {
    Field::public(path, path)
}

/// A policy can't see the class, so whatever its patches are meant to read counts as a roll.
fn of_topology(api_version: &str) -> Vec<Scope> {
    let of_entry = || {
        vec![Field { is_harmless_to_remove: true, ..public("rollout.after") }, Field::private("variables.overrides")]
    };
    let class =
        [["class", "classRef.name"], ["classNamespace", "classRef.namespace"]].map(|paths| moved(paths, api_version));
    let mut scopes = vec![
        Scope { parts: Parts::At("topology"), fields: [&[public("version")][..], &class].concat(), events: Vec::new() },
        Scope {
            parts: Parts::At("topology.controlPlane"),
            fields: of_entry(),
            events: vec![Event::Remediated("metadata")],
        },
    ];
    for parts in [Parts::Variables, Parts::Removed(VARIABLES)] {
        scopes.push(Scope { parts, fields: vec![Field::private("value")], events: Vec::new() });
    }
    for (list, domain) in
        [("topology.workers.machineDeployments", "failureDomain"), ("topology.workers.machinePools", "failureDomains")]
    {
        scopes.push(Scope {
            parts: Parts::Kept { list, key: "name" },
            fields: [vec![public("class"), public(domain)], of_entry()].concat(),
            events: vec![Event::ScaledToZero, Event::Resumed, Event::UpgradeReleased, Event::Remediated("metadata")],
        });
        scopes.push(Scope { parts: Parts::Removed(list), fields: Vec::new(), events: vec![Event::Removed] });
    }
    scopes
}

fn of_class(api_version: &str) -> Vec<Scope> {
    let references = |places: [[&str; 2]; 2]| {
        let mut fields = Vec::new();
        for [first, second] in places {
            for key in ["kind", "name"] {
                fields
                    .push(moved([&format!("{first}.ref.{key}"), &format!("{second}.templateRef.{key}")], api_version));
            }
        }
        fields
    };
    let fields = references([["controlPlane"; 2], ["controlPlane.machineInfrastructure"; 2]]);
    let mut scopes = vec![Scope { parts: Parts::Spec, fields, events: vec![Event::PatchesEdited] }];
    for (list, domain) in [("workers.machineDeployments", "failureDomain"), ("workers.machinePools", "failureDomains")]
    {
        let mut fields =
            references([["template.bootstrap", "bootstrap"], ["template.infrastructure", "infrastructure"]]);
        fields.push(public(domain));
        scopes.push(Scope { parts: Parts::Kept { list, key: "class" }, fields, events: Vec::new() });
    }
    scopes
}
