//! The snapshot step: all the objects of each side, and the gaps in them.

use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_planner::Form;
use poolctl_planner::k8s::{Object, Objects};

use super::{Old, Recipe, RenderedBy, Rendering, Renders, Request, Side, chance, gaps};
use crate::render::profile::Engine;
use crate::sources::inventory::Content;

pub fn snapshot<'a>(request: &Request, renders: &'a Renders, warnings: &mut Warnings) -> Result<Change<Side<'a>>> {
    let Renders { sides, checkouts, .. } = renders;
    let found = gaps::find(sides.as_ref(), request.has_old_inputs(), &renders.namespace, warnings);
    let mut new = side(request, renders, &sides.new, &checkouts.new.engine, found.stand_ins.new);
    new.snapshot.gaps = found.gaps;
    if request.stream.is_some() {
        // The stream is all that the release will hold, not only the pools that our values put in it.
        new.snapshot.pools_only.clear();
    }
    let mut old = match request.from {
        Old::State => live_side(request, renders, &new)?,
        _ => side(request, renders, &sides.old, &checkouts.old.engine, found.stand_ins.old),
    };
    if matches!(request.from, Old::Manifest(_)) {
        // The command that wrote it may have failed half way.
        (old.may_be_partial, old.is_blank) = (true, checkouts.old.is_blank);
    }
    old.may_be_partial &= !request.first_install;
    chance::settle(&old, &mut new);
    old.snapshot.check()?;
    new.snapshot.check()?;
    Ok(Change { old, new })
}

/// `stand_ins` are the objects of the other side that take the place of those that can't be seen on this one.
fn side<'a>(
    request: &Request,
    renders: &'a Renders,
    renderings: &'a [Rendering],
    engine: &'a Engine,
    stand_ins: Vec<Object>,
) -> Side<'a> {
    let (mut objects, mut recipes, mut releases) = (stand_ins, Vec::new(), Vec::new());
    for Rendering { declared, by, .. } in renderings {
        let release = Arc::new(declared.release.clone());
        for mut object in declared.objects().iter().cloned() {
            object.release = Some(release.clone());
            objects.push(object);
        }
        releases.push(release);
        recipes.extend(match by {
            RenderedBy::Profile(model) => Some(Recipe::of_profile(model, engine, &renders.state, request.keep_names)),
            RenderedBy::Chart(chart) => Some(Recipe::of_chart(chart, &renders.lookups, request.keep_names)),
            RenderedBy::Nothing | RenderedBy::Waiting(_) => None,
        });
    }
    let mut side = Side::new(Objects::new(objects), recipes, &renders.namespace);
    side.snapshot.releases = releases;
    side
}

/// The running cluster, as far as applying `new` would touch it.
fn live_side<'a>(request: &Request, renders: &Renders, new: &Side<'_>) -> Result<Side<'a>> {
    let (input, state) = (&request.input, &renders.state);
    let declared = || renders.sides.new.iter().map(|rendering| &rendering.declared);
    let is_placed = renders.sides.new.iter().filter_map(Rendering::profile).any(|release| !release.target.unplaced);
    let has_manifest =
        declared().any(|one| one.release.form == Form::Objects) || (request.stream.is_some() && !is_placed);
    if has_manifest && input.overrides.named_namespace().is_none() {
        new.check_placed(state)?;
    }
    // What could not be seen may hold any pool that is live.
    let hides_pools = declared()
        .any(|one| one.error().is_some() || (one.is_helm_release() && matches!(one.content, Content::Unread)));
    let selection = input.fleet_selection();
    let is_part = request.is_partial || request.to.is_some() || selection.release.or(selection.namespace).is_some();
    if input.config.is_some() && !is_part && !hides_pools {
        return Ok(Side::live_fleet(state, new));
    }
    Ok(Side::live(state, new, input.release()))
}
