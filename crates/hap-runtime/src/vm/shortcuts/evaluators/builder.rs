//! Choosing the nodes for a formula.

use super::calls::Call;
use super::texts::{NewText, Part};
use super::*;
use hap_ir::TemplatePart;

/// Evaluates `$body` with `$operand` as a node of the most fitting type, for a formula that is read as a number.
macro_rules! with_number {
    ($builder:expr, $formula:expr, |$operand:ident| $body:expr) => {
        match $formula.operator {
            Operator::Register(register) => {
                let $operand = InRegister(register);
                $body
            }
            Operator::Argument(index) => {
                let $operand = InArgument(index);
                $body
            }
            Operator::Own(name) => {
                let $operand = InOwnField(name);
                $body
            }
            Operator::Constant(Value::Number(number)) => {
                let $operand = Literal(number);
                $body
            }
            _ => {
                let $operand = $builder.node($formula);
                $body
            }
        }
    };
}

/// The same, and a field of a variable has a type too. Each type makes the code larger, so only the commonest operators
/// use this.
macro_rules! with_number_or_field {
    ($builder:expr, $formula:expr, |$operand:ident| $body:expr) => {
        match (&$formula.operator, $formula.operands.first().map(|of| &of.operator)) {
            (&Operator::Field(name), Some(&Operator::Register(register))) => {
                let $operand = Field { of: InRegister(register), field: $builder.field(name) };
                $body
            }
            (&Operator::Field(name), Some(&Operator::Argument(index))) => {
                let $operand = Field { of: InArgument(index), field: $builder.field(name) };
                $body
            }
            _ => with_number!($builder, $formula, |$operand| $body),
        }
    };
}

/// The same for a formula that is read as a stored value.
macro_rules! with_stored {
    ($builder:expr, $formula:expr, |$operand:ident| $body:expr) => {
        match $formula.operator {
            Operator::Register(register) => {
                let $operand = InRegister(register);
                $body
            }
            Operator::Argument(index) => {
                let $operand = InArgument(index);
                $body
            }
            Operator::Own(name) => {
                let $operand = InOwnField(name);
                $body
            }
            Operator::Local(slot) => {
                let $operand = InLocal(slot.into());
                $body
            }
            _ => {
                let $operand = $builder.node($formula);
                $body
            }
        }
    };
}

pub(super) struct Builder<'p> {
    program: &'p Program,
    natives: &'p Natives,
    likely_fields: FxHashMap<NameId, (RecordId, usize)>,
}

impl<'p> Builder<'p> {
    pub(super) fn new(program: &'p Program, natives: &'p Natives) -> Self {
        let fields = program.records.iter().flat_map(|(id, record)| {
            record.fields.iter().enumerate().rev().map(move |(at, name)| (*name, (id, at)))
        });
        Self { program, natives, likely_fields: fields.collect() }
    }

    pub(super) fn tree(&self, formula: &Formula) -> Tree {
        Tree { node: self.node(formula), kind: formula.kind }
    }

