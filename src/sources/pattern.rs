//! Finding files by a pattern, in the same way on every disk.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};

use super::disk::{Disk, normal};

const GLOB: glob::MatchOptions =
    glob::MatchOptions { case_sensitive: true, require_literal_separator: true, require_literal_leading_dot: true };

impl Disk {
    /// The files under `folder` that match `pattern`, in order.
    pub fn matches(&self, folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
        let invalid = |error: glob::PatternError| Diagnostic::error(error.to_string());
        glob::Pattern::new(pattern).map_err(invalid)?;
        let mut found = vec![folder.to_owned()];
        for step in Path::new(pattern).iter().map(|step| step.to_string_lossy()) {
            if !step.contains(['*', '?', '[']) {
                found.iter_mut().for_each(|path| path.push(&*step));
                continue;
            }
            let compiled = glob::Pattern::new(&step).map_err(invalid)?;
            let mut deeper = Vec::new();
            for parent in found {
                if !self.is_folder(&parent)? {
                    continue;
                }
                if step == "**" {
                    deeper.extend(self.folders_under(&parent)?);
                } else {
                    let names = self.names(&parent)?.into_iter().filter(|name| compiled.matches_with(name, GLOB));
                    deeper.extend(names.map(|name| parent.join(name)));
                }
            }
            found = deeper;
        }
        let mut files = Vec::new();
        for path in found {
            if self.is_file(&path)? {
                files.push(normal(&path));
            }
        }
        Ok(files)
    }

    /// `folder` itself, and those under it that hold a file and are not hidden.
    fn folders_under(&self, folder: &Path) -> Result<BTreeSet<PathBuf>> {
        let mut folders = BTreeSet::from([folder.to_owned()]);
        for file in self.walk(folder)? {
            let mut path = folder.to_owned();
            let steps = file.strip_prefix(folder).ok().and_then(Path::parent).unwrap_or(Path::new(""));
            for step in steps.iter().take_while(|step| !step.to_string_lossy().starts_with('.')) {
                path.push(step);
                folders.insert(path.clone());
            }
        }
        Ok(folders)
    }
}
