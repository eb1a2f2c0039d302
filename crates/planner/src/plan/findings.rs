//! What the planner finds. `report` puts it into words.

use std::collections::BTreeSet;

use poolctl_base::yaml::diff::FieldChange;
use poolctl_base::yaml::{FieldPath, Node};

use super::rules::Ruling;
use super::{Note, Surge};
use crate::Action;
use crate::facts::Size;
use crate::k8s::ObjectKey;

/// One changed field, and what it brings about. Its values may be secrets, which `ops` hides.
#[derive(Clone, Debug)]
pub struct Finding {
    pub action: Action,
    pub object: ObjectKey,
    /// Its path in v1beta1.
    pub field: FieldPath,
    pub from: Node,
    pub to: Node,
    /// It is the name in a reference to a template, whose own fields say why that changed.
    pub is_name: bool,
}

/// Everything that a change does to one machine owner.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub actions: BTreeSet<Action>,
    /// The most disruptive first.
    pub changes: Vec<Finding>,
    /// The user wrote the changed fields themselves, and no values stand behind them.
    pub has_written_fields: bool,
    /// The objects that the API server or a webhook turns down. A `blocked` row with none is accepted and not acted on.
    pub refused: BTreeSet<ObjectKey>,
    pub machines: Machines,
    /// The size of one of its new machines.
    pub size: Size,
    pub surge: Surge,
    /// It rolls only because a template is spelled or ordered differently.
    pub spelling_only: bool,
    /// It shrinks until no machine is left.
    pub empties: bool,
    pub notes: Vec<Note>,
}

/// How many machines a change touches. Where the count is the autoscaler's, it is the most that there can be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Machines {
    pub replaced: u32,
    pub removed: u32,
    pub added: u32,
}

impl Findings {
    /// The most disruptive action that applies.
    pub fn action(&self) -> Action {
        self.actions.last().copied().unwrap_or(Action::None)
    }

    pub fn has(&self, action: Action) -> bool {
        self.action() == action || self.actions.contains(&action)
    }

    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds an action that no single field brings about.
    pub fn add(&mut self, action: Action, note: Note) {
        self.actions.insert(action);
        self.note(note);
    }

    /// Marks `object` as turned down, for the changed fields that `is_behind` picks.
    pub(super) fn refuse(&mut self, object: ObjectKey, note: Note, is_behind: impl Fn(&FieldPath) -> bool) {
        self.refused.insert(object);
        self.raise(Action::Blocked, note, is_behind);
    }

    /// Adds a changed field, unless the ruling is that it is ignored.
    pub(super) fn rule(&mut self, ruling: impl Into<Ruling>, object: ObjectKey, change: FieldChange) {
        let Ruling { action, notes } = ruling.into();
        if action == Action::None {
            return;
        }
        self.actions.insert(action);
        notes.into_iter().for_each(|note| self.note(note));
        let FieldChange { path: field, old: from, new: to } = change;
        let is_name =
            field.last_key() == Some("name") && field.parent_key().is_some_and(crate::k8s::is_template_reference);
        self.changes.push(Finding { action, object, field, from, to, is_name });
    }

    /// Gives `action` to the plain updates that `is_behind` picks, as those are what bring it about.
    pub(super) fn raise(&mut self, action: Action, note: Note, is_behind: impl Fn(&FieldPath) -> bool) {
        self.add(action, note);
        let mut raised = Vec::new();
        for change in self.changes.iter_mut().filter(|change| is_behind(&change.field)) {
            if change.action == Action::Update {
                change.action = action;
            } else if change.action != action {
                raised.push(Finding { action, ..change.clone() });
            }
        }
        self.changes.extend(raised);
        if !self.changes.iter().any(|change| change.action == Action::Update) {
            self.actions.remove(&Action::Update);
        }
    }
}
