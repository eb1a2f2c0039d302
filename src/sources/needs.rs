//! What to read from a cluster, and reading it.

use std::collections::{BTreeMap, BTreeSet};

use poolctl_base::diagnostic::{self, Result};
use poolctl_planner::facts::{self, Role};
use poolctl_planner::k8s::{
    CLUSTER, CLUSTER_CLASS, DEFINITION, DEPLOYMENT, GroupKind, HEALTH_CHECK, INFRASTRUCTURE_GROUP, INSTANCE_TYPE,
    KUBEADM_TEMPLATE, MACHINE, MACHINE_POOL, MACHINE_SET, MONITOR, Object, ObjectKey, Objects, QUOTA, Reference, state,
};
use poolctl_planner::{MachineOwner, plan, providers};

use super::kubectl::{self, Kubectl};
use super::live::StateSource;
use crate::render::profile::catalog;
use crate::render::profile::model::{Target, provider};

/// What to read in each namespace, beyond Cluster API's own pool objects and what they refer to.
#[derive(Default)]
pub struct Needs {
    namespaces: BTreeMap<String, Wanted>,
    /// More kinds to list in every namespace.
    more: Vec<GroupKind<'static>>,
    /// Also the registry Secret of every kubeadm cluster on KubeVirt that is found.
    pub all_registry_secrets: bool,
    is_for_plan: bool,
    /// Objects that a plan compares only as a whole, by their namespace and kind.
    by_name: BTreeMap<(String, Kind), BTreeSet<String>>,
}

#[derive(Default)]
struct Wanted {
    kinds: BTreeSet<Kind>,
    secrets: BTreeSet<String>,
    /// The kinds of a manifest. A server that lacks one has none of its objects.
    of_manifest: BTreeSet<Kind>,
    /// The Secrets and ConfigMaps that its templates read.
    read: BTreeSet<ObjectKey>,
}

/// A kind that owns its text, as it may come from an object that was read.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Kind {
    kind: String,
    group: String,
}

impl From<GroupKind<'_>> for Kind {
    fn from(kind: GroupKind<'_>) -> Self {
        Self { kind: kind.kind.to_owned(), group: kind.group.to_owned() }
    }
}

