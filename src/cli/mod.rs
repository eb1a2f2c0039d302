//! The command line: it parses arguments, calls an operation and prints the result.

mod approving;
mod args;
mod chart;
mod cluster;
mod commands;
pub mod help;
mod progress;
mod trimmed;
mod ui;
mod verdict;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{FromArgMatches, Parser, Subcommand};
use commands::{
    adopt, approve, generate, groups, guard, import, info, init, nodes, parity, plan, plugins, post_render, serve,
    split, state, status, template, values,
};
use ui::{Outcome, Ui};

/// Know what a change to Helm values does to the machines of a Cluster API cluster
#[derive(Parser)]
#[command(name = "poolctl", version, max_term_width = 100, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit status: 0 fine, 1 a difference was found or a change denied, 2 an error.
Run `poolctl COMMAND --help` for a command's flags and an example.

Examples:
  poolctl template -f examples/cluster.yaml
  poolctl plan -f examples/pool.yaml --from-values examples/pool.yaml --set diskSize=200Gi";

// Only the flags of the command that runs are built, which is much of the time of a small render.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    Template(template::Args),
    Values(values::Args),
    Parity(parity::Args),
    Generate(generate::Args),
    PostRender(post_render::Args),
    Plan(plan::Args),
    Approve(approve::ApproveArgs),
    Guard(guard::GuardArgs),
    Status(status::Args),
    Split(split::Args),
    Adopt(adopt::Args),
    Groups(groups::Args),
    Nodes(nodes::Args),
    Serve(serve::Args),
    State(state::Args),
    Import(import::Args),
    Init(init::Args),
    Profiles(info::Profiles),
    Schema(info::Schema),
    Completions(info::Completions),
    Man(info::Man),
    HelmPlugins(plugins::Args),
}

pub fn run(arguments: Vec<OsString>, server: serve::Server) -> ExitCode {
    let mut ui = Ui::new(arguments.get(1).is_some_and(|command| command == "post-render"));
    let status = match parse(arguments) {
        Ok(cli) => {
            let result = dispatch(cli.command, &mut ui, server);
            ui.finish(result)
        }
        Err(error) if error.use_stderr() => {
            ui.say(poolctl_base::secrecy::mask(error.render().ansi().to_string()).trim_end());
            ui::ERROR
        }
        Err(help) => ui.finish(Ok(Outcome::styled(help.render().ansi().to_string()))),
    };
    status.into()
}

fn parse(arguments: Vec<OsString>) -> Result<Cli, clap::Error> {
    match Cli::try_parse_from(&arguments) {
        // Help and advice may speak of any command, so they come from the whole command line.
        Err(error) if error.kind() != clap::error::ErrorKind::DisplayVersion => {
            Cli::from_arg_matches(&help::command().try_get_matches_from(arguments)?)
        }
        parsed => parsed,
    }
}

fn dispatch(command: Command, ui: &mut Ui, server: serve::Server) -> anyhow::Result<Outcome> {
    match command {
        Command::Template(args) => template::run(&args, ui),
        Command::Values(args) => values::run(&args, ui),
        Command::Parity(args) => parity::run(&args, ui),
        Command::Generate(args) => generate::run(&args, ui),
        Command::PostRender(args) => post_render::run(&args, ui),
        Command::Plan(args) => plan::run(&args, ui),
        Command::Approve(args) => approve::run(&args, ui),
        Command::Guard(args) => guard::run(&args, ui),
        Command::Status(args) => status::run(&args, ui),
        Command::Split(args) => split::run(&args, ui),
        Command::Adopt(args) => adopt::run(&args, ui),
        Command::Groups(args) => groups::run(&args, ui),
        Command::Nodes(args) => nodes::run(&args, ui),
        Command::Serve(args) => serve::run(&args, ui, server),
        Command::State(args) => state::run(&args, ui),
        Command::Import(args) => import::run(&args, ui),
        Command::Init(args) => init::run(&args, ui),
        Command::Profiles(args) => args.run(),
        Command::Schema(args) => args.run(),
        Command::Completions(args) => args.run(),
        Command::Man(args) => args.run(),
        Command::HelmPlugins(args) => plugins::run(&args, ui),
    }
}
