//! Running a step by the plan that was made for it when the program was linked.

use super::choice::{is_unheard, start_unheard};
use super::plain_steps::{Halt, run_plain_steps};
use super::rounds::start_next_round;
use super::succeed;
use crate::limits::STEP_WORK;
use crate::link::Tables;
use crate::link::shortcuts::{CallPlan, QuickStep};
use crate::tree::outcomes::Signal;
use crate::tree::{ActCall, ActEnd, ActState, Forest, Sleep, Task, ThreadId, ThreadState, Tree};
use crate::value::Value;
use crate::vm::{Machine, Position, count_in_field, frame_by_formulas};
use crate::world::{Found, FrameId};
use hap_ir::{ActId, Step, StepId, StepKind};

/// Runs a step, and goes on with the next for as long as the scheduler would have no choice but to do the same. With
/// `None`, it is the general path that must go on.
#[inline(always)]
pub(in crate::tree) fn run_steps(tree: &mut Tree, id: ThreadId, pause_below: u64) -> Option<()> {
    let Forest { threads, nodes, .. } = &mut *tree.forest;
    let thread = &mut threads[id];
    let ThreadState::Ready(task @ (Task::Start | Task::TestLoop)) = thread.state else { return None };
    (tree.machine.is_optimised() && !tree.machine.tracer.is_on()).then_some(())?;
    // Any other ready thread has lost to this one, and would lose again before each plain step.
    let (quick, task) = match run_plain_steps(tree.tables, tree.machine, nodes, thread, task, pause_below) {
        Halt::Before(quick, task) => (quick, task),
        Halt::ForScheduler(task) => {
            thread.state = ThreadState::Ready(task);
            return Some(());
        }
        Halt::Succeeded => {
            succeed(tree, id);
            return Some(());
        }
    };
    thread.state = ThreadState::Ready(task);
    tree.machine.meter.try_spend(STEP_WORK).then_some(())?;
    let stepped = match *quick {
        QuickStep::Act { .. } | QuickStep::ActWith { .. } => {
            act_call(tree.tables, tree.machine, thread.frame, quick).map(|call| _ = tree.claim(id, call))
        }
        QuickStep::Wait(ticks) => {
            let until = tree.machine.world.tick().saturating_add(ticks);
            tree.forest.sleep(tree.machine, id, ThreadState::Sleeping(Sleep::Wait, until));
            Some(())
        }
        QuickStep::Call(ref plan) => call(tree, id, plan),
        QuickStep::Think | QuickStep::Range(_) => think(tree, id, task, pause_below),
        _ => None,
    };
    if stepped.is_none() {
        tree.machine.meter.refund(STEP_WORK);
    }
    stepped
}

/// For a step in this frame, if it is an act that needs no lookup and no interpreter.
#[inline(always)]
pub(super) fn act_call(
    tables: &Tables,
    machine: &mut Machine,
    frame: FrameId,
    quick: &QuickStep,
) -> Option<ActCall> {
    match *quick {
        QuickStep::Act { act, uses, .. } => Some(ActCall { act, frame: FrameId::NONE, uses }),
        QuickStep::ActWith { act, uses, arguments, locals } => {
            machine.set_frame(frame);
            Some(ActCall { act, frame: frame_by_formulas(tables, machine, arguments, locals.into())?, uses })
        }
        _ => None,
    }
}

/// Runs a mental step, an `if` or a loop, and as many more as its code goes on to.
#[inline(never)]
fn think(tree: &mut Tree, id: ThreadId, task: Task, pause_below: u64) -> Option<()> {
    let (steps, site, thread) =
        (&tree.program().steps, tree.forest.site_of(id), &mut tree.forest.threads[id]);
    let first = &steps[thread.step];
    let code = if task == Task::TestLoop { first.test() } else { first.first_code() }?;
    let mut position = Position { step: thread.step, is_at_test: first.test() == Some(code) };
    thread.state = ThreadState::Running;
    let mut value = Value::Nil;
    let has_run = tree.attempt(site, |tree| {
        tree.machine.begin_steps(position, pause_below);
        let outcome = tree.vm().run_pausably(code).map(|result| value.put(result));
        position = tree.machine.end_steps();
        tree.forest.threads[id].step = position.step;
        outcome?;
        match steps[position.step].test() {
            Some(test) if position.is_at_test => tree.vm().truth_of(test, &value).map(drop),
            _ => Ok(()),
        }
    });
    let value = has_run.map(|()| value);
    let last = &steps[position.step];
    let signal = match last.kind {
        StepKind::Mental(_) => tree.end_mental(id, value),
        _ if position.is_at_test => {
            tree.follow_test(id, last, value.map(|holds| matches!(holds, Value::Bool(true))))
        }
        _ if value.is_none() => tree.fail_or_pause(id, Task::Start),
        _ => tree.test(id, last),
    };
    tree.carry_up(id, signal);
    Some(())
}

