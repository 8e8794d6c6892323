//! Assignment through a path, and `+=` and its kin, without copying what is changed.

use super::Vm;
use super::operators::{calculate_numbers, position, vector_too_large};
use super::variables::{has_no_fields, position_in};
use crate::error::{Fault, Outcome};
use crate::value::{Entity, List, Map, Shared, Value, Vector};
use hap_ir::{Access, Arithmetic, AssignmentId, Base, NameId, Reg};
use std::mem::{replace, take};

/// How far above the live registers stale copies are looked for.
const STALE_REACH: usize = 32;

/// What is done at the end of the path.
struct Change<'c> {
    operator: Option<Arithmetic>,
    value: Value,
    registers: &'c [Value],
}

/// An entity's field, and the rest of the path from there.
type FromField<'p> = (Entity, NameId, &'p [Access]);

impl Vm<'_> {
    #[inline]
    pub(super) fn assign(
        &mut self,
        registers: &mut [Value],
        this: Entity,
        id: AssignmentId,
        value: Reg,
        free: Reg,
    ) -> Outcome<()> {
        let assignment = &self.program().assignments[id];
        // Counting in a field is by far the commonest case.
        if let (Base::Own(name), [], Some(operator), &Value::Number(right)) =
            (assignment.base, &assignment.path[..], assignment.operator, &registers[usize::from(value)])
            && let Value::Number(left) = self.entity_field(this, name)?
        {
            return self.set_field(this, name, Value::Number(calculate_numbers(operator, left, right)?));
        }
        self.assign_anywhere(registers, this, id, value, free)
    }

    #[inline(never)]
    fn assign_anywhere(
        &mut self,
        registers: &mut [Value],
        this: Entity,
        id: AssignmentId,
        value: Reg,
        free: Reg,
    ) -> Outcome<()> {
        let assignment = &self.program().assignments[id];
        let (operator, value) = (assignment.operator, registers[usize::from(value)].copy());
        let start = match assignment.base {
            Base::Register(register) | Base::Temporary(register) => registers[usize::from(register)].copy(),
            Base::Local { up, slot } => self.local(up, slot),
            Base::Global(global) => self.global(global)?,
            Base::Own(name) => self.entity_field(this, name)?,
        };
        // Old copies in free registers would make a change copy what it changes.
        let levels = assignment.path.len() + usize::from(operator.is_some() && value.is_shared());
        let may_copy = levels > 1 || levels == 1 && !has_one_other_owner(&start);
        let through_entity = self.last_entity(start, &assignment.path, registers)?;
        if let (Some((entity, name, [])), None) = (through_entity, operator) {
            return self.set_field(entity, name, value);
        }
        if may_copy {
            let stale = registers.iter_mut().skip(usize::from(free)).take(STALE_REACH);
            stale.filter(|stale| stale.is_shared()).for_each(|stale| stale.set(Value::Nil));
        }
        let path = &assignment.path[..];
        match (through_entity, assignment.base) {
            (Some(field), _) => self.change_field(field, Change { operator, value, registers }),
            (None, Base::Own(name)) => {
                self.change_field((this, name, path), Change { operator, value, registers })
            }
            (None, Base::Register(register)) => {
                let mut whole = take(&mut registers[usize::from(register)]);
                let outcome = self.change_whole(&mut whole, path, Change { operator, value, registers });
                registers[usize::from(register)] = whole;
                outcome
            }
            (None, Base::Local { up, slot }) => {
                let frame = self.machine.world.frames.ancestor(self.machine.frame(), up);
                let mut whole = take(&mut self.machine.world.frames.locals_mut(frame)[usize::from(slot)]);
                let outcome = self.change_whole(&mut whole, path, Change { operator, value, registers });
                self.set_local(up, slot, whole);
                outcome
            }
            (None, Base::Global(global)) => {
                self.machine.allow_effect("change a variable")?;
                let mut whole = replace(self.machine.world.global_mut(global), Value::Unset);
                let outcome = self.change_whole(&mut whole, path, Change { operator, value, registers });
                self.set_global(global, whole).and(outcome)
            }
            (None, Base::Temporary(_)) => Err(Fault::new("this would change a copy, which is then lost")
                .help("lists, maps and records are values: keep it in a variable, and change that")),
        }
    }

    /// The last field of an entity that the path goes through.
    fn last_entity<'p>(
        &mut self,
        mut value: Value,
        path: &'p [Access],
        registers: &[Value],
    ) -> Outcome<Option<FromField<'p>>> {
        let mut last = None;
        for (at, access) in path.iter().enumerate() {
            if let (Value::Entity(entity), Access::Field(name)) = (&value, access) {
                last = Some((*entity, *name, &path[at + 1..]));
            }
            if at + 1 < path.len() {
                value = match access {
                    Access::Field(name) => self.field(&value, *name)?,
                    Access::Index(index) => self.index(&value, &registers[usize::from(*index)])?,
                };
            }
        }
        Ok(last)
    }

    fn change_field(&mut self, (entity, name, path): FromField, change: Change) -> Outcome<()> {
        self.machine.allow_effect("change a field")?;
        self.entity_field(entity, name)?;
        let slot = self.slot_in(entity, name)?;
        let mut whole = replace(&mut self.machine.world.fields_mut(entity.id)[slot], Value::Unset);
        let outcome = self.change_whole(&mut whole, path, change);
        self.set_field(entity, name, whole).and(outcome)
    }

    fn change_whole(&mut self, whole: &mut Value, path: &[Access], change: Change) -> Outcome<()> {
        if !path.is_empty() {
            self.machine
                .meter
                .allow_size(whole.measure().size as usize + change.value.measure().size as usize)?;
            self.machine.meter.allow_depth(&change.value, path.len())?;
        }
        self.change(whole, path, change)
    }

    fn change(&mut self, target: &mut Value, path: &[Access], change: Change) -> Outcome<()> {
        let Some((access, rest)) = path.split_first() else {
            return match change.operator {
                Some(operator) => self.calculate(operator, target, &change.value),
                None => {
                    *target = change.value;
                    Ok(())
                }
            };
        };
        match (target, *access) {
            (Value::Record(record), Access::Field(name)) => {
                let at = position_in(self.program(), record.kind, name)?;
                Shared::make_mut(record).fields.change(at, |field| self.change(field, rest, change))
            }
            (Value::List(list), Access::Index(index)) => {
                let at = position(&change.registers[usize::from(index)], list.len(), "list")?;
                self.spend_allocating(2 * List::edit_cost(list) as u64)?;
                List::edit(list).change(at, |item| self.change(item, rest, change))
            }
            (Value::Map(map), Access::Index(index)) => {
                let key = &change.registers[usize::from(index)];
                self.spend_allocating(2 + 6 * Map::edit_cost(map) as u64 + u64::from(key.measure().size))?;
                self.machine.meter.allow_depth(key, 1)?;
                let map = Map::edit(map);
                map.change(key, |item| self.change(item, rest, change)).unwrap_or_else(|change| {
                    let mut item = Value::Nil;
                    change(&mut item).map(|()| map.insert(key.clone(), item))
                })
            }
            (Value::Vector(vector), Access::Field(name))
                if let Some(axis) = Vector::axis(self.program().name(name))
                    && let Some(mut part) = vector.part(axis).map(Value::Number) =>
            {
                self.change(&mut part, rest, change)?;
                let changed = vector.with_part(axis, part.as_number("each part of a vector")?);
                changed.map(|changed| *vector = changed).ok_or_else(vector_too_large)
            }
            (target @ (Value::Goal(_) | Value::Production(_)), _) => {
                Err(Fault::new(format!("the fields of {} cannot be changed", target.a_kind())))
            }
            (target, Access::Field(name)) => Err(has_no_fields(self.program(), target, name)),
            (target, Access::Index(_)) => Err(target.is_not("what is changed by index", "a list or a map")),
        }
    }
}

fn has_one_other_owner(value: &Value) -> bool {
    match value {
        Value::List(list) => Shared::strong_count(list) == 2,
        Value::Map(map) => Shared::strong_count(map) == 2,
        _ => false,
    }
}
