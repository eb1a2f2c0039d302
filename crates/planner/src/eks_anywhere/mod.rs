//! EKS Anywhere's own cluster file. Its controller turns that into Cluster API objects and names
//! their templates itself, so an edit is judged by EKS Anywhere's rules, on the file's own fields.

mod group;
mod rules;
mod verdict;

pub use group::{GroupCount, GroupRole, MachineGroup, check, groups};
pub(crate) use verdict::plan;

/// The API group of all its kinds.
pub const GROUP: &str = "anywhere.eks.amazonaws.com";
/// Where it puts the Cluster API objects of every cluster.
pub const NAMESPACE: &str = "eksa-system";
