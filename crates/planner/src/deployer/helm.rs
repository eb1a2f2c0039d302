//! Helm's command line.

use super::Deployer;

/// What deploys plain values. People also render these and apply the result with other tools.
#[derive(Debug)]
pub struct Helm;

impl Deployer for Helm {}
