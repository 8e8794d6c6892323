//! Events: sending them, keeping them for `wait for` to look back on, and each thread's place among them.

use super::{Doing, Origin};
use crate::arena::{EntityId, NodeId, ThreadId, WatchId};
use crate::entities::NEWCOMER;
use crate::error::{Fault, Outcome};
use crate::link::Reflected;
use crate::state::{Run, State};
use crate::trace::What;
use crate::value::{Entity, List, Record, Value};
use hap_ir::RecordId;
use std::collections::VecDeque;
use std::sync::Arc;

/// An event for one agent. A broadcast's letters share the event itself.
#[derive(Clone)]
pub(crate) struct Letter {
    pub event: Arc<Record>,
    /// The trace record that it came from.
    pub cause: u64,
}

#[derive(Clone, Default)]
pub(crate) struct Mailbox {
    pub unread: VecDeque<Letter>,
    /// Delivered events of the kinds that some `wait for` names. A place is a count of these.
    pub history: VecDeque<Letter>,
    /// How many have been dropped from the front of `history`.
    pub forgotten: u64,
    /// When `history` is this long, it is worth looking for what no thread can reach.
    trim_at: usize,
    /// The `on` demons of live blocks.
    pub listeners: Vec<(RecordId, WatchId)>,
}

impl Mailbox {
    #[inline]
    pub fn has_unread(&self) -> bool {
        !self.unread.is_empty()
    }

    pub fn stop_listening(&mut self, watch: WatchId) {
        if let Some(at) = self.listeners.iter().rposition(|(_, listener)| *listener == watch) {
            self.listeners.swap_remove(at);
        }
    }

    fn forget_before(&mut self, place: u64) {
        let count = place.saturating_sub(self.forgotten).min(self.history.len() as u64);
        self.history.drain(..count as usize);
        self.forgotten += count;
    }
}

impl State {
    /// The place just past every event that an agent has been given.
    #[inline]
    pub fn delivered(&self, agent: EntityId) -> u64 {
        self.entities[agent]
            .rare
            .as_ref()
            .map_or(0, |rare| rare.mailbox.forgotten + rare.mailbox.history.len() as u64)
    }

    #[inline]
    pub fn move_place(&mut self, thread: ThreadId, place: u64) {
        let thread = &mut self.threads[thread];
        thread.place = thread.place.max(place);
    }

    /// Moves a thread's place to the start of this turn.
    #[inline]
    pub fn catch_up(&mut self, thread: ThreadId) {
        self.move_place(thread, self.agenda.start_place);
    }

    /// A thread has taken the event just before `place`.
    pub(super) fn take_event(&mut self, mut id: ThreadId, place: u64) {
        loop {
            let thread = &mut self.threads[id];
            (thread.place, thread.taken) = (thread.place.max(place), thread.taken.wrapping_add(1));
            if thread.origin != Origin::Branch {
                return;
            }
            id = self.nodes[thread.owner].thread;
        }
    }

    /// At the start of a turn, drops the events that are too old, or that no thread could look back to.
    pub fn trim_history(&mut self, agent: EntityId) {
        let (delivered, look_back) = (self.delivered(agent), self.limits().look_back as u64);
        let mailbox = &mut self.entities[agent].rare().mailbox;
        if mailbox.history.is_empty() {
            return;
        }
        mailbox.forget_before(delivered.saturating_sub(look_back));
        if mailbox.history.len() <= mailbox.trim_at {
            return;
        }
        let threads = self.threads_of(agent);
        let reach = |id: &ThreadId| match &self.threads[*id] {
            // However these go on, their place moves to the start of a turn, or to a branch's.
            thread if matches!(thread.doing, Doing::Waiting | Doing::Sleeping | Doing::Forked) => None,
            thread if thread.doing == Doing::Watching => Some(thread.until),
            thread => Some(thread.place),
        };
        let earliest = threads.iter().filter_map(reach).min().unwrap_or(delivered);
        let mailbox = &mut self.entities[agent].rare().mailbox;
        mailbox.forget_before(earliest);
        mailbox.trim_at = 2 * mailbox.history.len() + threads.len() + 4;
    }

    fn post(&mut self, agent: EntityId, letter: Letter) {
        self.entities[agent].rare().mailbox.unread.push_back(letter);
        self.wake(agent);
    }

