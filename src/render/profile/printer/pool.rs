//! One pool's objects, and their hashed names. A cluster and a pool release both come through here.

use minijinja::value::Serde;
use minijinja::{Value, context};
use poolctl_base::diagnostic::Result;
use poolctl_base::text;
use poolctl_planner::k8s::{DEPLOYMENT, HEALTH_CHECK, JOB, MONITOR, Rendered, TALOS_TEMPLATE, names};

use super::{Printer, ROLE, ROLE_BINDING, Template};
use crate::render::profile::catalog::{BootstrapKind, Updates};
use crate::render::profile::model::Pool;

/// What leaves room for the hash in a Job's name, which is a label value.
const JOB_STEM_LENGTH: usize = 56;

/// A pool's bootstrap template, and the objects that bring it about.
struct BootstrapObjects {
    template: Template<'static>,
    objects: Vec<Rendered>,
}

fn hashed(stem: &str, body: &str) -> String {
    format!("{stem}-{}", text::digest(body))
}

impl Printer<'_> {
    pub(super) fn pool(&self, model: &Pool) -> Result<Vec<Rendered>> {
        let (mut objects, bootstrap) = self.pool_with(model, Self::talos)?;
        objects.splice(1..1, bootstrap);
        Ok(objects)
    }

    /// The texts that decide a pool's machines: its objects, with the Talos configuration in place of the
    /// Job that applies it. There are none under overrides, as only a parse tells what those print.
    pub fn essence(&self, model: &Pool) -> Result<Option<Vec<Rendered>>> {
        if self.engine.has_overrides() {
            return Ok(None);
        }
        let (mut objects, bootstrap) = self.pool_with(model, Self::talos_settings)?;
        objects.extend(bootstrap);
        Ok(Some(objects))
    }

    /// The machine template followed by the pool's other objects, and apart from them its bootstrap's.
    fn pool_with(
        &self,
        model: &Pool,
        talos: fn(&Self, &Pool, &Value) -> Result<BootstrapObjects>,
    ) -> Result<(Vec<Rendered>, Vec<Rendered>)> {
        let release = &self.context;
        let pool = &Value::from(Serde(model));

        let body = self.engine.text(&format!("{}/machine.yaml", self.profile.provider), context! { release, pool })?;
        let machine = self.machine_template(hashed(&model.object, &body));
        let mut objects = self.template_object(&machine, context! { body, always_kept => false })?;

        let bootstrap = match self.profile.bootstrap.kind {
            BootstrapKind::Talos => talos(self, model, pool)?,
            BootstrapKind::Kubeadm => self.kubeadm(model, pool)?,
        };

        let context = context! { release, pool, machine => Serde(machine), bootstrap => Serde(bootstrap.template) };
        let print = |template, kind| {
            self.engine.objects(template, context.clone(), self.files.objects, [self.key(kind, &model.object)])
        };
        objects.extend(print("machine-deployment.yaml", DEPLOYMENT)?);
        objects.extend(print("health-check.yaml", HEALTH_CHECK)?);
        if self.profile.monitors {
            objects.extend(print("cozystack/monitor.yaml", MONITOR)?);
        }
        Ok((objects, bootstrap.objects))
    }

    fn bootstrap_template(&self, pool: &Pool, version: &str, text: &str) -> Template<'static> {
        let name = if pool.updates == Updates::Replace { hashed(&pool.object, text) } else { pool.object.clone() };
        Template::new(self.profile.bootstrap.kind.template_kind(), version, name)
    }

    fn kubeadm(&self, model: &Pool, pool: &Value) -> Result<BootstrapObjects> {
        let (release, settings) = (&self.context, &self.profile.bootstrap);
        let version = self.release.api_version.as_ref();
        let body_in = |api_version: &str| self.engine.text(&settings.template, context! { release, pool, api_version });
        // Hashed in one form, so that moving to another API version replaces no machine.
        let first = body_in("v1beta1")?;
        let template = self.bootstrap_template(model, version, &first);
        let body = if version == "v1beta1" { first } else { body_in(version)? };
        let objects = self.template_object(&template, context! { body, always_kept => settings.always_kept })?;
        Ok(BootstrapObjects { template, objects })
    }

    /// A pool's machine configuration, and the template that will hold it.
    fn talos_config(&self, model: &Pool, pool: &Value) -> Result<(String, Template<'static>)> {
        let config = self.engine.text(&self.profile.bootstrap.template, context! { release => &self.context, pool })?;
        let template = self.bootstrap_template(model, "v1alpha3", &config);
        Ok((config, template))
    }

    fn talos_settings(&self, model: &Pool, pool: &Value) -> Result<BootstrapObjects> {
        let (config, template) = self.talos_config(model, pool)?;
        let version = model.bootstrap.talos.as_ref().map(|talos| talos.version.to_string()).unwrap_or_default();
        let key = self.key(TALOS_TEMPLATE, &model.object);
        let settings = Rendered { key, text: format!("# Talos {version}\n{config}"), file: self.files.jobs.into() };
        Ok(BootstrapObjects { template, objects: vec![settings] })
    }

    fn talos(&self, model: &Pool, pool: &Value) -> Result<BootstrapObjects> {
        let (engine, release, file) = (self.engine, &self.context, self.files.jobs);
        let (config, template) = self.talos_config(model, pool)?;
        let recreates = model.updates == Updates::InPlace;
        let on_difference = if recreates { "recreate" } else { "fail" };
        let context = context! { release, pool, config, recreates, on_difference, bootstrap => Serde(&template) };

        let spec = engine.text("talos/job-spec.yaml", context.clone())?;
        let stem = format!("{}-talos-reconcile-{}", self.release.name(), model.name);
        let name = hashed(names::cut(&stem, JOB_STEM_LENGTH), &spec);
        let key = self.key(JOB, &name);
        let mut objects = engine.objects("talos/job.yaml", context! { release, name, spec }, file, [key])?;
        if recreates {
            let name = format!("{}-talos-recreate-{}", self.release.name(), model.name);
            let keys = [ROLE, ROLE_BINDING].map(|kind| self.key(kind, &name));
            objects.extend(engine.objects("talos/recreate.yaml", context! { name, ..context }, file, keys)?);
        }
        Ok(BootstrapObjects { template, objects })
    }
}
