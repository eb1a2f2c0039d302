//! Flux's Kustomization, as of kustomize-controller 1.9 and the `ssa` package of fluxcd/pkg that it uses.

use poolctl_base::yaml::Node;

use super::{
    Copies, Deployer, Extent, Fate, Hold, KUSTOMIZATION, Recreation, Remote, flux_remote, has_labels_of, has_mark,
};
use crate::Pruner;
use crate::k8s::Object;
use crate::plan::Note;

const RECONCILE: &str = "kustomize.toolkit.fluxcd.io/reconcile";
const SSA: &str = "kustomize.toolkit.fluxcd.io/ssa";
const FORCE: &str = "kustomize.toolkit.fluxcd.io/force";

/// A Kustomization. A folder that the user names has no resource, and is taken to be applied by one that prunes.
#[derive(Debug)]
pub struct Kustomization(pub Option<Object>);

impl Kustomization {
    fn flag(&self, path: &str) -> Option<bool> {
        self.0.as_ref()?.at(path).as_bool()
    }

    fn deletes(&self, object: Copies<'_>) -> Fate {
        if object.live.is_some_and(|live| has_mark(live, RECONCILE, "disabled")) {
            return Fate::Kept(Note::Rule("it stays in the cluster: the live object has Flux's reconcile: disabled"));
        }
        let fate = Pruner::Flux.on_prune(object);
        // Flux does not apply an object that has this mark, so the live one has it only if it was put there otherwise.
        if matches!(fate, Fate::Deleted(_)) && object.live.is_none() && has_mark(object.stored, RECONCILE, "disabled") {
            let why = "Flux spares it only if the live object has reconcile: disabled, and does not put that there: pass --live to see";
            return Fate::Unsure(Note::Rule(why));
        }
        fate
    }
}

impl Deployer for Kustomization {
    fn resource(&self) -> Option<&Object> {
        self.0.as_ref()
    }

    /// It tries every object in a dry run before it applies any.
    fn applies_the_rest(&self) -> bool {
        false
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Flux)
    }

    fn remote(&self) -> Option<Remote> {
        flux_remote(self.0.as_ref()?)
    }

    fn tracks(&self, live: &Object) -> bool {
        self.0.as_ref().is_some_and(|resource| has_labels_of(live, KUSTOMIZATION.group, resource))
    }

    fn on_prune(&self, object: Copies<'_>) -> Fate {
        if self.flag("spec.prune") == Some(false) {
            return Fate::Kept(Note::Rule(
                "it leaves its folder, and stays in the cluster: the Kustomization has prune: false",
            ));
        }
        self.deletes(object)
    }

    fn on_removal(&self, object: Copies<'_>) -> Fate {
        if self.flag("spec.suspend") == Some(true) {
            return Fate::Kept(Note::Rule("it stays in the cluster: a suspended Kustomization deletes nothing"));
        }
        match self.0.as_ref().map_or("", |resource| resource.at("spec.deletionPolicy").text()) {
            "Orphan" => Fate::Kept(Note::Rule("it stays in the cluster: the Kustomization has deletionPolicy: Orphan")),
            "Delete" | "WaitForTermination" => self.deletes(object),
            _ => self.on_prune(object),
        }
    }

    fn holds(&self, object: &Object) -> Vec<Hold> {
        let mut holds = Hold::everything_if(self.flag("spec.suspend") == Some(true), "spec.suspend");
        for (key, value) in [(RECONCILE, "disabled"), (SSA, "Ignore"), (SSA, "IfNotPresent")] {
            holds.extend(Hold::everything_if(has_mark(object, key, value), &format!("{key}: {value}")));
        }
        let rules = self.0.iter().flat_map(|resource| resource.at("spec.ignore").items());
        let is_for_it = |rule: &&Node| rule.at("target.kind").as_str().is_none_or(|kind| kind == object.kind);
        for path in rules.filter(is_for_it).flat_map(|rule| rule.get("paths").items()) {
            holds.push(Hold::new(&format!("spec.ignore of {}", path.text()), Extent::Other));
        }
        holds
    }

    /// Flux takes any `Invalid` answer for an immutable field, and Cluster API's webhooks give no other.
    fn recreates(&self, object: Copies<'_>) -> Recreation {
        if self.flag("spec.force") == Some(true) {
            Recreation::WhenRefused("force: true")
        } else if object.any(|copy| has_mark(copy, FORCE, "enabled")) {
            Recreation::WhenRefused("kustomize.toolkit.fluxcd.io/force: enabled")
        } else {
            Recreation::Never
        }
    }
}
