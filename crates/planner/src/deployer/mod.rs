//! The tools that apply a release, one file each. A file names the source that it was read from.

mod application;
mod application_set;
mod giant_swarm;
mod helm;
mod helm_release;
mod k0rdent;
mod kubectl;
mod kustomization;
mod resource_set;

use std::fmt::Debug;
use std::sync::Arc;

pub use application::Application;
pub(crate) use application::has_option;
pub use application_set::ApplicationSet;
pub use giant_swarm::App;
pub use helm::Helm;
pub use helm_release::HelmRelease;
pub use k0rdent::ClusterDeployment;
pub use kubectl::Kubectl;
pub use kustomization::Kustomization;
pub use resource_set::ResourceSet;

use crate::Pruner;
use crate::k8s::{GroupKind, Object};
use crate::plan::Note;

/// What applies a release to its cluster.
pub trait Deployer: Debug + Send + Sync {
    /// The object that declares it. That knows its own release, and so what deploys the deployer.
    fn resource(&self) -> Option<&Object> {
        None
    }

    /// Whether it applies the other objects of a release when the cluster refuses one.
    fn applies_the_rest(&self) -> bool {
        true
    }

    /// Whether it lets the cluster drop a field that a schema lacks. Server-side apply and kubectl never do.
    fn drops_unknown_fields(&self) -> bool {
        false
    }

    /// The tool whose mark spares an object that leaves the release, if that is known.
    fn pruner(&self) -> Option<Pruner> {
        None
    }

    /// The cluster that it applies to, if that is not the one that it runs in.
    fn remote(&self) -> Option<Remote> {
        None
    }

    /// Whether a live object shows that this deployer applied it.
    fn tracks(&self, _live: &Object) -> bool {
        false
    }

    /// The settings that make its installation the one that it is. A change to one uninstalls, and installs again.
    fn identity(&self) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// Whether it does the same when the chart gets another name.
    fn reinstalls_for_another_chart(&self) -> bool {
        false
    }

    /// What it does with an object that its release no longer has.
    fn on_prune(&self, object: Copies<'_>) -> Fate {
        self.pruner().map_or(Fate::Deleted(None), |pruner| pruner.on_prune(object))
    }

    /// What it does with an object when it uninstalls, or when its own resource is deleted.
    fn on_removal(&self, object: Copies<'_>) -> Fate {
        self.on_prune(object)
    }

    /// What it leaves as it is in the cluster, whatever `object` says.
    fn holds(&self, _object: &Object) -> Vec<Hold> {
        Vec::new()
    }

    /// When it deletes an object in order to make it again.
    fn recreates(&self, _object: Copies<'_>) -> Recreation {
        Recreation::Never
    }

    /// Whether it uninstalls the release after an upgrade has failed.
    fn uninstalls_after_failure(&self) -> bool {
        false
    }

    /// Whether it only runs `helm template`, so that a chart sees a first install and no cluster.
    fn only_templates(&self) -> bool {
        false
    }
}

/// A cluster that a deployer reaches from another.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Remote {
    /// By the kubeconfig in this Secret or ConfigMap.
    Kubeconfig { namespace: String, name: String },
    /// By the name or the address under which Argo CD knows it.
    Registered(String),
}

/// An object as its release had it, and as it is in the cluster if that is known.
#[derive(Clone, Copy)]
pub struct Copies<'a> {
    pub stored: &'a Object,
    pub live: Option<&'a Object>,
}

/// What becomes of an object that its deployer no longer has.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// With a note if it has a mark that does not help.
    Deleted(Option<Note>),
    Kept(Note),
    Unsure(Note),
}

/// Something that keeps an object's changes from the cluster, until it is taken away.
#[derive(Clone, Debug, PartialEq)]
pub struct Hold {
    /// As a sentence names it: `spec.suspend`.
    pub by: String,
    pub extent: Extent,
}

