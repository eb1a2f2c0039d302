//! Folders that a plan has put off building, with what their files show of them unbuilt.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::gitops::kinds;

/// With one of these in its files, a folder is always built.
const NEEDED_ALWAYS: [&str; 15] = [
    // It may lead to other folders, or to a chart that its text does not name.
    kinds::KUSTOMIZATION.group,
    kinds::APPLICATION.group,
    kinds::RESOURCE_SET.group,
    kinds::CLUSTER_DEPLOYMENT.group,
    kinds::APP.group,
    "chartRef",
    "/spec/chart",
    // It may read files that kustomize does not, or change at every commit.
    "valuesFile",
    "reconcileStrategy",
    // Any release may depend on it, from any namespace.
    kinds::FLUX_SOURCES,
    "ClusterClass",
    "operator.cluster.x-k8s.io",
    "clusterctl.cluster.x-k8s.io",
    "cluster.x-k8s.io/provider",
    "helm-controller",
];

/// Beside the names of charts, what sets a folder apart: a built-in chart, and the API that tells Cluster API's version.
const SORTS: [&str; 2] = [kinds::KUBERNETES.group, "cluster.x-k8s.io/v1beta2"];

/// A folder that was not built on one side.
#[derive(Debug)]
pub struct Unbuilt {
    pub folder: PathBuf,
    pub is_old: bool,
    /// It changes with the folder's files, and with how they are applied.
    pub fingerprint: String,
    /// Its files, its variables and what its deployer adds.
    pub text: String,
}

/// What was met in reading the two sides once.
#[derive(Debug, Default)]
pub struct Reading {
    pub unbuilt: Vec<Unbuilt>,
    /// The files of all folders, built or not.
    pub files: BTreeSet<PathBuf>,
}

/// Says which folders to build, and notes what is read.
#[derive(Debug, Default)]
pub struct Postponed {
    /// Without a list, every folder is built.
    wanted: Mutex<Option<HashSet<PathBuf>>>,
    reading: Mutex<Reading>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Postponed {
    /// Runs `read`, during which only the folders in `wanted` are built, and those that are always needed.
    pub fn keep_to<T>(&self, wanted: &HashSet<PathBuf>, read: impl FnOnce() -> T) -> (T, Reading) {
        *lock(&self.wanted) = Some(wanted.clone());
        let result = read();
        *lock(&self.wanted) = None;
        (result, self.take_reading())
    }

    pub fn take_reading(&self) -> Reading {
        std::mem::take(&mut lock(&self.reading))
    }

    pub fn note<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) {
        lock(&self.reading).files.extend(files.into_iter().cloned());
    }

    /// Whether `folder` can wait. `describe` gives nothing if its files do not tell all that it holds.
    pub fn postpones(&self, folder: &Path, describe: impl FnOnce() -> Option<Unbuilt>) -> bool {
        if lock(&self.wanted).as_ref().is_none_or(|wanted| wanted.contains(folder)) {
            return false;
        }
        let Some(unbuilt) = describe().filter(Unbuilt::can_wait) else { return false };
        lock(&self.reading).unbuilt.push(unbuilt);
        true
    }
}

impl Unbuilt {
    fn can_wait(&self) -> bool {
        let is_named_elsewhere = |chart: &&str| chart.contains(['$', '*', '&', '>', '|']);
        !is_needed_always(&self.text) && !self.sort().iter().any(is_named_elsewhere)
    }

    /// Folders of one sort render with the same charts.
    pub fn sort(&self) -> BTreeSet<&str> {
        let after_keys = self
            .text
            .match_indices("chart")
            .map(|(at, key)| &self.text[at + key.len()..])
            .filter_map(|rest| rest.trim_start_matches(['"', '\'']).strip_prefix(':'));
        let is_edge = |letter: char| letter.is_whitespace() || "\"',}".contains(letter);
        let charts = after_keys.filter_map(|rest| rest.split(is_edge).find(|word| !word.is_empty()));
        charts.chain(SORTS.into_iter().filter(|word| self.text.contains(word))).collect()
    }

    pub fn has_releases(&self) -> bool {
        kinds::DEPLOYERS.iter().any(|kind| self.text.contains(kind.group))
    }
}

pub fn is_needed_always(text: &str) -> bool {
    NEEDED_ALWAYS.iter().any(|word| text.contains(word))
}
