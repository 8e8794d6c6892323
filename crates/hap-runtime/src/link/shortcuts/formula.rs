//! Formulas: expressions that change nothing, as trees.
//!
//! Ops put every intermediate value in a register, so reading `heap[i].rank` copies the list and the record on the way.
//! A formula is evaluated by reference, and stores only its result. It may also decline, having done nothing, and then
//! its ops are run after all. So it needs to handle only the common kinds of value, and no errors.

use crate::value::Value;
use hap_ir::{
    AnnotationId, Arithmetic, ClassId, FunctionId, GlobalId, LayerId, NameId, NativeId, RecordId, Reg, Slot,
    TemplateId,
};
use std::sync::Arc;

hap_ir::ids!(FormulaId);

/// How many parameters and captures a function's formula can read.
pub(crate) const MAX_ARGUMENTS: usize = 8;

/// How many arguments a formula can pass to a function value.
pub(crate) const MAX_PASSED: usize = 4;

/// A formula of up to this size may be evaluated twice, rather than be stored.
pub(super) const MAX_REPEATED_SIZE: usize = 4;

/// Formulas whose ids follow one another.
#[derive(Clone, Copy)]
pub(crate) struct FormulaRun {
    pub first: FormulaId,
    pub count: Reg,
    pub are_constant: bool,
}

#[derive(Clone)]
pub(crate) struct Formula {
    pub operator: Operator,
    pub operands: Arc<[Formula]>,
    pub kind: Kind,
    /// How many nodes it has, with a call or a new text counted as several.
    pub(super) size: usize,
}

#[derive(Clone)]
pub(crate) enum Operator {
    Constant(Value),
    Register(u8),
    /// What would be in this register of a function that is all one formula: a parameter or a capture.
    Argument(u8),
    This,
    Own(NameId),
    Global(GlobalId),
    Local(Slot),
    Field(NameId),
    Index,
    Annotation(AnnotationId),
    KindOf,
    /// Its operand, if that is of one of these kinds. For any other it declines.
    Only(Kinds),

    Arithmetic(Arithmetic),
    Negate,
    BuiltIn(BuiltIn),
    /// A term of `self` with no arguments, and the native behind it.
    Term(FunctionId, NativeId),

    Is(Kinds),
    /// Whether its operand is a live entity with this layer.
    HasLayer(LayerId),
    /// Whether `self` has generators for this event.
    Appraises(RecordId),
    IsTrait(ClassId),
    IsRecord(RecordId),
    Equal,
    Less,
    In,

    Record(RecordId),
    /// A text literal, whose operands fill its holes.
    Template(TemplateId),
    /// `+` on texts.
    Join,
    /// Its operands are a function value and the arguments. It declines unless that function is all one formula.
    Call,
    /// Its operands are a test, and the results for true and for false.
    If,
    /// One branch of an `If`, with the work that only this branch counts.
    Branch(u32),
    /// A branch that raises an error or calls a rare function, which is left to the ops.
    Decline,
}

/// A set of the kinds that `kind_of` tells apart.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kinds(u16);

impl Kinds {
    pub const NIL: Self = Self::of(&Value::Nil);
    pub const NUMBER: Self = Self::of(&Value::Number(0.0));

    #[inline(always)]
    const fn of(value: &Value) -> Self {
        Self(1 << value.kind_index())
    }

    fn named(name: &Value) -> Option<Self> {
        let Value::Text(name) = name else { return None };
        Value::KINDS.iter().position(|kind| *kind == name.as_str()).map(|index| Self(1 << index))
    }

    #[inline(always)]
    pub fn include(self, value: &Value) -> bool {
        self.0 & Self::of(value).0 != 0
    }
}

/// The built-in functions that a formula can call. Each gives a number.
#[derive(Clone, Copy)]
pub(crate) enum BuiltIn {
    Now,
    Len,
    Abs,
    Floor,
    Sqrt,
    Min,
    Max,
    Clamp,
    Length,
    Distance,
    Dot,
    OfOne(fn(f64) -> f64),
    OfTwo(fn(f64, f64) -> f64),
}

/// What a formula gives, which decides how it is evaluated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Number,
    Bool,
    /// Any value that is stored somewhere already.
    Stored,
    /// A new record.
    Record,
    /// Any value that it may have to make.
    Made,
}

