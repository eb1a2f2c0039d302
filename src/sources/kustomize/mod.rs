//! Building a folder with the user's kustomize, as Flux and Argo CD would.

mod inputs;
mod scan;
mod trace;

use poolctl_base::text;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::encoding;
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::{self, Node, Value};
use poolctl_planner::k8s::{self, Object};

use super::disk::{self, Disk};
use super::postponed::Postponed;
use super::program;
use super::scratch::Scratch;

use super::ignore::Ignored;

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The fields of a kustomization that may hold paths; `*` is each item of a list.
const PATH_FIELDS: [&str; 19] = [
    "resources.*",
    "bases.*",
    "components.*",
    "crds.*",
    "configurations.*",
    "generators.*",
    "transformers.*",
    "validators.*",
    "patchesStrategicMerge.*",
    "patches.*.path",
    "patchesJson6902.*.path",
    "replacements.*.path",
    "openapi.path",
    "configMapGenerator.*.files.*",
    "configMapGenerator.*.envs.*",
    "configMapGenerator.*.env",
    "secretGenerator.*.files.*",
    "secretGenerator.*.envs.*",
    "secretGenerator.*.env",
];

/// The kustomization file of `folder`, if it has one.
pub fn file_in(folder: &Path, disk: &Disk) -> Result<Option<PathBuf>> {
    for path in FILE_NAMES.map(|name| disk::normal(&folder.join(name))) {
        if disk.is_file(&path)? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

fn read(file: &Path, disk: &Disk) -> Result<Node> {
    yaml::load_one(&disk.source(file, SourceKind::Values)?)
}

/// A folder's kustomization, with all that it reads.
pub struct Build {
    folder: PathBuf,
    kustomization: Node,
    /// It is the folder's own file, with nothing added.
    is_as_written: bool,
    /// Its own file, if it has one. `files` are those that this leads to.
    pub own_file: Option<PathBuf>,
    pub files: BTreeSet<PathBuf>,
    /// It names a URL or a plugin, and so may read more than `files`.
    may_read_more: bool,
    /// Two builds with the same one print the same.
    pub digest: String,
}

/// What kustomize has printed, by the digest of each build, and the builds that are put off.
#[derive(Debug, Default)]
pub struct Builds {
    printed: Mutex<HashMap<String, String>>,
    pub postponed: Postponed,
}

impl Build {
    /// `edits` are fields of a kustomization: a list is added to the folder's own, and anything else
    /// replaces it. A folder without a kustomization is taken to list every manifest under it.
    pub fn new(folder: &Path, edits: &Node, disk: &Disk, ignored: &Ignored) -> Result<Self> {
        if !disk.is_folder(folder)? {
            return Err(disk::failure("build", Path::new(&disk.name(folder)), "there is no such folder"));
        }
        let file = match file_in(folder, disk)? {
            Some(file) if !ignored.has(&file)? => Some(file),
            _ => None,
        };
        let mut kustomization = match &file {
            Some(file) => read(file, disk)?,
            None => {
                Node::from_entries([("resources", scan::manifests_under(folder, Path::new(""), disk, ignored)?.into())])
            }
        };
        for (key, edit) in edits.entries() {
            let joined = edit.as_list().map(|added| [kustomization.get(key).items(), added].concat().into());
            kustomization.set(key, joined.unwrap_or_else(|| edit.clone()));
        }
        let inputs::Inputs { files, may_read_more } = inputs::of(&kustomization, &disk.without_links(folder)?, disk)?;
        let digest = text::fingerprint(&(folder, yaml::inline(&kustomization), disk.digest(&files)?));
        Ok(Self {
            folder: folder.to_owned(),
            kustomization,
            is_as_written: file.is_some() && edits.is_empty(),
            own_file: file,
            files,
            may_read_more,
            digest,
        })
    }

    /// All the text that it is built from, if that is at hand.
    pub fn text(&self, disk: &Disk) -> Option<String> {
        let mut text = yaml::inline(&self.kustomization);
        for file in &self.files {
            text = text + "\n" + &disk.source(file, SourceKind::Objects).ok()?.text;
        }
        (!self.may_read_more).then_some(text)
    }

    /// Its objects, each value located in the file that set it where that can be told.
    pub fn objects(&self, disk: &Disk, builds: &Builds) -> Result<Vec<Node>> {
        // kustomize refuses a kustomization with nothing in it, and Flux does not.
        let says_something = |(key, value): (&str, &Node)| !matches!(key, "apiVersion" | "kind") && !value.is_empty();
        if !self.kustomization.entries().any(says_something) {
            return Ok(Vec::new());
        }
        let printed = || builds.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = printed().get(&self.digest).cloned();
        let text = known.map_or_else(|| self.run(disk), Ok)?;
        printed().entry(self.digest.clone()).or_insert_with(|| text.clone());
        let source = Source::new(format!("the build of {}", disk.name(&self.folder)), text, SourceKind::Objects);
        let mut objects: Vec<Node> =
            yaml::load(&source, &mut Vec::new())?.into_iter().map(|document| document.node).collect();
        objects.retain(|object| !object.is_null());
        trace::locate(&mut objects, &self.kustomization, &self.folder, disk);
        Ok(objects)
    }

    fn run(&self, disk: &Disk) -> Result<String> {
        let real = disk.real_folder(
            &self.folder,
            (!self.may_read_more).then(|| self.files.iter().chain(&self.own_file).collect()),
        )?;
        let output = if self.is_as_written { run(&real) } else { run_elsewhere(&self.kustomization, &real) };
        output.map_err(|mut error| {
            for found in &mut error.0 {
                let said = if let Disk::Revision(revision) = disk {
                    revision.without_copy(&found.message)
                } else {
                    found.message.clone()
                };
                found.message = format!("cannot build {}: {said}", disk.name(&self.folder));
            }
            error
        })
    }
}

/// `objects` after one of a HelmRelease's post-renderers, which has `patches` and `images`.
pub fn post_render(objects: &[Object], renderer: &Node) -> Result<Vec<Object>> {
    let scratch = Scratch::new()?;
    let mut kustomization = renderer.clone();
    // kustomize reads a patch that starts with a bracket as JSON alone. Planning what a YAML one means is the safer side.
    visit(&mut kustomization, &["patches", "*", "patch"], &mut |patch| {
        if patch.text().starts_with('[')
            && let Ok(operations) = yaml::load_text("", patch.text())
        {
            *patch = yaml::to_file(&operations).into();
        }
    });
    kustomization.set("resources", vec![Node::from("chart.yaml")]);
    write(scratch.path(), "chart.yaml", &k8s::write(objects))?;
    write(scratch.path(), FILE_NAMES[0], &yaml::to_file(&kustomization))?;
    let text = run(scratch.path()).map_err(|error| {
        Diagnostic::error(format!("a post-renderer cannot be applied: {error}"))
            .key("spec.postRenderers")
            .at(renderer.span())
    })?;
    k8s::objects(&Source::new("the post-renderer's output", text, SourceKind::Objects))
}

/// Builds `kustomization` as if it stood in `home`, which is left untouched.
fn run_elsewhere(kustomization: &Node, home: &Path) -> Result<String> {
    let scratch = Scratch::new()?;
    // kustomize takes no absolute path to a folder.
    let way_home = pathdiff::diff_paths(home, scratch.path()).unwrap_or(home.to_owned());
    let mut moved = kustomization.clone();
    for field in PATH_FIELDS {
        visit(&mut moved, &field.split('.').collect::<Vec<_>>(), &mut |node| {
            // A generator's file may come with its key, as in `values.yaml=prod.yaml`.
            let (key, path) = node.text().split_at(node.text().find('=').map_or(0, |at| at + 1));
            if !path.is_empty() && home.join(path).exists() {
                *node = format!("{key}{}", way_home.join(path).display()).into();
            }
        });
    }
    write(scratch.path(), FILE_NAMES[0], &yaml::to_file(&moved))?;
    run(scratch.path())
}

fn visit(node: &mut Node, steps: &[&str], change: &mut impl FnMut(&mut Node)) {
    match (steps, &mut node.value) {
        ([], _) => change(node),
        (["*", rest @ ..], Value::List(items)) => items.iter_mut().for_each(|item| visit(item, rest, change)),
        ([key, rest @ ..], Value::Map(map)) => {
            map.get_mut(*key).into_iter().for_each(|child| visit(child, rest, change))
        }
        _ => {}
    }
}

fn write(folder: &Path, name: &str, text: &str) -> Result<()> {
    std::fs::write(folder.join(name), text).map_err(|error| disk::failure("write to", folder, error))
}

fn run(folder: &Path) -> Result<String> {
    let (name, verb) = if program::exists("kustomize") {
        ("kustomize", "build")
    } else if program::exists("kubectl") {
        ("kubectl", "kustomize")
    } else {
        return Err(Diagnostic::error("neither kustomize nor kubectl is on PATH").help("install one of them").into());
    };
    // As under Flux, a kustomization may read files outside its own folder.
    let mut command = Command::new(name);
    command.args([verb, "--load-restrictor=LoadRestrictionsNone"]).arg(folder);
    // Builds run side by side, and Go's further threads would only cost time.
    let output = program::output(command.env("GOMAXPROCS", "1"))?;
    encoding::utf8("kustomize's output", output)
}
