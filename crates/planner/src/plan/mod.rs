//! What going from one snapshot to another does to each machine owner. It looks at objects alone.
//!
//! A change passes as `none` or `update` only where a rule says that the machines stay. Whatever no
//! rule covers is `unknown`.

mod cluster;
mod deploying;
mod doubts;
mod findings;
mod holds;
mod judge;
mod losses;
mod note;
mod reads;
mod refusals;
mod remediation;
mod rules;
mod running;
mod scaling;
mod skew;
mod surge;
mod templates;
#[cfg(test)]
mod tests;
pub(super) mod topology;
mod unattached;

use std::collections::BTreeMap;

pub use doubts::distrust_new_owners;
pub use findings::{Finding, Findings, Machines};
use judge::Judge;
pub use note::Note;
pub use reads::read_by;
pub(crate) use remediation::fails_healthy_machines;
pub(crate) use scaling::sets_count;
pub use scaling::{Scaling, count};
pub use surge::{Basis, Surge};
pub use topology::templates_of_class;

use super::{Action, MachineOwner, OwnerId, Owners, Snapshot, eks_anywhere, rancher};
use crate::family::Families;
use crate::health_checks::HealthChecks;
use crate::k8s::Object;
use crate::k8s::state::State;
use crate::providers::Providers;
use crate::succession::Succession;

/// The rows of a plan.
pub type Rows = BTreeMap<OwnerId, Findings>;

/// Compares snapshots with one old side. The state gives live counts, and objects that neither side has.
pub struct Planner<'a> {
    old: &'a Snapshot,
    old_owners: Owners<'a>,
    old_has_readable_objects: bool,
    old_checks: HealthChecks<'a>,
    providers: Providers,
    state: &'a State,
    live_checks: HealthChecks<'a>,
    families: Families<'a>,
}

/// One old and one new snapshot, with the machine owners of each.
struct Comparison<'a> {
    old: &'a Snapshot,
    new: &'a Snapshot,
    old_owners: &'a Owners<'a>,
    new_owners: Owners<'a>,
    /// A side has a Secret or a ConfigMap, which a template could read.
    has_readable_objects: bool,
    succession: Succession<'a>,
    old_checks: &'a HealthChecks<'a>,
    new_checks: HealthChecks<'a>,
    providers: Providers,
    state: &'a State,
    live_checks: &'a HealthChecks<'a>,
    families: &'a Families<'a>,
}

impl<'a> Planner<'a> {
    pub fn new(old: &'a Snapshot, state: &'a State) -> Self {
        // What runs now decides what a change does, so the new side has the last word on versions.
        let mut providers = state.providers.clone();
        providers.detect(&old.objects);
        Self {
            old,
            old_owners: old.owners(),
            old_has_readable_objects: old.objects.iter().any(is_readable),
            old_checks: HealthChecks::new(&old.objects, &old.namespace),
            providers,
            state,
            live_checks: HealthChecks::new(&state.objects, &old.namespace),
            families: Families::new(&state.objects, &old.namespace),
        }
    }

    fn comparison<'s>(&'s self, new: &'s Snapshot) -> Comparison<'s> {
        let has_readable_objects = self.old_has_readable_objects || new.objects.iter().any(is_readable);
        let mut providers = self.providers.clone();
        providers.detect(&new.objects);
        Comparison {
            providers,
            old_checks: &self.old_checks,
            new_checks: HealthChecks::new(&new.objects, &new.namespace),
            live_checks: &self.live_checks,
            families: &self.families,
            has_readable_objects,
            succession: Succession::new(&new.releases, self.state),
            old: self.old,
            new,
            old_owners: &self.old_owners,
            new_owners: new.owners(),
            state: self.state,
        }
    }

    /// A row for every machine owner of either side, and for any other object whose change needs one.
    pub fn plan(&self, new: &Snapshot) -> Rows {
        let comparison = self.comparison(new);
        let mut rows = comparison.present();
        comparison.add_lost_containers(&mut rows);
        comparison.add_losses(&mut rows);
        comparison.add_lost_unattached(&mut rows);
        rows.extend(eks_anywhere::plan(self.old, new));
        rows.extend(rancher::plan(self.old, new, |cluster| comparison.removal(cluster, Note::DeletesCluster)));
        comparison.add_deploying(&mut rows);
        comparison.say_what_is_still_applied(&mut rows);
        doubts::add_gaps(self.old.gaps.iter().chain(&new.gaps), &mut rows);
        for found in rows.values_mut() {
            found.changes.sort_by_key(|change| std::cmp::Reverse(change.action));
        }
        rows
    }

    /// The changed fields of some rows; none for one that is not on both sides. `new` may be a part of a side.
    pub fn changes(&self, ids: &[&OwnerId], new: &Snapshot) -> Vec<Option<Vec<Finding>>> {
        let mut rows = self.comparison(new).present();
        let changes = |id: &&OwnerId| match rows.remove(id) {
            Some(found) if found.has(Action::Create) => None,
            Some(found) => Some(found.changes),
            // An object that owns no machines has a row only while its change needs one.
            None if !self.old_owners.contains_key(id) => Some(Vec::new()),
            None => None,
        };
        ids.iter().map(changes).collect()
    }
}

fn is_readable(object: &Object) -> bool {
    object.group.is_empty() && matches!(object.kind.as_str(), "Secret" | "ConfigMap")
}

impl Comparison<'_> {
    /// The rows for what the new side has.
    fn present(&self) -> Rows {
        let mut rows = Rows::new();
        for (id, after) in &self.new_owners {
            let before = self.old_owners.get(id);
            let mut found = match before {
                Some(before) => Judge::new(self, before, after).verdict(),
                None => self.creation(after),
            };
            self.check_skew(before, after, &mut found);
            rows.insert(id.clone(), found);
        }
        self.add_clusters(&mut rows);
        self.add_unattached(&mut rows);
        self.add_lone_health_checks(&mut rows);
        self.add_refusals(&mut rows);
        rows
    }

    fn creation(&self, owner: &MachineOwner<'_>) -> Findings {
        let mut found = Findings { size: surge::machine_size(owner, self.state), ..Findings::default() };
        found.actions.insert(Action::Create);
        found.machines.added = scaling::Scaling::of(owner).initial();
        found
    }

    fn live_count(&self, owner: &MachineOwner<'_>) -> Option<u32> {
        match self.state.objects.counterpart(owner.object, owner.namespace) {
            Some(live) => scaling::replicas(live),
            None if owner.object.is_from_server() => scaling::replicas(owner.object),
            None => None,
        }
    }
}
