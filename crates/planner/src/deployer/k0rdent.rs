//! k0rdent's ClusterDeployment, as of kcm 1.12. It makes a HelmRelease of its own name, with Flux's defaults.

use super::{Copies, Deployer, Fate, HELM_RELEASE, Hold, has_labels_of, helm, is_on};
use crate::Pruner;
use crate::k8s::Object;

/// A ClusterDeployment.
#[derive(Debug)]
pub struct ClusterDeployment(pub Object);

impl Deployer for ClusterDeployment {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Helm)
    }

    fn tracks(&self, live: &Object) -> bool {
        has_labels_of(live, HELM_RELEASE.group, &self.0)
    }

    fn reinstalls_for_another_chart(&self) -> bool {
        true
    }

    /// Even a dry run deletes the release that it has made before.
    fn on_removal(&self, object: Copies<'_>) -> Fate {
        helm::on_uninstall(object)
    }

    fn holds(&self, _: &Object) -> Vec<Hold> {
        Hold::everything_if(is_on(&self.0, "spec.dryRun"), "spec.dryRun")
    }
}
