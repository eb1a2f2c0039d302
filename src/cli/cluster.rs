//! The flags that say how to reach a cluster, or where its saved state is.

use std::path::PathBuf;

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
