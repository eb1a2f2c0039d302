//! The user's kubectl, so that their contexts and auth plugins work.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use poolctl_base::diagnostic::{Diagnostic, Error, Result};
use poolctl_base::parallel;
use poolctl_base::progress::Progress;
use poolctl_base::source::{Source, SourceKind};
use poolctl_base::yaml::Node;
use poolctl_base::{encoding, text};
use poolctl_planner::k8s::{self, Object, names};

use super::program;

/// In place of a namespace, for a list of the objects in all of them.
pub const EVERYWHERE: &str = "*";

/// With this flag, kubectl prints nothing if none of the objects exists.
const IGNORE_NOT_FOUND: &str = "--ignore-not-found";

/// How many calls run at once. They wait for the server, and not for a core.
const CALLS_AT_ONCE: usize = 8;

/// The cluster to reach. What is left out is kubectl's to choose.
#[derive(Clone, Debug, Default)]
pub struct Kubectl {
    pub context: Option<String>,
    pub kubeconfig: Option<PathBuf>,
}

/// How kubectl names a kind. Names can come from a manifest, and must not turn into flags.
pub fn resource(kind: &str, group: &str) -> Result<String> {
    checked(format!("{}.{group}", kind.to_lowercase()).trim_end_matches('.')).map(str::to_owned)
}

fn checked(name: &str) -> Result<&str> {
    if !names::is_subdomain(name) {
        return Err(
            Diagnostic::error(format!("\"{}\" is not a name that a cluster can hold", text::brief(name))).into()
        );
    }
    Ok(name)
}

pub fn is_forbidden(error: &Error) -> bool {
    error.to_string().contains("Forbidden")
}

/// Whether kubectl failed because the server has no such kind.
pub fn is_not_served(error: &Error) -> bool {
    error.to_string().contains("doesn't have a resource type")
}

/// Maps `items` with a function that calls kubectl, and gives the results in the items' order.
pub fn several_at_a_time<T: Send, U: Send>(items: Vec<T>, progress: &Progress, call: impl Fn(T) -> U + Sync) -> Vec<U> {
    parallel::map_programs(items, CALLS_AT_ONCE, progress, call)
}

impl Kubectl {
    fn command(&self, verb: &str, namespace: &str) -> Result<Command> {
        let mut command = Command::new("kubectl");
        command.arg(verb);
        // Helm takes --kube-context away from a plugin's arguments.
        let context = self.context.clone().or_else(|| std::env::var("HELM_KUBECONTEXT").ok());
        command.args(context.filter(|name| !name.is_empty()).map(|name| format!("--context={name}")));
        command.args(self.kubeconfig.iter().flat_map(|path| ["--kubeconfig".as_ref(), path.as_os_str()]));
        if namespace == EVERYWHERE {
            command.arg("--all-namespaces");
        } else if !namespace.is_empty() {
            command.args(["-n", checked(namespace)?]);
        }
        Ok(command)
    }

    fn read(mut command: Command) -> Result<Vec<Object>> {
        let text = encoding::utf8("kubectl's output", program::output_with_prompts(command.args(["-o", "json"]))?)?;
        // Even an empty list is printed, and to take silence for one would make every pool look new.
        if text.trim().is_empty() && !command.get_args().any(|argument| argument == IGNORE_NOT_FOUND) {
            let error = Diagnostic::error("kubectl printed nothing, where a list was asked for");
            return Err(error.help("check that the kubectl on PATH is the real one, and reaches the cluster").into());
        }
        k8s::objects(&Source::new("kubectl's output", text, SourceKind::Objects))
    }

    /// Every object of `resources`, or those that `selector` picks.
    pub fn list(&self, namespace: &str, resources: &[String], selector: Option<&str>) -> Result<Vec<Object>> {
        let mut command = self.command("get", namespace)?;
        command.arg(resources.join(",")).args(selector.map(|selector| format!("--selector={selector}")));
        Self::read(command)
    }

    /// Every object of `resources`, each with the record of who set which of its fields.
    pub fn list_with_managers(&self, namespace: &str, resources: &[String]) -> Result<Vec<Object>> {
        let mut command = self.command("get", namespace)?;
        command.args([&resources.join(","), "--show-managed-fields"]);
        Self::read(command)
    }

    /// What the server would store if `manager` applied `object`. Nothing is written.
    pub fn dry_run(&self, object: &Object, namespace: &str, manager: &str) -> Result<Vec<Object>> {
        let mut command = self.command("apply", namespace)?;
        // The planner finds conflicts itself, as only it knows whether the deployer forces them.
        command.args([
            "--server-side",
            "--dry-run=server",
            "--force-conflicts",
            &format!("--field-manager={manager}"),
            "-f",
        ]);
        let mut running = program::Running::start(command.args(["-", "-o", "json"]).stdin(Stdio::piped()))?;
        // A kubectl that has gone already says why when it is waited for.
        let _ = running.ask(&serde_json::to_string(object.data()).unwrap_or_default());
        let text = encoding::utf8("kubectl's output", running.finish()?)?;
        k8s::objects(&Source::new("kubectl's output", text, SourceKind::Objects))
    }

    /// The objects called `name`, in all namespaces.
    pub fn named_anywhere(&self, resource: &str, name: &str) -> Result<Vec<Object>> {
        let mut command = self.command("get", EVERYWHERE)?;
        command.args([resource, &format!("--field-selector=metadata.name={}", checked(name)?)]);
        Self::read(command)
    }

    /// The objects of `names` that exist.
    pub fn get(&self, namespace: &str, resource: &str, names: &[String]) -> Result<Vec<Object>> {
        let mut command = self.command("get", namespace)?;
        command.args([resource, IGNORE_NOT_FOUND]);
        for name in names {
            command.arg(checked(name)?);
        }
        Self::read(command)
    }

    /// The server's answer to a GET of `path`, or none if it has nothing there.
    pub fn raw(&self, path: &str) -> Result<Option<Node>> {
        match program::output(self.command("get", "")?.arg(format!("--raw={path}"))) {
            Ok(bytes) => serde_json::from_slice(&bytes)
                .map_err(|error| Diagnostic::error(format!("kubectl's output is not JSON: {error}")).into()),
            Err(error) if error.to_string().contains("(NotFound)") => Ok(None),
            Err(error) => Err(error),
        }
    }

    pub fn patch(&self, object: &Object, patch: &Node) -> Result<()> {
        let mut command = self.command("patch", &object.namespace)?;
        command.args([&resource(&object.kind, &object.group)?, checked(&object.name)?]);
        let patch = serde_json::to_string(patch).unwrap_or_default();
        program::output_with_prompts(command.args(["--type=merge", "--field-manager=poolctl", "-p", &patch])).map(drop)
    }
}
