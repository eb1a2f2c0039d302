//! A built-in profile as a [`Renderer`].

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::{FieldPath, Node, Segment};
use poolctl_planner::k8s::Rendered;
use poolctl_planner::k8s::state::State;

use super::model::{ProfileRelease, Scope, Target};
use super::{Engine, Printer};
use crate::render::profile::BuiltInChart;
use crate::render::{Declaration, Label, Renderer};

const FALLBACK: &str = "the values name no group, so the chart's default md0 returns";

/// Renders the pools of `release` anew, with other values.
pub struct ProfileRenderer<'a> {
    pub engine: &'a Engine,
    pub state: &'a State,
    pub release: &'a ProfileRelease,
}

impl ProfileRenderer<'_> {
    fn target(&self, values: &Node) -> Result<Target> {
        let target = &self.release.target;
        target.with(values.clone(), target.profile.name, &mut Vec::new())
    }
}

impl Renderer for ProfileRenderer<'_> {
    fn label(&self) -> Label {
        Label { key: "profile", name: self.release.target.profile.name.to_owned() }
    }

    fn complete(&self, given: &Node) -> Node {
        self.target(given).map_or_else(|_| given.clone(), |target| target.values)
    }

    fn render(&self, values: &Node) -> Result<Vec<Rendered>> {
        let release = ProfileRelease::read(self.target(values)?, self.state, Scope::Pools, &mut Vec::new())?;
        Printer::new(self.engine, &release)?.current()
    }

    fn declarations(&self, _: &Node, owners: &[&str]) -> Vec<Option<Declaration>> {
        let ProfileRelease { cluster, target, .. } = self.release;
        let declaration = |owner: &&str| {
            let name = owner.strip_prefix(cluster)?.strip_prefix('-')?.to_owned();
            let path = match target.chart {
                BuiltInChart::Cluster => FieldPath::of("nodeGroups").with(Segment::Key(name.clone())),
                BuiltInChart::Pool => FieldPath::of("cluster"),
            };
            Some(Declaration { path, name, note: target.has_fallback_groups.then_some(FALLBACK) })
        };
        owners.iter().map(declaration).collect()
    }
}
