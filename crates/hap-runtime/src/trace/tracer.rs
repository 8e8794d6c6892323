//! What is kept while trace records are made. None of it can change the story.

use super::sent::SentEvents;
use super::{Change, Clause, Monitor, Reading, Record, TraceEvent, TraceId};
use crate::value::{self, Entity, EntityId, HeapVisitor, Shared, Value};
use hap_ir::{Span, TriggerId};

const RECORD_BYTES: usize = 256;
/// A chosen agent's turn is traced this far. Its records cost no work, so nothing else would stop a runaway's.
const RECORDS_IN_A_CHOSEN_TURN: u64 = 20_000;
/// The most feelings that are noted for one part of a clause.
const MAX_READINGS: usize = 16;

/// A [`Reading`] that is not yet text: the agent, the feeling, its object and its level.
pub(crate) type RawReading = (Entity, Value, Value, f64);

#[derive(Clone, Default)]
pub(crate) struct Tracer {
    /// Whether records are being made just now.
    is_on: bool,
    traces_all: bool,
    /// If not all are traced, the agents whose turns are, with their teams.
    chosen: Vec<EntityId>,
    /// The last record before the current turn.
    turn_start: TraceId,
    /// Those that the host has not yet taken.
    records: Vec<Record>,
    last_id: TraceId,
    enclosing: Enclosing,
    /// The record of whatever is ending or removing things just now.
    ended_by: TraceId,
    /// The assignment that woke the watch which was evaluated last.
    woken_by: Option<Change>,
    /// The furthest clause that the running condition has reached.
    furthest: Option<Clause>,
    /// Whether the running clause is `furthest`, and not an earlier one that the condition has backtracked to.
    is_in_furthest: bool,
    /// The clauses of the running condition that it has not backtracked from.
    path: Vec<Clause>,
    /// The `path` of the last `when` that held.
    held_path: Vec<Clause>,
    /// The feelings that the running part of a clause has read.
    readings: Vec<RawReading>,
    pub sent: SentEvents,
}

/// What the running code is part of, and so the cause of whatever it does.
#[derive(Clone, Default)]
pub(crate) enum Enclosing {
    /// The step of its thread.
    #[default]
    Thread,
    Record(TraceId),
    /// A generator that has no record yet. It gets one when it first does something worth recording.
    Generator {
        trigger: TriggerId,
        event: Option<Shared<value::Record>>,
        cause: TraceId,
    },
}

impl Tracer {
    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn traces_all(&self) -> bool {
        self.traces_all
    }

    #[inline]
    pub fn traces_no_one(&self) -> bool {
        !self.traces_all && self.chosen.is_empty()
    }

    pub fn trace_all(&mut self, on: bool) {
        (self.traces_all, self.is_on) = (on, on);
    }

    pub fn is_chosen(&self, agent: EntityId) -> bool {
        self.chosen.contains(&agent)
    }

    pub fn choose(&mut self, agent: EntityId, on: bool) {
        self.chosen.retain(|other| *other != agent);
        self.chosen.extend(on.then_some(agent));
    }

    #[inline(always)]
    pub fn begin_turn(&mut self, agents: &[EntityId]) {
        if !self.chosen.is_empty() {
            self.turn_start = self.last_id;
            self.follow_into_turn(agents);
        }
    }

    /// Traces the rest of the turn if one of these agents is chosen. Returns whether that switches the trace on.
    pub fn follow_into_turn(&mut self, agents: &[EntityId]) -> bool {
        let starts = !self.is_on && !self.is_full() && agents.iter().any(|agent| self.is_chosen(*agent));
        self.is_on |= starts;
        starts
    }

    fn is_full(&self) -> bool {
        !self.traces_all && self.last_id - self.turn_start >= RECORDS_IN_A_CHOSEN_TURN
    }

    #[inline(always)]
    pub fn end_turn(&mut self) {
        self.is_on = self.traces_all;
    }

    pub fn last_id(&self) -> TraceId {
        self.last_id
    }

    pub fn set_last_id(&mut self, id: TraceId) {
        self.last_id = id;
    }

