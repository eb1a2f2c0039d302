//! The arguments that name a release and its chart, and Helm's flags for what a chart's templates see.

use std::path::Path;

use poolctl_chart::{HelmVersion, Options};

use super::args::InputArgs;
use super::ui::Ui;
use crate::ops::input::Input;
use crate::render::profile::BuiltInChart;
use crate::sources::charts::{self, NamedChart};

/// A release's name and chart, as Helm takes them.
#[derive(clap::Args)]
pub struct ReleaseArgs {
    /// The release's name [default: poolctl.release in the values]
    release: Option<String>,
    /// A chart's folder or .tgz; or the built-in `kubernetes` or `kubernetes-nodes` [default: by the values]
    chart: Option<String>,
    #[command(flatten)]
    flags: ChartFlags,
}

/// The flags that say what a chart sees.
#[derive(clap::Args)]
pub struct ChartFlags {
    /// The Helm to render as: 3.19, 4.1 or 4.2 [default: 4.2; a plan holds for all]
    #[arg(long, value_name = "VERSION", overrides_with = "helm_version", help_heading = "Chart")]
    helm_version: Option<HelmVersion>,
    /// The version of Kubernetes that a chart sees [default: Helm's; 1.36.0 for 4.2]
    #[arg(long, value_name = "VERSION", overrides_with = "kube_version", help_heading = "Chart")]
    kube_version: Option<String>,
    /// More API versions for a chart to see, such as cert-manager.io/v1
    #[arg(long, value_name = "VERSIONS", value_delimiter = ',', help_heading = "Chart")]
    api_versions: Vec<String>,
    /// Render as an upgrade, and not as the first install
    #[arg(long, help_heading = "Chart")]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    is_upgrade: Vec<String>,
    /// Don't check the values against the chart's values.schema.json
    #[arg(long, help_heading = "Chart")]
    #[arg(value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    skip_schema_validation: Vec<String>,
}

/// Whether one of Helm's switches is on. It may be repeated, and may be written `--switch=false`.
pub fn is_on(given: &[String]) -> bool {
    given.last().is_some_and(|word| !["0", "f", "false"].contains(&word.to_lowercase().as_str()))
}

impl ReleaseArgs {
    pub fn release(&self) -> Option<&str> {
        if self.lone_chart().is_some() { None } else { self.release.as_deref() }
    }

    /// Helm takes a chart alone. No release's name has a slash, and one that is also a chart on disk means the chart.
    fn lone_chart(&self) -> Option<&str> {
        let (Some(word), None) = (self.release.as_deref(), &self.chart) else { return None };
        let is_path = word.contains('/') || word.ends_with(".tgz");
        let is_folder = BuiltInChart::named(word).is_none() && charts::is_chart(&Path::new(word).join(""));
        (is_path || is_folder).then_some(word)
    }

    /// `input` with this chart.
    pub fn add_to(&self, mut input: Input) -> Input {
        let chart = self.chart.as_deref().or(self.lone_chart()).map(NamedChart::argument);
        input.values.chart_sources.is_overridden = chart.is_some();
        self.flags.add_to(Input { chart, ..input })
    }

    /// The input for this release and chart.
    pub fn resolve(&self, input: &InputArgs, ui: &mut Ui) -> Input {
        self.add_to(input.resolve(self.release(), ui))
    }
}

impl ChartFlags {
    pub fn add_to(&self, input: Input) -> Input {
        let chart_options = Options {
            helm: self.helm_version,
            kube_version: self.kube_version.clone().unwrap_or_default(),
            api_versions: self.api_versions.clone(),
            is_upgrade: is_on(&self.is_upgrade),
            skip_schema_validation: is_on(&self.skip_schema_validation),
            ..Options::default()
        };
        Input { chart_options, ..input }
    }
}
