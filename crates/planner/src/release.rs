//! What is deployed as one thing.

use std::sync::Arc;

use crate::deployer::{Deployer, Remote};
use crate::k8s::Object;

/// One thing that is deployed, whatever renders it: a Helm release, a folder of Flux or Argo CD, or a manifest.
#[derive(Clone, Debug)]
pub struct Release {
    pub id: ReleaseId,
    pub form: Form,
    pub deployer: Arc<dyn Deployer>,
    /// The kubeconfig context of its management cluster, if it names one.
    pub context: Option<String>,
    /// The name in its chart's `Chart.yaml`, once that has been read.
    pub chart: Option<String>,
}

/// The name and namespace of a release. Either is empty if nothing names it.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ReleaseId {
    pub namespace: String,
    pub name: String,
}

/// What a release is made from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// Values, which a chart or a profile renders. It has Helm's name for it.
    Values,
    /// Objects, which are applied as they are. It is named after its deployer's resource, if there is one.
    Objects,
}

impl Release {
    pub fn new(id: ReleaseId, form: Form, deployer: Arc<dyn Deployer>) -> Self {
        Self { id, form, deployer, context: None, chart: None }
    }

    /// The release that holds its deployer's resource.
    pub fn parent(&self) -> Option<&Self> {
        self.deployer.resource()?.release.as_deref()
    }

    /// The resource of its deployer, then that of the deployer which applies that one, and so on.
    pub fn resources(&self) -> impl Iterator<Item = &Object> {
        std::iter::successors(Some(self), |release| release.parent()).filter_map(|release| release.deployer.resource())
    }

    /// The way from its management cluster to the cluster that it goes to. It is empty if that is the same one.
    pub fn destination(&self) -> Vec<Remote> {
        let mut way = self.parent().map(Self::destination).unwrap_or_default();
        way.extend(self.deployer.remote());
        way
    }

    /// The name that Helm knows it by.
    pub fn helm_name(&self) -> Option<&str> {
        (self.form == Form::Values).then_some(&self.id.name)
    }
}

impl ReleaseId {
    pub fn new(namespace: &str, name: &str) -> Self {
        Self { namespace: namespace.to_owned(), name: name.to_owned() }
    }
}
