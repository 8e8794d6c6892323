//! Recognising conditions that only compare variables with constants, as most do. They can be tested without
//! starting the interpreter.

use crate::link::classes::LinkedClass;
use crate::value::Value;
use hap_ir::{Code, GlobalId, NameId, Op, Program, Slot};

/// One of the tests that such a condition joins with `and`.
pub(crate) struct Comparison {
    pub variable: Variable,
    test: Test,
    /// The result of `test` that makes the condition false.
    fails_on: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Variable {
    Own(NameId),
    Global(GlobalId),
    Local(Slot),
}

#[repr(u8)]
#[derive(Clone, Copy)]
enum Test {
    True,
    Nil,
    /// It is a number from the first to the second, both included.
    Within(f64, f64),
}

/// A comparison of a field, with its slot in one class.
#[derive(Clone, Copy)]
pub(crate) struct FieldTest {
    pub slot: usize,
    test: Test,
    fails_on: bool,
}

impl Comparison {
    /// `None` if the value is not of the kind that the test needs.
    #[inline(always)]
    pub fn holds(&self, value: &Value) -> Option<bool> {
        Some(self.test.result(value)? != self.fails_on)
    }

    pub fn of_field(&self, class: &LinkedClass) -> Option<FieldTest> {
        let Variable::Own(name) = self.variable else { return None };
        Some(FieldTest { slot: class.slots.get(name)?, test: self.test, fails_on: self.fails_on })
    }
}

impl FieldTest {
    /// `None` if the field is not of the kind that the test needs.
    #[inline(always)]
    pub fn holds(&self, fields: &[Value]) -> Option<bool> {
        Some(self.test.result(fields.get(self.slot)?)? != self.fails_on)
    }
}

impl Test {
    #[inline(always)]
    fn result(&self, value: &Value) -> Option<bool> {
        match (self, value) {
            (Self::Within(least, most), Value::Number(number)) => Some((least <= number) & (number <= most)),
            (Self::True, Value::Bool(truth)) => Some(*truth),
            (Self::Nil, _) if !matches!(value, Value::Unset) => Some(value.is_nil()),
            _ => None,
        }
    }
}

/// A condition's comparisons, if that is all that it is.
pub(super) fn of(program: &Program, code: &Code) -> Option<Box<[Comparison]>> {
    let ops = &program.ops[code.start as usize..][..code.len as usize];
    let [
        pairs @ ..,
        Op::Bool { to: yes, value: true },
        Op::Return { value: first },
        Op::Bool { to: no, value: false },
        Op::Return { value: second },
    ] = ops
    else {
        return None;
    };
    let (pairs, []) = pairs.as_chunks() else { return None };
    let comparison = |(index, [load, jump]): (usize, &[Op; 2])| {
        let (loaded, variable) = match *load {
            Op::GetOwn { to, name } => (to, Variable::Own(name)),
            Op::GetGlobal { to, global } => (to, Variable::Global(global)),
            Op::GetLocal { to, up: 0, slot } => (to, Variable::Local(slot)),
            _ => return None,
        };
        let (tested, test, fails_on, skip) = match *jump {
            Op::JumpIf { test, on, skip } => (test, Test::True, on, skip),
            Op::JumpIfNil { test, on, skip } => (test, Test::Nil, on, skip),
            Op::JumpIfEqualNumber { left, right, on, skip } => (left, Test::Within(right, right), on, skip),
            Op::JumpIfLessNumber { left, right, on, skip } => {
                (left, Test::Within(f64::MIN, right.next_down()), on, skip)
            }
            Op::JumpIfGreaterNumber { left, right, on, skip } => {
                (left, Test::Within(right.next_up(), f64::MAX), on, skip)
            }
            _ => return None,
        };
        let jumps_to_false = skip as usize == 2 * (pairs.len() - index);
        (loaded == tested && jumps_to_false).then_some(Comparison { variable, test, fails_on })
    };
    (yes == first && no == second).then(|| pairs.iter().enumerate().map(comparison).collect())?
}
