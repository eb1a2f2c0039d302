//! The files that Flux leaves out of a source: by `.sourceignore`, by the source's own fields, and by default.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::Node;

use super::disk::{self, Disk};

/// The manifests among what is left out while a source has no pattern of its own.
const BY_DEFAULT: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\ncloudbuild.yaml\n\
                          codeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n.sops.yaml\n.flux.yaml";
static DEFAULT_LINES: LazyLock<Vec<Line>> = LazyLock::new(|| lines(BY_DEFAULT));

/// What one source leaves out. By default that is nothing, as for Argo CD.
#[derive(Default)]
pub struct Ignored(Option<Filter>);

/// The rules of one of Flux's sources.
struct Filter {
    disk: Disk,
    root: PathBuf,
    own: Vec<Line>,
    /// With `sparseCheckout`, the only folders that it has.
    only: Vec<PathBuf>,
    by_folder: Mutex<HashMap<PathBuf, Arc<Vec<Line>>>>,
}

/// One line in git's syntax.
struct Line {
    pattern: glob::Pattern,
    is_for_folders: bool,
    brings_back: bool,
}

impl Ignored {
    /// `spec` is that of the GitRepository, if it is known.
    pub fn by_flux(disk: &Disk, root: &Path, spec: &Node) -> Self {
        let only =
            spec.get("sparseCheckout").items().iter().map(|folder| disk::normal(Path::new(folder.text()))).collect();
        let own = lines(spec.get("ignore").text());
        Self(Some(Filter { disk: disk.clone(), root: root.to_owned(), own, only, by_folder: Mutex::default() }))
    }

    pub fn has(&self, file: &Path) -> Result<bool> {
        let Some(filter) = &self.0 else { return Ok(false) };
        let within = pathdiff::diff_paths(disk::normal(file), &filter.root).unwrap_or_default();
        if within.starts_with("..") {
            return Ok(false);
        }
        if !filter.only.is_empty() && !filter.only.iter().any(|folder| within.starts_with(folder)) {
            return Ok(true);
        }
        // The last line that matches decides, and a folder's lines come after its parent's.
        let mut verdict = None;
        for folder in within.ancestors().skip(1).collect::<Vec<_>>().into_iter().rev() {
            verdict = decide(&filter.lines_in(folder)?, within.strip_prefix(folder).unwrap_or(&within)).or(verdict);
        }
        Ok(decide(&filter.own, &within).or(verdict).or_else(|| decide(&DEFAULT_LINES, &within)).unwrap_or(false))
    }

    /// Those of `files` that are left out.
    pub fn among<'a>(&self, files: impl IntoIterator<Item = &'a PathBuf>) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for file in files {
            if self.has(file)? {
                found.push(disk::name(file));
            }
        }
        Ok(found)
    }
}

impl Filter {
    fn lines_in(&self, folder: &Path) -> Result<Arc<Vec<Line>>> {
        let mut known = self.by_folder.lock().unwrap_or_else(PoisonError::into_inner);
        if !known.contains_key(folder) {
            let file = disk::normal(&self.root.join(folder).join(".sourceignore"));
            let read = if self.disk.is_file(&file)? {
                lines(&self.disk.source(&file, SourceKind::Values)?.text)
            } else {
                Vec::new()
            };
            known.insert(folder.to_owned(), Arc::new(read));
        }
        Ok(known[folder].clone())
    }
}

fn lines(text: &str) -> Vec<Line> {
    let read = |line: &str| {
        let written = line.strip_prefix('!').unwrap_or(line);
        let body = written.trim_end_matches('/');
        // Without a slash before its end, a pattern matches at any depth.
        let whole = if body.contains('/') { body.trim_start_matches('/').to_owned() } else { format!("**/{body}") };
        Some(Line {
            pattern: glob::Pattern::new(&whole).ok()?,
            is_for_folders: written.ends_with('/'),
            brings_back: line.starts_with('!'),
        })
    };
    text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with('#')).filter_map(read).collect()
}

/// Whether `lines` leave `file` out, if they say anything of it.
fn decide(lines: &[Line], file: &Path) -> Option<bool> {
    let options = glob::MatchOptions { require_literal_separator: true, ..glob::MatchOptions::new() };
    let matches = |line: &&Line| {
        let mut paths =
            file.ancestors().skip(usize::from(line.is_for_folders)).filter(|path| !path.as_os_str().is_empty());
        paths.any(|path| line.pattern.matches_path_with(path, options))
    };
    lines.iter().rfind(matches).map(|line| !line.brings_back)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_line_that_matches_decides() {
        let rules = lines("# all but one folder\n/*\n!/clusters/\n*.md\nclusters/old/**\n");
        let is_left_out = |file: &str| decide(&rules, Path::new(file));
        assert_eq!(is_left_out("apps/a.yaml"), Some(true));
        assert_eq!(is_left_out("clusters/prod/a.yaml"), Some(false));
        assert_eq!(is_left_out("clusters/prod/notes.md"), Some(true));
        assert_eq!(is_left_out("clusters/old/a.yaml"), Some(true));
        assert_eq!(decide(&lines("prod/"), Path::new("clusters/prod")), None);
    }
}
