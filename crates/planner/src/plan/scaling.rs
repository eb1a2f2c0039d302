//! How many machines an owner has, and whether an apply takes some away.

use poolctl_base::yaml::{FieldPath, Node, go};

use super::{Basis, Findings, Note};
use crate::k8s::{Object, keys};
use crate::{Action, MachineOwner, Sort, facts};

/// What an object says of its number of machines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scaling {
    /// It says nothing, so Cluster API's default of one applies.
    Unset,
    /// Something outside the manifest sets the count, within no known bounds.
    Unmanaged,
    Fixed(u32),
    /// An autoscaler sets the count.
    Auto {
        min: u32,
        max: u32,
    },
    /// An autoscaler sets the count, and every apply puts it back.
    Pinned {
        replicas: u32,
        min: u32,
        max: u32,
    },
}

pub fn count(node: &Node) -> Option<u32> {
    match node.as_i64() {
        Some(number) => number.try_into().ok(),
        None => go::print(node).parse().ok(),
    }
}

/// The count of a live object.
pub fn replicas(live: &Object) -> Option<u32> {
    count(live.at("spec.replicas")).or_else(|| count(live.at("status.replicas")))
}

impl Scaling {
    pub fn of(owner: &MachineOwner<'_>) -> Self {
        let annotations = owner.object.at("metadata.annotations");
        let own = Self::read(owner.object.at("spec.replicas"), annotations);
        match owner.sort {
            Sort::Machine => Self::Fixed(1),
            Sort::Pool => own.within_cloud_bounds(owner, annotations.has(keys::REPLICAS_MANAGED_BY)),
            _ => own,
        }
    }

    /// From a `replicas` field, and the annotations that may hold the autoscaler's bounds.
    pub fn read(replicas: &Node, annotations: &Node) -> Self {
        match (count(replicas), count(annotations.get(keys::MIN_SIZE)), count(annotations.get(keys::MAX_SIZE))) {
            (Some(replicas), Some(min), Some(max)) if min <= max => Self::Pinned { replicas, min, max },
            (None, Some(min), Some(max)) if min <= max => Self::Auto { min, max },
            (Some(replicas), ..) => Self::Fixed(replicas),
            (None, ..) => Self::Unset,
        }
    }

    /// A cloud keeps a MachinePool within the bounds of its own scaling group, and may set the count itself.
    fn within_cloud_bounds(self, owner: &MachineOwner<'_>, is_managed_outside: bool) -> Self {
        let bounds = || {
            let group = owner.machine_template()?;
            let facts = facts::of(group.group_kind())?;
            let bounds = facts.bounds.as_ref()?;
            let bound = |path: &str| count(group.at("spec").at(path)).or_else(|| count(facts.defaults.get(path)));
            Some((bound(&bounds.min).unwrap_or(0), bound(&bounds.max)?))
        };
        match (self, bounds()) {
            (_, Some((min, max))) if is_managed_outside => Self::Auto { min: min.min(max), max },
            (_, None) if is_managed_outside => Self::Unmanaged,
            (Self::Fixed(replicas), Some((_, max))) => Self::Fixed(replicas.min(max)),
            (Self::Auto { min, max }, Some((_, most))) => Self::Auto { min: min.min(most), max: max.min(most) },
            _ => self,
        }
    }

    /// How many machines a new owner starts with.
    pub fn initial(self) -> u32 {
        match self {
            Self::Unset | Self::Unmanaged => 1,
            Self::Fixed(count) | Self::Auto { min: count, .. } | Self::Pinned { replicas: count, .. } => count,
        }
    }

    /// The fewest and the most machines that a running owner can have.
    fn range(self, live: Option<u32>) -> (u32, u32) {
        match (self, live) {
            (_, Some(live)) => (live, live),
            (Self::Unset | Self::Unmanaged, None) => (1, 1),
            (Self::Fixed(replicas), None) => (replicas, replicas),
            (Self::Auto { min, max }, None) => (min, max),
            (Self::Pinned { replicas, min, max }, None) => (min.min(replicas), max.max(replicas)),
        }
    }

    /// How many machines a running owner has, or at most has.
    pub fn now(self, live: Option<u32>) -> u32 {
        self.range(live).1
    }
}

