//! Which files have changed since a revision, and where one was if it has moved.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;

use super::{Revision, store};
use crate::sources::disk::real_path;
use crate::sources::program;

/// The files that have moved since a revision, by their paths within the repository.
#[derive(Default)]
pub struct Moves {
    /// For each file that git sees as renamed, its old path.
    renamed: HashMap<PathBuf, PathBuf>,
    /// The other files that are gone, by their names. git sees no rename to a file that it doesn't
    /// track yet, or that was edited too much.
    gone: HashMap<OsString, Vec<PathBuf>>,
}

impl Revision {
    /// The old path of a file that the revision does not have at `path`.
    pub fn moved_from(&self, path: &Path) -> Result<Option<PathBuf>> {
        let real = real_path(path);
        let Ok(within) = real.strip_prefix(&self.root) else { return Ok(None) };
        let moves = self.moves.get_or_init(|| self.list_moves()).as_ref().map_err(Clone::clone)?;
        let old = match moves.renamed.get(within) {
            Some(old) => Some(old),
            None => moves.namesake(within)?,
        };
        Ok(old.map(|old| self.as_named(old)))
    }

    /// The files that differ from the revision, new ones too, unless git ignores them.
    pub fn changed_files(&self) -> Result<Vec<PathBuf>> {
        let tracked = ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=none", &self.commit, "--"];
        let mut files = Vec::new();
        for arguments in [&tracked[..], &["ls-files", "-z", "--others", "--exclude-standard"]] {
            let listing = program::output(store::command(&self.root).args(arguments))?;
            files.extend(String::from_utf8_lossy(&listing).split_terminator('\0').map(|it| self.as_named(it.as_ref())));
        }
        Ok(files)
    }

    /// A path within the repository, as the user would name it from where they are.
    fn as_named(&self, within: &Path) -> PathBuf {
        let absolute = self.root.join(within);
        pathdiff::diff_paths(&absolute, &self.current_dir).unwrap_or(absolute)
    }

    fn list_moves(&self) -> Result<Moves> {
        let arguments = ["diff", "--name-status", "-z", "--find-renames", "--diff-filter=RD", &self.commit, "--"];
        let listing = program::output(store::command(&self.root).args(arguments))?;
        let listing = String::from_utf8_lossy(&listing);
        let mut words = listing.split_terminator('\0');
        let mut moves = Moves::default();
        while let (Some(status), Some(old)) = (words.next(), words.next().map(PathBuf::from)) {
            if status.starts_with('R') {
                moves.renamed.insert(words.next().unwrap_or_default().into(), old);
            } else {
                moves.gone.entry(old.file_name().unwrap_or_default().to_owned()).or_default().push(old);
            }
        }
        Ok(moves)
    }
}

impl Moves {
    /// Of the gone files with the name of `path`, the one whose folders end most like its own.
    fn namesake(&self, path: &Path) -> Result<Option<&PathBuf>> {
        let Some(gone) = path.file_name().and_then(|name| self.gone.get(name)) else { return Ok(None) };
        let likeness = |old: &PathBuf| old.iter().rev().zip(path.iter().rev()).take_while(|(a, b)| a == b).count();
        let most = gone.iter().map(likeness).max();
        let best: Vec<&PathBuf> = gone.iter().filter(|old| Some(likeness(old)) == most).collect();
        if let [only] = best[..] {
            return Ok(Some(only));
        }
        let names = text::join(best.iter().take(5).map(|old| old.display().to_string()), ", ");
        let error = Diagnostic::error(format!("{} is new, and may be any of these moved: {names}", path.display()));
        Err(error.help("let git see the move with `git add`, or move it in a commit of its own").into())
    }
}
