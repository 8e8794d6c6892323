//! Calling a function value from a formula, if that function is all one formula too.

use super::{Arguments, DECLINED, Evaluator, NO_ARGUMENTS, Node, Own, Role, Scope, Tree};
use crate::link::Tables;
use crate::link::shortcuts::{Kind, MAX_PASSED};
use crate::value::{Draft, Entity, Value};
use crate::vm::Machine;
use hap_ir::Function;
use std::cell::Cell;
use std::mem::ManuallyDrop;

/// A lambda may be given itself, and these calls use the processor's own stack.
pub(in crate::vm) const MAX_NESTED_CALLS: u32 = 2;

/// What a function value holds.
pub(in crate::vm) struct Callee<'c> {
    pub function: &'c Function,
    /// With `None`, it runs for its caller's `self`.
    pub this: Option<Entity>,
    pub captures: &'c [Value],
}

impl<'c> Callee<'c> {
    /// `None` unless it is a script's function with this many parameters.
    #[inline(always)]
    pub fn of(tables: &'c Tables, value: &'c Value, count: usize) -> Option<Self> {
        let (function, this, captures) = match value {
            Value::Function(function) => (*function, None, &[][..]),
            Value::Closure(closure) => {
                (closure.function, Some(closure.this).filter(|this| this.id.is_some()), &closure.captures[..])
            }
            _ => return None,
        };
        let function = &tables.program.functions[function];
        (function.parameters.len() == count).then_some(Self { function, this, captures })
    }

    #[inline(always)]
    pub fn evaluator<'m>(&self, tables: &Tables, machine: &'m Machine) -> Option<&'m Evaluator> {
        tables.shortcuts.whole[self.function.code].map(|formula| machine.evaluators.get(formula))
    }

    /// With the captures in place, and the parameters yet to be filled.
    #[inline(always)]
    pub fn arguments(&self) -> Arguments<'c> {
        let mut arguments = NO_ARGUMENTS;
        let after = arguments.iter_mut().skip(self.function.parameters.len());
        after.zip(self.captures).for_each(|(argument, capture)| *argument = capture);
        arguments
    }
}

pub(super) struct Call {
    pub callee: Box<dyn Node>,
    /// None of them allocates.
    pub arguments: Box<[Tree]>,
}

impl Call {
    #[inline(always)]
    fn call<T>(&self, scope: &Scope, evaluate: impl FnOnce(&Tree, &Scope) -> Option<T>) -> Option<T> {
        let (tables, machine) = (scope.own.tables, scope.machine);
        let callee = Callee::of(tables, self.callee.stored(scope)?, self.arguments.len())?;
        let evaluator = callee.evaluator(tables, machine).filter(|_| scope.depth < MAX_NESTED_CALLS)?;
        let mut worked_out = ManuallyDrop::new([const { Value::Nil }; MAX_PASSED]);
        let mut arguments = callee.arguments();
        for ((argument, tree), nil) in arguments.iter_mut().zip(&self.arguments).zip(worked_out.iter_mut()) {
            *argument = if tree.kind == Kind::Stored {
                tree.node.stored(scope)?
            } else {
                tree.put_in(scope, nil).map(|()| &*nil)?
            };
        }
        let other;
        let own = match callee.this {
            Some(this) if scope.live_self() != Some(this) => {
                other = Own::new(tables, machine, this);
                &other
            }
            _ => scope.own,
        };
        let inner = Scope {
            arguments: &arguments,
            own,
            depth: scope.depth + 1,
            work: Cell::new(evaluator.work),
            ..*scope
        };
        let result = evaluate(&evaluator.root, &inner)?;
        scope.spend(inner.work.get());
        Some(result)
    }
}

impl Node for Call {
    fn number(&self, scope: &Scope) -> f64 {
        self.call(scope, |tree, inner| tree.finite_number(inner)).unwrap_or(DECLINED)
    }

    fn truth(&self, scope: &Scope) -> Option<bool> {
        self.call(scope, |tree, inner| tree.node.truth(inner))
    }

    fn make(&self, scope: &Scope, nil: &mut Value) -> Option<()> {
        self.call(scope, |tree, inner| tree.put_in(inner, nil))
    }

    fn write(&self, scope: &Scope, role: Role, out: &mut Draft) -> Option<()> {
        self.call(scope, |tree, inner| tree.write(inner, role, out))
    }
}
