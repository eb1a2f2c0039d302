//! What Cluster API's webhooks refuse of an object as a whole, beyond the form of single fields.

use poolctl_base::duration;
use poolctl_base::yaml::{FieldPath, Node};

use super::Violation;
use crate::health_checks::{machine_labels, selects};
use crate::k8s::{
    CLUSTER, CLUSTER_CLASS, DEPLOYMENT, HEALTH_CHECK, KUBEADM_CONTROL_PLANE, KUBEADM_TEMPLATE, MACHINE, MACHINE_POOL,
    MACHINE_SET, Object, keys, names,
};
use crate::meaning;
use crate::plan::count;
use crate::providers::Providers;
use crate::version::Version;

const CLUSTER_CONFIGURATION: &str = "spec.kubeadmConfigSpec.clusterConfiguration";
const SKIP_COREDNS: &str = "controlplane.cluster.x-k8s.io/skip-coredns";
const PREFLIGHT_CHECKS: [&str; 5] =
    ["All", "KubeadmVersionSkew", "KubernetesVersionSkew", "ControlPlaneIsStable", "ControlPlaneVersionSkew"];

/// The checks of one object, with what they have found so far.
struct WebhookCheck<'a> {
    object: &'a Object,
    /// Its spec in v1beta1's layout, without defaults.
    spec: Node,
    /// Cluster API is surely v1.11 or later.
    is_recent: bool,
    found: Vec<Violation>,
}

pub fn check(object: &Object, providers: &Providers) -> Vec<Violation> {
    let checks: fn(&mut WebhookCheck<'_>) = match object.group_kind() {
        DEPLOYMENT | MACHINE_SET => |check| check.workers(),
        MACHINE_POOL => |check| check.machine("spec.template.spec"),
        MACHINE => |check| check.machine("spec"),
        HEALTH_CHECK => |check| check.health_check(),
        KUBEADM_CONTROL_PLANE => |check| check.control_plane(),
        CLUSTER => |check| check.cluster(),
        CLUSTER_CLASS => |check| check.class(),
        _ => return Vec::new(),
    };
    let spec = meaning::of(object).remove("spec").unwrap_or_default();
    let mut check =
        WebhookCheck { object, spec, is_recent: providers.is_core_below(11) == Some(false), found: Vec::new() };
    checks(&mut check);
    check.found
}

/// What is refused only as an edit of a kubeadm configuration.
pub fn of_edit(old: &Object, new: &Object) -> Option<Violation> {
    let format = match new.group_kind() {
        KUBEADM_CONTROL_PLANE => FieldPath::of("spec.kubeadmConfigSpec.format"),
        KUBEADM_TEMPLATE => FieldPath::of("spec.template.spec.format"),
        _ => return None,
    };
    if format.get(new.data()).text() == "ignition" && format.get(old.data()).text() != "ignition" {
        return Some(Violation::new(
            &format,
            "needs the feature gate KubeadmBootstrapFormatIgnition, which is off by default",
        ));
    }
    let at = |field: &str| FieldPath::of(CLUSTER_CONFIGURATION).join(&FieldPath::of(field));
    let (external, dns) = (at("etcd.external"), at("dns.imageTag"));
    if external.get(old.data()).is_empty() != external.get(new.data()).is_empty() {
        return Some(Violation::new(&external, "cannot come or go"));
    }
    let [from, to] = [old, new].map(|object| Version::parse(dns.get(object.data()).text()));
    let is_lowered = to? < from? && !new.at("metadata.annotations").has(SKIP_COREDNS);
    is_lowered.then(|| Violation::new(&dns, "cannot be lowered"))
}

