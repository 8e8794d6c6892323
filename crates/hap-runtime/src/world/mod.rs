//! The story's data: agents and things with their fields, globals, frames, random streams and the tick.
//!
//! This part only stores. It runs no code and notifies no watch; the virtual machine does both.

mod assigned;
mod frames;
mod members;
mod names;
mod native_states;
mod random;
mod roster;
mod senses;

pub(crate) use assigned::GivenFields;
pub(crate) use frames::{FrameId, Frames};
pub(crate) use members::{Choices, Found, Members};
pub use native_states::NativeState;
pub(crate) use random::{Stream, Streams};
pub(crate) use roster::Roster;
pub(crate) use senses::{Answer, Question, Senses, Source};

use crate::arena::Arena;
use crate::error::{Fault, Outcome};
use crate::link::Tables;
use crate::value::{Entity, EntityId, HEADER_BYTES, HeapVisitor, List, Shared, Value};
use hap_ir::{ClassId, ClassKind, GlobalId, Id, NameId};
use native_states::NativeStates;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::OnceLock;

#[derive(Clone, Default)]
pub(crate) struct World {
    pub frames: Frames,
    pub roster: Roster,
    pub members: Members,
    pub given: GivenFields,
    pub senses: Senses,
    pub native_states: NativeStates,
    seed: u64,
    tick: u64,
    globals: Vec<Value>,
    /// Whether play has assigned each global.
    assigned_globals: Vec<bool>,
    /// The random streams of code that runs for no entity.
    streams: Streams,
    entities: Arena<EntityId, EntityData>,
    /// The fields of all entities. Those of one lie together.
    fields: Vec<Value>,
    /// Every entity, as declared and then as created. Destroyed ones are swept out now and then.
    by_age: Vec<Entity>,
    /// The live entities, once one has been looked for by its name.
    living: OnceLock<FxHashSet<Entity>>,
    classes: Vec<ClassData>,
    /// Entities that `destroy` was called on. They go when the running code ends.
    doomed: Vec<Entity>,
}

#[derive(Clone)]
struct EntityData {
    /// `NOBODY` once it is destroyed.
    entity: Entity,
    /// A bit for each library whose `start_turn` is to run.
    libraries_due: u16,
    /// A bit for each of the first fields, set once play has assigned it.
    assigned: u32,
    /// Where its fields start.
    first_field: u32,
    /// Its unnamed random stream, which is started when it is first drawn from. An `Option` would take more room.
    stream: Stream,
    has_stream: bool,
    extras: Option<Box<Extras>>,
}

/// What most members of a crowd never need, kept apart so that they stay small.
#[derive(Clone, Default)]
struct Extras {
    streams: Streams,
    /// Whether play has assigned each of the fields that [`EntityData`] has no bit for.
    assigned: Vec<bool>,
}

#[derive(Clone, Default)]
struct ClassData {
    created: u32,
    field_count: usize,
    /// Where the fields of its destroyed entities started.
    vacant_fields: Vec<u32>,
    /// The class's own entities, if it listens for any event. Destroyed ones are swept out now and then.
    listeners: Vec<Entity>,
    /// The value of `every`, once it has been asked for.
    every: Option<Shared<List>>,
}

