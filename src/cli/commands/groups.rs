//! `poolctl groups`

mod editing;
mod flags;

use editing::EditArgs;
use flags::{RemovalArgs, SettingsArgs, SizeArgs};

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::chart::ReleaseArgs;
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::edit::{Edit, Settings};
use crate::ops::groups;
use crate::report;

/// List and edit the node groups in a values file
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl groups list -f examples/vsphere.yaml")]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show each group's size, bounds, labels and taints, and with state its nodes
    #[command(after_help = "Example:
  poolctl groups list -f examples/cluster.yaml")]
    #[command(mut_arg("chart", |chart| chart.conflicts_with("config")))]
    List {
        #[command(flatten)]
        release: Box<ReleaseArgs>,
        /// The report's format
        #[arg(short, long, value_enum, default_value_t)]
        output: Format,
        #[command(flatten)]
        fleet: FleetArgs,
        #[command(flatten)]
        input: InputArgs,
    },
    /// Add a group
    #[command(after_help = "Example:
  poolctl groups add batch -f examples/cluster.yaml --instance-type cx1.xlarge --max 20")]
    Add {
        /// The group
        name: String,
        #[command(flatten)]
        settings: SettingsArgs,
        #[command(flatten)]
        editing: EditArgs,
    },
    /// Change a group
    #[command(after_help = "Example:
  poolctl groups set db -f examples/vsphere.yaml --label backup=yes --remove-taint dedicated")]
    Set {
        /// The group
        name: String,
        #[command(flatten)]
        settings: SettingsArgs,
        #[command(flatten)]
        removals: RemovalArgs,
        #[command(flatten)]
        editing: EditArgs,
    },
    /// Change a group's bounds or its fixed count
    #[command(after_help = "Example:
  poolctl groups scale -f examples/vsphere.yaml --max 8 --dry-run")]
    Scale {
        /// The group [default: defaultNodeGroup]
        name: Option<String>,
        #[command(flatten)]
        size: SizeArgs,
        #[command(flatten)]
        editing: EditArgs,
    },
    /// Remove a group
    #[command(after_help = "Example:
  poolctl groups remove gpu -f examples/cluster.yaml --dry-run")]
    Remove {
        /// The group
        name: String,
        #[command(flatten)]
        editing: EditArgs,
    },
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    match &args.command {
        Command::List { release, output, fleet, input } => {
            let listing = groups::list(&fleet.add_or_imply(release.resolve(input, ui)), &mut ui.warnings)?;
            Ok(match output {
                Format::Text => Outcome::styled(report::groups::text(&listing)),
                Format::Json => Outcome::exact(report::groups::json(&listing)),
            })
        }
        Command::Add { name, settings, editing } => editing.run(Some(name), Edit::Add(settings.resolve()?), ui),
        Command::Set { name, settings, removals, editing } => {
            editing.run(Some(name), Edit::Set(removals.add_to(settings.resolve()?)), ui)
        }
        Command::Scale { name, size, editing } => {
            editing.run(name.as_ref(), Edit::Set(Settings { scale: size.resolve(), ..Settings::default() }), ui)
        }
        Command::Remove { name, editing } => editing.run(Some(name), Edit::Remove, ui),
    }
}
