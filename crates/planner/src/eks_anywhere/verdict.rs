//! What going from one cluster file to another does to each set of machines.

use poolctl_base::yaml::diff::{self, FieldChange};
use poolctl_base::yaml::{FieldPath, Node, go};

use super::group::{GroupCount, GroupRole, MachineGroup, MachineGroups, Section, groups};
use super::rules;
use crate::plan::{Basis, Finding, Findings, Note, Rows, Surge};
use crate::version::Version;
use crate::{Action, Snapshot};

/// Workers may be this many minor versions behind their control plane.
const MOST_MINORS_BEHIND: u64 = 2;

/// A row for every group of either side. Each changed field has the values, and so the lines, of the files.
pub fn plan(old: &Snapshot, new: &Snapshot) -> Rows {
    let after = groups(&new.objects);
    let mut rows = if old.is_live() { against_cluster(&after) } else { against_file(&groups(&old.objects), &after) };
    for found in rows.values_mut() {
        found.has_written_fields = true;
    }
    rows
}

fn against_file(old: &MachineGroups<'_>, new: &MachineGroups<'_>) -> Rows {
    let mut rows = Rows::new();
    for (id, after) in new {
        let found = match old.get(id) {
            Some(before) => compare(before, after),
            None => lone(after, Action::Create, old),
        };
        rows.insert(id.clone(), found);
    }
    for (id, before) in old.iter().filter(|(id, _)| !new.contains_key(id)) {
        rows.insert(id.clone(), lone(before, Action::Delete, new));
    }
    follow_etcd(new, &mut rows);
    rows
}

fn against_cluster(new: &MachineGroups<'_>) -> Rows {
    let why = "EKS Anywhere rewrites a cluster file as it applies it: \
        plan against the earlier file, with --from-values or --from-ref";
    let mut found = Findings::default();
    found.add(Action::Unknown, Note::Rule(why));
    new.keys().map(|id| (id.clone(), found.clone())).collect()
}

/// A group that only one side has. `others` are the groups of the other side.
fn lone(group: &MachineGroup<'_>, action: Action, others: &MachineGroups<'_>) -> Findings {
    let mut found = Findings { size: group.size(), ..Findings::default() };
    let origin = group.entry.get("name").origin.clone().or(group.entry.origin.clone());
    let name = Node { origin, ..group.id().name.into() };
    let (from, to) = if action == Action::Create { (Node::default(), name) } else { (name, Node::default()) };
    record(
        &mut found,
        Finding { action, object: group.cluster.key_in(""), field: group.path.clone(), from, to, is_name: false },
    );
    if action == Action::Create {
        found.machines.added = group.count().fewest();
    } else {
        found.machines.removed = group.count().most();
    }
    if group.role == GroupRole::Etcd && others.values().any(|other| other.cluster.name == group.cluster.name) {
        found.add(Action::Blocked, Note::Rule("EKS Anywhere refuses to move between stacked and external etcd"));
    }
    found
}

fn record(found: &mut Findings, finding: Finding) {
    found.actions.insert(finding.action);
    found.changes.push(finding);
}

/// A change within a part, located in whichever side has the field.
fn finding(action: Action, old: &Section, new: &Section, change: FieldChange) -> Finding {
    let home = if change.new.is_null() { old } else { new };
    Finding {
        action,
        object: home.object.clone(),
        field: home.path.join(&change.path),
        from: change.old,
        to: change.new,
        is_name: false,
    }
}

fn compare(old: &MachineGroup<'_>, new: &MachineGroup<'_>) -> Findings {
    let mut found = Findings { size: new.size(), ..Findings::default() };
    compare_versions(old, new, &mut found);
    let (before, after) = (old.parts(), new.parts());
    for (name, new_part) in &after {
        // An identity provider that comes or goes is a change of the cluster's own list.
        let Some(old_part) = before.get(name) else { continue };
        if old_part.object.kind.is_empty() != new_part.object.kind.is_empty() {
            found.add(
                Action::Unknown,
                Note::Rule("only one side has a config that the cluster refers to: give both files whole"),
            );
            continue;
        }
        for change in diff::exact(&old_part.settings, &new_part.settings) {
            if let Some(action) = judge(name, &change, old, new, &mut found) {
                record(&mut found, finding(action, old_part, new_part, change));
            }
        }
    }
    if after["machine"].object.kind.is_empty() && old.machine_config() != new.machine_config() {
        found.add(
            Action::Unknown,
            Note::Rule("the input lacks the machine configs, so they cannot be compared: give the whole file"),
        );
    }
    count_machines(old, new, &mut found);
    found
}

/// What one changed field does, unless it does nothing to this group.
fn judge(
    part: &str,
    change: &FieldChange,
    old: &MachineGroup<'_>,
    new: &MachineGroup<'_>,
    found: &mut Findings,
) -> Option<Action> {
    // A control plane without taints gets the usual one, and one with an empty list gets none.
    let is_choice = new.role == GroupRole::ControlPlane && change.path.is("taints");
    if change.old.is_empty() && change.new.is_empty() && !is_choice {
        return None;
    }
    let Some(rule) = rules::find(part, change, old, new) else {
        found.note(Note::Doubt("poolctl has no rule for what EKS Anywhere does about this field"));
        return Some(Action::Unknown);
    };
    if part == "machine" && change.path.is_within("users") && rule.action == Action::Roll && login(old) == login(new) {
        return Some(Action::Update);
    }
    if let Some(why) = &rule.why {
        found.note(Note::Rule(why));
    }
    let is_count = change.path.is_within("count") || change.path.is_within("autoscalingConfiguration");
    match rule.action {
        Action::None => None,
        Action::Update if part == "own" && is_count && may_shrink(old.count(), new.count()) => Some(Action::Shrink),
        action => Some(action),
    }
}

