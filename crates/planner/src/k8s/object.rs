//! One object.

use std::borrow::Cow;
use std::sync::Arc;

use poolctl_base::text;
use poolctl_base::yaml::{self, Node};

use super::{CLUSTER_API, GroupKind, ObjectKey, api_group, is_cluster_scoped, keys, likely_group};
use crate::Release;

/// An object with its text and its data. Copies share both.
#[derive(Clone, Debug, Default)]
pub struct Object {
    pub group: String,
    /// Empty for a document that is no object, such as one that holds only comments.
    pub kind: String,
    pub name: String,
    /// Empty when the object names none.
    pub namespace: String,
    /// Empty when only its data is known, as for an item of a list.
    pub text: Arc<str>,
    /// `text` is a piece of an input stream, with its separator, and is written back unchanged.
    pub verbatim: bool,
    /// The chart's file that a render of it stands for.
    pub file: Option<Cow<'static, str>>,
    /// The release that deploys it. A live object has none, and shows its own by labels.
    pub release: Option<Arc<Release>>,
    data: Arc<Node>,
}

impl Object {
    pub fn parsed(data: Node, text: &str) -> Self {
        let field = |path| data.at(path).text().to_owned();
        let (kind, name) = (field("kind"), field("metadata.name"));
        let group = data.get("apiVersion").as_str().map_or_else(|| likely_group(&kind), api_group).to_owned();
        // A server ignores the namespace that such an object states.
        let namespace =
            if is_cluster_scoped(GroupKind::new(&group, &kind)) { String::new() } else { field("metadata.namespace") };
        Self { group, kind, name, namespace, text: text.into(), data: data.into(), ..Self::default() }
    }

    /// This object with other data, written out anew.
    pub fn rewritten(&self, data: Node) -> Self {
        let text = yaml::to_file(&data);
        Self { file: self.file.clone(), release: self.release.clone(), ..Self::parsed(data, &text) }
    }

    /// This object with the string at `path` changed, and as far as can be no other byte.
    pub fn with_string(&self, path: &str, value: &str) -> Self {
        let mut data = self.data().clone();
        *data.entry_at(path) = value.into();
        let spliced = || {
            let range = yaml::load_text("", &self.text).ok()?.at(path).span()?.mark.range();
            let (before, after) = (self.text.get(..range.start)?, self.text.get(range.end..)?);
            let text = [before, &yaml::inline(&value.into()), after].concat();
            (yaml::load_text("", &text).ok()? == data).then_some(text)
        };
        match spliced() {
            Some(text) => Self { text: text.into(), verbatim: self.verbatim, ..self.rewritten(data) },
            None => self.rewritten(data),
        }
    }

    pub fn data(&self) -> &Node {
        &self.data
    }

    pub fn at(&self, path: &str) -> &Node {
        self.data().at(path)
    }

    pub fn api_version(&self) -> &str {
        self.at("apiVersion").text()
    }

    /// `v1beta1` of `cluster.x-k8s.io/v1beta1`.
    pub fn version(&self) -> &str {
        self.api_version().rsplit('/').next().unwrap_or_default()
    }

    /// Whether its group is Cluster API's own, or one of those that its providers use.
    pub fn is_of_cluster_api(&self) -> bool {
        self.group.strip_suffix(CLUSTER_API).is_some_and(|start| start.is_empty() || start.ends_with('.'))
    }

    pub fn group_kind(&self) -> GroupKind<'_> {
        GroupKind::new(&self.group, &self.kind)
    }

    pub fn is(&self, kind: GroupKind<'_>) -> bool {
        self.group_kind() == kind
    }

    /// Its namespace, or `usual` if it names none.
    pub fn namespace_or<'a>(&'a self, usual: &'a str) -> &'a str {
        if self.namespace.is_empty() { usual } else { &self.namespace }
    }

    /// Its identity once it is applied, with `usual_namespace` for an object that names none.
    pub fn key_in(&self, usual_namespace: &str) -> ObjectKey {
        self.group_kind().key(self.namespace_or(usual_namespace), &self.name)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.at("metadata.annotations").get(key).as_str().filter(|value| !value.is_empty())
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.at("metadata.labels").get(key).as_str()
    }

    /// The Helm release that owns a live object.
    pub fn owner(&self) -> Option<&str> {
        self.annotation(keys::RELEASE_NAME)
    }

    /// Whether Helm leaves it in place when its release drops it.
    pub fn is_kept(&self) -> bool {
        self.annotation(keys::RESOURCE_POLICY) == Some("keep")
    }

    /// The names of its owners of `kind`.
    pub fn owners<'a>(&'a self, kind: GroupKind<'a>) -> impl Iterator<Item = &'a str> {
        let references = self.at("metadata.ownerReferences").items().iter();
        references.filter(move |owner| owner.get("kind").text() == kind.kind).map(|owner| owner.get("name").text())
    }

    /// Whether it is a Helm hook, and so no part of its release.
    pub fn is_hook(&self) -> bool {
        self.annotation(keys::HOOK).is_some()
    }

    pub fn is_from_server(&self) -> bool {
        ["uid", "resourceVersion", "creationTimestamp"].iter().any(|key| !self.at("metadata").get(key).is_null())
    }

    /// `Kind/name`, safe for a terminal.
    pub fn title(&self) -> String {
        format!("{}/{}", text::brief(&self.kind), text::brief(&self.name))
    }

    /// The bytes that `parity` compares: no separators, comment lines or outer empty lines.
    pub fn body(&self) -> String {
        let is_marker = |line: &str| {
            let rest = line.strip_prefix("---").or(line.strip_prefix("..."));
            rest.is_some_and(|rest| rest.trim().is_empty() || rest.trim().starts_with('#'))
        };
        let counts = |line: &&str| !is_marker(line) && !line.trim_start_matches(' ').starts_with('#');
        text::join(self.text.lines().filter(counts), "\n").trim_start_matches('\n').trim_end().to_owned() + "\n"
    }
}
