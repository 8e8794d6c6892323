//! An agent's events: those still to be delivered, and those that a `wait for` may look back on.

use crate::trace::TraceId;
use crate::value::{HeapVisitor, Record, Shared};
use crate::watches::WatchId;
use hap_ir::RecordId;
use std::collections::VecDeque;

/// An event for one agent. The letters of a broadcast share the event itself.
#[derive(Clone)]
pub(crate) struct Letter {
    pub event: Shared<Record>,
    /// The trace record that it came from.
    pub cause: TraceId,
}

#[derive(Clone, Default)]
pub(crate) struct Mailbox {
    pub unread: VecDeque<Letter>,
    /// Delivered events of the kinds that some `wait for` names, each with the moment of its delivery.
    pub history: VecDeque<(u64, Letter)>,
    /// Once `history` is longer than this, it is worth dropping what no thread can reach.
    pub(super) trim_above: usize,
    /// The `on` demons of live blocks.
    pub(super) listeners: Vec<(RecordId, WatchId)>,
}

/// The weight of an event for one agent, with a share of the thread that it may start.
const LETTER_BYTES: usize = 64;

impl Mailbox {
    #[inline]
    pub(super) fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    #[inline]
    pub(super) fn is_due_for_trimming(&self) -> bool {
        self.history.len() > self.trim_above
    }

    /// The index in `history` of the first event that was delivered at this moment or later.
    pub fn index_of(&self, moment: u64) -> usize {
        self.history.partition_point(|(delivered, _)| *delivered < moment)
    }

    pub(super) fn stop_listening(&mut self, watch: WatchId) {
        if let Some(index) = self.listeners.iter().rposition(|(_, listener)| *listener == watch) {
            self.listeners.swap_remove(index);
        }
    }

    pub(super) fn visit_heap(&self, visitor: &mut HeapVisitor) {
        for letter in self.unread.iter().chain(self.history.iter().map(|(_, letter)| letter)) {
            visitor.add_bytes(LETTER_BYTES);
            if visitor.add_header(&letter.event) {
                visitor.add_values(letter.event.fields.iter());
            }
        }
    }
}
