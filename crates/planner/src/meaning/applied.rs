//! Tells the fields of a live object that a user applied from those that the server added.

use poolctl_base::yaml::{self, FieldPath, Node};

use super::Managers;
use crate::facts;
use crate::k8s::{Object, keys};

/// What is known of which fields of a live object were applied.
pub struct Applied {
    /// The meaning of what was last applied, where field managers or kubectl have recorded that.
    recorded: Option<Vec<Node>>,
    /// The kind's defaults are known, so any other field of its spec came from a user.
    knows_defaults: bool,
    /// What controllers write in the body at that path.
    filled: &'static [String],
    body: &'static str,
}

impl Applied {
    pub fn of(live: &Object) -> Self {
        let by_kubectl = || {
            let data = yaml::load_text("", live.annotation(keys::LAST_APPLIED)?).ok()?;
            Some(vec![super::of(&Object::parsed(data, ""))])
        };
        Self {
            recorded: Managers::of(live).map(|managers| managers.applied()).or_else(by_kubectl),
            // Only Cluster API's providers are known to fill in a spec.
            knows_defaults: facts::of(live.group_kind()).is_some() || !live.is_of_cluster_api(),
            filled: facts::of(live.group_kind()).map_or(&[], |facts| &facts.filled),
            body: facts::body_path(&live.kind),
        }
    }

    /// Whether an apply that leaves out the field at `path` removes it.
    pub fn has(&self, path: &FieldPath) -> bool {
        if let Some(recorded) = &self.recorded {
            return recorded.iter().any(|tree| covers(tree, path));
        }
        if path.is_within("metadata") {
            // People and controllers label live objects, but the autoscaler's keys come from a chart, and a pause may.
            return path.last_key().is_some_and(|key| {
                key.contains("autoscal") || [keys::REPLICAS_MANAGED_BY, keys::PAUSED].contains(&key)
            });
        }
        let is_filled = path
            .after(self.body)
            .is_some_and(|field| self.filled.iter().any(|pattern| FieldPath::from(field).is_within(pattern)));
        self.knows_defaults && !is_filled
    }

    /// Whether a record shows that the field at `path` was not applied.
    pub fn lacks(&self, path: &FieldPath) -> bool {
        self.recorded.is_some() && !self.has(path)
    }
}

/// Whether `tree` has the field at `path`, or one value in the place of something that holds it.
fn covers(tree: &Node, path: &FieldPath) -> bool {
    let mut above = (1..path.segments().len()).map(|length| FieldPath::from(&path.segments()[..length]));
    !path.get(tree).is_null() || above.any(|parent| parent.get(tree).as_str().is_some())
}
