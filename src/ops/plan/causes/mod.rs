//! The causes step: the values and the lines of a chart behind each row, one release at a time.

mod defaults;
mod experiment;
mod infer;
mod keys;
mod lab;
mod lines;
mod search;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub use experiment::Cause;
use experiment::Past;
use lab::{Lab, Subject};
use poolctl_base::change::Change;
use poolctl_base::diagnostic::Result;
use poolctl_base::parallel;
use poolctl_base::yaml::{self, FieldPath, Node};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Objects};
use poolctl_planner::plan::{Note, Planner};
use poolctl_planner::{Action, OwnerId, Snapshot};

use super::recipe::Charted;
use super::{PlanRow, Recipe, Side, chance, side};
use crate::render::Declaration;

/// The renders that finding causes may take: for one release, and for all of a fleet together.
const MOST_RENDERS: usize = 100;
const MOST_RENDERS_IN_ALL: usize = 3000;
/// What each release gets, however many there are.
const FEWEST_RENDERS: usize = 12;

/// Plans a release again with other values, against the same old side.
struct Replanner<'a> {
    sides: &'a Change<Side<'a>>,
    state: &'a State,
    planner: Planner<'a>,
}

/// The numbers of the recipes that render a row on each side.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pairing {
    old: Option<usize>,
    new: Option<usize>,
}

pub fn add(rows: &mut [PlanRow], sides: &Change<Side<'_>>, state: &State) {
    let (old_recipes, new_recipes) = (by_owner(&sides.old.recipes), by_owner(&sides.new.recipes));
    let mut groups: BTreeMap<Pairing, Vec<&mut PlanRow>> = BTreeMap::new();
    for row in rows.iter_mut().filter(|row| row.action() != Action::None) {
        if row.found.has_written_fields {
            row.causes = experiment::of_written_fields(&row.found.changes);
            continue;
        }
        let owner = (row.id.namespace.as_str(), row.id.name.as_str());
        let pairing = Pairing { old: old_recipes.get(&owner).copied(), new: new_recipes.get(&owner).copied() };
        groups.entry(pairing).or_default().push(row);
    }
    if groups.is_empty() {
        return;
    }
    let budget = (MOST_RENDERS_IN_ALL / groups.len()).clamp(FEWEST_RENDERS, MOST_RENDERS);
    let replanner = Replanner { sides, state, planner: Planner::new(&sides.old.snapshot, state) };
    parallel::map(groups.into_iter().collect(), |(pairing, mut rows)| {
        let old = pairing.old.map(|number| &sides.old.recipes[number]);
        match (old, pairing.new.map(|number| &sides.new.recipes[number])) {
            (old, Some(new)) => {
                name_declarations(new, Action::Create, &mut rows);
                rows.retain(|row| !row.found.changes.is_empty());
                replanner.experiment(old, new, &mut rows, budget);
                if let Some(chart) = new.chart {
                    rows.iter_mut().for_each(|row| chance::explain(row, chart.render));
                    if let Some(old) = sides.old.chart_like(new) {
                        defaults::name(&mut rows, old.render, chart);
                    }
                    lines::locate(&mut rows, sides.old.chart_like(new), chart);
                    rows.iter_mut().for_each(|row| defaults::drop_repeats(row));
                }
            }
            (Some(old), None) => {
                name_declarations(old, Action::Delete, &mut rows);
                // A chart can drop a pool that its values still declare.
                if let Some(new) =
                    sides.new.recipes.iter().find(|new| {
                        new.chart.is_some() && (&new.namespace, &new.release) == (&old.namespace, &old.release)
                    })
                {
                    let values = new.renderer.complete(new.given);
                    rows.iter_mut().for_each(|row| row.causes.retain(|cause| cause.path.get(&values).is_null()));
                }
            }
            (None, None) => {}
        }
    });
}

fn by_owner<'a>(recipes: &'a [Recipe<'_>]) -> HashMap<(&'a str, &'a str), usize> {
    let mut numbers = HashMap::new();
    for (number, recipe) in recipes.iter().enumerate() {
        numbers.extend(recipe.owners.iter().map(|owner| ((recipe.namespace.as_str(), owner.as_str()), number)));
        // A chart may put its objects in another namespace than its release's.
        let objects = recipe.chart.into_iter().flat_map(|chart| chart.render.objects.iter());
        let owners = objects.filter(|object| !object.namespace.is_empty() && recipe.owners.contains(&object.name));
        numbers.extend(owners.map(|object| ((object.namespace.as_str(), object.name.as_str()), number)));
    }
    numbers
}

