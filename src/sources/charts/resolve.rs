//! Whether a release is rendered by a built-in profile or by a chart's own templates.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_chart::{Chart, HelmVersion, Options};
use poolctl_planner::k8s::names;

use super::{Charts, values_files};
use crate::render::chart::ChartRelease;
use crate::render::profile::BuiltInChart as BuiltIn;
use crate::render::profile::model::{Overrides, Target};
use crate::sources::disk::{self, Disk};
use crate::sources::inventory::Described;
use crate::values::Given;

/// Releases, by what renders them.
#[derive(Clone, Default)]
pub struct Targets {
    pub built_in: Vec<Target>,
    pub charted: Vec<ChartRelease>,
}

/// A `CHART` argument or a `chart:` key.
#[derive(Clone, Debug)]
pub struct NamedChart {
    pub written: Node,
    /// The folder that a relative path counts from.
    pub base: PathBuf,
}

pub struct Resolver<'a> {
    pub disk: &'a Disk,
    pub charts: &'a Charts,
}

/// One release, with what renders it.
#[derive(Clone)]
pub enum Resolved {
    BuiltIn(Box<Target>),
    Charted(Box<ChartRelease>),
}

enum Choice {
    /// Without a chart, the values say whether they are a cluster's or a pool's.
    Profile(Option<BuiltIn>),
    /// A path that is not on disk, and ends in the name of a built-in chart.
    StandIn(BuiltIn),
    Chart(PathBuf),
}

impl FromIterator<Resolved> for Targets {
    fn from_iter<I: IntoIterator<Item = Resolved>>(releases: I) -> Self {
        let mut targets = Self::default();
        for release in releases {
            match release {
                Resolved::BuiltIn(target) => targets.built_in.push(*target),
                Resolved::Charted(release) => targets.charted.push(*release),
            }
        }
        targets
    }
}

impl Targets {
    pub fn len(&self) -> usize {
        self.built_in.len() + self.charted.len()
    }

    /// For an operation that must understand the values, as only a profile does.
    pub fn only_built_in(self) -> Result<Vec<Target>> {
        self.charted.first().map_or(Ok(self.built_in), |release| Err(needs_profile(&release.name)))
    }
}

pub fn needs_profile(release: &str) -> Error {
    let error = Diagnostic::error(format!("{release} has a chart of its own, and this needs a profile"));
    error.help("pass --profile to read its values as a built-in profile's").into()
}

impl NamedChart {
    pub fn argument(written: &str) -> Self {
        Self { written: written.into(), base: PathBuf::new() }
    }

    /// `poolctl.chart`, which counts from the file that it is written in.
    fn in_values(values: &Node, disk: &Disk) -> Option<Self> {
        let written = values.at("poolctl.chart");
        if written.is_null() {
            return None;
        }
        let file = written.origin.as_ref().map_or("", |origin| disk.path_named(&origin.source.name));
        Some(Self { written: written.clone(), base: Path::new(file).parent().unwrap_or(Path::new("")).to_owned() })
    }

    fn choose(&self, has_profile: bool, disk: &Disk) -> Result<Choice> {
        let name = self.written.text();
        let built_in = BuiltIn::named(name);
        let path = if self.base.as_os_str().is_empty() { name.into() } else { disk::normal(&self.base.join(name)) };
        let is_bare_built_in = built_in.is_some_and(|chart| chart.name() == name);
        if !name.is_empty()
            && !is_bare_built_in
            && let Some(path) = disk.earlier_path(&path)?
            && super::is_chart_on(&path, disk)?
        {
            return Ok(if has_profile { Choice::Profile(built_in) } else { Choice::Chart(path) });
        }
        let Some(built_in) = built_in else {
            let problem = match path.is_dir() {
                true => format!("{} is not a chart: it has no Chart.yaml", disk::name(&path)),
                false => format!("there is no chart at {}", disk::name(&path)),
            };
            let help = "name a chart's folder or .tgz file, or one of the built-in kubernetes and kubernetes-nodes";
            return Err(Diagnostic::error(problem).at(self.written.span()).help(help).into());
        };
        Ok(if is_bare_built_in || has_profile { Choice::Profile(Some(built_in)) } else { Choice::StandIn(built_in) })
    }

    fn stand_in_warning(&self, target: &Target) -> Diagnostic {
        let (name, profile) = (text::brief(self.written.text()), target.profile.name);
        let warning = Diagnostic::warning(format!("{name} is no chart on disk, so the profile {profile} renders it"));
        let help = format!("write {} to mean the profile, or fetch the chart with `helm pull`", target.chart.name());
        warning.at(self.written.span()).help(help)
    }
}

