//! From the documents of files and folders to what they deploy, as Helm, Flux, Argo CD and
//! Cozystack would read them.

mod application;
mod charts;
mod document;
mod envsubst;
mod flux_fields;
mod follow;
mod helm_release;
pub mod kinds;
mod repository;
mod resource;
mod step;
mod support;
mod values_from;
mod variables;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use charts::ChartSources;
pub use document::{Document, parse};
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::{encoding, text};
use poolctl_planner::deployer::Helm;
use poolctl_planner::{Form, Release, ReleaseId, eks_anywhere};
use resource::own_layer;
use support::Support;
pub use variables::Variables;

use super::disk::Disk;
use super::inventory::{Content, Declared, Described, Inventory};
use super::lookup::Lookup;
use crate::render::profile::model::Overrides;
use crate::values::{self, Given, Layer, SetFlag, Unresolved};

/// What a set of documents is read with.
pub struct Reader<'a> {
    pub disk: &'a Disk,
    pub lookup: &'a Lookup,
    /// The variables that the user gave.
    pub variables: &'a Variables,
    pub chart_sources: &'a ChartSources,
    /// A path in the repository from whose top Flux's and Argo CD's paths count.
    pub near: &'a Path,
}

/// What one resource comes to.
enum Outcome {
    /// The layers of a release, the lowest first.
    Release(Vec<Layer>),
    Unread {
        id: ReleaseId,
        unresolved: Vec<Unresolved>,
    },
}

/// A resource that is being read, with what it may refer to.
struct Context<'a> {
    reader: &'a Reader<'a>,
    support: &'a Support<'a>,
    /// Plain values give `_cluster`, so Cozystack's Secret is not missed.
    has_platform: bool,
    /// It is the input's one resource, and so the one that a chart which the user names is for.
    is_alone: bool,
}

impl Reader<'_> {
    /// What `documents` and the builds of `folders` deploy. Plain values go to every release, and
    /// are one themselves if there is nothing else.
    pub fn read(
        &self,
        documents: Vec<Document>,
        folders: &[PathBuf],
        flags: &[SetFlag],
        warnings: &mut Warnings,
    ) -> Result<Inventory> {
        let follow::Followed { documents, releases: mut of_folders } = follow::all(self, documents, folders)?;
        let resources = documents.iter().filter(|document| kinds::deploys(document.kind())).count();
        let is_eks_anywhere = |document: &Document| document.kind().group == eks_anywhere::GROUP;
        let is_cluster_file = documents.iter().any(is_eks_anywhere) && documents.iter().all(Document::is_object);
        if is_cluster_file && resources == 0 && !flags.is_empty() {
            let error = Diagnostic::error("--set changes values, and an EKS Anywhere cluster file has none");
            return Err(error.help("edit a copy of the file").into());
        }
        let is_only_values = resources == 0 && folders.is_empty() && !is_cluster_file;
        if is_only_values
            && documents.iter().all(Document::is_object)
            && let Some(first) = documents.first()
        {
            return Err(holds_no_values(first).into());
        }
        let support = Support::new(&documents, self.lookup);
        let has_platform = documents.iter().any(|document| !document.is_object() && document.node.has("_cluster"));
        let context = Context { reader: self, support: &support, has_platform, is_alone: resources == 1 };

        let (mut layers, mut releases, mut cluster_file) = (Vec::new(), Vec::new(), Declared::manifest(Vec::new()));
        let mut holders = std::collections::HashMap::new();
        for document in &documents {
            if !document.is_object() {
                layers.push(own_layer(document)?);
                continue;
            }
            if !kinds::deploys(document.kind()) {
                if let Some(release) = &document.release {
                    let folder = of_folders.iter_mut().rev().find(|(other, _)| Arc::ptr_eq(release, other));
                    folder.into_iter().for_each(|(_, declared)| add_object(document, declared));
                } else if is_eks_anywhere(document) {
                    add_object(document, &mut cluster_file);
                } else if !kinds::supports(document.kind()) {
                    warnings.push(skipped(document));
                }
                continue;
            }
            let mut add = |id, unresolved, content| {
                let release = resource::release_of(document, id, Form::Values);
                releases.push(Declared { release, trail: document.folders.clone(), unresolved, content });
            };
            match resource::read(document, &context, warnings) {
                Err(error) => add(resource::id(document), Vec::new(), Content::Failed(error)),
                Ok(outcomes) => {
                    for outcome in outcomes {
                        match outcome {
                            Outcome::Unread { id, unresolved } => add(id, unresolved, Content::Unread),
                            Outcome::Release(own) => {
                                holders.extend(
                                    own.last()
                                        .and_then(|layer| layer.resource.as_ref())
                                        .map(|found| (found.identity(), document)),
                                );
                                layers.extend(own);
                            }
                        }
                    }
                }
            }
        }

        if is_only_values || !holders.is_empty() {
            let read_file =
                |name: &str| encoding::utf8(name, Disk::Working.bytes(Path::new(name), SourceKind::Values)?);
            for given in values::merge(layers, flags, &read_file)? {
                let holder = given.resource.as_ref().map(|found| holders[&found.identity()]);
                releases.push(declared_by(holder, given));
            }
        }
        releases.extend(of_folders.into_iter().map(|(_, declared)| declared));
        if !cluster_file.objects().is_empty() {
            releases.push(cluster_file);
        }
        Ok(Inventory { releases })
    }
}

