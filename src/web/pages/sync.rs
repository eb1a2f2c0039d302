//! `nodes sync`: what the running Nodes lack, and then the changes. Nothing else on the page writes to a cluster.

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::Result;

use super::{Visit, quoted};
use crate::ops::nodes::{self, NodePlan, Request};
use crate::ops::overview::Cluster;
use crate::report;
use crate::sources::kubectl::Kubectl;
use crate::web::http::Reply;

pub fn answer(visit: &Visit<'_>, cluster: &Cluster) -> Reply {
    let Some(workload) = visit.app.setup.workload_of(cluster, &visit.reading.overview) else {
        return visit.not_found("To reach this cluster's Nodes, start poolctl with --workload-kubeconfig.");
    };
    sync(visit, cluster, workload).unwrap_or_else(|error| {
        let words = if visit.request.is_post {
            "Some Nodes may have been changed. Open this page again to see what is left."
        } else {
            ""
        };
        visit.notice(StatusCode::BAD_GATEWAY, "The Nodes cannot be synced", words, &error.0)
    })
}

fn sync(visit: &Visit<'_>, cluster: &Cluster, workload: &Kubectl) -> Result<Reply> {
    let (sent, mut warnings) = (&visit.request.body, Vec::new());
    let request = Request { input: cluster.input.clone(), pools: Vec::new() };
    let found = nodes::find_through(workload, &request, &mut warnings)?;
    let plans = found.plan();
    let fingerprint = nodes::fingerprint(&plans);
    let evicts = plans.iter().flat_map(|plan| &plan.changes).any(nodes::NodeChange::evicts);
    let (hitch, status) = if !visit.request.is_post {
        ("", StatusCode::OK)
    } else if sent.get("fingerprint") != fingerprint {
        ("changed", StatusCode::CONFLICT)
    } else if evicts && sent.get("confirm") != cluster.name {
        ("unconfirmed", StatusCode::UNPROCESSABLE_ENTITY)
    } else {
        found.apply()?;
        return Ok(Reply::redirect(format!("{}/sync?done=synced", visit.path_of(cluster))));
    };
    let row = |plan: &NodePlan| context! { name => plan.name.as_str(), group => plan.group.as_str(), lines => Serde(report::nodes::lines(plan)) };
    let open = plans.iter().filter(|plan| !plan.changes.is_empty() || !plan.skipped.is_empty());
    let own = context! {
        rows => open.map(row).collect::<Vec<Value>>(),
        nodes => plans.len(),
        changed => plans.iter().filter(|plan| !plan.changes.is_empty()).count(),
        warnings => Serde(quoted(&warnings)),
        fingerprint,
        evicts,
        hitch,
    };
    Ok(visit.page_of(cluster, "sync.html", own).with_status(status))
}
