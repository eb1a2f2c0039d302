//! What a change does to a set of machines.

use serde::{Deserialize, Serialize};

/// What a change does to a set of machines, from the least disruptive to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    /// Nothing changes
    None,
    /// Objects change and machines stay
    Update,
    /// The pool appears
    Create,
    /// Accepted, and running machines won't get it
    Stale,
    /// The cluster will refuse it, or won't act on it
    Blocked,
    /// Some machines are removed
    Shrink,
    /// Machines may be replaced or removed, and poolctl can't tell
    Unknown,
    /// Every machine is replaced
    Roll,
    /// The pool goes
    Delete,
}

impl Action {
    pub fn word(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Update => "update",
            Self::Create => "create",
            Self::Stale => "stale",
            Self::Blocked => "blocked",
            Self::Shrink => "shrink",
            Self::Unknown => "unknown",
            Self::Roll => "roll",
            Self::Delete => "delete",
        }
    }
}
