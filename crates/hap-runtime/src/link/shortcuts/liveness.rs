//! Which registers still hold something that a later op will read.
//!
//! A value that is never read again can be moved where it would be copied, or never be stored at all.

use hap_ir::{Access, Base, FunctionKind, Op, Program, Reg, TemplatePart};

/// A set of registers. Those that it has no bit for count as being in it.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Registers(u128);

impl Registers {
    const ALL: Self = Self(u128::MAX);

    fn of<const N: usize>(registers: [Reg; N]) -> Self {
        registers.into_iter().fold(Self(0), |set, register| set.with_run(register, 1))
    }

    fn with_run(self, first: Reg, count: usize) -> Self {
        let run = !u128::MAX.unbounded_shl(count.min(128) as u32);
        Self(self.0 | run.unbounded_shl(first.into()))
    }

    pub fn contains(self, register: Reg) -> bool {
        u32::from(register) >= u128::BITS || self.0 >> register & 1 == 1
    }
}

/// For each op of a code, the registers that may be read after it. If it `leaves_arguments`, all may be at its end.
pub(super) fn live_after(program: &Program, ops: &[Op], leaves_arguments: bool) -> Vec<Registers> {
    /// Each loop inside another may take one more pass.
    const MAX_PASSES: usize = 12;
    let uses: Vec<_> = ops.iter().map(|op| reads_and_writes(program, op)).collect();
    let mut after = vec![Registers::default(); ops.len()];
    for _ in 0..MAX_PASSES {
        let mut has_changed = false;
        for (at, op) in ops.iter().enumerate().rev() {
            let before = |next: usize| uses[next].0.0 | after[next].0 & !uses[next].1.0;
            let live = match successors(op, at) {
                [None, None] if leaves_arguments => Registers::ALL,
                next => Registers(next.into_iter().flatten().map(before).fold(0, |all, live| all | live)),
            };
            has_changed |= std::mem::replace(&mut after[at], live) != live;
        }
        if !has_changed {
            return after;
        }
    }
    vec![Registers::ALL; ops.len()]
}

/// The next op, if control can reach it, and the op that this may jump to.
#[rustfmt::skip]
pub(super) fn successors(op: &Op, at: usize) -> [Option<usize>; 2] {
    use Op::*;
    match *op {
        Return { .. } | ReturnNil | Leave { .. } => [None, None],
        Repeat { back } => [None, Some(at - back as usize)],
        Jump { skip } => [None, Some(at + 1 + skip as usize)],
        JumpIf { skip, .. } | JumpIfNil { skip, .. } | JumpIfGiven { skip, .. } | JumpIfEqual { skip, .. }
        | JumpIfLess { skip, .. } | JumpIfEqualNumber { skip, .. } | JumpIfLessNumber { skip, .. }
        | JumpIfGreaterNumber { skip, .. } | NextItem { skip, .. } | NextNumber { skip, .. } | SkipIfTried { skip, .. }
        | Offer { skip, .. } | CallHost { skip, .. } | Sense { skip, .. } => [Some(at + 1), Some(at + 1 + skip as usize)],
        _ => [Some(at + 1), None],
    }
}

/// Whether control can only go on to the next op.
pub(super) fn is_straight(op: &Op) -> bool {
    !matches!(op, Op::Repeat { .. }) && successors(op, 0) == [Some(1), None]
}

/// The registers in the target of an assignment.
pub(super) fn in_target(assignment: &hap_ir::Assignment) -> Registers {
    let base = match assignment.base {
        Base::Register(register) | Base::Temporary(register) => Registers::of([register]),
        _ => Registers::default(),
    };
    assignment.path.iter().fold(base, |set, access| match *access {
        Access::Index(index) => set.with_run(index, 1),
        Access::Field(_) => set,
    })
}

