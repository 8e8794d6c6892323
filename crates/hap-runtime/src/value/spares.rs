//! Spare allocations. Scripts make and drop small records, lists, maps and texts all the time, and taking one from a short list
//! is several times quicker than asking the allocator.
//!
//! A spare is empty, and belongs to a thread and not to a story. So nothing that a script can see depends on it.

use super::{List, Map, Record, Shared, Text};
use std::cell::RefCell;
use std::thread::LocalKey;
use triomphe::UniqueArc;

/// Of each kind.
const MAX_SPARES: usize = 256;

type Spares<T> = LocalKey<RefCell<Vec<UniqueArc<T>>>>;

pub(crate) trait Recycled: Default + 'static {
    fn spares() -> &'static Spares<Self>;

    /// Drops all that it holds.
    fn clear(&mut self);

    #[inline(always)]
    fn spare() -> UniqueArc<Self> {
        Self::spares().try_with(|spares| spares.borrow_mut().pop()).ok().flatten().unwrap_or_else(allocate)
    }

    /// Drops a reference, and keeps the allocation if that was the last.
    #[inline(always)]
    fn recycle(shared: Shared<Self>) {
        if shared.is_unique() {
            keep(shared);
        }
    }
}

#[inline(never)]
fn allocate<T: Default>() -> UniqueArc<T> {
    UniqueArc::new(T::default())
}

#[inline(never)]
fn keep<T: Recycled>(shared: Shared<T>) {
    let Ok(mut spare) = Shared::try_unique(shared) else { return };
    spare.clear();
    // It fails only while the thread is ending.
    _ = T::spares().try_with(|spares| {
        let mut spares = spares.borrow_mut();
        if spares.len() < MAX_SPARES {
            spares.push(spare);
        }
    });
}

macro_rules! recycled {
    ($kind:ty, $clear:expr) => {
        impl Recycled for $kind {
            #[inline(always)]
            fn spares() -> &'static Spares<Self> {
                thread_local!(static SPARES: RefCell<Vec<UniqueArc<$kind>>> = const { RefCell::new(Vec::new()) });
                &SPARES
            }

            #[inline(always)]
            fn clear(&mut self) {
                $clear(self)
            }
        }
    };
}

recycled!(Record, |record: &mut Record| record.fields.reset());
recycled!(List, List::reset);
recycled!(Map, Map::reset);
recycled!(Text, Text::reset);
