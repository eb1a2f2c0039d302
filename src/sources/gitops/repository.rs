//! Whether a path that Flux or Argo CD takes from some source is in the repository at hand.

use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::text;

use super::Reader;
use crate::sources::disk::{self, Kind};

impl Reader<'_> {
    pub(super) fn root(&self) -> PathBuf {
        self.disk.root(self.near)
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
        let remotes: Vec<&str> = settings.lines().filter_map(|line| line.trim().strip_prefix("url =")).collect();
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
        let files = match self.disk.kind(path)? {
            Some(Kind::Folder) => self.disk.walk(path)?,
            Some(Kind::File) => vec![path.to_owned()],
            None => Vec::new(),
        };
        let mut listing = String::new();
        for file in files {
            listing += &format!("{} {}\n", text::sha256(&self.disk.bytes(&file, SourceKind::Objects)?), file.display());
        }
        Ok(text::sha256(listing.as_bytes()))
    }
}
