//! Flux's HelmRelease.

use super::Deployer;
use crate::Pruner;
use crate::k8s::Object;

/// Flux's HelmRelease, by its resource.
#[derive(Debug)]
pub struct HelmRelease(pub Object);

impl Deployer for HelmRelease {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Helm)
    }
}
