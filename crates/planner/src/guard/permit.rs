//! The writes of a plan that the guard would refuse, and the objects that let them through.

use std::collections::BTreeSet;

use poolctl_base::text;
use poolctl_base::yaml::Node;

use super::words::{self, HasSecret};
use super::{policy, watch};
use crate::k8s::{CLUSTER, CLUSTER_CLASS, NAMESPACE, Object, ObjectKey};
use crate::plan::{Findings, Note, templates_of_class, topology};
use crate::{Action, Named, OwnerId, Snapshot};

/// One request to the API server that needs a permit.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Write {
    pub namespace: String,
    /// What it does, as a refusal says it.
    pub words: String,
    /// The namespaces and names of the plan's rows that it bears on.
    rows: BTreeSet<Named>,
}

impl Write {
    pub fn bears_on(&self, row: &OwnerId) -> bool {
        self.rows.contains(&(row.namespace.clone(), row.name.clone()))
    }
}

/// Every write from `old` to `new` that the guard refuses. `rows` is the plan between them, which knows what is pruned.
/// `is_live` says that `old` was just read from the cluster, so that its generations are the server's.
pub fn writes<'a>(
    old: &Snapshot,
    new: &Snapshot,
    rows: impl IntoIterator<Item = (&'a OwnerId, &'a Findings)>,
    is_live: bool,
    has_secret: HasSecret<'_>,
) -> Vec<Write> {
    let mut writes = Vec::new();
    let of_classes: BTreeSet<ObjectKey> = [old, new].into_iter().flat_map(templates_of_classes).collect();
    for after in new.objects.iter().filter(|object| object.is_of_cluster_api()) {
        let namespace = after.namespace_or(&new.namespace);
        let Some(before) = old.objects.counterpart(after, namespace) else { continue };
        let scopes = if watch::KINDS.contains(&after.group_kind()) && watch::API_VERSIONS.contains(&after.version()) {
            watch::scopes(after.group_kind(), after.version())
        } else if of_classes.contains(&after.key_in(namespace)) || before.owners(CLUSTER_CLASS).next().is_some() {
            watch::of_template()
        } else {
            continue;
        };
        // A live Cluster has its class's defaults, and so will this one by the time a policy sees it.
        let places = [&new.objects, &old.objects];
        let defaulted = topology::with_default_variables(after, namespace, &places).filter(|_| before.is_from_server());
        let after = defaulted.as_ref().unwrap_or(after);
        let generation = before.at("metadata.generation").as_i64().filter(|_| is_live);
        if let Some(words) = words::of_update(&scopes, before, after, generation, has_secret) {
            writes.push(Write { namespace: namespace.to_owned(), words, rows: rows_reached_by(after, [old, new]) });
        }
    }
    for (id, found) in rows.into_iter().filter(|(_, found)| found.has(Action::Delete)) {
        let write = |words| Write {
            namespace: id.namespace.clone(),
            words,
            rows: [(id.namespace.clone(), id.name.clone())].into(),
        };
        writes.push(write(format!("delete {} {}", id.kind, id.name)));
        if found.notes.iter().any(|note| matches!(note, Note::ContainerLeaves(key) if key.group_kind() == NAMESPACE)) {
            writes.push(write(format!("delete Namespace {}", id.namespace)));
        }
    }
    writes
}

fn templates_of_classes(side: &Snapshot) -> Vec<ObjectKey> {
    let classes = side.objects.iter().filter(|object| object.is(CLUSTER_CLASS));
    let in_namespace =
        |key: ObjectKey| if key.namespace.is_empty() { key.group_kind().key(&side.namespace, &key.name) } else { key };
    classes.flat_map(templates_of_class).map(in_namespace).collect()
}

/// The name of `object`, and those of the machine owners of each topology that it is a part of.
fn rows_reached_by(object: &Object, sides: [&Snapshot; 2]) -> BTreeSet<Named> {
    let mut names = BTreeSet::from([(object.namespace_or(&sides[1].namespace).to_owned(), object.name.clone())]);
    for side in sides {
        let key = object.key_in(&side.namespace);
        for cluster in side.objects.iter().filter(|cluster| cluster.is(CLUSTER)) {
            let namespace = cluster.namespace_or(&side.namespace);
            if cluster.key_in(namespace) == key
                || topology::used_objects(cluster, &side.objects, namespace).contains(&key)
            {
                names.extend(
                    topology::owner_ids(cluster, &side.objects, namespace)
                        .into_iter()
                        .map(|id| (id.namespace, id.name)),
                );
            }
        }
    }
    names
}

/// Leave for some writes in one namespace.
pub struct Permit {
    pub namespace: String,
    /// The words of each write.
    pub writes: BTreeSet<String>,
}

impl Permit {
    /// A Role that lists the writes, and its binding to the name that the policies ask about. Nobody has that name.
    pub fn objects(&self) -> [Node; 2] {
        let name = format!("poolctl-permit-{}", &text::fingerprint(&self.writes)[..10]);
        let mut objects = ["permitRole", "permitBinding"].map(policy::outline);
        for object in &mut objects {
            let metadata = object.entry("metadata");
            metadata.set("name", name.as_str());
            if !self.namespace.is_empty() {
                metadata.set("namespace", self.namespace.as_str());
            }
        }
        let [role, binding] = &mut objects;
        let mut rule = policy::outline("permitRule");
        rule.set("resourceNames", self.writes.iter().map(|words| Node::from(words.as_str())).collect::<Vec<_>>());
        role.set("rules", vec![rule]);
        binding.entry("roleRef").set("name", name);
        objects
    }
}