impl Kind {
    pub fn may_allocate(self) -> bool {
        matches!(self, Self::Record | Self::Made)
    }
}

impl BuiltIn {
    pub(super) fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name, arguments) {
            ("now", 0) => Self::Now,
            ("len", 1) => Self::Len,
            ("abs", 1) => Self::Abs,
            ("floor", 1) => Self::Floor,
            ("sqrt", 1) => Self::Sqrt,
            ("min", 2) => Self::Min,
            ("max", 2) => Self::Max,
            ("clamp", 3) => Self::Clamp,
            ("length", 1) => Self::Length,
            ("distance", 2) => Self::Distance,
            ("dot", 2) => Self::Dot,
            ("ceil", 1) => Self::OfOne(f64::ceil),
            ("round", 1) => Self::OfOne(f64::round),
            ("exp", 1) => Self::OfOne(libm::exp),
            ("ln", 1) => Self::OfOne(libm::log),
            ("log2", 1) => Self::OfOne(libm::log2),
            ("sin", 1) => Self::OfOne(libm::sin),
            ("cos", 1) => Self::OfOne(libm::cos),
            ("pow", 2) => Self::OfTwo(libm::pow),
            ("atan2", 2) => Self::OfTwo(libm::atan2),
            _ => return None,
        })
    }
}

impl Formula {
    pub(super) fn leaf(operator: Operator) -> Self {
        let kind = match operator {
            Operator::Constant(Value::Number(_)) | Operator::Term(..) => Kind::Number,
            Operator::Constant(Value::Bool(_)) | Operator::Appraises(_) => Kind::Bool,
            _ => Kind::Stored,
        };
        Self { operator, operands: Arc::default(), kind, size: 1 }
    }

    pub(super) fn constant(value: Value) -> Self {
        Self::leaf(Operator::Constant(value))
    }

    /// It stands beside a branch of this kind.
    pub(super) fn decline(kind: Kind) -> Self {
        Self { kind, ..Self::leaf(Operator::Decline) }
    }

    /// `None` if such a formula would always decline.
    pub(super) fn new(operator: Operator, operands: &[Formula]) -> Option<Self> {
        use Operator::*;
        if let Some(simpler) = Self::simplified(&operator, operands) {
            return Some(simpler);
        }
        let are_numbers = || operands.iter().all(|operand| operand.may_be(Kind::Number));
        let is_stored = |at: usize| operands[at].kind == Kind::Stored;
        let is_key = |at: usize| is_stored(at) || operands[at].kind == Kind::Number;
        let (kind, is_possible) = match operator {
            Constant(_) | Register(_) | Argument(_) | This | Own(_) | Global(_) | Local(_) | Term(..)
            | Appraises(_) => {
                return Some(Self::leaf(operator));
            }
            Decline => return None,
            Only(Kinds::NUMBER) => (Kind::Number, is_stored(0)),
            Field(_) | Annotation(_) | KindOf | Only(_) => (Kind::Stored, is_stored(0)),
            Index => (Kind::Stored, is_stored(0) && is_key(1)),
            BuiltIn(self::BuiltIn::Len) => (Kind::Number, is_stored(0)),
            Arithmetic(_) | Negate | BuiltIn(_) => (Kind::Number, are_numbers()),
            Is(_) | IsTrait(_) | IsRecord(_) | HasLayer(_) => (Kind::Bool, is_stored(0)),
            Equal => (Kind::Bool, is_key(0) && is_key(1)),
            Less => (Kind::Bool, are_numbers()),
            In => (Kind::Bool, is_key(0) && is_stored(1)),
            Record(_) => (Kind::Record, true),
            Template(_) => (Kind::Made, operands.iter().all(|hole| hole.kind != Kind::Record)),
            Join => (Kind::Made, operands.iter().all(|part| matches!(part.kind, Kind::Stored | Kind::Made))),
            Call => (
                Kind::Made,
                is_stored(0)
                    && operands.len() <= 1 + MAX_PASSED
                    && !operands.iter().any(|it| it.kind.may_allocate()),
            ),
            Branch(_) => (operands[0].kind, true),
            If if operands[1].kind == operands[2].kind => (operands[1].kind, true),
            If => (Kind::Made, true),
        };
        let own_size = if matches!(operator, Template(_) | Join | Call) { MAX_REPEATED_SIZE + 1 } else { 1 };
        let size = own_size + operands.iter().map(|operand| operand.size).sum::<usize>();
        is_possible.then(|| Self { operator, operands: operands.into(), kind, size })
    }

