//! Testing a condition that only compares variables with constants, without starting the interpreter.
//!
//! This only reads, so after `None` the interpreter can start over.

use super::parts::if_set;
use crate::link::Tables;
use crate::link::shortcuts::Variable;
use crate::value::Value;
use crate::vm::Machine;
use crate::watches::WatchId;
use crate::world::FrameId;
use hap_ir::{CodeId, Expr, Op};

/// For the running agent. It tells the watch that is being evaluated, if any, what it reads.
#[inline(always)]
pub(crate) fn test_comparisons(
    tables: &Tables,
    machine: &mut Machine,
    condition: CodeId,
    frame: FrameId,
) -> Option<bool> {
    let (me, is_optimised) = (machine.me(), machine.is_optimised());
    let Machine { world, watches, .. } = machine;
    let (slots, first) =
        (&tables.classes.get(me.class).filter(|_| is_optimised)?.slots, world.first_field(me)?);
    all_hold(tables, condition, |variable| match variable {
        Variable::Own(name) => {
            let slot = slots.get(name)?;
            watches.note_field_read(me.id, slot);
            world.field_at(first + slot)
        }
        _ if watches.is_evaluating() => None,
        Variable::Global(global) => Some(world.global(global)),
        Variable::Local(slot) => world.frames.locals(frame).get(usize::from(slot)),
    })
}

/// Evaluates a watch of the running agent's, if it reads only that agent's fields.
#[inline(never)]
pub(crate) fn watch_comparisons(
    tables: &Tables,
    machine: &mut Machine,
    watch: WatchId,
    condition: CodeId,
) -> Option<bool> {
    let (me, world) = (machine.me(), &machine.world);
    // The trace must know which assignment woke a watch.
    let class = tables.classes.get(me.class).filter(|_| machine.is_optimised() && !machine.tracer.is_on())?;
    let (first, mut read) = (world.first_field(me)?, 0);
    let holds = all_hold(tables, condition, |variable| {
        let Variable::Own(name) = variable else { return None };
        let slot = class.slots.get(name)?;
        read |= 1_u64.checked_shl(slot as u32)?;
        world.field_at(first + slot)
    })?;
    machine.watches.set_own_reads(watch, read).then_some(holds)
}

/// The same for a watch that is only one of those fields. It counts 1.
#[inline]
pub(crate) fn watch_field(
    tables: &Tables,
    machine: &mut Machine,
    watch: WatchId,
    expr: Expr,
) -> Option<Value> {
    let [Op::GetOwn { to, name }, Op::Return { value }] = *tables.program.ops_of(expr) else { return None };
    let me =
        Some(machine.me()).filter(|_| to == value && machine.is_optimised() && !machine.tracer.is_on())?;
    let slot = tables.classes.get(me.class)?.slots.get(name)?;
    let field = if_set(machine.world.field_if_alive(me, slot)?)?;
    let is_noted = machine.watches.set_own_reads(watch, 1_u64.checked_shl(slot as u32)?);
    (is_noted && machine.meter.try_spend(1)).then(|| field.copy())
}

#[inline(always)]
fn all_hold<'v>(
    tables: &Tables,
    condition: CodeId,
    mut read: impl FnMut(Variable) -> Option<&'v Value>,
) -> Option<bool> {
    for comparison in tables.shortcuts.comparisons[condition].as_deref()? {
        if !comparison.holds(read(comparison.variable)?)? {
            return Some(false);
        }
    }
    Some(true)
}
