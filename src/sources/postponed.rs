//! Folders that a plan has put off building, with what their files show of them unbuilt.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use regex_lite::Regex;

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

/// A chart's name, or an API version that tells Cluster API's own.
static SORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"chart"?:\s*["']?[^\s"',}]*|cluster\.x-k8s\.io/v1beta2|apps\.cozystack\.io"#).expect("it is valid")
});

/// A folder that was not built on one side.
pub struct Unbuilt {
    pub folder: PathBuf,
    pub is_old: bool,
    /// It changes with the folder's files, and with how they are applied.
    pub fingerprint: String,
    /// Its files, its variables and what its deployer adds.
    pub text: String,
}

/// What was met in reading the two sides once.
#[derive(Default)]
pub struct Reading {
    pub unbuilt: Vec<Unbuilt>,
    /// The files of all folders, built or not.
    pub files: BTreeSet<PathBuf>,
}

/// Says which folders to build. Until it is told to [`Postponed::keep_to`] some, that is all of them.
#[derive(Default)]
pub struct Postponed(Mutex<Option<(HashSet<PathBuf>, Reading)>>);

impl std::fmt::Debug for Postponed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Postponed")
    }
}

impl Postponed {
    fn lock(&self) -> MutexGuard<'_, Option<(HashSet<PathBuf>, Reading)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `read`, during which only the folders in `wanted` are built, and those that are always needed.
    pub fn keep_to<T>(&self, wanted: &HashSet<PathBuf>, read: impl FnOnce() -> T) -> (T, Reading) {
        *self.lock() = Some((wanted.clone(), Reading::default()));
        let result = read();
        (result, self.lock().take().map(|(_, reading)| reading).unwrap_or_default())
    }

    pub fn note<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) {
        if let Some((_, reading)) = &mut *self.lock() {
            reading.files.extend(files.into_iter().cloned());
        }
    }

    /// Whether `folder` can wait. `describe` gives nothing if its files do not tell all that it holds.
    pub fn postpones(&self, folder: &Path, describe: impl FnOnce() -> Option<Unbuilt>) -> bool {
        if self.lock().as_ref().is_none_or(|(wanted, _)| wanted.contains(folder)) {
            return false;
        }
        let Some(unbuilt) = describe().filter(Unbuilt::can_wait) else { return false };
        self.lock().as_mut().map(|(_, reading)| reading.unbuilt.push(unbuilt)).is_some()
    }
}

impl Unbuilt {
    fn can_wait(&self) -> bool {
        let is_named_elsewhere = |chart: &&str| chart.contains(['$', '*', '&', '>', '|']);
        !is_needed_always(&self.text) && !self.sort().iter().any(is_named_elsewhere)
    }

    /// Folders of one sort render with the same charts.
    pub fn sort(&self) -> BTreeSet<&str> {
        SORT.find_iter(&self.text).map(|found| found.as_str()).collect()
    }

    pub fn has_releases(&self) -> bool {
        kinds::DEPLOYERS.iter().any(|kind| self.text.contains(kind.group))
    }
}

pub fn is_needed_always(text: &str) -> bool {
    NEEDED_ALWAYS.iter().any(|word| text.contains(word))
}