impl Resolver<'_> {
    /// Settles what `described` is a release of.
    pub fn resolve(&self, described: Described, warnings: &mut Warnings) -> Result<Resolved> {
        let Described { given, overrides, chart, helm } = described;
        let helm = self.charts.options.helm.or(helm);
        let mut given = given.under(helm);
        if helm.is_some() {
            given.in_helm_3 = None;
        }
        // A profile wins over a chart that is named at the same level or below.
        let has_own_profile = chart.is_none() && !given.values.at("poolctl.profile").is_null();
        let has_profile = has_own_profile || !overrides.profile.is_null();
        let named = chart.or_else(|| NamedChart::in_values(&given.values, self.disk));
        let Some(named) = named else {
            let files = given.resource.as_ref().and_then(|resource| resource.files.clone());
            return match files {
                Some(files) if !has_profile => {
                    let disk = if files.is_pulled { &Disk::Working } else { self.disk };
                    let chart = self.charts.load_with_dependencies(disk, &files.path)?;
                    values_files::add(&mut given.values, &chart, &files, disk)?;
                    self.release(chart, given, &overrides, helm)
                }
                _ => Ok(Resolved::BuiltIn(Target::resolve(given, &overrides, warnings)?.into())),
            };
        };
        let with_chart = |chart| Overrides { chart, ..overrides.clone() };
        let target = match named.choose(has_profile, self.disk)? {
            Choice::Chart(path) => {
                // The old side of a plan has only what git holds, and the new one must be read alike.
                let chart = self.charts.read(self.disk, &path, self.charts.sources.is_for_plan)?;
                return self.release(chart, given, &overrides, helm);
            }
            Choice::Profile(chart) => Target::resolve(given, &with_chart(chart), warnings)?,
            Choice::StandIn(chart) => {
                let target = Target::resolve(given, &with_chart(Some(chart)), warnings)?;
                warnings.push(named.stand_in_warning(&target));
                target
            }
        };
        Ok(Resolved::BuiltIn(target.into()))
    }

    fn release(
        &self,
        chart: Arc<Chart>,
        given: Given,
        overrides: &Overrides,
        helm: Option<HelmVersion>,
    ) -> Result<Resolved> {
        let (own, resource) = (given.values.get("poolctl"), given.resource.as_ref());
        let name =
            first_given([Some(&overrides.release), resource.map(|found| &found.release), Some(own.get("release"))]);
        let namespace = first_given([
            Some(&overrides.namespace),
            resource.map(|found| &found.namespace),
            Some(own.get("namespace")),
        ]);
        let mut options = Options { helm, ..self.charts.options.clone() };
        if let Some(view) = resource.map(|found| &found.view) {
            options.api_versions.extend(view.api_versions.iter().cloned());
            options.skip_schema_validation |= view.skips_schema;
            if options.kube_version.is_empty() {
                options.kube_version.clone_from(&view.kube_version);
            }
        }
        let is_release_name = |name: &str| name.len() <= names::RELEASE_LENGTH && names::is_subdomain(name);
        let name = name.map(|node| checked(node, "release name", is_release_name)).transpose()?;
        let namespace = namespace.map(|node| checked(node, "namespace", names::is_dns_label)).transpose()?;
        Ok(Resolved::Charted(Box::new(ChartRelease {
            chart,
            name: name.or(overrides.likely_cluster.clone()).unwrap_or_else(|| "release-name".to_owned()),
            namespace: namespace.unwrap_or_else(|| overrides.usual_namespace().to_owned()),
            options,
            given,
        })))
    }
}

fn first_given(nodes: [Option<&Node>; 3]) -> Option<&Node> {
    nodes.into_iter().flatten().find(|node| !node.is_null())
}

fn checked(node: &Node, what: &str, is_valid: impl Fn(&str) -> bool) -> Result<String> {
    if is_valid(node.text()) {
        return Ok(node.text().to_owned());
    }
    let error =
        Diagnostic::error(format!("\"{}\" is not a valid {what}", text::brief(&poolctl_base::yaml::go::print(node))));
    let help = format!("{}; a release's name has at most {} of them", names::NAME_RULE, names::RELEASE_LENGTH);
    Err(Error::from(error.at(node.span()).help(help)))
}
