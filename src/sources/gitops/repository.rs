//! Whether a path that Flux or Argo CD takes from some source is in the repository at hand.

use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;

use super::Reader;
use crate::sources::disk::{self, Disk};

impl Reader {
    pub(super) fn root(&self) -> PathBuf {
        self.top.get_or_init(|| self.disk.root(&self.near)).clone()
    }

    /// Whether `url` names the repository as one of its remotes does; nothing, if that can't be told.
    pub(super) fn is_this_repository(&self, url: &str) -> Option<bool> {
        fn name(url: &str) -> &str {
            url.trim().trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':']).next().unwrap_or_default()
        }
        if url.starts_with("oci://") {
            return Some(false);
        }
        let settings = std::fs::read_to_string(self.root().join(".git/config")).ok()?;
        let urls = settings.lines().filter_map(|line| line.trim().strip_prefix("url ="));
        // The clone of a folder on this machine does not show where that came from.
        let remotes: Vec<&str> = urls.filter(|url| url.contains(':') && !url.trim().starts_with("file:")).collect();
        if url.is_empty() || remotes.is_empty() {
            return None;
        }
        Some(remotes.into_iter().any(|remote| name(remote).eq_ignore_ascii_case(name(url))))
    }

    /// The folder `path` of the source at `url`, if it is here. That a path exists here shows well
    /// enough that it is meant, unless it is the top, which every source has.
    pub(super) fn local_folder(&self, path: &str, url: &str) -> Result<Option<PathBuf>> {
        let within = disk::normal(Path::new(path.trim_start_matches('/')));
        let is_foreign_top = within.as_os_str().is_empty() && self.is_this_repository(url) == Some(false);
        let folder = disk::normal(&self.root().join(&within));
        let is_here = !is_foreign_top && !within.starts_with("..") && self.disk.is_folder(&folder)?;
        Ok(if is_here { Some(folder) } else { None })
    }

    /// As [`Reader::local_folder`], if there is a chart in it.
    pub(super) fn local_chart(&self, path: &str, url: &str) -> Result<Option<PathBuf>> {
        match self.local_folder(path, url)? {
            Some(folder) if self.disk.is_file(&folder.join("Chart.yaml"))? => Ok(Some(folder)),
            _ => Ok(None),
        }
    }

    /// A text that changes when any file at or under `path` does.
    pub(super) fn digest(&self, path: &Path) -> Result<String> {
        self.disk.digest(&self.disk.files_at(path)?)
    }

    /// Whether the source at `url`, which may be pinned to the revision `pin`, has the files that are at `path` here.
    pub(super) fn is_as_in_source(&self, path: &Path, url: &str, pin: Option<&str>) -> bool {
        let is_same = |pin: &str| {
            let pinned = Self { disk: Disk::at(pin, &self.near).ok()?, ..self.clone() };
            Some(pinned.digest(path).ok()? == self.digest(path).ok()?)
        };
        self.is_this_repository(url) != Some(false) && pin.is_none_or(|pin| is_same(pin) == Some(true))
    }
}
