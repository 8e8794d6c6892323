//! Priorities and suspension: what a node hands down to all that is below it.

use super::{Doing, Kind, Node};
use crate::arena::{NodeId, ThreadId};
use crate::link::Reflected;
use crate::state::{Run, State};
use crate::trace::What;
use crate::watches::Role;
use hap_ir::NameId;
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// Deciding one goal can mean deciding another first. Past this depth, the other counts as not in the way.
const MAX_LOOKAHEAD: usize = 64;

/// One round of deciding which of an agent's goals are suspended.
struct Contest {
    /// The goals of each name, highest rank first.
    by_name: FxHashMap<NameId, Vec<NodeId>>,
    verdicts: FxHashMap<NodeId, Verdict>,
    pairs_compared: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Deciding,
    Free,
    /// Not suspended itself, but below a goal that is.
    Below,
    /// By this goal, or by `suspend_goal` if there is none.
    Suspended(NodeId),
}

impl State {
    pub(super) fn rank_order(&self, a: NodeId, b: NodeId) -> Ordering {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        b.priority
            .partial_cmp(&a.priority)
            .unwrap_or(Ordering::Equal)
            .then(a.goal().serial.cmp(&b.goal().serial))
    }

    /// Whether one is above the other.
    fn are_in_line(&self, a: NodeId, b: NodeId) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        let (upper, lower) = if a.depth < b.depth { (a, b) } else { (b, a) };
        let branch = || self.ancestor_at(&self.threads[lower.thread], self.threads[upper.thread].depth + 1);
        let is_at_or_below = |owner: &Node| owner.thread == upper.thread && owner.depth >= upper.depth;
        upper.thread == lower.thread || self.nodes.get(branch().owner).is_some_and(is_at_or_below)
    }

    /// As in a goal that calls itself. Then there is nothing to decide, however many they are.
    fn are_free_on_one_thread(&self, rivals: &[NodeId]) -> bool {
        let is_free = |node: &Node| !node.goal().suspended && !node.goal().held;
        let mut nodes = rivals.iter().map(|rival| &self.nodes[*rival]);
        nodes.all(|node| node.thread == self.nodes[rivals[0]].thread && is_free(node))
    }

    /// Whether `rival` would suspend `goal` if they conflicted and it were itself free.
    pub(super) fn would_suspend(&self, rival: NodeId, goal: NodeId) -> bool {
        self.nodes[rival].goal().has_chosen
            && self.rank_order(rival, goal).is_lt()
            && !self.are_in_line(rival, goal)
    }
}

