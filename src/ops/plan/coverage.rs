//! Coverage: every resource that changes or leaves is planned, unrelated or unread, and what is unread stops a gate.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use poolctl_base::change::Change;
use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::deployer::Fate;
use poolctl_planner::groups::{self, Standing};
use poolctl_planner::k8s::{CLUSTER, DEFINITION, NAMESPACE, Object, ObjectKey, Objects};
use poolctl_planner::succession::Succession;
use poolctl_planner::{Form, Gap, Release, Snapshot};
use serde::Serialize;

use super::gaps::{self, ReleaseGap};
use super::{Old, Rendering, Renders, Request};
use crate::sources::unrelated::Unrelated;

/// Labels that a new version of a chart changes on every object, and that nothing acts on.
const VERSION_LABELS: [&str; 2] = ["helm.sh/chart", "app.kubernetes.io/version"];

/// One resource that changes or leaves, and how the plan accounts for it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Covered {
    pub kind: String,
    pub namespace: String,
    pub name: String,
    pub file: Option<String>,
    pub state: Coverage,
    pub why: String,
}

/// How a plan accounts for a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    /// It was rendered and compared.
    Planned,
    /// It can make no machines.
    Unrelated,
    /// Neither can be shown. It has a row, which is `unknown`.
    Unread,
}

/// Goes over the changes of one cluster.
pub struct Auditor<'a> {
    request: &'a Request,
    renders: &'a Renders,
    snapshots: Change<&'a Snapshot>,
    succession: Succession<'a>,
    pub covered: Vec<Covered>,
    /// One for each thing that is unread.
    pub gaps: Vec<Gap>,
    /// A release of the new side has a fault that matters.
    pub is_broken: bool,
}

impl<'a> Auditor<'a> {
    /// `release_gaps` are what could not be seen of the releases. Those of an unrelated one are dropped.
    pub fn audit(
        request: &'a Request,
        renders: &'a Renders,
        snapshots: Change<&'a Snapshot>,
        release_gaps: Vec<ReleaseGap<'a>>,
    ) -> Self {
        let succession = Succession::new(&snapshots.new.releases, &renders.state);
        let mut auditor =
            Self { request, renders, snapshots, succession, covered: Vec::new(), gaps: Vec::new(), is_broken: false };
        let mut by_release: BTreeMap<gaps::Key<'_>, Vec<ReleaseGap<'_>>> = BTreeMap::new();
        for found in release_gaps {
            by_release.entry(gaps::key(&found.rendering.declared)).or_default().push(found);
        }
        let unread_objects = auditor.objects();
        let sides = renders.sides.as_ref().map(|side| gaps::by_release(side));
        for key in std::collections::BTreeSet::from_iter(sides.old.keys().chain(sides.new.keys())) {
            let pair = sides.as_ref().map(|side| side.get(key).map_or(&[][..], Vec::as_slice));
            auditor.release(pair, by_release.remove(key).unwrap_or_default(), &unread_objects);
        }
        auditor.covered.sort();
        auditor.covered.dedup();
        auditor
    }

    fn unrelated(&self) -> &Unrelated {
        &self.renders.checkouts.new.charts.sources.unrelated
    }

    /// The path in the repository of the file that `object` is written in.
    fn file_of(&self, object: &Object) -> Option<String> {
        let written = object.at("kind").span().map(|span| span.source.name.clone());
        let name = object.file.as_deref().map(str::to_owned).or(written)?;
        Some(self.renders.checkouts.old.disk.path_named(&name).to_owned())
    }

    /// Why nothing of `rendering` can make machines, unless it shows some.
    fn excuse(&self, rendering: &Rendering) -> Option<String> {
        let (declared, unrelated) = (&rendering.declared, self.unrelated());
        let resource = declared.release.deployer.resource();
        let mut charts = [Some(&declared.chart_name), declared.release.chart.as_ref()].into_iter().flatten();
        let file = resource.and_then(|resource| self.file_of(resource)).map(PathBuf::from);
        if let Some(chart) = charts.find(|chart| unrelated.has_chart(chart)) {
            Some(format!("the chart {} is listed as unrelated", text::brief(chart)))
        } else if declared.trail.last().into_iter().chain(&file).any(|path| unrelated.has_path(path)) {
            Some("its path is listed as unrelated".to_owned())
        } else if resource.is_some_and(|resource| unrelated.has_group(&resource.group)) {
            Some("its API group is listed as unrelated".to_owned())
        } else if self.renders.whole.workloads.has(&declared.release.destination()) {
            Some("it is deployed into a workload cluster".to_owned())
        } else {
            None
        }
    }

