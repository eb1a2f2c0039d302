//! What deletes an object that leaves a manifest, and the mark that stops it. Each tool heeds only its own.

use crate::k8s::{Object, keys};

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

    /// Whether `object` has the mark that makes this tool leave it in place.
    pub fn spares(self, object: &Object) -> bool {
        match self {
            Self::Helm => object.is_kept(),
            Self::ArgoCd => {
                let options = object.annotation(keys::ARGO_SYNC_OPTIONS).unwrap_or_default();
                options.split(',').any(|option| option.trim() == "Prune=false")
            }
            Self::Flux => {
                [object.annotation(keys::FLUX_PRUNE), object.label(keys::FLUX_PRUNE)].contains(&Some("disabled"))
            }
        }
    }
}
