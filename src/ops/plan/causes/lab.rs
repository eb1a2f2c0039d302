//! Renders a release with other values, and tells which of the known changes that moves.

use std::collections::{BTreeSet, HashMap};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::{FieldPath, Node};
use poolctl_planner::plan::Finding;

/// A pool whose changes are to be explained.
pub struct Subject<'a> {
    pub changes: &'a [Finding],
    /// The key under which its own values stand, such as `nodeGroups.gpu`.
    pub home: Option<FieldPath>,
}

/// For each subject, how it differs from the old side under some values; none if they don't render it.
pub type Trial = Vec<Option<Vec<Finding>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ChangeId {
    pub subject: usize,
    pub position: usize,
}

/// Some of the changes that are to be explained.
pub type Effect = BTreeSet<ChangeId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// From the new values, with some put back. A change counts if it goes away or comes out otherwise.
    Back,
    /// From the old values, with some changed. A change counts if its field moves at all.
    Forward,
}

pub struct Lab<'a> {
    /// The new side's values, with their defaults.
    pub values: &'a Node,
    pub subjects: &'a [Subject<'a>],
    pub run: &'a dyn Fn(&Node) -> Result<Trial>,
    /// The renders that may still be made.
    pub budget: usize,
}

impl<'a> Lab<'a> {
    pub(super) fn observe(&mut self, values: &Node) -> Result<Trial> {
        if self.budget == 0 {
            return Err(Diagnostic::error("the budget of renders is spent").into());
        }
        self.budget -= 1;
        (self.run)(values)
    }

    pub(super) fn change(&self, id: ChangeId) -> &'a Finding {
        &self.subjects[id.subject].changes[id.position]
    }

    pub(super) fn every_change(&self) -> Effect {
        let of_subject = |subject: usize| {
            (0..self.subjects[subject].changes.len()).map(move |position| ChangeId { subject, position })
        };
        (0..self.subjects.len()).flat_map(of_subject).collect()
    }

    /// The changes that a trial in `direction` has a bearing on.
    pub(super) fn effect(&self, trial: &Trial, direction: Direction) -> Effect {
        let mut effect = Effect::new();
        for (subject, seen) in trial.iter().enumerate() {
            let Some(seen) = seen else { continue };
            // A template's name follows its content, so a field is known by its object's kind.
            let mut by_field: HashMap<(&str, &FieldPath), Vec<&Finding>> = HashMap::new();
            for finding in seen {
                by_field.entry((&finding.object.kind, &finding.field)).or_default().push(finding);
            }
            for (position, change) in self.subjects[subject].changes.iter().enumerate() {
                let same_field =
                    by_field.get(&(change.object.kind.as_str(), &change.field)).map_or(&[][..], Vec::as_slice);
                let counts = match direction {
                    Direction::Back => {
                        !same_field.iter().any(|seen| seen.to == change.to && seen.action == change.action)
                    }
                    Direction::Forward => !same_field.is_empty(),
                };
                if counts {
                    effect.insert(ChangeId { subject, position });
                }
            }
        }
        effect
    }
}
