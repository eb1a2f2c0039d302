//! One cluster: what its files want, and what runs.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_planner::k8s::Object;
use poolctl_planner::k8s::state::State;
use poolctl_planner::status::{PoolStatus, Trouble};

use super::{Pool, Seen, Wanted, pool};
use crate::ops::edit::{self, Choices, Edit};
use crate::ops::groups::{Group, Total};
use crate::ops::input::Input;
use crate::render::profile::model::ProfileRelease;
use crate::sources::disk;

/// One release, or one Cluster among plain objects, as the page shows it.
#[derive(Clone)]
pub struct Cluster {
    /// It tells this one from every other of its overview.
    pub id: String,
    pub name: String,
    pub namespace: String,
    pub context: Option<String>,
    /// What its files gave when they last were valid.
    pub wanted: Option<Arc<Wanted>>,
    /// What is wrong with them now.
    pub error: Option<Error>,
    pub warnings: Warnings,
    pub seen: Option<Arc<Seen>>,
    /// Its groups, and then its other machine owners. No other cluster of the overview has one of them.
    pub pools: Vec<Pool>,
    /// It reads this release alone.
    pub input: Input,
    pub(super) shared: Vec<PathBuf>,
}

impl Cluster {
    pub(super) fn new(input: &Input, name: &str, namespace: &str, seen: Option<&Arc<Seen>>) -> Self {
        let context = input.state.kubectl.context.clone();
        let place = context.as_ref().map(|context| format!("@{context}")).unwrap_or_default();
        Self {
            id: format!("{namespace}.{name}{place}"),
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            context,
            wanted: None,
            error: None,
            warnings: Vec::new(),
            seen: seen.cloned(),
            pools: Vec::new(),
            input: input.clone(),
            shared: Vec::new(),
        }
    }

    /// Its values, if a profile renders it.
    pub fn release(&self) -> Option<&ProfileRelease> {
        self.wanted.as_ref()?.release()
    }

    pub fn groups(&self) -> &[Group] {
        self.wanted.as_ref().map_or(&[], |wanted| &wanted.groups)
    }

    /// The status of each of its machine owners that runs.
    pub fn running(&self) -> impl Iterator<Item = &PoolStatus> {
        self.pools.iter().filter_map(Pool::running)
    }

    pub fn workers(&self) -> impl Iterator<Item = &PoolStatus> {
        self.running().filter(|pool| pool.is_of_workers())
    }

    /// What its ready workers have in all.
    pub fn ready_capacity(&self) -> Option<Total> {
        Some(pool::ready_capacity(self.workers(), &self.seen.as_ref()?.sighting.state))
    }

    /// Whether the state shows that it does not run as its files want.
    pub fn is_pending(&self) -> bool {
        let differs = |pool: &Pool| pool.has(Trouble::Absent) || pool.has(Trouble::NotApplied);
        self.wanted.as_ref().is_some_and(|wanted| wanted.is_pending) || self.pools.iter().any(differs)
    }

    /// The Kubernetes versions that its machines have.
    pub fn running_versions(&self) -> BTreeSet<&str> {
        let mut versions = BTreeSet::new();
        for pool in self.running() {
            versions.extend(pool.machines.iter().map(|machine| machine.version.as_str()));
            versions.extend(pool.machines.is_empty().then_some(pool.version.as_str()));
        }
        versions.retain(|version| !version.is_empty());
        versions
    }

    /// The Kubernetes version that its files give its workers; empty if that is not known.
    pub fn wanted_version<'a>(&'a self) -> &'a str {
        let version = |object: &'a Object| {
            let is_group = self.groups().iter().any(|group| group.object == object.name);
            let of_group = object.at("spec.template.spec.version").as_str().filter(|_| is_group);
            of_group.or(object.at("spec.topology.version").as_str().filter(|_| object.name == self.name))
        };
        self.wanted.iter().flat_map(|wanted| wanted.objects()).find_map(version).unwrap_or_default()
    }

    /// Whether the state shows that `group` has no such node.
    pub fn lacks_node(&self, group: &str, node: &str) -> bool {
        let status = self.pools.iter().find(|pool| pool.name() == group).and_then(|pool| pool.status.as_ref());
        status.is_some_and(|status| status.machines.iter().all(|machine| machine.node.as_deref() != Some(node)))
    }

    /// Its values, if they can be edited now.
    pub fn editable(&self) -> Result<&ProfileRelease> {
        if let Some(error) = &self.error {
            return Err(error.clone());
        }
        match self.release() {
            Some(release) if self.has_own_file(release) => Ok(release),
            _ => Err(Diagnostic::error("this release has no values file that poolctl can edit").into()),
        }
    }

    /// Whether its values stand in a file that it was given, and not in what kustomize or a resource leads to.
    fn has_own_file(&self, release: &ProfileRelease) -> bool {
        let values = &self.input.values;
        let named_at = release.target.given.resource.as_ref().and_then(|resource| resource.release.span());
        let holds_it = |file: &PathBuf| named_at.as_ref().is_none_or(|span| span.source.name == disk::name(file));
        values.folders.is_empty() && values.files.iter().any(holds_it)
    }

    pub fn choices(&self, release: &ProfileRelease) -> Choices {
        let unknown = State::default();
        Choices::of(release, self.seen.as_ref().map_or(&unknown, |seen| &seen.sighting.state))
    }

    pub fn edit(&self, group: &str, edit: Edit) -> edit::Request {
        edit::Request { input: self.input.clone(), group: Some(group.to_owned()), edit, shared: self.shared.clone() }
    }
}
