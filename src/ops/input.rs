//! What every operation starts from, and the way from there to releases.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use poolctl_base::diagnostic::{self, Diagnostic, Error, Result, Warnings};
use poolctl_base::source::Source;
use poolctl_planner::k8s::Object;
use poolctl_planner::k8s::state::State;

use super::render::Loaded;
use crate::render::profile::Engine;
use crate::render::profile::model::{Overrides, ProfileRelease, Scope, Target};
use crate::sources::charts::{Charts, NamedChart, Resolved, Resolver, Targets};
use crate::sources::disk::{self, Disk};
use crate::sources::files::{self, ValuesInput};
use crate::sources::fleet::{self, Fleet};
use crate::sources::inventory::{Content, Described, Inventory, Selection};
use crate::sources::live::StateSource;
use crate::sources::lookup::PerContext;
use crate::sources::needs::Needs;
use crate::sources::write::Readers;
use crate::values;

/// Where the releases, their templates and the cluster's state come from.
#[derive(Clone, Debug, Default)]
pub struct Input {
    pub values: ValuesInput,
    /// A `poolctl.yaml`, whose releases are taken in place of `values`.
    pub config: Option<PathBuf>,
    pub overrides: Overrides,
    pub chart: Option<NamedChart>,
    pub chart_options: poolctl_chart::Options,
    /// The namespace in `overrides` came from Helm, so the user may not have chosen it.
    pub is_namespace_from_helm: bool,
    /// A folder of templates that override the embedded ones.
    pub templates: Option<PathBuf>,
    pub state: StateSource,
}

/// A management cluster, with the releases that go to it.
pub struct ManagementCluster {
    /// The input, with that cluster's context.
    pub input: Input,
    pub targets: Targets,
    /// The Cluster API objects that are applied as they are.
    pub objects: Vec<Object>,
}

/// The part of the working tree that was asked for.
#[derive(Default)]
pub struct Picked {
    pub inventory: Inventory,
    /// The error for a release or a namespace that is not there. To a plan, it may be one that has gone.
    pub absence: Option<Error>,
}

impl Picked {
    fn checked(self) -> Result<Inventory> {
        self.absence.map_or(Ok(self.inventory), Err)
    }
}

impl Input {
    /// The name of the release that was asked for.
    pub fn release(&self) -> Option<&str> {
        self.overrides.release.as_str()
    }

