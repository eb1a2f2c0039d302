//! Following Flux's Kustomizations and Argo CD's Applications to the folders that they apply.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::yaml::{self, Node};
use poolctl_base::{parallel, text};
use poolctl_planner::deployer::{Kustomization, Remote};
use poolctl_planner::k8s::{GroupKind, ObjectKey};
use poolctl_planner::{Form, Release, ReleaseId};

use super::document::Document;
use super::kinds::{self, APPLICATION, APPLICATION_SET, KUSTOMIZATION, RESOURCE_SET};
use super::step::Step;
use super::support::Support;
use super::variables::{Others, Variables};
use super::{Reader, directory};
use crate::sources::disk::{self, Disk};
use crate::sources::ignore::Ignored;
use crate::sources::inventory::{Content, Declared};
use crate::sources::kustomize::Build;
use crate::sources::postponed::Unbuilt;

/// Every document that is applied, and the releases of the folders that hold them. Those have no objects yet.
#[derive(Default)]
pub(super) struct Followed {
    pub documents: Vec<Document>,
    pub releases: Vec<(Arc<Release>, Declared)>,
}

/// What tells one resource from another: its key, and the cluster that it is in.
type Identity = (ObjectKey, Vec<Remote>);

const MOST_HOPS: usize = 3;
/// With more builds than cores, none is idle while a program starts.
static BUILDS_AT_ONCE: LazyLock<usize> =
    LazyLock::new(|| 2 * std::thread::available_parallelism().map_or(1, usize::from));

/// A folder that something applies, and how.
pub(super) struct Folder {
    /// Its release, whose trail ends at the folder.
    pub declared: Declared,
    pub way: Way,
    pub variables: Variables,
    /// The namespace of the objects that name none.
    pub namespace: String,
}

/// How a folder's files become objects.
pub(super) enum Way {
    /// With these fields added to its kustomization.
    Kustomize(Node, Ignored),
    /// These files, as Argo CD reads them.
    Files(Vec<PathBuf>),
    /// A set has made them already.
    Made(Vec<Node>),
}

pub(super) fn all(reader: &Reader, given: Vec<Document>, folders: &[PathBuf]) -> Result<Followed> {
    // Folders are compared with those that resources name, which are relative to where the user is.
    let relative = |folder: &PathBuf| {
        if folder.is_absolute() { pathdiff::diff_paths(folder, disk::real_path(Path::new("."))) } else { None }
    };
    let folders: Vec<PathBuf> =
        folders.iter().map(|folder| disk::normal(&relative(folder).unwrap_or(folder.clone()))).collect();
    let mut followed = Followed::default();
    let (rendered, given): (Vec<_>, Vec<_>) = given.into_iter().partition(|document| document.release.is_some());
    followed.documents = rendered;
    followed.add(given, &Arc::new(reader.variables.clone()))?;
    let start = |folder: &PathBuf| {
        let release = Release::new(ReleaseId::default(), Form::Objects, Arc::new(Kustomization(None)));
        Folder {
            declared: Declared::new(release, vec![folder.clone()], Content::Objects(Vec::new())),
            way: Way::Kustomize(Node::map(), Ignored::by_flux(&reader.disk, &reader.root(), &Node::default())),
            variables: reader.variables.clone(),
            namespace: String::new(),
        }
    };
    followed.apply(reader, folders.iter().map(start).collect());

    let mut done: HashSet<Identity> = HashSet::new();
    loop {
        let count = done.len();
        let (applied, unread) = next(reader, &followed.documents, &folders, &mut done);
        if done.len() == count {
            return Ok(followed);
        }
        // A folder that we were pointed at was built without knowing what applies it. Now that is known.
        let of_files = applied.iter().filter(|folder| !matches!(folder.way, Way::Made(_)));
        for trail in of_files.map(|folder| &folder.declared.trail).filter(|trail| trail.len() == 2) {
            let is_replaced = |other: &[PathBuf]| other.len() == 1 && other.last() == trail.last();
            if folders.iter().any(|folder| Some(folder) == trail.last()) {
                followed.documents.retain(|document| !is_replaced(&document.folders));
                followed.releases.retain(|(release, declared)| {
                    !is_replaced(&declared.trail) || release.deployer.resource().is_some()
                });
            }
        }
        followed.releases.extend(unread.into_iter().map(|declared| (Arc::new(declared.release.clone()), declared)));
        followed.apply(reader, applied);
    }
}

impl Followed {
    fn add(&mut self, documents: Vec<Document>, variables: &Arc<Variables>) -> Result<()> {
        for mut document in documents {
            document.variables = variables.clone();
            if variables.apply_to(&document.node) {
                let matters = !document.is_object() || kinds::matters(document.kind());
                match variables.substitute(&document.node) {
                    Ok(node) => document.node = node,
                    Err(error) if matters => return Err(error),
                    Err(_) => {}
                }
            } else if variables.others != Others::Unsaid || Variables::opts_out(&document.node) {
                document.variables = Variables::literal().into();
            }
            self.documents.push(document);
        }
        Ok(())
    }

    fn apply(&mut self, reader: &Reader, folders: Vec<Folder>) {
        let build = |mut folder: Folder| {
            let release = Arc::new(folder.declared.release.clone());
            let documents = folder.build(reader, &release);
            (folder, release, documents)
        };
        let built = parallel::map_programs(folders, *BUILDS_AT_ONCE, reader.lookup.progress(), build);
        for (Folder { mut declared, variables, .. }, release, documents) in built {
            if let Err(error) = documents.and_then(|documents| self.add(documents, &Arc::new(variables))) {
                declared.content = Content::Failed(error);
            }
            self.releases.push((release, declared));
        }
    }
}

