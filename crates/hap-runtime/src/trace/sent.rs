//! Which record tells of the sending of an event, for as long as the story holds that event.
//!
//! Events are known by their address, since two of them may be equal, or print alike.

use super::TraceId;
use crate::value::{Record, Shared, Value};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct SentEvents {
    /// Holding the event keeps its address from being used again. All copies of a story hold it through one reference, so
    /// that they can tell when nothing else does.
    by_address: FxHashMap<usize, (Arc<Shared<Record>>, TraceId)>,
    /// How many there may be before those that the story has let go are swept out.
    sweep_at: usize,
}

impl SentEvents {
    /// `record` is 0 if the story is not traced.
    #[inline]
    pub fn note(&mut self, event: &Shared<Record>, record: TraceId) {
        if record != 0 {
            self.insert(event, record);
        }
    }

    fn insert(&mut self, event: &Shared<Record>, record: TraceId) {
        if self.by_address.len() > self.sweep_at {
            self.by_address.retain(|_, (event, _)| !event.is_unique());
            self.sweep_at = 2 * self.by_address.len() + 64;
        }
        self.by_address.insert(Shared::as_ptr(event).addr(), (Arc::new(event.clone()), record));
    }

    pub fn record_of(&self, event: &Value) -> Option<TraceId> {
        let Value::Record(event) = event else { return None };
        self.by_address.get(&Shared::as_ptr(event).addr()).map(|(_, record)| *record)
    }
}
