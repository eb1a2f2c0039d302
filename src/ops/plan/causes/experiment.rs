//! Finds the values behind a change by experiment: put some back, render again, and see what moves.
//!
//! Nothing here knows a chart's keys, so it serves every renderer. The verdict is settled before
//! this starts, and so never depends on how far the search gets.

use std::collections::BTreeMap;

use poolctl_base::yaml::{FieldPath, Node};
use poolctl_planner::Action;
use poolctl_planner::plan::Finding;
use serde::Serialize;

use super::infer;
use super::keys::{self, Key};
use super::lab::{Direction, Effect, Lab};
use super::search::Search;

/// A value behind a change.
#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    /// What it does to the pool.
    pub action: Action,
    /// The values key, or `profile`.
    pub key: String,
    pub from: Node,
    pub to: Node,
    /// The file or flag that sets it; none for a default.
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The old values are not known: this key feeds a changed field, and may not have changed itself.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub inferred: bool,
    /// It is the profile or the chart, and no value.
    #[serde(skip)]
    pub is_renderer: bool,
    #[serde(skip)]
    pub path: FieldPath,
    /// The positions, among its row's changed fields, of those that it brings about.
    #[serde(skip)]
    pub changes: Vec<usize>,
}

impl Cause {
    /// A cause that is located by whichever of its two values the user wrote.
    pub fn new(action: Action, path: FieldPath, from: Node, to: Node) -> Self {
        let span = to.span().or_else(|| from.span());
        let file = span.as_ref().map(|span| span.source.name.clone());
        let line = span.and_then(|span| span.line());
        Self {
            action,
            key: path.to_string(),
            from,
            to,
            file,
            line,
            inferred: false,
            is_renderer: false,
            path,
            changes: Vec::new(),
        }
    }
}

/// What is known of the old side of a release.
pub struct Past<'a> {
    /// Its values, with the new renderer's defaults.
    pub values: &'a Node,
    /// The keys of pools that only one side has. Each counts as one value.
    pub whole: &'a [FieldPath],
    /// The cause of what the values don't explain, where the renderer is another.
    pub renderer: Option<Cause>,
}

/// The keys that were found, and the changes that each bears on.
pub type Blame = BTreeMap<FieldPath, Effect>;

/// The causes of changed fields that the user wrote: each is its own.
pub fn of_written_fields(changes: &[Finding]) -> Vec<Cause> {
    let mut causes = Vec::new();
    for (position, change) in changes.iter().enumerate() {
        let mut cause = Cause::new(change.action, change.field.clone(), change.from.clone(), change.to.clone());
        cause.key = format!("{} {}", change.object, change.field);
        cause.changes = vec![position];
        causes.push(cause);
    }
    causes
}

/// The causes for each of the lab's subjects, where both sides' values are known.
pub fn by_experiment(lab: &mut Lab<'_>, past: &Past<'_>) -> Vec<Vec<Cause>> {
    let keys = keys::changed(past.values, lab.values, past.whole);
    let mut by_values = lab.every_change();
    let mut by_renderer = Effect::new();
    if past.renderer.is_some() {
        // What the old values change under the new renderer is the renderer's doing.
        by_renderer = lab.every_change();
        if keys.is_empty() {
            by_values.clear();
        } else if let Ok(trial) = lab.observe(past.values) {
            by_renderer = lab.effect(&trial, Direction::Forward);
            by_values = lab.effect(&trial, Direction::Back);
        }
    }
    let blame = match &keys[..] {
        [only] if past.renderer.is_none() => Blame::from([(only.path.clone(), by_values)]),
        _ => blame(lab, &keys, past.values, by_values),
    };

    let mut causes = vec![Vec::new(); lab.subjects.len()];
    for (path, effect) in without_nested(blame) {
        let cause = Cause::new(Action::None, path.clone(), path.get(past.values).clone(), path.get(lab.values).clone());
        spread(lab, &cause, &effect, &mut causes);
    }
    if let Some(renderer) = &past.renderer {
        spread(lab, renderer, &by_renderer, &mut causes);
    }
    sorted(causes)
}

