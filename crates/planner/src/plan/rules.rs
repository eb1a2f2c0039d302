//! What the facts say of an object that is edited under its old name.

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node};

use super::{Comparison, Findings, Note};
use crate::facts::{self, KindFacts, Role, UnknownField};
use crate::k8s::{Object, keys};
use crate::{Action, meaning};

/// What one changed field brings about, and why where that needs saying.
pub struct Ruling {
    pub action: Action,
    pub notes: Vec<Note>,
}

impl From<Action> for Ruling {
    fn from(action: Action) -> Self {
        Self { action, notes: Vec::new() }
    }
}

impl Ruling {
    pub fn with(action: Action, note: Note) -> Self {
        Self { action, notes: vec![note] }
    }

    /// For a field of `object` that nothing is known about.
    pub fn unknown(object: &Object) -> Self {
        let has_facts = facts::of(object.group_kind()).is_some();
        let kind = object.kind.clone();
        Self::with(Action::Unknown, if has_facts { Note::NoRule { kind } } else { Note::NoFacts { kind } })
    }
}

/// An object that is edited, with what it means before and after.
pub struct Edit<'a> {
    pub object: &'a Object,
    pub old: Node,
    pub new: Node,
}

/// Rules on a field before the facts are asked.
pub type OwnRules<'a> = &'a dyn Fn(&Edit<'_>, &FieldChange) -> Option<Ruling>;

impl Comparison<'_> {
    /// Judges every edit from `old` to `new`.
    pub fn judge(&self, old: &Object, new: &Object, namespace: &str, found: &mut Findings, own: OwnRules<'_>) {
        if old.data() == new.data() {
            return;
        }
        let edit = Edit { object: new, old: meaning::of(old), new: meaning::of(new) };
        let doubtful = self.changed_unknown_fields(old, new);
        let misspelt = self.misspelt_fields(new);
        for change in meaning::changes(old, new) {
            if misspelt.iter().any(|field| change.path.starts_with(&field.path)) {
                continue;
            }
            let ruling = own(&edit, &change).unwrap_or_else(|| self.by_facts(&edit, &change));
            // A rule about a whole map says nothing of a field that was not there when the rule was checked.
            let is_doubtful = doubtful.iter().any(|(unknown, _)| change.path.starts_with(&unknown.path));
            if is_doubtful && matches!(ruling.action, Action::Update | Action::Unknown) {
                continue;
            }
            if ruling.action == Action::Blocked {
                found.refused.insert(new.key_in(namespace));
            }
            found.rule(ruling, new.key_in(namespace), change);
        }
        for (change, note) in doubtful {
            found.rule(Ruling::with(Action::Unknown, note), new.key_in(namespace), change);
        }
    }

    /// Judges every edit by the facts alone.
    pub fn judge_by_facts(&self, old: &Object, new: &Object, namespace: &str, found: &mut Findings) {
        self.judge(old, new, namespace, found, &|_, _| None);
    }

    /// Judges the infrastructure or the hosted control plane of a Cluster.
    pub fn judge_part(&self, old: &Object, new: &Object, namespace: &str, has_pools: bool, found: &mut Findings) {
        let inherited = facts::of(new.group_kind()).map_or(&[][..], |facts| &facts.reaches_pools);
        self.judge(old, new, namespace, found, &|_, change| {
            let field = FieldPath::from(change.path.after("spec")?);
            let reaches_pools = has_pools && inherited.iter().any(|pattern| field.is_within(pattern));
            reaches_pools.then(|| Ruling::with(Action::Unknown, Note::ReachesPools))
        });
    }

    /// What the facts say of one change.
    pub fn by_facts(&self, edit: &Edit<'_>, change: &FieldChange) -> Ruling {
        let (object, path) = (edit.object, &change.path);
        if path.is_within("metadata.annotations") && makes_argo_cd_recreate(change) {
            return Ruling::with(Action::Unknown, Note::Recreated);
        }
        if path.is_within("metadata") || !facts::bears_on_machines(object) {
            return Action::Update.into();
        }
        let facts = facts::of(object.group_kind());
        let Some(field) = path.after(facts::body_path(&object.kind)) else {
            if !path.is_within("spec.template.metadata") {
                return Ruling::unknown(object);
            }
            let holds =
                |facts: &&KindFacts| self.providers.is_within(&facts.provider, facts.metadata_versions) != Some(false);
            return facts.filter(holds).and_then(|facts| facts.metadata).unwrap_or(Action::Update).into();
        };
        match facts {
            None => Ruling::unknown(object),
            Some(facts) if facts.role == Role::Harmless => Action::Update.into(),
            Some(facts) => self.by_rules(facts, edit, &FieldPath::from(field), change),
        }
    }

    /// The first rule that fits counts. Where that depends on a version that is not known, the worst one does.
    fn by_rules(&self, facts: &'static KindFacts, edit: &Edit<'_>, field: &FieldPath, change: &FieldChange) -> Ruling {
        let body = facts::body_path(&edit.object.kind);
        let mut possible = Vec::new();
        let mut settled = Ruling::unknown(edit.object);
        for rule in facts.rules.iter().filter(|rule| rule.fits(field, change, edit.old.at(body), edit.new.at(body))) {
            let ruling = match (rule.action, &rule.why) {
                (Action::Unknown, Some(why)) => Ruling::with(Action::Unknown, Note::Doubt(why)),
                (Action::Unknown, None) => Ruling::unknown(edit.object),
                (action, Some(why)) => Ruling::with(action, Note::Rule(why)),
                (action, None) => action.into(),
            };
            match self.providers.is_within(&facts.provider, rule.versions) {
                Some(false) => {}
                None => possible.push(ruling),
                Some(true) => {
                    settled = ruling;
                    break;
                }
            }
        }
        let versions_differ = possible.iter().any(|other| other.action != settled.action);
        let mut worst = possible
            .into_iter()
            .filter(|other| other.action > settled.action)
            .max_by_key(|other| other.action)
            .unwrap_or(settled);
        if versions_differ {
            worst.notes.push(Note::DependsOnVersion(&facts.provider));
        }
        if let Some(version) = self.providers.version(&facts.provider).filter(|known| !facts.holds_for.contains(*known))
        {
            worst.notes.push(Note::UncheckedVersion { provider: &facts.provider, version: version.to_string() });
        }
        worst
    }

    /// The changes to fields that the object's API version doesn't have, and that a later release may.
    pub fn changed_unknown_fields(&self, old: &Object, new: &Object) -> Vec<(FieldChange, Note)> {
        let mut changed = changed_unknown_fields(old, new);
        if !changed.is_empty() {
            let misspelt: Vec<UnknownField> =
                [old, new].into_iter().flat_map(|side| self.misspelt_fields(side)).collect();
            changed.retain(|(change, _)| !misspelt.iter().any(|field| field.path == change.path));
        }
        changed
    }
}

