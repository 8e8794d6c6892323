//! Finding the function behind a call, and matching arguments to its parameters.

use super::Vm;
use super::machine::impure;
use super::natives::{Context, Function};
use crate::error::{Fault, Outcome};
use crate::link::shortcuts::room_for;
use crate::value::{Closure, Entity, List, Shared, Value};
use crate::world::{Choices, Found, FrameId};
use hap_ir::{
    ActId, Call, Callee, CodeId, FunctionId, LayerId, NameId, NativeId, Op, Parameter, Program, Shape, Span,
};

/// A running function. On the call stack, `pc` is where it goes on when its callee returns.
#[derive(Clone, Copy)]
pub(crate) struct CallFrame {
    pub pc: u32,
    /// Where its registers start in the stack.
    pub base: u32,
    pub this: Entity,
}

/// What a call step turned out to call.
pub(crate) enum Called {
    /// With a frame of its arguments, as they were written.
    Goal(NameId, Choices, FrameId),
    /// With its frame, in which the parameters are filled.
    Act(ActId, FrameId),
    /// It has run, and this is its result.
    Function(Value),
}

/// What a directed step turned out to be.
pub(crate) enum Directed {
    /// Whom it is for, and its arguments.
    Step(Value, Vec<Value>),
    /// It has run, and this is its result.
    Function(Value),
}

/// A function that is about to be entered.
struct Entry<'s> {
    function: FunctionId,
    this: Entity,
    /// How many arguments there are, and the names of the last.
    count: usize,
    named: &'s [NameId],
    closure: Option<Shared<Closure>>,
}

/// Bounds the memory of deep calls to functions with very many locals.
const REGISTERS_PER_CALL: usize = 64;

