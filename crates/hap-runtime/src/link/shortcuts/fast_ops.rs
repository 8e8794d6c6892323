//! The form in which the interpreter's loop reads the commonest ops.
//!
//! There is one for each op of the program, at the same index. Registers are bytes, so that indexing a window of
//! 256 needs no check, and jumps are absolute. Whatever does not fit is run from the op itself.

use super::formula::FormulaId;
use super::liveness::{Registers, in_target};
use hap_ir::{
    Access, AnnotationId, Arithmetic, AssignmentId, Base, ClassId, ConstantId, Expr, FunctionId, GlobalId,
    NameId, NativeId, Op, Program, RecordId, Reg, Slot, StepId, Table, TemplateId,
};

/// How many registers a fast op can reach.
pub(crate) const WINDOW: usize = 256;

#[rustfmt::skip]
#[derive(Clone, Copy)]
pub(crate) enum FastOp {
    /// An op that may reach outside the window.
    NeedsStack,
    /// Any other op that stays inside the window.
    General,

    // These are only among the fused ops.
    StoreNumber { to: u8, formula: FormulaId, next: u32 },
    StoreStored { to: u8, formula: FormulaId, next: u32 },
    StoreRecord { to: u8, formula: FormulaId, next: u32 },
    StoreValue { to: u8, formula: FormulaId, next: u32 },
    /// A `StoreNumber`, and the `SetOwn` of that.
    SetOwnNumber { name: NameId, formula: FormulaId, next: u32 },
    /// The same with a `SetLocal`.
    SetLocalNumber { slot: Slot, formula: FormulaId, next: u32 },
    /// The same with a `SetGlobal`.
    SetGlobalNumber { global: GlobalId, formula: FormulaId, next: u32 },
    JumpByFormula { formula: FormulaId, if_true: u32, if_false: u32 },
    /// A `List` of one, and the `Add` of that to a list in a register.
    Append { list: u8, item: u8 },
    /// The same with an `Assign`.
    AppendThrough { assignment: AssignmentId, item: u8 },
    /// An `Assign` to a field of what is in a register.
    AssignField { of: u8, name: NameId, operator: Option<Arithmetic>, value: u8, is_last_use: bool },
    /// A `Native` that makes a list from another, and the assignment of the result to a variable.
    EditList { edit: ListEdit, first: u8, count: u8, variable: Base },
    /// The `Move`s of `count` arguments into the registers from `to` on, with a bit for each that is a last use.
    Arguments { to: u8, count: u8, last_uses: u8, from: [u8; 8] },
    /// The `Move`s of a run of registers, and the `Native` that they are the arguments of.
    NativeInPlace { to: u8, first: u8, count: u8, last_uses: u8, native: NativeId },
    /// The return from a step's code, and the start of the code that its thread would run next.
    NextStep { from: StepId, step: StepId, is_at_test: bool, start: u32, work: u8 },

    Move { to: u8, from: u8, is_last_use: bool },
    Nil { to: u8 },
    /// A `JumpIfGiven` and the `Nil` that it skips.
    NilUnlessGiven { to: u8 },
    Bool { to: u8, value: bool },
    Number { to: u8, value: f64 },
    Constant { to: u8, constant: ConstantId },
    GetLocal { to: u8, slot: Slot },
    SetLocal { from: u8, slot: Slot, is_last_use: bool },
    GetGlobal { to: u8, global: GlobalId },
    SetGlobal { from: u8, global: GlobalId, is_last_use: bool },
    This { to: u8 },
    GetOwn { to: u8, name: NameId },
    SetOwn { from: u8, name: NameId, is_last_use: bool },
    GetField { to: u8, of: u8, name: NameId },
    GetAnnotation { to: u8, of: u8, annotation: AnnotationId },
    GetIndex { to: u8, of: u8, index: u8 },
    Assign { assignment: AssignmentId, value: u8, is_last_use: bool },
    /// An `Assign` whose path is one index.
    AssignItem { assignment: AssignmentId, key: u8, value: u8, is_last_use: bool },
    Record { to: u8, first: u8, count: u8, record: RecordId },
    List { to: u8, first: u8, count: u8 },
    /// With the count of its keys and values together.
    Map { to: u8, first: u8, count: u8 },
    Text { to: u8, first: u8, template: TemplateId },
    In { to: u8, item: u8, of: u8 },
    IsTrait { to: u8, value: u8, class: ClassId },
    IsRecord { to: u8, value: u8, record: RecordId },

