//! Acts: claiming resources, being displaced, being performed, and ending.

use super::outcomes::Signal;
use super::{Doing, Thread};
use crate::arena::{EntityId, FrameId, NodeId, ThreadId};
use crate::error::Outcome;
use crate::host::ActTicket;
use crate::link::Reflected;
use crate::state::{At, Run, State};
use crate::trace::{End, What};

use hap_ir::{Act, ActId, CodeId, Exit};

impl Run<'_> {
    #[inline]
    pub(super) fn start_act(&mut self, id: ThreadId, act: ActId, frame: FrameId) -> Signal {
        let thread = &mut self.state.threads[id];
        (thread.act, thread.act_frame) = (act, frame);
        let planned = self.linked.act_plans[act].uses;
        let Some(uses) = planned.or_else(|| self.attempt(self.state.at_act(id), |run| run.resources(act)))
        else {
            self.forget_act(id);
            return Signal::Step(false);
        };
        self.state.threads[id].uses = uses;
        self.claim(id)
    }

    /// The resources that an act uses, with its frame as the current one.
    pub fn resources(&mut self, id: ActId) -> Outcome<u64> {
        let act = &self.program.acts[id];
        match (self.linked.act_plans[id].uses, act.uses) {
            (None, Some(uses)) => {
                self.evaluate(uses)?.as_resources().map_err(|fault| fault.at(self.span_of(uses, &act.span)))
            }
            (planned, _) => Ok(planned.unwrap_or_default()),
        }
    }

    #[inline(always)]
    pub(super) fn claim(&mut self, id: ThreadId) -> Signal {
        if self.state.entities[self.agent].holders.is_some() && !self.make_room(id) {
            return Signal::Stop;
        }
        self.state.hold(id);
        self.state.threads[id].until = self.state.agenda.claims.len() as u64;
        self.state.agenda.claims.push(id);
        self.state.pause(id, Doing::Claimed)
    }

    /// Displaces the acts that are in the way, or else makes this one wait.
    #[inline(never)]
    fn make_room(&mut self, id: ThreadId) -> bool {
        if let Some(holder) = self.state.blocker_of(id) {
            self.trace(id, self.step_span(id), |run| What::ActBlocked {
                act: run.act_call(id),
                priority: run.state.priority_of(id),
                holder: run.act_call(holder),
                holder_priority: run.state.priority_of(holder),
            });
            self.state.block(id);
            return false;
        }
        let mut displaced: Vec<ThreadId> = self.state.holders_against(id).collect();
        displaced.sort_by(|a, b| self.state.forest_order(*a, *b));
        let goal = self.state.goals_from(self.state.threads[id].top).next().unwrap_or_default();
        displaced.into_iter().for_each(|holder| self.displace(holder, id, goal));
        true
    }

    /// Sends an act back to waiting, for the sake of a `rival` goal, and of another thread's act if there is one.
    pub(super) fn displace(&mut self, id: ThreadId, by: ThreadId, rival: NodeId) {
        let doing = self.state.threads[id].doing;
        let performed = doing.is_performed();
        let what = |run: &mut Self| What::ActDisplaced {
            act: run.act_call(id),
            performed,
            by: by.is_some().then(|| run.act_call(by)),
        };
        let record = self.trace(id, self.step_span(id), what);
        let goal = self.state.goals_from(self.state.threads[id].top).next().unwrap_or_default();
        let outer = self.state.tracer.blame(record);
        let is_handed_over =
            self.state.threads.get(by).is_some_and(|by| self.state.threads[id].uses & !by.uses == 0);
        self.let_go(id, is_handed_over);
        self.state.tracer.blame(outer);
        self.state.block(id);
        if performed && self.is_heard(Reflected::ActDisplaced, goal, 0) {
            let rival = self.goal_value(rival);
            self.raise(Reflected::ActDisplaced, goal, [rival], record);
        }
    }

    /// Makes a thread give up its claim or its wait for one. An act that is being performed aborts. Resources that
    /// are handed straight to a more urgent act wake none that wait for them.
    pub(super) fn let_go(&mut self, id: ThreadId, is_handed_over: bool) {
        let thread = &mut self.state.threads[id];
        let (doing, until) = (std::mem::replace(&mut thread.doing, Doing::Nothing), thread.until);
        thread.is_due = false;
        match doing {
            Doing::Blocked => self.state.unblock(id),
            Doing::Claimed => self.state.release(id, is_handed_over),
            _ if doing.is_performed() => {
                self.state.timers.pending -= 1;
                self.state.release(id, is_handed_over);
                if doing == Doing::Hosted {
                    self.state.hosted.remove(&ActTicket(until));
                    self.host.abort_act(ActTicket(until));
                }
                let end = if matches!(doing, Doing::Failing | Doing::HostFailed) {
                    End::Failed
                } else {
                    End::Removed
                };
                self.tell_act_ended(id, end);
            }
            _ => {}
        }
    }

    #[inline(always)]
    pub(super) fn forget_act(&mut self, id: ThreadId) {
        let frame = std::mem::take(&mut self.state.threads[id].act_frame);
        self.state.release_frame(frame);
    }

    /// The last part of a turn.
    #[inline]
    pub fn perform_claims(&mut self) {
        self.state.agenda.performing = true;
        let mut index = 0;
        while let Some(&id) = self.state.agenda.claims.get(index) {
            let thread = &self.state.threads[id];
            if thread.doing == Doing::Claimed && thread.until == index as u64 && !self.has_ended() {
                self.perform(id);
                if !self.state.doomed.is_empty() {
                    self.carry_out_requests();
                }
            }
            index += 1;
        }
        self.state.agenda.claims.clear();
        self.state.agenda.performing = false;
    }

    #[inline(always)]
    fn perform(&mut self, id: ThreadId) {
        self.state.threads[id].place = self.state.delivered(self.agent);
        match self.linked.act_plans[self.state.threads[id].act].idle_ticks {
            Some(ticks) if !self.state.tracer.on => {
                self.state.sleep_until(id, Doing::Performing, self.state.tick.saturating_add(ticks));
            }
            _ => self.perform_in_full(id),
        }
    }

    #[inline(never)]
    fn perform_in_full(&mut self, id: ThreadId) {
        let act = &self.program.acts[self.state.threads[id].act];
        let (at, tick) = (self.state.at_act(id), self.state.tick);
        let duration = act
            .duration
            .map_or(Some(1), |ticks| self.attempt(at, |run| run.count(ticks, "`duration`", &act.span)));
        let is_hosted = act.is_extern && duration.is_some() && self.hand_to_host(id, act);
        if self.state.tracer.on {
            self.trace_performance(id, duration.filter(|_| !is_hosted).map(|ticks| ticks.max(1)));
        }
        if is_hosted {
            return;
        }
        match duration.filter(|_| act.body.is_none_or(|body| self.run_in_act(id, body))) {
            Some(ticks) => self.state.sleep_until(id, Doing::Performing, tick.saturating_add(ticks.max(1))),
            None => self.state.sleep_until(id, Doing::Failing, tick + 1),
        }
    }

    fn hand_to_host(&mut self, id: ThreadId, act: &Act) -> bool {
        let ticket = ActTicket(self.state.tickets + 1);
        let (me, arguments) =
            (self.me(), &self.state.locals(self.state.threads[id].act_frame)[..act.parameters.len()]);
        if !self.host.begin_act(ticket, me, self.program.name(act.name), arguments) {
            return false;
        }
        self.state.tickets += 1;
        self.state.timers.pending += 1;
        self.state.hosted.insert(ticket, id);
        let thread = &mut self.state.threads[id];
        (thread.doing, thread.until) = (Doing::Hosted, ticket.0);
        true
    }

    pub fn finish_extern_act(&mut self, ticket: ActTicket, succeeded: bool) -> bool {
        let Some(id) = self.state.hosted.remove(&ticket) else { return false };
        self.state.timers.pending -= 1;
        self.state.sleep_until(
            id,
            if succeeded { Doing::HostSucceeded } else { Doing::HostFailed },
            self.state.tick + 1,
        );
        true
    }

    /// Runs an act's body or one of its handlers. False if it failed.
    #[inline(never)]
    fn run_in_act(&mut self, id: ThreadId, code: CodeId) -> bool {
        let outer = self.state.tracer.enter_act(id);
        let ran = self.attempt(self.state.at_act(id), |run| run.run_code(code)).is_some();
        self.state.tracer.leave(outer);
        self.exit.take() != Some(Exit::Fail) && ran
    }

    /// Ends an act whose time is up.
    #[inline(always)]
    pub(super) fn end_act(&mut self, id: ThreadId, doing: Doing) -> Signal {
        let succeeded = matches!(doing, Doing::Performing | Doing::HostSucceeded);
        self.state.release(id, false);
        self.tell_act_ended(id, if succeeded { End::Succeeded } else { End::Failed });
        self.forget_act(id);
        Signal::Step(succeeded)
    }

    #[inline(always)]
    fn tell_act_ended(&mut self, id: ThreadId, end: End) {
        if self.state.tracer.on {
            self.trace_act_end(id, end);
        }
        let act = &self.program.acts[self.state.threads[id].act];
        let handler = match end {
            End::Succeeded => act.on_done,
            End::Removed => act.on_abort,
            End::Failed => None,
        };
        if let Some(handler) = handler {
            self.run_in_act(id, handler);
        }
    }
}

