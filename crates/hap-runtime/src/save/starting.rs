//! The starting values that the script alone decides.
//!
//! A save leaves out each value that play has not touched, and a load works it out again from the new script. That is
//! how an edit to a starting value reaches an old save. Saving and loading must therefore work these values out in
//! just the same way, so both use this module.

use crate::host::NoHost;
use crate::link::Tables;
use crate::state::{Executable, Options, State};
use crate::tree::Tree;
use crate::value::{Entity, EntityId, Shared, Value};
use hap_ir::{ClassId, GlobalId};
use hap_save::text::Digest;
use rustc_hash::FxHashMap;
use std::sync::PoisonError;

/// A second story, which never begins, and in which nothing may be changed or drawn at random. A value that cannot be
/// worked out there is `Unset`.
pub struct Starting<'l> {
    tables: &'l Tables,
    state: State,
    /// Where each created entity of the real story is kept in this one.
    created: FxHashMap<Entity, EntityId>,
}

impl<'l> Starting<'l> {
    pub fn new(executable: &'l Executable, options: &Options) -> Self {
        let is_alike = |it: &State| {
            (it.options.limits, it.options.reference_mode) == (options.limits, options.reference_mode)
        };
        let mut kept = executable.starting.lock().unwrap_or_else(PoisonError::into_inner);
        let state = kept.take().filter(is_alike).unwrap_or_else(|| work_out(executable, options));
        Self { tables: &executable.tables, state: kept.insert(state).clone(), created: FxHashMap::default() }
    }

    /// Creates an entity again, with the values that `create` was given. Call it for each created entity, oldest
    /// first. They then get the same ids as in a story that is being loaded, so values can be copied to that.
    pub fn add_created(&mut self, entity: Entity, given: impl IntoIterator<Item = (usize, Value)>) {
        let mut host = NoHost;
        let mut tree = self.state.tree(self.tables, &mut host);
        let copy = tree.add_entity(entity.class, entity.number);
        for (slot, mut value) in given {
            if let Value::Entity(other) = &mut value {
                other.id = self.created.get(other).copied().unwrap_or(other.id);
            }
            tree.machine.world.fields_mut(copy.id)[slot] = value;
        }
        tree.machine.meter.refuel();
        start_fields(&mut tree, copy);
        self.created.insert(entity, copy.id);
    }

    pub fn global(&self, id: GlobalId) -> &Value {
        self.state.machine.world.global(id)
    }

    pub fn fields(&self, entity: Entity) -> &[Value] {
        let id = if entity.number == 0 { entity.id } else { self.created[&entity] };
        self.state.machine.world.fields(id)
    }
}

fn work_out(executable: &Executable, options: &Options) -> State {
    let (mut state, mut host) = (State::new(executable, options.clone()), NoHost);
    let tables = &executable.tables;
    state.machine.tracer.trace_all(false);
    let mut tree = state.tree(tables, &mut host);
    tree.machine.meter.refuel();
    let cast: Vec<Entity> = tables.program.cast.iter().map(|class| tree.add_entity(*class, 0)).collect();
    tree.purely(|tree| tables.program.globals.iter().for_each(|(id, _)| _ = tree.vm().global(id)));
    cast.into_iter().for_each(|entity| start_fields(&mut tree, entity));
    state
}

fn start_fields(tree: &mut Tree, entity: Entity) {
    for slot in 0..tree.machine.world.fields(entity.id).len() {
        if matches!(tree.machine.world.fields(entity.id)[slot], Value::Unset) {
            _ = tree.purely(|tree| tree.vm().initialize_field(entity, slot));
        }
    }
}

/// Digests starting values, so that a load can tell which have been edited. No name goes into a digest, so a rename
/// changes none. The method is part of the save format.
pub struct ValueDigests {
    /// Each class's index in the save.
    classes: FxHashMap<ClassId, u32>,
    /// By address, the lists and maps that have been digested. A whole crowd may share one.
    known: FxHashMap<usize, u32>,
}

impl ValueDigests {
    pub fn new(classes: FxHashMap<ClassId, u32>) -> Self {
        Self { classes, known: FxHashMap::default() }
    }

    /// The value must outlive these digests, as those of a [`Starting`] do.
    pub fn of(&mut self, value: &Value) -> u16 {
        self.full(value) as u16
    }

    fn full(&mut self, value: &Value) -> u32 {
        let tagged = |tag: u8, number: u64| Digest::EMPTY.bytes(&[tag]).bytes(&number.to_le_bytes()).mixed();
        match value {
            Value::Nil => tagged(0, 0),
            Value::Unset => tagged(1, 0),
            Value::Bool(truth) => tagged(2, u64::from(*truth)),
            Value::Number(number) => tagged(3, number.to_bits()),
            Value::Vector(vector) => {
                let parts = vector.as_f32s().iter();
                parts.fold(Digest::EMPTY.bytes(&[7]), |all, part| all.bytes(&part.to_le_bytes())).mixed()
            }
            Value::Text(text) => Digest::EMPTY.word(text).mixed(),
            Value::Entity(entity) => {
                let class = self.classes.get(&entity.class).copied().unwrap_or(u32::MAX);
                tagged(4, u64::from(class) << 32 | u64::from(entity.number))
            }
            Value::List(list) => self.sequence(list, list.iter()),
            Value::Map(map) => self.sequence(map, map.iter().flat_map(|(key, value)| [key, value])),
            // A sum, because reordering a record's fields is no change.
            Value::Record(record) => {
                tagged(5, record.fields.iter().map(|field| u64::from(self.full(field))).sum())
            }
            // Code follows the new script in any case.
            _ => tagged(6, 0),
        }
    }

    fn sequence<'v, T>(&mut self, held: &Shared<T>, items: impl Iterator<Item = &'v Value>) -> u32 {
        let address = Shared::as_ptr(held).addr();
        if let Some(known) = self.known.get(&address) {
            return *known;
        }
        let digest = items.fold(Digest::EMPTY, |all, item| all.bytes(&self.full(item).to_le_bytes())).mixed();
        self.known.insert(address, digest);
        digest
    }
}

/// Whether no script could tell them apart. Equal maps can still differ in order, and equal zeros in sign.
pub fn are_identical(a: &Value, b: &Value) -> bool {
    let all =
        |a: &[Value], b: &[Value]| a.len() == b.len() && a.iter().zip(b).all(|(a, b)| are_identical(a, b));
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        (Value::List(a), Value::List(b)) => Shared::ptr_eq(a, b) || all(a, b),
        (Value::Record(a), Value::Record(b)) => a.kind == b.kind && all(&a.fields, &b.fields),
        (Value::Closure(a), Value::Closure(b)) => {
            (a.function, a.this) == (b.function, b.this) && all(&a.captures, &b.captures)
        }
        (Value::Map(a), Value::Map(b)) => {
            let mut pairs = a.iter().zip(b.iter());
            a.len() == b.len() && pairs.all(|(a, b)| are_identical(a.0, b.0) && are_identical(a.1, b.1))
        }
        _ => a == b,
    }
}
