//! The defaults that a new version of a chart has changed, where they are behind a change.

use poolctl_base::yaml::{FieldPath, diff};
use poolctl_planner::k8s::Objects;

use super::{Cause, Charted, lines};
use crate::ops::charts::{self, ChartRender, FIRST_CHANCE};
use crate::ops::plan::PlanRow;

/// With more changed defaults than this, putting each back costs too much.
const MOST_DEFAULTS: usize = 60;

/// Adds a cause for each such default, beside the chart itself.
pub fn name(rows: &mut [&mut PlanRow], old: &ChartRender, new: Charted<'_>) {
    if !rows.iter().any(|row| row.causes.iter().any(|cause| cause.is_renderer)) {
        return;
    }
    let release = &new.render.release;
    let under_old_chart = old.release.chart.values(&release.given.values, release.options.helm);
    let (Ok(before), Ok(after)) = (under_old_chart, release.all_values()) else { return };
    let mut changed = diff::exact(&before, &after);
    changed.retain(|change| !change.old.is_null() && !change.new.is_null());
    for change in changed.into_iter().take(MOST_DEFAULTS) {
        let Some(objects) = with_old_default(&change.path, &before, new) else { continue };
        let to = Some(change.path.get(release.chart.defaults()))
            .filter(|written| **written == change.new)
            .unwrap_or(&change.new);
        for row in rows.iter_mut() {
            let mut found: Vec<Cause> = Vec::new();
            for chart in row.causes.iter().filter(|cause| cause.is_renderer) {
                let mut changes = chart.changes.clone();
                changes.retain(|&at| lines::differs(new.render, &objects, &row.found.changes[at]));
                if !changes.is_empty() && found.iter().all(|other| other.action != chart.action) {
                    found.push(Cause {
                        changes,
                        ..Cause::new(chart.action, change.path.clone(), change.old.clone(), to.clone())
                    });
                }
            }
            row.causes.extend(found);
            row.causes.sort_by_key(|cause| std::cmp::Reverse(cause.action));
        }
    }
}

/// Drops each cause that says only "the chart", where a default on the same line says more.
pub fn drop_repeats(row: &mut PlanRow) {
    let place = |cause: &Cause| (cause.action, cause.file.clone(), cause.line);
    let named: Vec<_> =
        row.causes.iter().filter(|cause| !cause.is_renderer && cause.line.is_some()).map(place).collect();
    row.causes.retain(|cause| !cause.is_renderer || !named.contains(&place(cause)));
}

/// What the new chart renders with the value at `path` put back.
fn with_old_default(path: &FieldPath, before: &poolctl_base::yaml::Node, new: Charted<'_>) -> Option<Objects> {
    let release = &new.render.release;
    // A list is given whole.
    let keys: Vec<_> = path.segments().iter().take_while(|segment| segment.as_key().is_some()).cloned().collect();
    let (path, mut values) = (FieldPath::from(keys.as_slice()), release.given.values.clone());
    *path.entry(&mut values)? = path.get(before).clone();
    let output = release.chart.render(&values, &release.install(new.cluster, FIRST_CHANCE)).ok()?;
    charts::objects(release, &output, &[&new.render.objects]).ok()
}
