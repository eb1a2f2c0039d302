//! What in a workload cluster would hold up a drain, or be lost with a node.

use std::collections::{BTreeMap, BTreeSet};

use poolctl_base::yaml::Node;

use super::Risk;
use crate::health_checks::selects;
use crate::k8s::{GroupKind, Object, Objects};
use crate::plan::count;

const NODE: GroupKind<'_> = GroupKind::new("", "Node");
const POD: GroupKind<'_> = GroupKind::new("", "Pod");
const VOLUME: GroupKind<'_> = GroupKind::new("", "PersistentVolume");
const BUDGET: GroupKind<'_> = GroupKind::new("policy", "PodDisruptionBudget");

const HOSTNAME: &str = "kubernetes.io/hostname";
/// Cluster API names a Node's Machine here.
const MACHINE_NAME: &str = "cluster.x-k8s.io/machine";
const MIRROR: &str = "kubernetes.io/config.mirror";
/// Its values have Cluster API leave a pod alone, or wait for it to end.
const DRAIN: &str = "cluster.x-k8s.io/drain";

/// The objects of one workload cluster.
pub struct Workload(pub Objects);

impl Workload {
    /// The kinds that it must have.
    pub const KINDS: [GroupKind<'static>; 4] = [NODE, POD, VOLUME, BUDGET];

    fn all(&self, kind: GroupKind<'static>) -> impl Iterator<Item = &Object> {
        self.0.iter().filter(move |object| object.is(kind))
    }

    /// The risks of taking `machines` away; none at all if their nodes are not in this cluster.
    pub(super) fn risks(&self, machines: &[&Object]) -> Option<Vec<Risk>> {
        let nodes: BTreeMap<&str, Node> = machines.iter().filter_map(|machine| self.node_of(machine)).collect();
        if nodes.is_empty() {
            return None;
        }
        let pods: Vec<&Object> =
            self.all(POD).filter(|pod| is_running(pod) && nodes.contains_key(node_name(pod))).collect();
        let evicted: Vec<&Object> = pods.iter().copied().filter(|pod| is_evicted(pod)).collect();
        let mut risks = self.budgets_in_the_way(&evicted);
        for volume in self.all(VOLUME).filter(|volume| !volume.at("spec.claimRef").is_empty()) {
            if let Some(node) = home_of(volume, &nodes, &pods) {
                let claim = volume.at("spec.claimRef");
                let claim = format!("{}/{}", claim.get("namespace").text(), claim.get("name").text());
                risks.push(Risk::LocalVolume { volume: volume.key_in(""), claim, node: node.to_owned() });
            }
        }
        for pod in pods.iter().filter(|pod| controller(pod).is_none() && pod.annotation(MIRROR).is_none()) {
            risks.push(Risk::BarePod { pod: pod.key_in(""), node: node_name(pod).to_owned() });
        }
        Some(risks)
    }

    /// The name and labels of a machine's node, if that is here. Two clusters may have nodes of one name.
    fn node_of<'a>(&self, machine: &'a Object) -> Option<(&'a str, Node)> {
        let name = machine.at("status.nodeRef.name").as_str()?;
        let mut labels = match self.0.find(NODE, "", name) {
            Some(node) if node.annotation(MACHINE_NAME).is_some_and(|owner| owner != machine.name) => return None,
            Some(node) => node.at("metadata.labels").clone(),
            None if self.all(POD).any(|pod| node_name(pod) == name) => Node::map(),
            None => return None,
        };
        if !labels.has(HOSTNAME) {
            labels.set(HOSTNAME, name);
        }
        Some((name, labels))
    }

