//! Settling the name and the renderer of each release, and running those that are charts.

use std::collections::HashMap;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::{text, yaml};
use poolctl_planner::ReleaseId;

use super::{Checkout, RenderedBy, Rendering, Request, placeholders, unchanged, view};
use crate::render::chart::ChartRelease;
use crate::render::profile::model::Target;
use crate::sources::charts::{Lookups, NamedChart, Resolved, Resolver, dependencies};
use crate::sources::disk::Disk;
use crate::sources::inventory::{Content, Described};

/// A chart may ask for more of the cluster's capabilities once it has some.
const MOST_ROUNDS: usize = 4;

/// Chooses what renders the releases of one management cluster.
pub struct Chooser<'a> {
    request: &'a Request,
    checkouts: &'a Change<Checkout>,
    lookups: &'a Lookups<'a>,
}

/// The new side, as far as the old one is rendered with its help.
pub struct LaterSide<'a> {
    /// What renders its one release that has values, if there is just one.
    only: Option<&'a RenderedBy>,
    charts: HashMap<&'a ReleaseId, Vec<&'a Rendering>>,
}

impl<'a> LaterSide<'a> {
    pub fn of(side: &'a [Rendering]) -> Self {
        let is_named =
            |one: &&Rendering| !matches!(one.by, RenderedBy::Nothing) && one.declared.release.parent().is_none();
        let mut named = side.iter().filter(is_named).map(|one| &one.by);
        let mut charts: HashMap<_, Vec<_>> = HashMap::new();
        for rendering in side.iter().filter(|one| one.chart().is_some()) {
            charts.entry(&rendering.declared.release.id).or_default().push(rendering);
        }
        Self { only: named.next().filter(|_| named.next().is_none()), charts }
    }
}

impl<'a> Chooser<'a> {
    pub fn new(request: &'a Request, checkouts: &'a Change<Checkout>, lookups: &'a Lookups<'a>) -> Self {
        Self { request, checkouts, lookups }
    }

    pub fn start_new(&self, rendering: &mut Rendering, warnings: &mut Warnings) -> Result<()> {
        let Checkout { disk, charts, .. } = &self.checkouts.new;
        with_values(rendering, disk, |rendering, described| {
            match self.request.input.resolve(described, charts, warnings)? {
                Resolved::BuiltIn(target) => wait(rendering, target),
                Resolved::Charted(mut chart) => {
                    name_after(rendering, &chart);
                    view::as_deployed(&mut chart, &rendering.declared.release, self.request, false);
                    self.run(rendering, *chart)
                }
            }
        })
    }

    pub fn start_old(&self, rendering: &mut Rendering, later: &LaterSide<'_>, warnings: &mut Warnings) -> Result<()> {
        let Request { input, from_profile, .. } = self.request;
        let Checkout { disk, charts, .. } = &self.checkouts.old;
        with_values(rendering, disk, |rendering, mut described| {
            if rendering.declared.release.parent().is_none_or(|parent| parent.helm_name().is_none()) {
                self.describe_old(&mut described, later);
            }
            rendering.is_profile_assumed &= from_profile.is_none();
            let mut chart = match (Resolver { disk, charts }).resolve(described, &mut Vec::new())? {
                Resolved::Charted(chart) => *chart,
                Resolved::BuiltIn(target) => {
                    if from_profile.is_none() && !input.overrides.profile.is_null() {
                        warnings.extend(overridden_profile(&target));
                    }
                    return wait(rendering, target);
                }
            };
            name_after(rendering, &chart);
            view::as_deployed(&mut chart, &rendering.declared.release, self.request, true);
            let mut namesakes = later.charts.get(&rendering.declared.release.id).into_iter().flatten();
            let Some(same) = namesakes.find(|new| unchanged::is_same_chart(&rendering.declared, &chart, new)) else {
                return self.run(rendering, chart);
            };
            rendering.declared.content = same.declared.content.clone();
            (rendering.by, rendering.is_unchanged) = (same.by.clone(), true);
            Ok(())
        })
    }

