//! How a machine becomes a node: through Talos or through kubeadm.

use std::collections::BTreeMap;

use serde::Serialize;

use super::disks::Filesystem;
use super::input::group::{Group, NodeUpdates};
use super::input::kubeadm::{File, User};
use super::input::scalars::Bare;
use super::input::shared::ApiVersion;
use super::input::{List, entries, items};
use super::kubelet::Reservations;
use super::labels::{self, Labels, Taint};
use super::provider::{Machine, Request};
use super::reader::Reader;
use super::talos::Talos;
use crate::render::profile::catalog::{BootstrapKind, Profile, Updates};

/// What v1beta2's schema allows for one kubelet flag's value.
const FLAG_LENGTH: usize = 1024;

/// What a pool's bootstrap template says.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Bootstrap {
    /// The labels that the node registers with.
    pub labels: Labels,
    pub taints: Vec<Taint>,
    pub reservations: Option<Reservations>,
    pub talos: Option<Talos>,
    pub node_name: Option<&'static str>,
    pub kubelet_args: BTreeMap<String, String>,
    pub pre_commands: Vec<String>,
    pub post_commands: Vec<String>,
    pub ssh_keys: Vec<String>,
    pub files: List<File>,
    pub users: List<User>,
    /// Empty when time is left to the image.
    pub time_servers: List<Bare>,
    pub filesystems: Vec<Filesystem>,
    /// One of those file systems holds the kubelet's and containerd's data.
    pub has_kubelet_disk: bool,
    /// The Secret with registry settings, and each registry's host and key in it.
    pub registry_secret: String,
    pub registries: Vec<(String, String)>,
}

impl Bootstrap {
    /// What a change to this configuration does.
    pub(super) fn updates(&self, group: &Group, profile: &Profile) -> Updates {
        let has_mirrors = self.talos.as_ref().is_some_and(|talos| !talos.mirrors.is_empty());
        let is_extended = has_mirrors || !self.taints.is_empty() || entries(&group.labels).next().is_some();
        match (group.node_updates.as_deref(), profile.bootstrap.updates) {
            (Some(NodeUpdates::Replace), _) => Updates::Replace,
            (Some(NodeUpdates::InPlace), _) => Updates::InPlace,
            // Only a pool that uses no extension must keep the bytes it has without them.
            (None, Updates::Refused) if is_extended => Updates::InPlace,
            (None, usual) => usual,
        }
    }

    pub(super) fn read(
        request: &Request<'_>,
        machine: &Machine,
        own_labels: Labels,
        taints: Vec<Taint>,
        reader: &mut Reader<'_>,
    ) -> Self {
        let mut labels = machine.node_labels.clone();
        labels.extend(own_labels);
        let mut bootstrap = Self {
            labels,
            taints,
            reservations: machine.reservations.clone(),
            talos: request.common.talos.clone(),
            ..Self::default()
        };
        if reader.profile.bootstrap.kind == BootstrapKind::Talos {
            return bootstrap;
        }
        if reader.profile.bootstrap.registry_secret {
            bootstrap.add_registries(request);
        }
        bootstrap.add_kubeadm_settings(request, machine, reader);
        if !bootstrap.labels.is_empty() {
            bootstrap.kubelet_args.insert("node-labels".to_owned(), labels::flag(&bootstrap.labels));
        }
        let too_long = bootstrap.kubelet_args.iter().find(|(_, value)| value.len() > FLAG_LENGTH);
        if let Some((name, _)) = too_long
            && request.common.api_version == ApiVersion::V1beta2
        {
            let message = format!("the kubelet flag {name} is longer than the limit of {FLAG_LENGTH} characters");
            let error = request.place.error(message);
            reader.note(error.help("labels under node.cluster.x-k8s.io travel on the Machine, and don't count"));
        }
        bootstrap
    }

    fn add_registries(&mut self, request: &Request<'_>) {
        self.registry_secret = poolctl_planner::k8s::state::containerd_secret(request.cluster);
        let keys = request.state.secret_keys(request.namespace, &self.registry_secret);
        let with_host = |key: &str| (key.strip_suffix(".toml").unwrap_or(key).to_owned(), key.to_owned());
        self.registries = keys.into_iter().map(with_host).collect();
    }

    fn add_kubeadm_settings(&mut self, request: &Request<'_>, machine: &Machine, reader: &mut Reader<'_>) {
        let (given, joining) = (&request.common.kubeadm, &machine.joining);
        let texts = |list| items::<String>(list).iter().map(|item| item.value.clone());
        self.node_name = joining.node_name;
        self.pre_commands =
            joining.commands.iter().map(|&command| command.to_owned()).chain(texts(&given.pre_commands)).collect();
        self.post_commands = texts(&given.post_commands).collect();
        self.ssh_keys = texts(&given.ssh_keys).collect();
        self.files = items(&given.files).to_vec();
        self.users = items(&given.users).to_vec();
        if let Some(ntp) = &given.ntp
            && ntp.enabled.as_deref() != Some(&false)
        {
            self.time_servers = items(&ntp.servers).to_vec();
        }
        self.kubelet_args =
            joining.kubelet_args.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
        for (name, value) in entries(&given.kubelet_args) {
            let problem = match name.as_str() {
                "node-labels" | "register-with-taints" => Some("use a group's labels and taints, which are checked"),
                _ if !poolctl_planner::k8s::names::is_dns_label(name) => {
                    Some("write the flag's name without the leading dashes")
                }
                _ if value.is_empty() => Some("give it a value"),
                _ => None,
            };
            if let Some(help) = problem {
                reader.note(value.place.error("this kubelet flag cannot be set like this").help(help));
            }
            self.kubelet_args.insert(name.clone(), value.value.clone());
        }
    }
}
