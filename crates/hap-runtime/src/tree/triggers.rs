//! Demons and generators: hearing events, testing conditions, and starting.

use super::watchers::IN_A_BLOCK;
use super::{Letter, NodeId, Origin, Pause, Role, Site, ThreadId, Tree, memory};
use crate::error::Outcome;
use crate::limits::STEP_WORK;
use crate::link::{Hearing, Reflected};
use crate::trace::{Enclosing, TraceEvent};
use crate::value::{Entity, EntityId, Record, Shared, Value};
use crate::vm::match_pattern;
use crate::watches::{Key, WatchId};
use crate::world::FrameId;
use hap_ir::{AnnotationId, Expr, TriggerBody, TriggerId};

/// One start of a demon or a generator.
#[derive(Clone, Copy)]
struct Firing<'l> {
    trigger: TriggerId,
    /// The block that it stands in, or `NONE` for an agent's own.
    scope: NodeId,
    /// What its condition has bound.
    frame: FrameId,
    letter: Option<&'l Letter>,
}

/// What came of testing a `when` trigger.
enum Tested {
    Starts(FrameId),
    /// It does not start, but it has become ready to, or its condition went wrong.
    Changed,
    Unchanged,
}

impl Tree<'_> {
    pub fn add_block_demon(&mut self, scope: NodeId, trigger: TriggerId) -> WatchId {
        let watch = self.forest.add_watch(self.machine, scope, Role::trigger(trigger, IN_A_BLOCK));
        match self.program().triggers[trigger].on {
            Some(event) => {
                self.forest.extras_mut(self.machine.agent()).mailbox.listeners.push((event, watch))
            }
            None => self.machine.watches.mark_dirty(watch),
        }
        watch
    }

    /// The first half of delivering an event: it is kept for `wait for`, and its generators run. Returns the moment
    /// just after it.
    #[inline(always)]
    pub fn run_generators_on(&mut self, agent: EntityId, letter: &Letter) -> u64 {
        self.machine.set_agent(agent);
        let kind = letter.event.kind;
        let Some(hearing) = self.tables.classes[self.machine.me().class].hearing.get(&kind) else {
            return self.forest.moment;
        };
        if hearing.awaited || !hearing.generators.is_empty() {
            self.hear(agent, letter, hearing);
        }
        self.forest.moment
    }

    #[inline(never)]
    fn hear(&mut self, agent: EntityId, letter: &Letter, hearing: &Hearing) {
        if hearing.awaited {
            let moment = self.forest.moment;
            self.forest.extras_mut(agent).mailbox.history.push_back((moment, letter.clone()));
            self.forest.moment += 1;
            self.machine.watches.notify(Key::event(agent, letter.event.kind));
        }
        for &generator in &hearing.generators {
            if !self.must_stop()
                && let Some(firing) = self.match_event(generator, NodeId::NONE, letter)
            {
                self.run_generator(firing);
            }
        }
    }

    /// The second half: its demons start, with their event cursors at that moment.
    pub fn start_demons_on(&mut self, agent: EntityId, letter: &Letter, moment: u64) {
        self.machine.set_agent(agent);
        let kind = letter.event.kind;
        let Some(hearing) = self.tables.classes[self.machine.me().class].hearing.get(&kind) else { return };
        for &demon in &hearing.demons {
            if let Some(firing) = self.match_event(demon, NodeId::NONE, letter) {
                self.start_demon(firing, moment, WatchId::NONE);
            }
        }
        if hearing.in_blocks {
            self.start_block_demons_on(agent, letter, moment);
        }
    }

    #[inline(never)]
    fn start_block_demons_on(&mut self, agent: EntityId, letter: &Letter, moment: u64) {
        let kind = letter.event.kind;
        let listeners = self.forest.extras_mut(agent).mailbox.listeners.iter();
        let mut listeners: Vec<WatchId> =
            listeners.filter(|(event, _)| *event == kind).map(|(_, watch)| *watch).collect();
        self.sort_triggers(&mut listeners);
        for watch in listeners {
            let (demon, scope) = (*self.forest.trigger_mut(watch), self.forest.node_watched_by(watch));
            if demon.is_armed
                && !self.forest.nodes[scope].is_frozen()
                && let Some(firing) = self.match_event(demon.id, scope, letter)
            {
                self.forest.trigger_mut(watch).is_armed = !self.program().triggers[demon.id].once;
                self.start_demon(firing, moment, WatchId::NONE);
            }
        }
    }

    /// By agent, and for each in the order written, with its own before those in blocks. Removed ones come first.
    pub fn sort_triggers(&self, watches: &mut [WatchId]) {
        let key = |watch: WatchId| match self.forest.role(watch) {
            Role::Trigger(trigger) => {
                let seat = self.forest.seat_of(self.machine.watches.agent_of(watch));
                Some((seat, trigger.position, self.program().triggers[trigger.id].span))
            }
            _ => None,
        };
        watches.sort_by(|a, b| match (key(*a), key(*b)) {
            (Some(first), Some(second)) if first == second => {
                self.forest.node_order(self.forest.node_watched_by(*a), self.forest.node_watched_by(*b))
            }
            (first, second) => first.cmp(&second),
        });
    }

    /// Makes a frame for a start of a trigger, and returns the site at which its condition is tested.
    #[inline(always)]
    fn trigger_site(&mut self, trigger: TriggerId, scope: NodeId) -> Site {
        let (outer, thread) =
            self.forest.nodes.get(scope).map_or(Default::default(), |scope| (scope.frame, scope.thread));
        let frame = self.machine.world.frames.add(self.tables.program.triggers[trigger].locals.len(), outer);
        Site { frame, node: scope, thread }
    }

    #[inline(always)]
    fn match_event<'l>(&mut self, id: TriggerId, scope: NodeId, letter: &'l Letter) -> Option<Firing<'l>> {
        let (trigger, agent) = (&self.program().triggers[id], self.machine.agent());
        let is_once = trigger.once && !scope.is_some();
        if !self.carries(&letter.event, &trigger.annotated)
            || is_once && self.forest.extras_mut(agent).spent.contains(&id)
        {
            return None;
        }
        if let Some(until) = memory::rests_until(self, agent, id) {
            if matches!(trigger.body, TriggerBody::Demon(_)) {
                self.trace_because(letter.cause, trigger.span, |tree| TraceEvent::DemonResting {
                    trigger: id,
                    event: tree.printer().event(&letter.event),
                    until,
                });
            }
            return None;
        }
        let site = self.trigger_site(id, scope);
        let holds = self.attempt(
            site,
            #[inline(always)]
            |tree| {
                tree.machine.meter.spend(STEP_WORK).map_err(|fault| fault.at(trigger.span))?;
                let me = tree.machine.me();
                let holds = match (trigger.condition, match_pattern(&mut tree.vm(), id, me, &letter.event)) {
                    (_, Some(holds)) => holds,
                    (None, _) => true,
                    (Some(test), _) => {
                        tree.vm().purely(|vm| vm.holds_for(test, Value::Record(letter.event.clone())))?
                    }
                };
                if holds { memory::note_trigger(tree, agent, id).map(|()| true) } else { Ok(false) }
            },
        );
        if holds == Some(true) {
            if is_once {
                self.forest.extras_mut(agent).spent.push(id);
            }
            return Some(Firing { trigger: id, scope, frame: site.frame, letter: Some(letter) });
        }
        if matches!(trigger.body, TriggerBody::Demon(_)) {
            self.trace_because(letter.cause, trigger.span, |tree| TraceEvent::DemonPassed {
                trigger: id,
                event: tree.printer().event(&letter.event),
                clause: tree.machine.tracer.take_furthest_clause(),
            });
        }
        self.machine.world.frames.release(site.frame);
        None
    }

    /// Whether an event passes a trigger's `annotated`.
    #[inline(always)]
    fn carries(&self, event: &Record, wanted: &[AnnotationId]) -> bool {
        wanted.is_empty() || self.carries_one_of(event, wanted)
    }

    #[inline(never)]
    fn carries_one_of(&self, event: &Record, wanted: &[AnnotationId]) -> bool {
        let Some(Value::Goal(goal)) = event.fields.get_if_flat(0) else { return false };
        let Some(record) = self.forest.records.find(goal) else { return false };
        if record.step.is_some_and(|step| has_one_of(self.tables.declared_on(step), wanted)) {
            return true;
        }
        let production_has_one = |id| has_one_of(&self.program().productions[id].declared, wanted);
        if self.tables.reflection.events[Reflected::GoalChoosing as usize] == Some(event.kind) {
            let choices = self.machine.world.members.productions(record.choices);
            return choices.iter().any(|(choice, _)| production_has_one(*choice));
        }
        matches!(event.fields.get_if_flat(1), Some(Value::Production(production)) if production_has_one(production.id))
    }

    fn test_trigger(&mut self, watch: WatchId, quietly: bool) -> Tested {
        let (state, scope) = (*self.forest.trigger_mut(watch), self.forest.node_watched_by(watch));
        let trigger = &self.program().triggers[state.id];
        let can_start = state.is_armed && !state.is_running && self.forest.standing(scope).1 == Pause::None;
        let can_rearm = !state.is_armed && trigger.rising && !trigger.once;
        if trigger.on.is_some() || !can_start && !can_rearm {
            self.machine.watches.forget_reads(watch);
            self.machine.watches.take_cause(watch);
            return Tested::Unchanged;
        }
        let (site, mut rests_until) = (self.trigger_site(state.id, scope), None);
        let holds = self.evaluate_watch(watch, site, quietly, |tree| {
            let holds = trigger.condition.map_or(Ok(true), |test| tree.vm().holds(test))?;
            if holds && can_start && trigger.cooldown.is_some() {
                rests_until = memory::rests_until(tree, tree.machine.agent(), state.id);
                rests_until.into_iter().for_each(|tick| tree.machine.watches.wake_at(tick));
            }
            Ok(holds)
        });
        if can_start && holds == Some(true) && rests_until.is_none() {
            return Tested::Starts(site.frame);
        }
        self.machine.world.frames.release(site.frame);
        let rearms = can_rearm && holds == Some(false);
        if rearms && !quietly {
            self.forest.trigger_mut(watch).is_armed = true;
            self.rest_while_running(watch);
        }
        if rearms || holds.is_none() { Tested::Changed } else { Tested::Unchanged }
    }

    /// A demon is not tested while it runs, so what it has read must not keep the story from falling quiet.
    fn rest_while_running(&mut self, watch: WatchId) {
        if self.forest.trigger_mut(watch).is_running {
            self.machine.watches.forget_reads(watch);
        }
    }

    pub(super) fn would_trigger_react(&mut self, watch: WatchId) -> bool {
        let tested = self.test_trigger(watch, true);
        if let Tested::Starts(frame) = tested {
            self.machine.world.frames.release(frame);
        }
        !matches!(tested, Tested::Unchanged)
    }

    /// Tests a `when` trigger, and starts it if it is to. Returns whether it did.
    pub fn poll_trigger(&mut self, watch: WatchId) -> bool {
        let Tested::Starts(frame) = self.test_trigger(watch, false) else { return false };
        let (scope, now) = (self.forest.node_watched_by(watch), self.machine.world.tick());
        let state = self.forest.trigger_mut(watch);
        let (firing, trigger) = (
            Firing { trigger: state.id, scope, frame, letter: None },
            &self.tables.program.triggers[state.id],
        );
        // It starts at most once in a tick, so it is tested again in the next.
        if std::mem::replace(&mut state.last_started, now) == now {
            self.machine.watches.subscribe(watch, Key::TIME);
            self.machine.world.frames.release(frame);
            return false;
        }
        state.is_armed = !trigger.once && !trigger.rising;
        if trigger.cooldown.is_some() {
            let site = Site { frame, node: scope, thread: ThreadId::NONE };
            self.attempt(site, |tree| memory::note_trigger(tree, tree.machine.agent(), firing.trigger));
        }
        match trigger.body {
            TriggerBody::Demon(_) => {
                self.start_demon(firing, self.forest.turn.start, watch);
                if !trigger.rising || trigger.once {
                    self.rest_while_running(watch);
                }
            }
            TriggerBody::Generator(_) => {
                self.machine.watches.mark_dirty(watch);
                self.run_generator(firing);
            }
        }
        true
    }

    fn run_generator(&mut self, Firing { trigger, frame, letter, .. }: Firing) {
        let TriggerBody::Generator(body) = self.program().triggers[trigger].body else { return };
        let outer = self.machine.tracer.enter(|| Enclosing::Generator {
            trigger,
            event: letter.map(|letter| letter.event.clone()),
            cause: letter.map_or(0, |letter| letter.cause),
        });
        self.attempt(Site::in_frame(frame), |tree| tree.vm().run(body).map(Value::discard));
        self.machine.set_exit(None);
        self.machine.tracer.leave(outer);
        self.machine.world.frames.release(frame);
        self.destroy_doomed();
    }

    /// Runs an entity's generators for an event from inside other code, which gets any error.
    #[inline(always)]
    pub(super) fn call_generators(
        &mut self,
        this: Entity,
        generators: &[TriggerId],
        event: &Shared<Record>,
    ) -> Outcome<()> {
        for &id in generators {
            let trigger = &self.program().triggers[id];
            if !self.carries(event, &trigger.annotated)
                || trigger.once && self.forest.extras_mut(this.id).spent.contains(&id)
                || memory::rests_until(self, this.id, id).is_some()
            {
                continue;
            }
            let frame = self.machine.world.frames.add(trigger.locals.len(), FrameId::NONE);
            let (outer_frame, outer_exit) = (self.machine.set_frame(frame), self.machine.set_exit(None));
            let result = self.call_generator(id, this, event);
            self.machine.world.frames.release(frame);
            self.machine.set_frame(outer_frame);
            self.machine.set_exit(outer_exit);
            result?;
        }
        Ok(())
    }

    #[inline(always)]
    fn call_generator(&mut self, id: TriggerId, this: Entity, event: &Shared<Record>) -> Outcome<()> {
        let trigger = &self.program().triggers[id];
        let TriggerBody::Generator(body) = trigger.body else { return Ok(()) };
        self.machine.meter.spend(1)?;
        let holds = match (trigger.condition, match_pattern(&mut self.vm(), id, this, event)) {
            (_, Some(holds)) => holds,
            (None, _) => true,
            (Some(test), _) => self
                .vm()
                .purely(|vm| vm.run_on(test, this, Value::Record(event.clone())))?
                .as_bool("a condition")?,
        };
        if !holds {
            return Ok(());
        }
        if trigger.once {
            self.forest.extras_mut(this.id).spent.push(id);
        }
        memory::note_trigger(self, this.id, id)?;
        let cause = if self.machine.tracer.is_on() { self.vm().existing_enclosing_record() } else { 0 };
        let outer = self.machine.tracer.enter(|| Enclosing::Generator {
            trigger: id,
            event: Some(event.clone()),
            cause,
        });
        let result = self.vm().run_on(body, this, Value::Nil);
        self.machine.tracer.leave(outer);
        result.map(Value::discard)
    }

    /// `watch` is that of a `when` demon, which cannot start again while this thread lasts.
    fn start_demon(
        &mut self,
        Firing { trigger: id, scope, frame, letter }: Firing,
        cursor: u64,
        watch: WatchId,
    ) {
        let trigger = &self.program().triggers[id];
        let TriggerBody::Demon(body) = trigger.body else { return };
        let site = Site { frame, node: scope, thread: ThreadId::NONE };
        if self.machine.has_ended() || !self.has_room_to_grow() {
            self.attempt(site, |tree| tree.allow_growth().map_err(|fault| fault.at(trigger.span)));
            return self.machine.world.frames.release(frame);
        }
        self.forest.links.coverage.note(self.tables.program.productions.len() + id.0 as usize);
        let step = self.program().blocks[body].steps[0];
        let thread = self.add_demon_thread(scope, watch, step, frame, cursor);
        if self.machine.tracer.is_on() {
            let cause = letter.map_or_else(|| self.forest.record_below(scope), |letter| letter.cause);
            self.machine.tracer.keep_held_clauses();
            let record = self.trace_because(cause, trigger.span, |tree| TraceEvent::DemonStarted {
                trigger: id,
                held: tree.machine.tracer.take_held_clauses(trigger.span),
                event: letter.map(|letter| tree.printer().event(&letter.event)),
            });
            self.forest.links.set_thread(thread, record, 0);
        }
        self.arrive(thread, step);
    }

    #[inline]
    pub(super) fn add_demon_thread(
        &mut self,
        scope: NodeId,
        watch: WatchId,
        step: hap_ir::StepId,
        frame: FrameId,
        cursor: u64,
    ) -> ThreadId {
        if watch.is_some() {
            self.forest.trigger_mut(watch).is_running = true;
        }
        if let Some(scope) = self.forest.nodes.get(scope) {
            self.forest.threads[scope.thread].queues.has_had_demons = true;
        }
        self.forest.add_thread(self.machine.agent(), scope, Origin::Demon(watch), step, frame, cursor)
    }
}

#[inline(always)]
fn has_one_of(declared: &[(AnnotationId, Expr)], wanted: &[AnnotationId]) -> bool {
    wanted.iter().any(|wanted| declared.iter().any(|(annotation, _)| annotation == wanted))
}
