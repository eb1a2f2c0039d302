//! Every cluster of some values, with its groups and how they stand: what the page shows.

pub mod members;
mod setup;

use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use members::Member;
use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_base::parallel;
use poolctl_planner::OwnerId;
use poolctl_planner::k8s::DEPLOYMENT;
use poolctl_planner::k8s::state::State;
use poolctl_planner::status::{Phase, PoolStatus};
pub use setup::{Setup, Workload};

use super::edit::{self, Choices, Edit};
use super::groups::Group;
use super::input::Input;
use super::status::{self, Sighting};
use crate::render::chart;
use crate::render::profile::model::{Release, Scope, Target};
use crate::sources::charts::Lookups;
use crate::sources::disk;
use crate::sources::live::StateSource;

/// What is known of each management cluster, by its context.
pub type Sightings = BTreeMap<Option<String>, Arc<Sighting>>;

/// Every cluster that the page shows.
#[derive(Default)]
pub struct Overview {
    /// In the order of their names.
    pub clusters: Vec<Cluster>,
}

/// One release, as the page shows it: its values, and what runs.
#[derive(Clone)]
pub struct Cluster {
    /// It tells this one from every other of its overview.
    pub id: String,
    pub name: String,
    pub namespace: String,
    pub context: Option<String>,
    /// Its values, as they last were valid.
    pub release: Option<Arc<Release>>,
    /// In place of `release`, where a chart of its own renders it. Its groups are then not known.
    chart: Option<Arc<chart::ChartRelease>>,
    /// What is wrong with its values now.
    pub error: Option<Error>,
    pub warnings: Warnings,
    pub sighting: Option<Arc<Sighting>>,
    /// It reads this release alone.
    pub input: Input,
    shared: Vec<PathBuf>,
}

/// A group of the values, a machine owner that runs, or both.
pub struct Pool {
    pub group: Option<Group>,
    pub status: Option<PoolStatus>,
}

impl Overview {
    /// A release whose values have broken keeps what it had in `earlier`.
    pub fn new(members: &[Member], sightings: &Sightings, earlier: &Self) -> Self {
        let of_member = |member: &Member| {
            let sighting = sightings.get(member.context()).cloned();
            match &member.targets {
                Ok(targets) => {
                    let built_in =
                        targets.built_in.iter().map(|target| Cluster::read(member, target, sighting.clone(), earlier));
                    let charted = targets.charted.iter().map(|chart| Cluster {
                        chart: Some(Arc::new(chart.clone())),
                        ..Cluster::new(member, &chart.name, &chart.namespace, sighting.clone())
                    });
                    built_in.chain(charted).collect()
                }
                Err(error) => Cluster::unreadable(member, error, sighting, earlier),
            }
        };
        let mut clusters: Vec<Cluster> = parallel::map(members.iter().collect(), of_member).concat();
        clusters.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
        let mut seen = HashSet::new();
        for cluster in &mut clusters {
            while !seen.insert(cluster.id.clone()) {
                cluster.id.push('~');
                cluster.error = Some(
                    Diagnostic::error("another entry describes this release too").help("remove one of them").into(),
                );
            }
        }
        Self { clusters }
    }

    pub fn find(&self, id: &str) -> Option<&Cluster> {
        self.clusters.iter().find(|cluster| cluster.id == id)
    }
}

impl Cluster {
    fn new(member: &Member, name: &str, namespace: &str, sighting: Option<Arc<Sighting>>) -> Self {
        let context = member.context().as_ref().map(|context| format!("@{context}")).unwrap_or_default();
        Self {
            id: format!("{namespace}.{name}{context}"),
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            context: member.context().clone(),
            release: None,
            chart: None,
            error: None,
            warnings: member.warnings.clone(),
            sighting,
            input: member.input.clone(),
            shared: member.shared.clone(),
        }
    }

    fn read(member: &Member, target: &Target, sighting: Option<Arc<Sighting>>, earlier: &Overview) -> Self {
        let mut cluster = Self::new(member, &target.release, &target.namespace, sighting.clone());
        if member.targets.as_ref().is_ok_and(|targets| targets.len() > 1) {
            cluster.input.overrides.release = target.release.as_str().into();
            cluster.input.overrides.namespace = target.namespace.as_str().into();
        }
        let unknown = State::default();
        let state = sighting.as_ref().map_or(&unknown, |sighting| &sighting.state);
        match Release::read(target.clone(), state, Scope::Pools, &mut cluster.warnings) {
            Ok(release) => cluster.release = Some(Arc::new(release)),
            Err(error) => {
                cluster.release = earlier.find(&cluster.id).and_then(|earlier| earlier.release.clone());
                cluster.error = Some(error);
            }
        }
        cluster
    }

    /// The releases that `member` had, or else one that is named after its file.
    fn unreadable(member: &Member, error: &Error, sighting: Option<Arc<Sighting>>, earlier: &Overview) -> Vec<Self> {
        let files = &member.input.values.files;
        let named = member.input.release();
        let is_its = |cluster: &&Cluster| {
            !files.is_empty() && cluster.input.values.files == *files && named.is_none_or(|name| name == cluster.name)
        };
        let mut clusters: Vec<Self> = earlier.clusters.iter().filter(is_its).cloned().collect();
        if clusters.is_empty() {
            let name = named.map(str::to_owned).or(files.last().map(|file| disk::name(file)));
            let namespace = member.input.overrides.namespace.text();
            clusters.push(Self::new(member, name.as_deref().unwrap_or("values"), namespace, None));
        }
        for cluster in &mut clusters {
            cluster.error = Some(error.clone());
            cluster.sighting.clone_from(&sighting);
        }
        clusters
    }

