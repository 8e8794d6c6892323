//! Reading entities: who there is, what each holds, and whose turn it is.

use super::symbols::in_order;
use super::{Loaded, Reader, brief, count, finite, get, require, streams};
use crate::forest::Letter;
use crate::limits::Limits;
use crate::random::Stream;
use crate::save::LoadError;
use crate::save::catalogue::Declared;
use crate::save::format::{self, Standing};
use crate::value::{Entity, Value};
use hap_ir::ClassId;
use rustc_hash::{FxHashMap, FxHashSet};

/// What it costs to make room for a field that the save does not have.
const FIELD_WORK: usize = 8;

impl Reader<'_> {
    /// Makes the script's cast and the save's created entities, all without values or forests.
    pub(super) fn add_entities(&mut self) -> Loaded {
        let (program, save) = (self.program, self.save);
        if save.entities.len()
            > self.run.state.limits().entities.max(Limits::default().entities) + program.cast.len()
        {
            return Err(LoadError::TooLarge("entities"));
        }
        let cast: FxHashMap<ClassId, Entity> =
            program.cast.iter().map(|class| (*class, self.run.add_entity(*class, 0))).collect();
        let mut destroyed = FxHashSet::default();
        for (saved, class) in save.symbols.classes.iter().zip(&self.symbols.classes) {
            let Some(class) = *class else { continue };
            self.run.state.roster.set_created(class, saved.created);
            destroyed.extend(saved.is_declared.then_some(class));
        }
        for saved in &save.entities {
            let described = get(&save.symbols.classes, saved.class)?;
            let Some(class) = self.symbols.classes[saved.class as usize] else {
                let name = self.spelling(described.name);
                let message = match described.is_declared {
                    true => format!("`{name}` is gone"),
                    false => format!("the trait `{name}` is gone, and its entities with it"),
                };
                self.dropped(None, message);
                self.entities.push(None);
                continue;
            };
            let entity = if described.is_declared {
                require(destroyed.remove(&class), "it has an entity twice")?;
                cast[&class]
            } else {
                require((1..=described.created).contains(&saved.number), "an entity has the wrong number")?;
                let class_of = &program.classes[class];
                let added = class_of.fields.len().saturating_sub(saved.fields.len());
                self.budget.spend(FIELD_WORK * (added + class_of.triggers.len() + class_of.roots.len()))?;
                let entity = self.run.add_entity(class, saved.number);
                require(
                    self.created.insert((class, saved.number), entity).is_none(),
                    "it has an entity twice",
                )?;
                entity
            };
            self.entities.push(Some(entity));
        }
        for class in program.cast.iter().filter(|class| destroyed.contains(class)) {
            self.run.destroy_now(cast[class]);
        }
        Ok(())
    }

    pub(super) fn fill_entities(&mut self) -> Loaded {
        let save = self.save;
        let mut slots_by_class = Vec::new();
        for (saved, class) in save.symbols.classes.iter().zip(&self.symbols.classes) {
            let own = class.iter().flat_map(|class| self.program.classes[*class].fields.iter().enumerate());
            let names = saved.fields.iter().map(|name| self.symbols.name(*name));
            slots_by_class.push(in_order(names, own.map(|(slot, field)| (field.name, slot)))?);
        }
        for (index, saved) in save.entities.iter().enumerate() {
            let Some(entity) = self.entities[index] else { continue };
            let (class, slots) =
                (&save.symbols.classes[saved.class as usize], &slots_by_class[saved.class as usize]);
            require(saved.fields.len() == slots.len(), "an entity does not fit its class")?;
            for ((value, slot), name) in saved.fields.iter().zip(slots).zip(&class.fields) {
                let Some(slot) = *slot else {
                    let (owner, field) = (self.spelling(class.name), self.spelling(*name));
                    self.dropped(None, format!("the field `{field}` of `{owner}` is gone"));
                    continue;
                };
                self.run.state.entities[entity.id].fields[slot] =
                    self.variable(*value, self.starting.field(entity, slot))?;
                if self.run.linked.classes[entity.class].turn_order_slot == Some(slot) {
                    self.run.state.roster.set_turn_order(entity.id, finite(saved.turn_order)?);
                }
            }
            let due = saved.libraries_due.iter().filter_map(|name| self.library(name));
            let due = due.fold(0, |bits, library| bits | 1 << library);
            let data = &mut self.run.state.entities[entity.id];
            (data.stream, data.libraries_due) = (saved.stream.map(Stream), due);
            if let Some(extras) = &saved.extras {
                self.fill_extras(entity, extras)?;
            }
        }
        Ok(())
    }

    fn library(&self, name: &str) -> Option<usize> {
        self.run.linked.libraries.iter().position(|library| library.name == name)
    }

    fn fill_extras(&mut self, entity: Entity, saved: &format::Extras) -> Loaded {
        for (name, value) in &saved.natives {
            let restorer = |index: usize| Some((index, self.run.linked.libraries[index].restore?));
            let Some((index, restore)) = self.library(name).and_then(restorer) else {
                self.dropped(Some(entity), format!("the library `{}` is gone", brief(name)));
                continue;
            };
            let value = self.value(*value)?;
            self.budget.spend(value.measure().size as usize)?;
            let native =
                restore(&value).map_err(|_| LoadError::Damaged("a library cannot read its state"))?;
            let natives = &mut self.run.state.entities[entity.id].rare().natives;
            natives.resize_with(natives.len().max(index + 1), || None);
            natives[index] = Some(native);
        }
        let mut spent = Vec::new();
        for trigger in &saved.spent {
            if let Some(Declared::Trigger(id)) = self.symbols.declared(*trigger)? {
                spent.push(id);
            }
        }
        spent.sort();
        spent.dedup();
        self.run.state.entities[entity.id].rare().streams = streams(&saved.streams);
        self.run.state.entities[entity.id].rare().spent = spent;
        if !self.run.state.entities[entity.id].takes_turns() {
            return Ok(());
        }
        let (unread, history) = (self.letters(&saved.unread)?, self.letters(&saved.history)?);
        let rare = self.run.state.entities[entity.id].rare();
        (rare.mailbox.unread, rare.mailbox.history) = (unread.into(), history.into());
        (rare.mailbox.forgotten, rare.interrupted) = (count(saved.forgotten)?, saved.interrupted);
        Ok(())
    }

    /// Those whose events the script still has, with all that they tell of.
    fn letters(&mut self, saved: &[(format::Value, format::Cause)]) -> Loaded<Vec<Letter>> {
        let mut letters = Vec::new();
        for &(event, cause) in saved {
            if let Value::Record(record) = self.value(event)?
                && !self.holds_gone(event)
            {
                letters.push(Letter { event: record, cause });
            }
        }
        Ok(letters)
    }

    /// Gives the agents their order, and finds how far a paused tick has come in it.
    pub(super) fn rank_agents(&mut self) {
        let standings = self.save.entities.iter().zip(&self.entities);
        let standings: FxHashMap<Entity, Standing> =
            standings.filter_map(|(saved, entity)| Some((*entity.as_ref()?, saved.standing))).collect();
        // An agent that the script has gained takes its place among those declared.
        let is_new = |agent: &Entity| agent.number != 0 && standings.get(agent) == Some(&Standing::Newcomer);
        let state = &mut *self.run.state;
        let (newcomers, to_rank) = std::mem::take(&mut state.roster.newcomers).into_iter().partition(is_new);
        state.roster.newcomers = to_rank;
        state.update_roster();
        state.roster.newcomers = newcomers;
        let has_moved = |agent: &_| standings.get(&state.entities[*agent].entity) == Some(&Standing::Moved);
        let next = state.roster.order.iter().rposition(has_moved).map_or(0, |last| last + 1);
        state.turn = self.save.pause.as_ref().map(|_| next);
    }
}
