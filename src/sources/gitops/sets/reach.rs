//! The files that a resource could read, where poolctl cannot work out which it does.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;
use regex_lite::Regex;

use crate::sources::charts::dependencies;
use crate::sources::disk;
use crate::sources::gitops::Reader;
use crate::sources::gitops::application::SECRETS_PLUGIN;
use crate::sources::ignore::Ignored;
use crate::sources::kustomize::{self, Build};

impl Reader {
    /// Every file that a deployer could read for `path`: those under it, with its kustomizations' bases and its charts'
    /// dependencies.
    pub fn inputs_at(&self, path: &Path) -> Result<BTreeSet<PathBuf>> {
        let mut files: BTreeSet<PathBuf> = self.disk.files_at(path)?.iter().map(|file| disk::normal(file)).collect();
        for file in files.clone() {
            let folder = file.parent().unwrap_or(Path::new(""));
            if file.ends_with("Chart.yaml") {
                files.extend(dependencies::files(&self.disk, folder)?);
            } else if file.file_name().is_some_and(|name| kustomize::FILE_NAMES.iter().any(|known| name == *known)) {
                files.extend(
                    Build::new(folder, &Node::map(), &self.disk, &Ignored::default())
                        .map(|build| build.files)
                        .unwrap_or_default(),
                );
            }
        }
        Ok(files)
    }

    /// Every file that the paths in `spec` could lead to, whatever is put in place of their placeholders.
    pub fn files_named_in(&self, spec: &Node) -> Result<BTreeSet<PathBuf>> {
        let mut patterns = Vec::new();
        spec.clone().walk_mut(&mut |node| patterns.extend(paths_in(node)));
        let mut files = BTreeSet::new();
        for pattern in &patterns {
            let fixed: PathBuf =
                Path::new(pattern).iter().take_while(|step| !step.to_string_lossy().contains('*')).collect();
            // A path that is all placeholder comes from a generator, whose own paths are among these.
            let is_from_generator = fixed.as_os_str().is_empty()
                && patterns.iter().any(|other| !other.starts_with('*') && !other.is_empty());
            if !is_from_generator {
                files.extend(self.inputs_at(&disk::normal(&self.root().join(fixed)))?);
            }
        }
        Ok(files)
    }
}

/// The paths that a source, a generator or a resource names, from the top of the repository. A placeholder is `*`.
fn paths_in(node: &Node) -> Vec<String> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{.*?\}\}|<<.*?>>").expect("it is valid"));
    static IN_TEXT: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(?m)^\s*(?:- )?(?:path|chart): *["']?([^"'\n]+)"#).expect("it is valid"));
    let starred = |text: &str| PLACEHOLDER.replace_all(text, "*").into_owned();
    let from_top = |path: &str| disk::normal(Path::new(path.trim_start_matches('/'))).to_string_lossy().into_owned();
    let own = node.get("path").as_str().or(node.get("chart").as_str().filter(|_| node.has("sourceRef"))).map(starred);
    let mut paths = Vec::from_iter(own.as_deref().map(from_top));
    let files =
        node.at("helm.valueFiles").items().iter().map(|file| starred(file.text().trim_start_matches(SECRETS_PLUGIN)));
    for file in files {
        paths.push(match file.strip_prefix('$').and_then(|rest| rest.split_once('/')) {
            Some((_, rest)) => from_top(rest),
            None if file.starts_with('/') => from_top(&file),
            None => from_top(&format!("{}/{file}", own.as_deref().unwrap_or("*"))),
        });
    }
    // A patch or a template of several resources is one text.
    if node.text().contains('\n') {
        paths.extend(IN_TEXT.captures_iter(&starred(node.text())).map(|found| from_top(found[1].trim())));
    }
    paths
}
