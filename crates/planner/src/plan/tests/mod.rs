//! The rules, each tested on edits of a small cluster.

mod health_checks;
mod holds;
mod managers;
mod manifest;
mod owners;
mod patches;
mod providers;
mod refusals;
mod topology;
mod versions;

use manifest::Manifest;

use super::{Findings, Note, Planner, Rows};
use crate::k8s::state::State;
use crate::{Action, Origin, Reach};

/// The plan from one manifest to another.
fn plan(old: &Manifest, new: &Manifest) -> Rows {
    Planner::new(&old.snapshot(), &State::default()).plan(&new.snapshot())
}

/// The plan of applying `new`, as the release `own`, to a cluster that holds `live`.
fn plan_live(live: &Manifest, new: &Manifest) -> Rows {
    let (mut old, new) = (live.snapshot(), new.snapshot());
    let mut state = State::new(old.objects.clone().into_list());
    state.time = crate::k8s::time("2030-01-01T00:00:00Z");
    let mut reach = Reach::default();
    reach.add_release("team", "own");
    reach.add_manifest(&new, &state, true);
    old.origin = Origin::Live(Box::new(reach));
    Planner::new(&old, &state).plan(&new)
}

/// The row whose name ends in `name`.
#[track_caller]
fn row(rows: Rows, name: &str) -> Findings {
    rows.into_iter().find(|(id, _)| id.name.ends_with(name)).expect("the plan has that row").1
}

/// Each row in which something changes, as `name=action+also`, with a lesser `update` left out.
fn verdicts(rows: &Rows) -> String {
    let mut verdicts = Vec::new();
    for (id, found) in rows.iter().filter(|(_, found)| found.action() != Action::None) {
        assert!(!found.has(Action::Unknown) || !found.notes.is_empty(), "an unknown must say why: {found:?}");
        let shown = found.actions.iter().rev().filter(|action| **action != Action::Update || found.actions.len() == 1);
        let words: Vec<&str> = shown.map(|action| action.word()).collect();
        verdicts.push(format!("{}={}", id.name, words.join("+")));
    }
    verdicts.join(" ")
}

fn between(old: &Manifest, new: &Manifest) -> String {
    verdicts(&plan(old, new))
}

/// Checks the verdicts of each edit of `old`, both against it as a manifest and as a running cluster.
#[track_caller]
fn check(old: &Manifest, cases: &[(&str, &str)]) {
    let mut faults = Vec::new();
    for (edits, wanted) in cases {
        let new = old.with(edits);
        for (side, rows) in [("manifest", plan(old, &new)), ("state", plan_live(&old.installed(), &new))] {
            let found = verdicts(&rows);
            if found != *wanted {
                let notes: Vec<&Note> = rows.values().flat_map(|found| &found.notes).collect();
                faults.push(format!("{edits}\n  from the {side}: {found:?}, not {wanted:?}\n  {notes:?}"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
