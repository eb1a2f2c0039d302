//! A repository's files as they were at a revision, with that revision's links and submodules.

mod export;
mod moved;
mod store;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::text;
pub use store::{Entry, Mode};
use store::{Store, Tree};

use super::disk::{self, real_path};
use super::program;
use super::scratch;

/// How many links one path may lead through, as on Linux.
const MOST_LINKS: usize = 40;
/// The most bytes of a file that is kept once it has been read.
const SMALL_FILE: usize = 32 << 10;

/// A git repository at one commit.
pub struct Revision {
    /// As the user wrote it.
    pub name: String,
    /// The top of the working tree, with links followed.
    pub root: PathBuf,
    commit: String,
    current_dir: PathBuf,
    /// The folders that have been read, by their paths within `root`.
    folders: Mutex<HashMap<PathBuf, Arc<Tree>>>,
    /// The small files that have been read, by their ids. Many folders share one base.
    files: Mutex<HashMap<String, Vec<u8>>>,
    moves: OnceLock<Result<moved::Moves>>,
    copy: Mutex<Option<export::Export>>,
}

/// Where a path led at the revision.
pub enum Place {
    /// A file or folder, and its path within the repository.
    Inside {
        path: PathBuf,
        entry: Entry,
    },
    /// The repository's top folder.
    Top,
    /// What is outside the repository has no history.
    Outside(PathBuf),
    Missing,
}

/// The top of the working tree that holds `path`. A submodule counts as part of the repository
/// that the user is in.
pub fn root_of(path: &Path) -> Option<PathBuf> {
    let top = |path: &Path| path.ancestors().find(|folder| folder.join(".git").exists()).map(Path::to_owned);
    let real = real_path(path);
    let Some(own) = top(&real_path(Path::new("."))) else { return top(&real) };
    let Some(inner) = top(&real) else {
        // A link in the repository may lead out of it now, and not have done so before.
        let is_named_within = disk::normal(&real_path(Path::new(".")).join(path)).starts_with(&own);
        return is_named_within.then_some(own);
    };
    let Some(within) = inner.strip_prefix(&own).ok().filter(|_| inner != own) else { return Some(inner) };
    let is_submodule = submodules(&own, "--file=.gitmodules").iter().any(|(_, path)| within.starts_with(path));
    Some(if is_submodule { own } else { inner })
}

/// Whether git leaves `file` out of its commits.
pub fn ignores(file: &Path) -> bool {
    let file = real_path(file);
    let Some(folder) = file.parent() else { return false };
    program::output(store::command(folder).args(["check-ignore", "--quiet", "--"]).arg(&file)).is_ok()
}

/// Whether git turns the line ends of `file` into `\n` when it commits it.
pub fn normalises(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
    let id = |flags: &[&str]| {
        program::output(store::command(folder).arg("hash-object").args(flags).arg("--").arg(name)).ok()
    };
    id(&[]) != id(&["--no-filters"])
}

/// The name and path of each submodule in the `.gitmodules` that the flag `source` names. git fails if there are none.
fn submodules(root: &Path, source: &str) -> Vec<(String, PathBuf)> {
    let arguments = ["config", "--null", source, "--get-regexp", r"^submodule\..*\.path$"];
    let listed = program::output(store::command(root).args(arguments)).unwrap_or_default();
    let submodule = |setting: &str| {
        let (name, path) = setting.strip_prefix("submodule.")?.split_once(".path\n")?;
        Some((name.to_owned(), path.into()))
    };
    String::from_utf8_lossy(&listed).split('\0').filter_map(submodule).collect()
}

impl Revision {
    /// The repository around `near`, at the revision `name`.
    pub fn open(name: &str, near: &Path) -> Result<Self> {
        scratch::remove_abandoned();
        let root = match root_of(near) {
            Some(root) => root,
            None => ask_for_root(near)?,
        };
        let store = Store::open(store::command(&root))?;
        // Where a revision such as `HEAD@{9}` leads nowhere, git ends and says why.
        let found = store.get(&format!("{name}^{{commit}}"))?;
        let Some(commit) = found.map(|commit| commit.id) else { return Err(no_revision(name, &root)) };
        let top = store.tree(&commit)?.ok_or_else(|| no_revision(name, &root))?;
        Ok(Self {
            name: name.to_owned(),
            root,
            commit,
            current_dir: real_path(Path::new(".")),
            folders: Mutex::new(HashMap::from([(PathBuf::new(), Arc::new(top))])),
            files: Mutex::default(),
            moves: OnceLock::new(),
            copy: Mutex::default(),
        })
    }

    /// Follows `path` step by step: through the revision's links within the repository, and through
    /// today's outside it.
    pub fn locate(&self, path: &Path) -> Result<Place> {
        let absolute = self.current_dir.join(path);
        let (mut current, mut waiting) = match absolute.strip_prefix(&self.root) {
            Ok(within) => (self.root.clone(), steps(within)),
            Err(_) => (PathBuf::new(), steps(&absolute)),
        };
        let mut links = 0;
        while let Some(step) = waiting.pop() {
            if step == ".." {
                current.pop();
                continue;
            }
            current.push(step);
            let Some(target) = self.link_target(&current)? else { continue };
            links += 1;
            if links > MOST_LINKS {
                return Err(disk::failure("read", path, "its links lead in a circle"));
            }
            current.pop();
            waiting.extend(steps(&target));
        }
        let Ok(within) = current.strip_prefix(&self.root) else { return Ok(Place::Outside(current)) };
        if within.as_os_str().is_empty() {
            return Ok(Place::Top);
        }
        Ok(match self.entry(within)? {
            Some(entry) => Place::Inside { path: within.to_owned(), entry },
            None => Place::Missing,
        })
    }

