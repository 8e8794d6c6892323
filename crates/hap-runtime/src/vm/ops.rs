//! The general case of each op that is no call and no return.

use super::operators::negate;
use super::{Reflect, Vm};
use crate::error::Outcome;
use crate::value::{Closure, Entity, Record, Shared, Value};
use hap_ir::{Arithmetic, FunctionKind, NameId, Op, Reg, Skip};

impl Vm<'_> {
    /// Returns how many ops to skip.
    #[inline(never)]
    pub(super) fn run_op(&mut self, op: &Op, registers: &mut [Value], this: Entity) -> Outcome<Skip> {
        let program = self.program();
        let at = |register: Reg| usize::from(register);
        let jump = |taken: bool, skip: Skip| Ok(if taken { skip } else { 0 });
        let (to, value) = match *op {
            Op::Move { to, from } => (to, registers[at(from)].clone()),
            Op::Nil { to } => (to, Value::Nil),
            Op::Bool { to, value } => (to, Value::Bool(value)),
            Op::Number { to, value } => (to, Value::Number(value)),
            Op::Constant { to, constant } => (to, self.tables.constants[constant].clone()),
            Op::GetLocal { to, up, slot } => (to, self.local(up, slot)),
            Op::GetGlobal { to, global } => (to, self.global(global)?),
            Op::GetOwn { to, name } => (to, self.entity_field(this, name)?),
            Op::GetField { to, of, name } => (to, self.field(&registers[at(of)], name)?),
            Op::GetIndex { to, of, index } => (to, self.index(&registers[at(of)], &registers[at(index)])?),
            Op::SetLocal { from, up, slot } => {
                self.set_local(up, slot, registers[at(from)].copy());
                return Ok(0);
            }
            Op::SetGlobal { from, global } => {
                return self.set_global(global, registers[at(from)].copy()).map(|()| 0);
            }
            Op::SetOwn { from, name } => {
                return self.set_field(this, name, registers[at(from)].copy()).map(|()| 0);
            }
            Op::Assign { assignment, value, free } => {
                return self.assign(registers, this, assignment, value, free).map(|()| 0);
            }

            Op::JumpIf { test, on, skip } => {
                return jump(registers[at(test)].as_bool("a condition")? == on, skip);
            }
            Op::JumpIfEqual { left, right, on, skip } => {
                return jump(self.are_equal(&registers[at(left)], &registers[at(right)])? == on, skip);
            }
            Op::JumpIfLess { left, right, on, skip } => {
                return jump(self.is_less(&registers[at(left)], &registers[at(right)])? == on, skip);
            }
            Op::JumpIfLessNumber { left, right, on, skip } => {
                return jump(self.is_less(&registers[at(left)], &Value::Number(right))? == on, skip);
            }
            Op::JumpIfGreaterNumber { left, right, on, skip } => match registers[at(left)] {
                Value::Number(left) => return jump((left > right) == on, skip),
                ref left => return Err(self.cannot_order(left, &Value::Number(right))),
            },
            Op::JumpIfEqualNumber { left, right, on, skip } => {
                return jump((registers[at(left)] == Value::Number(right)) == on, skip);
            }
            Op::JumpIfNil { test, on, skip } => return jump(registers[at(test)].is_nil() == on, skip),
            Op::JumpIfGiven { test, skip } => {
                return jump(!matches!(registers[at(test)], Value::Unset), skip);
            }
            Op::Jump { skip } => return Ok(skip),
            Op::NextNumber { to, state, skip } => {
                let next = registers[at(state)].as_number("the start of a range")?;
                if next >= registers[at(state) + 1].as_number("the end of a range")? {
                    return Ok(skip);
                }
                registers[at(state)].set_number(next + 1.0);
                (to, Value::Number(next))
            }
            Op::NextItem { to, state, skip } => {
                let index = registers[at(state) + 1].as_number("a position")?;
                let Some(item) = self.item_at(&registers[at(state)], index as usize)? else {
                    return Ok(skip);
                };
                registers[at(state) + 1].set_number(index + 1.0);
                (to, item)
            }

            Op::This { to } => (to, Value::Entity(self.require_this(this)?)),
            Op::GetAnnotation { to, of, annotation } => {
                (to, self.annotation(&registers[at(of)], annotation)?)
            }
            Op::Negate { to, from } => (to, negate(&registers[at(from)])?),
            Op::In { to, item, of } => (to, self.contains(&registers[at(of)], &registers[at(item)])?.into()),
            Op::IsTrait { to, value, class } => {
                (to, self.tables.has_trait(&registers[at(value)], class).into())
            }
            Op::IsRecord { to, value, record } => (to, registers[at(value)].is_record(record).into()),

            Op::List { to, first, count } => {
                (to, self.admit(Value::list(take(registers, first, at(count))), at(count))?)
            }
            Op::Map { to, first, count } => {
                let mut items = take(registers, first, 2 * at(count));
                let map = Value::map(std::iter::from_fn(|| items.next().zip(items.next())));
                (to, self.admit(map, 2 * at(count))?)
            }
            Op::Record { to, first, record } => {
                let count = program.records[record].fields.len();
                let fields = take(registers, first, count).collect();
                (to, self.admit(Value::Record(Shared::new(Record { kind: record, fields })), count)?)
            }
            Op::Range { to, start, end } => (to, self.range(&registers[at(start)], &registers[at(end)])?),
            Op::Text { to, first, template } => {
                (to, Value::Text(self.fill_template(template, &registers[at(first)..])?))
            }
            Op::Line { to, first, line } => (to, self.make_line(line, &registers[at(first)..])?.into()),
            Op::Closure { to, first, function } => {
                let count = match &program.functions[function].kind {
                    FunctionKind::Lambda { captures } => captures.len(),
                    FunctionKind::Plain => 0,
                };
                let captures = take(registers, first, count).collect();
                (to, self.admit(Value::Closure(Shared::new(Closure { function, this, captures })), count)?)
            }
            Op::Bind { to, name } => (to, self.bind(this, name)?),

            Op::SkipIfTried { first, count, skip } => {
                let matched = Value::list(registers[at(first)..][..at(count)].iter().cloned());
                return jump(self.environment.has_tried(matched), skip);
            }
            Op::Offer { text, skip } => return jump(!self.environment.offer(&registers[at(text)]), skip),
            Op::CanCast { to, team, uses } => {
                (to, self.reflect(Reflect::CanCast(&registers[at(team)], &registers[at(uses)]))?)
            }
            Op::Times { to, label } => (to, self.reflect(Reflect::Times(this, label))?),
            Op::Since { to, label } => (to, self.reflect(Reflect::Since(this, label))?),
            Op::CallHost { to, count, name, skip } => {
                let Some(result) = self.call_host(name, this, &registers[..at(count)])? else { return Ok(0) };
                registers[at(to)] = result;
                return Ok(skip);
            }
            Op::Sense { to, count, sense, skip } => {
                let Some(answer) = self.sense(sense, this, &registers[..at(count)])? else { return Ok(0) };
                registers[at(to)] = answer;
                return Ok(skip);
            }
            Op::Create { first, shape } => {
                let mut values = take(registers, first, program.shapes[shape].named.len() + 1);
                let of = values.next().unwrap_or_default();
                let given: Vec<(NameId, Value)> =
                    program.shapes[shape].named.iter().copied().zip(values).collect();
                let (environment, loan) = self.lend();
                (first, Value::Entity(environment.create(loan, &of, &given)?))
            }
            Op::Spawn { first, count, root } => {
                let (environment, loan) = self.lend();
                return environment.spawn(loan, this, root, &registers[at(first)..][..at(count)]).map(|()| 0);
            }
            Op::Emit { event } => return self.emit(&registers[at(event)], None).map(|()| 0),
            Op::EmitFor { event, audience } => {
                return self.emit(&registers[at(event)], Some(&registers[at(audience)])).map(|()| 0);
            }
            Op::Clause { note } => {
                self.machine.tracer.begin_clause(program.notes[note]);
                return Ok(0);
            }
            Op::Note { value, note } => {
                if self.machine.tracer.is_on() {
                    self.note_part(program.notes[note], &registers[at(value)]);
                }
                return Ok(0);
            }
            _ => return self.run_arithmetic(op, registers).map(|()| 0),
        };
        registers[at(to)].put(value);
        Ok(0)
    }

    #[rustfmt::skip]
    fn run_arithmetic(&mut self, op: &Op, registers: &mut [Value]) -> Outcome<()> {
        use Arithmetic::*;
        let (operator, to, left, right) = match *op {
            Op::Add { to, left, right } => return self.calculate_in(registers, Add, [to, left, right]),
            Op::Subtract { to, left, right } => return self.calculate_in(registers, Subtract, [to, left, right]),
            Op::Multiply { to, left, right } => return self.calculate_in(registers, Multiply, [to, left, right]),
            Op::Divide { to, left, right } => return self.calculate_in(registers, Divide, [to, left, right]),
            Op::Remainder { to, left, right } => return self.calculate_in(registers, Remainder, [to, left, right]),
            Op::AddNumber { to, left, right } => (Add, to, left, right),
            Op::SubtractNumber { to, left, right } => (Subtract, to, left, right),
            Op::MultiplyNumber { to, left, right } => (Multiply, to, left, right),
            Op::DivideNumber { to, left, right } => (Divide, to, left, right),
            Op::RemainderNumber { to, left, right } => (Remainder, to, left, right),
            _ => return Ok(()),
        };
        let mut result = registers[usize::from(left)].clone();
        self.calculate(operator, &mut result, &Value::Number(right)).map(|()| registers[usize::from(to)].put(result))
    }

    #[inline]
    pub(super) fn emit(&mut self, event: &Value, audience: Option<&Value>) -> Outcome<()> {
        let (environment, loan) = self.lend();
        environment.emit(loan, event, audience)
    }
}

fn take(registers: &mut [Value], first: Reg, count: usize) -> impl Iterator<Item = Value> {
    registers[usize::from(first)..][..count].iter_mut().map(Value::take)
}
