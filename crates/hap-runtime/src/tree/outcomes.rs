//! How an outcome travels up a thread, and how what is below an ended node is removed.

use super::scenes::{directing, resuming};
use super::steps::is_effect_only;
use super::thread::Thread;
use super::{NodeId, NodeKind, Origin, Role, Sleep, Task, ThreadId, ThreadState, Tree, menus, shortcuts};
use crate::trace::{End, TraceEvent};
use crate::value::Value;
use hap_ir::*;

/// What has just ended in a thread, and whether it succeeded.
#[derive(Clone, Copy, Debug)]
pub(super) enum Signal {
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

impl Tree<'_> {
    /// Ends one thing after another, from the inside out, until a thread has a next step or none is left.
    #[inline(always)]
    pub(super) fn carry_up(&mut self, thread: ThreadId, signal: Signal) {
        match signal {
            Signal::Stop => {}
            Signal::Step(true) => shortcuts::succeed(self, thread),
            _ => self.carry_further(thread, signal),
        }
    }

    #[inline(never)]
    pub(super) fn carry_further(&mut self, mut thread: ThreadId, mut signal: Signal) {
        self.machine.tracer.set_ended_by(0);
        while !self.machine.has_ended() {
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
        let id = self.forest.threads[*thread].step;
        self.forest.threads[*thread].state = ThreadState::Idle;
        let step = &self.program().steps[id];
        let Thread { origin, top, owner, .. } = self.forest.threads[*thread];
        if origin == Origin::Directed && top == owner {
            *thread = directing::hand_back(self, *thread);
            return Signal::Step(succeeded);
        }
        if let Some(annotations) = &step.annotations {
            succeeded |= annotations.ignore_failure;
            let persists = if succeeded {
                annotations.persistent_when_succeeds
            } else {
                annotations.persistent_when_fails
            };
            if persists {
                return self.restart(*thread);
            }
            self.forest.pop_node(self.machine, *thread);
        }
        if let StepKind::Call(Call { result, .. }) | StepKind::Input { result, .. } = &step.kind {
            match *result {
                Receiver::Return if succeeded => return Signal::Jump(Exit::Return),
                Receiver::Store(code) if succeeded => {
                    let (value, me) = (std::mem::take(&mut self.forest.returned), self.machine.me());
                    succeeded = self
                        .attempt(self.forest.site_of(*thread), |tree| tree.vm().run_on(code, me, value))
                        .is_some();
                }
                _ => self.forest.returned.set(Value::Nil),
            }
        }
        match self.tables.next_step[id] {
            Some(next) if succeeded => {
                self.arrive(*thread, next);
                Signal::Stop
            }
            _ if self.program().blocks[step.block].kind == BlockKind::Sequence => {
                Signal::Block(step.block, succeeded)
            }
            _ => self.end_branch(thread, step, succeeded),
        }
    }

    /// Starts a persistent step again: in the next tick if it got nowhere in this one.
    #[inline]
    pub(super) fn restart(&mut self, id: ThreadId) -> Signal {
        let Thread { top, step, events_taken, .. } = self.forest.threads[id];
        self.forest.returned.set(Value::Nil);
        self.forest.remove_watches(self.machine, top, |role| role != Role::Priority);
        self.move_behind_siblings(id);
        let (node, now) = (&self.forest.nodes[top], self.machine.world.tick());
        let took_no_event = node.events_taken == events_taken;
        let next_tick = took_no_event && node.started_at == now;
        if took_no_event {
            self.advance_cursor_to_turn_start(id);
        }
        if self.machine.tracer.is_on() {
            self.trace(id, self.step_span(id), |_| TraceEvent::Restarted { step, next_tick });
        }
        if next_tick {
            self.forest.sleep(self.machine, id, ThreadState::Sleeping(Sleep::BeforeRestart, now + 1));
        } else {
            self.forest.make_ready(id, ThreadState::Ready(Task::Start));
        }
        Signal::Stop
    }

    /// The thread must be in no queue.
    #[inline]
    fn move_behind_siblings(&mut self, id: ThreadId) {
        self.forest.turn.has_last_restarted |= self.forest.turn.last == id;
        if self.forest.threads[id].family.next == id {
            return;
        }
        self.forest.move_to_last(id);
        self.notify_forest_readers();
        if self.forest.threads[id].queues.has_had_demons {
            self.forest.sort_ready();
            self.forest.turn.has_reordered = true;
        }
    }

    fn end_branch(&mut self, thread: &mut ThreadId, step: &Step, succeeded: bool) -> Signal {
        let Thread { owner, cursor, .. } = self.forest.threads[*thread];
        self.forest.end_thread(self.machine, *thread);
        let node = &mut self.forest.nodes[owner];
        let (NodeKind::Fork { needed, running }, false) = (&mut node.kind, is_effect_only(step)) else {
            return Signal::Stop;
        };
        *running -= 1;
        if succeeded || matches!(self.tables.program.blocks[step.block].kind, BlockKind::Collection { .. }) {
            *needed -= 1;
        }
        if (1..=*running).contains(needed) {
            return Signal::Stop;
        }
        let (succeeded, above) = (*needed == 0, node.parent);
        *thread = node.thread;
        self.advance_cursor(*thread, cursor);
        self.remove_below(*thread, above);
        Signal::Block(step.block, succeeded)
    }

    #[inline]
    fn end_block(&mut self, thread: ThreadId, block: BlockId, succeeded: bool) -> Signal {
        if self.tables.has_scope[block] {
            self.remove_below(thread, self.forest.nodes[self.forest.threads[thread].top].parent);
        }
        let owner = self.program().blocks[block].owner;
        self.leave_block(thread, owner, succeeded, succeeded)
    }

    /// Goes on from a block that has ended. If it is the body of a loop, `repeats` says whether that goes round.
    #[inline]
    fn leave_block(&mut self, thread: ThreadId, owner: Owner, succeeded: bool, repeats: bool) -> Signal {
        match owner {
            Owner::Step(step) => {
                self.forest.threads[thread].step = step;
                match self.program().steps[step].kind {
                    StepKind::Loop { test, body, .. } if repeats => self.repeat_loop(thread, test, body),
                    _ => Signal::Step(succeeded),
                }
            }
            Owner::Production(_) => Signal::Production(succeeded),
            Owner::Resume(_) => {
                resuming::finish(self, thread);
                Signal::Stop
            }
            Owner::Root(_) | Owner::Demon(_) => {
                self.forest.end_thread(self.machine, thread);
                Signal::Stop
            }
        }
    }

    #[inline]
    fn repeat_loop(&mut self, thread: ThreadId, test: Option<CodeId>, body: BlockId) -> Signal {
        // Going round a `loop` is no step, but an empty one must still run out of work.
        if test.is_none() && !self.program().blocks[body].steps.is_empty() {
            return self.enter_block(thread, body);
        }
        self.forest.make_ready(thread, ThreadState::Ready(Task::TestLoop));
        Signal::Stop
    }

    /// Follows the program outwards, and the thread's nodes in step with it, to the loop or the body that is left.
    fn jump(&mut self, thread: &mut ThreadId, exit: Exit) -> Signal {
        let Thread { top: mut kept, mut step, cursor, .. } = self.forest.threads[*thread];
        let (program, value) = (self.program(), std::mem::take(&mut self.forest.returned));
        self.forest.threads[*thread].state = ThreadState::Idle;
        let nodes = &self.forest.nodes;
        let owner = loop {
            let id = program.steps[step].block;
            let block = &program.blocks[id];
            if block.kind != BlockKind::Sequence {
                (*thread, kept) = (nodes[kept].thread, nodes[kept].parent);
            }
            if self.tables.has_scope[id] {
                kept = nodes[kept].parent;
            }
            let Owner::Step(outer) = block.owner else { break block.owner };
            step = outer;
            if exit != Exit::Return && matches!(program.steps[step].kind, StepKind::Loop { .. }) {
                break block.owner;
            }
            if program.steps[step].annotations.is_some() {
                kept = nodes[kept].parent;
            }
        };
        self.advance_cursor(*thread, cursor);
        self.remove_below(*thread, kept);
        if let Owner::Production(_) = owner {
            self.forest.returned = value;
        }
        self.leave_block(*thread, owner, true, exit == Exit::Continue)
    }

    /// Removes all that is below `kept` in a thread, in forest order and children before parents. The thread's
    /// agent must be the running one.
    #[inline]
    pub fn remove_below(&mut self, from: ThreadId, kept: NodeId) {
        let mut thread = from;
        self.interrupt(thread);
        loop {
            let Thread { top, owner, .. } = self.forest.threads[thread];
            if thread == from && top == kept {
                return;
            } else if top == owner {
                let above = self.forest.nodes[owner].thread;
                if self.forest.is_directing(owner) {
                    directing::pass_the_right_to_go_on(self, thread, above);
                }
                self.forest.end_thread(self.machine, thread);
                thread = above;
                self.machine.set_agent(self.forest.threads[thread].agent);
            } else if let Some(child) = self.forest.nodes[top].first_child.to_option() {
                thread = child;
                self.machine.set_agent(self.forest.threads[thread].agent);
                self.interrupt(thread);
            } else {
                self.remove_node(thread, top);
            }
        }
    }

    #[inline]
    fn remove_node(&mut self, thread: ThreadId, node: NodeId) {
        match self.forest.nodes[node].kind {
            NodeKind::Goal(_) => self.close_goal(node, End::Removed),
            NodeKind::Scope(_) => {
                while let Some(step) = self.forest.nodes[node].kind.pop_defer() {
                    if let StepKind::Defer(code) = self.program().steps[step].kind
                        && shortcuts::run_defer(self, step).is_none()
                    {
                        self.attempt(self.forest.site_of_step(node), |tree| tree.vm().run(code));
                        self.machine.set_exit(None);
                    }
                }
            }
            NodeKind::Step
            | NodeKind::Fork { .. }
            | NodeKind::Answered(_)
            | NodeKind::Directing
            | NodeKind::Resume => {}
        }
        self.forest.pop_node(self.machine, thread);
    }

    /// Makes a thread idle, and undoes whatever its state had set up. A new state gets its case here.
    #[inline]
    fn interrupt(&mut self, id: ThreadId) {
        self.forest.dequeue(id);
        match self.forest.threads[id].state {
            ThreadState::WaitingUntil(watch) | ThreadState::WaitingFor { watch, .. } => {
                self.forest.remove_watch(self.machine, watch)
            }
            ThreadState::Asking => self.forest.asking = None,
            ThreadState::AtMenu { .. } => _ = menus::leave(self, id),
            ThreadState::Sleeping(..) => self.forest.cancel_timer(id),
            ThreadState::Acting(call, _) => {
                self.abandon_act(id, false);
                self.machine.world.frames.release(call.frame);
            }
            ThreadState::Idle
            | ThreadState::Running
            | ThreadState::Ready(_)
            | ThreadState::WaitingForever
            | ThreadState::Forked => {}
        }
        self.forest.threads[id].state = ThreadState::Idle;
    }
}
