//! The hash table of a flat map.
//!
//! An entry lies in the table itself, so a lookup usually touches one line of memory, where `IndexMap` touches three. A crowd's
//! maps do not fit in the processor's cache, and those misses were a quarter of the time of agents that keep them.

use super::{Entity, Shared, Text, Value};
use rustc_hash::{FxBuildHasher, FxHasher};
use std::hash::{BuildHasher, Hasher};
use std::mem::ManuallyDrop;

#[derive(Clone, Default)]
pub(super) struct Table {
    /// Searched from a key's hash onwards. Their number is a power of two, or 0.
    slots: Box<[Slot]>,
    /// The slots of the entries, in order of insertion.
    order: Vec<u32>,
    /// How many more vacant slots may be filled.
    room: usize,
}

#[derive(Clone)]
struct Slot {
    /// `Unset` if there is no entry. The value is then `nil`, unless one has been removed and a search must go on past it.
    key: ManuallyDrop<Value>,
    value: ManuallyDrop<Value>,
}

impl Slot {
    const fn without_key(value: Value) -> Self {
        Self { key: ManuallyDrop::new(Value::Unset), value: ManuallyDrop::new(value) }
    }
}

// Most keys and values own nothing, and need no call to a destructor.
impl Drop for Slot {
    #[inline(always)]
    fn drop(&mut self) {
        self.key.set(Value::Nil);
        self.value.set(Value::Nil);
    }
}

const VACANT: Slot = Slot::without_key(Value::Nil);
const REMOVED: Slot = Slot::without_key(Value::Unset);

const FEWEST_SLOTS: usize = 4;

/// How many entries a table may have. A fuller one takes too long to search.
fn capacity(slots: usize) -> usize {
    (slots * 5).div_ceil(8)
}

/// Where a key is, or else where it would go.
pub(crate) type Place = Result<usize, usize>;

impl Table {
    #[inline]
    pub fn len(&self) -> usize {
        self.order.len()
    }

    #[inline(always)]
    pub fn find(&self, key: &Value) -> Place {
        match *key {
            Value::Number(number) => self.find_number(number),
            Value::Entity(entity) => self.find_entity(entity),
            Value::Text(ref text) => self.find_text(text),
            Value::Function(_) | Value::Goal(_) => self.find_by_id(key),
            _ => self.find_other(key),
        }
    }

    #[inline(always)]
    pub fn find_number(&self, number: f64) -> Place {
        /// Adding this leaves the nearest whole number in the lowest bits, and those spread best.
        const ROUNDER: f64 = (3_u64 << 51) as f64;
        let rounded = number + ROUNDER;
        // Adding zero makes -0 into 0, which it equals.
        let rest = number - (rounded - ROUNDER) + 0.0;
        let hash = rounded.to_bits() ^ rest.to_bits().rotate_left(32);
        self.search(hash, |other| matches!(other, Value::Number(it) if *it == number))
    }

    #[inline(always)]
    pub fn find_entity(&self, entity: Entity) -> Place {
        let hash = u64::from(entity.class.0) << 32 | u64::from(entity.number);
        self.search(hash, |other| matches!(other, Value::Entity(it) if *it == entity))
    }

    #[inline(never)]
    fn find_text(&self, text: &Shared<Text>) -> Place {
        let mut hasher = FxHasher::default();
        hasher.write(text.as_bytes());
        self.search(
            hasher.finish(),
            |other| matches!(other, Value::Text(it) if Shared::ptr_eq(it, text) || **it == **text),
        )
    }

    #[inline(never)]
    fn find_by_id(&self, key: &Value) -> Place {
        match *key {
            Value::Function(id) => {
                self.search(id.0.into(), |other| matches!(other, Value::Function(it) if *it == id))
            }
            Value::Goal(goal) => self.search(
                goal.serial(),
                |other| matches!(other, Value::Goal(it) if it.serial() == goal.serial()),
            ),
            _ => self.find_other(key),
        }
    }

    #[inline(never)]
    fn find_other(&self, key: &Value) -> Place {
        self.search(FxBuildHasher.hash_one(key), |other| !matches!(other, Value::Unset) && other == key)
    }

    #[inline(always)]
    fn search(&self, hash: u64, is_key: impl Fn(&Value) -> bool) -> Place {
        /// 2^64 over the golden ratio. The top bits of a product with it depend on all of the hash.
        const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;
        let len = self.slots.len();
        let mut at = ((u128::from(hash.wrapping_mul(MIXER)) * len as u128) >> 64) as usize;
        while let Some(slot) = self.slots.get(at) {
            if is_key(&slot.key) {
                return Ok(at);
            }
            if let (Value::Unset, Value::Nil) = (&*slot.key, &*slot.value) {
                break;
            }
            at = (at + 1) & (len - 1);
        }
        Err(at)
    }

    #[inline(always)]
    pub fn value(&self, at: usize) -> Option<&Value> {
        self.slots.get(at).map(|slot| &*slot.value)
    }

    #[inline(always)]
    pub fn value_mut(&mut self, at: usize) -> &mut Value {
        &mut self.slots[at].value
    }

    /// The entry that was inserted after `index` others.
    #[inline]
    pub fn entry(&self, index: usize) -> Option<(&Value, &Value)> {
        let slot = &self.slots[*self.order.get(index)? as usize];
        Some((&slot.key, &slot.value))
    }

    /// Adds a key that [`find`](Self::find) has just said would go here.
    #[inline(always)]
    pub fn add(&mut self, mut at: usize, key: &Value, value: &Value) {
        if self.room == 0 {
            self.grow();
            at = self.find(key).unwrap_or_else(|vacant| vacant);
        }
        self.room -= 1;
        self.order.push(at as u32);
        let slot = &mut self.slots[at];
        slot.key.copy_from(key);
        slot.value.copy_from(value);
    }

    #[cold]
    fn grow(&mut self) {
        let size = (2 * self.len() + 1).next_power_of_two().max(FEWEST_SLOTS);
        let mut old = std::mem::replace(&mut self.slots, (0..size).map(|_| VACANT).collect());
        self.room = capacity(size) - self.len();
        self.order.reserve_exact(self.room);
        for index in 0..self.len() {
            let entry = &mut old[self.order[index] as usize];
            let at = self.find(&entry.key).unwrap_or_else(|vacant| vacant);
            std::mem::swap(&mut self.slots[at], entry);
            self.order[index] = at as u32;
        }
    }

    #[inline]
    pub fn is_least(&self) -> bool {
        self.slots.len() <= FEWEST_SLOTS
    }

    #[inline]
    pub fn clear(&mut self) {
        self.slots.iter_mut().for_each(|slot| *slot = VACANT);
        self.order.clear();
        self.room = capacity(self.slots.len());
    }

    /// Returns how many later entries have had to move up in the order.
    pub fn remove(&mut self, at: usize) -> usize {
        let index = self.order.iter().rposition(|slot| *slot as usize == at).expect("an entry in the slot");
        self.order.remove(index);
        self.slots[at] = REMOVED;
        self.len() - index
    }
}
