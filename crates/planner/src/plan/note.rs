//! What a person should know beside a row's changed fields.

use poolctl_base::yaml::FieldPath;

use crate::k8s::ObjectKey;
use crate::{Gap, Pruner};

/// A remark on a row of a plan. The root crate puts it into words.
#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    /// A rule of the facts says why.
    Rule(&'static str),
    /// In place of a note that would show a secret.
    Hidden,
    /// What its deployer does, and why.
    Deployer(String),
    /// A changed field comes from chance or the clock.
    Chance {
        function: &'static str,
        rolls: bool,
    },

    /// The provider of that name has versions under which less happens.
    DependsOnVersion(&'static str),
    UncheckedVersion {
        provider: &'static str,
        version: String,
    },

    // Why a verdict is `unknown`.
    /// What is in doubt, which only a person can look into.
    Doubt(&'static str),
    ReachesPools,
    Recreated,
    MayReplaceCluster(String),
    NoRule {
        kind: String,
    },
    NoFacts {
        kind: String,
    },
    NoSuchField {
        kind: String,
        version: String,
        parent: FieldPath,
        known: Vec<&'static str>,
    },
    UnknownVersion {
        kind: String,
        version: String,
    },
    /// The new side has an object that is referred to, and the old side doesn't.
    NotOnOldSide(ObjectKey),
    /// It is referred to, and leaves.
    UsedObjectLeaves(ObjectKey),
    /// Nothing on either side refers to it.
    Unattached,
    Repointed,
    ChangesRelease {
        from: String,
        to: String,
    },
    UnsureWhoPrunes(Pruner),
    NoClass {
        class: String,
    },
    PatchNotEvaluated,
    UpgradeReleased,
    Gap(Gap),
    OldSideIsBlank,
    OldSideIsCutShort,
    OnlyInNamespace(String),

    // Why a verdict is `blocked`.
    ImmutableTemplate,
    /// The API server or a webhook turns an object down. `why` shows no value.
    Refused {
        object: ObjectKey,
        why: String,
    },
    /// A field that the schema lacks is left out without an error.
    Dropped {
        object: ObjectKey,
        why: String,
    },
    /// Another object of its release is refused.
    BesideRefusal {
        refused: ObjectKey,
        is_applied: bool,
    },
    TopologyComesOrGoes,
    UpgradeHeld,

    // Versions. Each is said whether or not Cluster API stops it.
    SkipsMinor {
        from: String,
        to: String,
    },
    Downgrade {
        from: String,
        to: String,
    },
    OfHostedControlPlane(Box<Note>),
    NewerThanControlPlane {
        control_plane: String,
    },
    TooFarBehind {
        control_plane: String,
    },
    KubeadmNeedsSameMinor {
        control_plane: String,
    },

    // Machines that go.
    Deletes {
        machines: Option<u32>,
    },
    ClusterLeaves,
    /// Its Namespace, or the definition of its kind, leaves.
    ContainerLeaves(ObjectKey),
    DeletesCluster,
    LeftTheFleet,
    /// It has the mark of one tool, and another prunes it.
    WrongMark {
        pruner: Pruner,
    },
    /// It leaves its release, and a mark keeps it in the cluster.
    Kept(Pruner),
    Shrinks {
        from: u32,
        to: u32,
    },
    MayShrink {
        from: u32,
        to: u32,
    },
    FallsToDefault,
    /// `spec.replicas` is fixed beside the autoscaler's bounds.
    ResetsAutoscaler {
        to: u32,
        removes: u32,
    },
    Removes {
        machines: u32,
        of: u32,
    },
    AboveMaximum {
        by: u32,
    },
    Remediates,
    /// A health check looks for a condition, written `Type=Status`, that healthy machines have.
    FailsHealthy {
        condition: String,
        is_capped: bool,
    },
    /// It looks for one that poolctl doesn't know.
    MayFailHealthy {
        condition: String,
    },
    AlreadyUnhealthy {
        machines: u32,
    },
    /// A hold is released, and so many machines differ from their owner.
    WasWaiting {
        machines: u32,
    },
    CertificatesExpire {
        machines: u32,
    },
    NoWorkerClass,

    // When and whether machines get a change.
    SpellingOnly,
    OnDelete,
    Paused,
    Resumes,
    /// The running machines are as the new side wants them already.
    MachinesHaveIt,
    OnlyNewMachines,
    OldTemplateIsPruned,
    /// The same, in a whole manifest that poolctl cannot add to.
    OldTemplateLeavesManifest,
    NotCompared(ObjectKey),
}
