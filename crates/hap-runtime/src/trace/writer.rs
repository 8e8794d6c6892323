//! Making trace records, and linking each to its cause. None of this can change the story.

use super::changes::Changes;
use super::{Call, Clause, Considered, End, Record, What};
use crate::arena::{NodeId, ThreadId};
use crate::forest::{Letter, Origin};
use crate::limits::RECORD_WORK;
use crate::state::Run;
use crate::value::{self, Value};
use hap_ir::{Id, NameId, ProductionId, Span, TriggerId};
use std::sync::Arc;

/// A record's id is never 0, so 0 stands for none.
#[derive(Clone, Default)]
pub(crate) struct Tracer {
    pub on: bool,
    pub records: Vec<Record>,
    pub last_id: u64,
    pub reached: crate::survey::Reached,
    /// By node: a goal's `GoalStarted` and its last `Chose`.
    goals: Vec<(u64, u64)>,
    /// By thread: what started it, and its last `ActPerformed`.
    threads: Vec<(u64, u64)>,
    within: Within,
    /// What is ending or removing things just now.
    blamed: u64,
    clause: Option<Clause>,
    /// Whether values belong to `clause`, and not to an earlier one that was gone back to.
    in_clause: bool,
    /// The clauses of the running condition that have not been gone back from.
    path: Vec<Clause>,
    /// The `path` of the last production whose `when` held.
    kept_path: Vec<Clause>,
    pub(super) changes: Changes,
}

/// What the running code is part of, where that is not simply its thread.
#[derive(Clone, Default)]
pub(crate) enum Within {
    #[default]
    Thread,
    Record(u64),
    /// A generator that has done nothing worth a record so far.
    Generator(TriggerId, Option<Letter>),
}

fn entry(table: &mut Vec<(u64, u64)>, index: usize) -> &mut (u64, u64) {
    if table.len() <= index {
        table.resize(index + 1, (0, 0));
    }
    &mut table[index]
}

pub(super) fn link(id: u64) -> Option<u64> {
    (id != 0).then_some(id)
}

impl Tracer {
    pub fn new(on: bool) -> Self {
        Self { on, ..Self::default() }
    }

    #[inline]
    pub fn start_of(&self, goal: NodeId) -> u64 {
        self.goals.get(goal.index()).map_or(0, |records| records.0)
    }

    pub fn choice_of(&self, goal: NodeId) -> u64 {
        self.goals.get(goal.index()).map_or(0, |records| records.1)
    }

