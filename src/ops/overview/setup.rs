//! What the page is started on, and which workload cluster is whose.

use poolctl_base::diagnostic::{Diagnostic, Result};

use super::{Cluster, Overview};
use crate::ops::input::Input;
use crate::sources::disk;
use crate::sources::kubectl::Kubectl;

/// What `serve` was started with.
pub struct Setup {
    pub input: Input,
    /// Zero takes any free port.
    pub port: u16,
    pub is_read_only: bool,
    pub workloads: Vec<Workload>,
}

/// The way to a cluster's own Nodes.
pub struct Workload {
    /// The release that it is for; none where there is only one.
    pub release: Option<String>,
    pub kubectl: Kubectl,
}

impl Setup {
    pub fn workload_of(&self, cluster: &Cluster, overview: &Overview) -> Option<&Kubectl> {
        let is_for = |workload: &&Workload| {
            // A name that two releases share would point one of them at the other's Nodes.
            let mut fitting = overview.clusters.iter().filter(|one| workload.fits(one));
            workload.fits(cluster) && fitting.nth(1).is_none()
        };
        self.workloads.iter().find(is_for).map(|workload| &workload.kubectl)
    }

    /// Fails on what would leave the page with nothing to show, or with a flag that does nothing.
    pub fn check(&self, overview: &Overview) -> Result<()> {
        if let Some(missing) = self.input.values.files.iter().find(|file| disk::is_stdin(file) || !file.is_file()) {
            let error = Diagnostic::error(format!("{} is not a file", disk::name(missing)));
            return Err(error.help("the page reads its files again when they change").into());
        }
        for workload in &self.workloads {
            if overview.clusters.iter().filter(|cluster| workload.fits(cluster)).count() != 1 {
                let error = Diagnostic::error("a --workload-kubeconfig must be for exactly one release");
                return Err(error.help("write it as RELEASE=FILE, or as NAMESPACE/RELEASE=FILE").into());
            }
        }
        Ok(())
    }
}

impl Workload {
    fn fits(&self, cluster: &Cluster) -> bool {
        let Some(named) = &self.release else { return true };
        *named == cluster.name || named.split_once('/') == Some((&cluster.namespace, &cluster.name))
    }
}
