//! Recognising the conditions of `on` triggers that only bind an event's fields, and then test a formula.

use super::formula::FormulaId;
use super::fusing::Fuser;
use hap_ir::{Expr, Op, Slot, Trigger};

pub(crate) struct Pattern {
    /// The position of each field that is bound, and its local.
    pub binds: Box<[(usize, Slot)]>,
    /// Its `when`, which reads those locals.
    pub guard: Option<FormulaId>,
}

pub(super) fn of(fuser: &mut Fuser, trigger: &Trigger) -> Option<Pattern> {
    let program = fuser.program;
    let (fields, mut ops) =
        (&program.records[trigger.on?].fields, program.ops_of(Expr::Code(trigger.condition?)).to_vec());
    let reads = ops.iter().take_while(|op| matches!(op, Op::GetField { of: 0, to: 1.., .. })).count();
    let first_store = ops.iter().position(|op| matches!(op, Op::SetLocal { .. })).unwrap_or(reads);
    let mut binds = Vec::new();
    // The guard is to find each field in its local, where the ops have it in a register.
    for (read, store) in (0..reads).zip(first_store..) {
        let (Op::GetField { to, name, .. }, &Op::SetLocal { from, up: 0, slot }) =
            (ops[read], ops.get(store)?)
        else {
            return None;
        };
        binds.push((fields.iter().position(|field| *field == name).filter(|_| from == to)?, slot));
        (ops[read], ops[store]) = (Op::GetLocal { to, up: 0, slot }, Op::Jump { skip: 0 });
    }
    let always_holds = matches!(ops.get(2 * reads..)?, [Op::Bool { value: true, .. }, Op::Return { .. }, ..]);
    let guard =
        if first_store == reads && always_holds { None } else { Some(fuser.without_registers(&ops)?) };
    Some(Pattern { binds: binds.into(), guard })
}
