//! `poolctl serve`

use std::io::Write;

use poolctl_base::diagnostic::{Diagnostic, Result};

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::ui::{Outcome, Ui};
use crate::ops::overview::{Setup, Workload};
use crate::sources::kubectl::Kubectl;

/// The page's server. It runs until the process ends, and calls its second argument with the address once it listens.
/// It is handed in, as neither front end knows the other.
pub type Server = fn(Setup, &mut dyn FnMut(&str) -> Result<()>) -> Result<()>;

/// Show clusters and edit their node groups in a browser
///
/// It prints an address on this machine, with a token in it, and runs until you stop it.
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl serve --config examples/fleet/poolctl.yaml --state examples/fleet/state.yaml")]
pub struct Args {
    /// The release's name [default: poolctl.release in the values]
    #[arg(conflicts_with = "config")]
    release: Option<String>,
    /// The port to listen on [default: any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Change no file and no Node
    #[arg(long)]
    read_only: bool,
    /// The kubeconfig of a workload cluster, for `nodes sync`; in a fleet, with its release
    #[arg(long, value_name = "[RELEASE=]FILE")]
    workload_kubeconfig: Vec<String>,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
}

pub fn run(args: &Args, ui: &mut Ui, serve: Server) -> anyhow::Result<Outcome> {
    let input = args.fleet.add_or_imply(args.input.resolve(args.release.as_deref(), ui));
    if input.config.is_none() && !input.values.is_given() {
        return Err(Diagnostic::error("there is nothing to show")
            .help("pass -f FILE, or --config poolctl.yaml")
            .into());
    }
    let workloads = args.workload_kubeconfig.iter().map(|argument| workload(argument)).collect();
    let setup = Setup { input, port: args.port.unwrap_or(0), is_read_only: args.read_only, workloads };
    serve(setup, &mut |address| {
        ui.say("serving on this machine only, to whoever has the address; Ctrl-C stops it");
        let written = writeln!(std::io::stdout(), "{address}");
        written.map_err(|error| Diagnostic::error(format!("cannot write the address: {error}")).into())
    })?;
    Ok(Outcome::default())
}

fn workload(argument: &str) -> Workload {
    let (release, file) = match argument.split_once('=') {
        Some((release, file)) => (Some(release.to_owned()), file),
        None => (None, argument),
    };
    Workload { release, kubectl: Kubectl { kubeconfig: Some(file.into()), ..Kubectl::default() } }
}
