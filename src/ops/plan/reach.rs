//! Planning only as far as a change reaches, so that most folders of a repository need no build.
//!
//! Objects refer to each other by name, and a folder's files spell every name that it has or refers to. So the changed
//! folders are planned first, and then again with each folder that spells a name involved. In doubt, all are built.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use poolctl_base::change::Change;
use poolctl_base::diagnostic::Warnings;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::{self, CLUSTER_CLASS, DEFINITION, NAMESPACE, Object, keys};
use poolctl_planner::{Action, Form, Snapshot};

use super::{Plan, Renders, Request, Side, discover, gaps};
use crate::sources::disk::{self, Disk};
use crate::sources::gitops::kinds;
use crate::sources::postponed::{self, Reading, Unbuilt};

/// The plan of what the change reaches. There is none if that may be everything.
pub fn plan(request: &Request, warnings: &mut Warnings) -> Option<Plan> {
    if !is_all_in_files(request) {
        return None;
    }
    let postponed = &request.input.values.builds.postponed;
    let mut wanted = HashSet::new();
    let (discovered, mut reading) = postponed.keep_to(&wanted, || discover(request, &mut Vec::new()));
    let earlier = discovered.ok()?.first()?.checkouts.old.disk.clone();
    if reading.unbuilt.is_empty() || has_other_changes(&earlier, &reading) {
        return None;
    }
    let mut more = [changed(&reading), one_of_each_sort(&reading)].concat();
    loop {
        wanted.extend(more);
        let (mut reach, mut own) = (Reach::default(), Vec::new());
        let plan;
        (plan, reading) = postponed
            .keep_to(&wanted, || super::plan_all(request, &mut own, |renders, sides| reach.add(renders, sides)));
        let (plan, left) = (plan.ok()?, BTreeSet::from_iter(reading.unbuilt.iter().map(|one| &one.folder)));
        // What is missing may be in any other folder.
        let may_lack_something = plan.rows.iter().any(|row| matches!(row.action(), Action::Unknown | Action::Blocked));
        if !left.is_empty() && (reach.is_everything || may_lack_something) {
            return None;
        }
        more = changed(&reading);
        more.extend(reading.unbuilt.iter().filter(|one| reach.has(one)).map(|one| one.folder.clone()));
        if plan.rows.is_empty() {
            // A gate that finds no pool at all fails, so one must be found.
            more.extend(left.iter().copied().take(wanted.len() + 1).cloned());
        }
        if more.is_empty() {
            warnings.append(&mut own);
            return Some(Plan { unbuilt: left.len(), ..plan });
        }
    }
}

/// Whether the two sides differ by their files alone. State can give even an unchanged pool something to say.
fn is_all_in_files(request: &Request) -> bool {
    let input = &request.input;
    request.revision().is_some()
        && request.from_profile.is_none()
        && request.from_chart.is_none()
        && input.chart.is_none()
        && input.values.flags.is_empty()
        && !input.state.is_given()
}

/// Whether a file has changed that others than kustomize may read, such as a chart's.
fn has_other_changes(earlier: &Disk, reading: &Reading) -> bool {
    let Disk::Revision(revision) = earlier else { return true };
    let is_in_chart = |file: &Path| file.ancestors().any(|folder| folder.join("Chart.yaml").exists());
    let is_other = |file: &PathBuf| {
        let is_approval = file.iter().any(|step| step == ".poolctl");
        let is_prose = is_approval || file.extension().is_some_and(|ending| ending == "md");
        is_in_chart(file) || !(is_prose || reading.files.contains(&disk::normal(file)))
    };
    revision.changed_files().map_or(true, |files| files.iter().any(is_other))
}

/// The unbuilt folders that are not the same on both sides.
fn changed(reading: &Reading) -> Vec<PathBuf> {
    let mut sides: BTreeMap<&PathBuf, [BTreeSet<&str>; 2]> = BTreeMap::new();
    for one in &reading.unbuilt {
        sides.entry(&one.folder).or_default()[usize::from(one.is_old)].insert(&one.fingerprint);
    }
    sides.into_iter().filter(|(_, [new, old])| new != old).map(|(folder, _)| folder.clone()).collect()
}

/// Building these shows every chart in use.
fn one_of_each_sort(reading: &Reading) -> Vec<PathBuf> {
    let mut folders: Vec<&Unbuilt> = reading.unbuilt.iter().collect();
    folders.sort_by_key(|one| &one.folder);
    let mut seen = HashSet::from([BTreeSet::new()]);
    folders.into_iter().filter(|one| seen.insert(one.sort())).map(|one| one.folder.clone()).collect()
}

/// What a change involves, beyond the folders that were built.
#[derive(Default)]
struct Reach {
    is_everything: bool,
    /// Namespaces with names. An empty one stands for any.
    names: BTreeSet<(String, String)>,
    /// The words of the charts in use, which a release can have in a name without spelling them.
    words_of_charts: HashSet<String>,
    /// A chart can deploy further releases or folders, whatever they are called.
    has_leading_chart: bool,
}

