//! `poolctl approve`

use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;

use super::plan;
use crate::cli::ui::{Outcome, Ui};
use crate::ops::approvals::{Approvals, Edits};
use crate::ops::plan::Request;
use crate::{ops, report};

/// Write the files that let a reviewed change through the gate
#[derive(clap::Args)]
#[command(after_help = "It takes the arguments of a plan. With --deny, it approves only the rows that are denied.

Example:
  poolctl approve -f examples/cluster.yaml --from-profile cozystack-1.5.4 --reason 'Move to Talos'")]
pub struct ApproveArgs {
    /// Why the change is wanted, for reviewers and the plan
    #[arg(long, value_name = "TEXT", required_unless_present = "prune", value_parser = reason)]
    reason: Option<String>,
    /// Approve only this row of the plan; repeat it for more
    #[arg(long, value_name = "NAME")]
    pool: Vec<String>,
    /// Remove the files that are spent: those that --from-ref has, or else HEAD
    #[arg(long, conflicts_with_all = ["reason", "pool"])]
    prune: bool,
    #[command(flatten)]
    plan: plan::Args,
}

fn reason(text: &str) -> std::result::Result<String, &'static str> {
    if text.trim().is_empty() { Err("say why the change is wanted") } else { Ok(text.trim().to_owned()) }
}

pub fn run(args: &ApproveArgs, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let request = args.plan.request(ui)?;
    let edits = match &args.reason {
        Some(reason) => approve(args, &request, reason, ui)?,
        None => Approvals::read(&request.input, Some(request.revision().unwrap_or("HEAD")))?.prune(),
    };
    ui.settle()?;
    edits.write()?;
    if edits.written.is_empty() && edits.removed.is_empty() {
        ui.say(if args.prune { "no approval is spent" } else { "nothing in this change needs an approval" });
    }
    let written: Vec<PathBuf> = edits.written.into_iter().map(|(path, _)| path).collect();
    let removed = edits.removed.iter().map(|path| format!("removed {}\n", text::visible(&path.display().to_string())));
    Ok(Outcome::exact(report::written(&written) + &removed.collect::<String>()))
}

fn approve(args: &ApproveArgs, request: &Request, reason: &str, ui: &mut Ui) -> Result<Edits> {
    let mut plan = ops::plan::run(request, &mut ui.warnings)?;
    if plan.is_broken {
        return Err(Diagnostic::error("a release cannot be rendered, so there is nothing to approve")
            .help("`poolctl plan` says why")
            .into());
    }
    let approvals = Approvals::read(&request.input, request.revision())?;
    approvals.review(&mut plan, &[], &mut ui.warnings);
    let mut rows = plan.rows_named(&args.pool)?;
    if args.pool.is_empty() {
        // An approval that still fits keeps its own reason.
        let gate = args.plan.gate();
        rows.retain(|row| !row.review.is_approved() && (gate.is_open() || gate.could_stop(row)));
    }
    Ok(approvals.approve(&rows, reason, report::plan::remarks))
}
