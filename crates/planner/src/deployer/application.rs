//! Argo CD's Application.

use super::Deployer;
use crate::Pruner;
use crate::k8s::Object;

/// Argo CD's Application, by its resource.
#[derive(Debug)]
pub struct Application(pub Object);

impl Deployer for Application {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::ArgoCd)
    }
}
