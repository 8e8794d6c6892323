//! A run of arithmetic ops in which each takes the result of the last. The number stays in the processor from
//! one to the next.

use super::fast::WINDOW;
use super::remainder::{WholeDivisor, quick_remainder};
use crate::value::Value;
use hap_ir::{Op, Reg};

/// What is done to the number so far: with a register after it, a register before it, or a constant.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    Add(u8),
    Subtract(u8),
    SubtractFrom(u8),
    Multiply(u8),
    Divide(u8),
    Remainder(u8),
    AddNumber(f64),
    MultiplyNumber(f64),
    DivideNumber(f64),
    RemainderWhole(WholeDivisor),
}

pub(super) struct Formula {
    pub from: u8,
    pub links: Vec<Link>,
    /// All ops but the last write this register.
    pub through: u8,
    pub to: u8,
}

/// Keeps translation linear, as every op begins a formula of its own.
const MAX_LINKS: usize = 8;

impl Formula {
    /// The formula that these ops begin with, if it has more than one.
    pub fn at_start_of(ops: &[Op]) -> Option<Self> {
        let (through, from, _) = operands(ops.first()?)?;
        let (mut links, mut to) = (vec![link(&ops[0], from)?], through);
        for op in ops[1..].iter().take(MAX_LINKS - 1) {
            let Some((next, left, right)) = operands(op).filter(|_| to == through) else { break };
            // `through` is written only at the end, so no link may read it.
            let Some(link) = link(op, through).filter(|_| Some(left) != right) else { break };
            links.push(link);
            to = next;
        }
        let byte = |register| u8::try_from(register).ok();
        (links.len() > 1).then_some(Self { from: byte(from)?, links, through: byte(through)?, to: byte(to)? })
    }
}

fn operands(op: &Op) -> Option<(Reg, Reg, Option<Reg>)> {
    match *op {
        Op::Add { to, left, right }
        | Op::Subtract { to, left, right }
        | Op::Multiply { to, left, right }
        | Op::Divide { to, left, right }
        | Op::Remainder { to, left, right } => Some((to, left, Some(right))),
        Op::AddNumber { to, left, .. }
        | Op::SubtractNumber { to, left, .. }
        | Op::MultiplyNumber { to, left, .. }
        | Op::DivideNumber { to, left, .. }
        | Op::RemainderNumber { to, left, .. } => Some((to, left, None)),
        _ => None,
    }
}

/// An op as something done to the number in `held`.
fn link(op: &Op, held: Reg) -> Option<Link> {
    let byte = |register| u8::try_from(register).ok();
    Some(match *op {
        Op::Add { left, right, .. } if left == held => Link::Add(byte(right)?),
        Op::Add { left, right, .. } if right == held => Link::Add(byte(left)?),
        Op::Subtract { left, right, .. } if left == held => Link::Subtract(byte(right)?),
        Op::Subtract { left, right, .. } if right == held => Link::SubtractFrom(byte(left)?),
        Op::Multiply { left, right, .. } if left == held => Link::Multiply(byte(right)?),
        Op::Multiply { left, right, .. } if right == held => Link::Multiply(byte(left)?),
        Op::Divide { left, right, .. } if left == held => Link::Divide(byte(right)?),
        Op::Remainder { left, right, .. } if left == held => Link::Remainder(byte(right)?),
        Op::AddNumber { left, right, .. } if left == held => Link::AddNumber(right),
        Op::SubtractNumber { left, right, .. } if left == held => Link::AddNumber(-right),
        Op::MultiplyNumber { left, right, .. } if left == held => Link::MultiplyNumber(right),
        Op::DivideNumber { left, right, .. } if left == held => Link::DivideNumber(right),
        Op::RemainderNumber { left, right, .. } if left == held => {
            Link::RemainderWhole(WholeDivisor::new(right)?)
        }
        _ => return None,
    })
}

/// The last two results, if every operand is a number. No link makes a finite number of one that is not, so the
/// caller need test only the last.
#[inline(always)]
pub(super) fn work_out(mut number: f64, links: &[Link], registers: &[Value; WINDOW]) -> Option<(f64, f64)> {
    let held = |register: u8| match registers[usize::from(register)] {
        Value::Number(number) => Some(number),
        _ => None,
    };
    let mut before = number;
    for link in links {
        before = number;
        number = match *link {
            Link::Add(right) => number + held(right)?,
            Link::Subtract(right) => number - held(right)?,
            Link::SubtractFrom(left) => held(left)? - number,
            Link::Multiply(right) => number * held(right)?,
            Link::Divide(right) => number / held(right)?,
            Link::Remainder(right) => quick_remainder(number, held(right)?)?,
            Link::AddNumber(right) => number + right,
            Link::MultiplyNumber(right) => number * right,
            Link::DivideNumber(right) => number / right,
            Link::RemainderWhole(right) => right.remainder_of(number)?,
        };
    }
    Some((before, number))
}
