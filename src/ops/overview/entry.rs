//! The entries of a fleet. Each is read alone, so that its fault hides no other, and again only when it must be.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Error, Result, Warnings};

use super::{Cluster, Seen, Wanted};
use crate::ops::input::Input;
use crate::ops::plan::{self, Discovered, Old, Request};
use crate::render::profile::model::Target;
use crate::sources::charts::Resolved;
use crate::sources::disk;
use crate::sources::fleet::{Fleet, Part};
use crate::sources::inventory::Declared;
use crate::sources::needs::Needs;

/// One entry of a `poolctl.yaml`, one file of an entry's pattern, or else the whole input, with its clusters.
pub struct Entry {
    pub input: Input,
    /// Those of its files that other releases read too.
    shared: Vec<PathBuf>,
    /// One for each of its releases.
    found: Result<Vec<Discovered>>,
    warnings: Warnings,
    /// Those of its releases that a profile renders.
    targets: Vec<Target>,
    pub clusters: Vec<Cluster>,
}

/// The input of each entry of `input`.
pub fn split(input: &Input) -> Result<Vec<Input>> {
    let Some(config) = &input.config else { return Ok(vec![input.clone()]) };
    let alone = |Part { values, overrides, chart, context }| Input {
        values,
        overrides,
        chart,
        config: None,
        state: input.state.in_context(&context),
        ..input.clone()
    };
    let mut parts: Vec<Input> = Fleet::open(config)?.parts(&input.values)?.into_iter().map(alone).collect();
    // `--context` picks the entries that name it, and stands for those that name none.
    let chosen = &input.state.kubectl.context;
    if chosen.is_some() && parts.iter().any(|part| part.state.kubectl.context == *chosen) {
        parts.retain(|part| part.state.kubectl.context == *chosen);
    }
    if parts.iter().any(|part| part.state.kubectl.context != parts[0].state.kubectl.context) {
        input.in_context(chosen, parts.len())?;
    }
    Ok(parts)
}

/// For each of `inputs`, the files that another reads too.
pub fn shared_files(inputs: &[Input]) -> Vec<Vec<PathBuf>> {
    let mut readers: HashMap<PathBuf, usize> = HashMap::new();
    for file in inputs.iter().flat_map(|input| &input.values.files) {
        *readers.entry(disk::real_path(file)).or_default() += 1;
    }
    let is_shared = |file: &&PathBuf| readers.get(&disk::real_path(file)) != Some(&1);
    inputs.iter().map(|input| input.values.files.iter().filter(is_shared).cloned().collect()).collect()
}

fn declared(discovered: &Discovered) -> &Declared {
    &discovered.sides.new[0]
}

impl Entry {
    /// Finds the releases of `input`. `clusters` are those that it had before.
    pub fn discover(input: Input, mut shared: Vec<PathBuf>, clusters: Vec<Cluster>) -> Self {
        let mut warnings = Vec::new();
        let one_by_one = |all: Vec<Discovered>| {
            let mut each = Vec::new();
            for mut discovered in all {
                for declared in std::mem::take(&mut discovered.sides.new) {
                    let sides = Change { old: Vec::new(), new: vec![declared] };
                    each.push(Discovered { sides, is_fleet: false, ..discovered.clone() });
                }
            }
            each
        };
        // As `groups list` does, it leaves the add-ons out.
        let request = Request { is_partial: true, ..Request::new(input.clone(), Old::Nothing) };
        let found = plan::discover(&request, &mut warnings).map(one_by_one);
        let target = |one: &Discovered| {
            let described = declared(one).described()?.clone();
            match input.resolve(described, &one.checkouts.new.charts, &mut Vec::new()).ok()? {
                Resolved::BuiltIn(target) => Some(*target),
                _ => None,
            }
        };
        let targets = found.iter().flatten().filter_map(target).collect();
        if found.iter().flatten().filter(|one| declared(one).is_helm_release()).count() > 1 {
            shared.clone_from(&input.values.files);
        }
        Self { input, shared, found, warnings, targets, clusters }
    }

    /// The kubeconfig context of its management cluster.
    pub fn context(&self) -> &Option<String> {
        &self.input.state.kubectl.context
    }

    /// The folders that it has led to.
    pub fn folders(&self) -> impl Iterator<Item = &Path> {
        let trails = self.found.iter().flatten().flat_map(|one| &declared(one).trail);
        self.input.values.folders.iter().chain(trails).map(PathBuf::as_path)
    }

    /// Whether nothing but its own files and the state can change it. A chart, a folder or a resource leads to others.
    pub fn is_self_contained(&self) -> bool {
        let is_plain = |target: &Target| target.given.resource.as_ref().is_none_or(|resource| resource.is_application);
        let has_only_profiles = self.found.as_ref().is_ok_and(|found| {
            found.iter().all(|one| declared(one).error().is_none())
                && found.iter().filter(|one| declared(one).is_helm_release()).count() == self.targets.len()
        });
        let has_only_files = self.folders().next().is_none() && self.input.values.flags.is_empty();
        has_only_profiles && has_only_files && self.targets.iter().all(is_plain)
    }

