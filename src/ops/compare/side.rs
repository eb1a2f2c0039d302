//! One side of a plan: a snapshot, and the values that it was rendered from where those are known.

use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::source::Source;
use poolctl_base::yaml::Node;
use poolctl_chart::Cluster;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, CLUSTER, DEPLOYMENT, MACHINE_POOL, Object, Objects};
use poolctl_planner::{Origin, Reach, Snapshot};

use super::charts::Charted;
use crate::ops::charts::{Draft, SECOND_CHANCE};
use crate::ops::patched::Patched;
use crate::render::Renderer;
use crate::render::chart::ChartRenderer;
use crate::render::profile::Chart;
use crate::render::profile::model::Release;
use crate::render::profile::{Engine, ProfileRenderer};
use crate::sources::cozystack;

pub struct Side<'a> {
    pub snapshot: Snapshot,
    pub recipes: Vec<Recipe<'a>>,
    /// It was read from a file or a cluster, and so may lack owners that exist.
    pub(super) may_be_partial: bool,
    pub(super) is_blank: bool,
}

/// How one release of a side was rendered.
pub struct Recipe<'a> {
    pub namespace: String,
    pub release: String,
    /// The names of the machine owners that it renders.
    pub owners: Vec<String>,
    /// The Cluster whose pools are all its own, unless another release is known to own them.
    pub cluster: Option<String>,
    /// The Cluster of which it renders the worker pools and nothing else; none for a whole chart.
    pub pools_only_of: Option<String>,
    /// Its values turn on poolctl's extensions, and stand in a resource that a stock chart will render.
    pub extensions_are_ignored: bool,
    /// The values as the user gave them.
    pub given: &'a Node,
    pub renderer: Box<dyn Renderer + 'a>,
    /// Its templates keep their live names where they mean the same.
    pub keeps_names: bool,
    pub chart: Option<Charted<'a>>,
}

impl<'a> Recipe<'a> {
    pub fn of_profile(release: &'a Release, engine: &'a Engine, state: &'a State, keeps_names: bool) -> Self {
        Self {
            namespace: release.namespace().to_owned(),
            release: release.name().to_owned(),
            owners: release.pools.iter().map(|pool| pool.object.clone()).collect(),
            cluster: (release.target.chart == Chart::Cluster).then(|| release.cluster.clone()),
            pools_only_of: Some(release.cluster.clone()),
            extensions_are_ignored: release.target.extensions && release.target.given.resource.is_some(),
            given: &release.target.given.values,
            renderer: Box::new(Patched {
                inner: ProfileRenderer { engine, state, release },
                given: &release.target.given,
            }),
            keeps_names,
            chart: None,
        }
    }

    pub fn of_chart(draft: &'a Draft, cluster: &'a dyn Cluster, keeps_names: bool) -> Self {
        let release = &draft.release;
        Self {
            namespace: release.namespace.clone(),
            release: release.name.clone(),
            owners: poolctl_planner::owner_ids(draft.latest(), &release.namespace)
                .into_iter()
                .map(|id| id.name)
                .collect(),
            cluster: None,
            pools_only_of: None,
            extensions_are_ignored: false,
            given: &release.given.values,
            renderer: Box::new(ChartRenderer { release, cluster, chance: SECOND_CHANCE }),
            keeps_names,
            chart: Some(Charted { draft, cluster }),
        }
    }
}

