//! Making entities and working out starting values.

use super::Vm;
use super::natives::Context;
use crate::error::{Fault, Outcome};
use crate::value::{Entity, EntityId, Value};
use crate::watches::Key;
use crate::world::FrameId;
use hap_ir::{ClassId, Expr, GlobalId, Id, NameId};

impl Vm<'_> {
    /// An entity with no starting values yet.
    pub fn add_entity(&mut self, class: ClassId, number: u32) -> Entity {
        let entity = self.machine.world.add_entity(self.tables, class, number);
        self.machine.watches.add_entity(entity.id);
        self.notify_every(class);
        entity
    }

    /// Takes an entity out of the world, and wakes whatever has read anything of it.
    pub fn remove_entity(&mut self, entity: Entity) {
        let (machine, id) = (&mut *self.machine, entity.id);
        (0..machine.world.fields(id).len()).for_each(|slot| machine.watches.notify_field(id, slot));
        (0..machine.libraries().len())
            .for_each(|library| machine.watches.notify(Key::native(id, library as u8)));
        machine.watches.notify(Key::existence(id));
        machine.world.remove_entity(self.tables, entity);
        self.notify_every(entity.class);
    }

    fn notify_every(&mut self, class: ClassId) {
        self.tables.classes[class]
            .traits
            .iter()
            .for_each(|had| self.machine.watches.notify(Key::every(*had)));
    }

    /// Works out every field that has no value yet, and from them the entity's position in the order of turns.
    pub fn initialize_fields(&mut self, entity: Entity) -> Outcome<()> {
        for slot in 0..self.machine.world.fields(entity.id).len() {
            if matches!(self.machine.world.fields(entity.id)[slot], Value::Unset) {
                self.initialize_field(entity, slot)?;
            }
        }
        let Some(slot) = self.tables.classes[entity.class].turn_order_slot else { return Ok(()) };
        let order = self.machine.world.fields(entity.id)[slot].as_number("`turn_order`");
        let order = order.map_err(|fault| fault.at(self.program().classes[entity.class].span))?;
        self.machine.world.roster.set_turn_order(entity.id, order);
        Ok(())
    }

    #[cold]
    pub fn initialize_field(&mut self, entity: Entity, slot: usize) -> Outcome<Value> {
        let field = &self.program().classes[entity.class].fields[slot];
        let value =
            self.starting_value(entity.id, slot, field.name, field.initial).map_err(|mut fault| {
                fault.0.agent.get_or_insert_with(|| self.tables.entity_name(entity));
                // A created entity has its `create` among the calls.
                if entity.number == 0 {
                    fault.called_at(self.program().classes[entity.class].span)
                } else {
                    fault
                }
            })?;
        self.machine.world.fields_mut(entity.id)[slot] = value.clone();
        Ok(value)
    }

    #[cold]
    pub(super) fn initialize_global(&mut self, global: GlobalId) -> Outcome<Value> {
        let declared = &self.program().globals[global];
        let value = self.starting_value(EntityId::NONE, global.index(), declared.name, declared.initial)?;
        *self.machine.world.global_mut(global) = value.clone();
        Ok(value)
    }

    fn starting_value(
        &mut self,
        owner: EntityId,
        slot: usize,
        name: NameId,
        initial: Expr,
    ) -> Outcome<Value> {
        if self.machine.initializing.contains(&(owner, slot)) {
            let name = self.program().name(name);
            return Err(Fault::new(format!("the starting value of `{name}` depends on itself"))
                .help("give it a plain starting value, and set it in a goal"));
        }
        self.machine.initializing.push((owner, slot));
        let (agent, frame) = (self.machine.set_agent(owner), self.machine.set_frame(FrameId::NONE));
        let value = self.evaluate(initial);
        self.machine.set_agent(agent);
        self.machine.set_frame(frame);
        self.machine.initializing.pop();
        // A forged program could give `Unset`, which would be worked out again for ever.
        value.map(|value| if value.is_nil() { Value::Nil } else { value })
    }

    /// Runs a library's `start_turn` for the running agent, and says whether it is to run again.
    pub fn start_library_turn(&mut self, library: u8) -> Outcome<bool> {
        let Some(start_turn) = self.machine.libraries()[usize::from(library)].start_turn else {
            return Ok(false);
        };
        let this = self.machine.me();
        start_turn(&mut Context::new(self, this, library))
    }
}
