//! What the API server and Cluster API's webhooks turn down, and what is applied all the same.

mod class;
mod formats;
mod schema;
mod webhooks;

use poolctl_base::text;
use poolctl_base::yaml::FieldPath;

use super::{Comparison, Note, Rows};
use crate::facts::{self, UnknownField};
use crate::k8s::{Object, ObjectKey};
use crate::meaning::Managers;
use crate::providers::CORE;
use crate::{Action, OwnerId, meaning};

/// One reason to turn an object down.
#[derive(Debug, PartialEq)]
pub struct Violation {
    pub path: FieldPath,
    /// A clause that shows no value, as any may be a secret.
    pub why: String,
}

impl Violation {
    pub fn new(path: &FieldPath, predicate: &str) -> Self {
        Self { path: path.clone(), why: format!("{path} {predicate}") }
    }

    fn of_unknown(field: &UnknownField) -> Self {
        let nearest = text::nearest(field.path.last_key().unwrap_or_default(), field.known.iter().copied());
        let hint = nearest.map(|name| format!(" (did you mean {name}?)")).unwrap_or_default();
        Self::new(&field.path, &format!("is not in its schema{hint}"))
    }

    /// Whether a changed field, whose path may be that of another API version, is what breaks the rule.
    fn concerns(&self, field: &FieldPath) -> bool {
        field.starts_with(&self.path) || field.last_key() == self.path.last_key()
    }
}

impl Comparison<'_> {
    /// The fields of one of Cluster API's own objects that its schema surely lacks.
    pub fn misspelt_fields(&self, object: &Object) -> Vec<UnknownField> {
        let Some(facts) = facts::of(object.group_kind()).filter(|facts| facts.provider == CORE) else {
            return Vec::new();
        };
        let mut fields = facts::unknown_fields(object).unwrap_or_default();
        // A release that is newer than the facts may have more fields, but hardly under such names.
        if self.providers.is_within(CORE, facts.holds_for) != Some(true) {
            fields.retain(|field| {
                let name = field.path.last_key().unwrap_or_default();
                !facts.lacks(&field.path)
                    || text::nearest(name, field.known.iter().copied()).is_some_and(|near| is_slip(name, near))
            });
        }
        fields
    }

    /// Blocks the rows of each new or edited object that would be turned down.
    pub fn add_refusals(&self, rows: &mut Rows) {
        for new in self.new.objects.iter().filter(|object| facts::bears_on_machines(object) && !object.is_hook()) {
            let namespace = new.namespace_or(&self.new.namespace);
            let (object, old) = (new.key_in(namespace), self.old.objects.counterpart(new, namespace));
            let of_server = self.new.refusals.get(&object);
            if old.is_some_and(|old| old.data() == new.data()) && of_server.is_none() {
                continue;
            }
            let live = self.state.objects.counterpart(new, namespace);
            let mut refused = self.new_violations(old, new, |object| self.violations(object));
            refused.extend(old.and_then(|old| webhooks::of_edit(old, new)));
            refused.extend(live.map(|live| conflicts(live, new)).unwrap_or_default());
            refused.extend(of_server.map(|why| Violation { path: FieldPath::of("kind"), why: why.clone() }));
            let unknown = |object: &Object| self.misspelt_fields(object).iter().map(Violation::of_unknown).collect();
            let mut dropped = self.new_violations(old, new, unknown);
            if !drops_unknown_fields(new, live) {
                refused.append(&mut dropped);
            }
            if refused.is_empty() && dropped.is_empty() {
                continue;
            }
            for id in self.rows_of(new, namespace) {
                let found = rows.entry(id).or_default();
                for Violation { why, .. } in &dropped {
                    found.add(Action::Update, Note::Dropped { object: object.clone(), why: why.clone() });
                }
                for violation in &refused {
                    let note = Note::Refused { object: object.clone(), why: violation.why.clone() };
                    found.refuse(object.clone(), note, |field| violation.concerns(field));
                }
            }
        }
    }

    /// What the old side has too got past the server somehow, as under an older schema, and is not held against the new.
    fn new_violations(
        &self,
        old: Option<&Object>,
        new: &Object,
        find: impl Fn(&Object) -> Vec<Violation>,
    ) -> Vec<Violation> {
        let mut found = find(new);
        if let Some(old) = old.filter(|_| !found.is_empty()) {
            let earlier = find(old);
            found.retain(|violation| !earlier.contains(violation));
        }
        found
    }

    fn violations(&self, object: &Object) -> Vec<Violation> {
        let mut found = schema::check(object, &self.providers);
        found.extend(webhooks::check(object, &self.providers));
        found
    }

    /// The rows of the machine owners that are `object` or use it; else a row of its own.
    fn rows_of(&self, object: &Object, namespace: &str) -> Vec<OwnerId> {
        let own = OwnerId::of(object, namespace);
        if self.new_owners.contains_key(&own) {
            return vec![own];
        }
        let mut users = Vec::new();
        for (id, owner) in &self.new_owners {
            let mut used = owner.links().filter_map(|link| link.object).chain(owner.health_check);
            if used.any(|used| std::ptr::eq(used, object)) {
                users.push(id.clone());
            }
        }
        if users.is_empty() { vec![own] } else { users }
    }

    /// Says, of each row that loses machines, whether a refusal elsewhere in its release stops that.
    pub fn say_what_is_still_applied(&self, rows: &mut Rows) {
        let keys: Vec<ObjectKey> = rows.values().flat_map(|found| found.refused.iter().cloned()).collect();
        let refused: Vec<&Object> =
            keys.iter().filter_map(|key| self.new.objects.find(key.group_kind(), &key.namespace, &key.name)).collect();
        if refused.is_empty() {
            return;
        }
        for (id, found) in rows.iter_mut().filter(|(_, found)| found.has(Action::Roll) || found.has(Action::Shrink)) {
            let Some(owner) = self.new_owners.get(id) else { continue };
            let release_of = |object: &Object| object.release.as_ref().map(|release| release.id.clone());
            let Some(other) = refused.iter().find(|other| release_of(other) == release_of(owner.object)) else {
                continue;
            };
            if !found.refused.contains(&owner.object.key_in(owner.namespace)) {
                let is_applied = other.release.as_ref().is_none_or(|release| release.deployer.applies_the_rest());
                found.note(Note::BesideRefusal { refused: other.key_in(&self.new.namespace), is_applied });
            }
        }
    }
}

/// Whether `name`, which is somewhat like the field `near`, is close enough to be a slip of the hand.
fn is_slip(name: &str, near: &str) -> bool {
    name.len().abs_diff(near.len()) <= 2 && name.get(..1).map(str::to_lowercase).as_deref() == near.get(..1)
}

/// The live object shows how it was last applied, which counts before what its deployer would choose.
fn drops_unknown_fields(new: &Object, live: Option<&Object>) -> bool {
    live.is_some_and(Managers::is_patched_by_helm)
        || new.release.as_ref().is_some_and(|release| release.deployer.drops_unknown_fields())
}

/// The fields that server-side apply won't take from whoever set them.
fn conflicts(live: &Object, new: &Object) -> Vec<Violation> {
    let Some(managers) = Managers::of(live) else { return Vec::new() };
    let mut found = Vec::new();
    for change in meaning::changes(live, new).iter().filter(|change| !change.old.is_null() && !change.new.is_null()) {
        if let Some(manager) = managers.conflict(&change.path) {
            let why =
                format!("was set by {}, and an apply without --force-conflicts leaves it so", text::brief(manager));
            found.push(Violation::new(&change.path, &why));
        }
    }
    found
}
