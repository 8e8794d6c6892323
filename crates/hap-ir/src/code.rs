//! Code: register instructions for everything that takes no time.

use crate::*;
use serde::{Deserialize, Serialize};

/// An index into the running code's registers.
pub type Reg = u16;
/// An index into a frame's locals.
pub type Slot = u16;
/// How many of the following ops a jump passes over.
pub type Skip = u32;

/// A run of ops, which control never leaves but by [`Op::Return`], [`Op::ReturnNil`] or [`Op::Leave`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Code {
    pub start: u32,
    pub len: u32,
    pub registers: Reg,
    /// The expression, condition or statement as a whole.
    pub span: Span,
}

/// An expression that may have been folded, and then costs nothing to evaluate or watch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expr {
    Constant(ConstantId),
    Code(CodeId),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    Nil,
    Bool(bool),
    Number(f64),
    Text(String),
    /// Its items come earlier in the table, and are not lists.
    List(Vec<ConstantId>),
    /// A declared agent or thing.
    Entity(ClassId),
    Trait(ClassId),
    /// It runs with its caller's `self`. A member function used as a value is an [`Op::Bind`] instead.
    Function(FunctionId),
    Native(NativeId),
    /// The name of a goal or an act.
    Behaviour(NameId),
    /// An index into [`Program::resources`].
    Resource(u8),
    /// A line with no holes.
    Line(LineId),
}

/// A function, a lambda or a record's constructor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Function {
    /// For a lambda, the name of the declaration that it stands in.
    pub name: NameId,
    pub layer: LayerId,
    pub kind: FunctionKind,
    /// They arrive in registers 0, 1, ... The code fills in defaults itself, with [`Op::JumpIfGiven`].
    pub parameters: Vec<Parameter>,
    pub code: CodeId,
    /// It says `@rare`.
    pub is_rare: bool,
    /// The head of a function, or the whole of a lambda.
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum FunctionKind {
    Plain,
    /// Its captures arrive in the registers after its parameters.
    Lambda {
        captures: Vec<NameId>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: NameId,
    pub has_default: bool,
}

/// A call's arguments as written: `count` in all, of which the last `named.len()` have names.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Shape {
    pub count: Reg,
    pub named: Vec<NameId>,
}

/// A text literal with holes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Template {
    pub parts: Vec<TemplatePart>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum TemplatePart {
    Text(String),
    Hole(Reg),
}

/// A text literal with an id. Each use of an id has an entry of its own, since their tags may differ.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    /// Without its `#`, as are the tags.
    pub id: String,
    pub tags: Vec<String>,
    pub template: TemplateId,
    /// The name by which a translation knows each [`TemplatePart::Hole`]. Holes with one expression may share one.
    pub holes: Vec<String>,
    pub span: Span,
}