    fn node(&self, formula: &Formula) -> Box<dyn Node> {
        let operands = &formula.operands[..];
        match formula.operator {
            Operator::Constant(ref value) => Box::new(value.clone()),
            Operator::Register(register) => Box::new(InRegister(register)),
            Operator::Argument(index) => Box::new(InArgument(index)),
            Operator::Local(slot) => Box::new(InLocal(slot.into())),
            Operator::Own(name) => Box::new(InOwnField(name)),
            Operator::This => lookup(|scope| parts::if_set(&scope.own.value)),
            Operator::Global(global) => {
                lookup(move |scope| parts::if_set(scope.machine.world.global(global)))
            }
            Operator::Field(name) => match operands[0].operator {
                Operator::Index => self.item(&operands[0], self.field(name)),
                _ => with_stored!(self, &operands[0], |of| self.field(name).around(of)),
            },
            Operator::Index => self.item(formula, Whole),
            Operator::Annotation(id) => with_stored!(self, &operands[0], |of| Box::new(Annotation(of, id))),
            Operator::Only(Kinds::NUMBER) => self.function(operands, |number| number),
            Operator::Only(kinds) => with_stored!(self, &operands[0], |of| Box::new(Only(kinds, of))),
            Operator::KindOf => with_stored!(self, &operands[0], |of| Box::new(KindOf(of))),
            Operator::Decline => Box::new(Decline),

            Operator::Arithmetic(Arithmetic::Add) => self.common_calculation(operands, |a, b| a + b),
            Operator::Arithmetic(Arithmetic::Subtract) => self.common_calculation(operands, |a, b| a - b),
            Operator::Arithmetic(Arithmetic::Multiply) if operands[0].is_same_as(&operands[1]) => {
                with_number_or_field!(self, &operands[0], |operand| numeric(move |scope| {
                    let number = operand.number(scope);
                    number * number
                }))
            }
            Operator::Arithmetic(Arithmetic::Multiply) => self.common_calculation(operands, |a, b| a * b),
            // Dividing takes several times as long as multiplying, which for a power of two gives just the same.
            Operator::Arithmetic(Arithmetic::Divide) if let Some(factor) = exact_reciprocal(&operands[1]) => {
                self.function(operands, move |number| number * factor)
            }
            Operator::Arithmetic(Arithmetic::Divide) => self.calculation(operands, |a, b| a / if_finite(b)),
            Operator::Arithmetic(Arithmetic::Remainder)
                if let Some(divisor) = whole_divisor(&operands[1]) =>
            {
                self.function(operands, move |number| remainder_by_whole(number, divisor))
            }
            Operator::Arithmetic(Arithmetic::Remainder) => self.calculation(operands, remainder),
            Operator::Negate => self.function(operands, |number| -number),
            Operator::BuiltIn(function) => self.built_in(function, operands),
            Operator::Term(term, native) => {
                let library = self.natives.get(native).library;
                numeric(move |scope| peek_term(scope, library, term).unwrap_or(DECLINED))
            }

            Operator::Is(Kinds::NIL) => self.test(operands, |value, _| value.is_nil()),
            Operator::Is(kinds) => self.test(operands, move |value, _| kinds.include(value)),
            Operator::HasLayer(layer) if matches!(operands[0].operator, Operator::This) => {
                condition(move |scope| Some(has_layer(scope, scope.live_self()?, layer)))
            }
            Operator::HasLayer(layer) => self.test(operands, move |value, scope| {
                matches!(*value, Value::Entity(it) if scope.machine.world.is_alive(it) && has_layer(scope, it, layer))
            }),
            Operator::Appraises(event) => condition(move |scope| {
                Some(scope.own.tables.classes[scope.live_self()?.class].has_generators(event))
            }),
            Operator::IsRecord(kind) => self.test(operands, move |value, _| value.is_record(kind)),
            Operator::IsTrait(class) => {
                self.test(operands, move |value, scope| scope.own.tables.has_trait(value, class))
            }
            Operator::Less if let Some(test) = self.term_against_constant(operands) => test,
            Operator::Less => with_number_or_field!(self, &operands[0], |left| {
                with_number_or_field!(self, &operands[1], |right| condition(move |scope| {
                    if_both_finite(left.number(scope), right.number(scope)).map(|(left, right)| left < right)
                }))
            }),
            Operator::Equal => self.equality(&operands[0], &operands[1]),
            Operator::In => self.membership(&operands[0], &operands[1]),

            Operator::Record(kind) => {
                Box::new(NewRecord(kind, operands.iter().map(|it| self.tree(it)).collect()))
            }
            Operator::Template(_) | Operator::Join => Box::new(NewText(self.parts(formula, Role::Joined).into())),
            Operator::Call => Box::new(Call { callee: self.node(&operands[0]), arguments: operands[1..].iter().map(|it| self.tree(it)).collect() }),
            Operator::Branch(_) => unreachable!("a branch stands only in an `If`"),
            Operator::If => {
                let branches = [&operands[2], &operands[1]].map(|branch| self.branch(branch));
                Box::new(Choice { test: self.node(&operands[0]), branches })
            }
        }
    }

