//! The kustomization that Flux writes for a folder without one.

use std::path::Path;

use poolctl_base::diagnostic::Result;
use poolctl_base::limits;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::Node;

use super::file_in;
use crate::sources::disk::{self, Disk, Kind};
use crate::sources::ignore::Ignored;

/// The manifests under `root`'s folder `within`, hidden ones too, and the folders that have a kustomization of their own.
pub fn manifests_under(root: &Path, within: &Path, disk: &Disk, ignored: &Ignored) -> Result<Vec<Node>> {
    if within.components().count() > limits::DEPTH {
        return Err(disk::failure("build", root, "its links lead in a circle"));
    }
    let mut found = Vec::new();
    for name in disk.names(&root.join(within))?.into_iter().filter(|name| name != ".git") {
        let (entry, path) = (within.join(&name), root.join(within).join(&name));
        let is_listed = match disk.kind(&path)? {
            Some(Kind::File) => {
                (name.ends_with(".yaml") || name.ends_with(".yml"))
                    && !ignored.has(&path)?
                    && may_be_manifest(&path, disk)?
            }
            Some(Kind::Folder) => match file_in(&path, disk)? {
                Some(file) if !ignored.has(&file)? => true,
                _ => {
                    found.extend(manifests_under(root, &entry, disk, ignored)?);
                    false
                }
            },
            None => false,
        };
        if is_listed {
            found.push(entry.to_string_lossy().into_owned().into());
        }
    }
    Ok(found)
}

/// Values beside the manifests stop Flux, and Argo CD passes over them. Either way they make no object.
fn may_be_manifest(file: &Path, disk: &Disk) -> Result<bool> {
    let source = disk.source(file, SourceKind::Objects)?;
    let Ok(documents) = poolctl_base::yaml::load(&source, &mut Vec::new()) else {
        return Ok(source.text.contains("apiVersion"));
    };
    Ok(documents
        .iter()
        .any(|document| document.node.has("kind") || document.node.has("apiVersion") && document.node.has("metadata")))
}
