//! Values, manifests and templates that a user names by their paths.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{self, Object};

use super::disk::{self, Disk};
use super::gitops::{self, ChartSources, Document, Reader, Variables};
use super::inventory::Inventory;
use super::kustomize::Builds;
use super::lookup::Lookup;
use crate::values::{Given, SetFlag};

/// Values as Helm takes them, files in order and then flags; and folders to build with kustomize.
#[derive(Clone, Debug, Default)]
pub struct ValuesInput {
    pub files: Vec<PathBuf>,
    pub flags: Vec<SetFlag>,
    pub folders: Vec<PathBuf>,
    /// Flux's variables.
    pub variables: BTreeMap<String, Node>,
    pub chart_sources: ChartSources,
    /// Copies share them, so that a folder that is the same on both sides of a plan is built once.
    pub builds: Arc<Builds>,
}

impl ValuesInput {
    pub fn is_given(&self) -> bool {
        !self.files.is_empty() || !self.flags.is_empty() || !self.folders.is_empty()
    }

    /// The text of each file.
    pub fn sources(&self, disk: &Disk) -> Result<Vec<Arc<Source>>> {
        diagnostic::all(self.files.iter().map(|path| disk.source(path, SourceKind::Values)))
    }

    /// All that it deploys, with `sources` for the text of the files.
    pub fn inventory(
        &self,
        sources: &[Arc<Source>],
        disk: &Disk,
        lookup: Arc<Lookup>,
        warnings: &mut Warnings,
    ) -> Result<Inventory> {
        let documents = diagnostic::all(sources.iter().map(|source| documents(source, warnings)))?;
        // An empty file beside others is a common placeholder, but one that is all the input is likely a mistake.
        if documents.iter().all(Vec::is_empty) && self.flags.is_empty() && self.folders.is_empty() {
            warnings.extend(sources.iter().map(|source| empty_file(source)));
        }
        self.reader(disk, lookup).read(documents.into_iter().flatten().collect(), &self.folders, &self.flags, warnings)
    }

    pub fn reader(&self, disk: &Disk, lookup: Arc<Lookup>) -> Reader {
        Reader {
            disk: disk.clone(),
            lookup,
            variables: Variables::given(&self.variables),
            chart_sources: self.chart_sources.clone(),
            near: self.near().unwrap_or(Path::new(".")).to_owned(),
            top: Default::default(),
            builds: self.builds.clone(),
            known: Vec::new(),
        }
    }

    /// A path in the repository that it is from.
    pub fn near(&self) -> Option<&Path> {
        self.files.iter().chain(&self.folders).map(PathBuf::as_path).rfind(|path| !disk::is_stdin(path))
    }

    /// The values of each release, without asking the cluster.
    pub fn read(&self, disk: &Disk, warnings: &mut Warnings) -> Result<Vec<Given>> {
        self.merge(&self.sources(disk)?, warnings)
    }

    /// As [`ValuesInput::read`], with `sources` for the text of the files.
    pub fn merge(&self, sources: &[Arc<Source>], warnings: &mut Warnings) -> Result<Vec<Given>> {
        let given = self.inventory(sources, &Disk::Working, Arc::default(), warnings)?.into_given()?;
        if given.is_empty() { Err(no_release().into()) } else { Ok(given) }
    }
}

fn empty_file(source: &Source) -> Diagnostic {
    let warning = Diagnostic::warning(format!("{} holds no values, so only the defaults apply", source.name));
    warning.help("if a command was to write it, check that it succeeded")
}

pub fn no_release() -> Diagnostic {
    let error = Diagnostic::error("the input has no release that poolctl can render");
    error
        .help("a release of another chart is read only if the chart is on disk: name it under `charts` in poolctl.yaml")
}

/// The documents of a file that is named as values.
pub fn documents(source: &Arc<Source>, warnings: &mut Warnings) -> Result<Vec<Document>> {
    let documents = gitops::parse(source, warnings)?;
    gitops::check_holds_values(&documents)?;
    Ok(documents)
}

/// The values of the last release in one file's text.
pub fn given(source: &Arc<Source>) -> Result<Given> {
    let mut all = ValuesInput::default().merge(std::slice::from_ref(source), &mut Vec::new())?;
    all.pop().ok_or_else(|| no_release().into())
}

/// The objects in a file.
pub fn manifest(path: &Path) -> Result<Vec<Object>> {
    k8s::objects(&Disk::Working.source(path, SourceKind::Objects)?)
}

/// The files of a folder of template overrides, by their names within it. Hidden ones are left out.
pub fn templates(folder: &Path, disk: &Disk) -> Result<BTreeMap<String, Arc<Source>>> {
    let files = if disk.is_folder(folder)? { disk.walk(folder)? } else { Vec::new() };
    let mut templates = BTreeMap::new();
    for path in files {
        let name = path.strip_prefix(folder).unwrap_or(&path).to_string_lossy().replace('\\', "/");
        if !name.split('/').any(|step| step.starts_with('.')) {
            templates.insert(name, disk.source(&path, SourceKind::Values)?);
        }
    }
    if templates.is_empty() {
        return Err(disk::failure("read templates from", folder, "it is not a folder with files in it"));
    }
    Ok(templates)
}
