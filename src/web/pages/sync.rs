//! `nodes sync`: what the running Nodes lack, and then the changes. Nothing else on the page writes to a cluster.

use std::sync::mpsc;
use std::time::Duration;

use hyper::StatusCode;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};

use super::{Visit, quoted};
use crate::ops::nodes::{self, NodePlan, Nodes, Request};
use crate::ops::overview::Cluster;
use crate::report;
use crate::sources::kubectl::Kubectl;
use crate::web::http::Reply;

/// How long the page waits for the list of Nodes.
const PATIENCE: Duration = Duration::from_secs(15);

pub fn answer(visit: &Visit<'_>, cluster: &Cluster) -> Reply {
    let Some(workload) = visit.app.setup.workload_of(cluster, &visit.reading.overview) else {
        return visit.not_found("To reach this cluster's Nodes, start poolctl with --workload-kubeconfig.");
    };
    if let Some(error) = visit.reading.config_error.as_ref().or(cluster.error.as_ref()) {
        let words = "Nothing is applied while a file has an error.";
        return visit.notice(StatusCode::CONFLICT, "The Nodes cannot be synced now", words, &error.0);
    }
    sync(visit, cluster, workload).unwrap_or_else(|error| {
        let words = if visit.request.is_post {
            "Some Nodes may have been changed. Open this page again to see what is left."
        } else {
            ""
        };
        visit.notice(StatusCode::BAD_GATEWAY, "The Nodes cannot be synced", words, &error.0)
    })
}

/// A thread that is given up on ends with kubectl's own time limit, and only reads.
fn find_in_time(cluster: &Cluster, workload: &Kubectl) -> Result<(Nodes, Warnings)> {
    let (request, workload) = (Request { input: cluster.input.clone(), pools: Vec::new() }, workload.clone());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut warnings = Vec::new();
        sender.send(nodes::find_through(&workload, &request, &mut warnings).map(|found| (found, warnings))).is_ok()
    });
    receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| {
        let error = Diagnostic::error(format!("kubectl has not answered in {} seconds", PATIENCE.as_secs()));
        Err(error.help("check that the cluster can be reached from here; this page keeps trying").into())
    })
}

fn sync(visit: &Visit<'_>, cluster: &Cluster, workload: &Kubectl) -> Result<Reply> {
    let (sent, (found, warnings)) = (&visit.request.body, find_in_time(cluster, workload)?);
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
    let row = |plan: &NodePlan| context! { name => plan.name.as_str(), group => plan.group.as_str(), lines => Serde(report::nodes::lines(plan)), is_only_recorded => plan.changes.is_empty() && plan.patch.is_some() };
    let open = plans.iter().filter(|plan| plan.patch.is_some() || !plan.skipped.is_empty());
    let own = context! {
        rows => open.map(row).collect::<Vec<Value>>(),
        nodes => plans.len(),
        changed => plans.iter().filter(|plan| plan.patch.is_some()).count(),
        warnings => Serde(quoted(&warnings)),
        fingerprint,
        evicts,
        hitch,
    };
    Ok(visit.page_of(cluster, "sync.html", own).with_status(status))
}
