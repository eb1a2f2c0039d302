//! Turns what could not be read of a side into the gaps that make rows `unknown`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use poolctl_base::diagnostic::{Diagnostic, Error, Warnings};
use poolctl_base::text;
use poolctl_planner::Gap;
use poolctl_planner::k8s::{Object, Objects};

use super::site::Built;
use super::unit::{Body, Unit};
use crate::sources::inventory::Id;
use crate::values::Unresolved;

/// How many of a release's errors its row shows.
const MOST_ERRORS: usize = 3;

type Units = [Unit<Built>];

#[derive(Default)]
pub struct Gaps {
    pub gaps: Vec<Gap>,
    /// Where one side can't be seen, the other's objects stand in for it, so that they neither appear nor go.
    pub old_stand_ins: Vec<Object>,
    pub new_stand_ins: Vec<Object>,
    pub is_broken: bool,
}

/// Without `old` units, the old side is a manifest or the state. `namespace` is that of the objects that name none.
pub fn find(old: Option<&Units>, new: &Units, namespace: &str, warnings: &mut Warnings) -> Gaps {
    let mut found = Gaps::default();
    let finder = Finder { old: by_id(old.unwrap_or_default()), new: by_id(new), namespace };
    let mut excused = HashSet::new();
    for unit in new.iter().filter(|unit| unit.has_twin && unit.unresolved.iter().any(|one| one.placeholder.is_some())) {
        // It may well be valid once it is resolved, and it is the same on both sides.
        if let Some(error) = unit.error() {
            warnings.push(Diagnostic::warning(format!(
                "{} is unchanged, and is not planned: {error}",
                text::brief(&unit.id.name)
            )));
            excused.insert(&unit.id);
        }
    }
    for unit in new.iter().filter(|unit| !excused.contains(&unit.id)) {
        let hidden = finder.hidden_by(unit, &finder.new, &finder.old);
        if let Some(error) = unit.error() {
            found.gaps.extend(finder.failure(
                unit,
                &hidden,
                format!("it cannot be rendered: {}", words(error)),
                "mend that",
            ));
            found.is_broken = true;
        }
        found.new_stand_ins.extend(hidden.iter().flat_map(|other| other.objects()).cloned());
    }
    for unit in old.unwrap_or_default().iter().filter(|unit| !unit.has_twin) {
        let hidden = finder.hidden_by(unit, &finder.old, &finder.new);
        if let Some(error) = unit.error() {
            let what = format!("its old side cannot be rendered: {}", words(error));
            found.gaps.extend(finder.failure(unit, &hidden, what, "plan it against the cluster, with --live"));
        }
        found.old_stand_ins.extend(hidden.iter().flat_map(|other| other.objects()).cloned());
    }
    for id in finder.old.keys().chain(finder.new.keys()).collect::<BTreeSet<_>>() {
        found.gaps.extend(finder.differences(id, old.is_some()));
    }
    found
}

type ById<'a> = BTreeMap<&'a Id, Vec<&'a Unit<Built>>>;

fn by_id<'a>(units: &'a Units) -> ById<'a> {
    let mut grouped = ById::new();
    for unit in units {
        grouped.entry(&unit.id).or_default().push(unit);
    }
    grouped
}

struct Finder<'a> {
    old: ById<'a>,
    new: ById<'a>,
    namespace: &'a str,
}

