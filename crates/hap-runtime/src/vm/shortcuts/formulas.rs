//! Code that is all formulas needs no interpreter. Most conditions, annotations, arguments and lambdas are.

use super::evaluators::{Callee, Evaluator, Goals, MAX_NESTED_CALLS, NO_ARGUMENTS, Scope};
use super::parts::{Own, Window};
use crate::error::Outcome;
use crate::link::Tables;
use crate::link::shortcuts::{FormulaId, FormulaRun, MAX_FOLDED_OPS, Pattern, WINDOW};
use crate::value::{Entity, Record, Value};
use crate::vm::{Machine, Vm};
use crate::world::FrameId;
use hap_ir::{CodeId, FunctionId, FunctionKind, Id, TriggerId};
use std::cell::Cell;
use std::ops::ControlFlow;

/// For code that is given nothing in its registers.
static NO_REGISTERS: Window = [const { Value::Nil }; WINDOW];

/// A formula tells no watch what it reads, and its inlined calls are not counted against the limit on their depth.
#[inline(always)]
pub(super) fn may_use_formulas(machine: &Machine) -> bool {
    !machine.watches.is_evaluating() && !is_near_call_depth(machine)
}

#[inline(always)]
pub(super) fn is_near_call_depth(machine: &Machine) -> bool {
    machine.call_stack.len() + MAX_FOLDED_OPS * (1 + MAX_NESTED_CALLS as usize)
        >= machine.meter.limits().call_depth
}

/// Returns a formula's result, and the work that is to be spent on it.
#[inline(always)]
pub(super) fn evaluate<'s, T>(
    machine: &'s Machine,
    goals: Goals<'s>,
    own: &'s Own<'s>,
    registers: &'s Window,
    formula: FormulaId,
    method: impl FnOnce(&'s Evaluator, &Scope<'s>) -> Option<T>,
) -> Option<(T, u64)> {
    let evaluator = machine.evaluators.get(formula);
    let scope = Scope {
        machine,
        goals,
        registers,
        arguments: &NO_ARGUMENTS,
        own,
        depth: 0,
        work: Cell::new(evaluator.work),
    };
    method(evaluator, &scope).map(|result| (result, scope.work.get().into()))
}

/// Puts a formula's result in a register, and returns the work that is to be spent on it.
#[inline(never)]
pub(super) fn store_value(
    vm: &Vm,
    own: &Own,
    registers: &mut Window,
    to: u8,
    formula: FormulaId,
) -> Option<u64> {
    let mut value = Value::Nil;
    let ((), work) = evaluate(vm.machine, Some(&vm.environment), own, registers, formula, |it, scope| {
        it.put_in(scope, &mut value)
    })?;
    (work <= vm.machine.meter.budget().fuel).then_some(())?;
    registers[usize::from(to)].put(value);
    Some(work)
}

/// Evaluates any number of formulas, in the current frame.
pub(crate) struct Formulas<'s>(Scope<'s>);

impl Formulas<'_> {
    /// Lets a task evaluate them for the running agent. Their work is spent only if it gives a result.
    #[inline(always)]
    pub fn with<T>(
        tables: &Tables,
        machine: &mut Machine,
        task: impl FnOnce(&Formulas) -> Option<T>,
    ) -> Option<T> {
        Self::with_self(tables, machine, machine.me(), task)
    }

    #[inline(always)]
    fn with_self<T>(
        tables: &Tables,
        machine: &mut Machine,
        this: Entity,
        task: impl FnOnce(&Formulas) -> Option<T>,
    ) -> Option<T> {
        (machine.is_optimised() && may_use_formulas(machine)).then_some(())?;
        let own = &Own::new(tables, machine, this);
        let formulas = Formulas(Scope {
            machine,
            goals: None,
            registers: &NO_REGISTERS,
            arguments: &NO_ARGUMENTS,
            own,
            depth: 0,
            work: Cell::new(0),
        });
        let (result, work) = (task(&formulas)?, formulas.0.work.get());
        machine.meter.try_spend(work.into()).then_some(result)
    }

    #[inline(always)]
    pub fn number(&self, formula: FormulaId) -> Option<f64> {
        self.begin(formula).number(&self.0)
    }

    #[inline(always)]
    pub fn truth(&self, formula: FormulaId) -> Option<bool> {
        self.begin(formula).truth(&self.0)
    }

    /// The fields of the running agent.
    #[inline(always)]
    pub fn fields(&self) -> &[Value] {
        self.0.machine.world.fields(self.0.machine.agent())
    }

    /// Counts more work with theirs.
    #[inline(always)]
    pub fn spend(&self, work: u32) {
        self.0.spend(work);
    }

    #[inline(always)]
    fn begin(&self, formula: FormulaId) -> &Evaluator {
        let evaluator = self.0.machine.evaluators.get(formula);
        self.spend(evaluator.work);
        evaluator
    }
}

