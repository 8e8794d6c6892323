//! Conditions that only compare variables with constants, which most do, tested without any registers.

use crate::arena::FrameId;
use crate::state::Run;
use crate::value::Value;
use crate::watches::field_bit;
use hap_ir::{Code, CodeId, Id, Op, Program};

/// Whether [`Run::test_simply`] knows all of a code's ops.
pub(crate) fn is_simple(program: &Program, code: &Code) -> bool {
    program.ops[code.start as usize..][..code.len as usize].iter().all(|op| {
        matches!(
            op,
            Op::GetOwn { .. }
                | Op::GetGlobal { .. }
                | Op::GetLocal { up: 0, .. }
                | Op::Bool { .. }
                | Op::Return { .. }
                | Op::Jump { .. }
                | Op::JumpIf { .. }
                | Op::JumpIfNil { .. }
                | Op::JumpIfEqualNumber { .. }
                | Op::JumpIfLessNumber { .. }
                | Op::JumpIfGreaterNumber { .. }
        )
    })
}

impl Run<'_> {
    /// Gives nothing if there is more to it, an error for one. As it only reads, the interpreter can then start over.
    #[inline(always)]
    pub fn test_simply(&mut self, condition: CodeId, frame: FrameId) -> Option<bool> {
        if self.linked.is_simple[condition] { self.follow_simple_ops(condition, frame) } else { None }
    }

    #[inline(never)]
    fn follow_simple_ops(&mut self, condition: CodeId, frame: FrameId) -> Option<bool> {
        let state = &*self.state;
        let agent = state.entities.get(self.agent)?;
        let slots = &self.linked.classes.get(agent.entity.class)?.slots;
        let is_watched = self.tracking.watch.is_some();
        let mut ops = self.program.ops[self.program.codes[condition].start as usize..].iter();
        // The value that was loaded last, and its register.
        let (mut held, mut register, mut fields_read) = (&Value::Unset, 0, 0);
        let holds = loop {
            let (is_taken, skip) = match (ops.next()?, held) {
                (&Op::GetOwn { to, name }, _) => {
                    let slot = slots
                        .get(name)
                        .filter(|slot| !is_watched || self.tracking.keeps_bit_for(self.agent, *slot))?;
                    (held, register, fields_read) =
                        (agent.fields.get(slot)?, to, fields_read | field_bit(slot));
                    continue;
                }
                (&Op::GetGlobal { to, global }, _) if !is_watched => {
                    (held, register) = (&state.globals[global.index()], to);
                    continue;
                }
                (&Op::GetLocal { to, slot, .. }, _) if !is_watched => {
                    (held, register) = (state.locals(frame).get(usize::from(slot))?, to);
                    continue;
                }
                (&Op::Bool { to, value }, _) => {
                    (held, register) = (if value { &Value::Bool(true) } else { &Value::Bool(false) }, to);
                    continue;
                }
                (&Op::Return { value }, &Value::Bool(truth)) if value == register => break truth,
                (&Op::Jump { skip }, _) => (true, skip),
                (_, Value::Unset) => return None,
                (&Op::JumpIf { test, on, skip }, &Value::Bool(truth)) if test == register => {
                    (truth == on, skip)
                }
                (&Op::JumpIfNil { test, on, skip }, _) if test == register => (held.is_nil() == on, skip),
                (&Op::JumpIfEqualNumber { left, right, on, skip }, &Value::Number(number))
                    if left == register =>
                {
                    ((number == right) == on, skip)
                }
                (&Op::JumpIfLessNumber { left, right, on, skip }, &Value::Number(number))
                    if left == register =>
                {
                    ((number < right) == on, skip)
                }
                (&Op::JumpIfGreaterNumber { left, right, on, skip }, &Value::Number(number))
                    if left == register =>
                {
                    ((number > right) == on, skip)
                }
                _ => return None,
            };
            if is_taken {
                ops = ops.as_slice().get(skip as usize..)?.iter();
            }
        };
        self.tracking.note_own_fields(fields_read);
        Some(holds)
    }
}
