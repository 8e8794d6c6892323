//! Finding [formulas](super::formula) in ops.
//!
//! The ops are run here with a formula in each register in place of a value. A call of a small function is followed into
//! that function, which inlines it. A record whose fields are only read again is never made.

use super::fast_ops::TermNatives;
use super::formula::{BuiltIn, Formula, Kind, Operator};
use super::liveness::{Registers, is_straight};
use crate::value::Value;
use hap_ir::{Arithmetic, ConstantId, NativeId, Op, Program, Reg, Skip, Table};

/// How many ops one formula may stand for, with those of the functions in it. So it also bounds their depth.
pub(crate) const MAX_FOLDED_OPS: usize = 64;

/// A formula of up to this many nodes may be evaluated twice, rather than be stored.
const MAX_REPEATED_SIZE: usize = 3;

/// A formula, and the work that its ops would count whichever way they went.
pub(crate) struct Folded {
    pub formula: Formula,
    pub work: u32,
}

/// What becomes of the result of a formula that stands among other ops.
#[derive(Clone, Copy)]
pub(super) enum Usage {
    Store(Reg),
    Jump { on: bool, skip: Skip },
}

pub(super) struct Folder<'p> {
    program: &'p Program,
    constants: &'p Table<ConstantId, Value>,
    terms: &'p TermNatives,
    ops_left: usize,
}

/// The registers of one function, as far as its ops have been followed.
#[derive(Clone, Default)]
struct Frame {
    written: Vec<Written>,
    /// It has no real registers, as those of an inlined function do not exist.
    is_inlined: bool,
    work: u32,
}

#[derive(Clone)]
struct Written {
    register: Reg,
    formula: Formula,
    /// A bit for each field of a record, or else one for the whole, that is not yet part of another formula.
    unread: u64,
}

impl<'p> Folder<'p> {
    pub fn new(
        program: &'p Program,
        constants: &'p Table<ConstantId, Value>,
        terms: &'p TermNatives,
    ) -> Self {
        Self { program, constants, terms, ops_left: MAX_FOLDED_OPS }
    }

    /// The formula for a whole code, if it has one.
    pub fn whole(mut self, ops: &[Op]) -> Option<Folded> {
        self.follow_to_return(Frame::default(), ops)
    }

    /// The same, unless it reads a register that it has not written.
    pub fn without_registers(mut self, ops: &[Op]) -> Option<Folded> {
        self.follow_to_return(Frame { is_inlined: true, ..Frame::default() }, ops)
    }

    /// The formulas for the values that ops leave in the first registers. The first has the work of them all.
    pub fn arguments(mut self, ops: &[Op], count: Reg) -> Option<Vec<Folded>> {
        let ([ops @ .., Op::ReturnNil], mut frame) = (ops, Frame { is_inlined: true, ..Frame::default() })
        else {
            return None;
        };
        ops.iter().try_for_each(|op| self.follow(&mut frame, op).map(drop))?;
        let argument =
            |register| Some(Folded { formula: frame.read(register)?, work: std::mem::take(&mut frame.work) });
        let arguments = (0..count).map(argument).collect::<Option<_>>()?;
        frame.written.iter().all(Written::may_be_dropped).then_some(arguments)
    }

    /// The formula for as many of the first ops as leave just one result, and how many those are.
    pub fn prefix(mut self, ops: &[Op], live_after: &[Registers]) -> Option<(Folded, Usage, usize)> {
        let (mut frame, mut longest) = (Frame::default(), None);
        for ((op, live), count) in ops.iter().zip(live_after).zip(1..) {
            let (formula, usage) = if is_test(op) {
                let Some((test, on, skip)) = frame.test(op) else { break };
                (test, Usage::Jump { on, skip })
            } else {
                let Some((to, formula)) = self.follow(&mut frame, op) else { break };
                (formula, Usage::Store(to))
            };
            let is_settled = |written: &Written| {
                matches!(usage, Usage::Store(to) if to == written.register)
                    || written.may_be_dropped() && !live.contains(written.register)
            };
            if frame.written.iter().all(is_settled) && (count > 1 || frame.work > 0) {
                longest = Some((Folded { formula, work: frame.work }, usage, count));
            }
            if is_test(op) {
                break;
            }
        }
        longest
    }

    fn follow_to_return(&mut self, mut frame: Frame, mut ops: &[Op]) -> Option<Folded> {
        loop {
            let op = ops.split_off_first()?;
            match *op {
                Op::Jump { skip } => ops = &ops[skip as usize..],
                Op::Return { value } => {
                    let formula = frame.read(value)?;
                    let is_whole = frame.written.iter().all(Written::may_be_dropped);
                    return is_whole.then_some(Folded { formula, work: frame.work });
                }
                _ if is_test(op) => {
                    self.ops_left = self.ops_left.checked_sub(1)?;
                    let (test, on, skip) = frame.test(op)?;
                    let work = std::mem::take(&mut frame.work);
                    let (jumped, stayed) = self.branches(frame, [&ops[skip as usize..], ops])?;
                    let (then, otherwise) = if on { (jumped, stayed) } else { (stayed, jumped) };
                    let formula = match (test.kind, then.as_bool(), otherwise.as_bool()) {
                        (Kind::Bool, Some(true), Some(false)) => test,
                        _ => Formula::new(Operator::If, &[test, then, otherwise])?,
                    };
                    return Some(Folded { formula, work });
                }
                _ => _ = self.follow(&mut frame, op)?,
            }
        }
    }

