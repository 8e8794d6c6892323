//! A tight loop for the commonest case of each [`FastOp`].

use super::assign::{Change, append, assign, assign_field, assign_item};
use super::calls::{call_native_in_place, call_term, enter_function, pass_arguments};
use super::evaluators::Evaluator;
use super::formulas::{evaluate, is_near_call_depth, may_use_formulas, store_value};
use super::list_edits::edit_list;
use super::numbers::assign_number;
use super::parts::{Own, make_list, make_map, make_record, read_annotation, read_any_field, read_item};
use crate::error::Fault;
use crate::link::shortcuts::{FastOp, WINDOW};
use crate::value::Value;
use crate::vm::calls::CallFrame;
use crate::vm::operators::{is_finite, remainder};
use crate::vm::{Position, Vm};
use hap_ir::{Arithmetic, Op, Reg};

/// Why the loop has stopped. A result is left in its register, as the registers may hold a step's arguments.
pub(in crate::vm) enum Halt {
    /// The next op needs the general path, with the whole stack.
    NeedsStack,
    Failed(Fault),
    ReturnedRegister(u8),
    ReturnedBool(bool),
    ReturnedNil,
}

/// Leaves `frame` at the op that needs the stack, or that failed.
///
/// An op that stands for several may decline, and then the single op at its place is run. If that declines too, the
/// general path runs it.
#[rustfmt::skip]
#[inline(never)]
pub(in crate::vm) fn run_fast_ops(vm: &mut Vm, stack: &mut [Value], frame: &mut CallFrame, floor: usize) -> Halt {
    if !vm.machine.is_optimised() {
        return Halt::NeedsStack;
    }
    let tables = vm.tables;
    let mut ops = &tables.shortcuts.fused[..];
    if !may_use_formulas(vm.machine) {
        std::hint::cold_path();
        ops = &tables.shortcuts.single;
    }
    let mut own = Own::new(tables, vm.machine, frame.this);
    let mut pc = frame.pc as usize;
    let stack_len = stack.len();
    let halt = 'call: loop {
        let registers = stack[frame.base as usize..].first_chunk_mut::<WINDOW>().expect("room for a window");
        let mut op = &ops[pc];
        'op: loop { 'singly: { 'shared: {
            macro_rules! r {
                ($register:expr) => { registers[usize::from($register)] };
            }
            macro_rules! or_fail {
                ($outcome:expr) => {{
                    vm.machine.op = Some(pc as u32);
                    match $outcome { Ok(inner) => inner, Err(fault) => break 'call Halt::Failed(fault) }
                }};
            }
            macro_rules! go_to {
                ($target:expr) => {{ pc = $target as usize; break 'shared }};
            }
            // The same for the commonest ops. Each use has a jump of its own to the next op's code, which the processor
            // predicts better. If over 16 paths lead to the `match`, LLVM makes one jump of them all. Now 15 do.
            macro_rules! go_straight_to {
                ($target:expr) => {{ pc = $target as usize; op = &ops[pc]; continue 'op }};
            }
            macro_rules! jump_if {
                ($test:expr, $target:expr) => { if $test { go_to!($target) } };
            }
            macro_rules! need_stack_if {
                ($test:expr) => { if $test { break 'call Halt::NeedsStack } };
            }
            macro_rules! spend {
                () => {{ need_stack_if!(!vm.machine.meter.try_go_on()) }};
            }
            macro_rules! or_singly {
                ($option:expr) => {
                    match $option { Some(inner) => inner, None => break 'singly }
                };
            }
            macro_rules! formula {
                ($formula:expr, $method:ident, $spend:ident) => {{
                    let (result, work) = or_singly!(evaluate(vm.machine, Some(&vm.environment), &own, registers, $formula, Evaluator::$method));
                    or_singly!((work == 0 || vm.machine.meter.$spend(work)).then_some(result))
                }};
            }
            macro_rules! enter {
                ($first:expr, $start:expr) => {{
                    vm.machine.call_stack.push(CallFrame { pc: pc as u32 + 1, ..*frame });
                    (pc, frame.base) = ($start as usize, frame.base + u32::from($first));
                }};
            }
            macro_rules! become_this {
                ($this:expr) => {
                    if frame.this != $this { (frame.this, own) = ($this, Own::new(tables, vm.machine, $this)) }
                };
            }
            macro_rules! leave {
                ($halt:expr, $put_in_place:expr) => {{
                    if vm.machine.call_stack.len() == floor { return $halt }
                    $put_in_place;
                    let caller = vm.machine.call_stack.pop().expect("a caller above the floor");
                    become_this!(caller.this);
                    (pc, frame.base) = (caller.pc as usize, caller.base);
                    continue 'call
                }};
            }
            'general: {
                macro_rules! number {
                    ($register:expr) => { match r!($register) { Value::Number(number) => number, _ => break 'general } };
                }
                macro_rules! some {
                    ($option:expr) => { match $option { Some(inner) => inner, None => break 'general } };
                }
                macro_rules! put {
                    ($to:expr, $number:expr) => {{
                        let number = some!(Some($number).filter(|number| is_finite(*number)));
                        r!($to).set_number(number)
                    }};
                }
                macro_rules! calculate {
                    ($name:ident, $to:expr, $left:ident $operator:tt $right:ident) => {
                        match (&r!($left), &r!($right)) {
                            (Value::Number(left), Value::Number(right)) => put!($to, left $operator right),
                            _ => or_fail!(vm.calculate_in(registers, Arithmetic::$name, [$to, $left, $right].map(Reg::from))),
                        }
                    };
                }
                match *op {
                    FastOp::NeedsStack => break 'call Halt::NeedsStack,
                    FastOp::General => break 'general,

                    FastOp::StoreNumber { to, formula, next } => {
                        let number = formula!(formula, number, try_spend);
                        r!(to).set_number(number);
                        go_straight_to!(next)
                    }
                    FastOp::StoreStored { to, formula, next } => {
                        let (value, work) = or_singly!(evaluate(vm.machine, Some(&vm.environment), &own, registers, formula, Evaluator::stored));
                        or_singly!((work <= vm.machine.meter.budget().fuel).then_some(()));
                        copy_into!(r!(to), value);
                        if work > 0 { vm.machine.meter.charge(work) }
                        go_straight_to!(next)
                    }
                    FastOp::SetOwnNumber { name, formula, next } => {
                        let slot = or_singly!(own.slots.get(name));
                        or_singly!((!vm.machine.is_pure() && !vm.machine.watches.is_field_watched(own.id, slot)).then_some(()));
                        let number = formula!(formula, number, try_spend);
                        vm.machine.world.assign_field(own.id, slot).set_number(number);
                        go_straight_to!(next)
                    }
                    FastOp::SetLocalNumber { slot, formula, next } => {
                        let locals = or_singly!(Some(vm.machine.frame()).filter(|it| !vm.machine.world.frames.is_watched(*it)));
                        let number = formula!(formula, number, try_spend);
                        vm.machine.world.frames.locals_mut(locals)[usize::from(slot)].set_number(number);
                        go_to!(next)
                    }
                    FastOp::SetGlobalNumber { global, formula, next } => {
                        or_singly!((!vm.machine.is_pure() && !vm.machine.watches.is_global_watched(global)).then_some(()));
                        let number = formula!(formula, number, try_spend);
                        vm.machine.world.assign_global(global).set_number(number);
                        go_to!(next)
                    }
                    FastOp::StoreRecord { to, formula, next } => {
                        let record = formula!(formula, record, try_allocate);
                        r!(to).set(Value::Record(record));
                        go_straight_to!(next)
                    }
                    FastOp::StoreValue { to, formula, next } => {
                        let work = or_singly!(store_value(vm, &own, registers, to, formula));
                        or_fail!(vm.spend_allocating(work));
                        go_to!(next)
                    }
                    FastOp::JumpByFormula { formula, if_true, if_false } => {
                        if formula!(formula, truth, try_spend) { go_straight_to!(if_true) }
                        go_straight_to!(if_false)
                    }
                    FastOp::Append { list, item } => {
                        or_singly!(append(&mut vm.machine.meter, registers, list, item));
                        pc += 1
                    }
                    FastOp::AppendThrough { assignment, item } => {
                        let assignment = &tables.program.assignments[assignment];
                        or_singly!(assign(vm.machine, &own, registers, assignment, Change::Append, (item, true)));
                        pc += 1
                    }
                    FastOp::AssignField { of, name, operator, value, is_last_use } => {
                        or_singly!(assign_field(tables, vm.machine, registers, [of, value], name, operator, is_last_use))
                    }
                    FastOp::EditList { edit, first, count, ref variable } => {
                        or_singly!(edit_list(vm.machine, &own, registers, edit, first, count, variable));
                        pc += 1
                    }
                    FastOp::Arguments { to, count, last_uses, ref from } => {
                        pass_arguments(registers, to, &from[..count.into()], last_uses);
                        go_to!(pc + usize::from(count))
                    }
                    FastOp::NativeInPlace { to, first, count, last_uses, native } => {
                        pc += usize::from(count);
                        or_fail!(call_native_in_place(vm, registers, [to, first, count, last_uses], native, &frame.this))
                    }
                    FastOp::NextStep { from, step, is_at_test, start, work } => {
                        or_singly!(vm.machine.try_next_step(from, Position { step, is_at_test }, work.into()));
                        go_straight_to!(start)
                    }

                    FastOp::Nil { to } => r!(to).set(Value::Nil),
                    FastOp::NilUnlessGiven { to } => {
                        if matches!(r!(to), Value::Unset) { r!(to).set(Value::Nil) }
                        pc += 1
                    }
                    FastOp::Bool { to, value } => r!(to).set(Value::Bool(value)),
                    FastOp::Number { to, value } => { r!(to).set_number(value); go_straight_to!(pc + 1) }
                    FastOp::Constant { to, constant } => r!(to).copy_from(&tables.constants[constant]),
                    FastOp::This { .. } if !frame.this.id.is_some() => break 'general,
                    FastOp::This { to } => r!(to).set(Value::Entity(frame.this)),
                    FastOp::Move { to, from, is_last_use } => match r!(from) {
                        Value::Number(number) => r!(to).set_number(number),
                        _ => if let Ok([to, from]) = registers.get_disjoint_mut([to, from].map(usize::from)) {
                            to.store(from, is_last_use)
                        },
                    },
                    FastOp::GetLocal { .. } | FastOp::GetGlobal { .. } if vm.machine.watches.is_evaluating() => break 'general,
                    FastOp::GetLocal { to, slot } => {
                        r!(to).copy_from(&vm.machine.world.frames.locals(vm.machine.frame())[usize::from(slot)]);
                        go_straight_to!(pc + 1)
                    }
                    FastOp::SetLocal { from, slot, is_last_use } => match vm.machine.frame() {
                        locals if vm.machine.world.frames.is_watched(locals) => break 'general,
                        locals => vm.machine.world.frames.locals_mut(locals)[usize::from(slot)].store(&mut r!(from), is_last_use),
                    },
                    FastOp::GetGlobal { to, global } => match vm.machine.world.global(global) {
                        Value::Unset => break 'general,
                        value => r!(to).copy_from(value),
                    },
                    FastOp::SetGlobal { global, .. } if vm.machine.is_pure() || vm.machine.watches.is_global_watched(global) => break 'general,
                    FastOp::SetGlobal { from, global, is_last_use } => vm.machine.world.assign_global(global).store(&mut r!(from), is_last_use),
                    FastOp::GetOwn { to, name } => some!(own.read_field(vm.machine, name, &mut r!(to))),
                    FastOp::SetOwn { from, name, is_last_use } => match some!(own.slots.get(name)) {
                        slot if vm.machine.is_pure() || vm.machine.watches.is_field_watched(own.id, slot) => break 'general,
                        slot => vm.machine.world.assign_field(own.id, slot).store(&mut r!(from), is_last_use),
                    },
                    FastOp::GetField { to, of, name } => some!(read_any_field(tables, vm.machine, registers, [to, of], name)),
                    FastOp::GetAnnotation { to, of, annotation } => some!(read_annotation(vm, registers, [to, of], annotation)),
                    FastOp::GetIndex { to, of, index } => some!(read_item(registers, to, of, index)),
                    FastOp::Assign { assignment, value, is_last_use } => {
                        let assignment = &tables.program.assignments[assignment];
                        if let Value::Number(number) = r!(value) && assign_number(vm.machine, &own, registers, assignment, number).is_some() {
                            go_to!(pc + 1)
                        }
                        let change = assignment.operator.map_or(Change::Put, Change::Calculate);
                        some!(assign(vm.machine, &own, registers, assignment, change, (value, is_last_use)))
                    }
                    FastOp::AssignItem { assignment, key, value, is_last_use } => {
                        some!(assign_item(vm.machine, &own, registers, &tables.program.assignments[assignment], [key, value], is_last_use));
                        go_straight_to!(pc + 1)
                    }
                    FastOp::Record { to, first, count, record } => some!(make_record(&mut vm.machine.meter, registers, [to, first, count], record)),
                    FastOp::List { to, first, count } => some!(make_list(&mut vm.machine.meter, registers, [to, first, count])),
                    FastOp::Map { to, first, count } => some!(make_map(&mut vm.machine.meter, registers, [to, first, count])),
                    FastOp::Text { to, first, template } => {
                        let text = or_fail!(vm.fill_template(template, &registers[first.into()..]));
                        r!(to).set(Value::Text(text))
                    }
                    FastOp::In { to, item, of } => {
                        let truth = or_fail!(vm.contains(&r!(of), &r!(item)));
                        r!(to).set(Value::Bool(truth))
                    }
                    FastOp::IsTrait { to, value, class } => {
                        let truth = tables.has_trait(&r!(value), class);
                        r!(to).set(Value::Bool(truth))
                    }
                    FastOp::IsRecord { to, value, record } => {
                        let truth = r!(value).is_record(record);
                        r!(to).set(Value::Bool(truth))
                    }

                    FastOp::Add { to, left, right } => calculate!(Add, to, left + right),
                    FastOp::Subtract { to, left, right } => calculate!(Subtract, to, left - right),
                    FastOp::Multiply { to, left, right } => calculate!(Multiply, to, left * right),
                    FastOp::Divide { to, left, right } => calculate!(Divide, to, left / right),
                    FastOp::Remainder { to, left, right } => put!(to, remainder(number!(left), number!(right))),
                    FastOp::AddNumber { to, left, right } => put!(to, number!(left) + right),
                    FastOp::MultiplyNumber { to, left, right } => match r!(left) {
                        Value::Vector(vector) => r!(to).set(Value::Vector(some!(vector.scaled(right)))),
                        _ => put!(to, number!(left) * right),
                    },
                    FastOp::DivideNumber { to, left, right } => put!(to, number!(left) / right),
                    FastOp::RemainderNumber { to, left, right } => put!(to, remainder(number!(left), right)),

                    FastOp::Jump { target } => go_to!(target),
                    FastOp::Repeat { target } => { spend!(); go_to!(target) }
                    FastOp::NextNumber { to, next, end, is_repeat, body, after } => {
                        let (number, end) = (number!(next), number!(end));
                        if is_repeat { spend!() }
                        jump_if!(number >= end, after);
                        r!(next).overwrite(Value::Number(number + 1.0));
                        r!(to).set_number(number);
                        go_to!(body)
                    }
                    FastOp::NextItem { to, list, next, is_repeat, body, after } => {
                        let Ok([to, whole, Value::Number(next)]) = registers.get_disjoint_mut([to, list, next].map(usize::from)) else {
                            break 'general
                        };
                        let item = match whole {
                            Value::List(list) => list.get(*next as u32 as usize),
                            Value::Map(map) => map.key_at(*next as u32 as usize),
                            _ => break 'general,
                        };
                        if is_repeat { spend!() }
                        let Some(item) = item else { go_to!(after) };
                        *next += 1.0;
                        copy_into!(to, item);
                        go_straight_to!(body)
                    }
                    FastOp::JumpIf { test, on, target } => match r!(test) {
                        Value::Bool(truth) => jump_if!(truth == on, target),
                        _ => break 'general,
                    },
                    FastOp::JumpIfNil { test, on, target } => jump_if!(r!(test).is_nil() == on, target),
                    FastOp::JumpIfGiven { test, target } => jump_if!(!matches!(r!(test), Value::Unset), target),
                    FastOp::JumpIfEqual { left, right, on, target } => match (&r!(left), &r!(right)) {
                        (Value::Number(left), Value::Number(right)) => jump_if!((left == right) == on, target),
                        (Value::Entity(left), Value::Entity(right)) => jump_if!((left == right) == on, target),
                        (left, right) => jump_if!(or_fail!(vm.are_equal(left, right)) == on, target),
                    },
                    FastOp::JumpIfLess { left, right, on, target } => jump_if!((number!(left) < number!(right)) == on, target),
                    FastOp::JumpIfEqualNumber { left, right, on, target } => jump_if!((number!(left) == right) == on, target),
                    FastOp::JumpIfLessNumber { left, right, on, target } => jump_if!((number!(left) < right) == on, target),
                    FastOp::JumpIfGreaterNumber { left, right, on, target } => jump_if!((number!(left) > right) == on, target),

                    FastOp::Emit { event, audience } => or_fail!(vm.emit(&r!(event), audience.map(|audience| &r!(audience)))),
                    FastOp::Native { first, count, native } => {
                        or_fail!(vm.call_native_in(&mut registers[first.into()..], count.into(), native, &frame.this))
                    }
                    FastOp::Term { first, count, term, native } => {
                        or_fail!(call_term(vm, &mut registers[first.into()..], count.into(), term, native, &frame.this))
                    }
                    FastOp::Call { first, start, size } => {
                        need_stack_if!(frame.base as usize + size as usize > stack_len || is_near_call_depth(vm.machine));
                        spend!();
                        enter!(first, start);
                        continue 'call
                    }
                    FastOp::CallFound { first } => {
                        let room = stack_len - frame.base as usize;
                        let Some((start, this)) = enter_function(vm, pc, registers, room, &frame.this) else {
                            break 'call Halt::NeedsStack
                        };
                        enter!(first, start);
                        become_this!(this);
                        continue 'call
                    }
                    FastOp::Return { value } => leave!(Halt::ReturnedRegister(value), match r!(value) {
                        Value::Number(number) => r!(0u8).set_number(number),
                        Value::Bool(truth) => r!(0u8).set(Value::Bool(truth)),
                        _ => if let Ok([to, from]) = registers.get_disjoint_mut([0, value.into()]) { to.move_from(from) },
                    }),
                    FastOp::ReturnNil => leave!(Halt::ReturnedNil, r!(0u8).set(Value::Nil)),
                    FastOp::ReturnBool(truth) => leave!(Halt::ReturnedBool(truth), r!(0u8).set(Value::Bool(truth))),
                }
                go_straight_to!(pc + 1)
            }
            if let Op::Repeat { back } = tables.program.ops[pc] {
                spend!();
                go_to!(pc - back as usize)
            }
            go_to!(pc + 1 + or_fail!(vm.run_op(&tables.program.ops[pc], registers, frame.this)) as usize)
        }
            // `go_to!` breaks out of `'shared` to here.
            op = &ops[pc];
            continue 'op
        }
            // And `or_singly!` breaks out of `'singly` to here.
            op = &tables.shortcuts.single[pc]
        }
    };
    frame.pc = pc as u32;
    halt
}
