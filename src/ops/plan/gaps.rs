//! Turns what could not be read of a side into the gaps that make rows `unknown`.

use std::collections::{BTreeMap, BTreeSet};

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Diagnostic, Error, Warnings};
use poolctl_base::yaml::{FieldPath, diff};
use poolctl_base::{parallel, text};
use poolctl_planner::k8s::{Object, ObjectKey, Objects};
use poolctl_planner::{Form, Gap, OwnerId, Release, ReleaseId};

use super::blind_spots::Upgrade;
use super::render::cluster_for;
use super::{Rendering, Renders, Request, remarks};
use crate::sources::inventory::{Content, Declared};
use crate::values::Unresolved;

/// How many of a release's errors its row shows.
const MOST_ERRORS: usize = 3;

/// What the two sides could not see.
#[derive(Default)]
pub struct Gaps<'a> {
    pub gaps: Vec<ReleaseGap<'a>>,
    /// Where one side can't be seen, the other's releases stand in for it, so that they neither appear nor go.
    pub stand_ins: Change<Vec<&'a Rendering>>,
}

/// A gap, with the release that it is in.
pub struct ReleaseGap<'a> {
    pub rendering: &'a Rendering,
    pub gap: Gap,
    /// The release cannot be rendered on the new side.
    pub is_fault: bool,
}

pub fn find<'a>(request: &Request, renders: &'a Renders, warnings: &mut Warnings) -> Gaps<'a> {
    let sides = renders.sides.as_ref().map(Vec::as_slice);
    let finder = GapFinder {
        sides: sides.map(by_release),
        has_old_inputs: request.has_old_inputs(),
        namespace: &renders.namespace,
    };
    let (mut found, mut unchanged) = (Gaps::default(), Vec::new());
    let mut add = |rendering, gaps: Vec<Gap>, is_fault| {
        found.gaps.extend(gaps.into_iter().map(|gap| ReleaseGap { rendering, gap, is_fault }))
    };
    for rendering in sides.new {
        let declared = &rendering.declared;
        let hidden = hidden_by(declared, &finder.sides.new, &finder.sides.old);
        match declared.error() {
            Some(error) if fails_alike(rendering, &finder.sides.old) => {
                let name = text::brief(&declared.title());
                unchanged.push(Diagnostic::warning(format!("{name} is unchanged, and is not planned: {error}")));
            }
            Some(error) => {
                let what = format!("it cannot be rendered: {}", words(error));
                add(rendering, finder.failure(declared, &hidden, what, "mend that"), true);
            }
            None => {}
        }
        found.stand_ins.new.extend(hidden);
    }
    let summary = |count| format!("{count} releases are unchanged, and are not planned: they cannot be rendered");
    warnings.extend(remarks::condensed(unchanged, request.is_verbose, summary));
    warnings.extend(remarks::of_ranges(sides.new));
    for rendering in sides.old.iter().filter(|rendering| !rendering.is_unchanged) {
        let declared = &rendering.declared;
        let hidden = hidden_by(declared, &finder.sides.old, &finder.sides.new);
        if let Some(error) = declared.error().filter(|_| !fails_alike(rendering, &finder.sides.new)) {
            let what = format!("its old side cannot be rendered: {}", words(error));
            add(rendering, finder.failure(declared, &hidden, what, "plan it against the cluster, with --live"), false);
        }
        found.stand_ins.old.extend(hidden);
    }
    let of_release = |key: &Key<'a>| {
        let pair = finder.sides.as_ref().map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
        let gaps = [finder.of_release(pair), of_chart(pair, request, renders), of_values_files(pair)].concat();
        pair.new.iter().chain(pair.old).next().map(|rendering| (*rendering, gaps))
    };
    let keys = BTreeSet::from_iter(finder.sides.old.keys().chain(finder.sides.new.keys()));
    for (rendering, gaps) in
        parallel::map(Vec::from_iter(keys), of_release).into_iter().flatten().chain(finder.of_objects(sides))
    {
        add(rendering, gaps, false);
    }
    found
}

/// What makes a release the same on both sides of one cluster.
pub type Key<'a> = (&'a ReleaseId, Form, &'a str);
pub type ByRelease<'a> = BTreeMap<Key<'a>, Vec<&'a Rendering>>;

pub fn key(declared: &Declared) -> Key<'_> {
    key_of(&declared.release)
}

pub fn key_of(release: &Release) -> Key<'_> {
    let resource = release.deployer.resource().filter(|_| release.form == Form::Objects);
    (&release.id, release.form, resource.map_or("", |resource| &resource.kind))
}

pub fn by_release(side: &[Rendering]) -> ByRelease<'_> {
    let mut grouped = ByRelease::new();
    for rendering in side {
        grouped.entry(key(&rendering.declared)).or_default().push(rendering);
    }
    grouped
}

