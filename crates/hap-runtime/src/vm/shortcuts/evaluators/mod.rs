//! Evaluating [formulas](crate::link::shortcuts::Formula).
//!
//! Each formula becomes a tree of closures, one for each operator. The commonest operands have types of their own, so the
//! Rust compiler builds their reading into the operator above them.
//!
//! An evaluator declines by giving `None`, or NaN in place of a number. No script ever holds a NaN, and arithmetic passes
//! it on. It also passes on an overflow, so that is tested for only where it could be lost.

mod builder;
mod calls;
mod texts;

use super::parts::{self, Own, Window};
use crate::link::Tables;
use crate::link::shortcuts::{BuiltIn, Folded, Formula, FormulaId, Kind, Kinds, MAX_ARGUMENTS, Operator};
use crate::value::{Draft, Entity, Measure, Record, Shared, Value, Vector};
use crate::vm::operators::{as_whole, floor, is_finite, remainder, remainder_by_whole};
use crate::vm::{Environment, Machine, Natives};
use builder::Builder;
pub(super) use calls::{Callee, MAX_NESTED_CALLS};
use hap_ir::{AnnotationId, Arithmetic, FunctionId, Id, NameId, Program, RecordId};
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::sync::Arc;
use texts::Role;

const DECLINED: f64 = f64::NAN;

/// An evaluator for each of a program's formulas.
#[derive(Clone)]
pub(crate) struct Evaluators(Arc<[Evaluator]>);

pub(in crate::vm) struct Evaluator {
    root: Tree,
    /// What it counts at the least.
    pub work: u32,
}

/// Where a formula finds the fields of goals. With `None` it declines at them. It takes one word, as every scope has one.
pub(super) type Goals<'s> = Option<&'s &'s mut (dyn Environment + 'static)>;

/// A function's parameters, and then its captures. They are lent, as counting a reference takes longer than most formulas.
pub(super) type Arguments<'s> = [&'s Value; MAX_ARGUMENTS];

pub(super) static NO_ARGUMENTS: Arguments = [&parts::NIL; MAX_ARGUMENTS];

/// All that a formula can read.
pub(in crate::vm) struct Scope<'s> {
    pub(super) machine: &'s Machine,
    pub(super) goals: Goals<'s>,
    pub(super) registers: &'s Window,
    pub(super) arguments: &'s Arguments<'s>,
    pub(super) own: &'s Own<'s>,
    /// How many formulas have called this one.
    pub(super) depth: u32,
    /// The work that its ops would have counted.
    pub work: Cell<u32>,
}

struct Tree {
    node: Box<dyn Node>,
    kind: Kind,
}

/// A node answers the method for its [`Kind`]. One that finds a stored value can also give that as a number or a bool.
trait Node: Send + Sync + 'static {
    #[inline(always)]
    fn stored<'s>(&'s self, _: &Scope<'s>) -> Option<&'s Value> {
        None
    }

    #[inline(always)]
    fn number(&self, scope: &Scope) -> f64 {
        as_number(self.stored(scope))
    }

    #[inline(always)]
    fn truth(&self, scope: &Scope) -> Option<bool> {
        if let Value::Bool(truth) = self.stored(scope)? { Some(*truth) } else { None }
    }

    fn record(&self, _: &Scope) -> Option<Shared<Record>> {
        None
    }

    /// Writes over a `nil`.
    fn make(&self, _: &Scope, _: &mut Value) -> Option<()> {
        None
    }

    /// Adds what it would make to a text.
    fn write(&self, _: &Scope, _: Role, _: &mut Draft) -> Option<()> {
        None
    }
}

#[inline(always)]
fn as_number(value: Option<&Value>) -> f64 {
    if let Some(Value::Number(number)) = value { *number } else { DECLINED }
}

impl Evaluators {
    pub fn new(tables: &Tables, natives: &Natives) -> Self {
        let builder = Builder::new(&tables.program, natives);
        let build =
            |Folded { formula, work }: &Folded| Evaluator { root: builder.tree(formula), work: *work };
        Self(tables.shortcuts.formulas.values().map(build).collect())
    }

