//! The sets of machines that a cluster file describes, each with every setting that can bear on it.

use std::collections::{BTreeMap, HashSet};

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::{FieldPath, Node, Segment};
use serde::Deserialize;

use super::{GROUP, NAMESPACE};
use crate::OwnerId;
use crate::facts::Size;
use crate::k8s::quantity::{GI, MI};
use crate::k8s::{GroupKind, Object, ObjectKey, Objects};

const CLUSTER: GroupKind<'_> = GroupKind::new(GROUP, "Cluster");
const WORKERS: &str = "workerNodeGroupConfigurations";
const CONTROL_PLANE: &str = "controlPlaneConfiguration";
const ETCD: &str = "externalEtcdConfiguration";

/// The groups of one side, each under the name of its row.
pub type MachineGroups<'a> = BTreeMap<OwnerId, MachineGroup<'a>>;

/// What the machines of a group are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum GroupRole {
    Workers,
    ControlPlane,
    Etcd,
}

/// A worker group, a control plane, or external etcd.
pub struct MachineGroup<'a> {
    pub role: GroupRole,
    /// A worker group's name; empty for the others.
    pub name: String,
    pub cluster: &'a Object,
    /// Its entry in the cluster, and where that stands.
    pub entry: &'a Node,
    pub(super) path: FieldPath,
    /// Its machine config, if the input has that.
    machine: Option<&'a Object>,
    objects: &'a Objects,
}

/// How many machines a group has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroupCount {
    Fixed(u32),
    Autoscaled { min: u32, max: u32 },
}

impl GroupCount {
    pub fn fewest(self) -> u32 {
        let (Self::Fixed(count) | Self::Autoscaled { min: count, .. }) = self;
        count
    }

    pub fn most(self) -> u32 {
        let (Self::Fixed(count) | Self::Autoscaled { max: count, .. }) = self;
        count
    }
}

/// Settings that bear on a group, and where they are written.
pub(super) struct Section {
    /// Empty where the input lacks the object.
    pub object: ObjectKey,
    pub path: FieldPath,
    pub settings: Node,
}

/// The groups of every cluster among `objects`.
pub fn groups(objects: &Objects) -> MachineGroups<'_> {
    let clusters = objects.iter().filter(|object| object.is(CLUSTER) && !object.is_hook());
    clusters.flat_map(|cluster| groups_of(cluster, objects)).map(|group| (group.id(), group)).collect()
}

fn groups_of<'a>(cluster: &'a Object, objects: &'a Objects) -> Vec<MachineGroup<'a>> {
    let at = |field| FieldPath::of("spec").with(key(field));
    let mut groups = vec![MachineGroup::new(GroupRole::ControlPlane, "", at(CONTROL_PLANE), cluster, objects)];
    if !cluster.at("spec").get(ETCD).is_null() {
        groups.push(MachineGroup::new(GroupRole::Etcd, "", at(ETCD), cluster, objects));
    }
    for (index, entry) in cluster.at("spec").get(WORKERS).items().iter().enumerate() {
        let name = match entry.get("name").text() {
            "" if index == 0 => "md-0",
            name => name,
        };
        groups.push(MachineGroup::new(
            GroupRole::Workers,
            name,
            at(WORKERS).with(Segment::Index(index)),
            cluster,
            objects,
        ));
    }
    groups
}

/// Fails for a cluster among `objects` whose groups cannot be told.
pub fn check(objects: &Objects) -> Result<()> {
    let mut ids = HashSet::new();
    let own = objects.iter().filter(|object| object.group == GROUP);
    for cluster in own.filter(|object| object.is(CLUSTER) || object.at("spec").has(WORKERS)) {
        check_cluster(cluster)?;
        for group in groups_of(cluster, objects) {
            group.check()?;
            if !ids.insert(group.id()) {
                let message = format!("{} is there twice", text::brief(&group.id().name));
                return Err(fault(&message, &group.path, group.entry, "give each group and cluster its own name"));
            }
        }
    }
    Ok(())
}

