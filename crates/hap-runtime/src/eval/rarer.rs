//! The ops that allocate or reach outside the code, and so gain nothing from being in the main loop.

use crate::error::{Fault, Outcome};
use crate::state::Run;
use crate::value::{Closure, Entity, List, Record, Value};
use hap_ir::{FunctionKind, NameId, Op, Reg, Skip, TemplatePart};
use std::sync::Arc;

impl Run<'_> {
    /// Says how many ops to skip.
    #[inline(never)]
    pub(super) fn run_rarer_op(&mut self, op: &Op, registers: &mut [Value], this: Entity) -> Outcome<Skip> {
        let program = self.program;
        let at = |register: Reg| usize::from(register);
        let (to, value) = match *op {
            Op::This { to } => (to, Value::Entity(self.require_this(this)?)),
            Op::GetAnnotation { to, of, annotation } => {
                (to, self.annotation_of(&registers[at(of)], annotation)?)
            }
            Op::Negate { to, from } => {
                (to, Value::Number(-registers[at(from)].as_number("what `-` negates")?))
            }
            Op::In { to, item, of } => (to, self.contains(&registers[at(of)], &registers[at(item)])?.into()),
            Op::IsTrait { to, value, class } => {
                let has_it = |of| of == class || self.linked.classes[of].traits.contains(&class);
                (to, matches!(registers[at(value)], Value::Entity(entity) if has_it(entity.class)).into())
            }
            Op::IsRecord { to, value, record } => {
                (to, matches!(&registers[at(value)], Value::Record(found) if found.kind == record).into())
            }

            Op::List { to, first, count } => {
                (to, self.built(Value::list(take(registers, first, at(count))), at(count))?)
            }
            Op::Map { to, first, count } => {
                let mut items = take(registers, first, 2 * at(count));
                let map = Value::map(std::iter::from_fn(|| items.next().zip(items.next())));
                (to, self.built(map, 2 * at(count))?)
            }
            Op::Record { to, first, record } => {
                let count = program.records[record].fields.len();
                let fields = List::new(take(registers, first, count).collect());
                (to, self.built(Value::Record(Arc::new(Record { kind: record, fields })), count)?)
            }
            Op::Range { to, start, end } => (to, self.range(&registers[at(start)], &registers[at(end)])?),
            Op::Text { to, first, template } => {
                let mut text = String::new();
                for part in &program.templates[template].parts {
                    match part {
                        TemplatePart::Text(fixed) => text.push_str(fixed),
                        TemplatePart::Hole(hole) => {
                            self.write_value(&mut text, &registers[at(first) + at(*hole)])?
                        }
                    }
                }
                (to, Value::text(text))
            }
            Op::Closure { to, first, function } => {
                let count = match &program.functions[function].kind {
                    FunctionKind::Lambda { captures } => captures.len(),
                    FunctionKind::Plain => 0,
                };
                let captures = List::new(take(registers, first, count).collect());
                (to, self.built(Value::Closure(Arc::new(Closure { function, this, captures })), count)?)
            }
            Op::Bind { to, name } => (to, self.bind(this, name)?),

            Op::SkipIfTried { first, count, skip } => {
                let matched = Value::list(registers[at(first)..][..at(count)].iter().cloned());
                return Ok(if self.has_tried(matched) { skip } else { 0 });
            }
            Op::CallHost { to, count, name, skip } => {
                let Some(result) = self.call_host(name, this, &registers[..at(count)])? else { return Ok(0) };
                registers[at(to)] = result;
                return Ok(skip);
            }
            Op::Create { first, shape } => {
                let mut values = take(registers, first, program.shapes[shape].named.len() + 1);
                let of = values.next().unwrap_or_default();
                let given: Vec<(NameId, Value)> =
                    program.shapes[shape].named.iter().copied().zip(values).collect();
                (first, Value::Entity(self.create(&of, &given)?))
            }
            Op::Spawn { first, count, root } => {
                return self.spawn(this, root, &registers[at(first)..][..at(count)]).map(|()| 0);
            }
            Op::Emit { event } => return self.emit(&registers[at(event)], None).map(|()| 0),
            Op::EmitFor { event, audience } => {
                return self.emit(&registers[at(event)], Some(&registers[at(audience)])).map(|()| 0);
            }
            Op::Clause { note } => {
                self.note_clause(program.notes[note]);
                return Ok(0);
            }
            Op::Note { value, note } => {
                self.note_value(program.notes[note], &registers[at(value)]);
                return Ok(0);
            }
            _ => return Ok(0),
        };
        registers[at(to)] = value;
        Ok(0)
    }

    fn call_host(&mut self, name: NameId, this: Entity, arguments: &[Value]) -> Outcome<Option<Value>> {
        self.allow_effect("call an `extern fn`")?;
        let name = self.program.name(name);
        match self.host.call(this.id.is_some().then_some(this), name, arguments) {
            None => Ok(None),
            Some(Ok(value)) => self.built(value, 0).map(Some),
            Some(Err(message)) => Err(Fault::new(format!("the host's `{name}` failed: {message}"))),
        }
    }
}

fn take(registers: &mut [Value], first: Reg, count: usize) -> impl Iterator<Item = Value> {
    registers.iter_mut().skip(usize::from(first)).take(count).map(std::mem::take)
}
