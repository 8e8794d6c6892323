//! Changing a variable or a part of one in place, where nothing is shared and no watch is to be told.

use super::parts::{self, Own, Window};
use crate::link::Tables;
use crate::meter::Meter;
use crate::value::{Entity, EntityId, Map, Measure, RecentKeys, Shared, Value};
use crate::vm::Machine;
use crate::vm::operators::{as_whole, calculate_if_finite};
use crate::watches::Watches;
use crate::world::{FrameId, World};
use hap_ir::{Access, Arithmetic, Assignment, Base, NameId, Program};

/// What `+= [item]` counts: 2 for making a list of one, and 2 for copying that.
const APPEND_WORK: u64 = 4;

/// What is done at the end of a path.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Put,
    Calculate(Arithmetic),
    /// `+= [value]`, with no list made for the value.
    Append,
}

/// A change on its way down a path.
struct Descent<'d> {
    change: Change,
    /// It is taken only if the change is made.
    value: &'d mut Value,
    registers: &'d Window,
    program: &'d Program,
    meter: &'d mut Meter,
    keys: &'d mut RecentKeys,
}

/// Assigns the value in a register. That is moved if this is its last use.
#[inline(never)]
pub(super) fn assign(
    machine: &mut Machine,
    own: &Own,
    registers: &mut Window,
    assignment: &Assignment,
    change: Change,
    (from, is_last_use): (u8, bool),
) -> Option<()> {
    let source = &mut registers[usize::from(from)];
    let mut value = if is_last_use { source.take() } else { source.copy() };
    let outcome = assign_value(machine, own, registers, assignment, change, &mut value);
    if outcome.is_none() && is_last_use {
        registers[usize::from(from)].set(value);
    } else {
        value.discard();
    }
    outcome
}

#[inline(always)]
fn assign_value(
    machine: &mut Machine,
    own: &Own,
    registers: &mut Window,
    assignment: &Assignment,
    change: Change,
    value: &mut Value,
) -> Option<()> {
    let (program, mut path) = (&own.tables.program, &assignment.path[..]);
    // Only a field can be an entity's.
    let may_reach_entity = path.iter().any(|access| matches!(access, Access::Field(_)));
    let through_entity =
        if may_reach_entity { last_entity(machine, own, registers, assignment)? } else { None };
    let (is_pure, frame) = (machine.is_pure(), machine.frame());
    let Machine { world, watches, meter, keys, .. } = machine;
    let variable = match (through_entity, assignment.base) {
        (None, Base::Register(register)) => {
            let mut whole = std::mem::take(&mut registers[usize::from(register)]);
            let outcome = Descent { change, value, registers, program, meter, keys }.start(&mut whole, path);
            registers[usize::from(register)].overwrite(whole);
            return outcome;
        }
        _ if is_pure => return None,
        (Some((entity, slot, rest)), _) if !watches.is_field_watched(entity, slot) => {
            path = rest;
            world.assigned_field(entity, slot)?
        }
        (Some(_), _) => return None,
        (None, base) => unwatched(world, watches, own, frame, base)?,
    };
    Descent { change, value, registers, program, meter, keys }.start(variable, path)
}

/// `variable.field = value`, or `+=` and its kin on a number.
#[inline(never)]
pub(super) fn assign_field(
    tables: &Tables,
    machine: &mut Machine,
    registers: &mut Window,
    // Rust 1.95 miscompiles these two as one tuple: it adds the padding into the name.
    places: [u8; 2],
    name: NameId,
    operator: Option<Arithmetic>,
    is_last_use: bool,
) -> Option<()> {
    let [of, value] = registers.get_disjoint_mut(places.map(usize::from)).ok()?;
    match of {
        &mut Value::Entity(entity) if !machine.is_pure() => {
            let field = unwatched_field(tables, &mut machine.world, &machine.watches, entity, name)?;
            match (operator, field, value) {
                (None, field, value) => field.store(value, is_last_use),
                (Some(operator), Value::Number(old), Value::Number(new)) => {
                    *old = calculate_if_finite(operator, *old, *new)?
                }
                _ => return None,
            }
            Some(())
        }
        Value::Record(record) => {
            let at = parts::position_of(&tables.program, record.kind, name)?;
            replace(
                &machine.meter,
                Shared::get_mut(record)?.fields.item_and_measure(at)?,
                operator,
                value,
                is_last_use,
            )
        }
        _ => None,
    }
}

