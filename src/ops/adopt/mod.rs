//! Moving pools between a cluster's release and their own: first the proof that the values match
//! the live pools, and then the steps.

mod flux;
mod installs;
mod steps;
mod stored;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

pub use flux::Resource;
pub use installs::Leftovers;
use installs::{HelmInstall, InstallFinder};
use poolctl_base::diagnostic::{self, Diagnostic, Error, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml;
use poolctl_planner::k8s::Object;
use poolctl_planner::k8s::state::State;
pub use steps::Step;
use steps::{Move, Next};

use super::input::{self, Input};
use super::parity::{self, Check, PoolFile, PoolParity};
use crate::render::profile::BuiltInChart;
use crate::render::profile::Engine;
use crate::render::profile::catalog::POOL_CHART_PREFIX;
use crate::render::profile::model::{ProfileRelease, Scope, Target};
use crate::sources::cozystack::{self, PoolId};
use crate::sources::needs::Needs;

pub struct Request {
    /// Without state files, the cluster is read.
    pub input: Input,
    /// With a cluster's values, the groups to move; all of them if this and `pool_files` are empty.
    pub pools: Vec<String>,
    /// With a cluster's values, the files that the groups' own releases will have.
    pub pool_files: Vec<PoolFile>,
    /// Make the steps that are poolctl's to make.
    pub apply: bool,
    /// Take the pools back to the cluster's release.
    pub back: bool,
    /// The cluster's release, where it isn't named like the Cluster.
    pub cluster_release: Option<String>,
    /// Where Helm keeps its Secrets, if not in the release's namespace.
    pub storage_namespace: Option<String>,
}

/// The pools of a request, compared with their live selves.
pub struct Adoption<'a> {
    pub proof: Vec<PoolParity>,
    request: &'a Request,
    targets: Vec<Target>,
    moving: Vec<MovingPool>,
    engine: Engine,
    state: State,
}

/// Where one pool stands after a run.
#[derive(Clone, Debug)]
pub struct Standing {
    pub name: String,
    pub namespace: String,
    pub group: String,
    pub owner: Option<String>,
    /// The steps that this run made.
    pub applied: Vec<Step>,
    pub step: Step,
    /// The next step is poolctl's to make, with `apply`.
    pub is_ours: bool,
    /// The release that the step concerns, and the status of its newest revision unless that is `deployed`.
    pub release: String,
    pub unsettled: Option<String>,
    /// The resource of that release, if Flux manages it.
    pub resource: Option<Resource>,
    /// The resource of the cluster's release. A pool's release is made in the same way.
    pub cluster_resource: Option<Resource>,
    pub leftovers: Option<Leftovers>,
    pub back: bool,
}

/// A pool as its own release renders it, and the name of its cluster's release.
struct MovingPool {
    alone: ProfileRelease,
    cluster_release: String,
    /// The steps that this run has made.
    applied: Vec<Step>,
}

/// Releases by their namespace and name.
type Installs = HashMap<(String, String), HelmInstall>;

pub fn prove<'a>(request: &'a Request, warnings: &mut Warnings) -> Result<Adoption<'a>> {
    if request.apply && request.is_offline() {
        let error = Diagnostic::error("--apply acts on the live cluster, and cannot go by saved state");
        return Err(error.help("leave --state out").into());
    }
    let targets = request.input.targets(warnings)?;
    let state = request.read_state(&targets)?;
    let moving = request.moving_pools(targets.clone(), &state, warnings)?;
    let engine = request.input.engine()?;

    let mut adoption = Adoption { proof: Vec::new(), request, targets, moving, engine, state };
    adoption.compare()?;
    Ok(adoption)
}