    fn has_had_its_turn(&self, agent: EntityId) -> bool {
        let rank = self.entities[agent].rank;
        match self.turn {
            _ if agent == self.agenda.agent => self.agenda.performing,
            Some(next) => rank == NEWCOMER || (rank as usize) < next,
            None => true,
        }
    }
}

impl Run<'_> {
    pub fn emit(&mut self, event: &Value, audience: Option<&Value>) -> Outcome<()> {
        self.allow_effect("emit")?;
        let record = match event {
            Value::Record(record) if self.program.records[record.kind].is_event => record,
            _ => return Err(event.is_not("what is emitted", "an event").help("declare it with `event`")),
        };
        self.count_event()?;
        let Some(audience) = audience else {
            let cause =
                self.trace_in_code(|run| What::Emitted { event: run.event_call(record), audience: None });
            return self.broadcast(Letter { event: record.clone(), cause });
        };
        let audience = if let Value::List(list) = audience { list } else { std::slice::from_ref(audience) };
        let audience: Vec<Entity> =
            audience.iter().map(|one| one.as_entity("whoever an event is for")).collect::<Outcome<_>>()?;
        self.spend_making(LETTER_WORK * audience.len() as u64)?;
        let cause = self.trace_in_code(|run| What::Emitted {
            event: run.event_call(record),
            audience: Some(audience.iter().map(|entity| run.linked.entity_name(*entity)).collect()),
        });
        for entity in audience {
            if self.state.is_alive(entity) && self.state.entities[entity.id].takes_turns() {
                self.state.event_is_late |= self.state.has_had_its_turn(entity.id);
                if self.linked.classes[entity.class].hearing.contains_key(&record.kind) {
                    self.state.post(entity.id, Letter { event: record.clone(), cause });
                }
            }
        }
        Ok(())
    }

    fn count_event(&mut self) -> Outcome<()> {
        self.state.events_this_turn += 1;
        let limit = self.state.limits().events;
        if self.state.events_this_turn <= limit {
            return Ok(());
        }
        let message = format!("this turn has passed the limit of {limit} events");
        Err(Fault::limit(
            message,
            "events",
            "look for a demon or a generator that emits the event that starts it",
        ))
    }

    fn broadcast(&mut self, letter: Letter) -> Outcome<()> {
        let state = &mut *self.state;
        state.event_is_late = state.event_is_late
            || state.agenda.performing
            || !state.roster.newcomers.is_empty()
            || state
                .roster
                .order
                .iter()
                .find(|agent| agent.is_some())
                .is_some_and(|first| state.has_had_its_turn(*first));
        for &class in &self.linked.audiences[letter.event.kind] {
            let count = self.state.roster.listeners(class).len();
            self.spend_making(LETTER_WORK * count as u64)?;
            for index in 0..count {
                let listener = self.state.roster.listeners(class)[index];
                if self.state.is_alive(listener) {
                    self.state.post(listener.id, letter.clone());
                }
            }
        }
        Ok(())
    }

    /// One of `reflect`'s events about a goal, with its other fields.
    pub(super) fn reflected<const N: usize>(
        &mut self,
        event: Reflected,
        goal: NodeId,
        more: [Value; N],
        cause: u64,
    ) -> Option<Letter> {
        let kind = self.linked.reflection.events[event as usize]?;
        let mut fields = Vec::with_capacity(N + 1);
        fields.push(self.goal_value(goal));
        fields.extend(more);
        fields.resize(self.program.records[kind].fields.len(), Value::Nil);
        Some(Letter { event: Arc::new(Record { kind, fields: List::new(fields) }), cause })
    }

    pub(super) fn raise<const N: usize>(
        &mut self,
        event: Reflected,
        goal: NodeId,
        more: [Value; N],
        cause: u64,
    ) {
        if let Some(letter) = self.reflected(event, goal, more, cause) {
            self.state.post(self.agent, letter);
        }
    }

    pub(super) fn raise_with_production(&mut self, event: Reflected, goal: NodeId, cause: u64) {
        let Some(production) = self.state.production_of(goal) else { return };
        if let Some(production) =
            self.attempt(self.state.at_production_of(goal), |run| run.production_value(production))
        {
            self.raise(event, goal, [production], cause);
        }
    }
}

/// What it costs to give an event to one agent.
const LETTER_WORK: u64 = 4;
