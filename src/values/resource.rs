//! Which release some values are for, where a GitOps resource says so.

use std::path::PathBuf;

use poolctl_base::yaml::Node;

use super::Unresolved;

/// Whether values describe a whole cluster or one pool.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chart {
    Cluster,
    Pool,
}

impl Chart {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cluster => "kubernetes",
            Self::Pool => "kubernetes-nodes",
        }
    }

    /// The chart that a name, or the last part of a path or reference, stands for.
    pub fn named(name: &str) -> Option<Self> {
        let last = name.trim_end_matches('/').rsplit('/').next()?;
        [Self::Cluster, Self::Pool].into_iter().find(|chart| chart.name() == last)
    }
}

/// What a resource says about its release.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    pub release: Node,
    pub namespace: Node,
    /// The built-in chart that it names.
    pub chart: Option<Chart>,
    /// It is one of Cozystack's own resources, which its API turns into a HelmRelease.
    pub is_application: bool,
    /// Its own chart, where that is at hand.
    pub files: Option<ChartFiles>,
    /// What is done to its objects after they are rendered, each as the fields of a kustomization.
    pub post_renderers: Vec<Node>,
    pub unresolved: Vec<Unresolved>,
}

/// A chart's folder or archive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChartFiles {
    pub path: PathBuf,
    /// It is in the user's cache, and so the same at every revision.
    pub is_pulled: bool,
    /// The chart's files that take the place of its `values.yaml`.
    pub values_files: Vec<String>,
    pub may_lack_values_files: bool,
}

impl Resource {
    pub fn new(release: Node, namespace: Node) -> Self {
        Self { release, namespace, ..Self::default() }
    }

    /// Its namespace and its release's name. Resources that share them are layers of one release.
    pub fn identity(&self) -> (String, String) {
        (self.namespace.text().to_owned(), self.release.text().to_owned())
    }

    /// Adds what a later layer of the same release says.
    pub(super) fn absorb(&mut self, later: Self) {
        self.chart = self.chart.or(later.chart);
        self.is_application |= later.is_application;
        self.files = later.files.or(self.files.take());
        self.post_renderers.extend(later.post_renderers);
        self.unresolved.extend(later.unresolved);
    }
}
