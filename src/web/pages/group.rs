//! One group: its nodes.

use minijinja::context;
use minijinja::value::Serde;
use serde::Serialize;

use super::Visit;
use super::pool::{self, PoolView};
use crate::ops::overview::Cluster;
use crate::render::profile::model::NodeSettings;
use crate::report;
use crate::web::http::Reply;

/// One node in a group's table.
#[derive(Default, Serialize)]
struct NodeRow<'a> {
    machine: Option<&'a str>,
    node: Option<&'a str>,
    /// How it stands; empty for a node that only the values know.
    sort: &'static str,
    version: &'a str,
    age: Option<String>,
    /// What the values give this node alone.
    labels: Vec<String>,
    taints: Vec<String>,
}

pub fn show(visit: &Visit<'_>, cluster: &Cluster, name: &str) -> Reply {
    let Some(pool) = cluster.pools.iter().find(|pool| pool.name() == name) else {
        return visit.not_found("This cluster has no such group. It may have been removed.");
    };
    let release = cluster.release();
    let mut own_settings =
        release.and_then(|release| release.pool(name).ok()).map(|pool| pool.nodes.clone()).unwrap_or_default();
    let mut rows = Vec::new();
    for machine in pool.status.iter().flat_map(|status| &status.machines) {
        let settings = machine.node.as_ref().and_then(|node| own_settings.remove(node)).unwrap_or_default();
        rows.push(NodeRow {
            machine: Some(&machine.name),
            node: machine.node.as_deref(),
            sort: pool::sort_of(machine),
            version: &machine.version,
            age: machine.age.map(report::status::age),
            ..NodeRow::with(&settings)
        });
    }
    rows.extend(own_settings.iter().map(|(node, settings)| NodeRow { node: Some(node), ..NodeRow::with(settings) }));
    let own = context! {
        pool => Serde(PoolView::of(pool, cluster.context.as_deref())),
        rows => Serde(rows),
        has_groups => release.is_some_and(|release| release.only_pool().is_none()),
        has_extensions => release.is_some_and(|release| release.target.has_extensions()),
    };
    visit.page_of(cluster, "group.html", own)
}

impl NodeRow<'_> {
    fn with(settings: &NodeSettings) -> Self {
        Self {
            labels: settings.labels.iter().map(|(key, value)| format!("{key}={value}")).collect(),
            taints: settings.taints.iter().map(ToString::to_string).collect(),
            ..Self::default()
        }
    }
}