/// Whether a release that has failed does so on the `other` side too, from the same input, and so changes nothing.
fn fails_alike(rendering: &Rendering, other: &ByRelease<'_>) -> bool {
    let declared = &rendering.declared;
    // It may well be valid once it is resolved.
    let is_unresolved = rendering.is_unchanged && declared.unresolved.iter().any(|one| one.placeholder.is_some());
    let is_alike = |other: &&Rendering| {
        other.declared.error().is_some() && declared.inputs.is_some() && other.declared.inputs == declared.inputs
    };
    is_unresolved || other.get(&key(declared)).is_some_and(|namesakes| namesakes.iter().any(is_alike))
}

/// The releases of the `other` side that `declared` would have on its `own` side, if it could be seen.
fn hidden_by<'a>(declared: &Declared, own: &ByRelease<'_>, other: &ByRelease<'a>) -> Vec<&'a Rendering> {
    if declared.error().is_none() && !matches!(declared.content, Content::Unread) {
        return Vec::new();
    }
    let is_named = !declared.release.id.name.is_empty();
    let is_hidden = |candidate: &&Rendering| {
        let candidate = &candidate.declared;
        let mut parents = std::iter::successors(candidate.release.parent(), |parent| parent.parent());
        let is_behind = match is_named {
            true => parents.any(|parent| key_of(parent) == key(declared)),
            false => declared.trail.last().is_none_or(|path| candidate.trail.contains(path)),
        };
        let is_lone = candidate.release.id.name.is_empty() || !own.contains_key(&key(candidate));
        (is_named && key(candidate) == key(declared)) || (is_behind && is_lone)
    };
    other.values().flatten().copied().filter(is_hidden).collect()
}

/// The gaps in the render of a chart that has changed.
fn of_chart(pair: Change<&[&Rendering]>, request: &Request, renders: &Renders) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for (position, rendering) in pair.new.iter().enumerate().filter(|(_, one)| !one.is_unchanged) {
        let old = pair.old.get(position).and_then(|old| old.chart());
        let is_installed = request.first_install || (request.has_old_inputs() && old.is_none());
        if let Some(new) = rendering.chart().filter(|_| !is_installed && rendering.may_make_machines()) {
            let cluster = cluster_for(&rendering.declared.release, &renders.lookups);
            gaps.extend(Upgrade { old, new, rendering, cluster, is_live: renders.lookups.is_live() }.gaps());
        }
    }
    gaps
}

