//! Turns what could not be read of a side into the gaps that make rows `unknown`.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Error, Warnings};
use poolctl_base::text;
use poolctl_base::yaml::FieldPath;
use poolctl_planner::k8s::{Object, ObjectKey, Objects};
use poolctl_planner::{Form, Gap, OwnerId, ReleaseId};

use super::Rendering;
use crate::sources::inventory::{Content, Declared};
use crate::values::Unresolved;

/// How many of a release's errors its row shows.
const MOST_ERRORS: usize = 3;

/// What the two sides could not see.
#[derive(Default)]
pub struct Gaps {
    pub gaps: Vec<Gap>,
    /// Where one side can't be seen, the other's objects stand in for it, so that they neither appear nor go.
    pub stand_ins: Change<Vec<Object>>,
}

/// Without `has_old_inputs`, the old side is a manifest or the state. `namespace` is that of the objects that name none.
pub fn find(sides: Change<&Vec<Rendering>>, has_old_inputs: bool, namespace: &str, warnings: &mut Warnings) -> Gaps {
    let sides = Change { old: if has_old_inputs { &sides.old[..] } else { &[] }, new: &sides.new[..] };
    let finder = GapFinder { sides: sides.map(by_release), has_old_inputs, namespace };
    let mut found = Gaps::default();
    for rendering in sides.new {
        let declared = &rendering.declared;
        let hidden = hidden_by(declared, &finder.sides.new, &finder.sides.old);
        match declared.error() {
            Some(error) if rendering.is_excused() => {
                let name = text::brief(&declared.title());
                warnings.push(Diagnostic::warning(format!("{name} is unchanged, and is not planned: {error}")));
            }
            Some(error) => {
                let what = format!("it cannot be rendered: {}", words(error));
                found.gaps.extend(finder.failure(declared, &hidden, what, "mend that"));
            }
            None => {}
        }
        found.stand_ins.new.extend(hidden);
    }
    for Rendering { declared, .. } in sides.old.iter().filter(|rendering| !rendering.is_unchanged) {
        let hidden = hidden_by(declared, &finder.sides.old, &finder.sides.new);
        if let Some(error) = declared.error() {
            let what = format!("its old side cannot be rendered: {}", words(error));
            found.gaps.extend(finder.failure(declared, &hidden, what, "plan it against the cluster, with --live"));
        }
        found.stand_ins.old.extend(hidden);
    }
    for key in BTreeSet::from_iter(finder.sides.old.keys().chain(finder.sides.new.keys())) {
        found.gaps.extend(finder.of_release(key));
    }
    found.gaps.extend(finder.of_objects(sides));
    found
}

/// What makes a release the same on both sides.
type Key<'a> = (&'a ReleaseId, Form);
type ByRelease<'a> = BTreeMap<Key<'a>, Vec<&'a Rendering>>;

fn key(declared: &Declared) -> Key<'_> {
    (&declared.release.id, declared.release.form)
}

fn by_release(side: &[Rendering]) -> ByRelease<'_> {
    let mut grouped = ByRelease::new();
    for rendering in side {
        grouped.entry(key(&rendering.declared)).or_default().push(rendering);
    }
    grouped
}

/// The objects of the `other` side that `declared` would have on its `own` side, if it could be seen.
fn hidden_by(declared: &Declared, own: &ByRelease<'_>, other: &ByRelease<'_>) -> Vec<Object> {
    let is_hidden = |candidate: &&Declared| {
        let is_same = key(candidate) == key(declared) && !declared.release.id.name.is_empty();
        if is_same || declared.is_helm_release() {
            return is_same;
        }
        let is_behind = declared.trail.last().is_none_or(|path| candidate.trail.contains(path));
        is_behind && (candidate.release.id.name.is_empty() || !own.contains_key(&key(candidate)))
    };
    let hides =
        declared.error().is_some() || (declared.is_helm_release() && matches!(declared.content, Content::Unread));
    if !hides {
        return Vec::new();
    }
    let candidates = other.values().flatten().map(|rendering| &rendering.declared);
    candidates.filter(is_hidden).flat_map(Declared::objects).cloned().collect()
}

/// Compares what two sides could not resolve.
struct GapFinder<'a> {
    sides: Change<ByRelease<'a>>,
    has_old_inputs: bool,
    namespace: &'a str,
}

