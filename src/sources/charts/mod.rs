//! Charts on disk: which one a release means, reading it, and answering its lookups.

mod folder;
mod lookups;
mod resolve;
mod revision;
mod values_files;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use folder::WorkingTree;
pub use lookups::Lookups;
use poolctl_base::diagnostic::Result;
use poolctl_chart::{Chart, Options};
pub use resolve::{NamedChart, Resolved, Resolver, Targets, needs_profile};

use super::disk::{self, Disk};

/// The charts of one side of a plan. Each is read once, however many releases use it.
pub struct Charts {
    options: Options,
    loaded: Mutex<HashMap<PathBuf, Result<Arc<Chart>>>>,
}

impl Charts {
    /// Every release of these charts gets `options`.
    pub fn new(options: Options) -> Self {
        Self { options, loaded: Mutex::default() }
    }

    pub fn load(&self, disk: &Disk, path: &Path) -> Result<Arc<Chart>> {
        let read = || match disk {
            Disk::Working => folder::read(&WorkingTree, path, &disk::name(path)).map(Arc::new),
            Disk::Revision(revision) => folder::read(&**revision, path, &disk.name(path)).map(Arc::new),
        };
        // The lock is held while reading, so that the others wait and don't read the chart too.
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.entry(disk::normal(path)).or_insert_with(read).clone()
    }
}

/// Whether `path` is a folder with a `Chart.yaml`, or a file, which could be an archive.
pub fn is_chart(path: &Path) -> bool {
    is_chart_on(path, &Disk::Working).unwrap_or(false)
}

fn is_chart_on(path: &Path, disk: &Disk) -> Result<bool> {
    Ok(!disk::is_stdin(path) && (disk.is_file(path)? || disk.is_file(&path.join("Chart.yaml"))?))
}
