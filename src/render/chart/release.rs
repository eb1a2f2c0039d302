//! A release of a chart.

use std::sync::Arc;

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;

use super::gotemplate::Chance;
use super::output::Role;
use super::{Calls, Chart, Cluster, Document, Install, Options};
use crate::values::Given;

#[derive(Clone)]
pub struct Release {
    pub chart: Arc<Chart>,
    pub name: String,
    pub namespace: String,
    pub given: Given,
    pub options: Options,
}

/// What one render gave.
#[derive(Clone)]
pub struct Output {
    pub documents: Vec<Document>,
    pub calls: Calls,
}

impl Output {
    /// The objects that the release owns: no hooks, nothing from `crds/`, and no document that is only comments.
    pub fn resources(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().filter(|document| document.role == Role::Resource && !document.key.kind.is_empty())
    }

    pub fn prints_like(&self, other: &Self) -> bool {
        self.documents.iter().map(Document::text).eq(other.documents.iter().map(Document::text))
    }
}

impl Release {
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
        self.chart.render(&self.given.values, &self.install(cluster, chance))
    }

    /// As [`Release::render`], and records which line wrote what.
    pub fn render_traced(&self, cluster: &dyn Cluster, chance: Chance) -> Result<Output> {
        self.chart.render(&self.given.values, &Install { trace: true, ..self.install(cluster, chance) })
    }

    /// The values as `helm get values --all` would show them.
    pub fn all_values(&self) -> Result<Node> {
        self.chart.values(&self.given.values)
    }
}
