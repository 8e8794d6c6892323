//! *Plain* turns, which most of a crowd's are: one thread ends its act or its wait, takes only
//! [plain steps](super::plain_steps) or [another round](super::rounds), and starts its next act or wait. The scheduler
//! would have nothing to decide in such a turn, so it is not told of it.

use super::plain_steps::{Halt, run_plain_steps};
use super::rounds::start_next_round;
use super::steps::act_call;
use crate::arena::ArenaId;
use crate::host::Host;
use crate::limits::STEP_WORK;
use crate::link::Tables;
use crate::link::shortcuts::{QuickStep, Sequel};
use crate::tree::forest::Extras;
use crate::tree::timers::Timer;
use crate::tree::{ActCall, ActEnd, ActState, Forest, Sleep, Task, ThreadId, ThreadState, Tree};
use crate::value::EntityId;
use crate::vm::{Loan, Machine};
use crate::world::FrameId;

/// The next turn that is the scheduler's to run. All but a whole one began as plain turns, and have used some work.
pub(crate) enum NextTurn {
    /// The tick is over.
    None,
    /// The allowance of work is used up.
    Later,
    Whole(EntityId),
    /// Its agent is seated, and its libraries have given it something to settle.
    Prepared,
    /// The thread has run last, and is either ready, or has just succeeded in its step.
    Rest {
        agent: EntityId,
        thread: ThreadId,
        has_succeeded: bool,
    },
    /// Its agent is seated, and the body of its act has paused or has had some effect on the forests.
    Performed,
}

/// Takes turns for as long as they are plain, and takes their work off the allowance.
#[inline(never)]
pub(crate) fn take_plain_turns(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    host: &mut dyn Host,
    allowance: &mut u64,
) -> NextTurn {
    let may_be_plain =
        machine.is_optimised() && machine.tracer.traces_no_one() && !forest.faults.has_set_aside_any();
    while let Some(agent) = machine.world.roster.next_turn() {
        let Some(thread) = lone_due_thread(tables, machine, forest, agent, may_be_plain) else {
            return NextTurn::Whole(agent);
        };
        machine.meter.begin_turn();
        machine.set_agent(agent);
        if machine.world.libraries_due(agent) != 0
            && !start_libraries(&mut Tree::new(Loan { tables, machine, host }, forest), agent, thread)
        {
            return NextTurn::Prepared;
        }
        end_plainly(machine, forest, thread);
        let fuel = machine.meter.budget().fuel;
        let pause_below = fuel.saturating_sub(*allowance);
        let stop = go_on(tables, machine, forest, thread, pause_below);
        let is_over = match stop {
            Stop::Asleep => true,
            Stop::Before(quick) => {
                machine.set_pause_below(pause_below);
                match perform_alone(tables, machine, forest, host, thread, quick) {
                    Some(is_over) => is_over,
                    None => return NextTurn::Rest { agent, thread, has_succeeded: false },
                }
            }
            Stop::Succeeded => return NextTurn::Rest { agent, thread, has_succeeded: true },
        };
        *allowance = allowance.saturating_sub(fuel.saturating_sub(machine.meter.budget().fuel));
        if !is_over {
            return NextTurn::Performed;
        }
        machine.meter.add_turn_to_tick();
        if *allowance == 0 {
            return NextTurn::Later;
        }
    }
    NextTurn::None
}

/// An agent's only due thread, if the agent has nothing else to see to, and the act or wait ends with no code.
#[inline(always)]
fn lone_due_thread(
    tables: &Tables,
    machine: &Machine,
    forest: &mut Forest,
    agent: EntityId,
    may_be_plain: bool,
) -> Option<ThreadId> {
    let own = &mut forest.agents[agent.index()];
    let (id, thread) = (own.first_due, forest.threads.get(own.first_due).filter(|_| may_be_plain)?);
    let ends_plainly = match thread.state {
        ThreadState::Acting(call, ActState::Performing(ActEnd::Succeeds, _)) => {
            tables.shortcuts.acts[call.act].ends_plainly && own.first_holder == id
        }
        ThreadState::Sleeping(Sleep::Wait, _) => true,
        _ => false,
    };
    let is_alone = !thread.queues.next_due.is_some() && !machine.watches.has_dirty(agent);
    (ends_plainly && is_alone && (own.extras.is_none() || is_at_rest(&mut own.extras))).then_some(id)
}

/// Whether an agent's extras leave its turn plain. Asking misses the processor's cache, so extras that have long been
/// empty are freed.
#[inline(never)]
fn is_at_rest(slot: &mut Option<Box<Extras>>) -> bool {
    const LONG: u8 = 16;
    let Some(extras) = slot else { return true };
    extras.restful_turns = extras.restful_turns.wrapping_add(1);
    if extras.restful_turns == LONG && extras.is_empty() {
        *slot = None;
        return true;
    }
    extras.has_nothing_pending() && !extras.mailbox.is_due_for_trimming()
}

/// Says whether the turn is still plain. If not, the agent is left seated.
#[inline(never)]
fn start_libraries(tree: &mut Tree, agent: EntityId, due: ThreadId) -> bool {
    tree.forest.seat_alone(agent);
    tree.start_library_turns(agent);
    // A root that is spawned beside a due thread wakes no one.
    tree.forest.agent(agent).first_due == due && unseat_if_quiet(tree)
}

/// After code has run.
#[inline(always)]
fn unseat_if_quiet(tree: &mut Tree) -> bool {
    let is_quiet = !tree.machine.watches.has_woken_any() && !tree.must_stop();
    is_quiet && tree.forest.pop_member().is_some()
}

