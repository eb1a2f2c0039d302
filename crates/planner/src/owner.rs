//! Whatever has machines, in one shape whatever its kind and API version.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use poolctl_base::diagnostic::Result;

use super::facts::{self, Role};
use super::health_checks::HealthChecks;
use super::plan::topology;
use super::{Maker, Snapshot, eks_anywhere};
use crate::k8s::{
    CLUSTER, CONTROL_PLANE_GROUP, DEPLOYMENT, MACHINE, MACHINE_POOL, MACHINE_SET, Object, ObjectKey, Objects,
    Reference, keys,
};

/// What a row of a plan is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct OwnerId {
    pub namespace: String,
    pub name: String,
    pub kind: String,
}

impl OwnerId {
    pub fn of(object: &Object, usual_namespace: &str) -> Self {
        let namespace = object.namespace_or(usual_namespace).to_owned();
        Self { namespace, name: object.name.clone(), kind: object.kind.clone() }
    }
}

/// The machine owners of one side.
pub type Owners<'a> = BTreeMap<OwnerId, MachineOwner<'a>>;

/// The sorts of machine owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Deployment,
    Pool,
    /// A MachineSet that no MachineDeployment owns.
    Set,
    /// A Machine that nothing owns.
    Machine,
    ControlPlane,
}

/// A reference, and the object that it leads to if that is on the same side.
#[derive(Clone, Copy, Debug)]
pub struct Link<'a> {
    pub reference: Reference<'a>,
    pub object: Option<&'a Object>,
}

/// An object that has machines, with the templates that it makes them from.
#[derive(Clone, Copy, Debug)]
pub struct MachineOwner<'a> {
    pub object: &'a Object,
    pub sort: Sort,
    pub namespace: &'a str,
    /// The name of its Cluster; empty if that is not known.
    pub cluster: &'a str,
    pub infrastructure: Option<Link<'a>>,
    pub bootstrap: Option<Link<'a>>,
    pub health_check: Option<&'a Object>,
    pub monitor: Option<&'a Object>,
    pub maker: Option<&'a Maker>,
}

impl Sort {
    /// Where the spec of its Machines stands.
    pub fn machine_spec(self) -> &'static str {
        match self {
            Self::Deployment | Self::Pool | Self::Set => "spec.template.spec",
            Self::Machine | Self::ControlPlane => "spec",
        }
    }

    /// What `object` is, if it owns machines in its own right.
    fn of(object: &Object, objects: &Objects, namespace: &str) -> Option<Self> {
        let sort = match object.group_kind() {
            DEPLOYMENT => Self::Deployment,
            MACHINE_POOL => Self::Pool,
            MACHINE_SET if !has_parent(object, objects, namespace) => Self::Set,
            MACHINE if !has_parent(object, objects, namespace) => Self::Machine,
            _ if is_control_plane_with_machines(object) => Self::ControlPlane,
            _ => return None,
        };
        if object.is_hook() { None } else { Some(sort) }
    }
}

/// Whether a MachineSet or a Machine was made by another machine owner.
fn has_parent(object: &Object, objects: &Objects, namespace: &str) -> bool {
    let mut parents = object.at("metadata.ownerReferences").items().iter();
    if parents.any(|parent| parent.get("kind").text() != CLUSTER.kind) {
        return true;
    }
    let by_label = object
        .deployment_name()
        .is_some_and(|name| object.is_from_server() || objects.find(DEPLOYMENT, namespace, name).is_some());
    by_label || (object.is(MACHINE) && keys::MACHINE_PARENTS.iter().any(|key| object.label(key).is_some()))
}

fn is_control_plane_with_machines(object: &Object) -> bool {
    if object.group != CONTROL_PLANE_GROUP || object.kind.ends_with("Template") {
        return false;
    }
    match facts::of(object.group_kind()) {
        Some(facts) => facts.role == Role::ControlPlane,
        None => Reference::of_control_plane(object).is_some(),
    }
}

