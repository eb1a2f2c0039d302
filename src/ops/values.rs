//! The merged values of each release, unvalidated.

use poolctl_base::diagnostic::{Result, Warnings};
use poolctl_base::yaml::Node;

use super::input::Input;
use crate::render::chart::ChartRelease;
use crate::sources::files;
use crate::sources::lookup::PerContext;

pub struct Request {
    pub input: Input,
    /// Fill in the chart's defaults.
    pub with_defaults: bool,
}

pub fn run(request: &Request, warnings: &mut Warnings) -> Result<Vec<Node>> {
    let input = &request.input;
    if request.with_defaults {
        let mut all = Vec::new();
        for management in input.management_clusters(warnings)? {
            all.extend(management.targets.built_in.iter().map(|target| Ok(target.all_values())));
            all.extend(management.targets.charted.iter().map(ChartRelease::all_values));
        }
        return all.into_iter().collect();
    }
    let inventory = input.inventory(&PerContext::new(&input.state), warnings)?;
    warnings.extend(inventory.warnings());
    let given = inventory.into_given()?;
    if given.is_empty() {
        return Err(files::no_release().into());
    }
    Ok(given.into_iter().map(|given| given.values).collect())
}
