//! The token of a row: a digest of its owner, its actions and exactly the changes that cause them.

use std::fmt;

use poolctl_base::text;
use poolctl_base::yaml::{self, FieldPath, Node, Segment};
use poolctl_planner::k8s::sealed::{self, Seal};
use poolctl_planner::k8s::{CLUSTER, Object, Reference};
use poolctl_planner::plan::{Finding, Findings, Note};
use poolctl_planner::{Action, Snapshot, meaning};

use super::PlanRow;

/// How many hex digits a token has.
pub const TOKEN_LENGTH: usize = 16;

/// A digest of what a row's token covers and the row does not show. It is quick to guess at, so it never leaves the
/// program: a token holds it only behind a slow, salted hash.
#[derive(Clone, Default)]
pub struct Unshown(Option<String>);

impl fmt::Debug for Unshown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Unshown")
    }
}

/// Whether an approval is about this action. The others leave every machine as it is, and as it was meant.
pub fn needs_approval(action: Action) -> bool {
    action > Action::Create
}

impl PlanRow {
    /// The actions that an approval of this row covers, the most disruptive first.
    pub fn approvable_actions(&self) -> Vec<Action> {
        self.found.actions.iter().rev().copied().filter(|action| needs_approval(*action)).collect()
    }

    /// The changes that cause those, a line each, in an order that no other edit moves.
    pub fn approvable_changes(&self) -> Vec<String> {
        let mut lines: Vec<String> = approvable(&self.found.changes).map(line).collect();
        lines.sort();
        lines.dedup();
        lines
    }

    /// None for a row that needs no approval. It takes some milliseconds where the row hides something.
    pub fn token(&self) -> Option<String> {
        let actions = self.approvable_actions();
        actions.first()?;
        let owner = (self.management_cluster(), &self.id.namespace, &self.id.kind, &self.id.name);
        let shown = text::fingerprint(&(owner, actions, self.found.empties, self.approvable_changes()));
        let unshown = self.unshown.0.as_deref().map(|digest| Seal::new(shown.clone(), 1).close(&digest.into()));
        Some(text::fingerprint(&(shown, unshown))[..TOKEN_LENGTH].to_owned())
    }
}

fn approvable(changes: &[Finding]) -> impl Iterator<Item = &Finding> {
    changes.iter().filter(|change| needs_approval(change.action))
}

fn line(change: &Finding) -> String {
    let show =
        |value: &Node| if value.is_null() { "not set".to_owned() } else { yaml::inline(&value.clone().sorted()) };
    let Finding { object, from, to, .. } = change;
    format!("{}/{} {}: {} → {}", object.kind, object.name, without_position(&change.field), show(from), show(to))
}

/// The row says which entry of a topology is meant, and its place in the list shifts as others come and go.
fn without_position(field: &FieldPath) -> FieldPath {
    let mut steps = field.segments().to_vec();
    if field.is_within("spec.topology.workers.*.*") && matches!(steps[4], Segment::Index(_)) {
        steps.remove(4);
    }
    steps.as_slice().into()
}

impl Unshown {
    /// For a `row` whose secrets are hidden. `clear` is what was found before that.
    pub(super) fn of(row: &PlanRow, clear: &Findings, new: &Snapshot) -> Self {
        let mut parts = Vec::new();
        for (clear, shown) in approvable(&clear.changes).zip(approvable(&row.found.changes)) {
            if line(clear) != line(shown) {
                // Each state file has other digests for the same secret.
                let from = if sealed::has_sealed(&clear.from) { Node::default() } else { clear.from.clone() };
                parts.push(line(&Finding { from, ..clear.clone() }));
            }
        }
        // A new template that could not be compared with the old one shows only by its name.
        for renaming in approvable(&clear.changes).filter(|change| change.is_name) {
            let name = renaming.to.text();
            if !clear.changes.iter().any(|change| change.object.name == name && change.object != renaming.object) {
                parts.extend(in_namespace(new, row).filter(|object| object.name == name).map(content));
            }
        }
        if row.found.has(Action::Unknown) {
            parts.extend(doubts(row, &clear.notes, new));
        }
        parts.sort();
        Self((!parts.is_empty()).then(|| text::fingerprint(&parts)))
    }
}

fn in_namespace<'a>(side: &'a Snapshot, row: &'a PlanRow) -> impl Iterator<Item = &'a Object> {
    side.objects
        .iter()
        .filter(|object| object.is_of_cluster_api() && object.namespace_or(&side.namespace) == row.id.namespace)
}

/// An object as far as it can bear on the machines that it has.
fn content(object: &Object) -> String {
    let mut meaning = meaning::of(object);
    meaning.remove("metadata");
    meaning.remove_at("spec.replicas");
    format!("{}/{} {}", object.kind, object.name, yaml::inline(&meaning.sorted()))
}

/// A doubt may have no changed field. What is approved is then the doubt itself, with the objects that it is about.
fn doubts(row: &PlanRow, notes: &[Note], new: &Snapshot) -> Vec<String> {
    let (mut parts, mut objects) = (Vec::new(), Vec::new());
    for note in notes {
        match note {
            // These hold live counts, which move by themselves.
            Note::Deletes { .. } | Note::Removes { .. } | Note::AboveMaximum { .. } | Note::ResetsAutoscaler { .. } => {
                continue;
            }
            // Its words may have a line's number or a revision's name, which a rebase moves.
            Note::Gap(gap) if !gap.fingerprint.is_empty() => {
                parts.push(gap.fingerprint.clone());
                continue;
            }
            Note::NotOnOldSide(key) => objects.extend(new.objects.find(key.group_kind(), &key.namespace, &key.name)),
            _ => {}
        }
        parts.push(format!("{note:?}"));
    }
    let is_its_topology = |object: &Object| {
        let is_named_after = row.id.name.strip_prefix(&object.name).is_some_and(|rest| rest.starts_with('-'));
        object.is(CLUSTER) && object.at("spec").has("topology") && is_named_after
    };
    for object in in_namespace(new, row) {
        if (object.kind == row.id.kind && object.name == row.id.name) || is_its_topology(object) {
            let references =
                Reference::both(object).chain(Reference::of_control_plane(object)).chain(Reference::of_cluster(object));
            objects.extend(references.filter_map(|reference| reference.find(&new.objects, &row.id.namespace)));
            objects.push(object);
        }
    }
    parts.extend(objects.into_iter().map(content));
    parts
}