/// A frame of at least `len` slots, that starts with the values of some formulas for the running agent.
#[inline(always)]
pub(crate) fn frame_by_formulas(
    tables: &Tables,
    machine: &mut Machine,
    run: FormulaRun,
    len: usize,
) -> Option<FrameId> {
    let count = usize::from(run.count);
    let frame = machine.world.frames.add(len.max(count), FrameId::NONE);
    if run.are_constant {
        let formulas = &tables.shortcuts.formulas.values().as_slice()[run.first.index()..][..count];
        for (local, folded) in machine.world.frames.locals_mut(frame).iter_mut().zip(formulas) {
            copy_into!(local, folded.formula.as_constant()?);
        }
    } else if fill(tables, machine, frame, run).is_none() {
        machine.world.frames.release(frame);
        return None;
    }
    Some(frame)
}

#[inline(never)]
fn fill(tables: &Tables, machine: &mut Machine, frame: FrameId, run: FormulaRun) -> Option<()> {
    may_use_formulas(machine).then_some(())?;
    let (own, mut all_work) = (Own::new(tables, machine, machine.me()), 0);
    for slot in 0..run.count {
        let formula = FormulaId(run.first.0 + u32::from(slot));
        let (value, work) = evaluate(machine, None, &own, &NO_REGISTERS, formula, Evaluator::value)?;
        machine.world.frames.locals_mut(frame)[usize::from(slot)].put(value);
        all_work += work;
    }
    machine.meter.try_allocate(all_work).then_some(())
}

#[inline]
pub(in crate::vm) fn number_by_formula(tables: &Tables, machine: &mut Machine, code: CodeId) -> Option<f64> {
    let formula = tables.shortcuts.whole[code]?;
    Formulas::with(tables, machine, |formulas| formulas.number(formula))
}

#[inline]
pub(in crate::vm) fn truth_by_formula(tables: &Tables, machine: &mut Machine, code: CodeId) -> Option<bool> {
    let formula = tables.shortcuts.whole[code]?;
    Formulas::with(tables, machine, |formulas| formulas.truth(formula))
}

/// Calls a function that has no parameters and gives a number.
#[inline]
pub(in crate::vm) fn call_by_formula(vm: &mut Vm, function: FunctionId, this: Entity) -> Option<f64> {
    let function =
        Some(&vm.program().functions[function]).filter(|function| function.parameters.is_empty())?;
    let formula =
        vm.tables.shortcuts.whole[function.code].filter(|_| function.kind == FunctionKind::Plain)?;
    Formulas::with_self(vm.tables, vm.machine, this, |formulas| {
        formulas.spend(1);
        formulas.number(formula)
    })
}

