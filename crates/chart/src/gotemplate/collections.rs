//! Go's slices and maps. A clone is another reference to the same contents.

use std::cell::{Cell, Ref, RefCell};
use std::cmp::Ordering;
use std::ops::Range;
use std::rc::Rc;

use super::types::{ANY_LIST, ANY_MAP, STRING_LIST, Type};
use super::{Str, Value, budget};
use crate::reads::Watch;

/// What an empty list or map is taken to occupy.
const OVERHEAD: usize = 80;

/// A slice. Only sorting changes one in place.
#[derive(Clone)]
pub struct List {
    pub of: &'static Type,
    shared: Rc<Items>,
}

/// The items that clones of a list share.
struct Items {
    items: RefCell<Vec<Value>>,
    is_nil: bool,
    /// The list whose items a part shares, in place of its own.
    part_of: Option<(Rc<Items>, Range<usize>)>,
    watch: Cell<Option<Watch>>,
}

impl List {
    pub fn new(items: Vec<Value>) -> Self {
        Self::of(&ANY_LIST, items)
    }

    pub fn of(of: &'static Type, items: Vec<Value>) -> Self {
        Self::build(of, items, false)
    }

    /// The zero value of a slice type, which JSON writes as `null`.
    pub fn nil(of: &'static Type) -> Self {
        Self::build(of, Vec::new(), true)
    }

    pub fn strings(items: impl IntoIterator<Item: Into<Str>>) -> Self {
        Self::of(&STRING_LIST, items.into_iter().map(|item| Value::Str(item.into())).collect())
    }

    fn build(of: &'static Type, items: Vec<Value>, is_nil: bool) -> Self {
        budget::take(OVERHEAD + items.capacity() * size_of::<Value>());
        Self {
            of,
            shared: Rc::new(Items { items: RefCell::new(items), is_nil, part_of: None, watch: Cell::new(None) }),
        }
    }

    /// Some of the items, which must be there. As in Go, sorting either list shows in the other.
    pub fn part(&self, range: Range<usize>) -> Self {
        let (whole, own) = self.storage();
        let part_of = Some((whole.clone(), own.start + range.start..own.start + range.end));
        budget::take(OVERHEAD);
        Self {
            of: self.of,
            shared: Rc::new(Items {
                items: RefCell::default(),
                is_nil: false,
                part_of,
                watch: self.shared.watch.clone(),
            }),
        }
    }

    /// Where its items are.
    fn storage(&self) -> (&Rc<Items>, Range<usize>) {
        match &self.shared.part_of {
            Some((whole, range)) => (whole, range.clone()),
            None => (&self.shared, 0..self.shared.items.borrow().len()),
        }
    }

    pub fn is_nil(&self) -> bool {
        self.shared.is_nil
    }

    pub fn len(&self) -> usize {
        self.items().len()
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        self.items().get(index).cloned()
    }

    /// Has `watch` hear of every use of the items.
    pub fn watched(self, watch: Watch) -> Self {
        self.shared.watch.set(Some(watch));
        self
    }

    pub fn items(&self) -> Ref<'_, [Value]> {
        self.shared.watch.get().inspect(|watch| watch(None));
        self.items_unwatched()
    }

    pub fn items_unwatched(&self) -> Ref<'_, [Value]> {
        let (whole, range) = self.storage();
        Ref::map(whole.items.borrow(), |items| &items[range])
    }

    /// Sorts a list of strings, for every holder of it.
    pub fn sort(&self) {
        let (whole, range) = self.storage();
        whole.items.borrow_mut()[range].sort_unstable_by(|a, b| a.as_bytes().cmp(b.as_bytes()));
    }
}

/// A map with string keys, which it keeps in bytewise order.
#[derive(Clone)]
pub struct Map {
    pub of: &'static Type,
    shared: Rc<Entries>,
}

/// The entries that clones of a map share.
struct Entries {
    entries: RefCell<Vec<(Str, Value)>>,
    is_nil: bool,
    counted: Cell<usize>,
    watch: Cell<Option<Watch>>,
}

impl Map {
    pub fn new() -> Self {
        Self::sorted(&ANY_MAP, Vec::new())
    }

    /// A map of `entries`; of two with the same key, the later stays.
    pub fn of(of: &'static Type, entries: impl IntoIterator<Item = (Str, Value)>) -> Self {
        let mut entries: Vec<_> = entries.into_iter().collect();
        if !entries.is_sorted_by(|a, b| order(&a.0, &b.0).is_lt()) {
            entries.reverse();
            entries.sort_by(|a, b| order(&a.0, &b.0));
            entries.dedup_by(|a, b| a.0 == b.0);
        }
        Self::sorted(of, entries)
    }

