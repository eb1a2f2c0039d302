//! Which release some values describe: its name, namespace, chart and profile, and its defaults.

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::names;

use super::input::shared::{Own, Settings};
use super::input::{filled, scalars};
use super::reader::{At, Place, Reader};
use crate::render::profile::BuiltInChart;
use crate::render::profile::catalog::{self, POOL_CHART_PREFIX, Profile};
use crate::values::{self, Given};

/// What the command line or `poolctl.yaml` says about a release. Null leaves it to the values.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub release: Node,
    pub namespace: Node,
    pub profile: Node,
    pub chart: Option<BuiltInChart>,
    /// The Cluster to name a cluster's release after, when nothing else names it.
    pub likely_cluster: Option<String>,
    /// The MachineDeployment to name a pool's release after, likewise.
    pub likely_pool: Option<String>,
    /// The namespace when nothing else names one.
    pub likely_namespace: Option<String>,
}

impl Overrides {
    /// The namespace of objects that name none.
    pub fn usual_namespace(&self) -> &str {
        self.named_namespace().unwrap_or("default")
    }

    pub fn named_namespace(&self) -> Option<&str> {
        self.namespace.as_str().or(self.likely_namespace.as_deref())
    }

    /// Lets values that don't name their release be taken for `target`'s.
    pub fn assume(&mut self, target: &Target) {
        let cluster_and_pool = target
            .release
            .strip_prefix(POOL_CHART_PREFIX)
            .or(target.release.strip_prefix(target.profile.pool_release_prefix()));
        self.likely_pool = cluster_and_pool.map(|rest| format!("{}{rest}", target.profile.cluster_prefix()));
        self.likely_cluster = Some(target.release.value.clone());
        self.likely_namespace = Some(target.namespace.value.clone());
    }
}

/// A profile's release as it was asked for, before its values are checked.
#[derive(Clone, Debug)]
pub struct Target {
    pub release: At<String>,
    pub namespace: At<String>,
    /// Nothing named the release, so it has Helm's default name.
    pub unnamed: bool,
    /// Nothing named the namespace.
    pub unplaced: bool,
    pub chart: BuiltInChart,
    pub profile: &'static Profile,
    pub chart_version: String,
    pub extensions: bool,
    pub keep_templates: bool,
    /// The values are a resource's, so Cozystack's own chart will render them.
    pub for_stock_chart: bool,
    pub given: Given,
    /// The given values with defaults filled in, and with the groups that really exist.
    pub values: Node,
    /// The values name no group, so the cluster has the profile's.
    pub has_fallback_groups: bool,
}

impl Target {
    /// Settles what `given` describes. Its names are checked later, with the rest of the values.
    pub fn resolve(given: Given, overrides: &Overrides, warnings: &mut Warnings) -> Result<Self> {
        let default = catalog::default();
        let mut reader = Reader::new(default, false, warnings);
        let own = Own::pick(&given.values, &Place::default(), &mut reader);
        let settings: Settings = own.poolctl.map(|found| found.value).unwrap_or_default();
        let resource = given.resource.as_ref();

        let mut first = |key: &str, nodes: [Option<&Node>; 2], setting: Option<At<String>>| {
            let node = nodes.into_iter().flatten().find(|node| !node.is_null());
            match node {
                Some(node) => reader.read(node, Place::default().child(key, node)),
                None => setting,
            }
        };
        let release =
            first("release", [Some(&overrides.release), resource.map(|found| &found.release)], settings.release);
        let namespace = first(
            "namespace",
            [Some(&overrides.namespace), resource.map(|found| &found.namespace)],
            settings.namespace,
        );
        let profile = match first("profile", [Some(&overrides.profile), None], settings.profile) {
            Some(name) => find_profile(&name, &mut reader),
            None => Some(default),
        };
        let profile = reader.finish(profile)?;

        let by_values = if given.values.get("cluster").is_null() { BuiltInChart::Cluster } else { BuiltInChart::Pool };
        let chart =
            overrides.chart.or(resource.and_then(|found| BuiltInChart::named(found.chart?))).unwrap_or(by_values);
        let assumed = |key: &str, value: String| At { value, place: Place::default().missing(key) };
        let release = release.or_else(|| Some(assumed("release", likely_release(overrides, chart, profile)?)));
        let namespace = namespace.or_else(|| Some(assumed("namespace", overrides.likely_namespace.clone()?)));
        let mut values = given.values.clone();
        for defaults in chart_defaults(chart, profile) {
            values::fill_defaults(&mut values, defaults);
        }
        let has_fallback_groups = match chart {
            BuiltInChart::Cluster => settle_groups(&mut values, profile),
            BuiltInChart::Pool => false,
        };
        Ok(Self {
            unnamed: release.is_none(),
            unplaced: namespace.is_none(),
            release: release.unwrap_or_else(|| assumed("release", "release-name".to_owned())),
            namespace: namespace.unwrap_or_else(|| assumed("namespace", "default".to_owned())),
            chart,
            profile,
            chart_version: filled(&settings.chart_version).unwrap_or("0.0.0").to_owned(),
            extensions: settings.extensions.is_some_and(|flag| *flag),
            keep_templates: settings.keep_templates.is_some_and(|flag| *flag),
            for_stock_chart: given.resource.is_some() && profile.follows_chart(),
            given,
            values,
            has_fallback_groups,
        })
    }

