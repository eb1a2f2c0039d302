//! The words in which a policy says what an update does. `policies.yaml` puts them together in the same order.

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node};

use super::event::waits_for_deletion;
use super::field::{self, Field};
use super::scope::{Part, Scope};
use crate::k8s::{DEPLOYMENT, Object};
use crate::meaning;

/// Says whether a value that stands at a path of an object has a secret in it.
pub type HasSecret<'a> = &'a dyn Fn(&Object, &FieldPath, &Node) -> bool;

/// What a policy finds in an update, as it is being put into words.
#[derive(Default)]
struct Found {
    events: Vec<String>,
    public: Vec<String>,
    /// The private fields, by name alone and with their values.
    private_names: Vec<String>,
    private_values: Vec<String>,
    /// The values of the private fields can't be given, or would not say it all.
    is_loose: bool,
}

/// The narrowest words that a permit can have for the update from `old` to `new`; none if the policy admits it.
/// With the `generation` of the live object, words that leave a value out hold for that generation alone.
pub fn of_update(
    scopes: &[Scope],
    old: &Object,
    new: &Object,
    generation: Option<i64>,
    has_secret: HasSecret<'_>,
) -> Option<String> {
    let is_converted = old.version() != new.version();
    let update = Update { old, new, is_converted, changes: meaning::changes(old, new), has_secret };
    if old.is_from_server() && !update.changes.iter().any(|change| change.path.is_within("spec")) {
        return None;
    }
    let [before, after] = [old, new].map(|side| if is_converted { meaning::of(side) } else { side.data().clone() });
    let rolls_by_itself = !(new.is(DEPLOYMENT) && waits_for_deletion(new.at("spec")));
    let mut found = Found::default();
    for scope in scopes {
        let parts = scope.parts.find(before.get("spec"), after.get("spec"));
        for event in &scope.events {
            for part in parts.iter().filter(|part| event.happens_to(part, is_converted)) {
                found.events.push(format!("{}{}", part.name, event.words()));
                found.is_loose |= event.is_private();
            }
        }
        for field in scope.fields.iter().filter(|_| rolls_by_itself) {
            for part in parts.iter().filter(|part| update.edits(field, part)) {
                found.add(field, part, update.values(field, part));
                found.is_loose |= field.is_private && !update.can_give_values(field, part);
            }
        }
    }
    found.words(new, generation)
}

/// One object as it is, and as it will be written.
struct Update<'a> {
    old: &'a Object,
    new: &'a Object,
    /// The server will convert the old object to the API version of the write. Here both are put in v1beta1's layout.
    is_converted: bool,
    /// What the planner sees of it.
    changes: Vec<FieldChange>,
    has_secret: HasSecret<'a>,
}

impl Update<'_> {
    fn values<'p>(&self, field: &Field, part: &Part<'p>) -> [&'p Node; 2] {
        let path = if self.is_converted { &field.first_path } else { &field.path };
        [part.old.at(path), part.new.at(path)]
    }

    fn edits(&self, field: &Field, part: &Part<'_>) -> bool {
        let values = self.values(field, part);
        let is_in_a_list = part.name.ends_with(']');
        if is_in_a_list || !(self.is_converted || self.old.is_from_server()) {
            return is_edited(field, values);
        }
        // The planner knows what a conversion respells or reorders, and which live fields an apply leaves alone.
        let path = format!("{}.{}", part.name, field.first_path);
        let is_seen = self.changes.iter().any(|change| change.path.is_within(&path));
        is_seen && (is_edited(field, values) || values[0] == values[1])
    }

    /// Whether a permit may hold the values of a private field, and the policy will see just those.
    fn can_give_values(&self, field: &Field, part: &Part<'_>) -> bool {
        // A class may have a default for a variable that one side lacks.
        if self.is_converted || part.old.is_null() || part.new.is_null() {
            return false;
        }
        let place = FieldPath::of(&format!("{}.{}", part.name, field.path));
        let can_be_given = |value: &&Node| is_foreseeable(&place, value) && !(self.has_secret)(self.new, &place, value);
        self.values(field, part).iter().all(can_be_given)
    }
}

fn is_edited(field: &Field, [old, new]: [&Node; 2]) -> bool {
    field.text(old) != field.text(new) && !(field.is_harmless_to_remove && new.is_null())
}

/// Whether the policy will see `value` as it is here. A class fills its defaults into a variable that is a map.
fn is_foreseeable(place: &FieldPath, value: &Node) -> bool {
    let variables = match place.last_key() {
        Some("value") => vec![value],
        Some("overrides") => value.items().iter().map(|variable| variable.get("value")).collect(),
        _ => Vec::new(),
    };
    let has_map = |variable: &&Node| variable.as_map().is_some() || variable.items().iter().any(Node::is_collection);
    value.is_null() || (field::arrives_as_written(value) && !variables.iter().any(has_map))
}

impl Found {
    fn add(&mut self, field: &Field, part: &Part<'_>, [old, new]: [&Node; 2]) {
        let name = format!("{}.{}", part.name, field.path);
        let with_values = format!("{name} {} -> {}", field.text(old), field.text(new));
        if field.is_private {
            self.private_names.push(name);
            self.private_values.push(with_values);
        } else {
            self.public.push(with_values);
        }
    }

    fn words(self, object: &Object, generation: Option<i64>) -> Option<String> {
        let private = if self.is_loose { self.private_names } else { self.private_values };
        let changes = [self.events, self.public, private].concat();
        if changes.is_empty() {
            return None;
        }
        let words = format!("update {} {}: {}", object.kind, object.name, changes.join(", "));
        Some(match generation {
            Some(generation) if self.is_loose => format!("{words} (generation {generation})"),
            _ => words,
        })
    }
}
