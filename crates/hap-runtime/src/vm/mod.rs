//! The virtual machine, which runs *code*: everything in a script that takes no time.
//!
//! It reads and writes the world, and records those reads and writes for the watches. It knows nothing of goals or
//! threads. What code asks of them, such as `emit` and `spawn`, goes through the [`Environment`] trait.

mod assign;
mod calls;
mod entities;
mod environment;
mod externs;
mod interpreter;
mod machine;
mod natives;
mod operators;
mod ops;
mod pauses;
mod shortcuts;
mod show;
mod steps;
mod tracing;
mod variables;

pub(crate) use calls::{CallFrame, Called, Directed};
pub(crate) use environment::{Environment, GoalRequest, GoalSummary, Loan, Reflect};
pub use machine::Ending;
pub(crate) use machine::{Machine, Mode};
pub(crate) use natives::Natives;
pub use natives::{Context, Library, Native};
pub(crate) use pauses::PausedRun;
pub(crate) use shortcuts::{
    Evaluators, Formulas, count_in_field, frame_by_formulas, match_pattern, test_comparisons,
    watch_comparisons, watch_field,
};
pub(crate) use show::Printer;
pub(crate) use steps::Position;
pub(crate) use variables::{has_no_fields, is_gone};

use crate::error::{Fault, Outcome};
use crate::host::Host;
use crate::limits::MAX_NESTED_RUNS;
use crate::link::Tables;
use crate::link::shortcuts::WINDOW;
use crate::value::{Entity, HeapVisitor, Purpose, Value};
use hap_ir::{CodeId, Expr, Program, Span};

/// A handle for running code. It holds no state of its own, so it is made afresh for each use.
pub(crate) struct Vm<'a> {
    tables: &'a Tables,
    machine: &'a mut Machine,
    host: &'a mut dyn Host,
    environment: &'a mut (dyn Environment + 'static),
}

