//! Who there is, in what order they take turns, and who has something to do.

use super::{NEWCOMER, THING};
use crate::arena::EntityId;
use crate::error::{Fault, Outcome};
use crate::link::Linked;
use crate::state::State;
use crate::value::{Entity, List, Value};
use crate::watches::Key;
use hap_ir::{ClassId, Id};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Clone, Default)]
pub(crate) struct Roster {
    /// The agents by rank. A destroyed one leaves a gap.
    pub order: Vec<EntityId>,
    gaps: usize,
    /// A bit for each rank. An agent whose bit is clear is not visited.
    awake: Vec<u64>,
    pub newcomers: Vec<Entity>,
    /// Only those that are not 0.
    turn_orders: FxHashMap<EntityId, f64>,
    /// Every entity as declared and then as created. Destroyed ones linger.
    by_age: Vec<Entity>,
    classes: Vec<ClassRoll>,
}

#[derive(Clone, Default)]
struct ClassRoll {
    created: u32,
    /// Its own entities, if it listens for any event. Destroyed ones linger.
    listeners: Vec<Entity>,
    /// The value of `every`, once it has been asked for.
    every: Option<Arc<List>>,
}

impl Roster {
    pub fn new(linked: &Linked) -> Self {
        Self { classes: vec![ClassRoll::default(); linked.classes.len()], ..Self::default() }
    }

    pub fn created(&self, class: ClassId) -> u32 {
        self.classes[class.index()].created
    }

    pub fn set_created(&mut self, class: ClassId, created: u32) {
        self.classes[class.index()].created = created;
    }

    pub fn count_created(&mut self, class: ClassId) -> Outcome<u32> {
        let created = &mut self.classes[class.index()].created;
        *created = created
            .checked_add(1)
            .ok_or_else(|| Fault::new("this trait has no more numbers for its entities"))?;
        Ok(*created)
    }

    pub fn set_turn_order(&mut self, agent: EntityId, order: f64) {
        if order != 0.0 {
            self.turn_orders.insert(agent, order);
        }
    }

    pub fn turn_order(&self, agent: EntityId) -> f64 {
        self.turn_orders.get(&agent).copied().unwrap_or(0.0)
    }

    pub fn listeners(&self, class: ClassId) -> &[Entity] {
        &self.classes[class.index()].listeners
    }

    #[inline]
    pub fn set_awake(&mut self, rank: u32, awake: bool) {
        if let Some(word) = self.awake.get_mut(rank as usize / 64) {
            let bit = 1 << (rank % 64);
            *word = if awake { *word | bit } else { *word & !bit };
        }
    }

    #[inline]
    pub fn awake_at(&self, rank: usize) -> Option<EntityId> {
        (self.awake.get(rank / 64)? & 1 << (rank % 64) != 0).then(|| self.order[rank])
    }

    /// The first rank from `from` on that has something to do.
    #[inline]
    pub fn next_awake(&self, from: usize) -> Option<usize> {
        let mut index = from / 64;
        let mut word = self.awake.get(index)? & (u64::MAX << (from % 64));
        while word == 0 {
            index += 1;
            word = *self.awake.get(index)?;
        }
        Some(index * 64 + word.trailing_zeros() as usize)
    }
}

impl State {
    /// Sees to it that an agent settles again: soon if this is its turn, else in its next.
    #[inline]
    pub fn wake(&mut self, agent: EntityId) {
        if agent == self.agenda.agent {
            self.agenda.unsettled = true;
        } else {
            self.roster.set_awake(self.entities[agent].rank, true);
        }
    }

    pub(super) fn enrol(&mut self, linked: &Linked, entity: Entity) {
        let class = &linked.classes[entity.class];
        self.roster.by_age.push(entity);
        if self.entities[entity.id].rank == NEWCOMER {
            self.roster.newcomers.push(entity);
        }
        if !class.hearing.is_empty() {
            self.roster.classes[entity.class.index()].listeners.push(entity);
        }
        for &had in &class.traits {
            if let Some(every) = &mut self.roster.classes[had.index()].every {
                Arc::make_mut(every).extend(&List::new(vec![entity.into()]));
            }
            self.notify(Key::every(had));
        }
    }

