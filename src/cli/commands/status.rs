//! `poolctl status`

use std::io::Write;
use std::time::Duration;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::duration;
use poolctl_base::text;

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::ui::{Format, Outcome, Ui};
use crate::ops::status::{self, Event, Follow, Request, Status};
use crate::report;

const USUAL_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// Show how each machine owner stands, and why it is stuck
///
/// With values, it shows the owners of their releases, and says where the cluster does not have those values yet.
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl status -c examples/fleet/poolctl.yaml --state examples/fleet/state.yaml")]
pub struct Args {
    /// A release; without values, a Helm release or a Cluster
    release: Option<String>,
    /// Show every machine owner in every namespace
    #[arg(short = 'A', long, conflicts_with_all = ["files", "config", "kustomize"])]
    all_namespaces: bool,
    /// Keep looking, and print each change
    #[arg(short, long, requires = "live")]
    watch: bool,
    /// Exit with 0 once all has settled, and with 1 on a failure or a time-out; with --state, look once
    #[arg(long)]
    wait: bool,
    /// How long to wait or watch [default: 30m with --wait]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    timeout: Option<Duration>,
    /// The pause between two looks
    #[arg(long, value_name = "DURATION", value_parser = duration, default_value = "3s")]
    interval: Duration,
    /// How long a machine may take to come or go before it counts as stuck [default: 15m]
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    stuck_after: Option<Duration>,
    /// The report's format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
}

fn duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let parsed = duration::seconds(text).and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    parsed.ok_or("write it with a unit, such as 90s, 10m or 1h30m")
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    if args.timeout.is_some() && !args.wait && !args.watch {
        return Err(Diagnostic::error("--timeout has nothing to limit").help("pass --wait or --watch").into());
    }
    let mut input = args.input.resolve(args.release.as_deref(), ui);
    if !args.all_namespaces {
        input = args.fleet.add_or_imply(input);
    }
    let follows = input.state.live && (args.wait || args.watch);
    let patience = args.stuck_after.unwrap_or(poolctl_planner::status::PATIENCE);
    let subject = status::subject(Request { input, all_namespaces: args.all_namespaces, patience }, &mut ui.warnings)?;
    let status = if follows {
        let timeout = if args.wait { args.timeout.or(Some(USUAL_TIMEOUT)) } else { args.timeout };
        let follow = Follow { until_settled: args.wait, timeout, interval: args.interval };
        follow.run(subject, |event| args.tell(event, ui))?
    } else {
        subject.look(&mut ui.warnings)?
    };

    if status.rows.is_empty() {
        ui.warnings
            .push(Diagnostic::warning("there is no machine owner here").help("for another namespace, pass -n or -A"));
    }
    ui.settle()?;
    let is_unsettled = args.wait && !status.has_settled();
    if is_unsettled {
        ui.say(&report::status::unsettled(&status));
    }
    let outcome = if args.watch { Outcome::default() } else { args.report(&status) };
    Ok(outcome.flagged_if(is_unsettled))
}

impl Args {
    fn report(&self, status: &Status) -> Outcome {
        match self.output {
            Format::Text => Outcome::styled(report::status::text(status)),
            Format::Json => Outcome::exact(report::status::json(status)),
        }
    }

    /// Progress is the result of `--watch`. Under `--wait` alone it is a remark, and the report comes last.
    fn tell(&self, event: Event<'_>, ui: &mut Ui) -> Result<()> {
        let (status, words) = match event {
            Event::First { status, warnings } => {
                ui.warnings.extend(warnings);
                ui.settle()?;
                let words = if self.watch {
                    report::status::text(status) + "\n"
                } else {
                    report::status::progress(&Status::default(), status, Duration::ZERO)
                };
                (status, words)
            }
            Event::Changed { before, now, elapsed } => (now, report::status::progress(before, now, elapsed)),
            Event::Lost(error) => {
                ui.say(&format!(
                    "cannot read the cluster, and will keep trying: {}",
                    text::visible(&error.to_string())
                ));
                return Ok(());
            }
            Event::Back => {
                ui.say("the cluster answers again");
                return Ok(());
            }
        };
        match (self.watch, self.output) {
            (true, Format::Text) => print_now(&words),
            (true, Format::Json) => print_now(&report::status::json_line(status)),
            (false, _) => {
                words.lines().for_each(|line| ui.say(line));
                Ok(())
            }
        }
    }
}

/// A watch whose reader has gone must end, and must not look like a wait that succeeded.
fn print_now(text: &str) -> Result<()> {
    let mut out = anstream::stdout().lock();
    let written = out.write_all(poolctl_base::text::inert(text).as_bytes()).and_then(|()| out.flush());
    written.map_err(|error| Diagnostic::error(format!("cannot write the output: {error}")).into())
}
