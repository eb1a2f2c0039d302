//! `poolctl plan`

use std::path::PathBuf;

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::chart::ReleaseArgs;
use crate::cli::ui::{Outcome, Ui};
use crate::cli::verdict::VerdictArgs;
use crate::ops::plan::{self, Old, Request};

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
    #[command(flatten)]
    verdict: VerdictArgs,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
}

impl Args {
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
    let request = Request {
        to: args.to.clone(),
        from_chart: args.from_chart.clone(),
        from_profile: args.from_profile.clone(),
        keep_names: args.keep_names,
        first_install: args.first_install,
        is_verbose: args.verdict.verbose,
        ..Request::new(args.fleet.add_or_imply(args.release.resolve(&args.input, ui)), args.old_side())
    };
    let plan = plan::run(&request, &mut ui.warnings)?;
    let outcome = args.verdict.judge(&plan, ui)?;
    if plan.is_broken {
        ui.say("a release cannot be rendered: its rows say why");
        return Ok(outcome.flagged_if(true));
    }
    Ok(outcome)
}
