//! Giant Swarm's App, as of app-operator 7.5. Its chart-operator runs a plain Helm upgrade.

use super::{Copies, Deployer, Fate, Hold, Remote, helm, is_on};
use crate::Pruner;
use crate::k8s::Object;

const PAUSES: [&str; 2] = ["app-operator.giantswarm.io/paused", "chart-operator.giantswarm.io/paused"];
const CORDON: &str = "app-operator.giantswarm.io/cordon-until";

/// An App.
#[derive(Debug)]
pub struct App(pub Object);

impl Deployer for App {
    fn resource(&self) -> Option<&Object> {
        Some(&self.0)
    }

    fn pruner(&self) -> Option<Pruner> {
        Some(Pruner::Helm)
    }

    fn remote(&self) -> Option<Remote> {
        let secret = self.0.at("spec.kubeConfig.secret");
        let name = secret.get("name").as_str().filter(|_| !is_on(&self.0, "spec.kubeConfig.inCluster"))?;
        let namespace = secret.get("namespace").as_str().unwrap_or(&self.0.namespace);
        Some(Remote::Kubeconfig { namespace: namespace.to_owned(), name: name.to_owned() })
    }

    fn on_removal(&self, object: Copies<'_>) -> Fate {
        helm::on_uninstall(object)
    }

    fn holds(&self, _: &Object) -> Vec<Hold> {
        let mut holds = Hold::everything_if(self.0.annotation(CORDON).is_some(), CORDON);
        for pause in PAUSES {
            holds.extend(Hold::everything_if(self.0.annotation(pause) == Some("true"), pause));
        }
        holds
    }
}
