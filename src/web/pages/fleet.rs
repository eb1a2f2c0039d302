//! Every cluster, with its totals and its health.

use std::collections::BTreeMap;

use minijinja::context;
use minijinja::value::Serde;
use poolctl_base::text;
use poolctl_planner::status::Weight;
use serde::Serialize;

use super::Visit;
use super::health::{Badge, Mark};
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
    badges: Vec<Badge>,
    problem: Option<String>,
    /// What runs, if that is known.
    is_seen: bool,
    versions: String,
    ready: u64,
    desired: u64,
    /// What the files want. The last three are ranges.
    version: &'a str,
    groups: usize,
    nodes: String,
    cpus: String,
    memory: String,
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
}

pub fn show(visit: &Visit<'_>) -> Reply {
    let (query, health) = (visit.request.query.get("q"), visit.request.query.get("health"));
    let (mut rows, mut summary, mut by_mark) = (Vec::new(), Summary::default(), BTreeMap::<Mark, usize>::new());
    for cluster in &visit.reading.overview.clusters {
        let marks = Mark::all_of(cluster, visit);
        marks.iter().for_each(|mark| *by_mark.entry(*mark).or_default() += 1);
        let row = ClusterRow::of(cluster, &marks, &mut summary);
        let has_health = health.is_empty() || marks.iter().any(|mark| mark.words() == health);
        if has_health && row.matches(&query.to_lowercase(), &marks, cluster) {
            rows.push((marks.iter().any(|mark| mark.is_trouble()), row));
        }
    }
    // In a large fleet, what needs someone must not be on the tenth screen.
    rows.sort_by_key(|(is_in_trouble, _)| !is_in_trouble);
    let rows: Vec<ClusterRow<'_>> = rows.into_iter().map(|(_, row)| row).collect();
    let tiles: Vec<(Badge, usize)> = by_mark.into_iter().map(|(mark, count)| (mark.into(), count)).collect();
    let own = context! { rows => Serde(rows), summary => Serde(summary), tiles => Serde(tiles), query, health };
    visit.page("fleet.html", None, own)
}

impl<'a> ClusterRow<'a> {
    fn of(cluster: &'a Cluster, marks: &[Mark], summary: &mut Summary) -> Self {
        let totals = Totals::of(cluster.groups());
        // A topology's pools are known only as they run.
        let has_groups = !cluster.groups().is_empty();
        let [nodes, cpus, memory, ..] = if has_groups { report::groups::ranges(&totals) } else { Default::default() };
        let row = Self {
            step: http::encode(&cluster.id),
            name: &cluster.name,
            namespace: &cluster.namespace,
            context: cluster.context.as_deref(),
            badges: marks.iter().copied().map(Badge::from).collect(),
            problem: first_problem(cluster),
            is_seen: cluster.seen.is_some(),
            versions: text::join(cluster.running_versions(), ", "),
            ready: cluster.workers().map(|pool| u64::from(pool.counts.ready)).sum(),
            desired: cluster.workers().map(|pool| u64::from(pool.counts.desired)).sum(),
            version: cluster.wanted_version(),
            groups: if has_groups { cluster.groups().len() } else { cluster.workers().count() },
            nodes,
            cpus,
            memory,
        };
        summary.clusters += 1;
        summary.groups += row.groups;
        summary.min += totals.min.nodes;
        summary.max += totals.max.nodes;
        summary.ready += row.ready;
        summary.desired += row.desired;
        row
    }

    /// Whether each word of `query`, which is in lower case, is somewhere in it.
    fn matches(&self, query: &str, marks: &[Mark], cluster: &Cluster) -> bool {
        let own = [self.name, self.namespace, self.context.unwrap_or_default(), self.version, &self.versions];
        let texts = || {
            let groups = cluster.pools.iter().map(|pool| pool.name());
            own.into_iter().chain(marks.iter().map(|mark| mark.words())).chain(groups)
        };
        query.split_whitespace().all(|word| texts().any(|text| text.to_lowercase().contains(word)))
    }
}

fn first_problem(cluster: &Cluster) -> Option<String> {
    if let Some(found) = cluster.error.as_ref().and_then(|error| error.0.first()) {
        let place = found.span.as_ref().map(|span| format!("{}:{}: ", span.source.name, span.mark.line));
        return Some(place.unwrap_or_default() + &found.message);
    }
    // A pause outweighs the rest, and is no trouble.
    let problems = cluster.running().flat_map(|pool| &pool.problems).filter(|problem| problem.weight >= Weight::Stuck);
    let worst = problems.min_by_key(|problem| (problem.weight == Weight::Paused, std::cmp::Reverse(problem.weight)))?;
    Some(report::problems::words(worst, None).message)
}
