//! A revision as real files, for a program that can read no others.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use poolctl_base::diagnostic::Result;

use super::{Entry, Mode, Place, Revision};
use crate::sources::disk::{failure, normal};
use crate::sources::scratch::Scratch;

/// A private folder with some of a revision's files, or all of them.
pub struct Export {
    scratch: Scratch,
    files: HashSet<PathBuf>,
    is_whole: bool,
}

impl Revision {
    /// Where `folder` is in a copy of the revision, which lasts as long as `self`. It has all files, or at least `needed`.
    pub fn exported(&self, folder: &Path, needed: Option<Vec<&PathBuf>>) -> Result<PathBuf> {
        let within = match self.locate(folder)? {
            Place::Inside { path, .. } => path,
            Place::Top => PathBuf::new(),
            Place::Outside(real) => return Ok(real),
            Place::Missing => return Err(failure("read", folder, format!("it did not exist at {}", self.name))),
        };
        let mut copy = self.copy.lock().unwrap_or_else(PoisonError::into_inner);
        let copy = match &mut *copy {
            Some(copy) => copy,
            none => none.insert(Export { scratch: Scratch::new()?, files: HashSet::new(), is_whole: false }),
        };
        if !copy.is_whole {
            // Only the whole copy has links.
            let direct: Option<Vec<_>> =
                needed.and_then(|files| files.into_iter().map(|file| self.direct(file)).collect());
            match direct {
                Some(files) => files.iter().try_for_each(|(path, entry)| self.copy_file(path, entry, copy))?,
                None => self.copy_all(copy)?,
            }
        }
        let real = copy.scratch.path().join(within);
        fs::create_dir_all(&real).map_err(|error| failure("copy", folder, error))?;
        Ok(real)
    }

    /// `message` with the copy's paths written as the revision's.
    pub fn without_copy(&self, message: &str) -> String {
        match &*self.copy.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(copy) => message.replace(&format!("{}/", copy.scratch.path().display()), &format!("{}:", self.name)),
            None => message.to_owned(),
        }
    }

    /// The path of `file` within the repository, and its entry, unless a link leads there.
    fn direct(&self, file: &Path) -> Option<(PathBuf, Entry)> {
        let Ok(Place::Inside { path, entry }) = self.locate(file) else { return None };
        (normal(&self.current_dir.join(file)) == self.root.join(&path)).then_some((path, entry))
    }

    fn copy_all(&self, copy: &mut Export) -> Result<()> {
        let mut links = Vec::new();
        self.copy_folder(Path::new(""), copy, &mut links)?;
        copy.is_whole = true;
        let copy = &copy.scratch;
        // Links come last, so that nothing is written through one.
        for link in links {
            let target = match self.locate(&self.root.join(&link)) {
                Ok(Place::Inside { path, .. }) => copy.path().join(path),
                Ok(Place::Top) => copy.path().to_owned(),
                Ok(Place::Outside(real)) => real,
                Ok(Place::Missing) | Err(_) => continue,
            };
            make_link(&target, &copy.path().join(&link)).map_err(|error| failure("copy", &link, error))?;
        }
        Ok(())
    }

    fn copy_folder(&self, folder: &Path, copy: &mut Export, links: &mut Vec<PathBuf>) -> Result<()> {
        let Some(tree) = self.folder(folder)? else { return Ok(()) };
        for (name, entry) in tree.iter() {
            let path = folder.join(name);
            let unwritable = |error| failure("copy", &path, error);
            match entry.mode {
                Mode::Link => links.push(path),
                // What can't be had is left out: if it is needed, whatever needs it fails.
                Mode::Submodule if self.folder(&path).is_err() => {}
                Mode::Folder | Mode::Submodule => {
                    fs::create_dir_all(copy.scratch.path().join(&path)).map_err(unwritable)?;
                    self.copy_folder(&path, copy, links)?;
                }
                Mode::File => self.copy_file(&path, entry, copy)?,
            }
        }
        Ok(())
    }

    /// A file is written once, as a build may be reading it.
    fn copy_file(&self, path: &Path, entry: &Entry, copy: &mut Export) -> Result<()> {
        if copy.files.insert(path.to_owned())
            && let Ok(contents) = self.contents(path, entry)
        {
            let real = copy.scratch.path().join(path);
            let written = fs::create_dir_all(real.parent().unwrap_or(&real)).and_then(|()| fs::write(&real, contents));
            written.map_err(|error| failure("copy", path, error))?;
        }
        Ok(())
    }
}

#[cfg(unix)]
fn make_link(target: &Path, link: &Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

#[cfg(windows)]
fn make_link(target: &Path, link: &Path) -> std::io::Result<()> {
    if target.is_dir() { std::os::windows::fs::symlink_dir(target, link) } else { fs::copy(target, link).map(drop) }
}
