//! What owns machines in Cluster API, and what a change to its objects does to them.
//!
//! [`plan`] compares two [`Snapshot`]s and gives a verdict for each [`MachineOwner`]. It judges by [`facts`]: one data
//! file for each provider. [`status`] says how running owners stand. The crate reads no file and prints nothing, and
//! it knows nothing of values, charts or profiles.

mod action;
pub mod deployer;
pub mod eks_anywhere;
pub mod facts;
mod family;
pub mod groups;
pub mod guard;
mod health_checks;
pub mod k8s;
mod keep_names;
pub mod meaning;
pub mod outlook;
mod owner;
pub mod plan;
pub mod providers;
mod pruner;
mod rancher;
mod reach;
mod release;
pub mod saved;
pub mod secrets;
mod snapshot;
pub mod status;
pub mod succession;
mod version;

pub use action::Action;
pub use keep_names::keep_names;
pub use owner::{Link, MachineOwner, OwnerId, Owners, Sort, owner_ids, owners, running_owners};
pub use pruner::Pruner;
pub use reach::Reach;
pub use release::{Form, Release, ReleaseId};
pub use snapshot::{Companions, Gap, Maker, Making, Named, Origin, Snapshot};