impl Run<'_> {
    /// Suspends and resumes.
    pub(super) fn decide_conflicts(&mut self) {
        let mut rivals: Vec<NodeId> = self.state.entities[self.agent].rare().rivals.all().collect();
        if self.state.are_free_on_one_thread(&rivals) {
            self.state.fuel = self.state.fuel.saturating_sub(rivals.len() as u64);
            return;
        }
        rivals.sort_by(|a, b| self.state.rank_order(*a, *b));
        let mut contest =
            Contest { by_name: FxHashMap::default(), verdicts: FxHashMap::default(), pairs_compared: 0 };
        for rival in &rivals {
            contest.by_name.entry(self.state.nodes[*rival].goal().name).or_default().push(*rival);
        }
        let mut changed = Vec::new();
        for &goal in &rivals {
            let by = match self.decide(&mut contest, goal, 0) {
                Verdict::Suspended(by) => Some(by),
                _ => None,
            };
            if by.is_some() != self.state.nodes[goal].goal().suspended {
                changed.push((goal, by));
            }
        }
        self.state.fuel = self.state.fuel.saturating_sub(rivals.len() as u64 + contest.pairs_compared);
        changed.iter().for_each(|(goal, by)| self.set_suspended(*goal, *by));
        let mut displaced: Vec<ThreadId> =
            changed.iter().flat_map(|(goal, _)| self.hand_down(*goal)).collect();
        displaced.sort_by(|a, b| self.state.forest_order(*a, *b));
        displaced.dedup();
        for thread in displaced {
            let top = self.state.threads[thread].top;
            if self.state.standing(top).1 {
                let suspended = self
                    .state
                    .goals_from(top)
                    .find_map(|goal| changed.iter().find(|(changed, _)| *changed == goal));
                self.displace(thread, ThreadId::NONE, suspended.and_then(|(_, by)| *by).unwrap_or_default());
            }
        }
    }

    /// Decides the goals above this one, and then itself.
    fn decide(&self, contest: &mut Contest, goal: NodeId, lookahead: usize) -> Verdict {
        let mut above = Verdict::Free;
        let mut line = Vec::new();
        for node in self.state.goals_from(goal).filter(|node| self.state.nodes[*node].goal().is_rival) {
            match contest.verdicts.get(&node) {
                Some(verdict) => {
                    above = *verdict;
                    break;
                }
                None => line.push(node),
            }
        }
        if above == Verdict::Deciding || lookahead > MAX_LOOKAHEAD {
            return Verdict::Deciding;
        }
        for node in line.into_iter().rev() {
            contest.verdicts.insert(node, Verdict::Deciding);
            above = match self.suspender_of(contest, node, lookahead) {
                Some(by) => Verdict::Suspended(by),
                None if above == Verdict::Free => Verdict::Free,
                None => Verdict::Below,
            };
            contest.verdicts.insert(node, above);
        }
        above
    }

    fn suspender_of(&self, contest: &mut Contest, goal: NodeId, lookahead: usize) -> Option<NodeId> {
        let mut best = None::<NodeId>;
        for name in self.conflicts_of(goal) {
            for index in 0..contest.by_name.get(name).map_or(0, Vec::len) {
                let rival = contest.by_name[name][index];
                contest.pairs_compared += 1;
                if self.state.rank_order(rival, best.unwrap_or(goal)).is_ge() {
                    break;
                }
                if self.state.would_suspend(rival, goal)
                    && self.decide(contest, rival, lookahead + 1) == Verdict::Free
                {
                    best = Some(rival);
                }
            }
        }
        best.or(self.state.nodes[goal].goal().held.then_some(NodeId::NONE))
    }

    pub(super) fn set_suspended(&mut self, node: NodeId, by: Option<NodeId>) {
        self.state.nodes[node].goal_mut().suspended = by.is_some();
        self.state.goal_changed(self.state.nodes[node].goal().record);
        let Some(by) = by else {
            let cause = self.trace_about_goal(node, |_, goal| What::GoalResumed { goal });
            if self.is_heard(Reflected::GoalResumed, node, 0) {
                self.raise(Reflected::GoalResumed, node, [], cause);
            }
            return;
        };
        let cause = self.trace_about_goal(node, |run, goal| What::GoalSuspended {
            goal,
            by: by.is_some().then(|| (run.goal_call(by), run.state.tracer.start_of(by))),
        });
        if self.is_heard(Reflected::GoalSuspended, node, 0) {
            let by = self.goal_value(by);
            self.raise(Reflected::GoalSuspended, node, [by], cause);
        }
    }

    /// Works out the priority and the freezing of a node and all below it anew. Gives the threads there that hold
    /// resources although they are frozen.
    pub fn hand_down(&mut self, from: NodeId) -> Vec<ThreadId> {
        let state = &mut *self.state;
        let mut threads = state.threads_below(std::iter::once(state.nodes[from].thread), from);
        threads.iter().for_each(|thread| state.dequeue(*thread));
        for id in state.nodes_in(&threads, from) {
            let (above, frozen_above) = state.standing(state.nodes[id].parent);
            let node = &mut state.nodes[id];
            let (priority, frozen) =
                (node.priority_below(above), frozen_above || node.is_goal() && node.goal().suspended);
            let (moved, thawed) = (priority != node.priority, node.frozen && !frozen);
            (node.priority, node.frozen) = (priority, frozen);
            match &node.kind {
                Kind::Goal(goal) if moved => {
                    let (is_rival, record) = (goal.is_rival, goal.record);
                    state.goal_changed(record);
                    if is_rival {
                        state.rivals_changed(self.agent);
                    }
                }
                Kind::Scope(_) if thawed => {
                    let is_when = |role| matches!(role, Role::Trigger(trigger, _) if self.program.triggers[trigger].on.is_none());
                    let demons = state
                        .watches_from(state.nodes[id].watches)
                        .filter(|watch| is_when(state.watches[*watch].role));
                    demons.collect::<Vec<_>>().into_iter().for_each(|demon| state.mark_dirty(demon));
                }
                _ => {}
            }
        }
        let last = state.agenda.last;
        threads.iter().filter(|thread| **thread != last).for_each(|thread| state.enqueue(*thread));
        state.wake_blocked(self.agent);
        threads.retain(|id| {
            let thread = &state.threads[*id];
            state.standing(thread.top).1 && (thread.doing == Doing::Claimed || thread.doing.is_performed())
        });
        threads
    }
}
