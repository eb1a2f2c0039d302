//! `poolctl split`

use std::path::PathBuf;

use crate::cli::args::{FolderArgs, InputArgs};
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::split::{self, Request};
use crate::report;

/// Write the values that give each pool of a cluster a release of its own
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl split -f examples/cluster.yaml --pool gpu --output-dir pools")]
pub struct Args {
    /// The cluster's release [default: poolctl.release in the values]
    release: Option<String>,
    /// Where to write the files
    #[arg(long, value_name = "DIR")]
    output_dir: PathBuf,
    /// Split off only this group [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pool: Vec<String>,
    /// What to write
    #[arg(long = "as", value_enum, default_value_t = Form::Values)]
    form: Form,
    /// Overwrite files that are there and differ
    #[arg(long)]
    force: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// Values files, for poolctl and Helm
    Values,
    /// Cozystack's KubernetesNodes and Kubernetes resources
    Resources,
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let form = match args.form {
        Form::Values => split::Form::Values,
        Form::Resources => split::Form::Resources,
    };
    let request = Request {
        input: args.folders.add_to(args.input.resolve(args.release.as_deref(), ui)),
        pools: args.pool.clone(),
        form,
    };
    let split = split::run(&request, &mut ui.warnings)?;
    ui.settle()?;
    if !split.is_proven() {
        ui.say("nothing was written");
        return Ok(super::parity::show(args.output.into(), &split.proof));
    }
    let written = split.save(&args.output_dir, args.force, request.input.readers())?;
    Ok(match args.output {
        Format::Text => Outcome::styled(report::split::text(&split, &written)),
        Format::Json => Outcome::exact(report::split::json(&split, &written)),
    })
}
