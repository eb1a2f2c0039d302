//! Values to objects.

pub mod chart;
pub mod profile;
pub mod secrets;

use poolctl_base::diagnostic::Result;
use poolctl_base::yaml::{FieldPath, Node};
use poolctl_planner::k8s::Rendered;

/// Turns the values of one release into its objects. Finding a change's causes needs no more than this.
pub trait Renderer: Sync {
    /// What tells it from another renderer.
    fn label(&self) -> Label;

    /// `given` with the defaults filled in.
    fn complete(&self, given: &Node) -> Node;

    /// The objects for some complete values.
    fn render(&self, values: &Node) -> Result<Vec<Rendered>>;

    /// For each name of a machine owner, the key of `values` that declares it, if one does.
    fn declarations(&self, values: &Node, owners: &[&str]) -> Vec<Option<Declaration>>;
}

/// How a plan names a renderer as a cause, as in `profile: cozystack-1.6.2`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub key: &'static str,
    pub name: String,
}

/// Where the values make a pool exist.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Such as `nodeGroups.gpu`.
    pub path: FieldPath,
    /// The pool's own name, such as `gpu`.
    pub name: String,
    /// Why it is there although the values don't name it.
    pub note: Option<&'static str>,
}
