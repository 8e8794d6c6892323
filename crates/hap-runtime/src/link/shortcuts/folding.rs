//! Finding [formulas](super::formula) in ops.
//!
//! The ops are run here with a formula in each register in place of a value. A call of a small function, or of a method
//! that nothing replaces, is followed into that function, which inlines it. A record whose fields are only read again is never made.

use super::fast_ops::TermNatives;
use super::formula::{BuiltIn, Formula, Kind, MAX_REPEATED_SIZE, Operator};
use super::frame::{Frame, Unwritten, Written, field, is_test, number};
use super::liveness::{Registers, is_straight};
use super::members::SoleMembers;
use crate::link::event_named;
use crate::value::Value;
use hap_ir::{
    Arithmetic, ConstantId, Expr, FunctionId, LayerId, NameId, NativeId, NativeName, Op, Program, Reg, Shape,
    Skip, Table, TemplatePart,
};

/// How many ops one formula may stand for, with those of the functions in it. So it also bounds their depth.
pub(crate) const MAX_FOLDED_OPS: usize = 64;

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
    members: &'p SoleMembers,
    ops_left: usize,
    /// Those of the methods that have been inlined, which `self` must have.
    layers: Vec<LayerId>,
}

impl<'p> Folder<'p> {
    pub fn new(
        program: &'p Program,
        constants: &'p Table<ConstantId, Value>,
        terms: &'p TermNatives,
        members: &'p SoleMembers,
    ) -> Self {
        Self { program, constants, terms, members, ops_left: MAX_FOLDED_OPS, layers: Vec::new() }
    }

    /// The formula for a whole code, if it has one.
    pub fn whole(mut self, ops: &[Op]) -> Option<Folded> {
        self.follow_to_return(Frame::new(Unwritten::Arguments), ops).and_then(|folded| self.guarded(folded))
    }

    /// The same, unless it reads a register that it has not written.
    pub fn without_registers(mut self, ops: &[Op]) -> Option<Folded> {
        self.follow_to_return(Frame::new(Unwritten::Nowhere), ops).and_then(|folded| self.guarded(folded))
    }

    /// The formulas for the values that ops leave in the first registers. The first has the work of them all.
    pub fn arguments(mut self, ops: &[Op], count: Reg) -> Option<Vec<Folded>> {
        let ([ops @ .., Op::ReturnNil], mut frame) = (ops, Frame::new(Unwritten::Nowhere)) else {
            return None;
        };
        ops.iter().try_for_each(|op| self.follow(&mut frame, op).map(drop))?;
        let argument = |register| {
            self.guarded(Folded { formula: frame.read(register)?, work: std::mem::take(&mut frame.work) })
        };
        let arguments = (0..count).map(argument).collect::<Option<_>>()?;
        frame.written.iter().all(Written::may_be_dropped).then_some(arguments)
    }

    /// The formula for as many of the first ops as leave just one result, and how many those are.
    pub fn prefix(mut self, ops: &[Op], live_after: &[Registers]) -> Option<(Folded, Usage, usize)> {
        let (mut frame, mut longest) = (Frame::new(Unwritten::Registers), None);
        for ((op, live), count) in ops.iter().zip(live_after).zip(1..) {
            let (formula, usage) = if is_test(op) {
                let Some((test, on, skip)) = frame.test(op) else { break };
                (test, Usage::Jump { on, skip })
            } else {
                let Some((to, formula)) = self.follow(&mut frame, op) else { break };
                (formula, Usage::Store(to))
            };
            let is_settled = |written: &Written| {
                if matches!(usage, Usage::Store(to) if to == written.register) {
                    written.may_be_read()
                } else {
                    written.may_be_dropped() && !live.contains(written.register)
                }
            };
            if frame.written.iter().all(is_settled) && (count > 1 || frame.work > 0) {
                longest = Some((self.guarded(Folded { formula, work: frame.work })?, usage, count));
            }
            if is_test(op) {
                break;
            }
        }
        longest
    }

