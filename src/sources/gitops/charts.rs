//! From the name of a release's chart to what renders it, if anything does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;
use poolctl_base::source::SourceKind;
use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::support;
use crate::render::profile::Chart;
use crate::render::profile::catalog;
use crate::sources::disk::Disk;
use crate::sources::pull;
use crate::values::{ChartFiles, Unresolved};

/// Keys that charts of machines have, in lower case.
const MACHINE_KEYS: [&str; 14] = [
    "nodegroups",
    "nodepools",
    "machinedeployments",
    "machinepools",
    "machinetemplate",
    "machinehealthcheck",
    "workerpools",
    "workergroups",
    "workersnumber",
    "controlplanenumber",
    "controlplaneendpoint",
    "kubeadmconfigspec",
    "clusternetwork",
    "machineimageid",
];
/// With `cluster`, each of these words in a chart's name says that it makes one.
const PROVIDERS: [&str; 19] = [
    "aws",
    "eks",
    "azure",
    "aks",
    "gcp",
    "gke",
    "openstack",
    "vsphere",
    "kubevirt",
    "cloudstack",
    "docker",
    "proxmox",
    "hetzner",
    "metal3",
    "talos",
    "rke2",
    "k3s",
    "k0s",
    "workload",
];

/// Where charts may be found.
#[derive(Clone, Debug, Default)]
pub struct ChartSources {
    /// By `NAME@VERSION`, or by `NAME` for any version.
    pub on_disk: BTreeMap<String, PathBuf>,
    /// Whether Helm may fetch the others.
    pub may_pull: bool,
    /// The profile that the user names.
    pub profile: Option<String>,
    /// The user names a chart, which is used whatever a resource says.
    pub is_overridden: bool,
}

/// A chart as a resource names it.
#[derive(Default)]
pub struct ChartReference {
    /// Its name, or its path in a git repository.
    pub name: String,
    /// A version or a range of them; empty if there is none.
    pub version: String,
    /// The URL of the Helm or OCI repository that has it.
    pub repository: Option<String>,
    /// Its folder, if it is in this repository.
    pub folder: Option<PathBuf>,
    /// Everything else that decides which files it has, such as its source's revision.
    pub source: Node,
    /// Its files that take the place of its `values.yaml`.
    pub values_files: Vec<String>,
    pub may_lack_values_files: bool,
    /// Where it is named.
    pub node: Node,
}

pub enum Choice {
    /// `is_exact` says that they are known to be of the version that was named.
    Files { files: ChartFiles, is_exact: bool },
    /// The built-in profile stands in for it.
    Profile(Option<Chart>),
    /// It may make machines, and there is no telling how.
    Missing,
    /// It has nothing to do with machines.
    Unrelated,
}

impl ChartReference {
    fn short_name(&self) -> &str {
        self.name.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    /// Cozystack's own releases name an artifact, as in `cozystack-kubernetes-application-kubevirt-kubernetes`.
    fn built_in(&self) -> Option<Chart> {
        let is_artifact = |chart: &Chart| {
            self.name.starts_with(&format!("cozystack-{}-application-", chart.name()))
                && self.name.ends_with(chart.name())
        };
        Chart::named(&self.name).or_else(|| [Chart::Cluster, Chart::Pool].into_iter().find(is_artifact))
    }

    /// For a chart that isn't read: it may differ between two sides.
    pub fn unresolved(&self) -> Unresolved {
        let title = text::brief(format!("{} {}", self.name, self.version).trim_end());
        let key = if self.version.is_empty() {
            self.short_name().to_owned()
        } else {
            format!("{}@{}", self.short_name(), self.version)
        };
        let help = format!("add `{}: PATH` under `charts` in poolctl.yaml, or pass --pull", text::brief(&key));
        let fingerprint = support::fingerprint(&self.source) + &self.values_files.join("\n");
        Unresolved::new(format!("the chart {title}"), fingerprint).about("chart").at(&self.node).help(help)
    }

    /// Whether it is a chart of ours by its name, or has none to go by.
    pub fn is_built_in(&self) -> bool {
        self.name.is_empty() || self.built_in().is_some()
    }
}

impl ChartSources {
    /// The chart `name`, if it is listed without a version.
    pub(super) fn for_any_version(&self, name: &str) -> Option<ChartFiles> {
        self.on_disk.get(name).map(|path| ChartFiles { path: path.clone(), ..ChartFiles::default() })
    }

