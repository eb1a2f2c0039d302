//! poolctl with the real tools on the other side. `.ci/run` installs them and runs this;
//! a test fails, and never skips, when one is missing.

mod action;
mod adopt;
mod adopt_flux;
mod apply;
mod approvals;
mod argo;
mod boot;
mod browser;
mod charts;
mod coverage;
mod dependencies;
mod expressions;
mod fleet;
mod flux;
mod gates;
mod guard;
mod helm;
mod init;
mod install;
mod job;
mod live;
mod manual;
mod nodes;
mod observed;
mod reach;
mod repository;
mod revisions;
mod risks;
mod schemas;
mod status;
#[path = "../support/mod.rs"]
mod support;

use support::server::Server;
use support::{Dir, required};

const CLUSTER: &str = "-f examples/cluster.yaml";

/// A folder and a server with Cluster API v1beta1, where kubectl's namespace is the examples'.
fn cluster() -> (Dir, Server) {
    let dir = Dir::new();
    let server = Server::start(&dir, &["crds"]);
    dir.sh("kubectl create namespace tenant-demo && kubectl config set-context --current --namespace tenant-demo").ok();
    (dir, server)
}

/// Makes `helm` the one that `variable` names, and gives the flag for poolctl as its post-renderer.
fn use_helm(dir: &Dir, variable: &str) -> &'static str {
    dir.program("helm", &format!("exec {} \"$@\"", required(variable).display()));
    dir.run("helm-plugins").ok();
    match variable {
        "HELM3" => "--post-renderer poolctl --post-renderer-args=post-render",
        _ => "--post-renderer poolctl-post-render",
    }
}

/// Each pool object's kind, name, UID and generation.
fn identities(dir: &Dir) -> String {
    let columns = "kind:.kind,name:.metadata.name,uid:.metadata.uid,generation:.metadata.generation";
    dir.sh(&format!("kubectl get kubevirtmachinetemplates,machinedeployments,machinehealthchecks,workloadmonitors -o custom-columns={columns}")).ok().out
}
