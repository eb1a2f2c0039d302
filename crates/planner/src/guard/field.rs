//! A field whose edit costs machines, and its value as a policy writes it.

use poolctl_base::yaml::{Node, Value};
use poolctl_base::{duration, text};

use super::{optional, quoted};

/// The text for a field that is left out or empty.
pub const UNSET: &str = "(unset)";

/// One watched field of a [`Part`](super::scope::Part).
#[derive(Clone)]
pub struct Field {
    /// Its path in the policy's API version.
    pub path: String,
    /// Its path in v1beta1, where two API versions are compared.
    pub first_path: String,
    /// What leaving it out means.
    pub default: String,
    pub is_harmless_to_remove: bool,
    /// It may hold a secret, so a refusal names it without its value.
    pub is_private: bool,
}

impl Field {
    pub fn public(path: &str, first_path: &str) -> Self {
        Self {
            path: path.to_owned(),
            first_path: first_path.to_owned(),
            default: UNSET.to_owned(),
            is_harmless_to_remove: false,
            is_private: false,
        }
    }

    pub fn private(path: &str) -> Self {
        Self { is_private: true, ..Self::public(path, path) }
    }

    /// Cluster API's webhooks put a missing `v` before a Kubernetes version.
    fn is_version(&self) -> bool {
        self.path.rsplit('.').next() == Some("version")
    }

    /// The CEL for a list of `[name, old, new]`, one for each of `parts`.
    pub fn cel(&self, parts: &str) -> String {
        let bare = if self.is_version() { ".optMap(v, v.startsWith('v') ? v : 'v' + v)" } else { "" };
        let read = format!("s{}{bare}.orValue({})", optional(&self.path), quoted(&self.default));
        let edits = format!("{parts}.map(p, [dyn(p.name + '.{}')] + [p.old, p.new].map(s, dyn({read})))", self.path);
        if self.is_harmless_to_remove { format!("{edits}.filter(e, e[2] != '{UNSET}')") } else { edits }
    }

    /// What the policy writes for `value`.
    pub fn text(&self, value: &Node) -> String {
        match &value.value {
            Value::Null => self.default.clone(),
            _ if value.is_empty() || value.as_str() == Some("") => UNSET.to_owned(),
            Value::Str(version) if self.is_version() && !version.starts_with('v') => format!("v{version}"),
            Value::Str(text) => text.clone(),
            _ => formatted(value),
        }
    }
}

/// `value` as CEL's `format` writes an item of a list.
fn formatted(value: &Node) -> String {
    match &value.value {
        Value::List(items) => format!("[{}]", text::join(items.iter().map(formatted), ", ")),
        Value::Map(map) => {
            let mut entries: Vec<(String, String)> =
                map.iter().map(|(key, child)| (formatted(&key.as_str().into()), formatted(child))).collect();
            entries.sort();
            format!("{{{}}}", text::join(entries.iter().map(|(key, child)| format!("{key}:{child}")), ", "))
        }
        _ => match value.as_i64() {
            Some(whole) => whole.to_string(),
            None => serde_json::to_string(value).unwrap_or_default(),
        },
    }
}

/// Whether `value` reaches a policy just as it is written, so that a permit can hold it. Webhooks leave out what is
/// zero or empty and respell durations, and Flux would put a variable in place of what follows a `$`.
pub fn arrives_as_written(value: &Node) -> bool {
    match &value.value {
        Value::Str(text) => {
            let is_duration = text.ends_with(['s', 'm', 'h']) && duration::seconds(text).is_some();
            !text.is_empty() && !is_duration && text.chars().all(|c| c != '$' && (c == ' ' || c.is_ascii_graphic()))
        }
        Value::Bool(is_true) => *is_true,
        Value::List(_) | Value::Map(_) => {
            !value.is_empty() && value.children().all(|(_, child)| arrives_as_written(child))
        }
        _ => value.as_i64().is_some_and(|number| number != 0),
    }
}
