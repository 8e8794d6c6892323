//! Code that is all formulas needs no interpreter. Most conditions, annotations, arguments and lambdas are.

use super::evaluators::{Evaluator, Scope};
use super::parts::{Own, Window};
use crate::error::Outcome;
use crate::link::Tables;
use crate::link::shortcuts::{FormulaId, MAX_FOLDED_OPS, Pattern, WINDOW};
use crate::value::{Entity, Record, Value};
use crate::vm::{Machine, Vm};
use crate::world::FrameId;
use hap_ir::{CodeId, FunctionId, FunctionKind, TriggerId};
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
    machine.call_stack.len() + MAX_FOLDED_OPS >= machine.meter.limits().call_depth
}

/// Returns a formula's result, and the work that is to be spent on it.
#[inline(always)]
pub(super) fn evaluate<'s, T>(
    machine: &'s Machine,
    own: &'s Own<'s>,
    registers: &'s Window,
    formula: FormulaId,
    method: impl FnOnce(&'s Evaluator, &Scope<'s>) -> Option<T>,
) -> Option<(T, u64)> {
    let evaluator = machine.evaluators.get(formula);
    let scope = Scope { machine, registers, own, work: Cell::new(evaluator.work) };
    method(evaluator, &scope).map(|result| (result, scope.work.get().into()))
}

/// Evaluates formulas for the running agent, in the current frame.
pub(crate) struct Formulas<'t>(Own<'t>);

impl<'t> Formulas<'t> {
    /// `None` if formulas cannot be used just now.
    #[inline(always)]
    pub fn new(tables: &'t Tables, machine: &Machine) -> Option<Self> {
        Self::of(tables, machine, machine.me())
    }

    /// The same with another `self`.
    #[inline(always)]
    fn of(tables: &'t Tables, machine: &Machine, this: Entity) -> Option<Self> {
        (machine.is_optimised() && may_use_formulas(machine)).then(|| Self(Own::new(tables, machine, this)))
    }

    #[inline(always)]
    pub fn number(&self, machine: &mut Machine, formula: FormulaId) -> Option<f64> {
        let (number, work) = evaluate(machine, &self.0, &NO_REGISTERS, formula, Evaluator::number)?;
        machine.meter.try_spend(work).then_some(number)
    }

    #[inline(always)]
    pub fn truth(&self, machine: &mut Machine, formula: FormulaId) -> Option<bool> {
        let (truth, work) = evaluate(machine, &self.0, &NO_REGISTERS, formula, Evaluator::truth)?;
        machine.meter.try_spend(work).then_some(truth)
    }

    /// A frame of at least `len` slots, that starts with the values of `count` formulas from `first` on.
    #[inline]
    pub fn frame_of(
        &self,
        machine: &mut Machine,
        first: FormulaId,
        count: usize,
        len: usize,
    ) -> Option<FrameId> {
        let (frame, mut all_work) = (machine.world.frames.add(len.max(count), FrameId::NONE), 0);
        let filled = (0..count).try_for_each(|slot| {
            let formula = FormulaId(first.0 + slot as u32);
            let (value, work) = evaluate(machine, &self.0, &NO_REGISTERS, formula, Evaluator::value)?;
            machine.world.frames.locals_mut(frame)[slot].put(value);
            all_work += work;
            Some(())
        });
        if filled.is_some() && machine.meter.try_allocate(all_work) {
            return Some(frame);
        }
        machine.world.frames.release(frame);
        None
    }
}

#[inline]
pub(in crate::vm) fn number_by_formula(tables: &Tables, machine: &mut Machine, code: CodeId) -> Option<f64> {
    let formula = tables.shortcuts.whole[code]?;
    Formulas::new(tables, machine)?.number(machine, formula)
}

#[inline]
pub(in crate::vm) fn truth_by_formula(tables: &Tables, machine: &mut Machine, code: CodeId) -> Option<bool> {
    let formula = tables.shortcuts.whole[code]?;
    Formulas::new(tables, machine)?.truth(machine, formula)
}

/// Calls a function that has no parameters and gives a number.
#[inline]
pub(in crate::vm) fn call_by_formula(vm: &mut Vm, function: FunctionId, this: Entity) -> Option<f64> {
    let function =
        Some(&vm.program().functions[function]).filter(|function| function.parameters.is_empty())?;
    let formula =
        vm.tables.shortcuts.whole[function.code].filter(|_| function.kind == FunctionKind::Plain)?;
    let number = Formulas::of(vm.tables, vm.machine, this)?.number(vm.machine, formula)?;
    vm.machine.meter.try_spend(1).then_some(number)
}

/// Tests a trigger's condition on an event, for `this`. The current frame must be a fresh one of the trigger's.
#[inline(always)]
pub(crate) fn match_pattern(
    tables: &Tables,
    machine: &mut Machine,
    trigger: TriggerId,
    this: Entity,
    event: &Record,
) -> Option<bool> {
    let Pattern { binds, guard } = tables.shortcuts.patterns[trigger].as_ref()?;
    (machine.is_optimised() && !machine.tracer.is_on() && may_use_formulas(machine)).then_some(())?;
    let locals = machine.world.frames.locals_mut(machine.frame());
    for &(field, slot) in binds {
        copy_into!(locals[usize::from(slot)], event.fields.field(field)?);
    }
    guard.map_or(Some(true), |guard| Formulas(Own::new(tables, machine, this)).truth(machine, guard))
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
    let (function, this, captures) = match function {
        Value::Function(function) => (*function, this, &[][..]),
        Value::Closure(closure) => (
            closure.function,
            if closure.this.id.is_some() { closure.this } else { this },
            &closure.captures[..],
        ),
        _ => return None,
    };
    let (tables, function) = (vm.tables, &vm.program().functions[function]);
    let fits =
        function.parameters.len() == 1 && usize::from(tables.program.codes[function.code].registers) < WINDOW;
    if !fits || items.is_empty() || !vm.machine.is_optimised() || is_near_call_depth(vm.machine) {
        return None;
    }
    let put_captures = |registers: &mut [Value]| {
        registers[1..].iter_mut().zip(captures).for_each(|(register, capture)| register.copy_from(capture));
    };
    Some(vm.with_registers(|vm, stack| {
        if let Some(formula) = tables.shortcuts.whole[function.code].filter(|_| may_use_formulas(vm.machine))
        {
            let registers = stack.first_chunk_mut::<WINDOW>().expect("room for a window");
            put_captures(registers);
            let (machine, own) = (&*vm.machine, &Own::new(tables, vm.machine, this));
            let (evaluator, allowed, mut spent) =
                (machine.evaluators.get(formula), machine.meter.room_to_allocate(), 0);
            while let [item, rest @ ..] = items {
                copy_into!(registers[0], item);
                let scope = Scope { machine, registers, own, work: Cell::new(evaluator.work) };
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
            put_captures(stack);
            if take(item, A::from_value(vm.interpret(stack, function.code, this)?)?).is_break() {
                break;
            }
        }
        Ok(())
    }))
}
