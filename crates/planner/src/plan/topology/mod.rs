//! A Cluster with `spec.topology`, whose control plane and pools a controller makes from a ClusterClass.

mod admission;
mod class;
mod entry;
mod patched;
mod patches;
mod templates;
mod verdict;

use class::Class;
use entry::Topology;
use poolctl_base::yaml::Node;

use super::rules::Ruling;
use super::scaling::Scaling;
use super::{Comparison, Findings, Note, Rows};
use crate::k8s::{Object, ObjectKey, Objects};
use crate::{Action, OwnerId};

/// The machine owners of a Cluster's topology; none if it has none.
pub fn owner_ids(cluster: &Object, objects: &Objects, usual_namespace: &str) -> Vec<OwnerId> {
    let topology = Topology::of(cluster, usual_namespace, &[objects]);
    topology.into_iter().flat_map(|topology| topology.entries).map(|entry| entry.id).collect()
}

/// The class of a Cluster's topology, and that class's templates.
pub fn used_objects(cluster: &Object, objects: &Objects, usual_namespace: &str) -> Vec<ObjectKey> {
    let class = Topology::of(cluster, usual_namespace, &[objects]).and_then(|topology| topology.class);
    class.as_ref().map(Class::keys).unwrap_or_default()
}

/// A Cluster with its variables as Cluster API's webhook leaves them; none if its class is not in `places`.
pub fn with_default_variables(cluster: &Object, namespace: &str, places: &[&Objects]) -> Option<Object> {
    let given = cluster.at("spec.topology.variables").items().iter();
    let mut values = Node::from_entries(given.map(|given| (given.get("name").text(), given.get("value").clone())));
    Topology::of(cluster, namespace, places)?.class?.default_variables(&mut values);
    let variable = |(name, value): (&str, &Node)| Node::from_entries([("name", name.into()), ("value", value.clone())]);
    let mut data = cluster.data().clone();
    data.entry_at("spec.topology").set("variables", values.entries().map(variable).collect::<Vec<_>>());
    Some(cluster.rewritten(data))
}

/// The keys of a ClusterClass and of its templates.
pub fn templates_of_class(class: &Object) -> Vec<ObjectKey> {
    Class::new(class, &class.namespace, &[]).keys()
}

impl Comparison<'_> {
    /// Adds a row for each of the topology's machine owners. What bears on none of them goes to `of_cluster`.
    pub fn add_topology(&self, old: Option<&Object>, new: &Object, rows: &mut Rows, of_cluster: &mut Findings) {
        // A class that a side doesn't have may be installed by something else, and is then the live one.
        let after = Topology::of(new, &self.new.namespace, &[&self.new.objects, &self.state.objects]);
        let before =
            old.and_then(|old| Topology::of(old, &self.old.namespace, &[&self.old.objects, &self.state.objects]));
        for entry in after.iter().flat_map(|after| &after.entries) {
            let earlier = before.as_ref().and_then(|before| Some((before, before.entry(entry)?)));
            let found = match (earlier, &after) {
                (Some((before, earlier)), Some(after)) => self.judge_entry([before, after], [earlier, entry]),
                _ => {
                    let mut found = Findings::default();
                    found.actions.insert(Action::Create);
                    found.machines.added = entry.scaling().initial();
                    found
                }
            };
            rows.insert(entry.id.clone(), found);
        }
        if let Some(after) = &after {
            admission::check(before.as_ref(), after, of_cluster);
        }
        let Some(before) = &before else { return };
        for entry in &before.entries {
            if after.as_ref().is_none_or(|after| after.entry(entry).is_none()) {
                rows.insert(entry.id.clone(), self.lost_entry(before, entry, Action::Delete));
            }
        }
        let Some(after) = &after else { return };
        verdict::judge_cluster(self, before, after, of_cluster);
        // A field that no schema has is the Cluster's to report, and makes the row that it stands in unknown too.
        for (change, note) in self.changed_unknown_fields(before.cluster, new) {
            for entry in after.entries.iter().filter(|entry| change.path.starts_with(&entry.path)) {
                let found = rows.entry(entry.id.clone()).or_default();
                found.rule(
                    Ruling::with(Action::Unknown, note.clone()),
                    new.key_in(&entry.id.namespace),
                    change.clone(),
                );
            }
        }
    }

    /// A webhook stores a variable's default in the Cluster, where a new default replaces it only under some deployers.
    fn judge_entry(&self, [before, after]: [&Topology<'_>; 2], entries: [&entry::TopologyEntry; 2]) -> Findings {
        let found = verdict::judge(self, [before, after], entries);
        if !found.has(Action::Roll) {
            return found;
        }
        let stored = patched::outdated_defaults(before, after);
        let again = Topology::of(after.cluster, after.namespace, &[&self.new.objects, &self.state.objects]);
        let Some(again) = again.filter(|_| !stored.is_empty()) else { return found };
        let mut if_kept = verdict::judge(self, [before, &Topology { stored, ..again }], entries);
        if if_kept.has(Action::Roll) {
            return found;
        }
        let why = "a variable's default changes: the Cluster keeps the old one unless an apply replaces its whole list \
            of variables, and it then rolls";
        if_kept.add(Action::Unknown, Note::Doubt(why));
        if_kept
    }

    /// Gives `action` to each machine owner of the topology of a Cluster that goes.
    pub fn add_lost_topology(&self, cluster: &Object, action: Action, rows: &mut Rows) {
        let Some(topology) = Topology::of(cluster, &self.old.namespace, &[&self.old.objects, &self.state.objects])
        else {
            return;
        };
        for entry in &topology.entries {
            let mut found = self.lost_entry(&topology, entry, action);
            found.notes = vec![Note::ClusterLeaves];
            rows.insert(entry.id.clone(), found);
        }
    }

    fn lost_entry(&self, topology: &Topology<'_>, entry: &entry::TopologyEntry, action: Action) -> Findings {
        let live = topology.live(entry, self.state).and_then(super::scaling::replicas);
        let mut found = Findings::default();
        found.add(action, Note::Deletes { machines: live });
        if action == Action::Delete {
            found.machines.removed = Scaling::now(entry.scaling(), live);
        }
        found
    }
}
