//! Helm's command line, as of 3.19 and 4.2. `--force` replaces an object in place, and never deletes it.

use super::{Copies, Deployer, Fate};
use crate::Pruner;
use crate::k8s::keys;
use crate::plan::Note;

/// What deploys plain values. People also render these and apply the result with other tools.
#[derive(Debug)]
pub struct Helm;

impl Deployer for Helm {}

/// An uninstall reads the manifest that Helm has stored, so a mark that is only on the live object comes too late.
pub(super) fn on_uninstall(object: Copies<'_>) -> Fate {
    match object.stored.annotation(keys::RESOURCE_POLICY) {
        Some(policy) if policy.trim().eq_ignore_ascii_case("keep") => Fate::Kept(Note::Kept(Pruner::Helm)),
        _ => Pruner::Helm.on_prune(Copies { live: None, ..object }),
    }
}