/// What a [`Hold`] keeps from the cluster.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Everything,
    /// The field at this JSON pointer.
    Field(String),
    /// Deletions, or fields that poolctl cannot tell.
    Other,
}

/// When a deployer deletes an object in order to make it again, with the setting that has it do so.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recreation {
    Never,
    WhenRefused(&'static str),
    WhenChanged(&'static str),
    /// Whenever anything of its release changes.
    Always(&'static str),
}

pub const HELM_RELEASE: GroupKind<'_> = GroupKind::new("helm.toolkit.fluxcd.io", "HelmRelease");
pub const KUSTOMIZATION: GroupKind<'_> = GroupKind::new("kustomize.toolkit.fluxcd.io", "Kustomization");
pub const RESOURCE_SET: GroupKind<'_> = GroupKind::new("fluxcd.controlplane.io", "ResourceSet");
pub const APPLICATION: GroupKind<'_> = GroupKind::new("argoproj.io", "Application");
pub const APPLICATION_SET: GroupKind<'_> = GroupKind::new("argoproj.io", "ApplicationSet");
pub const CLUSTER_DEPLOYMENT: GroupKind<'_> = GroupKind::new("k0rdent.mirantis.com", "ClusterDeployment");
pub const APP: GroupKind<'_> = GroupKind::new("application.giantswarm.io", "App");

/// The deployer that `resource` declares. Any other resource that holds values is made into a HelmRelease.
pub fn of(resource: Object) -> Arc<dyn Deployer> {
    match resource.group_kind() {
        KUSTOMIZATION => Arc::new(Kustomization(Some(resource))),
        RESOURCE_SET => Arc::new(ResourceSet(resource)),
        APPLICATION => Arc::new(Application(resource)),
        APPLICATION_SET => Arc::new(ApplicationSet(resource)),
        CLUSTER_DEPLOYMENT => Arc::new(ClusterDeployment(resource)),
        APP => Arc::new(App(resource)),
        _ => Arc::new(HelmRelease(resource)),
    }
}

impl Copies<'_> {
    pub fn any(self, test: impl Fn(&Object) -> bool) -> bool {
        test(self.stored) || self.live.is_some_and(test)
    }
}

impl Hold {
    fn new(by: &str, extent: Extent) -> Self {
        Self { by: by.to_owned(), extent }
    }

    /// One that holds everything, if `is_on`.
    fn everything_if(is_on: bool, by: &str) -> Vec<Self> {
        Vec::from_iter(is_on.then(|| Self::new(by, Extent::Everything)))
    }
}

impl std::fmt::Display for Remote {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Kubeconfig { namespace, name } => write!(f, "{namespace}/{name}"),
            Self::Registered(name) => f.write_str(name),
        }
    }
}

fn is_on(resource: &Object, path: &str) -> bool {
    resource.at(path).as_bool() == Some(true)
}

/// Whether a label or an annotation has `value`. Flux takes either, in any case.
pub(crate) fn has_mark(object: &Object, key: &str, value: &str) -> bool {
    [object.annotation(key), object.label(key)].into_iter().flatten().any(|found| found.eq_ignore_ascii_case(value))
}

/// Whether `live` has the labels `PREFIX/name` and `PREFIX/namespace` of `resource`.
fn has_labels_of(live: &Object, prefix: &str, resource: &Object) -> bool {
    let label = |key: &str| live.label(&format!("{prefix}/{key}"));
    let namespace = label("namespace").filter(|_| !resource.namespace.is_empty());
    label("name") == Some(&resource.name) && namespace.is_none_or(|namespace| namespace == resource.namespace)
}

/// The cluster that `spec.kubeConfig` of a Flux resource names.
fn flux_remote(resource: &Object) -> Option<Remote> {
    let settings = resource.at("spec.kubeConfig");
    let name = settings.at("secretRef.name").as_str().or(settings.at("configMapRef.name").as_str())?;
    Some(Remote::Kubeconfig { namespace: resource.namespace.clone(), name: name.to_owned() })
}
