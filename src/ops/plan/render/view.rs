//! What a chart sees under its deployer, beside values.

use poolctl_base::diagnostic::Result;
use poolctl_chart::{Answer, Cluster, Query};
use poolctl_planner::Release;

use super::Request;
use crate::ops::charts::ChartRender;
use crate::render::chart::ChartRelease;
use crate::sources::charts::Lookups;

/// Stands for the next revision of a release whose last one is not known. It is unlike any that runs.
const SOME_REVISION: u32 = 100_000;

/// The cluster as `helm template` has it.
struct NoCluster;

impl Cluster for NoCluster {
    fn look_up(&self, _: &Query) -> Result<Answer> {
        Ok(Answer::Absent)
    }
}

/// What answers the lookups of `release`.
pub fn cluster_for<'a>(release: &Release, lookups: &'a Lookups<'_>) -> &'a dyn Cluster {
    if release.deployer.only_templates() { &NoCluster } else { lookups }
}

/// Makes the render of one side that of an upgrade, with a revision and a chart's version of its own.
pub fn as_deployed(chart: &mut ChartRelease, release: &Release, request: &Request, is_old: bool) {
    if !request.has_old_side() || request.first_install || release.deployer.only_templates() {
        return;
    }
    chart.options.is_upgrade = true;
    chart.options.revision = Some(match (request.has_old_inputs(), is_old) {
        (true, true) => 2,
        (true, false) => 3,
        (false, _) => SOME_REVISION,
    });
    let Some(view) = chart.given.resource.as_ref().map(|resource| &resource.view) else { return };
    if view.follows_commits {
        chart.options.version_suffix = Some(if is_old { "0" } else { "1" }.repeat(12));
    } else if view.has_version_suffix && request.has_old_inputs() {
        chart.options.version_suffix = Some(chart.chart.digest()[..12].to_owned());
    }
}

/// The release with what the live cluster says to the questions of `render`, if that is more than it had.
pub fn with_capabilities(render: &ChartRender, lookups: &Lookups<'_>) -> Result<Option<ChartRelease>> {
    let (reads, mut release) = (&render.output.calls.reads, render.release.clone());
    let options = &mut release.options;
    for (api, _) in reads.apis.iter().filter(|(_, was_served)| !**was_served) {
        if lookups.serves(api)? == Some(true) {
            options.api_versions.push(api.clone());
        }
    }
    if reads.kube_version && options.kube_version.is_empty() {
        options.kube_version = lookups.kube_version()?.unwrap_or_default();
    }
    let before = &render.release.options;
    if reads.revision && before.revision == Some(SOME_REVISION) {
        options.revision = lookups.next_revision(&render.release.namespace, &render.release.name).or(before.revision);
    }
    let has_more = options.api_versions != before.api_versions
        || options.kube_version != before.kube_version
        || options.revision != before.revision;
    Ok(has_more.then_some(release))
}
