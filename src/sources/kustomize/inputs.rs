//! The files that a kustomization reads, to tell without building it whether two builds are the same.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{self, Node};

use super::{PATH_FIELDS, file_in, read, visit};
use crate::sources::disk::{self, Disk, Kind};

/// The fields whose files configure a plugin, and may name further files.
const PLUGIN_FIELDS: [&str; 3] = ["generators.*", "transformers.*", "validators.*"];

/// The fields that may name a URL.
const REMOTE_FIELDS: [&str; 3] = ["resources.*", "bases.*", "components.*"];

/// What a kustomization reads.
#[derive(Default)]
pub struct Inputs {
    pub files: BTreeSet<PathBuf>,
    /// It names a URL or a plugin.
    pub may_read_more: bool,
}

/// All that `kustomization`, which stands in `folder`, leads to.
pub fn of(kustomization: &Node, folder: &Path, disk: &Disk) -> Result<Inputs> {
    let mut found = Inputs::default();
    add(kustomization, folder, disk, &mut found)?;
    Ok(found)
}

fn add(kustomization: &Node, folder: &Path, disk: &Disk, found: &mut Inputs) -> Result<()> {
    let mut kustomization = kustomization.clone();
    for field in PATH_FIELDS {
        let mut names = Vec::new();
        visit(&mut kustomization, &field.split('.').collect::<Vec<_>>(), &mut |node| {
            names.push(node.text().to_owned())
        });
        if PLUGIN_FIELDS.contains(&field) {
            found.may_read_more |= !names.is_empty();
            names.extend(names.clone().iter().flat_map(|name| words_of_plugin(name, folder, disk)));
        }
        for name in names.iter().filter(|name| !name.is_empty() && !name.contains('\n')) {
            found.may_read_more |= REMOTE_FIELDS.contains(&field) && disk.kind(&folder.join(name))?.is_none();
            // A generator's file may come with its key, as in `values.yaml=prod.yaml`.
            for name in [Some(name.as_str()), name.split_once('=').map(|(_, path)| path)].into_iter().flatten() {
                add_path(&disk::normal(&folder.join(name)), disk, found)?;
            }
        }
    }
    Ok(())
}

fn add_path(path: &Path, disk: &Disk, found: &mut Inputs) -> Result<()> {
    match disk.kind(path)? {
        Some(Kind::File) => drop(found.files.insert(path.to_owned())),
        Some(Kind::Folder) => {
            let Some(file) = file_in(path, disk)? else { return Ok(()) };
            // kustomize says what is wrong with one that can't be read.
            if found.files.insert(file.clone())
                && let Ok(inner) = read(&file, disk)
            {
                // Behind a link, `..` leads out of the real folder.
                add(&inner, &disk.without_links(path)?, disk, found)?;
            }
        }
        None => {}
    }
    Ok(())
}

/// Every string in a plugin's configuration, which is a file, a folder of them, or the text itself.
fn words_of_plugin(name: &str, folder: &Path, disk: &Disk) -> Vec<String> {
    let path = folder.join(name);
    let files = if disk.is_folder(&path).unwrap_or(false) { disk.walk(&path).unwrap_or_default() } else { vec![path] };
    let sources = files.iter().filter_map(|file| disk.source(file, SourceKind::Values).ok());
    let mut nodes: Vec<Node> = sources
        .flat_map(|source| yaml::load(&source, &mut Vec::new()).unwrap_or_default())
        .map(|document| document.node)
        .collect();
    nodes.extend(yaml::load_text("", name));
    let mut words = Vec::new();
    for node in &mut nodes {
        node.walk_mut(&mut |node| words.extend(node.as_str().map(str::to_owned)));
    }
    words
}
