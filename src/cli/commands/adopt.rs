//! `poolctl adopt`

use poolctl_base::duration;
use std::time::{Duration, Instant};

use crate::cli::args::{FolderArgs, InputArgs};
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::adopt::{self, Request, Step};
use crate::ops::parity::PoolFile;
use crate::report;

/// Move pools between a cluster's release and their own, without replacing a VM
#[derive(clap::Args)]
#[command(
    after_help = "It reads the live cluster, and says the next step for each pool. Run it again after each step, or pass --wait.

Examples:
  poolctl adopt -f pools/kubernetes-nodes-demo-gpu.yaml --apply
  poolctl adopt -f examples/cluster.yaml --pool gpu --back --apply"
)]
pub struct Args {
    /// The release of the values [default: poolctl.release in them]
    release: Option<String>,
    /// With a cluster's values, move only this group [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pool: Vec<String>,
    /// With a cluster's values, the file that this group's own release will have
    #[arg(long, value_name = "NAME=FILE", value_parser = super::parity::pool_file)]
    pool_values: Vec<PoolFile>,
    /// Make the steps that mark objects or suspend a release; nothing is ever deleted
    #[arg(long)]
    apply: bool,
    /// Go on until every pool has moved, saying what it waits for
    #[arg(long, conflicts_with = "state")]
    wait: bool,
    /// How long to wait; the status is 1 if that is not enough
    #[arg(long, value_name = "DURATION", default_value = "30m", value_parser = duration, requires = "wait")]
    timeout: Duration,
    /// Take the pools back to the cluster's release
    #[arg(long)]
    back: bool,
    /// The cluster's release, where it isn't named like the Cluster
    #[arg(long, value_name = "NAME")]
    cluster_release: Option<String>,
    /// Where Helm keeps its Secrets [default: where Flux says, or the release's namespace]
    #[arg(long, value_name = "NAMESPACE")]
    storage_namespace: Option<String>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    folders: FolderArgs,
    #[command(flatten)]
    input: InputArgs,
}

const BETWEEN_LOOKS: Duration = Duration::from_secs(2);

fn duration(text: &str) -> Result<Duration, &'static str> {
    let seconds = duration::seconds(text).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or("write a duration with its unit, as in 90s or 10m")
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let request = Request {
        input: args.folders.add_to(args.input.resolve(args.release.as_deref(), ui)),
        pools: args.pool.clone(),
        pool_files: args.pool_values.clone(),
        apply: args.apply,
        back: args.back,
        cluster_release: args.cluster_release.clone(),
        storage_namespace: args.storage_namespace.clone(),
    };
    let mut adoption = adopt::prove(&request, &mut ui.warnings)?;
    ui.settle()?;
    let start = Instant::now();
    let mut said = Vec::new();
    loop {
        if !adoption.is_proven() {
            let outcome = if said.is_empty() { "nothing was changed" } else { "the move stops here" };
            ui.say(&format!("the values do not match the live pools, so {outcome}"));
            return Ok(super::parity::show(args.output.into(), &adoption.proof));
        }
        let pools = adoption.advance()?;
        let awaited: Vec<String> =
            pools.iter().filter(|pool| pool.step != Step::Done).map(report::adopt::waiting).collect();
        if !args.wait || awaited.is_empty() || start.elapsed() >= args.timeout {
            let outcome = match args.output {
                Format::Text => Outcome::styled(report::adopt::text(&pools)),
                Format::Json => Outcome::exact(report::adopt::json(&pools)),
            };
            return Ok(outcome.flagged_if(args.wait && !awaited.is_empty()));
        }
        for line in awaited.iter().filter(|line| !said.contains(*line)) {
            ui.say(line);
        }
        said = awaited;
        std::thread::sleep(BETWEEN_LOOKS);
        adoption.refresh()?;
    }
}
