//! Trace records of what threads and goals do, each linked to its cause. None of this can change the story.

use super::{ActCall, Forest, NodeId, NodeKind, ThreadId, Tree};
use crate::arena::ArenaId;
use crate::trace::{Call, Considered, End, TraceEvent, TraceId};
use crate::vm::Printer;
use hap_ir::{ProductionId, Span};

/// The records that later ones name as their cause. The tables stay empty in a story that is not traced.
#[derive(Clone, Default)]
pub(super) struct TraceLinks {
    /// By node: a goal's `GoalStarted` and its last `Chose`.
    goals: Vec<(TraceId, TraceId)>,
    /// By thread: what started it, and its last `ActPerformed`.
    threads: Vec<(TraceId, TraceId)>,
    pub coverage: Coverage,
}

/// Which productions and demons have started. They are numbered in one series, the productions first.
#[derive(Clone, Default)]
pub(super) struct Coverage {
    /// Empty unless a tool has asked.
    has_started: Vec<bool>,
    new: Vec<usize>,
}

impl Coverage {
    #[inline(always)]
    pub fn note(&mut self, number: usize) {
        if let Some(has_started @ false) = self.has_started.get_mut(number) {
            std::hint::cold_path();
            *has_started = true;
            self.new.push(number);
        }
    }
}

impl TraceLinks {
    #[inline]
    pub fn of_goal(&self, goal: NodeId) -> (TraceId, TraceId) {
        self.goals.get(goal.index()).copied().unwrap_or_default()
    }

    pub fn of_thread(&self, thread: ThreadId) -> (TraceId, TraceId) {
        self.threads.get(thread.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn set_goal(&mut self, goal: NodeId, start: TraceId, choice: TraceId) {
        set(&mut self.goals, goal.index(), (start, choice));
    }

    pub fn set_thread(&mut self, thread: ThreadId, start: TraceId, act: TraceId) {
        set(&mut self.threads, thread.index(), (start, act));
    }

    #[inline]
    pub fn forget_thread(&mut self, thread: ThreadId) {
        self.set_thread(thread, 0, 0);
    }
}

#[inline]
fn set(table: &mut Vec<(TraceId, TraceId)>, index: usize, links: (TraceId, TraceId)) {
    if index >= table.len() && links != (0, 0) {
        table.resize(index + 1, (0, 0));
    }
    if let Some(entry) = table.get_mut(index) {
        *entry = links;
    }
}

impl Forest {
    /// From now on, notes which of so many productions and demons start.
    pub fn begin_coverage(&mut self, count: usize) {
        self.links.coverage.has_started.resize(count, false);
    }

    /// Those that have started for the first time since the last call.
    pub fn take_covered(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.links.coverage.new)
    }

    /// The record that a thread's step happens within.
    pub fn record_around_step(&self, thread: ThreadId) -> TraceId {
        self.record_around(thread, self.threads[thread].top)
    }

    /// The record that what happens below a node happens within.
    pub(super) fn record_below(&self, node: NodeId) -> TraceId {
        self.nodes.get(node).map_or(0, |found| self.record_around(found.thread, node))
    }

    /// The record of the nearest goal or answered menu from `node` up, or else of whatever started the thread.
    pub(super) fn record_around(&self, mut thread: ThreadId, mut node: NodeId) -> TraceId {
        loop {
            if node == self.threads[thread].owner {
                if !self.threads[thread].origin.continues_its_parent() {
                    return self.links.of_thread(thread).0;
                }
                thread = self.nodes[node].thread;
            }
            match self.nodes[node].kind {
                NodeKind::Goal(_) => {
                    let (start, choice) = self.links.of_goal(node);
                    return start.max(choice);
                }
                NodeKind::Answered(record) => return record,
                _ => node = self.nodes[node].parent,
            }
        }
    }
}

impl Tree<'_> {
    /// Records something that a thread does, if the story is traced. Returns the record's id.
    #[inline(always)]
    pub(super) fn trace(
        &mut self,
        thread: ThreadId,
        span: Span,
        event: impl FnOnce(&mut Self) -> TraceEvent,
    ) -> TraceId {
        if self.machine.tracer.is_on() {
            self.trace_because(self.forest.record_around_step(thread), span, event)
        } else {
            0
        }
    }

