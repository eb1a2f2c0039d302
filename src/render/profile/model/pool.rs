//! One worker pool, whether it comes from a cluster's group or from a release of its own.

use std::collections::{BTreeMap, HashSet};

use poolctl_planner::k8s::names;
use serde::Serialize;

use super::bootstrap::Bootstrap;
use super::capacity::Annotations;
use super::disks::Setup;
use super::health::Health;
use super::input::group::Group;
use super::input::scalars;
use super::input::{entries, filled, items};
use super::labels::{self, Labels, NodeSettings};
use super::provider::{self, Machine, Request};
use super::reader::Reader;
use super::scaling::Scaling;
use crate::render::profile::catalog::Updates;

/// A worker pool, checked and ready for the templates.
#[derive(Clone, Debug, Serialize)]
pub struct Pool {
    /// The group's name, such as `md0`.
    pub name: String,
    /// The name of its objects: the cluster's and its own.
    pub object: String,
    pub version: String,
    pub scaling: Scaling,
    pub roles: Vec<String>,
    /// Labels other than roles that Cluster API copies from each Machine to its node.
    pub machine_labels: Labels,
    /// What the autoscaler reads from the MachineDeployment.
    pub annotations: Annotations,
    pub health: Health,
    pub failure_domain: Option<String>,
    pub machine: Machine,
    pub bootstrap: Bootstrap,
    /// Every field that the group declares, so that a template can print one that needs no rule.
    values: minijinja::Value,
    #[serde(skip)]
    pub updates: Updates,
    /// The group's labels and taints as given, and those of single nodes.
    #[serde(skip)]
    pub settings: NodeSettings,
    #[serde(skip)]
    pub nodes: BTreeMap<String, NodeSettings>,
}

impl Pool {
    pub(super) fn read(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<Self> {
        let Request { group, place, .. } = *request;
        let object = object_name(request, reader);
        let scaling = Scaling::read(group, place, reader);
        let roles = roles(group, reader);
        let health = Health::read(group, reader);
        let settings = NodeSettings::read(&group.labels, &group.taints, reader);
        let routes = labels::route(&group.labels, &roles, reader);
        let nodes = single_nodes(group, reader);
        let mut machine = (provider::of(reader.profile).read)(request, reader)?;
        machine.size.overrule(group.capacity.as_deref());
        let disks = Setup::read(&machine.data_disks, group.kubelet_disk.as_ref(), reader);
        let bootstrap = Bootstrap {
            filesystems: disks.filesystems,
            has_kubelet_disk: disks.kubelet.is_some(),
            ..Bootstrap::read(request, &machine, routes.kubelet, settings.taints.clone(), reader)
        };
        let mut pool = Self {
            name: request.name.to_owned(),
            object: object?,
            version: request.common.version.clone(),
            scaling: scaling?,
            roles,
            machine_labels: routes.machine,
            annotations: Annotations::default(),
            health,
            failure_domain: filled(&group.failure_domain).map(str::to_owned),
            updates: bootstrap.updates(group, reader.profile),
            machine,
            bootstrap,
            values: minijinja::value::Serde(group).into(),
            settings,
            nodes,
        };
        if pool.scaling.autoscaled {
            pool.annotations = Annotations::new(request, &pool.scaling, &pool.machine, reader);
            // The chart says no more, and a pool that uses no extension keeps the chart's bytes.
            if !reader.profile.follows_chart() || !pool.settings.is_empty() {
                let mut size = pool.machine.size.clone();
                if let Some(disk) = disks.kubelet {
                    // Pods' ephemeral storage is on the kubelet's disk.
                    size.disk = disk.bytes;
                    size.overrule(group.capacity.as_deref());
                }
                pool.annotations.describe_node(&size, &pool.node_labels(), &pool.settings.taints);
            }
        }
        Some(pool)
    }

    /// Every label that a new node gets, by whichever way.
    fn node_labels(&self) -> Labels {
        let mut labels: Labels = self.roles.iter().map(|role| (labels::of_role(role), String::new())).collect();
        labels.extend(self.machine_labels.clone());
        labels.extend(self.bootstrap.labels.clone());
        labels
    }
}

fn single_nodes(group: &Group, reader: &mut Reader<'_>) -> BTreeMap<String, NodeSettings> {
    let mut nodes = BTreeMap::new();
    for (name, node) in entries(&group.nodes) {
        if !names::is_subdomain(name) {
            scalars::refuse::<()>(reader, &node.place, name, "a valid node name", names::NAME_RULE);
        }
        nodes.insert(name.clone(), NodeSettings::read(&node.labels, &node.taints, reader));
    }
    nodes
}

fn object_name(request: &Request<'_>, reader: &mut Reader<'_>) -> Option<String> {
    let Request { cluster, name, place, .. } = *request;
    if !names::is_subdomain(name) {
        return scalars::refuse(reader, place, name, "a valid pool name", names::NAME_RULE);
    }
    let object = format!("{cluster}-{name}");
    if object.len() > names::LABEL_LENGTH {
        let (length, most) = (object.len(), names::LABEL_LENGTH);
        let error = place.error(format!("the name {object} has {length} characters, and a label value holds {most}"));
        return reader.report(error.help("shorten the pool's name"));
    }
    if poolctl_base::yaml::resolve(&object).is_some() {
        return scalars::refuse(reader, place, &object, "a usable name", "YAML reads it as a number: rename the pool");
    }
    Some(object)
}

fn roles(group: &Group, reader: &mut Reader<'_>) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut roles = Vec::new();
    for role in items(&group.roles) {
        if seen.insert(&role.0) {
            roles.push(role.0.clone());
            continue;
        }
        let warning = role.place.warning(format!("the role {} is listed twice", role.0));
        if reader.profile.follows_chart() {
            reader.note(warning.help("it is rendered twice, as in the chart; removing one changes the hash"));
            roles.push(role.0.clone());
        } else {
            reader.note(warning.help("remove one"));
        }
    }
    roles
}
