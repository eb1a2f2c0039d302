//! One cluster: what runs, what its files want, and the plan from the one to the other.

use minijinja::context;
use minijinja::value::Serde;
use poolctl_base::text;

use super::health::{Badge, Mark};
use super::pool::PoolView;
use super::{Visit, plan, quoted};
use crate::ops::groups::Totals;
use crate::ops::overview::Cluster;
use crate::sources::disk;
use crate::web::http::Reply;

pub fn show(visit: &Visit<'_>, cluster: &Cluster) -> Reply {
    let pools: Vec<_> = cluster.pools.iter().map(|pool| PoolView::of(pool, cluster.context.as_deref())).collect();
    let sides = cluster.wanted.as_ref().zip(cluster.seen.as_ref()).filter(|_| cluster.is_pending());
    let pending = sides.map(|(wanted, seen)| wanted.plan(&cluster.input, seen));
    let (release, values) = (cluster.release(), &cluster.input.values);
    let own = context! {
        pools => Serde(pools),
        totals => Serde(Totals::of(cluster.groups())),
        now => Serde(cluster.ready_capacity()),
        badges => Serde(Mark::all_of(cluster, visit).into_iter().map(Badge::from).collect::<Vec<_>>()),
        versions => text::join(cluster.running_versions(), ", "),
        version => cluster.wanted_version(),
        plan => pending.iter().flatten().next().map(|pending| plan::view(pending, true)).unwrap_or_default(),
        plan_errors => Serde(pending.and_then(Result::err).map(|error| quoted(&error.0))),
        profile => release.map_or("", |release| release.target.profile.name),
        has_groups => release.is_some_and(|release| release.only_pool().is_none()),
        files => Serde(values.files.iter().chain(&values.folders).map(|file| disk::name(file)).collect::<Vec<_>>()),
        warnings => Serde(quoted(&cluster.warnings)),
    };
    visit.page_of(cluster, "cluster.html", own)
}