    /// A map of `entries`, whose keys must be distinct and in order.
    pub fn sorted(of: &'static Type, entries: Vec<(Str, Value)>) -> Self {
        Self::build(of, entries, false)
    }

    /// The zero value of a map type, which JSON writes as `null`.
    pub fn nil(of: &'static Type) -> Self {
        Self::build(of, Vec::new(), true)
    }

    fn build(of: &'static Type, entries: Vec<(Str, Value)>, is_nil: bool) -> Self {
        let counted = OVERHEAD + entries.len() * size_of::<(Str, Value)>();
        budget::take(counted);
        let entries =
            Entries { entries: RefCell::new(entries), is_nil, counted: Cell::new(counted), watch: Cell::new(None) };
        Self { of, shared: Rc::new(entries) }
    }

    /// Has `watch` hear of every entry that is read.
    pub fn watched(self, watch: Watch) -> Self {
        self.shared.watch.set(Some(watch));
        self
    }

    /// The same map under another type.
    pub fn retyped(&self, of: &'static Type) -> Self {
        Self { of, shared: self.shared.clone() }
    }

    pub fn is_nil(&self) -> bool {
        self.shared.is_nil
    }

    /// Whether both are references to one map.
    pub fn is(&self, other: &Map) -> bool {
        Rc::ptr_eq(&self.shared, &other.shared)
    }

    pub fn len(&self) -> usize {
        self.shared.entries.borrow().len()
    }

    pub fn entries(&self) -> Ref<'_, [(Str, Value)]> {
        self.shared.watch.get().inspect(|watch| watch(None));
        Ref::map(self.shared.entries.borrow(), Vec::as_slice)
    }

    pub fn get(&self, key: &[u8]) -> Option<Value> {
        self.shared.watch.get().inspect(|watch| watch(Some(key)));
        let entries = self.shared.entries.borrow();
        position(&entries, key).ok().map(|index| entries[index].1.clone())
    }

    pub fn has(&self, key: &[u8]) -> bool {
        position(&self.shared.entries.borrow(), key).is_ok()
    }

    pub fn insert(&self, key: impl Into<Str>, value: impl Into<Value>) {
        let (key, value) = (key.into(), value.into().stored());
        let mut entries = self.shared.entries.borrow_mut();
        match position(&entries, &key) {
            Ok(index) => entries[index].1 = value,
            Err(index) => {
                budget::take(size_of::<(Str, Value)>());
                self.shared.counted.set(self.shared.counted.get() + size_of::<(Str, Value)>());
                entries.insert(index, (key, value));
            }
        }
    }

    pub fn remove(&self, key: &[u8]) {
        let mut entries = self.shared.entries.borrow_mut();
        if let Ok(index) = position(&entries, key) {
            entries.remove(index);
        }
    }
}

fn position(entries: &[(Str, Value)], key: &[u8]) -> Result<usize, usize> {
    let (mut low, mut high) = (0, entries.len());
    while low < high {
        let middle = low + (high - low) / 2;
        match order(&entries[middle].0, key) {
            Ordering::Less => low = middle + 1,
            Ordering::Greater => high = middle,
            Ordering::Equal => return Ok(middle),
        }
    }
    Err(low)
}

/// Bytewise order. The first byte mostly decides, which saves a call to `memcmp`.
#[inline]
fn order(a: &[u8], b: &[u8]) -> Ordering {
    a.first().cmp(&b.first()).then_with(|| a.cmp(b))
}

// A template can nest values a million deep, so they are taken apart in a loop and not by recursion.

impl Drop for Items {
    fn drop(&mut self) {
        budget::release(OVERHEAD + self.items.get_mut().capacity() * size_of::<Value>());
        dismantle(self.items.get_mut().drain(..));
    }
}

impl Drop for Entries {
    fn drop(&mut self) {
        budget::release(self.counted.get());
        dismantle(self.entries.get_mut().drain(..).map(|(_, value)| value));
    }
}

fn dismantle(values: impl Iterator<Item = Value>) {
    const DEEPEST_RECURSION: u8 = 32;
    thread_local! {
        static DEPTH: Cell<u8> = const { Cell::new(0) };
        static POSTPONED: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
    }
    let depth = DEPTH.get();
    if depth == DEEPEST_RECURSION {
        let values: Vec<Value> = values.collect();
        POSTPONED.with_borrow_mut(|postponed| postponed.extend(values));
        return;
    }
    DEPTH.set(depth + 1);
    values.for_each(drop);
    if depth == 0 {
        while let Some(value) = POSTPONED.with_borrow_mut(Vec::pop) {
            drop(value);
        }
    }
    DEPTH.set(depth);
}