    /// Accounts for one release, or for the several that one resource has.
    fn release(
        &mut self,
        pair: Change<&[&Rendering]>,
        mut gaps: Vec<ReleaseGap<'_>>,
        unread_objects: &HashSet<gaps::Key<'_>>,
    ) {
        let both = || pair.new.iter().chain(pair.old).copied();
        let Some(rendering) = both().next() else { return };
        let (release, has_machines) = (&rendering.declared.release, both().any(Rendering::has_machines));
        if self.is_as_live(release) && !has_machines {
            gaps.retain(|found| found.is_fault);
        }
        let shows_machines = has_machines || gaps.iter().any(|found| !found.gap.owners.is_empty());
        let excuse = match self.excuse(rendering) {
            _ if shows_machines => None,
            None if !gaps.is_empty() && !both().any(Rendering::may_make_machines) => {
                Some("its chart renders no machines".to_owned())
            }
            listed => listed,
        };
        let is_only_objects = release.form == Form::Objects && release.deployer.resource().is_none();
        if gaps.is_empty() && (is_only_objects || !self.is_changed(pair)) {
            return;
        }
        let (state, why) = match (excuse, gaps.first()) {
            (Some(why), _) => (Coverage::Unrelated, why),
            (None, Some(found)) => (Coverage::Unread, found.gap.what.clone()),
            (None, None)
                if unread_objects.contains(&gaps::key(&rendering.declared)) && release.form == Form::Values =>
            {
                (Coverage::Unread, "it renders a kind that poolctl does not know".to_owned())
            }
            (None, None)
                if rendering.chart().is_some() && !has_machines && !both().any(Rendering::may_make_machines) =>
            {
                (Coverage::Unrelated, "its chart renders no machines".to_owned())
            }
            (None, None) => (Coverage::Planned, "what it deploys was compared".to_owned()),
        };
        if state == Coverage::Unread {
            self.is_broken |= gaps.iter().any(|found| found.is_fault);
            self.gaps.extend(gaps.into_iter().map(|found| found.gap));
        }
        self.covered.push(match release.deployer.resource() {
            Some(resource) => self.entry(resource, state, why),
            None => {
                let file = rendering.declared.trail.last().map(|path| path.display().to_string());
                Covered {
                    kind: "Release".to_owned(),
                    namespace: release.id.namespace.clone(),
                    name: rendering.declared.title(),
                    file,
                    state,
                    why,
                }
            }
        });
    }

    /// Whether the cluster has the resource of `release` just as it is given.
    fn is_as_live(&self, release: &Release) -> bool {
        let is_live = |resource: &Object| {
            self.renders
                .whole
                .live_resources
                .counterpart(resource, "")
                .is_some_and(|live| has_all(live.at("spec"), resource.at("spec")))
        };
        matches!(self.request.from, Old::State) && release.deployer.resource().is_some_and(is_live)
    }

    fn is_changed(&self, pair: Change<&[&Rendering]>) -> bool {
        let is_same = |(old, new): (&&Rendering, &&Rendering)| {
            let resources = [old, new].map(|one| one.declared.release.deployer.resource().map(Object::data));
            let objects = [old, new].map(|one| one.declared.objects());
            let has_same_objects = || {
                objects[0].len() == objects[1].len() && objects[0].iter().zip(objects[1]).all(|(a, b)| is_alike(a, b))
            };
            let parents = [old, new].map(|one| one.declared.release.parent().map(gaps::key_of));
            resources[0] == resources[1]
                && parents[0] == parents[1]
                && (new.is_unchanged || new.declared.release.form == Form::Objects || has_same_objects())
        };
        pair.old.len() != pair.new.len() || !pair.old.iter().zip(pair.new).all(is_same)
    }

    fn entry(&self, object: &Object, state: Coverage, why: String) -> Covered {
        let Object { kind, namespace, name, .. } = object.clone();
        Covered { kind, namespace, name, file: self.file_of(object), state, why }
    }