impl State {
    #[inline]
    pub fn at_act(&self, id: ThreadId) -> At {
        At { frame: self.threads[id].act_frame, ..self.at(id) }
    }

    fn holders_against(&self, id: ThreadId) -> impl Iterator<Item = ThreadId> {
        let Thread { agent, uses, .. } = self.threads[id];
        let some = |id: ThreadId| id.is_some().then_some(id);
        std::iter::successors(some(self.entities[agent].holders), move |holder| {
            some(self.threads[*holder].next_holder)
        })
        .filter(move |holder| self.threads[*holder].uses & uses != 0)
    }

    /// An act that keeps a thread from claiming.
    pub fn blocker_of(&self, id: ThreadId) -> Option<ThreadId> {
        let priority = self.priority_of(id);
        self.holders_against(id).find(|holder| self.priority_of(*holder) >= priority)
    }

    #[inline]
    pub fn hold(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        if thread.uses != 0 {
            thread.next_holder = std::mem::replace(&mut self.entities[thread.agent].holders, id);
        }
    }

    #[inline(always)]
    fn release(&mut self, id: ThreadId, is_handed_over: bool) {
        let Thread { agent, uses, next_holder, .. } = self.threads[id];
        if uses == 0 {
            return;
        }
        let mut link = self.entities[agent].holders;
        if link == id {
            self.entities[agent].holders = next_holder;
        } else {
            while self.threads[link].next_holder != id {
                link = self.threads[link].next_holder;
            }
            self.threads[link].next_holder = next_holder;
        }
        if !is_handed_over {
            self.wake_blocked(agent);
        }
    }