/// Starts a goal, or an act that is given just its parameters.
#[inline(never)]
fn call(tree: &mut Tree, id: ThreadId, plan: &CallPlan) -> Option<()> {
    let program = tree.program();
    let found = tree.machine.world.members.find(tree.tables, tree.machine.me().class, plan.name, None);
    let len = match found {
        Found::Goal(_) if tree.has_room_to_grow() => 0,
        Found::Act(act) if program.acts[act].parameters.len() == plan.count.into() => {
            program.acts[act].locals.len()
        }
        _ => return None,
    };
    let thread = &mut tree.forest.threads[id];
    let (step_id, step) = (thread.step, &program.steps[thread.step]);
    thread.state = ThreadState::Running;
    if let Some(annotations) = &step.annotations
        && let Some(succeeded) = tree.start_monitors(id, step, annotations)
    {
        let signal = tree.end_unstarted(id, step, succeeded);
        tree.carry_up(id, signal);
        return Some(());
    }
    let signal = match (frame_of_arguments(tree, id, step, plan, len), found) {
        (None, _) => tree.fail_or_pause(id, Task::Start),
        (Some(_), _) if tree.machine.has_ended() => Signal::Stop,
        (Some(frame), Found::Act(act)) => tree.start_act(id, act, frame),
        (Some(frame), Found::Goal(choices)) => {
            let node = tree.add_goal(id, plan.name, choices, frame);
            let started =
                if is_unheard(tree, choices, step_id) { start_unheard(tree, id, node) } else { None };
            started.unwrap_or_else(|| tree.start_goal(id, node))
        }
        (Some(_), Found::Function(_)) => unreachable!("a function takes the general path"),
    };
    tree.carry_up(id, signal);
    Some(())
}

/// It has at least `len` slots. `None` if the arguments went wrong, or have paused.
#[inline(always)]
fn frame_of_arguments(
    tree: &mut Tree,
    id: ThreadId,
    step: &Step,
    plan: &CallPlan,
    len: usize,
) -> Option<FrameId> {
    let (machine, count) = (&mut *tree.machine, plan.count.into());
    let Some((code, formulas)) = plan.arguments else {
        return Some(machine.world.frames.add(len, FrameId::NONE));
    };
    machine.set_frame(tree.forest.threads[id].frame);
    formulas.and_then(|run| frame_by_formulas(tree.tables, machine, run, len)).or_else(|| {
        tree.attempt(tree.forest.site_of(id), |tree| {
            tree.vm()
                .frame_of_arguments(code, count, len, step.may_pause())
                .map_err(|fault| fault.at(step.span))
        })
    })
}

/// Runs a `defer` that only counts in a field.
#[inline(always)]
pub(in crate::tree) fn run_defer(tree: &mut Tree, step: StepId) -> Option<()> {
    let QuickStep::Defer(Some((field, by))) = tree.tables.shortcuts.steps[step].quick else { return None };
    let may_run = tree.machine.is_optimised() && !tree.machine.has_ended() && tree.machine.agent().is_some();
    may_run.then(|| count_in_field(tree.tables, tree.machine, field, by))?
}

/// Ends an agent's only due thread. It will most likely run next, so it is kept out of the queue if it can be.
#[inline(always)]
pub(in crate::tree) fn end_lone_due(tree: &mut Tree, is_settled: bool) -> Option<()> {
    let (&[agent], true) = (tree.forest.members(), tree.machine.is_optimised()) else { return None };
    let Some(id) = tree.forest.agent(agent).first_due.to_option() else { return Some(()) };
    if tree.forest.threads[id].queues.next_due.is_some() {
        return None;
    }
    tree.forest.agent_mut(agent).first_due = ThreadId::NONE;
    tree.forest.turn.last = id;
    let signal = tree.end_timer(id);
    let is_alone =
        |tree: &Tree| is_settled && !tree.machine.watches.has_woken_any() && tree.forest.ready_count() == 0;
    if matches!(signal, Signal::Step(true))
        && is_alone(tree)
        && tree.forest.returned.is_nil()
        && !tree.must_stop()
        && !tree.machine.tracer.is_on()
        && start_next_round(tree.tables, tree.machine, tree.forest, id).is_some()
    {
        return Some(());
    }
    tree.carry_up(id, signal);
    if !is_alone(tree) {
        std::mem::take(&mut tree.forest.turn.last)
            .to_option()
            .into_iter()
            .for_each(|last| tree.forest.enqueue(last));
    }
    Some(())
}

/// The resources of an act whose `uses` is constant.
#[inline(always)]
pub(in crate::tree) fn resources(tree: &Tree, act: ActId) -> Option<u64> {
    tree.tables.shortcuts.acts[act].uses.filter(|_| tree.machine.is_optimised())
}

/// The same for its duration.
#[inline(always)]
pub(in crate::tree) fn duration(tree: &Tree, act: ActId) -> Option<u64> {
    tree.tables.shortcuts.acts[act].ticks.filter(|_| tree.machine.is_optimised())
}

/// Performs a claimed act that has no body and a constant duration.
#[inline(always)]
pub(in crate::tree) fn perform(tree: &mut Tree, id: ThreadId) -> Option<()> {
    let thread = &mut tree.forest.threads[id];
    let ThreadState::Acting(call, state) = &mut thread.state else { return None };
    let plan = &tree.tables.shortcuts.acts[call.act];
    let ticks =
        plan.ticks.filter(|_| plan.is_idle && tree.machine.is_optimised() && !tree.machine.tracer.is_on())?;
    let until = tree.machine.world.tick().saturating_add(ticks);
    (*state, thread.cursor) = (ActState::Performing(ActEnd::Succeeds, until), tree.forest.moment);
    tree.forest.set_timer(tree.machine, id, until);
    Some(())
}
