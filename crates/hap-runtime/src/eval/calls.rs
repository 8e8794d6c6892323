//! Finding the function behind a call, and matching arguments to its parameters.

use super::fast::room_for;
use crate::entities::Found;
use crate::error::{Fault, Outcome};
use crate::natives::{Context, Function};
use crate::state::{Run, impure};
use crate::value::{Closure, Entity, List, Value};
use hap_ir::{FunctionId, LayerId, NameId, NativeId, Op, Parameter, Program, Shape};
use std::sync::Arc;

/// Where to go on when a function returns.
#[derive(Clone, Copy)]
pub(crate) struct Caller {
    pub pc: u32,
    pub base: u32,
    pub this: Entity,
}

/// A function that is about to be entered.
struct Entry<'s> {
    function: FunctionId,
    this: Entity,
    /// How many arguments there are, and the names of the last.
    count: usize,
    named: &'s [NameId],
    closure: Option<Arc<Closure>>,
}

/// Bounds the memory of deep calls to functions with very many locals.
const REGISTERS_PER_CALL: usize = 64;

impl Run<'_> {
    /// Makes a call. Gives where to go on, unless it was a native and its result is already in place.
    #[inline(never)]
    pub(super) fn call(
        &mut self,
        op: &Op,
        stack: &mut Vec<Value>,
        base: usize,
        this: Entity,
    ) -> Outcome<Option<Caller>> {
        let registers = &mut stack[base..];
        let (first, callee, this, shape) = match *op {
            Op::Call { first, function } => {
                let (base, count) =
                    (base + usize::from(first), self.program.functions[function].parameters.len());
                let pc =
                    self.enter(stack, base, &Entry { function, this, count, named: &[], closure: None })?;
                return Ok(Some(Caller { pc, base: base as u32, this }));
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
        let Shape { count, named } = &self.program.shapes[shape];
        let (first, count) = (usize::from(first), usize::from(*count));
        if let Value::Native(native) = callee {
            registers[first] = self.call_native_value(native, this, &registers[first..][..count], named)?;
            return Ok(None);
        }
        let entry = self.entry_of(callee, this, count, named)?;
        let pc = self.enter(stack, base + first, &entry)?;
        Ok(Some(Caller { pc, base: (base + first) as u32, this: entry.this }))
    }

    pub fn call_shaped(
        &mut self,
        callee: &Value,
        this: Entity,
        arguments: &[Value],
        named: &[NameId],
    ) -> Outcome<Value> {
        if let Value::Native(native) = callee {
            return self.with_registers(|run, _| run.call_native_value(*native, this, arguments, named));
        }
        let entry = self.entry_of(callee.clone(), this, arguments.len(), named)?;
        self.call_entry(&entry, arguments)
    }

    pub fn call_function(
        &mut self,
        function: FunctionId,
        this: Entity,
        arguments: &[Value],
    ) -> Outcome<Value> {
        self.call_entry(
            &Entry { function, this, count: arguments.len(), named: &[], closure: None },
            arguments,
        )
    }

    #[inline(always)]
    fn call_entry(&mut self, entry: &Entry, arguments: &[Value]) -> Outcome<Value> {
        self.with_registers(|run, registers| {
            if registers.len() < arguments.len() {
                registers.resize(arguments.len(), Value::Nil);
            }
            registers.iter_mut().zip(arguments).for_each(|(register, argument)| register.copy_from(argument));
            run.enter(registers, 0, entry)?;
            run.interpret(registers, run.program.functions[entry.function].code, entry.this)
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
            Value::Behaviour(name) => Err(takes_time(self.program.name(name))),
            other => Err(other.is_not("what is called", "a function")),
        }
    }

    /// Readies the registers from `base` on for a function, and gives its first op.
    #[inline(always)]
    fn enter(&mut self, stack: &mut Vec<Value>, base: usize, entry: &Entry) -> Outcome<u32> {
        let function = &self.program.functions[entry.function];
        let code = &self.program.codes[function.code];
        self.spend(1)?;
        let needed = base + room_for(code.registers);
        if needed > stack.len() || self.is_at_call_depth() {
            self.grow_stack(stack, needed)?;
        }
        if entry.count != function.parameters.len() || !entry.named.is_empty() {
            arrange(
                self.program,
                function.name,
                &function.parameters,
                &mut stack[base..],
                entry.count,
                entry.named,
            )?;
        }
        if let Some(closure) = &entry.closure {
            let places = stack[base + function.parameters.len()..].iter_mut();
            places.zip(closure.captures.iter()).for_each(|(place, capture)| place.copy_from(capture));
        }
        Ok(code.start)
    }

    #[cold]
    fn grow_stack(&mut self, stack: &mut Vec<Value>, needed: usize) -> Outcome<()> {
        let limit = self.state.limits().call_depth;
        if self.state.callers.len() >= limit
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
        self.weigh_registers(stack)
    }

    #[inline]
    fn member_function(&mut self, this: Entity, name: NameId, beyond: Option<LayerId>) -> Outcome<Value> {
        let this = self.require_this(this)?;
        match self.find_member(this.class, name, beyond) {
            Found::Function(function) => Ok(Value::Function(function)),
            Found::Goal(choices) if choices.len == 0 => {
                let (who, name) = (self.linked.entity_name(this), self.program.name(name));
                Err(Fault::new(format!("{who} has no function `{name}`")))
            }
            _ => Err(takes_time(self.program.name(name))),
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
        let spelling = self.program.name(name);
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
        Ok(Value::Closure(Arc::new(Closure { function, this, captures: List::default() })))
    }

    #[inline(always)]
    pub(super) fn call_native(&mut self, id: NativeId, this: Entity, arguments: &[Value]) -> Outcome<Value> {
        let native = &self.linked.natives[id];
        if self.pure && !native.signature.pure {
            return Err(impure(&format!("call `{}`", native.signature.name.trim_start_matches('_'))));
        }
        self.spend(1)?;
        let mut context = Context { run: self, this, library: native.library };
        let wanted = native.signature.parameters.len();
        if arguments.len() >= wanted {
            return (native.function)(&mut context, arguments);
        }
        call_padded(native.function, &mut context, arguments, wanted)
    }

    /// A native that was passed around as a value, whose arguments the compiler could not check.
    fn call_native_value(
        &mut self,
        id: NativeId,
        this: Entity,
        arguments: &[Value],
        named: &[NameId],
    ) -> Outcome<Value> {
        let signature = &self.linked.natives[id].signature;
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
    if let ([only], 2) = (arguments, wanted) {
        return native(context, &[only.copy(), Value::Nil]);
    }
    let mut padded = Vec::with_capacity(wanted);
    padded.extend_from_slice(arguments);
    padded.resize(wanted, Value::Nil);
    native(context, &padded)
}

/// Moves the `count` arguments at the start of `values` to their parameters' places, and marks the other
/// parameters as left out. The last of them have the names in `named`.
pub(crate) fn arrange(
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
