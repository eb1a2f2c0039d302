//! The values that one pool needs to stand alone, taken from its cluster's values.
//!
//! What a group inherits is worked out here on untyped values, and again in `parts` on typed ones.
//! The two share only the profile's data and the fields' declarations, which is what lets `parity` fail.

use poolctl_base::yaml::{Node, Value, go};

use super::input::cluster::HealthCheck;
use super::input::group::Group;
use super::input::shared::{Own, Shared};
use super::pool::Pool;
use super::provider;
use super::reader::{Field, Shape};
use super::release::ProfileRelease;
use super::target::Target;
use crate::render::profile::BuiltInChart;
use crate::values;

/// The values of a pool's own release, with where each was in the cluster's.
#[derive(Clone, Debug)]
pub struct PoolValues {
    /// In the form that the pool chart takes, each with the origin it had.
    pub values: Node,
    /// Where the group stands in the user's values; empty for a pool's own.
    group_key: String,
    moved: Vec<Moved>,
}

/// A key that came from elsewhere than the group.
#[derive(Clone, Debug)]
struct Moved {
    key: String,
    from: String,
}

impl PoolValues {
    pub fn of(release: &ProfileRelease, pool: &Pool) -> Self {
        let target = &release.target;
        let mut derived = Self { values: Node::map(), group_key: String::new(), moved: Vec::new() };
        let group = match target.chart {
            BuiltInChart::Pool => target.values.clone(),
            BuiltInChart::Cluster => {
                let mut group = target.values.get("nodeGroups").get(&pool.name).clone();
                derived.group_key = format!("nodeGroups.{}", pool.name);
                derived.inherit(&mut group, target);
                derived.merge_machine_config(&mut group, target);
                group
            }
        };
        for field in Shared::FIELDS.iter().chain(Own::FIELDS) {
            derived.moved.push(Moved { key: field.key.to_owned(), from: field.key.to_owned() });
        }

        let values = &mut derived.values;
        let cluster = release.cluster.strip_prefix(target.profile.cluster_prefix());
        values.set("cluster", cluster.unwrap_or(&release.cluster));
        values::overlay(values, prune(&group, Shape::Section { fields: Group::FIELDS, open: false }, target));
        values::overlay(values, shared_values(target, pool));
        if target.profile.follows_chart() {
            // Left out, these would take the pool chart's defaults; and it fails without `_cluster`.
            let blanks = [("storageClass", "".into()), ("instanceType", "".into()), ("_cluster", Node::map())];
            values::fill_defaults(values, &Node::from_entries(blanks));
        }
        if values.has("replicas") {
            values.remove("minReplicas");
            values.remove("maxReplicas");
        }
        derived
    }

    fn inherit(&mut self, group: &mut Node, target: &Target) {
        let health = HealthCheck::FIELDS.iter().map(|field| (field.key, format!("nodeHealthCheck.{}", field.key)));
        let storage = target.profile.pools.inherit_storage_class.then_some("storageClass");
        let same_name = ["maxNodeProvisionTime"].into_iter().chain(storage).map(|key| (key, key.to_owned()));
        for (key, from) in health.chain(same_name) {
            let inherited = target.values.at(&from);
            if (group.get(key).is_null() || group.get(key).as_str() == Some("")) && !inherited.is_null() {
                group.set(key, inherited.clone());
                self.moved.push(Moved { key: key.to_owned(), from });
            }
        }
    }

    fn merge_machine_config(&mut self, group: &mut Node, target: &Target) {
        let Some(name) = group.remove("machineConfig") else { return };
        let own = group.remove("machine").filter(|own| !own.is_null()).unwrap_or_else(Node::map);
        let mut machine = target.values.get("machineConfigs").get(name.text()).clone();
        for (key, _) in machine.entries().filter(|(key, _)| !own.has(key)) {
            let from = format!("machineConfigs.{}.{key}", name.text());
            self.moved.push(Moved { key: format!("machine.{key}"), from });
        }
        values::overlay(&mut machine, own);
        group.set("machine", machine);
    }

    /// The key in the user's values that `key` of the pool's values came from.
    pub fn source_key(&self, key: &str) -> String {
        for moved in &self.moved {
            if let Some(rest) = key.strip_prefix(&moved.key)
                && (rest.is_empty() || rest.starts_with('.'))
            {
                return format!("{}{rest}", moved.from);
            }
        }
        match (self.group_key.as_str(), key) {
            ("", key) | (key, "") => key.to_owned(),
            (group, key) => format!("{group}.{key}"),
        }
    }
}

/// A group's own values, spelled so that a file holding them passes the chart's schema.
pub fn spelled_group(group: &Node, target: &Target) -> Node {
    let mut spelled = prune(group, Shape::Section { fields: Group::FIELDS, open: false }, target);
    values::fill_defaults(&mut spelled, &target.profile.defaults.group);
    spelled
}

/// The release's top-level values that concern `pool`.
fn shared_values(target: &Target, pool: &Pool) -> Node {
    let mut shared = prune(&target.values, Shape::Section { fields: Shared::FIELDS, open: true }, target);
    if shared.get("defaultNodeGroup").text() != pool.name {
        shared.remove("defaultNodeGroup");
    }
    if let Some(images) = shared.get_mut("images") {
        images.make_map().retain(|key, _| !matches!(key.as_str(), "talosCsrSigner" | "waitForKubeconfig"));
    }
    shared.set("poolctl", target.values.get("poolctl").clone());
    shared
}

/// `node` with only the fields that count, spelled so that a file holding it means the same to
/// poolctl and passes the chart's schema.
fn prune(node: &Node, shape: Shape, target: &Target) -> Node {
    let value = match (shape, &node.value) {
        (Shape::Machine, _) => return prune(node, (provider::of(target.profile).shape)(), target),
        (Shape::Section { fields, .. }, Value::Map(_)) => {
            let counts = |field: &&Field| {
                field.gate.is_open(target.profile, target.extensions) && !node.get(field.key).is_null()
            };
            let entry = |field: &Field| (field.key, prune(node.get(field.key), (field.shape)(), target));
            Node::from_entries(fields.iter().filter(counts).map(entry)).value
        }
        (Shape::Map(inner), Value::Map(_)) => {
            let present = node.entries().filter(|(_, item)| !item.is_null());
            Node::from_entries(present.map(|(key, item)| (key, prune(item, inner(), target)))).value
        }
        (Shape::List(inner), Value::List(items)) => {
            Value::List(items.iter().map(|item| prune(item, inner(), target)).collect())
        }
        (Shape::TextOrNumber, Value::Int(_) | Value::Float(_)) => {
            Value::Str(node.as_f64().unwrap_or_default().to_string())
        }
        // From a file it would be a float, and print in another way.
        (Shape::Quantity, Value::Int(number)) if *number >= 1_000_000 => Value::Str(go::print(node)),
        (_, value) => value.clone(),
    };
    Node { value, origin: node.origin.clone() }
}
