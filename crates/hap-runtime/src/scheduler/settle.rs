//! Settling: all that happens between two steps.
//!
//! It goes through its stages in order. As soon as one has done something, it starts again from the first, until none
//! has anything to do. Each stage serves all the agents of the turn, in turn order.

use super::Scheduler;
use super::conflicts::decide_conflicts;
use crate::limits::WATCH_WORK;
use crate::tree::{Letter, Refreshed, Role, Tree};
use crate::value::{EntityId, Record, Recycled};
use crate::watches::WatchId;
use hap_ir::TriggerBody;
use smallvec::SmallVec;
use std::mem::take;

/// The dirty watches of the turn's agents, by the stage that deals with them.
#[derive(Clone, Default)]
pub(super) struct DirtyWatches {
    annotations: Vec<WatchId>,
    generators: Vec<WatchId>,
    /// If `are_monitors_sorted`, the first in forest order is at the end.
    monitors: Vec<WatchId>,
    are_monitors_sorted: bool,
    /// Watched annotations that went wrong. A monitor may be about to end their goals.
    failed_annotations: Vec<WatchId>,
    priorities: Vec<WatchId>,
    demons: Vec<WatchId>,
}

impl DirtyWatches {
    #[inline(always)]
    fn is_empty(&self) -> bool {
        let Self { annotations, generators, monitors, failed_annotations, priorities, demons, .. } = self;
        [annotations, generators, monitors, failed_annotations, priorities, demons]
            .iter()
            .all(|it| it.is_empty())
    }

    pub fn take_all(&mut self) -> Vec<WatchId> {
        let Self { annotations, generators, monitors, failed_annotations, priorities, demons, .. } =
            take(self);
        [annotations, generators, monitors, priorities, demons, failed_annotations].concat()
    }
}

/// An event whose generators have run, and whose demons have yet to start.
struct Delivery {
    agent: EntityId,
    letter: Letter,
    /// The moment just after it.
    moment: u64,
}

