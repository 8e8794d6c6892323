//! Setting aside an agent that keeps going wrong, so that it does not spoil every frame of a game.
//!
//! A tick with an error gives its agent a strike, a runaway gives it several, and a tick with neither takes one away.
//! None of this is saved, so a load gives everyone a fresh start.

use super::scenes::casting;
use super::{Tree, hosting};
use crate::error::RunError;
use crate::value::{Entity, EntityId};
use crate::watches::Key;
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;

const STRIKES_ALLOWED: u64 = 24;
const STRIKES_FOR_A_RUNAWAY: u64 = 10;

#[derive(Clone, Default)]
pub(crate) struct Faults {
    is_on: bool,
    strikes: IndexMap<EntityId, Strikes, FxBuildHasher>,
    /// Those who are to be set aside when this tick ends, each with its last error.
    over_the_limit: IndexMap<EntityId, RunError, FxBuildHasher>,
    set_aside: IndexSet<EntityId, FxBuildHasher>,
    /// Those who have been set aside since the host last asked.
    news: Vec<(Entity, RunError)>,
}

#[derive(Clone, Copy, Default)]
struct Strikes {
    count: u64,
    last_tick: u64,
}

impl Faults {
    pub(super) fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }

    /// Counts an error that the story has survived.
    pub(super) fn note(&mut self, agent: EntityId, error: &RunError) {
        // Whoever meets the limit on a whole tick's work need not be the one who used it up.
        if !self.is_on || !agent.is_some() || error.limit == Some("tick_work") {
            return;
        }
        let Strikes { count, last_tick } = self.strikes.entry(agent).or_default();
        let since = error.tick - std::mem::replace(last_tick, error.tick);
        let new =
            if matches!(error.limit, Some("work" | "events")) { STRIKES_FOR_A_RUNAWAY } else { since.min(1) };
        *count = count.saturating_sub(since.saturating_sub(1)) + new;
        if *count > STRIKES_ALLOWED {
            self.over_the_limit.insert(agent, error.clone());
        }
    }

    #[inline(always)]
    pub fn is_set_aside(&self, agent: EntityId) -> bool {
        !self.set_aside.is_empty() && self.set_aside.contains(&agent)
    }

    pub fn has_set_aside_any(&self) -> bool {
        !self.set_aside.is_empty()
    }

    pub fn agents_set_aside(&self) -> impl Iterator<Item = EntityId> {
        self.set_aside.iter().copied()
    }

    pub fn take_news(&mut self) -> Vec<(Entity, RunError)> {
        std::mem::take(&mut self.news)
    }

    pub fn forget_strikes(&mut self) {
        self.strikes.clear();
        self.over_the_limit.clear();
    }

    /// Returns whether the agent had been set aside.
    pub(super) fn forget(&mut self, agent: EntityId) -> bool {
        self.strikes.swap_remove(&agent);
        self.over_the_limit.shift_remove(&agent);
        self.set_aside.shift_remove(&agent)
    }
}

/// Sets aside those who have too many strikes. It must be between turns.
#[inline]
pub(crate) fn review(tree: &mut Tree) {
    while let Some((agent, error)) = tree.forest.faults.over_the_limit.shift_remove_index(0) {
        let entity = tree.machine.world.entity(agent);
        if set_aside(tree, agent) {
            tree.forest.faults.news.push((entity, error));
        }
    }
}

/// Stops an agent's turns, and frees its host and its partners in scenes. Returns false if that was done already.
pub(crate) fn set_aside(tree: &mut Tree, agent: EntityId) -> bool {
    if !tree.forest.faults.set_aside.insert(agent) {
        return false;
    }
    tree.machine.meter.refuel();
    casting::fail_scenes_of(tree, agent);
    hosting::abort(tree, |other| other == agent);
    tree.machine.watches.notify(Key::CASTING);
    true
}

/// Takes the place of such an agent's turn. Its events are dropped, as they would otherwise pile up.
#[cold]
pub(crate) fn skip_turn(tree: &mut Tree, agent: EntityId) {
    tree.forest.extras_mut(agent).mailbox.unread.clear();
    tree.machine.world.roster.set_awake(agent, false);
}

/// Returns false if the agent had not been set aside.
pub(crate) fn revive(tree: &mut Tree, agent: EntityId) -> bool {
    let was_set_aside = tree.forest.faults.forget(agent);
    if was_set_aside {
        tree.machine.watches.notify(Key::CASTING);
        tree.machine.world.roster.set_awake(agent, true);
    }
    was_set_aside
}
