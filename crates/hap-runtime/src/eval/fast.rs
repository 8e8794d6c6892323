//! The form in which the interpreter's loop reads the commonest ops.
//!
//! There is one for each op of the program, at the same index. Registers are bytes, so that indexing a window of
//! 256 needs no check, and jumps are absolute. Whatever does not fit is `Other`, and is run from the op itself.

use super::formula::{Formula, Link};
use hap_ir::{ConstantId, FunctionId, GlobalId, NameId, NativeId, Op, Program, Reg, Slot, Table};

/// How many registers a fast op can reach.
pub(crate) const WINDOW: usize = 256;

#[rustfmt::skip]
#[derive(Clone, Copy)]
pub(crate) enum Fast {
    Other,
    Move { to: u8, from: u8 },
    Nil { to: u8 },
    /// A `JumpIfGiven` and the `Nil` that it skips.
    NilUnlessGiven { to: u8 },
    Bool { to: u8, value: bool },
    Number { to: u8, value: f64 },
    Constant { to: u8, constant: ConstantId },
    GetLocal { to: u8, slot: Slot },
    SetLocal { from: u8, slot: Slot },
    GetGlobal { to: u8, global: GlobalId },
    This { to: u8 },
    GetOwn { to: u8, name: NameId },
    SetOwn { from: u8, name: NameId },
    GetField { to: u8, of: u8, name: NameId },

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
    /// A [`Formula`], with one link for each op that it stands for.
    Formula { from: u8, through: u8, to: u8, start: u32, end: u32 },

    Jump { target: u32 },
    Repeat { target: u32 },
    /// A `Repeat` and the `NextNumber` that it goes back to, for as long as the range lasts. `body` follows that op.
    RepeatRange { to: u8, next: u8, end: u8, body: u32 },
    JumpIf { test: u8, on: bool, target: u32 },
    JumpIfNil { test: u8, on: bool, target: u32 },
    JumpIfGiven { test: u8, target: u32 },
    JumpIfEqual { left: u8, right: u8, on: bool, target: u32 },
    JumpIfLess { left: u8, right: u8, on: bool, target: u32 },
    JumpIfEqualNumber { left: u8, right: f64, on: bool, target: u32 },
    JumpIfLessNumber { left: u8, right: f64, on: bool, target: u32 },
    JumpIfGreaterNumber { left: u8, right: f64, on: bool, target: u32 },

    /// With the callee's first op and the registers that it needs.
    Call { first: Reg, start: u32, size: u32 },
    Return { value: u8 },
    ReturnNil,
    /// A `Bool` and the `Return` of it.
    ReturnBool(bool),
}

pub(crate) struct FastCode {
    pub ops: Vec<Fast>,
    pub links: Vec<Link>,
}

/// How many registers must be there for a code to run: its own, a result's, and a whole window.
pub(crate) fn room_for(registers: Reg) -> usize {
    WINDOW.max(usize::from(registers) + 1)
}

/// Calls of the functions that have one of the `term_natives` are left to the slow way, which has a short cut.
pub(crate) fn translate(program: &Program, term_natives: &Table<FunctionId, Option<NativeId>>) -> FastCode {
    let mut all_links = Vec::new();
    let mut translate = |at: usize| match program.ops[at..] {
        [Op::Call { function, .. }, ..] if term_natives[function].is_some() => None,
        [Op::Bool { to, value }, Op::Return { value: returned }, ..] if to == returned => {
            Some(Fast::ReturnBool(value))
        }
        [Op::JumpIfGiven { test, skip: 1 }, Op::Nil { to }, ..] if test == to => {
            Some(Fast::NilUnlessGiven { to: u8::try_from(to).ok()? })
        }
        ref ops if let Some(Formula { from, links, through, to }) = Formula::at_start_of(ops) => {
            let start = all_links.len() as u32;
            all_links.extend(links);
            Some(Fast::Formula { from, through, to, start, end: all_links.len() as u32 })
        }
        _ => fast(program, at),
    };
    let ops = (0..program.ops.len()).map(|at| translate(at).unwrap_or(Fast::Other)).collect();
    FastCode { ops, links: all_links }
}

