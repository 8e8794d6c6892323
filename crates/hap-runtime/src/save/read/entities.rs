//! Reading entities: who there is, what each holds, and whose turn it is.

use super::report::brief;
use super::{Reader, count, streams};
use crate::limits::Limits;
use crate::tree::Letter;
use crate::value::{Entity, Value};
use crate::world::Stream;
use hap_ir::ClassId;
use hap_save::LoadError;
use hap_save::catalogue::Declared;
use hap_save::format::{self, Turn};
use hap_save::{Loaded, get, require};
use rustc_hash::{FxHashMap, FxHashSet};

/// What it costs to make room for a field that the save does not have.
const FIELD_WORK: usize = 8;

impl Reader<'_> {
    /// Makes the script's cast and the save's created entities, all without values or forests.
    pub(super) fn add_entities(&mut self) -> Loaded {
        let (program, save) = (self.program, self.save);
        if save.entities.len()
            > self.tree.machine.meter.limits().entities.max(Limits::default().entities) + program.cast.len()
        {
            return Err(LoadError::TooLarge("entities"));
        }
        let cast: FxHashMap<ClassId, Entity> =
            program.cast.iter().map(|class| (*class, self.tree.add_entity(*class, 0))).collect();
        let mut destroyed = FxHashSet::default();
        for (saved, class) in save.symbols.classes.iter().zip(&self.symbols.classes) {
            let Some(class) = *class else { continue };
            self.tree.machine.world.set_created(class, saved.created);
            destroyed.extend(saved.is_declared.then_some(class));
        }
        for class in program.cast.iter().filter(|class| !destroyed.contains(class)) {
            let class = &program.classes[*class];
            self.report.started(None, format!("`{}` is new", program.name(class.name)), class.span);
        }
        for saved in &save.entities {
            let described = get(&save.symbols.classes, saved.class)?;
            let Some(class) = self.symbols.classes[saved.class as usize] else {
                let name = self.spelling(described.name);
                let message = match described.is_declared {
                    true => format!("`{name}` is gone"),
                    false => format!("the trait `{name}` is gone, and its entities with it"),
                };
                self.report.dropped(None, message);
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
                let entity = self.tree.add_entity(class, saved.number);
                require(
                    self.created.insert((class, saved.number), entity).is_none(),
                    "it has an entity twice",
                )?;
                entity
            };
            self.entities.push(Some(entity));
        }
        for class in program.cast.iter().filter(|class| destroyed.contains(class)) {
            self.tree.destroy(cast[class]);
        }
        Ok(())
    }

    /// Restores what entities have besides their fields and forests.
    pub(super) fn fill_entities(&mut self) -> Loaded {
        let moment = count(self.extension.scenes.moment)?;
        self.builder().advance_to(moment);
        for (index, saved) in self.save.entities.iter().enumerate() {
            let Some(entity) = self.entities[index] else { continue };
            let due = saved.libraries_due.iter().filter_map(|name| self.library(name));
            let due = due.fold(0, |bits, library| bits | 1 << library);
            self.tree.machine.world.set_stream(entity.id, saved.stream.map(Stream));
            self.tree.machine.world.set_libraries_due(entity.id, due);
            if let Some(extras) = &saved.extras {
                self.fill_extras(entity, index as u32, extras)?;
            }
        }
        Ok(())
    }

    fn library(&self, name: &str) -> Option<usize> {
        self.tree.machine.libraries().iter().position(|library| library.name == name)
    }

    fn fill_extras(&mut self, entity: Entity, index: u32, saved: &format::Extras) -> Loaded {
        for (name, value) in &saved.natives {
            let restorer = |index: usize| Some((index, self.tree.machine.libraries()[index].restore?));
            let Some((index, restore)) = self.library(name).and_then(restorer) else {
                self.report.dropped(Some(entity), format!("the library `{}` is gone", brief(name)));
                continue;
            };
            let value = self.value(*value)?;
            self.budget.spend(value.measure().size as usize)?;
            let native =
                restore(&value).map_err(|_| LoadError::Damaged("a library cannot read its state"))?;
            *self.tree.machine.world.native_states.entry(entity.id, index as u8) = Some(native);
        }
        let mut spent = Vec::new();
        for trigger in &saved.spent {
            if let Some(Declared::Trigger(id)) = self.symbols.declared(entity.class, *trigger)? {
                spent.push(id);
            }
        }
        spent.sort();
        spent.dedup();
        if !saved.streams.is_empty() {
            *self.tree.machine.world.streams_mut(entity.id) = streams(&saved.streams);
        }
        self.builder().set_spent(entity.id, spent);
        if !self.tree.machine.world.roster.takes_turns(entity.id) {
            return Ok(());
        }
        // The cursors of version 1 count an agent's own events, so those counts serve as moments.
        let counted = || Ok(Vec::from_iter((count(saved.forgotten)?..).take(saved.history.len())));
        let moments = self.scenes.moments.get(&index).map_or_else(counted, |moments| Ok(moments.to_vec()))?;
        require(moments.len() == saved.history.len() && moments.is_sorted(), "its events are out of order")?;
        let now = count(moments.last().map_or(saved.forgotten, |last| last.saturating_add(1)))?;
        let (unread, history) = (self.events(&saved.unread)?, self.events(&saved.history)?);
        let history = moments.into_iter().zip(history).filter_map(|(moment, letter)| Some((moment, letter?)));
        self.builder().advance_to(now);
        self.builder().set_events(entity.id, unread.into_iter().flatten().collect(), history.collect());
        Ok(())
    }

    /// Gives nothing for an event whose type is gone, or that refers to anything that is.
    fn events(&mut self, saved: &[(format::Value, format::Cause)]) -> Loaded<Vec<Option<Letter>>> {
        let event = |&(event, cause): &(format::Value, format::Cause)| match self.value(event)? {
            Value::Record(record) if !self.holds_missing(event) => Ok(Some(Letter { event: record, cause })),
            _ => Ok(None),
        };
        saved.iter().map(event).collect()
    }

    /// Gives the agents their order, and finds how far a paused tick has come in it.
    pub(super) fn rank_agents(&mut self) -> Loaded {
        let turns = self.save.entities.iter().zip(&self.entities);
        let turns: FxHashMap<Entity, Turn> =
            turns.filter_map(|(saved, entity)| Some((*entity.as_ref()?, saved.turn))).collect();
        let world = &mut self.tree.machine.world;
        // An agent that the script has gained is ranked among those declared.
        let is_new = |agent: &Entity| agent.number != 0 && turns.get(agent) == Some(&Turn::Newcomer);
        let newcomers: FxHashSet<_> = world.entities().filter(is_new).map(|agent| agent.id).collect();
        world.roster.rank_newcomers(|agent| !newcomers.contains(&agent));
        let Some(pause) = &self.save.pause else { return Ok(()) };
        let moved = turns.iter().filter(|(_, turn)| **turn == Turn::Moved);
        world.roster.resume_tick(moved.map(|(agent, _)| agent.id));
        let scenes = &self.extension.scenes;
        let agents = |indices: &[u32]| {
            indices.iter().filter_map(|index| self.agent(*index).transpose()).collect::<Loaded<Vec<_>>>()
        };
        let in_turn = [agents(pause.agent.as_slice())?, agents(&scenes.in_turn)?].concat();
        let (early, actors) = (agents(&scenes.early)?, agents(&scenes.actors)?);
        self.in_turn.extend(in_turn.iter().map(|agent| agent.id));
        let roster = &mut self.tree.machine.world.roster;
        early.iter().for_each(|agent| roster.set_early(agent.id));
        actors.iter().for_each(|agent| roster.note_act(agent.id));
        Ok(())
    }
}
