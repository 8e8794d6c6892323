//! A map whose keys are pairs of values, in order of insertion.

use hap_runtime::Value;
use indexmap::{Equivalent, IndexMap};
use rustc_hash::FxBuildHasher;

/// Up to this many keys are quicker to read through than to hash.
const FEW: usize = 6;

#[derive(Clone, Debug, Default)]
pub struct PairMap<V>(IndexMap<[Value; 2], V, FxBuildHasher>);

/// A key that is only lent, as most lookups add nothing.
#[derive(Hash)]
struct Lent<'v>([&'v Value; 2]);

impl Equivalent<[Value; 2]> for Lent<'_> {
    #[inline(always)]
    fn equivalent(&self, [first, second]: &[Value; 2]) -> bool {
        self.0[1] == second && self.0[0] == first
    }
}

impl<V: Default> PairMap<V> {
    #[inline]
    fn position(&self, key: [&Value; 2]) -> Option<usize> {
        if self.0.len() > FEW {
            return self.0.get_index_of(&Lent(key));
        }
        self.0.keys().position(|own| Lent(key).equivalent(own))
    }

    pub fn get(&self, key: [&Value; 2]) -> Option<&V> {
        self.position(key).map(|at| &self.0[at])
    }

    pub fn get_or_add(&mut self, key: [&Value; 2]) -> &mut V {
        let at =
            self.position(key).unwrap_or_else(|| self.0.insert_full(key.map(Value::clone), V::default()).0);
        &mut self.0[at]
    }

    /// The last entry takes its place in the order.
    pub fn swap_remove(&mut self, key: [&Value; 2]) {
        self.0.swap_remove(&Lent(key));
    }

    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Value; 2], &V)> {
        self.0.iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_found_at_any_size() {
        let (mut map, topic) = (PairMap::<usize>::default(), Value::text("topic"));
        let subjects: Vec<Value> = (0..3 * FEW).map(Value::from).collect();
        for (count, subject) in subjects.iter().enumerate() {
            *map.get_or_add([&topic, subject]) = count;
            assert_eq!(map.get([subject, &topic]), None);
            assert!((0..=count).all(|at| map.get([&Value::text("topic"), &subjects[at]]) == Some(&at)));
        }
        for (count, subject) in subjects.iter().enumerate() {
            assert_eq!(*map.get_or_add([&topic, subject]), count);
            map.swap_remove([&topic, subject]);
            assert_eq!(map.get([&topic, subject]), None);
        }
        assert!(map.is_empty());
    }
}
