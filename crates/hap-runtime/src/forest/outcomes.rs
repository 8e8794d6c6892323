//! How an outcome travels up, and how what is below an ended node is removed.

use super::steps::is_effect_only;
use super::{Doing, Kind, Thread};
use crate::arena::{EntityId, NodeId, ThreadId};
use crate::link::Plan;
use crate::state::Run;
use crate::trace::{End, What};
use crate::value::Value;
use crate::watches::Role;
use hap_ir::*;

/// What has just ended in a thread, and whether it succeeded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Signal {
    /// Nothing more: the thread waits, has its next step, or is gone.
    Stop,
    /// The thread's step. All that is left of it is its node, if it is annotated.
    Step(bool),
    /// A block that has nothing left inside it but its scope.
    Block(BlockId, bool),
    /// The production of the goal at the thread's top.
    Production(bool),
    /// The thread's step has jumped out.
    Jump(Exit),
}

impl Run<'_> {
    #[inline(always)]
    pub fn carry_up(&mut self, thread: ThreadId, signal: Signal) {
        if !matches!(signal, Signal::Stop) {
            self.carry_further(thread, signal);
        }
    }

    /// Takes a thread on from a step that has succeeded, if its plan says where to.
    #[inline(always)]
    pub(super) fn move_on(&mut self, thread: ThreadId, plan: &Plan) -> bool {
        let Some((next, doing)) = plan.then else { return false };
        self.state.threads[thread].step = next;
        self.state.make_ready(thread, doing);
        true
    }

    #[inline(never)]
    fn carry_further(&mut self, mut thread: ThreadId, mut signal: Signal) {
        self.state.tracer.blame(0);
        while !self.has_ended() {
            signal = match signal {
                Signal::Stop => return,
                Signal::Step(succeeded) => self.end_step(&mut thread, succeeded),
                Signal::Block(block, succeeded) => self.end_block(thread, block, succeeded),
                Signal::Production(succeeded) => self.end_production(thread, succeeded),
                Signal::Jump(exit) => self.jump(&mut thread, exit),
            };
        }
    }

    #[inline]
    fn end_step(&mut self, thread: &mut ThreadId, mut succeeded: bool) -> Signal {
        let id = self.state.threads[*thread].step;
        let plan = &self.linked.plans[id];
        self.state.threads[*thread].doing = Doing::Nothing;
        if succeeded && (plan.ends_production || self.move_on(*thread, plan)) {
            self.returned.set(Value::Nil);
            return if plan.ends_production { Signal::Production(true) } else { Signal::Stop };
        }
        let step = &self.program.steps[id];
        if let Some(annotations) = &step.annotations {
            succeeded |= annotations.ignore_failure;
            if if succeeded {
                annotations.persistent_when_succeeds
            } else {
                annotations.persistent_when_fails
            } {
                return self.restart(*thread);
            }
            self.state.pop_node(*thread);
        }
        if let StepKind::Call(Call { result, .. }) | StepKind::Input { result, .. } = &step.kind {
            match *result {
                Receiver::Return if succeeded => return Signal::Jump(Exit::Return),
                Receiver::Store(code) if succeeded => {
                    let value = std::mem::take(&mut self.returned);
                    succeeded =
                        self.attempt(self.state.at(*thread), |run| run.run_code_on(code, value)).is_some();
                }
                _ => self.returned.set(Value::Nil),
            }
        }
        match plan.next {
            Some(next) if succeeded => {
                self.arrive(*thread, next);
                Signal::Stop
            }
            _ if self.program.blocks[step.block].kind == BlockKind::Sequence => {
                Signal::Block(step.block, succeeded)
            }
            _ => self.end_branch(thread, step, succeeded),
        }
    }

    fn restart(&mut self, id: ThreadId) -> Signal {
        let Thread { top, step, taken, .. } = self.state.threads[id];
        self.returned = Value::Nil;
        self.state.drop_watches(top, |role| role != Role::Priority);
        self.state.move_behind(id);
        let node = &self.state.nodes[top];
        let took_none = node.taken == taken;
        let next_tick = took_none && node.since == self.state.tick;
        if took_none {
            self.state.catch_up(id);
        }
        self.trace(id, self.program.steps[step].span, |_| What::Restarted { step, next_tick });
        if next_tick {
            self.state.sleep_until(id, Doing::Restarting, self.state.tick + 1);
        } else {
            self.state.make_ready(id, Doing::Ready);
        }
        Signal::Stop
    }

    fn end_branch(&mut self, thread: &mut ThreadId, step: &Step, succeeded: bool) -> Signal {
        let Thread { owner, place, .. } = self.state.threads[*thread];
        self.state.end_thread(*thread);
        let node = &mut self.state.nodes[owner];
        let (Kind::Fork(fork), false) = (&mut node.kind, is_effect_only(step)) else { return Signal::Stop };
        fork.running -= 1;
        if succeeded || matches!(self.program.blocks[step.block].kind, BlockKind::Collection { .. }) {
            fork.needed -= 1;
        }
        if fork.needed > 0 && fork.needed <= fork.running {
            return Signal::Stop;
        }
        let (succeeded, above) = (fork.needed == 0, node.parent);
        *thread = node.thread;
        self.state.move_place(*thread, place);
        self.remove_below(*thread, above);
        Signal::Block(step.block, succeeded)
    }

    #[inline]
    fn end_block(&mut self, thread: ThreadId, block: BlockId, succeeded: bool) -> Signal {
        if self.linked.has_scope[block] {
            self.remove_below(thread, self.state.nodes[self.state.threads[thread].top].parent);
        }
        match self.program.blocks[block].owner {
            Owner::Step(step) => {
                self.state.threads[thread].step = step;
                match self.program.steps[step].kind {
                    StepKind::Loop { test, body, .. } if succeeded => self.go_round(thread, test, body),
                    _ => Signal::Step(succeeded),
                }
            }
            Owner::Production(_) => Signal::Production(succeeded),
            Owner::Root(_) | Owner::Demon(_) => {
                self.state.end_thread(thread);
                Signal::Stop
            }
        }
    }

    #[inline]
    fn go_round(&mut self, thread: ThreadId, test: Option<CodeId>, body: BlockId) -> Signal {
        // Going round a `loop` is no step, but an empty one must still run out of work.
        if test.is_none() && !self.program.blocks[body].steps.is_empty() {
            return self.enter_block(thread, body);
        }
        self.state.make_ready(thread, Doing::GoingRound);
        Signal::Stop
    }

    /// Follows the program outwards, and the thread's nodes in step with it, to the loop or the body that is left.
    fn jump(&mut self, thread: &mut ThreadId, exit: Exit) -> Signal {
        let Thread { top: mut kept, mut step, place, .. } = self.state.threads[*thread];
        let value = std::mem::take(&mut self.returned);
        self.state.threads[*thread].doing = Doing::Nothing;
        let owner = loop {
            let id = self.program.steps[step].block;
            let block = &self.program.blocks[id];
            if block.kind != BlockKind::Sequence {
                (*thread, kept) = (self.state.nodes[kept].thread, self.state.nodes[kept].parent);
            }
            if self.linked.has_scope[id] {
                kept = self.state.nodes[kept].parent;
            }
            let Owner::Step(outer) = block.owner else { break block.owner };
            step = outer;
            if exit != Exit::Return && matches!(self.program.steps[step].kind, StepKind::Loop { .. }) {
                break block.owner;
            }
            if self.program.steps[step].annotations.is_some() {
                kept = self.state.nodes[kept].parent;
            }
        };
        self.state.move_place(*thread, place);
        self.remove_below(*thread, kept);
        match owner {
            Owner::Step(step) => {
                self.state.threads[*thread].step = step;
                match self.program.steps[step].kind {
                    StepKind::Loop { test, body, .. } if exit == Exit::Continue => {
                        self.go_round(*thread, test, body)
                    }
                    _ => Signal::Step(true),
                }
            }
            Owner::Production(_) => {
                self.returned = value;
                Signal::Production(true)
            }
            Owner::Root(_) | Owner::Demon(_) => {
                self.state.end_thread(*thread);
                Signal::Stop
            }
        }
    }

    /// Removes all that is below `kept` in a thread, in forest order and children before parents.
    #[inline]
    pub fn remove_below(&mut self, from: ThreadId, kept: NodeId) {
        let mut thread = from;
        self.stop(thread);
        loop {
            let Thread { top, owner, .. } = self.state.threads[thread];
            if thread == from && top == kept {
                return;
            } else if top == owner {
                self.state.end_thread(thread);
                thread = self.state.nodes[owner].thread;
            } else if self.state.nodes[top].children.is_some() {
                thread = self.state.nodes[top].children;
                self.stop(thread);
            } else {
                self.remove_node(thread, top);
            }
        }
    }

    fn remove_node(&mut self, thread: ThreadId, node: NodeId) {
        match &mut self.state.nodes[node].kind {
            Kind::Goal(_) => self.close_goal(node, End::Removed),
            Kind::Scope(defers) => {
                for step in std::mem::take(defers).into_iter().rev() {
                    if let StepKind::Defer(code) = self.program.steps[step].kind {
                        self.attempt(self.state.at_step_of(node), |run| run.run_code(code));
                        self.exit = None;
                    }
                }
            }
            Kind::Step | Kind::Fork(_) => {}
        }
        self.state.pop_node(thread);
    }

    /// Makes a thread leave off whatever it is doing.
    #[inline]
    fn stop(&mut self, id: ThreadId) {
        self.state.dequeue(id);
        match self.state.threads[id].doing {
            Doing::Watching => self.state.stop_watching(id),
            Doing::Asking => self.state.asking = None,
            Doing::Starting | Doing::Restarting | Doing::Sleeping => self.state.timers.pending -= 1,
            Doing::Nothing | Doing::Running | Doing::Ready | Doing::GoingRound | Doing::Choosing => {}
            Doing::Waiting | Doing::Forked => {}
            _ => {
                self.let_go(id, false);
                self.forget_act(id);
            }
        }
        let thread = &mut self.state.threads[id];
        (thread.doing, thread.is_due) = (Doing::Nothing, false);
    }

    pub fn remove_forest(&mut self, agent: EntityId) {
        // A `defer` or an abort may spawn, but a root that has not started has neither.
        loop {
            let root = self.state.entities[agent].roots;
            if !root.is_some() {
                break;
            }
            self.remove_below(root, NodeId::NONE);
            self.state.end_thread(root);
        }
        self.state.entities[agent].due = ThreadId::NONE;
    }
}
