//! The sources of an Argo CD Application, and which tool renders each.

use std::sync::LazyLock;

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{self, Node};
use regex_lite::{Captures, Regex};

use super::{Document, Reader, support};
use crate::sources::{disk, kustomize};

/// What makes objects of a source.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tool {
    Helm,
    Kustomize,
    Directory,
    Plugin,
    /// It only lends its files to another source.
    Nothing,
}

/// Each source, with what the files in its folder override.
pub(super) fn all(application: &Document, reader: &Reader) -> Result<Vec<Node>> {
    let spec = application.spec();
    let mut sources = match (spec.at("sourceHydrator.drySource"), spec.get("sources").items()) {
        (dry, _) if !dry.is_null() => vec![dry.clone()],
        (_, []) => vec![spec.get("source").clone()],
        (_, several) => several.to_vec(),
    };
    for source in sources.iter_mut().filter(|source| source.has("path")) {
        let Some(folder) = reader.local_folder(source.get("path").text(), source.get("repoURL").text())? else {
            continue;
        };
        let (name, namespace) = (application.name(), application.namespace());
        for ending in [String::new(), format!("-{name}"), format!("-{namespace}_{name}")] {
            let file = disk::normal(&folder.join(format!(".argocd-source{ending}.yaml")));
            if reader.disk.is_file(&file)? {
                let mut patch = yaml::load_one(&reader.disk.source(&file, SourceKind::Values)?)?;
                patch
                    .make_map()
                    .retain(|key, _| !matches!(key.as_str(), "repoURL" | "path" | "chart" | "targetRevision"));
                merge_patch(source, patch);
            }
        }
    }
    Ok(sources)
}

/// Applies a JSON merge patch: maps merge, null deletes, and anything else replaces.
pub(super) fn merge_patch(node: &mut Node, patch: Node) {
    if patch.as_map().is_none() {
        *node = patch;
        return;
    }
    for (key, value) in patch.entries() {
        if value.is_null() {
            node.remove(key);
        } else {
            merge_patch(node.entry(key), value.clone());
        }
    }
}

pub(super) fn tool(source: &Node, reader: &Reader) -> Result<Tool> {
    let (path, url) = (source.get("path"), source.get("repoURL").text());
    let is_told =
        |key: &str| source.get(key).entries().any(|(_, value)| !value.is_empty() && value.as_bool() != Some(false));
    if source.has("chart") || is_told("helm") {
        return Ok(Tool::Helm);
    }
    if path.is_null() && !url.starts_with("oci://") {
        return Ok(Tool::Nothing);
    }
    if source.has("plugin") {
        return Ok(Tool::Plugin);
    }
    let folder = reader.local_folder(path.text(), url)?;
    let has_kustomization =
        folder.map(|folder| kustomize::file_in(&folder, &reader.disk)).transpose()?.flatten().is_some();
    Ok(if is_told("directory") {
        Tool::Directory
    } else if is_told("kustomize") || has_kustomization {
        Tool::Kustomize
    } else if reader.local_chart(path.text(), url)?.is_some() {
        Tool::Helm
    } else {
        Tool::Directory
    })
}

/// What decides the contents of a source.
pub(super) fn revision_of(source: &Node) -> Node {
    let revision = support::text_of(source.get("targetRevision"));
    let url = source.get("repoURL").text().trim_end_matches('/').trim_end_matches(".git");
    vec![Node::from(url), Node::from(if revision.is_empty() { "HEAD" } else { &revision })].into()
}

/// The revision that a source is held to. Argo CD does not say which are branches, so this goes by how versions and
/// commits are written.
pub(super) fn pin_of(source: &Node) -> Option<&str> {
    let revision = source.get("targetRevision").as_str()?;
    let is_commit = revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_version = revision.split('.').count() > 1 && revision.contains(|c: char| c.is_ascii_digit());
    (is_commit || is_version || revision.starts_with("refs/tags/")).then_some(revision)
}

/// `text` with the variables of Argo CD's build environment. Any other name gives nothing.
pub(super) fn expand(text: &str, application: &Document, source: &Node) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$(?:(\$)|\{([^}]*)\}|([0-9]|\w+))").expect("it is valid"));
    let value = |found: &Captures<'_>| {
        let name = found.iter().skip(1).flatten().next().map_or("", |name| name.as_str());
        match name.strip_prefix("ARGOCD_APP_") {
            None if name == "$" => "$",
            Some("NAME") => application.name(),
            Some("NAMESPACE") => application.spec().at("destination.namespace").text(),
            Some("PROJECT_NAME") => application.spec().get("project").text(),
            Some("SOURCE_PATH") => source.get("path").text(),
            Some("SOURCE_REPO_URL") => source.get("repoURL").text(),
            Some("SOURCE_TARGET_REVISION") => source.get("targetRevision").text(),
            Some(revision) if revision.starts_with("REVISION") => "0000000",
            _ => "",
        }
        .to_owned()
    };
    VARIABLE.replace_all(text, value).into_owned()
}

/// What `kustomize` of a source adds to the folder's kustomization.
pub(super) fn kustomize_edits(source: &Node) -> Node {
    let (given, mut edits) = (source.get("kustomize"), Node::map());
    for key in ["namespace", "namePrefix", "nameSuffix", "patches", "components", "commonAnnotations", "replicas"] {
        if !given.get(key).is_empty() {
            edits.set(key, given.get(key).clone());
        }
    }
    if !given.get("commonLabels").is_empty() {
        let selects = given.get("labelWithoutSelector").as_bool() != Some(true);
        let in_templates = given.get("labelIncludeTemplates").as_bool() == Some(true);
        let labels = [
            ("pairs", given.get("commonLabels").clone()),
            ("includeSelectors", selects.into()),
            ("includeTemplates", in_templates.into()),
        ];
        edits.set("labels", vec![Node::from_entries(labels)]);
    }
    edits
}
