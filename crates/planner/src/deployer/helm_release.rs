//! Flux's HelmRelease, as of helm-controller 1.6.

use super::{Copies, Deployer, Fate, HELM_RELEASE, Hold, Remote, flux_remote, has_labels_of, helm, is_on};
use crate::Pruner;
use crate::k8s::Object;
use crate::plan::Note;

/// A HelmRelease, or a resource from which a platform makes one.
#[derive(Debug)]
pub struct HelmRelease(pub Object);

impl HelmRelease {
    fn setting(&self, path: &str) -> Option<&str> {
        self.0.at(path).as_str().filter(|text| !text.is_empty() && self.0.is(HELM_RELEASE))
    }
}

impl Deployer for HelmRelease {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn drops_unknown_fields(&self) -> bool {
        self.0.at("spec.upgrade.serverSideApply").text() == "disabled"
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Helm)
    }

    fn remote(&self) -> Option<Remote> {
        flux_remote(&self.0)
    }

    fn tracks(&self, live: &Object) -> bool {
        has_labels_of(live, HELM_RELEASE.group, &self.0)
    }

    fn identity(&self) -> Vec<(&'static str, String)> {
        let Object { name, namespace, .. } = &self.0;
        let target = self.setting("spec.targetNamespace");
        let usual_name = target.map_or_else(|| name.clone(), |target| format!("{target}-{name}"));
        vec![
            ("storageNamespace", self.setting("spec.storageNamespace").unwrap_or(namespace).to_owned()),
            ("targetNamespace", target.unwrap_or(namespace).to_owned()),
            ("releaseName", self.setting("spec.releaseName").map_or(usual_name, str::to_owned)),
        ]
    }

    fn reinstalls_for_another_chart(&self) -> bool {
        self.setting("spec.upgrade.chartNameChangeStrategy") != Some("InPlaceUpdate")
    }

    fn on_removal(&self, object: Copies<'_>) -> Fate {
        if is_on(&self.0, "spec.suspend") {
            return Fate::Kept(Note::Rule("it stays in the cluster: a suspended HelmRelease is not uninstalled"));
        }
        helm::on_uninstall(object)
    }

    fn holds(&self, _: &Object) -> Vec<Hold> {
        Hold::everything_if(is_on(&self.0, "spec.suspend"), "spec.suspend")
    }

    fn uninstalls_after_failure(&self) -> bool {
        let remediation = self.0.at("spec.upgrade.remediation");
        let retries = remediation.get("retries").as_i64().unwrap_or(0);
        let is_remedied = retries != 0 || remediation.get("remediateLastFailure").as_bool() == Some(true);
        let only_retries = self.setting("spec.upgrade.strategy.name") == Some("RetryOnFailure");
        is_remedied && !only_retries && remediation.get("strategy").text() == "uninstall"
    }
}
