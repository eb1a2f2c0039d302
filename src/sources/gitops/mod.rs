//! From the documents of files and folders to what they deploy, as Helm, Flux, Argo CD and
//! Cozystack would read them.

mod application;
mod application_source;
mod charts;
mod directory;
mod document;
mod envsubst;
mod flux_fields;
mod flux_helm;
mod follow;
mod helm_release;
pub mod kinds;
mod operators;
mod releases;
mod repository;
mod resource;
mod sets;
mod step;
mod support;
mod values_from;
mod variables;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

pub use charts::ChartSources;
pub use document::{Document, parse};
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::Source;
use poolctl_base::text;
use poolctl_planner::eks_anywhere;
use poolctl_planner::k8s::Object;
use resource::own_layer;
use support::Support;
pub use variables::Variables;

use super::disk::Disk;
use super::inventory::{Declared, Inventory};
use super::kustomize::Builds;
use super::lookup::Lookup;
use crate::values::{Layer, SetFlag};

/// What a set of documents is read with.
#[derive(Clone)]
pub struct Reader {
    pub disk: Disk,
    pub lookup: Arc<Lookup>,
    /// The variables that the user gave.
    pub variables: Variables,
    pub chart_sources: ChartSources,
    /// A path in the repository from whose top Flux's and Argo CD's paths count.
    pub near: PathBuf,
    /// That top, once it has been looked for.
    pub top: OnceLock<PathBuf>,
    pub builds: Arc<Builds>,
    /// Documents that were read earlier, and that resources may refer to.
    pub known: Vec<Arc<Document>>,
}

/// What one resource comes to.
enum Outcome {
    /// The layers of a release, the lowest first, and the name of its chart.
    Release(Vec<Layer>, String),
    /// A release that can't be rendered.
    Other(Box<Declared>),
}

/// A resource that is being read, with what it may refer to.
struct Context<'a> {
    reader: &'a Reader,
    support: &'a Support<'a>,
    /// Plain values give `_cluster`, so Cozystack's Secret is not missed.
    has_platform: bool,
    /// It is the input's one resource, and so the one that a chart which the user names is for.
    is_alone: bool,
}

impl Reader {
    /// What `documents` and the builds of `folders` deploy. Plain values go to every release, and
    /// are one themselves if there is nothing else.
    pub fn read(
        &self,
        documents: Vec<Document>,
        folders: &[PathBuf],
        flags: &[SetFlag],
        warnings: &mut Warnings,
    ) -> Result<Inventory> {
        let followed = follow::all(self, documents, folders)?;
        let documents = &followed.documents;
        let has_resources = documents.iter().any(|document| kinds::deploys(document.kind()));
        let is_cluster_file = documents.iter().any(is_applied_as_it_is) && documents.iter().all(Document::is_object);
        if is_cluster_file && !has_resources && !flags.is_empty() {
            let error = Diagnostic::error("--set changes values, and an EKS Anywhere cluster file has none");
            return Err(error.help("edit a copy of the file").into());
        }
        let is_only_values = !has_resources && folders.is_empty() && !is_cluster_file;
        if is_only_values
            && documents.iter().all(Document::is_object)
            && let Some(first) = documents.first()
        {
            return Err(holds_no_values(first).into());
        }
        Ok(releases::of(self, followed, flags, is_only_values, warnings)?.into())
    }

    /// The releases that the resources among the objects of `parent` declare. Each object knows that release.
    pub fn read_rendered(&self, parent: &Declared, objects: &[Object]) -> Result<Vec<Declared>> {
        let release = Arc::new(parent.release.clone());
        let document = |object: &Object| {
            let mut node = object.data().clone();
            if !object.namespace.is_empty() && node.at("metadata.namespace").is_null() {
                node.entry("metadata").set("namespace", object.namespace.as_str());
            }
            Document {
                node,
                number: None,
                folders: parent.trail.clone(),
                release: Some(release.clone()),
                variables: Variables::literal().into(),
            }
        };
        let is_of_use = |object: &&Object| kinds::deploys(object.group_kind()) || kinds::supports(object.group_kind());
        let followed = follow::all(self, objects.iter().filter(is_of_use).map(document).collect(), &[])?;
        // A chart that the user names is for the release at the top.
        let chart_sources = ChartSources { is_overridden: false, ..self.chart_sources.clone() };
        releases::of(&Self { chart_sources, ..self.clone() }, followed, &[], false, &mut Vec::new())
    }
}

/// Whether a document of a values file is an object for the cluster, as those of EKS Anywhere are.
fn is_applied_as_it_is(document: &Document) -> bool {
    document.kind().group == eks_anywhere::GROUP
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
            || is_applied_as_it_is(document)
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
