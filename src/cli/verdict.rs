//! The flags that say what a plan must not do, and how to show it.

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use poolctl_base::diagnostic::Result;
use poolctl_planner::Action;

use super::ui::{Outcome, RichFormat, Ui};
use crate::ops::gate::{Denial, Gate};
use crate::ops::plan::Plan;
use crate::report;
use crate::report::plan::View;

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

fn action_parser() -> impl TypedValueParser<Value = Action> {
    let words = ACTIONS.map(|(action, help)| PossibleValue::new(action.word()).help(help));
    PossibleValuesParser::new(words).try_map(|word| {
        let mut actions = ACTIONS.into_iter().map(|(action, _)| action);
        actions.find(|action| action.word() == word).ok_or("there is no such action")
    })
}

/// The flags of the gate.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("gate").args(["deny", "max_replaced"]).multiple(true))]
pub struct GateArgs {
    /// Exit 1 if a row has one of these actions; roll, delete and shrink deny unknown too
    #[arg(long, value_name = "ACTIONS", value_delimiter = ',', value_parser = super::trimmed::Trimmed(action_parser()))]
    deny: Vec<Action>,
    /// Exit 1 if more machines than this are replaced in all
    #[arg(long, value_name = "N")]
    max_replaced: Option<u32>,
    /// Let a change pass although poolctl can't tell what it does
    #[arg(long)]
    allow_unknown: bool,
}

impl GateArgs {
    pub fn gate(&self) -> Gate {
        Gate { deny: self.deny.clone(), max_replaced: self.max_replaced, allow_unknown: self.allow_unknown }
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
    /// Leave out the rows in which nothing changes
    #[arg(long)]
    changed_only: bool,
}

impl VerdictArgs {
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

/// Names each denied pool on standard error.
pub fn announce(denials: &[Denial], ui: &mut Ui) {
    for denial in denials {
        ui.say(&report::gate::line(denial));
    }
}
