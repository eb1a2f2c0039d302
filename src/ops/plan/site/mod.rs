//! The plan of one management cluster.

mod build;
mod comparison;
mod resolve;

pub use build::Built;
use poolctl_base::diagnostic::{self, Result, Warnings};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{Object, Objects};
use resolve::{by_renderer, id_of, named};

use super::sides::Setting;
use super::unit::{self, Body, Unit};
use super::{Planned, Request, unchanged};
use crate::ops::charts;
use crate::ops::input::Input;
use crate::render::chart;
use crate::render::profile::model::Target;
use crate::render::profile::{self, Engine};
use crate::sources::charts::Lookups;
use crate::sources::files::manifest;
use crate::sources::inventory::{Id, Item};
use crate::sources::needs::Needs;

pub struct Site<'a> {
    pub request: &'a Request,
    pub setting: &'a Setting,
    /// The request's input, with this cluster's context.
    pub input: Input,
}

impl Site<'_> {
    pub fn plan(&self, old: Vec<Item>, new: Vec<Item>, warnings: &mut Warnings) -> Result<Planned> {
        let [mut old, mut new] = [old, new].map(|items| items.into_iter().map(Unit::from).collect::<Vec<_>>());
        let has_other_renderer = self.request.from_profile.is_some() || self.request.from_chart.is_some();
        if self.setting.is_fleet && self.setting.old_engine.is_none() && !has_other_renderer {
            unchanged::find_twins(&mut old, &mut new);
            old.retain(|unit| !unit.has_twin);
        }
        let new = unit::advance(new, warnings, |described, id, _, warnings| {
            Ok(named(self.input.resolve(described, &self.setting.charts, warnings)?, id))
        });
        self.check(&new)?;
        let old = self.old_targets(old, &new, warnings);
        self.check(&old)?;
        let to = self.request.to.as_deref().map(manifest).transpose()?;
        let namespace = match new.iter().chain(&old).find_map(Unit::release) {
            Some(release) => id_of(release).namespace,
            None => self.input.overrides.usual_namespace().to_owned(),
        };
        let ((old, old_charted), (new, new_charted)) = (by_renderer(old), by_renderer(new));
        let new = super::migration::migrate_all(&old, new, warnings);
        let charted: Vec<&chart::Release> = old_charted.iter().chain(&new_charted).filter_map(Unit::release).collect();
        let state = self.read_state(&old, &new, &charted, to.as_deref(), &namespace)?;
        let lookups = Lookups::new(&self.input.state, &state);

        let validate = |target, _: &mut Id, unresolved: &[_], warnings: &mut _| {
            unit::validate(target, unresolved, &state, warnings)
        };
        let mut new = unit::advance(new, warnings, validate);
        // The old values are history: their warnings cannot be acted on.
        let old = unit::advance(old, &mut Vec::new(), validate);
        // Live counts can give even an unchanged pool something to say.
        let must_plan_all = self.input.state.is_given() || !charted.is_empty();
        let aside = if must_plan_all { Vec::new() } else { unchanged::set_aside(&old, &mut new) };
        let (quiet, mut claims) = self.check_aside(aside, &state, &mut new);

        let mut new = self.build(new, &self.setting.engine, &state, None);
        new.extend(self.build_charted(new_charted, &lookups, &state));
        self.check(&new)?;
        claims.extend(new.iter().filter_map(Unit::release).map(|built| built.claim.clone()));
        profile::check_claims(&claims)?;
        let known = Objects::new(new.iter().flat_map(Unit::objects).cloned().collect());
        let mut old = self.build(old, self.old_engine(), &state, Some(&known));
        old.extend(self.build_charted(old_charted, &lookups, &state));
        self.check(&old)?;
        old.extend(new.iter().filter(|unit| unit.has_twin).cloned());

        let mut planned = self.compare(&old, &new, to, &lookups, &namespace, warnings)?;
        planned.plan.rows.extend(quiet);
        planned.plan.rows.sort_by(|a, b| a.id.cmp(&b.id));
        Ok(planned)
    }

    fn old_engine(&self) -> &Engine {
        self.setting.old_engine.as_ref().unwrap_or(&self.setting.engine)
    }

    /// Outside a fleet, a fault is the end of the plan.
    fn check<R>(&self, units: &[Unit<R>]) -> Result<()> {
        if self.setting.is_fleet {
            return Ok(());
        }
        diagnostic::none(units.iter().filter_map(Unit::error).flat_map(|error| error.0.clone()).collect())
    }

    fn read_state(
        &self,
        old: &[Unit<Target>],
        new: &[Unit<Target>],
        charted: &[&chart::Release],
        to: Option<&[Object]>,
        namespace: &str,
    ) -> Result<State> {
        self.input.state.read(|| {
            let mut needs = Needs::of(new.iter().chain(old).filter_map(Unit::release));
            let plain = new
                .iter()
                .chain(old)
                .filter_map(|unit| if let Body::Object(object) = &unit.body { Some(object) } else { None });
            charts::add_needs(&mut needs, charted.iter().copied(), &self.input.state);
            needs.add_objects(plain.chain(to.unwrap_or_default()), namespace);
            needs.for_plan()
        })
    }
}
