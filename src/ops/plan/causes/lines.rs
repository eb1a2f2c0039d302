//! The file and line of a chart behind a change that its values don't explain.

use std::collections::HashMap;

use poolctl_base::source::Span;
use poolctl_base::yaml::FieldPath;
use poolctl_chart::Document;
use poolctl_planner::k8s::{ObjectKey, Objects};
use poolctl_planner::plan::Finding;

use super::{Cause, Charted};
use crate::ops::charts::{self, ChartRender, FIRST_CHANCE};
use crate::ops::plan::PlanRow;

/// With more edits than this, undoing each costs too much, and few can be undone alone.
const MOST_EDITS: usize = 40;

/// Replaces each cause that says only "the chart" with the edits that bring its changes about. Where no single edit
/// does, it names the line that writes the changed field.
pub fn locate(rows: &mut [&mut PlanRow], old: Option<Charted<'_>>, new: Charted<'_>) {
    let is_chart = |cause: &Cause| cause.is_renderer;
    if !rows.iter().any(|row| row.causes.iter().any(is_chart)) {
        return;
    }
    let trials = old.map(|old| without_each_edit(old.render, new)).unwrap_or_default();
    let documents = new.render.documents();
    for row in rows {
        for mut cause in std::mem::take(&mut row.causes) {
            if !is_chart(&cause) {
                row.causes.push(cause);
                continue;
            }
            // Two charts with one name and version are told apart by where they are.
            if let Some(old) = old
                && cause.from == cause.to
            {
                [cause.from, cause.to] = [old, new].map(|side| side.render.release.chart.location.as_str().into());
            }
            let mut changes: Vec<&Finding> = cause.changes.iter().map(|&at| &row.found.changes[at]).collect();
            changes.sort_by_key(|change| change.is_name);
            let has_part = |objects: &Objects| changes.iter().any(|change| differs(new.render, objects, change));
            let mut spans: Vec<Span> =
                trials.iter().filter(|(_, objects)| has_part(objects)).map(|(span, _)| span.clone()).collect();
            if spans.is_empty() {
                spans.extend(changes.iter().find_map(|change| writer(new.render, &documents, change)));
            }
            let placed =
                |span: &Span| Cause { file: Some(span.source.name.clone()), line: span.line(), ..cause.clone() };
            row.causes.extend(spans.iter().map(placed));
            if spans.is_empty() {
                row.causes.push(cause);
            }
        }
    }
}

/// Each edit that can be undone alone, and the objects that the chart then renders.
fn without_each_edit(old: &ChartRender, new: Charted<'_>) -> Vec<(Span, Objects)> {
    let release = &new.render.release;
    let edits = release.chart.edits_since(&old.release.chart);
    if edits.len() > MOST_EDITS {
        return Vec::new();
    }
    let install = release.install(new.cluster, FIRST_CHANCE);
    let mut trials = Vec::new();
    for edit in edits {
        let output = release.chart.render_without(&edit, &release.given.values, &install);
        if let Ok(objects) = output.and_then(|output| charts::objects(release, &output, &[&new.render.objects])) {
            trials.push((edit.span, objects));
        }
    }
    trials
}

pub fn differs(render: &ChartRender, trial: &Objects, change: &Finding) -> bool {
    let value = |objects| charts::find(objects, &change.object).map(|object| change.field.get(object.data()));
    value(&render.objects) != value(trial)
}

/// The line that writes a changed field or, if the field is gone, the nearest one above it.
fn writer(render: &ChartRender, documents: &HashMap<ObjectKey, &Document>, change: &Finding) -> Option<Span> {
    let object = charts::find(&render.objects, &change.object)?;
    let document = documents.get(&object.key_in(&render.release.namespace))?;
    if *object.text != *document.text() {
        // A patch has moved its lines.
        return document.printed.writer_of(document.range.start);
    }
    let mut path: FieldPath = change.field.clone();
    let written = loop {
        match path.get(object.data()).span() {
            Some(span) => break span,
            None => drop(path.pop()?),
        }
    };
    document.printed.writer_of(document.range.start + written.mark.start as usize)
}
