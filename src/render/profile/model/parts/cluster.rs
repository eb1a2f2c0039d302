//! A cluster's release: its groups, what they inherit, and what stands around them.

use poolctl_base::diagnostic::{Diagnostic, Severity};
use poolctl_base::{limits, text};

use super::{Context, Parts, Scope, check_cluster_name};
use crate::render::profile::catalog::KeySet;
use crate::render::profile::model::autoscaler::Autoscaler;
use crate::render::profile::model::control_plane::ControlPlane;
use crate::render::profile::model::input::cluster::ClusterOnly;
use crate::render::profile::model::input::filled;
use crate::render::profile::model::input::group::Group;
use crate::render::profile::model::labels::Taint;
use crate::render::profile::model::pool::Pool;
use crate::render::profile::model::reader::{At, Place, Reader};

/// For values that lose their last group.
pub fn fallback_warning() -> Diagnostic {
    Diagnostic::warning("no group is left, so the chart's default group md0 returns")
        .help("for a cluster without workers, keep a group with maxReplicas: 0")
}

impl Context<'_> {
    pub fn cluster(&self, reader: &mut Reader<'_>) -> Option<Parts> {
        let (values, top) = (&self.target.values, &Place::default());
        let written = values.get("nodeGroups");
        if written.as_map().is_some_and(|groups| groups.len() > limits::GROUPS) {
            let message = format!("there are more than the limit of {} groups", limits::GROUPS);
            let error = top.child("nodeGroups", written).error(message);
            return reader.report(error.help("spread them over several releases"));
        }
        let mut given = ClusterOnly::pick(values, top, reader);
        self.check_renamed(values, top, Severity::Warning, reader);
        self.check_has_groups(&given, reader);
        let cluster = match &given.cluster_name {
            Some(name) => check_cluster_name(name, "", reader)?,
            None => self.target.release.value.clone(),
        };

        let groups = given.node_groups.take().map(|groups| groups.value).unwrap_or_default();
        let group_count = groups.len();
        let mut parts = Parts { cluster, ..Parts::default() };
        for (name, At { value: mut group, place }) in groups {
            self.check_renamed(written.get(&name), &place, Severity::Error, reader);
            self.inherit(&mut group, &given, reader);
            self.check_owner(&format!("{}-{name}", parts.cluster), &place, reader);
            parts.pools.extend(self.read_pool(&parts.cluster, &name, &group, place, reader));
        }
        // A faulty group may be the one without taints.
        if parts.pools.len() == group_count {
            check_room_for_system_pods(&parts.pools, reader);
        }

        let everything = self.scope == Scope::Everything;
        if reader.profile.has_keys(KeySet::Cozystack) {
            parts.control_plane = ControlPlane::read(&given, self.target, self.common, everything, reader);
        }
        if everything && let Some(autoscaler) = &given.autoscaler {
            parts.autoscaler = Autoscaler::read(autoscaler, self.common, &parts.pools, reader);
        }
        Some(parts)
    }

    /// Gives a group what it leaves to its cluster.
    fn inherit(&self, group: &mut Group, cluster: &ClusterOnly, reader: &mut Reader<'_>) {
        fn fill<T: Clone>(own: &mut Option<T>, inherited: &Option<T>) {
            *own = own.take().or_else(|| inherited.clone());
        }
        if let Some(health) = &cluster.health {
            fill(&mut group.max_unhealthy, &health.max_unhealthy);
            fill(&mut group.node_startup_timeout, &health.node_startup_timeout);
            fill(&mut group.ready_unknown_timeout, &health.ready_unknown_timeout);
            fill(&mut group.ready_false_timeout, &health.ready_false_timeout);
        }
        fill(&mut group.max_node_provision_time, &cluster.max_node_provision_time);
        if reader.profile.pools.inherit_storage_class && filled(&group.storage_class).is_none() {
            group.storage_class.clone_from(&cluster.storage_class);
        }
        self.apply_machine_config(group, cluster, reader);
    }

    /// The cluster's chart doesn't check this, and Helm 3 would silently take the pool back.
    fn check_owner(&self, object: &str, place: &Place, reader: &mut Reader<'_>) {
        if self.scope != Scope::Everything {
            return;
        }
        let owner = self.state.other_owner(&self.target.namespace, object, &self.target.release);
        if let Some(owner) = owner {
            let warning = place.warning(format!("this pool belongs to the release {}", text::brief(owner)));
            reader.note(warning.help("remove the group, or take the pool back with `poolctl adopt --back`"));
        }
    }

    fn check_has_groups(&self, given: &ClusterOnly, reader: &mut Reader<'_>) {
        let written = self.target.given.values.get("nodeGroups");
        let place = Place::default().child("nodeGroups", written);
        if self.target.has_fallback_groups && !written.is_empty() {
            reader.note(fallback_warning().key(&place.key).at(place.span));
        }
        if reader.profile.needs_groups() {
            reader.require(&given.node_groups, &Place::default(), "nodeGroups");
        }
    }
}

fn check_room_for_system_pods(pools: &[At<Pool>], reader: &mut Reader<'_>) {
    let Some(last) = pools.last() else { return };
    if pools.iter().all(|pool| pool.settings.taints.iter().any(Taint::repels)) {
        let message = "every group has a NoSchedule or NoExecute taint, so system pods could run nowhere";
        let error = last.place.missing("taints").error(message);
        reader.note(error.help("leave one group without such taints, or use PreferNoSchedule"));
    }
}
