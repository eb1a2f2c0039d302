//! A Cluster that both sides have, with its infrastructure and a control plane that owns no machines.

use poolctl_base::yaml::diff::FieldChange;

use super::losses::Fate;
use super::rules::Ruling;
use super::{Comparison, Findings, Note, Rows, skew};
use crate::k8s::{CLUSTER, MACHINE_POOL, Object, Reference, keys};
use crate::{Action, OwnerId};

/// Whether the findings about an object that owns no machines are worth a row.
pub fn needs_row(found: &Findings) -> bool {
    found.action() >= Action::Blocked
}

impl Comparison<'_> {
    pub fn add_clusters(&self, rows: &mut Rows) {
        for new in self.new.objects.iter().filter(|object| object.is(CLUSTER) && !object.is_hook()) {
            let namespace = new.namespace_or(&self.new.namespace);
            let old = self.old.objects.counterpart(new, namespace);
            let mut found = Findings::default();
            self.add_topology(old, new, rows, &mut found);
            if let Some(old) = old {
                self.judge(old, new, namespace, &mut found, &|_, change| own_ruling(old, new, change));
                self.resume_others(old, new, rows, &mut found);
                for part in
                    Reference::of_cluster(new).filter(|part| Reference::of_cluster(old).any(|before| before == *part))
                {
                    self.check_part(old, part, namespace, rows, &mut found);
                }
            }
            if needs_row(&found) {
                rows.insert(OwnerId::of(new, namespace), found);
            }
        }
        self.add_other_users_of_classes(rows);
    }

    /// An edit of a class, or of its templates, also reaches the live Clusters that the new side says nothing of.
    fn add_other_users_of_classes(&self, rows: &mut Rows) {
        for live in self.state.objects.iter().filter(|object| object.is(CLUSTER)) {
            let namespace = live.namespace_or(&self.new.namespace);
            if live.at("spec.topology").is_empty() || self.new.objects.counterpart(live, namespace).is_some() {
                continue;
            }
            let (mut own_rows, mut found) = (Rows::new(), Findings::default());
            self.add_topology(Some(live), live, &mut own_rows, &mut found);
            rows.extend(own_rows.into_iter().filter(|(_, row)| row.action() != Action::None));
            if needs_row(&found) {
                rows.insert(OwnerId::of(live, namespace), found);
            }
        }
    }

    /// Judges the control plane or the infrastructure that a Cluster refers to on both sides.
    fn check_part(
        &self,
        cluster: &Object,
        part: Reference<'_>,
        namespace: &str,
        rows: &mut Rows,
        found: &mut Findings,
    ) {
        let id = OwnerId { namespace: namespace.to_owned(), name: part.name.to_owned(), kind: part.kind.to_owned() };
        let old = part.find(&self.old.objects, namespace);
        if self.old_owners.contains_key(&id) {
            return;
        }
        if let Some(row) = rows.get_mut(&id) {
            // The old Cluster had this control plane, so it is not new, whatever the old side lacks.
            *row = Findings::default();
            return row.add(Action::Unknown, Note::NotOnOldSide(part.key(namespace)));
        }
        match (old.or_else(|| part.find(&self.state.objects, namespace)), part.find(&self.new.objects, namespace)) {
            (Some(old), Some(new)) if old.data() == new.data() => {}
            (Some(old), Some(new)) => {
                let is_its_pool =
                    |pool: &Object| pool.is(MACHINE_POOL) && pool.at("spec.clusterName").text() == cluster.name;
                let has_pools = self.new.objects.iter().chain(self.state.objects.iter()).any(is_its_pool);
                self.judge_part(old, new, namespace, has_pools, found);
                // A hosted control plane has no row of its own to say this in.
                if let Some(step) = skew::check_step(old.at("spec.version").text(), new.at("spec.version").text()) {
                    self.note_on_owners(cluster, &Note::OfHostedControlPlane(Box::new(step)), rows);
                }
            }
            // State is often saved with the machine owners alone.
            (None, Some(_)) if self.old.is_live() => {
                self.note_on_owners(cluster, &Note::NotCompared(part.key(namespace)), rows)
            }
            (None, Some(_)) => found.add(Action::Unknown, Note::NotOnOldSide(part.key(namespace))),
            (_, None) => {
                if old.is_some_and(|old| self.drops_with(old, cluster) && !matches!(self.fate(old), Fate::Kept(_))) {
                    found.add(Action::Unknown, Note::UsedObjectLeaves(part.key(namespace)));
                }
            }
        }
    }

    fn note_on_owners(&self, cluster: &Object, note: &Note, rows: &mut Rows) {
        let namespace = cluster.namespace_or(&self.old.namespace);
        let first =
            self.new_owners.iter().find(|(_, owner)| owner.namespace == namespace && owner.cluster == cluster.name);
        if let Some(row) = first.and_then(|(id, _)| rows.get_mut(id)) {
            row.note(note.clone());
        }
    }
}

fn own_ruling(old: &Object, new: &Object, change: &FieldChange) -> Option<Ruling> {
    let has_topology = |cluster: &Object| !cluster.at("spec.topology").is_empty();
    if change.path.is_within("spec.topology") {
        // A topology's fields are judged in its own rows.
        if has_topology(old) == has_topology(new) {
            return Some(Action::None.into());
        }
        let is_allowed = has_topology(new) && new.at("metadata.annotations").has(keys::SKIP_CLASS_CHECK);
        return Some(Ruling::with(
            if is_allowed { Action::Unknown } else { Action::Blocked },
            Note::TopologyComesOrGoes,
        ));
    }
    if !change.path.is_within("spec.controlPlaneRef") && !change.path.is_within("spec.infrastructureRef") {
        return None;
    }
    Some(match (change.new.is_null(), has_topology(new)) {
        // The topology's controller writes these two.
        (true, true) => Action::None.into(),
        (true, false) if change.path.last_key() == Some("name") => Action::Blocked.into(),
        (true, false) => Action::Update.into(),
        (false, _) => Ruling::with(Action::Unknown, Note::Repointed),
    })
}
