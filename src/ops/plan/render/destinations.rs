//! Keeping apart the releases that go to different clusters, where the same names are different things.

use std::collections::{BTreeMap, BTreeSet};

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{self, Result};
use poolctl_planner::deployer::Remote;
use poolctl_planner::k8s::state::State;

use super::{RenderedBy, Rendering, Renders};
use crate::render::profile::{self, Claim};
use crate::sources::charts::Lookups;
use crate::sources::live::StateSource;

impl Renders {
    /// One for each cluster that releases go to. The state is taken to be of the one that gets machines; of the deployers'
    /// own, if several do.
    pub fn by_destination(mut self) -> Vec<Self> {
        let all = || self.sides.old.iter().chain(&self.sides.new);
        let with_machines: BTreeSet<Vec<Remote>> =
            all().filter(|one| one.has_machines()).map(|one| one.declared.release.destination()).collect();
        if with_machines.len() == 1 && self.untouched.is_empty() {
            self.destination = with_machines.into_iter().next().unwrap_or_default();
        }
        let mut others: BTreeMap<Vec<Remote>, Change<Vec<Rendering>>> = BTreeMap::new();
        let is_elsewhere = |one: &mut Rendering| one.declared.release.destination() != self.destination;
        for one in self.sides.old.extract_if(.., is_elsewhere) {
            others.entry(one.declared.release.destination()).or_default().old.push(one);
        }
        for one in self.sides.new.extract_if(.., is_elsewhere) {
            others.entry(one.declared.release.destination()).or_default().new.push(one);
        }
        let apart = |(destination, sides)| Self {
            sides,
            untouched: Vec::new(),
            state: State::default(),
            lookups: Lookups::of(&StateSource::default()),
            context: self.context.clone(),
            namespace: self.namespace.clone(),
            checkouts: self.checkouts.clone(),
            destination,
            is_beyond_state: true,
            whole: self.whole.clone(),
        };
        let others: Vec<Self> = others.into_iter().map(apart).collect();
        [self].into_iter().chain(others).collect()
    }
}

/// Refuses an object that two releases render for one cluster. `local` are more claims on the management cluster itself.
/// The charts of Flux and Argo CD may share objects, and the planner judges that.
pub fn check_claims(local: Vec<Claim>, side: &[Rendering]) -> Result<()> {
    let mut claims = BTreeMap::from([(Vec::new(), local)]);
    for Rendering { declared, by, .. } in side {
        let claim = match by {
            RenderedBy::Chart(chart) if declared.release.deployer.resource().is_none() => chart.claim(),
            RenderedBy::Profile(release) => {
                let keys = declared.objects().iter().map(|object| object.key_in("")).collect();
                Claim::of_keys(format!("{}/{}", release.namespace(), release.name()), keys)
            }
            _ => continue,
        };
        claims.entry(declared.release.destination()).or_default().push(claim);
    }
    diagnostic::all(claims.values().map(profile::check_claims)).map(drop)
}
