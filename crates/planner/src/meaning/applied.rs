//! Tells the fields of a live object that a user applied from those that the server added.

use poolctl_base::yaml::{self, FieldPath, Node};

use crate::facts;
use crate::k8s::{Object, keys};

/// What is known of which fields of a live object were applied.
pub struct Applied {
    /// The meaning of what kubectl last applied, where it recorded that.
    recorded: Option<Node>,
    /// The kind's defaults are known, so any other field of its spec came from a user.
    knows_defaults: bool,
    /// What controllers write in the body at that path.
    filled: &'static [String],
    body: &'static str,
}

impl Applied {
    pub fn of(live: &Object) -> Self {
        let recorded = live.annotation(keys::LAST_APPLIED).and_then(|text| yaml::load_text("", text).ok());
        Self {
            recorded: recorded.map(|data| super::of(&Object::parsed(data, ""))),
            // Only Cluster API's providers are known to fill in a spec.
            knows_defaults: facts::of(live.group_kind()).is_some() || !live.is_of_cluster_api(),
            filled: facts::of(live.group_kind()).map_or(&[], |facts| &facts.filled),
            body: facts::body_path(&live.kind),
        }
    }

    /// Whether an apply that leaves out the field at `path` removes it.
    pub fn has(&self, path: &FieldPath) -> bool {
        if let Some(recorded) = &self.recorded {
            return !path.get(recorded).is_null();
        }
        if path.is_within("metadata") {
            // People and controllers label live objects, but the autoscaler's keys come from a chart.
            return path.last_key().is_some_and(|key| key.contains("autoscal") || key == keys::REPLICAS_MANAGED_BY);
        }
        let is_filled = path
            .after(self.body)
            .is_some_and(|field| self.filled.iter().any(|pattern| FieldPath::from(field).is_within(pattern)));
        self.knows_defaults && !is_filled
    }

    /// Whether kubectl's record shows that the field at `path` was not applied.
    pub fn lacks(&self, path: &FieldPath) -> bool {
        self.recorded.as_ref().is_some_and(|recorded| path.get(recorded).is_null())
    }
}
