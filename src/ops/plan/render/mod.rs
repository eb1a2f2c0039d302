//! The render step: the objects of each release. A fault on that way stays with its release.

mod destinations;
mod encrypted;
mod migration;
mod nested;
mod placeholders;
mod renderer;
mod unchanged;
mod view;

use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::parallel;
use poolctl_planner::deployer::Remote;
use poolctl_planner::groups::{self, Standing};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Object, Objects};
use poolctl_planner::{OwnerId, Release};
use renderer::Chooser;
pub use view::cluster_for;

use super::Request;
use super::discover::{Checkout, Discovered};
use super::workloads::Workloads;
use crate::ops::charts::ChartRender;
use crate::render::profile::model::{self, Target};
use crate::render::profile::{self, Engine};
use crate::sources::charts::{Lookups, api_groups};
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
    /// The way on to the cluster that these releases go to, if the deployers run in another.
    pub destination: Vec<Remote>,
    /// The state is of another cluster than that.
    pub is_beyond_state: bool,
    pub whole: Arc<Whole>,
}

/// What is known of all the releases of a management cluster, wherever they go.
#[derive(Default)]
pub struct Whole {
    pub releases: Change<Vec<Arc<Release>>>,
    pub workloads: Workloads,
    /// The resources of deployers that the state has.
    pub live_resources: Objects,
}

/// A release, whose content becomes its objects, with what has rendered them.
#[derive(Clone)]
pub struct Rendering {
    pub declared: Declared,
    pub by: RenderedBy,
    /// It has just the same input on both sides.
    pub is_unchanged: bool,
    /// Nothing says that its values are for the profile that renders them.
    is_profile_assumed: bool,
}

/// What renders a release.
#[derive(Clone)]
pub enum RenderedBy {
    /// Its objects are applied as they are, or can't be had.
    Nothing,
    Chart(Box<ChartRender>),
    /// A profile, which needs the cluster's state first.
    Waiting(Box<Target>),
    Profile(Box<model::ProfileRelease>),
}

pub fn render(request: &Request, discovered: Discovered, warnings: &mut Warnings) -> Result<Renders> {
    let Discovered { sides, passed_over, context, state: source, checkouts, is_fleet } = discovered;
    // Outside a fleet, a fault is the end of the plan.
    let check = |side: &[Rendering]| {
        let ends_it =
            |declared: &&Declared| !is_fleet && (declared.release.parent().is_none() || !request.has_old_side());
        inventory::check(side.iter().map(|one| &one.declared).filter(ends_it))
    };
    let Change { mut old, mut new } = sides.map(|side| side.into_iter().map(Rendering::from).collect::<Vec<_>>());
    unchanged::preserve_values(&old, &mut new);
    if is_fleet && unchanged::is_rendered_alike(request, &checkouts) {
        unchanged::mark(&mut old, &mut new);
        old.retain(|rendering| !rendering.is_unchanged);
    }

    // Charts come first, as only their objects show what to read from the cluster.
    let lookups = Lookups::of(&source);
    let chooser = Chooser::new(request, &checkouts, &lookups);
    let start_new = |rendering: &mut Rendering, warnings: &mut Warnings| chooser.start_new(rendering, warnings);
    nested::start_all(request, &mut new, passed_over.new, warnings, start_new);
    check(&new)?;
    let later = renderer::LaterSide::of(&new);
    let start_old = |rendering: &mut Rendering, warnings: &mut Warnings| chooser.start_old(rendering, &later, warnings);
    nested::start_all(request, &mut old, passed_over.old, warnings, start_old);
    check(&old)?;
    unchanged::mark_charts(&old, &mut new);
    migration::migrate_all(&old, &mut new, warnings);
    let namespace = usual_namespace(request, new.iter().chain(&old));
    let state = source.read(|| (request.more_needs)(needs(request, &old, &new, &namespace)))?;

    each(&mut new, warnings, |rendering, warnings| rendering.validate(&state, warnings));
    // The old values are history: their warnings cannot be acted on.
    each(&mut old, &mut Vec::new(), |rendering, warnings| rendering.validate(&state, warnings));
    let workloads = Workloads::of(old.iter().chain(&new));
    // Live counts can give even an unchanged pool something to say.
    let aside = if source.is_given() { Vec::new() } else { unchanged::set_aside(&old, &mut new) };
    let (untouched, claims) = unchanged::check_aside(aside, &checkouts.new.engine, &mut new);

    let finisher = Finisher { state: &state, namespace: &namespace, keep_names: request.keep_names };
    each(&mut new, warnings, |rendering, _| {
        if let RenderedBy::Profile(release) = &rendering.by
            && request.has_old_side()
        {
            profile::check_ownership(release, &state)?;
        }
        finisher.finish(rendering, &checkouts.new.engine, &Objects::default())
    });
    check(&new)?;
    destinations::check_claims(claims, &new)?;
    let known =
        Objects::new(new.iter().filter(|_| !old.is_empty()).flat_map(|one| one.declared.objects()).cloned().collect());
    each(&mut old, warnings, |rendering, _| {
        let is_as_it_was = !request.has_old_inputs() && rendering.declared.release.parent().is_none();
        if is_as_it_was { Ok(()) } else { finisher.finish(rendering, &checkouts.old.engine, &known) }
    });
    check(&old)?;
    old.extend(new.iter().filter(|rendering| rendering.is_unchanged && rendering.chart().is_none()).cloned());

    let sides = Change { old, new };
    let releases = sides.as_ref().map(|side| side.iter().map(|one| Arc::new(one.declared.release.clone())).collect());
    let resources = sides
        .new
        .iter()
        .filter_map(|one| state.objects.counterpart(one.declared.release.deployer.resource()?, &namespace));
    let whole = Arc::new(Whole { releases, workloads, live_resources: Objects::new(resources.cloned().collect()) });
    Ok(Renders {
        sides,
        untouched,
        state,
        lookups,
        context,
        namespace,
        checkouts,
        destination: Vec::new(),
        is_beyond_state: false,
        whole,
    })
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

fn usual_namespace<'a>(request: &Request, mut renderings: impl Iterator<Item = &'a Rendering> + Clone) -> String {
    let is_named = |rendering: &&Rendering| {
        !matches!(rendering.by, RenderedBy::Nothing) && rendering.declared.release.parent().is_none()
    };
    match renderings.clone().find(is_named).or_else(|| {
        renderings.find(|rendering| {
            rendering.has_machines()
                && rendering.declared.is_helm_release()
                && request.to.is_none()
                && request.stream.is_none()
        })
    }) {
        Some(rendering) => rendering.declared.release.id.namespace.clone(),
        None => request.input.overrides.usual_namespace().to_owned(),
    }
}