    /// Settles a test of constants, tells which `+` joins texts, and makes one node of a test of a value's kind and what
    /// is then done with it.
    fn simplified(operator: &Operator, operands: &[Formula]) -> Option<Self> {
        use Operator::*;
        let operators: Vec<_> = operands.iter().map(|operand| &operand.operator).collect();
        match (operator, &operators[..]) {
            (Is(kinds), [Constant(value)]) => Some(Self::constant(kinds.include(value).into())),
            (Equal, [Constant(Value::Number(a)), Constant(Value::Number(b))]) => {
                Some(Self::constant((a == b).into()))
            }
            (Arithmetic(hap_ir::Arithmetic::Add), _) if operands.iter().any(Self::is_likely_text) => {
                Self::joined(operands)
            }
            (Equal, [KindOf, Constant(name)]) => Self::new(Is(Kinds::named(name)?), &operands[0].operands),
            (If, [Is(kinds), _, Decline]) if operands[0].operands[0].is_same_as(&operands[1]) => {
                Self::new(Only(*kinds), &operands[1..2])
            }
            (If, [Is(kinds), Decline, Only(others)])
                if operands[0].operands[0].is_same_as(&operands[2].operands[0]) =>
            {
                Self::new(Only(Kinds(others.0 & !kinds.0)), &operands[2].operands)
            }
            (If, [Is(kinds), Decline, _]) if operands[0].operands[0].is_same_as(&operands[2]) => {
                Self::new(Only(Kinds(!kinds.0)), &operands[2..])
            }
            _ => None,
        }
    }

    fn is_likely_text(&self) -> bool {
        match self.operator {
            Operator::If => self.operands[1..].iter().any(Self::is_likely_text),
            Operator::Branch(_) => self.operands[0].is_likely_text(),
            Operator::Constant(Value::Text(_)) | Operator::Template(_) | Operator::Join => true,
            _ => false,
        }
    }

    /// In `a + b + "!"`, only the last operand shows that the first `+` joins texts too.
    fn joined(parts: &[Self]) -> Option<Self> {
        let as_text = |part: &Self| match part.operator {
            Operator::Arithmetic(Arithmetic::Add) => Self::joined(&part.operands),
            _ => Some(part.clone()),
        };
        Self::new(Operator::Join, &[as_text(&parts[0])?, as_text(&parts[1])?])
    }

    /// Whether both were read from one register, or read the same field of one.
    pub fn is_same_as(&self, other: &Self) -> bool {
        match (&self.operator, &other.operator) {
            (Operator::Register(a), Operator::Register(b))
            | (Operator::Argument(a), Operator::Argument(b)) => a == b,
            (Operator::Local(a), Operator::Local(b)) => a == b,
            (Operator::Field(a), Operator::Field(b)) => {
                a == b && self.operands[0].is_same_as(&other.operands[0])
            }
            _ => !self.operands.is_empty() && Arc::ptr_eq(&self.operands, &other.operands),
        }
    }

    pub(super) fn may_be(&self, kind: Kind) -> bool {
        match self.operator {
            Operator::If => self.operands[1..].iter().all(|branch| branch.may_be(kind)),
            Operator::Branch(_) => self.operands[0].may_be(kind),
            Operator::Decline | Operator::Call => true,
            Operator::Constant(_) | Operator::This | Operator::KindOf => self.kind == kind,
            _ => self.kind == kind || self.kind == Kind::Stored,
        }
    }

    #[inline(always)]
    pub fn as_constant(&self) -> Option<&Value> {
        if let Operator::Constant(value) = &self.operator { Some(value) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Operator::Constant(Value::Bool(truth)) = self.operator { Some(truth) } else { None }
    }

    /// Whether its ops could raise an error, in which case it must not be left out.
    pub(super) fn can_fail(&self) -> bool {
        !matches!(
            self.operator,
            Operator::Constant(_) | Operator::Register(_) | Operator::Argument(_) | Operator::Local(_)
        )
    }
}
