//! Flux's Kustomization.

use super::Deployer;
use crate::Pruner;
use crate::k8s::Object;

/// Flux's Kustomization, by its resource. A folder that the user names has none, and is taken to be applied by one that prunes.
#[derive(Debug)]
pub struct Kustomization(pub Option<Object>);

impl Deployer for Kustomization {
    fn resource(&self) -> Option<&Object> {
        self.0.as_ref()
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Flux)
    }
}
