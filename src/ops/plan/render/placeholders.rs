//! Rendering values of which some are unresolved. Where the text that stands for one is not valid in its place, the
//! default stands in, so that the rest can be planned.

use poolctl_base::diagnostic::{Error, Result, Warnings};
use poolctl_base::source::Span;
use poolctl_base::text;
use poolctl_base::yaml::{self, FieldPath, Node, Value};
use poolctl_chart::Cluster;
use poolctl_planner::k8s::state::State;

use crate::ops::charts::ChartRender;
use crate::render::chart::ChartRelease;
use crate::render::profile::model::{ProfileRelease, Scope, Target, reader};
use crate::values::Unresolved;

pub fn render(mut release: ChartRelease, unresolved: &[Unresolved], cluster: &dyn Cluster) -> Result<ChartRender> {
    match ChartRender::new(release.clone(), cluster) {
        Err(error) if unresolved.iter().any(|one| one.placeholder.is_some()) => {
            remove_placeholders(&mut release.given.values, unresolved, &error);
            ChartRender::new(release, cluster)
        }
        rendered => rendered,
    }
}

pub fn validate(
    target: Target,
    unresolved: &[Unresolved],
    state: &State,
    warnings: &mut Warnings,
) -> Result<ProfileRelease> {
    if unresolved.iter().all(|one| one.placeholder.is_none()) {
        return ProfileRelease::read(target, state, Scope::Pools, warnings);
    }
    let mut first_warnings = Vec::new();
    let error = match ProfileRelease::read(target.clone(), state, Scope::Pools, &mut first_warnings) {
        Err(error) => error,
        valid => {
            warnings.append(&mut first_warnings);
            return valid;
        }
    };
    let mut values = target.given.values.clone();
    remove_placeholders(&mut values, unresolved, &error);
    ProfileRelease::read(target.with(values, target.profile.name, warnings)?, state, Scope::Pools, warnings)
}

/// Removes the unresolved values that `error` points at, or all if it points at none.
fn remove_placeholders(values: &mut Node, unresolved: &[Unresolved], error: &Error) {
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

/// The keys that `warnings` say the profile does not know. The chart that the values are for may well read them.
pub fn unread_keys(target: &Target, warnings: &Warnings) -> Vec<Unresolved> {
    let values = &target.given.values;
    let unread = |key: &String| {
        let value = Some(FieldPath::of(key).get(values)).filter(|value| !value.is_null()).unwrap_or(values);
        let what = format!("the key {}, which the profile {} does not read,", text::brief(key), target.profile.name);
        let unresolved = Unresolved::new(what, yaml::inline(&value.clone().sorted())).at(value).quiet();
        unresolved.help("name the chart that these values are for; if it is the profile, pass --profile")
    };
    warnings
        .iter()
        .filter(|warning| reader::is_about_unknown_key(warning))
        .filter_map(|warning| warning.key.as_ref())
        .map(unread)
        .collect()
}