impl Vm<'_> {
    /// Evaluates the arguments of a call step, and finds what it calls.
    #[inline]
    pub fn resolve_call(&mut self, call: &Call, span: Span, may_pause: bool) -> Outcome<Called> {
        if may_pause && let Some(result) = self.resume_callee() {
            return result.map(Called::Function);
        }
        let Some(code) = call.arguments else { return self.resolve(call, span, &mut [], may_pause) };
        self.with_registers(|vm, registers| {
            vm.evaluate_arguments(registers, code, may_pause)?;
            vm.resolve(call, span, registers, may_pause)
        })
    }

    /// Evaluates a call step's `count` arguments into a frame of at least `len` slots.
    #[inline]
    pub fn frame_of_arguments(
        &mut self,
        code: CodeId,
        count: usize,
        len: usize,
        may_pause: bool,
    ) -> Outcome<FrameId> {
        self.with_registers(|vm, registers| {
            vm.evaluate_arguments(registers, code, may_pause)?;
            Ok(vm.machine.world.frames.add_with(len, &mut registers[..count]))
        })
    }

    /// Leaves them in the first registers.
    #[inline(always)]
    fn evaluate_arguments(&mut self, stack: &mut Vec<Value>, code: CodeId, may_pause: bool) -> Outcome<()> {
        let me = self.machine.me();
        let nil = if may_pause {
            self.interpret_pausably(stack, code, me, false)
        } else {
            self.interpret(stack, code, me)
        };
        nil.map(Value::discard)
    }

    /// Evaluates `x` and the arguments of the step `x.name(..)`.
    pub fn evaluate_directed(&mut self, call: &Call, name: NameId) -> Outcome<Directed> {
        let shape = &self.program().shapes[call.shape];
        self.with_registers(|vm, registers| {
            call.arguments.map(|code| vm.interpret(registers, code, vm.machine.me())).transpose()?;
            let (arguments, rest) = registers.split_at_mut(usize::from(shape.count));
            let target = rest.first_mut().map(Value::take).unwrap_or_default();
            if let Value::Entity(entity) = target
                && vm.machine.world.is_alive(entity)
                && let Found::Function(function) =
                    vm.machine.world.members.find(vm.tables, entity.class, name, None)
            {
                let function = Value::Function(function);
                return vm
                    .call_shaped(&function, entity, arguments, &shape.named, false)
                    .map(Directed::Function);
            }
            Ok(Directed::Step(target, arguments.iter_mut().map(Value::take).collect()))
        })
    }

    /// Finds what a call step calls in the running agent, given its arguments.
    #[inline]
    pub fn resolve_with(&mut self, call: &Call, span: Span, registers: &mut [Value]) -> Outcome<Called> {
        self.resolve(call, span, registers, false)
    }

    #[inline]
    fn resolve(
        &mut self,
        call: &Call,
        span: Span,
        registers: &mut [Value],
        may_pause: bool,
    ) -> Outcome<Called> {
        let (me, shape) = (self.machine.me(), &self.program().shapes[call.shape]);
        let (arguments, rest) = registers.split_at_mut(usize::from(shape.count));
        let (name, beyond) = match call.callee {
            Callee::Name(name) | Callee::Directed(name) => (name, None),
            Callee::Super(name, layer) => (name, Some(layer)),
            Callee::Value => match rest.first().unwrap_or(&Value::Nil) {
                Value::Behaviour(name) => (*name, None),
                function => {
                    return self
                        .call_shaped(function, me, arguments, &shape.named, may_pause)
                        .map(Called::Function);
                }
            },
        };
        let world = &mut self.machine.world;
        match world.members.find(self.tables, me.class, name, beyond) {
            Found::Function(function) => self
                .call_shaped(&Value::Function(function), me, arguments, &shape.named, may_pause)
                .map(Called::Function),
            Found::Act(id) => {
                let act = &self.tables.program.acts[id];
                let frame = world.frames.add_with(act.locals.len(), arguments);
                self.bind_arguments(frame, act.name, &act.parameters, shape, act.defaults)
                    .map_err(|fault| fault.called_at(span))?;
                Ok(Called::Act(id, frame))
            }
            Found::Goal(choices) => Ok(Called::Goal(name, choices, world.frames.add_with(0, arguments))),
        }
    }

    /// Turns the arguments at the start of a frame into its parameters. On an error the frame is released.
    #[inline(always)]
    pub fn bind_arguments(
        &mut self,
        frame: FrameId,
        callee: NameId,
        parameters: &[Parameter],
        shape: &Shape,
        defaults: Option<CodeId>,
    ) -> Outcome<()> {
        if usize::from(shape.count) == parameters.len() && shape.named.is_empty() {
            return Ok(());
        }
        self.rearrange_arguments(frame, callee, parameters, shape, defaults)
    }

    #[inline(never)]
    fn rearrange_arguments(
        &mut self,
        frame: FrameId,
        callee: NameId,
        parameters: &[Parameter],
        shape: &Shape,
        defaults: Option<CodeId>,
    ) -> Outcome<()> {
        let locals = self.machine.world.frames.locals_mut(frame);
        let mut outcome =
            arrange(&self.tables.program, callee, parameters, locals, shape.count.into(), &shape.named);
        if let (Ok(()), Some(defaults)) = (&outcome, defaults) {
            let outer = self.machine.set_frame(frame);
            outcome = self.run(defaults).map(drop);
            self.machine.set_frame(outer);
        }
        outcome.inspect_err(|_| self.machine.world.frames.release(frame))
    }

    /// Makes the call of an op. Returns the callee's frame, unless it was a native and has left its result already.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        op: &Op,
        stack: &mut Vec<Value>,
        base: usize,
        this: Entity,
    ) -> Outcome<Option<CallFrame>> {
        let registers = &mut stack[base..];
        let (first, callee, this, shape) = match *op {
            Op::Call { first, function } => {
                let (base, count) =
                    (base + usize::from(first), self.program().functions[function].parameters.len());
                let pc =
                    self.enter(stack, base, &Entry { function, this, count, named: &[], closure: None })?;
                return Ok(Some(CallFrame { pc, base: base as u32, this }));
            }
            Op::CallShaped { first, function, shape } => (first, Value::Function(function), this, shape),
            Op::CallOwn { first, name, shape } => {
                (first, self.member_function(this, name, None)?, this, shape)
            }
            Op::CallSuper { first, name, layer, shape } => {
                (first, self.member_function(this, name, Some(layer))?, this, shape)
            }
            Op::CallMethod { first, of, name, shape } => {
                let (callee, this) = self.method(&registers[usize::from(of)], name, this)?;
                (first, callee, this, shape)
            }
            Op::CallValue { first, callee, shape } => {
                (first, registers[usize::from(callee)].clone(), this, shape)
            }
            _ => return Ok(None),
        };
        let Shape { count, named } = &self.program().shapes[shape];
        let (first, count) = (usize::from(first), usize::from(*count));
        if let Value::Native(native) = callee {
            registers[first] = self.call_native_value(native, this, &registers[first..][..count], named)?;
            return Ok(None);
        }
        let entry = self.entry_of(callee, this, count, named)?;
        let pc = self.enter(stack, base + first, &entry)?;
        Ok(Some(CallFrame { pc, base: (base + first) as u32, this: entry.this }))
    }

    /// Calls any function value, with `this` as `self` unless it has its own.
    pub fn call_value(&mut self, callee: &Value, this: Entity, arguments: &[Value]) -> Outcome<Value> {
        self.call_shaped(callee, this, arguments, &[], false)
    }

    fn call_shaped(
        &mut self,
        callee: &Value,
        this: Entity,
        arguments: &[Value],
        named: &[NameId],
        may_pause: bool,
    ) -> Outcome<Value> {
        if let Value::Native(native) = callee {
            return self.with_registers(|vm, _| vm.call_native_value(*native, this, arguments, named));
        }
        let entry = self.entry_of(callee.clone(), this, arguments.len(), named)?;
        self.call_entry(&entry, arguments, may_pause)
    }

    pub(super) fn call_function(
        &mut self,
        function: FunctionId,
        this: Entity,
        arguments: &[Value],
    ) -> Outcome<Value> {
        if let Some(result) = super::shortcuts::call_forwarder(self, function, this, arguments.len()) {
            return result;
        }
        if arguments.is_empty()
            && let Some(number) = super::shortcuts::call_by_formula(self, function, this)
        {
            return Ok(Value::Number(number));
        }
        self.call_entry(
            &Entry { function, this, count: arguments.len(), named: &[], closure: None },
            arguments,
            false,
        )
    }

    #[inline(always)]
    fn call_entry(&mut self, entry: &Entry, arguments: &[Value], may_pause: bool) -> Outcome<Value> {
        self.with_registers(|vm, registers| {
            if registers.len() < arguments.len() {
                registers.resize(arguments.len(), Value::Nil);
            }
            registers.iter_mut().zip(arguments).for_each(|(register, argument)| register.copy_from(argument));
            vm.enter(registers, 0, entry)?;
            let code = vm.program().functions[entry.function].code;
            if may_pause {
                vm.interpret_pausably(registers, code, entry.this, true)
            } else {
                vm.interpret(registers, code, entry.this)
            }
        })
    }

    #[inline]
    fn entry_of<'s>(
        &self,
        callee: Value,
        this: Entity,
        count: usize,
        named: &'s [NameId],
    ) -> Outcome<Entry<'s>> {
        match callee {
            Value::Function(function) => Ok(Entry { function, this, count, named, closure: None }),
            Value::Closure(closure) => {
                let this = if closure.this.id.is_some() { closure.this } else { this };
                Ok(Entry { function: closure.function, this, count, named, closure: Some(closure) })
            }
            Value::Behaviour(name) => Err(takes_time(self.program().name(name))),
            other => Err(other.is_not("what is called", "a function")),
        }
    }

    /// Prepares the registers from `base` on for a function, and returns its first op.
    #[inline(always)]
    fn enter(&mut self, stack: &mut Vec<Value>, base: usize, entry: &Entry) -> Outcome<u32> {
        let function = &self.program().functions[entry.function];
        let code = &self.program().codes[function.code];
        self.spend(1)?;
        let needed = base + room_for(code.registers);
        if needed > stack.len() || self.is_at_call_depth() {
            self.grow_stack(stack, needed)?;
        }
        if entry.count != function.parameters.len() || !entry.named.is_empty() {
            arrange(
                self.program(),
                function.name,
                &function.parameters,
                &mut stack[base..],
                entry.count,
                entry.named,
            )?;
        }
        if let Some(closure) = &entry.closure {
            let registers = stack[base + function.parameters.len()..].iter_mut();
            registers
                .zip(closure.captures.iter())
                .for_each(|(register, capture)| register.copy_from(capture));
        }
        Ok(code.start)
    }

    #[cold]
    fn grow_stack(&mut self, stack: &mut Vec<Value>, needed: usize) -> Outcome<()> {
        let limit = self.machine.meter.limits().call_depth;
        if self.machine.call_stack.len() >= limit
            || needed > limit.saturating_add(1024).saturating_mul(REGISTERS_PER_CALL)
        {
            let message = format!("calls have passed the limit of {limit} inside one another");
            return Err(Fault::limit(
                message,
                "call_depth",
                "a function that calls itself needs a case in which it does not",
            ));
        }
        stack.resize(needed, Value::Nil);
        if std::mem::take(&mut self.machine.must_weigh_registers) { self.allow_memory(stack) } else { Ok(()) }
    }

    #[inline(always)]
    pub(super) fn is_at_call_depth(&self) -> bool {
        self.machine.call_stack.len() >= self.machine.meter.limits().call_depth
    }

    #[inline]
    fn member_function(&mut self, this: Entity, name: NameId, beyond: Option<LayerId>) -> Outcome<Value> {
        let this = self.require_this(this)?;
        match self.machine.world.members.find(self.tables, this.class, name, beyond) {
            Found::Function(function) => Ok(Value::Function(function)),
            Found::Goal(choices) if choices.len == 0 => {
                let (who, name) = (self.tables.entity_name(this), self.program().name(name));
                Err(Fault::new(format!("{who} has no function `{name}`")))
            }
            _ => Err(takes_time(self.program().name(name))),
        }
    }

    /// The function that `of.name(..)` calls, and its `self`.
    fn method(&mut self, of: &Value, name: NameId, this: Entity) -> Outcome<(Value, Entity)> {
        let missing = match of {
            Value::Entity(entity) => match self.member_function(*entity, name, None) {
                Ok(function) => return Ok((function, *entity)),
                Err(fault) => Some(fault),
            },
            _ => None,
        };
        let spelling = self.program().name(name);
        match self.field_spelt(of, spelling) {
            Some(field) => Ok((self.field(of, field)?, this)),
            None => Err(missing.unwrap_or_else(|| {
                Fault::new(format!("{} has no function `{spelling}`", of.a_kind())).help(format!(
                    "only agents and things have functions; a plain one is called as `{spelling}(x)`"
                ))
            })),
        }
    }

    /// An entity's function, as a value.
    pub fn bind(&mut self, this: Entity, name: NameId) -> Outcome<Value> {
        let Value::Function(function) = self.member_function(this, name, None)? else {
            return Ok(Value::Nil);
        };
        Ok(Value::Closure(Shared::new(Closure { function, this, captures: List::default() })))
    }

    /// The arguments start `registers`, and so will the result.
    #[inline(never)]
    pub(super) fn call_native_in(
        &mut self,
        registers: &mut [Value],
        count: usize,
        native: NativeId,
        this: &Entity,
    ) -> Outcome<()> {
        // The registers above a call's arguments are free, so those that were left out can be filled in there.
        let padded =
            self.machine.natives.get(native).signature.parameters.len().clamp(count, registers.len());
        registers[count..padded].iter_mut().for_each(|left_out| left_out.set(Value::Nil));
        let result = self.call_native(native, *this, &registers[..padded])?;
        registers[0].put(result);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn call_native(&mut self, id: NativeId, this: Entity, arguments: &[Value]) -> Outcome<Value> {
        let native = self.machine.natives.get(id);
        if self.machine.is_pure() && !native.signature.pure {
            return Err(impure(&format!("call `{}`", native.signature.name.trim_start_matches('_'))));
        }
        let (function, library, wanted) =
            (native.function, native.library, native.signature.parameters.len());
        self.spend(1)?;
        let mut context = Context::new(self, this, library);
        if arguments.len() >= wanted {
            return function(&mut context, arguments);
        }
        call_padded(function, &mut context, arguments, wanted)
    }

    /// A native that was passed around as a value, whose arguments the compiler could not check.
    fn call_native_value(
        &mut self,
        id: NativeId,
        this: Entity,
        arguments: &[Value],
        named: &[NameId],
    ) -> Outcome<Value> {
        let signature = &self.machine.natives.get(id).signature;
        let too_many = arguments.len() > signature.parameters.len() && !signature.variadic;
        if too_many || arguments.len() < signature.required || !named.is_empty() {
            let call = format!("{}({})", signature.name, signature.parameters.join(", "));
            return Err(Fault::new(format!("these arguments do not fit `{call}`"))
                .help("give them in order, without names"));
        }
        self.call_native(id, this, arguments)
    }
}

