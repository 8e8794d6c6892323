//! The limit on memory, which stops a story that holds many values, each within the limit on size.
//!
//! Values are shared and dropped without the story's knowledge, so nothing keeps a running total. The story is
//! weighed instead, whenever it has made enough since the last time. Weights are fixed numbers, not this
//! machine's sizes, so a story passes the limit at the same step everywhere.

use crate::error::{Fault, Outcome};
use crate::state::{Run, State};
use crate::story::Story;
use crate::trace::What;
use crate::value::Value;
use rustc_hash::FxHashSet;
use std::sync::Arc;

const ITEM_BYTES: u64 = 16;
const MAP_ENTRY_BYTES: u64 = 64;
/// What any text, list, map or record costs beside its contents.
const HEAD_BYTES: u64 = 80;
/// An event for one agent, and a share of the thread that it may start.
const LETTER_BYTES: u64 = 64;
const RECORD_BYTES: u64 = 256;
/// An entity, a thread or a node. They have limits of their own, so only [`Story::weight`] counts them.
const PART_BYTES: u64 = 160;

/// If so many copies of a story fit in its limit, a rough weight is good enough.
const COPIES_OF_A_LIGHT_STORY: u64 = 128;

/// A unit of work makes up to about 40 bytes, so a story is stopped well before it holds twice its limit.
const LIMIT_BYTES_PER_WORK: u64 = 64;

/// When the story is next weighed.
#[derive(Clone, Default)]
pub(crate) struct Weighing {
    /// The work spent on making things since the last time.
    made: u64,
    /// Running code has its registers on loan, so they are weighed when its calls next go deeper.
    registers_due: bool,
}

/// Adds up the bytes that a story holds. A shared value counts once.
#[derive(Default)]
pub struct Scales {
    bytes: u64,
    shared: FxHashSet<*const ()>,
    /// Goes by each value's size without looking inside it, which is quick and errs on the heavy side.
    is_rough: bool,
}

impl Scales {
    pub fn add_bytes(&mut self, bytes: usize) {
        self.bytes += bytes as u64;
    }

    pub fn add_values<'v>(&mut self, values: impl IntoIterator<Item = &'v Value>) {
        for value in values {
            self.bytes += ITEM_BYTES;
            self.add_contents(value);
        }
    }

    #[inline]
    fn add_contents(&mut self, value: &Value) {
        match value {
            _ if self.is_rough && value.is_shared() => {
                self.bytes += (1 + u64::from(value.measure().size)) * (HEAD_BYTES + ITEM_BYTES)
            }
            Value::Text(text) if self.add_head(text) => self.add_bytes(text.len()),
            Value::List(list) if self.add_head(list) => self.add_values(list.iter()),
            Value::Record(record) if self.add_head(record) => self.add_values(record.fields.iter()),
            Value::Closure(closure) if self.add_head(closure) => self.add_values(closure.captures.iter()),
            Value::Map(map) if self.add_head(map) => {
                self.bytes += HEAD_BYTES + MAP_ENTRY_BYTES * map.len() as u64;
                map.keys().chain(map.values()).for_each(|item| self.add_contents(item));
            }
            _ => {}
        }
    }

    /// False if it has been weighed already.
    fn add_head<T>(&mut self, value: &Arc<T>) -> bool {
        let is_new = Arc::strong_count(value) == 1 || self.shared.insert(Arc::as_ptr(value).cast());
        self.bytes += if is_new { HEAD_BYTES } else { 0 };
        is_new
    }

    fn add_streams<'n>(&mut self, names: impl Iterator<Item = &'n String>) {
        names.for_each(|name| self.bytes += HEAD_BYTES + name.len() as u64);
    }
}

impl State {
    /// With these values, but without the globals unless they are among them.
    fn weigh<'v>(&self, mut scales: Scales, values: impl Iterator<Item = &'v Value>) -> u64 {
        scales.add_values(values);
        scales.add_streams(self.streams.keys());
        self.frames.all().iter().for_each(|frame| scales.add_values(&frame.locals));
        for goal in self.goals.records.all() {
            scales.add_values(goal.annotations.iter().chain([&goal.args]));
        }
        for entity in self.entities.all() {
            scales.add_values(&entity.fields);
            let Some(rare) = &entity.rare else { continue };
            scales.add_streams(rare.streams.keys());
            rare.natives.iter().flatten().for_each(|native| native.weigh(&mut scales));
            for letter in rare.mailbox.unread.iter().chain(&rare.mailbox.history) {
                scales.bytes += LETTER_BYTES;
                if scales.add_head(&letter.event) {
                    scales.add_values(letter.event.fields.iter());
                }
            }
        }
        for record in &self.tracer.records {
            scales.bytes += RECORD_BYTES;
            if let What::Print { text } = &record.what {
                scales.add_bytes(text.len());
            }
        }
        scales.bytes
    }
}

impl Story {
    /// Roughly the bytes that a copy of it can keep alive: its values, and its entities and forests. Constants
    /// are left out, as all copies share them.
    pub fn weight(&self) -> u64 {
        let state = &*self.state;
        let parts = state.entities.all().len() + state.threads.all().len() + state.nodes.all().len();
        let weigh = |is_rough| {
            let globals = self.linked.program.globals.iter().zip(&state.globals);
            let variables = globals.filter(|((_, global), _)| !global.constant).map(|(_, value)| value);
            state.weigh(Scales { is_rough, ..Scales::default() }, variables) + PART_BYTES * parts as u64
        };
        let rough = weigh(true);
        if rough <= state.limits().memory as u64 / COPIES_OF_A_LIGHT_STORY { rough } else { weigh(false) }
    }
}

impl Run<'_> {
    /// Spends work on making something that the story may keep.
    #[inline]
    pub fn spend_making(&mut self, work: u64) -> Outcome<()> {
        self.spend(work)?;
        self.state.weighing.made += work;
        if self.state.weighing.made <= self.state.limits().memory as u64 / LIMIT_BYTES_PER_WORK {
            return Ok(());
        }
        self.state.weighing = Weighing { made: 0, registers_due: true };
        self.allow_weight(&[])
    }

    #[inline]
    pub fn weigh_registers(&mut self, registers: &[Value]) -> Outcome<()> {
        let is_due = std::mem::take(&mut self.state.weighing.registers_due);
        if is_due { self.allow_weight(registers) } else { Ok(()) }
    }

    #[cold]
    fn allow_weight(&self, registers: &[Value]) -> Outcome<()> {
        let limit = self.state.limits().memory;
        if self.state.weigh(Scales::default(), registers.iter().chain(&self.state.globals)) <= limit as u64 {
            return Ok(());
        }
        let message = format!("the story has passed the limit of {limit} bytes of memory");
        Err(Fault::limit(
            message,
            "memory",
            "look for values, events or printed lines that pile up without end",
        ))
    }
}
