//! Which cluster the Helm that started this post-renderer writes to. Helm does not say, so its process is read.

use std::ffi::OsString;
use std::process::Command;

use poolctl_base::diagnostic::{Diagnostic, Result};
use poolctl_base::text;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::kubectl::Kubectl;
use super::program;

/// How many shells and wrappers may stand between Helm and poolctl.
const MOST_ANCESTORS: usize = 16;

/// A process's arguments and its environment, whose entries are `NAME=value`.
struct Invocation {
    arguments: Vec<String>,
    environment: Vec<String>,
}

/// The settings by which a program chooses its cluster.
#[derive(PartialEq)]
struct ClusterChoice {
    kubeconfig: Option<String>,
    context: Option<String>,
    server: Option<String>,
}

/// Whether `kubectl` is known to read the cluster that Helm writes to. It fails if that may be another one.
pub fn shares_cluster(kubectl: &Kubectl) -> Result<bool> {
    let own = Invocation::own();
    let ours = ClusterChoice {
        kubeconfig: kubectl.kubeconfig.as_ref().map(|path| path.display().to_string()).or(own.variable("KUBECONFIG")),
        context: kubectl.context.clone().or(own.variable("HELM_KUBECONTEXT")),
        server: None,
    };
    let helm = Invocation::of_helm();
    let theirs = match &helm {
        Some(helm) => helm.choice(),
        // Helm's variables reach a post-renderer even where its process can't be seen.
        None if own.variable("HELM_KUBEAPISERVER").is_some() => own.choice(),
        None => return Ok(false),
    };
    if ours == theirs || ours.address().is_some_and(|address| Some(address) == theirs.address()) {
        return Ok(helm.is_some());
    }
    let message =
        format!("--live could read another cluster: Helm uses {}, and poolctl {}", theirs.told(), ours.told());
    let help = "give poolctl a --kube-context or a --kubeconfig of the same cluster, with --post-renderer-args";
    Err(Diagnostic::error(message).help(help).into())
}

impl Invocation {
    fn own() -> Self {
        let entry = |(name, value): (OsString, OsString)| format!("{}={}", name.display(), value.display());
        Self { arguments: Vec::new(), environment: std::env::vars_os().map(entry).collect() }
    }

    /// The nearest ancestor of this process that is called helm or was given a post-renderer, if it can be read.
    fn of_helm() -> Option<Self> {
        let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always).with_environ(UpdateKind::Always);
        let texts = |words: &[OsString]| words.iter().map(|word| word.display().to_string()).collect();
        let mut system = System::new();
        let mut id = sysinfo::get_current_pid().ok()?;
        for _ in 0..MOST_ANCESTORS {
            system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
            let process = system.process(id)?;
            let found = Self { arguments: texts(process.cmd()), environment: texts(process.environ()) };
            if process.name() == "helm" || process.name() == "helm.exe" || found.flag("--post-renderer").is_some() {
                return Some(found).filter(|found| !found.arguments.is_empty() && !found.environment.is_empty());
            }
            id = process.parent()?;
        }
        None
    }

    /// The last value of a flag. What Helm hands on to the post-renderer is not Helm's own.
    fn flag(&self, name: &str) -> Option<String> {
        let mut found = None;
        let mut words = self.arguments.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if word == "--post-renderer-args" {
                words.next();
            } else if word == name {
                found = words.next();
            } else if let Some((_, value)) = word.split_once('=').filter(|(flag, _)| *flag == name) {
                found = Some(value);
            }
        }
        found.map(str::to_owned)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let value = self.environment.iter().find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
        value.filter(|value| !value.is_empty()).map(str::to_owned)
    }

    /// The cluster that Helm chooses when it is started like this.
    fn choice(&self) -> ClusterChoice {
        let setting = |flag, variable| self.flag(flag).or(self.variable(variable)).filter(|value| !value.is_empty());
        ClusterChoice {
            kubeconfig: setting("--kubeconfig", "KUBECONFIG"),
            context: setting("--kube-context", "HELM_KUBECONTEXT"),
            server: setting("--kube-apiserver", "HELM_KUBEAPISERVER"),
        }
    }
}

impl ClusterChoice {
    /// The API server's address. kubectl reads it from the kubeconfig, and asks no server.
    fn address(&self) -> Option<String> {
        if self.server.is_some() {
            return self.server.clone();
        }
        let mut command = Command::new("kubectl");
        command.args(["config", "view", "--minify", "--output=jsonpath={.clusters[0].cluster.server}"]);
        command.args(self.context.iter().map(|name| format!("--context={name}")));
        command.env("KUBECONFIG", self.kubeconfig.as_deref().unwrap_or_default());
        let address = String::from_utf8(program::output(&mut command).ok()?).ok()?;
        Some(address.trim().to_owned()).filter(|address| address.starts_with("http"))
    }

    /// As Helm's flags would say it.
    fn told(&self) -> String {
        let settings =
            [("--kube-apiserver", &self.server), ("--kube-context", &self.context), ("--kubeconfig", &self.kubeconfig)];
        let given: Vec<String> = settings
            .iter()
            .filter_map(|(flag, value)| Some(format!("{flag} {}", text::brief(value.as_ref()?))))
            .collect();
        if given.is_empty() { "the current context".to_owned() } else { given.join(" ") }
    }
}