impl Needs {
    pub fn of<'a>(targets: impl IntoIterator<Item = &'a Target>) -> Self {
        let mut needs = Self::default();
        for target in targets {
            needs.namespaces.entry(target.namespace.value.clone()).or_default().add_release(target);
        }
        needs
    }

    pub fn with(mut self, kind: GroupKind<'static>) -> Self {
        self.more.push(kind);
        self
    }

    /// What runs in `namespace`. An empty one is kubectl's to choose.
    pub fn of_namespace(namespace: &str) -> Self {
        let mut needs = Self::default();
        needs.add_namespace(namespace);
        needs
    }

    pub fn namespaces(&self) -> impl Iterator<Item = &str> {
        self.namespaces.keys().map(String::as_str)
    }

    pub fn add_namespace(&mut self, namespace: &str) {
        self.namespaces.entry(namespace.to_owned()).or_default();
    }

    /// Also reads every sort of machine owner, with its Machines and its Cluster.
    pub fn for_status(mut self) -> Self {
        for wanted in self.namespaces.values_mut() {
            wanted.of_manifest.insert(MACHINE_POOL.into());
        }
        self.with(CLUSTER).with(MACHINE)
    }

    /// Also reads what only a plan needs: every sort of machine owner, Clusters and quotas.
    pub fn for_plan(self) -> Self {
        Self { is_for_plan: true, ..self }
    }

    /// Adds what it takes to compare `objects` with their live selves.
    pub fn add_objects<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>, usual_namespace: &str) {
        for object in objects {
            let is_harmless = || facts::of(object.group_kind()).is_some_and(|facts| facts.role == Role::Harmless);
            if !object.is(MONITOR) && (!facts::bears_on_machines(object) || object.is_hook() || is_harmless()) {
                continue;
            }
            let namespace = object.namespace_or(usual_namespace);
            let wanted = self.namespaces.entry(namespace.to_owned()).or_default();
            wanted.of_manifest.insert(object.group_kind().into());
            wanted.read.extend(plan::read_by(object, namespace));
            let class_home = ["classNamespace", "classRef.namespace"]
                .iter()
                .find_map(|path| object.at("spec.topology").at(path).as_str());
            if let Some(namespace) = class_home {
                self.namespaces.entry(namespace.to_owned()).or_default().of_manifest.insert(CLUSTER_CLASS.into());
            }
        }
        if self.namespaces.is_empty() {
            self.namespaces.insert(usual_namespace.to_owned(), Wanted::default());
        }
    }

    /// Adds the live selves of `objects`, as far as the user may read them.
    pub fn add_by_name<'a>(&mut self, objects: impl IntoIterator<Item = &'a Object>, usual_namespace: &str) {
        for object in objects {
            self.by_name
                .entry((object.namespace_or(usual_namespace).to_owned(), object.group_kind().into()))
                .or_default()
                .insert(object.name.clone());
        }
    }

    /// Reads it all. Any failure is an error: taken for an empty cluster, it would lose templates.
    pub fn fetch(&self, source: &StateSource) -> Result<Vec<Object>> {
        let kubectl = &source.kubectl;
        let everywhere = self.list_everywhere(kubectl)?;
        let read = |(namespace, wanted): (&String, &Wanted)| {
            let mut found = match &everywhere {
                Some(by_namespace) => by_namespace.get(namespace).cloned().unwrap_or_default(),
                None => self.list_namespace(kubectl, namespace, wanted)?,
            };
            found.extend(self.get_named(kubectl, namespace, wanted, &found)?);
            Ok(found)
        };
        let each = kubectl::several_at_a_time(self.namespaces.iter().collect(), &source.progress, read);
        let mut all = diagnostic::all(each)?.concat();
        let get = |((namespace, kind), names): (&(String, Kind), &BTreeSet<String>)| {
            kubectl.get(namespace, &kubectl::resource(&kind.kind, &kind.group)?, &Vec::from_iter(names.iter().cloned()))
        };
        // What can't be read counts as changed.
        all.extend(
            kubectl::several_at_a_time(self.by_name.iter().collect(), &source.progress, get)
                .into_iter()
                .flatten()
                .flatten(),
        );
        if self.is_for_plan && self.namespaces.values().any(|wanted| self.has_manifest(wanted)) {
            // Only a manifest can drop a definition, and a user who may not read one is not the one to delete it.
            let names = BTreeSet::from_iter(
                all.iter()
                    .filter(|object| object.is_of_cluster_api())
                    .map(|object| format!("{}s.{}", object.kind.to_lowercase(), object.group)),
            );
            if !names.is_empty() {
                all.extend(
                    kubectl
                        .get("", "customresourcedefinition", &Vec::from_iter(names))
                        .unwrap_or_default()
                        .into_iter()
                        .filter(|object| object.is(DEFINITION)),
                );
            }
        }
        // Objects of no namespace, such as instance types.
        all.extend(everywhere.and_then(|mut by_namespace| by_namespace.remove("")).unwrap_or_default());
        if self.is_for_plan && source.providers.version(providers::CORE).is_none() {
            all.extend(installed_providers(kubectl));
        }
        Ok(all)
    }

    /// The objects of all namespaces by their namespace, if several are wanted and RBAC allows it.
    fn list_everywhere(&self, kubectl: &Kubectl) -> Result<Option<BTreeMap<String, Vec<Object>>>> {
        if self.namespaces.len() < 2 {
            return Ok(None);
        }
        let mut all = Wanted::default();
        for wanted in self.namespaces.values() {
            all.kinds.extend(wanted.kinds.iter().cloned());
            all.of_manifest.extend(wanted.of_manifest.iter().cloned());
        }
        let objects = match self.list_namespace(kubectl, kubectl::EVERYWHERE, &all) {
            Err(error) if kubectl::is_forbidden(&error) => return Ok(None),
            answer => answer?,
        };
        let mut by_namespace: BTreeMap<String, Vec<Object>> = BTreeMap::new();
        for object in objects {
            by_namespace.entry(object.namespace.clone()).or_default().push(object);
        }
        Ok(Some(by_namespace))
    }

    fn list_namespace(&self, kubectl: &Kubectl, namespace: &str, wanted: &Wanted) -> Result<Vec<Object>> {
        let mut kinds = wanted.kinds.clone();
        kinds.extend([DEPLOYMENT, MACHINE_SET, HEALTH_CHECK].iter().chain(&self.more).copied().map(Kind::from));
        let mut found = list(kubectl, namespace, &kinds)?;
        let mut more = &wanted.of_manifest - &kinds;
        if self.is_for_plan {
            // Only a manifest can drop one of these, and a profile's pools need no leave to list them.
            if self.has_manifest(wanted) {
                more.extend(
                    [CLUSTER, MACHINE_POOL, MACHINE].map(Kind::from).into_iter().filter(|kind| !kinds.contains(kind)),
                );
            }
            found.extend(advice(kubectl, namespace, &kinds | &more));
        }
        // A Cluster names a control plane or a class, and those name templates.
        loop {
            more.extend(referred_kinds(&found, &kinds));
            if more.is_empty() {
                break;
            }
            found.extend(list_served(kubectl, namespace, &more)?);
            kinds.append(&mut more);
        }
        Ok(found)
    }

    /// Whether what is read may be compared with a whole manifest, and not only with a profile's pools.
    fn has_manifest(&self, wanted: &Wanted) -> bool {
        !wanted.of_manifest.is_empty() || self.more.contains(&CLUSTER)
    }

    /// The objects that are wanted by name, given what was `listed` in the namespace.
    fn get_named(&self, kubectl: &Kubectl, namespace: &str, wanted: &Wanted, listed: &[Object]) -> Result<Vec<Object>> {
        let mut found = Vec::new();
        // These only make a plan more exact, so a user who may not read them goes without.
        for kind in ["Secret", "ConfigMap"] {
            let names: Vec<String> =
                wanted.read.iter().filter(|key| key.kind == kind).map(|key| key.name.clone()).collect();
            if self.is_for_plan && !names.is_empty() {
                found.extend(kubectl.get(namespace, &kind.to_lowercase(), &names).unwrap_or_default());
            }
        }
        // Only a manifest can drop a Namespace, and a user who may not read one is not the one to delete it.
        if self.is_for_plan && self.has_manifest(wanted) && !namespace.is_empty() {
            found.extend(kubectl.get("", "namespace", &[namespace.to_owned()]).unwrap_or_default());
        }
        let mut secrets = wanted.secrets.clone();
        if self.all_registry_secrets {
            secrets.extend(listed.iter().filter_map(registry_secret));
        }
        if !secrets.is_empty() {
            found.extend(kubectl.get(namespace, "secret", &Vec::from_iter(secrets))?);
        }
        Ok(found)
    }
}

