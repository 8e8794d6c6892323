//! A table whose free places are used again.

use hap_ir::Id;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

/// A released item stays readable until its place is reused, so a queue may hold a stale id as long as
/// the item itself says whether it is still wanted.
#[derive(Clone)]
pub(crate) struct Arena<I, T> {
    items: Vec<T>,
    free: Vec<u32>,
    id: PhantomData<fn(I)>,
}

impl<I: Id, T> Arena<I, T> {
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

    /// Takes back a released item as it was left.
    #[inline]
    pub fn reuse(&mut self) -> Option<I> {
        self.free.pop().map(|index| I::from_index(index as usize))
    }

    pub fn push(&mut self, item: T) -> I {
        self.items.push(item);
        I::from_index(self.items.len() - 1)
    }

    #[inline]
    pub fn release(&mut self, id: I) {
        self.free.push(id.index() as u32);
    }

    /// Released items too.
    pub fn all(&self) -> &[T] {
        &self.items
    }

    pub fn live(&self) -> usize {
        self.items.len() - self.free.len()
    }

    #[inline]
    pub fn get(&self, id: I) -> Option<&T> {
        self.items.get(id.index())
    }
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), free: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline(always)]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// Declares arena ids. Each has a `NONE`, since an `Option` would double the size of every link.
macro_rules! links {
    ($($name:ident),*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub u32);

        impl hap_ir::Id for $name {
            #[inline(always)]
            fn from_index(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline(always)]
            fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl $name {
            pub const NONE: Self = Self(u32::MAX);

            #[inline(always)]
            pub fn is_some(self) -> bool {
                self != Self::NONE
            }
        }

        impl Default for $name {
            fn default() -> Self {
                Self::NONE
            }
        }
    )*};
}

links!(EntityId, FrameId, GoalId, NodeId, ThreadId, WatchId);
