//! What becomes of each deployer of the old side, and so of the objects that it has applied.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use crate::deployer::{Copies, Extent, Fate, Hold, Remote};
use crate::k8s::state::State;
use crate::k8s::{Object, ObjectKey};
use crate::plan::Note;
use crate::{Form, Release};

/// The deployers of the new side, by which those of the old side are found again.
pub struct Succession<'a> {
    releases: &'a [Arc<Release>],
    by_resource: HashMap<DeployerKey, &'a Arc<Release>>,
    has_start: bool,
    state: &'a State,
    /// By the address of a release. Each of its objects asks, and each answer rests on that for its parent.
    futures: RefCell<HashMap<*const Release, Option<Future>>>,
}

/// What makes a deployer the same on both sides: its resource, and the cluster that this is in.
type DeployerKey = (ObjectKey, Vec<Remote>);

/// What becomes of a deployer.
#[derive(Clone)]
enum Future {
    /// It goes on as this release's.
    Stays(Arc<Release>),
    /// It takes down what it has applied. The text says why, as a clause.
    Uninstalls(String),
    /// Its objects are left to this fate.
    Ends(Fate),
}

/// What happens to an object although the new side has it.
#[derive(Debug, PartialEq)]
pub enum Upheaval {
    /// It is deleted, and then made again.
    Recreated(Note),
    /// It may be.
    InDoubt(Note),
}

fn key(release: &Release) -> Option<DeployerKey> {
    let resource = release.deployer.resource()?;
    Some((resource.key_in(""), release.parent().map(Release::destination).unwrap_or_default()))
}

/// Whether `release` is a folder that the user named, without the deployer that applies it.
fn is_start(release: &Release) -> bool {
    release.deployer.resource().is_none() && release.deployer.pruner().is_some()
}

impl<'a> Succession<'a> {
    /// `releases` are those of the new side.
    pub fn new(releases: &'a [Arc<Release>], state: &'a State) -> Self {
        let by_resource = releases.iter().filter_map(|release| Some((key(release)?, release))).collect();
        let has_start = releases.iter().any(|release| is_start(release));
        Self { releases, by_resource, has_start, state, futures: RefCell::default() }
    }