impl Wanted {
    fn add_release(&mut self, target: &Target) {
        let profile = target.profile;
        let machine = GroupKind::new(INFRASTRUCTURE_GROUP, provider::of(profile).kind);
        let bootstrap = profile.bootstrap.kind.template_kind();
        self.kinds.extend([machine.into(), bootstrap.into()]);
        if profile.monitors {
            self.kinds.extend([MONITOR.into(), INSTANCE_TYPE.into()]);
        }
        if profile.bootstrap.registry_secret {
            let cluster = match target.values.get("cluster").as_str() {
                Some(short) => format!("{}{short}", profile.cluster_prefix()),
                None => target.release.value.clone(),
            };
            self.secrets.insert(state::containerd_secret(&cluster));
        }
    }
}

fn list(kubectl: &Kubectl, namespace: &str, kinds: &BTreeSet<Kind>) -> Result<Vec<Object>> {
    if kinds.is_empty() {
        return Ok(Vec::new());
    }
    let resources = diagnostic::all(kinds.iter().map(|kind| kubectl::resource(&kind.kind, &kind.group)))?;
    kubectl.list_with_managers(namespace, &resources)
}

/// What clusterctl or the Cluster API Operator has installed. Without it, a plan holds for every version.
fn installed_providers(kubectl: &Kubectl) -> Vec<Object> {
    for kinds in providers::INVENTORIES {
        let mut found =
            list(kubectl, kubectl::EVERYWHERE, &kinds.iter().copied().map(Kind::from).collect()).unwrap_or_default();
        found.retain(|object| kinds.contains(&object.group_kind()));
        if !found.is_empty() {
            return found;
        }
    }
    Vec::new()
}