fn key(name: &str) -> Segment {
    Segment::Key(name.to_owned())
}

fn fault(message: &str, path: &FieldPath, node: &Node, help: &str) -> poolctl_base::diagnostic::Error {
    Diagnostic::error(message).key(path.to_string()).at(node.span()).help(help).into()
}

fn number(node: &Node) -> Option<u32> {
    node.as_i64().and_then(|number| u32::try_from(number).ok())
}

fn follow<'a>(reference: &Node, cluster: &Object, objects: &'a Objects) -> Option<&'a Object> {
    let kind = GroupKind::new(GROUP, reference.get("kind").text());
    let namespace = cluster.namespace_or("default");
    let is_it = |object: &&Object| {
        object.is(kind) && object.name == reference.get("name").text() && object.namespace_or("default") == namespace
    };
    objects.iter().find(is_it)
}

impl<'a> MachineGroup<'a> {
    fn new(role: GroupRole, name: &str, path: FieldPath, cluster: &'a Object, objects: &'a Objects) -> Self {
        let entry = path.get(cluster.data());
        let machine = follow(entry.get("machineGroupRef"), cluster, objects);
        Self { role, name: name.to_owned(), cluster, entry, path, machine, objects }
    }

    fn check(&self) -> Result<()> {
        if self.role == GroupRole::Workers && self.name.is_empty() {
            return Err(fault("only the first group may have no name", &self.path, self.entry, "add `name`"));
        }
        for field in ["count", "autoscalingConfiguration.minCount", "autoscalingConfiguration.maxCount"] {
            let node = self.entry.at(field);
            if !node.is_null() && number(node).is_none() {
                return Err(fault(
                    "this is not a count",
                    &self.path.join(&FieldPath::of(field)),
                    node,
                    "write a whole number from 0 up",
                ));
            }
        }
        if let GroupCount::Autoscaled { min, max } = self.count()
            && min > max
        {
            let message = format!("minCount ({min}) is above maxCount ({max})");
            return Err(fault(&message, &self.path, self.entry, "lower the first or raise the second"));
        }
        Ok(())
    }

    /// The Cluster API object that EKS Anywhere makes for it.
    pub fn id(&self) -> OwnerId {
        let cluster = &self.cluster.name;
        let (kind, name) = match self.role {
            GroupRole::Workers => ("MachineDeployment", format!("{cluster}-{}", self.name)),
            GroupRole::ControlPlane => ("KubeadmControlPlane", cluster.clone()),
            GroupRole::Etcd => ("EtcdadmCluster", format!("{cluster}-etcd")),
        };
        OwnerId { namespace: NAMESPACE.to_owned(), name, kind: kind.to_owned() }
    }

