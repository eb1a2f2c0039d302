//! Releases' objects, as they would be applied.

use poolctl_base::diagnostic::{self, Result};
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, Objects, Rendered};

use super::patched;
use super::plan::{Recipe, Side};
use crate::render::profile::model::ProfileRelease;
use crate::render::profile::{self, Claim, Engine, Printer};

/// Validated releases, with what it takes to render them.
pub struct Loaded {
    pub releases: Vec<ProfileRelease>,
    pub state: State,
    pub engine: Engine,
}

impl Loaded {
    /// `releases` as one side of a plan, whoever owns their objects now. An object that is among
    /// `known` is not parsed again.
    pub fn side<'a>(
        &'a self,
        releases: &'a [ProfileRelease],
        known: &Objects,
        keep_names: bool,
        namespace: &str,
    ) -> Result<Side<'a>> {
        let render = |one| k8s::parse_beside(&release(&self.engine, one, &self.state, keep_names)?, &[known]);
        let objects = diagnostic::all(releases.iter().map(render))?.into_iter().flatten().collect();
        Ok(Side::new(Objects::new(objects), self.recipes(releases, keep_names), namespace))
    }

    pub fn recipes<'a>(&'a self, releases: &'a [ProfileRelease], keep_names: bool) -> Vec<Recipe<'a>> {
        releases.iter().map(|release| Recipe::of_profile(release, &self.engine, &self.state, keep_names)).collect()
    }

    /// One release's objects, unless another release owns them.
    pub fn render(&self, one: &ProfileRelease, keep_names: bool) -> Result<Vec<Rendered>> {
        profile::check_ownership(one, &self.state)?;
        release(&self.engine, one, &self.state, keep_names)
    }

    /// The objects of all the releases, of which no two may render the same one.
    pub fn render_all(&self, keep_names: bool) -> Result<Vec<Rendered>> {
        let mut rendered = diagnostic::all(self.releases.iter().map(|release| self.render(release, keep_names)))?;
        if rendered.len() == 1 {
            return Ok(rendered.swap_remove(0));
        }
        let claims: Vec<Claim> =
            self.releases.iter().zip(&rendered).map(|(release, objects)| Claim::new(release, objects)).collect();
        profile::check_claims(&claims)?;
        Ok(rendered.into_iter().flatten().collect())
    }
}

/// With `keep_names`, a template that means the same as its live one keeps the live name.
pub fn release(engine: &Engine, release: &ProfileRelease, state: &State, keep_names: bool) -> Result<Vec<Rendered>> {
    let printer = Printer::new(engine, release)?;
    let mut current = printer.current()?;
    if keep_names {
        let renamed = poolctl_planner::keep_names(k8s::parse_all(&current)?, state, release.namespace());
        current = renamed.into_iter().map(Rendered::from).collect();
    }
    patched::apply(printer.finish(current, state)?, &release.target.given)
}
