//! From the name of a release's chart to what renders it, if anything does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use poolctl_base::diagnostic::Result;
use poolctl_base::semver::{Constraints, Semver};
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::Node;
use poolctl_base::{encoding, text};
use poolctl_chart::{HelmVersion, Options};

use super::support;
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog;
use crate::sources::charts::{Charts, api_groups};
use crate::sources::disk::Disk;
use crate::sources::pull;
use crate::sources::unrelated::Unrelated;
use crate::values::{ChartFiles, Unresolved};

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
    /// A plan must account for every change, so it wants the charts without machines too.
    pub is_for_plan: bool,
    pub unrelated: Unrelated,
    /// The version of Helm that `poolctl.yaml` names.
    pub helm: Option<HelmVersion>,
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
    /// The source has other files than its folder here, or may have.
    pub is_pinned_elsewhere: bool,
    /// Where it is named.
    pub node: Node,
}

/// What renders a release that a resource declares.
pub enum Choice {
    /// `is_exact` says that they are known to be of the version that was named.
    Files { files: ChartFiles, is_exact: bool },
    /// The built-in profile stands in for it.
    Profile(Option<BuiltInChart>),
    /// Its chart is not at hand.
    Missing,
    /// Its chart has no machines, and such charts are not wanted.
    AddOn,
}

impl ChartReference {
    pub fn short_name(&self) -> &str {
        self.name.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
    }

    fn range(&self) -> Option<String> {
        let version = if self.version.is_empty() { "*" } else { &self.version };
        let is_exact = Semver::parse(version).is_some_and(|read| read.numbers_given() == 3);
        let is_range = !is_exact && Constraints::parse(version).is_some();
        (is_range && self.repository.is_some() && self.folder.is_none()).then(|| version.to_owned())
    }

    /// Cozystack's own releases name an artifact, as in `cozystack-kubernetes-application-kubevirt-kubernetes`.
    fn built_in(&self) -> Option<BuiltInChart> {
        let is_artifact = |chart: &BuiltInChart| {
            self.name.starts_with(&format!("cozystack-{}-application-", chart.name()))
                && self.name.ends_with(chart.name())
        };
        BuiltInChart::named(&self.name)
            .or_else(|| [BuiltInChart::Cluster, BuiltInChart::Pool].into_iter().find(is_artifact))
    }

    /// For a chart that isn't read: it may differ between two sides.
    pub fn unresolved(&self) -> Unresolved {
        let title = text::brief(format!("{} {}", self.name, self.version).trim_end());
        let key = if self.version.is_empty() {
            self.short_name().to_owned()
        } else {
            format!("{}@{}", self.short_name(), self.version)
        };
        let (key, name) = (text::brief(&key), text::brief(self.short_name()));
        let help = format!(
            "pass --pull, or add `{key}: PATH` under `charts` in poolctl.yaml; if it makes no machines, add `chart: {name}` under `unrelated`"
        );
        let fingerprint = support::fingerprint(&self.source) + &self.values_files.join("\n");
        Unresolved::new(format!("the chart {title}"), fingerprint).about("chart").at(&self.node).help(help)
    }

    /// For a chart that is read from this repository: the source that it is deployed from may differ.
    pub fn unresolved_source(&self) -> Unresolved {
        let unresolved = Unresolved::new("the source of its chart".to_owned(), support::fingerprint(&self.source));
        unresolved.about("chart").at(&self.node).help("plan between the two revisions of the source")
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
        let files = |path: &Path| ChartFiles {
            path: path.to_owned(),
            is_pulled: false,
            range: chart.range(),
            values_files: chart.values_files.clone(),
            may_lack_values_files: chart.may_lack_values_files,
        };
        for name in [chart.name.as_str(), chart.short_name()].into_iter().chain(built_in.map(BuiltInChart::name)) {
            if let Some(path) = self.on_disk.get(&format!("{name}@{}", chart.version)) {
                return Ok(Choice::Files { files: files(path), is_exact: true });
            }
            if let Some(path) = self.on_disk.get(name) {
                // A name that comes with no version and no source says all that there is to say.
                return Ok(Choice::Files {
                    files: files(path),
                    is_exact: chart.version.is_empty() && chart.source.is_null(),
                });
            }
        }
        let is_for_profile =
            built_in.is_some() || values.has("poolctl") || (chart.name.is_empty() && suits_profile(release, values));
        let (files, is_exact) = match (&chart.folder, &chart.repository) {
            (Some(folder), _) => (files(folder), false),
            (None, Some(repository)) if self.may_pull && !self.unrelated.has_chart(chart.short_name()) => {
                (ChartFiles { is_pulled: true, ..files(&pull::chart(repository, &chart.name, &chart.version)?) }, true)
            }
            _ if is_for_profile => return Ok(Choice::Profile(built_in)),
            _ => return Ok(Choice::Missing),
        };
        let is_wanted = self.is_for_plan || is_for_profile || self.has_machines(&files, values, disk)?;
        Ok(if is_wanted { Choice::Files { files, is_exact } } else { Choice::AddOn })
    }

    /// Whether a chart or its values name the API of machines, or that of a deployer.
    fn has_machines(&self, files: &ChartFiles, values: &Node, disk: &Disk) -> Result<bool> {
        let disk = if files.is_pulled { &Disk::Working } else { disk };
        let mut texts = vec![support::fingerprint(values)];
        match Charts::new(Options::default(), self.clone()).load_with_dependencies(disk, &files.path) {
            Ok(chart) => texts.extend(chart.template_sources().iter().map(|source| source.text.clone())),
            // Its fault is worth an error only if it shows machines.
            Err(_) => {
                for file in disk.files_at(&files.path)? {
                    texts.push(encoding::lossy(&disk.bytes(&file, SourceKind::Objects)?).into());
                }
            }
        }
        Ok(texts.iter().any(|text| api_groups::names_machines(text)))
    }
}

/// Whether a release that names no chart has the values of a built-in one.
fn suits_profile(release: &str, values: &Node) -> bool {
    values.get("nodeGroups").as_map().is_some()
        || values.get("cluster").as_str().is_some()
        || release.starts_with("kubernetes-")
}
