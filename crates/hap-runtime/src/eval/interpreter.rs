//! The loop that runs ops. It has only the commonest case of each [`Fast`] op, which cannot fail; all else is left
//! to [`Run::run_slowly`].

use super::calls::Caller;
use super::fast::{Fast, WINDOW, room_for};
use super::formula::work_out;
use super::operators::quick_remainder;
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{CodeId, Id, Op};

impl Run<'_> {
    #[inline]
    pub fn interpret(&mut self, stack: &mut Vec<Value>, code: CodeId, this: Entity) -> Outcome<Value> {
        let code = &self.program.codes[code];
        if stack.len() < room_for(code.registers) {
            stack.resize(room_for(code.registers), Value::Nil);
        }
        let mut place = Caller { pc: code.start, base: 0, this };
        let floor = self.state.callers.len();
        loop {
            if let Some(result) = self.run_fast_ops(stack, &mut place, floor) {
                return Ok(result);
            }
            let at = place.pc as usize;
            match self.run_slowly(stack, &mut place, floor) {
                Ok(None) => {}
                Ok(Some(result)) => return Ok(result),
                Err(fault) => return Err(self.unwind(fault, at, floor)),
            }
        }
    }

    /// Runs one op of any kind. Gives the result if that ends the run.
    #[inline(always)]
    fn run_slowly(
        &mut self,
        stack: &mut Vec<Value>,
        place: &mut Caller,
        floor: usize,
    ) -> Outcome<Option<Value>> {
        let (at, base) = (place.pc, place.base as usize);
        let (op, registers) = (&self.program.ops[at as usize], &mut stack[base..]);
        self.op = Some(at);
        place.pc += 1;
        match *op {
            Op::Return { value } => {
                if self.state.callers.len() == floor {
                    return Ok(Some(registers[usize::from(value)].take()));
                }
                registers.swap(0, value.into());
                *place = self.state.callers.pop().unwrap_or(*place);
            }
            Op::Leave { exit, value } => {
                self.exit = Some(exit);
                self.state.callers.truncate(floor);
                return Ok(Some(registers.get(usize::from(value)).cloned().unwrap_or_default()));
            }
            Op::Repeat { back } => {
                self.spend(1)?;
                place.pc = at - back;
            }
            Op::CallNative { first, count, native } => {
                let arguments = &mut registers[usize::from(first)..];
                let result = self.call_native(native, place.this, &arguments[..usize::from(count)])?;
                arguments[0].set(result);
            }
            Op::Call { first, function } if let Some(native) = self.linked.term_natives[function] => {
                let arguments = &mut registers[usize::from(first)..];
                let result = self.call_term(
                    function,
                    native,
                    place.this,
                    &arguments[..self.program.functions[function].parameters.len()],
                )?;
                arguments[0].set(result);
            }
            Op::Call { .. }
            | Op::CallShaped { .. }
            | Op::CallOwn { .. }
            | Op::CallSuper { .. }
            | Op::CallMethod { .. }
            | Op::CallValue { .. } => {
                if let Some(entered) = self.call(op, stack, base, place.this)? {
                    self.state.callers.push(std::mem::replace(place, entered));
                }
            }
            _ => place.pc += self.run_op(op, registers, place.this)?,
        }
        Ok(None)
    }

    /// Moves `place` on to the first op that needs more; or ends the run, and gives its result.
    #[rustfmt::skip]
    #[inline(never)]
    fn run_fast_ops(&mut self, stack: &mut [Value], place: &mut Caller, floor: usize) -> Option<Value> {
        let ops = &self.linked.fast.ops[..];
        let mut pc = place.pc as usize;
        let stack_len = stack.len();
        'call: loop {
            let registers = stack[place.base as usize..].first_chunk_mut::<WINDOW>().expect("room for a window");
            macro_rules! r {
                ($register:expr) => { registers[usize::from($register)] };
            }
            macro_rules! number {
                ($register:expr) => { match r!($register) { Value::Number(number) => number, _ => break 'call } };
            }
            macro_rules! some {
                ($option:expr) => { match $option { Some(inner) => inner, None => break 'call } };
            }
            macro_rules! finite {
                // The product is NaN for all but a finite number, and is the quickest test of that.
                ($number:expr) => { some!(Some($number).filter(|number: &f64| !(number * 0.0).is_nan())) };
            }
            macro_rules! put {
                ($to:expr, $number:expr) => {{ let number = finite!($number); r!($to).set_number(number) }};
            }
            macro_rules! jump_if {
                ($test:expr, $target:expr) => { if $test { pc = $target as usize; continue } };
            }
            macro_rules! spend {
                () => { self.state.fuel = some!(self.state.fuel.checked_sub(1)) };
            }
            macro_rules! leave {
                ($result:expr, $put_in_place:expr) => {{
                    // The registers of a run that ends are left as they are: they may hold a step's arguments.
                    if self.state.callers.len() == floor { return Some($result) }
                    $put_in_place;
                    *place = self.state.callers.pop().expect("a caller above the floor");
                    pc = place.pc as usize;
                    continue 'call
                }};
            }
            loop {
                match ops[pc] {
                    Fast::Other => break 'call,
                    Fast::Nil { to } => r!(to).set(Value::Nil),
                    Fast::NilUnlessGiven { to } => {
                        if matches!(r!(to), Value::Unset) { r!(to).set(Value::Nil) }
                        pc += 1
                    }
                    Fast::Bool { to, value } => r!(to).set(Value::Bool(value)),
                    Fast::Number { to, value } => r!(to).set_number(value),
                    Fast::Constant { to, constant } => r!(to).copy_from(&self.linked.constants[constant]),
                    Fast::This { .. } if !place.this.id.is_some() => break 'call,
                    Fast::This { to } => r!(to).set(Value::Entity(place.this)),
                    Fast::Move { to, from } => match r!(from) {
                        Value::Number(number) => r!(to).set_number(number),
                        _ => if let Ok([to, from]) = registers.get_disjoint_mut([to.into(), usize::from(from)]) { to.copy_from(from) },
                    },
                    Fast::GetLocal { .. } | Fast::GetGlobal { .. } if self.tracking.watch.is_some() => break 'call,
                    Fast::GetLocal { to, slot } => r!(to).copy_from(&self.state.frames[self.at.frame].locals[usize::from(slot)]),
                    Fast::SetLocal { from, slot } => match &mut self.state.frames[self.at.frame] {
                        frame if frame.watched => break 'call,
                        frame => frame.locals[usize::from(slot)].copy_from(&r!(from)),
                    },
                    Fast::GetGlobal { to, global } => match &self.state.globals[global.index()] {
                        Value::Unset => break 'call,
                        value => r!(to).copy_from(value),
                    },
                    Fast::GetOwn { to, name } => some!(self.read_plain_field(&place.this, name, &mut r!(to))),
                    Fast::GetField { to, of, name } => match r!(of) {
                        Value::Entity(entity) => some!(self.read_plain_field(&entity, name, &mut r!(to))),
                        _ => break 'call,
                    },
                    Fast::SetOwn { from, name } => some!(self.write_unwatched_field(&place.this, name, &r!(from))),

                    Fast::Add { to, left, right } => put!(to, number!(left) + number!(right)),
                    Fast::Subtract { to, left, right } => put!(to, number!(left) - number!(right)),
                    Fast::Multiply { to, left, right } => put!(to, number!(left) * number!(right)),
                    Fast::Divide { to, left, right } => put!(to, number!(left) / number!(right)),
                    Fast::Remainder { to, left, right } => put!(to, some!(quick_remainder(number!(left), number!(right)))),
                    Fast::AddNumber { to, left, right } => put!(to, number!(left) + right),
                    Fast::MultiplyNumber { to, left, right } => put!(to, number!(left) * right),
                    Fast::DivideNumber { to, left, right } => put!(to, number!(left) / right),
                    Fast::RemainderNumber { to, left, right } => put!(to, some!(quick_remainder(number!(left), right))),
                    Fast::Formula { from, through, to, start, end } => {
                        let links = &self.linked.fast.links[start as usize..end as usize];
                        let (before, number) = some!(work_out(number!(from), links, registers));
                        let number = finite!(number);
                        r!(through).set_number(before);
                        r!(to).set_number(number);
                        jump_if!(true, pc + links.len())
                    }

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
                    Fast::JumpIfEqual { left, right, on, target } => match (&r!(left), &r!(right)) {
                        (Value::Number(left), Value::Number(right)) => jump_if!((left == right) == on, target),
                        (Value::Entity(left), Value::Entity(right)) => jump_if!((left == right) == on, target),
                        _ => break 'call,
                    },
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
                    Fast::Return { value } => leave!(r!(value).take(), match r!(value) {
                        Value::Number(number) => r!(0u8).set_number(number),
                        _ => registers.swap(0, value.into()),
                    }),
                    Fast::ReturnNil => leave!(Value::Nil, r!(0u8).set(Value::Nil)),
                    Fast::ReturnBool(truth) => leave!(Value::Bool(truth), r!(0u8).set(Value::Bool(truth))),
                }
                pc += 1;
            }
        }
        place.pc = pc as u32;
        None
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