impl GapFinder<'_> {
    fn namespace_or_usual<'a>(&'a self, namespace: &'a str) -> &'a str {
        if namespace.is_empty() { self.namespace } else { namespace }
    }

    fn owners(&self, objects: &[Object], namespace: &str) -> BTreeSet<OwnerId> {
        poolctl_planner::owner_ids(&Objects::new(objects.to_vec()), self.namespace_or_usual(namespace))
    }

    /// A gap for each owner among `hidden`; or one for `declared` itself, if there is none.
    fn failure(&self, declared: &Declared, hidden: &[Object], what: String, remedy: &str) -> Vec<Gap> {
        let gap = |namespace: &str, owners| Gap {
            namespace: namespace.to_owned(),
            release: declared.title(),
            owners,
            what: what.clone(),
            remedy: remedy.to_owned(),
        };
        let namespace = self.namespace_or_usual(&declared.release.id.namespace);
        let owners = self.owners(hidden, namespace);
        if owners.is_empty() {
            return vec![gap(namespace, Vec::new())];
        }
        owners.into_iter().map(|id| gap(&id.namespace, vec![id.name])).collect()
    }

    /// A gap for each unresolved input of a release that can't be shown to be the same on both sides.
    fn of_release(&self, key: &Key<'_>) -> Vec<Gap> {
        let sides = self.sides.as_ref().map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
        let both = || sides.old.iter().chain(sides.new).copied();
        let is_rendered = both().any(|one| !matches!(one.by, super::RenderedBy::Nothing));
        // What appears or goes does so whatever its values, and a failure has its own gap.
        let is_lone = self.has_old_inputs && (sides.old.is_empty() || sides.new.is_empty()) && is_rendered;
        let Some(first) = both().next().filter(|_| !is_lone && both().all(|one| one.declared.error().is_none())) else {
            return Vec::new();
        };
        let unresolved = sides.map(|side| {
            side.iter().flat_map(|one| &one.declared.unresolved).filter(|one| one.object.is_none()).cloned().collect()
        });
        let mut differing = differing(&unresolved);
        if !self.has_old_inputs && !first.declared.is_helm_release() {
            // What another repository applies is no part of this plan.
            differing.retain(|one| !one.is_quiet);
        }
        let gap = |one: &Unresolved| {
            let owners = BTreeSet::from_iter(both().flat_map(|rendering| self.owners_reached(rendering, one)));
            self.gap(one, &key.0.namespace, first.declared.title(), owners)
        };
        differing.into_iter().map(gap).collect()
    }

    /// The same for what stands unresolved in objects that are applied as they are.
    fn of_objects(&self, sides: Change<&[Rendering]>) -> Vec<Gap> {
        let unresolved = sides.map(|side| side.iter().flat_map(|one| &one.declared.unresolved));
        let keys: HashSet<&ObjectKey> =
            unresolved.old.clone().chain(unresolved.new.clone()).filter_map(|one| one.object.as_ref()).collect();
        let mut gaps = Vec::new();
        for key in BTreeSet::from_iter(keys) {
            let is_it = |object: &&Object| object.name == key.name && object.key_in("") == *key;
            let objects = sides.map(|side| side.iter().flat_map(|one| one.declared.objects()).find(is_it));
            let Some(object) = objects.new.filter(|_| objects.old.is_some() || !self.has_old_inputs) else { continue };
            let own =
                unresolved.clone().map(|side| side.filter(|one| one.object.as_ref() == Some(key)).cloned().collect());
            let owners = self.owners(std::slice::from_ref(object), "");
            for one in differing(&own) {
                gaps.push(self.gap(
                    one,
                    &key.namespace,
                    key.name.clone(),
                    owners.iter().map(|id| id.name.clone()).collect(),
                ));
            }
        }
        gaps
    }

    fn gap(&self, unresolved: &Unresolved, namespace: &str, release: String, owners: BTreeSet<String>) -> Gap {
        let place = unresolved.span.as_ref().map_or_else(String::new, |span| format!(" ({span})"));
        let why = if self.has_old_inputs { "and differs between the sides" } else { "and so cannot be compared" };
        Gap {
            namespace: self.namespace_or_usual(namespace).to_owned(),
            release,
            owners: owners.into_iter().collect(),
            what: format!("{}{place} cannot be resolved, {why}", unresolved.what),
            remedy: unresolved.help.clone(),
        }
    }

    /// The names of the machine owners of `rendering` that `unresolved` may bear on.
    fn owners_reached(&self, rendering: &Rendering, unresolved: &Unresolved) -> Vec<String> {
        let pool_of = |path: &FieldPath| {
            let group = path.after("nodeGroups")?.first()?.as_key()?;
            Some(rendering.profile()?.pool(group).ok()?.object.clone())
        };
        match unresolved.path.as_ref().and_then(pool_of) {
            Some(pool) => vec![pool],
            None if rendering.declared.release.form == Form::Objects => Vec::new(),
            None => self.owners(rendering.declared.objects(), "").into_iter().map(|id| id.name).collect(),
        }
    }
}

/// The unresolved inputs that are not the same on both sides, each topic once.
fn differing(sides: &Change<Vec<Unresolved>>) -> Vec<&Unresolved> {
    let mut differing: Vec<&Unresolved> = sides.new.iter().filter(|one| !one.is_matched_by(&sides.old)).collect();
    let is_told = |one: &Unresolved| differing.iter().any(|other| other.topic == one.topic);
    let gone: Vec<&Unresolved> =
        sides.old.iter().filter(|one| !one.is_matched_by(&sides.new) && !is_told(one)).collect();
    differing.extend(gone);
    differing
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
