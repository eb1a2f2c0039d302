//! What the running cluster says of the rows that lose machines: their risks, and how long a roll takes.

use std::collections::BTreeSet;

use poolctl_base::diagnostic::{self, Result};
use poolctl_planner::Snapshot;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{MACHINE, Object, Objects};
use poolctl_planner::outlook::{self, Running, Workload};
use poolctl_planner::status::{Moment, PATIENCE};

use super::PlanRow;
use crate::sources::kubectl::{self, Kubectl};
use crate::sources::live::StateSource;

/// Gives each row that loses machines its outlook. `state` was read from `source`, and `new` is the plan's new side.
pub fn add_outlooks(rows: &mut [PlanRow], new: &Snapshot, state: &State, source: &StateSource) -> Result<()> {
    let mut rows: Vec<&mut PlanRow> = rows.iter_mut().filter(|row| outlook::takes_machines(&row.found)).collect();
    if rows.is_empty() || !source.is_given() {
        return Ok(());
    }
    let mut objects: Vec<Object> = state.objects.iter().cloned().collect();
    if source.live && !objects.iter().any(|object| object.is(MACHINE)) {
        objects.extend(machines(source, rows.iter().map(|row| row.id.namespace.as_str()).collect())?);
    }
    let workloads = diagnostic::all(source.workloads.iter().map(read_workload))?;
    let objects = Objects::new(objects);
    // A plan reads only the templates that it needs.
    let running = Running::new(&objects, Moment { time: source.time(), patience: PATIENCE, has_all_templates: false });
    let owners = new.owners();
    for row in &mut rows {
        let wanted = owners.get(&row.id).map(|owner| owner.object);
        row.outlook = running.outlook(&row.id, &row.found, wanted, &workloads);
    }
    Ok(())
}

/// A plan of a profile's pools has not needed these so far. A user who may not list them goes without an estimate.
fn machines(source: &StateSource, namespaces: BTreeSet<&str>) -> Result<Vec<Object>> {
    let resources = [kubectl::resource(MACHINE.kind, MACHINE.group)?];
    let list = |namespace| match source.kubectl.list(namespace, &resources, None) {
        Err(error) if kubectl::is_forbidden(&error) || kubectl::is_not_served(&error) => Ok(Vec::new()),
        answer => answer,
    };
    Ok(diagnostic::all(kubectl::several_at_a_time(Vec::from_iter(namespaces), &source.progress, list))?.concat())
}

fn read_workload(cluster: &Kubectl) -> Result<Workload> {
    let resources = diagnostic::all(Workload::KINDS.map(|kind| kubectl::resource(kind.kind, kind.group)))?;
    Ok(Workload(Objects::new(cluster.list(kubectl::EVERYWHERE, &resources, None)?)))
}
