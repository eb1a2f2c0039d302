//! Reading a chart's folder or archive.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::{encoding, limits};
use poolctl_chart::{Allowance, Chart, ChartFile, Contents, IgnoreRules};

/// Where a chart's files come from: the disk, or a git revision.
pub trait Tree {
    /// What is at `path` once links are followed.
    fn find(&self, path: &Path) -> std::io::Result<Found>;

    /// The entries of a folder that `find` gave, in any order.
    fn list(&self, folder: &Path) -> std::io::Result<Vec<(String, Entry)>>;

    /// The contents of a file that `find` or `list` gave. It may stop after `limit` bytes and one more.
    fn read(&self, file: &Path, limit: usize) -> std::io::Result<Vec<u8>>;

    /// As `read`, but a large file on disk may only be opened.
    fn open(&self, file: &Path, limit: usize) -> std::io::Result<Opened> {
        self.read(file, limit).map(Opened::Read)
    }

    /// As `open`, for a file that every render reads, and that then shows whether it can be read.
    fn measure(&self, file: &Path, limit: usize) -> std::io::Result<Opened> {
        self.open(file, limit)
    }
}

pub enum Opened {
    Read(Vec<u8>),
    OnDisk { size: usize },
}

impl Opened {
    fn on_disk(size: u64) -> Self {
        Self::OnDisk { size: size.try_into().unwrap_or(usize::MAX) }
    }
}

/// A file of this size costs more to read than to open again.
const LARGE_FILE: u64 = 8 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File,
    Folder,
    Link,
    /// A device, a socket or a pipe.
    Special,
}

pub struct Found {
    /// The absolute path, with no link in it.
    pub path: PathBuf,
    pub entry: Entry,
}

/// The chart at `path`. Messages call it `location`. `complete` may add to the files of a folder, or take some away.
pub fn read(
    tree: &dyn Tree,
    path: &Path,
    location: &str,
    complete: impl FnOnce(&mut Vec<ChartFile>) -> Result<()>,
) -> Result<Chart> {
    let location = location.trim_end_matches('/');
    let root = tree.find(path).map_err(|error| unreadable(location, error))?;
    if root.entry != Entry::Folder {
        let bytes = tree.read(&root.path, limits::CHART_BYTES).map_err(|error| unreadable(location, error))?;
        return Chart::from_archive(location, &bytes);
    }
    // Without this, a mistyped path would have a whole disk read.
    if tree.find(&root.path.join("Chart.yaml")).is_err() {
        return Chart::from_files(location, Vec::new());
    }
    let mut files = files(tree, &root.path, location)?;
    complete(&mut files)?;
    Chart::from_files(location, files)
}

/// The files of the chart whose folder, which has no link in its path, is `root`.
pub fn files(tree: &dyn Tree, root: &Path, location: &str) -> Result<Vec<ChartFile>> {
    let mut walk = Walk {
        tree,
        location,
        rules: IgnoreRules::default(),
        allowance: Allowance::default(),
        open: Vec::new(),
        files: Vec::new(),
    };
    walk.read_rules(root)?;
    walk.folder(root, "", root)?;
    Ok(walk.files)
}

struct Walk<'a> {
    tree: &'a dyn Tree,
    location: &'a str,
    rules: IgnoreRules,
    allowance: Allowance,
    /// The folders being read, to tell when a link leads in a circle.
    open: Vec<PathBuf>,
    files: Vec<ChartFile>,
}

