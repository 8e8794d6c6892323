//! Maps, which keep their keys in order of insertion. A key can be added or removed in logarithmic time, even if the
//! map is shared; see [`copies`](super::copies).

use super::copies::{Copies, TREE_EDIT_COST};
use super::table::{Place, Table};
use super::{Entity, Measure, RecentKeys, Shared, Value};
use rpds::{HashTrieMap, RedBlackTreeMapSync};
use rustc_hash::FxBuildHasher;
use std::sync::OnceLock;

#[derive(Clone, Default)]
pub struct Map {
    entries: Entries,
    measure: Measure,
    copies: Copies,
}

#[derive(Clone)]
enum Entries {
    Flat(Table),
    Tree(Box<Tree>),
}

struct Tree {
    /// Each key's serial number and value.
    entries: HashTrieMap<Value, (u64, Value), archery::ArcTK, FxBuildHasher>,
    keys_by_serial: RedBlackTreeMapSync<u64, Value>,
    /// The keys in order, made when a loop gets past the first few and dropped at the next change.
    flat_keys: OnceLock<Vec<Value>>,
}

/// So many keys of a tree are found by walking from its start.
const FIRST_FEW: usize = 16;

impl Map {
    #[inline]
    pub fn len(&self) -> usize {
        match &self.entries {
            Entries::Flat(entries) => entries.len(),
            Entries::Tree(tree) => tree.entries.size(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline(always)]
    pub fn get(&self, key: &Value) -> Option<&Value> {
        match &self.entries {
            Entries::Flat(entries) => entries.value(entries.find(key).ok()?),
            Entries::Tree(tree) => tree.get(key),
        }
    }

    /// The same with no call. It gives `missing` for a key that is not there, and `None` in a tree.
    #[inline(always)]
    pub(crate) fn get_at_number_if_flat<'m>(&'m self, key: f64, missing: &'m Value) -> Option<&'m Value> {
        let Entries::Flat(entries) = &self.entries else { return None };
        entries.find_number(key).map_or(Some(missing), |at| entries.value(at))
    }

    #[inline(never)]
    pub(crate) fn get_at_entity_if_flat<'m>(&'m self, key: Entity, missing: &'m Value) -> Option<&'m Value> {
        let Entries::Flat(entries) = &self.entries else { return None };
        entries.find_entity(key).map_or(Some(missing), |at| entries.value(at))
    }

    #[inline]
    pub fn contains_key(&self, key: &Value) -> bool {
        self.get(key).is_some()
    }

    pub fn key_at(&self, index: usize) -> Option<&Value> {
        match &self.entries {
            Entries::Flat(entries) => entries.entry(index).map(|(key, _)| key),
            Entries::Tree(tree) if index < FIRST_FEW => tree.keys_by_serial.values().nth(index),
            Entries::Tree(tree) => {
                tree.flat_keys.get_or_init(|| tree.keys_by_serial.values().cloned().collect()).get(index)
            }
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Value, &Value)> {
        (0..).map_while(|index| match &self.entries {
            Entries::Flat(entries) => entries.entry(index),
            Entries::Tree(tree) => self.key_at(index).and_then(|key| Some((key, tree.get(key)?))),
        })
    }

    pub fn keys(&self) -> impl Iterator<Item = &Value> {
        (0..).map_while(|index| self.key_at(index))
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.iter().map(|(_, value)| value)
    }

    #[inline]
    pub(crate) fn measure(&self) -> Measure {
        self.measure
    }

    /// How many entries [`edit`](Self::edit) would copy.
    pub(crate) fn edit_cost(map: &Shared<Self>) -> usize {
        match &map.entries {
            Entries::Flat(entries) if Shared::strong_count(map) > 1 => entries.len(),
            Entries::Flat(_) => 0,
            Entries::Tree(_) => TREE_EDIT_COST,
        }
    }

    /// The map, to change it. Its other owners keep the old version.
    pub(crate) fn edit(map: &mut Shared<Self>) -> &mut Self {
        let is_shared = Shared::strong_count(map) > 1;
        let map = Shared::make_mut(map);
        match &mut map.entries {
            Entries::Tree(tree) => tree.flat_keys = OnceLock::new(),
            Entries::Flat(entries) if is_shared && map.copies.count(entries.len()) => map.make_tree(),
            Entries::Flat(_) => {}
        }
        map
    }

    /// Makes it as good as a new one, but for keeping a table of the least size.
    #[inline(always)]
    pub(super) fn reset(&mut self) {
        match &mut self.entries {
            Entries::Flat(entries) if entries.is_least() => entries.clear(),
            entries => *entries = Entries::default(),
        }
        (self.measure, self.copies) = Default::default();
    }

    fn make_tree(&mut self) {
        let Entries::Flat(entries) = &mut self.entries else { return };
        let mut tree = Tree {
            entries: HashTrieMap::new_with_hasher_and_ptr_kind(FxBuildHasher),
            keys_by_serial: RedBlackTreeMapSync::new_sync(),
            flat_keys: OnceLock::new(),
        };
        (0..)
            .map_while(|index| entries.entry(index))
            .for_each(|(key, value)| tree.push(key.clone(), value.clone()));
        self.entries = Entries::Tree(Box::new(tree));
    }

    /// A key that is there already keeps its position.
    pub(crate) fn insert(&mut self, key: Value, value: Value) {
        let key_measure = key.measure();
        self.measure.include(value.measure());
        let old = match &mut self.entries {
            Entries::Flat(entries) => match entries.find(&key) {
                Ok(at) => Some(std::mem::replace(entries.value_mut(at), value)),
                Err(at) => {
                    entries.add(at, &key, &value);
                    None
                }
            },
            Entries::Tree(tree) => match tree.entries.get_mut(&key) {
                Some((_, old)) => Some(std::mem::replace(old, value)),
                None => {
                    tree.push(key, value);
                    None
                }
            },
        };
        match old {
            Some(old) => self.measure.exclude(old.measure()),
            None => self.measure.include(key_measure),
        }
    }

    pub(crate) fn remove(&mut self, key: &Value) {
        let Some(value) = self.get(key) else { return };
        let removed = value.measure();
        self.measure.exclude(removed);
        self.measure.exclude(key.measure());
        match &mut self.entries {
            Entries::Flat(entries) => {
                // Moving the later entries up costs about as much as copying them.
                let moved = entries.find(key).map_or(0, |at| entries.remove(at));
                if self.copies.count(moved) {
                    self.make_tree();
                }
            }
            Entries::Tree(tree) => {
                tree.keys_by_serial.remove_mut(&tree.entries[key].0);
                tree.entries.remove_mut(key);
            }
        }
    }

    /// Changes the value of a key in place. If there is no such key, `change` is handed back.
    pub(crate) fn change<R, F: FnOnce(&mut Value) -> R>(&mut self, key: &Value, change: F) -> Result<R, F> {
        let value = match &mut self.entries {
            Entries::Flat(entries) => entries.find(key).ok().map(|at| entries.value_mut(at)),
            Entries::Tree(tree) => tree.entries.get_mut(key).map(|(_, value)| value),
        };
        match value {
            Some(value) => Ok(self.measure.track(value, change)),
            None => Err(change),
        }
    }

    #[inline]
    pub(crate) fn is_flat(&self) -> bool {
        matches!(self.entries, Entries::Flat(_))
    }

    /// Where a key is in a flat map, for one of the next two.
    #[inline(always)]
    pub(crate) fn find_if_flat(&self, key: &Value) -> Option<Place> {
        if let Entries::Flat(entries) = &self.entries { Some(entries.find(key)) } else { None }
    }

    /// A value, and the measure that must track a change to it.
    #[inline(always)]
    pub(crate) fn value_and_measure(&mut self, at: usize) -> Option<(&mut Value, &mut Measure)> {
        let Entries::Flat(entries) = &mut self.entries else { return None };
        Some((entries.value_mut(at), &mut self.measure))
    }

    #[inline(never)]
    pub(crate) fn add_at(&mut self, at: usize, key: &Value, value: &Value, recent: &mut RecentKeys) {
        let Entries::Flat(entries) = &mut self.entries else { return };
        self.measure.include_value(key);
        self.measure.include_value(value);
        match key {
            Value::Text(text) if let Some(twin) = recent.twin_of(text) => {
                entries.add(at, &Value::Text(twin), value)
            }
            _ => entries.add(at, key, value),
        }
    }
}

impl Tree {
    #[inline(never)]
    fn get(&self, key: &Value) -> Option<&Value> {
        self.entries.get(key).map(|(_, value)| value)
    }

    fn push(&mut self, key: Value, value: Value) {
        let serial = self.keys_by_serial.last().map_or(0, |(last, _)| last + 1);
        self.keys_by_serial.insert_mut(serial, key.clone());
        self.entries.insert_mut(key, (serial, value));
    }
}

impl Clone for Tree {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            keys_by_serial: self.keys_by_serial.clone(),
            flat_keys: OnceLock::new(),
        }
    }
}

impl Default for Entries {
    fn default() -> Self {
        Self::Flat(Table::default())
    }
}

impl FromIterator<(Value, Value)> for Map {
    fn from_iter<Entries: IntoIterator<Item = (Value, Value)>>(entries: Entries) -> Self {
        let mut map = Self::default();
        entries.into_iter().for_each(|(key, value)| map.insert(key, value));
        map
    }
}

impl std::fmt::Debug for Map {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_map().entries(self.iter()).finish()
    }
}