    Add { to: u8, left: u8, right: u8 },
    Subtract { to: u8, left: u8, right: u8 },
    Multiply { to: u8, left: u8, right: u8 },
    Divide { to: u8, left: u8, right: u8 },
    Remainder { to: u8, left: u8, right: u8 },
    /// Also subtracts.
    AddNumber { to: u8, left: u8, right: f64 },
    MultiplyNumber { to: u8, left: u8, right: f64 },
    DivideNumber { to: u8, left: u8, right: f64 },
    RemainderNumber { to: u8, left: u8, right: f64 },

    Jump { target: u32 },
    Repeat { target: u32 },
    /// These two also stand for a `Repeat` that goes back to them.
    NextNumber { to: u8, next: u8, end: u8, is_repeat: bool, body: u32, after: u32 },
    NextItem { to: u8, list: u8, next: u8, is_repeat: bool, body: u32, after: u32 },
    JumpIf { test: u8, on: bool, target: u32 },
    JumpIfNil { test: u8, on: bool, target: u32 },
    JumpIfGiven { test: u8, target: u32 },
    JumpIfEqual { left: u8, right: u8, on: bool, target: u32 },
    JumpIfLess { left: u8, right: u8, on: bool, target: u32 },
    JumpIfEqualNumber { left: u8, right: f64, on: bool, target: u32 },
    JumpIfLessNumber { left: u8, right: f64, on: bool, target: u32 },
    JumpIfGreaterNumber { left: u8, right: f64, on: bool, target: u32 },

    Emit { event: u8, audience: Option<u8> },
    Native { first: u8, count: u8, native: NativeId },
    Term { first: u8, count: u8, term: FunctionId, native: NativeId },
    /// With the callee's first op, and the registers that it needs above the caller's first.
    Call { first: Reg, start: u32, size: u32 },
    /// A call with no named arguments, whose function is found as it is made.
    CallFound { first: Reg },
    Return { value: u8 },
    ReturnNil,
    /// A `Bool` and the `Return` of it.
    ReturnBool(bool),
}

/// A built-in function that can give its list with one item more or fewer.
#[derive(Clone, Copy)]
pub(crate) enum ListEdit {
    InsertAt,
    RemoveAt,
    Slice,
}

const _: () = assert!(size_of::<FastOp>() == 16);

/// How many registers must be there for a code to run: its own, a result's, and a whole window.
pub(crate) fn room_for(registers: Reg) -> usize {
    WINDOW.max(usize::from(registers) + 1)
}

pub(super) fn translate(program: &Program, term_natives: &TermNatives) -> Vec<FastOp> {
    let translate = |at: usize| match program.ops[at..] {
        [ref op, ..] if let Some(term) = term_call(program, op, term_natives) => Some(term),
        [Op::Bool { to, value }, Op::Return { value: returned }, ..] if to == returned => {
            Some(FastOp::ReturnBool(value))
        }
        [Op::JumpIfGiven { test, skip: 1 }, Op::Nil { to }, ..] if test == to => {
            Some(FastOp::NilUnlessGiven { to: u8::try_from(to).ok()? })
        }
        _ => fast(program, at),
    };
    let mut ops: Vec<FastOp> =
        (0..program.ops.len()).map(|at| translate(at).unwrap_or(FastOp::NeedsStack)).collect();
    // These reach registers that they do not name.
    for code in program.codes.values().filter(|code| usize::from(code.registers) >= WINDOW) {
        for op in &mut ops[code.start as usize..][..code.len as usize] {
            use FastOp::*;
            if matches!(
                op,
                General
                    | Assign { .. }
                    | AssignItem { .. }
                    | Native { .. }
                    | Record { .. }
                    | List { .. }
                    | Map { .. }
                    | Text { .. }
            ) {
                *op = FastOp::NeedsStack;
            }
        }
    }
    ops
}

/// Lets each op that reads a register for the last time move the value out of it.
pub(super) fn mark_last_uses(program: &Program, ops: &mut [FastOp], live_after: &[Registers]) {
    for (op, live) in ops.iter_mut().zip(live_after) {
        match op {
            FastOp::Move { from, is_last_use, .. }
            | FastOp::SetLocal { from, is_last_use, .. }
            | FastOp::SetGlobal { from, is_last_use, .. }
            | FastOp::SetOwn { from, is_last_use, .. } => *is_last_use = !live.contains((*from).into()),
            FastOp::Assign { assignment, value, is_last_use }
            | FastOp::AssignItem { assignment, value, is_last_use, .. } => {
                let (target, value) = (in_target(&program.assignments[*assignment]), Reg::from(*value));
                *is_last_use = !live.contains(value) && !target.contains(value);
            }
            _ => {}
        }
    }
}

