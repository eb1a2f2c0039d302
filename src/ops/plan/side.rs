//! One side of a plan.

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{CLUSTER, DEPLOYMENT, MACHINE_POOL, Object, Objects};
use poolctl_planner::{Origin, Reach, Snapshot};

use super::recipe::Charted;
use super::{Covered, Recipe};
use crate::render::profile::BuiltInChart;
use crate::sources::cozystack;

/// One side of a plan: a snapshot, and the recipes that it was rendered from where those are known.
pub struct Side<'a> {
    pub snapshot: Snapshot,
    pub recipes: Vec<Recipe<'a>>,
    /// It was read from a file or a cluster, and so may lack owners that exist.
    pub(super) may_be_partial: bool,
    pub(super) is_blank: bool,
    /// On the new side, each resource that changes or leaves.
    pub(super) covered: Vec<Covered>,
    /// One of its releases could not be read or rendered.
    pub(super) is_broken: bool,
}

/// The snapshot of `objects`, which were rendered from `recipes` if there are any.
pub(super) fn snapshot(objects: Objects, recipes: &[Recipe<'_>], namespace: &str) -> Snapshot {
    let companions = cozystack::companions(&objects, namespace);
    let profiles = recipes.iter().filter_map(|recipe| recipe.profile);
    let pools_only = profiles.map(|release| (release.namespace().to_owned(), release.cluster.clone())).collect();
    Snapshot { objects, companions, pools_only, namespace: namespace.to_owned(), ..Snapshot::default() }
}

impl<'a> Side<'a> {
    /// `recipes` are what `objects` were rendered from, if they were. An object that names no
    /// namespace is in `namespace`.
    pub fn new(objects: Objects, recipes: Vec<Recipe<'a>>, namespace: &str) -> Self {
        Self {
            snapshot: snapshot(objects, &recipes, namespace),
            recipes,
            may_be_partial: false,
            is_blank: false,
            covered: Vec::new(),
            is_broken: false,
        }
    }

    /// The chart's render of the same release as `other`.
    pub(super) fn chart_like(&self, other: &Recipe<'_>) -> Option<Charted<'a>> {
        self.recipes.iter().find(|recipe| recipe.namespace == other.namespace && recipe.release == other.release)?.chart
    }

    /// The running cluster, as far as applying `new` would touch it. `release` names the release of
    /// a side that is only a manifest.
    pub(super) fn live(state: &State, new: &Side<'_>, release: Option<&str>) -> Self {
        let namespace = &new.snapshot.namespace;
        let mut reach = Reach::default();
        for recipe in &new.recipes {
            reach.add_release(&recipe.namespace, &recipe.release);
            if let Some(release) = recipe.profile.filter(|release| release.target.chart == BuiltInChart::Cluster) {
                reach.add_workers(&recipe.namespace, &release.cluster);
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
        side.snapshot.origin = Origin::Live(Box::new(reach));
        Self { may_be_partial: true, is_blank: state.is_blank, ..side }
    }

    /// As [`Side::live`], where `new` is a whole fleet: a live pool that it lacks has left it.
    pub(super) fn live_fleet(state: &State, new: &Side<'_>) -> Self {
        let mut side = Self::live(state, new, None);
        if let Origin::Live(reach) = &mut side.snapshot.origin {
            reach.add_fleet();
        }
        side
    }

    /// Fails where this manifest cannot be placed in the cluster, as its pools would then pass for
    /// new ones whatever they replace.
    pub(super) fn check_placed(&self, state: &State) -> Result<()> {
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