    fn link_target(&self, absolute: &Path) -> Result<Option<PathBuf>> {
        let Ok(within) = absolute.strip_prefix(&self.root) else {
            // The links to open files, as in /dev/fd, name no path that could be followed.
            let is_device = absolute.starts_with("/dev") || absolute.starts_with("/proc");
            return Ok(if is_device { None } else { absolute.read_link().ok() });
        };
        match self.entry(within)? {
            Some(entry) if entry.mode == Mode::Link => Ok(Some(self.link_text(within, &entry)?)),
            _ => Ok(None),
        }
    }

    fn link_text(&self, path: &Path, link: &Entry) -> Result<PathBuf> {
        Ok(String::from_utf8_lossy(&self.contents(path, link)?).into_owned().into())
    }

    /// What stood at a path within the repository that has no links in it.
    fn entry(&self, within: &Path) -> Result<Option<Entry>> {
        let (Some(parent), Some(name)) = (within.parent(), within.file_name()) else { return Ok(None) };
        Ok(self.folder(parent)?.and_then(|tree| tree.get(&*name.to_string_lossy()).cloned()))
    }

    /// The entries of a folder, by its path within the repository.
    pub fn folder(&self, within: &Path) -> Result<Option<Arc<Tree>>> {
        let known = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tree) = known().get(within) {
            return Ok(Some(tree.clone()));
        }
        let tree = match self.entry(within)? {
            Some(Entry { mode: Mode::Folder, id, store }) => store.tree(&id)?.ok_or_else(|| self.lost(within))?,
            Some(Entry { mode: Mode::Submodule, id, .. }) => self.submodule(within, &id)?,
            _ => return Ok(None),
        };
        Ok(Some(known().entry(within.to_owned()).or_insert(Arc::new(tree)).clone()))
    }

    /// The top folder of a submodule at `commit`. Since the revision, it may have been moved or removed.
    fn submodule(&self, within: &Path, commit: &str) -> Result<Tree> {
        let mut git_dirs = vec![self.root.join(within).join(".git")];
        if let Some(file) = self.entry(Path::new(".gitmodules"))? {
            let declared = submodules(&self.root, &format!("--blob={}", file.id));
            let names = declared.iter().filter(|(_, path)| path == within);
            git_dirs.extend(names.map(|(name, _)| self.root.join(".git/modules").join(name)));
        }
        for git_dir in git_dirs.into_iter().filter(|git_dir| git_dir.exists()) {
            let mut git = store::command(&self.root);
            git.arg("--git-dir").arg(git_dir).arg("--work-tree").arg(&self.root);
            if let Some(tree) = Store::open(git)?.tree(commit)? {
                return Ok(tree);
            }
        }
        let (path, name) = (within.display(), &self.name);
        let error =
            Diagnostic::error(format!("the submodule {path} was at {commit} in {name}, and git does not have that"));
        let path = text::shell_word(&within.to_string_lossy()).into_owned();
        Err(error
            .help(format!("run `git submodule update --init {path}`, and `git -C {path} fetch origin {commit}`"))
            .into())
    }

    pub fn contents(&self, path: &Path, file: &Entry) -> Result<Vec<u8>> {
        let known = || self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(contents) = known().get(&file.id) {
            return Ok(contents.clone());
        }
        let stored = file.store.get(&file.id)?.ok_or_else(|| self.lost(path))?;
        let contents = stored.contents.ok_or_else(|| disk::failure("read", path, "it is larger than the limit"))?;
        if contents.len() <= SMALL_FILE {
            known().insert(file.id.clone(), contents.clone());
        }
        Ok(contents)
    }

    fn lost(&self, path: &Path) -> Error {
        let error = Diagnostic::error(format!("git does not have {} of {}", path.display(), self.name));
        error.help("in a partial clone, git must be able to reach the remote").into()
    }
}

/// The steps of a path, with the first one last. Pushing a root onto a path starts it anew.
fn steps(path: &Path) -> Vec<OsString> {
    let steps = path.components().rev().filter(|step| *step != Component::CurDir);
    steps.map(|step| step.as_os_str().to_owned()).collect()
}

/// With no `.git` in sight, the environment may still name a repository. If not, git says so best.
fn ask_for_root(near: &Path) -> Result<PathBuf> {
    let near = real_path(near);
    let folder = near.ancestors().find(|folder| folder.is_dir()).unwrap_or(&near);
    let said = program::output(store::command(folder).args(["rev-parse", "--show-toplevel"]))?;
    Ok(real_path(Path::new(String::from_utf8_lossy(&said).trim_end())))
}

fn no_revision(name: &str, root: &Path) -> Error {
    let error = Diagnostic::error(format!("git has no revision \"{}\"", text::brief(name)));
    let answer = program::output(store::command(root).args(["rev-parse", "--is-shallow-repository"]));
    if !answer.is_ok_and(|said| said.starts_with(b"true")) {
        return error.help("check its spelling, or get it with `git fetch`").into();
    }
    let fetch = match name.strip_prefix("origin/") {
        Some(branch) if !branch.contains(['~', '^']) => {
            format!(
                "git fetch --depth=1 origin {}",
                text::shell_word(&format!("{branch}:refs/remotes/origin/{branch}"))
            )
        }
        None if name.len() >= 40 && !name.contains(['~', '^']) => {
            format!("git fetch --depth=1 origin {}", text::shell_word(name))
        }
        _ => "git fetch --unshallow".to_owned(),
    };
    let help = format!("this is a shallow clone: run `{fetch}`, or give actions/checkout `fetch-depth: 0`");
    error.help(help).into()
}
