//! Priority and suspension: what a node hands down to all that is below it.

use super::scenes::{casting, resuming};
use super::{GoalRole, NodeId, NodeKind, OwnPriority, Pause, Role, ThreadId, Tree, shortcuts};
use crate::link::Reflected;
use crate::trace::{Interruption, TraceEvent, link};
use crate::value::{EntityId, Value};
use crate::watches::WatchId;
use hap_ir::{Expr, NameId, Priority};

/// Why a goal is suspended. For `suspend_goal`, all of it is empty.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Suspension {
    /// The goal that caused it.
    pub by: NodeId,
    /// For a joint goal and its parts: who was called away, and the thread of the act that took its resources.
    pub member: EntityId,
    pub act: ThreadId,
    /// The member is only late: it has performed an act in this tick.
    pub has_acted: bool,
}

impl<'a> Tree<'a> {
    /// Sets the priority of an annotated step's node, or if it is no constant, watches it.
    #[inline]
    pub fn watch_priority(&mut self, id: NodeId, priority: Priority) {
        if let Expr::Constant(constant) = priority.value
            && let Value::Number(value) = self.tables.constants[constant]
        {
            let above = self.forest.standing(self.forest.nodes[id].parent).0;
            self.forest.nodes[id].set_own_priority(OwnPriority::new(priority, value), above);
        } else {
            self.forest.add_dirty_watch(self.machine, id, Role::Priority);
        }
    }

    /// Evaluates a watched priority again. Returns whether it has changed.
    pub fn refresh_priority(&mut self, watch: WatchId) -> bool {
        let node = self.forest.node_watched_by(watch);
        let Some(new) =
            self.evaluate_priority(watch, false).filter(|new| *new != self.forest.nodes[node].own_priority())
        else {
            return false;
        };
        self.forest.nodes[node].change_own_priority(new);
        self.hand_down(node);
        true
    }

    pub(super) fn would_priority_change(&mut self, watch: WatchId) -> bool {
        self.evaluate_priority(watch, true)
            != Some(self.forest.nodes[self.forest.node_watched_by(watch)].own_priority())
    }

    /// `None` after an error.
    fn evaluate_priority(&mut self, watch: WatchId, quietly: bool) -> Option<OwnPriority> {
        let node = self.forest.node_watched_by(watch);
        if self.forest.role(watch) == Role::Priority {
            let step = &self.program().steps[self.forest.nodes[node].step];
            let priority = step.annotations.as_ref()?.priority?;
            let value = self.evaluate_watch(watch, self.forest.site_of_step(node), quietly, |tree| {
                tree.vm().evaluate_number(priority.value, "a priority", &step.span)
            })?;
            return Some(OwnPriority::new(priority, value));
        }
        let production = self.forest.nodes[node].goal().production?;
        let supplied = self.evaluate_watch(watch, self.forest.site_of_production(node), quietly, |tree| {
            let supplier = tree.tables.classes[tree.machine.me().class].supplied_priority;
            tree.ask_supplier(
                supplier.filter(|_| !tree.program().productions[production].declared.is_empty()),
                node,
                production,
            )
        })?;
        Some(supplied.map_or(OwnPriority::Inherited, OwnPriority::Absolute))
    }

    /// Works out anew the priority of a node and of all below it, and whether they are frozen. Returns the threads
    /// there that hold resources although they are frozen.
    pub fn hand_down(&mut self, from: NodeId) -> Vec<ThreadId> {
        let mut threads = self.forest.threads_below(std::iter::once(self.forest.nodes[from].thread), from);
        threads.iter().for_each(|thread| self.forest.dequeue(*thread));
        let mut joints = Vec::new();
        for id in self.forest.nodes_in(&threads, from) {
            let (priority, pause) = self.standing_due_to(id);
            let node = &mut self.forest.nodes[id];
            let (has_moved, has_thawed) =
                (priority != node.priority, node.is_frozen() && pause == Pause::None);
            let has_changed = std::mem::replace(&mut node.pause, pause) != pause;
            node.priority = priority;
            match &node.kind {
                NodeKind::Goal(goal) => {
                    let (is_rival, is_joint) = (goal.is_rival, goal.role == GoalRole::Joint);
                    if goal.has_on_resume && has_changed {
                        self.forest.scenes.to_review.push(id);
                    }
                    if is_joint && (has_moved || has_changed) {
                        joints.push(id);
                    }
                    if has_moved && is_rival {
                        self.rivals_changed(self.forest.agent_of(id));
                    }
                    if has_moved {
                        self.notify_goal_readers(id);
                    }
                }
                NodeKind::Scope(_) if has_thawed => {
                    for watch in self.forest.watches_of_node(id) {
                        if matches!(self.forest.role(watch), Role::Trigger(demon) if self.program().triggers[demon.id].on.is_none())
                        {
                            self.machine.watches.mark_dirty(watch);
                        }
                    }
                }
                _ => {}
            }
        }
        let last = self.forest.turn.last;
        threads.iter().filter(|thread| **thread != last).for_each(|thread| self.forest.enqueue(*thread));
        let mut agents: Vec<EntityId> =
            threads.iter().map(|thread| self.forest.threads[*thread].agent).collect();
        agents.dedup();
        agents.into_iter().for_each(|agent| self.forest.wake_blocked(agent));
        joints.into_iter().for_each(|goal| casting::notify_team(self, goal));
        threads.retain(|id| self.forest.is_frozen(*id) && self.forest.threads[*id].state.holds_resources());
        threads
    }

