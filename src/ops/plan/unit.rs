//! One item of a side on its way to objects. A fault on that way stays with the item.

use std::path::PathBuf;

use poolctl_base::diagnostic::{Error, Result, Warnings};
use poolctl_base::parallel;
use poolctl_base::source::Span;
use poolctl_base::yaml::{Node, Value};
use poolctl_planner::Pruner;
use poolctl_planner::k8s::Object;
use poolctl_planner::k8s::state::State;

use crate::render::profile::model::{Release, Scope, Target};
use crate::sources::inventory::{Content, Described, Id, Item};
use crate::values::Unresolved;

/// `R` is how far a release has come.
#[derive(Clone)]
pub struct Unit<R> {
    pub id: Id,
    pub homes: Vec<PathBuf>,
    pub pruner: Option<Pruner>,
    pub unresolved: Vec<Unresolved>,
    /// The other side has a release with just the same input.
    pub has_twin: bool,
    pub body: Body<R>,
}

#[derive(Clone)]
pub enum Body<R> {
    Release(R),
    Object(Object),
    Opaque,
    Failed(Error),
}

impl From<Item> for Unit<Described> {
    fn from(item: Item) -> Self {
        let unresolved = item.unresolved().to_vec();
        let body = match item.content {
            Content::Release(described) => Body::Release(*described),
            Content::Object { object, .. } => Body::Object(object),
            Content::Opaque(_) => Body::Opaque,
            Content::Failure(error) => Body::Failed(error),
        };
        Self { id: item.id, homes: item.homes, pruner: item.pruner, unresolved, has_twin: false, body }
    }
}

impl<R> Unit<R> {
    pub fn with<S>(self, body: Body<S>) -> Unit<S> {
        let Self { id, homes, pruner, unresolved, has_twin, .. } = self;
        Unit { id, homes, pruner, unresolved, has_twin, body }
    }

    pub fn release(&self) -> Option<&R> {
        if let Body::Release(release) = &self.body { Some(release) } else { None }
    }

    pub fn error(&self) -> Option<&Error> {
        if let Body::Failed(error) = &self.body { Some(error) } else { None }
    }

    /// Whether its id is that of a release or an object, and not of what only leads to some.
    pub fn is_named(&self) -> bool {
        !self.id.name.is_empty() && !self.id.name.contains('/')
    }
}

/// Takes each release one step further, on all cores. The step may give it a better id.
pub fn advance<R: Send, S: Send>(
    units: Vec<Unit<R>>,
    warnings: &mut Warnings,
    step: impl Fn(R, &mut Id, &[Unresolved], &mut Warnings) -> Result<S> + Sync,
) -> Vec<Unit<S>> {
    let advance_one = |Unit { mut id, homes, pruner, unresolved, has_twin, body }| {
        let mut own = Vec::new();
        let body = match body {
            Body::Release(release) => {
                step(release, &mut id, &unresolved, &mut own).map_or_else(Body::Failed, Body::Release)
            }
            Body::Object(object) => Body::Object(object),
            Body::Opaque => Body::Opaque,
            Body::Failed(error) => Body::Failed(error),
        };
        (Unit { id, homes, pruner, unresolved, has_twin, body }, own)
    };
    let (units, found): (Vec<_>, Vec<Warnings>) = parallel::map(units, advance_one).into_iter().unzip();
    warnings.extend(found.into_iter().flatten());
    units
}

/// Validates a release. Where the text of an unresolved value is not valid in its place, the
/// default stands in, so that the rest can be planned.
pub fn validate(target: Target, unresolved: &[Unresolved], state: &State, warnings: &mut Warnings) -> Result<Release> {
    if unresolved.iter().all(|one| one.placeholder.is_none()) {
        return Release::read(target, state, Scope::Pools, warnings);
    }
    let mut first_warnings = Vec::new();
    let error = match Release::read(target.clone(), state, Scope::Pools, &mut first_warnings) {
        Err(error) => error,
        valid => {
            warnings.append(&mut first_warnings);
            return valid;
        }
    };
    let mut values = target.given.values.clone();
    remove_placeholders(&mut values, unresolved, &error);
    Release::read(target.with(values, target.profile.name, warnings)?, state, Scope::Pools, warnings)
}

/// Removes the unresolved values that `error` points at, or all if it points at none.
pub fn remove_placeholders(values: &mut Node, unresolved: &[Unresolved], error: &Error) {
    let is_same = |a: &Span, b: &Span| a.mark == b.mark && a.source.name == b.source.name;
    let is_blamed = |one: &&Unresolved| {
        error.0.iter().any(|found| found.span.as_ref().zip(one.span.as_ref()).is_some_and(|(a, b)| is_same(a, b)))
    };
    let mut texts: Vec<&str> =
        unresolved.iter().filter(is_blamed).filter_map(|one| one.placeholder.as_deref()).collect();
    if texts.is_empty() {
        texts = unresolved.iter().filter_map(|one| one.placeholder.as_deref()).collect();
    }
    let stays = |node: &Node| node.as_str().is_none_or(|text| !texts.contains(&text));
    values.walk_mut(&mut |node| match &mut node.value {
        Value::Map(map) => map.retain(|_, child| stays(child)),
        Value::List(items) => items.retain(stays),
        _ => {}
    });
}
