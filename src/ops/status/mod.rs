//! How the machine owners of a release, a fleet or a whole management cluster stand.

mod follow;
mod scope;

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

pub use follow::{Event, Follow};
use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::text;
use poolctl_planner::OwnerId;
use poolctl_planner::k8s::state::State;
use poolctl_planner::status::{self, Moment, PoolStatus, Problem};
pub use scope::{Pools, Scope};

use super::input::Input;
use super::plan::{self, Discovered, Old};
use crate::sources::kubectl;
use crate::sources::live::StateSource;
use crate::sources::needs::Needs;

pub struct Request {
    pub input: Input,
    pub all_namespaces: bool,
    /// What takes longer than this is stuck.
    pub patience: Duration,
}

#[derive(Clone, Default)]
pub struct Status {
    pub rows: Vec<Row>,
}

#[derive(Clone)]
pub struct Row {
    /// The kubeconfig context of its management cluster, if one was named.
    pub context: Option<String>,
    pub pool: PoolStatus,
}

/// What was asked about. Its values are read once, and the cluster at each look.
pub struct Subject {
    request: plan::Request,
    /// Empty where no values are given.
    discovered: Vec<Discovered>,
    all_namespaces: bool,
    patience: Duration,
}

/// A management cluster at one moment.
pub struct Sighting {
    pub state: State,
    pub time: SystemTime,
    pub pools: Pools,
}

pub fn subject(request: Request, warnings: &mut Warnings) -> Result<Subject> {
    let Request { input, all_namespaces, patience } = request;
    input.state.require("status")?;
    input.check_stdin([])?;
    let has_values = input.config.is_some() || input.values.is_given();
    let request = plan::Request { more_needs: Needs::for_status, ..plan::Request::new(input, Old::Nothing) };
    let discovered = if has_values { plan::discover(&request, warnings)? } else { Vec::new() };
    Ok(Subject { request, discovered, all_namespaces, patience })
}

impl Subject {
    pub fn look(&self, warnings: &mut Warnings) -> Result<Status> {
        let mut rows = Vec::new();
        let mut add = |source: &StateSource, pools: Vec<PoolStatus>| {
            rows.extend(pools.into_iter().map(|pool| Row { context: source.kubectl.context.clone(), pool }));
        };
        if self.discovered.is_empty() {
            add(&self.request.input.state, self.running()?);
        }
        for discovered in &self.discovered {
            add(&discovered.state, self.of_values(discovered, warnings)?);
        }
        rows.sort_by(|a, b| a.identity().cmp(&b.identity()));
        // A cluster's release and a pool's can both lead to one owner, and only one of them renders it.
        rows.dedup_by(|later, earlier| {
            let is_same = later.identity() == earlier.identity();
            if is_same && later.pool.problems.len() > earlier.pool.problems.len() {
                std::mem::swap(later, earlier);
            }
            is_same
        });
        Ok(Status { rows })
    }

    /// Without values, a name is that of a Helm release or of a Cluster.
    fn running(&self) -> Result<Vec<PoolStatus>> {
        let input = &self.request.input;
        let namespace = if self.all_namespaces { None } else { input.overrides.named_namespace() };
        let place = if self.all_namespaces { kubectl::EVERYWHERE } else { namespace.unwrap_or_default() };
        let mut pools = Sighting::read(input, || Needs::of_namespace(place), self.patience)?.pools.into_list();
        if let Some(namespace) = namespace {
            pools.retain(|pool| pool.id.namespace == namespace);
        }
        let Some(name) = input.release() else { return Ok(pools) };
        let is_named = |pool: &PoolStatus| pool.release.as_deref() == Some(name) || pool.cluster == name;
        if !pools.iter().any(is_named) {
            let error = Diagnostic::error(format!(
                "no machine owner belongs to a release or Cluster \"{}\"",
                text::brief(name)
            ));
            let known =
                pools.iter().flat_map(|pool| pool.release.as_deref().into_iter().chain([pool.cluster.as_str()]));
            return Err(error
                .maybe_help(text::did_you_mean(name, known))
                .help("for another namespace, pass -n or -A")
                .into());
        }
        pools.retain(is_named);
        Ok(pools)
    }

    fn of_values(&self, discovered: &Discovered, warnings: &mut Warnings) -> Result<Vec<PoolStatus>> {
        let renders = plan::render(&self.request, discovered.clone(), warnings)?;
        let scopes: Vec<Scope> = renders.sides.new.iter().map(|rendering| Scope::of(rendering, &renders)).collect();
        let sighting = Sighting::new(renders.state, &discovered.state, &self.request.input, self.patience);
        Ok(scopes.iter().flat_map(|scope| scope.pools(&sighting)).collect())
    }
}

impl Sighting {
    pub fn read(input: &Input, needs: impl FnOnce() -> Needs, patience: Duration) -> Result<Self> {
        Ok(Self::new(input.state.read(|| needs().for_status())?, &input.state, input, patience))
    }

    /// `state` is what was read from `source`.
    fn new(state: State, source: &StateSource, input: &Input, patience: Duration) -> Self {
        let moment = Moment { time: source.time(), patience, has_all_templates: source.live };
        let pools = Pools::new(status::of(&state.objects, input.overrides.usual_namespace(), moment));
        Self { state, time: moment.time, pools }
    }
}

impl Status {
    /// With no machine owner there is nothing that could have settled.
    pub fn has_settled(&self) -> bool {
        !self.rows.is_empty() && self.rows.iter().all(|row| row.pool.has_settled())
    }

    pub fn has_failed_for_good(&self) -> bool {
        self.rows.iter().any(|row| row.pool.has_failed_for_good())
    }

    pub fn by_identity(&self) -> HashMap<Identity<'_>, &Row> {
        self.rows.iter().map(|row| (row.identity(), row)).collect()
    }

    fn stands_as(&self, other: &Self) -> bool {
        self.rows.len() == other.rows.len()
            && self.rows.iter().zip(&other.rows).all(|(one, other)| one.stands_as(other))
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity<'a> {
    context: Option<&'a str>,
    owner: &'a OwnerId,
}

impl Row {
    pub fn identity(&self) -> Identity<'_> {
        Identity { context: self.context.as_deref(), owner: &self.pool.id }
    }

    /// Whether nothing but time has passed between the two.
    pub fn stands_as(&self, other: &Self) -> bool {
        let (one, two) = (&self.pool, &other.pool);
        self.identity() == other.identity()
            && one.phase == two.phase
            && one.counts == two.counts
            && self.has_problems_of(other)
    }

    pub fn has_problems_of(&self, other: &Self) -> bool {
        let is_same = |(one, two): (&Problem, &Problem)| {
            one.trouble == two.trouble && one.object == two.object && one.weight == two.weight
        };
        let (one, two) = (&self.pool.problems, &other.pool.problems);
        one.len() == two.len() && one.iter().zip(two).all(is_same)
    }
}