    #[inline(always)]
    pub(super) fn get(&self, id: FormulaId) -> &Evaluator {
        &self.0[id.index()]
    }
}

impl Evaluator {
    #[inline(always)]
    pub fn number(&self, scope: &Scope) -> Option<f64> {
        self.root.finite_number(scope)
    }

    #[inline(always)]
    pub fn truth(&self, scope: &Scope) -> Option<bool> {
        self.root.node.truth(scope)
    }

    #[inline(always)]
    pub fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        self.root.node.stored(scope)
    }

    #[inline(always)]
    pub fn record(&self, scope: &Scope) -> Option<Shared<Record>> {
        self.root.node.record(scope)
    }

    pub fn may_allocate(&self) -> bool {
        self.root.kind.may_allocate()
    }

    #[inline(always)]
    pub fn put_in(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        self.root.put_in(scope, nil)
    }

    #[inline(always)]
    pub fn value(&self, scope: &Scope) -> Option<Value> {
        let mut value = Value::Nil;
        self.root.put_in(scope, &mut value).map(|()| value)
    }
}

impl Tree {
    #[inline(always)]
    fn finite_number(&self, scope: &Scope) -> Option<f64> {
        Some(self.node.number(scope)).filter(|number| is_finite(*number))
    }

    #[inline(always)]
    fn put_in(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        match self.kind {
            Kind::Number => nil.overwrite(Value::Number(self.finite_number(scope)?)),
            Kind::Stored => match self.node.stored(scope)? {
                Value::Entity(entity) => nil.overwrite(Value::Entity(*entity)),
                value => nil.copy_from(value),
            },
            Kind::Bool => nil.overwrite(Value::Bool(self.node.truth(scope)?)),
            Kind::Record => nil.overwrite(Value::Record(self.node.record(scope)?)),
            Kind::Made => self.node.make(scope, nil)?,
        }
        Some(())
    }
}

impl Scope<'_> {
    #[inline(always)]
    fn live_self(&self) -> Option<Entity> {
        if let Value::Entity(this) = *self.own.value { Some(this) } else { None }
    }

    #[inline(always)]
    pub fn spend(&self, work: u32) {
        self.work.set(self.work.get().saturating_add(work));
    }
}

// Operands.

struct InRegister(u8);
struct InArgument(u8);
struct InLocal(usize);
struct InOwnField(NameId);
struct Literal(f64);

impl Node for InRegister {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        Some(&scope.registers[usize::from(self.0)])
    }
}

impl Node for InArgument {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        Some(scope.arguments[usize::from(self.0) % MAX_ARGUMENTS])
    }
}

impl Node for InLocal {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        scope.machine.world.frames.locals(scope.machine.frame()).get(self.0)
    }
}

impl Node for InOwnField {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        parts::if_set(scope.own.field(scope.machine, self.0)?)
    }
}

impl Node for Literal {
    #[inline(always)]
    fn number(&self, _: &Scope) -> f64 {
        self.0
    }
}

impl Node for Value {
    fn stored<'s>(&'s self, _: &Scope<'s>) -> Option<&'s Value> {
        Some(self)
    }
}

// A method that was not passed on would always decline, and no result would show it.
#[deny(clippy::missing_trait_methods)]
impl Node for Box<dyn Node> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        (**self).stored(scope)
    }

    #[inline(always)]
    fn number(&self, scope: &Scope) -> f64 {
        (**self).number(scope)
    }

    #[inline(always)]
    fn truth(&self, scope: &Scope) -> Option<bool> {
        (**self).truth(scope)
    }

    #[inline(always)]
    fn record(&self, scope: &Scope) -> Option<Shared<Record>> {
        (**self).record(scope)
    }

    #[inline(always)]
    fn make(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        (**self).make(scope, nil)
    }

    #[inline(always)]
    fn write(&self, scope: &Scope, role: Role, out: &mut Draft) -> Option<()> {
        (**self).write(scope, role, out)
    }
}