impl Folder {
    fn build(&mut self, reader: &Reader, release: &Arc<Release>) -> Result<Vec<Document>> {
        let folder = self.declared.trail.last().map_or(Path::new(""), PathBuf::as_path);
        let postponed = &reader.builds.postponed;
        let nodes = match &mut self.way {
            Way::Kustomize(edits, ignored) => {
                let build = Build::new(folder, edits, &reader.disk, ignored)
                    .inspect_err(|_| self.declared.inputs = reader.digest(folder).ok())?;
                self.declared.inputs = Some(build.digest.clone());
                if let Some(file) = ignored.among(&build.files)?.first() {
                    let error = Diagnostic::error(format!(
                        "cannot build {}: its source leaves out {file}",
                        reader.disk.name(folder)
                    ));
                    self.declared.inputs = Some(build.digest + file);
                    return Err(error.help("see .sourceignore, and `ignore` of the GitRepository").into());
                }
                postponed.note(build.files.iter().chain(&build.own_file));
                let describe = || unbuilt(&build, release, &self.variables, &self.namespace, folder, &reader.disk);
                if postponed.postpones(folder, describe) {
                    return Ok(Vec::new());
                }
                build.objects(&reader.disk, &reader.builds)?
            }
            Way::Files(files) => {
                self.declared.inputs = Some(reader.disk.digest(&*files)?);
                postponed.note(&*files);
                directory::objects(files, &reader.disk)?
            }
            Way::Made(nodes) => std::mem::take(nodes),
        };
        let document = |mut node: Node| {
            if !self.namespace.is_empty() && node.at("metadata.namespace").is_null() {
                node.entry("metadata").set("namespace", self.namespace.as_str());
            }
            Document {
                node,
                number: None,
                folders: self.declared.trail.clone(),
                release: Some(release.clone()),
                variables: Arc::default(),
            }
        };
        Ok(nodes.into_iter().map(document).collect())
    }
}

fn unbuilt(
    build: &Build,
    release: &Release,
    variables: &Variables,
    namespace: &str,
    folder: &Path,
    disk: &Disk,
) -> Option<Unbuilt> {
    let known = yaml::inline(&Node::from_entries(variables.known.clone()));
    let deployers: Vec<String> = release.resources().map(|resource| yaml::inline(resource.data())).collect();
    let settings = (&known, &variables.hidden, variables.others as u8, namespace);
    Some(Unbuilt {
        folder: folder.to_owned(),
        is_old: matches!(disk, Disk::Revision(_)),
        fingerprint: text::fingerprint(&(&build.digest, deployers, settings)),
        text: [build.text(disk)?, known, namespace.to_owned()].join("\n"),
    })
}

/// What the documents that are not `done` apply, and what can't be seen of them.
fn next(
    reader: &Reader,
    documents: &[Document],
    starts: &[PathBuf],
    done: &mut HashSet<Identity>,
) -> (Vec<Folder>, Vec<Declared>) {
    let key = |document: &Document| {
        let cluster = document.release.as_deref().map(Release::destination).unwrap_or_default();
        // A folder that applies itself to another cluster would lead on for ever.
        (document.kind().key(document.namespace(), document.name()), cluster.into_iter().take(MOST_HOPS).collect())
    };
    let leads_on = |document: &&Document| {
        [KUSTOMIZATION, APPLICATION, APPLICATION_SET, RESOURCE_SET].contains(&document.kind())
            && !done.contains(&key(document))
    };
    let mut waiting: Vec<&Document> = documents.iter().filter(leads_on).collect();
    if waiting.is_empty() {
        return (Vec::new(), Vec::new());
    }
    let (support, root) = (Support::new(documents, reader), reader.root());
    // The variables of one Kustomization may come out of another, so those that lack some go last.
    let is_ready = |document: &&Document| {
        let is_here = |source: &Node| {
            support.find(GroupKind::new("", source.get("kind").text()), document.namespace(), source.get("name").text())
        };
        // So does a set, whose generator may read Secrets.
        document.kind() != APPLICATION_SET
            && document.spec().at("postBuild.substituteFrom").items().iter().all(|source| is_here(source).is_some())
    };
    // One that applies a folder that we started from may patch the others.
    let applies_start = |document: &&Document| {
        let folder = disk::normal(&root.join(document.spec().get("path").text().trim_start_matches('/')));
        document.kind() == KUSTOMIZATION && starts.contains(&folder)
    };
    if waiting.iter().any(applies_start) {
        waiting.retain(applies_start);
    } else if waiting.iter().any(is_ready) {
        waiting.retain(is_ready);
    } else {
        waiting.truncate(1);
    }

    let (mut applied, mut unread) = (Vec::new(), Vec::new());
    for document in waiting {
        done.insert(key(document));
        let mut step = Step {
            reader,
            support: &support,
            document,
            applied: &mut applied,
            unread: &mut unread,
            unresolved: Vec::new(),
        };
        let result = match document.kind() {
            KUSTOMIZATION => step.kustomization(),
            APPLICATION => step.application(),
            _ => step.set(),
        };
        if let Err(error) = result {
            let failed = step.declared(Content::Failed(error));
            unread.push(failed);
        }
    }
    (applied, unread)
}
