//! Plans for the commonest steps: what can be known of each before it runs.

use super::members::SoleMembers;
use super::sequels::{Sequel, first_step, is_directed, sequel};
use super::{Comparisons, FormulaId, FormulaRun, Fuser};
use crate::link::classes::layer_of;
use crate::value::Value;
use hap_ir::*;
use std::num::NonZero;

#[derive(Clone, Copy)]
pub(crate) struct StepPlan {
    pub quick: QuickStep,
    /// Whether `quick` is of a kind that needs no interpreter, and changes nothing in the forest but its thread's step.
    pub is_plain: bool,
    /// It is a persistent call with no arguments, and with no annotation that a restart would have to evaluate.
    pub has_plain_rounds: bool,
    pub on_success: Sequel,
    /// For an annotated step, what follows [`Sequel::LeaveNode`].
    pub outside: Sequel,
}

#[repr(u8)]
#[derive(Clone, Copy)]
pub(crate) enum QuickStep {
    No,
    /// `field += number`.
    Count {
        field: NameId,
        by: f64,
    },
    /// An act with no locals, whose name can mean nothing else, and the resources that it uses.
    Act {
        act: ActId,
        uses: u64,
        /// Its duration, if it does nothing else, holds some resource, and is in a story with no joint production.
        idle_ticks: Option<NonZero<u32>>,
    },
    /// The same for an act that is given just its parameters, each by a formula.
    ActWith {
        act: ActId,
        uses: u64,
        arguments: FormulaRun,
        locals: Slot,
    },
    /// A call by name, with no named arguments.
    Call(CallPlan),
    /// A `wait` for so many ticks, which are at least 1.
    Wait(u64),
    /// A `do` or a `loop` with no monitors, and the plain step that it leads into.
    Enter {
        first: StepId,
        is_annotated: bool,
    },
    /// With the field and the number, if all that it defers is `field += number`.
    Defer(Option<(NameId, f64)>),
    /// An `if` or a `while` with a simple test, and the plain step that each answer leads into.
    Test {
        test: CodeId,
        then: StepId,
        otherwise: Option<StepId>,
    },
    Range(RangePlan),
    /// Any other mental step, `if` or loop. Its code may go straight on to that of later steps.
    Think,
}

#[derive(Clone, Copy)]
pub(crate) struct CallPlan {
    pub name: NameId,
    pub count: Reg,
    /// The code for its arguments, and their formulas if each has one.
    pub arguments: Option<(CodeId, Option<FormulaRun>)>,
}

/// A `for` over a range.
#[derive(Clone, Copy)]
pub(crate) struct RangePlan {
    /// The formula for its first number, if there is one. That for its end follows it.
    pub bounds: Option<FormulaId>,
    /// The locals that hold its next number and its end.
    pub state: [Slot; 2],
    pub variable: Option<Slot>,
    /// The plain first step of its body.
    pub body: StepId,
}

/// What an act's annotations come to, where they are constant.
#[derive(Clone, Copy)]
pub(crate) struct ActPlan {
    pub uses: Option<u64>,
    pub ticks: Option<u64>,
    /// Performing it does nothing but take time.
    pub is_idle: bool,
    /// Nothing is run or given back when it succeeds.
    pub ends_plainly: bool,
}

const BODY: u64 = 1;

pub(super) fn for_acts(program: &Program, constants: &Table<ConstantId, Value>) -> Table<ActId, ActPlan> {
    let constant = |expr| if let Expr::Constant(constant) = expr { Some(&constants[constant]) } else { None };
    let plan = |act: &Act| {
        let ticks = act.duration.map_or(Some(1.0), |ticks| constant(ticks)?.as_number("").ok());
        ActPlan {
            uses: act.uses.map_or(Some(BODY), |uses| constant(uses)?.as_resources().ok()),
            ticks: ticks.map(|ticks| (ticks.ceil() as u64).max(1)),
            is_idle: act.body.is_none() && !act.is_extern,
            ends_plainly: act.on_done.is_none() && !act.is_extern,
        }
    };
    program.acts.values().map(plan).collect()
}

