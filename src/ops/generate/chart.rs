//! What `generate` writes of a chart's render.

use poolctl_base::diagnostic::{self, Diagnostic, Result};
use poolctl_base::text;
use poolctl_planner::k8s::{Object, Rendered};

use crate::ops::charts::ChartRender;

/// The release's resources, less those that `excluded` matches as `Kind/name`. One that depends on chance is refused:
/// its file would never be up to date, and would hold a password that anyone can work out.
pub fn resources(render: &ChartRender, excluded: &[String]) -> Result<Vec<Rendered>> {
    let patterns: Vec<glob::Pattern> = excluded.iter().filter_map(|pattern| glob::Pattern::new(pattern).ok()).collect();
    let is_wanted = |object: &&Object| {
        let title = format!("{}/{}", object.kind, object.name);
        !patterns.iter().any(|pattern| pattern.matches(&title))
    };
    let wanted: Vec<&Object> = render.objects.iter().filter(is_wanted).collect();
    let is_steady = |object: &Object| {
        render.second.as_ref().is_none_or(|second| second.iter().any(|other| other.text == object.text))
    };
    let unsteady = wanted.iter().filter(|object| !is_steady(object));
    diagnostic::none(unsteady.map(|object| refusal(render, object)).collect())?;
    Ok(wanted.into_iter().cloned().map(Rendered::from).collect())
}

fn refusal(render: &ChartRender, object: &Object) -> Diagnostic {
    let draw = render.draw_for(object.file.as_deref().unwrap_or_default());
    let function = draw.map_or("chance", |draw| draw.function);
    let has_steady_name = render.latest().counterpart(object, "").is_some();
    let pattern = if has_steady_name { object.title() } else { format!("{}/*", text::brief(&object.kind)) };
    Diagnostic::error(format!("{} differs at each render, as it depends on {function}", object.title()))
        .at(draw.map(|draw| draw.span.clone()))
        .help(format!("leave it out with `exclude: [{pattern}]` in poolctl.yaml, or fix the value in the values"))
}
