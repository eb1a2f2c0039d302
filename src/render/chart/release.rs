//! A release of a chart.

use std::sync::Arc;

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;
use poolctl_chart::{Chance, Chart, Cluster, Install, Options, Output};

use crate::render::secrets;
use crate::values::Given;

/// A chart with the values and the name that it is installed with.
#[derive(Clone)]
pub struct ChartRelease {
    pub chart: Arc<Chart>,
    pub name: String,
    pub namespace: String,
    pub given: Given,
    pub options: Options,
}

impl ChartRelease {
    pub fn install<'a>(&'a self, cluster: &'a dyn Cluster, chance: Chance) -> Install<'a> {
        Install {
            release: &self.name,
            namespace: &self.namespace,
            options: &self.options,
            cluster,
            chance,
            trace: false,
            replacement: None,
        }
    }

    pub fn render(&self, cluster: &dyn Cluster, chance: Chance) -> Result<Output> {
        secrets::render(&self.chart, &self.given.values, &self.install(cluster, chance))
    }

    /// As [`ChartRelease::render`], and records which line wrote what.
    pub fn render_traced(&self, cluster: &dyn Cluster, chance: Chance) -> Result<Output> {
        secrets::render(&self.chart, &self.given.values, &Install { trace: true, ..self.install(cluster, chance) })
    }

    /// The values as `helm get values --all` would show them.
    pub fn all_values(&self) -> Result<Node> {
        self.chart.values(&self.given.values, self.options.helm)
    }
}