impl<'a> Finder<'a> {
    /// The units of the `other` side that `unit` would have on its `own` side, if it could be seen.
    fn hidden_by(&self, unit: &Unit<Built>, own: &ById<'a>, other: &ById<'a>) -> Vec<&'a Unit<Built>> {
        match unit.body {
            Body::Failed(_) | Body::Opaque if unit.is_named() => {
                other.get(&unit.id).into_iter().flatten().filter(|other| other.release().is_some()).copied().collect()
            }
            Body::Failed(_) => {
                let was_there = |other: &&&Unit<Built>| unit.homes.last().is_none_or(|home| other.homes.contains(home));
                let lone = other.iter().filter(|(id, _)| !own.contains_key(*id));
                lone.flat_map(|(_, units)| units).filter(was_there).copied().collect()
            }
            _ => Vec::new(),
        }
    }

    /// A gap for the owners of each of `hidden`; or one for `unit` itself, if those have none.
    fn failure(&self, unit: &Unit<Built>, hidden: &[&Unit<Built>], what: String, remedy: &str) -> Vec<Gap> {
        let objects = Objects::new(hidden.iter().flat_map(|other| other.objects()).cloned().collect());
        let release = match unit.homes.last() {
            _ if !unit.id.name.is_empty() => unit.id.name.clone(),
            Some(home) => home.display().to_string(),
            None => "the old side".to_owned(),
        };
        let gap = |namespace: &str, owners| Gap {
            namespace: namespace.to_owned(),
            release: release.clone(),
            owners,
            what: what.clone(),
            remedy: remedy.to_owned(),
        };
        let usual = if unit.id.namespace.is_empty() { self.namespace } else { &unit.id.namespace };
        let mut gaps: Vec<Gap> = poolctl_planner::owner_ids(&objects, usual)
            .into_iter()
            .map(|id| gap(&id.namespace, vec![id.name]))
            .collect();
        if gaps.is_empty() {
            gaps.push(gap(usual, Vec::new()));
        }
        gaps
    }

    /// A gap for each unresolved input of `id` that can't be shown to be the same on both sides.
    fn differences(&self, id: &Id, has_old_inputs: bool) -> Vec<Gap> {
        let (old, new) =
            (self.old.get(id).map_or(&[][..], Vec::as_slice), self.new.get(id).map_or(&[][..], Vec::as_slice));
        let unresolved = |units: &[&Unit<Built>]| -> Vec<Unresolved> {
            units.iter().flat_map(|unit| unit.unresolved.clone()).collect()
        };
        let (before, after) = (unresolved(old), unresolved(new));
        let units: Vec<&Unit<Built>> = old.iter().chain(new).copied().collect();
        let is_opaque = units.iter().all(|unit| matches!(unit.body, Body::Opaque));
        // What appears or goes does so whatever its values, and a failure has its own gap.
        let is_lone = has_old_inputs && (old.is_empty() || new.is_empty()) && !is_opaque;
        if is_lone || units.iter().any(|unit| unit.error().is_some()) {
            return Vec::new();
        }
        let mut differing: Vec<&Unresolved> = after.iter().filter(|one| !one.is_matched_by(&before)).collect();
        let is_told = |one: &Unresolved, told: &[&Unresolved]| told.iter().any(|other| other.topic == one.topic);
        let gone: Vec<&Unresolved> =
            before.iter().filter(|one| !one.is_matched_by(&after) && !is_told(one, &differing)).collect();
        differing.extend(gone);
        if !has_old_inputs && !units[0].is_named() {
            // What another repository applies is no part of this plan.
            differing.retain(|one| !one.is_quiet);
        }
        let gap = |one: &Unresolved| {
            let place = one.span.as_ref().map_or_else(String::new, |span| format!(" ({span})"));
            let why = if has_old_inputs { "and differs between the sides" } else { "and so cannot be compared" };
            Gap {
                namespace: if id.namespace.is_empty() { self.namespace.to_owned() } else { id.namespace.clone() },
                release: id.name.clone(),
                owners: BTreeSet::from_iter(units.iter().flat_map(|unit| self.owners(unit, one))).into_iter().collect(),
                what: format!("{}{place} cannot be resolved, {why}", one.what),
                remedy: one.help.clone(),
            }
        };
        differing.into_iter().map(gap).collect()
    }

    /// The machine owners of `unit` that `unresolved` may bear on.
    fn owners(&self, unit: &Unit<Built>, unresolved: &Unresolved) -> Vec<String> {
        if let Some(pool) = unit.release().zip(unresolved.path.as_ref()).and_then(|(built, path)| built.pool_of(path)) {
            return vec![pool.to_owned()];
        }
        poolctl_planner::owner_ids(&Objects::new(unit.objects().to_vec()), self.namespace)
            .into_iter()
            .map(|id| id.name)
            .collect()
    }
}

/// An error on one line.
fn words(error: &Error) -> String {
    let one = |found: &Diagnostic| {
        let key = found.key.as_deref().map_or_else(String::new, |key| format!("{}: ", text::brief(key)));
        let place = found.span.as_ref().map_or_else(String::new, |span| format!(" ({span})"));
        let help = found.help.first().map_or_else(String::new, |help| format!(" [{help}]"));
        format!("{key}{}{place}{help}", found.message.replace('\n', " "))
    };
    let mut parts: Vec<String> = error.0.iter().take(MOST_ERRORS).map(one).collect();
    if error.0.len() > MOST_ERRORS {
        parts.push(format!("and {} more", error.0.len() - MOST_ERRORS));
    }
    parts.join("; ")
}
