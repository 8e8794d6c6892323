//! Asking for memory before it is needed. In a crowd, a turn otherwise spends a third of its time waiting for it.
//!
//! None of this changes what a story does.

use crate::arena::ThreadId;
use crate::entities::EntityData;
use crate::natives::NativeState;
use crate::state::State;

const CACHE_LINE: usize = 64;
const MOST_BYTES: usize = 6 * CACHE_LINE;
/// Fewer agents or ready threads than this stay in the cache anyway.
const CROWD: usize = 256;

/// Asks the processor to bring the start of a value into its cache.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<i8>();
    let size = size_of_val(value).min(MOST_BYTES);
    (0..size.div_ceil(CACHE_LINE)).for_each(|line| fetch_line(start.wrapping_add(line * CACHE_LINE)));
    fetch_line(start.wrapping_add(size.saturating_sub(1)));
}

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn fetch_line(address: *const i8) {
    use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
    // SAFETY: every x86-64 processor has this instruction. It is a hint, which reads nothing and cannot fault.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

#[cfg(not(target_arch = "x86_64"))]
fn fetch_line(_: *const i8) {}

// What a pointer leads to can be asked for only once the pointer itself has come. So each of these works in stages,
// and takes what is nearer one pointer further.
impl State {
    /// For an agent whose turn comes soon after that of this rank, as far as all agents are alike.
    #[inline(always)]
    pub fn prefetch_agent(&self, rank: usize) {
        if self.roster.order.len() >= CROWD
            && let Some(data) = self.roster.order.get(rank + 5).and_then(|agent| self.entities.get(*agent))
            && let Some(thread) = self.threads.get(data.due)
        {
            prefetch(thread);
            data.fields
                .first()
                .into_iter()
                .chain(data.fields.last())
                .for_each(|field| fetch_line(std::ptr::from_ref(field).cast()));
        }
    }

    /// The same, where agents have mailboxes, feelings or rivals.
    #[inline(never)]
    pub fn prefetch_rarer_agents(&self, rank: usize) {
        if self.roster.order.len() < CROWD {
            return;
        }
        let ahead = |by| self.roster.awake_at(rank + by).map(|agent| &self.entities[agent]);
        let natives = |data: &'_ EntityData, visit: fn(&(dyn NativeState + 'static))| {
            data.rare.iter().flat_map(|rare| &rare.natives).flatten().for_each(|state| visit(&**state));
        };
        ahead(10).into_iter().for_each(prefetch);
        ahead(4).and_then(|data| data.rare.as_deref()).into_iter().for_each(prefetch);
        if let Some(data) = ahead(3) {
            data.rare.iter().for_each(|rare| prefetch(&*rare.natives));
            if let Some(thread) = self.threads.get(data.due) {
                self.prefetch_place_of(data.due);
                self.frames.get(thread.act_frame).into_iter().for_each(prefetch);
                [thread.previous, thread.next]
                    .into_iter()
                    .flat_map(|id| self.threads.get(id))
                    .for_each(prefetch);
            }
        }
        if let Some(data) = ahead(2) {
            natives(data, prefetch);
            if let Some(thread) = self.threads.get(data.due) {
                prefetch(self.locals(thread.frame));
                prefetch(self.locals(thread.act_frame));
            }
        }
        ahead(1).into_iter().for_each(|data| natives(data, |state| state.prefetch()));
    }

    /// For the threads that are to run next.
    #[inline(always)]
    pub fn prefetch_ready(&self) {
        let ready = &self.agenda.ready;
        if ready.len() >= CROWD {
            prefetch(&self.threads[ready[6]]);
            self.prefetch_place_of(ready[4]);
            prefetch(self.locals(self.threads[ready[2]].frame));
        }
    }

    #[inline(always)]
    fn prefetch_place_of(&self, id: ThreadId) {
        let thread = &self.threads[id];
        self.nodes.get(thread.top).into_iter().for_each(prefetch);
        self.frames.get(thread.frame).into_iter().for_each(prefetch);
    }
}
