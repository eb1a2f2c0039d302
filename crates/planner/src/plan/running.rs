//! What the running machines say about a change: their templates, their ages and their certificates.

use std::time::Duration;

use poolctl_base::yaml::Node;
use poolctl_base::yaml::diff::FieldChange;

use super::judge::Judge;
use super::rules::{Edit, Ruling};
use super::{Note, count};
use crate::family::{Family, is_old_set};
use crate::k8s::{self, KUBEADM_CONTROL_PLANE, Object, Reference};
use crate::{Action, Sort, meaning};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
/// What kubeadm is told both when it founds a cluster and when it joins one.
const OF_EVERY_NODE: [&str; 3] = ["nodeRegistration", "patches", "skipPhases"];

/// The ruling on a new `rolloutAfter`, if all that `family` has was made after that time.
pub fn if_all_are_younger(family: &Family<'_>, time: &Node) -> Option<Ruling> {
    let time = k8s::time(time.text())?;
    let is_younger =
        |made: &&Object| k8s::time(made.at("metadata.creationTimestamp").text()).is_some_and(|made| made >= time);
    let made = family.in_use();
    (!made.is_empty() && made.iter().all(is_younger)).then(|| Ruling::with(Action::Update, Note::MachinesHaveIt))
}

impl<'a> Judge<'a> {
    /// The owner's live MachineSets and Machines; none without state.
    pub fn family(&self) -> Family<'a> {
        let live = self.comparison.state.objects.counterpart(self.old.object, self.old.namespace);
        live.map(|live| self.comparison.families.of(live, self.old.namespace)).unwrap_or_default()
    }

    /// The ruling on a field whose effect depends on the machines that there are, if that can be told.
    pub fn by_running_machines(&self, edit: &Edit<'_>, change: &FieldChange) -> Option<Ruling> {
        let path = &change.path;
        if path.is("spec.rolloutAfter") {
            return if_all_are_younger(&self.family(), &change.new);
        }
        if self.new.object.is(KUBEADM_CONTROL_PLANE) {
            if path.is("spec.rolloutBefore.certificatesExpiryDays") {
                return self.by_certificates(count(&change.new)?);
            }
            return self.by_founder(edit, change);
        }
        let is_of_machines = path.is("spec.template.spec.version") || path.is("spec.template.spec.failureDomain");
        (is_of_machines && self.returns_to_its_machines()).then(|| Ruling::with(Action::Update, Note::MachinesHaveIt))
    }

    /// Whether a MachineDeployment that held a change back goes back to what its machines have.
    pub fn returns_to_its_machines(&self) -> bool {
        if self.new.sort != Sort::Deployment || !self.was_held() {
            return false;
        }
        let family = self.family();
        !family.sets.is_empty() && !family.in_use().iter().any(|set| is_old_set(set, self.new.object))
    }

    fn by_certificates(&self, days: u32) -> Option<Ruling> {
        let horizon = self.comparison.state.time?.checked_add(DAY.checked_mul(days)?)?;
        let family = self.family();
        let expiry = |machine: &&Object| k8s::time(machine.at("status.certificatesExpiryDate").text());
        let expiries: Vec<_> = family.machines.iter().map(expiry).collect::<Option<_>>()?;
        match expiries.iter().filter(|expiry| **expiry < horizon).count() as u32 {
            _ if expiries.is_empty() => None,
            0 => Some(Ruling::with(Action::Update, Note::MachinesHaveIt)),
            machines => Some(Ruling::with(Action::Roll, Note::CertificatesExpire { machines })),
        }
    }

    /// The machine that founded a cluster is held to `initConfiguration`, and all others to `joinConfiguration`.
    fn by_founder(&self, edit: &Edit<'_>, change: &FieldChange) -> Option<Ruling> {
        let [step, part, ..] = change.path.after("spec.kubeadmConfigSpec")? else { return None };
        if !OF_EVERY_NODE.contains(&part.as_key()?) {
            return None;
        }
        let (old, new) = (edit.old.at("spec.kubeadmConfigSpec"), edit.new.at("spec.kubeadmConfigSpec"));
        let configs = self.configs_of_machines();
        let is_founder = |config: &Node| !config.has("joinConfiguration");
        let keeps_init = old.get("initConfiguration") == new.get("initConfiguration");
        let stays = match step.as_key()? {
            "initConfiguration" => {
                // From v1.12 on, a founder also stays if it is like a machine that would join.
                let is_like_joiner = self.comparison.providers.is_core_below(12) == Some(false)
                    && !old.get("initConfiguration").has("localAPIEndpoint")
                    && is_same_node(old.get("initConfiguration"), new.get("joinConfiguration"));
                is_like_joiner || configs.is_some_and(|configs| !configs.iter().any(is_founder))
            }
            "joinConfiguration" if configs.is_none() && self.has_one_machine() && keeps_init => {
                let why = "its one machine is replaced unless it is still the one that founded the cluster, which --live shows";
                return Some(Ruling::with(Action::Unknown, Note::Doubt(why)));
            }
            "joinConfiguration" => configs?.iter().all(|config| {
                is_founder(config) && is_same_node(config.get("initConfiguration"), new.get("initConfiguration"))
            }),
            _ => false,
        };
        stays.then(|| Action::Stale.into())
    }

    fn has_one_machine(&self) -> bool {
        count(self.old.object.at("spec.replicas")).unwrap_or(1) == 1
    }

    /// The spec of the KubeadmConfig of each of the owner's Machines, if the state has them all.
    fn configs_of_machines(&self) -> Option<Vec<Node>> {
        let mut configs = Vec::new();
        for machine in self.family().machines {
            let config = Reference::at(machine, "spec.bootstrap.configRef")?
                .find(&self.comparison.state.objects, self.new.namespace)?;
            let mut spec = meaning::of(config).remove("spec").unwrap_or_default();
            // An empty one still tells that the machine joined.
            if config.at("spec").has("joinConfiguration") {
                spec.entry("joinConfiguration");
            }
            configs.push(spec);
        }
        (!configs.is_empty()).then_some(configs)
    }
}

fn is_same_node(one: &Node, other: &Node) -> bool {
    OF_EVERY_NODE.iter().chain(&["timeouts"]).all(|key| one.get(key) == other.get(key))
}