    /// The release of the new side whose deployer a live object names.
    pub fn tracker(&self, live: &Object) -> Option<&'a Release> {
        self.releases.iter().map(|release| &**release).find(|release| release.deployer.tracks(live))
    }

    /// What becomes of `object` once its release no longer has it; none if its deployer is not known.
    pub fn fate(&self, object: &Object) -> Option<Fate> {
        let copies = Copies { stored: object, live: self.state.objects.counterpart(object, "") };
        let Some(release) = object.release.as_deref() else {
            return Some(self.tracker(object)?.deployer.on_prune(copies));
        };
        if is_start(release) {
            return Some(release.deployer.on_prune(copies));
        }
        Some(match self.future(release)? {
            Future::Stays(successor) => successor.deployer.on_prune(copies),
            Future::Uninstalls(_) => release.deployer.on_removal(copies),
            Future::Ends(fate) => fate,
        })
    }

    /// Why the deployer of `object` takes down all that it has applied, if it does.
    pub fn uninstall_of(&self, object: &Object) -> Option<String> {
        match self.future(object.release.as_deref()?)? {
            Future::Uninstalls(why) => Some(why),
            Future::Stays(_) | Future::Ends(_) => None,
        }
    }

    /// What its deployers do to `old`, which the new side has as `new`.
    pub fn upheaval(&self, old: &Object, new: &Object) -> Option<Upheaval> {
        let after = new.release.as_deref()?;
        let Some(before) = old.release.as_deref() else { return self.live_upheaval(old, after) };
        let uninstall = self.uninstall_of(old);
        let stays = if is_start(before) {
            is_start(after) || !self.has_start
        } else {
            matches!(self.future(before), Some(Future::Stays(successor)) if key(&successor) == key(after))
        };
        // `adopt` moves a pool from one Helm release to another, and that is judged with the pool.
        let is_adoption = before.form == Form::Values && after.form == Form::Values && before.id.name != after.id.name;
        if stays || (is_adoption && uninstall.is_none() && !before.deployer.only_templates()) {
            return None;
        }
        match (self.fate(old)?, uninstall) {
            (Fate::Kept(_), _) => None,
            (Fate::Unsure(why), _) => Some(Upheaval::InDoubt(why)),
            (Fate::Deleted(_), Some(why)) => {
                Some(Upheaval::Recreated(Note::Deployer(format!("{why}, so this is deleted and then made again"))))
            }
            (Fate::Deleted(_), None) => Some(Upheaval::InDoubt(moves(&title(before), after))),
        }
    }

    /// The same for a live object, whose deployer is known only by its labels and by the state.
    fn live_upheaval(&self, live: &Object, after: &Release) -> Option<Upheaval> {
        let resource = after.deployer.resource()?;
        let copies = Copies { stored: live, live: None };
        if !after.deployer.tracks(live) {
            let tracker = crate::Pruner::ALL.into_iter().find(|tool| tool.names_its_deployer(live))?;
            let is_lost = matches!(tracker.on_prune(copies), Fate::Deleted(_));
            return is_lost.then(|| Upheaval::InDoubt(moves("the deployer that its labels name", after)));
        }
        let running = crate::deployer::of(self.state.objects.counterpart(resource, "")?.clone());
        let before = Release { deployer: running, chart: None, ..after.clone() };
        let why =
            reinstall(&before, after).filter(|_| matches!(before.deployer.on_removal(copies), Fate::Deleted(_)))?;
        Some(Upheaval::Recreated(Note::Deployer(format!("{why}, so this is deleted and then made again"))))
    }

    /// The holds on `old` and on the resources that lead to it which `new` no longer has.
    pub fn released_holds(old: &Object, new: &Object) -> Vec<Hold> {
        let (mut released, now) = (holds(old), holds(new));
        released.retain(|hold| !now.contains(hold));
        released
    }

    fn future(&self, release: &Release) -> Option<Future> {
        if let Some(known) = self.futures.borrow().get(&std::ptr::from_ref(release)) {
            return known.clone();
        }
        let future = self.work_out(release);
        self.futures.borrow_mut().insert(release, future.clone());
        future
    }

    fn work_out(&self, release: &Release) -> Option<Future> {
        let resource = release.deployer.resource()?;
        if self.by_resource.is_empty() && !self.has_start {
            // The new side is plain values or a manifest, and says nothing of deployers.
            return None;
        }
        let successor = self.successor(release);
        let next_resource = successor.and_then(|successor| successor.deployer.resource());
        let inherited = self.uninstall_of(resource);
        let future = match (successor, next_resource) {
            (Some(successor), Some(next)) => match self.upheaval(resource, next).filter(|_| resource.release.is_some())
            {
                Some(Upheaval::Recreated(_)) => Future::Uninstalls(inherited.unwrap_or_default()),
                Some(Upheaval::InDoubt(why)) => Future::Ends(self.doubt(release, why)),
                None if successor.destination() != release.destination() => {
                    Future::Ends(Fate::Unsure(Note::Rule(ABANDONED)))
                }
                None => reinstall(release, successor).map_or(Future::Stays(successor.clone()), Future::Uninstalls),
            },
            _ => match self.fate(resource) {
                None | Some(Fate::Deleted(_)) => {
                    Future::Uninstalls(inherited.unwrap_or_else(|| format!("the {} is removed", title(release))))
                }
                Some(Fate::Unsure(why)) => Future::Ends(self.doubt(release, why)),
                Some(kept) => Future::Ends(kept),
            },
        };
        Some(future)
    }

    /// The fate of the objects of `release`, whose resource may be deleted.
    fn doubt(&self, release: &Release, why: Note) -> Fate {
        match release.deployer.on_removal(Copies { stored: &Object::default(), live: None }) {
            kept @ Fate::Kept(_) if why != Note::Rule(ABANDONED) => kept,
            _ => Fate::Unsure(why),
        }
    }

    fn successor(&self, release: &Release) -> Option<&'a Arc<Release>> {
        // Files that the user names may hold one release in two forms, such as a platform's resource and its HelmRelease.
        let is_other_form = |other: &&Arc<Release>| {
            let kinds = [release, other].map(|one| one.deployer.resource().map(|resource| &resource.kind));
            other.id == release.id && other.parent().is_none() && kinds[0] != kinds[1]
        };
        let found = self.by_resource.get(&key(release)?).copied();
        found.or_else(|| self.by_resource.values().copied().filter(|_| release.parent().is_none()).find(is_other_form))
    }
}

const ABANDONED: &str = "its deployer now applies to another cluster, which leaves this one's machines running unmanaged: \
                         move the cluster with clusterctl first, then approve this";

/// Why going from `old` to `new`, which have one resource, uninstalls.
fn reinstall(old: &Release, new: &Release) -> Option<String> {
    let kinds = [old, new].map(|release| release.deployer.resource().map(|resource| &resource.kind));
    if kinds[0] != kinds[1] {
        return None;
    }
    let mut settings = old.deployer.identity().into_iter().zip(new.deployer.identity());
    let changed = settings.find(|(before, after)| before != after).map(|((setting, _), _)| setting);
    let has_other_chart = old.chart.as_ref().zip(new.chart.as_ref()).is_some_and(|(before, after)| before != after);
    let by_chart = (has_other_chart && new.deployer.reinstalls_for_another_chart()).then_some("name of its chart");
    changed.or(by_chart).map(|setting| format!("a new {setting} uninstalls the {}", title(old)))
}

/// All that keeps the changes of `object` from the cluster.
pub fn holds(object: &Object) -> Vec<Hold> {
    let Some(release) = &object.release else { return Vec::new() };
    let mut all = release.deployer.holds(object);
    // A field of a resource that is held back may bear on any field of what it deploys.
    let inherited = release.deployer.resource().map(holds).unwrap_or_default();
    all.extend(inherited.into_iter().map(|hold| Hold { extent: Extent::Other, ..hold }));
    all
}

fn title(release: &Release) -> String {
    match release.deployer.resource() {
        Some(resource) => format!("{} {}", resource.kind, resource.name),
        None => "folder that the plan starts from".to_owned(),
    }
}

fn moves(from: &str, to: &Release) -> Note {
    let from = from.strip_prefix("the ").unwrap_or(from);
    Note::Deployer(format!(
        "it moves from the {from} to the {}, and the first may delete it before the second has it: \
         protect it from pruning in an earlier change",
        title(to)
    ))
}
