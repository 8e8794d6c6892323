//! Forest order, which breaks ties: roots as they were started, and each depth first. Of the agents in one turn, the
//! earlier one's roots come first.

use super::node::Node;
use super::thread::{Family, Thread};
use super::{Forest, NodeId, ThreadId};
use crate::arena::ArenaId;
use std::cmp::Ordering;

/// From this many siblings on, it pays to read each once and sort by keys.
const MANY: usize = 32;

impl Forest {
    #[inline(always)]
    pub fn forest_order(&self, a: ThreadId, b: ThreadId) -> Ordering {
        let (first, second) = (&self.threads[a], &self.threads[b]);
        if first.owner == second.owner {
            self.sibling_order(first, second)
        } else {
            self.cousin_order(first, second)
        }
    }

    /// The forest order of two nodes. `NONE`, which stands for the agent itself, comes first.
    pub fn node_order(&self, a: NodeId, b: NodeId) -> Ordering {
        match (self.nodes.get(a), self.nodes.get(b)) {
            (Some(a), Some(b)) => self.forest_order(a.thread, b.thread).then(a.depth.cmp(&b.depth)),
            (a, b) => a.is_some().cmp(&b.is_some()),
        }
    }

    #[inline(always)]
    fn sibling_order(&self, a: &Thread, b: &Thread) -> Ordering {
        if a.agent != b.agent && !a.owner.is_some() {
            let key = |agent| (self.seat_of(agent), agent.index());
            return key(a.agent).cmp(&key(b.agent));
        }
        a.family.order.cmp(&b.family.order)
    }

    fn cousin_order(&self, a: &Thread, b: &Thread) -> Ordering {
        let parent =
            |thread: &Thread| self.nodes.get(thread.owner).map_or(ThreadId::NONE, |owner| owner.thread);
        let by_depth = a.family.depth.cmp(&b.family.depth);
        let (mut a, mut b) = (self.ancestor_at(a, b.family.depth), self.ancestor_at(b, a.family.depth));
        while a.owner != b.owner && parent(a) != parent(b) {
            let jumps = (a.family.jump, b.family.jump);
            let above = if jumps.0 == jumps.1 { (parent(a), parent(b)) } else { jumps };
            (a, b) = (&self.threads[above.0], &self.threads[above.1]);
        }
        if a.owner == b.owner {
            return self.sibling_order(a, b).then(by_depth);
        }
        // A block's demons follow all that is inside the block.
        self.nodes[b.owner].depth.cmp(&self.nodes[a.owner].depth)
    }

    /// Sorts by falling priority, and then in forest order.
    pub(super) fn sort_threads(&self, threads: &mut [ThreadId], priority: impl Fn(ThreadId) -> f64) {
        let by_priority = |a: f64, b: f64| b.partial_cmp(&a).unwrap_or(Ordering::Equal);
        let parent = |id: &ThreadId| (self.threads[*id].owner, self.threads[*id].agent);
        if threads.len() < MANY || threads.iter().any(|thread| parent(thread) != parent(&threads[0])) {
            return threads.sort_by(|a, b| {
                by_priority(priority(*a), priority(*b)).then_with(|| self.forest_order(*a, *b))
            });
        }
        let mut keyed: Vec<_> =
            threads.iter().map(|id| (priority(*id), self.threads[*id].family.order, *id)).collect();
        keyed.sort_by(|a, b| by_priority(a.0, b.0).then(a.1.cmp(&b.1)));
        threads.iter_mut().zip(keyed).for_each(|(thread, (.., id))| *thread = id);
    }

    /// Whether one of two nodes is above the other.
    pub(super) fn are_in_line(&self, a: NodeId, b: NodeId) -> bool {
        let (a, b) = (&self.nodes[a], &self.nodes[b]);
        let (upper, lower) = if a.depth < b.depth { (a, b) } else { (b, a) };
        let branch =
            || self.ancestor_at(&self.threads[lower.thread], self.threads[upper.thread].family.depth + 1);
        let is_at_or_below = |owner: &Node| owner.thread == upper.thread && owner.depth >= upper.depth;
        upper.thread == lower.thread || self.nodes.get(branch().owner).is_some_and(is_at_or_below)
    }

    /// The thread itself, if it is no deeper than that.
    fn ancestor_at<'s>(&'s self, mut thread: &'s Thread, depth: u32) -> &'s Thread {
        while thread.family.depth > depth {
            let far = &self.threads[thread.family.jump];
            thread =
                if far.family.depth >= depth { far } else { &self.threads[self.nodes[thread.owner].thread] };
        }
        thread
    }