    fn field(&self, name: NameId) -> FieldOf {
        let likely = self.likely_fields.get(&name).copied().unwrap_or((RecordId(u32::MAX), 0));
        let spelling = self.program.name(name);
        FieldOf { name, likely, axis: Vector::axis(spelling), is_live: spelling == "live" }
    }

    fn branch(&self, formula: &Formula) -> Branch {
        let (work, formula) = match formula.operator {
            Operator::Branch(work) => (work, &formula.operands[0]),
            _ => (0, formula),
        };
        Branch { tree: self.tree(formula), work, constant: formula.as_bool() }
    }

    /// What a formula adds to a text, with its own templates and `+`s laid flat.
    fn parts(&self, formula: &Formula, role: Role) -> Vec<Part> {
        let of_template = |part: &TemplatePart| match part {
            TemplatePart::Text(fixed) => vec![Part::Fixed(fixed.as_str().into())],
            TemplatePart::Hole(hole) => self.parts(&formula.operands[usize::from(*hole)], Role::Hole),
        };
        match formula.operator {
            Operator::Template(id) => self.program.templates[id].parts.iter().flat_map(of_template).collect(),
            Operator::Join => formula.operands.iter().flat_map(|it| self.parts(it, Role::Joined)).collect(),
            _ => vec![Part::Computed(role, self.tree(formula))],
        }
    }

    /// `term() < 3` or `3 < term()`, which is how most productions of a feeling character are chosen.
    fn term_against_constant(&self, operands: &[Formula]) -> Option<Box<dyn Node>> {
        let (term, native, bound, sign) = match (&operands[0].operator, &operands[1].operator) {
            (&Operator::Term(term, native), &Operator::Constant(Value::Number(bound))) => {
                (term, native, bound, 1.0)
            }
            (&Operator::Constant(Value::Number(bound)), &Operator::Term(term, native)) => {
                (term, native, -bound, -1.0)
            }
            _ => return None,
        };
        let library = self.natives.get(native).library;
        Some(condition(move |scope| Some(sign * peek_term(scope, library, term)? < bound)))
    }

    /// `of[key]`, in one node with what is then done to it.
    fn item(&self, index: &Formula, outer: impl Outer) -> Box<dyn Node> {
        let key = &index.operands[1];
        with_stored!(self, &index.operands[0], |of| match key.operator {
            Operator::Register(register) => outer.around(AtValue(of, InRegister(register))),
            Operator::Local(slot) => outer.around(AtValue(of, InLocal(slot.into()))),
            _ if key.kind == Kind::Number => outer.around(AtNumber(of, self.node(key))),
            _ => outer.around(AtValue(of, self.node(key))),
        })
    }

    fn function(
        &self,
        operands: &[Formula],
        apply: impl Fn(f64) -> f64 + Copy + Send + Sync + 'static,
    ) -> Box<dyn Node> {
        with_number!(self, &operands[0], |operand| numeric(move |scope| apply(operand.number(scope))))
    }

    fn calculation(
        &self,
        operands: &[Formula],
        apply: impl Fn(f64, f64) -> f64 + Copy + Send + Sync + 'static,
    ) -> Box<dyn Node> {
        with_number!(self, &operands[0], |left| {
            with_number!(self, &operands[1], |right| numeric(move |scope| apply(
                left.number(scope),
                right.number(scope)
            )))
        })
    }

    fn common_calculation(
        &self,
        operands: &[Formula],
        apply: impl Fn(f64, f64) -> f64 + Copy + Send + Sync + 'static,
    ) -> Box<dyn Node> {
        with_number_or_field!(self, &operands[0], |left| {
            with_number_or_field!(self, &operands[1], |right| numeric(move |scope| apply(
                left.number(scope),
                right.number(scope)
            )))
        })
    }

