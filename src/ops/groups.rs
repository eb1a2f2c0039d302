//! Listing the node groups of some releases.

use std::collections::{BTreeMap, HashMap};

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::yaml::{Node, go};
use poolctl_planner::eks_anywhere::{self, GroupCount, GroupRole, MachineGroup};
use poolctl_planner::facts::Size;
use poolctl_planner::k8s::Objects;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{DEPLOYMENT, MACHINE};
use poolctl_planner::plan::Scaling;
use poolctl_planner::{MachineOwner, Sort};
use serde::Serialize;

use super::input::Input;
use super::plan::{self, Old, Rendering, Renders, Request};
use crate::render::profile::model::input::group::Effect;
use crate::render::profile::model::{Pool, ProfileRelease, Taint};
use crate::render::secrets::SecretValues;

#[derive(Serialize)]
pub struct Listing {
    pub groups: Vec<Group>,
    pub totals: Totals,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub name: String,
    /// The name of its machine owner.
    #[serde(skip)]
    pub object: String,
    pub cluster: String,
    pub namespace: String,
    pub default: bool,
    pub autoscaled: bool,
    pub min_replicas: u32,
    pub max_replicas: u32,
    pub machine: String,
    #[serde(flatten)]
    pub size: Amounts,
    pub roles: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub taints: Vec<Taint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub live: Option<Live>,
}

/// What is not known is null.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Amounts {
    pub cpus: Option<u64>,
    pub memory_bytes: Option<u64>,
    pub disk_bytes: Option<u64>,
    pub gpus: Option<u64>,
}

#[derive(Clone, Serialize)]
pub struct Live {
    pub replicas: i64,
    pub ready: i64,
    pub nodes: Vec<String>,
}

/// The totals at the groups' lower and upper bounds.
#[derive(Serialize)]
pub struct Totals {
    pub min: Total,
    pub max: Total,
}

#[derive(Serialize)]
pub struct Total {
    pub nodes: u64,
    #[serde(flatten)]
    pub size: Amounts,
}

/// The names of the running nodes, by the namespace and name of their MachineDeployment.
type NodeNames<'a> = HashMap<(&'a str, &'a str), Vec<String>>;

pub fn list(input: &Input, warnings: &mut Warnings) -> Result<Listing> {
    // With no values a profile would list its default group, which nobody has asked for.
    if !input.values.is_given() && input.config.is_none() && input.chart.is_none() {
        let error = Diagnostic::error("there are no values to list groups from");
        return Err(error.help("pass -f FILE or -k DIR, or run this in a folder that has a poolctl.yaml").into());
    }
    let request = Request { more_needs: |needs| needs.with(MACHINE), ..Request::new(input.clone(), Old::Nothing) };
    let mut groups = Vec::new();
    for discovered in plan::discover(&request, warnings)? {
        let renders = plan::render(&request, discovered, warnings)?;
        let nodes = node_names(&renders.state);
        for rendering in &renders.sides.new {
            for group in of_rendering(rendering, &renders)? {
                groups.push(Group { live: live(&group.namespace, &group.object, &renders.state, &nodes), ..group });
            }
        }
    }
    Ok(Listing { totals: Totals::of(&groups), groups })
}

/// The groups of one release, whatever has rendered it.
pub fn of_rendering(rendering: &Rendering, renders: &Renders) -> Result<Vec<Group>> {
    if let Some(release) = rendering.profile() {
        return Ok(Group::all_of(release));
    }
    let objects = Objects::new(rendering.declared.objects().to_vec());
    eks_anywhere::check(&objects)?;
    let (of_cluster_files, owners) =
        (eks_anywhere::groups(&objects), poolctl_planner::owners(&objects, &renders.namespace));
    let workers =
        of_cluster_files.values().filter(|group| group.role == GroupRole::Workers).map(Group::of_eks_anywhere);
    let pools = owners.values().filter(|owner| matches!(owner.sort, Sort::Deployment | Sort::Pool));
    Ok(workers.chain(pools.map(|owner| Group::of_owner(owner, &renders.state))).collect())
}

fn node_names(state: &State) -> NodeNames<'_> {
    let mut names = NodeNames::new();
    for machine in state.objects.iter().filter(|object| object.is(MACHINE)) {
        if let (Some(pool), Some(node)) = (machine.deployment_name(), machine.at("status.nodeRef.name").as_str()) {
            names.entry((&machine.namespace, pool)).or_default().push(node.to_owned());
        }
    }
    names
}

fn live(namespace: &str, pool: &str, state: &State, nodes: &NodeNames<'_>) -> Option<Live> {
    let deployment = state.objects.find(DEPLOYMENT, namespace, pool)?;
    Some(Live {
        replicas: deployment.at("spec.replicas").as_i64().unwrap_or(0),
        ready: deployment.at("status.readyReplicas").as_i64().unwrap_or(0),
        nodes: nodes.get(&(namespace, pool)).cloned().unwrap_or_default(),
    })
}

