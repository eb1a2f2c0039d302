//! `poolctl values`

use poolctl_base::yaml::{self, Node};

use crate::cli::args::{FleetArgs, InputArgs};
use crate::cli::ui::{Outcome, Ui};
use crate::ops::values::{self, Request};
use crate::sources::charts::NamedChart;

/// Print the merged values as given, unvalidated
#[derive(clap::Args)]
#[command(after_help = "Example:
  poolctl values -f examples/cluster.yaml --set nodeGroups.gpu.maxReplicas=8 --all")]
pub struct Args {
    /// The release, where the input holds several
    release: Option<String>,
    /// Whose defaults --all fills in: a chart's folder or .tgz, or a built-in chart [default: by the values]
    chart: Option<String>,
    /// Fill in the defaults
    #[arg(short, long)]
    all: bool,
    /// The format
    #[arg(short, long, value_enum, default_value_t = Syntax::Yaml)]
    output: Syntax,
    #[command(flatten)]
    fleet: FleetArgs,
    #[command(flatten)]
    input: InputArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Syntax {
    Yaml,
    Json,
}

impl Syntax {
    pub fn write(self, node: &Node) -> anyhow::Result<String> {
        Ok(match self {
            Self::Yaml => yaml::to_file(&node.clone().sorted()),
            Self::Json => serde_json::to_string_pretty(node)? + "\n",
        })
    }
}

pub fn run(args: &Args, ui: &mut Ui) -> anyhow::Result<Outcome> {
    let mut input = args.fleet.add_to(args.input.resolve(args.release.as_deref(), ui));
    input.chart = args.chart.as_deref().map(NamedChart::argument);
    let mut documents = Vec::new();
    for values in values::run(&Request { input, with_defaults: args.all }, &mut ui.warnings)? {
        documents.push(args.output.write(&values)?);
    }
    let separator = match args.output {
        Syntax::Yaml => "---\n",
        Syntax::Json => "",
    };
    Ok(Outcome::exact(documents.join(separator)))
}
