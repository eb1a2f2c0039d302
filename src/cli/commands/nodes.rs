//! `poolctl nodes`

use crate::cli::args::{FolderArgs, InputArgs};
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::nodes::{self, Request};
use crate::report;

/// Manage the running nodes of a cluster's groups
#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLE: &str = "Example:
  poolctl nodes sync -f examples/vsphere.yaml --kubeconfig workload.kubeconfig --apply";

#[derive(clap::Subcommand)]
enum Command {
    /// Show, and with --apply make, the label and taint changes that running Nodes need
    ///
    /// kubectl must reach the workload cluster, where the Nodes are.
    #[command(after_help = EXAMPLE)]
    Sync(SyncArgs),
}

#[derive(clap::Args)]
struct SyncArgs {
    /// The release's name [default: poolctl.release in the values]
    release: Option<String>,
    /// Make the changes; the status is 1 if one cannot be made to last
    #[arg(long)]
    apply: bool,
    /// Only the nodes of this group
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pool: Vec<String>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(Args { command: Command::Sync(args) }: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let request = Request {
        input: args.folders.add_to(args.input.resolve(args.release.as_deref(), ui)),
        pools: args.pool.clone(),
    };
    let nodes = nodes::find(&request, &mut ui.warnings)?;
    ui.settle()?;
    let plans = if args.apply { nodes.apply()? } else { nodes.plan() };
    let outcome = match args.output {
        Format::Text => Outcome::styled(report::nodes::text(&plans, args.apply)),
        Format::Json => Outcome::exact(report::nodes::json(&plans, args.apply)),
    };
    Ok(outcome.flagged_if(args.apply && plans.iter().any(|plan| !plan.skipped.is_empty())))
}