    /// The status of each of its machine owners that runs.
    pub fn running(&self) -> Vec<&PoolStatus> {
        let Some(sighting) = &self.sighting else { return Vec::new() };
        let release = self.release.as_deref();
        let is_its = |pool: &&PoolStatus| {
            let by_values = release.is_some_and(|release| match release.only_pool() {
                Some(_) => release.pools[0].object == pool.id.name,
                None => release.cluster == pool.cluster,
            });
            by_values
                || pool.release.as_ref() == Some(&self.name)
                || (self.chart.is_some() && pool.cluster == self.name)
        };
        sighting.pools.in_namespace(&self.namespace).filter(is_its).collect()
    }

    /// The worst phase among its owners. A group that does not run yet is scaling.
    pub fn health(&self, running: &[&PoolStatus]) -> Option<Phase> {
        let worst = running.iter().map(|pool| pool.phase).max()?;
        let mut wanted = self.release.iter().flat_map(|release| &release.pools);
        let lacks_group = wanted.any(|pool| running.iter().all(|status| status.id.name != pool.object));
        Some(if lacks_group { worst.max(Phase::Scaling) } else { worst })
    }

    /// The Kubernetes version of its workers.
    pub fn version(&self) -> &str {
        let of_values =
            self.release.as_ref().and_then(|release| release.pools.first()).map(|pool| pool.version.as_str());
        of_values.or_else(|| Some(self.running().first()?.version.as_str())).unwrap_or_default()
    }

    pub fn groups(&self) -> Vec<Group> {
        let Some(release) = &self.release else { return Vec::new() };
        Group::all_of(release, |_| None)
    }

    /// Its groups and then its other machine owners. This renders it, to tell whether it runs with its values.
    pub fn pools(&self) -> Vec<Pool> {
        let mut statuses: BTreeMap<OwnerId, PoolStatus> =
            self.running().into_iter().map(|pool| (pool.id.clone(), pool.clone())).collect();
        statuses.extend(self.compared().into_iter().flatten().map(|pool| (pool.id.clone(), pool)));
        let objects = self.release.iter().flat_map(|release| &release.pools).map(|pool| pool.object.clone());
        let mut pools = Vec::new();
        for (group, name) in self.groups().into_iter().zip(objects) {
            let id = OwnerId { namespace: self.namespace.clone(), name, kind: DEPLOYMENT.kind.to_owned() };
            pools.push(Pool { group: Some(group), status: statuses.remove(&id) });
        }
        pools.extend(statuses.into_values().map(|status| Pool { group: None, status: Some(status) }));
        pools
    }

    fn compared(&self) -> Option<Vec<PoolStatus>> {
        let sighting = self.sighting.as_ref()?;
        let state = &sighting.state;
        let scope = match &self.release {
            Some(release) => status::Scope::of_release(release, &self.input.engine().ok()?, state),
            // A page must not wait for a lookup in the cluster.
            None => status::Scope::of_chart(
                self.chart.as_ref()?,
                &Lookups::new(&StateSource::default(), &state.objects),
                state,
            ),
        };
        Some(scope.ok()?.pools(sighting))
    }

    /// Its values, if they can be edited now.
    pub fn editable(&self) -> Result<&Release> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        match &self.release {
            Some(release) if self.has_own_file(release) => Ok(release),
            _ => Err(Diagnostic::error("this release has no values file that poolctl can edit").into()),
        }
    }

    /// Whether its values stand in a file that it was given, and not in what kustomize or a resource leads to.
    fn has_own_file(&self, release: &Release) -> bool {
        let values = &self.input.values;
        let named_at = release.target.given.resource.as_ref().and_then(|resource| resource.release.span());
        let holds_it = |file: &PathBuf| named_at.as_ref().is_none_or(|span| span.source.name == disk::name(file));
        values.folders.is_empty() && values.files.iter().any(holds_it)
    }

    /// Whether the state shows that `group` has no such node.
    pub fn lacks_node(&self, group: &str, node: &str) -> bool {
        let machines = self.pools().into_iter().find(|pool| pool.name() == group).and_then(|pool| pool.status);
        machines.is_some_and(|status| status.machines.iter().all(|machine| machine.node.as_deref() != Some(node)))
    }

    pub fn choices(&self, release: &Release) -> Choices {
        let unknown = State::default();
        Choices::of(release, self.sighting.as_ref().map_or(&unknown, |sighting| &sighting.state))
    }

    pub fn edit(&self, group: &str, edit: Edit) -> edit::Request {
        edit::Request { input: self.input.clone(), group: Some(group.to_owned()), edit, shared: self.shared.clone() }
    }
}

impl Pool {
    /// The group's name, or else the machine owner's.
    pub fn name(&self) -> &str {
        match (&self.group, &self.status) {
            (Some(group), _) => &group.name,
            (None, Some(status)) => &status.id.name,
            (None, None) => "",
        }
    }
}