#[inline(always)]
fn end_plainly(machine: &mut Machine, forest: &mut Forest, id: ThreadId) {
    let thread = &mut forest.threads[id];
    let own = &mut forest.agents[thread.agent.index()];
    if let ThreadState::Acting(call, _) = thread.state {
        own.first_holder = thread.queues.next_holder;
        machine.world.frames.release(call.frame);
    } else {
        thread.cursor = thread.cursor.max(forest.moment);
    }
    (own.first_due, thread.queues.is_due) = (ThreadId::NONE, false);
    forest.timers.pending -= 1;
}

/// How far a thread has got.
enum Stop<'t> {
    /// It is in a wait, or in an act that has no body.
    Asleep,
    /// It is ready to take this step.
    Before(&'t QuickStep),
    /// Its step has succeeded.
    Succeeded,
}

/// Takes a thread from the step that has succeeded to its next act or wait.
#[inline(always)]
fn go_on<'t>(
    tables: &'t Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    id: ThreadId,
    pause_below: u64,
) -> Stop<'t> {
    let mut thread = &mut forest.threads[id];
    let task;
    (thread.step, task) = match tables.shortcuts.steps[thread.step].on_success {
        Sequel::Start(next) => (next, Task::Start),
        Sequel::TestLoop(next) => (next, Task::TestLoop),
        Sequel::EndProduction { .. } => {
            if start_next_round(tables, machine, forest, id).is_none() {
                return Stop::Succeeded;
            }
            thread = &mut forest.threads[id];
            (thread.step, Task::Start)
        }
        _ => return Stop::Succeeded,
    };
    let (quick, task) = match run_plain_steps(tables, machine, &mut forest.nodes, thread, task, pause_below) {
        Halt::Before(quick, task) => (quick, task),
        Halt::ForScheduler(task) => (&QuickStep::No, task),
        Halt::Succeeded => return Stop::Succeeded,
    };
    let (now, own) = (machine.world.tick(), &mut forest.agents[thread.agent.index()]);
    let until = match *quick {
        QuickStep::Act { act, uses, idle_ticks: Some(ticks) }
            if !own.first_holder.is_some() && machine.meter.try_spend(STEP_WORK) =>
        {
            let ticks = u64::from(ticks.get());
            let (call, until) = (ActCall { act, frame: FrameId::NONE, uses }, now.saturating_add(ticks));
            thread.state = ThreadState::Acting(call, ActState::Performing(ActEnd::Succeeds, until));
            (own.first_holder, thread.queues.next_holder, thread.cursor) =
                (id, ThreadId::NONE, forest.moment);
            if ticks == 1 {
                (own.first_due, thread.queues.is_due, thread.queues.next_due) = (id, true, ThreadId::NONE);
                forest.timers.pending += 1;
                return Stop::Asleep;
            }
            until
        }
        QuickStep::Wait(ticks) if machine.meter.try_spend(STEP_WORK) => {
            thread.state = ThreadState::Sleeping(Sleep::Wait, now.saturating_add(ticks));
            now.saturating_add(ticks)
        }
        _ => {
            thread.state = ThreadState::Ready(task);
            return Stop::Before(quick);
        }
    };
    forest.timers.pending += 1;
    forest.timers.set(now, until, Timer::Thread(id));
    machine.world.roster.set_awake(thread.agent, machine.world.libraries_due(thread.agent) != 0);
    Stop::Asleep
}

/// Takes a ready thread's step, if that is the script's own act, of a constant duration, and nothing can be in its way.
#[inline(always)]
fn claim(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    id: ThreadId,
    quick: &QuickStep,
) -> Option<(ActCall, u64)> {
    let (QuickStep::Act { act, .. } | QuickStep::ActWith { act, .. }) = *quick else { return None };
    let thread = &mut forest.threads[id];
    let (own, ticks) = (&forest.agents[thread.agent.index()], tables.shortcuts.acts[act].ticks?);
    let may_be_blocked = own.first_holder.is_some() || tables.scenes.has_joint_productions;
    if may_be_blocked || tables.program.acts[act].is_extern || !machine.meter.try_spend(STEP_WORK) {
        return None;
    }
    let Some(call) = act_call(tables, machine, thread.frame, quick) else {
        machine.meter.refund(STEP_WORK);
        return None;
    };
    (thread.state, thread.cursor) = (ThreadState::Acting(call, ActState::Claimed(0)), forest.moment);
    forest.hold(id, call.uses);
    Some((call, ticks))
}

/// Takes a ready thread's step and performs it, if it is such an act. Says whether that has ended the turn. If not,
/// the agent is left seated.
#[inline(never)]
fn perform_alone(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    host: &mut dyn Host,
    id: ThreadId,
    quick: &QuickStep,
) -> Option<bool> {
    let ((call, ticks), agent) = (claim(tables, machine, forest, id, quick)?, machine.agent());
    forest.seat_alone(agent);
    (forest.turn.last, forest.turn.is_performing) = (id, true);
    let tree = &mut Tree::new(Loan { tables, machine, host }, forest);
    tree.run_body(id, call, Some(ticks), true);
    if tree.machine.is_paused() {
        tree.forest.turn.claims.push(id);
        return Some(false);
    }
    tree.destroy_doomed();
    tree.forest.turn.is_performing = false;
    let is_over = unseat_if_quiet(tree);
    if is_over && ticks > 1 {
        let has_work = tree.forest.has_work(agent) || tree.machine.world.libraries_due(agent) != 0;
        tree.machine.world.roster.set_awake(agent, has_work);
    }
    Some(is_over)
}