struct Decline;

impl Node for Decline {}

struct KindOf<Of>(Of);

impl<Of: Node> Node for KindOf<Of> {
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        Some(scope.own.tables.kind_names.of(self.0.stored(scope)?))
    }
}

struct Only<Of>(Kinds, Of);

impl<Of: Node> Node for Only<Of> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        self.1.stored(scope).filter(|value| self.0.include(value))
    }
}

struct Annotation<Of>(Of, AnnotationId);

impl<Of: Node> Node for Annotation<Of> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        scope.goals?.annotation(scope.own.tables, self.0.stored(scope)?, self.1)
    }
}

// Operators.

struct Numeric<F>(F);
struct Condition<F>(F);
struct Lookup<F>(F);

impl<F: Fn(&Scope) -> f64 + Send + Sync + 'static> Node for Numeric<F> {
    fn number(&self, scope: &Scope) -> f64 {
        self.0(scope)
    }
}

impl<F: Fn(&Scope) -> Option<bool> + Send + Sync + 'static> Node for Condition<F> {
    fn truth(&self, scope: &Scope) -> Option<bool> {
        self.0(scope)
    }
}

impl<F: for<'s> Fn(&Scope<'s>) -> Option<&'s Value> + Send + Sync + 'static> Node for Lookup<F> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        self.0(scope)
    }
}

fn numeric(evaluate: impl Fn(&Scope) -> f64 + Send + Sync + 'static) -> Box<dyn Node> {
    Box::new(Numeric(evaluate))
}

fn condition(evaluate: impl Fn(&Scope) -> Option<bool> + Send + Sync + 'static) -> Box<dyn Node> {
    Box::new(Condition(evaluate))
}

fn lookup(find: impl for<'s> Fn(&Scope<'s>) -> Option<&'s Value> + Send + Sync + 'static) -> Box<dyn Node> {
    Box::new(Lookup(find))
}

struct Field<Of> {
    of: Of,
    field: FieldOf,
}

#[derive(Clone, Copy)]
struct FieldOf {
    name: NameId,
    /// The last kind of record that is declared with such a field, and its position there.
    likely: (RecordId, usize),
    axis: Option<usize>,
    /// It is called `live`.
    is_live: bool,
}

/// What is built around a node whose type is known.
trait Outer: Copy {
    fn around(self, inner: impl Node) -> Box<dyn Node>;
}

/// Nothing.
#[derive(Clone, Copy)]
struct Whole;

impl Outer for Whole {
    fn around(self, inner: impl Node) -> Box<dyn Node> {
        Box::new(inner)
    }
}

impl Outer for FieldOf {
    fn around(self, of: impl Node) -> Box<dyn Node> {
        Box::new(Field { of, field: self })
    }
}

impl FieldOf {
    #[inline(never)]
    fn number_of_other(&self, of: &Value, scope: &Scope) -> f64 {
        match *of {
            Value::Entity(entity) => {
                as_number(parts::entity_field(scope.own.tables, scope.machine, entity, self.name))
            }
            Value::Vector(vector) => self.axis.and_then(|axis| vector.part(axis)).unwrap_or(DECLINED),
            _ => {
                std::hint::cold_path();
                as_number(self.of_other(of, scope))
            }
        }
    }

    #[inline(never)]
    fn of_other<'s>(&self, of: &'s Value, scope: &Scope<'s>) -> Option<&'s Value> {
        static TRUTHS: [Value; 2] = [Value::Bool(false), Value::Bool(true)];
        match of {
            Value::Goal(goal) if self.is_live => Some(&TRUTHS[usize::from(scope.goals?.goal(goal)?.is_live)]),
            _ => parts::record_field(&scope.own.tables.program, of, self.name),
        }
    }
}

