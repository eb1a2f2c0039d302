//! Typed, validated clusters and pools. Every rule and all arithmetic is here, none in templates.

mod alone;
mod autoscaler;
mod bootstrap;
mod capacity;
mod common;
mod control_plane;
mod derive;
mod disks;
mod health;
pub mod input;
mod kubeadm;
mod kubelet;
mod labels;
mod parts;
mod pool;
pub mod provider;
pub mod reader;
mod release;
mod resources;
mod scaling;
pub mod schema;
pub mod stock;
mod talos;
mod target;
mod version;

pub use autoscaler::Autoscaler;
pub use control_plane::ControlPlane;
pub use derive::{PoolValues, spelled_group};
pub use labels::{NodeSettings, Taint};
pub use parts::{Scope, fallback_warning};
pub use pool::Pool;
pub use release::ProfileRelease;
pub use target::{Overrides, Target};
