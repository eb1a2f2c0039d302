//! Whether a pool rendered alone equals the same pool in its cluster's render.

use std::collections::{BTreeMap, HashSet};

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{self, Diagnostic, Result, Warnings};
use poolctl_base::parallel;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Object, Objects, Rendered, TALOS_TEMPLATE};
use poolctl_planner::{Action, facts};
use serde::Serialize;

use super::objects::{Compared, Status};
use crate::ops::plan::Cause;
use crate::ops::plan::{self, Recipe, Side};
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::{Pool, PoolValues, ProfileRelease, Scope};
use crate::render::profile::{Engine, Printer};
use crate::render::secrets::SecretValues;
use crate::sources::cozystack::{self, PoolId, PoolObjects};
use crate::values::Given;

/// The result of the parity check for one pool.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PoolParity {
    pub name: String,
    pub namespace: String,
    pub equal: bool,
    /// Whether adopting the pool's side would replace the cluster side's VMs.
    pub replaces_vms: bool,
    pub causes: Vec<String>,
    pub values: Vec<Cause>,
    pub objects: Vec<Compared>,
}

/// What to compare a release's pools with, and how.
pub struct Check<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    /// A manifest in place of our own render of the cluster.
    pub against: Option<&'a Objects>,
    pub as_data: bool,
    /// Those that the cluster's side was rendered from.
    pub secrets: Option<&'a SecretValues>,
}

/// A group of a cluster, where the cluster's side was rendered from it.
type Group<'a> = (&'a ProfileRelease, &'a Pool);