    fn built_in(&self, function: BuiltIn, operands: &[Formula]) -> Box<dyn Node> {
        let pick = |a: f64, b: f64, takes_b: bool| {
            if !is_finite(a - b) {
                DECLINED
            } else if takes_b {
                b
            } else {
                a
            }
        };
        match function {
            BuiltIn::Now => numeric(|scope| scope.machine.world.tick() as f64),
            BuiltIn::Len => with_stored!(self, &operands[0], |of| numeric(move |scope| {
                of.stored(scope).and_then(Value::len).map_or(DECLINED, |len| len as i64 as f64)
            })),
            BuiltIn::Abs => self.function(operands, f64::abs),
            // Scripts have no other way to divide whole numbers.
            BuiltIn::Floor if let Operator::Arithmetic(Arithmetic::Divide) = operands[0].operator => {
                match (&operands[0].operands, exact_reciprocal(&operands[0].operands[1])) {
                    (operands, Some(factor)) => self.function(operands, move |number| floor(number * factor)),
                    (operands, None) => self.calculation(operands, |a, b| floor(a / if_finite(b))),
                }
            }
            BuiltIn::Floor => self.function(operands, floor),
            BuiltIn::Sqrt => self.function(operands, f64::sqrt),
            BuiltIn::Min => self.calculation(operands, move |a, b| pick(a, b, a >= b)),
            BuiltIn::Max => self.calculation(operands, move |a, b| pick(a, b, a < b)),
            BuiltIn::Clamp => {
                let number = self.node(&operands[0]);
                with_number!(self, &operands[1], |low| with_number!(self, &operands[2], |high| numeric(
                    move |scope| {
                        let (number, low, high) =
                            (number.number(scope), low.number(scope), high.number(scope));
                        if is_finite(number + low + high) { number.min(high).max(low) } else { DECLINED }
                    }
                )))
            }
            BuiltIn::OfOne(apply) => {
                let operand = self.node(&operands[0]);
                numeric(move |scope| apply(if_finite(operand.number(scope))))
            }
            BuiltIn::OfTwo(apply) => {
                let (left, right) = (self.node(&operands[0]), self.node(&operands[1]));
                numeric(move |scope| {
                    let (left, right) = (left.number(scope), right.number(scope));
                    if is_finite(left + right) { apply(left, right) } else { DECLINED }
                })
            }
            BuiltIn::Length => {
                let of = self.node(&operands[0]);
                numeric(
                    move |scope| {
                        if let Some(Value::Vector(of)) = of.stored(scope) { of.length() } else { DECLINED }
                    },
                )
            }
            BuiltIn::Distance => self.of_vectors(operands, Vector::distance),
            BuiltIn::Dot => self.of_vectors(operands, Vector::dot),
        }
    }

    fn of_vectors(&self, operands: &[Formula], apply: fn(Vector, Vector) -> Option<f64>) -> Box<dyn Node> {
        let (left, right) = (self.node(&operands[0]), self.node(&operands[1]));
        numeric(move |scope| match (left.stored(scope), right.stored(scope)) {
            (Some(Value::Vector(left)), Some(Value::Vector(right))) => {
                apply(*left, *right).unwrap_or(DECLINED)
            }
            _ => DECLINED,
        })
    }

    fn test(
        &self,
        operands: &[Formula],
        holds: impl Fn(&Value, &Scope) -> bool + Copy + Send + Sync + 'static,
    ) -> Box<dyn Node> {
        with_stored!(self, &operands[0], |value| condition(move |scope| Some(holds(
            value.stored(scope)?,
            scope
        ))))
    }

    fn equality(&self, left: &Formula, right: &Formula) -> Box<dyn Node> {
        if left.kind == Kind::Number || right.kind == Kind::Number {
            return with_number!(self, left, |left| with_number!(self, right, |right| condition(
                move |scope| {
                    if_both_finite(left.number(scope), right.number(scope)).map(|(left, right)| left == right)
                }
            )));
        }
        with_stored!(self, left, |left| with_stored!(self, right, |right| condition(move |scope| {
            match (left.stored(scope)?, right.stored(scope)?) {
                (Value::Number(left), Value::Number(right)) => Some(left == right),
                (Value::Entity(left), Value::Entity(right)) => Some(left == right),
                (left, right) => are_equal(left, right, scope),
            }
        })))
    }

