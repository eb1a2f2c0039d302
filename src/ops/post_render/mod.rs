//! Helm's post-renderer: our pools go into a chart's output, and a gate guards that output.

mod stream;

use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_planner::k8s::{self, Object};
use poolctl_planner::{Action, Form};
#[cfg(fuzzing)]
pub use stream::keep_pools;

use super::approvals;
use super::gate::{Denial, Gate};
use super::input::{self, Input};
use super::plan::{self, Discovered, Old, Plan, Rendering, Renders};
use crate::sources::disk::Disk;
use crate::sources::inventory::Content;
use crate::sources::needs::Needs;
use crate::sources::{calling_helm, charts};

/// What a post-renderer is asked to do with Helm's output.
pub struct Request {
    /// The state, and values if our pools are to take the place of the chart's.
    pub input: Input,
    /// What Helm rendered.
    pub stream: PathBuf,
    pub gate: Gate,
    /// The tokens of the rows that are approved, beside those in the repository's files.
    pub tokens: Vec<String>,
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

/// What comes of a post-render: the manifest for Helm, or why there is none.
pub enum Verdict {
    Passed { manifest: String },
    Denied { plan: Plan, denials: Vec<Denial> },
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Verdict> {
    request.check()?;
    let state = &request.input.state;
    let may_be_elsewhere = state.live && !calling_helm::shares_cluster(&state.kubectl)?;
    let planning = request.planning()?;
    let discovered = input::only(plan::discover(&planning, warnings)?)?;
    let mut renders = plan::render(&planning, Discovered { is_fleet: false, ..discovered }, warnings)?;
    let release = request.merge(&mut renders, warnings)?;
    let manifest = k8s::write(release.declared.objects());
    renders.sides.new.push(release);
    if request.gate.is_open() && !request.keep_names {
        return Ok(Verdict::Passed { manifest });
    }

    // Even with an open gate, this checks that the pools' live selves can be found.
    let sides = plan::snapshot(&planning, &renders, warnings)?;
    let is_named = planning.input.release().is_some() || planning.input.values.is_given();
    if request.from.is_none() && request.gate.denies(Action::Delete) && !is_named {
        sides.new.check_named(&renders.state)?;
    }
    let mut plan = plan::verdicts(&sides, &renders.state);
    if may_be_elsewhere && request.from.is_none() && !request.first_install {
        check_some_pool_runs(&plan)?;
    }
    if !request.gate.deny_risk && request.gate.denials(&plan)?.is_empty() {
        return Ok(Verdict::Passed { manifest });
    }
    plan = plan::explain(plan, &sides, &renders.state);
    plan::add_outlooks(&mut plan.rows, &sides.new.snapshot, &renders.state, &planning.input.state)?;
    approvals::review(&mut plan, &planning.input, None, &request.tokens, warnings)?;
    let denials = request.gate.denials(&plan)?;
    if denials.is_empty() {
        return Ok(Verdict::Passed { manifest });
    }
    Ok(Verdict::Denied { plan, denials })
}

/// In the wrong cluster every pool looks new, and nothing would be denied.
fn check_some_pool_runs(plan: &Plan) -> Result<()> {
    if plan.rows.is_empty() || !plan.rows.iter().all(|row| row.found.has(Action::Create)) {
        return Ok(());
    }
    let error =
        Diagnostic::error("every pool looks new, and poolctl cannot see that Helm writes to the cluster that it read");
    Err(error.help("check --kube-context and --kubeconfig; if the pools are new, pass --first-install").into())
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

    /// The plan of applying what Helm has rendered.
    fn planning(&self) -> Result<plan::Request> {
        let stream = self.read_stream()?;
        let mut input = self.input.clone();
        stream::guess_release(&stream, &mut input.overrides);
        let from = self.from.clone().map_or(Old::State, Old::Manifest);
        Ok(plan::Request {
            stream: Some(stream),
            keep_names: self.keep_names,
            first_install: self.first_install,
            more_needs: if self.gate.is_open() { std::convert::identity } else { Needs::for_plan },
            ..plan::Request::new(input, from)
        })
    }

    /// Makes one release of the stream and of the values, whose pools take the place of the stream's.
    fn merge(&self, renders: &mut Renders, warnings: &mut Warnings) -> Result<Rendering> {
        let (of_values, streams): (Vec<Rendering>, Vec<Rendering>) = renders
            .sides
            .new
            .extract_if(.., |rendering| rendering.declared.release.parent().is_none())
            .partition(|rendering| rendering.declared.release.form == Form::Values);
        let mut merged = input::only(streams)?;
        let mut objects = merged.declared.objects().to_vec();
        if self.input.values.is_given() {
            merged = input::only(of_values)?;
            let Some(release) = merged.profile() else { return Err(charts::needs_profile(&merged.declared.title())) };
            objects = stream::replace_pools(objects, release, merged.declared.objects().to_vec(), warnings)?;
        }
        if self.keep_pools {
            objects = stream::keep_pools(objects, &renders.namespace);
        }
        merged.declared.content = Content::Objects(objects);
        Ok(merged)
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
