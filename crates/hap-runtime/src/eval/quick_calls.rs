//! The calls that the interpreter's loop makes without leaving its window of registers.

use super::fast::{WINDOW, room_for};
use crate::error::Outcome;
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{FunctionId, NativeId, Op};

impl Run<'_> {
    /// The arguments start `registers`, and so will the result.
    #[inline(never)]
    pub(super) fn call_native_in(
        &mut self,
        registers: &mut [Value],
        count: usize,
        native: NativeId,
        this: &Entity,
    ) -> Outcome<()> {
        let result = self.call_native(native, *this, &registers[..count])?;
        registers[0].put(result);
        Ok(())
    }

    /// Does what a term's function would, without entering it: passes itself and two arguments to its native.
    #[inline(never)]
    pub(super) fn call_term_in(
        &mut self,
        registers: &mut [Value],
        count: usize,
        term: FunctionId,
        native: NativeId,
        this: &Entity,
    ) -> Outcome<()> {
        let registers = &mut registers[..3];
        for index in [1, 0] {
            if index < count && !registers[index].is_nil() {
                registers.swap(index, index + 1);
            } else {
                registers[index + 1].set(Value::Nil);
            }
        }
        registers[0].set(Value::Function(term));
        self.call_native_in(registers, 3, native, this)
    }

    #[inline(always)]
    pub(super) fn is_at_call_depth(&self) -> bool {
        self.state.callers.len() >= self.state.limits().call_depth
    }

    /// Readies a call whose arguments have no names, and gives its first op and its `self`. Nothing, and nothing
    /// done, if it would fail or need more than `room` registers.
    #[inline(never)]
    pub(super) fn enter_quickly(
        &mut self,
        at: usize,
        registers: &mut [Value; WINDOW],
        room: usize,
        this: &Entity,
    ) -> Option<(u32, Entity)> {
        let (program, mut this) = (self.program, *this);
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
            Op::CallOwn { name, .. } if this.id.is_some() => self.function_of(this.class, name)?,
            Op::CallMethod { of, name, .. } => {
                let Value::Entity(owner) = *below.get(usize::from(of))? else { return None };
                this = owner;
                self.function_of(owner.class, name)?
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
            || self.is_at_call_depth()
        {
            return None;
        }
        self.state.fuel = self.state.fuel.checked_sub(1)?;
        parameters[count..].iter_mut().for_each(|left_out| left_out.set(Value::Unset));
        after.iter_mut().zip(captures).for_each(|(place, capture)| place.copy_from(capture));
        Some((code.start, this))
    }
}