/// The op at the head of a `for` loop.
fn next_round(program: &Program, at: usize, is_repeat: bool) -> Option<FastOp> {
    let (Op::NextNumber { to, state, skip } | Op::NextItem { to, state, skip }) = program.ops[at] else {
        return None;
    };
    let (to, first) = (u8::try_from(to).ok()?, u8::try_from(state).ok()?);
    let (second, body) = (first.checked_add(1)?, at as u32 + 1);
    Some(match program.ops[at] {
        Op::NextNumber { .. } => FastOp::NextNumber {
            to,
            next: first,
            end: second,
            is_repeat,
            body,
            after: body.saturating_add(skip),
        },
        _ => FastOp::NextItem {
            to,
            list: first,
            next: second,
            is_repeat,
            body,
            after: body.saturating_add(skip),
        },
    })
}

/// For each function that only gives the value of a term with no arguments, as most features do, the call of that term.
pub(super) fn forwarders(
    program: &Program,
    fast: &[FastOp],
) -> Table<FunctionId, Option<(FunctionId, NativeId)>> {
    let forwarded = |function: &hap_ir::Function| {
        let code = &program.codes[function.code];
        match fast[code.start as usize..][..code.len as usize] {
            [
                FastOp::Nil { to },
                FastOp::Nil { to: next },
                FastOp::Term { first, term, native, .. },
                FastOp::Return { value },
            ] if [to, next.wrapping_sub(1), value] == [first; 3] => Some((term, native)),
            _ => None,
        }
    };
    program.functions.values().map(forwarded).collect()
}

/// The native to which each term's function passes itself and its arguments.
pub(super) type TermNatives = Table<FunctionId, Option<NativeId>>;

pub(super) fn term_natives(program: &Program) -> TermNatives {
    let mut natives: TermNatives = program.functions.values().map(|_| None).collect();
    for term in &program.terms {
        let ops = program.ops_of(Expr::Code(program.functions[term.function].code));
        natives[term.function] = ops.iter().find_map(|op| match op {
            Op::CallNative { native, count: 3, .. } => Some(*native),
            _ => None,
        });
    }
    natives
}

fn term_call(program: &Program, op: &Op, natives: &TermNatives) -> Option<FastOp> {
    let (first, term, count) = match *op {
        Op::Call { first, function } => (first, function, program.functions[function].parameters.len()),
        Op::CallShaped { first, function, shape } if program.shapes[shape].named.is_empty() => {
            (first, function, program.shapes[shape].count.into())
        }
        _ => return None,
    };
    let native = natives[term].filter(|_| count <= 2 && usize::from(first) + 3 <= WINDOW)?;
    Some(FastOp::Term { first: first as u8, count: count as u8, term, native })
}