    fn membership(&self, item: &Formula, of: &Formula) -> Box<dyn Node> {
        if item.kind == Kind::Number {
            let item = self.node(item);
            return with_stored!(self, of, |of| condition(move |scope| {
                let number = Some(item.number(scope)).filter(|number| is_finite(*number))?;
                contains(of.stored(scope)?, &ManuallyDrop::new(Value::Number(number)), scope)
            }));
        }
        with_stored!(self, item, |item| with_stored!(self, of, |of| condition(move |scope| {
            contains(of.stored(scope)?, item.stored(scope)?, scope)
        })))
    }
}

#[inline(always)]
fn has_layer(scope: &Scope, entity: Entity, layer: hap_ir::LayerId) -> bool {
    scope.own.tables.program.classes[entity.class].layers.contains(&layer)
}

/// A trace notes each term that a condition reads, so there the native must be called.
#[inline(always)]
fn peek_term(scope: &Scope, library: u8, term: FunctionId) -> Option<f64> {
    let this = scope.live_self().filter(|_| !scope.machine.tracer.is_on())?;
    scope.machine.world.native_states.peek_term(this.id, library, term)
}

/// Larger values are left to the ops, which pay before they look through them.
const MAX_SEARCHED_SIZE: u32 = 64;

#[inline(never)]
fn are_equal(left: &Value, right: &Value, scope: &Scope) -> Option<bool> {
    if let (Value::Text(left), Value::Text(right)) = (left, right)
        && Measure::of_text(left.len()).size == 0
    {
        return Some(Shared::ptr_eq(left, right) || **left == **right);
    }
    if left.is_compared_by_content() {
        scope.spend(
            Some(left.measure().size.min(right.measure().size)).filter(|size| *size <= MAX_SEARCHED_SIZE)?,
        );
    }
    Some(left == right)
}

#[inline(never)]
fn contains(whole: &Value, part: &Value, scope: &Scope) -> Option<bool> {
    match (whole, part) {
        (Value::Map(map), Value::Number(_) | Value::Entity(_)) => Some(map.find_if_flat(part)?.is_ok()),
        _ => contains_other(whole, part, scope),
    }
}

#[inline(never)]
fn contains_other(whole: &Value, part: &Value, scope: &Scope) -> Option<bool> {
    let (work, is_in) = match (whole, part) {
        (Value::Map(map), _) => (part.measure().size, map.contains_key(part)),
        _ if whole.measure().size > MAX_SEARCHED_SIZE => return None,
        (Value::Text(text), Value::Text(part)) => (whole.measure().size, text.contains(part.as_str())),
        (Value::List(list), _) => {
            let position = list.iter().position(|item| item == part);
            (position.unwrap_or(list.len()) as u32 * (1 + part.measure().size / 8), position.is_some())
        }
        _ => return None,
    };
    scope.spend(work);
    Some(is_in)
}

fn whole_divisor(formula: &Formula) -> Option<NonZero<u64>> {
    let Operator::Constant(Value::Number(divisor)) = formula.operator else { return None };
    NonZero::new(as_whole(divisor)?)
}

fn exact_reciprocal(formula: &Formula) -> Option<f64> {
    whole_divisor(formula)
        .filter(|divisor| divisor.is_power_of_two())
        .map(|divisor| 1.0 / divisor.get() as f64)
}

#[inline(always)]
fn if_finite(number: f64) -> f64 {
    if is_finite(number) { number } else { DECLINED }
}

#[inline(always)]
fn if_both_finite(left: f64, right: f64) -> Option<(f64, f64)> {
    if is_finite(left - right) {
        return Some((left, right));
    }
    // As a branch that is never taken, the test does not hold up the comparison.
    std::hint::cold_path();
    None
}
