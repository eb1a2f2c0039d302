//! The releases on both sides of a move: what Helm has stored of each, and who manages it.

use std::collections::{BTreeSet, HashMap};

use poolctl_base::diagnostic::Result;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{DEPLOYMENT, MONITOR, Object, names};

use super::flux::{HelmRelease, ORIGIN_NAME, ORIGIN_NAMESPACE};
use super::stored::Stored;
use crate::sources::kubectl::Kubectl;

/// A release that a pool leaves or joins: what Helm has stored of it, and who manages it.
pub struct HelmInstall {
    pub name: String,
    pub stored: Stored,
    pub storage_namespace: String,
    pub flux: Option<HelmRelease>,
}

/// What an uninstall would have deleted, beside the pool.
#[derive(Clone, Debug)]
pub struct Leftovers {
    /// As kubectl names them.
    pub kinds: BTreeSet<String>,
    /// The labels that they all have.
    pub selector: String,
    pub storage_namespace: String,
}

impl HelmInstall {
    /// Whether Flux manages the release, or did until its HelmRelease was deleted.
    pub fn is_fluxs(&self) -> bool {
        self.flux.is_some() || self.stored.objects.iter().any(|object| object.label(ORIGIN_NAME).is_some())
    }

    pub fn leftovers(&self) -> Option<Leftovers> {
        let origin = self.stored.objects.iter().find(|object| object.is(DEPLOYMENT))?;
        let (name, namespace) = (origin.label(ORIGIN_NAME)?, origin.label(ORIGIN_NAMESPACE)?);
        // These go into a command for the user's shell.
        if !names::is_label_name(name) || !names::is_label_name(namespace) {
            return None;
        }
        let is_left =
            |object: &&Object| names::is_label_name(&object.kind) && !object.is_of_cluster_api() && !object.is(MONITOR);
        Some(Leftovers {
            kinds: self.stored.objects.iter().filter(is_left).map(|object| object.kind.to_lowercase()).collect(),
            selector: format!("{ORIGIN_NAME}={name},{ORIGIN_NAMESPACE}={namespace}"),
            storage_namespace: self.storage_namespace.clone(),
        })
    }
}

/// Finds releases, in the cluster or in saved state.
pub struct InstallFinder<'a> {
    /// With saved state there is none.
    kubectl: Option<&'a Kubectl>,
    storage_namespace: Option<&'a str>,
    helm_releases: Vec<HelmRelease>,
    /// What saved state implies of Helm's records, by namespace and release.
    implied: HashMap<(String, String), Stored>,
}

impl<'a> InstallFinder<'a> {
    pub fn offline(state: &State) -> Self {
        let saved = state.objects.iter().filter_map(HelmRelease::of);
        let implied = pools(state).filter_map(HelmRelease::implied_by);
        Self {
            kubectl: None,
            storage_namespace: None,
            helm_releases: saved.chain(implied).collect(),
            implied: Stored::by_annotations(state),
        }
    }

    pub fn live(kubectl: &'a Kubectl, storage_namespace: Option<&'a str>, state: &State) -> Result<Self> {
        let labelled: BTreeSet<&str> = pools(state).filter_map(|pool| pool.label(ORIGIN_NAMESPACE)).collect();
        let mut namespaces: BTreeSet<&str> = pools(state).map(|pool| pool.namespace.as_str()).collect();
        namespaces.extend(&labelled);
        let mut helm_releases = Vec::new();
        for namespace in namespaces {
            match HelmRelease::list(kubectl, namespace) {
                Ok(found) => helm_releases.extend(found),
                // Flux is at work there, so what it would do must be known.
                Err(error) if labelled.contains(namespace) => return Err(error),
                // A cluster without Flux has no such kind. An upgrade by hand takes the labels off,
                // which is why it is asked all the same.
                Err(_) => {}
            }
        }
        Ok(Self { kubectl: Some(kubectl), storage_namespace, helm_releases, implied: HashMap::new() })
    }

    pub fn side(&mut self, namespace: &str, name: &str) -> Result<HelmInstall> {
        let flux = self.helm_releases.iter().find(|release| release.manages(namespace, name)).cloned();
        let storage = self.storage_namespace.or(flux.as_ref().map(HelmRelease::storage_namespace));
        // The records of a HelmRelease that has gone are most likely where Flux keeps its neighbours'.
        let usual = || {
            self.helm_releases
                .iter()
                .find(|other| other.target_namespace() == namespace)
                .map(HelmRelease::storage_namespace)
        };
        let mut storage_namespace = storage.unwrap_or(namespace).to_owned();
        let Some(kubectl) = self.kubectl else {
            let stored = self.implied.remove(&(namespace.to_owned(), name.to_owned())).unwrap_or_default();
            return Ok(HelmInstall { name: name.to_owned(), stored, storage_namespace, flux });
        };
        let read = |storage: &str| {
            Stored::from_secrets(kubectl.list(
                storage,
                &["secret".to_owned()],
                Some(&format!("owner=helm,name={name}")),
            )?)
        };
        let mut stored = read(&storage_namespace)?;
        if !stored.installed
            && storage.is_none()
            && let Some(other) = usual().filter(|other| *other != namespace)
        {
            stored = read(other)?;
            storage_namespace = other.to_owned();
        }
        Ok(HelmInstall { name: name.to_owned(), stored, storage_namespace, flux })
    }
}

fn pools(state: &State) -> impl Iterator<Item = &Object> {
    state.objects.iter().filter(|object| object.is(DEPLOYMENT))
}