impl<'a> MachineOwner<'a> {
    pub fn machine_template(&self) -> Option<&'a Object> {
        self.infrastructure?.object
    }

    pub fn bootstrap_template(&self) -> Option<&'a Object> {
        self.bootstrap?.object
    }

    pub fn links(&self) -> impl Iterator<Item = Link<'a>> + use<'a> {
        [self.infrastructure, self.bootstrap].into_iter().flatten()
    }

    /// The Kubernetes version of its machines.
    pub fn version(&self) -> &'a str {
        self.object.at(self.sort.machine_spec()).get("version").text()
    }
}

impl Snapshot {
    /// Fails where an object is too malformed to tell which machine owners it has. Call it before a plan.
    pub fn check(&self) -> Result<()> {
        eks_anywhere::check(&self.objects)
    }

    /// Its machine owners, each with its companions.
    pub fn owners(&self) -> Owners<'_> {
        let mut owners = owners(&self.objects, &self.namespace);
        for (id, owner) in &mut owners {
            if let Some(companions) = self.companions.get(&(id.namespace.clone(), id.name.clone())) {
                owner.monitor = companions.monitor.as_ref();
                owner.maker = companions.maker.as_ref();
            }
        }
        owners
    }
}

/// Every machine owner that `objects` give a row, those of topologies, EKS Anywhere and Rancher too.
pub fn owner_ids(objects: &Objects, usual_namespace: &str) -> BTreeSet<OwnerId> {
    let mut ids: BTreeSet<OwnerId> = owners(objects, usual_namespace).into_keys().collect();
    for cluster in objects.iter().filter(|object| object.is(CLUSTER)) {
        ids.extend(topology::owner_ids(cluster, objects, usual_namespace));
    }
    ids.extend(eks_anywhere::groups(objects).into_keys());
    ids.extend(crate::rancher::pools(objects, usual_namespace).into_keys());
    ids
}

/// The machine owners among `objects`, without their companions.
pub fn owners<'a>(objects: &'a Objects, usual_namespace: &'a str) -> Owners<'a> {
    let mut owners = running_owners(objects, usual_namespace);
    // A topology's objects are made by a controller, and its rows come from the Cluster.
    owners.retain(|_, owner| {
        let cluster = objects.find(CLUSTER, owner.namespace, owner.cluster);
        let has_topology = cluster.is_some_and(|cluster| !cluster.at("spec.topology").is_empty());
        owner.object.label(keys::TOPOLOGY_OWNED).is_none() || !(has_topology || owner.object.is_from_server())
    });
    owners
}

/// As [`owners`], with those that a topology made.
pub fn running_owners<'a>(objects: &'a Objects, usual_namespace: &'a str) -> Owners<'a> {
    let checks = HealthChecks::new(objects, usual_namespace);
    let mut clusters_by_part: HashMap<ObjectKey, &str> = HashMap::new();
    for cluster in objects.iter().filter(|object| object.is(CLUSTER)) {
        for part in Reference::of_cluster(cluster) {
            clusters_by_part.insert(part.key(cluster.namespace_or(usual_namespace)), &cluster.name);
        }
    }
    let mut owners = Owners::new();
    for object in objects.iter() {
        let namespace = object.namespace_or(usual_namespace);
        let Some(sort) = Sort::of(object, objects, namespace) else { continue };
        let link = |reference: Option<Reference<'a>>| {
            reference.map(|reference| Link { reference, object: reference.find(objects, namespace) })
        };
        let at = |field: &str| Reference::at(object, &format!("{}.{field}", sort.machine_spec()));
        let named_cluster = object.at("spec.clusterName").as_str().or(object.label(keys::CLUSTER_NAME));
        let owner = MachineOwner {
            object,
            sort,
            namespace,
            cluster: named_cluster
                .or_else(|| clusters_by_part.get(&object.key_in(namespace)).copied())
                .unwrap_or_default(),
            infrastructure: link(Reference::of_control_plane(object).or_else(|| at("infrastructureRef"))),
            bootstrap: link(at("bootstrap.configRef")),
            health_check: if sort == Sort::Deployment { checks.of(object, namespace) } else { None },
            monitor: None,
            maker: None,
        };
        owners.insert(OwnerId::of(object, namespace), owner);
    }
    owners
}
