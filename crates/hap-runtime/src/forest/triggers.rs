//! Demons and generators: hearing events, testing conditions, and starting.

use super::{Letter, Origin};
use crate::arena::{FrameId, NodeId, ThreadId, WatchId};
use crate::error::Outcome;
use crate::limits::STEP_WORK;
use crate::link::Reflected;
use crate::state::{At, Run};
use crate::trace::What;
use crate::value::{Entity, Record, Value};
use crate::watches::{IN_A_BLOCK, Key, Role};
use hap_ir::{AnnotationId, Expr, TriggerBody, TriggerId};
use std::sync::Arc;

impl Run<'_> {
    pub fn add_block_demon(&mut self, scope: NodeId, trigger: TriggerId) -> WatchId {
        let watch = self.state.add_watch(self.agent, scope, Role::Trigger(trigger, IN_A_BLOCK));
        match self.program.triggers[trigger].on {
            Some(event) => self.state.entities[self.agent].rare().mailbox.listeners.push((event, watch)),
            None => self.state.mark_dirty(watch),
        }
        watch
    }

    /// The first half of delivering an event: it is kept for `wait for`, and its generators run. Gives the place
    /// just past it.
    pub(super) fn run_generators_on(&mut self, letter: &Letter) -> u64 {
        let (agent, kind) = (self.agent, letter.event.kind);
        let Some(hearing) = self.linked.classes[self.me().class].hearing.get(&kind) else { return 0 };
        if hearing.awaited {
            self.state.entities[agent].rare().mailbox.history.push_back(letter.clone());
            self.state.notify(Key::event(agent, kind));
        }
        let place = self.state.delivered(agent);
        for &generator in &hearing.generators {
            if self.is_turn_over() {
                break;
            }
            if let Some(frame) = self.match_event(generator, NodeId::NONE, letter) {
                self.run_generator(generator, frame, Some(letter));
            }
        }
        place
    }

    /// The second half.
    pub(super) fn start_demons_on(&mut self, letter: &Letter, place: u64) {
        let kind = letter.event.kind;
        let Some(hearing) = self.linked.classes[self.me().class].hearing.get(&kind) else { return };
        for &demon in &hearing.demons {
            if let Some(frame) = self.match_event(demon, NodeId::NONE, letter) {
                self.start_demon(demon, NodeId::NONE, frame, place, Some(letter), WatchId::NONE);
            }
        }
        if !hearing.in_blocks {
            return;
        }
        let listeners = self.state.entities[self.agent].rare().mailbox.listeners.iter();
        let mut listeners: Vec<WatchId> =
            listeners.filter(|(event, _)| *event == kind).map(|(_, watch)| *watch).collect();
        self.sort_triggers(&mut listeners);
        for id in listeners {
            let watch = &self.state.watches[id];
            let (Role::Trigger(demon, _), scope) = (watch.role, watch.node) else { continue };
            if watch.armed
                && !self.state.nodes[scope].frozen
                && let Some(frame) = self.match_event(demon, scope, letter)
            {
                self.state.watches[id].armed = !self.program.triggers[demon].once;
                self.start_demon(demon, scope, frame, place, Some(letter), WatchId::NONE);
            }
        }
    }

    /// In the order written, the agent's before those in blocks.
    pub(super) fn sort_triggers(&self, watches: &mut [WatchId]) {
        let key = |id: &WatchId| match self.state.watches[*id].role {
            Role::Trigger(trigger, position) => Some((position, self.program.triggers[trigger].span)),
            _ => None,
        };
        watches.sort_by(|a, b| match (key(a), key(b)) {
            (Some(first), Some(second)) if first == second => {
                self.state.node_order(self.state.watches[*a].node, self.state.watches[*b].node)
            }
            (first, second) => first.cmp(&second),
        });
    }

    /// A frame for a start of a trigger, and where its condition is tested.
    fn trigger_frame(&mut self, trigger: TriggerId, scope: NodeId) -> At {
        let (outer, thread) =
            self.state.nodes.get(scope).map_or(Default::default(), |scope| (scope.frame, scope.thread));
        At {
            frame: self.state.new_frame(self.program.triggers[trigger].locals.len(), outer),
            node: scope,
            thread,
        }
    }

    /// The frame of what an `on` trigger has bound, if it matches.
    fn match_event(&mut self, id: TriggerId, scope: NodeId, letter: &Letter) -> Option<FrameId> {
        let trigger = &self.program.triggers[id];
        let is_once = trigger.once && !scope.is_some();
        if !self.carries(&letter.event, &trigger.annotated)
            || is_once && self.state.entities[self.agent].rare().spent.contains(&id)
        {
            return None;
        }
        let at = self.trigger_frame(id, scope);
        let holds = self.attempt(at, |run| {
            run.spend(STEP_WORK).map_err(|fault| fault.at(trigger.span))?;
            trigger.condition.map_or(Ok(true), |test| {
                run.purely(|run| run.holds_for(test, Value::Record(letter.event.clone())))
            })
        });
        if holds == Some(true) {
            if is_once {
                self.state.entities[self.agent].rare().spent.push(id);
            }
            return Some(at.frame);
        }
        if matches!(trigger.body, TriggerBody::Demon(_)) {
            self.trace_because(letter.cause, trigger.span, |run| What::DemonPassed {
                trigger: id,
                event: run.event_call(&letter.event),
                clause: run.state.tracer.clause(),
            });
        }
        self.state.release_frame(at.frame);
        None
    }

    /// Whether an event passes a trigger's `annotated`.
    #[inline]
    fn carries(&self, event: &Record, wanted: &[AnnotationId]) -> bool {
        let (false, Some(Value::Goal(goal))) = (wanted.is_empty(), event.fields.first()) else {
            return wanted.is_empty();
        };
        let Some(record) = self.state.goal(goal) else { return false };
        let has_one = |declared: &[(AnnotationId, Expr)]| {
            declared.iter().any(|(annotation, _)| wanted.contains(annotation))
        };
        has_one(self.declared_of(record))
            || matches!(event.fields.get(1), Some(Value::Production(production)) if has_one(&self.program.productions[production.id].declared))
            || self.linked.reflection.events[Reflected::GoalChoosing as usize] == Some(event.kind)
                && self
                    .state
                    .members
                    .choices(record.choices)
                    .iter()
                    .any(|(choice, _)| has_one(&self.program.productions[*choice].declared))
    }

    /// Evaluates a `when` trigger. If it may start, gives the frame of what it has bound; and says whether the
    /// result is news to it.
    pub(super) fn test_trigger(&mut self, id: WatchId, quietly: bool) -> (Option<FrameId>, bool) {
        let watch = &self.state.watches[id];
        let (Role::Trigger(trigger_id, _), scope, armed) = (watch.role, watch.node, watch.armed) else {
            return (None, false);
        };
        let trigger = &self.program.triggers[trigger_id];
        let can_start = armed && !watch.running && !self.state.standing(scope).1;
        let can_rearm = !armed && trigger.rising && !trigger.once;
        if trigger.on.is_some() || !can_start && !can_rearm {
            self.state.forget_reads(id);
            return (None, false);
        }
        let at = self.trigger_frame(trigger_id, scope);
        let holds = self
            .test_watch(id, at, quietly, |run| trigger.condition.map_or(Ok(true), |test| run.holds(test)));
        if can_start && holds == Some(true) {
            return (Some(at.frame), true);
        }
        self.state.release_frame(at.frame);
        let rearms = can_rearm && holds == Some(false);
        self.state.watches[id].armed |= rearms && !quietly;
        (None, rearms || holds.is_none())
    }

    /// Tests a `when` trigger, and starts it if it is to. Says whether it did.
    pub(super) fn poll_trigger(&mut self, id: WatchId) -> bool {
        let (Some(frame), _) = self.test_trigger(id, false) else { return false };
        let watch = &mut self.state.watches[id];
        let (Role::Trigger(trigger_id, _), scope) = (watch.role, watch.node) else { return false };
        let trigger = &self.program.triggers[trigger_id];
        if std::mem::replace(&mut watch.tick, self.state.tick) == self.state.tick {
            self.state.subscribe(id, Key::TIME);
            self.state.release_frame(frame);
            return false;
        }
        watch.armed = !trigger.once && !trigger.rising;
        match trigger.body {
            TriggerBody::Demon(_) => {
                self.start_demon(trigger_id, scope, frame, self.state.agenda.start_place, None, id)
            }
            TriggerBody::Generator(_) => {
                self.state.mark_dirty(id);
                self.run_generator(trigger_id, frame, None);
            }
        }
        true
    }

    fn run_generator(&mut self, id: TriggerId, frame: FrameId, letter: Option<&Letter>) {
        let TriggerBody::Generator(body) = self.program.triggers[id].body else { return };
        let outer = self.state.tracer.enter_generator(id, letter);
        self.attempt(At { frame, ..At::default() }, |run| run.run_code(body));
        self.exit = None;
        self.state.tracer.leave(outer);
        self.state.release_frame(frame);
        if !self.state.doomed.is_empty() {
            self.destroy_doomed();
        }
    }

    /// Runs an entity's generators for an event from inside other code, which gets any error.
    pub fn call_generators(&mut self, this: Entity, event: &Arc<Record>) -> Outcome<()> {
        let Some(hearing) = self.linked.classes[this.class].hearing.get(&event.kind) else { return Ok(()) };
        let (at, exit) = (self.at, self.exit);
        for &id in &hearing.generators {
            let frame = self.state.new_frame(self.program.triggers[id].locals.len(), FrameId::NONE);
            self.at = At { frame, ..at };
            let result = self.call_generator(id, this, event);
            self.state.release_frame(frame);
            (self.at, self.exit) = (at, exit);
            result?;
        }
        Ok(())
    }

    fn call_generator(&mut self, id: TriggerId, this: Entity, event: &Arc<Record>) -> Outcome<()> {
        let trigger = &self.program.triggers[id];
        let TriggerBody::Generator(body) = trigger.body else { return Ok(()) };
        if !self.carries(event, &trigger.annotated)
            || trigger.once && self.state.entities[this.id].rare().spent.contains(&id)
        {
            return Ok(());
        }
        self.spend(1)?;
        self.with_registers(|run, registers| {
            if let Some(test) = trigger.condition {
                registers[0] = Value::Record(event.clone());
                if !run.purely(|run| run.interpret(registers, test, this))?.as_bool("a condition")? {
                    return Ok(());
                }
            }
            if trigger.once {
                run.state.entities[this.id].rare().spent.push(id);
            }
            let outer = run.enter_called_generator(id, event);
            let result = run.interpret(registers, body, this);
            run.state.tracer.leave(outer);
            result.map(drop)
        })
    }

    fn start_demon(
        &mut self,
        id: TriggerId,
        scope: NodeId,
        frame: FrameId,
        place: u64,
        letter: Option<&Letter>,
        watch: WatchId,
    ) {
        let trigger = &self.program.triggers[id];
        let TriggerBody::Demon(body) = trigger.body else { return };
        let at = At { frame, node: scope, thread: ThreadId::NONE };
        if self.attempt(at, |run| run.allow_growth().map_err(|fault| fault.at(trigger.span))).is_none() {
            return self.state.release_frame(frame);
        }
        self.state.tracer.reached.note(self.program.productions.len() + id.0 as usize);
        let step = self.program.blocks[body].steps[0];
        let thread = self.state.add_thread(self.agent, scope, Origin::Demon(watch), step, frame, place);
        if watch.is_some() {
            self.state.watches[watch].running = true;
        }
        if scope.is_some() {
            let owner = self.state.nodes[scope].thread;
            self.state.threads[owner].had_demons = true;
        }
        if self.state.tracer.on {
            let cause = letter.map_or_else(|| self.context_of(scope), |letter| letter.cause);
            self.state.tracer.keep_path();
            let started = |run: &mut Self| What::DemonStarted {
                trigger: id,
                held: run.state.tracer.held_in(trigger.span),
                event: letter.map(|letter| run.event_call(&letter.event)),
            };
            let record = self.trace_because(cause, trigger.span, started);
            self.state.tracer.note_thread(thread, record);
        }
        self.arrive(thread, step);
    }
}
