//! Acts: claiming resources, being displaced, being performed, and ending.

use super::outcomes::Signal;
use super::scenes::{holder_against, scenes_holding};
use super::{ActCall, ActEnd, ActState, NodeId, Site, ThreadId, ThreadState, Tree, hosting, shortcuts};
use crate::error::Outcome;
use crate::link::Reflected;
use crate::trace::{Enclosing, End, TraceEvent};
use crate::value::Value;
use crate::world::FrameId;
use hap_ir::{ActId, CodeId, Exit};

/// The resources of an act that names none.
const BODY: u64 = 1;

impl Tree<'_> {
    #[inline]
    pub(super) fn start_act(&mut self, id: ThreadId, act: ActId, frame: FrameId) -> Signal {
        let Some(uses) = shortcuts::resources(self, act)
            .or_else(|| self.attempt_in_act(id, frame, |tree| tree.resources(act)))
        else {
            self.machine.world.frames.release(frame);
            return Signal::Step(false);
        };
        self.claim(id, ActCall { act, frame, uses })
    }

    /// The resources that an act uses. Its frame must be the current one.
    pub fn resources(&mut self, act: ActId) -> Outcome<u64> {
        let act = &self.program().acts[act];
        let Some(uses) = act.uses else { return Ok(BODY) };
        self.vm()
            .evaluate(uses)?
            .as_resources()
            .map_err(|fault| fault.at(self.tables.span_of(uses, act.span)))
    }

    /// Claims an act's resources for the end of this turn, or else makes it wait for them.
    #[inline(always)]
    pub(super) fn claim(&mut self, id: ThreadId, call: ActCall) -> Signal {
        let is_free = self.forest.are_free(self.forest.threads[id].agent, call.uses);
        if is_free && !self.forest.has_joint_goals() || self.make_room(id, call) {
            self.forest.hold(id, call.uses);
            let index = self.forest.turn.claims.len() as u32;
            self.forest.turn.claims.push(id);
            self.forest.threads[id].state = ThreadState::Acting(call, ActState::Claimed(index));
        }
        Signal::Stop
    }

    /// Displaces the acts and joint goals that are in the way. If one outranks this act, it blocks this one and returns
    /// false.
    #[inline(never)]
    fn make_room(&mut self, id: ThreadId, call: ActCall) -> bool {
        let (act, scene) =
            (self.forest.blocker_of(id, call.uses), holder_against(self.forest, id, call.uses));
        if act.is_some() || scene.is_some() {
            self.trace(id, self.step_span(id), |tree| {
                let by_scene = scene.map(|goal| (tree.describe_goal(goal), tree.forest.nodes[goal].priority));
                let by_act = || {
                    act.map(|act| {
                        (tree.describe_act(tree.forest.act_of(act).0), tree.forest.priority_of(act))
                    })
                };
                let (holder, holder_priority) = by_scene.or_else(by_act).expect("a holder");
                let (act, priority) = (tree.describe_act(call), tree.forest.priority_of(id));
                TraceEvent::ActBlocked { act, priority, holder, holder_priority }
            });
            self.forest.block(id, call);
            return false;
        }
        if scenes_holding(self.forest, id, call.uses).next().is_some() {
            self.rivals_changed(self.machine.agent());
        }
        let mut displaced: Vec<ThreadId> = self.forest.holders_of(self.machine.agent(), call.uses).collect();
        if displaced.is_empty() {
            return true;
        }
        displaced.sort_by(|a, b| self.forest.forest_order(*a, *b));
        let goal = self.forest.own_goal_of(id);
        displaced.into_iter().for_each(|holder| self.displace(holder, Some(call), goal));
        true
    }

    /// Sends an act back to waiting, for the sake of a `rival` goal, and of another act if there is one.
    pub(super) fn displace(&mut self, id: ThreadId, by: Option<ActCall>, rival: NodeId) {
        let running = self.machine.set_agent(self.forest.threads[id].agent);
        let (call, state) = self.forest.act_of(id);
        let performed = state.is_performed();
        let record = self.trace(id, self.step_span(id), |tree| TraceEvent::ActDisplaced {
            act: tree.describe_act(call),
            performed,
            by: by.map(|by| tree.describe_act(by)),
        });
        let goal = self.forest.own_goal_of(id);
        let outer = self.machine.tracer.set_ended_by(record);
        self.abandon_act(id, by.is_some_and(|by| call.uses & !by.uses == 0));
        self.machine.tracer.set_ended_by(outer);
        self.forest.block(id, call);
        if performed && self.is_heard(Reflected::ActDisplaced, goal, 0) {
            let rival = self.goal_value(rival);
            self.raise(Reflected::ActDisplaced, goal, [rival], record);
        }
        if performed && self.tables.scenes.has_fails_if_displaced {
            self.note_displacement(id);
        }
        self.machine.set_agent(running);
    }

    /// Makes a thread give up its resources, or its wait for them. An act that is being performed aborts.
    pub(super) fn abandon_act(&mut self, id: ThreadId, is_handed_over: bool) {
        let (call, state) = self.forest.act_of(id);
        self.forest.threads[id].state = ThreadState::Idle;
        let end = match state {
            ActState::Claiming => return,
            ActState::Blocked(index) => return self.forest.unblock(self.forest.threads[id].agent, index),
            ActState::Claimed(_) => return self.forest.release(id, call.uses, is_handed_over),
            ActState::Performing(end, _) if !end.is_success() => End::Failed,
            ActState::Performing(..) | ActState::Hosted(_) => End::Removed,
        };
        self.forest.cancel_timer(id);
        self.forest.release(id, call.uses, is_handed_over);
        self.forest.hosting.take_value(id);
        if let ActState::Hosted(ticket) = state {
            self.forest.hosting.running.remove(&ticket);
            self.host.abort_act(ticket);
        }
        self.run_end_handler(id, call, end);
    }

    /// The last stage of a turn: performs the claimed acts, in the order of their claims.
    #[inline]
    pub fn perform_claims(&mut self) {
        self.forest.turn.is_performing = true;
        if self.tables.scenes.has_joint_productions {
            self.note_actors();
        }
        let mut index = 0;
        while let Some(&id) = self.forest.turn.claims.get(index) {
            if let Some((id, thread)) = self.forest.threads.occupant(id)
                && matches!(thread.state, ThreadState::Acting(_, ActState::Claimed(claim)) if claim as usize == index)
                && !self.machine.has_ended()
                && shortcuts::perform(self, id).is_none()
            {
                self.perform(id, index + 1 == self.forest.turn.claims.len());
            }
            index += 1;
        }
        if self.machine.is_paused() {
            return;
        }
        self.forest.turn.claims.clear();
        self.forest.turn.is_performing = false;
    }

    /// An agent that has performed an act cannot be drawn into a later turn of this tick.
    #[inline(never)]
    fn note_actors(&mut self) {
        for (id, index) in self.forest.turn.claims.iter().zip(0..) {
            if let Some((_, thread)) = self.forest.threads.occupant(*id)
                && matches!(thread.state, ThreadState::Acting(_, ActState::Claimed(claim)) if claim == index)
            {
                self.machine.world.roster.note_act(thread.agent);
            }
        }
    }

    /// Only the last act of a turn may pause, so that a pause leaves no other waiting to be performed.
    #[inline(never)]
    fn perform(&mut self, id: ThreadId, is_last: bool) {
        let call = self.forest.act_of(id).0;
        self.forest.threads[id].cursor = self.forest.moment;
        self.machine.set_agent(self.forest.threads[id].agent);
        let (duration, is_hosted) = match self.forest.paused_act() {
            Some(ticks) => (Some(ticks), false),
            None => self.begin_performing(id, call),
        };
        self.forest.set_paused_act(None);
        if !is_hosted {
            self.run_body(id, call, duration, is_last);
        }
        self.destroy_doomed();
    }

    /// Returns an act's duration, and whether the host has taken it on.
    #[inline(always)]
    fn begin_performing(&mut self, id: ThreadId, call: ActCall) -> (Option<u64>, bool) {
        let duration = self.duration_of(id, call);
        let is_hosted =
            self.program().acts[call.act].is_extern && duration.is_some() && hosting::start(self, id, call);
        if self.machine.tracer.is_on() {
            self.trace_performance(id, call, duration.filter(|_| !is_hosted));
        }
        (duration, is_hosted)
    }

    /// In ticks, or `None` after an error.
    #[inline]
    pub(super) fn duration_of(&mut self, id: ThreadId, call: ActCall) -> Option<u64> {
        if let Some(ticks) = shortcuts::duration(self, call.act) {
            return Some(ticks);
        }
        let act = &self.program().acts[call.act];
        let evaluate = |ticks| {
            self.attempt_in_act(id, call.frame, |tree| {
                tree.vm().evaluate_count(ticks, "`duration`", &act.span)
            })
        };
        act.duration.map_or(Some(1), evaluate).map(|ticks| ticks.max(1))
    }

    /// Runs an act's body, and sets the time at which the act ends.
    #[inline(always)]
    pub(super) fn run_body(&mut self, id: ThreadId, call: ActCall, duration: Option<u64>, may_pause: bool) {
        let (act, now) = (&self.program().acts[call.act], self.machine.world.tick());
        let mut value = Value::Nil;
        let ticks = match (duration, act.body) {
            (Some(_), Some(body)) if !self.run_in_act(id, call, body, may_pause, &mut value) => None,
            _ => duration,
        };
        if may_pause && self.machine.is_paused() {
            return self.forest.set_paused_act(duration);
        }
        if act.is_extern && ticks.is_some() {
            self.forest.hosting.set_value(id, value);
        } else {
            value.discard();
        }
        let state = match ticks {
            Some(ticks) => ActState::Performing(ActEnd::Succeeds, now.saturating_add(ticks)),
            None => ActState::Performing(ActEnd::BodyFailed, now + 1),
        };
        self.forest.sleep(self.machine, id, ThreadState::Acting(call, state));
    }

    /// Runs an act's body or one of its handlers, and says whether it succeeded. What it returns is put in `value`.
    #[inline(always)]
    fn run_in_act(
        &mut self,
        id: ThreadId,
        call: ActCall,
        code: CodeId,
        may_pause: bool,
        value: &mut Value,
    ) -> bool {
        let outer = self.machine.tracer.enter(|| Enclosing::Record(self.forest.links.of_thread(id).1));
        let has_run = self.attempt_in_act(
            id,
            call.frame,
            #[inline(always)]
            |tree| {
                let result = if may_pause { tree.vm().run_pausably(code) } else { tree.vm().run(code) }?;
                if tree.machine.exit() == Some(Exit::Return) {
                    value.put(result)
                } else {
                    result.discard()
                }
                Ok(())
            },
        );
        self.machine.tracer.leave(outer);
        self.machine.set_exit(None) != Some(Exit::Fail) && has_run.is_some()
    }

    /// Runs any of an act's code in its frame. An error also names the step that called the act.
    #[inline(always)]
    fn attempt_in_act<T>(
        &mut self,
        id: ThreadId,
        frame: FrameId,
        code: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Option<T> {
        let site = Site { frame, ..self.forest.site_of(id) };
        self.attempt(
            site,
            #[inline(always)]
            |tree| code(tree).map_err(|fault| fault.called_at(tree.step_span(id))),
        )
    }

    /// Ends an act whose time is up.
    #[inline(always)]
    pub(super) fn end_act(&mut self, id: ThreadId, call: ActCall, succeeded: bool) -> Signal {
        self.forest.release(id, call.uses, false);
        self.run_end_handler(id, call, if succeeded { End::Succeeded } else { End::Failed });
        self.machine.world.frames.release(call.frame);
        if let Some(value) = self.forest.hosting.take_value(id) {
            self.forest.returned = value;
        }
        Signal::Step(succeeded)
    }

    #[inline(always)]
    fn run_end_handler(&mut self, id: ThreadId, call: ActCall, end: End) {
        if self.machine.tracer.is_on() {
            self.trace_act_end(id, call, end);
        }
        let act = &self.program().acts[call.act];
        let handler = match end {
            End::Succeeded => act.on_done,
            End::Removed => act.on_abort,
            End::Failed => None,
        };
        if let Some(handler) = handler {
            self.run_handler(id, call, handler);
        }
    }

    #[inline(never)]
    fn run_handler(&mut self, id: ThreadId, call: ActCall, handler: CodeId) {
        let mut value = Value::Nil;
        self.run_in_act(id, call, handler, false, &mut value);
        value.discard();
    }
}
