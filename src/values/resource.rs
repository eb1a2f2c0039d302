//! Which release some values are for, where a GitOps resource says so.

use std::path::PathBuf;

use poolctl_base::yaml::Node;

use super::Unresolved;

/// What a HelmRelease, an Application or one of Cozystack's resources says about its release.
#[derive(Clone, Debug, Default)]
pub struct Resource {
    pub release: Node,
    pub namespace: Node,
    /// The name of the built-in chart that stands in for its own.
    pub chart: Option<&'static str>,
    /// It is one of Cozystack's own resources, which its API turns into a HelmRelease.
    pub is_application: bool,
    /// Its own chart, where that is at hand.
    pub files: Option<ChartFiles>,
    /// What is done to its objects after they are rendered, each as the fields of a kustomization.
    pub post_renderers: Vec<Node>,
    pub unresolved: Vec<Unresolved>,
    pub view: ChartView,
    /// All its values without the later documents of its files, if there are such. Helm 3 reads only the first.
    pub in_helm_3: Option<Node>,
}

/// What a resource tells its chart, beside values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChartView {
    pub kube_version: String,
    pub api_versions: Vec<String>,
    pub skips_schema: bool,
    /// The chart's version ends in the commit, so that every commit is an upgrade.
    pub follows_commits: bool,
    /// The chart's version ends in a digest or a number that changes with the chart.
    pub has_version_suffix: bool,
    /// An upgrade keeps the values that are no longer given.
    pub preserves_values: bool,
}

/// Where a chart is on disk: a folder or an archive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ChartFiles {
    pub path: PathBuf,
    /// It is in the user's cache, and so the same at every revision.
    pub is_pulled: bool,
    /// The range of versions that the resource names, if it names no exact one.
    pub range: Option<String>,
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
        self.view = later.view;
    }
}
