//! What a side could not see, and old sides that are not to be believed.

use std::collections::{HashMap, HashSet};

use super::{Findings, Note, Rows, unattached};
use crate::k8s::Object;
use crate::{Action, Gap, Origin, OwnerId, Snapshot, Sort};

/// The kind in the row of a release whose machine owners are not known.
const RELEASE: &str = "Release";

pub fn add_gaps<'a>(gaps: impl Iterator<Item = &'a Gap>, rows: &mut Rows) {
    for gap in gaps {
        let mut has_row = false;
        for name in &gap.owners {
            let first = OwnerId { namespace: gap.namespace.clone(), name: name.clone(), kind: String::new() };
            let namesakes =
                rows.range_mut(first..).take_while(|(id, _)| id.namespace == gap.namespace && id.name == *name);
            for (_, found) in namesakes {
                found.add(Action::Unknown, Note::Gap(gap.clone()));
                has_row = true;
            }
        }
        if !has_row {
            let id = OwnerId { namespace: gap.namespace.clone(), name: gap.release.clone(), kind: RELEASE.to_owned() };
            rows.entry(id).or_default().add(Action::Unknown, Note::Gap(gap.clone()));
        }
    }
}

/// An owner passes for new when a manifest or state file is empty, cut short or of another namespace.
/// This makes those `unknown`. `is_blank` says that the old side has no document at all.
pub fn distrust_new_owners(old: &Snapshot, new: &Snapshot, is_blank: bool, rows: &mut Rows) {
    if !rows.values().any(|found| found.has(Action::Create)) {
        return;
    }
    let old_ids = crate::owner_ids(&old.objects, &old.namespace);
    let (old_owners, new_owners) = (old.owners(), new.owners());
    let attached = unattached::attached(old, &old_owners);
    let is_unused = |object: &&Object| {
        object.is_of_cluster_api()
            && object.kind.ends_with("Template")
            && !attached.contains(&object.key_in(&old.namespace))
    };
    let unused: Vec<&Object> = old.objects.iter().filter(is_unused).collect();
    let inhabited: HashSet<&str> = old_ids.iter().map(|id| id.namespace.as_str()).collect();
    let old_clusters: HashSet<(&str, &str)> =
        old_owners.values().map(|owner| (owner.namespace, owner.cluster)).collect();
    // The namespaces of the old owners that the new side doesn't account for, by name.
    let is_left_over = |id: &&OwnerId| rows.get(id).is_none_or(|found| found.has(Action::Delete));
    let elsewhere: HashMap<&str, &str> =
        old_ids.iter().filter(is_left_over).map(|id| (id.name.as_str(), id.namespace.as_str())).collect();

    let doubt = |id: &OwnerId| {
        if is_blank {
            return Some(Note::OldSideIsBlank);
        }
        if !inhabited.contains(id.namespace.as_str())
            && let Some(namespace) = elsewhere.get(id.name.as_str())
        {
            return Some(Note::OnlyInNamespace((*namespace).to_owned()));
        }
        if let Origin::Live(reach) = &old.origin
            && let Some(name) = reach.earlier_name(&id.namespace)
        {
            return Some(Note::MayReplaceCluster(name.to_owned()));
        }
        let owner = new_owners.get(id);
        // Workers that run have a control plane already.
        if let Some(owner) = owner
            && owner.sort == Sort::ControlPlane
            && old_clusters.contains(&(owner.namespace, owner.cluster))
            && !old.has_only_pools_of(owner.namespace, owner.cluster)
        {
            return Some(Note::NotOnOldSide(owner.object.key_in(owner.namespace)));
        }
        if old.is_live() || old.objects.iter().next().is_none() {
            return None;
        }
        // Helm prints templates before the owners that use them, so a manifest that is cut short may end between the two.
        let is_its_template = |template: &&Object| {
            let is_named_after =
                template.name.strip_prefix(&id.name).is_some_and(|rest| rest.rfind('-').is_none_or(|at| at == 0));
            is_named_after || owner.is_some_and(|owner| owner.links().any(|link| link.reference.name == template.name))
        };
        (old_ids.is_empty() || unused.iter().any(is_its_template)).then_some(Note::OldSideIsCutShort)
    };
    let doubts: Vec<(OwnerId, Note)> = rows
        .iter()
        .filter(|(_, found)| found.has(Action::Create))
        .filter_map(|(id, _)| Some((id.clone(), doubt(id)?)))
        .collect();
    for (id, note) in doubts {
        let mut found = Findings::default();
        found.add(Action::Unknown, note);
        rows.insert(id, found);
    }
}
