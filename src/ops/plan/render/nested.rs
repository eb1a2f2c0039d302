//! Releases that a chart or a manifest holds: its own HelmReleases and Applications go back to discovery.

use std::collections::HashMap;

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::limits;
use poolctl_base::source::SourceKind;
use poolctl_base::yaml::{Node, Origin};
use poolctl_planner::Form;
use poolctl_planner::k8s::Object;

use super::{Rendering, Request, each};
use crate::ops::charts::ChartRender;
use crate::sources::gitops::kinds;
use crate::sources::inventory::{Content, Declared, Inventory};

/// Starts each release of `side`, and then those that these hold. Of `passed_over`, only what they hold is wanted.
pub fn start_all(
    request: &Request,
    side: &mut Vec<Rendering>,
    mut passed_over: Vec<Declared>,
    warnings: &mut Warnings,
    start: impl Fn(&mut Rendering, &mut Warnings) -> Result<()> + Sync,
) {
    let mut round = std::mem::take(side);
    for depth in 0.. {
        let wanted = round.len();
        round.extend(passed_over.drain(..).map(Rendering::from));
        each(&mut round, warnings, &start);
        let mut held = Inventory::default();
        for rendering in &mut round {
            match held_by(rendering, depth) {
                Ok(releases) => held.releases.extend(releases),
                Err(error) => {
                    (rendering.declared.content, rendering.by) = (Content::Failed(error), super::RenderedBy::Nothing)
                }
            }
        }
        // What was passed over stays as a release without objects, since it deploys the resources of others.
        for rendering in &mut round[wanted..] {
            *rendering =
                Declared::new(rendering.declared.release.clone(), Vec::new(), Content::Objects(Vec::new())).into();
        }
        side.append(&mut round);
        if held.has_trails() {
            held.select(request.input.fleet_selection());
        }
        if held.releases.is_empty() && held.passed_over.is_empty() {
            return;
        }
        (round, passed_over) = (held.releases.into_iter().map(Rendering::from).collect(), held.passed_over);
    }
}

fn held_by(rendering: &Rendering, depth: usize) -> Result<Vec<Declared>> {
    let declared = &rendering.declared;
    // Discovery has followed the resources of a folder already.
    let is_manifest = declared.release.form == Form::Objects
        && declared.trail.is_empty()
        && declared.release.deployer.resource().is_none();
    let has_resources = declared.objects().iter().any(|object| kinds::deploys(object.group_kind()));
    let Some(reader) =
        declared.reader.as_ref().filter(|_| has_resources && (is_manifest || rendering.chart().is_some()))
    else {
        return Ok(Vec::new());
    };
    if depth >= limits::RELEASE_DEPTH {
        let problem = format!("releases hold each other past the limit of {} levels", limits::RELEASE_DEPTH);
        return Err(Diagnostic::error(problem).into());
    }
    let objects = match rendering.chart() {
        Some(chart) => located(declared.objects(), chart),
        None => declared.objects().to_vec(),
    };
    // An app of apps may render its own Application.
    let ancestors: Vec<_> = declared.release.resources().map(|resource| resource.key_in("")).collect();
    let objects: Vec<Object> = objects.into_iter().filter(|object| !ancestors.contains(&object.key_in(""))).collect();
    reader.read_rendered(declared, &objects)
}

/// The resources among a chart's `objects`, each value located where a person wrote it: in the release's values if just one
/// of those is the same, and otherwise in the template.
fn located(objects: &[Object], chart: &ChartRender) -> Vec<Object> {
    let mut written: HashMap<String, Vec<Origin>> = HashMap::new();
    for values in [&chart.release.given.values, chart.release.chart.defaults()] {
        let mut own: HashMap<String, Vec<Origin>> = HashMap::new();
        values.clone().walk_mut(&mut |node| {
            if let (Some(text), Some(origin)) = (node.as_str(), &node.origin) {
                own.entry(text.to_owned()).or_default().push(origin.clone());
            }
        });
        for (text, origins) in own {
            written.entry(text).or_insert(origins);
        }
    }
    let documents = chart.documents();
    let locate = |object: &Object| {
        let document = documents.get(&object.key_in("")).filter(|document| *document.text() == *object.text);
        let mut data = object.data().clone();
        data.walk_mut(&mut |node: &mut Node| {
            let origins = node.as_str().and_then(|text| written.get(text)).map_or(&[][..], Vec::as_slice);
            let of_secret = origins.iter().find(|origin| origin.source.kind == SourceKind::Secret);
            let in_template = document.zip(node.span()).and_then(|(document, span)| {
                document.printed.writer_of(document.range.start + span.mark.start as usize)
            });
            let in_template = in_template.map(|span| Origin { source: span.source, value: span.mark, key: span.mark });
            node.origin = of_secret
                .or(origins.first().filter(|_| origins.len() == 1))
                .cloned()
                .or(in_template)
                .or(node.origin.take());
        });
        let mut located = Object::parsed(data, "");
        located.namespace.clone_from(&object.namespace);
        located
    };
    objects
        .iter()
        .filter(|object| kinds::deploys(object.group_kind()) || kinds::supports(object.group_kind()))
        .map(locate)
        .collect()
}