    /// What started a thread, and its last act.
    pub fn records_of(&self, thread: ThreadId) -> (u64, u64) {
        self.threads.get(thread.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub fn note_thread(&mut self, thread: ThreadId, start: u64) {
        if self.on {
            *entry(&mut self.threads, thread.index()) = (start, 0);
        }
    }

    pub fn restore_goal(&mut self, goal: NodeId, records: (u64, u64)) {
        if records != (0, 0) {
            *entry(&mut self.goals, goal.index()) = records;
        }
    }

    pub fn restore_thread(&mut self, thread: ThreadId, records: (u64, u64)) {
        if records != (0, 0) {
            *entry(&mut self.threads, thread.index()) = records;
        }
    }

    /// Gives what was blamed before.
    #[inline]
    pub fn blame(&mut self, record: u64) -> u64 {
        std::mem::replace(&mut self.blamed, record)
    }

    pub fn by(&self) -> Option<u64> {
        link(self.blamed)
    }

    #[inline]
    pub fn enter_act(&mut self, thread: ThreadId) -> Option<Within> {
        self.on.then(|| {
            let performed = Within::Record(self.records_of(thread).1);
            std::mem::replace(&mut self.within, performed)
        })
    }

    #[inline]
    pub fn enter_generator(&mut self, trigger: TriggerId, letter: Option<&Letter>) -> Option<Within> {
        self.on.then(|| std::mem::replace(&mut self.within, Within::Generator(trigger, letter.cloned())))
    }

    #[inline]
    pub fn leave(&mut self, outer: Option<Within>) {
        if let Some(outer) = outer {
            self.within = outer;
        }
    }

    #[inline]
    pub fn forget_clause(&mut self) {
        if self.on {
            self.clause = None;
            self.path.clear();
        }
    }

    /// Keeps the clauses of a `when` that has held, as other conditions are about to run.
    #[inline]
    pub fn keep_path(&mut self) {
        if self.on {
            std::mem::swap(&mut self.kept_path, &mut self.path);
        }
    }

    /// The kept clauses, if they stand in this head.
    #[inline]
    pub fn held_in(&mut self, head: Span) -> Vec<Clause> {
        if !self.on {
            return Vec::new();
        }
        let is_inside = |span: Span| span.file == head.file && (head.start..head.end).contains(&span.start);
        self.kept_path.drain(..).filter(|clause| is_inside(clause.span)).collect()
    }

    /// The furthest clause of the last condition.
    pub fn clause(&mut self) -> Option<Clause> {
        self.clause.take()
    }
}

impl Run<'_> {
    pub fn note_clause(&mut self, span: Span) {
        let tracer = &mut self.state.tracer;
        if tracer.on {
            tracer.path.retain(|earlier| earlier.span.start < span.start);
            tracer.path.push(Clause { span, values: Vec::new() });
            tracer.in_clause =
                tracer.clause.as_ref().is_none_or(|furthest| furthest.span.start <= span.start);
            if tracer.in_clause {
                tracer.clause = Some(Clause { span, values: Vec::new() });
            }
        }
    }

    pub fn note_value(&mut self, span: Span, value: &Value) {
        if self.state.tracer.on {
            let value = self.quoted(value);
            let Tracer { clause, in_clause, path, .. } = &mut self.state.tracer;
            for clause in clause.iter_mut().filter(|_| *in_clause).chain(path.last_mut()) {
                clause.values.push((span, value.clone()));
            }
        }
    }

    pub fn print(&mut self, text: String) {
        if self.state.tracer.on {
            self.trace_in_code(|_| What::Print { text });
        } else {
            let record = Record {
                id: 0,
                tick: self.state.tick,
                agent: None,
                cause: None,
                span: None,
                what: What::Print { text },
                after: None,
            };
            self.state.tracer.records.push(record);
        }
    }

    /// Records something that a thread does.
    #[inline]
    pub fn trace(&mut self, thread: ThreadId, span: Span, what: impl FnOnce(&mut Self) -> What) -> u64 {
        if self.state.tracer.on { self.trace_because(self.context_of_thread(thread), span, what) } else { 0 }
    }

    #[inline]
    pub fn trace_because(&mut self, cause: u64, span: Span, what: impl FnOnce(&mut Self) -> What) -> u64 {
        if !self.state.tracer.on {
            return 0;
        }
        let what = what(self);
        self.add_record(cause, Some(span), what)
    }

    #[inline]
    pub fn trace_about_goal(&mut self, node: NodeId, what: impl FnOnce(&mut Self, Call) -> What) -> u64 {
        if !self.state.tracer.on {
            return 0;
        }
        let (span, goal) = (self.program.steps[self.state.nodes[node].step].span, self.goal_call(node));
        self.trace_because(self.state.tracer.start_of(node), span, |run| what(run, goal))
    }

    /// Records something that the running code does.
    #[inline]
    pub fn trace_in_code(&mut self, what: impl FnOnce(&mut Self) -> What) -> u64 {
        if !self.state.tracer.on {
            return 0;
        }
        let (cause, what) = (self.context_of_code(), what(self));
        self.add_record(cause, self.place_in_story(), what)
    }

    /// Where the running code is: the nearest call in the story's own files, if a library is doing its work.
    pub(super) fn place_in_story(&self) -> Option<Span> {
        let innermost = self.op.filter(|_| self.nested_runs > 0)?;
        let ops =
            std::iter::once(innermost).chain(self.state.callers.iter().rev().map(|caller| caller.pc - 1));
        let mut spans = ops.map(|op| self.program.op_spans[op as usize]).take(32);
        spans
            .find(|span| !self.program.files[span.file].built_in)
            .or(Some(self.program.op_spans[innermost as usize]))
    }

    #[cold]
    fn add_record(&mut self, cause: u64, span: Option<Span>, what: What) -> u64 {
        if self.has_ended() {
            return 0;
        }
        let agent = self.agent.is_some().then(|| self.linked.entity_name(self.me()));
        self.state.fuel = self.state.fuel.saturating_sub(RECORD_WORK);
        let tracer = &mut self.state.tracer;
        tracer.last_id += 1;
        tracer.records.push(Record {
            id: tracer.last_id,
            tick: self.state.tick,
            agent,
            cause: link(cause),
            span,
            after: tracer.changes.behind(&what),
            what,
        });
        tracer.last_id
    }

    /// A generator that other code runs has that code's cause. A caller with no record yet is given none.
    #[inline]
    pub fn enter_called_generator(
        &mut self,
        trigger: TriggerId,
        event: &Arc<value::Record>,
    ) -> Option<Within> {
        if !self.state.tracer.on {
            return None;
        }
        let cause = self.recorded_context().unwrap_or(0);
        self.state.tracer.enter_generator(trigger, Some(&Letter { event: event.clone(), cause }))
    }

    /// What the running code happens within, without making a record of a generator that has none.
    pub(super) fn recorded_context(&mut self) -> Option<u64> {
        link(match &self.state.tracer.within {
            Within::Generator(_, letter) => letter.as_ref().map_or(0, |letter| letter.cause),
            _ => self.context_of_code(),
        })
    }

    fn context_of_code(&mut self) -> u64 {
        match self.state.tracer.within.clone() {
            Within::Record(record) => record,
            Within::Generator(trigger, letter) => {
                let event = letter.as_ref().map(|letter| self.event_call(&letter.event));
                let (cause, span) =
                    (letter.map_or(0, |letter| letter.cause), self.program.triggers[trigger].span);
                let record = self.add_record(cause, Some(span), What::GeneratorRan { trigger, event });
                self.state.tracer.within = Within::Record(record);
                record
            }
            Within::Thread if self.at.thread.is_some() => self.context_from(self.at.thread, self.at.node),
            Within::Thread => 0,
        }
    }

    pub(super) fn context_of_thread(&self, thread: ThreadId) -> u64 {
        self.context_from(thread, self.state.threads[thread].top)
    }

    /// The record that what happens below a node happens within.
    pub fn context_of(&self, node: NodeId) -> u64 {
        self.state.nodes.get(node).map_or(0, |found| self.context_from(found.thread, node))
    }

    fn context_from(&self, mut thread: ThreadId, mut node: NodeId) -> u64 {
        let (state, tracer) = (&self.state, &self.state.tracer);
        loop {
            if node == state.threads[thread].owner {
                if state.threads[thread].origin != Origin::Branch {
                    return tracer.records_of(thread).0;
                }
                thread = state.nodes[node].thread;
            }
            if state.nodes[node].is_goal() {
                return tracer.choice_of(node).max(tracer.start_of(node));
            }
            node = state.nodes[node].parent;
        }
    }

    #[cold]
    pub fn trace_goal_start(&mut self, thread: ThreadId, node: NodeId) {
        let what =
            What::GoalStarted { goal: self.goal_call(node), priority: self.state.nodes[node].priority };
        let cause = self.context_from(thread, self.state.nodes[node].parent);
        let record = self.add_record(cause, Some(self.step_span(thread)), what);
        *entry(&mut self.state.tracer.goals, node.index()) = (record, 0);
    }

    #[cold]
    pub fn trace_choice(&mut self, node: NodeId, chosen: Option<ProductionId>, considered: Vec<Considered>) {
        let record = self.trace_about_goal(node, |_, goal| What::Chose { goal, chosen, considered });
        entry(&mut self.state.tracer.goals, node.index()).1 = record;
    }

    #[cold]
    pub fn trace_performance(&mut self, thread: ThreadId, duration: Option<u64>) {
        let what = What::ActPerformed {
            act: self.act_call(thread),
            priority: self.state.priority_of(thread),
            duration,
        };
        let record = self.trace(thread, self.step_span(thread), |_| what);
        entry(&mut self.state.tracer.threads, thread.index()).1 = record;
    }

    #[cold]
    pub fn trace_act_end(&mut self, thread: ThreadId, end: End) {
        let what = What::ActEnded { act: self.act_call(thread), end, by: self.state.tracer.by() };
        self.add_record(self.state.tracer.records_of(thread).1, Some(self.step_span(thread)), what);
    }

    #[inline]
    pub fn step_span(&self, thread: ThreadId) -> Span {
        self.program.steps[self.state.threads[thread].step].span
    }

    pub fn goal_call(&self, node: NodeId) -> Call {
        let goal = self.state.nodes[node].goal();
        self.described(goal.name, self.state.locals(goal.arguments))
    }

    pub fn act_call(&self, thread: ThreadId) -> Call {
        let thread = &self.state.threads[thread];
        let act = &self.program.acts[thread.act];
        self.described(act.name, &self.state.locals(thread.act_frame)[..act.parameters.len()])
    }

    pub fn event_call(&self, event: &value::Record) -> Call {
        self.described(self.program.records[event.kind].name, &event.fields)
    }

    fn described(&self, name: NameId, arguments: &[Value]) -> Call {
        Call {
            name: self.program.name(name).into(),
            arguments: arguments.iter().map(|argument| self.quoted(argument)).collect(),
        }
    }
}