impl Reach {
    fn add(&mut self, renders: &Renders, sides: &Change<Side<'_>>) {
        // Whether a workload cluster manages itself may show in any folder.
        self.is_everything |= !renders.destination.is_empty() && !sides.new.covered.is_empty();
        let charts = renders.sides.new.iter().filter_map(|one| Some(&one.chart()?.release.chart));
        for chart in BTreeMap::from_iter(charts.map(|chart| (&chart.location, chart))).into_values() {
            let templates = chart.template_sources();
            let defaults = yaml::inline(chart.defaults());
            for text in templates.iter().map(|source| &source.text).chain([&defaults]) {
                self.has_leading_chart |= kinds::DEPLOYERS.iter().any(|kind| text.contains(kind.group));
                self.words_of_charts.extend(words(text));
            }
        }
        let (old, new) = (&sides.old.snapshot, &sides.new.snapshot);
        self.add_side(old, new);
        self.add_side(new, old);
    }

    fn add_side(&mut self, side: &Snapshot, other: &Snapshot) {
        let is_changed = |object: &&Object| {
            let same = other.objects.counterpart(object, &side.namespace).filter(|it| it.data() == object.data());
            same.is_none_or(|same| !is_deployed_alike(same, object))
        };
        let mut releases = HashSet::new();
        for object in side.objects.iter().filter(is_changed) {
            self.add_changed(object, side);
            releases.insert(object.release.as_deref().map(gaps::key_of));
        }
        let present =
            BTreeSet::from_iter(side.objects.iter().map(|object| (object.kind.as_str(), object.name.as_str())));
        for object in side.objects.iter() {
            let is_near_change = releases.contains(&object.release.as_deref().map(gaps::key_of));
            if is_near_change && object.is_of_cluster_api() {
                let cluster = object.at("spec.clusterName").as_str().or(object.label(keys::CLUSTER_NAME));
                self.add_name(&object.namespace, cluster.unwrap_or(&object.name));
                self.add_references(object, |_, _| true);
            } else if object.is(kinds::KUSTOMIZATION) || (is_near_change && kinds::deploys(object.group_kind())) {
                // Sources are in folders that are always built.
                let is_source = |kind: &str| kind.ends_with("Repository") || kind == "Bucket";
                self.add_references(object, |kind, name| {
                    !is_source(kind) && (is_near_change && is_changed(&object) || !present.contains(&(kind, name)))
                });
            }
        }
    }

    fn add_changed(&mut self, object: &Object, side: &Snapshot) {
        let is_deployer = kinds::deploys(object.group_kind());
        self.is_everything |=
            object.is(DEFINITION) || !is_deployer && postponed::is_needed_always(&yaml::inline(object.data()));
        if object.is(NAMESPACE) {
            self.add_name(&object.name, "");
        } else {
            self.add_name(&object.namespace, &object.name);
        }
        if let Some(release) = object.release.as_deref().filter(|release| release.form == Form::Values) {
            self.add_name(&release.id.namespace, &release.id.name);
            release.deployer.resource().iter().for_each(|resource| self.add_references(resource, is_holder));
        }
        // The clusters of a class name it, and not its templates.
        let is_template = object.is_of_cluster_api() && object.kind.ends_with("Template");
        let classes = side.objects.iter().filter(|class| is_template && class.is(CLUSTER_CLASS));
        classes.filter(|class| class.namespace == object.namespace).for_each(|class| self.add_name("", &class.name));
    }

    /// Adds what `object` refers to by a kind and a name, if that `counts`.
    fn add_references(&mut self, object: &Object, counts: impl Fn(&str, &str) -> bool) {
        object.at("spec").clone().walk_mut(&mut |node: &mut Node| {
            if let (Some(kind), Some(name)) = (node.get("kind").as_str(), node.get("name").as_str())
                && counts(kind, name)
            {
                self.add_name(node.get("namespace").as_str().unwrap_or(&object.namespace), name);
            }
        });
    }

    fn add_name(&mut self, namespace: &str, name: &str) {
        // A folder need not spell the namespace that objects fall into.
        self.names.insert((if namespace == "default" { "" } else { namespace }.to_owned(), name.to_owned()));
    }

    fn has(&self, folder: &Unbuilt) -> bool {
        let (own, has_releases) = (words(&folder.text).collect::<HashSet<_>>(), folder.has_releases());
        let spells = |name: &str| {
            words(name).all(|word| is_made_of(&word, &own, 3) || has_releases && self.words_of_charts.contains(&word))
        };
        // Values that are encoded, or kept in another folder, can name anything in the release's namespace.
        let has_hidden_names = folder.text.contains("valuesFrom");
        has_releases && self.has_leading_chart
            || self.names.iter().any(|(namespace, name)| spells(namespace) && (has_hidden_names || spells(name)))
    }
}

fn is_holder(kind: &str, _: &str) -> bool {
    [kinds::CONFIG_MAP.kind, k8s::SECRET.kind].contains(&kind)
}

fn is_deployed_alike(a: &Object, b: &Object) -> bool {
    let resources = |object: &Object| {
        object.release.iter().flat_map(|release| release.resources()).map(|it| it.data().clone()).collect::<Vec<_>>()
    };
    resources(a) == resources(b)
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Whether `word` is at most `pieces` of `known` in a row, as a prefix, a suffix or a variable can make it.
fn is_made_of(word: &str, known: &HashSet<String>, pieces: usize) -> bool {
    let starts_so = |at| known.contains(&word[..at]) && is_made_of(&word[at..], known, pieces - 1);
    known.contains(word) || pieces > 1 && (1..word.len()).any(starts_so)
}
