//! The loop that runs ops. It has only the commonest case of each [`Fast`] op, which can neither fail nor
//! allocate; all else is left to [`Run::run_op`].

use super::calls::Caller;
use super::fast::{Fast, WINDOW, room_for};
use super::operators::{is_small_and_whole, remainder, whole_remainder};
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{CodeId, Op};

impl Run<'_> {
    pub fn interpret(&mut self, stack: &mut Vec<Value>, code: CodeId, this: Entity) -> Outcome<Value> {
        let floor = self.state.callers.len();
        let code = &self.program.codes[code];
        if stack.len() < room_for(code.registers) {
            stack.resize(room_for(code.registers), Value::Nil);
        }
        let mut place = Caller { pc: code.start, base: 0, this };
        loop {
            self.run_fast_ops(stack, &mut place, floor);
            let (at, base) = (place.pc, place.base as usize);
            let (op, registers) = (&self.program.ops[at as usize], &mut stack[base..]);
            self.op = Some(at);
            place.pc += 1;
            let outcome = match *op {
                Op::Return { .. } | Op::ReturnNil => {
                    let value = if let Op::Return { value } = *op {
                        registers[usize::from(value)].take()
                    } else {
                        Value::Nil
                    };
                    if self.state.callers.len() == floor {
                        return Ok(value);
                    }
                    registers[0].set(value);
                    place = self.state.callers.pop().unwrap_or(place);
                    continue;
                }
                Op::Leave { exit, value } => {
                    self.exit = Some(exit);
                    self.state.callers.truncate(floor);
                    return Ok(registers.get(usize::from(value)).cloned().unwrap_or_default());
                }
                Op::Repeat { back } => self.spend(1).map(|()| place.pc = at - back),
                Op::CallNative { first, count, native } => {
                    let result = self.call_native(
                        native,
                        place.this,
                        &registers[usize::from(first)..][..usize::from(count)],
                    );
                    result.map(|result| registers[usize::from(first)].set(result))
                }
                Op::Call { .. }
                | Op::CallShaped { .. }
                | Op::CallOwn { .. }
                | Op::CallSuper { .. }
                | Op::CallMethod { .. }
                | Op::CallValue { .. } => self.call(op, stack, base, place.this).map(|entered| {
                    self.state.callers.extend(entered.map(|entered| std::mem::replace(&mut place, entered)));
                }),
                _ => self.run_op(op, registers, place.this).map(|skip| place.pc += skip),
            };
            if let Err(fault) = outcome {
                return Err(self.unwind(fault, at as usize, floor));
            }
        }
    }

    /// Moves `place` on to the first op that needs more.
    #[rustfmt::skip]
    #[inline(always)]
    fn run_fast_ops(&mut self, stack: &mut [Value], place: &mut Caller, floor: usize) {
        let ops = &self.linked.fast_ops[..];
        let mut pc = place.pc as usize;
        let stack_len = stack.len();
        'call: while let Some(registers) = stack[place.base as usize..].first_chunk_mut::<WINDOW>() {
            macro_rules! r {
                ($register:expr) => { registers[usize::from($register)] };
            }
            macro_rules! number {
                ($register:expr) => { match r!($register) { Value::Number(number) => number, _ => break 'call } };
            }
            macro_rules! put {
                ($to:expr, $number:expr) => {{
                    let number: f64 = $number;
                    // The product is NaN for all but a finite number, and is the quickest test of that.
                    if (number * 0.0).is_nan() { break 'call }
                    r!($to).set_number(number)
                }};
            }
            macro_rules! jump_if {
                ($test:expr, $target:expr) => { if $test { pc = $target as usize; continue } };
            }
            macro_rules! spend {
                () => { match self.state.fuel.checked_sub(1) { Some(left) => self.state.fuel = left, None => break 'call } };
            }
            loop {
                match ops[pc] {
                    Fast::Other => break 'call,
                    Fast::Nil { to } => r!(to).set(Value::Nil),
                    Fast::Bool { to, value } => r!(to).set(Value::Bool(value)),
                    Fast::Number { to, value } => r!(to).set_number(value),
                    Fast::Constant { to, constant } => r!(to).copy_from(&self.linked.constants[constant]),
                    Fast::Move { to, from } => match r!(from) {
                        Value::Number(number) => r!(to).set_number(number),
                        _ => if let Ok([to, from]) = registers.get_disjoint_mut([to.into(), usize::from(from)]) { to.copy_from(from) },
                    },
                    Fast::GetLocal { .. } if self.tracking.watch.is_some() => break 'call,
                    Fast::GetLocal { to, slot } => r!(to).copy_from(&self.state.frames[self.at.frame].locals[usize::from(slot)]),
                    Fast::GetOwn { to, name } => match self.plain_field(place.this, name) {
                        Some(value) => r!(to).copy_from(value),
                        None => break 'call,
                    },

                    Fast::Add { to, left, right } => put!(to, number!(left) + number!(right)),
                    Fast::Subtract { to, left, right } => put!(to, number!(left) - number!(right)),
                    Fast::Multiply { to, left, right } => put!(to, number!(left) * number!(right)),
                    Fast::Divide { to, left, right } => put!(to, number!(left) / number!(right)),
                    Fast::Remainder { to, left, right } => put!(to, remainder(number!(left), number!(right))),
                    Fast::AddNumber { to, left, right } => put!(to, number!(left) + right),
                    Fast::MultiplyNumber { to, left, right } => put!(to, number!(left) * right),
                    Fast::DivideNumber { to, left, right } => put!(to, number!(left) / right),
                    Fast::RemainderWhole { to, left, right } => match number!(left) {
                        left if left >= 0.0 && is_small_and_whole(left) => r!(to).set_number(whole_remainder(left, right)),
                        _ => break 'call,
                    },

                    Fast::Jump { target } => jump_if!(true, target),
                    Fast::Repeat { target } => { spend!(); jump_if!(true, target) }
                    Fast::RepeatRange { to, next, end, body } => {
                        let number = number!(next);
                        if number >= number!(end) { break 'call }
                        spend!();
                        r!(next).set_number(number + 1.0);
                        r!(to).set_number(number);
                        jump_if!(true, body)
                    }
                    Fast::JumpIf { test, on, target } => match r!(test) {
                        Value::Bool(truth) => jump_if!(truth == on, target),
                        _ => break 'call,
                    },
                    Fast::JumpIfNil { test, on, target } => jump_if!(r!(test).is_nil() == on, target),
                    Fast::JumpIfGiven { test, target } => jump_if!(!matches!(r!(test), Value::Unset), target),
                    Fast::JumpIfEqual { left, right, on, target } => jump_if!((number!(left) == number!(right)) == on, target),
                    Fast::JumpIfLess { left, right, on, target } => jump_if!((number!(left) < number!(right)) == on, target),
                    Fast::JumpIfEqualNumber { left, right, on, target } => jump_if!((number!(left) == right) == on, target),
                    Fast::JumpIfLessNumber { left, right, on, target } => jump_if!((number!(left) < right) == on, target),
                    Fast::JumpIfGreaterNumber { left, right, on, target } => jump_if!((number!(left) > right) == on, target),

                    Fast::Call { first, start, size } => {
                        let base = place.base + u32::from(first);
                        if base as usize + size as usize > stack_len || self.state.callers.len() >= self.state.limits().call_depth {
                            break 'call
                        }
                        spend!();
                        self.state.callers.push(Caller { pc: pc as u32 + 1, ..*place });
                        (pc, place.base) = (start as usize, base);
                        continue 'call
                    }
                    Fast::Return { value } => {
                        let Some(caller) = (self.state.callers.len() > floor).then(|| self.state.callers.pop()).flatten() else { break 'call };
                        match r!(value) {
                            Value::Number(number) => r!(0u8).set_number(number),
                            _ => registers.swap(0, value.into()),
                        }
                        (pc, *place) = (caller.pc as usize, caller);
                        continue 'call
                    }
                }
                pc += 1;
            }
        }
        place.pc = pc as u32;
    }

    #[cold]
    fn unwind(&mut self, mut fault: Fault, op: usize, floor: usize) -> Fault {
        let spans = &self.program.op_spans;
        match fault.0.span {
            Some(_) => fault.0.calls.push(spans[op]),
            None => fault.0.span = Some(spans[op]),
        }
        let callers = self.state.callers.drain(floor..).rev();
        fault.0.calls.extend(callers.map(|caller| spans[caller.pc as usize - 1]));
        fault
    }
}
