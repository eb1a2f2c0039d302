//! Reading files: as they are now, or as they were at a git revision.

use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::{encoding, limits, text};

use super::git::{self, Mode, Place, Revision};

/// Paths are the same on both: relative to where the user is. Copies share one git process.
#[derive(Clone, Default)]
pub enum Disk {
    #[default]
    Working,
    Revision(Arc<Revision>),
}

/// What stands at a path, once links are followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
}

/// Whether `path` stands for standard input.
pub fn is_stdin(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// Whether a file's name says that it holds YAML or JSON.
pub fn is_manifest(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// A path as messages show it.
pub fn name(path: &Path) -> String {
    if is_stdin(path) { "standard input".to_owned() } else { path.display().to_string() }
}

pub fn failure(verb: &str, path: &Path, error: impl std::fmt::Display) -> Error {
    Diagnostic::error(format!("cannot {verb} {}: {error}", name(path))).into()
}

/// Up to `limit` bytes of a file, or of standard input for `-`.
fn read_limited(path: &Path, limit: usize) -> Result<Vec<u8>> {
    static STDIN: OnceLock<Result<Vec<u8>>> = OnceLock::new();
    let take = |reader: &mut dyn Read| {
        let mut bytes = Vec::new();
        reader
            .take(limit as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|error| failure("read", path, error))
            .map(|_| bytes)
    };
    if is_stdin(path) {
        // Several releases may each read the same `--set-file`.
        return STDIN.get_or_init(|| take(&mut std::io::stdin())).clone();
    }
    take(&mut std::fs::File::open(path).map_err(|error| failure("read", path, error))?)
}

impl Disk {
    /// The repository around `near`, at `revision`.
    pub fn at(revision: &str, near: &Path) -> Result<Self> {
        Ok(Self::Revision(Arc::new(Revision::open(revision, near)?)))
    }

    /// The top of the repository around `near`; without one, where the user is.
    pub fn root(&self, near: &Path) -> PathBuf {
        let here = real_path(Path::new("."));
        let root = match self {
            Self::Working => git::root_of(near).unwrap_or(here.clone()),
            Self::Revision(revision) => revision.root.clone(),
        };
        pathdiff::diff_paths(&root, here).unwrap_or(root)
    }

    /// In the working tree, every path is outside the revision.
    fn locate(&self, path: &Path) -> Result<Place> {
        match self {
            Self::Revision(revision) if !is_stdin(path) => revision.locate(path),
            _ => Ok(Place::Outside(path.to_owned())),
        }
    }

    pub fn kind(&self, path: &Path) -> Result<Option<Kind>> {
        Ok(match self.locate(path)? {
            Place::Inside { entry, .. } if entry.mode == Mode::File => Some(Kind::File),
            Place::Inside { .. } | Place::Top => Some(Kind::Folder),
            Place::Outside(real) if Path::new(".").join(&real).is_dir() => Some(Kind::Folder),
            Place::Outside(real) if real.exists() || is_stdin(&real) => Some(Kind::File),
            Place::Outside(_) | Place::Missing => None,
        })
    }

    pub fn is_file(&self, path: &Path) -> Result<bool> {
        Ok(self.kind(path)? == Some(Kind::File))
    }

    pub fn is_folder(&self, path: &Path) -> Result<bool> {
        Ok(self.kind(path)? == Some(Kind::Folder))
    }

    /// Where today's file or folder at `path` was on this disk; nowhere, if it is new.
    pub fn earlier_path(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Self::Revision(revision) = self else { return Ok(Some(path.to_owned())) };
        // The second is for a new link to something old.
        for candidate in [path.to_owned(), real_path(path)] {
            if self.kind(&candidate)?.is_some() {
                return Ok(Some(candidate));
            }
        }
        if !path.is_dir() {
            return revision.moved_from(path);
        }
        // A folder has moved with a file that kept its path within it. Those at the top tell best.
        let mut files = walk(path)?;
        files.sort_by_key(|file| file.components().count());
        for file in files {
            let within = file.strip_prefix(path).unwrap_or(&file);
            if let Some(old) = revision.moved_from(&file)?
                && old.ends_with(within)
            {
                return Ok(old.ancestors().nth(within.components().count()).map(Path::to_owned));
            }
        }
        Ok(None)
    }

    pub fn bytes(&self, path: &Path, kind: SourceKind) -> Result<Vec<u8>> {
        self.read(path, self.locate(path)?, kind)
    }

    fn read(&self, path: &Path, place: Place, kind: SourceKind) -> Result<Vec<u8>> {
        let limit = if kind == SourceKind::Objects { limits::MANIFEST_BYTES } else { limits::VALUES_BYTES };
        let bytes = match (place, self) {
            (Place::Outside(real), _) => read_limited(&real, limit)?,
            (Place::Inside { entry, .. }, Self::Revision(revision)) if entry.mode == Mode::File => {
                revision.contents(path, &entry)?
            }
            _ => return Err(failure("read", Path::new(&self.name(path)), "there is no such file")),
        };
        if bytes.len() > limit {
            return Err(failure("read", path, format!("it is larger than the limit of {} MiB", limit >> 20)));
        }
        Ok(bytes)
    }

    pub fn source(&self, path: &Path, kind: SourceKind) -> Result<Arc<Source>> {
        let place = self.locate(path)?;
        let name = if matches!(place, Place::Outside(_)) { name(path) } else { self.name(path) };
        let (text, _) = encoding::decode(&name, self.read(path, place, kind)?)?;
        Ok(Source::new(name, text, kind))
    }

    /// A path on this disk, as messages show it.
    pub fn name(&self, path: &Path) -> String {
        match self {
            Self::Working => name(path),
            Self::Revision(revision) => format!("{}:{}", revision.name, name(path)),
        }
    }

    /// The inverse of [`Disk::name`].
    pub fn path_named<'a>(&self, name: &'a str) -> &'a str {
        let Self::Revision(revision) = self else { return name };
        name.strip_prefix(&format!("{}:", revision.name)).unwrap_or(name)
    }

    /// The names in a folder, in order.
    pub fn names(&self, folder: &Path) -> Result<Vec<String>> {
        let tree = match (self.locate(folder)?, self) {
            (Place::Outside(real), _) => {
                let listing = std::fs::read_dir(Path::new(".").join(real)).and_then(Iterator::collect);
                let entries: Vec<std::fs::DirEntry> = listing.map_err(|error| failure("read", folder, error))?;
                let mut names: Vec<String> =
                    entries.iter().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
                names.sort();
                return Ok(names);
            }
            (Place::Inside { path, .. }, Self::Revision(revision)) => revision.folder(&path)?,
            (Place::Top, Self::Revision(revision)) => revision.folder(Path::new(""))?,
            _ => None,
        };
        let tree = tree.ok_or_else(|| failure("read", Path::new(&self.name(folder)), "there is no such folder"))?;
        Ok(tree.keys().cloned().collect())
    }

    /// Every file under `folder` in order, hidden ones too, with links followed. `.git` is left out.
    pub fn walk(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        self.walk_into(folder, &mut Vec::new(), &mut files)?;
        Ok(files)
    }

    /// `trail` has the real paths of the folders on the way here, as a link may lead back to one.
    fn walk_into(&self, folder: &Path, trail: &mut Vec<PathBuf>, files: &mut Vec<PathBuf>) -> Result<()> {
        let real = match self.locate(folder)? {
            Place::Inside { path, .. } => path,
            Place::Outside(path) => real_path(&path),
            Place::Top | Place::Missing => PathBuf::new(),
        };
        if trail.contains(&real) {
            return Ok(());
        }
        trail.push(real);
        for name in self.names(folder)?.into_iter().filter(|name| name != ".git") {
            let path = folder.join(name);
            match self.kind(&path)? {
                Some(Kind::File) => files.push(path),
                Some(Kind::Folder) => self.walk_into(&path, trail, files)?,
                None => {}
            }
        }
        trail.pop();
        Ok(())
    }

    /// `path` with its links followed, still counting from where the user is.
    pub fn without_links(&self, path: &Path) -> Result<PathBuf> {
        let real = match (self.locate(path)?, self) {
            (Place::Inside { path, .. }, Self::Revision(revision)) => revision.root.join(path),
            (Place::Top, Self::Revision(revision)) => revision.root.clone(),
            _ => real_path(path),
        };
        Ok(pathdiff::diff_paths(&real, real_path(Path::new("."))).unwrap_or(real))
    }

    /// Every file at or under `path`.
    pub fn files_at(&self, path: &Path) -> Result<Vec<PathBuf>> {
        match self.kind(path)? {
            Some(Kind::Folder) => self.walk(path),
            Some(Kind::File) => Ok(vec![path.to_owned()]),
            None => Ok(Vec::new()),
        }
    }

    /// A text that changes when one of `files` does, or its name.
    pub fn digest<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<String> {
        let mut listing = Vec::new();
        for file in files {
            listing.push((normal(file), text::sha256(&self.bytes(file, SourceKind::Objects)?)));
        }
        Ok(text::fingerprint(&listing))
    }

    /// A real folder with the contents of `folder` on this disk, and with its surroundings, or at least the `needed` files.
    pub fn real_folder(&self, folder: &Path, needed: Option<Vec<&PathBuf>>) -> Result<PathBuf> {
        match self {
            Self::Working => Ok(real_path(folder)),
            Self::Revision(revision) => revision.exported(folder, needed),
        }
    }
}

/// Every file under `path` in order, or `path` itself if it is no folder. Hidden ones are left out.
pub fn walk(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let entries = std::fs::read_dir(path).and_then(Iterator::collect::<std::io::Result<Vec<_>>>);
    let mut entries = entries.map_err(|error| failure("read", path, error))?;
    entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    // A link to a folder could lead in a circle.
    entries.retain(|entry| !(entry.path().is_symlink() && entry.path().is_dir()));
    entries.sort_by_key(std::fs::DirEntry::file_name);
    Ok(diagnostic::all(entries.iter().map(|entry| walk(&entry.path())))?.concat())
}

/// `path` without `.` and, where they can go, `..`.
pub fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if normal.file_name().is_some() => drop(normal.pop()),
            part => normal.push(part),
        }
    }
    normal
}

/// The absolute path with links followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let absolute = std::env::current_dir().unwrap_or_default().join(path);
    let resolved = |known: &Path| Some(known.canonicalize().ok()?.join(absolute.strip_prefix(known).ok()?));
    normal(&absolute.ancestors().find_map(resolved).unwrap_or(absolute.clone()))
}