    #[inline(always)]
    pub(super) fn trace_because(
        &mut self,
        cause: TraceId,
        span: Span,
        event: impl FnOnce(&mut Self) -> TraceEvent,
    ) -> TraceId {
        if !self.machine.tracer.is_on() {
            return 0;
        }
        let event = event(self);
        self.machine.record(self.tables, cause, Some(span), event)
    }

    #[inline(always)]
    pub(super) fn trace_about_goal(
        &mut self,
        node: NodeId,
        event: impl FnOnce(&mut Self, Call) -> TraceEvent,
    ) -> TraceId {
        if !self.machine.tracer.is_on() {
            return 0;
        }
        let (span, goal) =
            (self.program().steps[self.forest.nodes[node].step].span, self.describe_goal(node));
        self.trace_because(self.forest.links.of_goal(node).0, span, |tree| event(tree, goal))
    }

    #[cold]
    pub(super) fn trace_goal_start(&mut self, thread: ThreadId, node: NodeId) {
        let event = TraceEvent::GoalStarted {
            goal: self.describe_goal(node),
            priority: self.forest.nodes[node].priority,
        };
        let cause = self.forest.record_around(thread, self.forest.nodes[node].parent);
        let record =
            self.trace_because(cause, self.program().steps[self.forest.nodes[node].step].span, |_| event);
        self.forest.links.set_goal(node, record, 0);
    }

    #[cold]
    pub(super) fn trace_choice(
        &mut self,
        node: NodeId,
        chosen: Option<ProductionId>,
        considered: Vec<Considered>,
    ) {
        let record = self.trace_about_goal(node, |_, goal| TraceEvent::Chose { goal, chosen, considered });
        self.forest.links.set_goal(node, self.forest.links.of_goal(node).0, record);
    }

    #[inline(always)]
    pub(super) fn trace_waiting(&mut self, thread: ThreadId) {
        if self.machine.tracer.is_on() {
            let (step, has_condition) =
                (self.forest.threads[thread].step, self.forest.threads[thread].state.watch().is_some());
            let clause = if has_condition { self.machine.tracer.take_furthest_clause() } else { None };
            self.trace(thread, self.step_span(thread), |_| TraceEvent::Waiting { step, clause });
        }
    }

    #[cold]
    pub(super) fn trace_performance(&mut self, thread: ThreadId, call: ActCall, duration: Option<u64>) {
        let event = TraceEvent::ActPerformed {
            act: self.describe_act(call),
            priority: self.forest.priority_of(thread),
            duration,
        };
        let record = self.trace(thread, self.step_span(thread), |_| event);
        self.forest.links.set_thread(thread, self.forest.links.of_thread(thread).0, record);
    }

    #[cold]
    pub(super) fn trace_act_end(&mut self, thread: ThreadId, call: ActCall, end: End) {
        let event =
            TraceEvent::ActEnded { act: self.describe_act(call), end, by: self.machine.tracer.ended_by() };
        self.trace_because(self.forest.links.of_thread(thread).1, self.step_span(thread), |_| event);
    }

    #[inline]
    pub fn step_span(&self, thread: ThreadId) -> Span {
        self.program().steps[self.forest.threads[thread].step].span
    }

    pub(super) fn printer(&self) -> Printer<'_> {
        Printer::new(self.tables, self.machine, self.forest)
    }

    pub(super) fn describe_goal(&self, node: NodeId) -> Call {
        let goal = self.forest.nodes[node].goal();
        self.printer().call(goal.name, self.machine.world.frames.arguments(goal.arguments))
    }

    pub fn describe_act(&self, call: ActCall) -> Call {
        let act = &self.program().acts[call.act];
        self.printer().call(act.name, &self.machine.world.frames.locals(call.frame)[..act.parameters.len()])
    }
}
