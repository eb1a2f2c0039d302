//! Takes out of a plan the secrets that are known by where they came from, and all that a chart has made of them.

use std::collections::HashSet;

use poolctl_base::change::Change;
use poolctl_base::parallel;
use poolctl_base::secrecy::HIDDEN;
use poolctl_base::yaml::{FieldPath, Node, Segment, go};
use poolctl_planner::plan::Note;

use super::{PlanRow, Recipe, Side};
use crate::render::secrets::SecretValues;

pub fn hide(rows: &mut [PlanRow], sides: &Change<Side<'_>>) {
    let has_words =
        |row: &&mut PlanRow| !(row.found.changes.is_empty() && row.found.notes.is_empty() && row.causes.is_empty());
    let rows: Vec<&mut PlanRow> = rows.iter_mut().filter(has_words).collect();
    if rows.is_empty() {
        return;
    }
    let secrets = secrets_with(bearing_on(&rows, sides), sides);
    if !secrets.is_empty() {
        parallel::map(rows, |row| hide_in_row(row, &secrets));
    }
}

/// Every secret of both sides that is known by where it came from.
pub fn all_secrets(sides: &Change<Side<'_>>) -> SecretValues {
    secrets_with(sides.old.recipes.iter().chain(&sides.new.recipes).collect(), sides)
}

/// The secrets that the sides were given, with what the charts of `recipes` make of them.
fn secrets_with(recipes: Vec<&Recipe<'_>>, sides: &Change<Side<'_>>) -> SecretValues {
    let mut secrets = given_secrets(sides);
    let charts = recipes.into_iter().filter_map(|recipe| recipe.chart).collect();
    for of_chart in parallel::map(charts, |chart| chart.render.secrets(chart.cluster)) {
        secrets.join(of_chart);
    }
    secrets
}

/// The values that the sides took from Secrets.
fn given_secrets(sides: &Change<Side<'_>>) -> SecretValues {
    let mut secrets = SecretValues::default();
    // Where there are values, they tell a Secret's secrets from what it merely repeats, such as a server's name.
    let has_values = !sides.new.recipes.is_empty();
    for side in [&sides.old, &sides.new] {
        side.recipes.iter().for_each(|recipe| secrets.add(recipe.given));
        for object in side.snapshot.objects.iter().filter(|object| object.file.is_none() || !has_values) {
            // An object that no chart rendered may have had a Secret's variable put in it.
            if !side.snapshot.is_live() {
                secrets.add(object.data());
            }
            if !has_values {
                secrets.add_entries(object);
            }
        }
    }
    secrets
}

/// The recipes that `rows` may show something of. To look for secrets in one takes renders.
fn bearing_on<'a>(rows: &[&mut PlanRow], sides: &'a Change<Side<'a>>) -> Vec<&'a Recipe<'a>> {
    let recipes: Vec<&Recipe<'_>> = sides.old.recipes.iter().chain(&sides.new.recipes).collect();
    let owners = |recipe: &'a Recipe<'a>| recipe.owners.iter().map(move |name| (&recipe.namespace, name));
    let rendered: HashSet<_> = recipes.iter().flat_map(|recipe| owners(recipe)).collect();
    let shown: HashSet<_> = rows.iter().map(|row| (&row.id.namespace, &row.id.name)).collect();
    // A template or a class may come from another release than its pool, and a row need not be a pool's.
    let has_strangers = shown.iter().any(|row| !rendered.contains(row));
    let bears = |recipe: &&'a Recipe<'a>| {
        has_strangers || recipe.owners.is_empty() || owners(recipe).any(|owner| shown.contains(&owner))
    };
    recipes.into_iter().filter(bears).collect()
}

fn hide_in_row(row: &mut PlanRow, secrets: &SecretValues) {
    let mut is_hidden = Vec::new();
    for change in &mut row.found.changes {
        is_hidden.push(hide_pair(&change.field, &mut change.from, &mut change.to, secrets));
        secrets.hide_derived("name", &mut change.object.name);
        let mut steps = change.field.segments().to_vec();
        for step in &mut steps {
            if let Segment::Key(key) = step {
                secrets.hide_key(key);
            }
        }
        change.field = FieldPath::from(steps.as_slice());
    }
    for cause in row.causes.iter_mut().filter(|cause| !cause.is_renderer) {
        hide_pair(&cause.path, &mut cause.from, &mut cause.to, secrets);
        // Without old values, the old value is a guess from the field.
        if cause.inferred && !cause.from.is_null() && cause.changes.iter().any(|&at| is_hidden[at]) {
            cause.from = HIDDEN.into();
        }
    }
    for note in row.found.notes.iter_mut().filter(|note| !matches!(note, Note::Rule(_) | Note::Doubt(_))) {
        if secrets.shows_in(&format!("{note:?}")) {
            *note = Note::Hidden;
        }
    }
}

/// Hides the secrets in two versions of the value at `path`, and says if there was one.
fn hide_pair(path: &FieldPath, old: &mut Node, new: &mut Node, secrets: &SecretValues) -> bool {
    let key = path.segments().iter().rev().find_map(Segment::as_key).unwrap_or_default();
    let hidden = [secrets.hide_in(key, old), secrets.hide_in(key, new)];
    // What stands in a secret's place is another version of it, which a cluster or a manifest cannot tell us.
    match hidden {
        [false, true] => hide_what_differs(old, new),
        [true, false] => hide_what_differs(new, old),
        _ => {}
    }
    hidden.contains(&true)
}

fn hide_what_differs(tree: &mut Node, other: &Node) {
    let shared: HashSet<String> = other.descendants().into_iter().map(|(_, node)| go::print(node)).collect();
    tree.walk_mut(&mut |node| {
        if !node.is_collection() && !node.is_null() && !shared.contains(&go::print(node)) {
            *node = HIDDEN.into();
        }
    });
}
