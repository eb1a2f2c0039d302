//! Writing a repository's first `poolctl.yaml`: where Flux or Argo CD starts, and what is unrelated.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::ObjectKey;

use super::input::Input;
use super::plan::{self, Old, Rendering, Request};
use crate::sources::disk::{self, Disk};
use crate::sources::fleet::CONFIG;
use crate::sources::gitops::{self, ChartSources, kinds};
use crate::sources::inventory::Content;
use crate::sources::{kustomize, write};

/// What `init` has found and written.
pub struct Survey {
    pub file: PathBuf,
    /// The folders that the deployers start from.
    pub starts: Vec<PathBuf>,
    /// Each start is taken to be a cluster of its own, and has a `context` that is only a guess.
    pub has_contexts: bool,
    /// The charts that were fetched and rendered, and that have no machines.
    pub unrelated: BTreeSet<String>,
    /// Why each release that can't be read can't be, with the way to settle it.
    pub unread: Vec<Diagnostic>,
}

/// A folder that may be a start.
struct Candidate {
    folder: PathBuf,
    /// A resource in it applies it, as after `flux bootstrap`.
    applies_itself: bool,
    /// The files of all the resources that it leads to.
    reaches: BTreeSet<PathBuf>,
    /// The keys of those resources.
    declares: HashSet<ObjectKey>,
    renderings: Vec<Rendering>,
}

pub fn run(may_pull: bool, warnings: &mut Warnings) -> Result<Survey> {
    let root = Disk::Working.root(Path::new("."));
    let file = disk::normal(&root.join(CONFIG));
    if file.exists() {
        return Err(Diagnostic::error(format!("{} is there already", file.display()))
            .help("edit it, or remove it first")
            .into());
    }
    let chosen = starts(&root, may_pull, warnings)?;
    if chosen.is_empty() {
        let error = Diagnostic::error("this repository has no resource of Flux or Argo CD");
        return Err(error.help("to plan values files, list them under `releases` in poolctl.yaml").into());
    }
    let renderings = || chosen.iter().flat_map(|start| &start.renderings);
    let mut by_chart: BTreeMap<&str, bool> = BTreeMap::new();
    for rendering in renderings().filter(|one| !one.declared.chart_name.is_empty()) {
        let files = rendering.chart().and_then(|chart| chart.release.given.resource.as_ref()?.files.as_ref());
        let is_harmless = files.is_some_and(|files| files.is_pulled) && !rendering.may_make_machines();
        *by_chart.entry(&rendering.declared.chart_name).or_insert(true) &= is_harmless;
    }
    let unrelated: BTreeSet<String> =
        by_chart.into_iter().filter(|(_, is_harmless)| *is_harmless).map(|(name, _)| name.to_owned()).collect();
    // Each folder that applies itself is a cluster of its own, where the same names are other things.
    let has_contexts = chosen.iter().filter(|start| start.applies_itself).count() > 1;
    let text = yaml::to_file(&config(&chosen, &root, has_contexts, &unrelated));
    write::commit(vec![write::FileChange::write(file.clone(), text).expecting(None)])?;
    let mut unread: Vec<Diagnostic> = renderings().filter_map(why_unread).collect();
    unread.sort_by(|a, b| a.message.cmp(&b.message));
    unread.dedup_by(|a, b| a.message == b.message);
    Ok(Survey {
        file,
        starts: chosen.iter().map(|start| start.folder.clone()).collect(),
        has_contexts,
        unrelated,
        unread,
    })
}

/// The fewest folders that lead to every resource.
fn starts(root: &Path, may_pull: bool, warnings: &mut Warnings) -> Result<Vec<Candidate>> {
    let mut folders: BTreeMap<(bool, usize, PathBuf), Vec<PathBuf>> = BTreeMap::new();
    for file in Disk::Working.walk(root)?.iter().map(|file| disk::normal(file)).filter(|file| disk::is_manifest(file)) {
        if let Some((folder, applies_itself)) = folder_of(&file, root) {
            folders.entry((!applies_itself, folder.components().count(), folder)).or_default().push(file);
        }
    }
    let mut chosen: Vec<Candidate> = Vec::new();
    for ((is_plain, _, folder), files) in folders {
        if files.iter().all(|file| chosen.iter().any(|start| start.reaches.contains(file))) {
            continue;
        }
        match Candidate::read(folder, !is_plain, may_pull) {
            Ok(candidate) if is_plain && chosen.iter().any(|start| candidate.only_repeats(start)) => {
                let folder = candidate.folder.display();
                let warning =
                    Diagnostic::warning(format!("{folder} is left out: it only repeats what is applied elsewhere"));
                warnings.push(warning.help("if another management cluster applies it, add it under `releases`"));
            }
            Ok(candidate) => {
                chosen.retain(|earlier| earlier.applies_itself || !earlier.reaches.is_subset(&candidate.reaches));
                chosen.push(candidate);
            }
            Err(error) => warnings.extend(error.0.into_iter().map(|found| Diagnostic::warning(found.message))),
        }
    }
    Ok(chosen)
}

