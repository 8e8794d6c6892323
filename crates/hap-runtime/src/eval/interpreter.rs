//! The loop that runs ops. Only the commonest case of each op is written here; the rest is called.

use super::calls::{Caller, Entry};
use super::operators::remainder;
use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{Arithmetic, CodeId, Op};

impl Run<'_> {
    #[rustfmt::skip]
    pub fn interpret(&mut self, stack: &mut Vec<Value>, code: CodeId, mut this: Entity) -> Outcome<Value> {
        let program = self.program;
        let ops = &program.ops[..];
        let floor = self.state.callers.len();
        let code = &program.codes[code];
        if stack.len() < usize::from(code.registers) {
            stack.resize(usize::from(code.registers), Value::Nil);
        }
        let mut pc = code.start as usize;
        let mut base = 0;

        let fault = 'run: loop {
            let registers = &mut stack[base..];

            macro_rules! r {
                ($register:expr) => { registers[usize::from($register)] };
            }
            macro_rules! check {
                ($outcome:expr) => { match $outcome { Ok(value) => value, Err(fault) => break 'run fault } };
            }
            macro_rules! put {
                ($to:expr, $value:expr) => {{ let value = $value; r!($to).set(value); }};
            }
            macro_rules! jump_if {
                ($test:expr, $skip:expr) => { if $test { pc += $skip as usize } };
            }
            macro_rules! calculate {
                ($operator:ident, $apply:expr, $to:expr, $left:expr, $right:expr, $other:expr) => {{
                    if let (&Value::Number(a), Some(b)) = (&r!($left), $right) {
                        let result: f64 = $apply(a, b);
                        if result.is_finite() {
                            r!($to).set(Value::Number(result));
                            continue;
                        }
                    }
                    let right = $other;
                    check!(self.calculate_in(registers, Arithmetic::$operator, $to, $left, &right));
                }};
            }
            macro_rules! with_register {
                ($operator:ident, $apply:expr, $to:expr, $left:expr, $right:expr) => {
                    calculate!($operator, $apply, $to, $left, number_in(&r!($right)), r!($right).clone())
                };
            }
            macro_rules! with_number {
                ($operator:ident, $apply:expr, $to:expr, $left:expr, $right:expr) => {
                    calculate!($operator, $apply, $to, $left, Some($right), Value::Number($right))
                };
            }
            macro_rules! give_back {
                ($value:expr) => {{
                    let value = $value;
                    if self.state.callers.len() == floor {
                        return Ok(value);
                    }
                    r!(0u16).set(value);
                    if let Some(caller) = self.state.callers.pop() {
                        (pc, base, this) = (caller.pc as usize, caller.base as usize, caller.this);
                    }
                    continue 'run;
                }};
            }

            let (first, entry) = loop {
                let op = &ops[pc];
                pc += 1;
                match *op {
                    Op::Move { to, from } => put!(to, r!(from).copy()),
                    Op::Nil { to } => put!(to, Value::Nil),
                    Op::Bool { to, value } => put!(to, Value::Bool(value)),
                    Op::Number { to, value } => put!(to, Value::Number(value)),
                    Op::Constant { to, constant } => put!(to, self.linked.constants[constant].clone()),

                    Op::GetLocal { to, up, slot } => put!(to, self.local(up, slot)),
                    Op::SetLocal { from, up, slot } => self.set_local(up, slot, r!(from).copy()),
                    Op::GetGlobal { to, global } => put!(to, check!(self.global(global))),
                    Op::SetGlobal { from, global } => check!(self.set_global(global, r!(from).copy())),
                    Op::GetOwn { to, name } => put!(to, check!(self.entity_field(this, name))),
                    Op::SetOwn { from, name } => check!(self.set_field(this, name, r!(from).copy())),
                    Op::GetField { to, of, name } => put!(to, check!(self.field(&r!(of), name))),
                    Op::GetIndex { to, of, index } => put!(to, check!(self.index(&r!(of), &r!(index)))),
                    Op::Assign { assignment, value, free } => check!(self.assign(registers, this, assignment, value, free)),

                    Op::Add { to, left, right } => with_register!(Add, |a, b| a + b, to, left, right),
                    Op::Subtract { to, left, right } => with_register!(Subtract, |a, b| a - b, to, left, right),
                    Op::Multiply { to, left, right } => with_register!(Multiply, |a, b| a * b, to, left, right),
                    Op::Divide { to, left, right } => with_register!(Divide, |a, b| a / b, to, left, right),
                    Op::Remainder { to, left, right } => with_register!(Remainder, remainder, to, left, right),
                    Op::AddNumber { to, left, right } => with_number!(Add, |a, b| a + b, to, left, right),
                    Op::SubtractNumber { to, left, right } => with_number!(Subtract, |a, b| a - b, to, left, right),
                    Op::MultiplyNumber { to, left, right } => with_number!(Multiply, |a, b| a * b, to, left, right),
                    Op::DivideNumber { to, left, right } => with_number!(Divide, |a, b| a / b, to, left, right),
                    Op::RemainderNumber { to, left, right } => with_number!(Remainder, remainder, to, left, right),

                    Op::Jump { skip } => pc += skip as usize,
                    Op::Repeat { back } => {
                        check!(self.spend(1));
                        pc -= back as usize + 1;
                    }
                    Op::JumpIf { test, on, skip } => jump_if!(check!(r!(test).as_bool("a condition")) == on, skip),
                    Op::JumpIfNil { test, on, skip } => jump_if!(r!(test).is_nil() == on, skip),
                    Op::JumpIfGiven { test, skip } => jump_if!(!matches!(r!(test), Value::Unset), skip),
                    Op::JumpIfEqual { left, right, on, skip } => {
                        jump_if!(check!(self.are_equal(&r!(left), &r!(right))) == on, skip)
                    }
                    Op::JumpIfLess { left, right, on, skip } => match (&r!(left), &r!(right)) {
                        (Value::Number(left), Value::Number(right)) => jump_if!((left < right) == on, skip),
                        (left, right) => jump_if!(check!(self.is_less(left, right)) == on, skip),
                    },
                    Op::JumpIfEqualNumber { left, right, on, skip } => {
                        jump_if!((number_in(&r!(left)) == Some(right)) == on, skip)
                    }
                    Op::JumpIfLessNumber { left, right, on, skip } => match r!(left) {
                        Value::Number(left) => jump_if!((left < right) == on, skip),
                        _ => break 'run self.cannot_order(&r!(left), &Value::Number(right)),
                    },
                    Op::JumpIfGreaterNumber { left, right, on, skip } => match r!(left) {
                        Value::Number(left) => jump_if!((left > right) == on, skip),
                        _ => break 'run self.cannot_order(&r!(left), &Value::Number(right)),
                    },
                    Op::NextNumber { to, state, skip } => {
                        let next = check!(r!(state).as_number("the start of a range"));
                        if next < check!(r!(state + 1).as_number("the end of a range")) {
                            put!(state, Value::Number(next + 1.0));
                            put!(to, Value::Number(next));
                        } else {
                            pc += skip as usize;
                        }
                    }
                    Op::NextItem { to, state, skip } => {
                        let index = check!(r!(state + 1).as_number("a position"));
                        match check!(self.item_at(&r!(state), index as usize)) {
                            Some(item) => {
                                put!(state + 1, Value::Number(index + 1.0));
                                put!(to, item);
                            }
                            None => pc += skip as usize,
                        }
                    }

                    Op::Call { first, function } => break (first, Entry::exact(function, this)),
                    Op::CallNative { first, count, native } => {
                        self.op = Some(pc as u32 - 1);
                        let arguments = &registers[usize::from(first)..][..usize::from(count)];
                        put!(first, check!(self.call_native(native, this, arguments)));
                    }
                    Op::CallShaped { first, .. } | Op::CallOwn { first, .. } | Op::CallSuper { first, .. }
                    | Op::CallMethod { first, .. } | Op::CallValue { first, .. } => {
                        self.op = Some(pc as u32 - 1);
                        if let Some(entry) = check!(self.resolve_call(op, registers, this)) {
                            break (first, entry);
                        }
                    }
                    Op::Return { value } => give_back!(std::mem::take(&mut r!(value))),
                    Op::ReturnNil => give_back!(Value::Nil),
                    Op::Leave { exit, value } => {
                        self.exit = Some(exit);
                        give_back!(registers.get(usize::from(value)).cloned().unwrap_or_default())
                    }
                    _ => {
                        self.op = Some(pc as u32 - 1);
                        pc += check!(self.run_rarer_op(op, registers, this)) as usize;
                    }
                }
            };

            let callee_base = base + usize::from(first);
            let start = check!(self.enter(stack, callee_base, &entry));
            self.state.callers.push(Caller { pc: pc as u32, base: base as u32, this });
            (pc, base, this) = (start, callee_base, entry.this);
        };
        Err(self.unwind(fault, pc - 1, floor))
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

#[inline(always)]
fn number_in(value: &Value) -> Option<f64> {
    if let Value::Number(number) = value { Some(*number) } else { None }
}
