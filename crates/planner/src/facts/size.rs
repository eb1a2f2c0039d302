//! How large a machine is, from its template.

use poolctl_base::yaml::{Node, go};
use serde::Deserialize;

use crate::k8s::state::State;
use crate::k8s::{Object, instance_types, quantity};

/// One machine's size, as far as it is known. Memory and disk are in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub cpus: Option<f64>,
    pub memory: Option<f64>,
    pub disk: Option<f64>,
    pub gpus: Option<f64>,
    /// It runs as a pod in its own namespace, where a ResourceQuota limits it.
    pub counts_against_quota: bool,
}

/// For each resource, the ways to find its amount. The first that gives one counts.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Measures {
    counts_against_quota: bool,
    cpus: Vec<Measure>,
    memory: Vec<Measure>,
    disk: Vec<Measure>,
    gpus: Vec<Measure>,
}

/// One way to find the amount of a resource in a template.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Measure {
    sum: Vec<String>,
    product: Vec<String>,
    /// Lists whose items are counted.
    count: Vec<String>,
    value: Node,
    /// The field that names a KubeVirt instance type. The other paths are then in that type's spec.
    instance_type: Option<String>,
    unit: Option<String>,
    at_least: f64,
}

impl Size {
    /// The size of the machines that `template` makes. `state` has the cluster's instance types.
    pub fn of(template: &Object, state: &State) -> Self {
        let Some(facts) = super::of(template.group_kind()) else { return Self::default() };
        let body = template.at(super::body_path(&template.kind));
        let first = |measures: &[Measure]| measures.iter().find_map(|measure| measure.take(body, state));
        let Measures { cpus, memory, disk, gpus, counts_against_quota } = &facts.size;
        Self {
            cpus: first(cpus),
            memory: first(memory),
            disk: first(disk),
            gpus: first(gpus),
            counts_against_quota: *counts_against_quota,
        }
    }
}

impl Measure {
    fn take(&self, body: &Node, state: &State) -> Option<f64> {
        let amount = match &self.instance_type {
            Some(field) => self.amount_in(&instance_type(body.at(field).text(), state)?)?,
            None => self.amount_in(body)?,
        };
        let unit = quantity::parse(&format!("1{}", self.unit.as_deref().unwrap_or_default()))?;
        Some(amount.max(self.at_least) * unit)
    }

    fn amount_in(&self, tree: &Node) -> Option<f64> {
        let amount = |node: &Node| quantity::parse(&go::print(node));
        let amounts = |patterns: &[String]| -> Vec<f64> {
            patterns.iter().flat_map(|pattern| tree.select(pattern)).filter_map(|(_, node)| amount(node)).collect()
        };
        if !self.count.is_empty() {
            let lists = self.count.iter().flat_map(|pattern| tree.select(pattern));
            return Some(lists.map(|(_, list)| list.items().len() as f64).sum());
        }
        let sum = amounts(&self.sum).into_iter().reduce(|a, b| a + b);
        let product = amounts(&self.product).into_iter().reduce(|a, b| a * b);
        sum.or(product).or_else(|| amount(&self.value))
    }
}

/// The spec of the cluster's own type of that name, or else of the stock one.
fn instance_type(name: &str, state: &State) -> Option<Node> {
    if let Some(spec) = state.instance_type(name) {
        return Some(spec.clone());
    }
    let (cpus, memory) = instance_types::find(name)?;
    let mut spec = Node::map();
    *spec.entry_at("cpu.guest") = i64::from(cpus).into();
    *spec.entry_at("memory.guest") = memory.into();
    Some(spec)
}
