//! Settling: all that happens between two steps.

use super::outcomes::Signal;
use super::{Doing, Letter, Ranking};
use crate::arena::{EntityId, NodeId, ThreadId, WatchId};
use crate::limits::WATCH_WORK;
use crate::link::Reflected;
use crate::state::Run;
use crate::trace::What;
use crate::value::Value;
use crate::watches::Role;
use hap_ir::TriggerBody;
use std::mem::take;

impl Run<'_> {
    #[inline]
    pub fn is_turn_over(&self) -> bool {
        self.has_ended() || self.state.agenda.abandoned || !self.agent.is_some()
    }

    /// Ends the acts and waits that are due, and starts new roots.
    #[inline(always)]
    pub fn start_with_due(&mut self) {
        let first = self.state.entities[self.agent].due;
        if self.state.threads.get(first).is_none_or(|thread| thread.next_due.is_some()) {
            return self.end_due();
        }
        // A thread that is due alone will most likely run next, so it is kept out of the queue unless it has rivals.
        self.state.entities[self.agent].due = ThreadId::NONE;
        self.state.agenda.last = first;
        self.end_due_thread(first);
        if self.state.agenda.unsettled || !self.state.agenda.ready.is_empty() {
            let last = take(&mut self.state.agenda.last);
            if last.is_some() {
                self.state.enqueue(last);
            }
        }
    }

    #[inline(never)]
    fn end_due(&mut self) {
        let first = take(&mut self.state.entities[self.agent].due);
        if !first.is_some() {
            return;
        }
        let next = |id: &ThreadId| Some(self.state.threads[*id].next_due).filter(|next| next.is_some());
        let mut due: Vec<ThreadId> = std::iter::successors(Some(first), next).collect();
        self.state.sort_threads(&mut due, |_| 0.0);
        // A few threads are quicker to put in their places than a long queue is to sort.
        let was_batching = (due.len() > self.state.agenda.ready.len() + 8).then(|| self.state.start_batch());
        due.into_iter().for_each(|thread| self.end_due_thread(thread));
        was_batching.into_iter().for_each(|was_batching| self.state.end_batch(was_batching));
    }

    #[inline(always)]
    fn end_due_thread(&mut self, id: ThreadId) {
        let thread = &mut self.state.threads[id];
        if !take(&mut thread.is_due) {
            return;
        }
        let (doing, step) = (std::mem::replace(&mut thread.doing, Doing::Nothing), thread.step);
        self.state.timers.pending -= 1;
        let signal = match doing {
            Doing::Starting => {
                self.arrive(id, step);
                Signal::Stop
            }
            Doing::Restarting => {
                self.state.make_ready(id, Doing::Ready);
                Signal::Stop
            }
            Doing::Sleeping => self.end_wait(id),
            _ => self.end_act(id, doing),
        };
        if !(matches!(signal, Signal::Step(true)) && self.move_on(id, &self.linked.plans[step])) {
            self.carry_up(id, signal);
        }
    }

    #[inline(never)]
    pub fn settle(&mut self) {
        while self.state.agenda.unsettled && !self.is_turn_over() {
            self.state.agenda.unsettled = false;
            if self.settle_once() {
                self.state.agenda.unsettled = true;
            }
        }
        // The slow mode never takes it on trust that nothing has happened.
        self.state.agenda.unsettled |= self.state.options.evaluate_everything;
    }

    /// Goes through the parts of settling, and says true as soon as one has done something that the earlier
    /// parts must see.
    fn settle_once(&mut self) -> bool {
        if !self.state.doomed.is_empty() || self.state.entities[self.agent].has_business() {
            self.carry_out_requests();
            if self.is_turn_over() {
                return false;
            }
            self.end_due();
        }
        self.deliver_events()
            || !self.state.agenda.generators.is_empty() && self.run_when_generators()
            || self.fire_first_monitor()
            || self.raise_doubts()
            || self.update_priorities()
            || self.update_conflicts()
            || self.start_when_demons()
    }

    /// Sorts the agent's dirty watches by the part of settling that deals with them.
    #[inline]
    fn gather_dirty(&mut self) {
        let mut id = take(&mut self.state.entities[self.agent].dirty);
        while id.is_some() {
            let (watch, agenda) = (&self.state.watches[id], &mut self.state.agenda);
            let queue = match watch.role {
                Role::Annotation(_) => &mut agenda.annotations,
                Role::Priority | Role::SuppliedPriority | Role::Dropped => &mut agenda.priorities,
                Role::Trigger(trigger, _) => match self.program.triggers[trigger].body {
                    TriggerBody::Generator(_) => &mut agenda.generators,
                    TriggerBody::Demon(_) => &mut agenda.demons,
                },
                _ => {
                    agenda.monitors_sorted = false;
                    &mut agenda.monitors
                }
            };
            queue.push(id);
            self.state.fuel = self.state.fuel.saturating_sub(WATCH_WORK);
            id = watch.next_dirty;
        }
    }

    /// True if it delivered one.
    fn deliver_events(&mut self) -> bool {
        if self.deliver_annotation_changes() {
            return true;
        }
        let unread =
            self.state.entities[self.agent].rare.as_mut().and_then(|rare| rare.mailbox.unread.pop_front());
        let Some(letter) = unread else { return false };
        let place = self.run_generators_on(&letter);
        self.deliver_annotation_changes();
        if !self.is_turn_over() {
            self.start_demons_on(&letter, place);
        }
        true
    }

    /// All their generators run, and the changes that those cause are delivered too, before any of their demons.
    #[inline(always)]
    fn deliver_annotation_changes(&mut self) -> bool {
        if self.is_turn_over() {
            return true;
        }
        self.gather_dirty();
        (!self.state.agenda.annotations.is_empty() || self.state.options.evaluate_everything)
            && self.deliver_some_changes()
    }

    #[inline(never)]
    fn deliver_some_changes(&mut self) -> bool {
        let mut delivered = Vec::new();
        while !self.is_turn_over() {
            if self.state.options.evaluate_everything {
                self.dirty_everything(self.agent);
            }
            self.gather_dirty();
            if self.state.agenda.annotations.is_empty() {
                break;
            }
            let letters = self.update_annotations();
            if letters.is_empty() && !self.state.entities[self.agent].dirty.is_some() {
                break;
            }
            for letter in letters.into_iter().flatten() {
                if !self.is_turn_over() {
                    delivered.push((self.run_generators_on(&letter), letter));
                }
            }
        }
        for (place, letter) in &delivered {
            if !self.is_turn_over() {
                self.start_demons_on(letter, *place);
            }
        }
        !delivered.is_empty() || self.is_turn_over()
    }

    /// For each annotation that has changed, its event, if anyone listens.
    fn update_annotations(&mut self) -> Vec<Option<Letter>> {
        let mut watches = take(&mut self.state.agenda.annotations);
        watches.retain(|watch| self.state.take_dirty(*watch));
        watches.sort_by(|a, b| {
            let (a, b) = (&self.state.watches[*a], &self.state.watches[*b]);
            self.state
                .node_order(a.node, b.node)
                .then(annotation_index(a.role).cmp(&annotation_index(b.role)))
        });
        let mut letters = Vec::new();
        for id in watches.drain(..) {
            match self.annotation_now(id, true) {
                Some(value) => letters.extend(self.set_annotation(id, value)),
                None => {
                    self.state.watches[id].dirty = true;
                    self.state.agenda.doubtful.push(id);
                }
            }
        }
        self.state.agenda.annotations = watches;
        letters
    }

    fn annotation_now(&mut self, id: WatchId, quietly: bool) -> Option<Value> {
        let (node, index) = (self.state.watches[id].node, annotation_index(self.state.watches[id].role));
        let expr = self.declared_on(node)[index].1;
        let span = self.span_of(expr, &self.program.steps[self.state.nodes[node].step].span);
        self.test_watch(id, self.state.at_step_of(node), quietly, |run| {
            // Annotations can change one another for ever with no step, so this is where that is stopped.
            run.spend(1).map_err(|fault| fault.at(span))?;
            run.evaluate(expr)
        })
    }

    fn stored_annotation(&mut self, id: WatchId) -> &mut Value {
        let watch = &self.state.watches[id];
        &mut self.state.goals.records[self.state.nodes[watch.node].goal().record].annotations
            [annotation_index(watch.role)]
    }

    /// Nothing if it is unchanged.
    fn set_annotation(&mut self, id: WatchId, new: Value) -> Option<Option<Letter>> {
        let stored = self.stored_annotation(id);
        if *stored == new {
            return None;
        }
        let old = std::mem::replace(stored, new.clone());
        let (node, index) = (self.state.watches[id].node, annotation_index(self.state.watches[id].role));
        self.state.goal_changed(self.state.nodes[node].goal().record);
        let annotation = self.declared_on(node)[index].0;
        let name = self.program.name(self.program.annotations[annotation].name);
        let cause = self.trace_about_goal(node, |run, goal| What::AnnotationChanged {
            goal,
            name: name.into(),
            old: run.quoted(&old),
            new: run.quoted(&new),
        });
        let is_heard = self.is_heard(Reflected::AnnotationChanged, node, 0);
        Some(
            is_heard
                .then(|| {
                    self.reflected(Reflected::AnnotationChanged, node, [Value::text(name), old, new], cause)
                })
                .flatten(),
        )
    }

    /// An annotation that still cannot be evaluated, now that no monitor will end its goal, is an error.
    #[inline]
    fn raise_doubts(&mut self) -> bool {
        let Some(id) = self.state.agenda.doubtful.pop() else { return false };
        if self.state.take_dirty(id) {
            match self.annotation_now(id, false) {
                Some(_) => self.state.mark_dirty(id),
                None => self.cut_short(self.state.watches[id].node, false, false, 0),
            }
        }
        true
    }

    #[inline(never)]
    fn run_when_generators(&mut self) -> bool {
        // A generator can make a later one's condition hold, and that one then runs in this same pass.
        let mut passed = Vec::new();
        let (mut any_ran, mut position) = (false, 0);
        while !self.state.agenda.generators.is_empty() && !self.is_turn_over() {
            let mut waiting = take(&mut self.state.agenda.generators);
            self.sort_triggers(&mut waiting);
            let mut waiting = waiting.into_iter();
            for id in waiting.by_ref() {
                match self.state.watches[id].role {
                    Role::Trigger(_, own) if own < position => passed.push(id),
                    Role::Trigger(_, own) => {
                        position = own + 1;
                        if self.state.take_dirty(id) && self.poll_trigger(id) {
                            any_ran = true;
                            break;
                        }
                    }
                    _ => passed.push(id),
                }
            }
            self.state.agenda.generators.extend(waiting);
            if !self.agent.is_some() {
                // The agent has destroyed itself, and these are all that is left of it.
                passed.append(&mut self.state.agenda.generators);
                passed.drain(..).for_each(|id| _ = self.state.take_dirty(id));
            } else if any_ran {
                if self.state.options.evaluate_everything {
                    self.dirty_everything(self.agent);
                }
                self.gather_dirty();
            }
        }
        self.state.agenda.generators.append(&mut passed);
        any_ran || self.is_turn_over()
    }

    #[inline]
    fn fire_first_monitor(&mut self) -> bool {
        if self.state.agenda.monitors.len() > 1 && !self.state.agenda.monitors_sorted {
            let mut monitors = take(&mut self.state.agenda.monitors);
            monitors.retain(|id| self.state.watches[*id].role != Role::Dropped || self.state.take_dirty(*id));
            monitors.sort_by(|a, b| self.monitor_order(*b, *a));
            (self.state.agenda.monitors, self.state.agenda.monitors_sorted) = (monitors, true);
        }
        while let Some(id) = self.state.agenda.monitors.pop() {
            if self.state.take_dirty(id)
                && let Some(succeeded) = self.outcome_by(id, false)
            {
                if !self.has_ended() {
                    self.fire(id, succeeded);
                }
                return true;
            }
        }
        false
    }

    #[inline]
    fn update_priorities(&mut self) -> bool {
        let mut changed = false;
        while let Some(id) = self.state.agenda.priorities.pop() {
            if self.state.take_dirty(id)
                && let Some(Some((ranking, own))) = self.priority_change(id, false)
            {
                let node = self.state.watches[id].node;
                (self.state.nodes[node].ranking, self.state.nodes[node].own_priority) = (ranking, own);
                self.hand_down(node);
                changed = true;
            }
        }
        changed || self.is_turn_over()
    }

    /// Evaluates a priority: nothing on an error, and else the node's new ranking if it differs.
    fn priority_change(&mut self, id: WatchId, quietly: bool) -> Option<Option<(Ranking, f64)>> {
        let (role, node) = (self.state.watches[id].role, self.state.watches[id].node);
        let new = if role == Role::Priority {
            let step = &self.program.steps[self.state.nodes[node].step];
            let priority = step.annotations.as_ref()?.priority?;
            let value = self.test_watch(id, self.state.at_step_of(node), quietly, |run| {
                run.number(priority.value, "a priority", &step.span)
            })?;
            (Ranking::of(priority), value)
        } else {
            let production = self.state.production_of(node)?;
            let supplier = self.linked.classes[self.me().class].supplied_priority;
            let supplier = supplier.filter(|_| !self.program.productions[production].declared.is_empty());
            let supplied = self.test_watch(id, self.state.at_production_of(node), quietly, |run| {
                run.ask_supplier(supplier, node, production)
            })?;
            supplied.map_or((Ranking::Inherited, 0.0), |value| (Ranking::Absolute, value))
        };
        Some((new != (self.state.nodes[node].ranking, self.state.nodes[node].own_priority)).then_some(new))
    }

    #[inline]
    fn update_conflicts(&mut self) -> bool {
        let changed =
            self.state.entities[self.agent].rare.as_mut().is_some_and(|rare| take(&mut rare.rivals.changed));
        if !changed {
            return false;
        }
        self.decide_conflicts();
        true
    }

    #[inline]
    fn start_when_demons(&mut self) -> bool {
        if self.state.agenda.demons.is_empty() {
            return false;
        }
        let mut demons = take(&mut self.state.agenda.demons);
        self.sort_triggers(&mut demons);
        let mut any_started = false;
        for id in demons.drain(..) {
            any_started |= self.state.take_dirty(id) && self.poll_trigger(id);
        }
        self.state.agenda.demons = demons;
        any_started
    }

    /// Marks every watch of an agent as dirty.
    #[cold]
    pub fn dirty_everything(&mut self, agent: EntityId) {
        let state = &mut *self.state;
        let Some(data) = state.entities.get(agent) else { return };
        let threads = state.threads_of(agent);
        let lists = state.nodes_in(&threads, NodeId::NONE).into_iter().map(|node| state.nodes[node].watches);
        let mut watches: Vec<WatchId> =
            lists.chain([data.triggers]).flat_map(|first| state.watches_from(first)).collect();
        watches.extend(
            threads.iter().map(|thread| state.threads[*thread].watch).filter(|watch| watch.is_some()),
        );
        // The callers go on settling only if something else tells them to.
        let unsettled = state.agenda.unsettled;
        watches.into_iter().for_each(|watch| state.mark_dirty(watch));
        state.agenda.unsettled = unsettled;
    }

    /// Whether any of an agent's dirty watches would do something if it were evaluated now.
    pub fn has_news(&mut self, agent: EntityId) -> bool {
        self.agent = agent;
        let mut id = self.state.entities[agent].dirty;
        let mut news = false;
        while id.is_some() && !news {
            news = self.is_news(id);
            id = self.state.watches[id].next_dirty;
        }
        self.agent = EntityId::NONE;
        news
    }

    /// Evaluates one of the running agent's watches, and says whether it would do something.
    pub fn is_news(&mut self, id: WatchId) -> bool {
        match self.state.watches[id].role {
            Role::Dropped => false,
            Role::Annotation(_) => {
                self.annotation_now(id, true).is_none_or(|value| *self.stored_annotation(id) != value)
            }
            Role::Priority | Role::SuppliedPriority => self.priority_change(id, true) != Some(None),
            Role::Trigger(..) => {
                let (frame, news) = self.test_trigger(id, true);
                self.state.release_frame(frame.unwrap_or_default());
                news
            }
            _ => self.outcome_by(id, true).is_some(),
        }
    }
}

fn annotation_index(role: Role) -> usize {
    if let Role::Annotation(index) = role { index as usize } else { 0 }
}
