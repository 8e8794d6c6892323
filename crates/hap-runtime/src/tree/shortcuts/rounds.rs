//! Another *round* of a persistent goal. Most agents live by one: its production ends, and it is at once pursued again.
//! If nothing can tell the old goal from the new, its node serves for both.

use crate::limits::STEP_WORK;
use crate::link::Tables;
use crate::link::shortcuts::Sequel;
use crate::tree::{Forest, NodeKind, Pause, Task, ThreadId, ThreadState};
use crate::vm::{Formulas, Machine};
use crate::world::FrameId;

/// Takes a thread from the success of a production's last step to the first step of the next production. It must be the
/// only one that can run, with nothing to settle, in a story that is not traced.
#[inline(always)]
pub(super) fn start_next_round(
    tables: &Tables,
    machine: &mut Machine,
    forest: &mut Forest,
    id: ThreadId,
) -> Option<()> {
    let (plans, thread) = (&tables.shortcuts.steps, &forest.threads[id]);
    let ends_production = matches!(plans[thread.step].on_success, Sequel::EndProduction { has_scope: false });
    (ends_production && plans[forest.nodes[thread.top].step].has_plain_rounds)
        .then(|| choose_again(tables, machine, forest, id))?
}

#[inline(never)]
fn choose_again(tables: &Tables, machine: &mut Machine, forest: &mut Forest, id: ThreadId) -> Option<()> {
    let has_room = forest.size() < machine.meter.limits().live_goals;
    let thread = &mut forest.threads[id];
    let (node, now) = (&mut forest.nodes[thread.top], machine.world.tick());
    let NodeKind::Goal(goal) = &mut node.kind else { return None };
    let took_no_event = node.events_taken == thread.events_taken;
    // A goal that a script has seen, as through `goals()`, has a record.
    let is_noticed = !tables.classes[machine.me().class].ignores_goal(goal.choices.annotated)
        || goal.record.is_some()
        || node.first_watch.is_some();
    let is_bound = node.pause != Pause::None || node.is_in_scene || goal.has_on_resume || goal.is_rival;
    let waits_for_next_tick = took_no_event && node.started_at == now;
    if is_noticed || is_bound || waits_for_next_tick || goal.failures.is_some() || !has_room {
        return None;
    }

    let plain = forest.plain_choices.of(tables, machine, goal.choices).filter(|it| it.parameters == 0)?;
    machine.set_frame(FrameId::NONE);
    let (production, step, locals) = Formulas::with(
        tables,
        machine,
        #[inline(always)]
        |formulas| {
            formulas.spend(STEP_WORK as u32);
            let best = plain.rank_by_formulas(formulas, 0).filter(|best| best.is_power_of_two())?;
            let production = plain.choices[best.trailing_zeros() as usize].production;
            let plan = &tables.shortcuts.productions[production];
            Some((production, plan.bare_start?, plan.locals))
        },
    )?;

    machine.world.frames.release(goal.locals);
    let frame = machine.world.frames.add(locals, FrameId::NONE);
    (goal.serial, goal.production, goal.locals) = (forest.records.next_serial(), Some(production), frame);
    goal.failed = 0;
    node.note_start(now, thread.events_taken);
    forest.links.set_goal(thread.top, 0, 0);
    forest.links.coverage.note(production.0 as usize);
    if took_no_event {
        thread.cursor = thread.cursor.max(forest.moment);
    }
    (thread.step, thread.frame, thread.state) = (step, frame, ThreadState::Ready(Task::Start));
    forest.turn.has_reordered |= thread.queues.has_had_demons;
    forest.move_to_last(id);
    Some(())
}