impl<'a> Vm<'a> {
    #[inline(always)]
    pub fn new(
        Loan { tables, machine, host }: Loan<'a>,
        environment: &'a mut (dyn Environment + 'static),
    ) -> Self {
        Self { tables, machine, host, environment }
    }

    #[inline(always)]
    fn program(&self) -> &'a Program {
        &self.tables.program
    }

    /// The environment, and what it needs to serve a call.
    #[inline]
    fn lend(&mut self) -> (&mut dyn Environment, Loan<'_>) {
        // It may give the scheduler something to do.
        self.machine.stepping.stop_after_this_step();
        (self.environment, Loan { tables: self.tables, machine: self.machine, host: self.host })
    }

    fn reflect(&mut self, query: Reflect) -> Outcome<Value> {
        let (environment, loan) = self.lend();
        environment.reflect(loan, query)
    }

    #[inline]
    pub fn evaluate(&mut self, expr: Expr) -> Outcome<Value> {
        match expr {
            Expr::Constant(constant) => Ok(self.tables.constants[constant].copy()),
            Expr::Code(code) => self.run(code),
        }
    }

    /// `role` names the value in an error, and `around` locates that error if the expression is a constant.
    #[inline]
    pub fn evaluate_number(&mut self, expr: Expr, role: &str, around: &Span) -> Outcome<f64> {
        if let Expr::Code(code) = expr
            && let Some(number) = shortcuts::number_by_formula(self.tables, self.machine, code)
        {
            return Ok(number);
        }
        self.evaluate(expr)?.as_number(role).map_err(|fault| fault.at(self.tables.span_of(expr, *around)))
    }

    /// The same, rounded up to a whole number.
    #[inline]
    pub fn evaluate_count(&mut self, expr: Expr, role: &str, around: &Span) -> Outcome<u64> {
        let count = self.evaluate_number(expr, role, around)?;
        let whole = count as u64;
        Ok(whole.saturating_add(u64::from((whole as f64) < count)))
    }

    /// Runs code for the running agent, in the current frame.
    #[inline]
    pub fn run(&mut self, code: CodeId) -> Outcome<Value> {
        self.with_registers(|vm, registers| vm.interpret(registers, code, vm.machine.me()))
    }

    /// Runs code for any entity, with a value in register 0.
    pub fn run_on(&mut self, code: CodeId, this: Entity, subject: Value) -> Outcome<Value> {
        self.with_registers(|vm, registers| {
            registers[0].put(subject);
            vm.interpret(registers, code, this)
        })
    }

    pub fn holds(&mut self, condition: CodeId) -> Outcome<bool> {
        self.machine.tracer.begin_condition();
        let frame = self.machine.frame();
        let quickly = test_comparisons(self.tables, self.machine, condition, frame);
        if let Some(holds) =
            quickly.or_else(|| shortcuts::truth_by_formula(self.tables, self.machine, condition))
        {
            return Ok(holds);
        }
        let value = self.run(condition)?;
        self.truth_of(condition, &value)
    }

    /// The same for the test of a step, which may pause or have paused.
    pub fn holds_pausably(&mut self, condition: CodeId) -> Outcome<bool> {
        if self.machine.pause_below == 0 && !self.machine.is_paused() {
            return self.holds(condition);
        }
        if !self.machine.is_paused() {
            self.machine.tracer.begin_condition();
        }
        let value = self.run_pausably(condition)?;
        self.truth_of(condition, &value)
    }

    /// Tests a condition on an event.
    pub fn holds_for(&mut self, condition: CodeId, event: Value) -> Outcome<bool> {
        self.machine.tracer.begin_condition();
        let value = self.run_on(condition, self.machine.me(), event)?;
        self.truth_of(condition, &value)
    }

    #[inline]
    pub fn truth_of(&self, condition: CodeId, value: &Value) -> Outcome<bool> {
        value.as_bool("a condition").map_err(|fault| fault.at(self.program().codes[condition].span))
    }

    /// Runs code that may change nothing.
    #[inline]
    pub fn purely<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        let was_pure = self.machine.set_pure(true);
        let result = code(self);
        self.machine.set_pure(was_pure);
        result
    }

    /// Lends out a stack of registers. Each run has its own, so the interpreter can hold it while it calls natives.
    /// It is not cleared afterwards, as no code reads a register that it has not written.
    #[inline(always)]
    fn with_registers<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Vec<Value>) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.machine.nested_runs == MAX_NESTED_RUNS {
            return Err(too_deep());
        }
        let mut stack = self.machine.spare_stack.take().unwrap_or_else(Stack::new);
        self.machine.spare_stack = stack.next.take();
        self.machine.nested_runs += 1;
        let result = work(self, &mut stack.registers);
        self.machine.nested_runs -= 1;
        std::mem::swap(&mut stack.next, &mut self.machine.spare_stack);
        // What that replaces is `None`, and forgetting it saves a call.
        std::mem::forget(self.machine.spare_stack.replace(stack));
        result
    }

    #[inline(always)]
    fn spend(&mut self, work: u64) -> Outcome<()> {
        self.machine.meter.spend(work)
    }

    /// Spends work on making something that the story may keep.
    ///
    /// Values are shared and dropped without the story's knowledge, so nothing keeps a running total of its memory.
    /// Instead the whole story is weighed whenever it has allocated enough since the last time.
    #[inline]
    pub fn spend_allocating(&mut self, work: u64) -> Outcome<()> {
        self.spend(work)?;
        if !self.machine.meter.count_allocation(work) {
            return Ok(());
        }
        // The running code has its registers on loan, so they are weighed when its stack next grows.
        self.machine.must_weigh_registers = true;
        self.environment.request_collection();
        self.allow_memory(&[])
    }

    #[cold]
    fn allow_memory(&self, registers: &[Value]) -> Outcome<()> {
        let mut visitor = HeapVisitor::new(Purpose::Weigh);
        visitor.add_values(registers.iter().chain(self.machine.world.globals()));
        self.machine.visit_heap(&mut visitor);
        self.environment.visit_heap(&mut visitor);
        let limit = self.machine.meter.limits().memory;
        if visitor.bytes() <= limit as u64 {
            return Ok(());
        }
        let message = format!("the story has passed the limit of {limit} bytes of memory");
        Err(Fault::limit(
            message,
            "memory",
            "look for values, events or printed lines that pile up without end",
        ))
    }

    /// Checks a new value, for which `items` were copied, against the limits.
    #[inline]
    pub fn admit(&mut self, value: Value, items: usize) -> Outcome<Value> {
        self.spend_allocating(2 * items as u64)?;
        self.machine.meter.allow_value(&value).map(|()| value)
    }
}

/// The registers for one run of the interpreter. Those that are not in use form a list.
#[derive(Clone)]
struct Stack {
    registers: Vec<Value>,
    next: Option<Box<Stack>>,
}

impl Stack {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { registers: new_registers(), next: None })
    }
}

#[cold]
fn new_registers() -> Vec<Value> {
    vec![Value::Nil; 2 * WINDOW]
}

#[cold]
fn too_deep() -> Fault {
    Fault::new(format!(
        "calls through built-in functions or starting values go more than {MAX_NESTED_RUNS} deep"
    ))
    .help("if this recursion is meant to end, use `for` in place of a function such as `map`")
}