/// The snapshot of `objects`, which were rendered from `recipes` if there are any.
pub(super) fn snapshot(objects: Objects, recipes: &[Recipe<'_>], namespace: &str) -> Snapshot {
    let companions = cozystack::companions(&objects, namespace);
    let mut snapshot = Snapshot { objects, companions, namespace: namespace.to_owned(), ..Snapshot::default() };
    for recipe in recipes {
        let named = |name: &String| (recipe.namespace.clone(), name.clone());
        snapshot.releases.extend(recipe.owners.iter().map(|owner| (named(owner), recipe.release.clone())));
        snapshot.pools_only.extend(recipe.pools_only_of.iter().map(named));
    }
    snapshot
}

impl<'a> Side<'a> {
    /// `recipes` are what `objects` were rendered from, if they were. An object that names no
    /// namespace is in `namespace`.
    pub fn new(objects: Objects, recipes: Vec<Recipe<'a>>, namespace: &str) -> Self {
        Self { snapshot: snapshot(objects, &recipes, namespace), recipes, may_be_partial: false, is_blank: false }
    }

    /// An old side that is read from a file, which some command may have failed to write whole.
    pub fn old_manifest(source: &Arc<Source>, namespace: &str) -> Result<Self> {
        let side = Self::new(Objects::new(k8s::objects(source)?), Vec::new(), namespace);
        Ok(Self { may_be_partial: true, is_blank: k8s::is_blank(source), ..side })
    }

    /// The running cluster, as far as applying `new` would touch it. `release` names the release of
    /// a side that is only a manifest.
    pub fn live(state: &State, new: &Side<'_>, release: Option<&str>) -> Self {
        let namespace = &new.snapshot.namespace;
        let mut reach = Reach::default();
        for recipe in &new.recipes {
            reach.add_release(&recipe.namespace, &recipe.release);
            if let Some(cluster) = &recipe.cluster {
                reach.add_workers(&recipe.namespace, cluster);
            }
        }
        if let Some(release) = release {
            reach.add_release(namespace, release);
            for id in poolctl_planner::owner_ids(&new.snapshot.objects, namespace) {
                reach.add_release(&id.namespace, release);
            }
        }
        reach.add_manifest(&new.snapshot, state, release.is_some());
        let mut side = Self::new(state.objects.clone(), Vec::new(), namespace);
        side.snapshot.origin = Origin::Live(reach);
        Self { may_be_partial: true, is_blank: state.is_blank, ..side }
    }

    /// As [`Side::live`], where `new` is a whole fleet: a live pool that it lacks has left it.
    pub fn live_fleet(state: &State, new: &Side<'_>) -> Self {
        let mut side = Self::live(state, new, None);
        if let Origin::Live(reach) = &mut side.snapshot.origin {
            reach.add_fleet();
        }
        side
    }

    /// Takes an old side at its word when it lacks a machine owner, as `--first-install` asks.
    pub fn trust(&mut self) {
        self.may_be_partial = false;
    }

    /// Fails where this manifest cannot be placed in the cluster, as its pools would then pass for
    /// new ones whatever they replace. `namespace` is none if nothing named one.
    pub fn check_placed(&self, state: &State, namespace: Option<&str>) -> Result<()> {
        if namespace.is_some() {
            return Ok(());
        }
        let owners = self.snapshot.owners();
        let topologies =
            self.snapshot.objects.iter().filter(|object| object.is(CLUSTER) && object.at("spec").has("topology"));
        for object in owners.values().map(|owner| owner.object).chain(topologies) {
            if object.namespace.is_empty() && state.objects.counterpart(object, &self.snapshot.namespace).is_none() {
                let error =
                    Diagnostic::error("the manifest's pools name no namespace, so their live selves cannot be found");
                return Err(error.help("pass the release's namespace with -n").into());
            }
        }
        Ok(())
    }

    /// Fails where there is no telling which release this manifest is of, and so which pools it drops.
    pub fn check_named(&self, state: &State) -> Result<()> {
        let Snapshot { objects, namespace, .. } = &self.snapshot;
        let owners = self.snapshot.owners();
        let mut clusters = objects.iter().filter(|object| object.is(CLUSTER));
        let is_named_like_release =
            |cluster: &Object| state.objects.iter().any(|live| live.owner() == Some(&cluster.name));
        let is_live = |object: &Object| state.objects.counterpart(object, namespace).is_some();
        if owners.values().any(|owner| is_live(owner.object))
            || clusters.any(|cluster| is_live(cluster) || is_named_like_release(cluster))
        {
            return Ok(());
        }
        let is_near = |live: &Object| owners.is_empty() || owners.keys().any(|id| id.namespace == live.namespace);
        let is_owner = |live: &Object| live.is(DEPLOYMENT) || live.is(MACHINE_POOL) || live.is(CLUSTER);
        let has_others = state.objects.iter().any(|live| is_owner(live) && live.owner().is_some() && is_near(live));
        let shows_nothing = owners.is_empty() && !objects.iter().any(|object| object.is(CLUSTER));
        if has_others || shows_nothing {
            let error =
                Diagnostic::error("no live pool is in the manifest, so there is no telling which ones it drops");
            return Err(error.help("pass the release's name, and its namespace with -n").into());
        }
        Ok(())
    }
}
