//! The render step: the objects of each release. A fault on that way stays with its release.

mod migration;
mod placeholders;
mod renderer;
mod unchanged;

use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::parallel;
use poolctl_planner::OwnerId;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Object, Objects};
use renderer::Chooser;

use super::discover::{Checkout, Discovered};
use super::{Old, Request};
use crate::ops::charts::ChartRender;
use crate::render::profile::model::{self, Target};
use crate::render::profile::{self, Claim, Engine};
use crate::sources::charts::Lookups;
use crate::sources::inventory::{self, Content, Declared};
use crate::sources::needs::Needs;

/// The rendered releases of one management cluster, and what is known of that cluster.
pub struct Renders {
    pub sides: Change<Vec<Rendering>>,
    /// The pools of the releases that the change cannot reach, which are on neither side.
    pub untouched: Vec<OwnerId>,
    pub state: State,
    pub lookups: Lookups<'static>,
    pub context: Option<String>,
    /// The namespace of the objects that name none.
    pub namespace: String,
    pub checkouts: Arc<Change<Checkout>>,
}

/// A release, whose content becomes its objects, with what has rendered them.
#[derive(Clone)]
pub struct Rendering {
    pub declared: Declared,
    pub by: RenderedBy,
    /// It has just the same input on both sides.
    pub is_unchanged: bool,
}

/// What renders a release.
#[derive(Clone)]
pub enum RenderedBy {
    /// Its objects are applied as they are, or can't be had.
    Nothing,
    Chart(Box<ChartRender>),
    /// A profile, which needs the cluster's state first.
    Waiting(Box<Target>),
    Profile(Box<model::Release>),
}

pub fn render(request: &Request, discovered: Discovered, warnings: &mut Warnings) -> Result<Renders> {
    let Discovered { sides, context, state: source, checkouts, is_fleet } = discovered;
    // Outside a fleet, a fault is the end of the plan.
    let check =
        |side: &[Rendering]| if is_fleet { Ok(()) } else { inventory::check(side.iter().map(|one| &one.declared)) };
    let Change { mut old, mut new } = sides.map(|side| side.into_iter().map(Rendering::from).collect::<Vec<_>>());
    if is_fleet && unchanged::is_rendered_alike(request, &checkouts) {
        unchanged::mark(&mut old, &mut new);
        old.retain(|rendering| !rendering.is_unchanged);
    }

    // Charts come first, as only their objects show what to read from the cluster.
    let lookups = Lookups::of(&source);
    let chooser = Chooser { request, checkouts: &checkouts, lookups: &lookups };
    each(&mut new, warnings, |rendering, warnings| chooser.start_new(rendering, warnings));
    check(&new)?;
    let only = renderer::only_release(&new);
    each(&mut old, warnings, |rendering, warnings| chooser.start_old(rendering, only, warnings));
    check(&old)?;
    migration::migrate_all(&old, &mut new, warnings);
    let namespace = usual_namespace(request, new.iter().chain(&old));
    let state = source.read(|| (request.more_needs)(needs(request, &old, &new, &namespace)))?;

    each(&mut new, warnings, |rendering, warnings| rendering.validate(&state, warnings));
    // The old values are history: their warnings cannot be acted on.
    each(&mut old, &mut Vec::new(), |rendering, warnings| rendering.validate(&state, warnings));
    // Live counts can give even an unchanged pool something to say.
    let aside = if source.is_given() { Vec::new() } else { unchanged::set_aside(&old, &mut new) };
    let (untouched, mut claims) = unchanged::check_aside(aside, &checkouts.new.engine, &mut new);

    let finisher = Finisher { state: &state, namespace: &namespace, keep_names: request.keep_names };
    each(&mut new, warnings, |rendering, _| {
        if let RenderedBy::Profile(release) = &rendering.by
            && !matches!(request.from, Old::Nothing)
        {
            profile::check_ownership(release, &state)?;
        }
        finisher.finish(rendering, &checkouts.new.engine, &Objects::default())
    });
    check(&new)?;
    claims.extend(new.iter().filter_map(Rendering::claim));
    profile::check_claims(&claims)?;
    if request.has_old_inputs() {
        let known = Objects::new(new.iter().flat_map(|one| one.declared.objects()).cloned().collect());
        each(&mut old, warnings, |rendering, _| finisher.finish(rendering, &checkouts.old.engine, &known));
        check(&old)?;
        old.extend(new.iter().filter(|rendering| rendering.is_unchanged).cloned());
    }
    Ok(Renders { sides: Change { old, new }, untouched, state, lookups, context, namespace, checkouts })
}

