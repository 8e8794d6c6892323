//! *Plain* steps, which need no interpreter, cannot go wrong and change nothing in the forest but their own thread's place.

use crate::arena::Arena;
use crate::limits::STEP_WORK;
use crate::link::Tables;
use crate::link::shortcuts::{FormulaId, QuickStep, RangePlan, Sequel};
use crate::tree::node::Node;
use crate::tree::thread::Thread;
use crate::tree::{NodeId, NodeKind, Task};
use crate::value::Value;
use crate::vm::{Formulas, Machine, count_in_field, test_comparisons};
use crate::world::FrameId;
use hap_ir::StepId;

/// Why a run of plain steps has stopped. The thread's `step` says where.
pub(super) enum Halt<'t> {
    /// This step is not plain, and is next.
    Before(&'t QuickStep, Task),
    /// The same, but first the scheduler must look at what has happened.
    ForScheduler(Task),
    /// This step has succeeded, and what follows is not plain.
    Succeeded,
}

/// Runs the running agent's thread on from its step, in a story that is not traced. The caller sets its state.
#[inline(always)]
pub(super) fn run_plain_steps<'t>(
    tables: &'t Tables,
    machine: &mut Machine,
    nodes: &mut Arena<NodeId, Node>,
    thread: &mut Thread,
    mut task: Task,
    pause_below: u64,
) -> Halt<'t> {
    loop {
        let plan = &tables.shortcuts.steps[thread.step];
        // Where it leads, unless that is to its own success.
        let inside: Option<Option<StepId>> = match plan.quick {
            _ if !plan.is_plain || machine.meter.budget().fuel < STEP_WORK => None,
            QuickStep::Count { field, by } => count_in_field(tables, machine, field, by).map(|()| None),
            QuickStep::Range(ref range) => go_round(tables, machine, thread.frame, range, task),
            QuickStep::Test { test, then, otherwise } => {
                test_comparisons(tables, machine, test, thread.frame)
                    .map(|holds| holds.then_some(then).or(otherwise))
            }
            QuickStep::Enter { first, is_annotated } => {
                if is_annotated {
                    nodes[thread.top].note_start(machine.world.tick(), thread.events_taken);
                }
                Some(Some(first))
            }
            QuickStep::Defer(_) if let NodeKind::Scope(defers) = &mut nodes[thread.top].kind => {
                defers.push(thread.step);
                Some(None)
            }
            _ => None,
        };
        let Some(inside) = inside else { return Halt::Before(&plan.quick, task) };
        machine.meter.charge(STEP_WORK);
        (thread.step, task) = match (inside, plan.on_success) {
            (Some(next), _) | (None, Sequel::Start(next)) => (next, Task::Start),
            (None, Sequel::TestLoop(next)) => (next, Task::TestLoop),
            _ => return Halt::Succeeded,
        };
        if machine.watches.has_woken_any() || machine.meter.budget().fuel < pause_below {
            return Halt::ForScheduler(task);
        }
    }
}

/// Starts a `for` over a range, or tests it again. Gives its body if it goes round.
#[inline(never)]
fn go_round(
    tables: &Tables,
    machine: &mut Machine,
    frame: FrameId,
    range: &RangePlan,
    task: Task,
) -> Option<Option<StepId>> {
    if machine.world.frames.is_watched(frame) {
        return None;
    }
    if task == Task::Start {
        let first = range.bounds?;
        machine.set_frame(frame);
        let bounds = Formulas::with(tables, machine, |formulas| {
            Some([formulas.number(first)?, formulas.number(FormulaId(first.0 + 1))?])
        })?;
        let locals = machine.world.frames.locals_mut(frame);
        range
            .state
            .into_iter()
            .zip(bounds)
            .for_each(|(slot, bound)| locals[usize::from(slot)].set_number(bound));
    }
    let locals = machine.world.frames.locals_mut(frame);
    let Ok([Value::Number(next), Value::Number(end)]) = locals.get_disjoint_mut(range.state.map(usize::from))
    else {
        return None;
    };
    if *next >= *end {
        return Some(None);
    }
    let number = std::mem::replace(next, *next + 1.0);
    range.variable.into_iter().for_each(|variable| locals[usize::from(variable)].set_number(number));
    Some(Some(range.body))
}
