//! Whether one object is the same on the cluster's side and on the pool's.

use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::{Object, ObjectKey, keys};
use poolctl_planner::meaning;
use poolctl_planner::secrets::Secrets;
use serde::Serialize;

use crate::ops::redacted;
use crate::render::secrets::SecretValues;

/// How an object of the pool's own render compares with the cluster's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Same,
    Different,
    MissingInPool,
    MissingInCluster,
}

/// One object of a pool, compared between the two renders.
#[derive(Clone, Debug, Serialize)]
pub struct Compared {
    pub kind: String,
    pub name: String,
    pub status: Status,
    /// A unified diff from the cluster's side to the pool's.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub diff: String,
}

impl Compared {
    /// Compares bytes, unless `as_data` is set or the cluster's side no longer has a render's bytes.
    pub(super) fn of(
        theirs: Option<&Object>,
        ours: Option<&Object>,
        as_data: bool,
        secrets: &SecretValues,
    ) -> Option<Self> {
        let (theirs, ours) = match (theirs, ours) {
            (Some(theirs), Some(ours)) => (theirs, ours),
            (None, Some(ours)) => return Some(Self::with_status(ours, Status::MissingInCluster)),
            (Some(theirs), None) => return Some(Self::with_status(theirs, Status::MissingInPool)),
            (None, None) => return None,
        };
        let is_rewritten =
            theirs.text.is_empty() || theirs.at("metadata.labels").entries().any(|(key, _)| is_tool_key(key));
        Some(if theirs.text == ours.text {
            Self::with_status(ours, Status::Same)
        } else if theirs.is_from_server() {
            Self::with_live(theirs, ours, secrets)
        } else if as_data || is_rewritten {
            Self::by_data(&ours.kind, &ours.name, &plain_data(theirs), &plain_data(ours), secrets)
        } else {
            Self::by_text(&ours.kind, &ours.name, &theirs.body(), &ours.body(), secrets)
        })
    }

    pub(super) fn same(key: ObjectKey) -> Self {
        Self { kind: key.kind, name: key.name, status: Status::Same, diff: String::new() }
    }

    pub(super) fn with_status(object: &Object, status: Status) -> Self {
        Self { kind: object.kind.clone(), name: object.name.clone(), status, diff: String::new() }
    }

    fn with_live(live: &Object, ours: &Object, secrets: &SecretValues) -> Self {
        let mut before = Node::from_entries([("metadata.name", live.name.as_str().into())]);
        let mut after = Node::from_entries([("metadata.name", ours.name.as_str().into())]);
        for change in meaning::changes(live, ours) {
            // A live count is the autoscaler's business, and a mark against pruning is ours.
            let is_count = change.path.is("spec.replicas") && ours.annotation(keys::MAX_SIZE).is_some();
            if !is_count && change.path.last_key() != Some(keys::RESOURCE_POLICY) {
                let (mut old, mut new) = (change.old, change.new);
                redacted::pair(&Secrets::of(ours.group_kind()), &change.path, &mut old, &mut new);
                before.set(&change.path.to_string(), old);
                after.set(&change.path.to_string(), new);
            }
        }
        Self::by_data(&ours.kind, &ours.name, &before, &after, secrets)
    }

    pub(super) fn by_data(kind: &str, name: &str, before: &Node, after: &Node, secrets: &SecretValues) -> Self {
        if before == after {
            return Self::by_text(kind, name, "", "", secrets);
        }
        Self::by_text(kind, name, &(yaml::to_yaml(before) + "\n"), &(yaml::to_yaml(after) + "\n"), secrets)
    }

    fn by_text(kind: &str, name: &str, before: &str, after: &str, secrets: &SecretValues) -> Self {
        let mut compared =
            Self { kind: kind.to_owned(), name: name.to_owned(), status: Status::Same, diff: String::new() };
        if before != after {
            compared.status = Status::Different;
            compared.diff =
                redacted::stream_diff(before, after, [&format!("cluster/{kind}"), &format!("pool/{kind}")], secrets);
        }
        compared
    }
}

fn is_tool_key(key: &str) -> bool {
    [keys::POST_RENDER_PREFIX, keys::FLUX_PREFIX].iter().any(|prefix| key.starts_with(prefix))
}

/// An object's data without what a trip through JSON, Helm 4 or Flux would change.
fn plain_data(object: &Object) -> Node {
    let mut data = object.data().clone();
    for section in ["labels", "annotations"] {
        data.entry("metadata").entry(section).make_map().retain(|key, _| !is_tool_key(key));
    }
    let is_void =
        |key: &str, child: &Node| child.is_null() || (child.is_empty() && matches!(key, "labels" | "annotations"));
    data.walk_mut(&mut |node| {
        if let Some(map) = node.as_map_mut() {
            map.retain(|key, child| !is_void(key, child));
        }
    });
    data
}