/// Tests a trigger's condition on an event, for `this`. The current frame must be a fresh one of the trigger's.
#[inline(always)]
pub(crate) fn match_pattern(vm: &mut Vm, trigger: TriggerId, this: Entity, event: &Record) -> Option<bool> {
    let (Pattern { binds, guard }, machine) =
        (vm.tables.shortcuts.patterns[trigger].as_ref()?, &mut *vm.machine);
    (machine.is_optimised() && !machine.tracer.is_on() && may_use_formulas(machine)).then_some(())?;
    let (locals, fields) = (machine.world.frames.locals_mut(machine.frame()), &event.fields[..]);
    for &(field, slot) in binds {
        copy_into!(locals[usize::from(slot)], fields.get(field)?);
    }
    let Some(guard) = *guard else { return Some(true) };
    let own = Own::new(vm.tables, machine, this);
    let (holds, work) =
        evaluate(machine, Some(&vm.environment), &own, &NO_REGISTERS, guard, Evaluator::truth)?;
    machine.meter.try_spend(work).then_some(holds)
}

/// What `filter` or one of its kin wants of the function that it calls.
pub(in crate::vm) trait Answer: Sized {
    fn by_formula(evaluator: &Evaluator, scope: &Scope) -> Option<Self>;
    fn from_value(value: Value) -> Outcome<Self>;
}

impl Answer for bool {
    #[inline(always)]
    fn by_formula(evaluator: &Evaluator, scope: &Scope) -> Option<Self> {
        evaluator.truth(scope)
    }

    #[inline]
    fn from_value(value: Value) -> Outcome<Self> {
        value.as_bool("the result of the test")
    }
}

impl Answer for Value {
    #[inline(always)]
    fn by_formula(evaluator: &Evaluator, scope: &Scope) -> Option<Self> {
        evaluator.value(scope)
    }

    #[inline]
    fn from_value(value: Value) -> Outcome<Self> {
        Ok(value)
    }
}

/// Calls a function of one parameter on each item, with what the calls share done once. `work` is what each call counts
/// beside its own 1.
#[inline(always)]
pub(in crate::vm) fn call_on_each<'v, A: Answer>(
    vm: &mut Vm,
    (function, this): (&Value, Entity),
    mut items: &'v [Value],
    work: u64,
    mut take: impl FnMut(&'v Value, A) -> ControlFlow<()>,
) -> Option<Outcome<()>> {
    let (tables, callee) = (vm.tables, Callee::of(vm.tables, function, 1)?);
    let (code, this) = (callee.function.code, callee.this.unwrap_or(this));
    let fits = usize::from(tables.program.codes[code].registers) < WINDOW;
    if !fits || items.is_empty() || !vm.machine.is_optimised() || is_near_call_depth(vm.machine) {
        return None;
    }
    Some(vm.with_registers(|vm, stack| {
        if let Some(evaluator) = callee.evaluator(tables, vm.machine).filter(|_| may_use_formulas(vm.machine))
        {
            let (machine, own, goals) =
                (&*vm.machine, &Own::new(tables, vm.machine, this), Some(&vm.environment));
            let (mut arguments, allowed, mut spent) =
                (callee.arguments(), machine.meter.room_to_allocate(), 0);
            while let [item, rest @ ..] = items {
                arguments[0] = item;
                let scope = Scope {
                    machine,
                    goals,
                    registers: &NO_REGISTERS,
                    arguments: &arguments,
                    own,
                    depth: 0,
                    work: Cell::new(evaluator.work),
                };
                let Some(answer) = A::by_formula(evaluator, &scope) else { break };
                let total = spent + work + 1 + u64::from(scope.work.get());
                if total > allowed {
                    break;
                }
                (spent, items) = (total, if take(item, answer).is_break() { &[] } else { rest });
            }
            if evaluator.may_allocate() { vm.spend_allocating(spent)? } else { vm.spend(spent)? }
        }
        for item in items {
            vm.spend(work + 1)?;
            stack[0].copy_from(item);
            stack[1..]
                .iter_mut()
                .zip(callee.captures)
                .for_each(|(register, capture)| register.copy_from(capture));
            if take(item, A::from_value(vm.interpret(stack, code, this)?)?).is_break() {
                break;
            }
        }
        Ok(())
    }))
}