/// The likely causes for each of the lab's subjects, where only the new values are known.
pub fn by_inference(lab: &mut Lab<'_>) -> Vec<Vec<Cause>> {
    let mut causes = vec![Vec::new(); lab.subjects.len()];
    for (path, suspect) in infer::suspects(lab) {
        let cause = Cause::new(Action::None, path.clone(), suspect.old, path.get(lab.values).clone());
        spread(lab, &Cause { inferred: true, ..cause }, &suspect.effect, &mut causes);
    }
    sorted(causes)
}

/// Which of `keys` bring about the changes in `wanted`.
fn blame(lab: &mut Lab<'_>, keys: &[Key], old_values: &Node, wanted: Effect) -> Blame {
    let everything: Vec<&Key> = keys.iter().collect();
    let new_values = lab.values;
    // Putting a value back finds every one that a change needs.
    let back = Search::new(Direction::Back, new_values, old_values, wanted.clone()).run(lab, &everything);
    let mut blame = back.blame;

    // Where either of two values is enough, or one cannot be put back alone, only making the change shows it.
    let left = unexplained(&wanted, &blame);
    let forward = Search::new(Direction::Forward, old_values, new_values, left).run(lab, &everything);
    add(&mut blame, forward.blame);

    // What renders in neither direction goes together with its siblings, as CPUs do with memory.
    let mut siblings: BTreeMap<FieldPath, Vec<&Key>> = BTreeMap::new();
    for key in back.stuck.into_iter().filter(|key| forward.stuck.iter().any(|other| other.path == key.path)) {
        siblings.entry(key.path.parent()).or_default().push(key);
    }
    let left = unexplained(&wanted, &blame);
    for group in siblings.into_values() {
        let trial = lab.observe(&keys::copied(new_values, old_values, &group, Direction::Back));
        let effect = trial.map_or_else(|_| left.clone(), |trial| &lab.effect(&trial, Direction::Back) & &left);
        add(&mut blame, group.iter().map(|key| (key.path.clone(), effect.clone())).collect());
    }

    // A value under one pool's key may feed another pool, which trying all pools at once cannot show.
    let left = unexplained(&wanted, &blame);
    add(
        &mut blame,
        Search::new(Direction::Back, new_values, old_values, left).one_at_a_time().run(lab, &everything).blame,
    );
    blame
}

fn unexplained(wanted: &Effect, blame: &Blame) -> Effect {
    let explained: Effect = blame.values().flatten().copied().collect();
    wanted - &explained
}

fn add(blame: &mut Blame, more: Blame) {
    for (path, effect) in more {
        blame.entry(path).or_default().extend(effect);
    }
}

/// Where a parent had to be named, the keys beneath it say nothing more.
fn without_nested(blame: Blame) -> Vec<(FieldPath, Effect)> {
    let mut kept: Vec<(FieldPath, Effect)> = Vec::new();
    // Paths are in order, so a parent comes right before the keys beneath it.
    for (path, effect) in blame {
        match kept.last_mut() {
            Some((parent, wider)) if path.starts_with(parent) => wider.extend(effect),
            _ => kept.push((path, effect)),
        }
    }
    kept
}

/// Gives `cause` to each subject that it has an effect on, once for each action.
fn spread(lab: &Lab<'_>, cause: &Cause, effect: &Effect, causes: &mut [Vec<Cause>]) {
    let mut by_action: BTreeMap<(usize, Action), Vec<usize>> = BTreeMap::new();
    for &id in effect {
        by_action.entry((id.subject, lab.change(id).action)).or_default().push(id.position);
    }
    for ((subject, action), changes) in by_action {
        causes[subject].push(Cause { action, changes, ..cause.clone() });
    }
}

fn sorted(mut causes: Vec<Vec<Cause>>) -> Vec<Vec<Cause>> {
    for list in &mut causes {
        list.sort_by_key(|cause| std::cmp::Reverse(cause.action));
    }
    causes
}
