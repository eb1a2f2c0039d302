//! Argo CD's ApplicationSet, as of Argo CD 3.5. Its release is the Applications that it makes.

use super::{Copies, Deployer, Extent, Fate, Hold, application};
use crate::k8s::Object;
use crate::plan::Note;

/// An ApplicationSet.
#[derive(Debug)]
pub struct ApplicationSet(pub Object);

impl ApplicationSet {
    /// The finalizer that a set gives its Applications, so that they take their objects with them.
    pub const FINALIZER: &str = application::FINALIZER;

    fn policy(&self) -> &str {
        self.0.at("spec.syncPolicy.applicationsSync").text()
    }

    fn deletes(&self) -> bool {
        !matches!(self.policy(), "create-only" | "create-update")
    }
}

impl Deployer for ApplicationSet {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn on_prune(&self, _: Copies<'_>) -> Fate {
        if self.deletes() {
            return Fate::Deleted(None);
        }
        Fate::Kept(Note::Rule("its Application stays in the cluster: the set's applicationsSync deletes none"))
    }

    /// Kubernetes collects the Applications of a set that is deleted, whatever its policy.
    fn on_removal(&self, _: Copies<'_>) -> Fate {
        if !self.deletes() && application::has_finalizer(&self.0) {
            let why =
                "the set lets go of its Applications only if it is deleted in the background: delete it that way first";
            return Fate::Unsure(Note::Rule(why));
        }
        Fate::Deleted(None)
    }

    fn holds(&self, _: &Object) -> Vec<Hold> {
        let updates = !matches!(self.policy(), "create-only" | "create-delete");
        let mut holds = Hold::everything_if(!updates, "an applicationsSync that does not update");
        if !self.deletes() {
            holds.push(Hold::new("an applicationsSync that does not delete", Extent::Other));
        }
        holds
    }
}
