//! A chart's files at a git revision.

use std::io;
use std::path::Path;

use super::folder::{Entry, Found, Tree, WorkingTree};
use crate::sources::git;
use crate::sources::git::{Mode, Place, Revision};
use poolctl_base::encoding;

impl Tree for Revision {
    fn find(&self, path: &Path) -> io::Result<Found> {
        match self.locate(path).map_err(io::Error::other)? {
            Place::Inside { path, entry } => Ok(Found { path: self.root.join(path), entry: entry_of(entry.mode) }),
            Place::Top => Ok(Found { path: self.root.clone(), entry: Entry::Folder }),
            Place::Outside(real) => WorkingTree.find(&real),
            Place::Missing => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<(String, Entry)>> {
        let Ok(within) = folder.strip_prefix(&self.root) else { return WorkingTree.list(folder) };
        let tree = self.folder(within).map_err(io::Error::other)?.ok_or(io::ErrorKind::NotFound)?;
        Ok(tree.iter().map(|(name, entry)| (name.clone(), entry_of(entry.mode))).collect())
    }

    fn read(&self, file: &Path, limit: usize) -> io::Result<Vec<u8>> {
        match self.locate(file).map_err(io::Error::other)? {
            Place::Inside { path, entry } => {
                let stored = self.contents(&path, &entry).map_err(io::Error::other)?;
                Ok(as_checked_out(&self.root.join(path), stored, limit))
            }
            Place::Outside(real) => WorkingTree.read(&real, limit),
            Place::Top | Place::Missing => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

/// The working tree's `file` if only git's conversion of line ends tells it from `stored`, and otherwise `stored`.
fn as_checked_out(file: &Path, stored: Vec<u8>, limit: usize) -> Vec<u8> {
    let lines = |bytes: &[u8]| encoding::lossy(bytes).replace("\r\n", "\n");
    match WorkingTree.read(file, limit) {
        Ok(working)
            if working.len() > stored.len() && lines(&working).as_bytes() == stored && git::normalises(file) =>
        {
            working
        }
        _ => stored,
    }
}

fn entry_of(mode: Mode) -> Entry {
    match mode {
        Mode::File => Entry::File,
        Mode::Link => Entry::Link,
        Mode::Folder | Mode::Submodule => Entry::Folder,
    }
}
