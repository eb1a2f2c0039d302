//! The snapshot step: all the objects of each side, and the gaps in them.

use std::sync::Arc;

use poolctl_base::change::Change;
use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_planner::k8s::Objects;
use poolctl_planner::{Form, Gap, Origin, OwnerId, Release, Snapshot};

use super::coverage::Auditor;
use super::render::cluster_for;
use super::{Old, Recipe, RenderedBy, Rendering, Renders, Request, Side, chance, gaps};
use crate::render::profile::Engine;
use crate::sources::inventory::{Content, Declared};

pub fn snapshot<'a>(request: &Request, renders: &'a Renders, warnings: &mut Warnings) -> Result<Change<Side<'a>>> {
    let Renders { sides, checkouts, .. } = renders;
    let found = gaps::find(request, renders, warnings);
    let releases = &renders.whole.releases;
    let mut new = side(request, renders, &sides.new, &checkouts.new.engine, &found.stand_ins.new, &releases.new);
    if request.stream.is_some() {
        // The stream is all that the release will hold, not only the pools that our values put in it.
        new.snapshot.pools_only.clear();
    }
    let mut old = match request.from {
        Old::State => live_side(request, renders, &new)?,
        _ => side(request, renders, &sides.old, &checkouts.old.engine, &found.stand_ins.old, &releases.old),
    };
    if matches!(request.from, Old::Manifest(_)) {
        // The command that wrote it may have failed half way.
        (old.may_be_partial, old.is_blank) = (true, checkouts.old.is_blank);
    }
    old.may_be_partial &= !request.first_install;
    chance::settle(&old, &mut new);
    new.snapshot.leave_ignored_fields(&old.snapshot);
    old.snapshot.check()?;
    new.snapshot.check()?;

    let snapshots = Change { old: &old.snapshot, new: &new.snapshot };
    let Auditor { covered, gaps, is_broken, .. } = Auditor::audit(request, renders, snapshots, found.gaps);
    (new.covered, new.snapshot.gaps, new.is_broken) = (covered, gaps, is_broken);
    if renders.is_beyond_state && matches!(request.from, Old::State) {
        new.snapshot.gaps.extend(beyond_state(&new.snapshot));
    }
    Ok(Change { old, new })
}

/// `stand_ins` are the releases of the other side that take the place of those that can't be seen on this one.
fn side<'a>(
    request: &Request,
    renders: &'a Renders,
    renderings: &'a [Rendering],
    engine: &'a Engine,
    stand_ins: &[&Rendering],
    all: &[Arc<Release>],
) -> Side<'a> {
    let (mut objects, mut releases) = (Vec::new(), Vec::new());
    for Rendering { declared, .. } in stand_ins.iter().copied().chain(renderings) {
        let release = Arc::new(declared.release.clone());
        for mut object in declared.objects().iter().cloned() {
            object.release = Some(release.clone());
            objects.push(object);
        }
        releases.push(release);
    }
    // Of two releases of one resource the later counts, so the real ones come after the stand-ins.
    releases.truncate(stand_ins.len());
    releases.extend(all.iter().cloned());
    let mut recipes = Vec::new();
    for Rendering { declared, by, .. } in renderings {
        recipes.extend(match by {
            RenderedBy::Profile(model) => Some(Recipe::of_profile(model, engine, &renders.state, request.keep_names)),
            RenderedBy::Chart(chart) => {
                Some(Recipe::of_chart(chart, cluster_for(&declared.release, &renders.lookups), request.keep_names))
            }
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
    let has_manifest = declared().any(|one| one.release.form == Form::Objects && !one.objects().is_empty())
        || (request.stream.is_some() && !is_placed);
    if has_manifest && input.overrides.named_namespace().is_none() {
        new.check_placed(state)?;
    }
    // What could not be seen may hold any pool that is live.
    let hides_pools = declared()
        .any(|one| one.error().is_some() || (one.is_helm_release() && matches!(one.content, Content::Unread)));
    let selection = input.fleet_selection();
    let is_part = request.is_partial || request.to.is_some() || selection.release.or(selection.namespace).is_some();
    let mut live = if input.config.is_some() && !is_part && !hides_pools {
        Side::live_fleet(state, new)
    } else {
        Side::live(state, new, input.release())
    };
    if let (Origin::Live(reach), false) = (&mut live.snapshot.origin, is_part) {
        let is_whole =
            |one: &&Declared| one.release.deployer.resource().is_some() && matches!(one.content, Content::Objects(_));
        declared().filter(is_whole).for_each(|one| reach.add_deployer(Arc::new(one.release.clone())));
    }
    Ok(live)
}

/// The owners of a cluster that the state is not of would all pass for new.
fn beyond_state(new: &Snapshot) -> Vec<Gap> {
    let gap = |id: OwnerId| Gap {
        namespace: id.namespace,
        release: id.name.clone(),
        owners: vec![id.name],
        what: "it goes to another cluster than the state is of".to_owned(),
        remedy: "plan it with --from-ref, or by its name with that cluster's --context".to_owned(),
        fingerprint: String::new(),
    };
    poolctl_planner::owner_ids(&new.objects, &new.namespace).into_iter().map(gap).collect()
}
