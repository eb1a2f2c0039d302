//! The discover step: the releases that each side of a plan declares.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_planner::ReleaseId;
use poolctl_planner::k8s::{self, Object};

use super::{Old, Request, remarks};
use crate::ops::input::{Input, Picked};
use crate::render::profile::Engine;
use crate::sources::charts::Charts;
use crate::sources::disk::Disk;
use crate::sources::files::{self, ValuesInput};
use crate::sources::fleet::Fleet;
use crate::sources::inventory::{Declared, Inventory, Selection};
use crate::sources::live::StateSource;
use crate::sources::lookup::PerContext;
use crate::values::Unresolved;

/// What the two sides declare for one management cluster. An old side that is the state declares nothing.
#[derive(Clone)]
pub struct Discovered {
    pub sides: Change<Vec<Declared>>,
    /// The releases of charts that were not asked for, and may render some that were.
    pub passed_over: Change<Vec<Declared>>,
    pub context: Option<String>,
    pub state: StateSource,
    pub checkouts: Arc<Change<Checkout>>,
    /// There may be several releases, so the fault of one is a row of the plan, and not its end.
    pub is_fleet: bool,
}

/// The files of one side, with the templates and charts that are read from them.
pub struct Checkout {
    pub disk: Disk,
    pub engine: Arc<Engine>,
    pub charts: Arc<Charts>,
    /// It is a manifest without any document.
    pub is_blank: bool,
}

pub fn discover(request: &Request, warnings: &mut Warnings) -> Result<Vec<Discovered>> {
    let mut input = request.input.clone();
    input.values.chart_sources.is_for_plan = request.has_old_side();
    let input = &input;
    let lookups = PerContext::new(&input.state);
    let is_only_manifest = request.to.is_some() || (request.stream.is_some() && !input.values.is_given());
    let Picked { inventory: mut new, absence } =
        if is_only_manifest { Picked::default() } else { input.pick(&lookups, warnings)? };
    let manifest = request.to.as_deref().map(files::manifest).transpose()?.or_else(|| request.stream.clone());
    new.releases.extend(manifest.map(|objects| declare_manifest(objects, input, &lookups)));
    let (engine, charts) = (Arc::new(input.engine()?), Arc::new(input.charts()));
    let working = || Checkout { disk: Disk::Working, engine: engine.clone(), charts: charts.clone(), is_blank: false };
    let mut checkouts = Change { old: working(), new: working() };
    let mut old = OldReader { input, new: &new, lookups: &lookups }.read(request, &mut checkouts.old, warnings)?;
    if let Some(error) = absence
        && new.passed_over.is_empty()
        && !(request.has_old_inputs() && old.check_has(input.fleet_selection(), "").is_ok())
    {
        return Err(error);
    }
    if matches!(request.from, Old::Nothing) && input.config.is_none() && !request.is_partial && new.is_empty() {
        return Err(files::no_release().into());
    }
    align_contexts(&mut old, &new);
    // `--context` leaves the same contexts out of both sides.
    if input.config.is_some() && new.has_context(&input.state.kubectl.context) {
        old.keep_context(&input.state.kubectl.context);
    }
    warnings.extend(unresolved_warnings(&old, &new, request.is_verbose));

    let has_several = |side: &Inventory| side.helm_releases().count() > 1 || side.has_trails();
    let is_fleet = !matches!(request.from, Old::Nothing) && (has_several(&new) || has_several(&old));
    let checkouts = Arc::new(checkouts);
    let mut passed_over = Change { old: &mut old, new: &mut new }
        .map(|side| Inventory::from(std::mem::take(&mut side.passed_over)).by_context());
    let (mut old, mut new) = (old.by_context(), new.by_context());
    let mut contexts: BTreeSet<Option<String>> = old.keys().chain(new.keys()).cloned().collect();
    if contexts.is_empty() {
        contexts.insert(None);
    }
    let mut discovered = Vec::new();
    let fleet = input.config.as_deref().map(Fleet::open).transpose()?;
    for context in &contexts {
        let mut state = input.in_context(context, contexts.len())?.state;
        fleet.iter().for_each(|fleet| state.providers.complete(fleet.providers()));
        discovered.push(Discovered {
            sides: Change { old: &mut old, new: &mut new }.map(|side| side.remove(context).unwrap_or_default()),
            passed_over: Change { old: &mut passed_over.old, new: &mut passed_over.new }
                .map(|side| side.remove(context).unwrap_or_default()),
            context: context.clone(),
            state,
            checkouts: checkouts.clone(),
            is_fleet,
        });
    }
    Ok(discovered)
}

