//! The calls that the fast loop makes without leaving its window of registers.

use super::formulas::is_near_call_depth;
use crate::error::Outcome;
use crate::limits::MAX_NESTED_RUNS;
use crate::link::shortcuts::{WINDOW, room_for};
use crate::value::{Entity, Value};
use crate::vm::Vm;
use hap_ir::{FunctionId, NativeId, Op};
use std::mem::ManuallyDrop;

/// Does what a term's function would, without entering it: passes itself and two arguments to its native.
#[inline(never)]
pub(super) fn call_term(
    vm: &mut Vm,
    registers: &mut [Value],
    count: usize,
    term: FunctionId,
    native: NativeId,
    this: &Entity,
) -> Outcome<()> {
    let mut argument =
        |at: usize| if at < count && !registers[at].is_nil() { registers[at].take() } else { Value::Nil };
    let arguments = [Value::Function(term), argument(0), argument(1)];
    let result = vm.call_native(native, *this, &arguments);
    arguments.into_iter().for_each(Value::discard);
    registers[0].put(result?);
    Ok(())
}

/// Each source lies below `first`, and has a bit in `last_uses` if it can be moved.
#[inline(never)]
pub(super) fn pass_arguments(registers: &mut [Value; WINDOW], first: u8, sources: &[u8], mut last_uses: u8) {
    let (below, arguments) = registers.split_at_mut(first.into());
    for (argument, source) in arguments.iter_mut().zip(sources) {
        match &mut below[usize::from(*source)] {
            &mut Value::Number(number) => argument.set_number(number),
            &mut Value::Entity(entity) => argument.set(Value::Entity(entity)),
            &mut Value::Function(function) => argument.set(Value::Function(function)),
            &mut Value::Goal(goal) => argument.set(Value::Goal(goal)),
            Value::Nil => argument.set(Value::Nil),
            other => argument.store(other, last_uses & 1 == 1),
        }
        last_uses >>= 1;
    }
}

/// An argument with a bit in `last_uses` is dropped afterwards, or a later change to what it shares would copy that.
#[inline(never)]
pub(super) fn call_native_in_place(
    vm: &mut Vm,
    registers: &mut [Value; WINDOW],
    [to, first, count, last_uses]: [u8; 4],
    native: NativeId,
    this: &Entity,
) -> Outcome<()> {
    let arguments = &mut registers[first.into()..][..count.into()];
    let result = vm.call_native(native, *this, arguments)?;
    for (argument, index) in arguments.iter_mut().zip(0..) {
        if argument.is_shared() && last_uses >> index & 1 == 1 {
            argument.set(Value::Nil);
        }
    }
    registers[usize::from(to)].put(result);
    Ok(())
}

/// Does what a function would that only gives the value of a term, without starting the interpreter.
#[inline(always)]
pub(in crate::vm) fn call_forwarder(
    vm: &mut Vm,
    function: FunctionId,
    this: Entity,
    count: usize,
) -> Option<Outcome<Value>> {
    let (term, native) = vm.tables.shortcuts.forwarders[function]?;
    let function = &vm.program().functions[function];
    let fits = vm.machine.is_optimised() && !vm.machine.tracer.is_on() && function.parameters.len() == count;
    (fits && vm.machine.nested_runs < MAX_NESTED_RUNS && vm.machine.meter.try_spend(1)).then_some(())?;
    let arguments = ManuallyDrop::new([Value::Function(term), Value::Nil, Value::Nil]);
    vm.machine.nested_runs += 1;
    let result = vm.call_native(native, this, &arguments[..]);
    vm.machine.nested_runs -= 1;
    Some(result.map_err(|fault| {
        fault.called_at(vm.program().op_spans[vm.program().codes[function.code].start as usize + 2])
    }))
}

/// Prepares a call whose arguments have no names, and returns its first op and its `self`. It may use `room` registers.
#[inline(never)]
pub(super) fn enter_function(
    vm: &mut Vm,
    at: usize,
    registers: &mut [Value; WINDOW],
    room: usize,
    this: &Entity,
) -> Option<(u32, Entity)> {
    let (program, mut this) = (vm.program(), *this);
    let op = &program.ops[at];
    let (Op::CallShaped { first, shape, .. }
    | Op::CallOwn { first, shape, .. }
    | Op::CallMethod { first, shape, .. }
    | Op::CallValue { first, shape, .. }) = *op
    else {
        return None;
    };
    let (below, arguments) = registers.split_at_mut_checked(first.into())?;
    let mut captures: &[Value] = &[];
    let function = match *op {
        Op::CallShaped { function, .. } => function,
        Op::CallOwn { name, .. } if this.id.is_some() => {
            vm.machine.world.members.function(vm.tables, this.class, name)?
        }
        Op::CallMethod { of, name, .. } => {
            let Value::Entity(owner) = *below.get(usize::from(of))? else { return None };
            this = owner;
            vm.machine.world.members.function(vm.tables, owner.class, name)?
        }
        Op::CallValue { callee, .. } => match below.get(usize::from(callee))? {
            Value::Function(function) => *function,
            Value::Closure(closure) => {
                this = if closure.this.id.is_some() { closure.this } else { this };
                captures = &closure.captures;
                closure.function
            }
            _ => return None,
        },
        _ => return None,
    };
    let function = &program.functions[function];
    let (code, count) = (&program.codes[function.code], usize::from(program.shapes[shape].count));
    let (parameters, after) = arguments.split_at_mut_checked(function.parameters.len())?;
    if !function.parameters.get(count..)?.iter().all(|left_out| left_out.has_default)
        || after.len() < captures.len()
        || usize::from(first) + room_for(code.registers) > room
        || is_near_call_depth(vm.machine)
    {
        return None;
    }
    vm.machine.meter.try_go_on().then_some(())?;
    parameters[count..].iter_mut().for_each(|left_out| left_out.set(Value::Unset));
    after.iter_mut().zip(captures).for_each(|(register, capture)| register.copy_from(capture));
    Some((code.start, this))
}
