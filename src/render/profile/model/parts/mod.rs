//! Reads a release's pools, and what stands around them, from a cluster's values or a pool's.

mod cluster;
mod pool;

pub use cluster::fallback_warning;
use poolctl_base::diagnostic::Severity;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::names;
use poolctl_planner::k8s::state::State;

use super::autoscaler::Autoscaler;
use super::common::Common;
use super::control_plane::ControlPlane;
use super::input::cluster::ClusterOnly;
use super::input::group::{self, Group};
use super::input::{entries, scalars};
use super::pool::Pool;
use super::provider::Request;
use super::reader::{At, Place, Reader};
use super::target::Target;
use crate::render::profile::catalog::KeySet;
use crate::values;

/// How much of a release a command needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The pools' objects and Jobs. The platform's `_namespace` is not needed.
    Pools,
    Everything,
}

/// What a release renders: its pools, and the control plane and autoscaler around them.
#[derive(Default)]
pub struct Parts {
    pub cluster: String,
    pub pools: Vec<At<Pool>>,
    pub control_plane: Option<ControlPlane>,
    pub autoscaler: Option<Autoscaler>,
    pub tenants: Vec<String>,
}

/// What is known of a release before its pools are read.
pub struct Context<'a> {
    pub target: &'a Target,
    pub common: &'a Common,
    pub state: &'a State,
    pub scope: Scope,
}

impl Context<'_> {
    fn read_pool(
        &self,
        cluster: &str,
        name: &str,
        group: &Group,
        place: Place,
        reader: &mut Reader<'_>,
    ) -> Option<At<Pool>> {
        let Self { target, common, state, .. } = *self;
        let request = Request { cluster, namespace: &target.namespace, name, group, place: &place, common, state };
        Some(At { value: Pool::read(&request, reader)?, place })
    }

    fn apply_machine_config(&self, group: &mut Group, cluster: &ClusterOnly, reader: &mut Reader<'_>) {
        let Some(name) = &group.machine_config else { return };
        let Some(base) = cluster.machine_configs.as_ref().and_then(|configs| configs.get(&name.value)) else {
            let known = entries(&cluster.machine_configs).map(|(known, _)| known.as_str());
            let rule = text::did_you_mean(name, known)
                .unwrap_or_else(|| "define it in a cluster's machineConfigs, or write `machine` here".to_owned());
            scalars::refuse::<()>(reader, &name.place, name, "a machine configuration", &rule);
            return;
        };
        let mut merged = base.clone();
        if let Some(own) = group.machine.take() {
            values::overlay(&mut merged.value.0, own.value.0);
            merged.place = own.place;
        }
        group.machine = Some(merged);
    }

    /// `ephemeralStorage` is an error wherever the chart refuses it, and a warning where it ignores it.
    fn check_renamed(&self, group: &Node, place: &Place, severity: Severity, reader: &mut Reader<'_>) {
        if !group.has(group::RENAMED) {
            return;
        }
        let node = group.get(group::RENAMED);
        let place = place.of_key(group::RENAMED, node);
        if !reader.profile.has_keys(KeySet::Cozystack) {
            let warning = place.warning("unknown key \"ephemeralStorage\" is ignored");
            reader.note(warning.help("the disk is set under `machine`"));
            return;
        }
        let size = if node.is_null() || node.as_str() == Some("") {
            "20Gi".to_owned()
        } else {
            text::brief(&yaml::inline(node))
        };
        let found = match severity {
            Severity::Error => place.error("ephemeralStorage is now called diskSize"),
            Severity::Warning => place.warning("ephemeralStorage is ignored here; it is now called diskSize"),
        };
        reader.note(found.help(format!("write `diskSize: {size}` in its place")));
    }
}

fn check_cluster_name(name: &At<String>, prefix: &str, reader: &mut Reader<'_>) -> Option<String> {
    let full = format!("{prefix}{}", name.value);
    if name.is_empty() || !names::is_subdomain(&full) || yaml::resolve(&full).is_some() {
        return scalars::refuse(reader, &name.place, name, "a valid cluster name", names::NAME_RULE);
    }
    Some(full)
}
