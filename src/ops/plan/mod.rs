//! The one way from input to a verdict: discover, render, snapshot, plan and causes. The gate and the report follow.
//!
//! A command that has its sides in hand already joins the way at a later step.

mod blind_spots;
mod causes;
mod chance;
mod conceal;
mod coverage;
mod discover;
mod dry_run;
mod gaps;
mod lookups;
mod outlook;
mod reach;
mod recipe;
mod remarks;
mod render;
mod rows;
mod side;
mod snapshot;
mod token;
mod totals;
mod traces;
mod verdicts;
mod workloads;

use std::path::PathBuf;
use std::sync::OnceLock;

pub use causes::Cause;
pub use coverage::{Coverage, Covered};
pub use discover::{Discovered, discover};
pub use outlook::add_outlooks;
use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_planner::k8s::Object;
use poolctl_planner::k8s::state::State;
pub use recipe::Recipe;
pub use render::{RenderedBy, Rendering, Renders, render};
pub use rows::{Plan, PlanRow, Titles};
pub use side::Side;
pub use snapshot::snapshot;
use token::Unshown;
pub use token::{TOKEN_LENGTH, needs_approval};
pub use totals::{Quota, Totals};
pub use traces::all_secrets;
pub use verdicts::verdicts;

use super::gate;
use super::input::Input;
use crate::sources::disk::Disk;
use crate::sources::needs::Needs;

/// What to plan: where each side comes from, and how to read it.
pub struct Request {
    /// The values of the new side, and the state.
    pub input: Input,
    /// A manifest as the new side, in place of the input's values.
    pub to: Option<PathBuf>,
    /// What Helm has rendered for a post-renderer, which is on the new side with the input's values.
    pub stream: Option<Vec<Object>>,
    pub from: Old,
    /// The profile of the old side, where that is made from values.
    pub from_profile: Option<String>,
    /// The chart of the old side, written as `CHART` is.
    pub from_chart: Option<String>,
    /// Keep a live template's name where the new one means the same.
    pub keep_names: bool,
    /// An old side without some machine owners is meant to be so.
    pub first_install: bool,
    /// The fleet need not have all that is live, so a pool that it lacks has not left it.
    pub is_partial: bool,
    /// Warn of each input that could not be resolved, also if it is the same on both sides.
    pub is_verbose: bool,
    /// Rows that the change cannot reach are not wanted.
    pub changed_only: bool,
    /// Try each changed object on the API server, without writing it.
    pub server_dry_run: bool,
    /// Which of the cluster's objects to read, beside those that the releases need.
    pub more_needs: fn(Needs) -> Needs,
    /// The revision, once it is opened. A plan may read its sides more than once.
    pub earlier: OnceLock<Result<Disk>>,
}

/// Where the old side comes from.
pub enum Old {
    /// The cluster's state.
    State,
    /// A manifest of any chart.
    Manifest(PathBuf),
    /// Other values files.
    Values(Vec<PathBuf>),
    /// The input's own files, as they were at a git revision.
    Revision(String),
    /// The input's own values, which is of use with another profile.
    SameValues,
    /// There is none: only the new side is wanted.
    Nothing,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Plan> {
    request.check()?;
    let within_reach = if request.changed_only { reach::plan(request, warnings) } else { None };
    let plan = within_reach.map_or_else(|| plan_all(request, warnings, |_, _| {}), Ok)?;
    if plan.rows.is_empty() {
        return Err(gate::nothing_to_plan().into());
    }
    Ok(plan)
}

/// The steps, for each management cluster. `watch` is shown the sides of each.
fn plan_all(
    request: &Request,
    warnings: &mut Warnings,
    mut watch: impl FnMut(&Renders, &Change<Side<'_>>),
) -> Result<Plan> {
    let mut plans = Vec::new();
    for discovered in discover(request, warnings)? {
        let source = discovered.state.clone();
        for renders in render(request, discovered, warnings)?.by_destination() {
            let mut sides = snapshot(request, &renders, warnings)?;
            watch(&renders, &sides);
            if request.server_dry_run && !renders.is_beyond_state {
                dry_run::ask_server(&mut sides.new.snapshot, &renders.state, &source)?;
            }
            let mut plan = compare(&sides, &renders.state);
            plan.complete(&renders);
            add_outlooks(&mut plan.rows, &sides.new.snapshot, &renders.state, &source)?;
            plans.push(plan);
        }
    }
    Ok(Plan::join(plans))
}

/// Plans every machine owner of either side. `state` gives live counts, and objects that neither side has.
pub fn compare(sides: &Change<Side<'_>>, state: &State) -> Plan {
    explain(verdicts(sides, state), sides, state)
}

/// Gives the rows of `plan` their causes, and then hides their secrets. No verdict changes.
pub fn explain(mut plan: Plan, sides: &Change<Side<'_>>, state: &State) -> Plan {
    causes::add(&mut plan.rows, sides, state);
    let clear: Vec<_> = plan.rows.iter().map(|row| row.found.clone()).collect();
    plan.rows.iter_mut().for_each(conceal::conceal);
    traces::hide(&mut plan.rows, sides);
    for (row, clear) in plan.rows.iter_mut().zip(clear) {
        row.unshown = Unshown::of(row, &clear, &sides.new.snapshot);
    }
    plan
}

impl Request {
    pub fn new(input: Input, from: Old) -> Self {
        Self {
            input,
            to: None,
            stream: None,
            from,
            from_profile: None,
            from_chart: None,
            keep_names: false,
            first_install: false,
            is_partial: false,
            is_verbose: false,
            changed_only: false,
            server_dry_run: false,
            more_needs: Needs::for_plan,
            earlier: OnceLock::new(),
        }
    }

    /// The git revision that is the old side, if one is.
    pub fn revision(&self) -> Option<&str> {
        if let Old::Revision(name) = &self.from { Some(name) } else { None }
    }

    fn has_old_side(&self) -> bool {
        !matches!(self.from, Old::Nothing)
    }

    /// Whether the old side is read from values and folders, as the new one is, and not from their result.
    fn has_old_inputs(&self) -> bool {
        matches!(self.from, Old::Values(_) | Old::Revision(_) | Old::SameValues)
    }

    /// Refuses a request that lacks something, before anything is read.
    pub(super) fn check(&self) -> Result<()> {
        let old_paths = match &self.from {
            Old::Manifest(path) => std::slice::from_ref(path),
            Old::Values(paths) => paths.as_slice(),
            Old::State | Old::Revision(_) | Old::SameValues | Old::Nothing => &[],
        };
        self.input.check_stdin(old_paths.iter().chain(&self.to).map(PathBuf::as_path))?;
        if matches!(self.from, Old::State) && !self.input.state.is_given() {
            let help = "pass --from-values, --from-ref, --from-profile, --from-chart, --from, --state or --live";
            return Err(Diagnostic::error("there is no old side to plan from").help(help).into());
        }
        if self.keep_names {
            self.input.state.require("--keep-names")?;
        }
        Ok(())
    }
}