/// Machines get only the first user, and that user's first key without its comment.
fn login(group: &MachineGroup<'_>) -> Option<Vec<String>> {
    let parts = group.parts();
    let user = parts["machine"].settings.get("users").items().first()?;
    let key = user.get("sshAuthorizedKeys").items().first()?.text();
    // A key can start with options, and then its own words are not known to be the first two.
    let words = if ["ssh-", "ecdsa-"].iter().any(|start| key.starts_with(start)) { 2 } else { usize::MAX };
    Some([user.get("name").text()].into_iter().chain(key.split_whitespace().take(words)).map(str::to_owned).collect())
}

fn may_shrink(old: GroupCount, new: GroupCount) -> bool {
    match (old, new) {
        // The count stays the autoscaler's, unless no count that it may have had is allowed now.
        (GroupCount::Autoscaled { min, .. }, GroupCount::Autoscaled { max, .. }) => max < min,
        _ => new.most() < old.most(),
    }
}

fn count_machines(old: &MachineGroup<'_>, new: &MachineGroup<'_>, found: &mut Findings) {
    let (before, after) = (old.count().most(), new.count().most());
    found.machines.added = new.count().fewest().saturating_sub(before);
    if found.has(Action::Shrink) {
        found.machines.removed = before - after;
        found.empties = after == 0;
        found.note(match old.count() {
            GroupCount::Fixed(_) => Note::Shrinks { from: before, to: after },
            GroupCount::Autoscaled { .. } => Note::MayShrink { from: before, to: after },
        });
    }
    if found.has(Action::Roll) {
        add_surge(new, before.min(after), found);
    }
}

fn add_surge(group: &MachineGroup<'_>, replaced: u32, found: &mut Findings) {
    let (count, allowed) = (group.count(), group.entry.at("upgradeRolloutStrategy.rollingUpdate.maxSurge"));
    let allowed = allowed.as_i64().and_then(|allowed| u32::try_from(allowed).ok()).unwrap_or(1);
    let basis = if matches!(count, GroupCount::Fixed(_)) { Basis::Replicas } else { Basis::Maximum };
    found.machines.replaced = replaced;
    found.surge = Surge::of(Some(allowed.min(count.most())), found.size, count.most(), basis);
}

fn version_of(node: &Node) -> Option<Version> {
    // Unquoted, 1.30 reaches EKS Anywhere as 1.3, just as it does here.
    Version::parse(&go::print(node))
}

fn compare_versions(old: &MachineGroup<'_>, new: &MachineGroup<'_>, found: &mut Findings) {
    let (before, after) = (old.version(), new.version());
    let (from, to) = (version_of(&before.settings), version_of(&after.settings));
    let control_plane = version_of(new.cluster.at("spec.kubernetesVersion"));
    let has_moved = |side: &MachineGroup<'_>| version_of(side.cluster.at("spec.kubernetesVersion")) != control_plane;
    if let (Some(own), Some(plane)) = (to, control_plane)
        && (from != to || has_moved(old))
        && (own > plane || own.minor + MOST_MINORS_BEHIND < plane.minor)
    {
        let why = "EKS Anywhere keeps a group's version at its control plane's, or up to two minors behind";
        found.add(Action::Blocked, Note::Rule(why));
    }
    if go::print(&before.settings) == go::print(&after.settings) {
        return;
    }
    let action = match (from, to) {
        // External etcd follows the bundle's etcd, which a new version may or may not change.
        (Some(_), Some(_)) if new.role == GroupRole::Etcd => Action::Unknown,
        (Some(_), Some(_)) => Action::Roll,
        _ => Action::Unknown,
    };
    if from.zip(to).is_some_and(|(from, to)| to < from || from.skips_to(to)) {
        found.add(Action::Blocked, Note::Rule("EKS Anywhere goes up one minor version at a time, and never down"));
    }
    let change = FieldChange { path: FieldPath::default(), old: before.settings.clone(), new: after.settings.clone() };
    record(found, finding(action, &before, &after, change));
}

/// A control plane has the addresses of its external etcd in its configuration.
fn follow_etcd(groups: &MachineGroups<'_>, rows: &mut Rows) {
    for etcd in groups.values().filter(|group| group.role == GroupRole::Etcd) {
        let is_its_plane = |group: &&MachineGroup<'_>| {
            group.role == GroupRole::ControlPlane && group.cluster.name == etcd.cluster.name
        };
        let Some(plane) = groups.values().find(is_its_plane) else { continue };
        let moves_members =
            |change: &Finding| change.action == Action::Roll || change.field.last_key() == Some("count");
        let mut passed_on = rows[&etcd.id()].changes.clone();
        passed_on.retain(|change| moves_members(change) || change.action == Action::Unknown);
        let Some(found) = rows.get_mut(&plane.id()) else { continue };
        for change in passed_on {
            if found.changes.iter().any(|own| own.object == change.object && own.field == change.field) {
                continue;
            }
            found.note(Note::Rule("the control plane is replaced when the machines of its external etcd change"));
            let action = if change.action == Action::Unknown { Action::Unknown } else { Action::Roll };
            record(found, Finding { action, ..change });
        }
        if found.has(Action::Roll) && found.surge.basis.is_none() {
            add_surge(plane, plane.count().most(), found);
        }
    }
}