impl Walk<'_> {
    fn read_rules(&mut self, root: &Path) -> Result<()> {
        let Ok(Found { path, entry: Entry::File }) = self.tree.find(&root.join(IgnoreRules::FILE)) else {
            return Ok(());
        };
        let name = self.name(IgnoreRules::FILE);
        let (text, _) = encoding::decode(&name, self.open(path.clone(), IgnoreRules::FILE)?.read()?)?;
        // A message quotes no line of a file outside the chart.
        let kind = if path.starts_with(root) { SourceKind::Values } else { SourceKind::Objects };
        self.rules = IgnoreRules::parse(&Source::new(name, text, kind))?;
        Ok(())
    }

    /// Reads `folder`, whose files the chart knows by paths that start with `prefix`. Links must stay within `bounds`.
    fn folder(&mut self, folder: &Path, prefix: &str, bounds: &Path) -> Result<()> {
        if self.open.iter().any(|open| open == folder) {
            return Err(unreadable(&self.name(prefix), "its links lead in a circle"));
        }
        self.allowance.spend(self.location, prefix, 0)?;
        self.open.push(folder.to_owned());
        let mut entries = self.tree.list(folder).map_err(|error| unreadable(&self.name(prefix), error))?;
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        for (name, entry) in entries {
            let inside = format!("{prefix}{name}");
            let mut found = Found { path: folder.join(&name), entry };
            if entry == Entry::Link {
                found = self.tree.find(&found.path).map_err(|error| unreadable(&self.name(&inside), error))?;
            }
            if self.rules.ignores(&inside, found.entry == Entry::Folder) {
                continue;
            }
            let is_outside = !found.path.starts_with(bounds);
            if is_outside && !self.is_subchart(prefix, &name, &found) && inside != IgnoreRules::FILE {
                let error = Diagnostic::error(format!("{} links to a place outside the chart", self.name(&inside)));
                return Err(error
                    .help("list it in .helmignore, or render the archive that `helm package` makes")
                    .into());
            }
            match found.entry {
                Entry::Folder => {
                    self.folder(&found.path, &format!("{inside}/"), if is_outside { &found.path } else { bounds })?;
                }
                Entry::File if is_outside && inside == IgnoreRules::FILE => {}
                Entry::File => {
                    let contents = self.open(found.path, &inside)?;
                    self.files.push(ChartFile::new(inside, contents));
                }
                Entry::Link | Entry::Special => return Err(unreadable(&self.name(&inside), "it is no regular file")),
            }
        }
        self.open.pop();
        Ok(())
    }

    /// A link in `charts/` may lead to a chart elsewhere, which is how repositories share a library chart.
    fn is_subchart(&self, prefix: &str, name: &str, found: &Found) -> bool {
        let in_charts = prefix.split_terminator('/').step_by(2).all(|folder| folder == "charts")
            && prefix.matches('/').count() % 2 == 1;
        in_charts
            && match found.entry {
                Entry::Folder => self.tree.find(&found.path.join("Chart.yaml")).is_ok(),
                _ => name.ends_with(".tgz"),
            }
    }

    fn open(&mut self, file: PathBuf, inside: &str) -> Result<Contents> {
        // The chart's own templates are read by the threads that parse them.
        let open = if inside.starts_with("templates/") { Tree::measure } else { Tree::open };
        let opened = open(self.tree, &file, limits::CHART_FILE_BYTES);
        let (size, contents) = match opened.map_err(|error| unreadable(&self.name(inside), error))? {
            Opened::Read(bytes) => (bytes.len(), Contents::Read(bytes)),
            Opened::OnDisk { size } => {
                let name = self.name(inside);
                (size, Contents::Unread(Box::new(move || read_later(&file, &name, size))))
            }
        };
        self.allowance.spend(self.location, inside, size)?;
        Ok(contents)
    }

    fn name(&self, inside: &str) -> String {
        format!("{}/{inside}", self.location)
    }
}

/// Reads a file that had `size` bytes when the chart's limits were checked.
fn read_later(file: &Path, name: &str, size: usize) -> Result<Vec<u8>> {
    let bytes = File::open(file).and_then(|file| read_at_most(&file, size as u64, size));
    let bytes = bytes.map_err(|error| unreadable(name, error))?;
    if bytes.len() != size {
        return Err(unreadable(name, "it changed while the chart was in use"));
    }
    Ok(bytes)
}

fn unreadable(name: &str, why: impl std::fmt::Display) -> Error {
    Diagnostic::error(format!("cannot read {name}: {why}")).into()
}

/// The files as they are now.
pub struct WorkingTree;

impl Tree for WorkingTree {
    fn find(&self, path: &Path) -> std::io::Result<Found> {
        let path = path.canonicalize()?;
        Ok(Found { entry: entry(path.metadata()?.file_type()), path })
    }

    fn list(&self, folder: &Path) -> std::io::Result<Vec<(String, Entry)>> {
        let mut entries = Vec::new();
        for found in folder.read_dir()? {
            let found = found?;
            entries.push((found.file_name().to_string_lossy().into_owned(), entry(found.file_type()?)));
        }
        Ok(entries)
    }

    fn read(&self, file: &Path, limit: usize) -> std::io::Result<Vec<u8>> {
        let file = File::open(file)?;
        read_at_most(&file, file.metadata()?.len(), limit)
    }

    fn open(&self, file: &Path, limit: usize) -> std::io::Result<Opened> {
        let file = File::open(file)?;
        match file.metadata()?.len() {
            size if size < LARGE_FILE => read_at_most(&file, size, limit).map(Opened::Read),
            size => Ok(Opened::on_disk(size)),
        }
    }

    fn measure(&self, file: &Path, _: usize) -> std::io::Result<Opened> {
        Ok(Opened::on_disk(file.metadata()?.len()))
    }
}

fn read_at_most(file: &File, size: u64, limit: usize) -> std::io::Result<Vec<u8>> {
    let most = limit as u64 + 1;
    let mut bytes = Vec::with_capacity(size.min(most) as usize + 1);
    file.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn entry(of: std::fs::FileType) -> Entry {
    if of.is_file() {
        Entry::File
    } else if of.is_dir() {
        Entry::Folder
    } else if of.is_symlink() {
        Entry::Link
    } else {
        Entry::Special
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_file_that_changes_before_it_is_read_is_an_error() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let large = "a".repeat(LARGE_FILE as usize);
        write("Chart.yaml", "{apiVersion: v2, name: a, version: 1.0.0}");
        write("kept.txt", &large);
        write("cut.txt", &large);
        let chart = read(&WorkingTree, folder.path(), "a", |_| Ok(())).unwrap();
        write("cut.txt", "a");
        assert_eq!(chart.file("kept.txt").unwrap().unwrap().text, large);
        assert!(chart.file("cut.txt").err().unwrap().to_string().contains("a/cut.txt: it changed"));
    }
}