/// A manifest as a release, with what reads the resources in it.
fn declare_manifest(objects: Vec<Object>, input: &Input, lookups: &PerContext) -> Declared {
    let reader = input.values.reader(&Disk::Working, lookups.of(&None));
    Declared { reader: Some(Arc::new(reader)), ..Declared::manifest(objects) }
}

/// A warning for each input that could not be resolved. Several that the change leaves alone share one.
fn unresolved_warnings(old: &Inventory, new: &Inventory, is_verbose: bool) -> Vec<Diagnostic> {
    let earlier: HashSet<(&str, &str)> =
        old.unresolved().map(|one| (one.what.as_str(), one.fingerprint.as_str())).collect();
    let (same, changed): (Vec<_>, Vec<_>) =
        new.unresolved().partition(|one| earlier.contains(&(one.what.as_str(), one.fingerprint.as_str())));
    let [same, changed] = [same, changed].map(|some| some.into_iter().map(Unresolved::warning).collect::<Vec<_>>());
    let summary = |count| format!("cannot resolve {count} inputs, which are the same on both sides");
    [changed, remarks::condensed(same, is_verbose, summary)].concat()
}

/// Reads the old side. That is history: its warnings cannot be acted on, and are dropped.
struct OldReader<'a> {
    input: &'a Input,
    new: &'a Inventory,
    lookups: &'a PerContext,
}

impl OldReader<'_> {
    /// Also points `checkout` at the old side's files, where those are not the working tree.
    fn read(&self, request: &Request, checkout: &mut Checkout, warnings: &mut Warnings) -> Result<Inventory> {
        let input = self.input;
        match &request.from {
            Old::State | Old::Nothing => Ok(Inventory::default()),
            Old::SameValues => Ok(self.new.clone()),
            Old::Manifest(path) => {
                let source = Disk::Working.source(path, SourceKind::Objects)?;
                checkout.is_blank = k8s::is_blank(&source);
                Ok(Inventory::from(vec![declare_manifest(k8s::objects(&source)?, input, self.lookups)]))
            }
            Old::Values(files) => {
                let (flags, folders) = (Vec::new(), Vec::new());
                self.values(
                    &ValuesInput { files: files.clone(), flags, folders, ..input.values.clone() },
                    &Disk::Working,
                )
            }
            Old::Revision(revision) => {
                let Some(near) = input.config.as_deref().or(input.values.near()).or(input
                    .chart
                    .as_ref()
                    .map(|chart| Path::new(chart.written.text()))
                    .filter(|path| path.exists()))
                else {
                    let help = "pass them with -f or -k; poolctl.yaml is used only when there is no -f or --set";
                    return Err(Diagnostic::error("--from-ref needs files").help(help).into());
                };
                let disk = request.earlier.get_or_init(|| Disk::at(revision, near)).clone()?;
                if let Some(engine) = earlier_engine(input, &disk)? {
                    checkout.engine = Arc::new(engine);
                }
                // A chart that the user names for the old side is in the working tree.
                if request.from_chart.is_none() {
                    (checkout.disk, checkout.charts) = (disk.clone(), Arc::new(input.charts()));
                }
                match &input.config {
                    Some(config) => Ok(self.fleet(config, &disk)),
                    None => self.earlier_values(revision, &disk, warnings),
                }
            }
        }
    }

    fn fleet(&self, config: &Path, disk: &Disk) -> Inventory {
        let fleet = Fleet::open_earlier(config, disk);
        let mut old = fleet
            .and_then(|fleet| fleet.inventory(&self.input.values, self.lookups, &mut Vec::new()))
            .unwrap_or_else(unreadable);
        old.select(self.input.fleet_selection());
        old
    }

    fn earlier_values(&self, revision: &str, disk: &Disk, warnings: &mut Warnings) -> Result<Inventory> {
        let today = &self.input.values;
        let mut earlier_paths = |paths: &[PathBuf]| {
            let mut found = Vec::new();
            for path in paths {
                match disk.earlier_path(path)? {
                    Some(old) => found.push(old),
                    None => {
                        warnings.push(Diagnostic::warning(format!("{} did not exist at {revision}", path.display())))
                    }
                }
            }
            Ok::<_, Error>(found)
        };
        let (files, folders) = (earlier_paths(&today.files)?, earlier_paths(&today.folders)?);
        let is_whole = files.len() == today.files.len() && folders.len() == today.folders.len();
        let mut old = self.values(&ValuesInput { files, folders, flags: Vec::new(), ..today.clone() }, disk)?;
        if !is_whole {
            old.drop_undescribed();
        }
        Ok(old)
    }

    fn values(&self, values: &ValuesInput, disk: &Disk) -> Result<Inventory> {
        let overrides = &self.input.overrides;
        let mut old = values.inventory(&values.sources(disk)?, disk, self.lookups.of(&None), &mut Vec::new())?;
        let own = old.selection(overrides);
        // Where a name picks among resources, the old side may well lack the one that it picks.
        let is_picked = |side: &Inventory| side.resources().any(|resource| resource.release == overrides.release);
        let is_other = is_picked(self.new) && old.resources().next().is_some();
        let release = if is_other { overrides.release.as_str() } else { own.release };
        // And its namesake in another namespace is then not the one.
        let is_placed = self.new.resources().any(|resource| resource.namespace == overrides.namespace);
        let namespace = if is_other && is_placed { overrides.namespace.as_str() } else { own.namespace };
        old.select(Selection { release, namespace });
        old.describe(overrides, self.input.chart.as_ref());
        Ok(old)
    }
}

