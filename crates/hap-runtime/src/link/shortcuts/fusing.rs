//! Putting one fast op in place of several.
//!
//! The fused op takes the place of the first, and goes on past the rest. Those stay where they are, so a jump can land
//! among them, and they can be run one by one if the fused op declines.

use super::fast_ops::{FastOp, TermNatives, WINDOW};
use super::folding::{Folded, Folder, Usage};
use super::formula::{FormulaId, Kind};
use super::liveness::{Registers, in_target, successors};
use crate::value::Value;
use hap_ir::{Arithmetic, Code, ConstantId, Op, Program, Reg, Table};

pub(super) struct Fuser<'f> {
    pub program: &'f Program,
    pub constants: &'f Table<ConstantId, Value>,
    pub terms: &'f TermNatives,
    pub formulas: Table<FormulaId, Folded>,
}

impl<'f> Fuser<'f> {
    fn folder(&self) -> Folder<'f> {
        Folder::new(self.program, self.constants, self.terms)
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

    /// The first of the formulas for what ops leave in the first `count` registers, if each has one. The rest follow it.
    pub fn results(&mut self, ops: &[Op], count: Reg) -> Option<FormulaId> {
        let first = self.formulas.next_id();
        let arguments = self.folder().arguments(ops, count)?;
        arguments.into_iter().for_each(|argument| _ = self.formulas.push(argument));
        Some(first)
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
                    .or_else(|| self.formula(ops, live_after, code.start + at as u32));
                let (op, count) = fused.unwrap_or((fast[at], 1));
                fast[at] = op;
                at += count;
            }
        }
    }

    fn formula(&mut self, ops: &[Op], live_after: &[Registers], start: u32) -> Option<(FastOp, usize)> {
        let (folded, usage, count) = self.folder().prefix(ops, live_after)?;
        let (kind, formula, next) = (folded.formula.kind, self.formulas.push(folded), start + count as u32);
        let op = match usage {
            Usage::Store(to)
                if let (Kind::Number, Some(&Op::SetOwn { from, name })) = (kind, ops.get(count))
                    && from == to
                    && !live_after[count].contains(to) =>
            {
                return Some((FastOp::SetOwnNumber { name, formula, next: next + 1 }, count + 1));
            }
            Usage::Store(to)
                if let (Kind::Number, Some(&Op::SetLocal { from, up: 0, slot })) = (kind, ops.get(count))
                    && from == to
                    && !live_after[count].contains(to) =>
            {
                return Some((FastOp::SetLocalNumber { slot, formula, next: next + 1 }, count + 1));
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
