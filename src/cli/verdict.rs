//! The flags that say what a plan must not do, and how to show it.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use poolctl_base::diagnostic::Result;
use poolctl_planner::Action;

use super::ui::{Outcome, RichFormat, Ui};
use crate::ops::gate::{Denial, Gate};
use crate::ops::input::Input;
use crate::ops::plan::{Plan, TOKEN_LENGTH};
use crate::report;
use crate::report::plan::View;
use crate::sources::kubectl::Kubectl;

/// Each action that can be denied, with its help.
const ACTIONS: [(Action, &str); 9] = [
    (Action::None, "Nothing changes"),
    (Action::Update, "Objects change and machines stay"),
    (Action::Create, "The pool appears"),
    (Action::Stale, "Accepted, and running machines won't get it"),
    (Action::Blocked, "The cluster will refuse it, or won't act on it"),
    (Action::Shrink, "Some machines are removed"),
    (Action::Unknown, "Machines may be replaced or removed, and poolctl can't tell"),
    (Action::Roll, "Every machine is replaced"),
    (Action::Delete, "The pool goes"),
];

/// One word of `--deny`.
#[derive(Clone, Copy, PartialEq)]
enum Denied {
    Action(Action),
    Risk,
}

fn denied_parser() -> impl TypedValueParser<Value = Denied> {
    let actions = ACTIONS.map(|(action, help)| PossibleValue::new(action.word()).help(help));
    let risk = PossibleValue::new("risk").help("The change may not finish, or loses pods or data; it needs state");
    PossibleValuesParser::new(actions.into_iter().chain([risk])).map(|word| {
        let action = ACTIONS.into_iter().find(|(action, _)| action.word() == word);
        action.map_or(Denied::Risk, |(action, _)| Denied::Action(action))
    })
}

/// The flags of the gate.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("gate").args(["deny", "max_replaced"]).multiple(true))]
pub struct GateArgs {
    /// Exit 1 if a row has one of these; roll, delete, shrink and risk deny unknown too
    #[arg(long, value_name = "ACTIONS", value_delimiter = ',', value_parser = super::trimmed::Trimmed(denied_parser()))]
    deny: Vec<Denied>,
    /// Exit 1 if more machines than this are replaced in all, approved ones aside
    #[arg(long, value_name = "N")]
    max_replaced: Option<u32>,
    /// Let a change pass although poolctl can't tell what it does
    #[arg(long)]
    allow_unknown: bool,
}

impl GateArgs {
    pub fn gate(&self) -> Gate {
        let action = |denied: &Denied| if let Denied::Action(action) = denied { Some(*action) } else { None };
        let deny = self.deny.iter().filter_map(action).collect();
        Gate {
            deny,
            deny_risk: self.deny.contains(&Denied::Risk),
            max_replaced: self.max_replaced,
            allow_unknown: self.allow_unknown,
        }
    }
}

/// The flags of the gate and of a plan's report.
#[derive(clap::Args)]
pub struct VerdictArgs {
    #[command(flatten)]
    gate: GateArgs,
    /// The plan's format
    #[arg(short, long, value_enum, default_value_t)]
    output: RichFormat,
    /// Show every changed field
    #[arg(short, long)]
    pub verbose: bool,
    /// Leave out the rows in which nothing changes, and build only the folders that the change can reach
    #[arg(long)]
    pub changed_only: bool,
}

impl VerdictArgs {
    pub fn gate(&self) -> Gate {
        self.gate.gate()
    }

    /// Shows the run's warnings, puts `plan` through the gate, and gives the report.
    pub fn judge(&self, plan: &Plan, ui: &mut Ui) -> Result<Outcome> {
        let warnings = ui.warnings.clone();
        ui.settle()?;
        let denials = self.gate.gate().denials(plan)?;
        announce(&denials, ui);
        let view = View { plan, warnings: &warnings, verbose: self.verbose, changed_only: self.changed_only };
        let outcome = match self.output {
            RichFormat::Text => Outcome::styled(view.text()),
            RichFormat::Json => Outcome::exact(view.json()),
            RichFormat::Markdown => Outcome::exact(view.markdown()),
        };
        Ok(outcome.flagged_if(!denials.is_empty()))
    }
}

/// The flags for the rows that lose machines.
#[derive(clap::Args)]
pub struct ReviewArgs {
    /// Let the row with this token through the gate; `-o json` has each row's as `approval`
    #[arg(long, value_name = "TOKEN", value_delimiter = ',', value_parser = token)]
    pub approve: Vec<String>,
    /// Look for risks among the pods and volumes of this workload cluster; repeat it for more
    #[arg(long, value_name = "FILE")]
    workload_kubeconfig: Vec<PathBuf>,
}

fn token(text: &str) -> std::result::Result<String, String> {
    if text.len() != TOKEN_LENGTH || !text.bytes().all(|digit| digit.is_ascii_hexdigit()) {
        return Err(format!("a token has {TOKEN_LENGTH} hex digits"));
    }
    Ok(text.to_ascii_lowercase())
}

impl ReviewArgs {
    /// `input` with the workload clusters. Fails if risks are asked for without the state that shows them.
    pub fn add_to(&self, mut input: Input, gate: &Gate) -> Result<Input> {
        if gate.deny_risk {
            input.state.require("--deny risk")?;
        }
        for file in &self.workload_kubeconfig {
            input.state.require("--workload-kubeconfig")?;
            // The empty context is the file's own, where none would be Helm's.
            input.state.workloads.push(Kubectl { kubeconfig: Some(file.clone()), context: Some(String::new()) });
        }
        Ok(input)
    }
}

/// Names each denied pool on standard error.
pub fn announce(denials: &[Denial], ui: &mut Ui) {
    for denial in denials {
        ui.say(&report::gate::line(denial));
    }
}