/// `variable[key] = value`, or `+=` and its kin on a number, which are most assignments.
#[inline(never)]
pub(super) fn assign_item(
    machine: &mut Machine,
    own: &Own,
    registers: &mut Window,
    assignment: &Assignment,
    [key, value]: [u8; 2],
    is_last_use: bool,
) -> Option<()> {
    let (is_pure, frame) = (machine.is_pure(), machine.frame());
    let Machine { world, watches, meter, keys, .. } = machine;
    let (variable, key, value) = if let Base::Register(variable) = assignment.base {
        let [variable, key, value] =
            registers.get_disjoint_mut([variable.into(), key.into(), usize::from(value)]).ok()?;
        (variable, key, value)
    } else {
        let [key, value] = registers.get_disjoint_mut([key, value].map(usize::from)).ok()?;
        (unwatched(world, watches, own, frame, assignment.base).filter(|_| !is_pure)?, key, value)
    };
    match (variable, &*key) {
        (Value::List(list), Value::Number(index)) => {
            let (item, measure) =
                Shared::get_mut(list)?.item_and_measure(as_whole(*index)?.try_into().ok()?)?;
            replace(meter, (item, measure), assignment.operator, value, is_last_use)
        }
        (Value::Map(map), key) => {
            assign_entry(meter, keys, Shared::get_mut(map)?, key, assignment.operator, value, is_last_use)
        }
        _ => None,
    }
}

#[inline(always)]
fn assign_entry(
    meter: &mut Meter,
    keys: &mut RecentKeys,
    map: &mut Map,
    key: &Value,
    operator: Option<Arithmetic>,
    value: &mut Value,
    is_last_use: bool,
) -> Option<()> {
    let (place, size) = (map.find_if_flat(key)?, if key.is_shared() { size_if_flat(key)? } else { 0 });
    meter.try_allocate(2 + u64::from(size)).then_some(())?;
    match place {
        Ok(at) => replace(meter, map.value_and_measure(at)?, operator, value, is_last_use),
        Err(at) => {
            let mut measure = map.measure();
            measure.include_value(value);
            (operator.is_none() && meter.allows(measure)).then(|| map.add_at(at, key, value, keys))
        }
    }
}

/// The size of a key that has no value inside it.
#[inline(never)]
fn size_if_flat(key: &Value) -> Option<u32> {
    Some(key.measure()).filter(|measure| measure.depth == 0).map(|measure| measure.size)
}

#[inline(always)]
fn replace(
    meter: &Meter,
    (item, measure): (&mut Value, &mut Measure),
    operator: Option<Arithmetic>,
    value: &mut Value,
    is_last_use: bool,
) -> Option<()> {
    match (operator, item, value) {
        (None, Value::Number(old), Value::Number(new)) => *old = *new,
        (Some(operator), Value::Number(old), Value::Number(new)) => {
            *old = calculate_if_finite(operator, *old, *new)?
        }
        (Some(_), ..) => return None,
        (None, item, value) => {
            // A record in place of another like it is the commonest case, and changes no measure.
            let (old, new) = (item.measure(), value.measure());
            if old != new {
                let mut changed = *measure;
                changed.include(new);
                meter.allows(changed).then_some(())?;
                changed.exclude(old);
                *measure = changed;
            }
            item.store(value, is_last_use);
        }
    }
    Some(())
}

/// A variable that may be changed without notifying any watch. Its first assignment takes the general path, which marks
/// it as assigned.
#[inline(always)]
pub(super) fn unwatched<'w>(
    world: &'w mut World,
    watches: &Watches,
    own: &Own,
    frame: FrameId,
    base: Base,
) -> Option<&'w mut Value> {
    match base {
        Base::Own(name) => {
            let slot = own.slots.get(name).filter(|slot| !watches.is_field_watched(own.id, *slot))?;
            world.assigned_field(own.id, slot)
        }
        Base::Local { up: 0, slot } if !world.frames.is_watched(frame) => {
            world.frames.locals_mut(frame).get_mut(usize::from(slot))
        }
        Base::Global(global) if !watches.is_global_watched(global) && world.is_global_assigned(global) => {
            Some(world.global_mut(global))
        }
        _ => None,
    }
}

/// The same for a field of any entity.
#[inline(always)]
pub(super) fn unwatched_field<'w>(
    tables: &Tables,
    world: &'w mut World,
    watches: &Watches,
    entity: Entity,
    name: NameId,
) -> Option<&'w mut Value> {
    let slot = tables.classes.get(entity.class)?.slots.get(name)?;
    (world.is_alive(entity) && !watches.is_field_watched(entity.id, slot)).then_some(())?;
    world.assigned_field(entity.id, slot)
}

/// The last field of an entity that a path goes through, if any, as a slot and the rest of the path.
#[inline(always)]
fn last_entity<'p>(
    machine: &Machine,
    own: &Own,
    registers: &Window,
    assignment: &'p Assignment,
) -> Option<Option<(EntityId, usize, &'p [Access])>> {
    let (tables, mut path, mut last) = (own.tables, &assignment.path[..], None);
    let mut value = match assignment.base {
        Base::Register(register) | Base::Temporary(register) => &registers[usize::from(register)],
        Base::Local { up: 0, slot } => machine.world.frames.locals(machine.frame()).get(usize::from(slot))?,
        Base::Local { .. } => return None,
        Base::Global(global) => machine.world.global(global),
        Base::Own(name) => own.field(machine, name)?,
    };
    while let Some(access) = path.split_off_first() {
        value = match (value, *access) {
            (Value::Entity(entity), Access::Field(name)) => {
                let slot = tables.classes.get(entity.class)?.slots.get(name)?;
                last = Some((entity.id, slot, path));
                machine.world.field_if_alive(*entity, slot)?
            }
            _ if path.is_empty() => break,
            (_, Access::Field(name)) => parts::record_field(&tables.program, value, name)?,
            (_, Access::Index(index)) => parts::item(value, &registers[usize::from(index)])?,
        };
    }
    Some(last)
}

