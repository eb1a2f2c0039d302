//! Fields that several of Flux's resources share.

use poolctl_base::yaml::{self, Node};

use super::document::Document;

/// What decides the contents of one of Flux's sources.
pub(super) fn revision_of(source: Option<&Document>) -> Node {
    let Some(source) = source else { return Node::default() };
    ["url", "ref", "bucketName", "include"].map(|key| source.spec().get(key).clone()).to_vec().into()
}

/// The tag, the commit or the range of versions that one of Flux's sources is held to, if it follows no branch.
pub(super) fn pin_of(source: Option<&Document>) -> Option<&str> {
    let revision = source?.spec().get("ref");
    let named = revision.get("name").as_str().filter(|name| name.starts_with("refs/tags/"));
    revision.get("commit").as_str().or(named).or(revision.get("semver").as_str()).or(revision.get("tag").as_str())
}

/// The patches and images of a Flux resource, as the fields of a kustomization.
pub(super) fn patches(spec: &Node) -> Node {
    let mut patches = spec.get("patches").items().to_vec();
    // Older versions of the resources have these, with data in place of text.
    for patch in spec.get("patchesStrategicMerge").items() {
        patches.push(Node::from_entries([("patch", yaml::to_file(patch).into())]));
    }
    for patch in spec.get("patchesJson6902").items() {
        patches.push(Node::from_entries([
            ("patch", yaml::to_file(patch.get("patch")).into()),
            ("target", patch.get("target").clone()),
        ]));
    }
    let fields = [("patches", patches.into()), ("images", spec.get("images").clone())];
    Node {
        origin: spec.origin.clone(),
        ..Node::from_entries(fields.into_iter().filter(|(_, list): &(_, Node)| !list.is_empty()))
    }
}

/// A patch that gives every object the labels and annotations of `commonMetadata`.
pub(super) fn common_metadata(spec: &Node) -> Option<Node> {
    let mut metadata = spec.get("commonMetadata").clone();
    if metadata.entries().all(|(_, entries)| entries.is_empty()) {
        return None;
    }
    metadata.set("name", "any");
    let patch = Node::from_entries([("apiVersion", "v1".into()), ("kind", "Any".into()), ("metadata", metadata)]);
    Some(Node::from_entries([
        ("patch", yaml::to_file(&patch).into()),
        ("target", Node::from_entries([("name", ".*".into())])),
    ]))
}