    /// Makes a formula decline unless `self` has the methods that were inlined.
    fn guarded(&self, Folded { formula, work }: Folded) -> Option<Folded> {
        let guard = |formula, layer: &LayerId| if_has_layer(Formula::leaf(Operator::This), *layer, formula);
        Some(Folded { formula: self.layers.iter().try_fold(formula, guard)?, work })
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
                Op::JumpIfGiven { test, skip } if frame.unwritten == Unwritten::Nowhere => {
                    if !matches!(frame.find(test)?.formula.as_constant(), Some(Value::Unset)) {
                        ops = &ops[skip as usize..];
                    }
                }
                _ if is_test(op) => {
                    self.ops_left = self.ops_left.checked_sub(1)?;
                    let (test, on, skip) = frame.test(op)?;
                    if let Some(result) = test.as_bool() {
                        ops = &ops[if result == on { skip as usize } else { 0 }..];
                        continue;
                    }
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
        if self.is_rare(first) {
            self.branch(frame, second).map(|second| (Formula::decline(second.kind), second))
        } else if self.is_rare(second) {
            self.branch(frame, first).map(|first| (first.clone(), Formula::decline(first.kind)))
        } else {
            self.branch(frame.clone(), first).zip(self.branch(frame, second))
        }
    }

    /// Whether ops go straight to a call of a rare function, or of `error` as the checks of a function's arguments do.
    fn is_rare(&self, ops: &[Op]) -> bool {
        ops.iter().take(MAX_FOLDED_OPS).take_while(|op| is_straight(op)).any(|op| match *op {
            Op::CallNative { native, .. } => self.built_in_name(native) == Some("error"),
            Op::Call { function, .. } | Op::CallShaped { function, .. } => {
                self.program.functions[function].is_rare
            }
            _ => false,
        })
    }

    pub fn built_in_name(&self, native: NativeId) -> Option<&'p str> {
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
            Op::Move { to, from } => {
                let moved = frame.pass(from, to)?;
                let formula = moved.formula.clone();
                return frame.put(moved).map(|()| (to, formula));
            }
            Op::Nil { to } => (to, Formula::constant(Value::Nil)),
            Op::Bool { to, value } => (to, Formula::constant(value.into())),
            Op::Number { to, value } => (to, number(value)),
            Op::Constant { to, constant } => (to, Formula::constant(self.constants[constant].clone())),
            Op::This { to } => (to, frame.this()),
            Op::GetLocal { to, up: 0, slot } => (to, Formula::leaf(Operator::Local(slot))),
            Op::GetGlobal { to, global } => (to, Formula::leaf(Operator::Global(global))),
            Op::GetOwn { to, name } => (to, field(frame.this(), name)?),
            Op::GetField { to, of, name } => (to, frame.read_field(program, of, name)?),
            Op::GetAnnotation { to, of, annotation } => (to, frame.apply(Operator::Annotation(annotation), [of])?),
            Op::GetIndex { to, of, index } => (to, frame.apply(Operator::Index, [of, index])?),

            Op::Add { to, left, right } => match frame.apply(Operator::Arithmetic(Add), [left, right])? {
                // The op adds to a text in place.
                Formula { operator: Operator::Join, .. } if to == left && frame.unwritten == Unwritten::Registers && frame.find(left).is_none() => return None,
                sum => (to, sum),
            },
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
            Op::Text { to, first, template } => {
                let holes = program.templates[template].parts.iter().map(|part| if let TemplatePart::Hole(hole) = part { hole + 1 } else { 0 });
                (to, frame.apply(Operator::Template(template), first..first + holes.max()?)?)
            }
            Op::CallNative { first, native, .. } if frame.this.is_none() && let NativeName { library, name } = &program.natives[native] && (&**library, &**name) == ("reflect", "_has_generators") => {
                frame.work += 1;
                (first, Formula::leaf(Operator::Appraises(event_named(program, frame.read(first)?.as_constant()?)?)))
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
                (frame.this.is_none() && arguments.all(|register| frame.read(register).is_some_and(is_nil))).then_some(())?;
                frame.work += 1;
                (first, Formula::leaf(Operator::Term(function, native)))
            }
            Op::Call { first, function } => {
                (first, self.inline(frame, (function, frame.this.clone()), first, program.functions[function].parameters.len())?)
            }
            Op::CallShaped { first, function, shape } if self.terms[function].is_none() => {
                (first, self.inline(frame, (function, frame.this.clone()), first, unnamed(&program.shapes[shape])?)?)
            }
            Op::CallOwn { first, name, shape } => {
                (first, self.inline_method(frame, (name, frame.this()), first, unnamed(&program.shapes[shape])?)?)
            }
            Op::CallMethod { first, of, name, shape } => {
                let owner = frame.read(of)?;
                (first, self.inline_method(frame, (name, owner), first, unnamed(&program.shapes[shape])?)?)
            }
            Op::CallValue { first, callee, shape } if frame.this.is_none() => {
                let arguments = first..first + unnamed(&program.shapes[shape])? as Reg;
                frame.work += 1;
                (first, frame.apply(Operator::Call, [callee].into_iter().chain(arguments))?)
            }
            _ => return None,
        };
        frame.write(to, formula.clone()).map(|()| (to, formula))
    }

    /// The result of a call of an entity's function, if no layer replaces that.
    fn inline_method(
        &mut self,
        frame: &mut Frame,
        (name, owner): (NameId, Formula),
        first: Reg,
        count: usize,
    ) -> Option<Formula> {
        let function = self.members.function(name).filter(|_| owner.size <= MAX_REPEATED_SIZE)?;
        let layer = self.program.functions[function].layer;
        if !matches!(owner.operator, Operator::This) {
            let result = self.inline(frame, (function, Some(owner.clone())), first, count)?;
            return if_has_layer(owner, layer, result);
        }
        if !self.layers.contains(&layer) {
            self.layers.push(layer);
        }
        self.inline(frame, (function, None), first, count)
    }

    /// The result of a call with `count` arguments, from the register `first` on.
    fn inline(
        &mut self,
        frame: &mut Frame,
        (function, this): (FunctionId, Option<Formula>),
        first: Reg,
        count: usize,
    ) -> Option<Formula> {
        let function = &self.program.functions[function];
        let left_out =
            function.parameters.get(count..).filter(|_| function.parameters.len() <= MAX_FOLDED_OPS)?;
        let mut inner = Frame { this, ..Frame::new(Unwritten::Nowhere) };
        for parameter in 0..count as Reg {
            inner.put(frame.pass(first + parameter, parameter)?)?;
        }
        for (parameter, register) in left_out.iter().zip(count as Reg..) {
            parameter.has_default.then(|| inner.write(register, Formula::constant(Value::Unset)))??;
        }
        let result = self.follow_to_return(inner, self.program.ops_of(Expr::Code(function.code)))?;
        frame.work += 1 + result.work;
        Some(result.formula)
    }
}

/// Makes a formula decline unless an entity has a layer.
fn if_has_layer(entity: Formula, layer: LayerId, formula: Formula) -> Option<Formula> {
    let otherwise = Formula::decline(formula.kind);
    Formula::new(Operator::If, &[Formula::new(Operator::HasLayer(layer), &[entity])?, formula, otherwise])
}

/// How many arguments a call has, if none has a name.
fn unnamed(shape: &Shape) -> Option<usize> {
    shape.named.is_empty().then_some(shape.count.into())
}
