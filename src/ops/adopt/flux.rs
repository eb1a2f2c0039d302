//! Flux's part in a release. It undoes whatever is done with Helm by hand, so a release that it
//! manages is changed through its resource.

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::Node;
use poolctl_planner::k8s::{GroupKind, Object};
use serde::Serialize;

use crate::sources::kubectl::{self, Kubectl};

const HELM_RELEASE: GroupKind<'_> = GroupKind::new("helm.toolkit.fluxcd.io", "HelmRelease");
/// Flux labels every object of a release with the HelmRelease that it comes from.
pub const ORIGIN_NAME: &str = "helm.toolkit.fluxcd.io/name";
pub const ORIGIN_NAMESPACE: &str = "helm.toolkit.fluxcd.io/namespace";
/// Cozystack copies a resource's labels to its HelmRelease under this prefix.
const COPIED_LABEL: &str = "apps.cozystack.io-";
const REQUESTED_AT: &str = "reconcile.fluxcd.io/requestedAt";
const FORCE_AT: &str = "reconcile.fluxcd.io/forceAt";

/// A Flux HelmRelease in the cluster.
#[derive(Clone, Debug)]
pub struct HelmRelease(pub Object);

/// The resource through which a release is changed: a HelmRelease, or Cozystack's own above it.
#[derive(Clone, Debug, Serialize)]
pub struct Resource {
    pub kind: String,
    pub name: String,
    pub namespace: String,
    /// The HelmRelease's name, which for Cozystack's resources is another.
    #[serde(rename = "helmRelease")]
    pub helm_release: String,
    /// The Flux Kustomization that applies it from a repository, as `NAMESPACE/NAME`.
    pub kustomization: Option<String>,
}

impl Resource {
    pub fn is_cozystacks(&self) -> bool {
        self.kind != HELM_RELEASE.kind
    }
}

impl HelmRelease {
    pub fn list(kubectl: &Kubectl, namespace: &str) -> Result<Vec<Self>> {
        let resource = kubectl::resource(HELM_RELEASE.kind, HELM_RELEASE.group)?;
        Ok(kubectl.list(namespace, &[resource], None)?.into_iter().map(Self).collect())
    }

    /// Saved state may lack the HelmRelease of `object`. Its labels then say all that is known.
    pub fn implied_by(object: &Object) -> Option<Self> {
        let mut data = Node::map();
        data.set("apiVersion", format!("{}/v2", HELM_RELEASE.group));
        data.set("kind", HELM_RELEASE.kind);
        data.entry("metadata").set("name", object.label(ORIGIN_NAME)?);
        data.entry("metadata").set("namespace", object.label(ORIGIN_NAMESPACE)?);
        data.entry("spec").set("releaseName", object.owner()?);
        data.entry("spec").set("targetNamespace", object.namespace.as_str());
        Some(Self(Object::parsed(data, "")))
    }

    pub fn of(object: &Object) -> Option<Self> {
        object.is(HELM_RELEASE).then(|| Self(object.clone()))
    }

    fn setting(&self, path: &str) -> Option<&str> {
        self.0.at("spec").at(path).as_str().filter(|text| !text.is_empty())
    }

    pub fn manages(&self, namespace: &str, release: &str) -> bool {
        let target = self.setting("targetNamespace");
        let name = match (self.setting("releaseName"), target) {
            (Some(name), _) => name.to_owned(),
            (None, Some(target)) => format!("{target}-{}", self.0.name),
            (None, None) => self.0.name.clone(),
        };
        name == release && self.target_namespace() == namespace
    }

    pub fn target_namespace(&self) -> &str {
        self.setting("targetNamespace").unwrap_or(&self.0.namespace)
    }

    pub fn storage_namespace(&self) -> &str {
        self.setting("storageNamespace").unwrap_or(&self.0.namespace)
    }

    pub fn is_suspended(&self) -> bool {
        self.0.at("spec.suspend").as_bool() == Some(true)
    }

    /// Whether Flux answers a failed install by uninstalling, which deletes what the release took over.
    pub fn uninstalls_on_failure(&self) -> bool {
        let remediation = self.0.at("spec.install.remediation");
        let remediates = remediation.get("retries").as_i64().is_some_and(|retries| retries != 0)
            || remediation.get("remediateLastFailure").as_bool() == Some(true);
        remediates && self.setting("install.strategy.name") != Some("RetryOnFailure")
    }

    pub fn resource(&self) -> Resource {
        let object = &self.0;
        let application =
            object.label("apps.cozystack.io/application.kind").zip(object.label("apps.cozystack.io/application.name"));
        let (kind, name) = application.unwrap_or((HELM_RELEASE.kind, &object.name));
        let prefix = if application.is_some() { COPIED_LABEL } else { "" };
        let source = |part: &str| object.label(&format!("{prefix}kustomize.toolkit.fluxcd.io/{part}"));
        Resource {
            kind: kind.to_owned(),
            name: name.to_owned(),
            namespace: object.namespace.clone(),
            helm_release: object.name.clone(),
            kustomization: source("namespace")
                .zip(source("name"))
                .map(|(namespace, name)| format!("{namespace}/{name}")),
        }
    }

    /// Whether an upgrade past `revision` has been asked for already.
    pub fn is_forced_past(&self, revision: usize) -> bool {
        self.0.annotation(FORCE_AT) == Some(&force_token(revision))
    }
}

/// Flux acts once on each new token, so one made of the revision asks for one upgrade only.
fn force_token(revision: usize) -> String {
    format!("poolctl-after-revision-{revision}")
}

/// The merge patch that has Flux upgrade a release although nothing has changed.
pub fn force_patch(revision: usize) -> Node {
    let mut patch = Node::map();
    for key in [REQUESTED_AT, FORCE_AT] {
        patch.entry_at("metadata.annotations").set(key, force_token(revision));
    }
    patch
}

pub fn suspend_patch() -> Node {
    let mut patch = Node::map();
    patch.entry("spec").set("suspend", true);
    patch
}