impl Adoption<'_> {
    pub fn is_proven(&self) -> bool {
        self.proof.iter().all(|pool| pool.equal)
    }

    /// Reads the cluster again, and proves again that the values match it.
    pub fn refresh(&mut self) -> Result<()> {
        self.state = self.request.read_state(&self.targets)?;
        self.compare()
    }

    fn compare(&mut self) -> Result<()> {
        let state = &self.state;
        let check = Check { engine: &self.engine, state, against: Some(&state.objects), as_data: true, secrets: None };
        let live = cozystack::pools(&state.objects, "");
        let compare = |pool: &MovingPool| {
            let (namespace, name) = pool.id();
            let Some(theirs) = live.get(&pool.id()) else {
                let error = Diagnostic::error(format!("there is no pool {name} in namespace {namespace} to adopt"));
                return Err(error.help("check the release, the namespace and kubectl's context").into());
            };
            // A monitor states its chart's version, which is not the values' to match: Flux adds a
            // digest to it, and the two releases have different charts.
            let mut alone = pool.alone.clone();
            if let Some(version) = theirs.monitor.and_then(|monitor| monitor.at("spec.version").as_str())
                && yaml::is_plain(version)
            {
                alone.target.chart_version = version.to_owned();
            }
            check.compare(&alone, &state.objects, Some(theirs), None)
        };
        self.proof = diagnostic::all(self.moving.iter().map(compare))?;
        Ok(())
    }

    /// Finds each pool's next step and, if the request says so, makes those that are poolctl's.
    pub fn advance(&mut self) -> Result<Vec<Standing>> {
        if !self.is_proven() {
            return Err(Diagnostic::error("the values do not match the live pools").into());
        }
        let mut patched = Vec::new();
        self.rounds(&mut patched).map_err(|error| with_progress(error, &patched))
    }

    /// Adds a line to `patched` for each change to an object.
    fn rounds(&mut self, patched: &mut Vec<String>) -> Result<Vec<Standing>> {
        // A step that doesn't take is not made twice in a row of rounds, so that this ends.
        let mut made = vec![Vec::new(); self.moving.len()];
        loop {
            let before = made.clone();
            let standings = self.round(&mut made, patched)?;
            for (pool, standing) in self.moving.iter_mut().zip(&standings) {
                pool.applied.clone_from(&standing.applied);
            }
            if made == before {
                return Ok(standings);
            }
            self.state = self.request.read_state(&self.targets)?;
        }
    }

    /// Makes at most one step for each pool, and adds it to that pool's entry in `made`.
    fn round(&self, made: &mut [Vec<Step>], patched: &mut Vec<String>) -> Result<Vec<Standing>> {
        let live = cozystack::pools(&self.state.objects, "");
        let installs = self.installs()?;
        // Every pool is looked at before any is touched.
        let moves = diagnostic::all(self.moving.iter().map(|moving| {
            let pool = moving.move_between(
                &installs,
                steps::objects_of(live.get(&moving.id()), &self.state)?,
                self.request.back,
            );
            Ok((pool.next()?, pool))
        }))?;
        let mut standings = Vec::new();
        for (index, (next, pool)) in moves.iter().enumerate() {
            let mut standing = self.moving[index].standing(pool, next);
            if self.request.apply && standing.is_ours && !made[index].contains(&next.step) {
                for object in &next.targets {
                    self.request.input.state.kubectl.patch(object, &next.patch)?;
                    let step = format!("{:?}", next.step).to_lowercase();
                    patched.push(format!("{step} {}/{}", object.kind, object.name));
                }
                made[index].push(next.step);
                standing.applied.push(next.step);
            }
            standings.push(standing);
        }
        Ok(standings)
    }

    fn installs(&self) -> Result<Installs> {
        let request = self.request;
        let mut finder = if request.is_offline() {
            InstallFinder::offline(&self.state)
        } else {
            InstallFinder::live(&request.input.state.kubectl, request.storage_namespace.as_deref(), &self.state)?
        };
        let mut installs = Installs::new();
        for pool in &self.moving {
            let namespace = pool.alone.namespace();
            for name in [&pool.cluster_release, pool.alone.name()] {
                if let Entry::Vacant(entry) = installs.entry((namespace.to_owned(), name.to_owned())) {
                    entry.insert(finder.side(namespace, name)?);
                }
            }
        }
        Ok(installs)
    }
}

