//! What deletes an object that leaves a manifest, and the mark that stops it. Each tool heeds only its own.

use crate::deployer::{self, Copies, Fate};
use crate::k8s::{Object, keys};
use crate::plan::Note;

/// A tool that deletes what leaves a manifest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pruner {
    Helm,
    ArgoCd,
    /// A Flux Kustomization. What a HelmRelease deploys is pruned by Helm.
    Flux,
}

impl Pruner {
    pub const ALL: [Self; 3] = [Self::Helm, Self::ArgoCd, Self::Flux];

    /// Whether `object` shows that this tool deploys it.
    pub fn tracks(self, object: &Object) -> bool {
        match self {
            Self::Helm => object.owner().is_some(),
            Self::ArgoCd => {
                object.annotation(keys::ARGO_TRACKING).is_some() || object.label(keys::ARGO_INSTANCE).is_some()
            }
            Self::Flux => object.label(keys::FLUX_KUSTOMIZATION).is_some(),
        }
    }

    /// Whether `object` also shows which of this tool's resources deploys it.
    pub fn names_its_deployer(self, object: &Object) -> bool {
        match self {
            Self::Helm => object.label(keys::FLUX_HELM_RELEASE).is_some(),
            Self::ArgoCd | Self::Flux => self.tracks(object),
        }
    }

    /// Whether `object` has the mark that makes this tool leave it in place.
    pub fn spares(self, object: &Object) -> bool {
        match self {
            Self::Helm => object.is_kept(),
            Self::ArgoCd => deployer::has_option(object, "Prune=false"),
            Self::Flux => deployer::has_mark(object, keys::FLUX_PRUNE, "disabled"),
        }
    }

    /// What this tool does with an object that has left what it applies.
    pub fn on_prune(self, object: Copies<'_>) -> Fate {
        if object.any(|copy| self.spares(copy)) {
            return Fate::Kept(Note::Kept(self));
        }
        let has_another_mark = Self::ALL.into_iter().any(|tool| object.any(|copy| tool.spares(copy)));
        Fate::Deleted(has_another_mark.then_some(Note::WrongMark { pruner: self }))
    }
}
