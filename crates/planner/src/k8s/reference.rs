//! How one object names another.

use poolctl_base::yaml::Node;

use super::{DEPLOYMENT, GroupKind, Object, ObjectKey, Objects, api_group, keys, likely_group};

/// Whether a field of this name is a machine's reference to its infrastructure or its bootstrap configuration.
pub fn is_template_reference(key: &str) -> bool {
    matches!(key, "infrastructureRef" | "infrastructureTemplate" | "configRef")
}

/// One object's reference to another in the same namespace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference<'a> {
    pub group: &'a str,
    pub kind: &'a str,
    pub name: &'a str,
}

impl<'a> Reference<'a> {
    /// Where the two references stand in a MachineDeployment or a MachineSet.
    pub const MACHINE: &'static str = "spec.template.spec.infrastructureRef";
    pub const BOOTSTRAP: &'static str = "spec.template.spec.bootstrap.configRef";
    pub const PATHS: [&'static str; 2] = [Self::MACHINE, Self::BOOTSTRAP];

    pub fn at(owner: &'a Object, path: &str) -> Option<Self> {
        Self::read(owner.at(path))
    }

    pub fn read(node: &'a Node) -> Option<Self> {
        let kind = node.get("kind").as_str()?;
        let stated = node.get("apiGroup").as_str().or(node.get("apiVersion").as_str().map(api_group));
        Some(Self { group: stated.unwrap_or_else(|| likely_group(kind)), kind, name: node.get("name").as_str()? })
    }

    pub fn both(owner: &'a Object) -> impl Iterator<Item = Self> {
        Self::PATHS.into_iter().filter_map(|path| Self::at(owner, path))
    }

    /// A control plane's reference to its machine template, wherever its kind and API version keep that.
    pub fn of_control_plane(owner: &'a Object) -> Option<Self> {
        if !owner.kind.ends_with("ControlPlane") {
            return None;
        }
        let fields = [
            "machineTemplate.spec.infrastructureRef",
            "machineTemplate.infrastructureRef",
            "infrastructureTemplate",
            "infrastructureRef",
        ];
        fields.into_iter().find_map(|field| Self::read(owner.at("spec").at(field)))
    }

    /// A Cluster's references to its control plane and its infrastructure.
    pub fn of_cluster(cluster: &'a Object) -> impl Iterator<Item = Self> {
        ["spec.controlPlaneRef", "spec.infrastructureRef"].into_iter().filter_map(|path| Self::at(cluster, path))
    }

    pub fn key(self, namespace: &str) -> ObjectKey {
        self.group_kind().key(namespace, self.name)
    }

    pub fn group_kind(self) -> GroupKind<'a> {
        GroupKind::new(self.group, self.kind)
    }

    pub fn find<'o>(self, objects: &'o Objects, namespace: &str) -> Option<&'o Object> {
        objects.find(self.group_kind(), namespace, self.name)
    }
}

impl Object {
    /// The MachineDeployment that a MachineSet or Machine belongs to.
    pub fn deployment_name(&self) -> Option<&str> {
        let in_template = || self.at("spec.template.metadata.labels").get(keys::DEPLOYMENT_NAME).as_str();
        self.owners(DEPLOYMENT).next().or(self.label(keys::DEPLOYMENT_NAME)).or_else(in_template)
    }
}
