//! What the facts say of an object that is edited under its old name.

use poolctl_base::yaml::diff::Change;
use poolctl_base::yaml::{FieldPath, Node};

use super::{Findings, Note};
use crate::facts::{self, Role, UnknownField};
use crate::k8s::{Object, keys};
use crate::{Action, meaning};

/// What one changed field brings about, and why where that needs saying.
pub struct Ruling {
    pub action: Action,
    pub note: Option<Note>,
}

impl From<Action> for Ruling {
    fn from(action: Action) -> Self {
        Self { action, note: None }
    }
}

impl Ruling {
    pub fn with(action: Action, note: Note) -> Self {
        Self { action, note: Some(note) }
    }

    /// For a field of `object` that nothing is known about.
    pub fn unknown(object: &Object) -> Self {
        let has_facts = facts::of(object.group_kind()).is_some();
        let kind = object.kind.clone();
        Self::with(Action::Unknown, if has_facts { Note::NoRule { kind } } else { Note::NoFacts { kind } })
    }
}

/// Judges every edit from `old` to `new`. `own` may rule on a field before the facts are asked.
pub fn judge(
    old: &Object,
    new: &Object,
    namespace: &str,
    found: &mut Findings,
    own: &mut dyn FnMut(&Change) -> Option<Ruling>,
) {
    if old.data() == new.data() {
        return;
    }
    let meaning = meaning::of(new);
    let unknown_fields = changed_unknown_fields(old, new);
    for change in meaning::changes(old, new) {
        let ruling = own(&change).unwrap_or_else(|| by_facts(new, &meaning, &change));
        // A rule about a whole map says nothing of a field that was not there when the rule was checked.
        let is_unknown_field = unknown_fields.iter().any(|(unknown, _)| change.path.starts_with(&unknown.path));
        if is_unknown_field && matches!(ruling.action, Action::Update | Action::Unknown) {
            continue;
        }
        found.rule(ruling, new.key_in(namespace), change);
    }
    for (change, note) in unknown_fields {
        found.rule(Ruling::with(Action::Unknown, note), new.key_in(namespace), change);
    }
}

/// Judges every edit by the facts alone.
pub fn judge_by_facts(old: &Object, new: &Object, namespace: &str, found: &mut Findings) {
    judge(old, new, namespace, found, &mut |_| None);
}

/// Judges the infrastructure or the hosted control plane of a Cluster.
pub fn judge_part(old: &Object, new: &Object, namespace: &str, has_pools: bool, found: &mut Findings) {
    let inherited = facts::of(new.group_kind()).map_or(&[][..], |facts| &facts.reaches_pools);
    judge(old, new, namespace, found, &mut |change| {
        let field = FieldPath::from(change.path.after("spec")?);
        let reaches_pools = has_pools && inherited.iter().any(|pattern| field.is_within(pattern));
        reaches_pools.then(|| Ruling::with(Action::Unknown, Note::ReachesPools))
    });
}

/// What the facts say of one change to `object`, whose whole new meaning is given.
pub fn by_facts(object: &Object, meaning: &Node, change: &Change) -> Ruling {
    let path = &change.path;
    if path.last_key() == Some(keys::REMEDIATE) && !change.new.is_null() {
        return Ruling::with(Action::Roll, Note::Remediates);
    }
    if path.is_within("metadata.annotations") && makes_argo_cd_recreate(change) {
        return Ruling::with(Action::Unknown, Note::Recreated);
    }
    if path.is_within("metadata") || !facts::bears_on_machines(object) {
        return Action::Update.into();
    }
    let is_flags = matches!(path.last_key(), Some("extraArgs" | "kubeletExtraArgs"));
    if is_flags && change.old.as_map().is_some() && change.new.as_list().is_some() && object.version() == "v1beta1" {
        return Ruling::with(
            Action::Blocked,
            Note::Rule("flags are a map in v1beta1, and a list only from v1beta2 on"),
        );
    }
    let facts = facts::of(object.group_kind());
    let body_path = facts::body_path(&object.kind);
    let Some(field) = path.after(body_path) else {
        if path.is_within("spec.template.metadata") {
            return facts.and_then(|facts| facts.metadata).unwrap_or(Action::Update).into();
        }
        return Ruling::unknown(object);
    };
    let Some(facts) = facts else { return Ruling::unknown(object) };
    if facts.role == Role::Harmless {
        return Action::Update.into();
    }
    let field = FieldPath::from(field);
    match facts.rules.iter().find(|rule| rule.fits(&field, change, meaning.at(body_path))) {
        Some(rule) if rule.action == Action::Unknown => match &rule.why {
            Some(why) => Ruling::with(Action::Unknown, Note::Doubt(why)),
            None => Ruling::unknown(object),
        },
        Some(rule) => Ruling { action: rule.action, note: rule.why.as_deref().map(Note::Rule) },
        None => Ruling::unknown(object),
    }
}

/// Whether a changed annotation has Argo CD delete its object and make it again.
fn makes_argo_cd_recreate(change: &Change) -> bool {
    match change.path.last_key() {
        Some(keys::ARGO_SYNC_OPTIONS) => change.new.text().contains("Force=true"),
        Some(keys::ARGO_HOOK) => !change.new.is_null(),
        _ => false,
    }
}

/// The changes to fields that the object's API version doesn't have.
pub fn changed_unknown_fields(old: &Object, new: &Object) -> Vec<(Change, Note)> {
    let Some(after) = facts::unknown_fields(new) else {
        let (old, version) = (old.api_version().into(), new.api_version().to_owned());
        let change = Change { path: FieldPath::of("apiVersion"), old, new: version.as_str().into() };
        return vec![(change, Note::UnknownVersion { kind: new.kind.clone(), version })];
    };
    let before = facts::unknown_fields(old).unwrap_or_default();
    let note = |unknown: &UnknownField, object: &Object| Note::NoSuchField {
        kind: object.kind.clone(),
        version: object.version().to_owned(),
        parent: unknown.path.parent(),
        known: unknown.known.clone(),
    };
    let mut changed = Vec::new();
    for unknown in &after {
        let earlier =
            before.iter().find(|other| other.path == unknown.path).map(|other| other.value.clone()).unwrap_or_default();
        if earlier != unknown.value {
            changed.push((
                Change { path: unknown.path.clone(), old: earlier, new: unknown.value.clone() },
                note(unknown, new),
            ));
        }
    }
    // A server that is newer than the facts may have filled a field in.
    if !old.is_from_server() {
        for unknown in before.iter().filter(|unknown| unknown.path.get(new.data()).is_null()) {
            changed.push((
                Change { path: unknown.path.clone(), old: unknown.value.clone(), new: Node::default() },
                note(unknown, old),
            ));
        }
    }
    changed
}
