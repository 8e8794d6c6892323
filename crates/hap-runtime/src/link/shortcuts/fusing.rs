//! Putting one fast op in place of several.
//!
//! The fused op takes the place of the first, and goes on past the rest. Those stay where they are, so a jump can land
//! among them, and they can be run one by one if the fused op declines.

use super::fast_ops::{FastOp, ListEdit, TermNatives, WINDOW};
use super::folding::{Folded, Folder, Usage};
use super::formula::{FormulaId, FormulaRun, Kind};
use super::liveness::{Registers, in_target, successors};
use super::members::SoleMembers;
use crate::value::Value;
use hap_ir::{Access, Arithmetic, Base, Code, ConstantId, Op, Program, Reg, Table};

pub(super) struct Fuser<'f> {
    pub program: &'f Program,
    pub constants: &'f Table<ConstantId, Value>,
    pub terms: &'f TermNatives,
    pub members: &'f SoleMembers,
    pub formulas: Table<FormulaId, Folded>,
}

impl<'f> Fuser<'f> {
    fn folder(&self) -> Folder<'f> {
        Folder::new(self.program, self.constants, self.terms, self.members)
    }

    /// The formula for a whole code, if it has one.
    pub fn whole(&mut self, code: &Code) -> Option<FormulaId> {
        let ops = &self.program.ops[code.start as usize..][..code.len as usize];
        self.folder().whole(ops).map(|folded| self.formulas.push(folded))
    }

    /// The same for ops that are given nothing in their registers.
    pub fn without_registers(&mut self, ops: &[Op]) -> Option<FormulaId> {
        self.folder().without_registers(ops).map(|folded| self.formulas.push(folded))
    }

    /// The formulas for what ops leave in the first `count` registers, if each has one.
    pub fn results(&mut self, ops: &[Op], count: Reg) -> Option<FormulaRun> {
        let (first, results) = (self.formulas.next_id(), self.folder().arguments(ops, count)?);
        let are_constant = results.iter().all(|it| it.work == 0 && it.formula.as_constant().is_some());
        results.into_iter().for_each(|result| _ = self.formulas.push(result));
        Some(FormulaRun { first, count, are_constant })
    }

    /// `fast` has the code's single ops, and `live_after` what is live after each.
    pub fn fuse(&mut self, code: &Code, fast: &mut [FastOp], live_after: &[Registers]) {
        let ops = &self.program.ops[code.start as usize..][..code.len as usize];
        // Each stretch of ops starts where a jump lands.
        let mut starts: Vec<usize> =
            ops.iter().enumerate().filter_map(|(at, op)| successors(op, at)[1]).collect();
        starts.extend([0, ops.len()]);
        starts.sort_unstable();
        for stretch in starts.windows(2).filter(|_| usize::from(code.registers) < WINDOW) {
            let (mut at, end) = (stretch[0], stretch[1]);
            while at < end {
                let (ops, live_after) = (&ops[at..end], &live_after[at..end]);
                let fused = self
                    .append(ops, live_after)
                    .or_else(|| self.formula(ops, live_after, code.start + at as u32))
                    .or_else(|| self.assign_field(fast[at]))
                    .or_else(|| self.edit_list(ops, live_after))
                    .or_else(|| self.native(&fast[at..end], ops, live_after))
                    .or_else(|| self.arguments(&fast[at..end], ops, live_after));
                let (op, count) = fused.unwrap_or((fast[at], 1));
                fast[at] = op;
                at += count;
            }
        }
        skip_jumps(fast, code.start);
    }

    fn formula(&mut self, ops: &[Op], live_after: &[Registers], start: u32) -> Option<(FastOp, usize)> {
        let (folded, usage, count) = self.folder().prefix(ops, live_after)?;
        let (kind, formula, next) = (folded.formula.kind, self.formulas.push(folded), start + count as u32);
        let op = match usage {
            Usage::Store(to)
                if kind == Kind::Number
                    && let Some(op) = ops.get(count).and_then(|op| set_number(op, to, formula, next + 1))
                    && !live_after[count].contains(to) =>
            {
                return Some((op, count + 1));
            }
            Usage::Store(to) if kind == Kind::Record => FastOp::StoreRecord { to: to as u8, formula, next },
            Usage::Store(to) if kind == Kind::Stored => FastOp::StoreStored { to: to as u8, formula, next },
            Usage::Store(to) if kind == Kind::Number => FastOp::StoreNumber { to: to as u8, formula, next },
            Usage::Store(to) => FastOp::StoreValue { to: to as u8, formula, next },
            Usage::Jump { on: true, skip } => {
                FastOp::JumpByFormula { formula, if_true: next + skip, if_false: next }
            }
            Usage::Jump { on: false, skip } => {
                FastOp::JumpByFormula { formula, if_true: next, if_false: next + skip }
            }
        };
        Some((op, count))
    }

    /// Two or more `Move`s to registers that follow one another, as far as no formula takes one in.
    fn arguments(&self, fast: &[FastOp], ops: &[Op], live_after: &[Registers]) -> Option<(FastOp, usize)> {
        let FastOp::Move { to: first, .. } = fast[0] else { return None };
        let (mut sources, mut last_uses, mut count) = ([0; 8], 0, 0);
        while let Some(&FastOp::Move { to, from, is_last_use }) = fast.get(count)
            && count < sources.len()
            && usize::from(to) == usize::from(first) + count
            && from < first
            && (count == 0 || self.folder().prefix(&ops[count..], &live_after[count..]).is_none())
        {
            (sources[count], last_uses) = (from, last_uses | u8::from(is_last_use) << count);
            count += 1;
        }
        (count > 1)
            .then_some((FastOp::Arguments { to: first, count: count as u8, last_uses, from: sources }, count))
    }

    /// `variable.field = value`, or `+=` and its kin.
    fn assign_field(&self, op: FastOp) -> Option<(FastOp, usize)> {
        let FastOp::Assign { assignment, value, is_last_use } = op else { return None };
        let target = &self.program.assignments[assignment];
        let (Base::Register(of), &[Access::Field(name)]) = (target.base, &target.path[..]) else {
            return None;
        };
        Some((FastOp::AssignField { of: of as u8, name, operator: target.operator, value, is_last_use }, 1))
    }

    /// `variable = remove_at(list, index)` and its kin.
    fn edit_list(&self, ops: &[Op], live_after: &[Registers]) -> Option<(FastOp, usize)> {
        let [Op::CallNative { first, count, native }, assignment, ..] = *ops else { return None };
        let edit = match self.folder().built_in_name(native)? {
            "insert_at" => ListEdit::InsertAt,
            "remove_at" => ListEdit::RemoveAt,
            "slice" => ListEdit::Slice,
            _ => return None,
        };
        let (from, variable) = match assignment {
            Op::Move { from, to } => (from, Base::Register(to)),
            Op::SetLocal { from, up, slot } => (from, Base::Local { up, slot }),
            Op::SetOwn { from, name } => (from, Base::Own(name)),
            Op::SetGlobal { from, global } => (from, Base::Global(global)),
            _ => return None,
        };
        (from == first && !live_after[1].contains(first))
            .then_some((FastOp::EditList { edit, first: first as u8, count: count as u8, variable }, 2))
    }

    /// A native with its arguments read in place, unless its call is better left to edit a list.
    fn native(&self, fast: &[FastOp], ops: &[Op], live_after: &[Registers]) -> Option<(FastOp, usize)> {
        let (op, count) = native_in_place(fast)?;
        let call = count - 1;
        self.edit_list(&ops[call..], &live_after[call..]).is_none().then_some((op, count))
    }

    /// `list += [item]`.
    fn append(&self, ops: &[Op], live_after: &[Registers]) -> Option<(FastOp, usize)> {
        let [Op::List { to: made, first: item, count: 1 }, add, ..] = *ops else { return None };
        let op = match add {
            _ if made != item || live_after[1].contains(made) => return None,
            Op::Add { to, left, right } if to == left && right == made => {
                FastOp::Append { list: to as u8, item: item as u8 }
            }
            Op::Assign { assignment, value, .. } if value == made => {
                let target = &self.program.assignments[assignment];
                let adds = target.operator == Some(Arithmetic::Add) && !in_target(target).contains(made);
                adds.then_some(FastOp::AppendThrough { assignment, item: item as u8 })?
            }
            _ => return None,
        };
        Some((op, 2))
    }
}

