//! Plans for the commonest steps: what can be known of each before it runs.

use super::sequels::{Sequel, first_step, is_directed, sequel};
use super::{Comparisons, FormulaId, Fuser};
use crate::link::classes::layer_of;
use crate::value::Value;
use hap_ir::*;
use rustc_hash::FxHashMap;
use std::num::NonZero;

#[derive(Clone, Copy)]
pub(crate) struct StepPlan {
    pub quick: QuickStep,
    /// Whether `quick` is of a kind that needs no interpreter, and changes nothing in the forest but its thread's step.
    pub is_plain: bool,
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
    /// The code for its arguments, and if each is a formula, the first of those.
    pub arguments: Option<(CodeId, Option<FormulaId>)>,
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
    let (program, constants) = (fuser.program, fuser.constants);
    let sole_acts = sole_acts(program);
    let mut quick = |step: &Step| match &step.kind {
        StepKind::Call(Call { callee: Callee::Name(name), shape, arguments, .. }) => {
            let Shape { count, named } = &program.shapes[*shape];
            let is_bare = step.annotations.is_none() && *count == 0;
            quick_act(program, step, &sole_acts, *name, acts, has_scenes).filter(|_| is_bare).or_else(|| {
                named.is_empty().then(|| {
                    let formulas = |code| fuser.results(program.ops_of(Expr::Code(code)), *count);
                    let arguments = arguments.zip(arguments.map(formulas));
                    QuickStep::Call(CallPlan { name: *name, count: *count, arguments })
                })
            })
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
            on_success: on_success.unwrap_or(Sequel::Unknown),
            outside: outside.unwrap_or(Sequel::Unknown),
        }
    };
    program.steps.iter().map(plan).collect()
}

/// For each member's name, its act if that is all that any layer says of the name.
fn sole_acts(program: &Program) -> FxHashMap<NameId, Option<ActId>> {
    let mut acts = FxHashMap::default();
    for layer in program.layers.values() {
        for (name, member) in &layer.members {
            let act = if let Member::Act(act) = member { Some(*act) } else { None };
            acts.entry(*name).and_modify(|sole| *sole = None).or_insert(act);
        }
        acts.extend(layer.without.iter().map(|name| (*name, None)));
    }
    acts
}

fn quick_act(
    program: &Program,
    step: &Step,
    sole_acts: &FxHashMap<NameId, Option<ActId>>,
    name: NameId,
    acts: &Table<ActId, ActPlan>,
    has_scenes: bool,
) -> Option<QuickStep> {
    let id = (*sole_acts.get(&name)?)?;
    let act = &program.acts[id];
    let is_had = act.layer <= LayerId::STORY || act.layer == layer_of(program, step.block);
    let (uses, ticks) = (acts[id].uses?, acts[id].ticks.filter(|_| acts[id].is_idle && !has_scenes));
    let idle_ticks = ticks.filter(|_| uses != 0).and_then(|ticks| NonZero::new(ticks.try_into().ok()?));
    (is_had && act.locals.is_empty()).then_some(QuickStep::Act { act: id, uses, idle_ticks })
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
    let bounds = bounds.and_then(|ops| fuser.results(&[ops, &[Op::ReturnNil]].concat(), 2));
    Some(QuickStep::Range(RangePlan { bounds, state: [next, end], variable, body }))
}