    /// What to read from the management cluster of `entries`.
    pub fn needs<'a>(entries: impl Iterator<Item = &'a Self> + Clone) -> Needs {
        let clusters = entries.clone().flat_map(|entry| &entry.clusters);
        let last_valid = clusters.clone().filter_map(|cluster| Some(&cluster.release()?.target));
        let mut needs = Needs::of(entries.flat_map(|entry| &entry.targets).chain(last_valid));
        for wanted in clusters.filter_map(|cluster| cluster.wanted.as_ref()) {
            needs.add_namespace(&wanted.namespace);
            needs.add_objects(wanted.objects(), &wanted.namespace);
        }
        needs.for_plan()
    }

    /// Renders its releases beside what was `seen` of their management cluster. One that is broken keeps the values
    /// that it last had.
    pub fn render(&mut self, seen: Option<&Arc<Seen>>) {
        let earlier = std::mem::take(&mut self.clusters);
        let found = match &self.found {
            Ok(found) => found,
            Err(error) => {
                self.clusters = self.broken(error, None, &earlier, seen);
                return;
            }
        };
        let mut clusters = Vec::new();
        for one in found {
            let mut warnings = self.warnings.clone();
            let rendered = Wanted::all_of(&self.input, one, seen, &mut warnings);
            match rendered.and_then(|all| self.check_not_emptied(all)) {
                Ok(all) => {
                    // A repository deploys much that has no machines.
                    let shown = all.into_iter().filter(|wanted| wanted.has_machines() || found.len() == 1);
                    clusters.extend(
                        shown.map(|wanted| Cluster { warnings: warnings.clone(), ..self.cluster(wanted, seen) }),
                    );
                }
                Err(error) => clusters.extend(self.broken(&error, Some(declared(one)), &earlier, seen)),
            }
        }
        self.clusters = clusters;
    }

    /// An editor that empties a file has not described the chart's default cluster.
    fn check_not_emptied(&self, all: Vec<Wanted>) -> Result<Vec<Wanted>> {
        let is_made_up = |target: &Target| target.unnamed || !target.given.values.has("nodeGroups");
        let is_empty = |file: &&PathBuf| std::fs::read_to_string(file).is_ok_and(|text| text.trim().is_empty());
        let mut releases = all.iter().filter_map(Wanted::release).filter(|release| release.only_pool().is_none());
        if releases.any(|release| is_made_up(&release.target))
            && let Some(file) = self.input.values.files.last().filter(is_empty)
        {
            let error = Diagnostic::error(format!("{} is empty", disk::name(file)));
            return Err(error.help("put the cluster's values back, or take the file out of the fleet").into());
        }
        Ok(all)
    }

    fn cluster(&self, wanted: Wanted, seen: Option<&Arc<Seen>>) -> Cluster {
        let mut cluster = Cluster::new(&self.input, &wanted.name, &wanted.namespace, seen);
        if self.found.iter().flatten().filter(|one| declared(one).is_helm_release()).count() > 1 {
            cluster.input.overrides.release = wanted.name.as_str().into();
            cluster.input.overrides.namespace = wanted.namespace.as_str().into();
        }
        Cluster { wanted: Some(Arc::new(wanted)), shared: self.shared.clone(), ..cluster }
    }

    /// The clusters that `failed`, or else the whole entry, had among `earlier`. Without any, one that is named after
    /// the release, its folder or its file.
    fn broken(
        &self,
        error: &Error,
        failed: Option<&Declared>,
        earlier: &[Cluster],
        seen: Option<&Arc<Seen>>,
    ) -> Vec<Cluster> {
        let was_its = |was: &Declared| match failed {
            Some(failed) if failed.release.helm_name().is_some_and(|name| !name.is_empty()) => {
                was.release.id == failed.release.id
            }
            Some(failed) => was.trail.starts_with(&failed.trail),
            None => true,
        };
        let mut clusters = Vec::new();
        for wanted in earlier.iter().filter_map(|cluster| cluster.wanted.as_ref()) {
            if was_its(declared(&wanted.discovered)) {
                let again = Wanted::all_of(&self.input, &wanted.discovered, seen, &mut Vec::new()).unwrap_or_default();
                let same = again.into_iter().filter(|one| one.name == wanted.name && one.namespace == wanted.namespace);
                clusters.extend(same.map(|wanted| self.cluster(wanted, seen)));
            }
        }
        if clusters.is_empty() {
            let values = &self.input.values;
            let id = failed.map(|failed| failed.release.id.clone()).unwrap_or_default();
            let release = failed.and_then(|failed| failed.release.helm_name()).filter(|name| !name.is_empty());
            let path = failed.and_then(|failed| failed.trail.last()).or(values.files.last()).or(values.folders.last());
            let name = release.or(self.input.release()).map(str::to_owned).or(path.map(|path| disk::name(path)));
            let namespace = self.input.overrides.namespace.as_str().unwrap_or(&id.namespace);
            clusters.push(Cluster::new(&self.input, name.as_deref().unwrap_or("values"), namespace, seen));
        }
        clusters.iter_mut().for_each(|cluster| cluster.error = Some(error.clone()));
        clusters
    }
}