/// An old side of which nothing can be told.
fn unreadable(error: Error) -> Inventory {
    Inventory::from(vec![Declared::failed(ReleaseId::default(), error)])
}

/// The templates of the revision, if `--templates` names a folder that has changed since.
fn earlier_engine(input: &Input, disk: &Disk) -> Result<Option<Engine>> {
    let Some(folder) = &input.templates else { return Ok(None) };
    let Some(earlier) = disk.earlier_path(folder)? else { return Ok(Some(Engine::default())) };
    let (old, new) = (files::templates(&earlier, disk)?, files::templates(folder, &Disk::Working)?);
    let is_same = old.keys().eq(new.keys()) && old.values().zip(new.values()).all(|(old, new)| old.text == new.text);
    if is_same { Ok(None) } else { Engine::with_overrides(old).map(Some) }
}

/// A context is only the user's name for a cluster, so a change to it may move nothing. Each old release
/// takes the context that it has now, which its file or else its name shows.
fn align_contexts(old: &mut Inventory, new: &Inventory) {
    let mut by_path: HashMap<&PathBuf, BTreeSet<&Option<String>>> = HashMap::new();
    let mut by_id: HashMap<&ReleaseId, BTreeSet<&Option<String>>> = HashMap::new();
    for Declared { release, trail, .. } in &new.releases {
        if let Some(path) = trail.first() {
            by_path.entry(path).or_default().insert(&release.context);
        }
        by_id.entry(&release.id).or_default().insert(&release.context);
    }
    let contexts: BTreeSet<&Option<String>> = by_id.values().flatten().copied().collect();
    if contexts.iter().any(|context| context.is_some()) && !old.has_trails() {
        // The side is a manifest, or can't be read at all, and so stands in every context.
        let whole = std::mem::take(&mut old.releases);
        for context in contexts {
            let mut copy = Inventory::from(whole.clone());
            copy.keep_context(context);
            old.releases.append(&mut copy.releases);
        }
        return;
    }
    for Declared { release, trail, unresolved, .. } in &mut old.releases {
        let by_name = by_id.get(&release.id).filter(|_| release.context.is_none());
        let now = trail.first().and_then(|path| by_path.get(path)).or(by_name);
        if let Some(now) = now.filter(|now| now.len() == 1).and_then(BTreeSet::first) {
            if let (Some(before), Some(after)) = (&release.context, now)
                && before != after
            {
                let what = format!(
                    "whether the context {} is the same cluster as {}",
                    text::brief(before),
                    text::brief(after)
                );
                unresolved.push(
                    Unresolved::new(what, String::new()).quiet().help("plan it against the new context, with --live"),
                );
            }
            release.context.clone_from(now);
        }
    }
}
