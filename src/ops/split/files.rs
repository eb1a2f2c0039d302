//! One release for each pool, and what stays with the cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::source::{Source, SourceKind};

use super::comments;
use super::remaining::remaining;
use super::resources::Resources;
use crate::ops::parity::{Check, PoolParity};
use crate::render::profile::BuiltInChart;
use crate::render::profile::Printer;
use crate::render::profile::model::{Overrides, Pool, ProfileRelease, Scope, Target};
use crate::values::Given;

/// Whether `split` writes values files or Cozystack's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Values files, for poolctl and Helm
    Values,
    /// Cozystack's KubernetesNodes and Kubernetes resources
    Resources,
}

/// The files that `split` would write, with the parity check that proves them.
pub struct Split {
    /// Each file's name and text, with the cluster's last.
    pub files: Vec<(String, String)>,
    /// The parity of each pool, as read back from its file.
    pub proof: Vec<PoolParity>,
}

/// Splits off the groups in `chosen`, or all. `original` is the cluster's one values file, if it
/// has just one, whose comments are then kept.
pub fn split(
    check: &Check<'_>,
    release: &ProfileRelease,
    chosen: &[String],
    form: Form,
    original: Option<&Arc<Source>>,
    warnings: &mut Warnings,
) -> Result<Split> {
    if release.target.chart != BuiltInChart::Cluster || release.pools.is_empty() {
        let error = Diagnostic::error(format!("{} has no groups to split off", release.name()));
        return Err(error.help("pass a cluster's values").into());
    }
    diagnostic::all(chosen.iter().map(|name| release.pool(name)))?;
    let pools: Vec<&Pool> =
        release.pools.iter().filter(|pool| chosen.is_empty() || chosen.contains(&pool.name)).collect();
    let resources = match form {
        Form::Values => None,
        Form::Resources => Some(Resources::of(release)?),
    };
    let mut files = diagnostic::all(pools.iter().map(|pool| {
        let (name, values) = (release.pool_release(pool)?, release.pool_file(pool)?);
        let document = match &resources {
            None => values,
            Some(resources) => resources.pool(pool, values)?,
        };
        let group = release.target.values.get("nodeGroups").get(&pool.name);
        Ok((format!("{name}.yaml"), comments::heading(group) + &comments::write(&document)))
    }))?;

    // The proof is made on the bytes that will be written, not on what they were made from.
    let read_back = diagnostic::all(files.iter().map(|(name, text)| read(name, text)))?;
    if form == Form::Values {
        let alone = |given: &Given| {
            ProfileRelease::read(
                Target::resolve(given.clone(), &Overrides::default(), &mut Vec::new())?,
                check.state,
                Scope::Everything,
                &mut Vec::new(),
            )
        };
        diagnostic::all(read_back.iter().take(1).map(alone))?;
    }
    let names: Vec<String> = pools.iter().map(|pool| pool.name.clone()).collect();
    let by_group: BTreeMap<String, Given> = names.iter().cloned().zip(read_back).collect();
    let proof = check.run(release, &names, &by_group, &mut Vec::new())?;

    let rest = remaining(release, &pools, warnings);
    let name = format!("{}.yaml", release.name());
    let text = match (&resources, original) {
        (Some(resources), _) => resources.cluster(rest)?,
        (None, Some(source)) => comments::edit(&source.text, &[], &rest).unwrap_or_else(|| comments::write(&rest)),
        (None, None) => comments::write(&rest),
    };
    check_remaining(check, release, &name, &text, form)?;
    files.push((name, text));
    if form == Form::Resources && !release.target.values.get("_cluster").is_empty() {
        let warning = Diagnostic::warning("the resources leave out _cluster and _namespace, which the platform adds");
        warnings.push(warning.help("to render one with poolctl, pass those with -f as well"));
    }
    Ok(Split { files, proof })
}

fn read(name: &str, text: &str) -> Result<Given> {
    crate::sources::files::given(&Source::new(name, text, SourceKind::Values))
}

/// The remaining values must be valid, and must leave the remaining pools as they are.
fn check_remaining(check: &Check<'_>, release: &ProfileRelease, name: &str, text: &str, form: Form) -> Result<()> {
    let mut given = read(name, text)?;
    if form == Form::Resources {
        given.values.set("_cluster", release.target.values.get("_cluster").clone());
    }
    let rest = ProfileRelease::read(
        Target::resolve(given, &Overrides::default(), &mut Vec::new())?,
        check.state,
        Scope::Pools,
        &mut Vec::new(),
    )?;
    let staying = || rest.pools.iter().filter_map(|pool| Some((release.pool(&pool.name).ok()?, pool)));
    let before = Printer::new(check.engine, release)?.pools(staying().map(|(before, _)| before))?;
    let after = Printer::new(check.engine, &rest)?.pools(staying().map(|(_, after)| after))?;
    match before.iter().zip(&after).find(|(before, after)| before.text != after.text) {
        Some((object, _)) => Err(Diagnostic::error(format!("the remaining values would change {}", object.key))
            .help("put the --set flags in a values file, and plan that change first")
            .into()),
        None => Ok(()),
    }
}
