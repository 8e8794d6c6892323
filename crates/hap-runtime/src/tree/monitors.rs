//! What ends a step from outside: success tests, contexts, timeouts, and the conditions of waits.

use super::outcomes::Signal;
use super::scenes::directing;
use super::thread::Thread;
use super::timers::Timer;
use super::{GoalRole, Level, NodeId, NodeKind, Role, Site, ThreadId, ThreadState, Tree, menus};
use crate::error::Outcome;
use crate::limits::WATCH_WORK;
use crate::trace::{End, Monitor, TraceEvent, TraceId, link};
use crate::value::Value;
use crate::vm::watch_comparisons;
use crate::watches::{Key, WatchId};
use hap_ir::{Annotations, CodeId, Monitors, RecordId, Span, Step, StepKind};
use std::cmp::Ordering;

impl<'a> Tree<'a> {
    /// Runs pure code for a watch, which from then on depends on just what that code read.
    #[inline]
    pub(super) fn watching<T>(&mut self, watch: WatchId, evaluate: impl FnOnce(&mut Self) -> T) -> T {
        if self.machine.tracer.is_on() {
            self.machine.tracer.set_woken_by(self.machine.watches.take_cause(watch));
        }
        let outer = self.machine.watches.begin_evaluation(watch);
        let result = self.purely(evaluate);
        self.machine.watches.end_evaluation(outer);
        result
    }

