//! Fetching a chart with the user's `helm pull`, so that their repositories and logins work.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use etcetera::BaseStrategy;
use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::semver::Semver;
use poolctl_base::text;

use super::disk::failure;
use super::program;

/// The archive of a chart. One of an exact version or a digest is fetched once, and kept in the user's cache.
pub fn chart(repository: &str, name: &str, version: &str) -> Result<PathBuf> {
    // Both sides of a plan must get the same answer for a range, and a fleet must ask only once.
    static PULLED: Mutex<BTreeMap<PathBuf, Result<PathBuf>>> = Mutex::new(BTreeMap::new());
    let stem = &text::sha256([repository, name, version].join("\n").as_bytes())[..32];
    let archive = cache()?.join(format!("{stem}.tgz"));
    let mut pulled = PULLED.lock().unwrap_or_else(PoisonError::into_inner);
    let is_exact = digest(version).is_some() || Semver::parse(version).is_some_and(|read| read.numbers_given() == 3);
    let fetch_once = || {
        if !(is_exact && archive.is_file()) {
            fetch(repository, name, version, &archive)?;
        }
        Ok(archive.clone())
    };
    pulled.entry(archive.clone()).or_insert_with(fetch_once).clone()
}

/// The digest in `sha256:…` or `1.2.3@sha256:…`. Helm takes one only as part of the chart's address.
fn digest(version: &str) -> Option<&str> {
    version.rsplit('@').next().filter(|digest| digest.starts_with("sha256:"))
}

pub fn is_cached(path: &Path) -> bool {
    cache().is_ok_and(|cache| path.starts_with(cache))
}

fn cache() -> Result<PathBuf> {
    let homeless = |_| Diagnostic::error("there is no folder to keep charts in").help("set HOME");
    Ok(etcetera::choose_base_strategy().map_err(homeless)?.cache_dir().join("poolctl").join("charts"))
}

fn fetch(repository: &str, name: &str, version: &str, archive: &Path) -> Result<()> {
    let folder = archive.parent().unwrap_or(archive);
    let unwritable = |error| failure("write to", folder, error);
    std::fs::create_dir_all(folder).map_err(unwritable)?;
    // The archive is moved in whole, so that an interrupted fetch leaves nothing to be trusted later.
    let scratch = tempfile::tempdir_in(folder).map_err(unwritable)?;
    let mut helm = Command::new("helm");
    helm.arg("pull").arg("--destination").arg(scratch.path());
    let digest = digest(version).filter(|_| repository.starts_with("oci://"));
    if !version.is_empty() && digest.is_none() {
        helm.arg(format!("--version={version}"));
    }
    // These come from a file, and must not turn into flags.
    if repository.starts_with("oci://") {
        let pin = digest.map(|digest| format!("@{digest}")).unwrap_or_default();
        helm.arg(format!("{}/{name}{pin}", repository.trim_end_matches('/')));
    } else {
        helm.args([&format!("--repo={repository}"), "--", name]);
    }
    program::output(&mut helm)?;
    let Some(fetched) = std::fs::read_dir(scratch.path()).map_err(unwritable)?.flatten().next() else {
        return Err(Diagnostic::error(format!("Helm fetched nothing for the chart {}", text::brief(name))).into());
    };
    std::fs::rename(fetched.path(), archive).map_err(unwritable)
}