    /// Refuses to give standard input to two readers. `others` are the operation's own paths.
    pub fn check_stdin<'a>(&'a self, others: impl IntoIterator<Item = &'a Path>) -> Result<()> {
        // Values may name it twice, as they get the same text each time.
        let for_values = self.values.files.iter().any(|path| disk::is_stdin(path));
        let other_paths = self.state.files.iter().map(PathBuf::as_path).chain(others);
        let readers = usize::from(for_values) + other_paths.filter(|path| disk::is_stdin(path)).count();
        if readers > 1 {
            let error = Diagnostic::error("standard input is wanted for two things");
            return Err(error.help("put one of them in a file").into());
        }
        Ok(())
    }

    /// What the working tree deploys, as far as it was asked for. That there is none of it is an error.
    pub fn inventory(&self, lookups: &PerContext, warnings: &mut Warnings) -> Result<Inventory> {
        self.pick(lookups, warnings)?.checked()
    }

    pub fn pick(&self, lookups: &PerContext, warnings: &mut Warnings) -> Result<Picked> {
        let Some(config) = &self.config else {
            return self.pick_from(&self.values.sources(&Disk::Working)?, lookups, warnings);
        };
        let mut inventory = Fleet::open(config)?.inventory(&self.values, lookups, warnings)?;
        // Where `--context` names the context of some releases, it picks those.
        let chosen = &self.state.kubectl.context;
        if inventory.has_context(chosen) {
            inventory.keep_context(chosen);
        }
        let absence = inventory.check_has(self.fleet_selection(), &disk::name(config)).err();
        inventory.select(self.fleet_selection());
        Ok(Picked { inventory, absence })
    }

    /// As [`Input::pick`], with `sources` for the text of the values files.
    fn pick_from(&self, sources: &[Arc<Source>], lookups: &PerContext, warnings: &mut Warnings) -> Result<Picked> {
        if let Some(missing) = self.values.folders.iter().find(|folder| !folder.is_dir()) {
            return Err(disk::failure("build", missing, "there is no such folder"));
        }
        let mut inventory = self.values.inventory(sources, &Disk::Working, lookups.of(&None), warnings)?;
        let selection = inventory.selection(&self.overrides);
        let absence = inventory.check_has(selection, "the input").err();
        inventory.select(selection);
        inventory.describe(&self.overrides, self.chart.as_ref());
        Ok(Picked { inventory, absence })
    }

    /// In a fleet, a name and a namespace only pick.
    pub fn fleet_selection(&self) -> Selection<'_> {
        let namespace = if self.is_namespace_from_helm { None } else { self.overrides.namespace.as_str() };
        Selection { release: self.release(), namespace }
    }

    /// This input for the releases of one of `contexts` management clusters.
    pub fn in_context(&self, context: &Option<String>, contexts: usize) -> Result<Self> {
        if contexts > 1 && !self.state.files.is_empty() {
            let error = Diagnostic::error("saved state is of one cluster, and the releases name several contexts");
            return Err(error.help("choose one with --context").into());
        }
        Ok(Self { state: self.state.in_context(context), ..self.clone() })
    }

    /// The releases that were asked for, not yet validated, by their management cluster.
    pub fn management_clusters(&self, warnings: &mut Warnings) -> Result<Vec<ManagementCluster>> {
        let inventory = self.inventory(&PerContext::new(&self.state), warnings)?;
        self.clusters_of(inventory, warnings)
    }

    pub fn clusters_of(&self, inventory: Inventory, warnings: &mut Warnings) -> Result<Vec<ManagementCluster>> {
        inventory.check()?;
        warnings.extend(inventory.warnings());
        let by_context = inventory.by_context();
        let (contexts, charts) = (by_context.len(), self.charts());
        let mut clusters = Vec::new();
        for (context, releases) in by_context {
            let (mut described, mut objects) = (Vec::new(), Vec::new());
            for declared in releases {
                match declared.content {
                    Content::Values(values) => described.push(*values),
                    Content::Objects(own) => objects.extend(own.into_iter().filter(Object::is_of_cluster_api)),
                    _ => {}
                }
            }
            let targets = fleet::in_parallel(described, warnings, |described, warnings| {
                self.resolve(described, &charts, warnings)
            })?
            .into_iter()
            .collect();
            clusters.push(ManagementCluster { input: self.in_context(&context, contexts)?, targets, objects });
        }
        if self.config.is_none()
            && clusters.iter().all(|management| management.targets.len() == 0 && management.objects.is_empty())
        {
            return Err(files::no_release().into());
        }
        Ok(clusters)
    }

    /// Settles what renders a release of the working tree.
    pub fn resolve(&self, described: Described, charts: &Charts, warnings: &mut Warnings) -> Result<Resolved> {
        let resolved = Resolver { disk: &Disk::Working, charts }.resolve(described, warnings)?;
        if let Resolved::BuiltIn(target) = &resolved
            && self.is_namespace_from_helm
            && self.config.is_none()
        {
            warnings.extend(overridden_namespace(target));
        }
        Ok(resolved)
    }

    /// As [`Input::management_clusters`], for an operation that takes no fleet and no chart.
    pub fn targets(&self, warnings: &mut Warnings) -> Result<Vec<Target>> {
        self.targets_of(&self.values.sources(&Disk::Working)?, warnings)
    }

    /// As [`Input::targets`], with `sources` for the text of the values files.
    pub fn targets_of(&self, sources: &[Arc<Source>], warnings: &mut Warnings) -> Result<Vec<Target>> {
        let inventory = self.pick_from(sources, &PerContext::new(&self.state), warnings)?.checked()?;
        only(self.clusters_of(inventory, warnings)?)?.targets.only_built_in()
    }

    pub fn charts(&self) -> Charts {
        let given = &self.values.chart_sources;
        let fleet = self.config.as_deref().and_then(|config| Fleet::open(config).ok());
        Charts::new(self.chart_options.clone(), fleet.map_or_else(|| given.clone(), |fleet| fleet.chart_sources(given)))
    }

    /// Those who can read all the files that it names.
    pub fn readers(&self) -> Readers {
        Readers::of_files(
            self.values.files.iter().chain(&self.state.files).chain(&values::files_read_by(&self.values.flags)),
        )
    }

    pub fn engine(&self) -> Result<Engine> {
        match &self.templates {
            Some(folder) => Engine::with_overrides(files::templates(folder, &Disk::Working)?),
            None => Ok(Engine::default()),
        }
    }

    /// Reads the state that `targets` need, and validates them.
    pub fn load(&self, targets: Vec<Target>, scope: Scope, warnings: &mut Warnings) -> Result<Loaded> {
        let state = self.state.read(|| Needs::of(&targets))?;
        self.load_with(targets, state, scope, warnings)
    }

    /// As [`Input::load`], for an operation that has read the state itself.
    pub fn load_with(
        &self,
        targets: Vec<Target>,
        state: State,
        scope: Scope,
        warnings: &mut Warnings,
    ) -> Result<Loaded> {
        Ok(Loaded { releases: releases(targets, &state, scope, warnings)?, engine: self.engine()?, state })
    }
}

/// Helm passes its context's namespace just as it passes -n.
fn overridden_namespace(target: &Target) -> Option<Diagnostic> {
    let named = match &target.given.resource {
        Some(resource) => &resource.namespace,
        None => target.values.at("poolctl.namespace"),
    };
    if named.is_null() || named.as_str() == Some(&target.namespace.value) {
        return None;
    }
    let message = format!("Helm's namespace {} is used in place of this one", target.namespace.value);
    Some(Diagnostic::warning(message).at(named.span()).help("it comes from -n or from your kubeconfig's context"))
}

pub fn releases(
    targets: Vec<Target>,
    state: &State,
    scope: Scope,
    warnings: &mut Warnings,
) -> Result<Vec<ProfileRelease>> {
    diagnostic::all(targets.into_iter().map(|target| ProfileRelease::read(target, state, scope, warnings)))
}

/// The one item of an operation that works on one release.
pub fn only<T>(items: Vec<T>) -> Result<T> {
    match <[T; 1]>::try_from(items) {
        Ok([item]) => Ok(item),
        Err(_) => Err(Diagnostic::error("the input holds several releases")
            .help("name the one that you mean, with -n if they have one name")
            .into()),
    }
}