    fn budgets_in_the_way(&self, evicted: &[&Object]) -> Vec<Risk> {
        let budgets: Vec<&Object> = self.all(BUDGET).collect();
        let (mut met, mut risks) = (BTreeSet::new(), Vec::new());
        for pod in evicted {
            let own: Vec<&Object> = budgets.iter().copied().filter(|budget| covers(budget, pod)).collect();
            if own.len() > 1 {
                risks.push(Risk::SeveralBudgets(pod.key_in("")));
            }
            for budget in own {
                if met.insert(budget.key_in("")) && self.allows_nothing(budget) {
                    risks.push(Risk::Budget(budget.key_in("")));
                }
            }
        }
        risks
    }

    /// Whether `budget` allows no eviction even when all its pods are healthy. Its percentages round up.
    fn allows_nothing(&self, budget: &Object) -> bool {
        let seen = self.all(POD).filter(|pod| is_running(pod) && covers(budget, pod)).count() as u64;
        let pods = count(budget.at("status.expectedPods")).map_or(seen, |expected| seen.max(expected.into()));
        let amount = |limit: &Node| match limit.text().strip_suffix('%') {
            Some(digits) => Some((u64::from(digits.parse::<u32>().ok()?) * pods).div_ceil(100)),
            None => count(limit).map(u64::from),
        };
        amount(budget.at("spec.maxUnavailable")) == Some(0)
            || amount(budget.at("spec.minAvailable")).is_some_and(|least| least >= pods)
    }
}

fn node_name(pod: &Object) -> &str {
    pod.at("spec.nodeName").text()
}

fn is_running(pod: &Object) -> bool {
    !matches!(pod.at("status.phase").text(), "Succeeded" | "Failed") && pod.at("metadata.deletionTimestamp").is_null()
}

/// The kind of what would make a pod again.
fn controller(pod: &Object) -> Option<&str> {
    let mut owners = pod.at("metadata.ownerReferences").items().iter();
    owners.find(|owner| owner.get("controller").as_bool() == Some(true)).map(|owner| owner.get("kind").text())
}

/// Whether Cluster API's drain evicts a pod.
fn is_evicted(pod: &Object) -> bool {
    controller(pod) != Some("DaemonSet") && pod.annotation(MIRROR).is_none() && pod.label(DRAIN).is_none()
}

/// An empty selector picks every pod of the namespace, and a missing one none.
fn covers(budget: &Object, pod: &Object) -> bool {
    let selector = budget.at("spec.selector");
    budget.namespace == pod.namespace && !selector.is_null() && selects(selector, pod.at("metadata.labels"))
}

/// The one of `nodes` on whose disk a volume is.
fn home_of<'a>(volume: &Object, nodes: &BTreeMap<&'a str, Node>, pods: &[&'a Object]) -> Option<&'a str> {
    let is_on_a_disk = ["local", "hostPath"].iter().any(|source| volume.at("spec").has(source));
    let terms = volume.at("spec.nodeAffinity.required.nodeSelectorTerms").items();
    if terms.is_empty() {
        let claim = volume.at("spec.claimRef");
        let is_user = |pod: &&&Object| {
            let mut volumes = pod.at("spec.volumes").items().iter();
            pod.namespace == claim.get("namespace").text()
                && volumes.any(|used| used.at("persistentVolumeClaim.claimName") == claim.get("name"))
        };
        return pods.iter().find(is_user).filter(|_| is_on_a_disk).map(|pod| node_name(pod));
    }
    let is_home = |name: &str, labels: &Node, term: &Node| {
        let by_name = Node::from_entries([("matchExpressions", term.get("matchFields").clone())]);
        let fits = selects(term, labels) && selects(&by_name, &Node::from_entries([("metadata.name", name.into())]));
        // A driver for local disks ties a volume to its node's name, under a label of its own. A zone is no such tie.
        let mut ties = term.select("*.*.values").into_iter().map(|(_, values)| values.items());
        let is_tied =
            ties.any(|values| matches!(values, [only] if only.text() == name || only == labels.get(HOSTNAME)));
        fits && (is_on_a_disk || (is_tied && terms.len() == 1))
    };
    nodes.iter().find(|(name, labels)| terms.iter().any(|term| is_home(name, labels, term))).map(|(name, _)| *name)
}
