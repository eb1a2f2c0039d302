//! `poolctl post-render`

use std::path::PathBuf;

use crate::cli::args::{FolderArgs, InputArgs};
use crate::cli::ui::{Outcome, Ui};
use crate::cli::verdict::{self, GateArgs, ReviewArgs};
use crate::ops::post_render::{self, Request, Verdict};
use crate::report::plan::View;

/// Guard a Helm upgrade as its post-renderer, or replace a chart's pools
#[derive(clap::Args)]
#[command(
    after_help = "Helm 4 hides a post-renderer's errors. They are copied to your terminal, to last-run.log in the
plugin's folder, and to the file that POOLCTL_LOG names.

Example:
  poolctl template -f examples/cluster.yaml | poolctl post-render -f examples/cluster.yaml"
)]
pub struct Args {
    /// The release's name, which Helm doesn't pass on [default: from the values, or the stream]
    release: Option<String>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    review: ReviewArgs,
    /// For --deny, the old side: a manifest in place of state
    #[arg(long, value_name = "MANIFEST", requires = "gate")]
    from: Option<PathBuf>,
    /// Keep a live template's name where the new one means the same, so that nothing rolls
    #[arg(long)]
    keep_names: bool,
    /// Mark the pools' objects so that `helm uninstall` leaves them, before `adopt --back`
    #[arg(long)]
    keep_pools: bool,
    /// Accept input without any object
    #[arg(long)]
    allow_empty: bool,
    /// An old side that is empty, or lacks these pools, is meant: they are new
    #[arg(long)]
    first_install: bool,
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let request = Request {
        input: args
            .review
            .add_to(args.folders.add_to(args.input.resolve(args.release.as_deref(), ui)), &args.gate.gate())?,
        tokens: args.review.approve.clone(),
        stream: PathBuf::from("-"),
        gate: args.gate.gate(),
        from: args.from.clone(),
        keep_names: args.keep_names,
        keep_pools: args.keep_pools,
        allow_empty: args.allow_empty,
        first_install: args.first_install,
    };
    let verdict = post_render::run(&request, &mut ui.warnings)?;
    ui.settle()?;
    match verdict {
        Verdict::Passed { manifest } => Ok(Outcome::exact(manifest)),
        Verdict::Denied { plan, denials } => {
            verdict::announce(&denials, ui);
            ui.say(View::of(&plan).text().trim_end());
            let tokens: Vec<String> =
                request.gate.awaiting_approval(&plan).iter().filter_map(|row| row.token()).collect();
            if !tokens.is_empty() {
                ui.say(&format!("to approve: give post-render --approve {}", tokens.join(",")));
            }
            Ok(Outcome::default().flagged_if(true))
        }
    }
}