#[inline(never)]
fn call_padded(
    native: Function,
    context: &mut Context,
    arguments: &[Value],
    wanted: usize,
) -> Outcome<Value> {
    match (arguments, wanted) {
        ([], 1) => native(context, &[Value::Nil]),
        ([only], 2) => native(context, &[only.copy(), Value::Nil]),
        ([first, second], 3) => native(context, &[first.copy(), second.copy(), Value::Nil]),
        _ => native(context, &[arguments, &vec![Value::Nil; wanted - arguments.len()]].concat()),
    }
}

/// Moves the `count` arguments at the start of `values` to their parameters' positions, and marks the other
/// parameters as left out. The last of them have the names in `named`.
fn arrange(
    program: &Program,
    callee: NameId,
    parameters: &[Parameter],
    values: &mut [Value],
    count: usize,
    named: &[NameId],
) -> Outcome<()> {
    let mismatch = |problem: String| {
        let names: Vec<&str> = parameters.iter().map(|parameter| program.name(parameter.name)).collect();
        Fault::new(format!("`{}({})` {problem}", program.name(callee), names.join(", ")))
    };
    if count > parameters.len() {
        return Err(mismatch(format!("is given too many arguments: {count}")));
    }
    let in_order = count - named.len();
    let by_name: Vec<Value> = values[in_order..count].iter_mut().map(Value::take).collect();
    values[in_order..parameters.len()].iter_mut().for_each(|value| value.set(Value::Unset));
    for (name, value) in named.iter().zip(by_name) {
        match parameters.iter().position(|parameter| parameter.name == *name) {
            Some(at) if matches!(values[at], Value::Unset) => values[at] = value,
            Some(_) => return Err(mismatch(format!("is given `{}` twice", program.name(*name)))),
            None => return Err(mismatch(format!("has no parameter `{}`", program.name(*name)))),
        }
    }
    match parameters
        .iter()
        .zip(values)
        .find(|(parameter, value)| !parameter.has_default && matches!(value, Value::Unset))
    {
        Some((missing, _)) => Err(mismatch(format!("is not given `{}`", program.name(missing.name)))),
        None => Ok(()),
    }
}

#[cold]
fn takes_time(name: &str) -> Fault {
    Fault::new(format!("`{name}` is a goal or an act, which takes time, so it cannot be called here"))
        .help("call it as a step of its own, in a production, a demon or a root goal")
}