impl Group {
    /// A pool of a chart, of which only the objects are understood.
    fn of_owner(owner: &MachineOwner<'_>, state: &State) -> Self {
        let (autoscaled, min_replicas, max_replicas) = match Scaling::of(owner) {
            Scaling::Auto { min, max } | Scaling::Pinned { min, max, .. } => (true, min, max),
            fixed => (false, fixed.initial(), fixed.initial()),
        };
        let template = owner.machine_template();
        let size = template.map(|template| Size::of(template, state)).unwrap_or_default();
        let whole = |amount: Option<f64>| amount.map(|amount| amount.ceil() as u64);
        let labels = owner.object.at("spec.template.metadata.labels").entries();
        let name = &owner.object.name;
        Self {
            name: name.strip_prefix(&format!("{}-", owner.cluster)).unwrap_or(name).to_owned(),
            object: name.clone(),
            cluster: owner.cluster.to_owned(),
            namespace: owner.namespace.to_owned(),
            default: false,
            autoscaled,
            min_replicas,
            max_replicas,
            machine: template.map(|template| template.kind.clone()).unwrap_or_default(),
            size: Amounts {
                cpus: whole(size.cpus),
                memory_bytes: whole(size.memory),
                disk_bytes: whole(size.disk),
                gpus: whole(size.gpus),
            },
            roles: labels
                .filter_map(|(key, _)| key.strip_prefix("node-role.kubernetes.io/"))
                .map(str::to_owned)
                .collect(),
            labels: BTreeMap::new(),
            taints: Vec::new(),
            live: None,
        }
    }

    fn of_eks_anywhere(owner: &MachineGroup<'_>) -> Self {
        let (count, size) = (owner.count(), owner.size());
        let whole = |amount: Option<f64>| amount.map(|amount| amount.ceil() as u64);
        let taint = |taint: &Node| {
            let effects = [Effect::NoSchedule, Effect::PreferNoSchedule, Effect::NoExecute];
            let effect = effects.into_iter().find(|effect| effect.as_ref() == taint.get("effect").text())?;
            Some(Taint { key: taint.get("key").text().to_owned(), value: taint.get("value").text().to_owned(), effect })
        };
        let labels = owner.entry.get("labels").entries();
        Self {
            name: owner.name.clone(),
            object: format!("{}-{}", owner.cluster.name, owner.name),
            cluster: owner.cluster.name.clone(),
            namespace: eks_anywhere::NAMESPACE.to_owned(),
            default: false,
            autoscaled: matches!(count, GroupCount::Autoscaled { .. }),
            min_replicas: count.fewest(),
            max_replicas: count.most(),
            machine: owner.machine_config().to_owned(),
            size: Amounts {
                cpus: whole(size.cpus),
                memory_bytes: whole(size.memory),
                disk_bytes: whole(size.disk),
                gpus: Some(0),
            },
            roles: Vec::new(),
            labels: labels.map(|(key, value)| (key.to_owned(), go::print(value))).collect(),
            taints: owner.entry.get("taints").items().iter().filter_map(taint).collect(),
            live: None,
        }
    }

    /// The groups of a release, without the values that it took from Secrets.
    fn all_of(release: &ProfileRelease) -> Vec<Self> {
        let secrets = SecretValues::of(&release.target.given.values);
        let mut groups: Vec<Self> = release.pools.iter().map(|pool| Self::new(release, pool)).collect();
        for group in &mut groups {
            secrets.hide_text(&mut group.machine);
            group.roles.iter_mut().chain(group.labels.values_mut()).for_each(|text| secrets.hide_text(text));
            for taint in &mut group.taints {
                secrets.hide_text(&mut taint.key);
                secrets.hide_text(&mut taint.value);
            }
        }
        groups
    }

    fn new(release: &ProfileRelease, pool: &Pool) -> Self {
        let size = &pool.machine.size;
        let whole = |amount: Option<f64>| amount.map(|amount| amount.ceil() as u64);
        Self {
            name: pool.name.clone(),
            object: pool.object.clone(),
            cluster: release.cluster.clone(),
            namespace: release.namespace().to_owned(),
            default: release.default_group.as_ref() == Some(&pool.name),
            autoscaled: pool.scaling.autoscaled,
            min_replicas: pool.scaling.min.number,
            max_replicas: pool.scaling.max.number,
            machine: pool.machine.summary.clone(),
            size: Amounts {
                cpus: whole(size.cpus),
                memory_bytes: whole(size.memory),
                disk_bytes: whole(size.disk),
                gpus: Some(size.gpus.into()),
            },
            roles: pool.roles.clone(),
            labels: pool.settings.labels.clone(),
            taints: pool.settings.taints.clone(),
            live: None,
        }
    }
}

impl Totals {
    pub fn of(groups: &[Group]) -> Self {
        Self {
            min: Total::at(groups, |index| groups[index].min_replicas),
            max: Total::at(groups, |index| groups[index].max_replicas),
        }
    }
}

impl Total {
    /// The total with `count` nodes in the group of each index. An amount is known only if every group's is.
    pub fn at(groups: &[Group], count: impl Fn(usize) -> u32) -> Self {
        let sum = |amount: fn(&Amounts) -> Option<u64>| {
            let mut sum: u64 = 0;
            for (index, group) in groups.iter().enumerate() {
                sum = sum.saturating_add(amount(&group.size)?.saturating_mul(count(index).into()));
            }
            Some(sum)
        };
        Self {
            nodes: (0..groups.len()).map(|index| u64::from(count(index))).sum(),
            size: Amounts {
                cpus: sum(|size| size.cpus),
                memory_bytes: sum(|size| size.memory_bytes),
                disk_bytes: sum(|size| size.disk_bytes),
                gpus: sum(|size| size.gpus),
            },
        }
    }
}