    /// Accounts for the objects that are no deployer's resource, and gives the releases that have an unread one.
    fn objects(&mut self) -> HashSet<gaps::Key<'a>> {
        let Renders { sides, whole, namespace, .. } = self.renders;
        let releases = whole.releases.old.iter().chain(&whole.releases.new);
        let resources: HashSet<ObjectKey> =
            releases.flat_map(|release| release.resources()).map(|resource| resource.key_in(namespace)).collect();
        let holders: HashMap<gaps::Key<'_>, &Rendering> =
            sides.old.iter().chain(&sides.new).map(|one| (gaps::key(&one.declared), one)).collect();
        let mut unread = HashSet::new();
        for (change, object) in self.changed_objects() {
            let holder = object.release.as_deref().and_then(|release| holders.get(&gaps::key_of(release)).copied());
            let Some(holder) = holder.filter(|_| !resources.contains(&object.key_in(namespace))) else { continue };
            let (state, why) = self.standing(change, object, holder);
            if state == Coverage::Unread {
                unread.insert(gaps::key(&holder.declared));
                self.gaps.push(self.gap(change, object, &why));
            }
            // What a chart renders is accounted for with its release.
            if state == Coverage::Unread || holder.declared.release.form == Form::Objects {
                self.covered.push(self.entry(object, state, why));
            }
        }
        unread
    }

    /// Each object that comes, goes, differs or is made again, with its two sides.
    fn changed_objects(&self) -> Vec<(Change<Option<&'a Object>>, &'a Object)> {
        let (Change { old, new }, namespace) = (self.snapshots, &self.renders.namespace);
        let mut changed = Vec::new();
        for after in new.objects.iter().filter(|object| !object.kind.is_empty()) {
            // Of an object that is applied twice, each copy is compared with that of the same release.
            let is_shadowed = new.objects.counterpart(after, namespace).is_some_and(|last| !std::ptr::eq(last, after));
            let is_own = |before: &&Object| {
                let [old_key, new_key] = [before, after].map(|it| it.release.as_deref().map(gaps::key_of));
                before.name == after.name && before.key_in(namespace) == after.key_in(namespace) && old_key == new_key
            };
            let own = if is_shadowed { old.objects.iter().find(is_own) } else { None };
            let before = own.or_else(|| old.objects.counterpart(after, namespace));
            let is_same = before.is_some_and(|before| {
                if old.is_live() || before.is_from_server() {
                    is_applied(before, after)
                } else {
                    is_alike(before, after)
                }
            });
            if !is_same || before.is_some_and(|before| self.is_disturbed(before, after) || has_moved(before, after)) {
                changed.push((Change { old: before, new: Some(after) }, after));
            }
        }
        let is_gone =
            |object: &&Object| object.release.is_some() && new.objects.counterpart(object, namespace).is_none();
        changed
            .extend(old.objects.iter().filter(is_gone).map(|before| (Change { old: Some(before), new: None }, before)));
        changed
    }

    /// Whether its deployer does something to an object that is the same on both sides. The planner sees to its own kinds.
    fn is_disturbed(&self, old: &Object, new: &Object) -> bool {
        let has_deployer = new
            .release
            .as_ref()
            .is_some_and(|release| release.deployer.pruner().is_some() || release.deployer.resource().is_some());
        has_deployer
            && groups::standing(new.group_kind()) == Standing::Unknown
            && (self.succession.upheaval(old, new).is_some() || !Succession::released_holds(old, new).is_empty())
    }

    fn standing(&self, change: Change<Option<&Object>>, object: &Object, holder: &Rendering) -> (Coverage, String) {
        let unrelated = |why: &str| (Coverage::Unrelated, why.to_owned());
        let is_listed = |file: String| object.file.is_none() && self.unrelated().has_path(Path::new(&file));
        match groups::standing(object.group_kind()) {
            Standing::Planned
                if object.is_hook() && owns_machines(object) && change.old.is_none_or(Object::is_hook) =>
            {
                (
                    Coverage::Unread,
                    format!("{} is a hook, which is deleted and made again whenever it runs", object.title()),
                )
            }
            Standing::Planned => (Coverage::Planned, "it was compared".to_owned()),
            _ if object.is(NAMESPACE) || object.is(DEFINITION) => {
                (Coverage::Planned, "what is in it was planned".to_owned())
            }
            Standing::Harmless => unrelated("its API group makes no machines"),
            _ if self.unrelated().has_group(&object.group) => unrelated("its API group is listed as unrelated"),
            _ if self.file_of(object).is_some_and(is_listed) => unrelated("its path is listed as unrelated"),
            _ if change.new.is_none() && matches!(self.succession.fate(object), Some(Fate::Kept(_))) => {
                unrelated("it stays in the cluster")
            }
            _ if change.old.is_none() && self.request.first_install => unrelated("it is installed for the first time"),
            Standing::Unknown => match self.excuse(holder) {
                Some(why) => (Coverage::Unrelated, why),
                None => {
                    let verb = match change {
                        Change { old: None, .. } if self.snapshots.old.is_live() => "is not in the state",
                        Change { old: None, .. } => "appears",
                        Change { new: None, .. } => "leaves",
                        _ => "changes",
                    };
                    (
                        Coverage::Unread,
                        format!(
                            "{} {verb}, and poolctl does not know what {} makes",
                            object.title(),
                            text::brief(&object.group)
                        ),
                    )
                }
            },
        }
    }

    fn gap(&self, change: Change<Option<&Object>>, object: &Object, why: &str) -> Gap {
        let group = text::brief(&object.group);
        let remedy = match groups::standing(object.group_kind()) {
            Standing::Planned => "make it an ordinary object".to_owned(),
            _ => format!(
                "if it makes no machines, pass --unrelated group={group}, or add `group: {group}` under `unrelated` in poolctl.yaml"
            ),
        };
        let texts = change
            .map(|side| side.filter(|one| !one.is_from_server()).map(|one| yaml::inline(&one.data().clone().sorted())));
        Gap {
            namespace: object.namespace_or(&self.renders.namespace).to_owned(),
            release: format!("{}/{}", object.kind, object.name),
            owners: Vec::new(),
            what: why.to_owned(),
            remedy,
            fingerprint: text::fingerprint(&(texts.old, texts.new)),
        }
    }
}

