//! Every cluster, with its totals and its health.

use std::collections::BTreeMap;

use minijinja::context;
use minijinja::value::Serde;
use poolctl_planner::status::{Phase, PoolStatus, Weight};
use serde::Serialize;

use super::Visit;
use crate::ops::groups::Totals;
use crate::ops::overview::Cluster;
use crate::report;
use crate::web::http::{self, Reply};

/// One cluster in the fleet's table.
#[derive(Serialize)]
struct ClusterRow<'a> {
    /// Its step of a path.
    step: String,
    name: &'a str,
    namespace: &'a str,
    context: Option<&'a str>,
    version: &'a str,
    groups: usize,
    /// These three are ranges.
    nodes: String,
    cpus: String,
    memory: String,
    ready: u64,
    desired: u64,
    /// A phase, `invalid`, `absent`, or empty without state.
    health: &'static str,
    problem: Option<String>,
}

/// The fleet's totals.
#[derive(Default, Serialize)]
struct Summary {
    clusters: usize,
    groups: usize,
    min: u64,
    max: u64,
    ready: u64,
    desired: u64,
    by_health: BTreeMap<&'static str, usize>,
}

pub fn show(visit: &Visit<'_>) -> Reply {
    let query = visit.request.query.get("q");
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let (mut rows, mut summary) = (Vec::new(), Summary::default());
    for cluster in &visit.reading.overview.clusters {
        let row = ClusterRow::of(cluster, &mut summary);
        if words.iter().all(|word| row.has(word, cluster)) {
            rows.push(row);
        }
    }
    // In a large fleet, what needs someone must not be on the tenth screen.
    rows.sort_by_key(|row| !["invalid", "failed", "stuck"].contains(&row.health));
    visit.page("fleet.html", context! { rows => Serde(rows), summary => Serde(summary), query })
}

impl<'a> ClusterRow<'a> {
    fn of(cluster: &'a Cluster, summary: &mut Summary) -> Self {
        let (groups, running) = (cluster.groups(), cluster.running());
        let totals = Totals::of(&groups);
        let [nodes, cpus, memory, ..] = report::groups::ranges(&totals);
        let workers = || running.iter().filter(|pool| pool.is_of_workers());
        let row = Self {
            step: http::encode(&cluster.id),
            name: &cluster.name,
            namespace: &cluster.namespace,
            context: cluster.context.as_deref(),
            version: cluster.version(),
            groups: cluster.release.as_ref().map_or(workers().count(), |release| release.pools.len()),
            nodes,
            cpus,
            memory,
            ready: workers().map(|pool| u64::from(pool.counts.ready)).sum(),
            desired: workers().map(|pool| u64::from(pool.counts.desired)).sum(),
            health: health(cluster, &running),
            problem: first_problem(cluster, &running),
        };
        summary.clusters += 1;
        summary.groups += row.groups;
        summary.min += totals.min.nodes;
        summary.max += totals.max.nodes;
        summary.ready += row.ready;
        summary.desired += row.desired;
        *summary.by_health.entry(row.health).or_default() += 1;
        row
    }

    fn has(&self, word: &str, cluster: &Cluster) -> bool {
        let own = [self.name, self.namespace, self.context.unwrap_or_default(), self.version, self.health];
        let groups = cluster.release.iter().flat_map(|release| &release.pools).map(|pool| pool.name.as_str());
        own.into_iter().chain(groups).any(|text| text.to_lowercase().contains(word))
    }
}

pub fn health(cluster: &Cluster, running: &[&PoolStatus]) -> &'static str {
    match cluster.health(running).map(Phase::word) {
        _ if cluster.error.is_some() => "invalid",
        Some(word) => word,
        None if cluster.sighting.is_some() => "absent",
        None => "",
    }
}

fn first_problem(cluster: &Cluster, running: &[&PoolStatus]) -> Option<String> {
    if let Some(error) = &cluster.error {
        return error.0.first().map(|found| found.message.clone());
    }
    let worst = running.iter().filter_map(|pool| pool.problems.first()).max_by_key(|problem| problem.weight)?;
    if worst.weight >= Weight::Stuck { Some(report::problems::words(worst, None).message) } else { None }
}
