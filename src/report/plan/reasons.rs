//! Why a row has each of its actions, as lines for people.

use std::collections::HashSet;

use poolctl_base::text;
use poolctl_base::yaml::FieldPath;
use poolctl_planner::Action;
use poolctl_planner::plan::{Basis, Finding, Surge};

use super::{notes, outlook};
use crate::ops::plan::Cause;
use crate::ops::plan::PlanRow;
use crate::report::{cause_line, location, transition};

/// Without `--verbose`, the fields shown for an action that no value explains.
const MOST_FIELDS: usize = 6;

/// What follows the last `spec`, which is enough to know a field by.
fn short_path(path: &FieldPath) -> FieldPath {
    let parts = path.segments().rsplit(|segment| segment.as_key() == Some("spec"));
    parts.into_iter().find(|part| !part.is_empty()).unwrap_or_default().into()
}

fn surge_line(surge: &Surge) -> Option<String> {
    let parts = [
        surge.cpus.map(|cpus| text::count(cpus as usize, "CPU")),
        surge.memory.as_ref().map(|memory| format!("{memory} memory")),
        surge.disk.as_ref().map(|disk| format!("{disk} disk")),
        surge.gpus.filter(|gpus| *gpus > 0).map(|gpus| text::count(gpus as usize, "GPU")),
    ];
    let parts = text::join(parts.into_iter().flatten(), ", ");
    let replaced = text::count(surge.replicas? as usize, "VM");
    let replaced = if surge.basis? == Basis::Maximum {
        format!("replaces up to {replaced}")
    } else {
        format!("replaces {replaced}")
    };
    Some(match surge.vms {
        None => replaced,
        Some(0) => format!("{replaced}, with none extra"),
        Some(vms) => format!(
            "{replaced}; up to {} at once{}{parts}",
            text::count(vms as usize, "more VM"),
            if parts.is_empty() { "" } else { ": " }
        ),
    })
}

/// What comes or goes with a pool. The key `cluster` only shows where a pool's own values are.
fn declared(cause: &Cause) -> &str {
    if cause.path.is("cluster") { "the pool's release" } else { &cause.key }
}

/// The values behind one action of a pool.
fn cause_lines(pool: &PlanRow, action: Action) -> Vec<String> {
    // An update that comes along with something worse, from the same values, is no news.
    let worse: HashSet<&str> =
        pool.causes.iter().filter(|cause| cause.action > action).map(|cause| cause.key.as_str()).collect();
    let mut lines = Vec::new();
    for cause in pool.causes.iter().filter(|cause| cause.action == action) {
        match action {
            Action::Update if worse.contains(cause.key.as_str()) => {}
            Action::Create => lines.push(format!("{} is new{}", declared(cause), location(cause))),
            Action::Delete => lines.push(format!("{} is gone{}", declared(cause), location(cause))),
            _ => lines.push(cause_line(cause)),
        }
    }
    lines
}

/// The changed fields behind one action of a pool.
fn field_lines(pool: &PlanRow, action: Action, verbose: bool) -> Vec<String> {
    let fields: Vec<&Finding> = pool.found.changes.iter().filter(|change| change.action == action).collect();
    let shown = if verbose { fields.len() } else { MOST_FIELDS };
    let mut lines: Vec<String> = fields.iter().take(shown).map(|field| field_line(field, verbose)).collect();
    if fields.len() > shown {
        lines.push(format!("and {} more; --verbose shows all", fields.len() - shown));
    }
    lines
}

fn field_line(field: &Finding, verbose: bool) -> String {
    let path = if verbose { field.field.to_string() } else { short_path(&field.field).to_string() };
    format!("{} {}: {}", field.object.kind, path.replace('\n', "\\n"), transition(&field.from, &field.to))
}

/// A cause that is a line of a chart has no values of its own, so the first field that it changes shows them.
fn edited_field(pool: &PlanRow, action: Action) -> Option<String> {
    let in_chart =
        pool.causes.iter().filter(|cause| cause.action == action && cause.is_renderer && cause.line.is_some());
    let mut fields = in_chart.flat_map(|cause| &cause.changes).filter_map(|&at| pool.found.changes.get(at));
    fields.find(|field| !field.is_name).map(|field| field_line(field, false))
}

/// The actions of a pool other than its first, the most disruptive first.
pub fn lesser_actions(pool: &PlanRow) -> Vec<Action> {
    pool.found.actions.iter().rev().skip(1).copied().collect()
}

/// Each action of a pool with its reasons; the pool's notes follow the last.
pub fn reasons(pool: &PlanRow, verbose: bool) -> Vec<(Action, Vec<String>)> {
    let mut all: Vec<(Action, Vec<String>)> = Vec::new();
    for action in [pool.action()].into_iter().chain(lesser_actions(pool)) {
        let mut lines = cause_lines(pool, action);
        let is_side_effect = action == Action::Update && action != pool.action() && lines.is_empty();
        if is_side_effect && !pool.causes.is_empty() && !verbose {
            continue;
        }
        if verbose || lines.is_empty() {
            lines.extend(field_lines(pool, action, verbose));
        } else {
            lines.extend(edited_field(pool, action));
        }
        if action == Action::Roll {
            lines.extend(surge_line(&pool.found.surge));
        }
        if action == pool.action() {
            lines.extend(outlook::lines(&pool.outlook, verbose));
            lines.extend(outlook::review_lines(&pool.review, verbose));
        }
        all.push((action, lines));
    }
    if let Some((_, lines)) = all.last_mut() {
        lines.extend(pool.found.notes.iter().map(|note| format!("note: {}", notes::words(note))));
    }
    all
}
