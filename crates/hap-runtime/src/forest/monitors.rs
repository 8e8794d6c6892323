//! What ends a step from outside: success tests, contexts, timeouts, and the conditions of waits.

use super::outcomes::Signal;
use super::{Doing, Thread};
use crate::arena::{NodeId, ThreadId, WatchId};
use crate::error::Outcome;
use crate::limits::WATCH_WORK;
use crate::state::{At, Run, State};
use crate::timers::Timer;
use crate::trace::{Monitor, What};
use crate::value::Value;
use crate::watches::{Key, Role};
use hap_ir::{Annotations, CodeId, Monitors, Span, Step, StepKind};
use std::cmp::Ordering;

impl Run<'_> {
    /// Evaluates a watch. An error is reported, unless this is only a look at whether the story is quiet.
    #[inline]
    pub(super) fn test_watch<T>(
        &mut self,
        id: WatchId,
        at: At,
        quietly: bool,
        test: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Option<T> {
        if quietly {
            self.at = at;
            return self.watching(id, test).ok();
        }
        self.attempt(at, |run| run.watching(id, test))
    }

    /// Starts the monitors of the annotated step that a thread is starting. Gives its outcome if they decide it.
    pub(super) fn start_monitors(
        &mut self,
        thread: ThreadId,
        step: &Step,
        annotations: &Annotations,
    ) -> Option<bool> {
        let Thread { top: node, taken, .. } = self.state.threads[thread];
        (self.state.nodes[node].since, self.state.nodes[node].taken) = (self.state.tick, taken);
        let Monitors { success_test, context, timeout } = annotations.monitors;
        for (role, _) in [(Role::SuccessTest, success_test), (Role::Context, context)]
            .iter()
            .filter(|(_, test)| test.is_some())
        {
            let watch = self.state.add_watch(self.agent, node, *role);
            if let Some(succeeded) = self.outcome_by(watch, false) {
                let record = self.trace_monitor(watch);
                self.state.tracer.blame(record);
                self.clear_bindings(thread, step);
                return Some(succeeded);
            }
        }
        if let Some(timeout) = timeout {
            let Some(ticks) =
                self.attempt(self.state.at_step_of(node), |run| run.count(timeout, "`timeout`", &step.span))
            else {
                return Some(false);
            };
            self.set_timeout(node, Role::Timeout, self.state.tick.saturating_add(ticks));
        }
        None
    }

    pub fn set_timeout(&mut self, node: NodeId, role: Role, deadline: u64) {
        let watch = self.state.add_watch(self.agent, node, role);
        self.state.watches[watch].tick = deadline;
        self.state.timers.pending += 1;
        if deadline <= self.state.tick {
            self.state.mark_dirty(watch);
        } else {
            self.state.set_timer(deadline, Timer::Timeout(watch));
        }
    }

    /// The monitors that a watch is one of, and the span of their step or production.
    fn monitors_of(&self, id: WatchId) -> (Monitors, Span) {
        let watch = &self.state.watches[id];
        if matches!(watch.role, Role::SuccessTest | Role::Context | Role::Timeout) {
            let step = &self.program.steps[self.state.nodes[watch.node].step];
            return (
                step.annotations.as_ref().map(|annotations| annotations.monitors).unwrap_or_default(),
                step.span,
            );
        }
        let step = self.program.steps[self.state.nodes[watch.node].step].span;
        let production =
            self.state.production_of(watch.node).map(|production| &self.program.productions[production]);
        production.map_or((Monitors::default(), step), |production| (production.monitors, production.span))
    }

    /// Evaluates a monitor, and gives the outcome that it brings about, if any. An error is a failure.
    pub(super) fn outcome_by(&mut self, id: WatchId, quietly: bool) -> Option<bool> {
        let watch = &self.state.watches[id];
        let (at, fires_on) = match watch.role {
            Role::Wait(thread) => return self.test_wait(thread, quietly),
            Role::Timeout | Role::ProductionTimeout => {
                return (watch.tick <= self.state.tick).then_some(false);
            }
            Role::SuccessTest | Role::Context => {
                (self.state.at_step_of(watch.node), watch.role == Role::SuccessTest)
            }
            _ => (self.state.at_production_of(watch.node), watch.role == Role::ProductionSuccessTest),
        };
        let monitors = self.monitors_of(id).0;
        let test = if fires_on { monitors.success_test } else { monitors.context }?;
        match self.test_watch(id, at, quietly, |run| run.holds(test)) {
            Some(holds) => (holds == fires_on).then_some(holds),
            None => Some(false),
        }
    }

    pub(super) fn fire(&mut self, id: WatchId, succeeded: bool) {
        let (role, node) = (self.state.watches[id].role, self.state.watches[id].node);
        if let Role::Wait(thread) = role {
            let signal = self.end_watching(thread, succeeded);
            return self.carry_up(thread, signal);
        }
        let record = self.trace_monitor(id);
        self.cut_short(
            node,
            succeeded,
            !matches!(role, Role::SuccessTest | Role::Context | Role::Timeout),
            record,
        );
    }

    /// Ends a node's step, or only its production, because of the trace record `by`.
    pub(super) fn cut_short(&mut self, node: NodeId, succeeded: bool, only_production: bool, by: u64) {
        let (thread, step) = (self.state.nodes[node].thread, self.state.nodes[node].step);
        self.state.tracer.blame(by);
        self.remove_below(thread, node);
        self.state.catch_up(thread);
        self.returned = Value::Nil;
        let signal = if only_production {
            self.end_production(thread, succeeded)
        } else if self.state.nodes[node].is_goal() {
            self.end_goal(node, succeeded)
        } else {
            self.state.threads[thread].step = step;
            self.clear_bindings(thread, &self.program.steps[step]);
            Signal::Step(succeeded)
        };
        self.state.tracer.blame(0);
        self.carry_up(thread, signal);
    }

    fn clear_bindings(&mut self, thread: ThreadId, step: &Step) {
        if let StepKind::WaitUntil { binds, .. } | StepKind::WaitFor { binds, .. } = &step.kind {
            self.at = self.state.at(thread);
            binds.iter().for_each(|slot| self.set_local(0, *slot, Value::Nil));
        }
    }

    #[inline]
    fn trace_monitor(&mut self, id: WatchId) -> u64 {
        if !self.state.tracer.on {
            return 0;
        }
        let (role, node) = (self.state.watches[id].role, self.state.watches[id].node);
        let (monitors, around) = self.monitors_of(id);
        let of_code = |code: Option<CodeId>| code.map_or(around, |code| self.program.codes[code].span);
        let (monitor, span) = match role {
            Role::SuccessTest | Role::ProductionSuccessTest => {
                (Monitor::SuccessTest, of_code(monitors.success_test))
            }
            Role::Context | Role::ProductionContext => (Monitor::Context, of_code(monitors.context)),
            _ => {
                (Monitor::Timeout, monitors.timeout.map_or(around, |timeout| self.span_of(timeout, &around)))
            }
        };
        let clause = if monitor == Monitor::Timeout { None } else { self.state.tracer.clause() };
        let step = self.state.nodes[node].step;
        self.trace_because(self.context_of(node), span, |_| What::MonitorFired { monitor, step, clause })
    }

    pub(super) fn start_waiting(&mut self, thread: ThreadId, doing: Doing) -> Signal {
        let step = self.state.threads[thread].step;
        let clause = |run: &mut Self| if doing == Doing::Watching { run.state.tracer.clause() } else { None };
        self.trace(thread, self.step_span(thread), |run| What::Waiting { step, clause: clause(run) });
        self.state.pause(thread, doing)
    }

    /// Ends a wait that took no event.
    #[inline]
    pub(super) fn end_wait(&mut self, thread: ThreadId) -> Signal {
        self.state.catch_up(thread);
        Signal::Step(true)
    }

    pub(super) fn start_watching(&mut self, id: ThreadId) -> Signal {
        let is_for_event =
            matches!(self.program.steps[self.state.threads[id].step].kind, StepKind::WaitFor { .. });
        let next_event = if is_for_event { self.state.threads[id].place } else { u64::MAX };
        self.state.watch_wait(id, next_event);
        self.state.tracer.forget_clause();
        match self.test_wait(id, false) {
            Some(succeeded) => self.end_watching(id, succeeded),
            None => self.start_waiting(id, Doing::Watching),
        }
    }

    fn test_wait(&mut self, thread: ThreadId, quietly: bool) -> Option<bool> {
        let (at, Thread { watch, step, .. }) = (self.state.at(thread), &self.state.threads[thread]);
        let (watch, step) = (*watch, &self.program.steps[*step]);
        let (event, condition) = match step.kind {
            StepKind::WaitFor { event, condition, .. } => (event, condition),
            StepKind::WaitUntil { condition, .. } => {
                return self
                    .test_watch(watch, at, quietly, |run| run.holds(condition))
                    .map_or(Some(false), |holds| holds.then_some(true));
            }
            _ => return None,
        };
        loop {
            let mailbox = &self.state.entities[self.agent].rare().mailbox;
            let place = self.state.threads[thread].until.max(mailbox.forgotten);
            let Some(letter) = mailbox.history.get((place - mailbox.forgotten) as usize) else { break };
            if quietly {
                return (letter.event.kind == event).then_some(true);
            }
            let letter = (letter.event.kind == event).then(|| letter.clone());
            self.state.threads[thread].until = place + 1;
            let Some(letter) = letter else { continue };
            let matches = self.attempt(at, |run| {
                run.spend(WATCH_WORK).map_err(|fault| fault.at(step.span))?;
                condition.map_or(Ok(true), |test| {
                    run.purely(|run| run.holds_for(test, Value::Record(letter.event.clone())))
                })
            });
            if matches == Some(true) {
                self.state.take_event(thread, place + 1);
                let emitted = (letter.cause != 0).then_some(letter.cause);
                self.trace(thread, step.span, |run| What::Took {
                    event: run.event_call(&letter.event),
                    emitted,
                });
            }
            if matches != Some(false) {
                return Some(matches.is_some());
            }
        }
        self.state.forget_reads(watch);
        self.state.subscribe(watch, Key::event(self.agent, event));
        None
    }

    fn end_watching(&mut self, thread: ThreadId, succeeded: bool) -> Signal {
        self.state.stop_watching(thread);
        let id = self.state.threads[thread].step;
        let step = &self.program.steps[id];
        match step.kind {
            _ if !succeeded => {
                self.clear_bindings(thread, step);
                self.state.catch_up(thread);
            }
            StepKind::WaitUntil { condition, .. } => {
                let fired = |run: &mut Self| What::MonitorFired {
                    monitor: Monitor::Until,
                    step: id,
                    clause: run.state.tracer.clause(),
                };
                self.trace(thread, self.program.codes[condition].span, fired);
                self.state.catch_up(thread);
            }
            _ => {}
        }
        Signal::Step(succeeded)
    }

    /// Forest order, and on one node: success test, context, the wait's own condition, timeout.
    pub(super) fn monitor_order(&self, a: WatchId, b: WatchId) -> Ordering {
        let key = |id: WatchId| {
            let watch = &self.state.watches[id];
            let node = self.state.nodes.get(watch.node);
            let rank = match watch.role {
                Role::SuccessTest => 0,
                Role::Context => 1,
                Role::Wait(thread)
                    if self.program.steps[self.state.threads[thread].step].annotations.is_some() =>
                {
                    2
                }
                Role::Timeout => 3,
                Role::ProductionSuccessTest => 4,
                Role::ProductionContext => 5,
                Role::ProductionTimeout => 6,
                _ => 7,
            };
            let thread = if let Role::Wait(thread) = watch.role {
                thread
            } else {
                self.state.nodes[watch.node].thread
            };
            (thread, node.map(|node| node.depth), rank)
        };
        let (a, b) = (key(a), key(b));
        self.state.forest_order(a.0, b.0).then((a.1, a.2).cmp(&(b.1, b.2)))
    }
}

impl State {
    /// Makes a thread watch its wait's condition. A `wait for` tests the events from `next_event` on.
    pub fn watch_wait(&mut self, id: ThreadId, next_event: u64) -> WatchId {
        let watch = self.add_watch(self.threads[id].agent, self.threads[id].top, Role::Wait(id));
        let thread = &mut self.threads[id];
        (thread.watch, thread.until, thread.doing) = (watch, next_event, Doing::Watching);
        watch
    }

    pub(super) fn stop_watching(&mut self, id: ThreadId) {
        let watch = std::mem::take(&mut self.threads[id].watch);
        self.threads[id].doing = Doing::Nothing;
        self.drop_watch(watch);
    }
}