    fn branches(&mut self, frame: Frame, [first, second]: [&[Op]; 2]) -> Option<(Formula, Formula)> {
        if self.raises_error(first) {
            self.branch(frame, second).map(|second| (Formula::decline(second.kind), second))
        } else if self.raises_error(second) {
            self.branch(frame, first).map(|first| (first.clone(), Formula::decline(first.kind)))
        } else {
            self.branch(frame.clone(), first).zip(self.branch(frame, second))
        }
    }

    /// Whether ops go straight to a call of `error`, as the checks of a function's arguments do.
    fn raises_error(&self, ops: &[Op]) -> bool {
        let mut straight = ops.iter().take(MAX_FOLDED_OPS).take_while(|op| is_straight(op));
        straight.any(
            |op| matches!(op, Op::CallNative { native, .. } if self.built_in_name(*native) == Some("error")),
        )
    }

    fn built_in_name(&self, native: NativeId) -> Option<&'p str> {
        Some(&self.program.natives[native])
            .filter(|native| native.library.is_empty())
            .map(|native| &*native.name)
    }

    fn branch(&mut self, frame: Frame, ops: &[Op]) -> Option<Formula> {
        match self.follow_to_return(frame, ops)? {
            Folded { formula, work: 0 } => Some(formula),
            Folded { formula, work } => Formula::new(Operator::Branch(work), &[formula]),
        }
    }

    /// Follows an op that works out a value. Returns its register and its formula.
    #[rustfmt::skip]
    fn follow(&mut self, frame: &mut Frame, op: &Op) -> Option<(Reg, Formula)> {
        use Arithmetic::*;
        self.ops_left = self.ops_left.checked_sub(1)?;
        let program = self.program;
        let (to, formula) = match *op {
            Op::Move { to, from } => (to, frame.read(from)?),
            Op::Nil { to } => (to, Formula::constant(Value::Nil)),
            Op::Bool { to, value } => (to, Formula::constant(value.into())),
            Op::Number { to, value } => (to, number(value)),
            Op::Constant { to, constant } => (to, Formula::constant(self.constants[constant].clone())),
            Op::This { to } => (to, Formula::leaf(Operator::This)),
            Op::GetLocal { to, up: 0, slot } => (to, Formula::leaf(Operator::Local(slot))),
            Op::GetGlobal { to, global } => (to, Formula::leaf(Operator::Global(global))),
            Op::GetOwn { to, name } => (to, Formula::leaf(Operator::Own(name))),
            Op::GetField { to, of, name } => (to, frame.read_field(program, of, name)?),
            Op::GetIndex { to, of, index } => (to, frame.apply(Operator::Index, [of, index])?),

            Op::Add { to, left, right } => (to, frame.apply(Operator::Arithmetic(Add), [left, right])?),
            Op::Subtract { to, left, right } => (to, frame.apply(Operator::Arithmetic(Subtract), [left, right])?),
            Op::Multiply { to, left, right } => (to, frame.apply(Operator::Arithmetic(Multiply), [left, right])?),
            Op::Divide { to, left, right } => (to, frame.apply(Operator::Arithmetic(Divide), [left, right])?),
            Op::Remainder { to, left, right } => (to, frame.apply(Operator::Arithmetic(Remainder), [left, right])?),
            Op::AddNumber { to, left, right } => (to, frame.with_number(Operator::Arithmetic(Add), left, right)?),
            Op::SubtractNumber { to, left, right } => (to, frame.with_number(Operator::Arithmetic(Subtract), left, right)?),
            Op::MultiplyNumber { to, left, right } => (to, frame.with_number(Operator::Arithmetic(Multiply), left, right)?),
            Op::DivideNumber { to, left, right } => (to, frame.with_number(Operator::Arithmetic(Divide), left, right)?),
            Op::RemainderNumber { to, left, right } => (to, frame.with_number(Operator::Arithmetic(Remainder), left, right)?),
            Op::Negate { to, from } => (to, frame.apply(Operator::Negate, [from])?),
            Op::In { to, item, of } => (to, frame.apply(Operator::In, [item, of])?),
            Op::IsTrait { to, value, class } => (to, frame.apply(Operator::IsTrait(class), [value])?),
            Op::IsRecord { to, value, record } => (to, frame.apply(Operator::IsRecord(record), [value])?),

            Op::Record { to, first, record } => {
                let count = Some(program.records[record].fields.len()).filter(|count| (1..32).contains(count))?;
                frame.work += 2 * count as u32;
                (to, frame.apply(Operator::Record(record), first..first + count as Reg)?)
            }
            Op::CallNative { first, count, native } => {
                let operator = match self.built_in_name(native)? {
                    "kind_of" => Operator::KindOf,
                    name => Operator::BuiltIn(BuiltIn::named(name, count.into())?),
                };
                frame.work += 1;
                (first, frame.apply(operator, first..first + count)?)
            }
            Op::Call { first, function } if let Some(native) = self.terms[function] => {
                let mut arguments = first..first + program.functions[function].parameters.len() as Reg;
                let is_nil = |argument: Formula| matches!(argument.operator, Operator::Constant(Value::Nil));
                arguments.all(|register| frame.read(register).is_some_and(is_nil)).then_some(())?;
                frame.work += 1;
                (first, Formula::leaf(Operator::Term(function, native)))
            }
            Op::Call { first, function } => {
                let function = &program.functions[function];
                let mut inner = Frame { is_inlined: true, ..Frame::default() };
                for parameter in 0..function.parameters.len().min(MAX_FOLDED_OPS) as Reg {
                    inner.write(parameter, frame.read(first + parameter)?)?;
                }
                let result = self.follow_to_return(inner, program.ops_of(hap_ir::Expr::Code(function.code)))?;
                frame.work += 1 + result.work;
                (first, result.formula)
            }
            _ => return None,
        };
        frame.write(to, formula.clone()).map(|()| (to, formula))
    }
}

