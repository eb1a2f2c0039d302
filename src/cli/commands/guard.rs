//! `poolctl guard`

use poolctl_base::diagnostic::Diagnostic;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::guard::{self, Enforcement, Permit};
use poolctl_planner::k8s::names;

use super::plan;
use crate::cli::ui::{Outcome, Ui};
use crate::ops;

/// Print admission policies that refuse a write that would replace or delete machines
#[derive(clap::Args)]
#[command(args_conflicts_with_subcommands = true)]
#[command(after_help = "To remove the guard, delete what this prints.

Example:
  poolctl guard -n clusters --warn")]
pub struct GuardArgs {
    /// Guard only this namespace; repeat it for more [default: all]
    #[arg(short, long, value_parser = namespace, value_delimiter = ',')]
    namespace: Vec<String>,
    /// Warn of such a write, and let it through
    #[arg(long)]
    warn: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    Permit(Box<PermitArgs>),
}

/// Print the objects that let a change past the guard
#[derive(clap::Args)]
#[command(after_help = "Examples:
  poolctl guard permit -f examples/pool.yaml --from-values examples/pool.yaml --set diskSize=200Gi
  poolctl guard permit -n clusters --write 'delete Cluster lab'")]
struct PermitArgs {
    /// Permit only the changes of this row of the plan; repeat it for more
    #[arg(long, value_name = "NAME")]
    pool: Vec<String>,
    /// Permit a write by the words in its refusal, in place of a plan
    #[arg(long, value_name = "WORDS", requires = "namespace", conflicts_with_all = ["pool", "old", "to", "files", "config", "kustomize"])]
    write: Vec<String>,
    #[command(flatten)]
    plan: plan::Args,
}

fn namespace(name: &str) -> Result<String, &'static str> {
    if names::is_dns_label(name) {
        Ok(name.to_owned())
    } else {
        Err("a namespace has up to 63 lowercase letters, digits and -")
    }
}

pub fn run(args: &GuardArgs, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let objects = match &args.command {
        Some(Command::Permit(args)) => permits(args, ui)?.iter().flat_map(Permit::objects).collect(),
        None => guard::policies(&args.namespace, if args.warn { Enforcement::Warn } else { Enforcement::Refuse }),
    };
    let document = |object: &Node| format!("---\n{}", yaml::to_file(object));
    Ok(Outcome::of_pieces(objects.iter().map(document).collect()))
}

fn permits(args: &PermitArgs, ui: &mut Ui) -> anyhow::Result<Vec<Permit>> {
    let request = args.plan.request(ui)?;
    if args.write.is_empty() {
        let permits = ops::guard::permits(&request, &args.pool, &mut ui.warnings)?;
        if permits.is_empty() {
            ui.say("the guard refuses nothing in this change, so it needs no permit");
        }
        return Ok(permits);
    }
    if !args.write.iter().all(|words| words.starts_with("update ") || words.starts_with("delete ")) {
        let error = Diagnostic::error("--write takes the words of a refusal, which start with update or delete");
        return Err(
            poolctl_base::diagnostic::Error::from(error.help("for example: --write 'delete Cluster lab'")).into()
        );
    }
    let namespace = namespace(request.input.overrides.namespace.text()).map_err(anyhow::Error::msg)?;
    Ok(vec![Permit { namespace, writes: args.write.iter().cloned().collect() }])
}
