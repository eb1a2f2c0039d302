//! Changing several files at once: all of them, or none.

mod access;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use access::Readers;
use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::parallel;

use super::disk::{self, failure};

const NEW: &str = ".poolctl-new";
const OLD: &str = ".poolctl-old";

/// What is to become of one file.
pub struct FileChange {
    pub path: PathBuf,
    /// Without contents, the file is removed.
    contents: Option<Vec<u8>>,
    expected: Expected,
    readers: Readers,
}

/// What must be at a file's place for a change to go ahead.
enum Expected {
    Anything,
    Nothing,
    Bytes(Vec<u8>),
}

/// How a staged file takes its place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Placement {
    Rename,
    /// The file is another user's, who would lose it to a rename.
    Overwrite,
}

impl FileChange {
    pub fn write(path: PathBuf, contents: impl Into<Vec<u8>>) -> Self {
        Self { contents: Some(contents.into()), ..Self::remove(path) }
    }

    pub fn remove(path: PathBuf) -> Self {
        Self { path, contents: None, expected: Expected::Anything, readers: Readers::Everyone }
    }

    /// Refuses the change unless the file still holds `old`, or with `None` is still absent.
    pub fn expecting(self, old: Option<Vec<u8>>) -> Self {
        Self { expected: old.map_or(Expected::Nothing, Expected::Bytes), ..self }
    }

    /// Lets no more than `readers` read the file.
    pub fn only_for(self, readers: Readers) -> Self {
        Self { readers, ..self }
    }

    /// Editors take no lock, so this look comes as late as it can.
    fn check_unchanged(&self) -> Result<()> {
        let is_unchanged = match &self.expected {
            Expected::Anything => true,
            Expected::Nothing => !self.path.exists(),
            Expected::Bytes(old) => fs::read(&self.path).is_ok_and(|now| now == *old),
        };
        if is_unchanged { Ok(()) } else { Err(changed_meanwhile(&self.path)) }
    }

    /// Keeps the old file and writes the new one, both beside their place.
    fn stage(&self) -> io::Result<Placement> {
        let (new, old) = (beside(&self.path, NEW), beside(&self.path, OLD));
        remove_leftovers(&self.path);
        let existing = fs::metadata(&self.path).ok();
        if existing.as_ref().is_some_and(|file| access::is_read_only(&self.path, file)) {
            return Err(io::Error::other("it is read-only"));
        }
        let mut way = Placement::Rename;
        if let Some(contents) = &self.contents {
            let mut file = access::create(&new, if existing.is_some() { Readers::Owner } else { self.readers })?;
            if let Some(existing) = &existing
                && !access::copy_rights(&file, &self.path, existing)?
            {
                way = Placement::Overwrite;
            }
            access::restrict(&file, self.readers)?;
            file.write_all(contents)?;
            file.sync_all()?;
        }
        // A link would change along with a file that is overwritten.
        if let Some(existing) = &existing
            && (way == Placement::Overwrite || fs::hard_link(&self.path, &old).is_err())
        {
            let mut copy = access::create(&old, Readers::Owner)?;
            access::copy_rights(&copy, &self.path, existing)?;
            copy.write_all(&fs::read(&self.path)?)?;
        }
        Ok(way)
    }

    fn make(&self, way: Placement) -> io::Result<()> {
        match (&self.contents, way) {
            (None, _) => fs::remove_file(&self.path),
            (Some(_), Placement::Rename) => fs::rename(beside(&self.path, NEW), &self.path),
            (Some(contents), Placement::Overwrite) => {
                let file = File::options().write(true).open(&self.path)?;
                access::restrict(&file, self.readers)?;
                fs::write(&self.path, contents).inspect_err(|_| drop(self.undo(way)))
            }
        }
    }

    fn undo(&self, way: Placement) -> io::Result<()> {
        let old = beside(&self.path, OLD);
        match way {
            Placement::Overwrite => fs::write(&self.path, fs::read(old)?),
            Placement::Rename if old.exists() => fs::rename(old, &self.path),
            Placement::Rename => fs::remove_file(&self.path),
        }
    }
}

