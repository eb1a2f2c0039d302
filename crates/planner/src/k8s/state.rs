//! What is known of the management cluster. It stands in for Helm's `lookup`.

use std::collections::HashMap;
use std::time::SystemTime;

use poolctl_base::yaml::Node;

use crate::k8s::{DEPLOYMENT, INSTANCE_TYPE, MACHINE_SET, Object, Objects, SECRET, keys};
use crate::providers::Providers;

/// The objects of the management cluster, from `--live` or `--state`.
#[derive(Debug, Default)]
pub struct State {
    pub objects: Objects,
    /// It was read from files that have no document in them, and so may be no answer at all.
    pub is_blank: bool,
    pub providers: Providers,
    /// When it was read; none if there is no state.
    pub time: Option<SystemTime>,
    /// The names of the MachineSets of each namespace and Cluster.
    machine_sets: HashMap<(String, String), Vec<String>>,
}

/// The Secret that holds a kubeadm cluster's registry settings.
pub fn containerd_secret(cluster: &str) -> String {
    format!("{cluster}-patch-containerd")
}

impl State {
    /// The objects keep their secrets, as a chart may look them up. Whatever prints them hides those.
    pub fn new(objects: Vec<Object>) -> Self {
        let mut machine_sets: HashMap<_, Vec<String>> = HashMap::new();
        for set in objects.iter().filter(|object| object.is(MACHINE_SET)) {
            let cluster = set.at("spec.clusterName").as_str().or(set.label(keys::CLUSTER_NAME));
            let home = (set.namespace.clone(), cluster.unwrap_or_default().to_owned());
            machine_sets.entry(home).or_default().push(set.name.clone());
        }
        Self { objects: Objects::new(objects), machine_sets, ..Self::default() }
    }

    /// The spec of one of the cluster's instance types.
    pub fn instance_type(&self, name: &str) -> Option<&Node> {
        self.objects.find(INSTANCE_TYPE, "", name).map(|found| found.at("spec"))
    }

    pub fn instance_type_names(&self) -> impl Iterator<Item = &str> {
        self.objects.iter().filter(|object| object.is(INSTANCE_TYPE)).map(|object| object.name.as_str())
    }

    /// A Secret's keys in order; none if it is not there.
    pub fn secret_keys(&self, namespace: &str, name: &str) -> Vec<&str> {
        let Some(secret) = self.objects.find(SECRET, namespace, name) else { return Vec::new() };
        let entries = secret.at("data").entries().chain(secret.at("stringData").entries());
        let mut keys: Vec<&str> = entries.map(|(key, _)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// The Helm release that owns a live pool, unless that is `release`.
    pub fn other_owner(&self, namespace: &str, pool: &str, release: &str) -> Option<&str> {
        self.objects.find(DEPLOYMENT, namespace, pool)?.owner().filter(|owner| *owner != release)
    }

    pub fn machine_sets<'a>(&'a self, namespace: &'a str, cluster: &str) -> impl Iterator<Item = &'a Object> + use<'a> {
        let homes = [namespace, ""].map(|namespace| self.machine_sets.get(&(namespace.to_owned(), cluster.to_owned())));
        homes.into_iter().flatten().flatten().filter_map(move |name| self.objects.find(MACHINE_SET, namespace, name))
    }
}