/// The order of the keys does not matter.
impl PartialEq for Map {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().all(|(key, value)| other.get(key) == Some(value))
    }
}

impl Eq for Map {}

#[cfg(test)]
mod tests {
    use super::*;
    use indexmap::IndexMap;

    #[test]
    fn a_small_map_finds_every_kind_of_key_through_growth_and_removal() {
        let mut random = fastrand::Rng::with_seed(2);
        let (mut map, mut model) = (Map::default(), IndexMap::<Value, Value>::new());
        for round in 0..5000_usize {
            let number = random.usize(..12);
            let keys = [
                number.into(),
                Value::Number(-(number as f64)),
                Value::text(number.to_string()),
                Value::list([number.into()]),
                Value::Nil,
            ];
            let key = &keys[random.usize(..keys.len())];
            if random.bool() {
                map.remove(key);
                model.shift_remove(key);
            } else {
                let value = if round % 7 == 0 { Value::Nil } else { round.into() };
                map.insert(key.clone(), value.clone());
                model.insert(key.clone(), value);
            }
            assert!(map.iter().eq(&model) && keys.iter().all(|key| map.get(key) == model.get(key)));
        }
        assert!(map.is_flat());
    }

    #[test]
    fn a_map_keeps_its_order_through_both_forms_and_old_versions_stay() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut model: IndexMap<Value, Value> = (0..200_usize).map(|key| (key.into(), Value::Nil)).collect();
        let mut map = Shared::new(model.clone().into_iter().collect::<Map>());
        for round in 0..600_usize {
            let old = random.bool().then(|| (map.clone(), model.clone()));
            let key = Value::from(random.usize(..400));
            if random.bool() {
                Map::edit(&mut map).remove(&key);
                model.shift_remove(&key);
            } else {
                Map::edit(&mut map).insert(key.clone(), round.into());
                model.insert(key, round.into());
            }
            assert!(map.iter().eq(&model) && map.measure.size as usize == 2 * model.len());
            assert!(old.is_none_or(|(map, model)| map.iter().eq(&model)));
        }
        assert!(matches!(map.entries, Entries::Tree(_)));
    }
}
