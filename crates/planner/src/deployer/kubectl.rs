//! kubectl, or whatever else applies a manifest.

use super::Deployer;

/// What deploys a manifest, which does not say what applies it.
#[derive(Debug)]
pub struct Kubectl;

impl Deployer for Kubectl {}
