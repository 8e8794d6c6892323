//! Taking a thread on from a step that has succeeded, by the plan that was made when the program was linked.

use crate::link::shortcuts::Sequel;
use crate::tree::outcomes::Signal;
use crate::tree::{Task, ThreadId, ThreadState, Tree};

/// Carries the success of a thread's step up as far as it goes.
#[inline(never)]
pub(in crate::tree) fn succeed(tree: &mut Tree, id: ThreadId) {
    let signal = follow_plans(tree, id);
    if !matches!(signal, Signal::Stop) {
        tree.carry_further(id, signal);
    }
}

/// Returns what is left for the general path.
#[inline(always)]
fn follow_plans(tree: &mut Tree, id: ThreadId) -> Signal {
    let machine = &*tree.machine;
    if !machine.is_optimised()
        || machine.tracer.is_on()
        || machine.has_ended()
        || !tree.forest.returned.is_nil()
    {
        return Signal::Step(true);
    }
    let (plans, thread) = (&tree.tables.shortcuts.steps, &mut tree.forest.threads[id]);
    thread.state = ThreadState::Idle;
    let mut sequel = plans[thread.step].on_success;
    loop {
        let thread = &mut tree.forest.threads[id];
        sequel = match sequel {
            Sequel::Unknown => return Signal::Step(true),
            Sequel::Start(next) | Sequel::TestLoop(next) => {
                let task = if matches!(sequel, Sequel::Start(_)) { Task::Start } else { Task::TestLoop };
                thread.step = next;
                break tree.forest.make_ready(id, ThreadState::Ready(task));
            }
            Sequel::Arrive(next) => break tree.arrive(id, next),
            Sequel::Restart => return tree.restart(id),
            Sequel::EndThread => break tree.forest.end_thread(tree.machine, id),
            Sequel::EndStep(outer) => {
                thread.step = outer;
                plans[outer].on_success
            }
            Sequel::LeaveNode => {
                let step = thread.step;
                tree.forest.pop_node(tree.machine, id);
                plans[step].outside
            }
            Sequel::EndProduction { has_scope: true } => {
                let scope = thread.top;
                tree.remove_below(id, tree.forest.nodes[scope].parent);
                if tree.machine.has_ended() {
                    break;
                }
                Sequel::EndProduction { has_scope: false }
            }
            Sequel::EndProduction { has_scope: false } => {
                let goal = thread.top;
                tree.end_goal(goal, true);
                if tree.machine.has_ended() {
                    break;
                }
                plans[tree.forest.threads[id].step].on_success
            }
        };
    }
    Signal::Stop
}
