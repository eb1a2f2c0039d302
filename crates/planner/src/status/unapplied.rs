//! Whether a running object has what the values give, as far as that bears on machines. The planner tells.

use poolctl_base::yaml::go;

use crate::k8s::state::State;
use crate::k8s::{CLUSTER, Object};
use crate::plan::{Finding, Findings, Planner, Rows, Scaling, sets_count, topology};
use crate::{Action, MachineOwner, Origin, OwnerId, Snapshot, Sort};

/// What applying some rendered objects would still change.
pub struct Unapplied<'a> {
    wanted: &'a Snapshot,
    rows: Rows,
    /// The live objects that they are compared with.
    state: State,
}

impl<'a> Unapplied<'a> {
    pub fn of(wanted: &'a Snapshot, state: &State) -> Self {
        // A fleet is compared one release at a time, so each gets only the part of the state that concerns it.
        let namespace = &wanted.namespace;
        let mut live: Vec<Object> =
            wanted.objects.iter().filter_map(|object| state.objects.counterpart(object, namespace)).cloned().collect();
        let classes = wanted.objects.iter().filter(|object| object.is(CLUSTER));
        let used = classes.flat_map(|cluster| topology::used_objects(cluster, &state.objects, namespace));
        live.extend(used.filter_map(|key| state.objects.get(&key)).cloned());
        let mut own = State::new(live);
        own.providers = state.providers.clone();
        let origin = Origin::Live(Box::default());
        let old =
            Snapshot { objects: own.objects.clone(), origin, namespace: namespace.clone(), ..Snapshot::default() };
        Self { wanted, rows: Planner::new(&old, &own).plan(wanted), state: own }
    }

    /// The first thing that `live` has otherwise than the owner `id`.
    pub(super) fn of_owner(&self, id: &OwnerId, live: &Object, wanted: &MachineOwner<'_>) -> Option<String> {
        if let Some(difference) = self.rows.get(id).and_then(difference) {
            return Some(difference);
        }
        // A cloud may set the count of a MachinePool.
        let (has, wants) = (size(live)?, size(wanted.object)?);
        (wanted.sort != Sort::Pool && has != wants).then(|| format!("its size is {has}, and the values give {wants}"))
    }

    /// The first thing that the running topology has otherwise than that of the Cluster `wanted`.
    pub(super) fn of_topology(&self, wanted: &Object) -> Option<String> {
        // The kind in a control plane's row comes from the class, which may be on either side.
        let places = [&self.wanted.objects, &self.state.objects].into_iter();
        for id in places.flat_map(|objects| topology::owner_ids(wanted, objects, &self.wanted.namespace)) {
            let Some(found) = self.rows.get(&id) else { continue };
            if found.has(Action::Create) {
                return Some(format!("it lacks the pool {}", id.name));
            }
            if found.changes.iter().any(|change| sets_count(&change.field) && !change.to.is_null()) {
                return Some(format!("its pool {} has another size", id.name));
            }
            if let Some(difference) = difference(found) {
                return Some(difference);
            }
        }
        None
    }
}

/// The weightiest changed field that reaches machines, in words. Counts are compared apart.
fn difference(found: &Findings) -> Option<String> {
    // A field that only the server has, and that nothing is known of, is taken for a default.
    let counts = |change: &&Finding| {
        change.action > Action::Create
            && !sets_count(&change.field)
            && !(change.action == Action::Unknown && change.to.is_null())
    };
    let change = found.changes.iter().find(counts)?;
    // Any other value may be a password.
    let what = match change.field.last_key() {
        Some("version") => "version".to_owned(),
        _ if change.is_name => change.field.parent_key().unwrap_or_default().to_owned(),
        _ => return Some(format!("{} of {} has another value", change.field, change.object)),
    };
    Some(format!("its {what} is {}, and the values give {}", go::print(&change.from), go::print(&change.to)))
}

/// The count of an autoscaled pool is the autoscaler's, so there only the bounds are compared.
fn size(owner: &Object) -> Option<String> {
    match Scaling::read(owner.at("spec.replicas"), owner.at("metadata.annotations")) {
        Scaling::Fixed(replicas) => Some(replicas.to_string()),
        Scaling::Auto { min, max } | Scaling::Pinned { min, max, .. } => Some(format!("{min}-{max}")),
        Scaling::Unset | Scaling::Unmanaged => None,
    }
}
