//! Reading and writing locals, globals and fields. Every read can be watched, and every write notifies its readers.

use super::{Reflect, Vm};
use crate::error::{Fault, Outcome};
use crate::link::Tables;
use crate::value::{Entity, Value, Vector};
use crate::watches::Key;
use hap_ir::{AnnotationId, GlobalId, NameId, Program, RecordId, Slot};

impl Vm<'_> {
    #[inline]
    pub(super) fn local(&mut self, up: u8, slot: Slot) -> Value {
        let machine = &mut *self.machine;
        let frame = machine.world.frames.ancestor(machine.frame(), up);
        if machine.watches.is_evaluating() {
            machine.world.frames.mark_watched(frame);
            machine.watches.note_read(Key::local(frame, slot));
        }
        machine.world.frames.locals(frame)[usize::from(slot)].copy()
    }

    #[inline]
    pub fn set_local(&mut self, up: u8, slot: Slot, value: Value) {
        let machine = &mut *self.machine;
        let frame = machine.world.frames.ancestor(machine.frame(), up);
        machine.world.frames.locals_mut(frame)[usize::from(slot)].set(value);
        // A watch that stores what it has bound must not make itself dirty.
        if machine.world.frames.is_watched(frame) && !machine.watches.is_evaluating() {
            machine.watches.notify(Key::local(frame, slot));
        }
    }

    #[inline]
    pub fn global(&mut self, global: GlobalId) -> Outcome<Value> {
        if self.machine.watches.is_evaluating() && !self.program().globals[global].constant {
            self.machine.watches.note_global_read(global);
        }
        match self.machine.world.global(global) {
            Value::Unset => self.initialize_global(global),
            value => Ok(value.copy()),
        }
    }

    #[inline]
    pub fn set_global(&mut self, global: GlobalId, value: Value) -> Outcome<()> {
        self.machine.allow_effect("change a variable")?;
        let variable = self.machine.world.assign_global(global);
        let must_notify =
            self.machine.watches.is_global_watched(global) && !is_plainly_same(variable, &value);
        variable.set(value);
        if must_notify {
            self.notify_of_assignment(|watches| watches.notify(Key::global(global)));
        }
        Ok(())
    }

    /// A field of an entity, a record, a goal or a production.
    #[inline]
    pub fn field(&mut self, of: &Value, name: NameId) -> Outcome<Value> {
        match of {
            Value::Entity(entity) => self.entity_field(*entity, name),
            Value::Record(record) => {
                Ok(record.fields[position_in(self.program(), record.kind, name)?].copy())
            }
            Value::Goal(_) | Value::Production(_) => self.reflect(Reflect::Field(of, name)),
            Value::Vector(vector) => Vector::axis(self.program().name(name))
                .and_then(|axis| vector.part(axis))
                .map(Value::Number)
                .ok_or_else(|| has_no_fields(self.program(), of, name)),
            _ => Err(has_no_fields(self.program(), of, name)),
        }
    }

    /// An annotation of a goal or a production. Of anything else, the field with its spelling.
    pub(super) fn annotation(&mut self, of: &Value, annotation: AnnotationId) -> Outcome<Value> {
        match of {
            Value::Goal(_) | Value::Production(_) => self.reflect(Reflect::Annotation(of, annotation)),
            _ => self.field(of, self.program().annotations[annotation].field),
        }
    }

    #[inline(always)]
    pub(super) fn entity_field(&mut self, entity: Entity, name: NameId) -> Outcome<Value> {
        let slot = self.slot_in(entity, name)?;
        self.machine.watches.note_field_read(entity.id, slot);
        match &self.machine.world.fields(entity.id)[slot] {
            Value::Unset => self.initialize_field(entity, slot),
            value => Ok(value.copy()),
        }
    }

    #[inline]
    pub fn set_field(&mut self, entity: Entity, name: NameId, value: Value) -> Outcome<()> {
        self.machine.allow_effect("change a field")?;
        let slot = self.slot_in(entity, name)?;
        let field = self.machine.world.assign_field(entity.id, slot);
        let must_notify =
            self.machine.watches.is_field_watched(entity.id, slot) && !is_plainly_same(field, &value);
        field.put(value);
        if must_notify {
            self.notify_of_assignment(|watches| watches.notify_field(entity.id, slot));
        }
        Ok(())
    }

    /// The same, for a value that has not been checked against the limits.
    pub fn set_field_for_host(&mut self, entity: Entity, name: NameId, value: Value) -> Outcome<()> {
        if value.is_shared() {
            self.machine.meter.allow_value(&value)?;
        }
        self.set_field(entity, name, value)
    }

    #[inline(always)]
    pub(super) fn slot_in(&self, entity: Entity, name: NameId) -> Outcome<usize> {
        if !self.machine.world.is_alive(entity) {
            return Err(is_gone(self.tables, entity));
        }
        self.slot_of(entity.class, name)
    }

    #[inline(always)]
    pub fn slot_of(&self, class: hap_ir::ClassId, name: NameId) -> Outcome<usize> {
        self.tables.classes[class].slots.get(name).ok_or_else(|| {
            let class = &self.program().classes[class];
            no_such_field(self.program(), class.name, name, class.fields.iter().map(|field| field.name))
        })
    }

    /// The field of an entity or a record that has this spelling.
    pub(super) fn field_spelt(&self, of: &Value, spelling: &str) -> Option<NameId> {
        let program = self.program();
        let is_it = |name: &NameId| program.name(*name) == spelling;
        match of {
            Value::Entity(entity) => {
                program.classes[entity.class].fields.iter().map(|field| field.name).find(is_it)
            }
            Value::Record(record) => program.records[record.kind].fields.iter().copied().find(is_it),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn require_this(&self, this: Entity) -> Outcome<Entity> {
        if this.id.is_some() { Ok(this) } else { Err(is_gone(self.tables, this)) }
    }
}

#[inline]
pub(super) fn position_in(program: &Program, record: RecordId, name: NameId) -> Outcome<usize> {
    let record = &program.records[record];
    let position = record.fields.iter().position(|field| *field == name);
    position.ok_or_else(|| no_such_field(program, record.name, name, record.fields.iter().copied()))
}

/// Whether a write changes nothing, as far as that is quick to tell.
#[inline]
fn is_plainly_same(old: &Value, new: &Value) -> bool {
    matches!(new, Value::Nil | Value::Bool(_) | Value::Number(_) | Value::Vector(_) | Value::Entity(_))
        && old == new
}

#[cold]
pub(crate) fn is_gone(tables: &Tables, entity: Entity) -> Fault {
    if entity.id.is_some() {
        Fault::new(format!("{} has been destroyed", tables.entity_name(entity)))
            .help("test it with `exists` first")
    } else {
        Fault::new("there is no `self` here, as this code runs for no agent")
            .help("name the agent, as in `Melvin.mood`")
    }
}

#[cold]
fn no_such_field(
    program: &Program,
    owner: NameId,
    name: NameId,
    fields: impl Iterator<Item = NameId>,
) -> Fault {
    let fault = Fault::new(format!("{} has no field `{}`", program.name(owner), program.name(name)));
    let public: Vec<&str> =
        fields.map(|field| program.name(field)).filter(|field| !field.starts_with('_')).collect();
    match public.len() {
        1..=12 => fault.help(format!("it has: {}", public.join(", "))),
        _ => fault.help("test what it is with `is` first"),
    }
}

#[cold]
pub(crate) fn has_no_fields(program: &Program, of: &Value, name: NameId) -> Fault {
    let name = program.name(name);
    let fault = Fault::new(format!("{} has no field `{name}`", of.a_kind()));
    match of {
        Value::Nil => fault.help("test for `nil` first, or bind the value with `let` in a condition"),
        Value::Vector(vector) if vector.dimensions() == 2 => fault.help("this one has: x, y"),
        Value::Vector(_) => fault.help("it has: x, y, z"),
        Value::Map(_) => fault.help(format!("look a key up with `[\"{name}\"]`")),
        _ => fault,
    }
}