pub fn changed_meanwhile(path: &Path) -> Error {
    let error = Diagnostic::error(format!("{} has changed since it was read", disk::name(path)));
    error.help("nothing was written; try again").into()
}

/// Whether `path` is something that a killed run left behind.
pub fn is_leftover(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') && (name.ends_with(NEW) || name.ends_with(OLD))
}

/// Waits until no other poolctl is changing files in `folder`. The lock lasts while the result does.
/// It is on the folder because a file's own lock would not survive its replacement.
pub fn lock(folder: &Path) -> Result<Option<File>> {
    if !cfg!(unix) {
        return Ok(None);
    }
    let handle = File::open(folder).map_err(|error| failure("open", folder, error))?;
    handle.lock().map_err(|error| failure("lock", folder, error))?;
    Ok(Some(handle))
}

fn beside(path: &Path, ending: &str) -> PathBuf {
    path.with_file_name(format!(".{}{ending}", path.file_name().unwrap_or_default().to_string_lossy()))
}

/// Writes every new file beside its place, and only then moves them in. A failure puts the old ones
/// back; a kill leaves each file whole, old or new.
pub fn commit(mut changes: Vec<FileChange>) -> Result<()> {
    ignore_size_limit_signal();
    for change in &mut changes {
        // Writing through a link keeps the link.
        if change.contents.is_some() && change.path.is_symlink() {
            change.path = disk::real_path(&change.path);
        }
    }
    let mut made = Vec::new();
    let result =
        make_folders(&changes, &mut made).and_then(|()| stage_all(&changes)).and_then(|ways| swap(&changes, &ways));
    for FileChange { path, .. } in &changes {
        remove_leftovers(path);
    }
    if result.is_err() {
        for folder in made.iter().rev() {
            let _ = fs::remove_dir(folder);
        }
    }
    result
}

fn remove_leftovers(path: &Path) {
    for ending in [NEW, OLD] {
        let _ = fs::remove_file(beside(path, ending));
    }
}

fn stage_all(changes: &[FileChange]) -> Result<Vec<Placement>> {
    let stage = |change: &FileChange| change.stage().map_err(|error| failure("write", &change.path, error));
    diagnostic::all(parallel::map(changes.iter().collect(), stage))
}

fn make_folders(changes: &[FileChange], made: &mut Vec<PathBuf>) -> Result<()> {
    for FileChange { path, .. } in changes {
        let missing = path.ancestors().skip(1).take_while(|folder| !folder.as_os_str().is_empty() && !folder.is_dir());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            fs::create_dir(folder).map_err(|error| failure("create", folder, error))?;
            made.push(folder.to_owned());
        }
    }
    Ok(())
}

fn swap(changes: &[FileChange], ways: &[Placement]) -> Result<()> {
    for (index, (change, way)) in changes.iter().zip(ways).enumerate() {
        let make = |()| change.make(*way).map_err(|error| failure("write", &change.path, error));
        if let Err(error) = change.check_unchanged().and_then(make) {
            for (made, way) in changes[..index].iter().zip(ways) {
                let _ = made.undo(*way);
            }
            return Err(error);
        }
    }
    Ok(())
}

/// Past `ulimit -f` a write should fail like any other, and not kill the process.
#[allow(unsafe_code)]
fn ignore_size_limit_signal() {
    // SAFETY: ignoring a signal installs no handler.
    #[cfg(unix)]
    unsafe {
        libc::signal(libc::SIGXFSZ, libc::SIG_IGN);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_meanwhile_is_kept_and_the_others_are_put_back() {
        for expected in [Some(b"as it was read".to_vec()), None] {
            let folder = tempfile::tempdir().unwrap();
            let [first, saved] = ["first", "saved"].map(|name| folder.path().join(name));
            fs::write(&first, "old").unwrap();
            fs::write(&saved, "from an editor").unwrap();
            let changes = vec![
                FileChange::write(first.clone(), "new"),
                FileChange::write(saved.clone(), "ours").expecting(expected),
            ];
            assert!(commit(changes).unwrap_err().to_string().contains("saved has changed since it was read"));
            assert_eq!([first, saved].map(|path| fs::read_to_string(path).unwrap()), ["old", "from an editor"]);
            assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
        }
    }
}
