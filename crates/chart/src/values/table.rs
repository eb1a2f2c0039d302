//! Values while Helm combines them.
//!
//! Helm puts one map in several places, and later changes show in all of them. That is how a subchart's default deep
//! under `global` reaches its parent. So tables here are shared too. Leaves are borrowed, and keep their origins.

use std::cell::{Ref, RefCell, RefMut};
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use poolctl_base::yaml::{Map, Node, Origin, Value};
use serde::{Serialize, Serializer};

use crate::gotemplate::{self, Numbers, types};
use crate::{HelmVersion, reads};

/// A map of values while they are being combined. A clone is another reference to the same table.
#[derive(Clone, Default)]
pub struct Table<'a>(Rc<TableContents<'a>>);

/// The entries that clones of a table share.
#[derive(Default)]
struct TableContents<'a> {
    entries: RefCell<TableEntries<'a>>,
    origin: Option<&'a Origin>,
}

type TableEntries<'a> = BTreeMap<&'a str, Item<'a>>;

/// One value in a table.
#[derive(Clone)]
pub enum Item<'a> {
    Scalar(&'a Node),
    /// A list never merges. It is counted only to tell a shared one from a copy.
    #[expect(clippy::redundant_allocation, reason = "the allocation is the list's identity")]
    List(Rc<&'a Node>),
    Table(Table<'a>),
}

impl<'a> Item<'a> {
    fn of(node: &'a Node) -> Self {
        match node.value {
            Value::Map(_) => Self::Table(Table::of(node)),
            Value::List(_) => Self::List(Rc::new(node)),
            _ => Self::Scalar(node),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Scalar(node) if node.is_null())
    }

    /// Whether it is a null that does not count as a default.
    pub fn is_dropped(&self) -> bool {
        self.is_null() && reads::helm() >= HelmVersion::V4_2
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.as_leaf()?.as_bool()
    }

    pub fn as_leaf(&self) -> Option<&'a Node> {
        match self {
            Self::Scalar(node) => Some(node),
            Self::List(node) => Some(**node),
            Self::Table(_) => None,
        }
    }

    pub fn into_table(self) -> Option<Table<'a>> {
        match self {
            Self::Table(table) => Some(table),
            _ => None,
        }
    }
}

impl<'a> Table<'a> {
    /// The entries of a map; none for anything else.
    pub fn of(node: &'a Node) -> Self {
        Self::new(node.entries().map(|(key, node)| (key, Item::of(node))).collect(), node.origin.as_ref())
    }

    fn new(entries: TableEntries<'a>, origin: Option<&'a Origin>) -> Self {
        Self(Rc::new(TableContents { entries: RefCell::new(entries), origin }))
    }

    pub fn entries(&self) -> Ref<'_, TableEntries<'a>> {
        self.0.entries.borrow()
    }

    fn entries_mut(&self) -> RefMut<'_, TableEntries<'a>> {
        self.0.entries.borrow_mut()
    }

    /// The entries as they are now, for a loop that changes tables.
    pub fn listed(&self) -> Vec<(&'a str, Item<'a>)> {
        self.entries().iter().map(|(key, item)| (*key, item.clone())).collect()
    }

    pub fn get(&self, key: &str) -> Option<Item<'a>> {
        self.entries().get(key).cloned()
    }

    /// The item at a path of keys joined by dots.
    pub fn at(&self, path: &str) -> Option<Item<'a>> {
        path.split('.').try_fold(Item::Table(self.clone()), |item, key| item.into_table()?.get(key))
    }

    pub fn insert(&self, key: &'a str, item: Item<'a>) {
        self.entries_mut().insert(key, item);
    }

    pub fn remove(&self, key: &str) {
        self.entries_mut().remove(key);
    }

    /// Takes the nulls out of this table and those below it. Lists keep theirs, and so does Helm before 4.2.
    pub fn drop_nulls(&self) {
        self.entries_mut().retain(|_, item| {
            if let Item::Table(table) = item {
                table.drop_nulls();
            }
            !item.is_dropped()
        });
    }

    /// A new table that shares everything below its first level with this one.
    pub fn shallow_copy(&self) -> Self {
        Self::new(self.entries().clone(), self.0.origin)
    }

    pub fn deep_copy(&self) -> Self {
        let mut entries = self.entries().clone();
        for item in entries.values_mut() {
            match item {
                Item::Scalar(_) => {}
                Item::List(list) => *list = Rc::new(**list),
                Item::Table(table) => *table = table.deep_copy(),
            }
        }
        Self::new(entries, self.0.origin)
    }

    /// Whether tables nest more than `levels` deep, as they do without end where one holds itself.
    pub fn is_deeper_than(&self, levels: usize) -> bool {
        let is_deep = |item: &Item<'_>| matches!(item, Item::Table(table) if table.is_deeper_than(levels - 1));
        levels == 0 || self.entries().values().any(is_deep)
    }

    pub fn to_node(&self) -> Node {
        let copy = |item: &Item<'_>| match item {
            Item::Scalar(node) => (*node).clone(),
            Item::List(node) => (***node).clone(),
            Item::Table(table) => table.to_node(),
        };
        let map: Map = self.entries().iter().map(|(key, item)| ((*key).to_owned(), copy(item))).collect();
        Node { origin: self.0.origin.cloned(), ..map.into() }
    }

    /// The values as templates see them. What is shared here is shared there, where `set` can show it.
    pub fn to_template_map(&self) -> gotemplate::Map {
        self.convert(&mut HashMap::new())
    }

    fn convert(&self, shared: &mut HashMap<*const (), gotemplate::Value>) -> gotemplate::Map {
        let mut entries = Vec::with_capacity(self.entries().len());
        for (key, item) in self.entries().iter() {
            let identity = match item {
                Item::List(list) if Rc::strong_count(list) > 1 => Some(Rc::as_ptr(list).cast()),
                Item::Table(table) if Rc::strong_count(&table.0) > 1 => Some(Rc::as_ptr(&table.0).cast()),
                _ => None,
            };
            let value = match (identity.and_then(|identity| shared.get(&identity)), item) {
                (Some(known), _) => known.clone(),
                (None, Item::Scalar(node)) => gotemplate::Value::from_node(node, Numbers::Int64),
                (None, Item::List(node)) => gotemplate::Value::from_node(node, Numbers::Int64),
                (None, Item::Table(table)) => table.convert(shared).into(),
            };
            if let Some(identity) = identity {
                shared.insert(identity, value.clone());
            }
            entries.push(((*key).into(), value));
        }
        gotemplate::Map::sorted(&types::ANY_MAP, entries)
    }
}

impl Serialize for Table<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.entries().iter())
    }
}

impl Serialize for Item<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Scalar(node) => node.serialize(serializer),
            Self::List(node) => node.serialize(serializer),
            Self::Table(table) => table.serialize(serializer),
        }
    }
}
