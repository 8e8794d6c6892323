//! The goals that can be suspended, and whether the coming or going of one calls for deciding them all again.

use crate::arena::{EntityId, NodeId};
use crate::state::{Run, State};
use hap_ir::NameId;

/// An agent's live goals that have a conflict, or that `suspend_goal` has been asked about.
#[derive(Clone, Default)]
pub(crate) struct Rivals {
    /// A list that has emptied is kept for the next goal of its name.
    by_name: Vec<(NameId, Vec<NodeId>)>,
    /// They must be decided again.
    pub changed: bool,
    /// One may be below another. Verdicts can then depend on each other in a circle, and no short cut is safe.
    pub may_nest: bool,
}

impl Rivals {
    pub fn all(&self) -> impl Iterator<Item = NodeId> {
        self.by_name.iter().flat_map(|(_, nodes)| nodes).copied()
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    fn list_of(&mut self, name: NameId) -> &mut Vec<NodeId> {
        let at = self.by_name.iter().position(|(known, _)| *known == name).unwrap_or_else(|| {
            self.by_name.push((name, Vec::new()));
            self.by_name.len() - 1
        });
        &mut self.by_name[at].1
    }
}

impl State {
    pub fn rivals_changed(&mut self, agent: EntityId) {
        self.entities[agent].rare().rivals.changed = true;
        self.wake(agent);
    }

    pub fn add_rival(&mut self, node: NodeId) {
        let agent = self.threads[self.nodes[node].thread].agent;
        let is_nested = self.goals_from(node).skip(1).any(|above| self.nodes[above].goal().is_rival);
        let (goal, rivals) = (self.nodes[node].goal_mut(), &mut self.entities[agent].rare().rivals);
        if !std::mem::replace(&mut goal.is_rival, true) {
            rivals.list_of(goal.name).push(node);
        }
        rivals.may_nest |= is_nested || goal.held;
    }
}

impl<'a> Run<'a> {
    #[inline(always)]
    pub fn conflicts_of(&self, node: NodeId) -> &'a [NameId] {
        let rivals = &self.linked.classes[self.me().class].rivals;
        if rivals.is_empty() {
            &[]
        } else {
            rivals.get(&self.state.nodes[node].goal().name).map_or(&[], Vec::as_slice)
        }
    }

    /// The live goals that conflict with this one.
    fn opponents(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let names = self.conflicts_of(node);
        let lists = self.state.entities[self.agent].rare.iter().flat_map(|rare| &rare.rivals.by_name);
        lists.filter(|(name, _)| names.contains(name)).flat_map(|(_, nodes)| nodes).copied()
    }

    fn suspenders(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.opponents(node)
            .filter(move |other| !self.state.nodes[*other].frozen && self.state.would_suspend(*other, node))
    }

    /// Enters a new goal in its conflicts. True if it starts suspended.
    #[inline]
    pub(super) fn join_rivals(&mut self, node: NodeId) -> bool {
        !self.conflicts_of(node).is_empty() && self.join_some_rivals(node)
    }

    #[inline(never)]
    fn join_some_rivals(&mut self, node: NodeId) -> bool {
        self.state.add_rival(node);
        let Some(by) = self.suspenders(node).min_by(|a, b| self.state.rank_order(*a, *b)) else {
            return false;
        };
        self.set_suspended(node, Some(by));
        self.hand_down(node);
        true
    }

    /// A goal has made its first choice, and from now on can suspend others.
    #[inline(never)]
    pub(super) fn start_contending(&mut self, node: NodeId) {
        let gives_way = |other: NodeId| {
            !self.state.nodes[other].goal().suspended && self.state.would_suspend(node, other)
        };
        if self.must_decide_anyway() || self.opponents(node).any(gives_way) {
            self.state.rivals_changed(self.agent);
        }
    }

    #[inline(never)]
    pub(super) fn leave_rivals(&mut self, node: NodeId) {
        let rivals = &mut self.state.entities[self.agent].rare().rivals;
        let alike = rivals.list_of(self.state.nodes[node].goal().name);
        if let Some(at) = alike.iter().rposition(|rival| *rival == node) {
            alike.swap_remove(at);
        }
        if rivals.is_empty() {
            rivals.may_nest = false;
            return;
        }
        let goes_free = |other: NodeId| {
            self.state.nodes[other].goal().suspended && self.suspenders(other).next().is_none()
        };
        if self.must_decide_anyway() || !self.state.nodes[node].frozen && self.opponents(node).any(goes_free)
        {
            self.state.rivals_changed(self.agent);
        }
    }

    fn must_decide_anyway(&self) -> bool {
        let rare = self.state.entities[self.agent].rare.as_ref();
        self.state.options.evaluate_everything
            || rare.is_some_and(|rare| rare.rivals.may_nest || rare.rivals.changed)
    }
}
