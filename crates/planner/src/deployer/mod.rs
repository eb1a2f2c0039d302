//! The tools that apply a release, one file each.

mod application;
mod helm;
mod helm_release;
mod kubectl;
mod kustomization;

use std::fmt::Debug;

pub use application::Application;
pub use helm::Helm;
pub use helm_release::HelmRelease;
pub use kubectl::Kubectl;
pub use kustomization::Kustomization;

use crate::Pruner;
use crate::k8s::Object;

/// What applies a release to its cluster.
pub trait Deployer: Debug + Send + Sync {
    /// The object that declares it. That knows its own release, and so what deploys the deployer.
    fn resource(&self) -> Option<&Object> {
        None
    }

    /// What deletes an object that leaves the release, if that is known.
    fn pruner(&self) -> Option<Pruner> {
        None
    }
}