    /// Whether the profile in use is a fair guess at `chart`: it is of that version, or the chart names none.
    pub(super) fn profile_is_like(&self, chart: &ChartReference, values: &Node) -> bool {
        let profile = self.profile.as_deref().or(values.at("poolctl.profile").as_str()).unwrap_or(catalog::DEFAULT);
        let is_open = matches!(chart.version.as_str(), "" | "*") || chart.version.contains("0.0.0");
        let is_same = is_open || profile.ends_with(&format!("-{}", chart.version.trim_start_matches('v')));
        is_same && chart.values_files.iter().all(|file| file == "values.yaml")
    }

    /// What renders `chart` for the release `release` with `values`.
    pub(super) fn choose(&self, chart: &ChartReference, release: &str, values: &Node, disk: &Disk) -> Result<Choice> {
        let built_in = chart.built_in();
        let files = |path: &PathBuf| ChartFiles {
            path: path.clone(),
            is_pulled: false,
            values_files: chart.values_files.clone(),
            may_lack_values_files: chart.may_lack_values_files,
        };
        for name in [chart.name.as_str(), chart.short_name()].into_iter().chain(built_in.map(Chart::name)) {
            if let Some(path) = self.on_disk.get(&format!("{name}@{}", chart.version)) {
                return Ok(Choice::Files { files: files(path), is_exact: true });
            }
            if let Some(path) = self.on_disk.get(name) {
                return Ok(Choice::Files { files: files(path), is_exact: false });
            }
        }
        let is_ours = built_in.is_some() || suits_profile(chart, release, values);
        let is_telling = is_ours || name_tells(chart.short_name()) || values_tell(values, 3);
        if let Some(folder) = &chart.folder {
            let is_related = is_telling || mentions_cluster_api(folder, disk)?;
            return Ok(if is_related {
                Choice::Files { files: files(folder), is_exact: false }
            } else {
                Choice::Unrelated
            });
        }
        if !is_telling {
            return Ok(Choice::Unrelated);
        }
        if let Some(repository) = &chart.repository
            && self.may_pull
        {
            let path = pull::chart(repository, &chart.name, &chart.version)?;
            return Ok(Choice::Files { files: ChartFiles { is_pulled: true, ..files(&path) }, is_exact: true });
        }
        Ok(if is_ours { Choice::Profile(built_in) } else { Choice::Missing })
    }
}

/// Whether a release of a chart with another name still has the values of ours.
fn suits_profile(chart: &ChartReference, release: &str, values: &Node) -> bool {
    let is_pool = values.get("cluster").as_str().is_some();
    values.has("poolctl")
        || values.get("nodeGroups").as_map().is_some()
        || (is_pool && release.starts_with("kubernetes-nodes-"))
        || (chart.name.is_empty() && (is_pool || release.starts_with("kubernetes-")))
}

fn name_tells(name: &str) -> bool {
    let words: Vec<&str> = name.split(['-', '_']).collect();
    let has = |word: &str| words.contains(&word);
    let is_providers_cluster = has("cluster") && PROVIDERS.into_iter().any(has) && !has("autoscaler");
    // The charts that install Cluster API itself make no machines.
    let is_cluster_api = (has("capi") || name.contains("cluster-api")) && !has("operator") && !has("provider");
    is_providers_cluster
        || is_cluster_api
        || name == "cluster"
        || name.ends_with("-cp")
        || has("nodepool")
        || has("clusterclass")
}

fn values_tell(values: &Node, depth: usize) -> bool {
    let tells = |(key, child): (&str, &Node)| {
        MACHINE_KEYS.contains(&key.to_lowercase().as_str()) || values_tell(child, depth - 1)
    };
    let has_both =
        values.has("controlPlane") && ["worker", "workers", "kubernetesVersion"].iter().any(|key| values.has(key));
    depth > 0 && (has_both || values.entries().any(tells))
}

fn mentions_cluster_api(folder: &Path, disk: &Disk) -> Result<bool> {
    for file in disk.walk(folder)? {
        // A packed subchart cannot be searched, so it may.
        let is_packed = file.extension().is_some_and(|ending| ending == "tgz");
        if is_packed || String::from_utf8_lossy(&disk.bytes(&file, SourceKind::Objects)?).contains("cluster.x-k8s.io") {
            return Ok(true);
        }
    }
    Ok(false)
}
