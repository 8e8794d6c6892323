//! A goal's life: its start, its declared annotations, its record, and its end.

use super::node::Goal;
use super::outcomes::Signal;
use super::records::GoalRecord;
use super::scenes::{self, casting};
use super::thread::Thread;
use super::{
    GoalRole, Letter, Level, NodeId, NodeKind, OwnPriority, Role, Task, ThreadId, ThreadState, Tree,
};
use crate::error::{Fault, Outcome};
use crate::link::{Reflected, annotation_bits, is_of_interest};
use crate::trace::{End, TraceEvent};
use crate::value::{self, GoalId, List, Shared, Value};
use crate::vm::watch_field;
use crate::watches::{Key, WatchId};
use crate::world::{Choices, FrameId};
use hap_ir::{AnnotationId, Expr, NameId, ProductionId};

/// What came of evaluating a watched annotation again.
pub(crate) enum Refreshed {
    Unchanged,
    /// With its `AnnotationChanged`, if the agent listens for that.
    Changed(Option<Letter>),
    /// It went wrong. That is no error yet, since a monitor may be about to end its goal.
    Failed,
}

impl<'a> Tree<'a> {
    /// Gives a thread's step its goal.
    #[inline(always)]
    pub fn add_goal(
        &mut self,
        thread: ThreadId,
        name: NameId,
        choices: Choices,
        arguments: FrameId,
    ) -> NodeId {
        let node = self.push_goal(thread, name, choices, arguments);
        if self.machine.tracer.is_on() {
            self.trace_goal_start(thread, node);
        } else {
            self.forest.links.set_goal(node, 0, 0);
        }
        node
    }

    /// The same, with no record in the trace.
    #[inline(always)]
    pub(super) fn push_goal(
        &mut self,
        thread: ThreadId,
        name: NameId,
        choices: Choices,
        arguments: FrameId,
    ) -> NodeId {
        let serial = self.forest.records.next_serial();
        let Thread { step, top, owner, .. } = self.forest.threads[thread];
        // The node of a directed step is the script's, and a part has none.
        let (id, node) = if self.program().steps[step].annotations.is_some() && top != owner {
            (top, &mut self.forest.nodes[top])
        } else {
            self.forest.push_step_node(thread)
        };
        node.kind = NodeKind::Goal(Goal {
            name,
            choices,
            serial,
            arguments,
            production: None,
            locals: FrameId::NONE,
            record: GoalId::NONE,
            failed: 0,
            failures: None,
            has_chosen: false,
            has_announced_choice: false,
            is_rival: false,
            is_held: false,
            is_suspended: false,
            role: GoalRole::Plain,
            has_on_resume: false,
        });
        self.notify_forest_readers();
        id
    }

    pub(super) fn start_goal(&mut self, thread: ThreadId, node: NodeId) -> Signal {
        let has_annotations = self.declared_on(node).is_empty() || self.start_annotations(node, false);
        self.announce_start(node);
        if !has_annotations {
            return self.end_goal(node, false);
        }
        if self.starts_suspended(node) {
            self.forest.make_ready(thread, ThreadState::Ready(Task::Choose));
            return Signal::Stop;
        }
        self.choose(thread)
    }

    #[inline]
    pub(super) fn announce_start(&mut self, node: NodeId) {
        if self.is_heard(Reflected::GoalStarted, node, 0) {
            self.raise(Reflected::GoalStarted, node, [], self.forest.links.of_goal(node).0);
        }
    }

    #[inline]
    pub(super) fn end_production(&mut self, thread: ThreadId, succeeded: bool) -> Signal {
        let node = self.forest.threads[thread].top;
        if succeeded {
            return self.end_goal(node, true);
        }
        self.count_failure(node);
        let is_listening = self.tables.classes[self.machine.me().class].any_interest != 0;
        if is_listening || self.machine.tracer.is_on() || self.forest.nodes[node].goal().has_scene_state() {
            self.announce_failure(thread, node);
        }
        self.leave_production(node);
        self.forest.make_ready(thread, ThreadState::Ready(Task::Choose));
        Signal::Stop
    }