impl Scheduler<'_> {
    #[inline(never)]
    pub(super) fn settle(&mut self) {
        while take(&mut self.schedule.is_unsettled) && !self.is_turn_over() {
            let did_something = self.settle_simply().unwrap_or_else(|| self.settle_once());
            self.collect_woken();
            self.schedule.is_unsettled |= did_something;
        }
        self.tree.forest.finish_settling(self.tree.machine);
        // The reference mode never takes it on trust that nothing has happened.
        self.schedule.is_unsettled = !self.tree.machine.is_optimised();
    }

    /// A short cut for [`settle_once`](Self::settle_once), where one agent has nothing to look at but events or one monitor.
    #[inline(always)]
    fn settle_simply(&mut self) -> Option<bool> {
        let Tree { machine, forest, .. } = &mut self.tree;
        let &[agent] = forest.members() else { return None };
        let has_more =
            forest.has_ends_due(agent) || forest.have_rivals_changed(agent) || forest.has_joiners();
        if has_more
            || !machine.world.doomed().is_empty()
            || !self.schedule.dirty.is_empty()
            || !machine.is_optimised()
        {
            return None;
        }
        if !machine.watches.has_dirty(agent) {
            return Some(self.tree.next_letter(agent).map(|letter| self.deliver(agent, letter)).is_some());
        }
        let watch = machine
            .watches
            .only_dirty(agent)
            .filter(|watch| forest.role(*watch).is_monitor() && !forest.has_rarer_work(agent))?;
        machine.watches.pop_dirty(agent);
        machine.meter.charge(WATCH_WORK);
        Some(machine.watches.clean(watch) && self.tree.poll_monitor(watch))
    }

    /// Returns true as soon as a stage has done something that the earlier ones must see.
    #[inline(never)]
    fn settle_once(&mut self) -> bool {
        if self.tree.forest.has_joiners() {
            self.draw_in();
        }
        let forest = &*self.tree.forest;
        if !self.tree.machine.world.doomed().is_empty()
            || forest.members().iter().any(|agent| forest.has_ends_due(*agent))
        {
            self.tree.carry_out_requests();
            if self.is_turn_over() {
                return false;
            }
            self.tree.end_due();
        }
        self.deliver_events()
            || !self.schedule.dirty.generators.is_empty() && self.run_when_generators()
            || self.fire_first_monitor()
            || self.retry_failed_annotation()
            || self.refresh_priorities()
            || self.refresh_conflicts()
            || self.start_when_demons()
    }

    /// Sorts the agents' dirty watches by the stage that deals with them.
    #[inline(always)]
    fn gather_dirty(&mut self) {
        if self.has_dirty() {
            self.gather_some_dirty();
        }
    }

    #[inline(always)]
    fn has_dirty(&self) -> bool {
        self.tree.forest.members().iter().any(|agent| self.tree.machine.watches.has_dirty(*agent))
    }

    #[inline(never)]
    fn gather_some_dirty(&mut self) {
        let (tree, dirty) = (&mut self.tree, &mut self.schedule.dirty);
        for &agent in tree.forest.members() {
            while let Some(watch) = tree.machine.watches.pop_dirty(agent) {
                let queue = match tree.forest.role(watch) {
                    Role::Annotation(_) => &mut dirty.annotations,
                    Role::Priority | Role::SuppliedPriority | Role::Removed => &mut dirty.priorities,
                    Role::Trigger(trigger) => match tree.tables.program.triggers[trigger.id].body {
                        TriggerBody::Generator(_) => &mut dirty.generators,
                        TriggerBody::Demon(_) => &mut dirty.demons,
                    },
                    Role::SuccessTest(_)
                    | Role::Context(_)
                    | Role::Timeout(..)
                    | Role::Wait(_)
                    | Role::Displaced => {
                        dirty.are_monitors_sorted = false;
                        &mut dirty.monitors
                    }
                };
                queue.push(watch);
                tree.machine.meter.charge(WATCH_WORK);
            }
        }
    }

    /// The same, but in reference mode every watch counts as dirty.
    fn gather_all_that_may_have_changed(&mut self) {
        if !self.tree.machine.is_optimised() {
            // This is no news in itself, so it must not keep the agents from ever being settled.
            self.collect_woken();
            self.tree
                .forest
                .members()
                .iter()
                .for_each(|agent| self.tree.forest.dirty_all_watches(self.tree.machine, *agent));
            while self.tree.machine.watches.pop_woken().is_some() {}
        }
        self.gather_dirty();
    }

    /// Delivers the oldest event of the first agent that has one. Returns whether there was one.
    fn deliver_events(&mut self) -> bool {
        if self.deliver_annotation_changes() {
            return true;
        }
        let next = (0..self.tree.forest.members().len()).find_map(|index| {
            let agent = self.tree.forest.members()[index];
            Some((agent, self.tree.next_letter(agent)?))
        });
        next.map(|(agent, letter)| self.deliver(agent, letter)).is_some()
    }

    #[inline(never)]
    fn deliver(&mut self, agent: EntityId, letter: Letter) {
        let Some(moment) = self.run_generators(agent, &letter) else { return };
        // Its demons must see what its generators have changed.
        self.deliver_annotation_changes();
        self.start_demons(agent, &letter, moment);
        Record::recycle(letter.event);
    }

    /// Returns the moment just after the event.
    #[inline(always)]
    fn run_generators(&mut self, agent: EntityId, letter: &Letter) -> Option<u64> {
        if self.can_act(agent) { Some(self.tree.run_generators_on(agent, letter)) } else { None }
    }

    #[inline(always)]
    fn start_demons(&mut self, agent: EntityId, letter: &Letter, moment: u64) {
        if self.can_act(agent) {
            self.tree.start_demons_on(agent, letter, moment);
        }
    }

    /// An agent may have been destroyed in the meantime.
    #[inline(always)]
    fn can_act(&self, agent: EntityId) -> bool {
        !self.is_turn_over() && self.tree.forest.is_in_turn(agent)
    }

    /// Delivers the `AnnotationChanged` of each watched annotation that has changed, ahead of any other event. All their
    /// generators run, and the changes that those cause are delivered too, before any of their demons starts.
    #[inline(always)]
    fn deliver_annotation_changes(&mut self) -> bool {
        if self.is_turn_over() {
            return true;
        }
        self.gather_dirty();
        (!self.schedule.dirty.annotations.is_empty() || !self.tree.machine.is_optimised())
            && self.deliver_some_changes()
    }

    #[inline(never)]
    fn deliver_some_changes(&mut self) -> bool {
        let mut deliveries = SmallVec::<[Delivery; 2]>::new();
        while !self.is_turn_over() {
            self.gather_all_that_may_have_changed();
            if self.schedule.dirty.annotations.is_empty() {
                break;
            }
            let changes = self.refresh_annotations();
            if changes.is_empty() && !self.has_dirty() {
                break;
            }
            for (agent, letter) in changes {
                if let Some(letter) = letter
                    && let Some(moment) = self.run_generators(agent, &letter)
                {
                    deliveries.push(Delivery { agent, letter, moment });
                }
            }
        }
        deliveries.iter().for_each(|it| self.start_demons(it.agent, &it.letter, it.moment));
        let has_delivered = !deliveries.is_empty();
        deliveries.into_iter().for_each(|delivery| Record::recycle(delivery.letter.event));
        has_delivered || self.is_turn_over()
    }

    /// For each annotation that has changed, returns its agent and, if that listens, its event.
    fn refresh_annotations(&mut self) -> SmallVec<[(EntityId, Option<Letter>); 2]> {
        let mut watches = take(&mut self.schedule.dirty.annotations);
        watches.retain(|watch| self.tree.machine.watches.clean(*watch));
        let forest = &*self.tree.forest;
        let index = |watch| if let Role::Annotation(index) = forest.role(watch) { index } else { 0 };
        watches.sort_by(|a, b| {
            forest
                .node_order(forest.node_watched_by(*a), forest.node_watched_by(*b))
                .then(index(*a).cmp(&index(*b)))
        });
        let mut changes = SmallVec::new();
        for watch in watches.drain(..) {
            match self.tree.refresh_annotation(watch) {
                Refreshed::Unchanged => {}
                Refreshed::Changed(letter) => {
                    changes.push((self.tree.machine.watches.agent_of(watch), letter))
                }
                Refreshed::Failed => {
                    if self.tree.machine.watches.keep_dirty(watch) {
                        self.schedule.dirty.failed_annotations.push(watch);
                    }
                }
            }
        }
        self.schedule.dirty.annotations = watches;
        changes
    }

    /// Makes one pass through the `when` generators in written order. One that runs can make a later one's condition
    /// hold, and that one then runs in this same pass. An earlier one waits for the next.
    #[inline(never)]
    fn run_when_generators(&mut self) -> bool {
        let mut for_next_pass = Vec::new();
        let (mut any_ran, mut last) = (false, None::<(EntityId, u32)>);
        while !self.schedule.dirty.generators.is_empty() && !self.is_turn_over() {
            let mut waiting = take(&mut self.schedule.dirty.generators);
            self.tree.sort_triggers(&mut waiting);
            let mut waiting = waiting.into_iter();
            for watch in waiting.by_ref() {
                let Role::Trigger(trigger) = self.tree.forest.role(watch) else {
                    self.tree.machine.watches.clean(watch);
                    continue;
                };
                let agent = self.tree.machine.watches.agent_of(watch);
                let order = |(other, position)| {
                    self.tree.forest.seat_order(agent, other).then(trigger.position.cmp(&position))
                };
                if last.is_some_and(|last| order(last).is_le()) {
                    for_next_pass.push(watch);
                    continue;
                }
                last = Some((agent, trigger.position));
                if self.tree.machine.watches.clean(watch) && self.tree.poll_trigger(watch) {
                    any_ran = true;
                    break;
                }
            }
            self.schedule.dirty.generators.extend(waiting);
            if any_ran {
                self.gather_all_that_may_have_changed();
            }
        }
        self.schedule.dirty.generators.append(&mut for_next_pass);
        any_ran || self.is_turn_over()
    }

    #[inline]
    fn fire_first_monitor(&mut self) -> bool {
        let (tree, dirty) = (&mut self.tree, &mut self.schedule.dirty);
        dirty.are_monitors_sorted &= !tree.forest.take_reordered();
        if dirty.monitors.len() > 1 && !dirty.are_monitors_sorted {
            dirty.monitors.retain(|watch| {
                tree.forest.role(*watch) != Role::Removed || tree.machine.watches.clean(*watch)
            });
            dirty.monitors.sort_by(|a, b| tree.monitor_order(*b, *a));
            dirty.are_monitors_sorted = true;
        }
        while let Some(watch) = dirty.monitors.pop() {
            if tree.machine.watches.clean(watch) && tree.poll_monitor(watch) {
                return true;
            }
        }
        false
    }

    #[inline]
    fn retry_failed_annotation(&mut self) -> bool {
        let Some(watch) = self.schedule.dirty.failed_annotations.pop() else { return false };
        if self.tree.machine.watches.clean(watch) {
            self.tree.retry_annotation(watch);
        }
        true
    }

    #[inline]
    fn refresh_priorities(&mut self) -> bool {
        let mut any_changed = false;
        while let Some(watch) = self.schedule.dirty.priorities.pop() {
            any_changed |= self.tree.machine.watches.clean(watch) && self.tree.refresh_priority(watch);
        }
        any_changed || self.is_turn_over()
    }

    #[inline]
    fn refresh_conflicts(&mut self) -> bool {
        let mut any_changed = false;
        for index in 0..self.tree.forest.members().len() {
            let agent = self.tree.forest.members()[index];
            any_changed |= self.tree.forest.take_rivals_changed(agent);
        }
        if any_changed {
            decide_conflicts(&mut self.tree);
        }
        any_changed
    }

    #[inline]
    fn start_when_demons(&mut self) -> bool {
        let (tree, demons) = (&mut self.tree, &mut self.schedule.dirty.demons);
        if demons.is_empty() {
            return false;
        }
        tree.sort_triggers(demons);
        let mut any_started = false;
        for watch in demons.drain(..) {
            any_started |= tree.machine.watches.clean(watch) && tree.poll_trigger(watch);
        }
        any_started
    }
}
