//! A chart's render for comparing or keeping. Random functions and the clock give fixed values here, so that two
//! renders can be compared.

use std::collections::{BTreeSet, HashMap};

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::FieldPath;
use poolctl_chart::{Chance, Cluster, Document, Draw, Output};
use poolctl_planner::k8s::{self, Object, ObjectKey, Objects, Rendered};

use super::patched;
use crate::render::chart::{self, ChartRelease};
use crate::render::profile::Claim;
use crate::render::secrets::SecretValues;

/// Two sets of stand-ins for chance and the clock. The instants differ in every part, from the year to the second.
pub const FIRST_CHANCE: Chance = Chance::Seeded { seed: 2, instant: 981_173_106 };
pub const SECOND_CHANCE: Chance = Chance::Seeded { seed: 3, instant: 1_700_000_000 };

/// What a chart renders for one release. If it calls a random function or the clock, it is rendered a second time with
/// other values for those, and what differs then depends on them.
#[derive(Clone)]
pub struct ChartRender {
    pub release: ChartRelease,
    /// The first render, which knows the line that wrote each byte.
    pub output: Output,
    /// Its resources. Hooks come and go with an upgrade, and are no part of a release.
    pub objects: Objects,
    pub second: Option<Objects>,
}

impl ChartRender {
    pub fn new(release: ChartRelease, cluster: &dyn Cluster) -> Result<Self> {
        let output = release.render_traced(cluster, FIRST_CHANCE)?;
        let objects = objects(&release, &output, &[])?;
        let second = match output.calls.draws.is_empty() {
            true => None,
            false => Some(self::objects(&release, &release.render(cluster, SECOND_CHANCE)?, &[&objects])?),
        };
        Ok(Self { release, output, objects, second })
    }

    /// The objects of the second render, which is the first again if nothing depends on chance.
    pub fn latest(&self) -> &Objects {
        self.second.as_ref().unwrap_or(&self.objects)
    }

    /// The secrets among its values, and all that the chart has made of them. This may render it several times more.
    pub fn secrets(&self, cluster: &dyn Cluster) -> SecretValues {
        let release = &self.release;
        let mut secrets = SecretValues::of(&release.given.values);
        for chance in [FIRST_CHANCE].into_iter().chain(self.second.as_ref().map(|_| SECOND_CHANCE)) {
            secrets.add_render(&release.chart, &release.given.values, &release.install(cluster, chance));
        }
        secrets
    }

    /// Whether a field differs between the two renders. `key` may be of either.
    pub fn is_by_chance(&self, key: &ObjectKey, field: &FieldPath) -> bool {
        let value = |objects| find(objects, key).map(|object| field.get(object.data()));
        value(&self.objects) != value(self.latest())
    }

    /// The call for chance that most likely feeds an object of the template `path`.
    pub fn draw_for(&self, path: &str) -> Option<&Draw> {
        let draws = &self.output.calls.draws;
        draws.iter().find(|draw| draw.template == path).or(draws.first())
    }

    pub fn claim(&self) -> Claim {
        let ChartRelease { namespace, name, .. } = &self.release;
        let keys: BTreeSet<ObjectKey> = self.objects.iter().map(|object| object.key_in(namespace)).collect();
        Claim::of_keys(format!("{namespace}/{name}"), keys.into_iter().collect())
    }

    /// The document of each object of the first render.
    pub fn documents(&self) -> HashMap<ObjectKey, &Document> {
        self.output.resources().map(|document| (document.key.clone(), document)).collect()
    }
}

pub fn find<'a>(objects: &'a Objects, key: &ObjectKey) -> Option<&'a Object> {
    objects.find(key.group_kind(), &key.namespace, &key.name)
}

/// The resources, after the patches of a HelmRelease.
pub fn resources(release: &ChartRelease, output: &Output) -> Result<Vec<Rendered>> {
    patched::apply(output.resources().map(chart::rendered).collect(), &release.given)
}

/// The resources, parsed. Those that name no namespace are in the release's, as Helm installs them.
pub fn objects(release: &ChartRelease, output: &Output, known: &[&Objects]) -> Result<Objects> {
    Ok(Objects::new(k8s::parse_beside(&resources(release, output)?, known)?))
}