/// `error`, with what had been done to the cluster before it.
fn with_progress(error: Error, patched: &[String]) -> Error {
    if patched.is_empty() {
        return error;
    }
    let mut progress = Diagnostic::error(format!("stopped after {}", text::count(patched.len(), "change")));
    progress.help.extend(patched.iter().map(|change| format!("done: {change}")));
    error.followed_by(progress.help("these do no harm; run it again to do the rest"))
}

impl Request {
    fn is_offline(&self) -> bool {
        !self.input.state.files.is_empty()
    }

    fn read_state(&self, targets: &[Target]) -> Result<State> {
        let mut source = self.input.state.clone();
        source.live |= !self.is_offline();
        source.read(|| Needs::of(targets))
    }

    fn moving_pools(&self, targets: Vec<Target>, state: &State, warnings: &mut Warnings) -> Result<Vec<MovingPool>> {
        let files = parity::read_pool_files(&self.pool_files, warnings)?;
        let chosen: Vec<&String> = self.pools.iter().chain(files.keys()).collect();
        let mut moving = Vec::new();
        for release in input::releases(targets, state, Scope::Pools, warnings)? {
            diagnostic::all(chosen.iter().map(|name| release.pool(name)))?;
            let usual_release =
                if release.target.chart == BuiltInChart::Cluster { release.name() } else { &release.cluster };
            let cluster_release = self.cluster_release.as_deref().unwrap_or(usual_release);
            for pool in release.pools.iter().filter(|pool| chosen.is_empty() || chosen.contains(&&pool.name)) {
                // Going back, it is the cluster's values that must match.
                let file = if self.back { None } else { files.get(&pool.name) };
                let mut alone = release.alone(pool, file, state, Scope::Pools, warnings)?;
                // Where nothing names the pool's release, it may have the longer name already.
                let longer_name = format!("{POOL_CHART_PREFIX}{}", alone.name());
                if state.other_owner(release.namespace(), &pool.object, alone.name()) == Some(&longer_name) {
                    alone.target.release.value = longer_name;
                }
                moving.push(MovingPool { alone, cluster_release: cluster_release.to_owned(), applied: Vec::new() });
            }
        }
        Ok(moving)
    }
}

impl MovingPool {
    fn id(&self) -> PoolId {
        (self.alone.namespace().to_owned(), self.alone.pools[0].object.clone())
    }

    fn move_between<'a>(&self, installs: &'a Installs, objects: Vec<&'a Object>, back: bool) -> Move<'a> {
        let side = |name: &str| &installs[&(self.alone.namespace().to_owned(), name.to_owned())];
        let (cluster, own) = (side(&self.cluster_release), side(self.alone.name()));
        let (from, to) = if back { (own, cluster) } else { (cluster, own) };
        // A chart from before there were pool releases prints old templates whoever owns them.
        let profile = self.alone.target.profile;
        Move { objects, from, to, back, lets_go_of_templates: profile.has_pool_chart() || !profile.follows_chart() }
    }

    fn standing(&self, pool: &Move<'_>, next: &Next<'_>) -> Standing {
        let (namespace, name) = self.id();
        let resource = |side: &HelmInstall| side.flux.as_ref().map(flux::HelmRelease::resource);
        Standing {
            name,
            namespace,
            group: self.alone.pools[0].name.clone(),
            owner: pool.objects.last().and_then(|deployment| deployment.owner()).map(str::to_owned),
            applied: self.applied.clone(),
            step: next.step,
            is_ours: !next.targets.is_empty(),
            release: next.side.name.clone(),
            unsettled: next.side.stored.unsettled.clone(),
            resource: resource(next.side),
            cluster_resource: resource(if pool.back { pool.to } else { pool.from }),
            leftovers: next.side.leftovers(),
            back: pool.back,
        }
    }
}
