//! A group beside the machines that run for it.

use poolctl_planner::facts::Size;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{GroupKind, MACHINE, MACHINE_SET, Object, Reference, keys};
use poolctl_planner::status::{MachineStatus, PoolStatus, Stage, Trouble};

use crate::ops::groups::{Amounts, Group, Total};

/// A group of the values, a machine owner that runs, or both.
#[derive(Clone)]
pub struct Pool {
    pub group: Option<Group>,
    pub status: Option<PoolStatus>,
}

impl Pool {
    /// The group's name, or else the machine owner's.
    pub fn name(&self) -> &str {
        match (&self.group, &self.status) {
            (Some(group), _) => &group.name,
            (None, Some(status)) => &status.id.name,
            (None, None) => "",
        }
    }

    pub fn has(&self, trouble: Trouble) -> bool {
        self.status.iter().flat_map(|status| &status.problems).any(|problem| problem.trouble == trouble)
    }

    /// Its status, if the cluster has its machine owner.
    pub fn running(&self) -> Option<&PoolStatus> {
        self.status.as_ref().filter(|_| !self.has(Trouble::Absent))
    }
}

/// What the ready machines of `pools` have in all, by the templates that they were made from. An amount is known only
/// if every machine's is.
pub fn ready_capacity<'a>(pools: impl Iterator<Item = &'a PoolStatus>, state: &State) -> Total {
    let mut sizes: Vec<Option<Size>> = Vec::new();
    for pool in pools {
        let mut ready = pool.machines.iter().filter(|machine| machine.stage == Stage::Ready);
        // A state without Machines has only the owner's counts.
        sizes.extend((0..pool.counts.ready).map(|_| size_of(pool, ready.next(), state)));
    }
    let sum = |amount: fn(Size) -> Option<f64>| {
        sizes.iter().map(|size| amount((*size)?)).sum::<Option<f64>>().map(|sum| sum.ceil() as u64)
    };
    let size = Amounts {
        cpus: sum(|size| size.cpus),
        memory_bytes: sum(|size| size.memory),
        disk_bytes: sum(|size| size.disk),
        gpus: sum(|size| size.gpus.or(Some(0.0))),
    };
    Total { nodes: sizes.len() as u64, size }
}

fn size_of(pool: &PoolStatus, machine: Option<&MachineStatus>, state: &State) -> Option<Size> {
    let (objects, namespace) = (&state.objects, &pool.id.namespace);
    let set_of = |machine: &MachineStatus| {
        let machine = objects.find(MACHINE, namespace, &machine.name)?;
        let name = machine.owners(MACHINE_SET).next().or(machine.label(keys::SET_NAME))?;
        objects.find(MACHINE_SET, namespace, name)
    };
    let is_like_owner = match machine {
        Some(machine) => machine.is_up_to_date,
        None => pool.counts.up_to_date.is_none_or(|count| count == pool.counts.current),
    };
    let owner = || -> Option<&Object> {
        let kind = GroupKind::new(MACHINE.group, &pool.id.kind);
        objects.find(kind, namespace, &pool.id.name).filter(|_| is_like_owner)
    };
    let maker = machine.and_then(set_of).or_else(owner)?;
    let reference = Reference::at(maker, Reference::MACHINE)?;
    Some(Size::of(reference.find(objects, namespace)?, state))
}
