//! A pool's Talos configuration, from a live template or from the Job that would make one.

use super::{Object, PoolObjects, TALOS_TEMPLATE, keys};
use crate::text;
use crate::yaml::{self, Node};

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

/// Keys whose values are secret, or are known only to the running cluster. A taint has a `key` too,
/// but private keys stand only beside a `crt` or under one of these.
const PRIVATE_KEYS: [&str; 13] = [
    "token",
    "id",
    "secret",
    "ca",
    "acceptedCAs",
    "aggregatorCA",
    "serviceAccount",
    "auth",
    "clientIdentity",
    "privateKey",
    "passphrase",
    "nameservers",
    "ip",
];

fn variable<'a>(job: &'a Object, name: &str) -> Option<&'a str> {
    let mut variables = container(job)?.get("env").items().iter();
    variables.find(|variable| variable.get("name").text() == name)?.get("value").as_str()
}

fn container(job: &Object) -> Option<&Node> {
    job.at("spec.template.spec.containers").items().first()
}

/// The pool that a reconcile Job is for, whether the Job is ours or the chart's.
pub fn pool_of_job(job: &Object) -> Option<String> {
    if job.kind != "Job" || !job.at("spec.template.metadata.labels").has(keys::RECONCILE) {
        return None;
    }
    Some(format!("{}-{}", variable(job, "RELEASE")?, variable(job, "GROUP_NAME")?))
}

pub fn job_image(job: &Object) -> Option<&Node> {
    container(job).map(|container| container.get("image"))
}

/// Whether the Job replaces a live template that differs.
pub fn recreates(job: &Object) -> bool {
    variable(job, "ON_DIFFERENCE") == Some("recreate")
}

/// What a pool's Talos template holds or will hold, without secrets.
pub fn settings(pool: &PoolObjects<'_>) -> Option<Node> {
    let (version, config) = match pool.bootstrap_template.filter(|found| found.kind == TALOS_TEMPLATE) {
        Some(template) if template.at("spec.template.spec.data").is_null() => return None,
        Some(template) => {
            let spec = template.at("spec.template.spec");
            (spec.get("talosVersion").text().to_owned(), public(spec.get("data").text()))
        }
        None => from_our_job(pool.job?).or_else(|| from_chart_job(pool.job?))?,
    };
    Some(Node::from_entries([("talosVersion", version.into()), ("data", config)]))
}

fn from_our_job(job: &Object) -> Option<(String, Node)> {
    let anchors = text::join(RUNTIME_VALUES.map(|name| format!("&{name} x")), ", ");
    let text = format!("inputs: [{anchors}]\n{}", variable(job, "MACHINE_CONFIG")?);
    let mut config = public(&text);
    config.remove("inputs");
    Some((variable(job, "TALOS_VERSION")?.to_owned(), config))
}

/// The chart's Job has the whole template in a here-document.
fn from_chart_job(job: &Object) -> Option<(String, Node)> {
    let script = container(job)?.get("command").items().last()?.text();
    let lines = script.lines().skip_while(|line| !line.starts_with("apiVersion: bootstrap."));
    let mut text = text::join(lines.take_while(|line| *line != "EOF"), "\n");
    for name in ["RELEASE", "NS", "GROUP_NAME"] {
        text = text.replace(&format!("${{{name}}}"), variable(job, name)?);
    }
    let template = yaml::load_text("", &(text.replace("\\$", "$") + "\n")).ok()?;
    let spec = template.at("spec.template.spec");
    Some((spec.get("talosVersion").text().to_owned(), public(spec.get("data").as_str()?)))
}

/// A machine configuration without its secrets. Text that can't be read may hide some, so it goes whole.
pub fn public(config: &str) -> Node {
    let mut node = yaml::load_text("", config).unwrap_or_default();
    if node.as_map().is_none() {
        return Node::map();
    }
    strip(&mut node);
    node
}

fn strip(node: &mut Node) {
    if let yaml::Value::List(items) = &mut node.value {
        items.iter_mut().for_each(strip);
    }
    let Some(map) = node.as_map_mut() else { return };
    map.retain(|key, _| !PRIVATE_KEYS.contains(&key.as_str()) && !key.ends_with("Secret"));
    // A node's label may have any name.
    map.iter_mut().filter(|(key, _)| *key != "nodeLabels").for_each(|(_, child)| strip(child));
}