    pub(super) fn strike_off(&mut self, linked: &Linked, entity: Entity) {
        let rank = self.entities[entity.id].rank;
        if rank != THING && rank != NEWCOMER {
            self.roster.order[rank as usize] = EntityId::NONE;
            self.roster.set_awake(rank, false);
            self.roster.gaps += 1;
        }
        self.roster.turn_orders.remove(&entity.id);
        for &had in &linked.classes[entity.class].traits {
            self.roster.classes[had.index()].every = None;
            self.notify(Key::every(had));
        }
    }

    pub fn every(&mut self, linked: &Linked, of: ClassId) -> Value {
        if self.roster.classes[of.index()].every.is_none() {
            let has_it = |entity: &&Entity| {
                linked.classes[entity.class].traits.contains(&of) && self.is_alive(**entity)
            };
            let list = List::new(
                self.roster.by_age.iter().filter(has_it).map(|entity| Value::Entity(*entity)).collect(),
            );
            self.roster.classes[of.index()].every = Some(Arc::new(list));
        }
        self.roster.classes[of.index()].every.clone().map_or(Value::Nil, Value::List)
    }

    pub fn all_entities(&self) -> Vec<Entity> {
        self.roster.by_age.iter().copied().filter(|entity| self.is_alive(*entity)).collect()
    }

    pub fn entity_named(&self, linked: &Linked, name: &str) -> Option<Entity> {
        let (name, number) = match name.split_once('#') {
            Some((name, number)) => (name, number.parse().ok()?),
            None => (name, 0),
        };
        let program = &linked.program;
        let is_it = |entity: &Entity| {
            entity.number == number && program.name(program.classes[entity.class].name) == name
        };
        self.roster.by_age.iter().copied().find(|entity| is_it(entity) && self.is_alive(*entity))
    }

    /// Between ticks: gives the new agents their ranks, and forgets the destroyed once they are many.
    pub fn update_roster(&mut self) {
        if self.roster.by_age.len() > 2 * self.entities.live() + 16 {
            let mut roster = std::mem::take(&mut self.roster);
            roster.by_age.retain(|entity| self.is_alive(*entity));
            roster
                .classes
                .iter_mut()
                .for_each(|class| class.listeners.retain(|entity| self.is_alive(*entity)));
            self.roster = roster;
        }
        let mut in_order = self.roster.gaps * 2 <= self.roster.order.len();
        let first_new = self.roster.order.len();
        for entity in std::mem::take(&mut self.roster.newcomers) {
            if self.is_alive(entity) {
                let last = self.roster.order.iter().rev().find(|agent| agent.is_some());
                in_order &= last
                    .is_none_or(|last| self.roster.turn_order(*last) <= self.roster.turn_order(entity.id));
                self.roster.order.push(entity.id);
            }
        }
        if in_order {
            self.rank_from(first_new);
        } else {
            let mut order = std::mem::take(&mut self.roster.order);
            order.retain(|agent| agent.is_some());
            order.sort_by(|a, b| self.roster.turn_order(*a).total_cmp(&self.roster.turn_order(*b)));
            (self.roster.order, self.roster.gaps) = (order, 0);
            self.roster.awake.clear();
            self.rank_from(0);
        }
    }

    fn rank_from(&mut self, first: usize) {
        self.roster.awake.resize(self.roster.order.len().div_ceil(64), 0);
        for rank in first..self.roster.order.len() {
            let agent = self.roster.order[rank];
            self.entities[agent].rank = rank as u32;
            self.update_awake(agent);
        }
    }

    #[inline]
    pub fn update_awake(&mut self, agent: EntityId) {
        let data = &self.entities[agent];
        self.roster
            .set_awake(data.rank, data.has_business() || data.dirty.is_some() || data.libraries_due != 0);
    }
}