impl Check<'_> {
    /// Compares the pools in `chosen`, or all when it is empty. `files` has pools' own values by group.
    pub fn run(
        &self,
        release: &ProfileRelease,
        chosen: &[String],
        files: &BTreeMap<String, Given>,
        warnings: &mut Warnings,
    ) -> Result<Vec<PoolParity>> {
        diagnostic::all(files.keys().map(|name| release.pool(name)))?;
        let pools = match chosen {
            [] => release.pools.iter().collect(),
            _ => diagnostic::all(chosen.iter().map(|name| release.pool(name)))?,
        };
        let namespace = release.namespace();
        let printer = Printer::new(self.engine, release)?;
        let their_pools = self.against.map(|objects| cozystack::pools(objects, namespace)).unwrap_or_default();
        let check = |pool: &Pool, warnings: &mut Warnings| {
            let alone = release.alone(pool, files.get(&pool.name), self.state, Scope::Pools, warnings)?;
            let id = (namespace.to_owned(), pool.object.clone());
            if let Some(objects) = self.against {
                return self.compare(&alone, objects, their_pools.get(&id), None);
            }
            if let Some(parity) = self.identical(&printer, pool, &alone)? {
                return Ok(parity);
            }
            let objects = Objects::new(k8s::parse_all(&printer.pools([pool])?)?);
            self.compare(&alone, &objects, cozystack::pools(&objects, namespace).get(&id), Some((release, pool)))
        };
        let with_warnings = |pool: &Pool| {
            let mut own = Vec::new();
            (check(pool, &mut own), own)
        };
        let (reports, all_warnings): (Vec<_>, Vec<_>) = parallel::map(pools, with_warnings).into_iter().unzip();
        warnings.extend(all_warnings.into_iter().flatten());
        let mut reports = diagnostic::all(reports)?;
        if chosen.is_empty() && release.target.chart == BuiltInChart::Cluster {
            reports.extend(their_pools.iter().filter_map(|(id, pool)| without_group(release, id, pool)));
        }
        Ok(reports)
    }

    /// The report on a pool whose two renders have the same bytes, which needs no parse.
    fn identical(&self, cluster: &Printer<'_>, pool: &Pool, alone: &ProfileRelease) -> Result<Option<PoolParity>> {
        let [own] = alone.pools.as_slice() else { return Ok(None) };
        let (Some(theirs), Some(ours)) = (cluster.essence(pool)?, Printer::new(self.engine, alone)?.essence(own)?)
        else {
            return Ok(None);
        };
        let is_same = |(theirs, ours): (&Rendered, &Rendered)| theirs.key == ours.key && theirs.text == ours.text;
        if theirs.len() != ours.len() || !theirs.iter().zip(&ours).all(is_same) {
            return Ok(None);
        }
        Ok(Some(PoolParity {
            name: own.object.clone(),
            namespace: alone.namespace().to_owned(),
            equal: true,
            objects: ours.into_iter().map(|object| Compared::same(object.key)).collect(),
            ..PoolParity::default()
        }))
    }

    /// Compares the only pool of `alone` with `theirs`, which is among `objects`.
    pub fn compare(
        &self,
        alone: &ProfileRelease,
        objects: &Objects,
        theirs: Option<&PoolObjects<'_>>,
        group: Option<Group<'_>>,
    ) -> Result<PoolParity> {
        let rendered = Printer::new(self.engine, alone)?.pools(&alone.pools)?;
        let rendered = Objects::new(k8s::parse_beside(&rendered, &[objects])?);
        let Some(((namespace, name), ours)) = cozystack::pools(&rendered, alone.namespace()).pop_first() else {
            return Err(Diagnostic::error("nothing to compare: the pool's render has no MachineDeployment").into());
        };
        let mut secrets = self.secrets.cloned().unwrap_or_default();
        secrets.add(&alone.target.given.values);
        group.iter().for_each(|(cluster, _)| secrets.add(&cluster.target.given.values));
        let compared = self.compare_objects(objects, theirs, &ours, &namespace, &secrets);
        let equal = compared.iter().all(|object| object.status == Status::Same);
        let mut parity = PoolParity { name, namespace, equal, objects: compared, ..PoolParity::default() };
        if let Some(theirs) = theirs
            && !equal
        {
            self.explain(&mut parity, alone, [theirs, &ours], group);
        }
        Ok(parity)
    }

    pub(super) fn compare_objects(
        &self,
        objects: &Objects,
        theirs: Option<&PoolObjects<'_>>,
        ours: &PoolObjects<'_>,
        namespace: &str,
        secrets: &SecretValues,
    ) -> Vec<Compared> {
        let mut compared = Vec::new();
        let mut add = |theirs: Option<&Object>, ours: Option<&Object>| {
            let theirs = theirs.or_else(|| objects.counterpart(ours?, namespace));
            compared.extend(Compared::of(theirs, ours, self.as_data, secrets));
        };
        add(theirs.and_then(|theirs| theirs.machine_template), ours.machine_template);
        add(theirs.map(|theirs| theirs.deployment), Some(ours.deployment));
        add(theirs.and_then(|theirs| theirs.health_check), ours.health_check);
        add(theirs.and_then(|theirs| theirs.monitor), ours.monitor);
        // The chart's boot scripts and Job are not ours, so only our own two renders can agree there.
        let (Some(theirs), None) = (theirs, self.against) else { return compared };
        add(theirs.bootstrap_template, ours.bootstrap_template);
        if let (Some(their_job), Some(our_job)) = (theirs.job, ours.job) {
            compared.extend(compare_talos(&ours.deployment.name, their_job, our_job, secrets));
        }
        compared
    }

    /// Plans the way from the cluster's side to the pool's, to say what differs and what that would do.
    fn explain(
        &self,
        parity: &mut PoolParity,
        alone: &ProfileRelease,
        pools: [&PoolObjects<'_>; 2],
        group: Option<Group<'_>>,
    ) {
        let [theirs, ours] = pools.map(|pool| Objects::new(pool.all().cloned().collect()));
        let recipe = || Recipe::of_profile(alone, self.engine, self.state, false);
        let derived = group.map(|(release, pool)| PoolValues::of(release, pool));
        let old_recipes = derived.iter().map(|derived| Recipe { given: &derived.values, ..recipe() }).collect();
        let old = Side::new(theirs, old_recipes, &parity.namespace);
        let new = Side::new(ours, vec![recipe()], &parity.namespace);
        let mut seen = HashSet::new();
        for row in plan::compare(&Change { old, new }, self.state).rows {
            parity.replaces_vms |= row.found.has(Action::Roll);
            for mut cause in row.causes.into_iter().filter(|cause| seen.insert(cause.key.clone())) {
                // A key that the pool lacks is named as the cluster's values have it.
                if let Some(derived) = &derived
                    && cause.to.is_null()
                {
                    cause.key = derived.source_key(&cause.key);
                }
                parity.causes.push(cause.key.clone());
                parity.values.push(cause);
            }
        }
    }
}

/// Compares the Talos templates that two reconcile Jobs would make.
fn compare_talos(pool: &str, theirs: &Object, ours: &Object, secrets: &SecretValues) -> Option<Compared> {
    let file = facts::config_file(TALOS_TEMPLATE)?;
    let template = |job| cozystack::job::inspect(job).template.map(|body| file.public_settings(body));
    Some(Compared::by_data(TALOS_TEMPLATE.kind, pool, &template(theirs)?, &template(ours)?, secrets))
}

/// The report on a pool of the manifest that belongs to `release`, whose values have no group for it.
fn without_group(release: &ProfileRelease, (namespace, name): &PoolId, pool: &PoolObjects<'_>) -> Option<PoolParity> {
    let belongs = namespace == release.namespace()
        && pool.cluster() == release.cluster
        && pool.deployment.owner().is_none_or(|owner| owner == release.name());
    let group = name.strip_prefix(&format!("{}-", release.cluster));
    if !belongs || group.is_some_and(|group| release.pool(group).is_ok()) {
        return None;
    }
    let objects = vec![Compared::with_status(pool.deployment, Status::MissingInPool)];
    Some(PoolParity { name: name.clone(), namespace: namespace.clone(), objects, ..PoolParity::default() })
}