    /// Such as `VSphere`, from the kind of the cluster's datacenter.
    pub(super) fn provider(&self) -> &'a str {
        self.cluster.at("spec.datacenterRef.kind").text().trim_end_matches("DatacenterConfig")
    }

    pub fn machine_config(&self) -> &'a str {
        self.entry.at("machineGroupRef.name").text()
    }

    pub fn count(&self) -> GroupCount {
        let bounds = self.entry.get("autoscalingConfiguration");
        if bounds.is_null() {
            return GroupCount::Fixed(number(self.entry.get("count")).unwrap_or(1));
        }
        let bound = |key| number(bounds.get(key)).unwrap_or(0);
        GroupCount::Autoscaled { min: bound("minCount"), max: bound("maxCount") }
    }

    /// Only a vSphere machine config states its size.
    pub fn size(&self) -> Size {
        let machine = self.machine_settings();
        let amount = |key, unit: f64| machine.get(key).as_f64().map(|amount| amount * unit);
        Size {
            cpus: amount("numCPUs", 1.0),
            memory: amount("memoryMiB", MI),
            disk: amount("diskGiB", GI),
            ..Size::default()
        }
    }

    /// The machine config's spec as EKS Anywhere completes it without asking the provider.
    fn machine_settings(&self) -> Node {
        let Some(machine) = self.machine else { return Node::default() };
        let mut spec = machine.at("spec").clone();
        if machine.kind == "VSphereMachineConfig" {
            complete(spec.entry("numCPUs"), 2, 1);
            complete(spec.entry("memoryMiB"), 8192, 2048);
            if number(spec.get("diskGiB")).is_some_and(|size| size > 0) {
                complete(spec.entry("diskGiB"), 20, 20);
            }
            if spec.get("osFamily").text().is_empty() {
                spec.set("osFamily", "bottlerocket");
            }
        }
        spec
    }

    /// Its Kubernetes version: its own, or the cluster's.
    pub(super) fn version(&self) -> Section {
        let own = self.path.with(key("kubernetesVersion"));
        let path = if own.get(self.cluster.data()).is_null() { FieldPath::of("spec.kubernetesVersion") } else { own };
        Section { object: self.cluster.key_in(""), settings: path.get(self.cluster.data()).clone(), path }
    }

    /// Every other setting, under the names by which the rules know the parts.
    pub(super) fn parts(&self) -> BTreeMap<String, Section> {
        let of_cluster = |path: &FieldPath, without: &[&str]| {
            let mut settings = path.get(self.cluster.data()).clone();
            settings.make_map().retain(|key, _| !without.contains(&key.as_str()));
            Section { object: self.cluster.key_in(""), path: path.clone(), settings }
        };
        let of_object = |object: Option<&Object>, settings| Section {
            object: object.map(|object| object.key_in("")).unwrap_or_default(),
            path: FieldPath::of("spec"),
            settings,
        };
        let referred = |reference| {
            let object = follow(reference, self.cluster, self.objects);
            of_object(object, object.map(|object| object.at("spec").clone()).unwrap_or_default())
        };
        let mut parts = BTreeMap::from([
            ("own".to_owned(), of_cluster(&self.path, &["name", "kubernetesVersion"])),
            (
                "cluster".to_owned(),
                of_cluster(&FieldPath::of("spec"), &[WORKERS, CONTROL_PLANE, ETCD, "kubernetesVersion"]),
            ),
            ("machine".to_owned(), of_object(self.machine, self.machine_settings())),
            ("datacenter".to_owned(), referred(self.cluster.at("spec.datacenterRef"))),
        ]);
        if self.role == GroupRole::ControlPlane {
            for reference in self.cluster.at("spec.identityProviderRefs").items() {
                parts.insert(reference.get("kind").text().to_owned(), referred(reference));
            }
        }
        parts
    }
}

/// Gives a size its default where it is unset, and raises it to the least that is allowed.
fn complete(size: &mut Node, usual: i64, least: i64) {
    let completed = match size.as_i64() {
        Some(given) if given > 0 => given.max(least),
        None if !size.is_null() => return,
        _ => usual,
    };
    *size = Node { origin: size.origin.take(), ..completed.into() };
}

/// A slip in any of these would make every group of the cluster seem to go.
fn check_cluster(cluster: &Object) -> Result<()> {
    let kind = cluster.at("kind").span();
    if !cluster.is(CLUSTER) {
        return Err(Diagnostic::error(format!("only a Cluster has {WORKERS}")).key("kind").at(kind).into());
    }
    if cluster.name.is_empty() {
        return Err(Diagnostic::error("this Cluster has no name").key("metadata.name").at(kind).into());
    }
    let workers = cluster.at("spec").get(WORKERS);
    if workers.items().is_empty() {
        let error = Diagnostic::error(format!("{} has no list of {WORKERS}", cluster.title()));
        let place = workers.span().or(cluster.at("metadata.name").span());
        return Err(error.at(place).help("a cluster needs one group or more").into());
    }
    Ok(())
}
