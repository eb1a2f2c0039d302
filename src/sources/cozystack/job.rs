//! The Job that makes a pool's Talos template, whether it is ours or the chart's.

use poolctl_base::text;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::Making;
use poolctl_planner::k8s::{JOB, Object, keys};

/// The aliases in `templates/talos/machine-config.yaml`.
const RUNTIME_VALUES: [&str; 8] = [
    "talos-token",
    "bootstrap-token",
    "cluster-id",
    "cluster-secret",
    "talos-ca",
    "kubernetes-ca",
    "service-ip",
    "dns-ip",
];

fn variable<'a>(job: &'a Object, name: &str) -> Option<&'a str> {
    let mut variables = container(job)?.get("env").items().iter();
    variables.find(|variable| variable.get("name").text() == name)?.get("value").as_str()
}

fn container(job: &Object) -> Option<&Node> {
    job.at("spec.template.spec.containers").items().first()
}

/// The pool that a reconcile Job is for, whether the Job is ours or the chart's.
pub fn pool_of(job: &Object) -> Option<String> {
    if !job.is(JOB) || job.is_hook() || !job.at("spec.template.metadata.labels").has(keys::RECONCILE) {
        return None;
    }
    Some(format!("{}-{}", variable(job, "RELEASE")?, variable(job, "GROUP_NAME")?))
}

/// What the Job will do once it is applied.
pub fn inspect(job: &Object) -> Making {
    let replaces = variable(job, "ON_DIFFERENCE") == Some("recreate");
    let image = container(job).map(|container| container.get("image").clone()).unwrap_or_default();
    Making {
        template: from_our_job(job).or_else(|| from_chart_job(job)),
        replaces,
        settings: Node::from_entries([("image", image), ("recreates", replaces.into())]),
    }
}

fn from_our_job(job: &Object) -> Option<Node> {
    let anchors = text::join(RUNTIME_VALUES.map(|name| format!("&{name} x")), ", ");
    let mut config = yaml::load_text("", &format!("inputs: [{anchors}]\n{}", variable(job, "MACHINE_CONFIG")?)).ok()?;
    config.remove("inputs");
    Some(Node::from_entries([
        ("generateType", "none".into()),
        ("talosVersion", variable(job, "TALOS_VERSION")?.into()),
        ("data", config),
    ]))
}

/// The chart's Job has the whole template in a here-document.
fn from_chart_job(job: &Object) -> Option<Node> {
    let script = container(job)?.get("command").items().last()?.text();
    let lines = script.lines().skip_while(|line| !line.starts_with("apiVersion: bootstrap."));
    let mut text = text::join(lines.take_while(|line| *line != "EOF"), "\n");
    for name in ["RELEASE", "NS", "GROUP_NAME"] {
        text = text.replace(&format!("${{{name}}}"), variable(job, name)?);
    }
    let template = yaml::load_text("", &(text.replace("\\$", "$") + "\n")).ok()?;
    Some(template.at("spec.template.spec").clone()).filter(|spec| spec.has("data"))
}
