//! Charts on disk: which one a release means, reading it, and answering its lookups.

pub mod api_groups;
pub mod dependencies;
mod folder;
mod lookups;
mod resolve;
mod revision;
mod values_files;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::gitops::ChartSources;
use super::pull;
use folder::{Tree, WorkingTree};
pub use lookups::Lookups;
use poolctl_base::diagnostic::Result;
use poolctl_chart::{Chart, ChartFile, Options};
pub use resolve::{NamedChart, Resolved, Resolver, Targets, needs_profile};

use super::disk::{self, Disk};

/// A chart's path, and whether its dependencies were built.
type ChartKey = (PathBuf, bool);

/// The charts of one side of a plan. Each is read once, however many releases use it.
pub struct Charts {
    options: Options,
    /// Where the dependencies that a chart lacks may be found.
    pub sources: ChartSources,
    loaded: Mutex<HashMap<ChartKey, Result<Arc<Chart>>>>,
}

impl Charts {
    /// Every release of these charts gets `options`.
    pub fn new(options: Options, sources: ChartSources) -> Self {
        Self { options, sources, loaded: Mutex::default() }
    }

    /// The chart as Helm reads it.
    pub fn load(&self, disk: &Disk, path: &Path) -> Result<Arc<Chart>> {
        self.read(disk, path, false)
    }

    /// The chart as it is after `helm dependency build`, which a deployer runs for it.
    pub fn load_with_dependencies(&self, disk: &Disk, path: &Path) -> Result<Arc<Chart>> {
        self.read(disk, path, true)
    }

    fn read(&self, disk: &Disk, path: &Path, with_dependencies: bool) -> Result<Arc<Chart>> {
        let complete = |files: &mut Vec<ChartFile>| {
            if with_dependencies { dependencies::build(disk, path, files, &self.sources) } else { Ok(()) }
        };
        // Where the cache keeps a chart means nothing to a reader.
        let location = if pull::is_cached(path) { "(pulled)".to_owned() } else { disk.name(path) };
        let read = || folder::read(tree(disk), path, &location, complete).map(Arc::new);
        // The lock is held while reading, so that the others wait and don't read the chart too.
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry((disk::normal(path), with_dependencies)).or_insert_with(read).clone()
    }
}

fn tree(disk: &Disk) -> &dyn Tree {
    match disk {
        Disk::Working => &WorkingTree,
        Disk::Revision(revision) => &**revision,
    }
}

/// Whether `path` is a folder with a `Chart.yaml`, or a file, which could be an archive.
pub fn is_chart(path: &Path) -> bool {
    is_chart_on(path, &Disk::Working).unwrap_or(false)
}

fn is_chart_on(path: &Path, disk: &Disk) -> Result<bool> {
    Ok(!disk::is_stdin(path) && (disk.is_file(path)? || disk.is_file(&path.join("Chart.yaml"))?))
}
