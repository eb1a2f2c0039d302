//! Reading what each side of a plan would deploy.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};

use super::{Old, Request};
use crate::ops::input::{Input, Picked};
use crate::render::profile::Engine;
use crate::sources::charts::Charts;
use crate::sources::disk::Disk;
use crate::sources::files::{self, ValuesInput};
use crate::sources::fleet::Fleet;
use crate::sources::inventory::{Content, Id, Inventory, Item, Selection};
use crate::sources::lookup::PerContext;

/// A side that is a manifest or the state has an empty inventory.
pub struct Sides {
    pub old: Inventory,
    pub new: Inventory,
    pub setting: Setting,
}

/// What is the same for every release of a plan.
pub struct Setting {
    pub engine: Engine,
    /// The old side's templates, if they differ.
    pub old_engine: Option<Engine>,
    pub charts: Charts,
    pub old_charts: Charts,
    /// Where the old side's files are.
    pub old_disk: Disk,
    /// There may be several releases, so the fault of one is a row of the plan, and not its end.
    pub is_fleet: bool,
}

impl Sides {
    pub fn read(request: &Request, warnings: &mut Warnings) -> Result<Self> {
        let input = &request.input;
        let lookups = PerContext::new(&input.state);
        let Picked { inventory: new, absence } =
            if request.to.is_some() { Picked::default() } else { input.pick(&lookups, warnings)? };
        let reader = OldReader { input, new: &new, lookups: &lookups };
        let (mut old_engine, mut old_disk) = (None, Disk::Working);
        let mut old = match &request.from {
            Old::State | Old::Manifest(_) => Inventory::default(),
            Old::SameValues => new.clone(),
            Old::Values(files) => {
                let values = ValuesInput {
                    files: files.clone(),
                    flags: Vec::new(),
                    folders: Vec::new(),
                    ..input.values.clone()
                };
                reader.values(&values, &Disk::Working)?
            }
            Old::Revision(revision) => {
                let Some(near) = input.config.as_deref().or(input.values.near()) else {
                    let help = "pass them with -f or -k; poolctl.yaml is used only when there is no -f or --set";
                    return Err(Diagnostic::error("--from-ref needs files").help(help).into());
                };
                old_disk = Disk::at(revision, near)?;
                old_engine = earlier_engine(input, &old_disk)?;
                match &input.config {
                    Some(config) => reader.fleet(config, &old_disk),
                    None => reader.earlier_values(revision, &old_disk, warnings)?,
                }
            }
        };
        if let Some(error) = absence
            && old.check_has(input.fleet_selection(), "").is_err()
        {
            return Err(error);
        }
        align_contexts(&mut old, &new);
        if input.config.is_some() {
            select_contexts(input, &mut old, &new);
        }
        warnings.extend(new.warnings());
        let has_several =
            |side: &Inventory| side.releases().count() > 1 || side.items.iter().any(|item| !item.homes.is_empty());
        let is_fleet = has_several(&new) || has_several(&old);
        Ok(Self {
            old,
            new,
            setting: Setting {
                engine: input.engine()?,
                old_engine,
                charts: input.charts(),
                old_charts: input.charts(),
                old_disk,
                is_fleet,
            },
        })
    }
}

/// The old side is history: its warnings cannot be acted on, and are dropped.
struct OldReader<'a> {
    input: &'a Input,
    new: &'a Inventory,
    lookups: &'a PerContext,
}

impl OldReader<'_> {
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
        let mut old = values.inventory(&values.sources(disk)?, disk, &self.lookups.of(&None), &mut Vec::new())?;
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
    Inventory { items: vec![Item::new(Id::default(), Vec::new(), Content::Failure(error))] }
}

/// The templates of the revision, if `--templates` names a folder that has changed since.
fn earlier_engine(input: &Input, disk: &Disk) -> Result<Option<Engine>> {
    let Some(folder) = &input.templates else { return Ok(None) };
    let Some(earlier) = disk.earlier_path(folder)? else { return Ok(Some(Engine::default())) };
    let (old, new) = (files::templates(&earlier, disk)?, files::templates(folder, &Disk::Working)?);
    let is_same = old.keys().eq(new.keys()) && old.values().zip(new.values()).all(|(old, new)| old.text == new.text);
    if is_same { Ok(None) } else { Engine::with_overrides(old).map(Some) }
}

/// A context is only the user's name for a cluster, so a change to it moves nothing. Each old item
/// takes the context that it has now, which its file or else its name shows.
fn align_contexts(old: &mut Inventory, new: &Inventory) {
    if old.items.iter().chain(&new.items).all(|item| item.context.is_none()) {
        return;
    }
    let mut by_home: HashMap<&PathBuf, Vec<&Option<String>>> = HashMap::new();
    let mut by_id: HashMap<&Id, Vec<&Option<String>>> = HashMap::new();
    for item in &new.items {
        item.homes.first().into_iter().for_each(|home| by_home.entry(home).or_default().push(&item.context));
        by_id.entry(&item.id).or_default().push(&item.context);
    }
    let mut copies = Vec::new();
    for item in &mut old.items {
        if item.homes.is_empty() {
            // The whole side is unreadable, in every context.
            let contexts: std::collections::BTreeSet<_> = new.items.iter().map(|item| &item.context).collect();
            copies.extend(contexts.into_iter().map(|context| Item { context: context.clone(), ..item.clone() }));
            continue;
        }
        let is_home_kept = item.homes.first().is_some_and(|home| by_home.contains_key(home));
        let now = if is_home_kept { by_home.get(&item.homes[0]) } else { by_id.get(&item.id) };
        if let Some(now) = now
            && !now.contains(&&item.context)
            && now.iter().all(|context| *context == now[0])
            && (is_home_kept || item.context.is_none())
        {
            item.context.clone_from(now[0]);
        }
    }
    if !copies.is_empty() {
        old.items = copies;
    }
}

/// Leaves the contexts out of the old side that `--context` has left out of the new.
fn select_contexts(input: &Input, old: &mut Inventory, new: &Inventory) {
    let chosen = &input.state.kubectl.context;
    if chosen.is_some() && new.items.iter().any(|item| item.context == *chosen) {
        old.keep_context(chosen);
    }
}
