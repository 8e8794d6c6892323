//! *Plain* turns, which most of a crowd's are: one thread ends its act or its wait, takes only
//! [plain steps](super::plain_steps), and starts its next act or wait. Nothing in such a turn can see the scheduler, so
//! the scheduler is not told of it.

use super::plain_steps::{Halt, run_plain_steps};
use crate::arena::ArenaId;
use crate::limits::STEP_WORK;
use crate::link::Tables;
use crate::link::shortcuts::{QuickStep, Sequel};
use crate::tree::forest::Extras;
use crate::tree::timers::Timer;
use crate::tree::{ActCall, ActEnd, ActState, Forest, Sleep, Task, ThreadId, ThreadState};
use crate::value::EntityId;
use crate::vm::Machine;
use crate::world::FrameId;

/// The next turn that is the scheduler's to run.
pub(crate) enum NextTurn {
    /// The tick is over.
    None,
    /// The allowance of work is used up.
    Later,
    Whole(EntityId),
    /// It began as a plain turn, and has used some of its work. The thread has run last, and is either ready, or has
    /// just succeeded in its step.
    Rest {
        agent: EntityId,
        thread: ThreadId,
        has_succeeded: bool,
    },
}

/// Takes turns for as long as they are plain, and takes their work off the allowance.
#[inline(never)]
pub(crate) fn take_plain_turns(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    allowance: &mut u64,
) -> NextTurn {
    let may_be_plain =
        machine.is_optimised() && machine.tracer.traces_no_one() && !forest.faults.has_set_aside_any();
    while let Some(agent) = machine.world.roster.next_turn() {
        let Some(thread) = end_plainly(tables, machine, forest, agent, may_be_plain) else {
            return NextTurn::Whole(agent);
        };
        machine.meter.begin_turn();
        let fuel = machine.meter.budget().fuel;
        if let Err(has_succeeded) = go_on(tables, machine, forest, thread, fuel.saturating_sub(*allowance)) {
            return NextTurn::Rest { agent, thread, has_succeeded };
        }
        machine.meter.add_turn_to_tick();
        *allowance = allowance.saturating_sub(fuel - machine.meter.budget().fuel);
        if *allowance == 0 {
            return NextTurn::Later;
        }
    }
    NextTurn::None
}

/// Ends the act or the wait of an agent's only due thread, if the agent has nothing else to see to.
#[inline(always)]
fn end_plainly(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    agent: EntityId,
    may_be_plain: bool,
) -> Option<ThreadId> {
    let own = &mut forest.agents[agent.index()];
    let (id, thread) = (own.first_due, forest.threads.get_mut(own.first_due).filter(|_| may_be_plain)?);
    if thread.queues.next_due.is_some()
        || machine.watches.has_dirty(agent)
        || machine.world.libraries_due(agent) != 0
    {
        return None;
    }
    if own.extras.as_deref().is_some_and(|extras| !is_at_rest(extras)) {
        return None;
    }
    match thread.state {
        ThreadState::Acting(call, ActState::Performing(ActEnd::Succeeds, _))
            if tables.shortcuts.acts[call.act].ends_plainly && own.first_holder == id =>
        {
            own.first_holder = thread.queues.next_holder;
            machine.world.frames.release(call.frame);
        }
        ThreadState::Sleeping(Sleep::Wait, _) => thread.cursor = thread.cursor.max(forest.moment),
        _ => return None,
    }
    (own.first_due, thread.queues.is_due) = (ThreadId::NONE, false);
    forest.timers.pending -= 1;
    machine.set_agent(agent);
    Some(id)
}

/// Whether an agent has no events, no act that waits, and nothing that is or could be suspended.
#[inline(never)]
fn is_at_rest(extras: &Extras) -> bool {
    !extras.has_rarer_work()
        && !extras.mailbox.is_due_for_trimming()
        && extras.blocked.is_empty()
        && extras.joints.is_empty()
        && !extras.rivals.have_changed
        && extras.rivals.is_empty()
}

/// Takes a thread from the step that has succeeded into its next act or wait. If it stops short, it says whether that
/// is at a step's success.
#[inline(always)]
fn go_on(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    id: ThreadId,
    pause_below: u64,
) -> Result<(), bool> {
    let thread = &mut forest.threads[id];
    let task;
    (thread.step, task) = match tables.shortcuts.steps[thread.step].on_success {
        Sequel::Start(next) => (next, Task::Start),
        Sequel::TestLoop(next) => (next, Task::TestLoop),
        _ => return Err(true),
    };
    let (quick, task) = match run_plain_steps(tables, machine, &mut forest.nodes, thread, task, pause_below) {
        Halt::Before(quick, task) => (quick, task),
        Halt::ForScheduler(task) => (&QuickStep::No, task),
        Halt::Succeeded => return Err(true),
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
                return Ok(());
            }
            until
        }
        QuickStep::Wait(ticks) if machine.meter.try_spend(STEP_WORK) => {
            thread.state = ThreadState::Sleeping(Sleep::Wait, now.saturating_add(ticks));
            now.saturating_add(ticks)
        }
        _ => {
            thread.state = ThreadState::Ready(task);
            return Err(false);
        }
    };
    forest.timers.pending += 1;
    forest.timers.set(now, until, Timer::Thread(id));
    machine.world.roster.set_awake(thread.agent, false);
    Ok(())
}