/// `base.path = value`, or `+=` and its kin, done in place. Only the runtime can tell whether the path
/// passes through an entity; if so that entity's field changes, and `base` does not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assignment {
    pub base: Base,
    pub path: Vec<Access>,
    pub operator: Option<Arithmetic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Base {
    Register(Reg),
    Local {
        up: u8,
        slot: Slot,
    },
    Global(GlobalId),
    /// A field of `self`.
    Own(NameId),
    /// A value that is no variable, such as a `const` or a call's result: the path must reach an entity.
    Temporary(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Access {
    Field(NameId),
    Index(Reg),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// How code hands control back to the behaviour or act around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Return,
    Break,
    Continue,
    Fail,
}

/// One instruction. Each reads all its operands before it writes `to`.
///
/// A call finds its arguments in the registers from `first` on, leaves its result in `first`, and may
/// overwrite every register above: `first` must be above all that is still needed, and below
/// [`Code::registers`] even with no arguments. Ops with `first` and `to` may empty the registers that they read.
///
/// A conditional jump is taken when its test comes out as `on`. All jumps but [`Op::Repeat`] go forwards.
#[rustfmt::skip]
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Op {
    Move { to: Reg, from: Reg },
    Nil { to: Reg },
    Bool { to: Reg, value: bool },
    Number { to: Reg, value: f64 },
    Constant { to: Reg, constant: ConstantId },
    /// `self`; an error where there is none.
    This { to: Reg },

    /// `up` counts the demons between this code and the local's frame.
    GetLocal { to: Reg, up: u8, slot: Slot },
    SetLocal { from: Reg, up: u8, slot: Slot },
    GetGlobal { to: Reg, global: GlobalId },
    SetGlobal { from: Reg, global: GlobalId },
    /// A field of `self`.
    GetOwn { to: Reg, name: NameId },
    SetOwn { from: Reg, name: NameId },
    /// A field of an entity, record, goal or production.
    GetField { to: Reg, of: Reg, name: NameId },
    /// This annotation of a goal or production; of anything else, the field with its spelling.
    GetAnnotation { to: Reg, of: Reg, annotation: AnnotationId },
    GetIndex { to: Reg, of: Reg, index: Reg },
    /// No register from `free` up is in use. They are emptied, so that a stale copy cannot force a list to be copied.
    Assign { assignment: AssignmentId, value: Reg, free: Reg },

    Add { to: Reg, left: Reg, right: Reg },
    Subtract { to: Reg, left: Reg, right: Reg },
    Multiply { to: Reg, left: Reg, right: Reg },
    Divide { to: Reg, left: Reg, right: Reg },
    Remainder { to: Reg, left: Reg, right: Reg },
    AddNumber { to: Reg, left: Reg, right: f64 },
    SubtractNumber { to: Reg, left: Reg, right: f64 },
    MultiplyNumber { to: Reg, left: Reg, right: f64 },
    DivideNumber { to: Reg, left: Reg, right: f64 },
    RemainderNumber { to: Reg, left: Reg, right: f64 },
    Negate { to: Reg, from: Reg },
    In { to: Reg, item: Reg, of: Reg },
    IsTrait { to: Reg, value: Reg, class: ClassId },
    IsRecord { to: Reg, value: Reg, record: RecordId },

    List { to: Reg, first: Reg, count: Reg },
    /// `count` pairs of key and value.
    Map { to: Reg, first: Reg, count: Reg },
    Record { to: Reg, first: Reg, record: RecordId },
    Range { to: Reg, start: Reg, end: Reg },
    /// Hole `n` is in register `first + n`.
    Text { to: Reg, first: Reg, template: TemplateId },
    /// The same, but the text remembers the line and the values in its holes.
    Line { to: Reg, first: Reg, line: LineId },
    /// A lambda, which keeps `self` and its captures from `first` on.
    Closure { to: Reg, first: Reg, function: FunctionId },
    /// The member function `name` of `self`, as a value.
    Bind { to: Reg, name: NameId },

    Jump { skip: Skip },
    /// Goes back to the op `back` places before this one, and counts as a round of work.
    Repeat { back: Skip },
    /// An error unless the value is a bool.
    JumpIf { test: Reg, on: bool, skip: Skip },
    JumpIfNil { test: Reg, on: bool, skip: Skip },
    /// Taken unless the register holds a parameter that the caller left out.
    JumpIfGiven { test: Reg, skip: Skip },
    JumpIfEqual { left: Reg, right: Reg, on: bool, skip: Skip },
    JumpIfLess { left: Reg, right: Reg, on: bool, skip: Skip },
    JumpIfEqualNumber { left: Reg, right: f64, on: bool, skip: Skip },
    JumpIfLessNumber { left: Reg, right: f64, on: bool, skip: Skip },
    JumpIfGreaterNumber { left: Reg, right: f64, on: bool, skip: Skip },
    /// With a list or map in `state` and an index, at first 0, in `state + 1`: puts the next item or key in `to`,
    /// or jumps if there is none.
    NextItem { to: Reg, state: Reg, skip: Skip },
    /// The same for a range, with its next number in `state` and its end in `state + 1`.
    NextNumber { to: Reg, state: Reg, skip: Skip },
    /// For `each_match`: taken if the production or option is ruled out with these values of its `some` clauses.
    SkipIfTried { first: Reg, count: Reg, skip: Skip },
    /// An option is open, with this text. Taken unless it is the one that has been chosen.
    Offer { text: Reg, skip: Skip },
    /// Whether the joint production that is being matched can have this team. `uses` is `nil` for all resources.
    CanCast { to: Reg, team: Reg, uses: Reg },
    /// `times(label)` and `since(label)`, of `self`.
    Times { to: Reg, label: NameId },
    Since { to: Reg, label: NameId },

    /// A function that is known now, given exactly its parameters, in order.
    Call { first: Reg, function: FunctionId },
    /// A function that is known now, with arguments that are named or left out.
    CallShaped { first: Reg, function: FunctionId, shape: ShapeId },
    /// A function looked up in the layers of `self`.
    CallOwn { first: Reg, name: NameId, shape: ShapeId },
    /// A function looked up in the layers of `self` that are farther than `layer`.
    CallSuper { first: Reg, name: NameId, layer: LayerId, shape: ShapeId },
    /// `of.name(..)`: a function in the layers of entity `of`, which becomes `self`; failing that, the value of
    /// the field with that spelling.
    CallMethod { first: Reg, of: Reg, name: NameId, shape: ShapeId },
    CallValue { first: Reg, callee: Reg, shape: ShapeId },
    /// Arguments in order. Optional ones may be missing from the end, or be `nil`.
    CallNative { first: Reg, count: Reg, native: NativeId },
    /// The host's `extern fn name`, as the first op after its defaults. If the host has one, its result goes in
    /// `to` and the jump is taken.
    CallHost { to: Reg, count: Reg, name: NameId, skip: Skip },
    /// The same for an `extern sense`, whose answer may be one that was kept. It is pure.
    Sense { to: Reg, count: Reg, sense: ExternId, skip: Skip },
    /// `create`, with the trait in `first` and the fields that `shape` names after it. It counts as a call.
    Create { first: Reg, shape: ShapeId },
    /// Starts a root in the forest of `self`, with `count` copied locals.
    Spawn { first: Reg, count: Reg, root: RootId },
    Emit { event: Reg },
    EmitFor { event: Reg, audience: Reg },

    Return { value: Reg },
    ReturnNil,
    /// Only in a mental step or an act's body, and never in a function. `value` matters to [`Exit::Return`] alone.
    Leave { exit: Exit, value: Reg },

    /// Only when compiled to explain: a clause of a condition, or one side of an `and` in it, begins here.
    Clause { note: NoteId },
    /// Only when compiled to explain: this part of the current clause has this value.
    Note { value: Reg, note: NoteId },
}