impl World {
    pub fn new(tables: &Tables, seed: u64) -> Self {
        Self {
            seed,
            globals: vec![Value::Unset; tables.program.globals.len()],
            assigned_globals: vec![false; tables.program.globals.len()],
            classes: tables
                .program
                .classes
                .values()
                .map(|class| ClassData { field_count: class.fields.len(), ..ClassData::default() })
                .collect(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn tick(&self) -> u64 {
        self.tick
    }

    pub fn set_tick(&mut self, tick: u64) {
        self.tick = tick;
    }

    #[inline(always)]
    pub fn global(&self, global: GlobalId) -> &Value {
        &self.globals[global.index()]
    }

    /// A global that play is about to assign.
    #[inline(always)]
    pub fn assign_global(&mut self, global: GlobalId) -> &mut Value {
        self.assigned_globals[global.index()] = true;
        self.global_mut(global)
    }

    #[inline]
    pub fn is_global_assigned(&self, global: GlobalId) -> bool {
        self.assigned_globals[global.index()]
    }

    /// The same, for a change that is no assignment, such as setting its starting value.
    #[inline(always)]
    pub fn global_mut(&mut self, global: GlobalId) -> &mut Value {
        &mut self.globals[global.index()]
    }

    // Entities.

    /// The number for the next entity of a trait.
    pub fn count_created(&mut self, class: ClassId) -> Outcome<u32> {
        let created = &mut self.classes[class.index()].created;
        *created = created
            .checked_add(1)
            .ok_or_else(|| Fault::new("this trait has no more numbers for its entities"))?;
        Ok(*created)
    }

    pub fn created(&self, class: ClassId) -> u32 {
        self.classes[class.index()].created
    }

    pub fn set_created(&mut self, class: ClassId, created: u32) {
        self.classes[class.index()].created = created;
    }

    /// An entity whose fields are all `Unset`.
    pub fn add_entity(&mut self, tables: &Tables, class: ClassId, number: u32) -> Entity {
        let declared = &tables.program.classes[class];
        let first_field = self.classes[class.index()].vacant_fields.pop().unwrap_or_else(|| {
            let first = self.fields.len();
            self.fields.resize(first + declared.fields.len(), Value::Unset);
            u32::try_from(first).expect("fewer fields than fit in any memory")
        });
        let data = EntityData {
            entity: Entity::NOBODY,
            libraries_due: 0,
            assigned: 0,
            first_field,
            stream: Stream(0),
            has_stream: false,
            extras: None,
        };
        let id = self.entities.insert(data);
        let entity = Entity { id, class, number };
        self.entities[id].entity = entity;
        self.by_age.push(entity);
        self.living.get_mut().map(|living| living.insert(entity));
        self.roster.add(id, declared.kind != ClassKind::Thing);
        if !tables.classes[class].hearing.is_empty() {
            self.classes[class.index()].listeners.push(entity);
        }
        for had in &tables.classes[class].traits {
            if let Some(every) = self.classes[had.index()].every.as_mut().map(List::edit) {
                every.insert(every.len(), entity.into());
            }
        }
        entity
    }

    pub fn remove_entity(&mut self, tables: &Tables, entity: Entity) {
        self.roster.remove(entity.id);
        self.given.forget(entity.id);
        self.senses.forget(entity);
        self.living.get_mut().map(|living| living.remove(&entity));
        tables.classes[entity.class].traits.iter().for_each(|had| self.classes[had.index()].every = None);
        self.fields_mut(entity.id).fill(Value::Unset);
        let data = &mut self.entities[entity.id];
        self.classes[entity.class.index()].vacant_fields.push(data.first_field);
        (data.entity, data.extras) = (Entity::NOBODY, None);
        self.entities.release(entity.id);
        self.native_states.forget(entity.id);
    }

    /// Drops destroyed entities from the lists, once they outnumber the living.
    pub fn sweep_destroyed(&mut self) {
        if self.by_age.len() > 2 * self.entities.live_count() + 16 {
            let is_alive = |entity: &Entity| live_data(&self.entities, *entity).is_some();
            self.by_age.retain(is_alive);
            self.classes.iter_mut().for_each(|class| class.listeners.retain(is_alive));
        }
    }

    pub fn doom(&mut self, entity: Entity) {
        self.doomed.push(entity);
    }

    #[inline]
    pub fn doomed(&self) -> &[Entity] {
        &self.doomed
    }

    pub fn take_doomed(&mut self) -> Vec<Entity> {
        std::mem::take(&mut self.doomed)
    }

    #[inline(always)]
    pub fn is_alive(&self, entity: Entity) -> bool {
        live_data(&self.entities, entity).is_some()
    }

    /// `NOBODY` for `NONE`.
    #[inline(always)]
    pub fn entity(&self, id: EntityId) -> Entity {
        let Some(data) = self.entities.get(id) else {
            std::hint::cold_path();
            return Entity::NOBODY;
        };
        data.entity
    }

    pub fn entity_count(&self) -> usize {
        self.entities.live_count()
    }

    /// The live entities, as declared and then as created.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.by_age.iter().copied().filter(|entity| self.is_alive(*entity))
    }

    /// See [`Senses::sweep_set`].
    pub fn sweep_set_senses(&mut self, asker: Option<Entity>) -> Vec<NameId> {
        self.senses.sweep_set(asker, |entity| live_data(&self.entities, entity).is_none())
    }

    pub fn every(&mut self, tables: &Tables, of: ClassId) -> Value {
        let list = self.classes[of.index()].every.take().unwrap_or_else(|| {
            let having = self.entities().filter(|entity| tables.classes[entity.class].traits.contains(&of));
            Shared::new(List::new(having.map(Value::Entity).collect()))
        });
        self.classes[of.index()].every = Some(list.clone());
        Value::List(list)
    }

    /// Some may have been destroyed.
    pub fn listeners(&self, class: ClassId) -> &[Entity] {
        &self.classes[class.index()].listeners
    }

    #[inline(always)]
    pub fn fields(&self, entity: EntityId) -> &[Value] {
        &self.fields[self.field_range(&self.entities[entity])]
    }

    #[inline(always)]
    fn field_range(&self, data: &EntityData) -> Range<usize> {
        let first = data.first_field as usize;
        first..first + self.classes.get(data.entity.class.index()).map_or(0, |class| class.field_count)
    }

    /// Where the fields of a live entity start, for [`field_at`](Self::field_at).
    #[inline(always)]
    pub fn first_field(&self, entity: Entity) -> Option<usize> {
        live_data(&self.entities, entity).map(|data| data.first_field as usize)
    }

    /// The index is that of an entity's first field, plus a slot of its class.
    #[inline(always)]
    pub fn field_at(&self, index: usize) -> Option<&Value> {
        self.fields.get(index)
    }

    #[inline(always)]
    pub fn field_if_alive(&self, entity: Entity, slot: usize) -> Option<&Value> {
        self.field_at(self.first_field(entity)? + slot)
    }

    /// A field to change, if play has assigned it before.
    #[inline(always)]
    pub fn assigned_field(&mut self, entity: EntityId, slot: usize) -> Option<&mut Value> {
        let data = &self.entities[entity];
        data.is_assigned(slot).then_some(())?;
        self.fields.get_mut(data.first_field as usize + slot)
    }

    /// A field that play is about to assign.
    #[inline(always)]
    pub fn assign_field(&mut self, entity: EntityId, slot: usize) -> &mut Value {
        let data = &mut self.entities[entity];
        data.mark_assigned(slot);
        &mut self.fields[data.first_field as usize + slot]
    }

    #[inline]
    pub fn is_field_assigned(&self, entity: EntityId, slot: usize) -> bool {
        self.entities[entity].is_assigned(slot)
    }

    /// The fields, for a change that is no assignment, such as setting a starting value.
    #[inline(always)]
    pub fn fields_mut(&mut self, entity: EntityId) -> &mut [Value] {
        let range = self.field_range(&self.entities[entity]);
        &mut self.fields[range]
    }

    // Libraries.

    /// A bit for each library whose `start_turn` is to run in the entity's next turn.
    #[inline]
    pub fn libraries_due(&self, entity: EntityId) -> u16 {
        self.entities[entity].libraries_due
    }

    pub fn set_libraries_due(&mut self, entity: EntityId, due: u16) {
        self.entities[entity].libraries_due = due;
    }

    // Chance.

    /// Draws from an entity's unnamed stream or from a named one. `NONE` stands for the story itself.
    pub fn draw(&mut self, tables: &Tables, owner: EntityId, name: Option<&str>) -> f64 {
        let (seed, entity) = (self.seed, self.entity(owner));
        let start = || {
            let owner = if owner.is_some() { tables.entity_name(entity) } else { String::new() };
            Stream::named(seed, &name.map_or_else(|| owner.clone(), |name| format!("{owner}/{name}")))
        };
        if owner.is_some() && name.is_none() {
            let data = &mut self.entities[owner];
            if !std::mem::replace(&mut data.has_stream, true) {
                data.stream = start();
            }
            return data.stream.draw();
        }
        let (streams, name) = (self.streams_mut(owner), name.unwrap_or(""));
        match streams.get_mut(name) {
            Some(stream) => stream.draw(),
            None => streams.entry(name.into()).or_insert_with(start).draw(),
        }
    }

    pub fn stream(&self, entity: EntityId) -> Option<Stream> {
        self.entities[entity].has_stream.then_some(self.entities[entity].stream)
    }

    pub fn set_stream(&mut self, entity: EntityId, stream: Option<Stream>) {
        let data = &mut self.entities[entity];
        (data.stream, data.has_stream) = (stream.unwrap_or(Stream(0)), stream.is_some());
    }

    /// An entity's named streams, or for `NONE` the story's.
    pub fn streams(&self, owner: EntityId) -> Option<&Streams> {
        self.entities.get(owner).map_or(Some(&self.streams), |data| Some(&data.extras.as_ref()?.streams))
    }

    pub fn streams_mut(&mut self, owner: EntityId) -> &mut Streams {
        match owner.to_option() {
            Some(owner) => &mut self.entities[owner].extras.get_or_insert_default().streams,
            None => &mut self.streams,
        }
    }

    /// Visits everything but the globals, of which the caller may want to leave some out.
    pub fn visit_heap(&self, visitor: &mut HeapVisitor) {
        let visit_streams = |streams: &Streams, visitor: &mut HeapVisitor| {
            streams.keys().for_each(|name| visitor.add_bytes(HEADER_BYTES + name.len()));
        };
        visit_streams(&self.streams, visitor);
        self.frames.visit_heap(visitor);
        self.given.visit_heap(visitor);
        self.senses.visit_heap(visitor);
        for entity in self.entities.slots() {
            visitor.add_values(&self.fields[self.field_range(entity)]);
            entity.extras.iter().for_each(|extras| visit_streams(&extras.streams, visitor));
        }
        self.native_states.visit_heap(visitor);
    }

    pub fn globals(&self) -> &[Value] {
        &self.globals
    }
}

#[inline(always)]
fn live_data(entities: &Arena<EntityId, EntityData>, entity: Entity) -> Option<&EntityData> {
    entities.occupant(entity.id).map(|(_, data)| data).filter(|data| data.entity == entity)
}
