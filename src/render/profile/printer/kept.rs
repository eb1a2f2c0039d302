//! What live state adds to a render: old templates, and who owns a pool.

use std::collections::{BTreeMap, HashSet};

use minijinja::context;
use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, CLUSTER, DEPLOYMENT, Object, Reference, Rendered, TALOS_TEMPLATE, names, sealed};

use super::{Printer, Template};
use crate::render::profile::BuiltInChart;
use crate::render::profile::model::ProfileRelease;

/// Refuses a pool release whose MachineDeployment another release owns and has not let go. `adopt` protects a pool
/// first, and gives it to its new release only after the old one has dropped it.
pub fn check_ownership(release: &ProfileRelease, state: &State) -> Result<()> {
    if release.target.chart != BuiltInChart::Pool {
        return Ok(());
    }
    let pool = &release.pools[0];
    if state.objects.find(DEPLOYMENT, release.namespace(), &pool.object).is_some_and(Object::is_kept) {
        return Ok(());
    }
    let Some(owner) = state.other_owner(release.namespace(), &pool.object, release.name()) else { return Ok(()) };
    let message =
        format!("the pool {} belongs to the release {}, not to {}", pool.object, text::brief(owner), release.name());
    Err(Diagnostic::error(message).help("choose another name, or move the pool with `poolctl adopt`").into())
}

/// The live templates of `release` that a MachineSet uses, by kind and name.
fn old_templates<'a>(release: &'a ProfileRelease, state: &'a State) -> BTreeMap<(&'a str, &'a str), &'a Object> {
    let pools: HashSet<&str> = release.pools.iter().map(|pool| pool.object.as_str()).collect();
    let mut found = BTreeMap::new();
    for set in state.machine_sets(release.namespace(), &release.cluster) {
        let templates =
            Reference::both(set).filter_map(|reference| reference.find(&state.objects, release.namespace()));
        for template in templates.filter(|template| !template.is(TALOS_TEMPLATE)) {
            // Never by the start of a name: `gpu` would claim the templates of `gpu-large`.
            let ours = match template.owner() {
                Some(owner) => {
                    owner == release.name() && template.owners(CLUSTER).any(|cluster| cluster == release.cluster)
                }
                None => set.deployment_name().is_some_and(|pool| pools.contains(pool)),
            };
            if ours {
                found.insert((template.kind.as_str(), template.name.as_str()), template);
            }
        }
    }
    found
}

/// A state file has only digests of a template's secrets. Those that have not changed are in the `current` templates.
fn unsealed_spec(live: &Object, current: &[Rendered]) -> Result<Node> {
    if !sealed::has_sealed(live.at("spec")) {
        return Ok(live.at("spec").clone());
    }
    // A template's name ends in its hash.
    let (stem, _) = live.name.rsplit_once('-').unwrap_or_default();
    let successors = current.iter().filter(|object| object.key.kind == live.kind && object.key.name.starts_with(stem));
    let successors = diagnostic::all(successors.map(Rendered::parse))?;
    let spec = sealed::recover(live.at("spec"), successors.iter().map(|object| object.at("spec")));
    if sealed::has_sealed(&spec) {
        let message = format!("{} is still in use, and the state has only digests of its secrets", live.title());
        return Err(Diagnostic::error(message).help("pass --live, so that it can be printed again").into());
    }
    Ok(spec)
}

impl Printer<'_> {
    /// The old templates to print again, so that nothing prunes them in the middle of a roll.
    pub(super) fn kept(&self, current: &[Rendered], state: &State) -> Result<Vec<Rendered>> {
        let mut old = old_templates(self.release, state);
        for object in current {
            old.remove(&(&object.key.kind, &object.key.name));
        }
        let mut objects = Vec::new();
        for live in old.into_values() {
            let is_plain = [&live.kind, &live.name, live.api_version()].into_iter().all(yaml::is_plain);
            if !is_plain || !names::is_subdomain(&live.name) {
                let message = format!("the state has {}, which no server would hold", live.title());
                return Err(Diagnostic::error(message).into());
            }
            // Nothing prunes one that has the mark, so it need not be printed.
            if live.is_kept() && sealed::has_sealed(live.at("spec")) {
                continue;
            }
            let spec = unsealed_spec(live, current)?;
            let api_version = live.api_version().to_owned();
            let template = Template {
                group: k8s::api_group(live.api_version()),
                api_version,
                kind: &live.kind,
                name: live.name.clone(),
            };
            let content = context! { body => (), live_spec => yaml::to_yaml(&spec), always_kept => false };
            objects.extend(self.template_object(&template, content)?);
        }
        Ok(objects)
    }
}