/// An owner's scaling on both sides, and its live count where that is known.
pub struct Rescaling {
    pub old: Scaling,
    pub new: Scaling,
    pub live: Option<u32>,
}

impl Rescaling {
    /// How many machines there are once the new side is applied, and how that is known.
    pub fn after(&self) -> (u32, Basis) {
        match (self.new, self.live) {
            // The autoscaler may have gone all the way, whatever count the manifest starts from.
            (Scaling::Auto { .. } | Scaling::Pinned { .. }, None) => (self.new.now(None), Basis::Maximum),
            (Scaling::Fixed(replicas) | Scaling::Pinned { replicas, .. }, _) => (replicas, Basis::Replicas),
            // A patch leaves the live count in place, even above a new maximum.
            (Scaling::Auto { min, .. }, Some(live)) => (live.max(min), Basis::Live),
            (Scaling::Unset | Scaling::Unmanaged, Some(live)) => (live, Basis::Live),
            (Scaling::Unset | Scaling::Unmanaged, None) => (1, Basis::Replicas),
        }
    }

    /// The most machines that are left once the new side is applied; none if it leaves the count alone.
    fn most_left(&self) -> Option<u32> {
        match (self.old, self.new) {
            // A count that was never applied stays, even when the autoscaler's bounds go.
            (_, Scaling::Unmanaged) | (Scaling::Unset | Scaling::Auto { .. }, Scaling::Unset) => None,
            (_, Scaling::Unset) => Some(1),
            (Scaling::Pinned { replicas: before, .. }, Scaling::Pinned { replicas, .. })
                if self.live.is_none() && replicas >= before =>
            {
                Some(self.new.now(None))
            }
            (_, Scaling::Fixed(replicas) | Scaling::Pinned { replicas, .. }) => Some(replicas),
            // Bounds that stay as they are take nothing away that the autoscaler wouldn't.
            (Scaling::Auto { max: before, .. } | Scaling::Pinned { max: before, .. }, Scaling::Auto { max, .. })
                if max >= before =>
            {
                None
            }
            (_, Scaling::Auto { max, .. }) => Some(max),
        }
    }

    /// Finds the machines that an apply adds, or takes away without a roll.
    pub fn check(&self, found: &mut Findings) {
        let (fewest, most) = self.old.range(self.live);
        let is_changed = self.old != self.new || self.live.is_some();
        if is_changed && !matches!(self.new, Scaling::Unset | Scaling::Unmanaged) {
            found.machines.added = self.new.initial().saturating_sub(fewest.max(self.old_start()));
        }
        let left = self.most_left().filter(|left| is_changed && *left < most);
        if let Scaling::Pinned { replicas, .. } = self.new
            && (!found.actions.is_empty() || self.live != Some(replicas))
        {
            found.note(Note::ResetsAutoscaler {
                to: replicas,
                removes: self.live.unwrap_or(0).saturating_sub(replicas),
            });
        }
        let Some(left) = left else { return };
        let note = match (self.new, self.live) {
            (Scaling::Unset, _) => Note::FallsToDefault,
            (Scaling::Auto { .. }, Some(live)) => Note::AboveMaximum { by: live - left },
            (Scaling::Pinned { replicas, .. }, Some(live)) => {
                Note::ResetsAutoscaler { to: replicas, removes: live - left }
            }
            (_, Some(live)) => Note::Removes { machines: live - left, of: live },
            (_, None) if fewest > left => Note::Shrinks { from: fewest, to: left },
            (_, None) => Note::MayShrink { from: most, to: left },
        };
        found.raise(Action::Shrink, note, sets_count);
        found.machines.removed = most - left;
        found.empties = left == 0;
    }

    /// The count that the old side started from, where no live one is known.
    fn old_start(&self) -> u32 {
        if self.live.is_some() { 0 } else { self.old.initial() }
    }
}

/// Whether a field has a say in the most machines that an owner has.
pub fn sets_count(field: &FieldPath) -> bool {
    matches!(field.last_key(), Some("replicas" | "maxSize" | "maxCount" | keys::MAX_SIZE | keys::REPLICAS_MANAGED_BY))
}