/// What must be read from the cluster for these releases.
fn needs(request: &Request, old: &[Rendering], new: &[Rendering], namespace: &str) -> Needs {
    let mut needs = Needs::of(old.iter().chain(new).filter_map(Rendering::target));
    let old = if request.has_old_inputs() { old } else { &[] };
    for rendering in old.iter().chain(new) {
        let Declared { release, .. } = &rendering.declared;
        // Even a chart that renders no pool may have had some.
        if let Some(chart) = rendering.chart().filter(|_| release.parent().is_none() || rendering.may_make_machines()) {
            needs.add_namespace(&chart.release.namespace);
        }
        if matches!(request.from, super::Old::State) && rendering.target().is_none() {
            needs.add_by_name(release.deployer.resource(), namespace);
            let is_unknown = |object: &&Object| groups::standing(object.group_kind()) == Standing::Unknown;
            needs.add_by_name(rendering.declared.objects().iter().filter(is_unknown), namespace);
        }
        needs.add_objects(rendering.declared.objects(), namespace);
    }
    needs.add_objects([], namespace);
    needs
}

impl From<Declared> for Rendering {
    fn from(declared: Declared) -> Self {
        Self { declared, by: RenderedBy::Nothing, is_unchanged: false, is_profile_assumed: false }
    }
}

impl Rendering {
    fn target(&self) -> Option<&Target> {
        if let RenderedBy::Waiting(target) = &self.by { Some(target) } else { None }
    }

    pub fn profile(&self) -> Option<&model::ProfileRelease> {
        if let RenderedBy::Profile(release) = &self.by { Some(release) } else { None }
    }

    pub fn chart(&self) -> Option<&ChartRender> {
        if let RenderedBy::Chart(chart) = &self.by { Some(chart) } else { None }
    }

    /// Whether the planner judges any of its objects.
    pub fn has_machines(&self) -> bool {
        let is_planned = |object: &Object| groups::standing(object.group_kind()) == Standing::Planned;
        self.profile().is_some() || self.target().is_some() || self.declared.objects().iter().any(is_planned)
    }

    /// Whether it could make machines under other values, or with more known of its cluster.
    pub fn may_make_machines(&self) -> bool {
        let Some(chart) = self.chart() else { return true };
        let is_harmless = |object: &Object| groups::standing(object.group_kind()) == Standing::Harmless;
        !chart.objects.iter().all(is_harmless)
            || chart.release.chart.template_sources().iter().any(|source| api_groups::may_make_machines(&source.text))
    }

    fn validate(&mut self, state: &State, warnings: &mut Warnings) -> Result<()> {
        self.by = match std::mem::replace(&mut self.by, RenderedBy::Nothing) {
            RenderedBy::Waiting(target) => {
                let release = placeholders::validate(*target, &self.declared.unresolved, state, warnings)?;
                if self.is_profile_assumed {
                    self.declared.unresolved.extend(placeholders::unread_keys(&release.target, warnings));
                }
                RenderedBy::Profile(release.into())
            }
            other => other,
        };
        Ok(())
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
