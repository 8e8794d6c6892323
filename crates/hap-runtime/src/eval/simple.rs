//! Conditions that only compare variables with constants, which most do, tested without the interpreter.

use crate::arena::FrameId;
use crate::link::LinkedClass;
use crate::state::Run;
use crate::value::Value;
use crate::watches::field_bit;
use hap_ir::{Code, CodeId, GlobalId, Id, NameId, Op, Program, Slot};
use std::cmp::Ordering;

/// One of the tests that such a condition joins with `and`.
pub(crate) struct Comparison {
    variable: Variable,
    test: Test,
    /// The result of `test` that makes the condition false.
    fails_on: bool,
}

enum Variable {
    Own(NameId),
    Global(GlobalId),
    Local(Slot),
}

#[derive(Clone, Copy)]
enum Test {
    IsTrue,
    IsNil,
    Is(Ordering, f64),
}

/// A comparison of a field, with its slot in one class.
#[derive(Clone, Copy)]
pub(crate) struct FieldTest {
    slot: usize,
    test: Test,
    fails_on: bool,
}

impl Comparison {
    pub fn of_field(&self, class: &LinkedClass) -> Option<FieldTest> {
        let Variable::Own(name) = self.variable else { return None };
        Some(FieldTest { slot: class.slots.get(name)?, test: self.test, fails_on: self.fails_on })
    }
}

impl FieldTest {
    #[inline(always)]
    pub fn fails(&self, fields: &[Value]) -> bool {
        fields.get(self.slot).and_then(|value| self.test.result(value)) == Some(self.fails_on)
    }
}

impl Test {
    #[inline(always)]
    fn result(&self, value: &Value) -> Option<bool> {
        match (self, value) {
            (Self::Is(Ordering::Equal, constant), Value::Number(number)) => Some(number == constant),
            (Self::Is(Ordering::Less, constant), Value::Number(number)) => Some(number < constant),
            (Self::Is(Ordering::Greater, constant), Value::Number(number)) => Some(number > constant),
            (Self::IsTrue, Value::Bool(truth)) => Some(*truth),
            (Self::IsNil, _) if !matches!(value, Value::Unset) => Some(value.is_nil()),
            _ => None,
        }
    }
}

/// A condition's comparisons, if that is all that it is.
pub(crate) fn comparisons(program: &Program, code: &Code) -> Option<Box<[Comparison]>> {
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
            Op::JumpIf { test, on, skip } => (test, Test::IsTrue, on, skip),
            Op::JumpIfNil { test, on, skip } => (test, Test::IsNil, on, skip),
            Op::JumpIfEqualNumber { left, right, on, skip } => {
                (left, Test::Is(Ordering::Equal, right), on, skip)
            }
            Op::JumpIfLessNumber { left, right, on, skip } => {
                (left, Test::Is(Ordering::Less, right), on, skip)
            }
            Op::JumpIfGreaterNumber { left, right, on, skip } => {
                (left, Test::Is(Ordering::Greater, right), on, skip)
            }
            _ => return None,
        };
        let jumps_to_false = skip as usize == 2 * (pairs.len() - index);
        (loaded == tested && jumps_to_false).then_some(Comparison { variable, test, fails_on })
    };
    (yes == first && no == second).then(|| pairs.iter().enumerate().map(comparison).collect())?
}

impl Run<'_> {
    /// Gives nothing if there is more to it, an error for one. As it only reads, the interpreter can then start over.
    #[inline(always)]
    pub fn test_simply(&mut self, condition: CodeId, frame: FrameId) -> Option<bool> {
        self.compare_all(self.linked.comparisons[condition].as_deref()?, frame)
    }

    #[inline(always)]
    fn compare_all(&mut self, comparisons: &[Comparison], frame: FrameId) -> Option<bool> {
        let state = &*self.state;
        let agent = state.entities.get(self.agent)?;
        let slots = &self.linked.classes.get(agent.entity.class)?.slots;
        let is_watched = self.tracking.watch.is_some();
        for Comparison { variable, test, fails_on } in comparisons {
            let value = match *variable {
                Variable::Own(name) => {
                    let slot = slots.get(name)?;
                    if is_watched {
                        self.tracking.keeps_bit_for(self.agent, slot).then_some(())?;
                        self.tracking.note_own_fields(field_bit(slot));
                    }
                    agent.fields.get(slot)?
                }
                _ if is_watched => return None,
                Variable::Global(global) => &state.globals[global.index()],
                Variable::Local(slot) => state.locals(frame).get(usize::from(slot))?,
            };
            if test.result(value)? == *fails_on {
                return Some(false);
            }
        }
        Some(true)
    }
}