#[rustfmt::skip]
fn fast(program: &Program, at: usize) -> Option<FastOp> {
    let r = |register: Reg| u8::try_from(register).ok();
    let after = |skip: u32| (at as u32 + 1).saturating_add(skip);
    Some(match program.ops[at] {
        Op::Move { to, from } => FastOp::Move { to: r(to)?, from: r(from)?, is_last_use: false },
        Op::Nil { to } => FastOp::Nil { to: r(to)? },
        Op::Bool { to, value } => FastOp::Bool { to: r(to)?, value },
        Op::Number { to, value } => FastOp::Number { to: r(to)?, value },
        Op::Constant { to, constant } => FastOp::Constant { to: r(to)?, constant },
        Op::GetLocal { to, up: 0, slot } => FastOp::GetLocal { to: r(to)?, slot },
        Op::SetLocal { from, up: 0, slot } => FastOp::SetLocal { from: r(from)?, slot, is_last_use: false },
        Op::GetGlobal { to, global } => FastOp::GetGlobal { to: r(to)?, global },
        Op::SetGlobal { from, global } => FastOp::SetGlobal { from: r(from)?, global, is_last_use: false },
        Op::This { to } => FastOp::This { to: r(to)? },
        Op::GetOwn { to, name } => FastOp::GetOwn { to: r(to)?, name },
        Op::SetOwn { from, name } => FastOp::SetOwn { from: r(from)?, name, is_last_use: false },
        Op::GetField { to, of, name } => FastOp::GetField { to: r(to)?, of: r(of)?, name },
        Op::GetAnnotation { to, of, annotation } => FastOp::GetAnnotation { to: r(to)?, of: r(of)?, annotation },
        Op::Emit { event } => FastOp::Emit { event: r(event)?, audience: None },
        Op::EmitFor { event, audience } => FastOp::Emit { event: r(event)?, audience: Some(r(audience)?) },
        Op::GetIndex { to, of, index } => FastOp::GetIndex { to: r(to)?, of: r(of)?, index: r(index)? },
        Op::Assign { assignment, value, .. } if let [Access::Index(key)] = program.assignments[assignment].path[..] => {
            FastOp::AssignItem { assignment, key: r(key)?, value: r(value)?, is_last_use: false }
        }
        Op::Record { to, first, record } => {
            FastOp::Record { to: r(to)?, first: r(first)?, count: program.records[record].fields.len().try_into().ok()?, record }
        }
        Op::List { to, first, count } => FastOp::List { to: r(to)?, first: r(first)?, count: r(count)? },
        Op::Map { to, first, count } => FastOp::Map { to: r(to)?, first: r(first)?, count: r(count)?.checked_mul(2)? },
        Op::Text { to, first, template } => FastOp::Text { to: r(to)?, first: r(first)?, template },
        Op::Assign { assignment, value, .. } => FastOp::Assign { assignment, value: r(value)?, is_last_use: false },
        Op::In { to, item, of } => FastOp::In { to: r(to)?, item: r(item)?, of: r(of)? },
        Op::IsTrait { to, value, class } => FastOp::IsTrait { to: r(to)?, value: r(value)?, class },
        Op::IsRecord { to, value, record } => FastOp::IsRecord { to: r(to)?, value: r(value)?, record },

        Op::Add { to, left, right } => FastOp::Add { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Subtract { to, left, right } => FastOp::Subtract { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Multiply { to, left, right } => FastOp::Multiply { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Divide { to, left, right } => FastOp::Divide { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Remainder { to, left, right } => FastOp::Remainder { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::AddNumber { to, left, right } => FastOp::AddNumber { to: r(to)?, left: r(left)?, right },
        Op::SubtractNumber { to, left, right } => FastOp::AddNumber { to: r(to)?, left: r(left)?, right: -right },
        Op::MultiplyNumber { to, left, right } => FastOp::MultiplyNumber { to: r(to)?, left: r(left)?, right },
        Op::DivideNumber { to, left, right } => FastOp::DivideNumber { to: r(to)?, left: r(left)?, right },

        Op::RemainderNumber { to, left, right } => FastOp::RemainderNumber { to: r(to)?, left: r(left)?, right },
        Op::Jump { skip } => FastOp::Jump { target: after(skip) },
        Op::Repeat { back } => {
            let target = (at as u32).checked_sub(back)?;
            next_round(program, target as usize, true).unwrap_or(FastOp::Repeat { target })
        }
        Op::NextNumber { .. } | Op::NextItem { .. } => next_round(program, at, false)?,
        Op::JumpIf { test, on, skip } => FastOp::JumpIf { test: r(test)?, on, target: after(skip) },
        Op::JumpIfNil { test, on, skip } => FastOp::JumpIfNil { test: r(test)?, on, target: after(skip) },
        Op::JumpIfGiven { test, skip } => FastOp::JumpIfGiven { test: r(test)?, target: after(skip) },
        Op::JumpIfEqual { left, right, on, skip } => FastOp::JumpIfEqual { left: r(left)?, right: r(right)?, on, target: after(skip) },
        Op::JumpIfLess { left, right, on, skip } => FastOp::JumpIfLess { left: r(left)?, right: r(right)?, on, target: after(skip) },
        Op::JumpIfEqualNumber { left, right, on, skip } => FastOp::JumpIfEqualNumber { left: r(left)?, right, on, target: after(skip) },
        Op::JumpIfLessNumber { left, right, on, skip } => FastOp::JumpIfLessNumber { left: r(left)?, right, on, target: after(skip) },
        Op::JumpIfGreaterNumber { left, right, on, skip } => FastOp::JumpIfGreaterNumber { left: r(left)?, right, on, target: after(skip) },

        Op::Call { first, function } => {
            let code = &program.codes[program.functions[function].code];
            FastOp::Call { first, start: code.start, size: (usize::from(first) + room_for(code.registers)) as u32 }
        }
        Op::CallNative { first, count, native } => FastOp::Native { first: r(first)?, count: r(count)?, native },
        Op::CallShaped { first, shape, .. }
        | Op::CallOwn { first, shape, .. }
        | Op::CallMethod { first, shape, .. }
        | Op::CallValue { first, shape, .. } => program.shapes[shape].named.is_empty().then_some(FastOp::CallFound { first })?,
        Op::CallSuper { .. } | Op::Leave { .. } => return None,
        Op::Return { value } => FastOp::Return { value: r(value)? },
        Op::ReturnNil => FastOp::ReturnNil,
        _ => FastOp::General,
    })
}
