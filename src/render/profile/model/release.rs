//! A whole release: a cluster with its groups, or one pool.

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::text;
use poolctl_planner::k8s::state::State;

use super::autoscaler::Autoscaler;
use super::common::Common;
use super::control_plane::ControlPlane;
use super::input::group;
use super::input::shared::{self, ApiVersion, Shared};
use super::input::{filled, top_level};
use super::parts::{Context, Parts, Scope};
use super::pool::Pool;
use super::reader::{At, Place, Reader};
use super::stock;
use super::target::Target;
use crate::render::profile::BuiltInChart;

/// A profile's release, checked and ready for the templates.
#[derive(Clone, Debug)]
pub struct ProfileRelease {
    pub target: Target,
    /// The name of the Cluster object.
    pub cluster: String,
    pub pools: Vec<Pool>,
    pub default_group: Option<String>,
    pub api_version: ApiVersion,
    pub name_override: Option<String>,
    pub control_plane: Option<ControlPlane>,
    pub autoscaler: Option<Autoscaler>,
    /// The tenants whose dashboards may see a pool release.
    pub tenants: Vec<String>,
}

impl ProfileRelease {
    /// Checks every value, and fails with all the faults together.
    pub fn read(target: Target, state: &State, scope: Scope, warnings: &mut Warnings) -> Result<Self> {
        let mut reader = Reader::new(target.profile, target.extensions, warnings);
        let (values, top) = (&target.values, &Place::default());
        target.check_names(&mut reader);
        let passes = |key: &str| shared::belongs_elsewhere(key) || key == group::RENAMED;
        reader.warn_unknown(values, top, &top_level(target.chart), passes);
        let shared = Shared::pick(values, top, &mut reader);
        let common = Common::read(&shared, &mut reader);
        let context = Context { target: &target, common: &common, state, scope };
        let parts = match target.chart {
            BuiltInChart::Cluster => context.cluster(&mut reader),
            BuiltInChart::Pool => context.pool(&mut reader),
        };
        let default_group = shared.default_node_group.filter(|name| !name.is_empty());
        if let (Some(parts), Some(name)) = (&parts, &default_group) {
            check_default_group(name, parts, &target, &mut reader);
        }
        let parts = reader.finish(parts)?;
        if target.for_stock_chart {
            warnings.extend(stock::warnings(&target));
        }
        Ok(Self {
            cluster: parts.cluster,
            pools: parts.pools.into_iter().map(|pool| pool.value).collect(),
            default_group: default_group.map(|name| name.value),
            api_version: common.api_version,
            name_override: filled(&shared.name_override).map(str::to_owned),
            control_plane: parts.control_plane,
            autoscaler: parts.autoscaler,
            tenants: parts.tenants,
            target,
        })
    }

    pub fn name(&self) -> &str {
        &self.target.release
    }

    pub fn namespace(&self) -> &str {
        &self.target.namespace
    }

    /// The name of the pool, if this is one pool's release.
    pub fn only_pool(&self) -> Option<&str> {
        match self.target.chart {
            BuiltInChart::Pool => self.pools.first().map(|pool| pool.name.as_str()),
            BuiltInChart::Cluster => None,
        }
    }

    /// The pool `name`, or an error that lists the pools there are.
    pub fn pool(&self, name: &str) -> Result<&Pool> {
        // Pools are in the order of their names.
        if let Ok(index) = self.pools.binary_search_by_key(&name, |pool| &pool.name) {
            return Ok(&self.pools[index]);
        }
        let names = || self.pools.iter().map(|pool| pool.name.as_str());
        let error = Place::default().error(format!("{} has no node group \"{}\"", self.name(), text::brief(name)));
        let error = error.maybe_help(text::did_you_mean(name, names()));
        Err(error.help(format!("its groups are: {}", text::join(names().take(20), ", "))).into())
    }
}

fn check_default_group(name: &At<String>, parts: &Parts, target: &Target, reader: &mut Reader<'_>) {
    let Some(pool) = parts.pools.iter().find(|pool| pool.name == name.value) else {
        if !target.values.get("nodeGroups").has(name) {
            let error = name.place.error(format!("the default node group \"{}\" does not exist", text::brief(name)));
            reader.note(error.help("it cannot be removed while defaultNodeGroup names it: name another group first"));
        }
        return;
    };
    if pool.scaling.min.number == 0 {
        let key = if pool.scaling.autoscaled { "minReplicas" } else { "replicas" };
        let error =
            pool.place.missing(key).error(format!("{} is the default node group, and must keep a node", pool.name));
        reader.note(error.help(format!("set its {key} to 1 or more")));
    }
    let own = pool.nodes.values().flat_map(|node| &node.taints);
    if let Some(taint) = pool.settings.taints.iter().chain(own).find(|taint| taint.repels()) {
        let error = format!("{} is the default node group, and cannot have the taint {taint}", pool.name);
        reader.note(pool.place.missing("taints").error(error).help("it allows only PreferNoSchedule taints"));
    }
}
