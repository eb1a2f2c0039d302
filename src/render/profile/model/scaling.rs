//! How many machines a pool has, and how fast it rolls.

use serde::Serialize;

use super::input::group::Group;
use super::input::scalars::Count;
use super::reader::{At, Place, Reader};

/// A pool's replicas and rollout strategy.
#[derive(Clone, Debug, Serialize)]
pub struct Scaling {
    /// Between `min` and `max`; otherwise both are the fixed count.
    pub autoscaled: bool,
    pub min: Count,
    pub max: Count,
    /// `spec.replicas`. Without it the autoscaler's count survives an apply.
    pub replicas: Option<Count>,
    /// These two are YAML: a count or a quoted percentage.
    pub surge: String,
    pub unavailable: String,
}

impl Scaling {
    pub fn read(group: &Group, place: &Place, reader: &mut Reader<'_>) -> Option<Self> {
        if reader.any_failed(place, &["minReplicas", "maxReplicas", "replicas"]) {
            return None;
        }
        let usual = &reader.profile.pools;
        let fixed = fixed_count(group, reader);
        let (min, max) = match &fixed {
            Some(count) => (count.clone(), count.clone()),
            None => (group.min_replicas.as_deref().cloned().unwrap_or(0.into()), maximum(group, place, reader)?),
        };
        if min.number > max.number {
            let place = written_bounds(group).next().map_or(place, |bound| &bound.place);
            let error = place.error(format!("minReplicas ({}) is above maxReplicas ({})", min.number, max.number));
            return reader.report(error.help("lower the first or raise the second"));
        }

        let surge = match (&group.max_surge, usual.max_surge) {
            (Some(given), _) => given.to_yaml(),
            (None, Some(usual)) => usual.to_string(),
            (None, None) => max.text.clone(),
        };
        let unavailable = match &group.max_unavailable {
            Some(given) => given.to_yaml(),
            None => usual.max_unavailable.to_string(),
        };
        if is_zero(&surge) && is_zero(&unavailable) {
            let place = group.max_surge.as_ref().map_or(place, |surge| &surge.place);
            let error = place.error("maxSurge and maxUnavailable are both zero");
            return reader.report(error.help("a roll needs room: raise one of them"));
        }
        let autoscaled = fixed.is_none();
        let replicas = fixed.or(usual.initial_replicas.map(Count::from));
        Some(Self { autoscaled, min, max, replicas, surge, unavailable })
    }
}

/// The bounds that the user wrote, as opposed to defaults.
fn written_bounds(group: &Group) -> impl Iterator<Item = &At<Count>> {
    [&group.min_replicas, &group.max_replicas].into_iter().flatten().filter(|bound| bound.is_given())
}

/// The number of machines, unless the group is autoscaled.
fn fixed_count(group: &Group, reader: &mut Reader<'_>) -> Option<Count> {
    let Some(count) = &group.replicas else {
        let has_bounds = written_bounds(group).next().is_some();
        return if has_bounds { None } else { reader.profile.pools.replicas.map(Count::from) };
    };
    // The chart's schema requires the bounds, so bounds that agree with the count are no fault.
    if let Some(bound) = written_bounds(group).find(|bound| bound.number != count.number) {
        let warning = bound.place.warning("replicas is set, so minReplicas and maxReplicas are ignored");
        reader.note(warning.help("keep replicas for a fixed size, or the bounds for autoscaling"));
    }
    Some(count.value.clone())
}

fn maximum(group: &Group, place: &Place, reader: &mut Reader<'_>) -> Option<Count> {
    let usual = reader.profile.defaults.group.get("maxReplicas").as_i64();
    if let (None, Some(usual)) = (&group.max_replicas, usual) {
        return Some(Count::from(usual as u32));
    }
    reader.require(&group.max_replicas, place, "maxReplicas").map(|max| max.value.clone())
}

/// Whether a count or a quoted percentage is zero.
fn is_zero(share: &str) -> bool {
    share.trim_matches(['"', '%', '0']).is_empty()
}