    pub fn block(&mut self, id: ThreadId) {
        let thread = &mut self.threads[id];
        let blocked = &mut self.entities[thread.agent].rare().blocked;
        (thread.doing, thread.until) = (Doing::Blocked, blocked.len() as u64);
        blocked.push(id);
    }

    fn unblock(&mut self, id: ThreadId) {
        let Thread { agent, until, .. } = self.threads[id];
        let blocked = &mut self.entities[agent].rare().blocked;
        blocked.swap_remove(until as usize);
        if let Some(moved) = blocked.get(until as usize) {
            self.threads[*moved].until = until;
        }
    }

    /// Readies the waiting acts that could now claim. Each is tested again when its turn to run comes.
    #[inline(always)]
    pub fn wake_blocked(&mut self, agent: EntityId) {
        if let Some(count @ 1..) = self.entities[agent].rare.as_ref().map(|rare| rare.blocked.len()) {
            self.wake_some_blocked(agent, count);
        }
    }

    #[inline(never)]
    fn wake_some_blocked(&mut self, agent: EntityId, count: usize) {
        let mut woken = Vec::new();
        for index in (0..count).rev() {
            let id = self.entities[agent].rare().blocked[index];
            if self.blocker_of(id).is_none() && !self.standing(self.threads[id].top).1 {
                self.unblock(id);
                woken.push(id);
            }
        }
        let was_batching = self.start_batch();
        woken.into_iter().rev().for_each(|id| self.make_ready(id, Doing::Claiming));
        self.end_batch(was_batching);
    }
}
