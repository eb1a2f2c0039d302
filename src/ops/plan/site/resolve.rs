//! Settling the name and the renderer of each release.

use poolctl_base::diagnostic::{Diagnostic, Warnings};

use super::Site;
use crate::ops::plan::unit::{self, Body, Unit};
use crate::render::chart;
use crate::render::profile::model::Target;
use crate::sources::charts::{NamedChart, Resolved, Resolver};
use crate::sources::disk::Disk;
use crate::sources::inventory::{Described, Id};

impl Site<'_> {
    pub(super) fn old_targets(
        &self,
        old: Vec<Unit<Described>>,
        new: &[Unit<Resolved>],
        warnings: &mut Warnings,
    ) -> Vec<Unit<Resolved>> {
        let resolver = match (&self.setting.old_disk, &self.request.from_chart) {
            (disk @ Disk::Revision(_), None) => Resolver { disk, charts: &self.setting.old_charts },
            _ => Resolver { disk: &Disk::Working, charts: &self.setting.charts },
        };
        let new_targets: Vec<&Resolved> = new.iter().filter_map(Unit::release).collect();
        unit::advance(old, warnings, |mut described, id, _, warnings| {
            // Values that name no release are taken for the new side's.
            match new_targets[..] {
                [Resolved::BuiltIn(only)] => described.overrides.assume(only),
                [Resolved::Charted(only)] => {
                    described.overrides.likely_cluster = Some(only.name.clone());
                    described.overrides.likely_namespace = Some(only.namespace.clone());
                }
                _ => {}
            }
            if let Some(chart) = &self.request.from_chart {
                described.chart = Some(NamedChart::argument(chart));
            }
            if let Some(profile) = &self.request.from_profile {
                described.overrides.profile = profile.as_str().into();
            }
            let target = match resolver.resolve(described, &mut Vec::new())? {
                Resolved::BuiltIn(target) => target,
                charted => return Ok(named(charted, id)),
            };
            if self.request.from_profile.is_none() && !self.input.overrides.profile.is_null() {
                warnings.extend(overridden_profile(&target));
            }
            Ok(named(Resolved::BuiltIn(target), id))
        })
    }
}

/// Parts the releases that a chart renders from every other unit.
pub(super) fn by_renderer(units: Vec<Unit<Resolved>>) -> (Vec<Unit<Target>>, Vec<Unit<chart::Release>>) {
    let (mut others, mut charted) = (Vec::new(), Vec::new());
    for mut unit in units {
        match std::mem::replace(&mut unit.body, Body::Opaque) {
            Body::Release(Resolved::Charted(release)) => charted.push(unit.with(Body::Release(*release))),
            Body::Release(Resolved::BuiltIn(target)) => others.push(unit.with(Body::Release(*target))),
            Body::Object(object) => others.push(unit.with(Body::Object(object))),
            Body::Opaque => others.push(unit.with(Body::Opaque)),
            Body::Failed(error) => others.push(unit.with(Body::Failed(error))),
        }
    }
    (others, charted)
}

pub(super) fn id_of(release: &Resolved) -> Id {
    match release {
        Resolved::BuiltIn(target) => {
            Id { namespace: target.namespace.value.clone(), name: target.release.value.clone() }
        }
        Resolved::Charted(release) => Id { namespace: release.namespace.clone(), name: release.name.clone() },
    }
}

/// `release`, with `id` set to the names that it has settled on.
pub(super) fn named(release: Resolved, id: &mut Id) -> Resolved {
    *id = id_of(&release);
    release
}

fn overridden_profile(target: &Target) -> Option<Diagnostic> {
    let declared = target.values.at("poolctl.profile");
    if declared.as_str()? == target.profile.name {
        return None;
    }
    let warning = Diagnostic::warning("--profile applies to the old side too, in place of this one");
    Some(warning.at(declared.span()).help("to plan a change of profile, pass --from-profile"))
}