impl Descent<'_> {
    #[inline(always)]
    fn start(&mut self, variable: &mut Value, path: &[Access]) -> Option<()> {
        // At most this much is added, and at most this deep. The exact limits are left to the general path.
        let (added, levels) = (self.value.measure(), u16::try_from(path.len() + 1).ok()?);
        let size = variable.measure().size.saturating_add(added.size).saturating_add(1);
        let is_allowed =
            self.meter.allows(Measure { size, depth: added.depth.saturating_add(levels), ..added });
        is_allowed.then(|| self.descend(variable, path))?
    }

    #[inline(always)]
    fn descend(&mut self, target: &mut Value, path: &[Access]) -> Option<()> {
        let Some((access, rest)) = path.split_first() else { return self.finish(target) };
        let (part, measure) = match (target, *access) {
            (Value::Record(record), Access::Field(name)) => {
                let at = parts::position_of(self.program, record.kind, name)?;
                Shared::make_mut(record).fields.item_and_measure(at)?
            }
            (Value::List(list), Access::Index(index)) => {
                let Value::Number(index) = self.registers[usize::from(index)] else { return None };
                Shared::get_mut(list)?.item_and_measure(as_whole(index)?.try_into().ok()?)?
            }
            (Value::Map(map), Access::Index(key)) => {
                let (map, key) =
                    (Shared::get_mut(map).filter(|map| map.is_flat())?, &self.registers[usize::from(key)]);
                let Measure { size, depth, .. } = key.measure();
                if !self.meter.allows(Measure { size: 0, depth: depth.saturating_add(1), has_goals: false })
                    || !self.meter.try_allocate(2 + u64::from(size))
                {
                    return None;
                }
                match (map.find_if_flat(key)?, self.change, rest) {
                    (Ok(at), ..) => map.value_and_measure(at)?,
                    (Err(at), Change::Put, []) => {
                        map.add_at(at, key, self.value, self.keys);
                        return Some(());
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        match (rest, &*part, &*self.value) {
            // One number in place of another changes no measure.
            ([], Value::Number(_), Value::Number(_)) => self.finish(part),
            ([], ..) => measure.track(part, |part| self.finish(part)),
            _ => measure.track(part, |part| self.descend_further(part, rest)),
        }
    }

    #[inline(never)]
    fn descend_further(&mut self, target: &mut Value, path: &[Access]) -> Option<()> {
        self.descend(target, path)
    }

    #[inline(always)]
    fn finish(&mut self, target: &mut Value) -> Option<()> {
        match (self.change, target, &mut *self.value) {
            (Change::Put, target, value) => target.move_from(value),
            (Change::Calculate(operator), Value::Number(left), Value::Number(right)) => {
                *left = calculate_if_finite(operator, *left, *right)?;
            }
            (Change::Calculate(Arithmetic::Add), Value::Text(text), Value::Text(more)) => {
                let text = Shared::get_mut(text)?;
                self.meter.try_allocate(more.copying_work()).then(|| text.push(more))?
            }
            (Change::Append, target, item) => push(self.meter, target, item)?,
            _ => return None,
        }
        Some(())
    }
}

/// `list += [item]`, for a list in a register.
#[inline(never)]
pub(super) fn append(meter: &mut Meter, registers: &mut Window, list: u8, item: u8) -> Option<()> {
    let [list, item] = registers.get_disjoint_mut([list, item].map(usize::from)).ok()?;
    let mut measure = list.measure();
    measure.include(item.measure());
    meter.allows(measure).then(|| push(meter, list, item))?
}

#[inline(never)]
fn push(meter: &mut Meter, list: &mut Value, item: &mut Value) -> Option<()> {
    let Value::List(list) = list else { return None };
    let list = Shared::get_mut(list).filter(|list| list.is_flat())?;
    meter.try_allocate(APPEND_WORK).then(|| list.push(item.take()))
}

/// Adds to a number in a field of the running agent.
#[inline(always)]
pub(crate) fn count_in_field(tables: &Tables, machine: &mut Machine, name: NameId, by: f64) -> Option<()> {
    let me = machine.me();
    let slot = tables.classes[me.class].slots.get(name)?;
    let is_watched = machine.watches.is_field_watched(me.id, slot);
    // The trace must know which assignment woke a watch.
    if is_watched && machine.tracer.is_on() {
        return None;
    }
    let Value::Number(number) = machine.world.assign_field(me.id, slot) else { return None };
    let sum = Some(*number + by).filter(|sum| sum.is_finite())?;
    if std::mem::replace(number, sum) != sum && is_watched {
        machine.watches.notify_field(me.id, slot);
    }
    Some(())
}
