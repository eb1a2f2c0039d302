//! One side of a plan.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use poolctl_base::yaml::{FieldPath, Node, Segment};

use super::{Reach, Release};
use crate::deployer::Extent;
use crate::k8s::{Object, ObjectKey, Objects};

/// A namespace, and a name in it.
pub type Named = (String, String);

/// One side of a plan: its objects, each of which knows its release, and what could not be seen.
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
    /// The releases of its side, also those that have no objects or go to another cluster.
    pub releases: Vec<Arc<Release>>,
    /// What the cluster said against objects of this side, where it was asked.
    pub refusals: HashMap<ObjectKey, String>,
    /// By the machine owner that they go with.
    pub companions: HashMap<Named, Companions>,
}

/// What a snapshot was taken of.
#[derive(Debug, Default)]
pub enum Origin {
    /// All that is applied, so what the next side lacks is pruned.
    #[default]
    Manifest,
    /// A running cluster, of which an apply touches only a part.
    Live(Box<Reach>),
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
    /// It changes with all that can be seen of what was not understood, and is never shown.
    pub fingerprint: String,
}

impl Snapshot {
    pub fn is_live(&self) -> bool {
        matches!(self.origin, Origin::Live(_))
    }

    /// Gives each field that its deployer does not apply the value that it has on the `old` side.
    pub fn leave_ignored_fields(&mut self, old: &Self) {
        let pointers = |object: &Object| {
            let holds = object.release.as_ref().map(|release| release.deployer.holds(object)).unwrap_or_default();
            holds
                .into_iter()
                .filter_map(|hold| if let Extent::Field(pointer) = hold.extent { Some(pointer) } else { None })
        };
        if !self.objects.iter().any(|object| pointers(object).next().is_some()) {
            return;
        }
        let as_applied = |object: &Object| {
            let (Some(before), mut data) = (old.objects.counterpart(object, &self.namespace), object.data().clone())
            else {
                return object.clone();
            };
            for path in pointers(object).map(|pointer| path_of(&pointer)) {
                match path.get(before.data()) {
                    earlier if earlier.is_null() => drop(path.take(&mut data)),
                    earlier => path.entry(&mut data).into_iter().for_each(|slot| *slot = earlier.clone()),
                }
            }
            let mut applied = if data == *object.data() { object.clone() } else { object.rewritten(data) };
            applied.namespace.clone_from(&object.namespace);
            applied
        };
        self.objects = Objects::new(self.objects.iter().map(as_applied).collect());
    }

    pub(super) fn has_only_pools_of(&self, namespace: &str, cluster: &str) -> bool {
        self.pools_only.contains(&(namespace.to_owned(), cluster.to_owned()))
    }

    /// The release that holds a machine owner of this side.
    pub(super) fn release_of<'a>(&'a self, owner: &'a Object) -> Option<&'a str> {
        owner.release.as_deref().and_then(Release::helm_name).or(owner.owner())
    }
}

/// The path that a JSON pointer stands for.
fn path_of(pointer: &str) -> FieldPath {
    let segment = |step: &str| {
        step.parse().map_or_else(|_| Segment::Key(step.replace("~1", "/").replace("~0", "~")), Segment::Index)
    };
    pointer.split('/').skip(1).map(segment).collect::<Vec<_>>().as_slice().into()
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

/// What a [`Maker`] will do once it is applied.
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
