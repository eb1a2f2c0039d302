//! A checked release to objects. The code names every object, and a template prints it.

mod around;
mod kept;
mod pool;

pub use kept::check_ownership;
use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::Result;
use poolctl_planner::k8s::state::State;
use poolctl_planner::k8s::{self, GroupKind, ObjectKey, Rendered, names};
use rayon::prelude::*;

use super::catalog::{BootstrapKind, Profile};
use super::claims::{Claim, check_claims};
use super::engine::Engine;
use super::model::{Pool, ProfileRelease, provider};
use crate::render::profile::BuiltInChart;

/// The chart's files, as `# Source:` lines and `--show-only` name them.
struct Files {
    objects: &'static str,
    jobs: &'static str,
}

const CLUSTER_FILES: Files =
    Files { objects: "kubernetes/templates/cluster.yaml", jobs: "kubernetes/templates/talos/talos-reconcile-job.yaml" };
const POOL_FILES: Files = Files {
    objects: "kubernetes-nodes/templates/nodegroup.yaml",
    jobs: "kubernetes-nodes/templates/talos-reconcile-job.yaml",
};

const RBAC: &str = "rbac.authorization.k8s.io";
const ROLE: GroupKind<'_> = GroupKind::new(RBAC, "Role");
const ROLE_BINDING: GroupKind<'_> = GroupKind::new(RBAC, "RoleBinding");

/// Fewer pools than this are rendered before threads could start.
const PARALLEL_FROM: usize = 24;
const POOLS_A_TASK: usize = 8;

/// A machine or bootstrap template, as references name it.
#[derive(serde::Serialize)]
struct Template<'a> {
    group: &'a str,
    api_version: String,
    kind: &'a str,
    name: String,
}

impl<'a> Template<'a> {
    fn new(kind: GroupKind<'a>, version: &str, name: String) -> Self {
        Self { group: kind.group, api_version: format!("{}/{version}", kind.group), kind: kind.kind, name }
    }
}

/// Renders the parts of one release.
pub struct Printer<'a> {
    engine: &'a Engine,
    release: &'a ProfileRelease,
    profile: &'static Profile,
    files: &'static Files,
    /// What every template gets as `release`.
    context: Value,
}

impl<'a> Printer<'a> {
    pub fn new(engine: &'a Engine, release: &'a ProfileRelease) -> Result<Self> {
        let target = &release.target;
        let profile = target.profile;
        let (labels, reconcile_script) = match profile.bootstrap.kind {
            BootstrapKind::Talos => (job_labels(engine, release)?, engine.script("talos/reconcile.sh", 10)),
            BootstrapKind::Kubeadm => (String::new(), String::new()),
        };
        let context = context! {
            name => release.name(),
            namespace => release.namespace(),
            cluster => release.cluster.as_str(),
            chart_version => target.chart_version.as_str(),
            api_version => release.api_version.as_ref(),
            keep_templates => target.keep_templates,
            vm => Serde(&profile.vm),
            labels,
            reconcile_script,
        };
        let files = if target.chart == BuiltInChart::Cluster { &CLUSTER_FILES } else { &POOL_FILES };
        Ok(Self { engine, release, profile, files, context })
    }

    /// The objects that the values describe.
    pub fn current(&self) -> Result<Vec<Rendered>> {
        let mut objects = self.around_pools()?;
        let pools = &self.release.pools;
        if pools.len() < PARALLEL_FROM {
            objects.extend(self.pools(pools)?);
        } else {
            let parts: Vec<_> = pools.par_chunks(POOLS_A_TASK).map(|pools| self.pools(pools)).collect();
            for part in parts {
                objects.extend(part?);
            }
        }
        check_claims([&Claim::new(self.release, &objects)])?;
        Ok(objects)
    }

    /// `objects` in install order, with the old templates that `state` shows in use.
    pub fn finish(&self, mut objects: Vec<Rendered>, state: &State) -> Result<Vec<Rendered>> {
        let old = self.kept(&objects, state)?;
        objects.extend(old);
        k8s::sort_for_install(&mut objects);
        Ok(objects)
    }

    /// The objects of some of the pools, and nothing that they share.
    pub fn pools<'p>(&self, pools: impl IntoIterator<Item = &'p Pool>) -> Result<Vec<Rendered>> {
        let mut objects = Vec::new();
        for pool in pools {
            objects.extend(self.pool(pool)?);
        }
        Ok(objects)
    }

    /// The identity of an object in the release's namespace.
    fn key(&self, kind: GroupKind<'_>, name: &str) -> ObjectKey {
        kind.key(self.release.namespace(), name)
    }

    fn machine_template(&self, name: String) -> Template<'static> {
        let provider = provider::of(self.profile);
        let kind = GroupKind::new(k8s::INFRASTRUCTURE_GROUP, provider.kind);
        Template::new(kind, (provider.version)(self.release.api_version), name)
    }

    /// The object of a machine or bootstrap template. `content` has what `template.yaml` needs besides.
    fn template_object(&self, template: &Template<'_>, content: Value) -> Result<Vec<Rendered>> {
        let key = self.key(GroupKind::new(template.group, template.kind), &template.name);
        let context = context! { release => &self.context, template => Serde(template), ..content };
        self.engine.objects("template.yaml", context, self.files.objects, [key])
    }
}

/// The labels of the reconcile Jobs and their RBAC, as YAML.
fn job_labels(engine: &Engine, release: &ProfileRelease) -> Result<String> {
    let target = &release.target;
    let chart = format!("{}-{}", target.chart.name(), target.chart_version).replace('+', "_");
    let application = release.name_override.as_deref().unwrap_or(target.chart.name());
    let context = context! {
        chart => names::cut(&chart, names::LABEL_LENGTH),
        application => names::cut(application, names::LABEL_LENGTH),
        name => release.name(),
        app_version => target.profile.chart.as_ref().map_or("", |chart| &chart.app_version),
    };
    engine.text("talos/labels.yaml", context)
}
