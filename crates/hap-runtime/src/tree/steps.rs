//! Starting and running steps. A new kind of step gets its case in [`Tree::start_step`].

use super::outcomes::Signal;
use super::scenes::directing;
use super::{ActState, NodeId, NodeKind, Origin, Sleep, Task, ThreadId, ThreadState, Tree, menus, shortcuts};
use crate::error::Outcome;
use crate::limits::STEP_WORK;
use crate::trace::TraceEvent;
use crate::value::{EntityId, Value};
use crate::vm::Called;
use crate::world::{Found, FrameId};
use hap_ir::*;
use smallvec::SmallVec;

impl Tree<'_> {
    /// Brings a thread to a step. Its priority counts from now, before it has started.
    #[inline(always)]
    pub fn arrive(&mut self, thread: ThreadId, step: StepId) {
        self.forest.threads[thread].step = step;
        if let Some(annotations) = &self.program().steps[step].annotations {
            self.arrive_at_annotated(thread, annotations);
        }
        self.forest.make_ready(thread, ThreadState::Ready(Task::Start));
    }

    #[inline(never)]
    fn arrive_at_annotated(&mut self, thread: ThreadId, annotations: &Annotations) {
        let node = self.forest.push_step_node(thread).0;
        if let Some(priority) = annotations.priority {
            self.watch_priority(node, priority);
        }
    }

    /// Runs a ready thread's next step, and lets its outcome travel up. While nothing else can want a say, and the
    /// turn has `pause_below` work left, it may run the following steps too.
    #[inline(always)]
    pub fn run_step(&mut self, id: ThreadId, pause_below: u64) {
        self.forest.set_last(id);
        self.machine.set_agent(self.forest.threads[id].agent);
        if shortcuts::run_steps(self, id, pause_below).is_none() {
            self.run_any_step(id);
        }
    }

    /// Goes on with the step whose code has paused.
    pub fn resume_step(&mut self) {
        let thread = self.forest.turn.last;
        self.machine.set_agent(self.forest.threads[thread].agent);
        self.run_any_step(thread);
    }

    /// Ends a step whose code has given no value. It has failed, or else it has paused and is to go on with this task.
    #[cold]
    pub(super) fn fail_or_pause(&mut self, thread: ThreadId, task: Task) -> Signal {
        if !self.machine.is_paused() {
            return Signal::Step(false);
        }
        self.forest.threads[thread].state = ThreadState::Ready(task);
        self.machine.meter.refund(STEP_WORK);
        Signal::Stop
    }

    #[inline(never)]
    fn run_any_step(&mut self, id: ThreadId) {
        let thread = &mut self.forest.threads[id];
        let step = &self.tables.program.steps[thread.step];
        let state = std::mem::replace(&mut thread.state, ThreadState::Running);
        let signal = match (self.machine.meter.spend(STEP_WORK), state) {
            (Ok(()), ThreadState::Ready(Task::Start)) => self.start_step(id, step),
            (Ok(()), ThreadState::Ready(Task::TestLoop)) => self.test(id, step),
            (Ok(()), ThreadState::Ready(Task::Choose)) => self.choose(id),
            (Ok(()), ThreadState::Acting(call, _)) => self.claim(id, call),
            (Ok(()), _) => unreachable!("the thread is not ready"),
            (Err(fault), _) => {
                self.go_to(self.forest.site_of(id));
                self.report(fault.at(step.span));
                self.give_up(id, state)
            }
        };
        self.carry_up(id, signal);
    }

    /// Fails a step for which there is no work left.
    #[cold]
    fn give_up(&mut self, id: ThreadId, state: ThreadState) -> Signal {
        // A story that was paused in this step may have been loaded under a lower limit.
        self.machine.paused = None;
        match state {
            ThreadState::Ready(Task::Choose) => return self.end_goal(self.forest.threads[id].top, false),
            ThreadState::Acting(call, _) => self.machine.world.frames.release(call.frame),
            _ => {}
        }
        Signal::Step(false)
    }

    #[inline]
    fn start_step(&mut self, thread: ThreadId, step: &Step) -> Signal {
        if let Some(annotations) = &step.annotations
            && let Some(succeeded) = self.start_monitors(thread, step, annotations)
        {
            return self.end_unstarted(thread, step, succeeded);
        }
        let site = self.forest.site_of(thread);
        match &step.kind {
            StepKind::Mental(code) => self.run_mental(thread, *code),
            StepKind::Call(call) => self.start_call(thread, step, call),
            StepKind::Input { prompt, .. } => self.ask(thread, *prompt),
            StepKind::WaitForever => {
                self.forest.threads[thread].state = ThreadState::WaitingForever;
                self.trace_waiting(thread);
                Signal::Stop
            }
            StepKind::WaitTicks(ticks) => self.wait_ticks(thread, step, *ticks),
            StepKind::WaitUntil { .. } | StepKind::WaitFor { .. } => self.start_watching(thread),
            StepKind::Block(block) => self.enter_block(thread, *block),
            StepKind::If { .. } => self.test(thread, step),
            StepKind::Loop { start, .. } => {
                let run = |tree: &mut Self, start| {
                    if step.may_pause() { tree.vm().run_pausably(start) } else { tree.vm().run(start) }
                };
                match start.map(|start| self.attempt(site, |tree| run(tree, start))) {
                    Some(None) => self.fail_or_pause(thread, Task::Start),
                    _ => self.test(thread, step),
                }
            }
            StepKind::Defer(_) | StepKind::Demon(_) => {
                self.add_to_scope(site.node, self.forest.threads[thread].step);
                Signal::Step(true)
            }
            StepKind::Choose(_) => menus::start(self, thread),
            StepKind::Fail => {
                self.trace(thread, step.span, |_| TraceEvent::Failed);
                Signal::Step(false)
            }
        }
    }

    /// Goes on with each of the turn's threads whose timer has expired, in forest order.
    #[inline(never)]
    pub fn end_due(&mut self) {
        let mut due = SmallVec::<[ThreadId; 8]>::new();
        for index in 0..self.forest.members().len() {
            let agent = self.forest.members()[index];
            self.forest.due_threads(agent).for_each(|id| due.push(id));
            self.forest.agent_mut(agent).first_due = ThreadId::NONE;
        }
        match &mut due[..] {
            [first, second] if self.forest.forest_order(*first, *second).is_gt() => {
                std::mem::swap(first, second)
            }
            [] | [_] | [_, _] => {}
            many => self.forest.sort_threads(many, |_| 0.0),
        }
        // A few threads are quicker to insert one by one than a long queue is to sort.
        let was_batching = (due.len() > self.forest.ready_count() + 8).then(|| self.forest.start_batch());
        for &id in &due {
            // The end of one may remove the next.
            if let Some((id, _)) = self.forest.threads.occupant(id).filter(|(_, thread)| thread.queues.is_due)
            {
                let signal = self.end_timer(id);
                self.carry_up(id, signal);
            }
        }
        was_batching.into_iter().for_each(|was_batching| self.forest.end_batch(was_batching));
    }

    /// The same as a turn starts. `is_settled` says that its agents have nothing to settle so far.
    #[inline(always)]
    pub fn end_due_at_start(&mut self, is_settled: bool) {
        if shortcuts::end_lone_due(self, is_settled).is_none() {
            self.end_due();
        }
    }

    /// Takes over a turn that began as a plain one.
    #[inline(always)]
    pub fn take_over(&mut self, thread: ThreadId, has_succeeded: bool) {
        self.forest.turn.last = thread;
        if has_succeeded {
            shortcuts::succeed(self, thread);
        }
    }

    /// Ends what a due thread has been waiting out.
    #[inline(always)]
    pub(super) fn end_timer(&mut self, id: ThreadId) -> Signal {
        let thread = &mut self.forest.threads[id];
        let step = thread.step;
        thread.queues.is_due = false;
        self.machine.set_agent(thread.agent);
        self.forest.timers.pending -= 1;
        match thread.state {
            ThreadState::Acting(call, ActState::Performing(end, _)) => {
                thread.state = ThreadState::Idle;
                return self.end_act(id, call, end.is_success());
            }
            ThreadState::Sleeping(Sleep::Wait, _) => return self.end_wait(id),
            ThreadState::Sleeping(Sleep::BeforeStart, _) => self.arrive(id, step),
            ThreadState::Sleeping(Sleep::BeforeRestart, _) => {
                self.forest.make_ready(id, ThreadState::Ready(Task::Start))
            }
            state => unreachable!("{state:?} has no timer"),
        }
        Signal::Stop
    }

    #[inline]
    fn run_mental(&mut self, thread: ThreadId, code: CodeId) -> Signal {
        let value = self.attempt(self.forest.site_of(thread), |tree| tree.vm().run_pausably(code));
        self.end_mental(thread, value)
    }

    /// `value` is what its code gave, unless that went wrong.
    #[inline(always)]
    pub(super) fn end_mental(&mut self, thread: ThreadId, value: Option<Value>) -> Signal {
        if self.machine.is_paused() {
            return self.fail_or_pause(thread, Task::Start);
        }
        let exit = self.machine.set_exit(None);
        match (self.is_still_running(thread), value, exit) {
            (false, ..) => Signal::Stop,
            (_, None, _) | (_, _, Some(Exit::Fail)) => Signal::Step(false),
            (_, Some(nil), None) => {
                nil.discard();
                Signal::Step(true)
            }
            (_, Some(value), Some(exit)) => {
                self.forest.returned = value;
                Signal::Jump(exit)
            }
        }
    }

    /// Carries out what a step's code has asked for, which may take the step itself away.
    #[inline]
    fn is_still_running(&mut self, id: ThreadId) -> bool {
        if self.machine.watches.has_woken_any() {
            self.carry_out_requests();
        }
        let is_running = self
            .forest
            .threads
            .occupant(id)
            .is_some_and(|(_, thread)| matches!(thread.state, ThreadState::Running));
        is_running && !self.machine.has_ended()
    }

    /// Runs the test of an `if` or a loop.
    pub(super) fn test(&mut self, thread: ThreadId, step: &Step) -> Signal {
        let site = self.forest.site_of(thread);
        let may_pause = step.may_pause() || matches!(step.kind, StepKind::Loop { .. });
        let run = |tree: &mut Self, test| {
            if may_pause { tree.vm().holds_pausably(test) } else { tree.vm().holds(test) }
        };
        let holds = step.test().map_or(Some(true), |test| self.attempt(site, |tree| run(tree, test)));
        self.follow_test(thread, step, holds)
    }

    /// `holds` is `None` if the test went wrong.
    #[inline]
    pub(super) fn follow_test(&mut self, thread: ThreadId, step: &Step, holds: Option<bool>) -> Signal {
        let Some(holds) = holds.filter(|_| !self.machine.has_ended()) else {
            let is_loop = matches!(step.kind, StepKind::Loop { .. });
            return self.fail_or_pause(thread, if is_loop { Task::TestLoop } else { Task::Start });
        };
        let block = match step.kind {
            StepKind::If { then, otherwise, .. } => {
                self.trace(thread, step.span, |tree| TraceEvent::Tested {
                    holds,
                    clause: tree.machine.tracer.take_furthest_clause(),
                });
                if holds { Some(then) } else { otherwise }
            }
            StepKind::Loop { body, .. } => holds.then_some(body),
            _ => return Signal::Step(false),
        };
        block.map_or(Signal::Step(true), |block| self.enter_block(thread, block))
    }

    fn wait_ticks(&mut self, thread: ThreadId, step: &Step, ticks: Expr) -> Signal {
        match self.attempt(self.forest.site_of(thread), |tree| {
            tree.vm().evaluate_count(ticks, "the time to wait", &step.span)
        }) {
            None => Signal::Step(false),
            Some(0) => self.end_wait(thread),
            Some(ticks) => {
                let until = self.machine.world.tick().saturating_add(ticks);
                self.forest.sleep(self.machine, thread, ThreadState::Sleeping(Sleep::Wait, until));
                self.trace_waiting(thread);
                Signal::Stop
            }
        }
    }

    /// Ends a wait that took no event.
    #[inline]
    fn end_wait(&mut self, thread: ThreadId) -> Signal {
        self.advance_cursor_to_turn_start(thread);
        Signal::Step(true)
    }

    fn ask(&mut self, thread: ThreadId, prompt: Expr) -> Signal {
        let prompt = self.attempt(self.forest.site_of(thread), |tree| {
            let prompt = tree.vm().evaluate(prompt)?;
            tree.vm().as_shown(&prompt)
        });
        let Some(prompt) = prompt else { return Signal::Step(false) };
        self.forest.asking = Some((thread, prompt));
        self.forest.threads[thread].state = ThreadState::Asking;
        Signal::Stop
    }

    /// Ends the `input` step that is waiting. Returns false if there is none.
    pub fn answer(&mut self, line: &str) -> bool {
        let is_at_input =
            |(thread, _): &mut (ThreadId, _)| self.forest.threads[*thread].state == ThreadState::Asking;
        let Some((thread, prompt)) = self.forest.asking.take_if(is_at_input) else { return false };
        self.machine.set_agent(self.forest.threads[thread].agent);
        self.trace(thread, self.step_span(thread), |_| TraceEvent::Input {
            prompt: prompt.to_string(),
            line: line.into(),
        });
        self.machine.meter.refuel();
        self.forest.returned = Value::text(line);
        self.carry_up(thread, Signal::Step(true));
        true
    }

    #[inline]
    fn start_call(&mut self, thread: ThreadId, step: &Step, call: &Call) -> Signal {
        let resolve = |tree: &mut Self| {
            tree.resolve_call(call, step.span, step.may_pause()).map_err(|fault| fault.at(step.span))
        };
        match self.attempt(self.forest.site_of(thread), resolve) {
            None => self.fail_or_pause(thread, Task::Start),
            Some(_) if self.machine.has_ended() => Signal::Stop,
            Some((agent, called)) if agent == self.machine.agent() => self.start_called(thread, called),
            Some((member, called)) => {
                directing::start(self, thread, member, |tree, own| tree.start_called(own, called))
            }
        }
    }

    #[inline]
    fn start_called(&mut self, thread: ThreadId, called: Called) -> Signal {
        match called {
            Called::Act(act, frame) => self.start_act(thread, act, frame),
            Called::Goal(name, choices, arguments) => {
                let node = self.add_goal(thread, name, choices, arguments);
                self.start_goal(thread, node)
            }
            Called::Function(_) if !self.is_still_running(thread) => Signal::Stop,
            Called::Function(value) => {
                self.forest.returned = value;
                Signal::Step(true)
            }
        }
    }

    /// Evaluates a call step, and returns whose step it is and what it calls.
    #[inline]
    fn resolve_call(&mut self, call: &Call, span: Span, may_pause: bool) -> Outcome<(EntityId, Called)> {
        if let Callee::Directed(name) = call.callee {
            return directing::resolve(self, call, name, span);
        }
        let called = self.vm().resolve_call(call, span, may_pause)?;
        if let Called::Goal(_, _, arguments) = called {
            self.allow_growth().inspect_err(|_| self.machine.world.frames.release(arguments))?;
        }
        Ok((self.machine.agent(), called))
    }

    /// Ends a step whose success test or context has decided it before it ran. A goal still starts and ends, for those
    /// who listen, with whatever arguments can be had without effect.
    #[cold]
    pub(super) fn end_unstarted(&mut self, thread: ThreadId, step: &Step, succeeded: bool) -> Signal {
        let StepKind::Call(call) = &step.kind else { return Signal::Step(succeeded) };
        let me = self.machine.me();
        let own_goal = match call.callee {
            Callee::Value => return Signal::Step(succeeded),
            Callee::Directed(_) => None,
            Callee::Name(name) | Callee::Super(name, _) => {
                let Found::Goal(choices) = self.machine.world.members.find(self.tables, me.class, name, None)
                else {
                    return Signal::Step(succeeded);
                };
                Some((name, choices))
            }
        };
        self.go_to(self.forest.site_of(thread));
        let (agent, name, choices, arguments) =
            match (self.purely(|tree| tree.resolve_call(call, step.span, false)), own_goal) {
                (Ok((agent, Called::Goal(name, choices, arguments))), _) => (agent, name, choices, arguments),
                (_, Some((name, choices))) => (me.id, name, choices, FrameId::NONE),
                (Ok((_, Called::Act(_, frame))), None) => {
                    self.machine.world.frames.release(frame);
                    return Signal::Step(succeeded);
                }
                (_, None) => return Signal::Step(succeeded),
            };
        directing::start(self, thread, agent, |tree, own| {
            let node = tree.add_goal(own, name, choices, arguments);
            tree.start_annotations(node, true);
            tree.announce_start(node);
            tree.end_goal(node, succeeded)
        })
    }

    #[inline]
    pub(super) fn enter_block(&mut self, thread: ThreadId, id: BlockId) -> Signal {
        let block = &self.program().blocks[id];
        if self.tables.has_scope[id] {
            self.forest.push_node(thread, NodeKind::Scope(SmallVec::new()));
        }
        match (block.kind, block.steps.first()) {
            (BlockKind::Sequence, Some(first)) => {
                self.arrive(thread, *first);
                Signal::Stop
            }
            (BlockKind::Sequence, None) => Signal::Block(id, true),
            (BlockKind::Parallel { needed } | BlockKind::Collection { needed }, _) => {
                self.fork(thread, id, needed)
            }
        }
    }

    #[inline(never)]
    fn fork(&mut self, thread: ThreadId, id: BlockId, needed: Option<Expr>) -> Signal {
        let (program, site) = (self.program(), self.forest.site_of(thread));
        let steps = &program.blocks[id].steps;
        let is_branch =
            |step: &StepId| !matches!(program.steps[*step].kind, StepKind::Defer(_) | StepKind::Demon(_));
        let branches = steps.iter().copied().filter(is_branch);
        let running = branches.clone().filter(|step| !is_effect_only(&program.steps[*step])).count() as u64;
        let span = self.step_span(thread);
        let needed = self.attempt(site, |tree| {
            tree.allow_growth().map_err(|fault| fault.at(span))?;
            needed.map_or(Ok(running), |needed| tree.vm().evaluate_count(needed, "`needed`", &span))
        });
        let Some(needed) = needed else { return Signal::Block(id, false) };
        steps.iter().filter(|step| !is_branch(step)).for_each(|step| self.add_to_scope(site.node, *step));
        let never_ends = running == 0 && branches.clone().next().is_some();
        if !never_ends && (needed == 0 || needed > running) {
            return Signal::Block(id, needed == 0);
        }

        let fork =
            self.forest.push_node(thread, NodeKind::Fork { needed: needed as u32, running: running as u32 });
        let (agent, cursor) = (self.machine.agent(), self.forest.threads[thread].cursor);
        for step in branches {
            let branch = self.forest.add_thread(agent, fork, Origin::Branch, step, site.frame, cursor);
            self.arrive(branch, step);
        }
        self.forest.threads[thread].state = ThreadState::Forked;
        Signal::Stop
    }

    #[inline]
    pub(super) fn add_to_scope(&mut self, scope: NodeId, step: StepId) {
        match (&self.program().steps[step].kind, &mut self.forest.nodes[scope].kind) {
            (StepKind::Demon(trigger), _) => _ = self.add_block_demon(scope, *trigger),
            (_, NodeKind::Scope(defers)) => defers.push(step),
            _ => {}
        }
    }
}

pub(crate) fn is_effect_only(step: &Step) -> bool {
    step.annotations.as_ref().is_some_and(|annotations| annotations.effect_only)
}
