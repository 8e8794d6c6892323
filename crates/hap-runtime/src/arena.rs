//! A table whose free slots are reused, and the ids that index it.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// In a debug build, indexing with the id of a released item panics, even if its slot has been reused.
#[derive(Clone)]
pub(crate) struct Arena<I, T> {
    items: Vec<T>,
    free: Vec<u32>,
    /// How often each slot has been filled or released. It is even while the slot is live.
    #[cfg(debug_assertions)]
    generations: Vec<u32>,
    id: PhantomData<fn(I)>,
}

pub(crate) trait ArenaId: Copy + std::fmt::Debug {
    fn new(index: usize, generation: u32) -> Self;
    fn index(self) -> usize;
    #[cfg(debug_assertions)]
    fn is_of(self, generation: u32) -> bool;
}

impl<I: ArenaId, T> Arena<I, T> {
    #[inline(always)]
    pub fn insert(&mut self, item: T) -> I {
        match self.reuse() {
            Some(id) => {
                self[id] = item;
                id
            }
            None => self.push(item),
        }
    }

    /// Takes back a released item as it was left, so that its allocations can serve again.
    #[inline]
    pub fn reuse(&mut self) -> Option<I> {
        let index = self.free.pop()? as usize;
        self.advance_generation(index);
        Some(self.id_at(index))
    }

    #[cold]
    pub fn push_default(&mut self) -> I
    where
        T: Default,
    {
        self.push(T::default())
    }

    pub fn push(&mut self, item: T) -> I {
        self.items.push(item);
        #[cfg(debug_assertions)]
        self.generations.push(0);
        self.id_at(self.items.len() - 1)
    }

    #[inline]
    pub fn release(&mut self, id: I) {
        self.check(id);
        self.advance_generation(id.index());
        self.free.push(id.index() as u32);
    }

    /// `None` for the id `NONE`.
    #[inline(always)]
    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index()).inspect(|_| self.check(id))
    }

    #[inline(always)]
    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        self.get(id)?;
        self.items.get_mut(id.index())
    }

    /// Whatever is in the slot of an id that may be stale, or was in it last, and its present id.
    ///
    /// This is for queues that are not searched when an item is released. The item itself must say whether it is
    /// still wanted.
    #[inline(always)]
    pub fn occupant(&self, id: I) -> Option<(I, &T)> {
        self.items.get(id.index()).map(|item| (self.id_at(id.index()), item))
    }

    /// Every slot, released ones included.
    pub fn slots(&self) -> &[T] {
        &self.items
    }

    pub fn live_count(&self) -> usize {
        self.items.len() - self.free.len()
    }
}

#[cfg(debug_assertions)]
impl<I: ArenaId, T> Arena<I, T> {
    fn id_at(&self, index: usize) -> I {
        I::new(index, self.generations[index])
    }

    fn advance_generation(&mut self, index: usize) {
        self.generations[index] = self.generations[index].wrapping_add(1);
    }

    #[inline]
    #[track_caller]
    fn check(&self, id: I) {
        let generation = self.generations[id.index()];
        assert!(generation.is_multiple_of(2) && id.is_of(generation), "{id:?} is stale");
    }
}

#[cfg(not(debug_assertions))]
impl<I: ArenaId, T> Arena<I, T> {
    #[inline(always)]
    fn id_at(&self, index: usize) -> I {
        I::new(index, 0)
    }

    fn advance_generation(&mut self, _: usize) {}

    fn check(&self, _: I) {}
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            free: Vec::new(),
            #[cfg(debug_assertions)]
            generations: Vec::new(),
            id: PhantomData,
        }
    }
}

impl<I: ArenaId, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline(always)]
    #[track_caller]
    fn index(&self, id: I) -> &T {
        self.check(id);
        &self.items[id.index()]
    }
}

impl<I: ArenaId, T> IndexMut<I> for Arena<I, T> {
    #[inline(always)]
    #[track_caller]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.check(id);
        &mut self.items[id.index()]
    }
}

/// Declares an arena's id. Each has a `NONE`, since an `Option` would double the size of every link.
///
/// An id that a value holds is declared `without generation`, so that a value has one size in every build. The value
/// carries a serial number of its own, which tells it from a later item in the same slot.
macro_rules! arena_id {
    ($name:ident) => {
        $crate::arena::arena_id!($name, debug_assertions);
    };
    ($name:ident without generation) => {
        $crate::arena::arena_id!($name, any());
    };
    ($name:ident, $has_generation:meta) => {
        #[derive(Clone, Copy, Debug)]
        pub(crate) struct $name {
            index: u32,
            #[cfg($has_generation)]
            generation: u32,
        }

        impl $name {
            pub const NONE: Self = Self {
                index: u32::MAX,
                #[cfg($has_generation)]
                generation: 0,
            };

            #[inline(always)]
            pub fn is_some(self) -> bool {
                self != Self::NONE
            }

            #[inline(always)]
            #[allow(dead_code, reason = "not every kind of id needs it")]
            pub fn to_option(self) -> Option<Self> {
                self.is_some().then_some(self)
            }
        }

        impl $crate::arena::ArenaId for $name {
            #[inline(always)]
            fn new(index: usize, _generation: u32) -> Self {
                Self {
                    index: index as u32,
                    #[cfg($has_generation)]
                    generation: _generation,
                }
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.index as usize
            }

            #[cfg(debug_assertions)]
            fn is_of(self, _generation: u32) -> bool {
                #[cfg($has_generation)]
                if self.generation != _generation {
                    return false;
                }
                true
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::NONE
            }
        }

        // The generation takes no part in comparisons, so that debug and release builds behave alike.
        impl PartialEq for $name {
            #[inline(always)]
            fn eq(&self, other: &Self) -> bool {
                self.index == other.index
            }
        }

        impl Eq for $name {}

        impl std::hash::Hash for $name {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                self.index.hash(state);
            }
        }
    };
}
pub(crate) use arena_id;

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    arena_id!(ItemId);

    #[test]
    #[should_panic(expected = "is stale")]
    fn an_id_is_stale_even_after_its_slot_is_reused() {
        let mut arena = Arena::<ItemId, char>::default();
        let old = arena.insert('a');
        arena.release(old);
        let new = arena.insert('b');
        assert_eq!(arena.occupant(old).map(|(id, _)| (id.to_option(), arena[id])), Some((Some(new), 'b')));
        _ = arena[old];
    }
}
