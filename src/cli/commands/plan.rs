//! `poolctl plan`

use std::path::PathBuf;

use crate::cli::approving;
use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::chart::ReleaseArgs;
use crate::cli::ui::{Outcome, Ui};
use crate::cli::verdict::{ReviewArgs, VerdictArgs};
use crate::ops::approvals;
use crate::ops::gate::Gate;
use crate::ops::plan::{self, Old, Request};
use poolctl_base::diagnostic::Result;
use poolctl_base::text;

/// Say what a change does to the machines, and why
#[derive(clap::Args)]
#[command(after_help = "Examples:
  poolctl plan -f examples/pool.yaml --from-values examples/pool.yaml --set diskSize=200Gi
  poolctl plan -f examples/cluster.yaml --from-profile cozystack-1.5.4 -o markdown")]
#[command(mut_arg("chart", |chart| chart.conflicts_with("config")))]
pub struct Args {
    #[command(flatten)]
    release: ReleaseArgs,
    /// The old side: these values files
    #[arg(long, value_name = "FILE", value_delimiter = ',', group = "old")]
    from_values: Vec<PathBuf>,
    /// The old side: the same files at this git revision
    #[arg(long, value_name = "GIT_REF", group = "old")]
    from_ref: Option<String>,
    /// The old side: under this profile
    #[arg(long, value_name = "PROFILE", conflicts_with = "from")]
    from_profile: Option<String>,
    /// The old side: with this chart
    #[arg(long, value_name = "PATH", conflicts_with_all = ["from", "from_profile", "profile"])]
    from_chart: Option<String>,
    /// The old side: a manifest of any chart
    #[arg(long, value_name = "MANIFEST", group = "old")]
    from: Option<PathBuf>,
    /// The new side: a manifest of any chart, in place of values
    #[arg(long, value_name = "MANIFEST", conflicts_with_all = ["files", "set", "set_string", "set_json", "set_file", "set_literal", "config", "kustomize", "from_ref"])]
    to: Option<PathBuf>,
    /// Keep a live template's name where the new one means the same, so that nothing rolls
    #[arg(long)]
    keep_names: bool,
    /// An old side that is empty, or lacks these pools, is meant: they are new
    #[arg(long)]
    first_install: bool,
    /// Try each changed object on the API server, writing nothing, so that its webhooks and policies count
    #[arg(long, requires = "live")]
    server_dry_run: bool,
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    review: ReviewArgs,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
    pub fn gate(&self) -> Gate {
        self.verdict.gate()
    }

    pub fn request(&self, ui: &mut Ui) -> Result<Request> {
        let input = self.review.add_to(self.fleet.add_or_imply(self.release.resolve(&self.input, ui)), &self.gate())?;
        Ok(Request {
            to: self.to.clone(),
            from_chart: self.from_chart.clone(),
            from_profile: self.from_profile.clone(),
            keep_names: self.keep_names,
            first_install: self.first_install,
            server_dry_run: self.server_dry_run,
            changed_only: self.verdict.changed_only,
            is_verbose: self.verdict.verbose,
            ..Request::new(input, self.old_side())
        })
    }

    fn old_side(&self) -> Old {
        if let Some(manifest) = &self.from {
            Old::Manifest(manifest.clone())
        } else if let Some(revision) = &self.from_ref {
            Old::Revision(revision.clone())
        } else if !self.from_values.is_empty() {
            Old::Values(self.from_values.clone())
        } else if self.from_profile.is_some() || self.from_chart.is_some() {
            Old::SameValues
        } else {
            Old::State
        }
    }
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let request = args.request(ui)?;
    let mut plan = plan::run(&request, &mut ui.warnings)?;
    approvals::review(&mut plan, &request.input, request.revision(), &args.review.approve, &mut ui.warnings)?;
    let outcome = args.verdict.judge(&plan, ui)?;
    if plan.is_broken {
        ui.say("a release cannot be rendered: its rows say why");
        return Ok(outcome.flagged_if(true));
    }
    let awaiting = args.gate().awaiting_approval(&plan);
    if !awaiting.is_empty() {
        let arguments = std::env::args_os().skip(2).map(|argument| argument.to_string_lossy().into_owned());
        ui.say(&format!("to approve: {}", text::visible(&approving::command(arguments, &plan, &awaiting))));
    }
    Ok(outcome)
}