    #[inline(never)]
    fn announce_failure(&mut self, thread: ThreadId, node: NodeId) {
        if let Some(production) = self.forest.nodes[node].goal().production {
            let head = &self.program().productions[production];
            let record = self.trace(thread, head.span, |tree| TraceEvent::ProductionFailed {
                goal: tree.describe_goal(node),
                production,
            });
            if self.is_heard(Reflected::ProductionFailed, node, annotation_bits(&head.declared)) {
                self.raise_with_production(Reflected::ProductionFailed, node, record);
            }
            if self.forest.nodes[node].goal().role == GoalRole::Joint {
                casting::announce_failure(self, node, record);
            }
        }
        if self.forest.nodes[node].goal().has_scene_state() {
            scenes::end_production(self, node, End::Failed);
        }
    }

    #[inline(always)]
    fn leave_production(&mut self, id: NodeId) {
        self.remove_production_watches(id);
        let (node, frames) = (&mut self.forest.nodes[id], &mut self.machine.world.frames);
        let thread = &mut self.forest.threads[node.thread];
        (thread.frame, thread.step) = (node.frame, node.step);
        let goal = node.goal_mut();
        goal.production = None;
        match std::mem::take(&mut goal.locals) {
            locals if locals != goal.arguments => frames.release(locals),
            shared if shared.is_some() => frames.shorten(shared),
            _ => {}
        }
        self.notify_goal_readers(id);
    }

    #[inline(always)]
    fn remove_production_watches(&mut self, id: NodeId) {
        use {Level::Production, Role::*};
        self.forest.remove_watches(self.machine, id, |role| {
            matches!(
                role,
                SuccessTest(Production) | Context(Production) | Timeout(Production, _) | SuppliedPriority
            )
        });
    }

    /// Ends a goal that has nothing left below it. Its step ends next.
    #[inline]
    pub(super) fn end_goal(&mut self, node: NodeId, succeeded: bool) -> Signal {
        self.close_goal(node, if succeeded { End::Succeeded } else { End::Failed });
        let (thread, step) = (self.forest.nodes[node].thread, self.forest.nodes[node].step);
        match &self.program().steps[step].annotations {
            None => self.forest.pop_node(self.machine, thread),
            Some(_) if self.forest.is_directing(self.forest.nodes[node].parent) => {
                self.forest.pop_node(self.machine, thread)
            }
            // The node stays if the step restarts, but not with what it had as a goal.
            Some(annotations) => {
                let (priority, pause) = self.forest.standing(self.forest.nodes[node].parent);
                let node = &mut self.forest.nodes[node];
                node.pause = pause;
                if annotations.priority.is_none() {
                    node.set_own_priority(OwnPriority::Inherited, priority);
                }
            }
        }
        Signal::Step(succeeded)
    }

    /// Announces a goal's end, and makes its node a plain step.
    #[inline(always)]
    pub(super) fn close_goal(&mut self, id: NodeId, end: End) {
        let interest = self.tables.classes[self.machine.me().class].any_interest;
        let (node, frames) = (&mut self.forest.nodes[id], &mut self.machine.world.frames);
        let is_heard = is_of_interest(interest, || self.tables.annotated[node.step]);
        let goal = node.goal();
        let concerns_others = goal.record.is_some() || goal.is_rival || goal.has_scene_state();
        let (locals, arguments) = (goal.locals, goal.arguments);
        if concerns_others || self.machine.tracer.is_on() || is_heard {
            return self.close_noticed_goal(id, end);
        }
        node.kind = NodeKind::Step;
        let thread = &mut self.forest.threads[node.thread];
        (thread.frame, thread.step) = (node.frame, node.step);
        frames.release(arguments);
        if locals != arguments {
            frames.release(locals);
        }
        self.remove_production_watches(id);
        self.notify_forest_readers();
    }

    #[inline(never)]
    fn close_noticed_goal(&mut self, node: NodeId, end: End) {
        if self.forest.nodes[node].goal().has_scene_state() {
            scenes::end_production(self, node, end);
        }
        self.announce_end(node, end);
        self.release_goal(node);
    }