/// A profile stands in for a chart, of whose values files Helm 3 reads only the first document.
fn of_values_files(pair: Change<&[&Rendering]>) -> Vec<Gap> {
    let given = pair.map(|side| side.first().and_then(|one| one.profile()).map(|release| &release.target.given));
    let (Some(old), Some(new), Some(release)) = (given.old, given.new, pair.new.first().and_then(|one| one.profile()))
    else {
        return Vec::new();
    };
    let [before, after] = [old, new].map(|given| given.in_helm_3.as_ref().unwrap_or(&given.values));
    let changes =
        |old, new| diff::exact(old, new).into_iter().map(|change| (change.path, change.new)).collect::<Vec<_>>();
    let is_in_doubt = release.target.profile.follows_chart() && (old.in_helm_3.is_some() || new.in_helm_3.is_some());
    if !is_in_doubt || changes(before, after).iter().all(|change| changes(&old.values, &new.values).contains(change)) {
        return Vec::new();
    }
    vec![Gap {
        namespace: release.namespace().to_owned(),
        release: release.name().to_owned(),
        owners: release.pools.iter().map(|pool| pool.object.clone()).collect(),
        what: "Helm 3 reads only the first document of a values file, and sees another change".to_owned(),
        remedy: "say which Helm deploys it, with --helm-version or `helm` in poolctl.yaml".to_owned(),
        fingerprint: text::fingerprint(&(before, after)),
    }]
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
    fn failure(&self, declared: &Declared, hidden: &[&Rendering], what: String, remedy: &str) -> Vec<Gap> {
        let gap = |namespace: &str, owners| Gap {
            namespace: namespace.to_owned(),
            release: declared.title(),
            owners,
            what: what.clone(),
            remedy: remedy.to_owned(),
            fingerprint: declared.inputs.clone().unwrap_or_default(),
        };
        let namespace = self.namespace_or_usual(&declared.release.id.namespace);
        let objects: Vec<Object> = hidden.iter().flat_map(|one| one.declared.objects()).cloned().collect();
        let owners = self.owners(&objects, namespace);
        if owners.is_empty() {
            return vec![gap(namespace, Vec::new())];
        }
        owners.into_iter().map(|id| gap(&id.namespace, vec![id.name])).collect()
    }

    /// A gap for each unresolved input of a release that can't be shown to be the same on both sides.
    fn of_release(&self, pair: Change<&[&Rendering]>) -> Vec<Gap> {
        let both = || pair.old.iter().chain(pair.new).copied();
        let has_old = self.has_old_inputs || !pair.old.is_empty();
        let is_rendered = both().any(|one| !matches!(one.by, super::RenderedBy::Nothing));
        // What appears or goes does so whatever its values, and a failure that is new has its own gap.
        let is_lone = has_old && (pair.old.is_empty() || pair.new.is_empty()) && is_rendered;
        let has_failed = both().any(|one| one.declared.error().is_some());
        let fails_anew = has_failed && !pair.new.iter().all(|one| fails_alike(one, &self.sides.old));
        let Some(first) = both().next().filter(|_| !is_lone && !fails_anew) else { return Vec::new() };
        let unresolved = pair.map(|side| side.iter().flat_map(|one| unresolved_of(&one.declared)).collect());
        let mut differing = differing(&unresolved);
        if !has_old && !first.declared.is_helm_release() {
            // What another repository applies is no part of this plan.
            differing.retain(|one| !one.is_quiet);
        }
        let gap = |one: &Unresolved| {
            let owners = BTreeSet::from_iter(both().flat_map(|rendering| self.owners_reached(rendering, one)));
            self.gap(one, &unresolved, &first.declared.release.id.namespace, first.declared.title(), owners)
        };
        differing.into_iter().map(gap).collect()
    }

    /// The same for what stands unresolved in objects that are applied as they are.
    fn of_objects<'r>(&self, sides: Change<&'r [Rendering]>) -> Vec<(&'r Rendering, Vec<Gap>)> {
        let mut by_object: BTreeMap<&ObjectKey, (&Rendering, Change<Vec<Unresolved>>)> = BTreeMap::new();
        for (side, is_old) in [(sides.new, false), (sides.old, true)] {
            for rendering in side {
                for (key, one) in
                    rendering.declared.unresolved.iter().filter_map(|one| Some((one.object.as_ref()?, one)))
                {
                    let (_, own) = by_object.entry(key).or_insert_with(|| (rendering, Change::default()));
                    if is_old { &mut own.old } else { &mut own.new }.push(one.clone());
                }
            }
        }
        let mut gaps = Vec::new();
        for (key, (rendering, own)) in by_object.into_iter().filter(|(_, (_, own))| !differing(own).is_empty()) {
            let is_it = |object: &&Object| object.name == key.name && object.key_in("") == *key;
            let objects = sides.map(|side| side.iter().flat_map(|one| one.declared.objects()).find(is_it));
            let Some(object) = objects.new.filter(|_| objects.old.is_some() || !self.has_old_inputs) else { continue };
            let owners: BTreeSet<String> =
                self.owners(std::slice::from_ref(object), "").into_iter().map(|id| id.name).collect();
            let gap = |one| self.gap(one, &own, &key.namespace, key.name.clone(), owners.clone());
            gaps.push((rendering, differing(&own).into_iter().map(gap).collect()));
        }
        gaps
    }

    /// `all` is what either side of the release or the object could not resolve.
    fn gap(
        &self,
        one: &Unresolved,
        all: &Change<Vec<Unresolved>>,
        namespace: &str,
        release: String,
        owners: BTreeSet<String>,
    ) -> Gap {
        let place = one.span.as_ref().map_or_else(String::new, |span| format!(" ({span})"));
        let why = if self.has_old_inputs || !all.old.is_empty() {
            "and differs between the sides"
        } else {
            "and so cannot be compared"
        };
        let versions = all.as_ref().map(|side| {
            side.iter()
                .filter(|other| other.topic == one.topic)
                .map(|other| (&other.what, &other.fingerprint))
                .collect::<Vec<_>>()
        });
        Gap {
            namespace: self.namespace_or_usual(namespace).to_owned(),
            release,
            owners: owners.into_iter().collect(),
            what: format!("{}{place} cannot be resolved, {why}", one.what),
            remedy: one.help.clone(),
            fingerprint: text::fingerprint(&(versions.old, versions.new)),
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

/// What bears on a release as a whole. Where its objects can't be seen, that includes how its deployers treat them.
fn unresolved_of(declared: &Declared) -> Vec<Unresolved> {
    let mut unresolved: Vec<Unresolved> =
        declared.unresolved.iter().filter(|one| one.object.is_none()).cloned().collect();
    if matches!(declared.content, Content::Unread | Content::Failed(_)) {
        let chain = std::iter::successors(Some(&declared.release), |release| release.parent());
        let settings = chain.filter_map(|release| {
            let (deployer, resource) = (&release.deployer, release.deployer.resource()?);
            Some(format!(
                "{:?} {:?} {:?}",
                resource.key_in(""),
                deployer.identity(),
                deployer.holds(&Object::default())
            ))
        });
        let what = "what its deployers do to objects that poolctl cannot see".to_owned();
        let help = unresolved.first().map(|first| first.help.clone()).unwrap_or_default();
        unresolved.push(Unresolved::new(what, settings.collect()).help(help).presumed().quiet());
    }
    unresolved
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