    /// What a node's priority and pause should be, given those of the node above it.
    #[inline]
    pub(super) fn standing_due_to(&self, id: NodeId) -> (f64, Pause) {
        let (forest, node) = (&*self.forest, &self.forest.nodes[id]);
        let (priority, above) = forest.standing(node.parent);
        let pause = match &node.kind {
            NodeKind::Goal(goal) if goal.is_suspended => Pause::Suspended,
            NodeKind::Goal(_) if resuming::is_running(forest, id) => above.max(Pause::ForResume),
            NodeKind::Resume => resuming::pause_of(forest, node.parent),
            _ => above,
        };
        (node.own_priority().below(priority), pause)
    }

    /// The names of the goals that one of the running agent's goals conflicts with.
    #[inline(always)]
    pub fn conflicts_of(&self, node: NodeId) -> &'a [NameId] {
        let rivals = &self.tables.classes[self.machine.me().class].rivals;
        if rivals.is_empty() {
            &[]
        } else {
            rivals.get(&self.forest.nodes[node].goal().name).map_or(&[], Vec::as_slice)
        }
    }

    /// Has an agent's conflicts decided again when it next settles.
    pub(super) fn rivals_changed(&mut self, agent: EntityId) {
        self.forest.extras_mut(agent).rivals.have_changed = true;
        self.machine.watches.wake(agent);
    }

    /// Enters a new goal in its conflicts, and says whether it has lost one already.
    #[inline]
    pub(super) fn starts_suspended(&mut self, node: NodeId) -> bool {
        let (agent, names) = (self.machine.agent(), self.conflicts_of(node));
        if names.is_empty() {
            return false;
        }
        self.forest.add_rival(agent, node);
        let Some(by) =
            self.forest.suspenders(agent, names, node).min_by(|a, b| self.forest.rank_order(*a, *b))
        else {
            return false;
        };
        self.set_suspended(node, Some(Suspension { by, ..Suspension::default() }));
        self.hand_down(node);
        true
    }

    /// A goal has made its first choice, and from now on can suspend others.
    #[inline(never)]
    pub(super) fn start_contending(&mut self, node: NodeId) {
        if !shortcuts::suspends_none(self, node) {
            self.rivals_changed(self.machine.agent());
        }
    }

    #[inline(never)]
    pub(super) fn leave_rivals(&mut self, node: NodeId) {
        let name = self.forest.nodes[node].goal().name;
        let rivals = &mut self.forest.extras_mut(self.machine.agent()).rivals;
        let alike = rivals.list_of(name);
        if let Some(index) = alike.iter().rposition(|rival| *rival == node) {
            alike.swap_remove(index);
        }
        if rivals.is_empty() {
            rivals.may_nest = false;
        } else if !shortcuts::frees_none(self, node) {
            self.rivals_changed(self.machine.agent());
        }
    }

    /// Carries out `suspend_goal` or `resume_goal`.
    pub(super) fn set_held(&mut self, node: NodeId, is_held: bool) {
        self.forest.nodes[node].goal_mut().is_held = is_held;
        self.forest.add_rival(self.machine.agent(), node);
        self.rivals_changed(self.machine.agent());
    }

    /// Suspends and resumes goals, and displaces the acts below those that are suspended. With each goal comes why it is
    /// suspended, or nothing if it resumes.
    pub fn apply_verdicts(&mut self, changes: &[(NodeId, Option<Suspension>)]) {
        for &(goal, suspension) in changes {
            self.as_agent(self.forest.agent_of(goal), |tree| tree.set_suspended(goal, suspension));
        }
        let mut displaced: Vec<ThreadId> =
            changes.iter().flat_map(|(goal, _)| self.hand_down(*goal)).collect();
        displaced.sort_by(|a, b| self.forest.forest_order(*a, *b));
        displaced.dedup();
        for thread in displaced {
            if self.forest.is_frozen(thread) {
                let change_of = |goal| changes.iter().find(|(changed, _)| *changed == goal);
                let suspended = self.forest.goals_from(self.forest.threads[thread].top).find_map(change_of);
                self.displace(thread, None, suspended.and_then(|(_, why)| *why).unwrap_or_default().by);
            }
        }
        resuming::review(self);
    }

    fn set_suspended(&mut self, node: NodeId, suspension: Option<Suspension>) {
        self.forest.nodes[node].goal_mut().is_suspended = suspension.is_some();
        self.notify_goal_readers(node);
        let Some(suspension @ Suspension { by, .. }) = suspension else {
            let cause = self.trace_about_goal(node, |_, goal| TraceEvent::GoalResumed { goal });
            if self.is_heard(Reflected::GoalResumed, node, 0) {
                self.raise(Reflected::GoalResumed, node, [], cause);
            }
            return;
        };
        let cause = self.trace_about_goal(node, |tree, goal| TraceEvent::GoalSuspended {
            goal,
            by: by.to_option().map(|by| (tree.describe_goal(by), tree.forest.links.of_goal(by).0)),
            interruption: tree.describe_interruption(suspension),
        });
        if self.is_heard(Reflected::GoalSuspended, node, 0) {
            let by = self.goal_value(by);
            self.raise(Reflected::GoalSuspended, node, [by], cause);
        }
    }

    fn describe_interruption(
        &self,
        Suspension { member, act, has_acted, .. }: Suspension,
    ) -> Option<Interruption> {
        Some(Interruption {
            member: self.tables.entity_name(self.machine.world.entity(member.to_option()?)),
            act: act.to_option().map(|act| self.describe_act(self.forest.act_of(act).0)),
            within: act.to_option().and_then(|act| link(self.forest.record_around_step(act))),
            has_acted,
        })
    }
}
