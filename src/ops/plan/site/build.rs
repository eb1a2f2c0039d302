//! Rendering the releases of a side.

use poolctl_base::parallel;
use poolctl_base::yaml::FieldPath;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, DEPLOYMENT, Object, Objects};

use super::Site;
use crate::ops::charts::Draft;
use crate::ops::compare::PoolPlan;
use crate::ops::plan::unchanged;
use crate::ops::plan::unit::{self, Body, Unit};
use crate::ops::render;
use crate::render::chart;
use crate::render::profile::model::Release;
use crate::render::profile::{self, Claim, Engine};
use crate::sources::charts::Lookups;

/// A release with its objects.
#[derive(Clone)]
pub struct Built {
    pub(super) renderer: Renderer,
    pub(super) objects: Vec<Object>,
    pub(super) claim: Claim,
}

#[derive(Clone)]
pub(super) enum Renderer {
    Profile(Box<Release>),
    Chart(Box<Draft>),
}

impl Built {
    /// The name of the one pool that a key of the values belongs to, if it belongs to one.
    pub fn pool_of(&self, path: &FieldPath) -> Option<&str> {
        let group = path.after("nodeGroups")?.first()?.as_key()?;
        let Renderer::Profile(release) = &self.renderer else { return None };
        Some(&release.pool(group).ok()?.object)
    }
}

impl Unit<Built> {
    pub fn objects(&self) -> &[Object] {
        match &self.body {
            Body::Release(built) => &built.objects,
            Body::Object(object) => std::slice::from_ref(object),
            Body::Opaque | Body::Failed(_) => &[],
        }
    }
}

impl Site<'_> {
    /// Renders the releases that were set aside, only to see that they do render and what they claim.
    /// One that does not goes back to `others`.
    pub(super) fn check_aside(
        &self,
        aside: Vec<Unit<Release>>,
        state: &State,
        others: &mut Vec<Unit<Release>>,
    ) -> (Vec<PoolPlan>, Vec<Claim>) {
        let check = |unit: Unit<Release>| {
            let summary = unit.release().and_then(|release| {
                let rendered = render::release(&self.setting.engine, release, state, false).ok()?;
                Some((unchanged::rows(release), Claim::new(release, &rendered)))
            });
            summary.ok_or_else(|| Box::new(unit))
        };
        let (mut rows, mut claims) = (Vec::new(), Vec::new());
        for checked in parallel::map(aside, check) {
            match checked {
                Ok((own, claim)) => {
                    rows.extend(own);
                    claims.push(claim);
                }
                Err(unit) => others.push(*unit),
            }
        }
        (rows, claims)
    }

    /// For the old side, `new_objects` saves parsing those that are the same.
    pub(super) fn build(
        &self,
        units: Vec<Unit<Release>>,
        engine: &Engine,
        state: &State,
        new_objects: Option<&Objects>,
    ) -> Vec<Unit<Built>> {
        unit::advance(units, &mut Vec::new(), |release, _, _, _| {
            if new_objects.is_none() && !is_being_adopted(&release, state) {
                profile::check_ownership(&release, state)?;
            }
            let rendered = render::release(engine, &release, state, self.request.keep_names)?;
            let objects = k8s::parse_beside(&rendered, new_objects.as_slice())?;
            Ok(Built { claim: Claim::new(&release, &rendered), objects, renderer: Renderer::Profile(release.into()) })
        })
    }

    pub(super) fn build_charted(
        &self,
        units: Vec<Unit<chart::Release>>,
        lookups: &Lookups<'_>,
        state: &State,
    ) -> Vec<Unit<Built>> {
        unit::advance(units, &mut Vec::new(), |mut release, _, unresolved, _| {
            let draft = match Draft::new(release.clone(), lookups) {
                // Where the text of an unresolved value is not valid in its place, the default stands in.
                Err(error) if unresolved.iter().any(|one| one.placeholder.is_some()) => {
                    unit::remove_placeholders(&mut release.given.values, unresolved, &error);
                    Draft::new(release, lookups)?
                }
                drafted => drafted?,
            };
            let mut objects = draft.objects.clone().into_list();
            if self.request.keep_names {
                objects = poolctl_planner::keep_names(objects, state, &draft.release.namespace);
            }
            Ok(Built { claim: draft.claim(), objects, renderer: Renderer::Chart(draft.into()) })
        })
    }
}

/// `adopt` protects a pool first, and gives it to its new release only after the old one has let it go.
fn is_being_adopted(release: &Release, state: &State) -> bool {
    let live = release.pools.first().and_then(|pool| state.objects.find(DEPLOYMENT, release.namespace(), &pool.object));
    live.is_some_and(Object::is_kept)
}
