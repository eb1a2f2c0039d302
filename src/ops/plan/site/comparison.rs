//! Making the two sides of what was rendered, and comparing them.

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::source::SourceKind;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{Object, Objects};

use super::Site;
use super::build::{Built, Renderer};
use crate::ops::compare::{self, Recipe, Side};
use crate::ops::plan::unit::{Body, Unit};
use crate::ops::plan::{Old, Planned, gaps};
use crate::render::profile::Engine;
use crate::sources::charts::Lookups;
use crate::sources::disk::Disk;

impl Site<'_> {
    pub(super) fn compare(
        &self,
        old_units: &[Unit<Built>],
        new_units: &[Unit<Built>],
        to: Option<Vec<Object>>,
        lookups: &Lookups<'_>,
        namespace: &str,
        warnings: &mut Warnings,
    ) -> Result<Planned> {
        let state = lookups.state;
        let has_old_inputs = !matches!(self.request.from, Old::State | Old::Manifest(_));
        let found = gaps::find(has_old_inputs.then_some(old_units), new_units, namespace, warnings);
        let more = [to.unwrap_or_default(), found.new_stand_ins].concat();
        let mut new = self.side(new_units, more, &self.setting.engine, lookups, namespace);
        new.snapshot.gaps = found.gaps;
        let mut old = match &self.request.from {
            Old::State => self.live_side(new_units, &new, state)?,
            Old::Manifest(path) => Side::old_manifest(&Disk::Working.source(path, SourceKind::Objects)?, namespace)?,
            _ => self.side(old_units, found.old_stand_ins, self.old_engine(), lookups, namespace),
        };
        if self.request.first_install {
            old.trust();
        }
        compare::settle_chance(&old, &mut new);
        old.snapshot.check()?;
        new.snapshot.check()?;
        let plan = compare::compare(&old, &new, state);
        Ok(Planned { plan, is_broken: found.is_broken })
    }

    /// The objects of `units`, and `more` that no unit makes.
    fn side<'a>(
        &self,
        units: &'a [Unit<Built>],
        more: Vec<Object>,
        engine: &'a Engine,
        lookups: &'a Lookups<'_>,
        namespace: &str,
    ) -> Side<'a> {
        let state = lookups.state;
        let keep_names = self.request.keep_names;
        let (mut objects, mut plain, mut recipes) = (Vec::new(), more, Vec::new());
        for unit in units {
            match &unit.body {
                Body::Release(built) => {
                    objects.extend(built.objects.iter().cloned());
                    recipes.push(match &built.renderer {
                        Renderer::Profile(release) => Recipe::of_profile(release, engine, state, keep_names),
                        Renderer::Chart(draft) => Recipe::of_chart(draft, lookups, keep_names),
                    });
                }
                _ => plain.extend(unit.objects().iter().cloned()),
            }
        }
        objects.extend(if keep_names { poolctl_planner::keep_names(plain, state, namespace) } else { plain });
        let mut side = Side::new(Objects::new(objects), recipes, namespace);
        for unit in units {
            let Some(pruner) = unit.pruner else { continue };
            side.snapshot.pruners.extend(unit.objects().iter().map(|object| (object.key_in(namespace), pruner)));
        }
        side
    }

    fn live_side<'a>(&self, units: &[Unit<Built>], new: &Side<'_>, state: &State) -> Result<Side<'a>> {
        let is_plain = |unit: &Unit<Built>| matches!(unit.body, Body::Object(_));
        if self.request.to.is_some() || units.iter().any(is_plain) {
            new.check_placed(state, self.input.overrides.named_namespace())?;
        }
        // What could not be seen may hold any pool that is live.
        let hides_pools =
            |unit: &Unit<Built>| unit.error().is_some() || (unit.is_named() && matches!(unit.body, Body::Opaque));
        let selection = self.input.fleet_selection();
        let is_part =
            self.request.is_partial || self.request.to.is_some() || selection.release.or(selection.namespace).is_some();
        if self.input.config.is_some() && !is_part && !units.iter().any(hides_pools) {
            return Ok(Side::live_fleet(state, new));
        }
        Ok(Side::live(state, new, self.input.release()))
    }
}