    /// Values that name no release are taken for the new side's only one.
    fn describe_old(&self, described: &mut Described, later: &LaterSide<'_>) {
        match later.only {
            Some(RenderedBy::Waiting(target)) => described.overrides.assume(target),
            Some(RenderedBy::Chart(chart)) => {
                described.overrides.likely_cluster = Some(chart.release.name.clone());
                described.overrides.likely_namespace = Some(chart.release.namespace.clone());
            }
            _ => {}
        }
        if let Some(chart) = &self.request.from_chart {
            described.chart = Some(NamedChart::argument(chart));
        }
        if let Some(profile) = &self.request.from_profile {
            described.overrides.profile = profile.as_str().into();
        }
    }

    fn run(&self, rendering: &mut Rendering, chart: ChartRelease) -> Result<()> {
        let declared = &mut rendering.declared;
        let cluster = view::cluster_for(&declared.release, self.lookups);
        let mut render = placeholders::render(chart, &declared.unresolved, cluster)?;
        for _ in 0..MOST_ROUNDS {
            let Some(informed) = view::with_capabilities(&render, self.lookups)? else { break };
            render = placeholders::render(informed, &declared.unresolved, cluster)?;
        }
        super::encrypted::excuse(&mut declared.unresolved, &render, cluster);
        declared.content = Content::Objects(render.objects.iter().cloned().collect());
        rendering.by = RenderedBy::Chart(render.into());
        Ok(())
    }
}

/// Runs `start` if the release has values. If that fails, it notes what was read, as the other side may fail alike.
fn with_values(
    rendering: &mut Rendering,
    disk: &Disk,
    start: impl FnOnce(&mut Rendering, Described) -> Result<()>,
) -> Result<()> {
    let Some(described) = take_values(rendering) else { return Ok(()) };
    let Described { given, overrides, chart, .. } = &described;
    rendering.is_profile_assumed = match &given.resource {
        Some(_) => rendering.declared.unresolved.iter().any(|one| one.topic == "chart" && !one.is_presumed),
        None => chart.is_none() && overrides.profile.is_null() && !given.values.has("poolctl"),
    };
    let with_chart = given.resource.as_ref().and_then(|resource| Some((resource.files.clone()?, given.values.clone())));
    start(rendering, described).inspect_err(|_| {
        rendering.declared.inputs = with_chart.and_then(|(files, values)| {
            let disk = if files.is_pulled { &Disk::Working } else { disk };
            let chart = disk.digest(&dependencies::files(disk, &files.path).ok()?).ok()?;
            Some(text::fingerprint(&(chart, files.values_files, yaml::inline(&values.sorted()))))
        });
    })
}

fn wait(rendering: &mut Rendering, target: Box<Target>) -> Result<()> {
    rendering.declared.release.id = ReleaseId::new(&target.namespace, &target.release);
    rendering.by = RenderedBy::Waiting(target);
    Ok(())
}

fn name_after(rendering: &mut Rendering, chart: &ChartRelease) {
    let declared = &mut rendering.declared;
    declared.release.id = ReleaseId::new(&chart.namespace, &chart.name);
    declared.release.chart = Some(chart.chart.name().to_owned());
}

/// Takes the values out of a release that has some, and leaves room for its objects.
fn take_values(rendering: &mut Rendering) -> Option<Described> {
    match std::mem::replace(&mut rendering.declared.content, Content::Objects(Vec::new())) {
        Content::Values(described) => Some(*described),
        other => {
            rendering.declared.content = other;
            None
        }
    }
}

fn overridden_profile(target: &Target) -> Option<Diagnostic> {
    let declared = target.values.at("poolctl.profile");
    if declared.as_str()? == target.profile.name {
        return None;
    }
    let warning = Diagnostic::warning("--profile applies to the old side too, in place of this one");
    Some(warning.at(declared.span()).help("to plan a change of profile, pass --from-profile"))
}
