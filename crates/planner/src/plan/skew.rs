//! Kubernetes versions: a step that is too large, and workers that don't fit their control plane.

use poolctl_base::yaml::FieldPath;

use super::{Comparison, Findings, Note};
use crate::facts::{self, Role};
use crate::k8s::{CLUSTER, KUBEADM_TEMPLATE, Object, Objects, Reference, keys};
use crate::version::Version;
use crate::{Action, MachineOwner, Sort};

/// How many minor versions a kubelet may be behind its API server.
const MOST_MINORS_BEHIND: u64 = 3;

pub fn is_version(field: &FieldPath) -> bool {
    field.last_key() == Some("version")
}

/// What is wrong with going from one version to the other, if anything is.
pub fn check_step(from: &str, to: &str) -> Option<Note> {
    let (before, after) = (Version::parse(from)?, Version::parse(to)?);
    let (from, to) = (from.to_owned(), to.to_owned());
    if after < before {
        return Some(Note::Downgrade { from, to });
    }
    before.skips_to(after).then_some(Note::SkipsMinor { from, to })
}

fn control_plane<'a>(objects: &'a Objects, namespace: &str, cluster: &Object) -> Option<&'a Object> {
    Reference::at(cluster, "spec.controlPlaneRef")?.find(objects, namespace)
}

impl Comparison<'_> {
    pub fn check_skew(&self, before: Option<&MachineOwner<'_>>, after: &MachineOwner<'_>, found: &mut Findings) {
        if let Some(note) = before.and_then(|before| check_step(before.version(), after.version())) {
            let is_refused = matches!(note, Note::SkipsMinor { .. })
                && facts::of(after.object.group_kind()).is_some_and(|facts| facts.refuses_skipped_minor);
            if is_refused {
                found.refuse(after.object.key_in(after.namespace), note, is_version)
            } else {
                found.note(note)
            }
        }
        if after.sort != Sort::ControlPlane {
            self.check_against_control_plane(after, found);
        }
    }

    /// Cluster API's preflight checks hold a MachineSet's new machines back while its version doesn't fit.
    fn check_against_control_plane(&self, workers: &MachineOwner<'_>, found: &mut Findings) {
        let Some((earlier, plane)) = self.control_plane_versions(workers) else { return };
        let (Some(own), Some(theirs)) = (Version::parse(workers.version()), Version::parse(plane)) else { return };
        let needs_machines = found.has(Action::Roll) || found.has(Action::Create) || found.machines.added > 0;
        if !needs_machines && earlier.is_none_or(|earlier| earlier == plane) {
            return;
        }
        let control_plane = plane.to_owned();
        let uses_kubeadm = workers.bootstrap.is_some_and(|link| link.reference.group_kind() == KUBEADM_TEMPLATE);
        let (note, check) = if own.minor > theirs.minor {
            (Note::NewerThanControlPlane { control_plane }, "KubernetesVersionSkew")
        } else if theirs.minor - own.minor > MOST_MINORS_BEHIND {
            (Note::TooFarBehind { control_plane }, "KubernetesVersionSkew")
        } else if own.minor != theirs.minor && uses_kubeadm {
            (Note::KubeadmNeedsSameMinor { control_plane }, "KubeadmVersionSkew")
        } else {
            return;
        };
        // Workers that are one upgrade behind are the usual order of things, until they need a machine.
        let matters = needs_machines || !matches!(note, Note::KubeadmNeedsSameMinor { .. });
        let skipped = workers.object.annotation(keys::SKIP_PREFLIGHT).unwrap_or_default();
        let is_checked = matches!(workers.sort, Sort::Deployment | Sort::Set)
            && !skipped.split(',').any(|name| ["All", check].contains(&name.trim()));
        if matters && is_checked { found.raise(Action::Blocked, note, is_version) } else { found.note(note) }
    }

    /// The version of the workers' control plane on the old side, and the one that it will have.
    fn control_plane_versions(&self, workers: &MachineOwner<'_>) -> Option<(Option<&str>, &str)> {
        let (namespace, live) = (workers.namespace, &self.state.objects);
        let cluster = self
            .new
            .objects
            .find(CLUSTER, namespace, workers.cluster)
            .or_else(|| live.find(CLUSTER, namespace, workers.cluster))?;
        if let Some(version) = cluster.at("spec.topology.version").as_str() {
            return Some((None, version));
        }
        let plane = match control_plane(&self.new.objects, namespace, cluster) {
            Some(plane) => plane,
            None => control_plane(live, namespace, cluster).filter(|plane| !self.moves_with(plane, workers))?,
        };
        let earlier =
            self.old.objects.counterpart(plane, namespace).and_then(|plane| plane.at("spec.version").as_str());
        Some((earlier, plane.at("spec.version").as_str()?))
    }

    /// Whether a live control plane is rendered by the workers' own release, of which only the pools are planned.
    fn moves_with(&self, plane: &Object, workers: &MachineOwner<'_>) -> bool {
        match plane.owner() {
            Some(release) => self.new.release_of(workers.object) == Some(release),
            None => facts::of(plane.group_kind()).is_some_and(|facts| facts.role == Role::HostedControlPlane),
        }
    }
}
