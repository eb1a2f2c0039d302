//! `poolctl template`

use std::path::PathBuf;

use poolctl_base::diagnostic::Diagnostic;
use poolctl_chart::Selection;

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::chart::{ReleaseArgs, is_on};
use crate::cli::ui::{Outcome, Ui};
use crate::ops::template::{self, Request};
use crate::report;

/// Print manifests, as `helm template` does
#[derive(clap::Args)]
#[command(after_help = "Examples:
  poolctl template -f examples/cluster.yaml
  poolctl template -f examples/cluster.yaml --pool gpu
  poolctl template lab examples/chart -n clusters")]
#[command(mut_arg("api_versions", |flag| flag.short('a')))]
pub struct Args {
    #[command(flatten)]
    release: ReleaseArgs,
    /// Render one group of a cluster as a release of its own
    #[arg(long, value_name = "NAME")]
    pool: Option<String>,
    /// Print only the objects of this file of the chart, such as templates/cluster.yaml
    #[arg(short, long, value_name = "FILE")]
    show_only: Vec<String>,
    /// Write one file for each of the chart's, in place of printing
    #[arg(long, value_name = "DIR")]
    output_dir: Option<PathBuf>,
    /// With --output-dir, put the files in a folder named after the release
    #[arg(long)]
    release_name: bool,
    /// Keep a live template's name where the new one means the same, so that nothing rolls
    #[arg(long)]
    keep_names: bool,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
    #[command(flatten)]
    helm: HelmFlags,
}

/// Flags of `helm template` that choose among a chart's documents, or name the release.
#[derive(clap::Args)]
#[command(next_help_heading = "Chart")]
struct OutputFlags {
    /// Also print the files under the chart's crds/
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    include_crds: Vec<String>,
    /// Leave out the chart's hooks
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    no_hooks: Vec<String>,
    /// Leave out the chart's tests
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    skip_tests: Vec<String>,
    /// A template that gives the release's name
    #[arg(long, value_name = "TEMPLATE")]
    name_template: Option<String>,
}

/// Flags of `helm template` that change nothing here.
#[derive(clap::Args)]
struct HelmFlags {
    #[arg(short = 'g', long = "generate-name", hide = true, num_args = 0..=1, require_equals = true, aliases = [
        "atomic", "create-namespace", "debug", "dependency-update", "devel", "disable-openapi-validation",
        "force-conflicts", "force-replace", "hide-notes", "render-subchart-notes", "replace", "rollback-on-failure",
        "server-side", "skip-crds", "take-ownership", "wait", "wait-for-jobs",
    ])]
    switches: Vec<String>,
    #[arg(short = 'l', long = "labels", hide = true, aliases = ["description", "timeout", "version"])]
    settings: Vec<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true)]
    dry_run: Vec<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    validate: Vec<String>,
    #[arg(long, hide = true, num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    enable_dns: Vec<String>,
}

impl HelmFlags {
    /// Under these, Helm lets a chart's templates see more than poolctl would.
    fn refused_with_chart(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        if is_on(&self.validate) || self.dry_run.last().is_some_and(|place| place == "server") {
            let error = Diagnostic::error("poolctl does not validate a chart's output on a server");
            errors.push(error.help("pass --live in place of --validate or --dry-run=server, to answer its lookups"));
        }
        if is_on(&self.enable_dns) {
            errors.push(Diagnostic::error("--enable-dns is refused, as a chart's templates never reach the network"));
        }
        errors
    }
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let release = match (args.release.release(), &args.output.name_template) {
        (Some(_), Some(_)) => {
            return Err(Diagnostic::error("give the release a name or --name-template, not both").into());
        }
        (None, Some(text)) => Some(template::release_name(text)?),
        (named, None) => named.map(str::to_owned),
    };
    let mut request = Request {
        input: args.release.add_to(args.fleet.add_to(args.input.resolve(release.as_deref(), ui))),
        pool: args.pool.clone(),
        show_only: args.show_only.clone(),
        keep_names: args.keep_names,
        selection: Selection { no_hooks: is_on(&args.output.no_hooks), skip_tests: is_on(&args.output.skip_tests) },
        refused_with_chart: args.helm.refused_with_chart(),
    };
    request.input.chart_options.include_crds = is_on(&args.output.include_crds);
    let manifest = template::run(&request, &mut ui.warnings)?;

    let Some(folder) = &args.output_dir else { return Ok(Outcome::of_pieces(manifest.into_pieces())) };
    ui.settle()?;
    Ok(Outcome::exact(report::written(&manifest.save(folder, args.release_name, request.input.readers())?)))
}
