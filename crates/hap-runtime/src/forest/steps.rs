//! Starting and running steps.

use super::outcomes::Signal;
use super::{Doing, Fork, Kind, Origin, Ranking};
use crate::arena::{FrameId, NodeId, ThreadId};
use crate::entities::{Choices, Found};
use crate::error::{Fault, Outcome};
use crate::limits::STEP_WORK;
use crate::state::{Run, State};
use crate::trace::What;
use crate::value::{Entity, Value};
use crate::watches::Role;
use hap_ir::*;

/// What a call step turned out to call.
enum Called {
    Goal(NameId, Choices, FrameId),
    Act(ActId, FrameId),
    Function(Value),
}

impl Run<'_> {
    /// Brings a thread to a step. Its priority counts from now, before it has started.
    #[inline(always)]
    pub fn arrive(&mut self, thread: ThreadId, step: StepId) {
        self.state.threads[thread].step = step;
        if let Some(annotations) = &self.program.steps[step].annotations {
            self.arrive_at_annotated(thread, annotations);
        }
        self.state.make_ready(thread, Doing::Ready);
    }

    #[inline(never)]
    fn arrive_at_annotated(&mut self, thread: ThreadId, annotations: &Annotations) {
        let node = self.state.push_node(thread, Kind::Step);
        if let Some(priority) = annotations.priority {
            self.watch_priority(node, priority);
        }
    }

    pub fn watch_priority(&mut self, id: NodeId, priority: Priority) {
        if let Expr::Constant(constant) = priority.value
            && let Value::Number(value) = self.linked.constants[constant]
        {
            let above = self.state.standing(self.state.nodes[id].parent).0;
            let node = &mut self.state.nodes[id];
            (node.ranking, node.own_priority) = (Ranking::of(priority), value);
            node.priority = node.priority_below(above);
        } else {
            let watch = self.state.add_watch(self.agent, id, Role::Priority);
            self.state.mark_dirty(watch);
        }
    }

    #[inline(never)]
    pub(super) fn run_any_step(&mut self, id: ThreadId) {
        let thread = &mut self.state.threads[id];
        let (doing, step) =
            (std::mem::replace(&mut thread.doing, Doing::Running), &self.program.steps[thread.step]);
        let signal = if !self.afford(STEP_WORK, self.state.at(id), &step.span) {
            self.give_up(id, doing)
        } else {
            match doing {
                Doing::Ready => self.start_step(id, step),
                Doing::GoingRound => self.test_loop(id, step),
                Doing::Choosing => self.choose(id),
                _ => self.claim(id),
            }
        };
        self.carry_up(id, signal);
    }

    #[cold]
    fn give_up(&mut self, id: ThreadId, doing: Doing) -> Signal {
        match doing {
            Doing::Choosing => self.end_goal(self.state.threads[id].top, false),
            _ => {
                self.forget_act(id);
                Signal::Step(false)
            }
        }
    }

    #[inline]
    fn start_step(&mut self, thread: ThreadId, step: &Step) -> Signal {
        if let Some(annotations) = &step.annotations
            && let Some(succeeded) = self.start_monitors(thread, step, annotations)
        {
            return self.end_unstarted(thread, step, succeeded);
        }
        let at = self.state.at(thread);
        match &step.kind {
            StepKind::Mental(code) => self.run_mental(thread, |run| run.run_code(*code)),
            StepKind::Call(call) => self.start_call(thread, step, call),
            StepKind::Input { prompt, .. } => {
                let asked = self.attempt(at, |run| {
                    let (prompt, mut text) = (run.evaluate(*prompt)?, String::new());
                    run.write_value(&mut text, &prompt).map(|()| text)
                });
                let Some(prompt) = asked else { return Signal::Step(false) };
                self.state.asking = Some((thread, prompt));
                self.state.pause(thread, Doing::Asking)
            }
            StepKind::WaitForever => self.start_waiting(thread, Doing::Waiting),
            StepKind::WaitTicks(ticks) => match self
                .attempt(at, |run| run.count(*ticks, "the time to wait", &step.span))
            {
                None => Signal::Step(false),
                Some(0) => self.end_wait(thread),
                Some(ticks) => {
                    self.state.sleep_until(thread, Doing::Sleeping, self.state.tick.saturating_add(ticks));
                    self.start_waiting(thread, Doing::Sleeping)
                }
            },
            StepKind::WaitUntil { .. } | StepKind::WaitFor { .. } => self.start_watching(thread),
            StepKind::Block(block) => self.enter_block(thread, *block),
            StepKind::If { test, then, otherwise } => {
                let Some(holds) = self.run_test(thread, *test) else { return Signal::Step(false) };
                self.trace(thread, step.span, |run| What::Tested {
                    holds,
                    clause: run.state.tracer.clause(),
                });
                match (holds, otherwise) {
                    (true, _) => self.enter_block(thread, *then),
                    (false, Some(otherwise)) => self.enter_block(thread, *otherwise),
                    (false, None) => Signal::Step(true),
                }
            }
            StepKind::Loop { start, .. } => {
                match start.map(|start| self.attempt(at, |run| run.run_code(start))) {
                    Some(None) => Signal::Step(false),
                    _ => self.test_loop(thread, step),
                }
            }
            StepKind::Defer(_) | StepKind::Demon(_) => {
                self.add_to_scope(at.node, self.state.threads[thread].step);
                Signal::Step(true)
            }
            StepKind::Fail => {
                self.trace(thread, step.span, |_| What::Failed);
                Signal::Step(false)
            }
        }
    }

    #[inline]
    fn run_mental(&mut self, thread: ThreadId, code: impl FnOnce(&mut Self) -> Outcome<Value>) -> Signal {
        let value = self.attempt(self.state.at(thread), code);
        let exit = self.exit.take();
        match (self.is_still_running(thread), value, exit) {
            (false, ..) => Signal::Stop,
            (_, None, _) | (_, _, Some(Exit::Fail)) => Signal::Step(false),
            (_, Some(_), None) => Signal::Step(true),
            (_, Some(value), Some(exit)) => {
                self.returned = value;
                Signal::Jump(exit)
            }
        }
    }

    /// Carries out what a step's code has asked for, which may take the step itself away.
    #[inline]
    fn is_still_running(&mut self, thread: ThreadId) -> bool {
        if self.state.agenda.unsettled {
            self.carry_out_requests();
        }
        !self.has_ended() && self.state.threads[thread].doing == Doing::Running
    }

    fn run_test(&mut self, thread: ThreadId, test: CodeId) -> Option<bool> {
        self.attempt(self.state.at(thread), |run| run.holds(test)).filter(|_| !self.has_ended())
    }

    fn test_loop(&mut self, thread: ThreadId, step: &Step) -> Signal {
        let StepKind::Loop { test, body, .. } = step.kind else { return Signal::Step(false) };
        match test.map_or(Some(true), |test| self.run_test(thread, test)) {
            Some(true) => self.enter_block(thread, body),
            Some(false) => Signal::Step(true),
            None => Signal::Step(false),
        }
    }

    #[inline]
    fn start_call(&mut self, thread: ThreadId, step: &Step, call: &Call) -> Signal {
        let at = self.state.at(thread);
        match self.attempt(at, |run| run.find_called(call).map_err(|fault| fault.at(step.span))) {
            None => Signal::Step(false),
            Some(_) if self.has_ended() => Signal::Stop,
            Some(Called::Act(act, frame)) => self.start_act(thread, act, frame),
            Some(Called::Goal(name, choices, arguments)) => {
                let node = self.begin_goal(thread, name, choices, arguments);
                self.start_goal(thread, node)
            }
            Some(Called::Function(value)) => {
                if !self.is_still_running(thread) {
                    return Signal::Stop;
                }
                self.returned = value;
                Signal::Step(true)
            }
        }
    }

    /// Evaluates a call's arguments. A function is called there and then.
    #[inline]
    fn find_called(&mut self, call: &Call) -> Outcome<Called> {
        let Some(code) = call.arguments else { return self.call_with(call, &mut []) };
        self.with_registers(|run, registers| {
            run.interpret(registers, code, run.me())?;
            run.call_with(call, registers)
        })
    }

    #[inline]
    fn call_with(&mut self, call: &Call, registers: &mut [Value]) -> Outcome<Called> {
        let (me, shape) = (self.me(), &self.program.shapes[call.shape]);
        let (arguments, rest) = registers.split_at_mut(usize::from(shape.count));
        let (name, beyond) = match call.callee {
            Callee::Name(name) => (name, None),
            Callee::Super(name, layer) => (name, Some(layer)),
            Callee::Value => match rest.first().unwrap_or(&Value::Nil) {
                Value::Behaviour(name) => (*name, None),
                function => {
                    return self.call_shaped(function, me, arguments, &shape.named).map(Called::Function);
                }
            },
        };
        match self.find_member(me.class, name, beyond) {
            Found::Function(function) => self
                .call_shaped(&Value::Function(function), me, arguments, &shape.named)
                .map(Called::Function),
            Found::Act(id) => {
                let act = &self.program.acts[id];
                let frame = self.state.frame_of(act.locals.len(), arguments.iter_mut().map(Value::take));
                self.fit_arguments(frame, act.name, &act.parameters, shape, act.defaults)
                    .map(|()| Called::Act(id, frame))
            }
            Found::Goal(choices) => {
                self.allow_growth()?;
                Ok(Called::Goal(name, choices, self.state.frame_of(0, arguments.iter_mut().map(Value::take))))
            }
        }
    }

    /// Ends a step whose success test or context has decided it before it ran.
    #[cold]
    fn end_unstarted(&mut self, thread: ThreadId, step: &Step, succeeded: bool) -> Signal {
        let StepKind::Call(call) = &step.kind else { return Signal::Step(succeeded) };
        let (Callee::Name(name) | Callee::Super(name, _)) = call.callee else {
            return Signal::Step(succeeded);
        };
        let Found::Goal(choices) = self.find_member(self.me().class, name, None) else {
            return Signal::Step(succeeded);
        };
        // The goal still starts and ends, for those who listen, with whatever arguments can be had without effect.
        self.at = self.state.at(thread);
        let arguments = match self.purely(|run| run.find_called(call)) {
            Ok(Called::Goal(_, _, arguments)) => arguments,
            _ => FrameId::NONE,
        };
        let node = self.begin_goal(thread, name, choices, arguments);
        self.start_annotations(node, true);
        self.announce_start(node);
        self.end_goal(node, succeeded)
    }

    #[inline]
    pub(super) fn enter_block(&mut self, thread: ThreadId, id: BlockId) -> Signal {
        let block = &self.program.blocks[id];
        if self.linked.has_scope[id] {
            self.state.push_node(thread, Kind::Scope(Vec::new()));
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

    fn fork(&mut self, thread: ThreadId, id: BlockId, needed: Option<Expr>) -> Signal {
        let (program, at) = (self.program, self.state.at(thread));
        let steps = &program.blocks[id].steps;
        let is_branch =
            |step: &StepId| !matches!(program.steps[*step].kind, StepKind::Defer(_) | StepKind::Demon(_));
        let branches = steps.iter().copied().filter(is_branch);
        let running = branches.clone().filter(|step| !is_effect_only(&program.steps[*step])).count() as u64;
        let span = &program.steps[self.state.threads[thread].step].span;
        let needed = self.attempt(at, |run| {
            run.allow_growth().map_err(|fault| fault.at(*span))?;
            needed.map_or(Ok(running), |needed| run.count(needed, "`needed`", span))
        });
        let Some(needed) = needed else { return Signal::Block(id, false) };
        steps.iter().filter(|step| !is_branch(step)).for_each(|step| self.add_to_scope(at.node, *step));
        let never_ends = running == 0 && branches.clone().next().is_some();
        if !never_ends && (needed == 0 || needed > running) {
            return Signal::Block(id, needed == 0);
        }
        let fork =
            self.state.push_node(thread, Kind::Fork(Fork { needed: needed as u32, running: running as u32 }));
        let place = self.state.threads[thread].place;
        for step in branches {
            let branch = self.state.add_thread(self.agent, fork, Origin::Branch, step, at.frame, place);
            self.arrive(branch, step);
        }
        self.state.pause(thread, Doing::Forked)
    }

    fn add_to_scope(&mut self, scope: NodeId, step: StepId) {
        match (&self.program.steps[step].kind, &mut self.state.nodes[scope].kind) {
            (StepKind::Demon(trigger), _) => _ = self.add_block_demon(scope, *trigger),
            (_, Kind::Scope(defers)) => defers.push(step),
            _ => {}
        }
    }

    pub fn spawn(&mut self, this: Entity, root: RootId, copied: &[Value]) -> Outcome<()> {
        self.allow_effect("spawn")?;
        if !self.state.is_alive(this) {
            return Err(self.is_gone(this));
        }
        if !self.state.entities[this.id].takes_turns() {
            return Err(Fault::new(format!(
                "{} is a thing, and has no forest to spawn in",
                self.linked.entity_name(this)
            ))
            .help("declare it with `agent`, or emit an event for an agent to act on"));
        }
        self.allow_growth()?;
        self.spend(STEP_WORK)?;
        let place = match self.state.threads.get(self.at.thread) {
            Some(maker) if maker.agent == this.id => maker.place,
            _ if this.id == self.state.agenda.agent => self.state.agenda.start_place,
            _ => self.state.delivered(this.id),
        };
        let thread = self.state.add_root(self.program, this.id, root, place);
        let (frame, step) = (self.state.threads[thread].frame, self.state.threads[thread].step);
        if frame.is_some() {
            self.state.frames[frame].locals[..copied.len()].clone_from_slice(copied);
        }
        let record = self.trace_in_code(|_| What::Spawned { step });
        self.state.tracer.note_thread(thread, record);
        Ok(())
    }

    pub fn answer(&mut self, line: &str) -> bool {
        let Some((thread, prompt)) = self.state.asking.take() else { return false };
        let span = self.program.steps[self.state.threads[thread].step].span;
        self.trace(thread, span, |_| What::Input { prompt, line: line.into() });
        self.refuel();
        self.returned = Value::text(line);
        self.state.threads[thread].doing = Doing::Nothing;
        self.carry_up(thread, Signal::Step(true));
        true
    }
}

impl State {
    #[inline]
    pub(super) fn pause(&mut self, thread: ThreadId, doing: Doing) -> Signal {
        self.threads[thread].doing = doing;
        Signal::Stop
    }
}

impl Ranking {
    pub fn of(priority: Priority) -> Self {
        if priority.relative { Self::Relative } else { Self::Absolute }
    }
}

pub(crate) fn is_effect_only(step: &Step) -> bool {
    step.annotations.as_ref().is_some_and(|annotations| annotations.effect_only)
}
