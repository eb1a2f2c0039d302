//! Bisects a set of keys down to those that have an effect.
//!
//! Keys under a pool's own key are taken to bear on that pool alone, so one render tries a set for
//! every pool at once. The number of renders then doesn't grow with the number of pools.

use std::collections::{HashMap, VecDeque};

use poolctl_base::diagnostic::Error;
use poolctl_base::yaml::{FieldPath, Node};

use super::experiment::Blame;
use super::keys::{self, Key};
use super::lab::{Direction, Effect, Lab};

/// More keys than this under one parent are named by it, once both halves of them have an effect.
const MOST_SIBLINGS: usize = 50;

pub struct Search<'a> {
    direction: Direction,
    start: &'a Node,
    goal: &'a Node,
    wanted: Effect,
    all_pools_at_once: bool,
}

#[derive(Default)]
pub struct Outcome<'k> {
    pub blame: Blame,
    /// Keys that don't render when they alone are varied.
    pub stuck: Vec<&'k Key>,
}

/// Some keys that are varied together.
struct Set<'k> {
    /// The only subject that they can bear on, if they are a pool's own.
    subject: Option<usize>,
    keys: Vec<&'k Key>,
    /// None until they have been tried, and if they don't render.
    effect: Option<Effect>,
}

impl<'a> Search<'a> {
    /// A search for what brings about `wanted`, on the way from the values `start` to `goal`.
    pub fn new(direction: Direction, start: &'a Node, goal: &'a Node, wanted: Effect) -> Self {
        Self { direction, start, goal, wanted, all_pools_at_once: true }
    }

    /// Takes no key to be a pool's own.
    pub fn one_at_a_time(self) -> Self {
        Self { all_pools_at_once: false, ..self }
    }

    /// `keys` are in the order of their paths.
    pub fn run<'k>(&self, lab: &mut Lab<'_>, keys: &[&'k Key]) -> Outcome<'k> {
        let mut outcome = Outcome::default();
        if self.wanted.is_empty() || lab.budget == 0 {
            return outcome;
        }
        let (own, shared): (Vec<Set<'k>>, Vec<Set<'k>>) =
            self.sets(lab, keys).into_iter().partition(|set| set.subject.is_some());
        // Both are tried before either is split, so that the budget cannot run out with one unseen.
        let mut batches = [own, shared];
        for batch in &mut batches {
            self.try_all(lab, batch);
        }
        for batch in batches {
            self.narrow(lab, batch, &mut outcome);
        }
        outcome
    }

    /// One set for each subject's own keys, and one for all others.
    fn sets<'k>(&self, lab: &Lab<'_>, keys: &[&'k Key]) -> Vec<Set<'k>> {
        let mut homes: HashMap<&[_], usize> = HashMap::new();
        if self.all_pools_at_once {
            let subjects = lab.subjects.iter().enumerate();
            homes.extend(subjects.filter_map(|(number, subject)| Some((subject.home.as_ref()?.segments(), number))));
        }
        let mut by_subject: std::collections::BTreeMap<Option<usize>, Vec<&Key>> = Default::default();
        for &key in keys {
            let steps = key.path.segments();
            let subject = (1..=steps.len()).find_map(|length| homes.get(&steps[..length]).copied());
            by_subject.entry(subject).or_default().push(key);
        }
        by_subject.into_iter().map(|(subject, keys)| Set { subject, keys, effect: None }).collect()
    }

    /// Splits each set until its keys stand alone. The sets of different pools advance side by side.
    fn narrow<'k>(&self, lab: &mut Lab<'_>, tried: Vec<Set<'k>>, outcome: &mut Outcome<'k>) {
        let mut queues: Vec<VecDeque<Set<'k>>> = tried.into_iter().map(|set| VecDeque::from([set])).collect();
        loop {
            let can_split = lab.budget >= 2;
            let mut round: Vec<(&mut VecDeque<Set<'k>>, Set<'k>)> = Vec::new();
            for queue in &mut queues {
                if let Some(set) = next_to_split(queue, can_split, outcome) {
                    round.push((queue, set));
                }
            }
            if round.is_empty() {
                return;
            }
            let (mut firsts, mut seconds) = (Vec::new(), Vec::new());
            for (_, set) in &round {
                let [first, second] =
                    keys::halves(&set.keys).map(|keys| Set { subject: set.subject, keys, effect: None });
                firsts.push(first);
                seconds.push(second);
            }
            self.try_all(lab, &mut firsts);
            self.try_all(lab, &mut seconds);
            for ((queue, whole), halves) in round.into_iter().zip(firsts.into_iter().zip(seconds)) {
                let halves = [halves.0, halves.1];
                if whole.is_crowd() && halves.iter().all(Set::has_effect) {
                    whole.settle(outcome);
                } else {
                    queue.extend(halves);
                }
            }
        }
    }

    /// Finds the effect of each set, in one render if they render together.
    fn try_all(&self, lab: &mut Lab<'_>, sets: &mut [Set<'_>]) {
        if sets.is_empty() || lab.budget == 0 {
            return;
        }
        let mut waiting: Vec<&mut Set<'_>> = sets.iter_mut().collect();
        self.try_together(lab, &mut waiting);
    }

