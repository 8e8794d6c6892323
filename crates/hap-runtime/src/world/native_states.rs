//! What libraries keep for entities.

use crate::arena::ArenaId;
use crate::value::{EntityId, HeapVisitor, Value};
use hap_ir::FunctionId;
use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// What a library keeps for one entity.
pub trait NativeState: Any + Send + Sync {
    fn duplicate(&self) -> Box<dyn NativeState>;
    /// Nil if there is nothing to keep.
    fn save(&self) -> Value;
    /// Shows the visitor every value that it holds. They count towards the `memory` limit, and an ended goal that is
    /// not among them may lose its fields.
    fn visit_heap(&self, visitor: &mut HeapVisitor);

    /// What one of the library's terms would give with no arguments, if that can be told from this state alone.
    /// It is only a short cut, so `None` is always right.
    fn peek_term(&self, _term: FunctionId) -> Option<f64> {
        None
    }
}

impl Clone for Box<dyn NativeState> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}

/// By library, and then by entity.
#[derive(Clone, Default)]
pub(crate) struct NativeStates(Vec<Vec<Slot>>);

#[derive(Default)]
struct Slot {
    state: Option<Box<dyn NativeState>>,
    /// What `peek_term` has given since the state was last lent for change: a term and its level in each, or 0. A crowd's
    /// states lie far apart in memory, and these together. They are atomic only because formulas share the story.
    peeked: [AtomicU64; 4],
}

impl Clone for Slot {
    fn clone(&self) -> Self {
        Self { state: self.state.clone(), ..Self::default() }
    }
}

impl Slot {
    #[inline(always)]
    fn lend(&mut self) -> &mut Option<Box<dyn NativeState>> {
        self.peeked = Default::default();
        &mut self.state
    }

    #[inline(never)]
    fn peek_afresh(&self, term: FunctionId) -> Option<f64> {
        let level = self.state.as_ref()?.peek_term(term)?;
        let vacant = self.peeked.iter().find(|entry| entry.load(Relaxed) == 0);
        if let Some(entry) = vacant.filter(|_| f64::from(level as f32) == level) {
            entry.store(u64::from(!term.0) << 32 | u64::from((level as f32).to_bits()), Relaxed);
        }
        Some(level)
    }
}

impl NativeStates {
    #[inline(always)]
    fn slot(&self, entity: EntityId, library: u8) -> Option<&Slot> {
        self.0.get(usize::from(library))?.get(entity.index())
    }

    pub fn get(&self, entity: EntityId, library: u8) -> Option<&dyn NativeState> {
        self.slot(entity, library)?.state.as_deref()
    }

    #[inline(always)]
    pub fn get_mut(&mut self, entity: EntityId, library: u8) -> Option<&mut dyn NativeState> {
        self.0.get_mut(usize::from(library))?.get_mut(entity.index())?.lend().as_deref_mut()
    }

    /// The place of a state, which may be empty.
    #[inline(always)]
    pub fn entry(&mut self, entity: EntityId, library: u8) -> &mut Option<Box<dyn NativeState>> {
        reach(reach(&mut self.0, library.into()), entity.index()).lend()
    }

    /// See [`NativeState::peek_term`].
    #[inline(always)]
    pub fn peek_term(&self, entity: EntityId, library: u8, term: FunctionId) -> Option<f64> {
        let slot = self.slot(entity, library)?;
        let mut entries = slot.peeked.iter().map(|entry| entry.load(Relaxed));
        match entries.find(|entry| (entry >> 32) as u32 == !term.0) {
            Some(entry) => Some(f32::from_bits(entry as u32).into()),
            None => slot.peek_afresh(term),
        }
    }

    pub(super) fn forget(&mut self, entity: EntityId) {
        self.0
            .iter_mut()
            .filter_map(|slots| slots.get_mut(entity.index()))
            .for_each(|slot| *slot.lend() = None);
    }

    pub(super) fn visit_heap(&self, visitor: &mut HeapVisitor) {
        self.0.iter().flatten().flat_map(|slot| &slot.state).for_each(|state| state.visit_heap(visitor));
    }
}

/// An item of a list, which grows to have it.
#[inline(always)]
fn reach<T: Default>(items: &mut Vec<T>, index: usize) -> &mut T {
    if items.len() <= index {
        std::hint::cold_path();
        items.resize_with(index + 1, T::default);
    }
    &mut items[index]
}