pub(super) fn for_steps(
    fuser: &mut Fuser,
    has_scope: &Table<BlockId, bool>,
    next_step: &Table<StepId, Option<StepId>>,
    acts: &Table<ActId, ActPlan>,
    comparisons: &Comparisons,
    has_scenes: bool,
) -> Table<StepId, StepPlan> {
    let (program, constants, members) = (fuser.program, fuser.constants, fuser.members);
    let mut quick = |step: &Step| match &step.kind {
        StepKind::Call(Call { callee: Callee::Name(name), shape, arguments, .. }) => {
            let Shape { count, named } = &program.shapes[*shape];
            let formulas = |code| fuser.results(program.ops_of(Expr::Code(code)), *count);
            let arguments = arguments.zip(arguments.map(formulas));
            let call = named.is_empty().then_some(CallPlan { name: *name, count: *count, arguments })?;
            Some(quick_act(program, step, members, call, acts, has_scenes).unwrap_or(QuickStep::Call(call)))
        }
        StepKind::Block(block) | StepKind::Loop { start: None, test: None, body: block } => {
            let first = first_step(program, has_scope, *block).filter(|_| step.may_pause())?;
            Some(QuickStep::Enter { first, is_annotated: step.annotations.is_some() })
        }
        _ if step.annotations.is_some() => None,
        StepKind::WaitTicks(Expr::Constant(ticks)) => {
            let ticks = constants[*ticks].as_number("").ok()?.ceil() as u64;
            (ticks > 0).then_some(QuickStep::Wait(ticks))
        }
        StepKind::Mental(code) => Some(
            count_in(program, *code).map_or(QuickStep::Think, |(field, by)| QuickStep::Count { field, by }),
        ),
        StepKind::Defer(code) => Some(QuickStep::Defer(count_in(program, *code))),
        kind => quick_test(program, kind, has_scope, comparisons)
            .or_else(|| quick_range(fuser, kind, has_scope))
            .or(step.first_code().map(|_| QuickStep::Think)),
    };
    let plan = |(id, step): (StepId, &Step)| {
        let outside = sequel(program, has_scope, next_step, id);
        let on_success = match &step.annotations {
            None => outside,
            Some(_) if is_directed(step) => None,
            Some(annotations) if annotations.persistent_when_succeeds => Some(Sequel::Restart),
            Some(_) => outside.map(|_| Sequel::LeaveNode),
        };
        let quick = quick(step).unwrap_or(QuickStep::No);
        use QuickStep::*;
        StepPlan {
            quick,
            is_plain: matches!(quick, Count { .. } | Range(_) | Test { .. } | Enter { .. } | Defer(_)),
            has_plain_rounds: matches!(
                (quick, on_success),
                (Call(CallPlan { count: 0, .. }), Some(Sequel::Restart))
            ) && step.may_pause()
                && step.annotations.as_ref().is_some_and(|annotations| annotations.declared.is_empty()),
            on_success: on_success.unwrap_or(Sequel::Unknown),
            outside: outside.unwrap_or(Sequel::Unknown),
        }
    };
    program.steps.iter().map(plan).collect()
}

fn quick_act(
    program: &Program,
    step: &Step,
    members: &SoleMembers,
    call: CallPlan,
    acts: &Table<ActId, ActPlan>,
    has_scenes: bool,
) -> Option<QuickStep> {
    let id = members.act(call.name)?;
    let act = &program.acts[id];
    let is_had = act.layer <= LayerId::STORY || act.layer == layer_of(program, step.block);
    let (uses, ticks) = (acts[id].uses?, acts[id].ticks.filter(|_| acts[id].is_idle && !has_scenes));
    let idle_ticks = ticks.filter(|_| uses != 0).and_then(|ticks| NonZero::new(ticks.try_into().ok()?));
    (is_had && step.annotations.is_none() && act.parameters.len() == call.count.into()).then_some(())?;
    match call.arguments {
        Some((_, arguments)) => Some(QuickStep::ActWith {
            act: id,
            uses,
            arguments: arguments?,
            locals: act.locals.len().try_into().ok()?,
        }),
        None => act.locals.is_empty().then_some(QuickStep::Act { act: id, uses, idle_ticks }),
    }
}

/// The field and the number of a code that is only `field += number`.
fn count_in(program: &Program, code: CodeId) -> Option<(NameId, f64)> {
    let ops = program.ops_of(Expr::Code(code));
    let [Op::GetOwn { to: held, name: field }, change, Op::SetOwn { from, name }, Op::ReturnNil] = *ops
    else {
        return None;
    };
    let (to, left, by) = match change {
        Op::AddNumber { to, left, right } => (to, left, right),
        Op::SubtractNumber { to, left, right } => (to, left, -right),
        _ => return None,
    };
    (name == field && [to, left, from] == [held; 3]).then_some((field, by))
}

fn quick_test(
    program: &Program,
    kind: &StepKind,
    has_scope: &Table<BlockId, bool>,
    comparisons: &Comparisons,
) -> Option<QuickStep> {
    let (test, then, otherwise) = match *kind {
        StepKind::If { test, then, otherwise } => (test, then, otherwise),
        StepKind::Loop { start: None, test: Some(test), body } => (test, body, None),
        _ => return None,
    };
    comparisons[test].as_ref()?;
    let first_of = |block| first_step(program, has_scope, block);
    let otherwise = if let Some(block) = otherwise { Some(first_of(block)?) } else { None };
    Some(QuickStep::Test { test, then: first_of(then)?, otherwise })
}

#[rustfmt::skip]
fn quick_range(fuser: &mut Fuser, kind: &StepKind, has_scope: &Table<BlockId, bool>) -> Option<QuickStep> {
    let StepKind::Loop { start: Some(start), test: Some(test), body } = *kind else { return None };
    let program = fuser.program;
    let [
        Op::GetLocal { to: 0, up: 0, slot: next },
        Op::GetLocal { to: 1, up: 0, slot: end },
        Op::NextNumber { to: 2, state: 0, skip },
        ref stores @ ..,
        Op::Bool { to: 3, value: true }, Op::Return { value: 3 },
        Op::Bool { to: 3, value: false }, Op::Return { value: 3 },
    ] = *program.ops_of(Expr::Code(test)) else { return None };
    let advance = Op::SetLocal { from: 0, up: 0, slot: next };
    let variable = match *stores {
        [only] if only == advance => None,
        [Op::SetLocal { from: 2, up: 0, slot }, other] | [other, Op::SetLocal { from: 2, up: 0, slot }] if other == advance => Some(slot),
        _ => return None,
    };
    let body = first_step(program, has_scope, body).filter(|_| skip as usize == stores.len() + 2)?;
    let stores = [advance, Op::SetLocal { from: 1, up: 0, slot: end }, Op::ReturnNil];
    let bounds = program.ops_of(Expr::Code(start)).strip_suffix(&stores);
    let bounds = bounds.and_then(|ops| fuser.results(&[ops, &[Op::ReturnNil]].concat(), 2)).map(|run| run.first);
    Some(QuickStep::Range(RangePlan { bounds, state: [next, end], variable, body }))
}
