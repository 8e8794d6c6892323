//! Finding a field or a part of a value, and putting a value together, where nothing can go wrong.

use crate::link::shortcuts::WINDOW;
use crate::link::{Slots, Tables};
use crate::meter::Meter;
use crate::value::{Entity, EntityId, List, Map, Measure, Record, Recycled, Value};
use crate::vm::operators::as_whole;
use crate::vm::{Machine, Vm};
use hap_ir::{AnnotationId, NameId, Program, RecordId};
use std::mem::ManuallyDrop;

pub(super) type Window = [Value; WINDOW];

pub(super) static NIL: Value = Value::Nil;

/// The `self` of running code, looked up once for all its fields. No entity is removed while code runs.
pub(super) struct Own<'t> {
    pub tables: &'t Tables,
    pub id: EntityId,
    /// There are none unless it is alive.
    pub slots: &'t Slots,
    first_field: usize,
    /// `Unset` unless it is alive. It never owns anything.
    pub value: ManuallyDrop<Value>,
}

impl<'t> Own<'t> {
    #[inline(always)]
    pub fn new(tables: &'t Tables, machine: &Machine, this: Entity) -> Self {
        let (slots, first_field, value) = match machine.world.first_field(this) {
            Some(first) => (&tables.classes[this.class].slots, first, Value::Entity(this)),
            None => (Slots::none(), 0, Value::Unset),
        };
        Self { tables, id: this.id, slots, first_field, value: ManuallyDrop::new(value) }
    }

    #[inline(always)]
    pub fn field<'m>(&self, machine: &'m Machine, name: NameId) -> Option<&'m Value> {
        machine.world.field_at(self.first_field + self.slots.get(name)?)
    }

    /// Copies a field to a register, and tells the watch that is being evaluated, if any.
    #[inline(always)]
    pub fn read_field(&self, machine: &mut Machine, name: NameId, to: &mut Value) -> Option<()> {
        let slot = self.slots.get(name)?;
        to.copy_from(if_set(machine.world.field_at(self.first_field + slot)?)?);
        machine.watches.note_field_read(self.id, slot);
        Some(())
    }
}

/// A variable's value, unless that has yet to be worked out.
#[inline(always)]
pub(super) fn if_set(value: &Value) -> Option<&Value> {
    Some(value).filter(|value| !matches!(value, Value::Unset))
}

#[inline(always)]
pub(super) fn entity_field<'m>(
    tables: &Tables,
    machine: &'m Machine,
    entity: Entity,
    name: NameId,
) -> Option<&'m Value> {
    let slot = tables.classes.get(entity.class)?.slots.get(name)?;
    if_set(machine.world.field_if_alive(entity, slot)?)
}

#[inline(always)]
pub(super) fn record_field<'v>(program: &Program, of: &'v Value, name: NameId) -> Option<&'v Value> {
    let Value::Record(record) = of else { return None };
    record.fields.field(position_of(program, record.kind, name)?)
}

#[inline(always)]
pub(super) fn position_of(program: &Program, record: RecordId, field: NameId) -> Option<usize> {
    program.records.get(record)?.fields.iter().position(|own| *own == field)
}

#[inline(always)]
pub(super) fn item_at_number(of: &Value, key: f64) -> Option<&Value> {
    match of {
        Value::List(list) => list.get_if_flat(as_whole(key)?.try_into().ok()?),
        _ => entry_at_number(of, key),
    }
}

#[inline(never)]
fn entry_at_number(of: &Value, key: f64) -> Option<&Value> {
    let (Value::Map(map), true) = (of, key.is_finite()) else { return None };
    map.get_at_number_if_flat(key, &NIL)
}

#[inline(always)]
pub(super) fn item<'v>(of: &'v Value, key: &Value) -> Option<&'v Value> {
    match (of, key) {
        (_, Value::Number(key)) => item_at_number(of, *key),
        // A large key must be paid for.
        (Value::Map(map), _) if key.measure().size == 0 => Some(map.get(key).unwrap_or(&NIL)),
        _ => None,
    }
}

#[inline(never)]
pub(super) fn read_any_field(
    tables: &Tables,
    machine: &mut Machine,
    registers: &mut Window,
    [to, of]: [u8; 2],
    name: NameId,
) -> Option<()> {
    if let Value::Entity(entity) = registers[usize::from(of)] {
        let slot = tables.classes.get(entity.class)?.slots.get(name)?;
        registers[usize::from(to)].copy_from(if_set(machine.world.field_if_alive(entity, slot)?)?);
        machine.watches.note_field_read(entity.id, slot);
        return Some(());
    }
    copy_into!(registers[usize::from(to)], record_field(&tables.program, &registers[usize::from(of)], name)?);
    Some(())
}

#[inline(never)]
pub(super) fn read_annotation(
    vm: &Vm,
    registers: &mut Window,
    [to, of]: [u8; 2],
    id: AnnotationId,
) -> Option<()> {
    let of = Some(&registers[usize::from(of)]).filter(|_| !vm.machine.watches.is_evaluating())?;
    copy_into!(registers[usize::from(to)], vm.environment.annotation(vm.tables, of, id)?);
    Some(())
}

#[inline(never)]
pub(super) fn read_item(registers: &mut Window, to: u8, of: u8, key: u8) -> Option<()> {
    copy_into!(registers[usize::from(to)], item(&registers[usize::from(of)], &registers[usize::from(key)])?);
    Some(())
}

/// Makes a record of the values from `first` on.
#[inline(never)]
pub(super) fn make_record(
    meter: &mut Meter,
    registers: &mut Window,
    [to, first, count]: [u8; 3],
    kind: RecordId,
) -> Option<()> {
    let values = admitted(meter, &mut registers[first.into()..][..count.into()])?;
    let record = Record::filled(kind, values.len(), |at, field| move_to(field, &mut values[at]))?;
    registers[usize::from(to)].set(Value::Record(record));
    Some(())
}

#[inline(never)]
pub(super) fn make_list(
    meter: &mut Meter,
    registers: &mut Window,
    [to, first, count]: [u8; 3],
) -> Option<()> {
    let values = admitted(meter, &mut registers[first.into()..][..count.into()])?;
    let mut list = List::spare();
    list.fill(values.len(), |at, item| move_to(item, &mut values[at]))?;
    registers[usize::from(to)].set(Value::List(list.shareable()));
    Some(())
}

/// The values are each key and then its value.
#[inline(never)]
pub(super) fn make_map(meter: &mut Meter, registers: &mut Window, [to, first, count]: [u8; 3]) -> Option<()> {
    let values = admitted(meter, &mut registers[first.into()..][..count.into()])?;
    let mut map = Map::spare();
    values.as_chunks_mut().0.iter_mut().for_each(|[key, value]| map.insert(key.take(), value.take()));
    registers[usize::from(to)].set(Value::Map(map.shareable()));
    Some(())
}

#[inline(always)]
fn move_to(nil: &mut Value, source: &mut Value) -> Option<()> {
    match *source {
        Value::Number(number) => nil.overwrite(Value::Number(number)),
        _ => nil.move_from(source),
    }
    Some(())
}

/// Pays for putting values together, if the whole is certainly within the limits.
#[inline(always)]
fn admitted<'v>(meter: &mut Meter, values: &'v mut [Value]) -> Option<&'v mut [Value]> {
    let mut measure = Measure { size: values.len() as u32, depth: 1, has_goals: false };
    values.iter().filter(|value| value.has_measure()).for_each(|value| measure.include(value.measure()));
    (meter.allows(measure) && meter.try_allocate(2 * values.len() as u64)).then_some(values)
}
