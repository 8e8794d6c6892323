//! Running code: everything that takes no time.

mod assign;
mod calls;
mod fast;
mod formula;
mod interpreter;
mod operators;
mod ops;
mod quick_calls;
mod quick_parts;
mod remainder;
mod simple;
mod variables;

pub(crate) use calls::Caller;
pub(crate) use fast::{FastCode, translate};
pub(crate) use operators::compare;
pub(crate) use simple::{Comparison, FieldTest, comparisons};
pub(crate) use variables::Frame;

use crate::error::{Fault, Outcome};
use crate::limits::MAX_NESTED_RUNS;
use crate::state::Run;
use crate::value::{Entity, Value};
use hap_ir::{CodeId, Expr, Span};

impl Run<'_> {
    #[inline]
    pub fn evaluate(&mut self, expr: Expr) -> Outcome<Value> {
        match expr {
            Expr::Constant(constant) => Ok(self.linked.constants[constant].copy()),
            Expr::Code(code) => self.run_code(code),
        }
    }

    /// Evaluates something that `role` says must be a number.
    #[inline]
    pub fn number(&mut self, expr: Expr, role: &str, place: &Span) -> Outcome<f64> {
        self.evaluate(expr)?.as_number(role).map_err(|fault| fault.at(self.span_of(expr, place)))
    }

    /// Counts round up.
    #[inline]
    pub fn count(&mut self, expr: Expr, role: &str, place: &Span) -> Outcome<u64> {
        let count = self.number(expr, role, place)?;
        let whole = count as u64;
        Ok(whole.saturating_add(u64::from((whole as f64) < count)))
    }

    pub fn span_of(&self, expr: Expr, otherwise: &Span) -> Span {
        match expr {
            Expr::Constant(_) => *otherwise,
            Expr::Code(code) => self.program.codes[code].span,
        }
    }

    /// Runs code for the running agent.
    #[inline]
    pub fn run_code(&mut self, code: CodeId) -> Outcome<Value> {
        self.with_registers(|run, registers| run.interpret(registers, code, run.me()))
    }

    /// The same, with a value in register 0.
    pub fn run_code_on(&mut self, code: CodeId, subject: Value) -> Outcome<Value> {
        self.with_registers(|run, registers| {
            registers[0] = subject;
            run.interpret(registers, code, run.me())
        })
    }

    pub fn holds(&mut self, condition: CodeId) -> Outcome<bool> {
        self.state.tracer.forget_clause();
        self.test_simply(condition, self.at.frame).map_or_else(|| self.holds_in_full(condition), Ok)
    }

    #[inline(never)]
    pub fn holds_in_full(&mut self, condition: CodeId) -> Outcome<bool> {
        let value = self.run_code(condition)?;
        self.truth_of(condition, &value)
    }

    pub fn holds_for(&mut self, condition: CodeId, subject: Value) -> Outcome<bool> {
        self.state.tracer.forget_clause();
        let value = self.run_code_on(condition, subject)?;
        self.truth_of(condition, &value)
    }

    #[inline]
    fn truth_of(&self, condition: CodeId, value: &Value) -> Outcome<bool> {
        value.as_bool("a condition").map_err(|fault| fault.at(self.program.codes[condition].span))
    }

    /// Calls any function value from Rust, with `this` as `self` unless it has its own.
    pub fn call_value(&mut self, callee: &Value, this: Entity, arguments: &[Value]) -> Outcome<Value> {
        self.call_shaped(callee, this, arguments, &[])
    }

    /// Lends out a set of registers. Each run has its own, so the interpreter can hold them while it calls natives.
    /// They are not cleared afterwards, as no code reads a register that it has not written.
    #[inline(always)]
    pub fn with_registers<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Vec<Value>) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.nested_runs == MAX_NESTED_RUNS {
            return Err(too_deep());
        }
        let mut registers = self.state.spare_registers.pop().unwrap_or_else(new_registers);
        self.nested_runs += 1;
        let result = work(self, &mut registers);
        self.nested_runs -= 1;
        self.state.spare_registers.push(registers);
        result
    }
}

#[cold]
fn new_registers() -> Vec<Value> {
    vec![Value::Nil; 2 * fast::WINDOW]
}

#[cold]
fn too_deep() -> Fault {
    Fault::new(format!(
        "calls through built-in functions or starting values go more than {MAX_NESTED_RUNS} deep"
    ))
    .help("if this recursion is meant to end, use `for` in place of a function such as `map`")
}