impl Frame {
    fn find(&mut self, register: Reg) -> Option<&mut Written> {
        self.written.iter_mut().find(|written| written.register == register)
    }

    fn write(&mut self, register: Reg, formula: Formula) -> Option<()> {
        let parts = if let Operator::Record(_) = formula.operator { formula.operands.len() } else { 1 };
        let new = Written { register, formula, unread: (1 << parts) - 1 };
        match self.find(register) {
            Some(old) => old.may_be_dropped().then(|| *old = new)?,
            None => self.written.push(new),
        }
        Some(())
    }

    fn read(&mut self, register: Reg) -> Option<Formula> {
        let is_inlined = self.is_inlined;
        let Some(written) = self.find(register) else {
            return u8::try_from(register)
                .ok()
                .filter(|_| !is_inlined)
                .map(Operator::Register)
                .map(Formula::leaf);
        };
        let is_first_read = std::mem::take(&mut written.unread) != 0;
        (is_first_read || written.formula.size <= MAX_REPEATED_SIZE).then(|| written.formula.clone())
    }

    fn read_field(&mut self, program: &Program, of: Reg, name: hap_ir::NameId) -> Option<Formula> {
        if let Some(Written { formula, unread, .. }) = self.find(of)
            && let Operator::Record(record) = formula.operator
        {
            let at = program.records[record].fields.iter().position(|field| *field == name)?;
            let (field, is_first_read) = (&formula.operands[at], *unread & 1 << at != 0);
            *unread &= !(1 << at);
            return (is_first_read || field.size <= MAX_REPEATED_SIZE).then(|| field.clone());
        }
        match self.read(of)? {
            Formula { operator: Operator::This, .. } => Some(Formula::leaf(Operator::Own(name))),
            of => Formula::new(Operator::Field(name), &[of]),
        }
    }

    fn apply(&mut self, operator: Operator, operands: impl IntoIterator<Item = Reg>) -> Option<Formula> {
        let operands: Vec<_> =
            operands.into_iter().map(|operand| self.read(operand)).collect::<Option<_>>()?;
        // Repeated parts could otherwise double a formula's size at each op.
        Formula::new(operator, &operands).filter(|formula| formula.size <= 2 * MAX_FOLDED_OPS)
    }

    fn with_number(&mut self, operator: Operator, left: Reg, right: f64) -> Option<Formula> {
        Formula::new(operator, &[self.read(left)?, number(right)])
    }

    /// What a conditional jump tests, the result on which it is taken, and how far it goes.
    #[rustfmt::skip]
    fn test(&mut self, op: &Op) -> Option<(Formula, bool, Skip)> {
        Some(match *op {
            Op::JumpIf { test, on, skip } => (self.read(test).filter(|test| test.may_be(Kind::Bool))?, on, skip),
            Op::JumpIfNil { test, on, skip } => (self.apply(Operator::IsNil, [test])?, on, skip),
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
    /// Whether no error would be missed if nothing more read it.
    fn may_be_dropped(&self) -> bool {
        let is_record = matches!(self.formula.operator, Operator::Record(_));
        let parts = if is_record { &self.formula.operands } else { std::slice::from_ref(&self.formula) };
        parts.iter().enumerate().all(|(at, part)| self.unread & 1 << at == 0 || !part.can_fail())
    }
}

fn number(number: f64) -> Formula {
    Formula::constant(Value::Number(number))
}

#[rustfmt::skip]
fn is_test(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        JumpIf { .. } | JumpIfNil { .. } | JumpIfEqual { .. } | JumpIfLess { .. } | JumpIfEqualNumber { .. }
            | JumpIfLessNumber { .. } | JumpIfGreaterNumber { .. }
    )
}
