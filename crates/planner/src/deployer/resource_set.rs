//! The Flux Operator's ResourceSet, as of 0.58. It always prunes, and has marks of its own.

use super::{Copies, Deployer, Fate, Hold, Recreation, has_labels_of, has_mark};
use crate::k8s::Object;
use crate::plan::Note;

const PRUNE: &str = "fluxcd.controlplane.io/prune";
const FORCE: &str = "fluxcd.controlplane.io/force";

/// A ResourceSet.
#[derive(Debug)]
pub struct ResourceSet(pub Object);

impl ResourceSet {
    /// `disabled` here suspends a set, and leaves an object out of one.
    pub const RECONCILE: &str = "fluxcd.controlplane.io/reconcile";

    fn is_suspended(&self) -> bool {
        has_mark(&self.0, Self::RECONCILE, "disabled")
    }
}

impl Deployer for ResourceSet {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn tracks(&self, live: &Object) -> bool {
        has_labels_of(live, "resourceset.fluxcd.controlplane.io", &self.0)
    }

    fn on_prune(&self, object: Copies<'_>) -> Fate {
        if object.any(|copy| has_mark(copy, PRUNE, "disabled")) {
            return Fate::Kept(Note::Rule("it stays in the cluster: it has fluxcd.controlplane.io/prune: disabled"));
        }
        Fate::Deleted(None)
    }

    fn on_removal(&self, object: Copies<'_>) -> Fate {
        if self.is_suspended() {
            return Fate::Kept(Note::Rule("it stays in the cluster: a suspended ResourceSet deletes nothing"));
        }
        self.on_prune(object)
    }

    fn holds(&self, _: &Object) -> Vec<Hold> {
        Hold::everything_if(self.is_suspended(), "fluxcd.controlplane.io/reconcile: disabled")
    }

    fn recreates(&self, object: Copies<'_>) -> Recreation {
        if has_mark(&self.0, FORCE, "enabled") || object.any(|copy| has_mark(copy, FORCE, "enabled")) {
            return Recreation::WhenRefused("fluxcd.controlplane.io/force: enabled");
        }
        Recreation::Never
    }
}
