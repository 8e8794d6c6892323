//! Walking over all that a story holds, to weigh it and to find the goals that it still refers to.
//!
//! Weights are fixed numbers, not this machine's sizes, so a story exceeds the `memory` limit at the same step
//! everywhere.

use super::{GoalId, Shared, Text, Value};
use rustc_hash::FxHashSet;

const ITEM_BYTES: u64 = 16;
const MAP_ENTRY_BYTES: u64 = 64;
/// What any text, list, map or record costs beside its contents.
pub(crate) const HEADER_BYTES: usize = 80;

/// Adds up the bytes that a story holds. A shared value counts once.
pub struct HeapVisitor {
    purpose: Purpose,
    bytes: u64,
    seen: FxHashSet<*const ()>,
    goals: Vec<GoalId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Weigh,
    /// Goes by each value's size without looking inside it, which is quick and errs on the heavy side.
    Estimate,
    /// Looks only inside values that may hold a goal.
    FindGoals,
}

impl HeapVisitor {
    pub(crate) fn new(purpose: Purpose) -> Self {
        Self { purpose, bytes: 0, seen: FxHashSet::default(), goals: Vec::new() }
    }

    pub fn add_bytes(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
    }

    pub fn add_values<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        for value in values {
            self.bytes += ITEM_BYTES;
            self.add_contents(value);
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    /// Takes one of the goals that the values so far refer to.
    pub(crate) fn next_goal(&mut self) -> Option<GoalId> {
        self.goals.pop()
    }

    #[inline]
    fn add_contents(&mut self, value: &Value) {
        if !value.has_measure() {
            return;
        }
        let measure = value.measure();
        match value {
            Value::Goal(goal) => self.goals.push(goal.id),
            _ if self.purpose == Purpose::FindGoals && !measure.has_goals => {}
            _ if self.purpose == Purpose::Estimate && !measure.has_goals => {
                self.bytes += (1 + u64::from(measure.size)) * (HEADER_BYTES as u64 + ITEM_BYTES)
            }
            Value::Text(text) => self.add_text(text),
            Value::List(list) if self.add_header(list) => self.add_values(list.iter()),
            Value::Record(record) if self.add_header(record) => self.add_values(record.fields.iter()),
            Value::Closure(closure) if self.add_header(closure) => self.add_values(closure.captures.iter()),
            Value::Production(choice) if self.add_header(choice) => self.add_values(choice.values.iter()),
            Value::Map(map) if self.add_header(map) => {
                self.bytes += HEADER_BYTES as u64 + MAP_ENTRY_BYTES * map.len() as u64;
                map.keys().chain(map.values()).for_each(|item| self.add_contents(item));
            }
            _ => {}
        }
    }

    pub(crate) fn add_text(&mut self, text: &Shared<Text>) {
        if self.add_header(text) {
            self.add_bytes(text.len());
            text.stretches().visit_heap(self);
        }
    }

    /// False if this allocation has been visited already.
    pub(crate) fn add_header<T>(&mut self, value: &Shared<T>) -> bool {
        let is_new = Shared::strong_count(value) == 1 || self.seen.insert(Shared::as_ptr(value).cast());
        self.add_bytes(if is_new { HEADER_BYTES } else { 0 });
        is_new
    }
}
