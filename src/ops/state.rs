//! Saving what is read from a cluster, for use without it.

use poolctl_base::diagnostic::{Diagnostic, Result, Warnings};
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{CLUSTER, MACHINE, Object};
use poolctl_planner::{meaning, saved};

use super::input::Input;
use super::plan::{self, Old, Request};
use crate::sources::needs::Needs;

/// A `List` of the live objects that `input`'s releases need, with only a digest of each secret.
pub fn run(input: &Input, warnings: &mut Warnings) -> Result<Node> {
    let salt = getrandom::u64().map_err(|error| Diagnostic::error(format!("cannot draw a salt: {error}")))?;
    let is_repository = input.config.is_some() || !input.values.folders.is_empty();
    let objects = if is_repository { of_repository(input, warnings)? } else { of_values(input, warnings)? };
    let objects: Vec<Object> = objects.into_iter().map(meaning::without_item_keys).collect();
    let items = saved::without_secrets(&objects, format!("{salt:016x}"));
    Ok(Node::from_entries([("apiVersion", "v1".into()), ("kind", "List".into()), ("items", items.into())]))
}

fn of_repository(input: &Input, warnings: &mut Warnings) -> Result<Vec<Object>> {
    let mut request = Request::new(input.clone(), Old::Nothing);
    request.input.state.live = true;
    request.more_needs = |needs| needs.with(MACHINE).with(CLUSTER).for_plan();
    let mut discovered = plan::discover(&request, warnings)?;
    let (Some(only), None) = (discovered.pop(), discovered.pop()) else {
        let error = Diagnostic::error("a state file is of one cluster, and the releases name several contexts");
        return Err(error.help("choose one with --context").into());
    };
    Ok(plan::render(&request, only, warnings)?.state.objects.into_list())
}

fn of_values(input: &Input, warnings: &mut Warnings) -> Result<Vec<Object>> {
    let targets = input.targets(warnings)?;
    if targets.iter().any(|target| target.unplaced) {
        let warning = Diagnostic::warning("no namespace was given, so this is the state of \"default\"");
        warnings.push(warning.help("pass -n NAMESPACE"));
    }
    let mut needs = Needs::of(&targets).with(MACHINE).with(CLUSTER).for_plan();
    // Without values, the state should serve any release of the namespace.
    needs.all_registry_secrets = !input.values.is_given();
    needs.fetch(&input.state)
}