    /// The same release with other values, or under another profile.
    pub fn with(&self, values: Node, profile: &str, warnings: &mut Warnings) -> Result<Self> {
        let overrides = Overrides {
            release: self.release.as_str().into(),
            namespace: self.namespace.as_str().into(),
            profile: profile.into(),
            chart: Some(self.chart),
            ..Overrides::default()
        };
        Self::resolve(Given::new(values, self.given.resource.clone()), &overrides, warnings)
    }

    /// Whether labels, taints and the other fields that the charts lack are in force.
    pub fn has_extensions(&self) -> bool {
        self.extensions || !self.profile.follows_chart()
    }

    /// The values as `helm get values --all` would show them.
    pub fn all_values(&self) -> Node {
        let mut values = self.values.clone();
        for defaults in chart_defaults(self.chart, self.profile) {
            values::drop_deleted(&mut values, defaults);
        }
        values
    }

    pub(super) fn check_names(&self, reader: &mut Reader<'_>) {
        let Self { release, namespace, .. } = self;
        // The chart prints both without quotes, so `123` or `no` would not be a name.
        let rule = format!("{}; it must not read as a number or a boolean", names::NAME_RULE);
        if release.len() > names::RELEASE_LENGTH {
            let (name, length, most) = (text::brief(release), release.len(), names::RELEASE_LENGTH);
            let error = format!("the release name \"{name}\" has {length} characters, and Helm allows {most}");
            reader.note(release.place.error(error).help("shorten the cluster's or the pool's name"));
        } else if !names::is_subdomain(release) || yaml::resolve(release).is_some() {
            scalars::refuse::<()>(reader, &release.place, release, "a valid release name", &rule);
        }
        if !names::is_dns_label(namespace) || yaml::resolve(namespace).is_some() {
            scalars::refuse::<()>(reader, &namespace.place, namespace, "a valid namespace", &rule);
        }
        let mut warn = |what: &str, value: &str, help: &str| {
            let warning = format!("no {what} was given, so it is \"{value}\"; it enters the templates' names");
            reader.note(Diagnostic::warning(warning).help(help));
        };
        if self.unnamed {
            warn("release name", release, "pass RELEASE, or set poolctl.release in the values");
        }
        if self.unplaced {
            warn("namespace", namespace, "pass -n NAMESPACE, or set poolctl.namespace in the values");
        }
    }
}

fn find_profile(name: &At<String>, reader: &mut Reader<'_>) -> Option<&'static Profile> {
    catalog::named(name).or_else(|| {
        let rule = format!("the profiles are {}", text::join(catalog::names(), ", "));
        scalars::refuse(reader, &name.place, name, "a profile", &rule)
    })
}

fn likely_release(overrides: &Overrides, chart: BuiltInChart, profile: &Profile) -> Option<String> {
    match chart {
        BuiltInChart::Cluster => overrides.likely_cluster.clone(),
        BuiltInChart::Pool => {
            let cluster_and_pool = overrides.likely_pool.as_ref()?.strip_prefix(profile.cluster_prefix())?;
            Some(format!("{}{cluster_and_pool}", profile.pool_release_prefix()))
        }
    }
}

/// The trees that fill in a chart's top level.
pub fn chart_defaults(chart: BuiltInChart, profile: &Profile) -> Vec<&Node> {
    let defaults = &profile.defaults;
    match chart {
        BuiltInChart::Cluster => vec![&defaults.shared, &defaults.cluster],
        BuiltInChart::Pool => vec![&defaults.shared, &defaults.pool, &defaults.group],
    }
}

/// Leaves a cluster's `values` with the groups that really exist, each with its defaults. Says
/// whether those are the profile's, because the values name none.
fn settle_groups(values: &mut Node, profile: &Profile) -> bool {
    let defaults = &profile.defaults;
    let mut groups = values.get_mut("nodeGroups").map(std::mem::take).unwrap_or_default();
    if let Some(map) = groups.as_map_mut() {
        map.retain(|_, group| !group.is_null());
    }
    let falls_back = groups.is_empty() && !defaults.fallback_groups.is_empty();
    if falls_back {
        groups = defaults.fallback_groups.clone();
    }
    for group in groups.as_map_mut().into_iter().flat_map(|map| map.values_mut()) {
        values::drop_deleted(group, &defaults.group);
        values::fill_defaults(group, &defaults.group);
    }
    if profile.chart.as_ref().is_some_and(|chart| chart.rereads_groups) {
        groups = groups.floats();
    }
    if !groups.is_null() {
        values.set("nodeGroups", groups);
    }
    falls_back
}
