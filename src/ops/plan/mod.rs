//! What a change does to each pool: reading the two sides, and comparing them.

mod gaps;
mod migration;
mod sides;
mod site;
mod unchanged;
mod unit;

use std::collections::BTreeSet;
use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_planner::k8s::state::State;
use sides::Sides;
use site::Site;

use super::compare::{Plan, Totals};
use super::gate;
use super::input::Input;

pub struct Request {
    /// The values of the new side, and the state.
    pub input: Input,
    /// A manifest as the new side, in place of the input's values.
    pub to: Option<PathBuf>,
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
}

#[derive(Default)]
pub struct Planned {
    pub plan: Plan,
    /// A release of the new side could not be read or rendered. Its rows say why.
    pub is_broken: bool,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Planned> {
    request.check()?;
    let Sides { old, new, setting } = Sides::read(request, warnings)?;
    let (mut old, mut new) = (old.by_context(), new.by_context());
    let mut contexts: BTreeSet<Option<String>> = old.keys().chain(new.keys()).cloned().collect();
    if contexts.is_empty() {
        contexts.insert(None);
    }

    let mut all = Planned::default();
    for context in &contexts {
        let site = Site { request, setting: &setting, input: request.input.in_context(context, contexts.len())? };
        let (old, new) = (old.remove(context).unwrap_or_default(), new.remove(context).unwrap_or_default());
        let Planned { plan: Plan { mut rows, totals }, is_broken } = site.plan(old, new, warnings)?;
        rows.iter_mut().for_each(|row| row.context.clone_from(context));
        all.plan.rows.append(&mut rows);
        all.plan.totals.quotas.extend(totals.quotas);
        all.is_broken |= is_broken;
    }
    if all.plan.rows.is_empty() {
        return Err(gate::nothing_to_plan().into());
    }
    all.plan.totals = Totals { quotas: all.plan.totals.quotas, ..Totals::of(&all.plan.rows, &State::default()) };
    Ok(all)
}

impl Request {
    pub fn new(input: Input, from: Old) -> Self {
        Self {
            input,
            to: None,
            from,
            from_profile: None,
            from_chart: None,
            keep_names: false,
            first_install: false,
            is_partial: false,
        }
    }

    /// Refuses a request that lacks something, before anything is read.
    fn check(&self) -> Result<()> {
        let old_paths = match &self.from {
            Old::Manifest(path) => std::slice::from_ref(path),
            Old::Values(paths) => paths.as_slice(),
            Old::State | Old::Revision(_) | Old::SameValues => &[],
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
