//! What every other part of poolctl builds on: diagnostics, source positions, limits, versions and durations,
//! and YAML as Helm reads and prints it.
//!
//! It knows nothing of charts or of Cluster API. Of Kubernetes it knows only what identifies an object ([`key`]).

pub mod change;
pub mod diagnostic;
pub mod duration;
pub mod encoding;
pub mod install_order;
pub mod key;
pub mod limits;
pub mod parallel;
pub mod progress;
pub mod secrecy;
pub mod semver;
pub mod source;
pub mod text;
pub mod yaml;