    pub fn add(
        &mut self,
        tick: u64,
        agent: Option<String>,
        cause: TraceId,
        span: Option<Span>,
        event: TraceEvent,
    ) -> TraceId {
        let is_from_watch = matches!(
            event,
            TraceEvent::AnnotationChanged { .. }
                | TraceEvent::DemonStarted { event: None, .. }
                | TraceEvent::MonitorFired {
                    monitor: Monitor::SuccessTest | Monitor::Context | Monitor::Until,
                    ..
                }
        );
        self.last_id += u64::from(self.is_on);
        let (id, after) =
            (if self.is_on { self.last_id } else { 0 }, self.woken_by.filter(|_| is_from_watch));
        self.records.push(Record { id, tick, agent, cause: super::link(cause), span, event, after });
        self.is_on &= !self.is_full();
        id
    }

    pub fn take_records(&mut self) -> Vec<Record> {
        std::mem::take(&mut self.records)
    }

    pub fn visit_heap(&self, visitor: &mut HeapVisitor) {
        for record in &self.records {
            match &record.event {
                TraceEvent::Print { text, .. } => {
                    visitor.add_bytes(RECORD_BYTES);
                    visitor.add_text(text);
                }
                _ if self.traces_all => visitor.add_bytes(RECORD_BYTES),
                _ => {}
            }
        }
    }

    // Causes.

    pub fn enclosing(&self) -> &Enclosing {
        &self.enclosing
    }

    /// Returns what [`leave`](Self::leave) needs.
    #[inline]
    pub fn enter(&mut self, inner: impl FnOnce() -> Enclosing) -> Option<Enclosing> {
        self.is_on.then(|| std::mem::replace(&mut self.enclosing, inner()))
    }

    #[inline]
    pub fn leave(&mut self, outer: Option<Enclosing>) {
        if let Some(outer) = outer {
            self.enclosing = outer;
        }
    }

    /// Says what is about to end or remove things, and returns what was said before.
    #[inline]
    pub fn set_ended_by(&mut self, record: TraceId) -> TraceId {
        std::mem::replace(&mut self.ended_by, record)
    }

    pub fn ended_by(&self) -> Option<TraceId> {
        super::link(self.ended_by)
    }

    pub fn set_woken_by(&mut self, assignment: Option<Change>) {
        self.woken_by = assignment;
    }

    // The clauses of conditions, in a program that was compiled to explain.

    #[inline]
    pub fn begin_condition(&mut self) {
        if self.is_on {
            self.furthest = None;
            self.path.clear();
        }
    }

    pub fn begin_clause(&mut self, span: Span) {
        if self.is_on {
            self.readings.clear();
            self.path.retain(|earlier| earlier.span.start < span.start);
            self.path.push(Clause { span, values: Vec::new() });
            self.is_in_furthest =
                self.furthest.as_ref().is_none_or(|furthest| furthest.span.start <= span.start);
            if self.is_in_furthest {
                self.furthest = Some(Clause { span, values: Vec::new() });
            }
        }
    }

    pub fn note_reading(&mut self, reading: RawReading) {
        if self.readings.len() < MAX_READINGS {
            self.readings.push(reading);
        }
    }

    pub fn take_readings(&mut self) -> Vec<RawReading> {
        std::mem::take(&mut self.readings)
    }

    /// Notes the value of a part of the running clause.
    pub fn note_value(&mut self, span: Span, value: &str, readings: &[Reading]) {
        for clause in self.furthest.iter_mut().filter(|_| self.is_in_furthest).chain(self.path.last_mut()) {
            clause.values.push((span, value.into(), readings.to_vec()));
        }
    }

    pub fn take_furthest_clause(&mut self) -> Option<Clause> {
        self.furthest.take()
    }

    /// Keeps the clauses of a `when` that has held, as other conditions are about to run.
    #[inline]
    pub fn keep_held_clauses(&mut self) {
        if self.is_on {
            std::mem::swap(&mut self.held_path, &mut self.path);
        }
    }

    /// Those of the kept clauses that stand in this head.
    pub fn take_held_clauses(&mut self, head: Span) -> Vec<Clause> {
        let is_inside = |span: Span| span.file == head.file && (head.start..head.end).contains(&span.start);
        self.held_path.drain(..).filter(|clause| is_inside(clause.span)).collect()
    }
}
