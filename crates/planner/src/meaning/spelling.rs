//! Different ways to write one value.

use poolctl_base::duration;
use poolctl_base::yaml::{FieldPath, Node, go};

use crate::k8s::{keys, quantity, sealed};

/// How the names of fields that hold a duration end.
const DURATIONS: [&str; 6] = ["timeout", "period", "ttl", "timeoutforcontrolplane", "cooldown", "warmup"];

/// Cluster API's webhooks put a missing `v` before these.
const VERSIONS: [&str; 3] = ["spec.template.spec.version", "spec.version", "spec.topology.version"];

/// Fields that hold a quantity, wherever they stand.
const SIZES: [&str; 7] = ["guest", "maxGuest", "cpu", "memory", "capacity", "size", "sizeLimit"];

/// Whether two values of the field at `path` differ in spelling alone.
pub fn is_respelled(path: &FieldPath, old: &Node, new: &Node) -> bool {
    if sealed::is_same(old, new) {
        return true;
    }
    let (old_text, new_text) = (go::print(old), go::print(new));
    let equal_by = |parse: fn(&str) -> Option<f64>| parse(&old_text).is_some_and(|old| Some(old) == parse(&new_text));
    let key = path.last_key().unwrap_or_default();
    match path.parent_key() {
        Some("annotations") => {
            [keys::CAPACITY_CPU, keys::CAPACITY_MEMORY, keys::CAPACITY_DISK].contains(&key) && equal_by(quantity::parse)
        }
        // Cluster API compares flags as text.
        Some("labels" | "matchLabels" | "extraArgs" | "kubeletExtraArgs") => false,
        Some("requests" | "limits") => equal_by(quantity::parse),
        // Flux adds its artifact's digest to the version of a chart, which a monitor states.
        _ if path.is("spec.version") && is_digest_added(&old_text, &new_text) => true,
        _ if DURATIONS.iter().any(|ending| key.to_lowercase().ends_with(ending)) => equal_by(duration::seconds),
        _ if VERSIONS.iter().any(|field| path.is(field)) => {
            old_text.trim_start_matches('v') == new_text.trim_start_matches('v')
        }
        _ => SIZES.contains(&key) && equal_by(quantity::parse),
    }
}

/// Whether `live` is `version` with `+` and twelve hexadecimal digits after it.
fn is_digest_added(live: &str, version: &str) -> bool {
    let digest = live.strip_prefix(version).and_then(|rest| rest.strip_prefix('+'));
    // Kubernetes' own versions start with a v, and a suffix on one of those is another build.
    !version.starts_with('v')
        && digest.is_some_and(|digest| digest.len() == 12 && digest.bytes().all(|digit| digit.is_ascii_hexdigit()))
}