    /// The same at a site, for the watch's agent. An error is reported unless this is done `quietly`.
    #[inline]
    pub(super) fn evaluate_watch<T>(
        &mut self,
        watch: WatchId,
        site: Site,
        quietly: bool,
        evaluate: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Option<T> {
        self.machine.set_agent(self.machine.watches.agent_of(watch));
        if quietly {
            self.go_to(site);
            return self.watching(watch, evaluate).ok();
        }
        self.attempt(site, |tree| tree.watching(watch, evaluate))
    }

    /// Evaluates a watched condition that only compares its agent's fields with constants.
    #[inline(always)]
    pub(super) fn test_at_a_glance(&mut self, watch: WatchId, condition: CodeId) -> Option<bool> {
        self.tables.shortcuts.comparisons[condition].as_ref().filter(|_| !self.machine.has_ended())?;
        self.machine.set_agent(self.machine.watches.agent_of(watch));
        watch_comparisons(self.tables, self.machine, watch, condition)
    }

    /// Evaluates any watch, and says whether settling would do something about it.
    pub fn would_react(&mut self, watch: WatchId) -> bool {
        match self.forest.role(watch) {
            Role::Removed => false,
            Role::Annotation(_) => self.would_annotation_change(watch),
            Role::Priority | Role::SuppliedPriority => self.would_priority_change(watch),
            Role::Trigger(_) => self.would_trigger_react(watch),
            Role::SuccessTest(_) | Role::Context(_) | Role::Timeout(..) | Role::Wait(_) | Role::Displaced => {
                self.outcome_by(watch, true).is_some()
            }
        }
    }

    /// Starts the monitors of the annotated step that a thread is starting. Returns its outcome if they decide it.
    #[inline(always)]
    pub(super) fn start_monitors(
        &mut self,
        thread: ThreadId,
        step: &Step,
        annotations: &Annotations,
    ) -> Option<bool> {
        let node = self.note_start(thread);
        let Monitors { success_test: None, context: None, timeout: None } = annotations.monitors else {
            return self.start_some_monitors(thread, node, step, annotations);
        };
        None
    }

    #[inline(never)]
    fn start_some_monitors(
        &mut self,
        thread: ThreadId,
        node: NodeId,
        step: &Step,
        annotations: &Annotations,
    ) -> Option<bool> {
        let Monitors { success_test, context, timeout } = annotations.monitors;
        let roles = [
            success_test.map(|_| Role::SuccessTest(Level::Step)),
            context.map(|_| Role::Context(Level::Step)),
        ];
        for role in roles.into_iter().flatten() {
            let watch = self.forest.add_watch(self.machine, node, role);
            if let Some(succeeded) = self.outcome_by(watch, false) {
                let record = self.trace_monitor(watch);
                self.machine.tracer.set_ended_by(record);
                self.clear_bindings(thread, step);
                return Some(succeeded);
            }
        }
        if let Some(timeout) = timeout {
            let site = self.forest.site_of_step(node);
            let Some(ticks) =
                self.attempt(site, |tree| tree.vm().evaluate_count(timeout, "`timeout`", &step.span))
            else {
                return Some(false);
            };
            self.set_timeout(node, Level::Step, self.machine.world.tick().saturating_add(ticks));
        }
        None
    }

    /// Notes when a thread starts its annotated step, and returns that step's node.
    #[inline]
    fn note_start(&mut self, thread: ThreadId) -> NodeId {
        let Thread { top, events_taken, .. } = self.forest.threads[thread];
        self.forest.nodes[top].note_start(self.machine.world.tick(), events_taken);
        top
    }

    pub fn set_timeout(&mut self, node: NodeId, level: Level, deadline: u64) {
        let watch = self.forest.add_watch(self.machine, node, Role::Timeout(level, deadline));
        self.forest.timers.pending += 1;
        if deadline <= self.machine.world.tick() {
            self.machine.watches.mark_dirty(watch);
        } else {
            self.forest.timers.set(self.machine.world.tick(), deadline, Timer::Timeout(watch));
        }
    }

    /// The monitors of a node's step or of its running production, and the span of that step or production.
    #[inline(always)]
    fn monitors_of(&self, node: NodeId, level: Level) -> (Option<&'a Monitors>, Span) {
        let (node, program) = (&self.forest.nodes[node], self.program());
        if level == Level::Production
            && let Some(production) = node.goal().production
        {
            return (Some(&program.productions[production].monitors), program.productions[production].span);
        }
        let step = &program.steps[node.step];
        (step.annotations.as_ref().map(|annotations| &annotations.monitors), step.span)
    }

    /// Evaluates a monitor, and fires it if it is to. Returns whether it did.
    pub fn poll_monitor(&mut self, watch: WatchId) -> bool {
        self.machine.set_agent(self.machine.watches.agent_of(watch));
        let Some(succeeded) = self.outcome_by(watch, false) else { return false };
        match self.forest.role(watch) {
            _ if self.machine.has_ended() => {}
            Role::Wait(thread) => {
                let signal = self.end_watching(thread, watch, succeeded);
                self.carry_up(thread, signal);
            }
            Role::SuccessTest(level) | Role::Context(level) | Role::Timeout(level, _) => {
                let record = self.trace_monitor(watch);
                self.cut_short(self.forest.node_watched_by(watch), level, succeeded, record);
            }
            Role::Displaced => {
                self.fire(self.forest.node_watched_by(watch), Monitor::Displaced, Level::Step, false)
            }
            _ => {}
        }
        true
    }

    /// Evaluates a monitor, and returns the outcome that it brings about, if any. An error is a failure.
    fn outcome_by(&mut self, watch: WatchId, quietly: bool) -> Option<bool> {
        let (level, fires_on) = match self.forest.role(watch) {
            Role::Wait(thread) => return self.test_wait(thread, watch, quietly),
            Role::Timeout(_, deadline) => return (deadline <= self.machine.world.tick()).then_some(false),
            Role::Displaced => return Some(false),
            Role::SuccessTest(level) => (level, true),
            Role::Context(level) => (level, false),
            _ => return None,
        };
        let node = self.forest.node_watched_by(watch);
        let monitors = self.monitors_of(node, level).0?;
        let test = if fires_on { monitors.success_test } else { monitors.context }?;
        if let Some(holds) = self.test_at_a_glance(watch, test) {
            return (holds == fires_on).then_some(holds);
        }
        let site = if level == Level::Step {
            self.forest.site_of_step(node)
        } else {
            self.forest.site_of_production(node)
        };
        match self.evaluate_watch(watch, site, quietly, |tree| tree.vm().holds(test)) {
            Some(holds) => (holds == fires_on).then_some(holds),
            None => Some(false),
        }
    }

    /// Has each step with `fails_if_displaced` at or above a thread fail, when its agent next settles.
    pub(super) fn note_displacement(&mut self, thread: ThreadId) {
        let is_to_fail = |id: &NodeId| {
            let node = &self.forest.nodes[*id];
            let annotations = self.program().steps[node.step].annotations.as_ref();
            matches!(node.kind, NodeKind::Step | NodeKind::Goal(_) | NodeKind::Answered(_))
                && annotations.is_some_and(|annotations| annotations.fails_if_displaced)
                && !self.forest.is_directing(node.parent)
        };
        for node in
            self.forest.nodes_from(self.forest.threads[thread].top).filter(is_to_fail).collect::<Vec<_>>()
        {
            self.as_agent(self.forest.agent_of(node), |tree| {
                tree.forest.add_dirty_watch(tree.machine, node, Role::Displaced)
            });
        }
    }

    /// Carries out `succeed_goal` or `fail_goal`. Of a part, it ends the joint production.
    pub(super) fn end_on_request(&mut self, node: NodeId, succeeded: bool) {
        let level = if self.forest.nodes[node].goal().role == GoalRole::Part {
            Level::Production
        } else {
            Level::Step
        };
        self.fire(node, Monitor::Request, level, succeeded);
    }

    /// Ends a node's step or production for a reason that has no condition of its own.
    pub(super) fn fire(&mut self, node: NodeId, monitor: Monitor, level: Level, succeeded: bool) {
        let (step, is_goal) = (self.forest.nodes[node].step, self.forest.nodes[node].is_goal());
        let cause = if is_goal { self.forest.links.of_goal(node).0 } else { self.forest.record_below(node) };
        let fired = |_: &mut Self| TraceEvent::MonitorFired { monitor, step, clause: None };
        let record = self.trace_because(cause, self.program().steps[step].span, fired);
        self.cut_short(node, level, succeeded, record);
    }

    /// Ends a node's step, or only its production, because of the trace record `by`. A part stands for its joint goal.
    pub(super) fn cut_short(&mut self, node: NodeId, level: Level, succeeded: bool, by: TraceId) {
        let node = self.forest.joint_for(node);
        self.machine.set_agent(self.forest.agent_of(node));
        let (thread, step) = (self.forest.nodes[node].thread, self.forest.nodes[node].step);
        self.machine.tracer.set_ended_by(by);
        directing::end_directed_goal(self, node, if succeeded { End::Succeeded } else { End::Failed });
        self.remove_below(thread, node);
        self.advance_cursor_to_turn_start(thread);
        self.forest.returned.set(Value::Nil);
        let signal = if level == Level::Production {
            self.end_production(thread, succeeded)
        } else if self.forest.nodes[node].is_goal() {
            self.end_goal(node, succeeded)
        } else {
            self.forest.threads[thread].step = step;
            self.clear_bindings(thread, &self.program().steps[step]);
            Signal::Step(succeeded)
        };
        self.machine.tracer.set_ended_by(0);
        self.carry_up(thread, signal);
    }

    /// A wait that did not end by its own condition binds its names to `nil`.
    fn clear_bindings(&mut self, thread: ThreadId, step: &Step) {
        if let StepKind::WaitUntil { binds, .. } | StepKind::WaitFor { binds, .. } = &step.kind {
            self.go_to(self.forest.site_of(thread));
            binds.iter().for_each(|slot| self.vm().set_local(0, *slot, Value::Nil));
        }
    }

    #[inline]
    fn trace_monitor(&mut self, watch: WatchId) -> TraceId {
        if !self.machine.tracer.is_on() {
            return 0;
        }
        let (monitor, level) = match self.forest.role(watch) {
            Role::SuccessTest(level) => (Monitor::SuccessTest, level),
            Role::Context(level) => (Monitor::Context, level),
            Role::Timeout(level, _) => (Monitor::Timeout, level),
            _ => return 0,
        };
        let node = self.forest.node_watched_by(watch);
        let (monitors, around) = self.monitors_of(node, level);
        let monitors = monitors.copied().unwrap_or_default();
        let (expr, clause) = match monitor {
            Monitor::Timeout => (monitors.timeout, None),
            _ => {
                let test = if monitor == Monitor::Context { monitors.context } else { monitors.success_test };
                (test.map(hap_ir::Expr::Code), self.machine.tracer.take_furthest_clause())
            }
        };
        let (step, span) =
            (self.forest.nodes[node].step, expr.map_or(around, |expr| self.tables.span_of(expr, around)));
        self.trace_because(self.forest.record_below(node), span, |_| TraceEvent::MonitorFired {
            monitor,
            step,
            clause,
        })
    }

    /// Forest order, and on one step: success test, context, the wait's own condition, timeout, displacement.
    pub fn monitor_order(&self, a: WatchId, b: WatchId) -> Ordering {
        let key = |watch: WatchId| {
            let (role, node) = (self.forest.role(watch), self.forest.node_watched_by(watch));
            let thread = if let Role::Wait(thread) = role { thread } else { self.forest.nodes[node].thread };
            let rank = match role {
                Role::SuccessTest(Level::Step) => 0,
                Role::Context(Level::Step) => 1,
                Role::Wait(_)
                    if self.program().steps[self.forest.threads[thread].step].annotations.is_some() =>
                {
                    2
                }
                Role::Timeout(Level::Step, _) => 3,
                Role::SuccessTest(Level::Production) => 4,
                Role::Context(Level::Production) => 5,
                Role::Timeout(Level::Production, _) => 6,
                Role::Displaced => 7,
                // A wait with no annotations has no node, so it is inside all of that of its `node`.
                _ => 8,
            };
            (thread, (self.forest.nodes.get(node).map(|node| node.depth), rank))
        };
        let (a, b) = (key(a), key(b));
        self.forest.forest_order(a.0, b.0).then(a.1.cmp(&b.1))
    }

    // `wait until` and `wait for`.

    pub(super) fn start_watching(&mut self, thread: ThreadId) -> Signal {
        let watch = self.watch_wait(thread, self.forest.threads[thread].cursor);
        self.machine.tracer.begin_condition();
        if let Some(succeeded) = self.test_wait(thread, watch, false) {
            return self.end_watching(thread, watch, succeeded);
        }
        self.trace_waiting(thread);
        Signal::Stop
    }

    /// Makes a thread watch the condition of its wait. A `wait for` tests the events from the moment `untested` on.
    pub fn watch_wait(&mut self, id: ThreadId, untested: u64) -> WatchId {
        let watch = self.forest.add_watch(self.machine, self.forest.threads[id].top, Role::Wait(id));
        let thread = &mut self.forest.threads[id];
        thread.state = match self.tables.program.steps[thread.step].kind {
            StepKind::WaitFor { .. } => ThreadState::WaitingFor { watch, untested },
            _ => ThreadState::WaitingUntil(watch),
        };
        watch
    }

    fn test_wait(&mut self, thread: ThreadId, watch: WatchId, quietly: bool) -> Option<bool> {
        match self.program().steps[self.forest.threads[thread].step].kind {
            StepKind::WaitFor { event, condition, .. } => {
                self.test_events(thread, watch, event, condition, quietly)
            }
            StepKind::Choose(_) => menus::test(self, thread, quietly),
            StepKind::WaitUntil { condition, .. }
                if let Some(holds) = self.test_at_a_glance(watch, condition) =>
            {
                holds.then_some(true)
            }
            StepKind::WaitUntil { condition, .. } => self
                .evaluate_watch(watch, self.forest.site_of(thread), quietly, |tree| {
                    tree.vm().holds(condition)
                })
                .map_or(Some(false), |holds| holds.then_some(true)),
            _ => None,
        }
    }

    /// Tests the events that a `wait for` has not yet seen, and takes the first that matches. Done `quietly`, it only
    /// looks for one of the right kind.
    fn test_events(
        &mut self,
        thread: ThreadId,
        watch: WatchId,
        kind: RecordId,
        condition: Option<CodeId>,
        quietly: bool,
    ) -> Option<bool> {
        let Thread { agent, state: ThreadState::WaitingFor { untested, .. }, .. } =
            self.forest.threads[thread]
        else {
            return None;
        };
        let (site, span) = (self.forest.site_of(thread), self.step_span(thread));
        let mut index = self.forest.extras_mut(agent).mailbox.index_of(untested);
        while let Some((moment, letter)) = self.forest.extras_mut(agent).mailbox.history.get(index) {
            index += 1;
            if letter.event.kind != kind {
                continue;
            }
            if quietly {
                return Some(true);
            }
            let (moment, letter) = (*moment, letter.clone());
            let matches = self.attempt(site, |tree| {
                tree.machine.meter.spend(WATCH_WORK).map_err(|fault| fault.at(span))?;
                condition.map_or(Ok(true), |test| {
                    tree.vm().purely(|vm| vm.holds_for(test, Value::Record(letter.event.clone())))
                })
            });
            if matches == Some(true) {
                self.take_event(thread, moment);
                self.trace(thread, span, |tree| TraceEvent::Took {
                    event: tree.printer().event(&letter.event),
                    emitted: link(letter.cause),
                });
            }
            if matches != Some(false) {
                return Some(matches.is_some());
            }
        }
        self.forest.threads[thread].state = ThreadState::WaitingFor { watch, untested: self.forest.moment };
        self.machine.watches.forget_reads(watch);
        self.machine.watches.subscribe(watch, Key::event(agent, kind));
        None
    }

    fn end_watching(&mut self, thread: ThreadId, watch: WatchId, succeeded: bool) -> Signal {
        if let ThreadState::AtMenu { .. } = self.forest.threads[thread].state {
            return menus::end(self, thread, succeeded);
        }
        self.forest.remove_watch(self.machine, watch);
        self.forest.threads[thread].state = ThreadState::Idle;
        let id = self.forest.threads[thread].step;
        let step = &self.program().steps[id];
        if !succeeded {
            self.clear_bindings(thread, step);
        } else if let StepKind::WaitUntil { condition, .. } = step.kind {
            self.trace(thread, self.program().codes[condition].span, |tree| TraceEvent::MonitorFired {
                monitor: Monitor::Until,
                step: id,
                clause: tree.machine.tracer.take_furthest_clause(),
            });
        } else {
            // Taking the event has moved the cursor.
            return Signal::Step(true);
        }
        self.advance_cursor_to_turn_start(thread);
        Signal::Step(succeeded)
    }
}
