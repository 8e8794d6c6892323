//! Sending events, and moving each thread's event cursor.

use super::{Letter, NodeId, ThreadId, Tree};
use crate::error::Outcome;
use crate::link::{Reflected, is_of_interest};
use crate::trace::{TraceEvent, TraceId};
use crate::value::{EntityId, Record, Shared, Value};

/// What it costs to give an event to one agent.
const LETTER_WORK: u64 = 4;

impl Tree<'_> {
    /// Queues an event for every agent, or for an agent or a list of them.
    pub fn emit(&mut self, event: &Value, audience: Option<&Value>) -> Outcome<()> {
        self.machine.allow_effect("emit")?;
        let tables = self.tables;
        let event = match event {
            Value::Record(record) if tables.program.records[record.kind].is_event => record,
            _ => return Err(event.is_not("what is emitted", "an event").help("declare it with `event`")),
        };
        self.machine.meter.count_event()?;
        let Some(audience) = audience else {
            let cause = self.trace_emission(event, None);
            return self.broadcast(Letter { event: event.clone(), cause });
        };
        let audience = if let Value::List(list) = audience { list } else { std::slice::from_ref(audience) };
        audience.iter().try_for_each(|one| one.as_entity("whoever an event is for").map(drop))?;
        self.vm().spend_allocating(LETTER_WORK * audience.len() as u64)?;
        let cause = if self.machine.tracer.is_on() { self.trace_emission(event, Some(audience)) } else { 0 };
        for one in audience {
            if let &Value::Entity(entity) = one
                && self.machine.world.is_alive(entity)
                && self.machine.world.roster.takes_turns(entity.id)
            {
                self.forest.has_late_event = self.forest.has_late_event || self.has_had_its_turn(entity.id);
                if tables.classes[entity.class].hearing.contains_key(&event.kind) {
                    self.post(entity.id, Letter { event: event.clone(), cause });
                }
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn trace_emission(&mut self, event: &Shared<Record>, audience: Option<&[Value]>) -> TraceId {
        let tables = self.tables;
        let names = |all: &[Value]| {
            all.iter().flat_map(|one| one.as_entity("")).map(|it| tables.entity_name(it)).collect()
        };
        let cause = self.vm().trace(|vm| TraceEvent::Emitted {
            event: vm.printer().event(event),
            audience: audience.map(names),
        });
        self.machine.tracer.sent.note(event, cause);
        cause
    }

    #[inline(never)]
    fn broadcast(&mut self, letter: Letter) -> Outcome<()> {
        let roster = &self.machine.world.roster;
        self.forest.has_late_event = self.forest.has_late_event
            || self.forest.turn.is_performing
            || roster.has_newcomers()
            || roster.first().is_some_and(|first| self.has_had_its_turn(first));
        for &class in &self.tables.audiences[letter.event.kind] {
            let count = self.machine.world.listeners(class).len();
            self.vm().spend_allocating(LETTER_WORK * count as u64)?;
            for index in 0..count {
                let listener = self.machine.world.listeners(class)[index];
                if self.machine.world.is_alive(listener) {
                    self.post(listener.id, letter.clone());
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn post(&mut self, agent: EntityId, letter: Letter) {
        let extras = self.forest.extras_mut(agent);
        extras.restful_turns = 0;
        let mailbox = &mut extras.mailbox;
        if !mailbox.has_unread() {
            self.machine.watches.wake(agent);
        }
        mailbox.unread.push_back(letter);
    }

    fn has_had_its_turn(&self, agent: EntityId) -> bool {
        if self.forest.is_in_turn(agent) {
            self.forest.turn.is_performing
        } else {
            self.machine.world.roster.has_been_passed(agent)
        }
    }

    /// Takes an agent's oldest event that has yet to be delivered.
    #[inline]
    pub fn next_letter(&mut self, agent: EntityId) -> Option<Letter> {
        self.forest.agent_mut(agent).extras.as_mut()?.mailbox.unread.pop_front()
    }

    // The events of `reflect`.

    /// Whether the running agent listens for an event about a goal, which may also carry `more` annotation bits.
    #[inline]
    pub(super) fn is_heard(&self, event: Reflected, node: NodeId, more: u32) -> bool {
        let interest = self.tables.classes[self.machine.me().class].interest[event as usize];
        let own = || self.forest.nodes.get(node).map_or(0, |node| self.tables.annotated[node.step]);
        is_of_interest(interest, || own() | more)
    }

    /// An event about a goal, with its other fields.
    pub(super) fn reflected<const N: usize>(
        &mut self,
        event: Reflected,
        goal: NodeId,
        mut more: [Value; N],
        cause: TraceId,
    ) -> Option<Letter> {
        let kind = self.tables.reflection.events[event as usize]?;
        let mut goal = self.goal_value(goal);
        let put = |at: usize, field: &mut Value| {
            field.move_from(if at == 0 { &mut goal } else { more.get_mut(at - 1)? });
            Some(())
        };
        Some(Letter { event: Record::filled(kind, self.program().records[kind].fields.len(), put)?, cause })
    }

    /// Sends such an event to the running agent.
    pub(super) fn raise<const N: usize>(
        &mut self,
        event: Reflected,
        goal: NodeId,
        more: [Value; N],
        cause: TraceId,
    ) {
        if let Some(letter) = self.reflected(event, goal, more, cause) {
            self.post(self.machine.agent(), letter);
        }
    }

    pub(super) fn raise_with_production(&mut self, event: Reflected, goal: NodeId, cause: TraceId) {
        let site = self.forest.site_of_production(goal);
        if let Some(production) = self.attempt(site, |tree| tree.running_production(goal)) {
            self.raise(event, goal, [production], cause);
        }
    }

    // Event cursors, which only ever move forward.

    #[inline]
    pub(super) fn advance_cursor(&mut self, thread: ThreadId, moment: u64) {
        let thread = &mut self.forest.threads[thread];
        thread.cursor = thread.cursor.max(moment);
    }

    #[inline]
    pub(super) fn advance_cursor_to_turn_start(&mut self, thread: ThreadId) {
        self.advance_cursor(thread, self.forest.turn.start);
    }

    /// A thread has taken the event of this moment, and so have the threads that it is a branch of.
    pub(super) fn take_event(&mut self, mut id: ThreadId, moment: u64) {
        loop {
            self.advance_cursor(id, moment + 1);
            let thread = &mut self.forest.threads[id];
            thread.events_taken = thread.events_taken.wrapping_add(1);
            if !thread.origin.continues_its_parent() {
                return;
            }
            id = self.forest.nodes[thread.owner].thread;
        }
    }
}
