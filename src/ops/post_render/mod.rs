//! Helm's post-renderer: our pools go into a chart's output, and a gate guards that output.

mod stream;

use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_planner::Action;
use poolctl_planner::k8s::{self, Object, Objects};
#[cfg(fuzzing)]
pub use stream::keep_pools;

use super::gate::{Denial, Gate};
use super::input::{self, Input};
use super::render::Loaded;
use crate::ops::compare::{self, Plan, Side};
use crate::render::profile::model::Scope;
use crate::sources::disk::Disk;
use crate::sources::needs::Needs;

pub struct Request {
    /// The state, and values if our pools are to take the place of the chart's.
    pub input: Input,
    /// What Helm rendered.
    pub stream: PathBuf,
    pub gate: Gate,
    /// The gate's old side, in place of the state.
    pub from: Option<PathBuf>,
    /// Keep a live template's name where the new one means the same.
    pub keep_names: bool,
    /// Mark the pools' objects so that `helm uninstall` leaves them.
    pub keep_pools: bool,
    /// Accept a stream without any object.
    pub allow_empty: bool,
    /// An old side without some machine owners is meant to be so.
    pub first_install: bool,
}

pub enum Verdict {
    Passed { manifest: String },
    Denied { plan: Plan, denials: Vec<Denial> },
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Verdict> {
    request.check()?;
    let mut objects = request.read_stream()?;
    let mut input = request.input.clone();
    stream::guess_release(&objects, &mut input.overrides);
    let targets = if input.values.is_given() { vec![input::only(input.targets(warnings)?)?] } else { Vec::new() };
    let namespace = match targets.first() {
        Some(target) => target.namespace.value.clone(),
        None => input.overrides.usual_namespace().to_owned(),
    };
    let state = input.state.read(|| {
        let mut needs = Needs::of(&targets);
        needs.add_objects(&objects, &namespace);
        if request.gate.is_open() { needs } else { needs.for_plan() }
    })?;
    let loaded = input.load_with(targets, state, Scope::Pools, warnings)?;

    if let Some(release) = loaded.releases.first() {
        let ours = k8s::parse_all(&loaded.render(release, request.keep_names)?)?;
        objects = stream::replace_pools(objects, release, ours, warnings)?;
    }
    if request.keep_names {
        objects = poolctl_planner::keep_names(objects, &loaded.state, &namespace);
    }
    if request.keep_pools {
        objects = stream::keep_pools(objects, &namespace);
    }
    let objects = Objects::new(objects);
    if request.keep_names || !request.gate.is_open() {
        let plan = compare(request, &input, &loaded, &objects, &namespace)?;
        let denials = request.gate.denials(&plan)?;
        if !denials.is_empty() {
            return Ok(Verdict::Denied { plan, denials });
        }
    }
    Ok(Verdict::Passed { manifest: k8s::write(&objects.into_list()) })
}

/// The plan of applying `objects`. With an open gate, it only checks that their live selves can be found.
fn compare(request: &Request, input: &Input, loaded: &Loaded, objects: &Objects, namespace: &str) -> Result<Plan> {
    let mut new = Side::new(objects.clone(), loaded.recipes(&loaded.releases, request.keep_names), namespace);
    // The stream is all that the release will hold, not only the pools that our values put in it.
    new.snapshot.pools_only.clear();
    let mut old = match &request.from {
        Some(path) => Side::old_manifest(&Disk::Working.source(path, SourceKind::Objects)?, namespace)?,
        None => {
            let named_namespace = match loaded.releases.first() {
                Some(release) if !release.target.unplaced => Some(release.namespace()),
                _ => input.overrides.named_namespace(),
            };
            new.check_placed(&loaded.state, named_namespace)?;
            let is_named = input.release().is_some() || !loaded.releases.is_empty();
            if request.gate.denies(Action::Delete) && !is_named {
                new.check_named(&loaded.state)?;
            }
            Side::live(&loaded.state, &new, input.release())
        }
    };
    if request.gate.is_open() {
        return Ok(Plan::default());
    }
    if request.first_install {
        old.trust();
    }
    old.snapshot.check()?;
    new.snapshot.check()?;
    Ok(compare::compare(&old, &new, &loaded.state))
}

impl Request {
    /// Refuses a request that lacks something, before anything is read.
    fn check(&self) -> Result<()> {
        self.input.check_stdin(self.from.iter().chain([&self.stream]).map(PathBuf::as_path))?;
        if self.keep_names {
            self.input.state.require("--keep-names")?;
        }
        if !self.gate.is_open() && self.from.is_none() {
            self.input.state.require("--deny")?;
        }
        Ok(())
    }

    fn read_stream(&self) -> Result<Vec<Object>> {
        let documents = k8s::documents(&Disk::Working.source(&self.stream, SourceKind::Objects)?)?;
        if !self.allow_empty && documents.iter().all(|object| object.kind.is_empty()) {
            let error = Diagnostic::error("the input has no objects, and Helm would delete everything in the release");
            return Err(error
                .help("Helm 3 sends nothing with --output-dir; if it is meant, pass --allow-empty")
                .into());
        }
        Ok(documents)
    }
}