impl WebhookCheck<'_> {
    fn refuse_if(&mut self, is_wrong: bool, path: &str, predicate: &str) {
        if is_wrong {
            self.found.push(Violation::new(&FieldPath::of(path), predicate));
        }
    }

    fn name(&mut self) {
        let is_long = self.object.name.len() > names::LABEL_LENGTH;
        self.refuse_if(is_long, "metadata.name", "goes into a label, and so may have at most 63 characters");
    }

    fn machine(&mut self, path: &str) {
        let spec = self.object.at(path);
        let has_none = spec.at("bootstrap.configRef").is_empty() && spec.at("bootstrap.dataSecretName").is_null();
        self.refuse_if(has_none, &format!("{path}.bootstrap"), "needs a configRef or a dataSecretName");
    }

    fn workers(&mut self) {
        let object = self.object;
        self.machine("spec.template.spec");
        let leaves_selector = !selects(object.at("spec.selector"), &machine_labels(object));
        self.refuse_if(leaves_selector, "spec.template.metadata.labels", "no longer match the selector");
        let is_of_other = object.at("spec.clusterName") != object.at("spec.template.spec.clusterName");
        self.refuse_if(self.is_recent && is_of_other, "spec.template.spec.clusterName", "must equal spec.clusterName");
        let taints = self.spec.at("template.spec.taints").items();
        let is_reserved = taints.iter().any(|taint| taint.get("key").text() == "node-role.kubernetes.io/control-plane");
        self.refuse_if(is_reserved, "spec.template.spec.taints", "may not have a control plane's taint");
        let mut skipped = object.annotation(keys::SKIP_PREFLIGHT).into_iter().flat_map(|list| list.split(','));
        let names_no_check = skipped.any(|name| !PREFLIGHT_CHECKS.contains(&name.trim()));
        self.refuse_if(names_no_check, "metadata.annotations", "skip a preflight check that does not exist");
        if let (None, Some(min), Some(max)) =
            (count(object.at("spec.replicas")), object.annotation(keys::MIN_SIZE), object.annotation(keys::MAX_SIZE))
        {
            let is_no_count = |bound: &str| bound.parse::<i32>().is_err() && !bound.contains("${");
            self.refuse_if(
                is_no_count(min) || is_no_count(max),
                "metadata.annotations",
                "must give the autoscaler whole numbers",
            );
        }
        if object.is(DEPLOYMENT) {
            self.name();
            // The default of maxUnavailable is 0.
            let pace = self.spec.at("strategy.rollingUpdate");
            let stands_still = pace.get("maxSurge").as_i64() == Some(0) && pace.get("maxUnavailable").is_null();
            self.refuse_if(
                self.is_recent && stands_still,
                "spec.strategy.rollingUpdate.maxSurge",
                "and maxUnavailable cannot both be 0",
            );
        }
    }

    fn health_check(&mut self) {
        let selector = self.object.at("spec.selector");
        let is_empty = selector.get("matchLabels").is_empty() && selector.get("matchExpressions").is_empty();
        self.refuse_if(is_empty, "spec.selector", "may not be empty");
        let cluster = selector.get("matchLabels").get(keys::CLUSTER_NAME);
        self.refuse_if(
            !cluster.is_null() && cluster != self.object.at("spec.clusterName"),
            "spec.selector",
            "names another cluster",
        );
        self.refuse_if(is_too_short(self.spec.get("nodeStartupTimeout")), "spec.nodeStartupTimeout", TOO_SHORT);
    }

    fn startup_timeouts(&mut self, entries: &[&str]) {
        for entry in entries {
            for (path, timeout) in self.spec.select(&format!("{entry}.machineHealthCheck.nodeStartupTimeout")) {
                if is_too_short(timeout) {
                    self.found.push(Violation::new(&FieldPath::of("spec").join(&path), TOO_SHORT));
                }
            }
        }
    }

    fn control_plane(&mut self) {
        let object = self.object;
        let configuration = object.at(CLUSTER_CONFIGURATION);
        let replicas = object.at("spec.replicas").as_i64().unwrap_or(1);
        let is_even = replicas % 2 == 0 && configuration.at("etcd.external").is_empty();
        self.refuse_if(replicas < 1 || is_even, "spec.replicas", "must be at least 1, and odd unless etcd is external");
        let surge = "spec.rolloutStrategy.rollingUpdate.maxSurge";
        match count(self.spec.at("rolloutStrategy.rollingUpdate.maxSurge")) {
            Some(0) => self.refuse_if(replicas < 3, surge, "can be 0 only with 3 machines or more"),
            other => self.refuse_if(other.is_some_and(|surge| surge > 1), surge, "must be 0 or 1"),
        }
        let timeout =
            |step: &str| format!("spec.kubeadmConfigSpec.{step}.timeouts.controlPlaneComponentHealthCheckSeconds");
        let (init, join) = (timeout("initConfiguration"), timeout("joinConfiguration"));
        self.refuse_if(object.at(&init) != object.at(&join), &join, "must equal that of initConfiguration");
        if let Some(days) = count(configuration.get("certificateValidityPeriodDays")) {
            let field = format!("{CLUSTER_CONFIGURATION}.certificateValidityPeriodDays");
            let outlasts = count(configuration.get("caCertificateValidityPeriodDays"))
                .is_some_and(|of_authority| days > of_authority);
            self.refuse_if(outlasts, &field, "may not exceed that of the authority");
            let never_fresh =
                count(self.spec.at("rolloutBefore.certificatesExpiryDays")).is_some_and(|renewal| renewal >= days);
            self.refuse_if(never_fresh, &field, "must exceed certificatesExpiryDays");
        }
    }

    fn class(&mut self) {
        self.startup_timeouts(&["controlPlane", "workers.*.*"]);
        self.found.extend(super::class::check_patches(&self.spec));
    }

    fn cluster(&mut self) {
        self.name();
        self.startup_timeouts(&["topology.controlPlane", "topology.workers.*.*"]);
        let concurrency = self.object.annotation("topology.cluster.x-k8s.io/upgrade-concurrency");
        let is_no_count = concurrency.is_some_and(|text| !text.parse::<u32>().is_ok_and(|number| number > 0));
        self.refuse_if(
            is_no_count && self.spec.has("topology"),
            "metadata.annotations",
            "must give upgrade-concurrency as 1 or more",
        );
    }
}

const TOO_SHORT: &str = "must be at least 30s, or 0";

fn is_too_short(timeout: &Node) -> bool {
    duration::seconds(timeout.text()).is_some_and(|seconds| seconds > 0.0 && seconds < 30.0)
}
