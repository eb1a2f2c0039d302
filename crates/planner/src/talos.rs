//! A Talos machine configuration without its secrets, so that two can be compared and shown.

use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

/// What only the running cluster knows. The two sides of a plan cannot be compared on these.
const RUNTIME_PATHS: [&str; 7] = [
    "machine.token",
    "machine.ca",
    "machine.network.nameservers",
    "cluster.id",
    "cluster.secret",
    "cluster.token",
    "cluster.ca",
];

/// What poolctl renders, and knows to hold no secret. Of anything else only a digest is kept.
const PUBLIC_PATHS: [&str; 16] = [
    "version",
    "persist",
    "machine.type",
    "machine.features",
    "machine.install",
    "machine.network.searchDomains",
    "machine.network.extraHostEntries",
    "machine.nodeLabels",
    "machine.registries.mirrors",
    "machine.kubelet.image",
    "machine.kubelet.extraConfig",
    "cluster.clusterName",
    "cluster.controlPlane",
    "cluster.network",
    "cluster.discovery",
    OTHER,
];
const OTHER: &str = "digestOfOtherSettings";

/// A template's `spec.template.spec` without secrets, and with `data` parsed.
pub fn public_settings(mut spec: Node) -> Node {
    make_public(&mut spec);
    spec
}

/// Takes every secret out of a template's `spec.template.spec`. Doing it twice changes nothing more.
pub fn hide_secrets(spec: &mut Node) {
    let is_text = spec.get("data").as_str().is_some();
    make_public(spec);
    if is_text {
        spec.set("data", yaml::to_file(spec.get("data")));
    }
}

/// As [`hide_secrets`], but `data` is left parsed.
fn make_public(spec: &mut Node) {
    for key in ["configPatches", "strategicPatches"] {
        if let Some(patches) = spec.get_mut(key).filter(|patches| patches.is_collection()) {
            *patches = digest(patches);
        }
    }
    let Some(data) = spec.get_mut("data").filter(|data| !data.is_null()) else { return };
    // Text that cannot be read as one map goes whole into the digest.
    if let Some(text) = data.as_str()
        && let Ok(config) = yaml::load_text("", text)
        && config.as_map().is_some()
    {
        *data = config;
    }
    *data = public_config(std::mem::take(data));
}

/// A machine configuration's public settings, with a digest of the others.
fn public_config(mut rest: Node) -> Node {
    let mut public = Node::map();
    RUNTIME_PATHS.iter().for_each(|path| drop(rest.remove_at(path)));
    for path in PUBLIC_PATHS {
        if let Some(found) = rest.remove_at(path) {
            *public.entry_at(path) = found;
        }
    }
    public.walk_mut(&mut |node| {
        if node.has("aliases") {
            node.remove("ip");
        }
    });
    rest.walk_mut(&mut |node| node.as_map_mut().into_iter().for_each(|map| map.retain(|_, child| !child.is_empty())));
    if !rest.is_empty() {
        public.set(OTHER, digest(&rest));
    }
    public
}

fn digest(node: &Node) -> Node {
    text::digest(&yaml::to_yaml(node)).into()
}
