//! Lists, maps and records, which know their own size and depth.

use super::Value;
use hap_ir::RecordId;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use std::ops::Deref;

/// How big a value is, counting a shared part as often as it appears.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Measure {
    pub size: u32,
    /// At least the true depth: replacing a deep item does not lower it.
    pub depth: u32,
}

const TEXT_BYTES_PER_ITEM: usize = 16;

impl Measure {
    pub(crate) fn of_text(bytes: usize) -> Self {
        Self { size: u32::try_from(bytes / TEXT_BYTES_PER_ITEM).unwrap_or(u32::MAX), depth: 0 }
    }

    #[inline]
    fn include(&mut self, item: Measure) {
        self.size = self.size.saturating_add(item.size).saturating_add(1);
        self.depth = self.depth.max(item.depth + 1);
    }

    fn exclude(&mut self, item: Measure) {
        self.size = self.size.saturating_sub(item.size).saturating_sub(1);
    }

    /// Runs `change` on an item that this measure includes.
    fn following<R>(&mut self, item: &mut Value, change: impl FnOnce(&mut Value) -> R) -> R {
        self.exclude(item.measure());
        let result = change(item);
        self.include(item.measure());
        result
    }
}

impl Value {
    #[inline]
    pub fn measure(&self) -> Measure {
        match self {
            Self::Text(text) => Measure::of_text(text.len()),
            Self::List(list) => list.measure,
            Self::Map(map) => map.measure,
            Self::Record(record) => record.fields.measure,
            Self::Closure(closure) => closure.captures.measure,
            Self::Production(production) => production.values.measure,
            _ => Measure::default(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct List {
    items: Vec<Value>,
    measure: Measure,
}

impl List {
    pub fn new(items: Vec<Value>) -> Self {
        let mut measure = Measure::default();
        items.iter().for_each(|item| measure.include(item.measure()));
        Self { items, measure }
    }

    pub(crate) fn extend(&mut self, more: &List) {
        self.items.extend_from_slice(more);
        self.measure.size = self.measure.size.saturating_add(more.measure.size);
        self.measure.depth = self.measure.depth.max(more.measure.depth);
    }

    #[inline]
    pub(crate) fn number_mut(&mut self, index: usize) -> Option<&mut f64> {
        if let Value::Number(number) = self.items.get_mut(index)? { Some(number) } else { None }
    }

    pub(crate) fn remove(&mut self, index: usize) {
        self.measure.exclude(self.items.remove(index).measure());
    }

    pub(crate) fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> R) -> R {
        self.measure.following(&mut self.items[index], change)
    }
}

impl Deref for List {
    type Target = [Value];

    #[inline]
    fn deref(&self) -> &[Value] {
        &self.items
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Eq for List {}

/// Keeps its keys in the order of their insertion.
#[derive(Clone, Debug, Default)]
pub struct Map {
    entries: IndexMap<Value, Value, FxBuildHasher>,
    measure: Measure,
}

impl Map {
    pub(crate) fn insert(&mut self, key: Value, value: Value) {
        let key_measure = key.measure();
        self.measure.include(value.measure());
        match self.entries.insert(key, value) {
            Some(old) => self.measure.exclude(old.measure()),
            None => self.measure.include(key_measure),
        }
    }

    #[inline]
    pub(crate) fn number_mut(&mut self, key: &Value) -> Option<&mut f64> {
        if let Value::Number(number) = self.entries.get_mut(key)? { Some(number) } else { None }
    }

    pub(crate) fn remove(&mut self, key: &Value) {
        if let Some((key, value)) = self.entries.shift_remove_entry(key) {
            self.measure.exclude(key.measure());
            self.measure.exclude(value.measure());
        }
    }

    pub(crate) fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut Value) -> R) -> R {
        self.measure.following(&mut self.entries[index], change)
    }
}

impl FromIterator<(Value, Value)> for Map {
    fn from_iter<Entries: IntoIterator<Item = (Value, Value)>>(entries: Entries) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}

impl Deref for Map {
    type Target = IndexMap<Value, Value, FxBuildHasher>;

    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl Eq for Map {}

/// A record or an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    pub kind: RecordId,
    pub fields: List,
}
