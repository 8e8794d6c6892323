//! What follows each step, as far as the program alone can tell.

use super::{FastOp, StepPlan, WINDOW};
use crate::limits::STEP_WORK;
use hap_ir::*;

/// How many enclosing blocks a plan looks through, which keeps planning linear.
const MAX_HOPS: usize = 8;

/// Where the success of a step leads.
#[derive(Clone, Copy)]
pub(crate) enum Sequel {
    Unknown,
    /// To a step with no annotations.
    Start(StepId),
    TestLoop(StepId),
    /// To one that has some.
    Arrive(StepId),
    /// To the success of the annotated step around it.
    EndStep(StepId),
    /// It is annotated, so its node must go first.
    LeaveNode,
    Restart,
    EndProduction {
        has_scope: bool,
    },
    /// It is the whole of a root or a demon.
    EndThread,
}

pub(super) fn is_directed(step: &Step) -> bool {
    matches!(step.kind, StepKind::Call(Call { callee: Callee::Directed(_), .. }))
}

/// The first step of a block, if entering the block and arriving there leaves no node.
pub(super) fn first_step(program: &Program, has_scope: &Table<BlockId, bool>, id: BlockId) -> Option<StepId> {
    let block =
        Some(&program.blocks[id]).filter(|block| block.kind == BlockKind::Sequence && !has_scope[id])?;
    block.steps.first().copied().filter(|step| program.steps[*step].annotations.is_none())
}

/// Lets the code of each mental step, `if` and loop go straight on to that of the next, if that is one too.
pub(super) fn join_steps(
    program: &Program,
    has_scope: &Table<BlockId, bool>,
    plans: &Table<StepId, StepPlan>,
    ops: &mut [FastOp],
) {
    let mut join = |code: CodeId, result: Option<bool>, next: Option<FastOp>| {
        let Code { start, len, .. } = program.codes[code];
        for op in &mut ops[start as usize..][..len as usize] {
            match (*op, result, next) {
                (FastOp::ReturnNil, None, Some(next)) => *op = next,
                (FastOp::ReturnBool(truth), Some(wanted), Some(next)) if truth == wanted => *op = next,
                _ => {}
            }
        }
    };
    for (id, step) in program.steps.iter() {
        let go_to = |step: StepId, code: CodeId, work: u64| {
            let (Code { start, registers, .. }, is_at_test) =
                (program.codes[code], program.steps[step].test() == Some(code));
            (usize::from(registers) < WINDOW).then_some(FastOp::NextStep {
                from: id,
                step,
                is_at_test,
                start,
                work: work as u8,
            })
        };
        let start = |step: StepId| go_to(step, program.steps[step].first_code()?, STEP_WORK);
        let enter = |block: BlockId| start(first_step(program, has_scope, block)?);
        let after = match plans[id].on_success {
            Sequel::Start(next) => start(next),
            Sequel::TestLoop(next) => {
                program.steps[next].test().and_then(|test| go_to(next, test, STEP_WORK))
            }
            _ => None,
        };
        match step.kind {
            StepKind::Mental(code) => join(code, None, after),
            StepKind::If { test, then, otherwise } => {
                join(test, Some(true), enter(then));
                join(test, Some(false), otherwise.map_or(after, enter));
            }
            StepKind::Loop { start, test: Some(test), body } => {
                start.into_iter().for_each(|start| join(start, None, go_to(id, test, 0)));
                join(test, Some(true), enter(body));
                join(test, Some(false), after);
            }
            _ => {}
        }
    }
}

/// What follows a step, once any node of its own has gone.
pub(super) fn sequel(
    program: &Program,
    has_scope: &Table<BlockId, bool>,
    next_step: &Table<StepId, Option<StepId>>,
    mut id: StepId,
) -> Option<Sequel> {
    if let StepKind::Call(Call { result, .. }) | StepKind::Input { result, .. } = &program.steps[id].kind
        && *result != Receiver::Nowhere
    {
        return None;
    }
    if is_directed(&program.steps[id]) {
        return None;
    }
    let arrival = |step| {
        if program.steps[step].annotations.is_none() { Sequel::Start(step) } else { Sequel::Arrive(step) }
    };
    for _ in 0..MAX_HOPS {
        if let Some(next) = next_step[id] {
            return Some(arrival(next));
        }
        let (block, has_scope) =
            (&program.blocks[program.steps[id].block], has_scope[program.steps[id].block]);
        id = match block.owner {
            _ if block.kind != BlockKind::Sequence => return None,
            Owner::Production(_) => return Some(Sequel::EndProduction { has_scope }),
            _ if has_scope => return None,
            Owner::Step(outer) => outer,
            Owner::Root(_) | Owner::Demon(_) => return Some(Sequel::EndThread),
            Owner::Resume(_) => return None,
        };
        match program.steps[id].kind {
            StepKind::Loop { test: Some(_), .. } => return Some(Sequel::TestLoop(id)),
            StepKind::Loop { test: None, .. } => return Some(arrival(block.steps[0])),
            _ if program.steps[id].annotations.is_some() => return Some(Sequel::EndStep(id)),
            _ => {}
        }
    }
    None
}
