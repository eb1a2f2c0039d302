//! A folder of plain manifests, as Argo CD reads it.

use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::Node;

use super::document::{self, Document};
use crate::sources::disk::{self, Disk};

const SKIP_MARK: &str = "+argocd:skip-file-rendering";

/// The files of `folder` that the `directory` of a source picks.
pub(super) fn files(folder: &Path, settings: &Node, disk: &Disk) -> Result<Vec<PathBuf>> {
    let mut files = match settings.get("recurse").as_bool() {
        Some(true) => disk.walk(folder)?,
        _ => disk.names(folder)?.into_iter().map(|name| folder.join(name)).collect(),
    };
    let (include, exclude) = (settings.get("include").text(), settings.get("exclude").text());
    files.retain(|file| {
        let within = file.strip_prefix(folder).unwrap_or(file);
        let has_ending = file
            .extension()
            .is_some_and(|ending| ["yaml", "yml", "json", "jsonnet"].iter().any(|known| ending == *known));
        has_ending
            && !matches(exclude, within)
            && (include.is_empty() || matches(include, within))
            && disk.is_file(file).unwrap_or(true)
    });
    Ok(files.iter().map(|file| disk::normal(file)).collect())
}

pub(super) fn is_jsonnet(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "jsonnet" || ending == "libsonnet")
}

/// The objects in `files`. A file that is no manifest is passed over.
pub(super) fn objects(files: &[PathBuf], disk: &Disk) -> Result<Vec<Node>> {
    let mut nodes = Vec::new();
    for file in files.iter().filter(|file| !is_jsonnet(file)) {
        let source = disk.source(file, SourceKind::Values)?;
        if source.text.contains(SKIP_MARK) {
            continue;
        }
        match document::parse(&source, &mut Vec::new()) {
            Ok(documents) => {
                nodes.extend(documents.into_iter().filter(Document::is_object).map(|document| document.node))
            }
            Err(error) if ["apiVersion:", "kind:", "metadata:"].iter().all(|key| source.text.contains(key)) => {
                return Err(error);
            }
            Err(_) => {}
        }
    }
    Ok(nodes)
}

/// Here `*` matches a slash too, and `{a,b}` is either.
fn matches(pattern: &str, path: &Path) -> bool {
    let choice = pattern.split_once('}').and_then(|(start, after)| Some((start.rsplit_once('{')?, after)));
    match choice {
        Some(((before, choices), after)) => {
            choices.split(',').any(|one| matches(&format!("{before}{one}{after}"), path))
        }
        None => glob::Pattern::new(&pattern.replace("**", "*")).is_ok_and(|pattern| pattern.matches_path(path)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_crosses_folders_and_braces_choose() {
        assert!(matches("{old/*,*.json}", Path::new("old/deep/a.yaml")));
        assert!(matches("{old/*,*.{json,yml}}", Path::new("new/a.yml")));
        assert!(!matches("{old/*,*.json}", Path::new("new/a.yaml")));
        assert!(!matches("", Path::new("a.yaml")));
    }
}
