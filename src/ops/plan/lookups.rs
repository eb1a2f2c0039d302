//! Lookups that nobody answered. The chart went on as if they had found nothing, which may not be so.

use std::sync::Arc;

use poolctl_base::text;
use poolctl_base::yaml::{self, diff};
use poolctl_chart::Unanswered;
use poolctl_planner::k8s::Object;
use poolctl_planner::plan::{Note, Rows};
use poolctl_planner::{Action, Gap};

use super::recipe::Charted;
use crate::ops::charts::{ChartRender, FIRST_CHANCE};

/// With more changed values than this, one of them is taken to be hidden.
const MOST_VALUES: usize = 30;
/// The functions that change their first argument.
const CHANGING: [&str; 6] = ["set", "unset", "merge", "mergeOverwrite", "mustMerge", "mustMergeOverwrite"];

/// Notes each lookup on the rows whose objects it can reach. It makes them `unknown` unless both sides surely get the
/// same from it.
pub fn doubt(rows: &mut Rows, old: Option<Charted<'_>>, new: Charted<'_>) {
    let ChartRender { release, output, objects, .. } = new.render;
    if output.calls.unanswered.is_empty() {
        return;
    }
    let (owners, documents) = (poolctl_planner::owners(objects, &release.namespace), new.render.documents());
    let mut has_hidden_change = None;
    for id in poolctl_planner::owner_ids(objects, &release.namespace) {
        let Some(found) = rows.get_mut(&id) else { continue };
        // A topology's rows have no objects of their own, so any of Cluster API's may bear on them.
        let own: Vec<&Object> = match owners.get(&id) {
            Some(owner) => owner.links().filter_map(|link| link.object).chain([owner.object]).collect(),
            None => objects.iter().filter(|object| object.is_of_cluster_api()).collect(),
        };
        let own: Vec<_> = own.iter().filter_map(|object| documents.get(&object.key_in(&release.namespace))).collect();
        for lookup in &output.calls.unanswered {
            if !may_set_values(lookup) && !own.iter().any(|document| lookup.can_reach(document)) {
                continue;
            }
            let note = Note::Gap(Gap {
                namespace: release.namespace.clone(),
                release: release.name.clone(),
                owners: vec![id.name.clone()],
                what: format!("nothing answered the lookup of {} at {}", lookup.query, lookup.span),
                remedy: "pass --live, or --state with that kind in it".to_owned(),
                fingerprint: text::fingerprint(&yaml::inline(&release.given.values.clone().sorted())),
            });
            // No answer could make these worse.
            let is_settled = matches!(found.action(), Action::Create | Action::Roll | Action::Delete);
            let is_alike = |old: Charted<'_>| {
                asks_alike(old.render, lookup)
                    && !*has_hidden_change.get_or_insert_with(|| hides_change(old.render, new))
            };
            if is_settled || old.is_some_and(is_alike) {
                found.note(note);
            } else {
                found.add(Action::Unknown, note);
            }
        }
    }
}

/// Whether the templates around a lookup change a map in place, through which its answer can reach every later template.
fn may_set_values(lookup: &Unanswered) -> bool {
    let changes_map = |text: &str| {
        let words: Vec<&str> = text
            .split(|c: char| c.is_whitespace() || matches!(c, '(' | '{' | '|' | '-'))
            .filter(|word| !word.is_empty())
            .collect();
        words.windows(2).any(|pair| CHANGING.contains(&pair[0]) && pair[1].starts_with(['.', '$']))
    };
    changes_map(&lookup.span.source.text) || changes_map(&lookup.start.source.text)
}

/// Whether the old side asks the same, from templates with the same text.
fn asks_alike(old: &ChartRender, lookup: &Unanswered) -> bool {
    old.output.calls.unanswered.iter().any(|earlier| {
        earlier.query == lookup.query
            && earlier.span.source.text == lookup.span.source.text
            && earlier.start.source.text == lookup.start.source.text
    })
}

/// Whether some changed value leaves no trace in the render, and so may matter only once a lookup finds something.
pub fn hides_change(old: &ChartRender, new: Charted<'_>) -> bool {
    let release = &new.render.release;
    if Arc::ptr_eq(&old.release.chart, &release.chart) && old.release.given.values == release.given.values {
        return false;
    }
    let (Ok(before), Ok(after)) = (old.release.all_values(), release.all_values()) else { return true };
    let changes = diff::exact(&before, &after);
    let is_hidden = |change: &diff::FieldChange| {
        let mut values = release.given.values.clone();
        // A list is given whole, so it must be there before one of its items is put back.
        crate::values::fill_defaults(&mut values, &after);
        if let Some(slot) = change.path.entry(&mut values) {
            *slot = change.old.clone();
        }
        let trial = release.chart.render(&values, &release.install(new.cluster, FIRST_CHANCE));
        trial.is_ok_and(|trial| trial.prints_like(&new.render.output))
    };
    changes.len() > MOST_VALUES || changes.iter().filter(|change| !change.path.is_within("poolctl")).any(is_hidden)
}

/// The same for an edit of a template that has machines in it.
pub fn hides_edit(old: &ChartRender, new: Charted<'_>) -> bool {
    let release = &new.render.release;
    let mut edits = release.chart.edits_since(&old.release.chart);
    edits.retain(|edit| crate::sources::charts::api_groups::names_machines(&edit.span.source.text));
    let install = release.install(new.cluster, FIRST_CHANCE);
    let is_hidden = |edit| {
        release
            .chart
            .render_without(edit, &release.given.values, &install)
            .is_ok_and(|trial| trial.prints_like(&new.render.output))
    };
    edits.len() > MOST_VALUES || edits.iter().any(is_hidden)
}
