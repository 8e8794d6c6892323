//! Finding an entity by its name, which is how a host in another language holds one.

use super::World;
use crate::arena::ArenaId;
use crate::error::{Fault, Outcome};
use crate::link::Tables;
use crate::value::{Entity, EntityId, List, Record, Shared, Value};
use hap_ir::ClassId;

impl Entity {
    /// An entity that equals the real one, but is not found alive unless it is declared.
    pub(crate) fn identified_by(tables: &Tables, class: ClassId, number: u32) -> Self {
        let id = tables.classes[class].declared.to_option().unwrap_or(EntityId::new(0, 0));
        Self { id, class, number }
    }
}

impl World {
    /// The entity that equals this one, alive or destroyed. `None` if there has never been one.
    pub fn find_entity(&self, entity: Entity) -> Option<Entity> {
        if entity.number == 0 || self.is_alive(entity) {
            return Some(entity);
        }
        let living = self.living.get_or_init(|| self.entities().collect());
        living.get(&entity).copied().or((entity.number <= self.created(entity.class)).then_some(entity))
    }

    /// The same for each entity in a value.
    pub fn find_entities_in(&self, tables: &Tables, value: Value) -> Outcome<Value> {
        let find = |part: &Value| self.find_entities_in(tables, part.clone());
        let find_all = |parts: &[Value]| parts.iter().map(find).collect::<Outcome<Vec<_>>>().map(List::new);
        Ok(match &value {
            Value::Entity(entity) => Value::Entity(self.find_entity(*entity).ok_or_else(|| {
                Fault::new(format!(
                    "this story has no agent or thing called `{}`",
                    tables.entity_name(*entity)
                ))
            })?),
            _ if !self.has_entity_to_find(&value) => value,
            Value::List(list) => Value::List(Shared::new(find_all(list)?)),
            Value::Record(record) => {
                Value::Record(Shared::new(Record { kind: record.kind, fields: find_all(&record.fields)? }))
            }
            Value::Map(map) => Value::map(
                map.iter().map(|(key, item)| Ok((find(key)?, find(item)?))).collect::<Outcome<Vec<_>>>()?,
            ),
            _ => value,
        })
    }

    fn has_entity_to_find(&self, value: &Value) -> bool {
        match value {
            Value::Entity(entity) => entity.number != 0 && !self.is_alive(*entity),
            Value::List(list) => list.iter().any(|item| self.has_entity_to_find(item)),
            Value::Record(record) => record.fields.iter().any(|field| self.has_entity_to_find(field)),
            Value::Map(map) => map.keys().chain(map.values()).any(|item| self.has_entity_to_find(item)),
            _ => false,
        }
    }
}
