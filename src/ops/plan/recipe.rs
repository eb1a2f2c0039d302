//! What the experiments of a plan need of a release.

use poolctl_base::yaml::Node;
use poolctl_chart::Cluster;
use poolctl_planner::k8s::state::State;

use crate::ops::charts::{ChartRender, SECOND_CHANCE};
use crate::ops::patched::Patched;
use crate::render::Renderer;
use crate::render::chart::ChartRenderer;
use crate::render::profile::model::ProfileRelease;
use crate::render::profile::{Engine, ProfileRenderer};

/// A chart's render, with the cluster that answered its lookups.
#[derive(Clone, Copy)]
pub struct Charted<'a> {
    pub render: &'a ChartRender,
    pub cluster: &'a dyn Cluster,
}

/// How one release of a side was rendered, so that it can be rendered again with other values.
pub struct Recipe<'a> {
    pub namespace: String,
    pub release: String,
    /// The names of the machine owners that it renders.
    pub owners: Vec<String>,
    /// The values as the user gave them.
    pub given: &'a Node,
    pub renderer: Box<dyn Renderer + 'a>,
    /// Its templates keep their live names where they mean the same.
    pub keeps_names: bool,
    /// What a profile made of the values. It renders a Cluster's worker pools, and nothing else of it.
    pub profile: Option<&'a ProfileRelease>,
    pub chart: Option<Charted<'a>>,
}

impl<'a> Recipe<'a> {
    pub fn of_profile(release: &'a ProfileRelease, engine: &'a Engine, state: &'a State, keeps_names: bool) -> Self {
        Self {
            namespace: release.namespace().to_owned(),
            release: release.name().to_owned(),
            owners: release.pools.iter().map(|pool| pool.object.clone()).collect(),
            given: &release.target.given.values,
            renderer: Box::new(Patched {
                inner: ProfileRenderer { engine, state, release },
                given: &release.target.given,
            }),
            keeps_names,
            profile: Some(release),
            chart: None,
        }
    }

    pub fn of_chart(render: &'a ChartRender, cluster: &'a dyn Cluster, keeps_names: bool) -> Self {
        let release = &render.release;
        Self {
            namespace: release.namespace.clone(),
            release: release.name.clone(),
            owners: poolctl_planner::owner_ids(render.latest(), &release.namespace)
                .into_iter()
                .map(|id| id.name)
                .collect(),
            given: &release.given.values,
            renderer: Box::new(ChartRenderer { release, cluster, chance: SECOND_CHANCE }),
            keeps_names,
            profile: None,
            chart: Some(Charted { render, cluster }),
        }
    }
}
