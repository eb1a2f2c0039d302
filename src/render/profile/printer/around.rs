//! The objects that belong to a release as a whole, and to no one pool.

use minijinja::context;
use minijinja::value::Serde;
use poolctl_base::diagnostic::Result;
use poolctl_planner::k8s::{CLUSTER, GroupKind, INFRASTRUCTURE_GROUP, MONITOR, Rendered};

use super::{Printer, RBAC, ROLE, ROLE_BINDING};
use crate::render::profile::catalog::BootstrapKind;
use crate::render::profile::model::{Autoscaler, ControlPlane};

const DASHBOARD_FILE: &str = "kubernetes-nodes/templates/dashboard-resourcemap.yaml";
const AUTOSCALER_FILE: &str = "kubernetes/templates/cluster-autoscaler/deployment.yaml";

const SERVICE_ACCOUNT: GroupKind<'_> = GroupKind::new("", "ServiceAccount");

impl Printer<'_> {
    pub(super) fn around_pools(&self) -> Result<Vec<Rendered>> {
        let mut objects = Vec::new();
        if let Some(plane) = &self.release.control_plane {
            objects.extend(self.control_plane(plane)?);
        }
        if self.profile.bootstrap.kind == BootstrapKind::Talos {
            objects.extend(self.job_access()?);
        }
        if !self.release.tenants.is_empty() {
            objects.extend(self.dashboard_access()?);
        }
        if let Some(autoscaler) = &self.release.autoscaler {
            objects.extend(self.autoscaler(autoscaler)?);
        }
        Ok(objects)
    }

    fn control_plane(&self, plane: &ControlPlane) -> Result<Vec<Rendered>> {
        let kinds = [
            CLUSTER,
            GroupKind::new("controlplane.cluster.x-k8s.io", "KamajiControlPlane"),
            MONITOR,
            GroupKind::new(INFRASTRUCTURE_GROUP, "KubevirtCluster"),
        ];
        let keys = kinds.map(|kind| self.key(kind, self.release.name()));
        let context = context! { release => &self.context, plane => Serde(plane) };
        self.engine.objects("cozystack/control-plane.yaml", context, self.files.objects, keys)
    }

    fn job_access(&self) -> Result<Vec<Rendered>> {
        let name = format!("{}-talos-reconcile", self.release.name());
        let global_name = format!("{}-{name}-coredns", self.release.namespace());
        let keys = [
            self.key(SERVICE_ACCOUNT, &name),
            self.key(ROLE, &name),
            self.key(ROLE_BINDING, &name),
            GroupKind::new(RBAC, "ClusterRole").key("", &global_name),
            GroupKind::new(RBAC, "ClusterRoleBinding").key("", &global_name),
            self.key(GroupKind::new("cilium.io", "CiliumNetworkPolicy"), &name),
        ];
        let context = context! { release => &self.context, name, global_name };
        self.engine.objects("talos/access.yaml", context, self.files.jobs, keys)
    }

    /// Only a pool's own release has tenants, so there is one pool.
    fn dashboard_access(&self) -> Result<Vec<Rendered>> {
        let name = format!("{}-dashboard-resources", self.release.name());
        let keys = [ROLE, ROLE_BINDING].map(|kind| self.key(kind, &name));
        let pool = context! { object => self.release.pools[0].object.as_str() };
        let context = context! { release => &self.context, name, pool, tenants => Serde(&self.release.tenants) };
        self.engine.objects("cozystack/dashboard.yaml", context, DASHBOARD_FILE, keys)
    }

    fn autoscaler(&self, autoscaler: &Autoscaler) -> Result<Vec<Rendered>> {
        let name = format!("{}-cluster-autoscaler", self.release.cluster);
        let kinds = [SERVICE_ACCOUNT, ROLE, ROLE_BINDING, GroupKind::new("apps", "Deployment")];
        let keys = kinds.map(|kind| self.key(kind, &name));
        let machine = Serde(self.machine_template(String::new()));
        let context = context! { release => &self.context, name, machine, autoscaler => Serde(autoscaler) };
        self.engine.objects("autoscaler.yaml", context, AUTOSCALER_FILE, keys)
    }
}
