//! Parity between two real charts: each pool of the cluster's chart, against the same pool from the pool's chart.

use std::collections::BTreeMap;
use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::Node;
use poolctl_chart::{Chart, Cluster};
use poolctl_planner::Action;
use poolctl_planner::k8s::Objects;

use super::{Check, PoolParity, Status};
use crate::ops::charts::ChartRender;
use crate::ops::plan::{self, Recipe, Side};
use crate::render::chart::ChartRelease;
use crate::render::profile::catalog;
use crate::render::profile::model::{self, Overrides, Scope, Target};
use crate::render::secrets::SecretValues;
use crate::sources::cozystack::{self, PoolObjects};
use crate::values::{self, Given};

/// A parity check between a cluster's chart and a pool's chart.
pub struct ChartCheck<'a> {
    pub check: &'a Check<'a>,
    pub lookups: &'a dyn Cluster,
    /// Pools' own values, by group.
    pub files: &'a BTreeMap<String, Given>,
}

/// A pool as a release of its own.
struct Alone {
    render: ChartRender,
    /// The values that its group in the cluster stands for, whether or not it has a file.
    derived: Node,
}

impl ChartCheck<'_> {
    /// Compares the pools in `chosen`, or all when it is empty. Without `pool_chart`, the default profile renders them.
    pub fn run(
        &self,
        release: ChartRelease,
        pool_chart: Option<&Arc<Chart>>,
        chosen: &[String],
        warnings: &mut Warnings,
    ) -> Result<Vec<PoolParity>> {
        let cluster = ChartRender::new(release, self.lookups)?;
        let (release, secrets) = (&cluster.release, cluster.secrets(self.lookups));
        let objects = self.check.against.unwrap_or(&cluster.objects);
        let Some(pool_chart) = pool_chart else {
            let (name, namespace) = (release.name.as_str().into(), release.namespace.as_str().into());
            let overrides = Overrides { release: name, namespace, ..Overrides::default() };
            let target = Target::resolve(release.given.clone(), &overrides, warnings)?;
            let built_in = model::ProfileRelease::read(target, self.check.state, Scope::Pools, warnings)?;
            return Check { against: Some(objects), secrets: Some(&secrets), ..*self.check }
                .run(&built_in, chosen, self.files, warnings);
        };
        let pools = cozystack::pools(objects, &release.namespace);
        let prefix = format!("{}-", release.name);
        let by_group: BTreeMap<&str, &PoolObjects<'_>> =
            pools.iter().map(|((_, name), pool)| (name.strip_prefix(&prefix).unwrap_or(name), pool)).collect();
        if let Some(unknown) = chosen.iter().chain(self.files.keys()).find(|name| !by_group.contains_key(name.as_str()))
        {
            let error = Diagnostic::error(format!("the cluster has no pool \"{}\"", text::brief(unknown)));
            return Err(error.help(format!("it has {}", text::join(by_group.keys(), ", "))).into());
        }
        let all_values = release.all_values()?;
        let wanted =
            by_group.iter().filter(|(group, _)| chosen.is_empty() || chosen.iter().any(|name| name == **group));
        diagnostic::all(wanted.map(|(group, theirs)| {
            self.compare(
                release,
                self.pool_release(release, &all_values, pool_chart, group)?,
                objects,
                theirs,
                secrets.clone(),
            )
        }))
    }

    fn pool_release(
        &self,
        cluster: &ChartRelease,
        cluster_values: &Node,
        chart: &Arc<Chart>,
        group: &str,
    ) -> Result<Alone> {
        let short_name = cluster.name.strip_prefix(&format!("{}-", cluster.chart.name())).unwrap_or(&cluster.name);
        let derived = Self::derive(chart, cluster_values, short_name, group)?;
        let mut given = self.files.get(group).cloned().unwrap_or(Given::new(derived.clone(), None));
        add_platform(&mut given.values, cluster_values);
        let named = given.resource.as_ref().map_or(given.values.at("poolctl.release"), |resource| &resource.release);
        let name = named.as_str().map_or_else(|| format!("{}-{short_name}-{group}", chart.name()), str::to_owned);
        let render =
            ChartRender::new(ChartRelease { chart: chart.clone(), name, given, ..cluster.clone() }, self.lookups)?;
        Ok(Alone { render, derived })
    }

    fn compare(
        &self,
        cluster: &ChartRelease,
        alone: Alone,
        objects: &Objects,
        theirs: &PoolObjects<'_>,
        mut secrets: SecretValues,
    ) -> Result<PoolParity> {
        let Alone { render: alone, derived } = alone;
        let mut rendered = cozystack::pools(alone.latest(), &cluster.namespace);
        let namesake = rendered.remove(&(cluster.namespace.clone(), theirs.deployment.name.clone()));
        let Some(ours) = namesake.or(rendered.into_values().next()) else {
            return Err(Diagnostic::error("nothing to compare: the pool's chart renders no MachineDeployment").into());
        };
        secrets.join(alone.secrets(self.lookups));
        let compared = self.check.compare_objects(objects, Some(theirs), &ours, &cluster.namespace, &secrets);
        let mut parity = PoolParity {
            name: theirs.deployment.name.clone(),
            namespace: cluster.namespace.clone(),
            equal: compared.iter().all(|object| object.status == Status::Same),
            objects: compared,
            ..PoolParity::default()
        };
        if !parity.equal {
            self.explain(&mut parity, &alone, &derived, [theirs, &ours]);
        }
        Ok(parity)
    }

    /// Plans the way from the cluster's side to the pool's.
    fn explain(&self, parity: &mut PoolParity, alone: &ChartRender, derived: &Node, pools: [&PoolObjects<'_>; 2]) {
        let [theirs, ours] = pools.map(|pool| Objects::new(pool.all().cloned().collect()));
        let recipe = || Recipe::of_chart(alone, self.lookups, false);
        let old = Side::new(theirs, vec![Recipe { given: derived, chart: None, ..recipe() }], &parity.namespace);
        let new = Side::new(ours, vec![recipe()], &parity.namespace);
        for row in plan::compare(&Change { old, new }, self.check.state).rows {
            parity.replaces_vms |= row.found.has(Action::Roll) || row.found.has(Action::Delete);
            for cause in row.causes {
                if !parity.causes.contains(&cause.key) {
                    parity.causes.push(cause.key.clone());
                    parity.values.push(cause);
                }
            }
        }
    }

    /// A pool's values, from its entry in `nodeGroups` and whatever else of the cluster's the pool's chart has a key for.
    fn derive(chart: &Chart, cluster_values: &Node, cluster: &str, group: &str) -> Result<Node> {
        let groups = match cluster_values.get("nodeGroups") {
            // Cozystack's chart then makes up a group in a template, where no values show it.
            none if none.is_empty() => &catalog::default().defaults.fallback_groups,
            groups => groups,
        };
        let known = chart.values(&Node::map(), None)?;
        let mut inherited = known_part(cluster_values, &known);
        values::overlay(&mut inherited, known_part(cluster_values.get("nodeHealthCheck"), &known));
        inherited.set("cluster", cluster);
        let mut derived = groups.get(group).clone();
        derived.make_map().retain(|key, own| !(own.as_str() == Some("") && inherited.has(key)));
        values::fill_defaults(&mut derived, &inherited);
        add_platform(&mut derived, cluster_values);
        Ok(derived)
    }
}

/// The platform gives keys such as `_cluster` to every release alike.
fn add_platform(values: &mut Node, cluster_values: &Node) {
    for (key, node) in cluster_values.entries().filter(|(key, _)| key.starts_with('_')) {
        values.set(key, node.clone());
    }
}

/// The entries of `values` whose keys `known` has. Under a map that is empty in `known`, any key counts.
fn known_part(values: &Node, known: &Node) -> Node {
    let entry = |(key, node): (&str, &Node)| match known.get(key).as_map() {
        Some(inner) if !inner.is_empty() => (key.to_owned(), known_part(node, known.get(key))),
        _ => (key.to_owned(), node.clone()),
    };
    Node::from_entries(values.entries().filter(|(key, _)| known.has(key)).map(entry))
}