impl<Of: Node> Field<Of> {
    #[inline(always)]
    fn find<'s>(&self, of: &'s Value, scope: &Scope<'s>) -> Option<&'s Value> {
        match of {
            Value::Record(record) if record.kind == self.field.likely.0 => {
                record.fields.field(self.field.likely.1)
            }
            Value::Entity(entity) => {
                parts::entity_field(scope.own.tables, scope.machine, *entity, self.field.name)
            }
            _ => {
                std::hint::cold_path();
                self.field.of_other(of, scope)
            }
        }
    }
}

impl<Of: Node> Node for Field<Of> {
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        self.find(self.of.stored(scope)?, scope)
    }

    #[inline(always)]
    fn number(&self, scope: &Scope) -> f64 {
        let Some(of) = self.of.stored(scope) else { return DECLINED };
        match of {
            Value::Record(record) if record.kind == self.field.likely.0 => {
                as_number(record.fields.field(self.field.likely.1))
            }
            _ => self.field.number_of_other(of, scope),
        }
    }
}

/// Reads a list or a map at a number that is worked out.
struct AtNumber<Of, Key>(Of, Key);

/// The same at any stored value.
struct AtValue<Of, Key>(Of, Key);

impl<Of: Node, Key: Node> Node for AtNumber<Of, Key> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        let key = self.1.number(scope);
        parts::item_at_number(self.0.stored(scope)?, key)
    }
}

impl<Of: Node, Key: Node> Node for AtValue<Of, Key> {
    #[inline(always)]
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        match (self.0.stored(scope)?, self.1.stored(scope)?) {
            (of, Value::Number(key)) => parts::item_at_number(of, *key),
            (Value::Map(map), Value::Entity(key)) => map.get_at_entity_if_flat(*key, &parts::NIL),
            (of, key) => entry(of, key, scope),
        }
    }
}

#[inline(never)]
fn entry<'s>(of: &'s Value, key: &Value, scope: &Scope) -> Option<&'s Value> {
    let Value::Map(map) = of else { return None };
    scope.spend(key.measure().size);
    Some(map.get(key).unwrap_or(&parts::NIL))
}

/// `If`.
struct Choice {
    test: Box<dyn Node>,
    /// For false and for true.
    branches: [Branch; 2],
}

struct Branch {
    tree: Tree,
    /// What only this branch counts.
    work: u32,
    /// Its result if it is just `true` or `false`, as many are.
    constant: Option<bool>,
}

impl Choice {
    #[inline(always)]
    fn choose(&self, scope: &Scope) -> Option<&Branch> {
        let branch = &self.branches[usize::from(self.test.truth(scope)?)];
        scope.spend(branch.work);
        Some(branch)
    }
}

impl Node for Choice {
    fn stored<'s>(&'s self, scope: &Scope<'s>) -> Option<&'s Value> {
        self.choose(scope)?.tree.node.stored(scope)
    }

    fn number(&self, scope: &Scope) -> f64 {
        self.choose(scope).map_or(DECLINED, |branch| branch.tree.node.number(scope))
    }

    fn truth(&self, scope: &Scope) -> Option<bool> {
        let branch = self.choose(scope)?;
        branch.constant.or_else(|| branch.tree.node.truth(scope))
    }

    fn record(&self, scope: &Scope) -> Option<Shared<Record>> {
        self.choose(scope)?.tree.node.record(scope)
    }

    fn make(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        self.choose(scope)?.tree.put_in(scope, nil)
    }

    fn write(&self, scope: &Scope, role: Role, out: &mut Draft) -> Option<()> {
        self.choose(scope)?.tree.write(scope, role, out)
    }
}

struct NewRecord(RecordId, Box<[Tree]>);

impl Node for NewRecord {
    fn record(&self, scope: &Scope) -> Option<Shared<Record>> {
        let record = Record::filled(self.0, self.1.len(), |at, nil| self.1[at].put_in(scope, nil))?;
        scope.machine.meter.allows(record.fields.measure()).then_some(record)
    }
}
