//! Values that come from chance or the clock. They count as changes only in what describes machines.

use poolctl_base::yaml::{FieldPath, Node, diff};
use poolctl_planner::Action;
use poolctl_planner::facts::{self, Role};
use poolctl_planner::k8s::{CLUSTER, HEALTH_CHECK, Object, Objects};
use poolctl_planner::plan::Note;

use super::{Cause, PlanRow, Side, side};
use crate::ops::charts::{self, ChartRender};

/// Gives the new side other stand-ins than the old has where they describe machines, as the next upgrade would. In
/// other objects, such as a Secret with a password, they take the old side's values.
pub fn settle(old: &Side<'_>, new: &mut Side<'_>) {
    let renders: Vec<&ChartRender> = new.recipes.iter().filter_map(|recipe| Some(recipe.chart?.render)).collect();
    let renders: Vec<&ChartRender> = renders.into_iter().filter(|render| render.second.is_some()).collect();
    if renders.is_empty() {
        return;
    }
    let namespace = new.snapshot.namespace.clone();
    let is_redone = |object: &Object| renders.iter().any(|render| render.objects.get(&object.key_in("")).is_some());
    let mut objects: Vec<Object> = new.snapshot.objects.iter().filter(|object| !is_redone(object)).cloned().collect();
    for render in &renders {
        let start = objects.len();
        objects.extend(render.latest().iter().filter(|object| describes_machines(object)).cloned());
        for first in render.objects.iter().filter(|object| !describes_machines(object)) {
            let (second, earlier) = (render.latest(), &old.snapshot.objects);
            objects.push(match (second.counterpart(first, &namespace), earlier.counterpart(first, &namespace)) {
                (Some(second), Some(earlier)) if second.text != first.text => as_before(first, second, earlier),
                _ => first.clone(),
            });
        }
        let release =
            render.objects.iter().find_map(|first| new.snapshot.objects.get(&first.key_in(""))?.release.clone());
        objects[start..].iter_mut().for_each(|object| object.release.clone_from(&release));
    }
    let redone = side::snapshot(Objects::new(objects), &new.recipes, &namespace);
    (new.snapshot.objects, new.snapshot.companions) = (redone.objects, redone.companions);
}

fn describes_machines(object: &Object) -> bool {
    if object.is(CLUSTER) {
        return object.at("spec").has("topology");
    }
    let role = facts::of(object.group_kind()).map(|facts| facts.role);
    object.is_of_cluster_api()
        && !object.is(HEALTH_CHECK)
        && !matches!(role, Some(Role::Harmless | Role::Cluster | Role::HostedControlPlane))
}

/// `first`, with the values of `earlier` wherever `second` differs from it.
fn as_before(first: &Object, second: &Object, earlier: &Object) -> Object {
    let mut data = first.data().clone();
    for change in diff::exact(first.data(), second.data()) {
        let before = change.path.get(earlier.data());
        if !before.is_null()
            && let Some(slot) = change.path.entry(&mut data)
        {
            *slot = before.clone();
        }
    }
    let mut object = first.rewritten(data);
    object.namespace.clone_from(&first.namespace);
    object
}

/// Names the call as the cause of each change that it brings about, in place of any other cause.
pub fn explain(row: &mut PlanRow, render: &ChartRender) {
    if render.second.is_none() {
        return;
    }
    let changes = &row.found.changes;
    let by_chance: Vec<usize> =
        (0..changes.len()).filter(|&at| render.is_by_chance(&changes[at].object, &changes[at].field)).collect();
    let Some(first) = by_chance.first().map(|&at| &changes[at]) else { return };
    let object = charts::find(render.latest(), &first.object);
    let Some(draw) = render.draw_for(object.and_then(|object| object.file.as_deref()).unwrap_or_default()) else {
        return;
    };
    row.causes.retain(|cause| cause.changes.is_empty() || cause.changes.iter().any(|at| !by_chance.contains(at)));
    let cause = Cause::new(first.action, FieldPath::of(draw.function), Node::from("one value"), Node::from("another"));
    let place =
        Cause { file: Some(draw.span.source.name.clone()), line: draw.span.line(), changes: by_chance, ..cause };
    let note = Note::Chance { function: draw.function, rolls: place.action == Action::Roll };
    row.causes.push(place);
    row.causes.sort_by_key(|cause| std::cmp::Reverse(cause.action));
    row.found.note(note);
}