    /// The family of a new child of this thread, before it has joined its siblings.
    pub(super) fn family_below(&self, parent: ThreadId) -> Family {
        let near = self.threads[parent].family;
        let middle = self.threads.get(near.jump).map(|middle| middle.family);
        let evenly_spaced = middle.filter(|middle| {
            let far = self.threads.get(middle.jump);
            far.is_some_and(|far| near.depth - middle.depth == middle.depth - far.family.depth)
        });
        Family {
            depth: near.depth + 1,
            jump: evenly_spaced.map_or(parent, |middle| middle.jump),
            ..Family::default()
        }
    }

    #[inline(always)]
    fn first_sibling(&mut self, id: ThreadId) -> &mut ThreadId {
        let Thread { owner, agent, .. } = self.threads[id];
        if owner.is_some() {
            &mut self.nodes[owner].first_child
        } else {
            &mut self.agent_mut(agent).first_root
        }
    }

    /// Puts a thread last among its siblings.
    pub(super) fn join_siblings(&mut self, id: ThreadId) {
        let first = *self.first_sibling(id);
        let (previous, next, order) = if first.is_some() {
            if self.threads[self.threads[first].family.previous].family.order == u32::MAX {
                self.renumber(first);
            }
            let last = std::mem::replace(&mut self.threads[first].family.previous, id);
            self.threads[last].family.next = id;
            (last, first, self.threads[last].family.order + 1)
        } else {
            *self.first_sibling(id) = id;
            (id, id, 0)
        };
        let family = &mut self.threads[id].family;
        (family.previous, family.next, family.order) = (previous, next, order);
    }

    /// Persistent siblings keep going behind one another, so their numbers rise without end.
    #[cold]
    fn renumber(&mut self, first: ThreadId) {
        let siblings: Vec<ThreadId> = self.siblings(first).collect();
        siblings.into_iter().zip(0..).for_each(|(id, order)| self.threads[id].family.order = order);
    }

    /// Puts a thread behind its siblings.
    #[inline(always)]
    pub(super) fn move_to_last(&mut self, id: ThreadId) {
        let first = *self.first_sibling(id);
        if self.threads[id].family.next != first {
            self.move_behind(id, first);
        }
    }

    fn move_behind(&mut self, id: ThreadId, first: ThreadId) {
        let Family { previous, next, .. } = self.threads[id].family;
        // In a ring, the first becomes the last with no change to the links.
        if let (true, Some(order)) = (id == first, self.threads[previous].family.order.checked_add(1)) {
            (*self.first_sibling(id), self.threads[id].family.order) = (next, order);
            return;
        }
        self.leave_siblings(id);
        self.join_siblings(id);
    }

    pub(super) fn leave_siblings(&mut self, id: ThreadId) {
        let Family { previous, next, .. } = self.threads[id].family;
        self.threads[previous].family.next = next;
        self.threads[next].family.previous = previous;
        let first = self.first_sibling(id);
        if *first == id {
            *first = if next == id { ThreadId::NONE } else { next };
        }
    }

    /// The threads of the ring that starts at `first`.
    pub(super) fn siblings(&self, first: ThreadId) -> impl Iterator<Item = ThreadId> {
        std::iter::successors(first.to_option(), move |id| {
            Some(self.threads[*id].family.next).filter(|next| *next != first)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::Origin;
    use crate::value::EntityId;
    use crate::world::FrameId;

    #[test]
    fn siblings_keep_their_order_when_their_numbers_run_out() {
        let (mut forest, agent) = (Forest::default(), EntityId::new(0, 0));
        forest.reset_agent(agent);
        let mut roots = [(); 3].map(|()| {
            forest.add_thread(agent, NodeId::NONE, Origin::Root, hap_ir::StepId(0), FrameId::NONE, 0)
        });
        roots.iter().for_each(|root| forest.threads[*root].family.order += u32::MAX - 3);
        for moved in [0, 0, 1, 0, 2] {
            forest.move_to_last(roots[moved]);
            roots[moved..].rotate_left(1);
            assert!(forest.siblings(forest.agent(agent).first_root).eq(roots));
            assert!(roots.is_sorted_by(|a, b| forest.forest_order(*a, *b).is_lt()));
        }
    }
}
