//! What can be wrong with a machine owner. `report` puts it into words.

use std::time::Duration;

use serde::Serialize;

use super::Phase;
use crate::k8s::{Object, ObjectKey};

/// The sorts of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Trouble {
    MachineFailed,
    OwnerFailed,
    SlowProvisioning,
    /// A provider reports an error, and may yet get over it.
    ProviderError,
    Unhealthy,
    StuckDrain,
    StuckVolumes,
    StuckHook,
    StuckDeletion,
    MissingTemplate,
    PreflightFailed,
    CannotCreate,
    /// The strategy is `OnDelete`, so old machines stay until someone deletes them.
    AwaitsDeletion,
    /// A health check has more unhealthy machines than it may replace.
    RemediationHeld,
    EndlessReplacement,
    /// A lifecycle hook holds a topology's upgrade.
    BlockingHook,
    TopologyFailed,
    ClusterPaused,
    Paused,
    UpgradeHeld,
    UpgradePending,
    /// The controller has not yet seen the spec.
    StatusBehind,
    /// The status does not say which spec it is about.
    StatusUndated,
    Deleting,
    /// The values have it, and the cluster does not.
    Absent,
    /// The cluster has it, and not as the values say.
    NotApplied,
    AtMaximum,
}

/// What a problem means for its owner, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Weight {
    /// It is worth knowing, and holds nothing up.
    Notice,
    /// It should pass by itself, and until then the owner has not settled.
    Pending,
    Stuck,
    Paused,
    Failed,
}

/// Something that holds an owner back, or may.
#[derive(Clone, Debug)]
pub struct Problem {
    pub trouble: Trouble,
    pub weight: Weight,
    /// The object to look at.
    pub object: ObjectKey,
    /// A controller's own words, or a detail; it may be empty.
    pub message: String,
    /// How long it has lasted.
    pub age: Option<Duration>,
}

impl Weight {
    /// The phase of an owner that is doing `activity`, and has nothing worse than this.
    pub(super) fn phase(self, activity: Phase) -> Phase {
        match self {
            Self::Notice => activity,
            Self::Pending if activity == Phase::Ready => Phase::Rolling,
            Self::Pending => activity,
            Self::Stuck => Phase::Stuck,
            Self::Paused => Phase::Paused,
            Self::Failed => Phase::Failed,
        }
    }
}

impl Problem {
    pub(super) fn new(trouble: Trouble, weight: Weight, object: &Object) -> Self {
        Self::about(trouble, weight, object.key_in(""))
    }

    pub(super) fn about(trouble: Trouble, weight: Weight, object: ObjectKey) -> Self {
        Self { trouble, weight, object, message: String::new(), age: None }
    }

    pub(super) fn saying(self, message: &str) -> Self {
        Self { message: message.to_owned(), ..self }
    }

    pub(super) fn lasting(self, age: Option<Duration>) -> Self {
        Self { age, ..self }
    }
}
