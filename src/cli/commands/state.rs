//! `poolctl state`

use super::values::Syntax;
use crate::cli::args::{FleetArgs, ValuesArgs};
use crate::cli::cluster::KubectlArgs;
use crate::cli::ui::{Outcome, Ui};
use crate::ops::state;

/// Print what --live reads, without Secret values, for use with --state
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl state -f examples/cluster.yaml > state.yaml")]
pub struct Args {
    /// The release's name [default: poolctl.release in the values]
    release: Option<String>,
    /// The format
    #[arg(short, long, value_enum, default_value_t = Syntax::Yaml)]
    output: Syntax,
    /// Accepted for likeness with other commands: this one always reads the cluster
    #[arg(long, hide = true)]
    live: bool,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    values: ValuesArgs,
    #[command(flatten)]
    kubectl: KubectlArgs,
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let mut input = args.fleet.add_to(args.values.resolve(args.release.as_deref(), ui));
    input.state.kubectl = args.kubectl.resolve();
    Ok(Outcome::exact(args.output.write(&state::run(&input, &mut ui.warnings)?)?))
}
