//! The objects that a release refers to: in the same input, or else in the cluster's state.

use std::collections::{BTreeMap, HashMap};

use poolctl_base::diagnostic::Result;
use poolctl_base::encoding::from_base64;
use poolctl_base::yaml::{self, Node};
use poolctl_planner::k8s::sealed;
use poolctl_planner::k8s::{GroupKind, Object, ObjectKey, SECRET};

use super::Reader;
use super::document::Document;
use super::kinds::{CONFIG_MAP, EXTERNAL_SECRET, FLUX_SOURCES, KUSTOMIZATION, SEALED_SECRET};
use super::variables::{self, Variables};
use crate::sources::embedded;
use crate::sources::lookup::{Answer, Lookup};

/// The objects that resources refer to, by their keys.
pub struct Support<'a> {
    documents: HashMap<ObjectKey, &'a Document>,
    lookup: &'a Lookup,
}

/// What can be told of a ConfigMap or a Secret.
pub enum Held {
    Data(Data),
    /// The cluster has no such object.
    Absent,
    /// It may exist. The text changes with whatever the input has that makes it.
    Unseen(String),
}

/// The entries of a ConfigMap or a Secret.
pub struct Data {
    /// The keys that can be read, each with its text.
    pub plain: Node,
    /// The other keys, each with a text that changes when it does.
    pub hidden: Node,
    pub variables: std::sync::Arc<Variables>,
}

impl<'a> Support<'a> {
    pub fn new(documents: &'a [Document], reader: &'a Reader) -> Self {
        let mut index = HashMap::new();
        for document in
            reader.known.iter().map(|known| &**known).chain(documents).filter(|document| document.is_object())
        {
            // An ExternalSecret is looked for by the name of the Secret that it makes.
            let target =
                if document.kind() == EXTERNAL_SECRET { document.spec().at("target.name").as_str() } else { None };
            index.insert(document.kind().key(document.namespace(), target.unwrap_or(document.name())), document);
        }
        Self { documents: index, lookup: &reader.lookup }
    }

    /// An object of the input. One that names no namespace is taken to be in the one asked for.
    pub fn find(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Option<&'a Document> {
        [namespace, ""].into_iter().find_map(|namespace| self.documents.get(&kind.key(namespace, name)).copied())
    }

    /// The objects of the input, and then those of saved state, that have a label.
    pub fn labelled(&self, kind: GroupKind<'_>, namespace: &str, label: &str, value: &str) -> Result<Vec<Node>> {
        let mut found = BTreeMap::new();
        let saved = self.lookup.saved()?.iter().map(|object| (object.key_in(""), object.data()));
        for (key, node) in saved.chain(self.documents.iter().map(|(key, document)| (key.clone(), &document.node))) {
            let is_near = key.group_kind() == kind && [namespace, ""].contains(&key.namespace.as_str());
            if is_near && node.at("metadata.labels").get(label).text() == value {
                found.insert(key.name, node.clone());
            }
        }
        Ok(found.into_values().collect())
    }

    /// The source of Flux that `reference` in a resource of `namespace` names.
    pub fn source(&self, reference: &Node, namespace: &str) -> Option<&'a Document> {
        let namespace = reference.get("namespace").as_str().unwrap_or(namespace);
        self.find(GroupKind::new(FLUX_SOURCES, reference.get("kind").text()), namespace, reference.get("name").text())
    }

    /// The ConfigMap or, for any other `kind`, the Secret of this name.
    pub fn held(&self, kind: &str, namespace: &str, name: &str) -> Result<Held> {
        let kind = if kind == CONFIG_MAP.kind { CONFIG_MAP } else { SECRET };
        if let Some(document) = self.find(kind, namespace, name) {
            return Ok(Held::Data(Data { variables: document.variables.clone(), ..Data::of(&document.node, false) }));
        }
        // The cluster's copy of such a Secret is the old one, whatever the input now says.
        let maker = [SEALED_SECRET, EXTERNAL_SECRET].into_iter().find_map(|maker| self.find(maker, namespace, name));
        if let Some(maker) = maker
            && kind == SECRET
        {
            return Ok(Held::Unseen(fingerprint(maker.spec())));
        }
        Ok(match self.lookup.find(kind, namespace, name)? {
            Answer::Found(object) if self.will_be_pruned(&object) => Held::Absent,
            Answer::Found(object) => Held::Data(Data::of(object.data(), false)),
            Answer::Saved(object) => Held::Data(Data::of(object.data(), true)),
            Answer::Absent => Held::Absent,
            Answer::Unseen => Held::Unseen(String::new()),
        })
    }

    /// Whether a live object, which the input lacks, was applied by one of the input's Kustomizations.
    fn will_be_pruned(&self, object: &Object) -> bool {
        let label = |key| object.label(&format!("{}/{key}", KUSTOMIZATION.group)).unwrap_or_default();
        let owner = self.find(KUSTOMIZATION, label("namespace"), label("name"));
        owner.is_some_and(|owner| owner.spec().get("prune").as_bool() == Some(true))
    }
}

impl Data {
    /// `poolctl state` keeps no Secret's values, so in `is_saved` state an empty one is not known.
    fn of(object: &Node, is_saved: bool) -> Self {
        let mut data = Self { plain: Node::map(), hidden: Node::map(), variables: Variables::literal().into() };
        if object.get("kind").text() == CONFIG_MAP.kind {
            for (key, value) in object.get("data").entries() {
                data.add(key, value, Some(text_of(value)));
            }
            return data;
        }
        for (key, value) in object.get("data").entries() {
            let is_blanked = is_saved && (value.text().is_empty() || sealed::is_sealed(value));
            if is_blanked {
                data.hidden.set(key, "");
            } else {
                data.add(key, value, decode(value.text()));
            }
        }
        for (key, value) in object.get("stringData").entries() {
            data.add(key, value, Some(text_of(value)));
        }
        embedded::conceal(&mut data.plain);
        data
    }

    fn add(&mut self, key: &str, written: &Node, text: Option<String>) {
        match text {
            Some(text) if !variables::is_encrypted(&text) => {
                self.plain.set(key, Node { origin: written.origin.clone(), ..text.into() });
            }
            _ => self.hidden.set(key, written.text()),
        }
    }
}

/// A scalar as text, also if it was written without the quotes that it needs.
pub fn text_of(value: &Node) -> String {
    if value.is_null() {
        return String::new();
    }
    value.as_str().map_or_else(|| yaml::inline(value), str::to_owned)
}

fn decode(encoded: &str) -> Option<String> {
    let unbroken: String = encoded.split_whitespace().collect();
    String::from_utf8(from_base64(unbroken)?).ok()
}

/// A text that is the same for the same data, however it was written.
pub fn fingerprint(node: &Node) -> String {
    yaml::inline(&node.clone().sorted())
}