/// What an op may read, and what it is sure to write.
#[rustfmt::skip]
fn reads_and_writes(program: &Program, op: &Op) -> (Registers, Registers) {
    use Op::*;
    let none = Registers::default();
    let one = |register| Registers::of([register]);
    let run = |first, count| none.with_run(first, count);
    let arguments = |first, shape: hap_ir::ShapeId| run(first, program.shapes[shape].count.into());
    match *op {
        Jump { .. } | Repeat { .. } | ReturnNil | Clause { .. } => (none, none),
        Nil { to } | Bool { to, .. } | Number { to, .. } | Constant { to, .. } | This { to } | GetLocal { to, .. }
        | GetGlobal { to, .. } | GetOwn { to, .. } | Bind { to, .. } | Times { to, .. } | Since { to, .. } => (none, one(to)),

        SetLocal { from: a, .. } | SetGlobal { from: a, .. } | SetOwn { from: a, .. } | JumpIf { test: a, .. }
        | JumpIfNil { test: a, .. } | JumpIfGiven { test: a, .. } | JumpIfEqualNumber { left: a, .. }
        | JumpIfLessNumber { left: a, .. } | JumpIfGreaterNumber { left: a, .. } | Offer { text: a, .. }
        | Emit { event: a } | Return { value: a } | Leave { value: a, .. } | Note { value: a, .. } => (one(a), none),
        JumpIfEqual { left: a, right: b, .. } | JumpIfLess { left: a, right: b, .. }
        | EmitFor { event: a, audience: b } => (Registers::of([a, b]), none),

        Move { to, from: a } | Negate { to, from: a } | GetField { to, of: a, .. } | GetAnnotation { to, of: a, .. }
        | AddNumber { to, left: a, .. } | SubtractNumber { to, left: a, .. } | MultiplyNumber { to, left: a, .. }
        | DivideNumber { to, left: a, .. } | RemainderNumber { to, left: a, .. } | IsTrait { to, value: a, .. }
        | IsRecord { to, value: a, .. } => (one(a), one(to)),
        Add { to, left: a, right: b } | Subtract { to, left: a, right: b } | Multiply { to, left: a, right: b }
        | Divide { to, left: a, right: b } | Remainder { to, left: a, right: b } | In { to, item: a, of: b }
        | GetIndex { to, of: a, index: b } | Range { to, start: a, end: b }
        | CanCast { to, team: a, uses: b } => (Registers::of([a, b]), one(to)),

        Assign { assignment, value, .. } => (in_target(&program.assignments[assignment]).with_run(value, 1), none),
        List { to, first, count } => (run(first, count.into()), one(to)),
        Map { to, first, count } => (run(first, 2 * usize::from(count)), one(to)),
        Record { to, first, record } => (run(first, program.records[record].fields.len()), one(to)),
        Line { to, first, line } => (run(first, program.lines[line].holes.len()), one(to)),
        Text { to, first, template } => {
            let holes = program.templates[template].parts.iter().fold(none, |set, part| match *part {
                TemplatePart::Hole(hole) => set.with_run(first + hole, 1),
                TemplatePart::Text(_) => set,
            });
            (holes, one(to))
        }
        Closure { to, first, function } => match &program.functions[function].kind {
            FunctionKind::Lambda { captures } => (run(first, captures.len()), one(to)),
            FunctionKind::Plain => (none, one(to)),
        },

        NextItem { state, .. } | NextNumber { state, .. } => (run(state, 2), none),
        SkipIfTried { first, count, .. } | Spawn { first, count, .. } => (run(first, count.into()), none),
        CallHost { count, .. } | Sense { count, .. } => (run(0, count.into()), none),
        Call { first, function } => (run(first, program.functions[function].parameters.len()), one(first)),
        CallNative { first, count, .. } => (run(first, count.into()), one(first)),
        CallShaped { first, shape, .. } | CallOwn { first, shape, .. }
        | CallSuper { first, shape, .. } => (arguments(first, shape), one(first)),
        CallMethod { first, of: a, shape, .. }
        | CallValue { first, callee: a, shape } => (arguments(first, shape).with_run(a, 1), one(first)),
        Create { first, shape } => (run(first, program.shapes[shape].named.len() + 1), one(first)),
    }
}