/// Whether a changed annotation has Argo CD delete its object and make it again.
fn makes_argo_cd_recreate(change: &FieldChange) -> bool {
    match change.path.last_key() {
        Some(keys::ARGO_SYNC_OPTIONS) => change.new.text().contains("Force=true"),
        Some(keys::ARGO_HOOK) => !change.new.is_null(),
        _ => false,
    }
}

/// The changes to fields that the object's API version doesn't have.
fn changed_unknown_fields(old: &Object, new: &Object) -> Vec<(FieldChange, Note)> {
    let Some(after) = facts::unknown_fields(new) else {
        let (old, version) = (old.api_version().into(), new.api_version().to_owned());
        let change = FieldChange { path: FieldPath::of("apiVersion"), old, new: version.as_str().into() };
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
                FieldChange { path: unknown.path.clone(), old: earlier, new: unknown.value.clone() },
                note(unknown, new),
            ));
        }
    }
    // A server that is newer than the facts may have filled a field in.
    if !old.is_from_server() {
        for unknown in before.iter().filter(|unknown| unknown.path.get(new.data()).is_null()) {
            changed.push((
                FieldChange { path: unknown.path.clone(), old: unknown.value.clone(), new: Node::default() },
                note(unknown, old),
            ));
        }
    }
    changed
}
