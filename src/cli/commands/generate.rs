//! `poolctl generate`

use std::path::PathBuf;

use crate::cli::args::RenderingArgs;
use crate::cli::chart::ChartFlags;
use crate::cli::progress;
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::generate::{self, Request};
use crate::ops::input::Input;
use crate::report;
use crate::sources::fleet;

/// Render every release in poolctl.yaml to files, or check those files
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl generate --config examples/fleet/poolctl.yaml --check")]
pub struct Args {
    /// Write nothing; print diffs, and exit 1 if there are any
    #[arg(long)]
    check: bool,
    /// The configuration
    #[arg(short, long, value_name = "FILE", default_value = fleet::CONFIG)]
    config: PathBuf,
    /// Exit 1 after writing or removing a file, as a pre-commit hook should
    #[arg(long)]
    exit_code: bool,
    /// Overwrite a file that stands at a release's path and that poolctl did not write
    #[arg(long)]
    force: bool,
    /// Keep a live template's name where the new one means the same, so that nothing rolls
    #[arg(long)]
    keep_names: bool,
    /// Fetch the charts that resources name, with `helm pull`
    #[arg(long)]
    pull: bool,
    /// Make warnings errors
    #[arg(long)]
    strict: bool,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    chart: ChartFlags,
    #[command(flatten)]
    rendering: RenderingArgs,
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    ui.strict = args.strict;
    let mut input = args.chart.add_to(args.rendering.add_to(Input::default()));
    input.values.chart_sources.may_pull = args.pull;
    let request =
        Request { config: args.config.clone(), input, keep_names: args.keep_names, progress: progress::bar() };
    let generation = generate::run(&request, &mut ui.warnings)?;
    ui.settle()?;
    let outcome = match args.output {
        Format::Json => Outcome::exact(report::generate::json(&generation, !args.check)),
        Format::Text if args.check => Outcome::styled(report::generate::checked(&generation)),
        Format::Text => Outcome::styled(report::generate::saved(&generation)),
    };
    let differs = !generation.differences.is_empty();
    if !args.check {
        generation.save(args.force)?;
    }
    Ok(outcome.flagged_if(differs && (args.check || args.exit_code)))
}