/// The op for a formula's number, if `op` puts that in a variable.
fn set_number(op: &Op, number: Reg, formula: FormulaId, next: u32) -> Option<FastOp> {
    let (from, fused) = match *op {
        Op::SetOwn { from, name } => (from, FastOp::SetOwnNumber { name, formula, next }),
        Op::SetLocal { from, up: 0, slot } => (from, FastOp::SetLocalNumber { slot, formula, next }),
        Op::SetGlobal { from, global } => (from, FastOp::SetGlobalNumber { global, formula, next }),
        _ => return None,
    };
    (from == number).then_some(fused)
}

/// Sends each formula's op straight to where the `Jump` after it goes, as at the end of a `then` or before a `break`.
fn skip_jumps(fast: &mut [FastOp], start: u32) {
    for at in 0..fast.len() {
        let mut op = fast[at];
        let skip = |next: &mut u32| {
            if let FastOp::Jump { target } = fast[(*next - start) as usize] {
                *next = target;
            }
        };
        match &mut op {
            FastOp::StoreNumber { next, .. }
            | FastOp::StoreStored { next, .. }
            | FastOp::StoreRecord { next, .. }
            | FastOp::StoreValue { next, .. }
            | FastOp::SetOwnNumber { next, .. }
            | FastOp::SetGlobalNumber { next, .. }
            | FastOp::SetLocalNumber { next, .. } => skip(next),
            FastOp::JumpByFormula { if_true, if_false, .. } => [if_true, if_false].into_iter().for_each(skip),
            _ => {}
        }
        fast[at] = op;
    }
}

/// A native that is given variables in the order in which they lie, as a wrapper's parameters do, can read them there.
fn native_in_place(fast: &[FastOp]) -> Option<(FastOp, usize)> {
    let FastOp::Move { to, from: first, .. } = fast[0] else { return None };
    let mut last_uses = 0;
    for (op, count) in fast.iter().zip(0..8) {
        match *op {
            FastOp::Move { to: target, from, is_last_use }
                if (target.wrapping_sub(to), from.wrapping_sub(first)) == (count, count) && from < to =>
            {
                last_uses |= u8::from(is_last_use) << count
            }
            FastOp::Native { first: start, count: given, native } if (start, given) == (to, count) => {
                let op = FastOp::NativeInPlace { to, first, count, last_uses, native };
                return Some((op, usize::from(count) + 1));
            }
            _ => break,
        }
    }
    None
}