    #[inline(always)]
    pub(super) fn announce_end(&mut self, node: NodeId, end: End) {
        let event = match end {
            End::Succeeded => Reflected::GoalSucceeded,
            End::Failed => Reflected::GoalFailed,
            End::Removed => Reflected::GoalRemoved,
        };
        let cause = self.trace_about_goal(node, |tree, goal| TraceEvent::GoalEnded {
            goal,
            end,
            by: tree.machine.tracer.ended_by(),
        });
        if self.is_heard(event, node, 0) {
            self.raise(event, node, [], cause);
        }
        if self.forest.nodes[node].goal().record.is_some() {
            self.end_annotations(node, end);
            self.close_record(node);
        }
    }

    #[inline(always)]
    pub(super) fn release_goal(&mut self, node: NodeId) {
        self.leave_production(node);
        if self.forest.nodes[node].goal().is_rival {
            self.leave_rivals(node);
        }
        self.machine.world.frames.release(self.forest.nodes[node].goal().arguments);
        self.forest.nodes[node].kind = NodeKind::Step;
        self.notify_forest_readers();
    }

    /// Notifies whatever has read the running agent's `goals()`.
    #[inline(always)]
    pub(super) fn notify_forest_readers(&mut self) {
        let agent = self.machine.agent();
        if self.forest.are_goals_watched && self.forest.extras(agent).is_some_and(|extras| extras.is_watched)
        {
            self.machine.watches.notify(Key::forest(agent));
        }
    }

    /// Notifies whatever has read a goal's fields.
    #[inline]
    pub(super) fn notify_goal_readers(&mut self, node: NodeId) {
        let record = self.forest.nodes[node].goal().record;
        if record.is_some() && self.forest.records[record].is_watched {
            self.machine.watches.notify(Key::goal(record));
        }
    }

    // Declared annotations.

