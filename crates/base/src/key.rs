//! What makes an object the same as another.

use std::fmt;

use crate::text;

/// A kind with its API group. The name alone is not enough: many projects have a `Cluster`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GroupKind<'a> {
    /// Empty for Kubernetes' core group.
    pub group: &'a str,
    pub kind: &'a str,
}

/// An object's identity. The API version is no part of it, as a server converts between versions.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectKey {
    pub group: String,
    pub kind: String,
    /// Empty when the object names none.
    pub namespace: String,
    pub name: String,
}

/// `cluster.x-k8s.io` of `cluster.x-k8s.io/v1beta1`.
pub fn api_group(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

impl<'a> GroupKind<'a> {
    pub const fn new(group: &'a str, kind: &'a str) -> Self {
        Self { group, kind }
    }

    /// The key of the object of this kind that has `name` in `namespace`.
    pub fn key(self, namespace: &str, name: &str) -> ObjectKey {
        ObjectKey {
            group: self.group.to_owned(),
            kind: self.kind.to_owned(),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        }
    }
}

impl ObjectKey {
    pub fn group_kind(&self) -> GroupKind<'_> {
        GroupKind::new(&self.group, &self.kind)
    }
}

/// `Kind/name`, safe for a terminal.
impl fmt::Display for ObjectKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", text::brief(&self.kind), text::brief(&self.name))
    }
}
