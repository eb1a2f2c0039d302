//! A pool's own release, whose values are one group's with the cluster's name.

use poolctl_base::diagnostic::Severity;
use poolctl_base::text;

use super::{Context, Parts, Scope, check_cluster_name};
use crate::render::profile::catalog::POOL_CHART_PREFIX;
use crate::render::profile::model::input::cluster::ClusterOnly;
use crate::render::profile::model::input::group::Group;
use crate::render::profile::model::input::shared::PoolOnly;
use crate::render::profile::model::reader::{Place, Reader};

const ROOT_TENANT: &str = "tenant-root";

impl Context<'_> {
    pub fn pool(&self, reader: &mut Reader<'_>) -> Option<Parts> {
        let (values, top) = (&self.target.values, &Place::default());
        let profile = self.target.profile;
        let given = PoolOnly::pick(values, top, reader);
        let mut group = Group::pick(values, top, reader);
        let severity = if profile.has_pool_chart() { Severity::Warning } else { Severity::Error };
        self.check_renamed(values, top, severity, reader);
        self.apply_machine_config(&mut group, &ClusterOnly::default(), reader);

        // With a faulty name, stand-ins let the other values be checked in the same run.
        let mut parts = Parts { cluster: "cluster".to_owned(), ..Parts::default() };
        let mut name = "pool";
        if self.scope == Scope::Everything && profile.has_pool_chart() {
            parts.tenants = self.tenants(reader);
        }
        if let Some(short) = reader.require(&given.cluster, top, "cluster")
            && let Some(cluster) = check_cluster_name(short, profile.cluster_prefix(), reader)
        {
            parts.cluster = cluster;
            name = self.pool_name(short, reader).unwrap_or(name);
        }
        parts.pools = vec![self.read_pool(&parts.cluster, name, &group, top.clone(), reader)?];
        Some(parts)
    }

    /// The pool's name is the end of its release's.
    fn pool_name(&self, cluster: &str, reader: &mut Reader<'_>) -> Option<&str> {
        let release = &self.target.release;
        let prefix = format!("{}{cluster}-", self.target.profile.pool_release_prefix());
        if let Some(name) =
            release.strip_prefix(&format!("{POOL_CHART_PREFIX}{cluster}-")).or(release.strip_prefix(&prefix))
        {
            return Some(name);
        }
        let message = format!("the release name \"{}\" does not start with \"{prefix}\"", text::brief(release));
        reader.report(release.place.error(message).help(format!("name it {prefix}POOL")))
    }

    /// The namespace's tenant and each one above it.
    fn tenants(&self, reader: &mut Reader<'_>) -> Vec<String> {
        let namespace = &self.target.namespace;
        if !namespace.starts_with("tenant-") {
            let name = text::brief(namespace);
            let message = format!("a pool's dashboard access needs a tenant's namespace, and \"{name}\" is none");
            let found =
                if self.target.unplaced { namespace.place.warning(message) } else { namespace.place.error(message) };
            reader.note(found.help("the namespace's name must start with tenant-"));
            return Vec::new();
        }
        // The tenant above `tenant-a-b` is `tenant-a`.
        let parents = namespace.match_indices('-').skip(1).map(|(dash, _)| namespace[..dash].to_owned());
        let mut tenants: Vec<String> = parents.collect();
        tenants.push(namespace.value.clone());
        if namespace.value != ROOT_TENANT {
            tenants.push(ROOT_TENANT.to_owned());
        }
        tenants
    }
}