    fn try_together(&self, lab: &mut Lab<'_>, sets: &mut [&mut Set<'_>]) {
        let varied: Vec<&Key> = sets.iter().flat_map(|set| set.keys.iter().copied()).collect();
        let trial = match lab.observe(&keys::copied(self.start, self.goal, &varied, self.direction)) {
            Ok(trial) => trial,
            Err(error) => return self.try_apart(lab, sets, &error),
        };
        let mut by_subject: HashMap<usize, Effect> = HashMap::new();
        for id in lab.effect(&trial, self.direction).intersection(&self.wanted) {
            by_subject.entry(id.subject).or_default().insert(*id);
        }
        for set in sets {
            set.effect = match set.subject {
                Some(subject) if trial[subject].is_none() => None,
                Some(subject) => Some(by_subject.remove(&subject).unwrap_or_default()),
                None => Some(by_subject.values().flatten().copied().collect()),
            };
        }
    }

    /// After a failed render, tries again without the pools that the error names, or else in halves.
    fn try_apart(&self, lab: &mut Lab<'_>, sets: &mut [&mut Set<'_>], error: &Error) {
        if sets.len() < 2 || lab.budget == 0 {
            return;
        }
        let named: Vec<FieldPath> =
            error.0.iter().filter_map(|found| found.key.as_deref()).map(FieldPath::of).collect();
        let is_named = |set: &Set<'_>| {
            let home = set.subject.and_then(|subject| lab.subjects[subject].home.as_ref());
            home.is_some_and(|home| named.iter().any(|key| key.starts_with(home)))
        };
        sets.sort_by_cached_key(|set| is_named(set));
        let innocent = sets.partition_point(|set| !is_named(set));
        if innocent == sets.len() {
            let (first, second) = sets.split_at_mut(innocent / 2);
            self.try_together(lab, first);
            self.try_together(lab, second);
        } else if innocent > 0 {
            self.try_together(lab, &mut sets[..innocent]);
        }
    }
}

/// Settles the sets at the front of a queue that need no splitting, and gives the first that does.
fn next_to_split<'k>(queue: &mut VecDeque<Set<'k>>, can_split: bool, outcome: &mut Outcome<'k>) -> Option<Set<'k>> {
    while let Some(set) = queue.pop_front() {
        if set.effect.as_ref().is_some_and(Effect::is_empty) {
            continue;
        }
        if can_split && set.keys.len() > 1 {
            return Some(set);
        }
        set.settle(outcome);
    }
    None
}

impl<'k> Set<'k> {
    fn has_effect(&self) -> bool {
        self.effect.as_ref().is_some_and(|effect| !effect.is_empty())
    }

    /// Whether it is so many keys of one map that a list of them would help nobody.
    fn is_crowd(&self) -> bool {
        self.has_effect() && self.keys.len() > MOST_SIBLINGS && keys::branches(&self.keys).len() == self.keys.len()
    }

    /// Blames the set as it is: its one key, or the common parent of several.
    fn settle(self, outcome: &mut Outcome<'k>) {
        let Some(effect) = self.effect else { return outcome.stuck.extend(self.keys) };
        let mut parents = vec![keys::common_parent(&self.keys)];
        if parents[0].segments().is_empty() {
            parents = keys::branches(&self.keys).into_iter().map(keys::common_parent).collect();
        }
        for parent in parents {
            outcome.blame.entry(parent).or_default().extend(effect.iter().copied());
        }
    }
}
