//! Temporary folders. They hold copies of the user's Secrets, so they are private and outlive no run for long.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use poolctl_base::diagnostic::Result;

use super::disk::{failure, real_path};

const PREFIX: &str = "poolctl-scratch-";
/// A file that is locked for as long as the folder's maker lives.
const LOCK: &str = "lock";
/// The folder for the contents. It is made once the lock is held.
const FILES: &str = "files";

/// The folders that this process has now.
static IN_USE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A temporary folder that only its owner can enter, and whose path has no links in it. It goes when it is dropped or
/// the process is told to end. After a kill, the next run removes it.
pub struct Scratch {
    root: PathBuf,
    files: PathBuf,
    lock: Option<File>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static FIRST_USE: Once = Once::new();
        FIRST_USE.call_once(remove_on_signals);
        remove_abandoned();
        let parent = real_path(&std::env::temp_dir());
        Self::within(&parent).map_err(|error| failure("make a folder in", &parent, error))
    }

    fn within(parent: &Path) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut in_use = in_use();
        let root = builder.prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create_new(root.path().join(LOCK))?;
        lock.lock()?;
        let files = root.path().join(FILES);
        fs::create_dir(&files)?;
        let root = root.keep();
        in_use.push(root.clone());
        Ok(Self { root, files, lock: Some(lock) })
    }

    pub fn path(&self) -> &Path {
        &self.files
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        remove(&self.root, self.lock.take());
        in_use().retain(|root| *root != self.root);
    }
}

fn in_use() -> MutexGuard<'static, Vec<PathBuf>> {
    IN_USE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The contents go first, so that a kill on the way leaves a folder that is still known as abandoned.
fn remove(root: &Path, lock: Option<File>) {
    let _ = fs::remove_dir_all(root.join(FILES));
    // Windows removes no file that is open.
    drop(lock);
    let _ = fs::remove_dir_all(root);
}

/// Removes the folders of runs that were killed. It looks once in a run.
pub fn remove_abandoned() {
    static LOOK: Once = Once::new();
    LOOK.call_once(|| {
        for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
            if entry.file_name().to_string_lossy().starts_with(PREFIX)
                && entry.file_type().is_ok_and(|found| found.is_dir())
                && let Some(lock) = lock_if_abandoned(&entry.path())
            {
                remove(&entry.path(), Some(lock));
            }
        }
    });
}

fn lock_if_abandoned(root: &Path) -> Option<File> {
    let lock = root.join(LOCK);
    if !root.join(FILES).exists() || !lock.symlink_metadata().ok()?.is_file() {
        return None;
    }
    File::options().write(true).open(lock).ok().filter(|lock| lock.try_lock().is_ok())
}

#[cfg(unix)]
fn remove_on_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

    let heeded = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let Ok(mut signals) = signal_hook::iterator::Signals::new(heeded) else { return };
    std::thread::spawn(move || {
        let Some(signal) = signals.forever().next() else { return };
        // This is held to the end, so that no other folder is made.
        let in_use = in_use();
        for root in in_use.iter() {
            // Other threads may still be writing, and cannot once the folder has another name.
            let _ = fs::rename(root.join(FILES), root.join("going"));
            remove(root, None);
        }
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    });
}

/// Whether the process was started to outlive `signal`, as under `nohup`.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_ignored(signal: libc::c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

/// Elsewhere an interruption is like a kill.
#[cfg(not(unix))]
fn remove_on_signals() {}
