//! The registers of a function that is being [folded](super::folding), each with a formula in place of a value.

use super::folding::MAX_FOLDED_OPS;
use super::formula::{Formula, Kind, Kinds, MAX_ARGUMENTS, MAX_REPEATED_SIZE, Operator};
use crate::value::Value;
use hap_ir::{NameId, Op, Program, Reg, Skip};

/// The registers of one function, as far as its ops have been followed.
#[derive(Clone, Default)]
pub(super) struct Frame {
    pub written: Vec<Written>,
    pub unwritten: Unwritten,
    /// The `self` of an inlined method of another entity.
    pub this: Option<Formula>,
    pub work: u32,
}

/// Where a formula finds a register that its own ops have not written.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Unwritten {
    Registers,
    Arguments,
    /// Those of an inlined function do not exist.
    #[default]
    Nowhere,
}

#[derive(Clone)]
pub(super) struct Written {
    pub register: Reg,
    pub formula: Formula,
    /// A bit for each field of a record, or else one for the whole, that is not yet part of another formula.
    unread: u64,
}

impl Frame {
    pub fn new(unwritten: Unwritten) -> Self {
        Self { unwritten, ..Self::default() }
    }

    pub fn this(&self) -> Formula {
        self.this.clone().unwrap_or_else(|| Formula::leaf(Operator::This))
    }

    pub fn find(&mut self, register: Reg) -> Option<&mut Written> {
        self.written.iter_mut().find(|written| written.register == register)
    }

    pub fn write(&mut self, register: Reg, formula: Formula) -> Option<()> {
        let parts = if let Operator::Record(_) = formula.operator { formula.operands.len() } else { 1 };
        self.put(Written { register, formula, unread: (1 << parts) - 1 })
    }

    pub fn put(&mut self, new: Written) -> Option<()> {
        match self.find(new.register) {
            Some(old) => old.may_be_dropped().then(|| *old = new)?,
            None => self.written.push(new),
        }
        Some(())
    }

    /// What a copy of one register in another holds. Only reading that counts as reading the formula.
    pub fn pass(&mut self, from: Reg, register: Reg) -> Option<Written> {
        let (formula, unread) = match (self.unwritten, self.find(from)) {
            (_, Some(written)) => (written.formula.clone(), std::mem::take(&mut written.unread)),
            (Unwritten::Registers, None) => (Formula::leaf(Operator::Register(from.try_into().ok()?)), 1),
            (Unwritten::Arguments, None) if usize::from(from) < MAX_ARGUMENTS => {
                (Formula::leaf(Operator::Argument(from as u8)), 1)
            }
            _ => return None,
        };
        Some(Written { register, formula, unread })
    }

    pub fn read(&mut self, register: Reg) -> Option<Formula> {
        self.pass(register, register).filter(Written::may_be_read).map(|written| written.formula)
    }

    pub fn read_field(&mut self, program: &Program, of: Reg, name: NameId) -> Option<Formula> {
        if let Some(Written { formula, unread, .. }) = self.find(of)
            && let Operator::Record(record) = formula.operator
        {
            let at = program.records[record].fields.iter().position(|field| *field == name)?;
            let (field, is_first_read) = (&formula.operands[at], *unread & 1 << at != 0);
            *unread &= !(1 << at);
            return (is_first_read || field.size <= MAX_REPEATED_SIZE).then(|| field.clone());
        }
        field(self.read(of)?, name)
    }

    pub fn apply(&mut self, operator: Operator, operands: impl IntoIterator<Item = Reg>) -> Option<Formula> {
        let operands: Vec<_> =
            operands.into_iter().map(|operand| self.read(operand)).collect::<Option<_>>()?;
        // Repeated parts could otherwise double a formula's size at each op.
        Formula::new(operator, &operands).filter(|formula| formula.size <= 2 * MAX_FOLDED_OPS)
    }

    pub fn with_number(&mut self, operator: Operator, left: Reg, right: f64) -> Option<Formula> {
        Formula::new(operator, &[self.read(left)?, number(right)])
    }

    /// What a conditional jump tests, the result on which it is taken, and how far it goes.
    #[rustfmt::skip]
    pub fn test(&mut self, op: &Op) -> Option<(Formula, bool, Skip)> {
        Some(match *op {
            Op::JumpIf { test, on, skip } => (self.read(test).filter(|test| test.may_be(Kind::Bool))?, on, skip),
            Op::JumpIfNil { test, on, skip } => (self.apply(Operator::Is(Kinds::NIL), [test])?, on, skip),
            Op::JumpIfEqual { left, right, on, skip } => (self.apply(Operator::Equal, [left, right])?, on, skip),
            Op::JumpIfLess { left, right, on, skip } => (self.apply(Operator::Less, [left, right])?, on, skip),
            Op::JumpIfEqualNumber { left, right, on, skip } => (self.with_number(Operator::Equal, left, right)?, on, skip),
            Op::JumpIfLessNumber { left, right, on, skip } => (self.with_number(Operator::Less, left, right)?, on, skip),
            Op::JumpIfGreaterNumber { left, right, on, skip } => {
                (Formula::new(Operator::Less, &[number(right), self.read(left)?])?, on, skip)
            }
            _ => return None,
        })
    }
}

impl Written {
    pub fn may_be_read(&self) -> bool {
        self.unread != 0 || self.formula.size <= MAX_REPEATED_SIZE
    }

    /// Whether no error would be missed if nothing more read it.
    pub fn may_be_dropped(&self) -> bool {
        let is_record = matches!(self.formula.operator, Operator::Record(_));
        let parts = if is_record { &self.formula.operands } else { std::slice::from_ref(&self.formula) };
        parts.iter().enumerate().all(|(at, part)| self.unread & 1 << at == 0 || !part.can_fail())
    }
}

pub(super) fn field(of: Formula, name: NameId) -> Option<Formula> {
    match of.operator {
        Operator::This => Some(Formula::leaf(Operator::Own(name))),
        _ => Formula::new(Operator::Field(name), &[of]),
    }
}

pub(super) fn number(number: f64) -> Formula {
    Formula::constant(Value::Number(number))
}

#[rustfmt::skip]
pub(super) fn is_test(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        JumpIf { .. } | JumpIfNil { .. } | JumpIfEqual { .. } | JumpIfLess { .. } | JumpIfEqualNumber { .. }
            | JumpIfLessNumber { .. } | JumpIfGreaterNumber { .. }
    )
}
