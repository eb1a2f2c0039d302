//! The clusters that a plan makes. What is deployed into one of them cannot reach the objects that describe its machines.

use std::collections::HashSet;

use poolctl_planner::deployer::Remote;
use poolctl_planner::groups;
use poolctl_planner::k8s::{CLUSTER, DEFINITION, Object};

use super::Rendering;

/// The endings that Cluster API and hosted control planes give the Secret with a Cluster's kubeconfig.
const KUBECONFIGS: [&str; 3] = ["-admin-kubeconfig", "-user-kubeconfig", "-kubeconfig"];

/// The Clusters of both sides, and the clusters that get objects of Cluster API.
#[derive(Default)]
pub struct Workloads {
    /// By the way to their management cluster, their namespace and their name.
    clusters: HashSet<(Vec<Remote>, String, String)>,
    /// The address of each one's API server, where that is written down.
    endpoints: HashSet<String>,
    managers: HashSet<Vec<Remote>>,
}

impl Workloads {
    pub fn of<'a>(renderings: impl Iterator<Item = &'a Rendering>) -> Self {
        let mut found = Self::default();
        for rendering in renderings {
            let destination = rendering.declared.release.destination();
            let mut add = |namespace: &str, name: &str| {
                found.clusters.insert((destination.clone(), namespace.to_owned(), name.to_owned()))
            };
            if let Some(release) = rendering.profile() {
                add(release.namespace(), &release.cluster);
            }
            let objects = rendering.declared.objects().iter();
            for object in objects.clone().filter(|object| object.is_of_cluster_api()) {
                let name = if object.is(CLUSTER) { &object.name } else { object.at("spec.clusterName").text() };
                add(&object.namespace, name);
                let endpoint = object.at("spec.controlPlaneEndpoint");
                let address = endpoint.get("host").as_str().zip(endpoint.get("port").as_i64());
                found.endpoints.extend(address.map(|(host, port)| format!("https://{host}:{port}")));
            }
            if rendering.has_machines() || objects.into_iter().any(defines_machines) {
                found.managers.insert(destination);
            }
        }
        found
    }

    /// Whether `destination` is one of the Clusters, and manages no machines itself.
    pub fn has(&self, destination: &[Remote]) -> bool {
        let Some((last, manager)) = destination.split_last().filter(|_| !self.managers.contains(destination)) else {
            return false;
        };
        let has_cluster = |wanted: Option<&str>, name: &str| {
            let is_in = |namespace: &str| {
                namespace.is_empty() || wanted.is_none_or(|wanted| wanted.is_empty() || wanted == namespace)
            };
            !name.is_empty()
                && self.clusters.iter().any(|(way, namespace, own)| {
                    own == name && is_in(namespace) && (way == manager || wanted.is_none())
                })
        };
        match last {
            Remote::Kubeconfig { namespace, name } => KUBECONFIGS
                .iter()
                .filter_map(|ending| name.strip_suffix(ending))
                .any(|cluster| has_cluster(Some(namespace), cluster)),
            Remote::Registered(name) => self.endpoints.contains(name) || has_cluster(None, name),
        }
    }
}

fn defines_machines(object: &Object) -> bool {
    object.is(DEFINITION) && groups::is_planned(object.at("spec.group").text())
}