    #[inline]
    pub fn declared_on(&self, node: NodeId) -> &'a [(AnnotationId, Expr)] {
        self.tables.declared_on(self.forest.nodes[node].step)
    }

    /// Evaluates a goal's declared annotations, and watches those that say so. Returns false if one went wrong.
    /// A goal that `is_ending` as it starts may be doing so just because they cannot be evaluated.
    pub(super) fn start_annotations(&mut self, node: NodeId, is_ending: bool) -> bool {
        let declared = self.declared_on(node);
        if declared.is_empty() {
            return true;
        }
        let (record, (site, author)) = (self.record_of(node), self.forest.site_of_annotations(node));
        for (index, &(annotation, expr)) in declared.iter().enumerate() {
            let is_watched = !is_ending && self.is_watched(annotation, expr);
            let watch =
                is_watched.then(|| self.forest.add_watch(self.machine, node, Role::Annotation(index as u32)));
            let value = self.as_agent(author, |tree| match watch {
                _ if is_ending => {
                    tree.go_to(site);
                    tree.purely(|tree| tree.vm().evaluate(expr).or_else(|_| tree.default_of(annotation))).ok()
                }
                Some(watch) => {
                    tree.attempt(site, |tree| tree.watching(watch, |tree| tree.vm().evaluate(expr)))
                }
                None => tree.attempt(site, |tree| tree.vm().purely(|vm| vm.evaluate(expr))),
            });
            let Some(value) = value else { return false };
            self.forest.records[record].annotations[index] = value;
        }
        true
    }

    #[inline]
    fn is_watched(&self, annotation: AnnotationId, expr: Expr) -> bool {
        self.program().annotations[annotation].watched && matches!(expr, Expr::Code(_))
    }

    /// Watches the annotations of a goal that has their values already. They are evaluated when its agent next settles.
    pub fn watch_annotations(&mut self, node: NodeId) {
        for (&(annotation, expr), index) in self.declared_on(node).iter().zip(0..) {
            if self.is_watched(annotation, expr) {
                self.forest.add_dirty_watch(self.machine, node, Role::Annotation(index));
            }
        }
    }

    pub fn default_of(&mut self, annotation: AnnotationId) -> Outcome<Value> {
        self.program().annotations[annotation]
            .default
            .map_or(Ok(Value::Nil), |default| self.vm().purely(|vm| vm.evaluate(default)))
    }

    pub fn refresh_annotation(&mut self, watch: WatchId) -> Refreshed {
        let Some(new) = self.evaluate_annotation(watch, true) else { return Refreshed::Failed };
        let (node, index) = self.annotation_watched_by(watch);
        let record = self.forest.nodes[node].goal().record;
        let Some(old) = self.forest.records.set_annotation(record, index, &new) else {
            return Refreshed::Unchanged;
        };
        self.notify_goal_readers(node);
        let annotation = self.declared_on(node)[index].0;
        let cause = self.trace_about_goal(node, |tree, goal| TraceEvent::AnnotationChanged {
            goal,
            name: tree.program().name(tree.program().annotations[annotation].name).into(),
            old: tree.printer().quoted(&old),
            new: tree.printer().quoted(&new),
        });
        if !self.is_heard(Reflected::AnnotationChanged, node, 0) {
            return Refreshed::Changed(None);
        }
        Refreshed::Changed(self.reflected(
            Reflected::AnnotationChanged,
            node,
            [self.tables.annotation_names[annotation].clone(), old, new],
            cause,
        ))
    }

    /// Tries an annotation that has failed once more, now that no monitor will end its goal. Now it is an error.
    pub fn retry_annotation(&mut self, watch: WatchId) {
        match self.evaluate_annotation(watch, false) {
            Some(_) => self.machine.watches.mark_dirty(watch),
            None => self.cut_short(self.forest.node_watched_by(watch), Level::Step, false, 0),
        }
    }

    pub(super) fn would_annotation_change(&mut self, watch: WatchId) -> bool {
        let (node, index) = self.annotation_watched_by(watch);
        let record = self.forest.nodes[node].goal().record;
        self.evaluate_annotation(watch, true)
            .is_none_or(|value| self.forest.records[record].annotations[index] != value)
    }

    fn annotation_watched_by(&self, watch: WatchId) -> (NodeId, usize) {
        let Role::Annotation(index) = self.forest.role(watch) else {
            unreachable!("the watch is no annotation")
        };
        (self.forest.node_watched_by(watch), index as usize)
    }

    fn evaluate_annotation(&mut self, watch: WatchId, quietly: bool) -> Option<Value> {
        let (node, index) = self.annotation_watched_by(watch);
        let expr = self.declared_on(node)[index].1;
        self.machine.set_agent(self.machine.watches.agent_of(watch));
        if !self.forest.nodes[node].is_in_scene
            && !self.machine.has_ended()
            && let Some(value) = watch_field(self.tables, self.machine, watch, expr)
        {
            return Some(value);
        }
        let span = self.tables.span_of(expr, self.program().steps[self.forest.nodes[node].step].span);
        let (site, author) = self.forest.site_of_annotations(node);
        self.evaluate_watch(watch, site, quietly, |tree| {
            // Annotations can change one another for ever with no step, so this is where that is stopped.
            tree.machine.meter.spend(1).map_err(|fault| fault.at(span))?;
            tree.as_agent(author, |tree| tree.vm().evaluate(expr))
        })
    }

    fn end_annotations(&mut self, node: NodeId, end: End) {
        let (record, (site, author)) =
            (self.forest.nodes[node].goal().record, self.forest.site_of_annotations(node));
        for (index, &(annotation, expr)) in self.declared_on(node).iter().enumerate() {
            let annotation = &self.program().annotations[annotation];
            if !annotation.at_end || matches!(expr, Expr::Constant(_)) {
                continue;
            }
            // Whatever ended the goal may have left these with no value; they then keep their last.
            let may_keep_last = annotation.watched || end != End::Succeeded;
            let value = self.attempt(site, |tree| {
                match tree.as_agent(author, |tree| tree.vm().purely(|vm| vm.evaluate(expr))) {
                    Err(fault) if may_keep_last && fault.0.limit.is_none() => Ok(None),
                    value => value.map(Some),
                }
            });
            if let Some(value) = value.flatten() {
                self.forest.records[record].annotations[index] = value;
            }
        }
    }

    // Goals and productions as values.

    /// A live goal's record. Those above it get theirs too, as it may outlive them.
    pub fn record_of(&mut self, node: NodeId) -> GoalId {
        let lacks_record = |goal: &NodeId| !self.forest.nodes[*goal].goal().record.is_some();
        if lacks_record(&node) {
            let line: Vec<NodeId> = self
                .forest
                .own_goals_from(self.forest.agent_of(node), node)
                .take_while(lacks_record)
                .collect();
            line.into_iter().rev().for_each(|goal| self.add_record(goal));
        }
        self.forest.nodes[node].goal().record
    }

    fn add_record(&mut self, id: NodeId) {
        let above = self.forest.own_goals_from(self.forest.agent_of(id), id).nth(1).unwrap_or_default();
        let parent = self.goal_value(above);
        let (node, goal) = (&self.forest.nodes[id], self.forest.nodes[id].goal());
        let record = GoalRecord {
            node: id,
            step: Some(node.step),
            choices: goal.choices,
            args: Value::list(self.machine.world.frames.arguments(goal.arguments).iter().cloned()),
            parent,
            annotations: smallvec::smallvec![Value::Nil; self.declared_on(id).len()],
            started: self.forest.links.of_goal(id).0,
            ..GoalRecord::new(goal.name)
        };
        let serial = goal.serial;
        self.forest.nodes[id].goal_mut().record = self.forest.records.add(record, serial);
    }

    fn close_record(&mut self, node: NodeId) {
        let production = self.running_production(node).unwrap_or_default();
        self.notify_goal_readers(node);
        let node = &self.forest.nodes[node];
        if self.forest.records.close(node.goal().record, node.priority, production) {
            // The collection happens when the agent next settles.
            self.machine.watches.wake(self.machine.agent());
        }
    }

    /// `nil` for no node.
    pub(super) fn goal_value(&mut self, node: NodeId) -> Value {
        node.to_option().map_or(Value::Nil, |node| {
            let record = self.record_of(node);
            self.forest.records[record].value()
        })
    }

    /// A production, with its annotations as they are in the current frame.
    pub(super) fn production_value(&mut self, id: ProductionId) -> Outcome<Value> {
        let declared = &self.program().productions[id].declared;
        let values = self
            .vm()
            .purely(|vm| declared.iter().map(|(_, expr)| vm.evaluate(*expr)).collect::<Outcome<_>>())?;
        let annotations = declared.iter().map(|(annotation, _)| *annotation).collect();
        self.vm().admit(
            Value::Production(Shared::new(value::Production { id, annotations, values: List::new(values) })),
            1,
        )
    }

    pub(super) fn running_production(&mut self, node: NodeId) -> Outcome<Value> {
        let Some(production) = self.forest.nodes[node].goal().production else { return Ok(Value::Nil) };
        let node = self.forest.joint_for(node);
        let site = self.go_to(self.forest.site_of_production(node));
        let value = self.as_agent(self.forest.agent_of(node), |tree| tree.production_value(production));
        self.go_to(site);
        value
    }

    /// The record of a goal whose changing fields are about to be read.
    #[inline]
    pub(super) fn read_goal(&mut self, goal: &value::Goal) -> Outcome<GoalId> {
        self.forest.records.find(goal).ok_or_else(|| Fault::new("this goal belongs to another story"))?;
        if self.machine.watches.is_evaluating() {
            self.forest.records[goal.id].is_watched = true;
            self.machine.watches.note_read(Key::goal(goal.id));
        }
        Ok(goal.id)
    }

    /// A goal's node, if it is live.
    pub fn node_of(&mut self, goal: &Value) -> Outcome<Option<NodeId>> {
        let Value::Goal(goal) = goal else {
            return Err(goal.is_not("the argument", "a goal, such as `this_goal()`"));
        };
        self.read_goal(goal).map(|record| self.forest.records[record].node.to_option())
    }
}
