//! A goal's start and end, and those of its productions.

use super::outcomes::Signal;
use super::{Doing, Goal, Kind, Ranking};
use crate::arena::{FrameId, GoalId, NodeId, ThreadId};
use crate::entities::Choices;
use crate::link::{Reflected, annotation_bits};
use crate::state::Run;
use crate::trace::{End, What};
use crate::value::Value;
use crate::watches::{Key, Role};
use hap_ir::{Expr, NameId};

impl Run<'_> {
    /// Gives a thread's step its goal.
    #[inline(always)]
    pub fn begin_goal(
        &mut self,
        thread: ThreadId,
        name: NameId,
        choices: Choices,
        arguments: FrameId,
    ) -> NodeId {
        self.state.goals.started += 1;
        let goal = Kind::Goal(Goal {
            name,
            choices,
            serial: self.state.goals.started,
            arguments,
            chosen: None,
            locals: FrameId::NONE,
            record: GoalId::NONE,
            failed: 0,
            failures: None,
            has_chosen: false,
            announced: false,
            is_rival: false,
            held: false,
            suspended: false,
        });
        let node = if self.program.steps[self.state.threads[thread].step].annotations.is_some() {
            let node = self.state.threads[thread].top;
            self.state.nodes[node].kind = goal;
            node
        } else {
            self.state.push_node(thread, goal)
        };
        self.forest_changed();
        if self.state.tracer.on {
            self.trace_goal_start(thread, node);
        }
        node
    }

    pub(super) fn start_goal(&mut self, thread: ThreadId, node: NodeId) -> Signal {
        let annotated = self.declared_on(node).is_empty() || self.start_annotations(node, false);
        self.announce_start(node);
        if !annotated {
            return self.end_goal(node, false);
        }
        if self.join_rivals(node) {
            self.state.make_ready(thread, Doing::Choosing);
            return Signal::Stop;
        }
        self.choose(thread)
    }

    /// Evaluates a goal's declared annotations, and watches those that say so. False if one went wrong.
    /// A goal that ends as it starts may be doing so just because they cannot be evaluated.
    pub(super) fn start_annotations(&mut self, node: NodeId, is_ending: bool) -> bool {
        let declared = self.declared_on(node);
        if declared.is_empty() {
            return true;
        }
        let (record, at) = (self.record_of(node), self.state.at_step_of(node));
        for (index, (annotation, expr)) in declared.iter().enumerate() {
            let value = if is_ending {
                self.at = at;
                self.purely(|run| run.evaluate(*expr).or_else(|_| run.default_of(*annotation))).ok()
            } else if self.program.annotations[*annotation].watched && matches!(expr, Expr::Code(_)) {
                let watch = self.state.add_watch(self.agent, node, Role::Annotation(index as u32));
                self.attempt(at, |run| run.watching(watch, |run| run.evaluate(*expr)))
            } else {
                self.attempt(at, |run| run.purely(|run| run.evaluate(*expr)))
            };
            let Some(value) = value else { return false };
            self.state.goals.records[record].annotations[index] = value;
        }
        true
    }

    #[inline]
    pub(super) fn announce_start(&mut self, node: NodeId) {
        if self.is_heard(Reflected::GoalStarted, node, 0) {
            self.raise(Reflected::GoalStarted, node, [], self.state.tracer.start_of(node));
        }
    }

    /// Whether the running agent listens for an event about a goal, which may also carry `more` annotation bits.
    #[inline]
    pub(super) fn is_heard(&self, event: Reflected, node: NodeId, more: u32) -> bool {
        let interest = self.linked.classes[self.me().class].interest[event as usize];
        let own = self.state.nodes.get(node).map_or(0, |node| self.linked.plans[node.step].annotated);
        // Only an interest in every goal has the top bit.
        interest & (own | more | 1 << 31) != 0
    }

    #[inline]
    pub(super) fn end_production(&mut self, thread: ThreadId, succeeded: bool) -> Signal {
        let node = self.state.threads[thread].top;
        if succeeded {
            return self.end_goal(node, true);
        }
        self.count_failure(node);
        if let Some(production) = self.state.production_of(node) {
            let head = &self.program.productions[production];
            let record = self.trace(thread, head.span, |run| What::ProductionFailed {
                goal: run.goal_call(node),
                production,
            });
            if self.is_heard(Reflected::ProductionFailed, node, annotation_bits(&head.declared)) {
                self.raise_with_production(Reflected::ProductionFailed, node, record);
            }
        }
        self.leave_production(node);
        self.state.make_ready(thread, Doing::Choosing);
        Signal::Stop
    }

    #[inline(always)]
    fn leave_production(&mut self, id: NodeId) {
        use Role::*;
        self.state.drop_watches(id, |role| {
            matches!(role, ProductionSuccessTest | ProductionContext | ProductionTimeout | SuppliedPriority)
        });
        let node = &mut self.state.nodes[id];
        let thread = &mut self.state.threads[node.thread];
        (thread.frame, thread.step) = (node.frame, node.step);
        let goal = node.goal_mut();
        goal.chosen = None;
        let (locals, record) = (std::mem::take(&mut goal.locals), goal.record);
        self.state.release_frame(locals);
        self.state.goal_changed(record);
    }

    /// Ends a goal that has nothing left below it. Its step ends next.
    pub(super) fn end_goal(&mut self, node: NodeId, succeeded: bool) -> Signal {
        self.close_goal(node, if succeeded { End::Succeeded } else { End::Failed });
        let (thread, step) = (self.state.nodes[node].thread, self.state.nodes[node].step);
        match &self.program.steps[step].annotations {
            None => self.state.pop_node(thread),
            // The node stays if the step restarts, but not with what it had as a goal.
            Some(annotations) => {
                let (priority, frozen) = self.state.standing(self.state.nodes[node].parent);
                let node = &mut self.state.nodes[node];
                node.frozen = frozen;
                if annotations.priority.is_none() {
                    (node.ranking, node.priority) = (Ranking::Inherited, priority);
                }
            }
        }
        Signal::Step(succeeded)
    }

    /// Tells of a goal's end, and makes its node a plain step.
    #[inline(always)]
    pub(super) fn close_goal(&mut self, node: NodeId, end: End) {
        let event = match end {
            End::Succeeded => Reflected::GoalSucceeded,
            End::Failed => Reflected::GoalFailed,
            End::Removed => Reflected::GoalRemoved,
        };
        let cause =
            self.trace_about_goal(node, |run, goal| What::GoalEnded { goal, end, by: run.state.tracer.by() });
        if self.is_heard(event, node, 0) {
            self.raise(event, node, [], cause);
        }
        if self.state.nodes[node].goal().record.is_some() {
            self.end_annotations(node, end);
            self.close_record(node);
        }
        self.leave_production(node);
        if self.state.nodes[node].goal().is_rival {
            self.leave_rivals(node);
        }
        let arguments = self.state.nodes[node].goal().arguments;
        self.state.release_frame(arguments);
        self.state.nodes[node].kind = Kind::Step;
        self.forest_changed();
    }

    fn end_annotations(&mut self, node: NodeId, end: End) {
        let (record, at) = (self.state.nodes[node].goal().record, self.state.at_step_of(node));
        for (index, (annotation, expr)) in self.declared_on(node).iter().enumerate() {
            let annotation = &self.program.annotations[*annotation];
            if !annotation.at_end || matches!(expr, Expr::Constant(_)) {
                continue;
            }
            // Whatever ended the goal may have left these with no value; they then keep their last.
            let may_keep_last = annotation.watched || end != End::Succeeded;
            let value: Option<Option<Value>> =
                self.attempt(at, |run| match run.purely(|run| run.evaluate(*expr)) {
                    Err(fault) if may_keep_last && fault.0.limit.is_none() => Ok(None),
                    value => value.map(Some),
                });
            if let Some(value) = value.flatten() {
                self.state.goals.records[record].annotations[index] = value;
            }
        }
    }

    #[inline]
    pub(super) fn forest_changed(&mut self) {
        if self.state.entities[self.agent].rare.as_ref().is_some_and(|rare| rare.forest_watched) {
            self.state.notify(Key::forest(self.agent));
        }
    }
}
