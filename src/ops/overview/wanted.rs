//! What the files want of one cluster, and the plan from what runs to that.

use std::collections::BTreeSet;
use std::sync::Arc;

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_planner::k8s::{CLUSTER, Object};
use poolctl_planner::status::PoolStatus;
use poolctl_planner::{Action, Form};

use super::Seen;
use crate::ops::groups::{self, Group};
use crate::ops::input::Input;
use crate::ops::plan::{self, Discovered, Old, Plan, PlanRow, Rendering, Renders, Request};
use crate::ops::status::Scope;
use crate::render::profile::model::ProfileRelease;
use crate::sources::live::StateSource;

/// A release as it is rendered, or one Cluster among objects that are applied as they are.
pub struct Wanted {
    pub name: String,
    pub namespace: String,
    pub groups: Vec<Group>,
    /// How the machine owners stand that it renders, or that belong to it. Some may not exist yet.
    pub statuses: Vec<PoolStatus>,
    /// To apply it would change something.
    pub is_pending: bool,
    pub(super) discovered: Discovered,
    renders: Arc<Renders>,
    /// Which of the renderings it is of.
    index: usize,
}

impl Wanted {
    pub(super) fn all_of(
        input: &Input,
        discovered: &Discovered,
        seen: Option<&Arc<Seen>>,
        warnings: &mut Warnings,
    ) -> Result<Vec<Self>> {
        // A page never waits for the cluster.
        let state = seen.map_or_else(StateSource::default, |seen| seen.source.clone());
        let request = Request::new(input.clone(), Old::Nothing);
        let mut all = Vec::new();
        for renders in plan::render(&request, Discovered { state, ..discovered.clone() }, warnings)?.by_destination() {
            let seen = seen.filter(|_| !renders.is_beyond_state);
            all.extend(Self::of_renders(input, discovered, Arc::new(renders), seen)?);
        }
        Ok(all)
    }

    fn of_renders(
        input: &Input,
        discovered: &Discovered,
        renders: Arc<Renders>,
        seen: Option<&Arc<Seen>>,
    ) -> Result<Vec<Self>> {
        let verdicts = seen.and_then(|_| plan_from_state(input, &renders, None).ok()).unwrap_or_default();
        let mut all = Vec::new();
        for (index, rendering) in renders.sides.new.iter().enumerate() {
            let groups = groups::of_rendering(rendering, &renders)?;
            let statuses = seen.map(|seen| Scope::of(rendering, &renders).pools(&seen.sighting)).unwrap_or_default();
            for (namespace, name) in names(rendering, &groups, &renders.namespace) {
                let is_whole = rendering.declared.release.form == Form::Values;
                let is_its = |space: &str, cluster: &str| is_whole || (space == namespace && cluster == name);
                let mut wanted = Self {
                    groups: groups.iter().filter(|one| is_its(&one.namespace, &one.cluster)).cloned().collect(),
                    statuses: statuses.iter().filter(|one| is_its(&one.id.namespace, &one.cluster)).cloned().collect(),
                    name,
                    namespace,
                    is_pending: false,
                    discovered: discovered.clone(),
                    renders: renders.clone(),
                    index,
                };
                // A state that lacks some of an owner's objects differs from any values.
                let changes = |row: &PlanRow| row.action() != Action::None && !row.found.has(Action::Unknown);
                wanted.is_pending = verdicts.rows.iter().any(|row| wanted.has_row(row) && changes(row));
                all.push(wanted);
            }
        }
        Ok(all)
    }

    fn rendering(&self) -> &Rendering {
        &self.renders.sides.new[self.index]
    }

    /// Its values, if a profile renders it.
    pub fn release(&self) -> Option<&ProfileRelease> {
        self.rendering().profile()
    }

    pub fn is_helm_release(&self) -> bool {
        self.rendering().declared.release.form == Form::Values
    }

    pub fn objects(&self) -> &[Object] {
        self.rendering().declared.objects()
    }

    pub(super) fn has_machines(&self) -> bool {
        !self.groups.is_empty()
            || !self.statuses.is_empty()
            || self.objects().iter().any(|object| object.is(CLUSTER))
            || self.release().is_some()
    }

    fn has_row(&self, row: &PlanRow) -> bool {
        let is_named_after_it =
            row.id.name.strip_prefix(&self.name).is_some_and(|rest| rest.is_empty() || rest.starts_with('-'));
        self.is_helm_release() || is_named_after_it || self.statuses.iter().any(|status| status.id == row.id)
    }

    /// What applying it would do to what runs.
    pub fn plan(&self, input: &Input, seen: &Seen) -> Result<Plan> {
        let mut rows = plan_from_state(input, &self.renders, Some(seen))?.rows;
        rows.retain(|row| self.has_row(row));
        Ok(Plan::of(rows, &self.renders.state))
    }
}

/// The namespace and name of a Helm release, or else of each cluster among its objects.
fn names(rendering: &Rendering, groups: &[Group], usual_namespace: &str) -> BTreeSet<(String, String)> {
    let (release, objects) = (&rendering.declared.release, rendering.declared.objects());
    if release.form == Form::Values {
        return BTreeSet::from([(release.id.namespace.clone(), release.id.name.clone())]);
    }
    let clusters = objects.iter().filter(|object| object.is(CLUSTER));
    let of_clusters = clusters.map(|cluster| (cluster.namespace_or(usual_namespace).to_owned(), cluster.name.clone()));
    groups.iter().map(|group| (group.namespace.clone(), group.cluster.clone())).chain(of_clusters).collect()
}

/// Only a plan that is `shown_beside` what was seen gets its causes and risks, and has its secrets hidden.
fn plan_from_state(input: &Input, renders: &Renders, shown_beside: Option<&Seen>) -> Result<Plan> {
    let mut request = Request { is_partial: true, ..Request::new(input.clone(), Old::State) };
    // The release was picked when it was discovered.
    request.input.overrides.release = Default::default();
    request.input.overrides.namespace = renders.namespace.as_str().into();
    let sides = plan::snapshot(&request, renders, &mut Vec::new())?;
    let Some(seen) = shown_beside else { return Ok(plan::verdicts(&sides, &renders.state)) };
    let mut plan = plan::compare(&sides, &renders.state);
    plan::add_outlooks(&mut plan.rows, &sides.new.snapshot, &renders.state, &seen.source)?;
    Ok(plan)
}