#[rustfmt::skip]
fn fast(program: &Program, at: usize) -> Option<Fast> {
    let r = |register: Reg| u8::try_from(register).ok();
    let after = |skip: u32| (at as u32 + 1).saturating_add(skip);
    Some(match program.ops[at] {
        Op::Move { to, from } => Fast::Move { to: r(to)?, from: r(from)? },
        Op::Nil { to } => Fast::Nil { to: r(to)? },
        Op::Bool { to, value } => Fast::Bool { to: r(to)?, value },
        Op::Number { to, value } => Fast::Number { to: r(to)?, value },
        Op::Constant { to, constant } => Fast::Constant { to: r(to)?, constant },
        Op::GetLocal { to, up: 0, slot } => Fast::GetLocal { to: r(to)?, slot },
        Op::SetLocal { from, up: 0, slot } => Fast::SetLocal { from: r(from)?, slot },
        Op::GetGlobal { to, global } => Fast::GetGlobal { to: r(to)?, global },
        Op::This { to } => Fast::This { to: r(to)? },
        Op::GetOwn { to, name } => Fast::GetOwn { to: r(to)?, name },
        Op::SetOwn { from, name } => Fast::SetOwn { from: r(from)?, name },
        Op::GetField { to, of, name } => Fast::GetField { to: r(to)?, of: r(of)?, name },

        Op::Add { to, left, right } => Fast::Add { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Subtract { to, left, right } => Fast::Subtract { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Multiply { to, left, right } => Fast::Multiply { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Divide { to, left, right } => Fast::Divide { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::Remainder { to, left, right } => Fast::Remainder { to: r(to)?, left: r(left)?, right: r(right)? },
        Op::AddNumber { to, left, right } => Fast::AddNumber { to: r(to)?, left: r(left)?, right },
        Op::SubtractNumber { to, left, right } => Fast::AddNumber { to: r(to)?, left: r(left)?, right: -right },
        Op::MultiplyNumber { to, left, right } => Fast::MultiplyNumber { to: r(to)?, left: r(left)?, right },
        Op::DivideNumber { to, left, right } => Fast::DivideNumber { to: r(to)?, left: r(left)?, right },
        Op::RemainderNumber { to, left, right } => Fast::RemainderNumber { to: r(to)?, left: r(left)?, right },

        Op::Jump { skip } => Fast::Jump { target: after(skip) },
        Op::Repeat { back } => {
            let target = (at as u32).checked_sub(back)?;
            match program.ops[target as usize] {
                Op::NextNumber { to, state, .. } if usize::from(to.max(state)) + 1 < WINDOW => {
                    Fast::RepeatRange { to: r(to)?, next: r(state)?, end: r(state + 1)?, body: target + 1 }
                }
                _ => Fast::Repeat { target },
            }
        }
        Op::JumpIf { test, on, skip } => Fast::JumpIf { test: r(test)?, on, target: after(skip) },
        Op::JumpIfNil { test, on, skip } => Fast::JumpIfNil { test: r(test)?, on, target: after(skip) },
        Op::JumpIfGiven { test, skip } => Fast::JumpIfGiven { test: r(test)?, target: after(skip) },
        Op::JumpIfEqual { left, right, on, skip } => Fast::JumpIfEqual { left: r(left)?, right: r(right)?, on, target: after(skip) },
        Op::JumpIfLess { left, right, on, skip } => Fast::JumpIfLess { left: r(left)?, right: r(right)?, on, target: after(skip) },
        Op::JumpIfEqualNumber { left, right, on, skip } => Fast::JumpIfEqualNumber { left: r(left)?, right, on, target: after(skip) },
        Op::JumpIfLessNumber { left, right, on, skip } => Fast::JumpIfLessNumber { left: r(left)?, right, on, target: after(skip) },
        Op::JumpIfGreaterNumber { left, right, on, skip } => Fast::JumpIfGreaterNumber { left: r(left)?, right, on, target: after(skip) },

        Op::Call { first, function } => {
            let code = &program.codes[program.functions[function].code];
            Fast::Call { first, start: code.start, size: room_for(code.registers) as u32 }
        }
        Op::Return { value } => Fast::Return { value: r(value)? },
        Op::ReturnNil => Fast::ReturnNil,
        _ => return None,
    })
}
