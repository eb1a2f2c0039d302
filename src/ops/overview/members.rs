//! The releases of some values or of a fleet, each with the input that reads it alone.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::parallel;

use crate::ops::input::{self, Input, Site};
use crate::sources::charts::Targets;
use crate::sources::disk;
use crate::sources::fleet::{Fleet, Part};

/// What one entry of a fleet gives, or one file of an entry's pattern. Its fault hides no other.
pub struct Member {
    pub input: Input,
    /// Those of its files that other releases read too.
    pub shared: Vec<PathBuf>,
    pub targets: Result<Targets>,
    pub warnings: Warnings,
}

impl Member {
    /// The kubeconfig context of its management cluster.
    pub fn context(&self) -> &Option<String> {
        &self.input.state.kubectl.context
    }
}

fn split(input: &Input) -> Result<Vec<Input>> {
    let Some(config) = &input.config else { return Ok(vec![input.clone()]) };
    let alone = |Part { values, overrides, chart, context }| Input {
        values,
        overrides,
        chart,
        config: None,
        state: input.state.in_context(&context),
        ..input.clone()
    };
    Ok(Fleet::open(config)?.parts(&input.values)?.into_iter().map(alone).collect())
}

/// The files that the releases of `input` are read from, as far as can be told without reading them.
pub fn files(input: &Input) -> Vec<PathBuf> {
    let (mut files, mut folders) = (Vec::from_iter(input.config.clone()), Vec::from_iter(input.templates.clone()));
    for part in split(input).unwrap_or_default() {
        files.extend(part.values.files);
        folders.extend(part.values.folders);
    }
    files.extend(folders.iter().flat_map(|folder| disk::walk(folder).unwrap_or_default()));
    files
}

pub fn read(input: &Input) -> Result<Vec<Member>> {
    let mut parts = split(input)?;
    let mut readers: HashMap<PathBuf, usize> = HashMap::new();
    for file in parts.iter().flat_map(|part| &part.values.files) {
        *readers.entry(disk::real_path(file)).or_default() += 1;
    }
    // `--context` picks the entries that name it, and stands for those that name none.
    let chosen = &input.state.kubectl.context;
    if chosen.is_some() && parts.iter().any(|part| part.state.kubectl.context == *chosen) {
        parts.retain(|part| part.state.kubectl.context == *chosen);
    }
    if parts.iter().any(|part| part.state.kubectl.context != parts[0].state.kubectl.context) {
        input.in_context(chosen, parts.len())?;
    }
    let read = |input: Input| {
        let mut warnings = Vec::new();
        let targets = input.sites(&mut warnings).and_then(input::only).map(|site| site.targets);
        let has_several = targets.as_ref().is_ok_and(|targets| targets.len() > 1);
        let is_shared = |file: &&PathBuf| has_several || readers.get(&disk::real_path(file)) != Some(&1);
        let shared = input.values.files.iter().filter(is_shared).cloned().collect();
        Member { input, shared, targets, warnings }
    };
    Ok(parallel::map(parts, read))
}

/// The management clusters that `members` go to.
pub fn sites(members: &[Member]) -> Vec<Site> {
    let mut sites: BTreeMap<&Option<String>, Site> = BTreeMap::new();
    for member in members {
        let fresh = || Site {
            context: member.context().clone(),
            input: member.input.clone(),
            targets: Targets::default(),
            objects: Vec::new(),
        };
        let all = &mut sites.entry(member.context()).or_insert_with(fresh).targets;
        if let Ok(own) = &member.targets {
            all.built_in.extend(own.built_in.iter().cloned());
            all.charted.extend(own.charted.iter().cloned());
        }
    }
    sites.into_values().collect()
}
