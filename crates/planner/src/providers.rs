//! Which versions of Cluster API and of its providers a management cluster runs.

use std::collections::BTreeMap;

use poolctl_base::text;

use crate::facts;
use crate::k8s::{self, GroupKind, Object, Objects};
use crate::version::{Version, VersionRange};

/// The name of Cluster API itself, which its kubeadm providers are released with.
pub const CORE: &str = "cluster-api";

const CLUSTERCTL: GroupKind<'_> = GroupKind::new("clusterctl.cluster.x-k8s.io", "Provider");
const OPERATOR: &str = "operator.cluster.x-k8s.io";
const CONTROLLER: GroupKind<'_> = GroupKind::new("apps", "Deployment");
/// The kinds in which clusterctl and the Cluster API Operator say what they have installed.
pub const INVENTORIES: [&[GroupKind<'_>]; 2] =
    [&[CLUSTERCTL], &[GroupKind::new(OPERATOR, "CoreProvider"), GroupKind::new(OPERATOR, "InfrastructureProvider")]];

/// The first version of Cluster API that serves v1beta2.
const V1BETA2: Version = Version::v1(11);

/// The versions of providers, by name, as far as they are known.
#[derive(Clone, Debug, Default)]
pub struct Providers {
    versions: BTreeMap<String, Version>,
    /// Some object is in v1beta2, which rules out the oldest Cluster API.
    has_v1beta2: bool,
}

impl Providers {
    /// Takes the user's word for a version.
    pub fn state(&mut self, name: &str, version: &str) -> Result<(), String> {
        if !facts::providers().any(|known| known == name) {
            let known = text::join(facts::providers(), ", ");
            return Err(format!("there is no provider \"{}\": use one of {known}", text::brief(name)));
        }
        let Some(parsed) = Version::parse(version) else {
            return Err(format!("\"{}\" is not a version such as v1.13.4", text::brief(version)));
        };
        self.versions.insert(name.to_owned(), parsed);
        Ok(())
    }

    /// Adds the versions of `other` that are not known here.
    pub fn complete(&mut self, other: &Self) {
        for (name, version) in &other.versions {
            self.versions.entry(name.clone()).or_insert(*version);
        }
        self.has_v1beta2 |= other.has_v1beta2;
    }

    /// Adds what `objects` show of the versions that are not known yet.
    pub fn detect(&mut self, objects: &Objects) {
        for object in objects.iter() {
            self.has_v1beta2 |= object.group == k8s::CLUSTER_API && object.version() == "v1beta2";
            if let Some((name, version)) = installed_by(object) {
                self.versions.entry(name.to_owned()).or_insert(version);
            }
        }
    }

    pub fn version(&self, name: &str) -> Option<Version> {
        self.versions.get(name).copied()
    }

    /// Whether a provider's version is within `range`; none if that cannot be told.
    pub fn is_within(&self, name: &str, range: VersionRange) -> Option<bool> {
        if let Some(version) = self.version(name) {
            return Some(range.contains(version));
        }
        let least = (name == CORE && self.has_v1beta2).then_some(V1BETA2);
        if range.below.is_some() && range.below <= least {
            return Some(false);
        }
        (range.below.is_none() && range.since <= least).then_some(true)
    }

    /// Whether Cluster API is older than its minor version `minor`.
    pub fn is_core_below(&self, minor: u64) -> Option<bool> {
        self.is_within(CORE, VersionRange { since: None, below: Some(Version::v1(minor)) })
    }
}

/// The provider that `object` installs or records, with its version.
fn installed_by(object: &Object) -> Option<(&str, Version)> {
    let (name, version) = if object.is(CLUSTERCTL) {
        (object.at("providerName").text(), object.at("version").text())
    } else if object.group == OPERATOR {
        let version = object.at("status.installedVersion").as_str().or(object.at("spec.version").as_str())?;
        (if object.kind == "CoreProvider" { CORE } else { &object.name }, version)
    } else if object.is(CONTROLLER) {
        let label = object.label("cluster.x-k8s.io/provider")?;
        let containers = object.at("spec.template.spec.containers").items();
        let image = containers.iter().find(|container| container.get("name").text() == "manager")?.get("image");
        (label.trim_start_matches("infrastructure-"), image.text().split('@').next()?.rsplit_once(':')?.1)
    } else {
        return None;
    };
    Some((name, Version::parse(version)?))
}
