//! Settling the name and the renderer of each release, and running those that are charts.

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_planner::ReleaseId;

use super::{Checkout, RenderedBy, Rendering, Request, placeholders};
use crate::render::profile::model::Target;
use crate::sources::charts::{Lookups, NamedChart, Resolved, Resolver};
use crate::sources::inventory::{Content, Described};

/// Chooses what renders the releases of one management cluster.
pub struct Chooser<'a> {
    pub request: &'a Request,
    pub checkouts: &'a Change<Checkout>,
    pub lookups: &'a Lookups<'a>,
}

/// What renders the one release of a side that has values, if there is just one.
pub fn only_release(side: &[Rendering]) -> Option<&RenderedBy> {
    let mut rendered = side.iter().map(|rendering| &rendering.by).filter(|by| !matches!(by, RenderedBy::Nothing));
    rendered.next().filter(|_| rendered.next().is_none())
}

impl Chooser<'_> {
    pub fn start_new(&self, rendering: &mut Rendering, warnings: &mut Warnings) -> Result<()> {
        let Some(described) = take_values(rendering) else { return Ok(()) };
        self.start(rendering, self.request.input.resolve(described, &self.checkouts.new.charts, warnings)?)
    }

    /// Values that name no release are taken for the new side's `only` one.
    pub fn start_old(
        &self,
        rendering: &mut Rendering,
        only: Option<&RenderedBy>,
        warnings: &mut Warnings,
    ) -> Result<()> {
        let Some(mut described) = take_values(rendering) else { return Ok(()) };
        match only {
            Some(RenderedBy::Waiting(target)) => described.overrides.assume(target),
            Some(RenderedBy::Chart(chart)) => {
                described.overrides.likely_cluster = Some(chart.release.name.clone());
                described.overrides.likely_namespace = Some(chart.release.namespace.clone());
            }
            _ => {}
        }
        let Request { input, from_chart, from_profile, .. } = self.request;
        if let Some(chart) = from_chart {
            described.chart = Some(NamedChart::argument(chart));
        }
        if let Some(profile) = from_profile {
            described.overrides.profile = profile.as_str().into();
        }
        let Checkout { disk, charts, .. } = &self.checkouts.old;
        let resolved = Resolver { disk, charts }.resolve(described, &mut Vec::new())?;
        if let Resolved::BuiltIn(target) = &resolved
            && from_profile.is_none()
            && !input.overrides.profile.is_null()
        {
            warnings.extend(overridden_profile(target));
        }
        self.start(rendering, resolved)
    }

    fn start(&self, rendering: &mut Rendering, resolved: Resolved) -> Result<()> {
        let declared = &mut rendering.declared;
        match resolved {
            Resolved::BuiltIn(target) => {
                declared.release.id = ReleaseId::new(&target.namespace, &target.release);
                rendering.by = RenderedBy::Waiting(target);
            }
            Resolved::Charted(release) => {
                declared.release.id = ReleaseId::new(&release.namespace, &release.name);
                let chart = placeholders::render(*release, &declared.unresolved, self.lookups)?;
                declared.content = Content::Objects(chart.objects.iter().cloned().collect());
                rendering.by = RenderedBy::Chart(chart.into());
            }
        }
        Ok(())
    }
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
