//! A revision as real files, for a program that can read no others.

use std::fs;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;

use super::{Mode, Place, Revision};
use crate::sources::disk::failure;
use crate::sources::scratch::Scratch;

impl Revision {
    /// Where `path` is in a copy of the revision. The copy is made once, and lasts as long as `self`.
    pub fn exported(&self, path: &Path) -> Result<PathBuf> {
        let within = match self.locate(path)? {
            Place::Inside { path, .. } => path,
            Place::Top => PathBuf::new(),
            Place::Outside(real) => return Ok(real),
            Place::Missing => return Err(failure("read", path, format!("it did not exist at {}", self.name))),
        };
        let copy = self.copy.get_or_init(|| self.make_copy()).as_ref().map_err(Clone::clone)?;
        Ok(copy.path().join(within))
    }

    /// `message` with the copy's paths written as the revision's.
    pub fn without_copy(&self, message: &str) -> String {
        match self.copy.get() {
            Some(Ok(copy)) => message.replace(&format!("{}/", copy.path().display()), &format!("{}:", self.name)),
            _ => message.to_owned(),
        }
    }

    fn make_copy(&self) -> Result<Scratch> {
        let copy = Scratch::new()?;
        let mut links = Vec::new();
        self.copy_folder(Path::new(""), copy.path(), &mut links)?;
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
        Ok(copy)
    }

    fn copy_folder(&self, folder: &Path, copy: &Path, links: &mut Vec<PathBuf>) -> Result<()> {
        let Some(tree) = self.folder(folder)? else { return Ok(()) };
        for (name, entry) in tree.iter() {
            let path = folder.join(name);
            let unwritable = |error| failure("copy", &path, error);
            match entry.mode {
                Mode::Link => links.push(path),
                // What can't be had is left out: if it is needed, whatever needs it fails.
                Mode::Submodule if self.folder(&path).is_err() => {}
                Mode::Folder | Mode::Submodule => {
                    fs::create_dir(copy.join(&path)).map_err(unwritable)?;
                    self.copy_folder(&path, copy, links)?;
                }
                Mode::File => {
                    if let Ok(contents) = self.contents(&path, entry) {
                        fs::write(copy.join(&path), contents).map_err(unwritable)?;
                    }
                }
            }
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
