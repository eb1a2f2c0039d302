//! Comparing each pool's own render with the same pool in its cluster's render.

mod charts;
mod check;
mod objects;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use charts::ChartCheck;
pub use check::{Check, PoolParity};
pub use objects::{Compared, Status};
use poolctl_base::diagnostic::{self, Diagnostic, Error, Result, Warnings};
use poolctl_planner::k8s::{DEPLOYMENT, HEALTH_CHECK, Object, Objects};

use super::input::{self, Input, ManagementCluster};
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::Scope;
use crate::sources::charts::{Lookups, Targets};
use crate::sources::disk::Disk;
use crate::sources::files::{ValuesInput, manifest};
use crate::values::Given;

pub struct Request {
    pub input: Input,
    /// The chart of the pools' side, where the cluster has a chart too.
    pub pool_chart: Option<PathBuf>,
    /// The groups to compare; all of them if it is empty.
    pub pools: Vec<String>,
    /// Pools' own values, in place of those derived from their groups.
    pub pool_files: Vec<PoolFile>,
    /// A manifest as the cluster's side, in place of our own render.
    pub against: Option<PathBuf>,
    /// Compare parsed objects, not bytes.
    pub as_data: bool,
}

/// A values file of the release that a group has on its own.
#[derive(Clone, Debug)]
pub struct PoolFile {
    pub group: String,
    pub path: PathBuf,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Vec<PoolParity>> {
    let input = &request.input;
    let pool_paths = request.pool_files.iter().map(|file| file.path.as_path());
    input.check_stdin(pool_paths.chain(request.against.as_deref()))?;
    let clusters = input.management_clusters(warnings)?;
    let files = read_pool_files(&request.pool_files, warnings)?;
    let against = request.against.as_deref().map(read_against).transpose()?;
    let mut pools = Vec::new();
    for ManagementCluster { input, targets, .. } in clusters {
        let Targets { built_in: mut targets, charted } = targets;
        if request.pool_chart.is_some() && charted.is_empty() {
            let error = Diagnostic::error("--pool-chart needs a chart for the cluster too");
            return Err(error.help("pass its folder or .tgz as CHART").into());
        }
        if against.is_none() && files.is_empty() {
            // Helm's default name could have no pool releases, and our own two renders agree under any name.
            for target in targets.iter_mut().filter(|target| target.unnamed) {
                target.release.value.insert_str(0, target.profile.cluster_prefix());
            }
        }
        let loaded = input.load(targets, Scope::Pools, warnings)?;
        let check = Check {
            engine: &loaded.engine,
            state: &loaded.state,
            against: against.as_ref(),
            as_data: request.as_data,
            secrets: None,
        };
        let lookups = Lookups::new(&input.state, &loaded.state.objects);
        let pool_chart =
            request.pool_chart.as_ref().map(|path| input.charts().load(&Disk::Working, path)).transpose()?;
        for release in charted {
            let check = ChartCheck { check: &check, lookups: &lookups, files: &files };
            pools.extend(check.run(release, pool_chart.as_ref(), &request.pools, warnings)?);
        }
        let releases =
            loaded.releases.iter().filter(|release| against.is_some() || release.target.chart == BuiltInChart::Cluster);
        pools.extend(
            diagnostic::all(releases.map(|release| check.run(release, &request.pools, &files, warnings)))?.concat(),
        );
    }
    if pools.is_empty() {
        let help = "pass a cluster's values, or a pool's with --against";
        return Err(nothing_to_compare("the input has no cluster with groups", help));
    }
    Ok(pools)
}

/// Pools' own values by group. Several files for one group are layered.
pub fn read_pool_files(files: &[PoolFile], warnings: &mut Warnings) -> Result<BTreeMap<String, Given>> {
    let mut by_group: BTreeMap<&str, ValuesInput> = BTreeMap::new();
    for file in files {
        by_group.entry(&file.group).or_default().files.push(file.path.clone());
    }
    let read = |(group, values): (&str, ValuesInput)| {
        Ok((group.to_owned(), input::only(values.read(&Disk::Working, warnings)?)?))
    };
    Ok(BTreeMap::from_iter(diagnostic::all(by_group.into_iter().map(read))?))
}

fn read_against(path: &Path) -> Result<Objects> {
    let objects = manifest(path)?;
    if !objects.iter().any(is_of_pool) {
        return Err(nothing_to_compare("the manifest has no pool objects", "check the command that made it"));
    }
    Ok(Objects::new(objects))
}

fn is_of_pool(object: &Object) -> bool {
    object.kind.ends_with("MachineTemplate") || [DEPLOYMENT.kind, HEALTH_CHECK.kind].contains(&object.kind.as_str())
}

fn nothing_to_compare(why: &str, help: &str) -> Error {
    Diagnostic::error(format!("nothing to compare: {why}")).help(help).into()
}
