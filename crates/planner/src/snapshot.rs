//! One side of a plan.

use std::collections::{HashMap, HashSet};

use poolctl_base::yaml::Node;

use super::{Pruner, Reach};
use crate::k8s::{Object, ObjectKey, Objects};

/// A namespace, and a name in it.
pub type Named = (String, String);

/// Some objects, and what is known about where they came from.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub objects: Objects,
    /// What could not be seen. Each gap makes a verdict `unknown`.
    pub gaps: Vec<Gap>,
    pub origin: Origin,
    /// The namespace of the objects that name none.
    pub namespace: String,
    /// The Clusters of which this side has only the worker pools, and says nothing about the rest.
    pub pools_only: HashSet<Named>,
    /// The release that renders each machine owner, where that is known.
    pub releases: HashMap<Named, String>,
    /// What deploys an object that doesn't show it by its own labels.
    pub pruners: HashMap<ObjectKey, Pruner>,
    /// By the machine owner that they go with.
    pub companions: HashMap<Named, Companions>,
}

#[derive(Debug, Default)]
pub enum Origin {
    /// All that is applied, so what the next side lacks is pruned.
    #[default]
    Manifest,
    /// A running cluster, of which an apply touches only a part.
    Live(Reach),
}

/// Something that bears on a side's objects, and that poolctl could not see.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub namespace: String,
    pub release: String,
    /// The names of the machine owners that it bears on. With none, the release gets a row of its own.
    pub owners: Vec<String>,
    /// What was not understood, as a clause.
    pub what: String,
    /// What would settle it, as a clause.
    pub remedy: String,
}

impl Snapshot {
    pub fn is_live(&self) -> bool {
        matches!(self.origin, Origin::Live(_))
    }

    pub(super) fn has_only_pools_of(&self, namespace: &str, cluster: &str) -> bool {
        self.pools_only.contains(&(namespace.to_owned(), cluster.to_owned()))
    }

    /// The release that holds a machine owner of this side.
    pub(super) fn release_of<'a>(&'a self, owner: &'a Object) -> Option<&'a str> {
        let named = (owner.namespace_or(&self.namespace).to_owned(), owner.name.clone());
        self.releases.get(&named).map(String::as_str).or(owner.owner())
    }
}

/// Objects outside Cluster API that go with a machine owner.
#[derive(Debug, Default)]
pub struct Companions {
    /// It watches the machines, and changes none.
    pub monitor: Option<Object>,
    pub maker: Option<Maker>,
}

/// An object that creates the owner's bootstrap template once it is applied.
#[derive(Debug)]
pub struct Maker {
    pub object: Object,
    /// Works out what it will do. This is put off, as most makers are the same on both sides.
    pub inspect: fn(&Object) -> Making,
}

pub struct Making {
    /// The template's `spec.template.spec`, if that can be told.
    pub template: Option<Node>,
    /// It replaces a live template that differs, which could not be edited.
    pub replaces: bool,
    /// The maker's own settings that a plan shows.
    pub settings: Node,
}

impl Maker {
    pub fn making(&self) -> Making {
        (self.inspect)(&self.object)
    }
}