/// As [`list`], but a kind that the server doesn't have has no objects.
fn list_served(kubectl: &Kubectl, namespace: &str, kinds: &BTreeSet<Kind>) -> Result<Vec<Object>> {
    match list(kubectl, namespace, kinds) {
        Err(error) if kubectl::is_not_served(&error) => {}
        answer => return answer,
    }
    if kinds.len() == 1 {
        return Ok(Vec::new());
    }
    let each = kinds.iter().map(|kind| list_served(kubectl, namespace, &BTreeSet::from([kind.clone()])));
    Ok(diagnostic::all(each)?.concat())
}

/// What makes a plan more exact and can hide no lost machine, so that a user who may not read it goes without.
fn advice(kubectl: &Kubectl, namespace: &str, listed: BTreeSet<Kind>) -> Vec<Object> {
    let try_list = |kinds: BTreeSet<Kind>| list(kubectl, namespace, &kinds).unwrap_or_default();
    let mut found = try_list([QUOTA.into()].into());
    if !listed.contains(&CLUSTER.into()) {
        // The version of the pools' control plane.
        let clusters = try_list([CLUSTER.into()].into());
        let planes = clusters.iter().filter_map(|cluster| Reference::at(cluster, "spec.controlPlaneRef"));
        found.extend(try_list(planes.map(|plane| plane.group_kind().into()).collect()));
        found.extend(clusters);
    }
    found
}

/// The kinds that the objects of `found` refer to, apart from those that were `listed`.
fn referred_kinds(found: &[Object], listed: &BTreeSet<Kind>) -> BTreeSet<Kind> {
    let objects = Objects::new(found.to_vec());
    let owners = poolctl_planner::running_owners(&objects, "");
    let mut references: Vec<Reference<'_>> =
        owners.values().flat_map(MachineOwner::links).map(|link| link.reference).collect();
    let mut kinds = BTreeSet::new();
    for object in found {
        if object.is(MACHINE_SET) {
            references.extend(Reference::both(object));
        } else if object.is(CLUSTER) && listed.contains(&CLUSTER.into()) {
            references.extend(Reference::of_cluster(object));
            if object.at("spec").has("topology") {
                kinds.insert(CLUSTER_CLASS.into());
            }
        } else if object.is(CLUSTER_CLASS) {
            kinds.extend(plan::templates_of_class(object).iter().map(|key| key.group_kind().into()));
        }
    }
    kinds.extend(references.into_iter().map(|reference| reference.group_kind().into()));
    &kinds - listed
}

/// The name of the Secret with a pool's registry settings, if it is a kubeadm pool on KubeVirt.
fn registry_secret(pool: &Object) -> Option<String> {
    let kinds: Vec<&str> = Reference::both(pool).map(|reference| reference.kind).collect();
    if kinds != [provider::of(catalog::default()).kind, KUBEADM_TEMPLATE.kind] {
        return None;
    }
    Some(state::containerd_secret(pool.at("spec.clusterName").text()))
}