/// Whether an object that the planner judges goes from one deployer to another.
fn has_moved(old: &Object, new: &Object) -> bool {
    let (Some(before), Some(after)) = (&old.release, &new.release) else { return false };
    let has_deployer = before.deployer.resource().or(after.deployer.resource()).is_some();
    has_deployer
        && gaps::key_of(before) != gaps::key_of(after)
        && groups::standing(new.group_kind()) == Standing::Planned
}

/// Whether `object` is a Cluster or a machine owner, if it is taken for an ordinary object.
pub fn owns_machines(object: &Object) -> bool {
    let mut data = object.data().clone();
    data.remove_at("metadata.annotations");
    object.is(CLUSTER) || !poolctl_planner::owner_ids(&Objects::new(vec![Object::parsed(data, "")]), "").is_empty()
}

fn is_alike(old: &Object, new: &Object) -> bool {
    let without_versions = |object: &Object| {
        let mut data = object.data().clone();
        if let Some(labels) = data.get_mut("metadata").and_then(|metadata| metadata.get_mut("labels")?.as_map_mut()) {
            labels.retain(|key, _| !VERSION_LABELS.contains(&key.as_str()));
        }
        data
    };
    (!old.text.is_empty() && old.text == new.text)
        || old.data() == new.data()
        || without_versions(old) == without_versions(new)
}

/// Whether applying `new` leaves `live` as it is, as far as the fields of `new` go.
fn is_applied(live: &Object, new: &Object) -> bool {
    let mut fields = new.data().entries().filter(|(key, _)| !matches!(*key, "apiVersion" | "metadata" | "status"));
    fields.all(|(key, value)| has_all(live.data().get(key), value))
}

/// A server adds defaults to what it is given.
fn has_all(live: &Node, given: &Node) -> bool {
    match (given.as_map(), given.as_list()) {
        (Some(_), _) => given
            .entries()
            .all(|(key, child)| if key == "values" { live.get(key) == child } else { has_all(live.get(key), child) }),
        (_, Some(items)) => {
            items.len() == live.items().len() && live.items().iter().zip(items).all(|(live, item)| has_all(live, item))
        }
        _ => given.is_null() || live == given,
    }
}
