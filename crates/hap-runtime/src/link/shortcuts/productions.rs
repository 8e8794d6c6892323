//! Plans for productions: which parts of choosing and starting one can be left out.

use super::sequels::first_step;
use crate::link::classes::outermost_owner;
use crate::link::scenes::SceneTables;
use hap_ir::*;

#[derive(Clone, Copy)]
pub(crate) struct ProductionPlan {
    /// It applies whenever it has not failed.
    pub always_applies: bool,
    /// It never assigns to a parameter, so its frame can also be that of its goal's arguments.
    pub keeps_arguments: bool,
    /// Starting it is only entering its body, and watching its context if it has one.
    pub starts_plainly: bool,
    /// Its first step, if starting it is only going there.
    pub bare_start: Option<StepId>,
    pub parameters: usize,
    pub locals: usize,
}

pub(super) fn plans(
    program: &Program,
    has_scope: &Table<BlockId, bool>,
    scenes: &SceneTables,
) -> Table<ProductionId, ProductionPlan> {
    let plan = |(id, production): (ProductionId, &Production)| {
        let Production { when, tries, specificity, repeats, monitors, declared, is_joint, .. } = production;
        let has_tests =
            when.is_some() || monitors.context.is_some() || tries.is_some() || *repeats != Repeats::default();
        let has_other_monitors = monitors.success_test.is_some() || monitors.timeout.is_some();
        let starts_plainly = !has_other_monitors && declared.is_empty() && !scenes.has_extras[id];
        ProductionPlan {
            always_applies: !has_tests && specificity.is_none() && declared.is_empty() && !is_joint,
            keeps_arguments: !scenes.has_extras[id],
            starts_plainly,
            bare_start: first_step(program, has_scope, production.body)
                .filter(|_| starts_plainly && monitors.context.is_none()),
            parameters: production.parameters.len(),
            locals: production.locals.len(),
        }
    };
    let mut plans: Table<ProductionId, ProductionPlan> = program.productions.iter().map(plan).collect();
    for step in program.steps.values() {
        if let Some(slot) = first_slot_assigned(program, step)
            && let Owner::Production(id) = outermost_owner(program, step.block)
        {
            plans[id].keeps_arguments &= usize::from(slot) >= plans[id].parameters;
        }
    }
    plans
}

/// The lowest local that a step may assign to. A demon may assign to any.
fn first_slot_assigned(program: &Program, step: &Step) -> Option<Slot> {
    if let StepKind::Demon(_) = step.kind {
        return Some(0);
    }
    let assigned = |op: &Op| match *op {
        Op::SetLocal { slot, .. } => Some(slot),
        Op::Assign { assignment, .. }
            if let Base::Local { slot, .. } = program.assignments[assignment].base =>
        {
            Some(slot)
        }
        _ => None,
    };
    step.expressions().into_iter().flat_map(|expr| program.ops_of(expr)).filter_map(assigned).min()
}
