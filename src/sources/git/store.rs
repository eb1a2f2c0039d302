//! A repository's objects, all read through one `git cat-file` process.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::encoding::hex;
use poolctl_base::limits;

use crate::sources::program::Running;

/// A git repository's objects.
pub struct Store {
    git: Mutex<BufReader<Running>>,
}

/// An object of a repository.
pub struct GitObject {
    pub id: String,
    /// Without contents, it is larger than anything that poolctl reads.
    pub contents: Option<Vec<u8>>,
}

/// The entries of a folder, by their names.
pub type Tree = BTreeMap<String, Entry>;

/// A file, link, folder or submodule in a git tree.
#[derive(Clone)]
pub struct Entry {
    pub mode: Mode,
    pub id: String,
    /// The repository that has it, which may be a submodule's.
    pub store: Arc<Store>,
}

/// What an entry of a git tree is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    File,
    Link,
    Folder,
    /// Its id is that of a commit in another repository.
    Submodule,
}

/// A `git` command for the repository at `folder`.
pub fn command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder);
    command
}

impl Store {
    pub fn open(mut git: Command) -> Result<Arc<Self>> {
        let git = Running::start(git.args(["cat-file", "--batch"]).stdin(Stdio::piped()))?;
        Ok(Arc::new(Self { git: Mutex::new(BufReader::new(git)) }))
    }

    /// The object that `name` stands for, in any of git's ways to name one.
    pub fn get(&self, name: &str) -> Result<Option<GitObject>> {
        if name.contains(['\n', '\r', '\0']) {
            return Ok(None);
        }
        let mut git = self.git.lock().unwrap_or_else(PoisonError::into_inner);
        ask(&mut git, name).or_else(|error| {
            // How it ends says best why it stopped answering.
            git.get_mut().finish()?;
            Err(Diagnostic::error(format!("git failed: {error}")).into())
        })
    }

    /// The top folder of a commit, or the folder with that id.
    pub fn tree(self: &Arc<Self>, name: &str) -> Result<Option<Tree>> {
        let Some(GitObject { id, contents }) = self.get(&format!("{name}^{{tree}}"))? else { return Ok(None) };
        // An id has 20 bytes or 32, and the tree's own shows which.
        let tree = contents.and_then(|contents| self.parse_tree(&contents, id.len() / 2));
        tree.map(Some).ok_or_else(|| Diagnostic::error(format!("cannot read git's tree {id}")).into())
    }

    /// Each entry is a mode, a space, a name, a NUL and the bytes of an id.
    fn parse_tree(self: &Arc<Self>, mut rest: &[u8], id_length: usize) -> Option<Tree> {
        let mut tree = Tree::new();
        while !rest.is_empty() {
            let end = rest.iter().position(|&byte| byte == 0)?;
            let heading = String::from_utf8_lossy(&rest[..end]);
            let (mode, name) = heading.split_once(' ')?;
            let mode = match mode {
                "40000" | "040000" => Mode::Folder,
                "120000" => Mode::Link,
                "160000" => Mode::Submodule,
                _ => Mode::File,
            };
            let (id, after) = rest[end + 1..].split_at_checked(id_length)?;
            // git itself refuses to check out a name that would lead out of its folder.
            if Path::new(name).file_name().is_some_and(|plain| plain == name) {
                tree.insert(name.to_owned(), Entry { mode, id: hex(id), store: self.clone() });
            }
            rest = after;
        }
        Some(tree)
    }
}

fn ask(git: &mut BufReader<Running>, name: &str) -> io::Result<Option<GitObject>> {
    git.get_mut().ask(&format!("{name}\n"))?;
    let mut heading = String::new();
    if git.read_line(&mut heading)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    // The answer is `ID TYPE SIZE`, or the name and a word such as `missing`.
    let words: Vec<&str> = heading.split_whitespace().collect();
    let Some(size) = words.last().and_then(|size| size.parse::<usize>().ok()) else { return Ok(None) };
    let id = words[0].to_owned();
    if size > limits::MANIFEST_BYTES {
        io::copy(&mut git.take(size as u64 + 1), &mut io::sink())?;
        return Ok(Some(GitObject { id, contents: None }));
    }
    // A line feed follows the contents.
    let mut contents = vec![0; size + 1];
    git.read_exact(&mut contents)?;
    contents.pop();
    Ok(Some(GitObject { id, contents: Some(contents) }))
}