fn declarations(recipe: &Recipe<'_>, values: &Node, rows: &[&mut PlanRow]) -> Vec<Option<Declaration>> {
    let names: Vec<&str> = rows.iter().map(|row| row.id.name.as_str()).collect();
    recipe.renderer.declarations(values, &names)
}

/// For a pool that appears or goes, the cause is the key that declares it.
fn name_declarations(recipe: &Recipe<'_>, action: Action, rows: &mut [&mut PlanRow]) {
    if !rows.iter().any(|row| row.action() == action) {
        return;
    }
    let values = recipe.renderer.complete(recipe.given);
    let declarations = declarations(recipe, &values, rows);
    for (row, declaration) in rows.iter_mut().zip(declarations) {
        let Some(Declaration { path, name, note }) = declaration else { continue };
        if row.action() != action {
            continue;
        }
        let origin = path.get(&values).origin.clone().map(|origin| yaml::Origin { value: origin.key, ..origin });
        let name = Node { origin, ..name.into() };
        let (from, to) = if action == Action::Create { (Node::default(), name) } else { (name, Node::default()) };
        row.causes.push(Cause::new(action, path, from, to));
        if let Some(why) = note.filter(|_| action == Action::Create) {
            row.found.note(Note::Rule(why));
        }
    }
}

impl Replanner<'_> {
    fn experiment(&self, old: Option<&Recipe<'_>>, new: &Recipe<'_>, rows: &mut [&mut PlanRow], budget: usize) {
        if rows.is_empty() {
            return;
        }
        let values = new.renderer.complete(new.given);
        let homes = declarations(new, &values, rows).into_iter().map(|found| Some(found?.path));
        let subjects: Vec<Subject<'_>> =
            rows.iter().zip(homes).map(|(row, home)| Subject { changes: &row.found.changes, home }).collect();
        let ids: Vec<&OwnerId> = rows.iter().map(|row| &row.id).collect();
        let run = |values: &Node| Ok(self.planner.changes(&ids, &self.rendered(new, values)?));
        let mut lab = Lab { values: &values, subjects: &subjects, run: &run, budget };
        let found = match old {
            Some(old) => {
                // The new renderer's defaults tell a changed value from a changed default.
                let old_values = new.renderer.complete(old.given);
                let mut whole = lone_pools(old, &old_values, new);
                whole.extend(lone_pools(new, &values, old));
                experiment::by_experiment(
                    &mut lab,
                    &Past { values: &old_values, whole: &whole, renderer: other_renderer(old, new) },
                )
            }
            None => experiment::by_inference(&mut lab),
        };
        for (row, causes) in rows.iter_mut().zip(found) {
            row.causes.extend(causes);
        }
    }

    /// What `recipe` gives for other values.
    fn rendered(&self, recipe: &Recipe<'_>, values: &Node) -> Result<Snapshot> {
        let known = [&self.sides.new.snapshot.objects, &self.sides.old.snapshot.objects];
        let mut objects = k8s::parse_beside(&recipe.renderer.render(values)?, &known)?;
        if recipe.keeps_names {
            objects = poolctl_planner::keep_names(objects, self.state, &recipe.namespace);
        }
        Ok(side::snapshot(Objects::new(objects), std::slice::from_ref(recipe), &recipe.namespace))
    }
}

/// The keys that declare the pools that `recipe` has and `other` lacks.
fn lone_pools(recipe: &Recipe<'_>, values: &Node, other: &Recipe<'_>) -> Vec<FieldPath> {
    let shared: std::collections::HashSet<&String> = other.owners.iter().collect();
    let lone: Vec<&str> = recipe.owners.iter().filter(|owner| !shared.contains(owner)).map(String::as_str).collect();
    recipe.renderer.declarations(values, &lone).into_iter().flatten().map(|declaration| declaration.path).collect()
}

fn other_renderer(old: &Recipe<'_>, new: &Recipe<'_>) -> Option<Cause> {
    // Two charts can differ under one name and version, and so can two renders of a chart that asks for chance.
    let may_differ = new.chart.is_some_and(|new| {
        let is_same = |old: Charted<'_>| Arc::ptr_eq(&old.render.release.chart, &new.render.release.chart);
        new.render.second.is_some() || !old.chart.is_some_and(is_same)
    });
    let (old, new) = (old.renderer.label(), new.renderer.label());
    if old == new && !may_differ {
        return None;
    }
    let cause = Cause::new(Action::None, FieldPath::of(new.key), old.name.into(), new.name.into());
    Some(Cause { is_renderer: true, ..cause })
}