/// The release of some values, which stand in the resource `holder` if there is one.
fn declared_by(holder: Option<&Document>, mut given: Given) -> Declared {
    let unresolved = given.resource.as_mut().map(|found| std::mem::take(&mut found.unresolved)).unwrap_or_default();
    let described = Described { given, overrides: Overrides::default(), chart: None };
    let release = match holder {
        Some(document) => resource::release_of(document, described.id(), Form::Values),
        None => Release::new(described.id(), Form::Values, Arc::new(Helm)),
    };
    let trail = holder.map(|document| document.folders.clone()).unwrap_or_default();
    Declared { release, trail, unresolved, content: Content::Values(Box::new(described)) }
}

/// The values that the documents of a file have themselves, without what they refer to.
pub fn own_layers(source: &Arc<Source>) -> Result<Vec<Layer>> {
    let holds_values = |document: &&Document| {
        !document.is_object()
            || [kinds::KUBERNETES, kinds::KUBERNETES_NODES, kinds::HELM_RELEASE, kinds::APPLICATION]
                .contains(&document.kind())
    };
    parse(source, &mut Vec::new())?.iter().filter(holds_values).map(own_layer).collect()
}

/// Fails for a file of objects none of which has anything to do with values.
pub fn check_holds_values(documents: &[Document]) -> Result<()> {
    let is_of_use = |document: &Document| {
        !document.is_object()
            || kinds::deploys(document.kind())
            || kinds::supports(document.kind())
            || document.kind().group == eks_anywhere::GROUP
    };
    match documents.first() {
        Some(first) if !documents.iter().any(is_of_use) => Err(holds_no_values(first).into()),
        _ => Ok(()),
    }
}

const WHAT_IS_TAKEN: &str = "-f takes values, and the resources of Cozystack, Flux and Argo CD that hold some";

fn holds_no_values(document: &Document) -> Diagnostic {
    let error =
        Diagnostic::error(format!("an object of kind \"{}\" holds no values", text::brief(document.kind().kind)));
    error.at(document.node.get("kind").span()).help(WHAT_IS_TAKEN)
}

fn skipped(document: &Document) -> Diagnostic {
    let warning = Diagnostic::warning(format!("skipped an object of kind \"{}\"", text::brief(document.kind().kind)));
    warning.at(document.node.get("kind").span()).help(WHAT_IS_TAKEN)
}

/// Adds a document to the objects that `declared` applies as they are.
fn add_object(document: &Document, declared: &mut Declared) {
    let Content::Objects(objects) = &mut declared.content else { return };
    let mut data = document.node.clone();
    if kinds::is_cluster_api(document.kind().group) || document.kind().group == eks_anywhere::GROUP {
        let object = Some(document.kind().key(document.namespace(), document.name()));
        let unresolved = document.variables.settle(&mut data).into_iter();
        declared.unresolved.extend(unresolved.map(|one| Unresolved { object: object.clone(), ..one }));
    }
    objects.push(document.object().rewritten(data));
}
