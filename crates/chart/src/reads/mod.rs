//! The record of what a render read that its chart and its values do not settle.
//!
//! Like the budget, it belongs to the thread, so that any function can add to it. A render never leaves its thread.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use crate::HelmVersion;

/// What a render read of its cluster, its release and Helm itself. What it did not read cannot have changed its objects.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reads {
    /// Each argument of `.Capabilities.APIVersions.Has`, with the answer.
    pub apis: BTreeMap<String, bool>,
    /// `.Capabilities.APIVersions` as a list, or more of it than `apis` holds.
    pub all_apis: bool,
    /// `.Capabilities.KubeVersion`.
    pub kube_version: bool,
    /// `.Release.IsInstall` or `.Release.IsUpgrade`.
    pub is_upgrade: bool,
    /// `.Release.Revision`.
    pub revision: bool,
    /// `.Chart.Version` of the release's own chart.
    pub chart_version: bool,
    /// Anything on which the versions of Helm differ. Without it, each that renders the chart gives the same objects.
    pub helm_version: bool,
}

/// Hears which key of a built-in object is read; none if all of them are.
pub type Watch = fn(Option<&[u8]>);

thread_local! {
    static HELM: Cell<HelmVersion> = Cell::default();
    static READS: RefCell<Reads> = RefCell::default();
}

/// Runs `work` as that version of Helm, and records what it reads.
pub fn during<T>(helm: HelmVersion, work: impl FnOnce() -> T) -> (T, Reads) {
    let (outer_helm, outer_reads) = (HELM.replace(helm), READS.take());
    let result = work();
    HELM.set(outer_helm);
    (result, READS.replace(outer_reads))
}

pub fn note(change: impl FnOnce(&mut Reads)) {
    READS.with_borrow_mut(change);
}

/// The version of Helm, for code that has met something on which the versions differ.
pub fn helm() -> HelmVersion {
    note(|reads| reads.helm_version = true);
    HELM.get()
}

/// The version of Helm, where it can't change an object: it decides only layout, or whether the render fails.
pub fn helm_unnoted() -> HelmVersion {
    HELM.get()
}

/// Whether a [`Watch`] that hears `key` has heard of one of `names`.
pub fn covers(key: Option<&[u8]>, names: &[&str]) -> bool {
    key.is_none_or(|key| names.iter().any(|name| name.as_bytes() == key))
}

#[cfg(test)]
mod tests;
