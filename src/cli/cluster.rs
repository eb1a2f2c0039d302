//! The flags that say how to reach a cluster, or where its saved state is.

use std::path::PathBuf;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_planner::providers::Providers;

use crate::sources::kubectl::Kubectl;
use crate::sources::live::StateSource;

/// The flags that choose kubectl's cluster.
#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct KubectlArgs {
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME", visible_alias = "kube-context")]
    context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
}

/// The flags that say where the state comes from.
#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct StateArgs {
    /// Output of `kubectl get` or `poolctl state`, or a folder of it, in place of Helm's lookup
    #[arg(id = "state", long = "state", value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Read the state from the cluster, through kubectl
    #[arg(long)]
    live: bool,
    /// The version of Cluster API or of a provider, as in cluster-api=v1.13.4
    #[arg(long = "provider", value_name = "NAME=VERSION", value_parser = provider)]
    providers: Vec<Providers>,
    #[command(flatten)]
    kubectl: KubectlArgs,
}

impl KubectlArgs {
    pub fn resolve(&self) -> Kubectl {
        Kubectl { context: self.context.clone(), kubeconfig: self.kubeconfig.clone() }
    }
}

impl StateArgs {
    pub fn resolve(&self) -> StateSource {
        let mut source =
            StateSource::new(self.files.clone(), self.live, self.kubectl.resolve(), super::progress::bar());
        self.providers.iter().rev().for_each(|stated| source.providers.complete(stated));
        source
    }
}

fn provider(argument: &str) -> std::result::Result<Providers, String> {
    let (name, version) = argument.split_once('=').ok_or("write NAME=VERSION")?;
    let mut providers = Providers::default();
    providers.state(name, version)?;
    Ok(providers)
}

/// Helm keeps its choice of cluster from a post-renderer, which would then guard another one.
pub fn check_follows_helm(kubectl: &Kubectl) -> Result<()> {
    let arguments = parent_arguments();
    let helm_has = |flag: &str| arguments.split(['\0', '=']).any(|word| word == flag);
    let lost = if kubectl.context.is_none() && helm_has("--kube-context") {
        "--kube-context"
    } else if kubectl.kubeconfig.is_none() && helm_has("--kubeconfig") {
        "--kubeconfig"
    } else {
        return Ok(());
    };
    let message = format!("Helm was given {lost}, and does not pass it on: --live could read another cluster");
    Err(Diagnostic::error(message).help(format!("give the same {lost} to poolctl, with --post-renderer-args")).into())
}

/// The command line of the process that started this one. Only Linux shows it.
fn parent_arguments() -> String {
    #[cfg(unix)]
    let bytes = std::fs::read(format!("/proc/{}/cmdline", std::os::unix::process::parent_id())).unwrap_or_default();
    #[cfg(not(unix))]
    let bytes = Vec::new();
    String::from_utf8_lossy(&bytes).into_owned()
}
