//! Objects that can be found by their key.

use std::collections::HashMap;

use super::{GroupKind, Object, ObjectKey};

/// A list of objects, with an index by key.
#[derive(Clone, Debug, Default)]
pub struct Objects {
    list: Vec<Object>,
    index: HashMap<ObjectKey, usize>,
}

impl Objects {
    /// Of two objects with one key the later is found, as it is the one that an apply leaves.
    pub fn new(list: Vec<Object>) -> Self {
        let named = list.iter().enumerate().filter(|(_, object)| !object.name.is_empty());
        let index = named.map(|(at, object)| (object.key_in(""), at)).collect();
        Self { list, index }
    }

    pub fn get(&self, key: &ObjectKey) -> Option<&Object> {
        self.index.get(key).map(|&at| &self.list[at])
    }

    /// An object that names no namespace is taken to be in the one asked for.
    pub fn find(&self, kind: GroupKind<'_>, namespace: &str, name: &str) -> Option<&Object> {
        self.get(&kind.key(namespace, name)).or_else(|| self.get(&kind.key("", name)))
    }

    /// The object here that is the same one as `other`, which is in `usual_namespace` if it names none.
    pub fn counterpart(&self, other: &Object, usual_namespace: &str) -> Option<&Object> {
        self.find(other.group_kind(), other.namespace_or(usual_namespace), &other.name)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Object> {
        self.list.iter()
    }

    pub fn into_list(self) -> Vec<Object> {
        self.list
    }
}