/// Takes each release one step further, on all cores.
fn each(
    side: &mut [Rendering],
    warnings: &mut Warnings,
    step: impl Fn(&mut Rendering, &mut Warnings) -> Result<()> + Sync,
) {
    let advance = |rendering: &mut Rendering| {
        let mut own = Vec::new();
        if let Err(error) = step(rendering, &mut own) {
            (rendering.declared.content, rendering.by) = (Content::Failed(error), RenderedBy::Nothing);
        }
        own
    };
    warnings.extend(parallel::map(side.iter_mut().collect(), advance).into_iter().flatten());
}

fn usual_namespace<'a>(request: &Request, mut renderings: impl Iterator<Item = &'a Rendering>) -> String {
    match renderings.find(|rendering| !matches!(rendering.by, RenderedBy::Nothing)) {
        Some(rendering) => rendering.declared.release.id.namespace.clone(),
        None => request.input.overrides.usual_namespace().to_owned(),
    }
}

/// What must be read from the cluster for these releases.
fn needs(request: &Request, old: &[Rendering], new: &[Rendering], namespace: &str) -> Needs {
    let mut needs = Needs::of(old.iter().chain(new).filter_map(Rendering::target));
    let old = if request.has_old_inputs() { old } else { &[] };
    for Rendering { declared, by, .. } in old.iter().chain(new) {
        if let RenderedBy::Chart(chart) = by {
            needs.add_namespace(&chart.release.namespace);
        }
        needs.add_objects(declared.objects(), namespace);
    }
    needs.add_objects([], namespace);
    needs
}

impl From<Declared> for Rendering {
    fn from(declared: Declared) -> Self {
        Self { declared, by: RenderedBy::Nothing, is_unchanged: false }
    }
}

impl Rendering {
    fn target(&self) -> Option<&Target> {
        if let RenderedBy::Waiting(target) = &self.by { Some(target) } else { None }
    }

    pub fn profile(&self) -> Option<&model::Release> {
        if let RenderedBy::Profile(release) = &self.by { Some(release) } else { None }
    }

    /// Whether it failed only for all that is known: it is unchanged, and may well be valid once it is resolved.
    pub fn is_excused(&self) -> bool {
        self.is_unchanged
            && self.declared.error().is_some()
            && self.declared.unresolved.iter().any(|one| one.placeholder.is_some())
    }

    fn validate(&mut self, state: &State, warnings: &mut Warnings) -> Result<()> {
        self.by = match std::mem::replace(&mut self.by, RenderedBy::Nothing) {
            RenderedBy::Waiting(target) => {
                RenderedBy::Profile(placeholders::validate(*target, &self.declared.unresolved, state, warnings)?.into())
            }
            other => other,
        };
        Ok(())
    }

    fn claim(&self) -> Option<Claim> {
        match &self.by {
            RenderedBy::Chart(chart) => Some(chart.claim()),
            RenderedBy::Profile(release) => {
                let keys = self.declared.objects().iter().map(|object| object.key_in("")).collect();
                Some(Claim::of_keys(format!("{}/{}", release.namespace(), release.name()), keys))
            }
            RenderedBy::Nothing | RenderedBy::Waiting(_) => None,
        }
    }
}

/// The part of a render that needs the cluster's state.
struct Finisher<'a> {
    state: &'a State,
    namespace: &'a str,
    keep_names: bool,
}

impl Finisher<'_> {
    /// An object that is among `known` is not parsed again.
    fn finish(&self, rendering: &mut Rendering, engine: &Engine, known: &Objects) -> Result<()> {
        let Content::Objects(objects) = &mut rendering.declared.content else { return Ok(()) };
        if let RenderedBy::Profile(release) = &rendering.by {
            let rendered = crate::ops::render::release(engine, release, self.state, self.keep_names)?;
            *objects = k8s::parse_beside(&rendered, &[known])?;
        } else if self.keep_names {
            let own: Vec<Object> = std::mem::take(objects);
            *objects = poolctl_planner::keep_names(own, self.state, self.namespace);
        }
        Ok(())
    }
}
