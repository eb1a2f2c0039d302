//! A cluster's group as a release of its own: its name, its values file, and the release that those give.

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::yaml::{Node, diff};
use poolctl_planner::k8s::names;
use poolctl_planner::k8s::state::State;

use super::derive::PoolValues;
use super::parts::Scope;
use super::pool::Pool;
use super::reader::Place;
use super::release::ProfileRelease;
use super::target::{Overrides, Target};
use crate::render::profile::BuiltInChart;
use crate::values::{self, Given};

impl ProfileRelease {
    /// The name of the release that `pool` would have on its own.
    pub fn pool_release(&self, pool: &Pool) -> Result<String> {
        let prefix = self.target.profile.cluster_prefix();
        let place = &self.target.release.place;
        let Some(cluster) = self.cluster.strip_prefix(prefix) else {
            let message = format!("{} cannot have pool releases: its name does not start with {prefix}", self.name());
            return Err(place
                .error(message)
                .help(format!("a pool release joins the cluster {prefix}<cluster>"))
                .into());
        };
        let name = format!("{}{cluster}-{}", self.target.profile.pool_release_prefix(), pool.name);
        if name.len() > names::RELEASE_LENGTH {
            let (length, most) = (name.len(), names::RELEASE_LENGTH);
            let group = self.target.values.get("nodeGroups").get(&pool.name);
            let place = Place { key: format!("nodeGroups.{}", pool.name), span: group.span() };
            let error = place.error(format!("the release name {name} has {length} characters, and Helm allows {most}"));
            let help = "this group must stay in its cluster's release: renaming it would replace its VMs";
            return Err(error.help(help).into());
        }
        Ok(name)
    }

    /// The `poolctl` key for a release called `name` that is set up like this one.
    pub fn settings_for(&self, name: &str) -> Node {
        let mut settings = Node::from_entries([
            ("release", name.into()),
            ("namespace", self.namespace().into()),
            ("profile", self.target.profile.name.into()),
        ]);
        let others = self.target.values.get("poolctl").entries();
        values::fill_defaults(&mut settings, &Node::from_entries(others.map(|(key, node)| (key, node.clone()))));
        settings
    }

    /// A complete values file for `pool` as a release of its own.
    pub fn pool_file(&self, pool: &Pool) -> Result<Node> {
        let mut file = Node::from_entries([("poolctl", self.settings_for(&self.pool_release(pool)?))]);
        values::fill_defaults(&mut file, &PoolValues::of(self, pool).values);
        // That is the cluster's chart, and not the pool's.
        file.remove_at("poolctl.chart");
        // Whatever is read from a file is a float.
        Ok(file.floats())
    }

    /// The release of `pool` alone: from `file`, or else from values derived from its group.
    /// Either is read as any pool's values are.
    pub fn alone(
        &self,
        pool: &Pool,
        file: Option<&Given>,
        state: &State,
        scope: Scope,
        warnings: &mut Warnings,
    ) -> Result<Self> {
        if self.target.chart == BuiltInChart::Pool {
            return Self::read(self.target.clone(), state, scope, warnings);
        }
        let given = match file {
            Some(file) => self.with_platform(file.clone(), pool, warnings)?,
            None => Given::new(self.pool_file(pool)?, None),
        };
        let mut target =
            Target::resolve(given, &Overrides { chart: Some(BuiltInChart::Pool), ..Overrides::default() }, warnings)?;
        target.unplaced = self.target.unplaced && target.namespace.value == self.namespace();
        Self::read(target, state, scope, warnings)
    }

    /// A pool's own values, with what the platform and the command line give both releases.
    fn with_platform(&self, mut file: Given, pool: &Pool, warnings: &mut Warnings) -> Result<Given> {
        let platform = self.target.values.get("_cluster");
        let differences = diff::changes(platform, file.values.get("_cluster"), &|_, _, own| own.is_empty());
        if let Some(own) = differences.into_iter().find(|own| !own.new.is_null()) {
            let warning = Diagnostic::warning("the cluster's _cluster is used in place of this one, which differs");
            let warning = warning.key(format!("_cluster.{}", own.path)).at(own.new.span());
            warnings.push(warning.help("the platform gives both releases the same"));
        }
        file.values.remove("_cluster");
        let mut shared = Node::from_entries([("poolctl", self.settings_for(&self.pool_release(pool)?))]);
        if !platform.is_null() {
            shared.set("_cluster", platform.clone());
        }
        values::fill_defaults(&mut file.values, &shared);
        Ok(file)
    }
}
