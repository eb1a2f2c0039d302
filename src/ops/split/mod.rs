//! Splitting a cluster's values into a file for each pool and one for the rest: first the files
//! and their proof, and then a save.

mod comments;
mod files;
mod remaining;
mod resources;

use std::path::{Path, PathBuf};

pub use files::{Form, Split, split};
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};

use super::input::{self, Input};
use super::parity::Check;
use crate::render::profile::model::Scope;
use crate::sources::disk::Disk;
use crate::sources::write::{self, FileChange, Readers};

pub struct Request {
    pub input: Input,
    /// The groups to split off; all of them if it is empty.
    pub pools: Vec<String>,
    pub form: Form,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Split> {
    let input = &request.input;
    input.check_stdin([])?;
    // Read once, as one of them may be a pipe.
    let sources = input.values.sources(&Disk::Working)?;
    let targets = input.targets_of(&sources, warnings)?;
    let loaded = input.load(vec![input::only(targets)?], Scope::Pools, warnings)?;
    let release = &loaded.releases[0];
    let original = match sources.as_slice() {
        [only] if release.target.given.resource.is_none() => Some(only),
        _ => None,
    };
    let check = Check { engine: &loaded.engine, state: &loaded.state, against: None, as_data: false, secrets: None };
    split(&check, release, &request.pools, request.form, original, warnings)
}

impl Split {
    pub fn is_proven(&self) -> bool {
        self.proof.iter().all(|pool| pool.equal)
    }

    /// Writes the files in `folder`, and gives their paths. Only with `force` does it overwrite one that differs.
    pub fn save(&self, folder: &Path, force: bool, readers: Readers) -> Result<Vec<PathBuf>> {
        let (mut changes, mut refusals) = (Vec::new(), Vec::new());
        for (name, text) in &self.files {
            let path = folder.join(name);
            let old = std::fs::read(&path).ok();
            if !force && old.as_ref().is_some_and(|old| old != text.as_bytes()) {
                let error = Diagnostic::error(format!("{} is there already, and differs", path.display()));
                refusals.push(error.help("choose another folder, or pass --force"));
            }
            changes.push(FileChange::write(path, text.as_str()).expecting(old).only_for(readers));
        }
        diagnostic::none(refusals)?;
        let paths = changes.iter().map(|change| change.path.clone()).collect();
        write::commit(changes)?;
        Ok(paths)
    }
}