/// The folder to start from for the resources in `file`, if it has any, and whether one of them applies that.
fn folder_of(file: &Path, root: &Path) -> Option<(PathBuf, bool)> {
    let is_in_chart = file
        .ancestors()
        .skip(1)
        .any(|folder| folder.ends_with("templates") && folder.with_file_name("Chart.yaml").is_file());
    let source = Disk::Working.source(file, SourceKind::Values).ok().filter(|_| !is_in_chart)?;
    let mut documents = gitops::parse(&source, &mut Vec::new()).ok()?;
    documents.retain(|document| kinds::deploys(document.kind()));
    let paths = documents
        .iter()
        .filter_map(|document| document.spec().get("path").as_str().or(document.spec().at("source.path").as_str()));
    let applied = paths
        .map(|path| disk::normal(&root.join(path.trim_start_matches('/'))))
        .find(|folder| file.starts_with(folder));
    documents.first()?;
    Some(applied.map_or_else(|| (file.parent().unwrap_or(root).to_owned(), false), |folder| (folder, true)))
}

impl Candidate {
    fn read(folder: PathBuf, applies_itself: bool, may_pull: bool) -> Result<Self> {
        let mut input = Input::default();
        input.values.folders = vec![Path::new(".").join(&folder)];
        input.values.chart_sources = ChartSources { may_pull, ..ChartSources::default() };
        let request = Request::new(input, Old::SameValues);
        let mut renderings = Vec::new();
        for discovered in plan::discover(&request, &mut Vec::new())? {
            renderings.extend(plan::render(&request, discovered, &mut Vec::new())?.sides.new);
        }
        let objects =
            renderings.iter().flat_map(|one| one.declared.objects().iter().chain(one.declared.release.resources()));
        let resources = objects.filter(|object| kinds::deploys(object.group_kind()));
        // A patch's file looks like a resource itself.
        let mut reaches = request.input.values.builds.postponed.take_reading().files;
        let is_listed = |folder: &Path| matches!(kustomize::file_in(folder, &Disk::Working), Ok(Some(_)));
        reaches.retain(|file| file.parent().is_some_and(is_listed));
        let mut declares = HashSet::new();
        for resource in resources {
            declares.insert(resource.key_in(""));
            resource.data().clone().walk_mut(&mut |node| {
                reaches.extend(node.span().map(|span| disk::normal(Path::new(&span.source.name))))
            });
        }
        reaches.retain(|file: &PathBuf| file.is_file());
        Ok(Self { folder, applies_itself, reaches, declares, renderings })
    }

    /// Whether it is a copy of some resources of a bootstrapped `start`, as a test's expected output is.
    fn only_repeats(&self, start: &Self) -> bool {
        start.applies_itself && !self.declares.is_empty() && self.declares.is_subset(&start.declares)
    }
}

fn config(starts: &[Candidate], root: &Path, has_contexts: bool, unrelated: &BTreeSet<String>) -> Node {
    let entry = |start: &Candidate| {
        let within = pathdiff::diff_paths(&start.folder, root).unwrap_or_default().to_string_lossy().replace('\\', "/");
        let mut entry = Node::from_entries([("kustomize", if within.is_empty() { "." } else { &within }.into())]);
        if has_contexts && start.applies_itself {
            entry.set("context", within.trim_start_matches("clusters/").replace('/', "-"));
        }
        entry
    };
    let mut config =
        Node::from_entries([("version", 1.into()), ("releases", starts.iter().map(entry).collect::<Vec<_>>().into())]);
    if !unrelated.is_empty() {
        config.set(
            "unrelated",
            unrelated.iter().map(|name| Node::from_entries([("chart", name.as_str().into())])).collect::<Vec<_>>(),
        );
    }
    config
}

fn why_unread(rendering: &Rendering) -> Option<Diagnostic> {
    let declared = &rendering.declared;
    match &declared.content {
        Content::Unread => declared.unresolved.iter().find(|one| !one.is_presumed).map(|one| one.warning()),
        Content::Failed(error) => error
            .0
            .first()
            .map(|found| Diagnostic { severity: poolctl_base::diagnostic::Severity::Warning, ..found.clone() }),
        Content::Values(_) | Content::Objects(_) => None,
    }
}
