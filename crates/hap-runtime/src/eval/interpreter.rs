//! The loop that runs ops. It has only the commonest case of each common op, which can neither fail nor
//! allocate; all else is left to [`Run::run_op`].

use super::calls::Caller;
use super::operators::remainder;
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{CodeId, Op};

impl Run<'_> {
    #[rustfmt::skip]
    pub fn interpret(&mut self, stack: &mut Vec<Value>, code: CodeId, mut this: Entity) -> Outcome<Value> {
        let ops = &self.program.ops[..];
        let floor = self.state.callers.len();
        let code = &self.program.codes[code];
        if stack.len() < usize::from(code.registers) {
            stack.resize(usize::from(code.registers), Value::Nil);
        }
        let mut rest = ops[code.start as usize..].iter();
        let mut base = 0;
        let mut registers = &mut stack[..];

        macro_rules! pc {
            () => { (ops.len() - rest.len()) as u32 };
        }
        macro_rules! go_to {
            ($pc:expr) => { rest = ops[$pc as usize..].iter() };
        }

        let fault = loop {
            let Some(op) = rest.next() else { return Ok(Value::Nil) };

            macro_rules! r {
                ($register:expr) => { registers[usize::from($register)] };
            }
            macro_rules! check {
                ($outcome:expr) => { match $outcome { Ok(value) => value, Err(fault) => break fault } };
            }
            macro_rules! put_number {
                ($to:expr, $number:expr) => {{
                    let number: f64 = $number;
                    // The product is NaN for all but a finite number, and is the quickest test of that.
                    if !(number * 0.0).is_nan() { r!($to).set_number(number); continue }
                }};
            }
            macro_rules! jump_if {
                ($test:expr, $skip:expr) => {{ if $test { rest = rest.as_slice()[$skip as usize..].iter() } continue }};
            }
            macro_rules! numbers {
                ($a:ident = $left:expr => $then:expr) => { if let Value::Number($a) = r!($left) { $then } };
                ($a:ident = $left:expr, $b:ident = $right:expr => $then:expr) => {
                    numbers!($a = $left => numbers!($b = $right => $then))
                };
            }
            macro_rules! give_back {
                () => {{
                    if let Some(caller) = self.state.callers.pop() {
                        go_to!(caller.pc);
                        (base, this) = (caller.base as usize, caller.this);
                    }
                    registers = &mut stack[base..];
                    continue
                }};
            }

            match *op {
                Op::Nil { to } => { r!(to).set(Value::Nil); continue }
                Op::Bool { to, value } => { r!(to).set(Value::Bool(value)); continue }
                Op::Number { to, value } => { r!(to).set_number(value); continue }
                Op::Constant { to, constant } => { r!(to).copy_from(&self.linked.constants[constant]); continue }
                Op::Move { to, from } => {
                    numbers!(number = from => { r!(to).set_number(number); continue });
                    let value = r!(from).clone();
                    r!(to).set(value);
                    continue
                }
                Op::GetLocal { to, up: 0, slot } if !self.tracking.watch.is_some() => {
                    r!(to).copy_from(&self.state.frames[self.at.frame].locals[usize::from(slot)]);
                    continue
                }
                Op::GetOwn { to, name } => {
                    if let Some(value) = self.plain_field(this, name) { r!(to).copy_from(value); continue }
                }

                Op::Add { to, left, right } => numbers!(a = left, b = right => put_number!(to, a + b)),
                Op::Subtract { to, left, right } => numbers!(a = left, b = right => put_number!(to, a - b)),
                Op::Multiply { to, left, right } => numbers!(a = left, b = right => put_number!(to, a * b)),
                Op::Divide { to, left, right } => numbers!(a = left, b = right => put_number!(to, a / b)),
                Op::Remainder { to, left, right } => numbers!(a = left, b = right => put_number!(to, remainder(a, b))),
                Op::AddNumber { to, left, right } => numbers!(a = left => put_number!(to, a + right)),
                Op::SubtractNumber { to, left, right } => numbers!(a = left => put_number!(to, a - right)),
                Op::MultiplyNumber { to, left, right } => numbers!(a = left => put_number!(to, a * right)),
                Op::DivideNumber { to, left, right } => numbers!(a = left => put_number!(to, a / right)),
                Op::RemainderNumber { to, left, right } => numbers!(a = left => put_number!(to, remainder(a, right))),

                Op::Jump { skip } => jump_if!(true, skip),
                Op::Repeat { back } => {
                    check!(self.spend(1));
                    go_to!(pc!() - back - 1);
                    continue
                }
                Op::JumpIf { test, on, skip } => if let Value::Bool(truth) = r!(test) { jump_if!(truth == on, skip) },
                Op::JumpIfNil { test, on, skip } => jump_if!(r!(test).is_nil() == on, skip),
                Op::JumpIfGiven { test, skip } => jump_if!(!matches!(r!(test), Value::Unset), skip),
                Op::JumpIfEqual { left, right, on, skip } => numbers!(a = left, b = right => jump_if!((a == b) == on, skip)),
                Op::JumpIfLess { left, right, on, skip } => numbers!(a = left, b = right => jump_if!((a < b) == on, skip)),
                Op::JumpIfEqualNumber { left, right, on, skip } => {
                    jump_if!(matches!(r!(left), Value::Number(left) if left == right) == on, skip)
                }
                Op::JumpIfLessNumber { left, right, on, skip } => numbers!(a = left => jump_if!((a < right) == on, skip)),
                Op::JumpIfGreaterNumber { left, right, on, skip } => numbers!(a = left => jump_if!((a > right) == on, skip)),
                Op::NextNumber { to, state, skip } => {
                    if let [Value::Number(next), Value::Number(end), ..] = &mut registers[usize::from(state)..] {
                        let number = *next;
                        if number >= *end { jump_if!(true, skip) }
                        *next += 1.0;
                        r!(to).set_number(number);
                        continue
                    }
                }

                Op::Call { first, function } => {
                    let (start, size) = self.linked.entries[function];
                    let caller = Caller { pc: pc!(), base: base as u32, this };
                    let callee_base = base + usize::from(first);
                    check!(self.make_room_for_call(stack, callee_base + size as usize));
                    self.state.callers.push(caller);
                    go_to!(start);
                    base = callee_base;
                    registers = &mut stack[base..];
                    continue
                }
                Op::CallShaped { .. } | Op::CallOwn { .. } | Op::CallSuper { .. } | Op::CallMethod { .. } | Op::CallValue { .. } => {
                    self.op = Some(pc!() - 1);
                    if let Some(entered) = check!(self.call_indirectly(op, stack, base, this)) {
                        self.state.callers.push(Caller { pc: pc!(), base: base as u32, this });
                        go_to!(entered.pc);
                        (base, this) = (entered.base as usize, entered.this);
                    }
                    registers = &mut stack[base..];
                    continue
                }
                Op::CallNative { first, count, native } => {
                    self.op = Some(pc!() - 1);
                    let result = check!(self.call_native(native, this, &registers[usize::from(first)..][..usize::from(count)]));
                    r!(first).set(result);
                    continue
                }
                Op::Return { value } if self.state.callers.len() == floor => return Ok(r!(value).take()),
                Op::Return { value } => {
                    match r!(value) {
                        Value::Number(number) => r!(0u16).set_number(number),
                        _ => registers.swap(0, usize::from(value)),
                    }
                    give_back!()
                }
                Op::ReturnNil if self.state.callers.len() == floor => return Ok(Value::Nil),
                Op::ReturnNil => {
                    r!(0u16).set(Value::Nil);
                    give_back!()
                }
                Op::Leave { exit, value } => {
                    self.exit = Some(exit);
                    self.state.callers.truncate(floor);
                    return Ok(registers.get(usize::from(value)).cloned().unwrap_or_default())
                }
                _ => {}
            }
            self.op = Some(pc!() - 1);
            let skip = check!(self.run_op(op, registers, this));
            jump_if!(skip != 0, skip)
        };
        Err(self.unwind(fault, pc!() as usize - 1, floor))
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
