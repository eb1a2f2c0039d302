//! Argo CD's Application, as of Argo CD 3.5 and the engine in it.

use poolctl_base::yaml::Node;

use super::{Copies, Deployer, Extent, Fate, Hold, Recreation, Remote, is_on};
use crate::Pruner;
use crate::k8s::{DEFINITION, NAMESPACE, Object, keys};
use crate::plan::Note;

pub const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";

/// An Application, whether it was written or an ApplicationSet made it.
#[derive(Debug)]
pub struct Application(pub Object);

/// Whether an object's own annotation has a sync option.
pub(crate) fn has_option(object: &Object, option: &str) -> bool {
    object.annotation(keys::ARGO_SYNC_OPTIONS).unwrap_or_default().split(',').any(|found| found.trim() == option)
}

/// Whether deleting `resource` deletes what it has deployed.
pub(super) fn has_finalizer(resource: &Object) -> bool {
    let cascades = |name: &str| matches!(name.strip_prefix(FINALIZER), Some("" | "/foreground" | "/background"));
    resource.at("metadata.finalizers").items().iter().map(Node::text).any(cascades)
}

impl Application {
    fn has_option(&self, option: &str) -> bool {
        self.0.at("spec.syncPolicy.syncOptions").items().iter().any(|found| found.text() == option)
    }

    fn is_automated(&self) -> bool {
        let automated = self.0.at("spec.syncPolicy.automated");
        !automated.is_null() && automated.get("enabled").as_bool() != Some(false)
    }

    fn leaves_pruning_off(&self) -> bool {
        self.is_automated() && !is_on(&self.0, "spec.syncPolicy.automated.prune")
    }

    /// Only from 3.4 does the Application's own `option` stand for its objects.
    fn unless_by_default(&self, option: &str, fate: Fate) -> Fate {
        if matches!(fate, Fate::Deleted(_)) && self.has_option(option) {
            let why = format!(
                "only Argo CD 3.4 and later heed {option} in an Application's syncOptions: put it on the object"
            );
            return Fate::Unsure(Note::Deployer(why));
        }
        fate
    }
}

impl Deployer for Application {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::ArgoCd)
    }

    fn remote(&self) -> Option<Remote> {
        let named = ["spec.destination.name", "spec.destination.server"].map(|path| self.0.at(path).text());
        let name = named.into_iter().find(|name| !name.is_empty())?.trim_end_matches('/');
        let is_own = matches!(name, "in-cluster" | "https://kubernetes.default.svc");
        (!is_own).then(|| Remote::Registered(name.to_owned()))
    }

    /// Argo CD 3 tracks by an annotation, and 2 by the label that many charts set too.
    fn tracks(&self, live: &Object) -> bool {
        let Object { name, namespace, .. } = &self.0;
        let by_annotation = live.annotation(keys::ARGO_TRACKING).and_then(|id| id.split(':').next());
        let by_label =
            live.label(keys::ARGO_INSTANCE).or(live.label(keys::INSTANCE).filter(|_| live.owner().is_none()));
        by_annotation.or(by_label).is_some_and(|found| found == name || found == format!("{namespace}_{name}"))
    }

    /// Whoever syncs by hand may choose to prune. Argo CD also spares a live object that has an owner, as a pool has once
    /// Cluster API has seen it; that is not relied on.
    fn on_prune(&self, object: Copies<'_>) -> Fate {
        if self.leaves_pruning_off() {
            return Fate::Kept(Note::Rule(
                "it leaves its Application, and stays in the cluster: the automated sync does not prune",
            ));
        }
        self.unless_by_default("Prune=false", Pruner::ArgoCd.on_prune(object))
    }

    fn on_removal(&self, object: Copies<'_>) -> Fate {
        if !has_finalizer(&self.0) {
            return Fate::Kept(Note::Rule(
                "it stays in the cluster: an Application without the resources finalizer deletes nothing",
            ));
        }
        if object.stored.is(DEFINITION) || object.any(|copy| has_option(copy, "Delete=false") || copy.is_kept()) {
            return Fate::Kept(Note::Rule("it stays in the cluster: it is marked to outlast its Application"));
        }
        let has_wrong_mark = object.any(|copy| has_option(copy, "Prune=false"));
        let why =
            Note::Rule("Prune=false does not stop the deletion of an Application from deleting it: Delete=false does");
        self.unless_by_default("Delete=false", Fate::Deleted(has_wrong_mark.then_some(why)))
    }

    fn holds(&self, object: &Object) -> Vec<Hold> {
        let is_skipped = matches!(self.0.annotation(SKIP_RECONCILE), Some("1" | "t" | "T" | "true" | "True" | "TRUE"));
        let mut holds = Hold::everything_if(is_skipped, SKIP_RECONCILE);
        holds.extend(Hold::everything_if(object.annotation(keys::ARGO_HOOK) == Some("Skip"), "the hook Skip"));
        if !self.is_automated() {
            holds.push(Hold::new("a sync by hand", Extent::Other));
        }
        if !self.is_automated() || self.leaves_pruning_off() {
            holds.push(Hold::new("a sync that does not prune", Extent::Other));
        }
        // Without this option a sync applies even the fields whose difference is ignored.
        if self.has_option("RespectIgnoreDifferences=true") {
            for rule in self.0.at("spec.ignoreDifferences").items().iter().filter(|rule| is_for(rule, object)) {
                let by = |what: &Node| format!("ignoreDifferences of {}", what.text());
                let pointers = rule.get("jsonPointers").items().iter();
                holds.extend(pointers.map(|pointer| Hold::new(&by(pointer), Extent::Field(pointer.text().to_owned()))));
                let others =
                    rule.get("jqPathExpressions").items().iter().chain(rule.get("managedFieldsManagers").items());
                holds.extend(others.map(|other| Hold::new(&by(other), Extent::Other)));
            }
        }
        holds
    }

    fn recreates(&self, object: Copies<'_>) -> Recreation {
        let own = |option: &str| object.any(|copy| has_option(copy, option));
        let hook = object.stored.annotation(keys::ARGO_HOOK).or(object.stored.annotation(keys::HOOK));
        if hook.is_some_and(|hook| hook != "Skip") {
            return Recreation::Always("a hook");
        }
        // Force is not read from the Application's own options.
        if !own("Force=true") || object.stored.is(NAMESPACE) || object.stored.is(DEFINITION) {
            return Recreation::Never;
        }
        match (own("Replace=true") || self.has_option("Replace=true"), self.has_option("ApplyOutOfSyncOnly=true")) {
            (true, false) => Recreation::Always("Force=true with Replace=true"),
            (true, true) => Recreation::WhenChanged("Force=true with Replace=true"),
            (false, _) => Recreation::WhenRefused("Force=true"),
        }
    }

    fn only_templates(&self) -> bool {
        true
    }
}

/// Whether a rule of `ignoreDifferences` is for `object`.
fn is_for(rule: &Node, object: &Object) -> bool {
    let fits =
        |key: &str, text: &str| glob::Pattern::new(rule.get(key).text()).is_ok_and(|pattern| pattern.matches(text));
    let names = |key: &str, text: &str| ["", text].contains(&rule.get(key).text());
    fits("group", &object.group)
        && fits("kind", &object.kind)
        && names("name", &object.name)
        && names("namespace", &object.namespace)
}
